//! Bits packed into bytes.

/// `N` bits in `BYTES` bytes, the first in the lowest bit of the first byte.
///
/// Stable Rust cannot compute a field's size from `N`, so the second parameter gives it. The
/// default holds up to 128 bits; `BitArray<12, 2>` or `BitArray<512, 64>` wastes nothing. Unused
/// bits are always zero.
///
/// ```
/// use smallmatrix::BitArray;
///
/// let a = BitArray::new([true, false, true]);
/// assert_eq!((!a).to_array(), [false, true, false]);
/// assert_eq!(BitArray::<200, 25>::from_fn(|k| k % 2 == 0).count_ones(), 100);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
#[doc(alias = "uint1b_t")]
pub struct BitArray<const N: usize, const BYTES: usize = 16>([u8; BYTES]);

impl<const N: usize> BitArray<N> {
    /// These bits, of which there may be up to 128.
    #[inline]
    #[must_use]
    pub fn new(bits: [bool; N]) -> Self {
        bits.into()
    }
}

impl<const N: usize, const BYTES: usize> BitArray<N, BYTES> {
    /// The bits that a function of the index gives.
    #[inline]
    pub fn from_fn(mut bit: impl FnMut(usize) -> bool) -> Self {
        let mut bits = Self::default();
        (0..N).for_each(|index| bits.set(index, bit(index)));
        bits
    }

    /// The first `N` bits of these bytes.
    #[inline]
    #[must_use]
    pub fn from_bytes(bytes: [u8; BYTES]) -> Self {
        const { assert!(N <= 8 * BYTES, "too many bits: give the number of bytes too, as in `BitArray<200, 25>`") };
        Self(build!(k < BYTES, bytes[k] & ((1_u16 << N.saturating_sub(8 * k).min(8)) - 1) as u8))
    }

    /// The packed bytes.
    #[inline]
    #[must_use]
    pub const fn to_bytes(self) -> [u8; BYTES] {
        self.0
    }

    /// The bits, one `bool` each.
    #[inline]
    #[must_use]
    pub fn to_array(self) -> [bool; N] {
        build!(index < N, self.get(index) == Some(true))
    }

    /// One bit, or `None` if the index is out of range.
    #[inline]
    #[must_use]
    pub fn get(self, index: usize) -> Option<bool> {
        (index < N).then(|| self.0[index / 8] >> (index % 8) & 1 == 1)
    }

    /// Changes one bit.
    ///
    /// # Panics
    /// If the index is out of range.
    #[inline]
    #[track_caller]
    pub fn set(&mut self, index: usize, bit: bool) {
        assert!(index < N, "index {index} is out of range for {N} bits");
        let byte = &mut self.0[index / 8];
        *byte = *byte & !(1 << (index % 8)) | u8::from(bit) << (index % 8);
    }

    /// The number of bits that are set.
    #[inline]
    #[must_use]
    pub fn count_ones(self) -> u32 {
        self.0.iter().map(|byte| byte.count_ones()).sum()
    }
}

impl<const N: usize, const BYTES: usize> Default for BitArray<N, BYTES> {
    #[inline]
    fn default() -> Self {
        Self::from_bytes([0; BYTES])
    }
}

conversions! { [const N: usize, const BYTES: usize] |bits: [bool; N]| -> BitArray<N, BYTES> = Self::from_fn(|k| bits[k]); }

operators! {
    [const N: usize, const B: usize] BitAnd bitand(a: BitArray<N, B>, b: Self) -> Self = Self(build!(k < B, a.0[k] & b.0[k]));
    [const N: usize, const B: usize] BitOr bitor(a: BitArray<N, B>, b: Self) -> Self = Self(build!(k < B, a.0[k] | b.0[k]));
    [const N: usize, const B: usize] BitXor bitxor(a: BitArray<N, B>, b: Self) -> Self = Self(build!(k < B, a.0[k] ^ b.0[k]));
    [const N: usize, const B: usize] Not not(a: BitArray<N, B>) -> Self = Self::from_bytes(build!(k < B, !a.0[k]));
}
