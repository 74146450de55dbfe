//! The polynomials of the elementary functions.
//!
//! Each interpolates its function at the Chebyshev points of the stated range, and has the fewest terms that keep
//! its share of the relative error below a quarter of a rounding. The lowest power comes first.

use crate::Real;

/// For `f32`, and for `f64`.
pub struct Polynomial<const SINGLE: usize, const DOUBLE: usize>([f32; SINGLE], [f64; DOUBLE]);

impl<const SINGLE: usize, const DOUBLE: usize> Polynomial<SINGLE, DOUBLE> {
    #[inline(always)]
    pub fn at<T: Real>(&self, x: T) -> T {
        if const { T::FLOATS.count() == 0 && !T::IS_RECORDED || size_of::<T::Float>() == 8 } {
            in_pairs(self.1, x)
        } else {
            in_pairs(self.0, x)
        }
    }
}

/// Estrin's scheme, whose chain of dependent steps is only as long as the logarithm of the degree.
#[inline(always)]
fn in_pairs<T: Real, C: Copy + Into<f64>, const N: usize>(coefficients: [C; N], mut power: T) -> T {
    let mut sums = build!(pair < 7, {
        let term = |k: usize| coefficients[k.min(N - 1)].into();
        let low = T::from_f64(term(2 * pair));
        if 2 * pair + 1 < N { T::add_product(low, T::from_f64(term(2 * pair + 1)), power) } else { low }
    });
    each!(level < 3, {
        power = power * power;
        each!(pair < 3, {
            let (low, high) = ((2 * pair) << level, (2 * pair + 1) << level);
            if 2 * high < N {
                sums[low] = T::add_product(sums[low], sums[high], power);
            }
        });
    });
    sums[0]
}

/// `(exp(x) - 1 - x) / x²` in `x`, up to `ln(2) / 2` either way.
pub const EXP: Polynomial<5, 10> = Polynomial(
    [0.5, 0.16666576, 0.041666556, 0.008363195, 0.0013926204],
    [
        0.5000000000000001,
        0.16666666666666669,
        0.04166666666662404,
        0.008333333333330055,
        0.0013888888917258759,
        0.00019841269863088255,
        2.4801521225986432e-05,
        2.7557268406190795e-06,
        2.7620121717381933e-07,
        2.51004110820149e-08,
    ],
);

/// `(2 atanh(x) - 2x) / x³` in `x²`, up to 0.172.
pub const LN: Polynomial<3, 7> = Polynomial(
    [0.66666687, 0.39988777, 0.29580045],
    [
        0.666666666666667,
        0.3999999999989945,
        0.28571428626001427,
        0.22222211130560726,
        0.18182889433757515,
        0.15331711346672997,
        0.14616576421644387,
    ],
);

/// `(2 atanh(x) - 2x - 2x³ / 3) / x⁵` in `x²`, up to 0.172. Its share is counted in the largest power.
pub const LONG_LN: Polynomial<4, 8> = Polynomial(
    [0.4, 0.28571534, 0.22204587, 0.19125205],
    [
        0.4,
        0.28571428571429397,
        0.22222222221638774,
        0.1818181833926228,
        0.15384594550087358,
        0.1333482706992764,
        0.11705638604432492,
        0.11729413870265244,
    ],
);

/// `(sin(x) - x) / x³` in `x²`, up to π/4.
pub const SIN: Polynomial<3, 6> = Polynomial(
    [-0.16666664, 0.008332745, -0.00019587176],
    [
        -0.16666666666666666,
        0.008333333333330915,
        -0.00019841269836707256,
        2.755731607597074e-06,
        -2.50511263128098e-08,
        1.5917731286522026e-10,
    ],
);

/// `(cos(x) - 1 + x² / 2) / x⁴` in `x²`, up to π/4.
pub const COS: Polynomial<3, 6> = Polynomial(
    [0.041666664, -0.00138883, 2.4547226e-05],
    [
        0.041666666666666664,
        -0.0013888888888887376,
        2.4801587298733583e-05,
        -2.755731725510075e-07,
        2.087614280753077e-09,
        -1.1382383434646426e-11,
    ],
);

/// `(atan(x) - x) / x³` in `x²`, up to 0.55.
pub const ATAN: Polynomial<6, 13> = Polynomial(
    [-0.3333333, 0.19999711, -0.14274378, 0.10944925, -0.07949584, 0.03767448],
    [
        -0.3333333333333333,
        0.19999999999996124,
        -0.14285714284993764,
        0.11111111058319284,
        -0.09090907073308002,
        0.07692261580605364,
        -0.06665985900753882,
        0.05875558101342919,
        -0.05216114162488068,
        0.04533433082090445,
        -0.03569839445458675,
        0.021596520108983237,
        -0.007064613789602612,
    ],
);

/// `(asin(x) - x) / x³` in `x²`, up to 0.5.
pub const ASIN: Polynomial<6, 13> = Polynomial(
    [0.16666666, 0.07500094, 0.044599403, 0.031100662, 0.017149238, 0.033690847],
    [
        0.16666666666666669,
        0.07499999999998433,
        0.04464285714635543,
        0.030381944138531247,
        0.02237217294214989,
        0.017352392720869973,
        0.013971212973552933,
        0.011479177415184906,
        0.01032281435018578,
        0.005457506718640358,
        0.01740087944269402,
        -0.014851887071247204,
        0.028757851367421566,
    ],
);

/// `(tanh(x) - x) / x³` in `x²`, up to 0.625.
pub const TANH: Polynomial<6, 12> = Polynomial(
    [-0.33333334, 0.13333304, -0.053959254, 0.021768868, -0.00834378, 0.0022925576],
    [
        -0.3333333333333333,
        0.13333333333333042,
        -0.05396825396789636,
        0.02186948851898143,
        -0.008863235102653483,
        0.0035921217436959856,
        -0.0014557753532096296,
        0.0005896603606552671,
        -0.0002375896885211701,
        9.256923588512033e-05,
        -3.119892666773488e-05,
        6.484104982405479e-06,
    ],
);
