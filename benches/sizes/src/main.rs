//! Times sizes from 8 to 32 beside nalgebra, faer, Eigen, libxsmm and BLASFEO. `benches/run` makes the table.

use harness::{Contender, compare};
use peers::{Float, Problem, Work};
use smallmatrix::{Matrix, Scalar, Vector};
use std::hint::black_box;

/// Few enough that the largest stay in the second-level cache.
const ITEMS: usize = 24;

const WORKS: [(Work, &str); 10] = [
    (Work::Product, "product"),
    (Work::Cholesky, "Cholesky"),
    (Work::TriangularSolve, "triangular solve"),
    (Work::Solve, "solve"),
    (Work::Inverse, "try_inverse"),
    (Work::Determinant, "determinant"),
    (Work::Lu, "LU"),
    (Work::Qr, "QR"),
    (Work::SymmetricEigen, "symmetric eigen"),
    (Work::Svd, "SVD"),
];

fn random<T: Scalar, const N: usize>() -> Matrix<T, N, N> {
    Matrix::from_fn(|_, _| T::from_f64(2.0 * fastrand::f64() - 1.0))
}

fn input<T: Scalar, const N: usize>(work: Work) -> Matrix<T, N, N> {
    let a = random::<T, N>();
    match work {
        Work::Cholesky | Work::TriangularSolve => a * a.transpose() + Matrix::<T, N, N>::identity(),
        Work::SymmetricEigen => a + a.transpose(),
        _ => a,
    }
}

fn ours<T: Scalar + Float, const N: usize>(problem: &Problem<T>) -> Contender {
    macro_rules! timed {
        (|$a:ident $(, $b:ident: $side:ty)?| $result:expr) => {
            problem.contender("ours", true, |_, a, _b, out, _| {
                // SAFETY: each slice holds a square matrix, which is no smaller than what it is taken for.
                unsafe {
                    let $a = &*a.as_ptr().cast::<Matrix<T, N, N>>();
                    $(let $b = &*_b.as_ptr().cast::<$side>();)?
                    write(out.as_mut_ptr(), $result);
                }
            })
        };
    }
    #[inline(always)]
    unsafe fn write<T, Result>(out: *mut T, result: Result) {
        // SAFETY: the caller's promise.
        unsafe { out.cast::<Result>().write(result) }
    }
    /// A factorisation is timed as it stands, and unpacked only to be checked.
    macro_rules! factored {
        (|$a:ident| $factor:expr, |$done:ident, $b:pat_param| $check:expr) => {
            problem.contender("ours", true, |_, a, b, out, checks| {
                // SAFETY: as above.
                let ($a, $b) = unsafe { (&*a.as_ptr().cast::<Matrix<T, N, N>>(), &*b.as_ptr().cast::<Vector<T, N>>()) };
                let factor = $factor;
                let $done = black_box(&factor);
                // SAFETY: as above.
                checks.then(|| unsafe { write(out.as_mut_ptr(), $check) });
            })
        };
    }
    match problem.work {
        Work::Product => problem.contender("ours", true, |_, a, b, out, _| {
            // SAFETY: as above.
            unsafe {
                (*a.as_ptr().cast::<Matrix<T, N, N>>())
                    .product_into::<N>(&*b.as_ptr().cast(), &mut *out.as_mut_ptr().cast())
            }
        }),
        Work::Cholesky => factored!(|a| a.cholesky(), |factor, _| factor.unwrap().lower()),
        Work::TriangularSolve => timed!(|a, b: Matrix<T, N, N>| a.solve_lower(*b)),
        Work::Solve => timed!(|a, b: Vector<T, N>| a.solve(*b).unwrap()),
        Work::Inverse => timed!(|a| a.try_inverse().unwrap()),
        Work::Determinant => timed!(|a| a.determinant()),
        Work::Lu => factored!(|a| a.lu(), |factor, b| factor.unwrap().solve(*b)),
        Work::Qr => factored!(|a| a.qr::<N>(), |factor, _| factor.r().diagonal::<N>()),
        Work::SymmetricEigen => timed!(|a| black_box(&a.symmetric_eigen()).values),
        Work::Svd => timed!(|a| black_box(&a.svd::<N>()).values),
    }
}

fn row<T: Scalar + Float, const N: usize>(work: Work, name: &str) {
    let title = format!("{N}x{N} {name} {}", std::any::type_name::<T>());
    compare(&title, 500.0 * T::EPSILON.into(), || {
        let columns = |m: Matrix<T, N, N>| m.transpose().as_slice().to_vec();
        let inputs = (0..ITEMS).map(|_| [input(work), random()].map(columns)).collect();
        let problem = Problem { work, size: N, inputs };
        [ours::<T, N>(&problem)].into_iter().chain(T::peers(&problem)).collect()
    });
}

fn main() {
    macro_rules! rows {
        ($float:ident, $work:ident, $name:ident, $($size:literal)*) => { $(row::<$float, $size>($work, $name);)* };
    }
    for (work, name) in WORKS {
        rows!(f32, work, name, 8 9 12 15 16 18 24 32);
        rows!(f64, work, name, 8 9 12 15 16 18 24 32);
    }
}
