//! Vector code gives the bits that the rounding rules say. It is used only in optimised builds.

use behaviour_tests::bits;
use smallmatrix::*;

const FUSES: bool = cfg!(all(any(target_feature = "fma", target_arch = "aarch64"), not(feature = "reproducible")));

/// Mostly ordinary numbers, with enough zeros of both signs to make results zero too.
fn awkward<T: Real, const R: usize, const C: usize>() -> Matrix<T, R, C> {
    let sparseness = fastrand::u8(..20);
    Matrix::from_fn(|_, _| match fastrand::u8(..24) {
        kind if kind < sparseness => T::from_f64([0.0, -0.0, 1.0, -1.0][fastrand::usize(..4)]),
        _ => T::from_f64(fastrand::f64() - 0.5),
    })
}

macro_rules! for_type {
    ($module:ident $float:ident) => {
        mod $module {
            use super::*;

            fn product<const R: usize, const K: usize, const C: usize>() {
                for _ in 0..200 {
                    let (a, b) = (awkward::<$float, R, K>(), awkward::<$float, K, C>());
                    let step = |sum: $float, x: $float, y: $float| if FUSES { x.mul_add(y, sum) } else { sum + x * y };
                    let expected = Matrix::from_fn(|i, j| (1..K).fold(a[(i, 0)] * b[(0, j)], |sum, k| step(sum, a[(i, k)], b[(k, j)])));
                    assert_eq!(bits(a * b), bits(expected), "{R}x{K} by {K}x{C}");
                    let mut in_place = Matrix::ones();
                    a.product_into(&b, &mut in_place);
                    assert_eq!(bits(in_place), bits(expected));
                }
            }

            /// An array has no vector code, so it takes the portable path.
            fn inverse<const N: usize>() {
                for trial in 0..if cfg!(debug_assertions) { 800 } else { 4000 } {
                    let mut m = awkward::<$float, N, N>();
                    // The vector code ranks pivots as integers, and multiplies zeros that the portable code skips.
                    for _ in 0..trial % 8 / 3 {
                        let extremes = [$float::NAN, $float::INFINITY, -$float::MAX, $float::MIN_POSITIVE / 8.0];
                        m[fastrand::usize(..N * N)] = fastrand::choice(extremes).unwrap();
                    }
                    let portable = m.map(|entry| Array::new([entry]));
                    let found = bits(m.inverse());
                    assert_eq!(found, bits(portable.inverse().map(|entry| entry[0])), "of\n{m}");
                    // At the extremes, `determinant` is more careful than the closed form.
                    if const { N <= 4 } && trial % 8 < 3 {
                        assert_eq!(found, bits(m.inverse_with(m.determinant())));
                    }
                }
            }

            fn portable<const R: usize, const C: usize>(m: Matrix<$float, R, C>) -> Matrix<Array<$float, 1>, R, C> {
                m.map(|entry| Array::new([entry]))
            }

            fn length<const N: usize>() {
                for exponent in $float::MIN_EXP - 30..$float::MAX_EXP {
                    let spread = |_, _| (2.0 as $float).powi(-fastrand::i32(0..40) * fastrand::i32(0..2) * [1, -$float::MIN_EXP / 32][fastrand::usize(..2)]);
                    let v = awkward::<$float, N, 1>().component_mul(Matrix::from_fn(spread)) * (2.0_f64.powi(exponent / 2) as $float)
                        * (2.0_f64.powi(exponent - exponent / 2) as $float);
                    assert_eq!(v.magnitude().to_bits(), portable(v).magnitude()[0].to_bits(), "of {v:?}");
                    assert_eq!(bits(v.normalize()), bits(portable(v).normalize().map(|entry| entry[0])));
                }
            }

            #[test]
            fn everyday_calls() {
                fastrand::seed(1);
                length::<2>();
                length::<3>();
                length::<4>();
                for _ in 0..4000 {
                    let (m, blend) = (awkward::<$float, 3, 3>(), awkward::<$float, 3, 4>());
                    let (inverse, valid) = portable(m).try_inverse_masked();
                    assert_eq!(m.try_inverse().map(bits), valid[0].then(|| bits(inverse.map(|entry| entry[0]))));
                    assert_eq!(bits(blend * m[0] + blend), bits(blend.map(|entry| entry * m[0] + entry)));
                    let [p, q] = [0, 1].map(|i| Quaternion::from(blend.to_array()[i]));
                    let [a, b] = [0, 1].map(|i| Quaternion::from(portable(blend).to_array()[i]));
                    let expected = (a * b.conjugate()).to_array().map(|part| part[0]);
                    assert_eq!(bits(Vector::from((p * q.conjugate()).to_array())), bits(Vector::from(expected)));
                    assert_eq!(bits(Vector::from([p.dot(q)])), bits(Vector::from([a.dot(b)[0]])));
                }
            }

            #[test]
            fn products() {
                fastrand::seed(1);
                every!([1 2 3 4] [2 4] [1 4]);
                every!([2 3] [1 3] [1 2 3]);
                every!([2] [2] [2]);
                every!([6] [6] [1 6]);
                product::<5, 2, 7>();
                product::<9, 9, 9>();
                product::<13, 7, 1>();
                product::<5, 6, 3>();
                product::<3, 11, 35>();
                product::<40, 2, 2>();
            }

            #[test]
            fn inverses() {
                fastrand::seed(1);
                inverse::<2>();
                inverse::<3>();
                inverse::<4>();
                inverse::<5>();
                inverse::<6>();
                #[cfg(not(debug_assertions))]
                inverse::<7>();
                // Unrolled but not optimised, the portable 8x8 needs megabytes of stack.
                #[cfg(not(debug_assertions))]
                inverse::<8>();
            }
        }
    };
}

macro_rules! every {
    ([$($r:literal)*] $k:tt $c:tt) => { $(every!($r $k $c);)* };
    ($r:literal [$($k:literal)*] $c:tt) => { $(every!($r $k $c);)* };
    ($r:literal $k:literal [$($c:literal)*]) => { $(product::<$r, $k, $c>();)* };
}

for_type!(single f32);
for_type!(double f64);
