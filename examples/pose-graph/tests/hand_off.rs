//! A block matrix is the same matrix to faer, and both solve it alike.

use faer::linalg::solvers::Solve;
use smallmatrix::batch::{Cpu, Device, Indices};
use smallmatrix::sparse::{BlockMatrix, Limits, conjugate_gradient};
use smallmatrix::{Matrix, Real, Vector, kernel};

#[kernel]
fn given<T: Real>(m: Matrix<T, 4, 4>) -> Matrix<T, 4, 4> {
    m
}

#[test]
fn faer_has_the_entries_and_the_solution() {
    fastrand::seed(1);
    let ends = Indices::new((0..300).map(|k| [k % 100, fastrand::u32(..100)]).collect(), 100).unwrap();
    let random = Vec::from_iter((0..300).map(|_| Matrix::<f64, 4, 4>::from_fn(|_, _| fastrand::f64() - 0.5)));
    let mut matrix = BlockMatrix::<f64, 2>::for_indices(&Cpu, &ends).unwrap();
    given::run(&random, ends.scatter_blocks(&mut matrix)).unwrap();
    let dense = matrix.to_faer(&Cpu).unwrap().to_dense();
    for ([i, j], block) in matrix.download(&Cpu).unwrap() {
        assert_eq!(block, Matrix::from_fn(|r, c| dense[(2 * i as usize + r, 2 * j as usize + c)]));
    }

    matrix.clear(&Cpu).unwrap();
    given::run(&Vec::from_iter(random.iter().map(|&m| m * m.transpose())), ends.scatter_blocks(&mut matrix)).unwrap();
    matrix.hold(&Cpu, &Vec::from_iter((0..100).map(|k| [k % 9 == 0, k % 7 == 0]))).unwrap();
    let [mut b, mut x] = [0; 2].map(|_| Cpu.buffer(100, Vector::ones()).unwrap());
    conjugate_gradient(&Cpu, &matrix, &b, &mut x, Limits { tolerance: 1e-13, ..Limits::default() }).unwrap();
    matrix.clear_held(&Cpu, &mut b).unwrap();
    let factor = matrix.to_faer(&Cpu).unwrap().sp_cholesky(faer::Side::Lower).unwrap();
    let direct = factor.solve(faer::Col::from_fn(200, |k| b[k / 2][k % 2]));
    assert!((0..200).all(|k| (direct[k] - x[k / 2][k % 2]).abs() < 1e-10));
}
