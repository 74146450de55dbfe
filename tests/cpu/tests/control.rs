//! What filters and controllers need, held to the bounds that the manual states.

use behaviour_tests::dual::Dual;
use behaviour_tests::exact::Format;
use behaviour_tests::{assert_close, bits, largest, random};
use smallmatrix::shape::Min;
use smallmatrix::*;

const TRIALS: usize = 40;

fn delta<T: Format>(size: usize) -> f64 {
    (8 + 2 * size) as f64 * T::EPSILON.value()
}

fn orthogonal<const N: usize>() -> Matrix<f64, N, N> {
    let reflection = |v: Vector<f64, N>| Matrix::<f64, N, N>::identity() - v * v.transpose() * (2.0 / v.dot(v));
    (0..N.min(5)).map(|_| reflection(random())).product()
}

fn rounded<T: Format, const R: usize, const C: usize>(m: Matrix<f64, R, C>) -> (Matrix<T, R, C>, Matrix<f64, R, C>) {
    (m.map(T::from_f64), m.map(T::from_f64).cast())
}

fn triangular_solves<T: Format, const N: usize>() {
    for _ in 0..TRIALS {
        let (a, exact) = rounded::<T, N, N>(random::<f64, N, N>() + Matrix::identity() * 2.0);
        let (b, sides) = rounded::<T, N, 5>(random());
        for (is_lower, x) in [(true, a.solve_lower(b)), (false, a.solve_upper(b))] {
            let triangle =
                Matrix::<f64, N, N>::from_fn(|i, j| exact[(i, j)] * f64::from(i == j || (j < i) == is_lower));
            let bound = triangle.map(f64::abs) * x.cast::<f64>().map(f64::abs) * delta::<T>(N);
            assert!((triangle * x.cast::<f64>() - sides).iter().zip(bound).all(|(rest, bound)| rest.abs() <= bound));
        }
    }
}

fn semidefinite<T: Format, const N: usize>() {
    for _ in 0..TRIALS {
        let (rank, q) = (fastrand::usize(..=N), orthogonal::<N>());
        let root = Matrix::<f64, N, N>::from_fn(|i, j| if j < rank { q[(i, j)] * (0.5 + j as f64 / 9.0) } else { 0.0 });
        let scales = Matrix::<f64, N, N>::from_fn(|i, j| if i == j { 2_f64.powi(fastrand::i32(-25..25)) } else { 0.0 });
        let (a, exact) = rounded::<T, N, N>(scales * root * root.transpose() * scales);
        let ldl =
            Matrix::<T, N, N>::from_fn(|i, j| if j > i { T::from_f64(f64::NAN) } else { a[(i, j)] }).ldl().unwrap();
        let (lower, pivots) =
            (ldl.permutation().cast::<f64>().transpose() * ldl.lower().cast::<f64>(), ldl.diagonal().cast::<f64>());
        let error = Matrix::<f64, N, N>::from_fn(|i, k| lower[(i, k)] * pivots[k]) * lower.transpose() - exact;
        let relative =
            Matrix::<f64, N, N>::from_fn(|i, j| error[(i, j)] / (exact[(i, i)] * exact[(j, j)]).sqrt().max(1e-300));
        assert!(largest(relative) <= 5.0 * delta::<T>(N) && pivots.iter().all(|&pivot| pivot >= 0.0));
        assert!((rank..=rank + 1).contains(&ldl.rank()), "{} for {rank}", ldl.rank());

        let (a, exact) = rounded::<T, N, N>(root * root.transpose());
        let x = a.ldl().unwrap().solve(a.column(0)).cast::<f64>();
        assert_close(exact * x, exact.column(0), 5.0 * delta::<T>(N) * largest(exact) * x.map(f64::abs).sum());
        let tilted = exact - q.column(N - 1) * q.column(N - 1).transpose() * if rank == N { 40.0 } else { 0.01 };
        assert!(tilted.map(T::from_f64).ldl().is_none());
    }
    for bad in [f64::NAN, f64::INFINITY, -1.0] {
        let mut a = Matrix::<T, N, N>::identity();
        a[(N - 1, fastrand::usize(..N))] = T::from_f64(bad * 2.0);
        assert!(a.ldl().is_none());
    }
}

