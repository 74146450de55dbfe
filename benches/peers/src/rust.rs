//! nalgebra with fixed sizes, and faer on one thread without allocation.

use crate::{Problem, Work};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::{Accum, MatMut, MatRef, Par};
use harness::Contender;

macro_rules! nalgebra {
    ($float:ident, $problem:ident, $($size:literal)*) => {
        match $problem.size {
            $($size => {
                type Square = nalgebra::SMatrix<$float, $size, $size>;
                type Column = nalgebra::SVector<$float, $size>;
                let work = $problem.work;
                $problem.contender("nalgebra", false, move |_, a, b, out, checks| {
                    // SAFETY: each slice holds a square matrix, and a matrix is its numbers.
                    let (a, b, side) = unsafe { (&*a.as_ptr().cast::<Square>(), &*b.as_ptr().cast::<Square>(), &*b.as_ptr().cast::<Column>()) };
                    let mut give = |numbers: &[$float]| out[..numbers.len()].copy_from_slice(numbers);
                    match work {
                        // SAFETY: as above.
                        Work::Product => a.mul_to(b, unsafe { &mut *out.as_mut_ptr().cast::<Square>() }),
                        Work::Cholesky => {
                            let factor = a.cholesky().unwrap();
                            black_box(&factor);
                            checks.then(|| give(factor.l().as_slice()));
                        }
                        Work::Solve => give(a.lu().solve(side).unwrap().as_slice()),
                        Work::Inverse => give(a.try_inverse().unwrap().as_slice()),
                        Work::Determinant => give(&[a.determinant()]),
                        Work::Lu => {
                            let factor = a.lu();
                            black_box(&factor);
                            checks.then(|| give(factor.solve(side).unwrap().as_slice()));
                        }
                        Work::Qr => {
                            let factor = a.qr();
                            black_box(&factor);
                            checks.then(|| give(factor.r().diagonal().abs().as_slice()));
                        }
                        Work::SymmetricEigen => give(black_box(&a.symmetric_eigen()).eigenvalues.as_slice()),
                        Work::Svd => give(black_box(&a.svd_unordered(true, true)).singular_values.as_slice()),
                        Work::TriangularSolve => give(a.solve_lower_triangular_unchecked(b).as_slice()),
                    }
                })
            })*
            size => panic!("nalgebra is not built for size {size}"),
        }
    };
}
pub(crate) use nalgebra;

pub fn faer<T: faer::traits::RealField + crate::Float + From<f32>>(problem: &Problem<T>) -> Option<Contender> {
    let n = problem.size;
    match problem.work {
        Work::Product => Some(problem.contender("faer", false, move |_, a, b, out, _| {
            let [a, b] = [a, b].map(|numbers| MatRef::from_column_major_slice(numbers, n, n));
            let out = MatMut::from_column_major_slice_mut(out, n, n);
            faer::linalg::matmul::matmul(out, Accum::Replace, a, b, T::from(1.0), Par::Seq);
        })),
        Work::Cholesky => {
            let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<T>(n, Par::Seq, Default::default()));
            Some(problem.contender("faer", false, move |_, a, _, out, _| {
                out.copy_from_slice(a);
                let (out, stack) = (MatMut::from_column_major_slice_mut(out, n, n), MemStack::new(&mut scratch));
                cholesky_in_place(out, Default::default(), Par::Seq, stack, Default::default()).unwrap();
            }))
        }
        _ => None,
    }
}
