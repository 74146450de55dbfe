//! Payne and Hanek's reduction of an angle, in integers. It needs no stack frame on a GPU.

/// The fraction bits of 2/π, after one word of zeros.
static TWO_OVER_PI: [u64; 20] = [
    0x0000_0000_0000_0000,
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];
/// π/4 in units of 2⁻⁶⁴.
const QUARTER_PI: u64 = 0xc90f_daa2_2168_c235;

/// An angle, less the nearest multiple of π/2.
pub struct Remainder {
    /// That multiple, modulo 4.
    pub quadrant: u32,
    pub is_negative: bool,
    /// What is left is this, which has 63 or 64 bits, over `2^(63 + zeros)`.
    pub magnitude: u64,
    pub zeros: u32,
}

/// For the angle `significand * 2^(exponent - 52)`, of at least one half.
#[inline(always)]
pub fn reduce(significand: u64, exponent: i32) -> Remainder {
    // Earlier bits of 2/π only add whole turns.
    let start = (exponent + 10) as usize;
    let [high, middle, low] = build!(k < 3, {
        let pair = u128::from(TWO_OVER_PI[(start / 64 + k).min(18)]) << 64
            | u128::from(TWO_OVER_PI[(start / 64 + k).min(18) + 1]);
        u128::from(significand) * (pair << (start % 64) >> 64)
    });
    let turns = (high << 64).wrapping_add(middle).wrapping_add(low >> 64);
    let left = (turns << 2) as i128;
    let zeros = (left.unsigned_abs() | 1).leading_zeros();
    Remainder {
        quadrant: (turns.wrapping_add(1 << 125) >> 126) as u32,
        is_negative: left < 0,
        magnitude: (((left.unsigned_abs() << zeros >> 64) * u128::from(QUARTER_PI)) >> 64) as u64,
        zeros,
    }
}
