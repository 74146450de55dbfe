//! Algebra in `const` items, which cannot call the element traits. It computes in `f64`.

use crate::shape::{Multiplies, Square};
use crate::{Matrix, Real};
use core::mem::transmute_copy;
use sealed::Primitive;

mod sealed {
    #[diagnostic::on_unimplemented(message = "algebra at compile time needs `f32` or `f64`, not `{Self}`")]
    pub trait Primitive: super::Real {}

    impl Primitive for f32 {}
    impl Primitive for f64 {}
}

impl<T: Copy, const R: usize, const C: usize> Matrix<T, R, C> {
    /// [`transpose`](Self::transpose), for constants.
    pub const fn const_transpose(self) -> Matrix<T, C, R> {
        let (mut transposed, mut k) = ([[core::mem::MaybeUninit::uninit(); R]; C], 0);
        while k < R * C {
            transposed[k % C][k / C].write(self.0[k / C][k % C]);
            k += 1;
        }
        // SAFETY: the loop wrote every entry, and the layouts are the same.
        unsafe { transmute_copy(&transposed) }
    }
}

/// These are for `const` items with `f32` or `f64` entries. At run time they are slow.
impl<T: Primitive, const R: usize, const C: usize> Matrix<T, R, C> {
    /// `self * other`, with the bits that it has under `reproducible`.
    pub const fn const_product<const H: usize, const W: usize>(self, other: Matrix<T, H, W>) -> Matrix<T, R, W>
    where
        (): Multiplies<R, C, H, W>,
    {
        let (mut product, mut step) = ([[T::ZERO; W]; R], 0);
        while step < R * W * C {
            let (i, j, k) = (step / C / W, step / C % W, step % C);
            let term: T = rounded(double(self.0[i][k]) * double(other.0[k][j]));
            product[i][j] = if k == 0 { term } else { rounded(double(product[i][j]) + double(term)) };
            step += 1;
        }
        Matrix(product)
    }

    /// The determinant. That of small integers is exact.
    #[must_use]
    pub const fn const_determinant(self) -> T
    where
        (): Square<R, C>,
    {
        rounded(self.eliminate().0)
    }

    /// The inverse. That of small integers is correctly rounded.
    ///
    /// ```
    /// use smallmatrix::{Matrix2x2, matrix};
    ///
    /// const MIX: Matrix2x2<f32> = matrix![<f32> 1, 2; 3, 4];
    /// const UNMIX: Matrix2x2<f32> = MIX.const_inverse();
    /// assert_eq!(UNMIX, matrix![-2, 1; 1.5, -0.5]);
    /// ```
    ///
    /// # Panics
    /// If the matrix is singular to within rounding, or not finite. In a `const` item, that is a compile error.
    pub const fn const_inverse(self) -> Self
    where
        (): Square<R, C>,
    {
        let (exact, mut inverse, mut sensitivity, mut k) = (self.eliminate().1, self.0, 0.0, 0);
        while k < R * C {
            let (i, j) = (k / C, k % C);
            inverse[i][j] = rounded(exact[i][j]);
            // The relative change of the determinant, if each entry is off by a relative 1.
            sensitivity += (double(inverse[i][j]) * double(self.0[j][i])).abs();
            k += 1;
        }
        assert!(sensitivity * double(T::EPSILON) < 1.0, "this matrix is singular or not finite, so it has no inverse");
        Self(inverse)
    }

    /// The determinant and the inverse, by Bareiss's elimination, in which integers stay integers. Powers of two keep
    /// each row near 1.
    const fn eliminate(self) -> (f64, [[f64; C]; R]) {
        let (mut a, mut x, mut power, mut i) = ([[0.0; C]; R], [[0.0; C]; R], 0, 0);
        while i < R {
            let (mut peak, mut j) = (0.0_f64, 0);
            while j < C {
                a[i][j] = double(self.0[i][j]);
                (peak, j) = (peak.max(a[i][j].abs()), j + 1);
            }
            x[i][i] = scaled(1.0, -exponent(peak));
            a[i] = combined(a[i], x[i][i], &[0.0; C], 0.0, 1.0);
            (power, i) = (power + exponent(peak), i + 1);
        }
        let (mut previous, mut sign, mut k) = (1.0, 1.0, 0);
        while k < R {
            let (mut best, mut i) = (k, k);
            while i < R {
                (best, i) = (if a[i][k].abs() > a[best][k].abs() || a[i][k].is_nan() { i } else { best }, i + 1);
            }
            if a[best][k] == 0.0 {
                return (0.0, [[f64::NAN; C]; R]);
            }
            (a[k], a[best], x[k], x[best], sign) = (a[best], a[k], x[best], x[k], if best == k { sign } else { -sign });
            let (down, mut i) = (scaled(1.0, -exponent(a[k][k])), 0);
            power += exponent(a[k][k]);
            (a[k], x[k]) = (combined(a[k], down, &[0.0; C], 0.0, 1.0), combined(x[k], down, &[0.0; C], 0.0, 1.0));
            while i < R {
                if i != k {
                    x[i] = combined(x[i], a[k][k], &x[k], a[i][k], previous);
                    a[i] = combined(a[i], a[k][k], &a[k], a[i][k], previous);
                }
                i += 1;
            }
            (previous, k) = (a[k][k], k + 1);
        }
        while k > 0 {
            k -= 1;
            x[k] = combined(x[k], 1.0, &[0.0; C], 0.0, previous);
        }
        (scaled(sign * previous, power), x)
    }
}

/// `(row * weight - other * factor) / divisor`.
const fn combined<const N: usize>(
    mut row: [f64; N],
    weight: f64,
    other: &[f64; N],
    factor: f64,
    divisor: f64,
) -> [f64; N] {
    let mut j = 0;
    while j < N {
        row[j] = (row[j] * weight - other[j] * factor) / divisor;
        j += 1;
    }
    row
}

const BIAS: i32 = f64::MAX_EXP - 1;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

const fn exponent(value: f64) -> i32 {
    (value.abs().to_bits() >> FRACTION_BITS) as i32 - BIAS
}

/// `value` times two to a power, which may itself be out of range.
const fn scaled(value: f64, power: i32) -> f64 {
    if power.abs() < BIAS {
        value * f64::from_bits(((power + BIAS) as u64) << FRACTION_BITS)
    } else {
        scaled(scaled(value, power / 2), power - power / 2)
    }
}

const fn double<T: Primitive>(value: T) -> f64 {
    // SAFETY: the size tells which of the two types this is.
    unsafe { if size_of::<T>() == 4 { transmute_copy::<T, f32>(&value) as f64 } else { transmute_copy(&value) } }
}

const fn rounded<T: Primitive>(value: f64) -> T {
    // SAFETY: as in `double`.
    unsafe { if size_of::<T>() == 4 { transmute_copy(&(value as f32)) } else { transmute_copy(&value) } }
}