fn rank_one_changes<T: Format, const N: usize>() {
    for _ in 0..TRIALS {
        let (root, scale) = (random::<f64, N, N>(), 2_f64.powi(fastrand::i32(-40..40)));
        let (a, exact) =
            rounded::<T, N, N>((root * root.transpose() + Matrix::<f64, N, N>::identity()) * scale * scale);
        let (v, outer) = rounded::<T, N, 1>(random::<f64, N, 1>() * scale * 3.0);
        let (factor, sum) = (a.cholesky().unwrap(), exact + outer * outer.transpose());
        let rebuilt = |lower: Matrix<T, N, N>| lower.cast::<f64>() * lower.cast::<f64>().transpose();
        assert_close(rebuilt(factor.update(v).lower()), sum, 2.0 * delta::<T>(N) * largest(sum));
        assert_close(rebuilt(factor.update(v).downdate(v).unwrap().lower()), exact, 3.0 * delta::<T>(N) * largest(sum));
        assert!(factor.downdate(factor.lower().column(0) * T::from_f64(1.01)).is_none());
        assert!(factor.downdate(v * T::from_f64(f64::NAN)).is_none());
        let logarithms = (0..N).map(|k| 2.0 * factor.lower()[(k, k)].value().ln());
        let (expected, size) = (logarithms.clone().sum::<f64>(), logarithms.map(f64::abs).sum::<f64>());
        assert!((factor.log_determinant().value() - expected).abs() <= delta::<T>(N) * (1.0 + size));
    }
}

/// Rotations and growth rates in a random basis have a known exponential and known eigenvalues.
fn spectra<T: Format, const N: usize>() {
    for trial in 0..TRIALS {
        let (q, size) = (orthogonal::<N>(), [1e-3, 1.0, 6.0][trial % 3]);
        let (mut a, mut power, mut values) = (Matrix::<f64, N, N>::zero(), Matrix::<f64, N, N>::zero(), Vec::new());
        while values.len() < N {
            let (k, rate, angle) = (values.len(), size * (fastrand::f64() - 0.7), size * fastrand::f64());
            if k + 1 < N && fastrand::bool() {
                a.set_slice_at(k, k, matrix![rate, -angle; angle, rate]);
                power.set_slice_at(k, k, Matrix2x2::rotation(angle) * rate.exp());
                values.extend([Complex::new(rate, angle), Complex::new(rate, -angle)]);
            } else {
                (a[(k, k)], power[(k, k)]) = (rate, rate.exp());
                values.push(rate.into());
            }
        }
        let (a, _) = rounded::<T, N, N>(q * a * q.transpose());
        let expected = q * power * q.transpose();
        assert_close(a.exponential(), expected, delta::<T>(N) * (1.0 + size) * power.magnitude());

        let shifts: [i32; N] = std::array::from_fn(|_| fastrand::i32(-20..20));
        let unbalanced = Matrix::<T, N, N>::from_fn(|i, j| a[(i, j)] * T::from_f64(2_f64.powi(shifts[i] - shifts[j])));
        for found in [a, unbalanced].map(|a| a.eigenvalues().unwrap().map(|z| Complex::new(z.re.value(), z.im.value())))
        {
            assert!(
                found.iter().map(|z| z.re).is_sorted() && found.iter().all(|z| found.iter().any(|w| *w == z.conj()))
            );
            let is_near = |z: &Complex<f64>, all: &[Complex<f64>]| {
                all.iter().any(|w| (z - w).l1_norm() <= 4.0 * delta::<T>(N) * size)
            };
            assert!(
                found.iter().all(|z| is_near(z, &values)) && values.iter().all(|z| is_near(z, found.as_slice())),
                "{found}"
            );
        }
    }
    let cycle = Matrix::<T, N, N>::from_fn(|i, j| T::from_f64(f64::from((i + 1) % N == j)));
    assert!(
        cycle.eigenvalues().unwrap().iter().all(|z| (z.re.value().hypot(z.im.value()) - 1.0).abs() <= delta::<T>(N))
    );
    let broken = cycle * T::from_f64(f64::INFINITY);
    assert!(broken.eigenvalues().is_none() && broken.exponential().iter().all(|x| x.value().is_nan()));
}

fn pseudo_inverses<T: Format, const R: usize, const C: usize, const K: usize>()
where
    (): Min<R, C, K>,
{
    for _ in 0..TRIALS {
        let (rank, left, right) = (fastrand::usize(..=K), orthogonal::<R>(), orthogonal::<C>());
        let values =
            Matrix::<f64, R, C>::from_fn(|i, j| if i == j && i < rank { 1.0 / (1.0 + fastrand::f64()) } else { 0.0 });
        let (a, _) = rounded::<T, R, C>(left * values * right.transpose());
        let expected = right * values.map(|x| if x > 0.0 { 1.0 / x } else { 0.0 }).transpose() * left.transpose();
        assert_close(a.pseudo_inverse(), expected, 4.0 * delta::<T>(R.max(C)));
        assert_eq!((a.rank(), a.svd().rank(T::TWO)), (rank, 0));
    }
}

macro_rules! sizes {
    ($($name:ident $float:ident $size:literal)*) => {$(
        #[test]
        fn $name() {
            fastrand::seed($size);
            triangular_solves::<$float, $size>();
            semidefinite::<$float, $size>();
            rank_one_changes::<$float, $size>();
            spectra::<$float, $size>();
            pseudo_inverses::<$float, $size, $size, $size>();
        }
    )*};
}

sizes!(size_1 f64 1 size_2 f32 2 size_3 f64 3 size_6 f32 6 size_9 f64 9 size_15 f32 15 size_32 f64 32);

#[test]
fn rectangles() {
    fastrand::seed(1);
    pseudo_inverses::<f32, 3, 7, _>();
    pseudo_inverses::<f64, 20, 9, _>();
    pseudo_inverses::<f64, 40, 4, _>();
}

#[test]
fn least_squares_with_many_rows() {
    fastrand::seed(1);
    let (a, b) = (random::<f64, 36, 6>(), random::<f64, 36, 2>());
    let x = a.qr().solve(b).unwrap();
    assert!(largest(a.transpose() * (a * x - b)) < 1e-13 && Some(x) == a.least_squares(b));
    assert_close(a.qr().q() * a.qr().r(), a, 1e-14);
    let line = Matrix::<f32, 500, 2>::from_fn(|i, j| if j == 0 { 1.0 } else { i as f32 });
    assert_close(line.least_squares(line * vector![3.0, 0.5]).unwrap(), vector![3.0, 0.5], 1e-3);
    assert_eq!(a.transpose().least_squares(x), None);
}

#[test]
fn hard_exponentials_and_eigenvalues() {
    // Halving until the norm is small would lose every digit of the diagonal.
    let (e, steep) = (1.0_f64.exp(), matrix![1.0, 1e8; 0.0, -1.0].exponential());
    assert_close(steep.component_div(matrix![e, 1e8 * 1.0_f64.sinh(); 1.0, 1.0 / e]), matrix![1, 1; 0, 1], 1e-12);
    assert!((matrix![-50.0].exponential()[0] / (-50.0_f64).exp() - 1.0).abs() < 1e-13);
    assert_eq!((matrix![-1e300].exponential()[0], matrix![1e300].exponential()[0]), (0.0, f64::INFINITY));
    let jordan = matrix![<f64> 2, 1, 0; 0, 2, 1; 0, 0, 2];
    assert_eq!((jordan * 1e300).eigenvalues(), Some(Vector::uniform(Complex::new(2e300, 0.0))));
    assert_eq!(Matrix4x4::<f32>::zero().eigenvalues(), Some(Vector::zero()));
}

#[test]
fn complex_elements() {
    fastrand::seed(1);
    let complex = || Matrix3x3::from_fn(|_, _| Complex::new(fastrand::f64() - 0.5, fastrand::f64() - 0.5));
    let (root, v) = (complex(), complex().column(0));
    let (a, near) =
        (root * root.adjoint(), |x: Matrix3x3<Complex<f64>>, y| assert!((x - y as Matrix3x3<_>).magnitude() < 1e-13));
    let (updated, ldl) = (a.cholesky().unwrap().update(v), a.ldl().unwrap());
    near(updated.lower() * updated.lower().adjoint(), a + v * v.adjoint());
    near(updated.downdate(v).unwrap().lower(), a.cholesky().unwrap().lower());
    near(a * ldl.solve(root), root);
    near(root.exponential() * (-root).exponential(), Matrix::identity());
    assert_eq!((v * v.adjoint()).ldl().unwrap().rank(), 1);
}

#[test]
fn lanes_do_not_affect_each_other() {
    fn all<T: Real>(root: Matrix4x4<T>) -> Matrix<T, 4, 14> {
        let a = root * root.transpose();
        let (factor, ldl) =
            ((a + Matrix4x4::<T>::identity()).cholesky_masked().0.update(root.column(0)), a.ldl_masked().0);
        let first =
            factor.downdate_masked(root.column(1)).0.lower().hcat::<1, 5>(Vector::uniform(factor.log_determinant()));
        first.hcat::<1, 6>(ldl.solve(a.column(0))).hcat::<4, 10>(root.exponential()).hcat(root.pseudo_inverse())
    }
    fastrand::seed(1);
    let items = [random::<f64, 4, 4>() * 9.0, Matrix::ones(), random::<f64, 4, 4>() * 1e-3];
    let together = all(Matrix::from_fn(|i, j| Array::new(items.map(|item| item[(i, j)]))));
    (0..3).for_each(|lane| assert_eq!(bits(together.map(|x| x[lane])), bits(all(items[lane]))));
}

#[test]
fn derivatives_at_the_identity() {
    fastrand::seed(1);
    let direction = random::<f64, 3, 3>();
    let (moving, slopes) = (direction.map(|x| Dual(0.0, x)), |m: Matrix3x3<Dual>| m.map(|x| x.1));
    let a = Matrix3x3::<Dual>::identity() + moving;
    assert_close(slopes(moving.exponential()), direction, 1e-15);
    assert_close(slopes(a.pseudo_inverse()), -direction, 1e-14);
    assert_close(
        slopes((a * a.transpose()).ldl().unwrap().solve(Matrix::identity())),
        -direction - direction.transpose(),
        1e-14,
    );
    assert!(((a * a.transpose()).cholesky().unwrap().log_determinant().1 - 2.0 * direction.trace()).abs() < 1e-14);
}
