//! Derivatives where singular values or eigenvalues repeat, and where a matrix is singular.
//!
//! Each function is written twice: through the decomposition, and in a form that has no gap to divide by.

use behaviour_tests::random;
use smallmatrix::*;

fn turn<const N: usize>() -> Matrix<f64, N, N>
where
    (): shape::Min<N, N, N>,
{
    let mut q = random::<f64, N, N>().qr().q();
    q.set_column(0, q.column(0) * q.determinant());
    q
}

/// Values with two or all of them a gap apart, from zero through a few epsilons to one.
fn spectra<const N: usize>(middle: f64) -> impl Iterator<Item = Vector<f64, N>> {
    let gaps = [0.0].into_iter().chain((0..=36).map(|k| 0.35_f64.powi(k)));
    gaps.flat_map(move |gap| {
        let patterns =
            [[0.0, 0.4 * gap, gap], [0.0, gap, 1.0], [gap, 0.0, -0.5], [0.0, 0.0, gap], [0.0, gap, gap.sqrt()]];
        patterns.map(|offsets| Vector::from_fn(|i, _| middle + offsets[i % 3]))
    })
}

fn general<const R: usize, const C: usize>(middle: f64) -> Vec<Matrix<f64, R, C>>
where
    (): shape::Min<R, R, R> + shape::Min<C, C, C>,
{
    fastrand::seed(1);
    let diagonal = |values: Vector<f64, R>| Matrix::<f64, R, C>::from_fn(|i, j| if i == j { values[i] } else { 0.0 });
    spectra(middle).map(diagonal).flat_map(|d| [d, turn::<R>() * d * turn::<C>()]).collect()
}

fn symmetric<const N: usize>(middle: f64) -> Vec<Matrix<f64, N, N>>
where
    (): shape::Min<N, N, N>,
{
    fastrand::seed(1);
    let turned = |d: Matrix<f64, N, N>, q: Matrix<f64, N, N>| [d, q * d * q.transpose()];
    spectra::<N>(middle).flat_map(|values| turned(Matrix::from_diagonal(values), turn())).collect()
}

/// The errors allowed in `f32` and `f64`, by the order of a derivative that divides by gaps.
const FIRST: [f64; 2] = [3e-4, 1e-9];
const SECOND: [f64; 2] = [4e-4, 3e-9];

macro_rules! agree {
    ($($test:ident: $points:expr, $tolerance:expr, $a:ident: [$r:tt, $c:tt] -> [$m:tt, $n:tt], $found:block == $expected:block)*) => {$(
        #[test]
        fn $test() {
            #[formula]
            fn found<T: Real>($a: Matrix<T, $r, $c>) -> Matrix<T, $m, $n> $found
            #[formula]
            fn expected<T: Real>($a: Matrix<T, $r, $c>) -> Matrix<T, $m, $n> $expected
            let mut worst = [0.0_f64; 2];
            for point in $points {
                let single: Matrix<f32, $r, $c> = point.cast();
                let pairs = [(found(single).cast(), expected(single.cast::<f64>())), (found(point), expected(point))];
                for (k, (found, expected)) in pairs.into_iter().enumerate() {
                    let error = (found - expected).magnitude() / (1.0 + expected.magnitude());
                    assert!(error < $tolerance[k], "off by {error:e} in precision {k} at {point:?}");
                    worst[k] = worst[k].max(error);
                }
            }
            println!("{}: {:.1e} {:.1e}", stringify!($test), worst[0], worst[1]);
        }
    )*};
}

#[formula]
fn spectral<T: Real>(u: Matrix3x3<T>, g: Vector<T, 3>, v: Matrix3x3<T>) -> Matrix3x3<T> {
    u * Matrix::from_diagonal(g) * v.transpose()
}

/// Neither symmetric nor linear in its argument.
#[formula]
fn loss<T: Real>(m: Matrix3x3<T>) -> T {
    m.dot(matrix![1, 2, -1; 0.5, -3, 1; 2, 1, 0.25]) + m[(0, 1)] * m[(2, 2)]
}

#[formula]
fn lower<T: Real>(a: Matrix3x3<T>) -> Matrix3x3<T> {
    a.transpose().assume_symmetric()
}

agree! {
    stiffness_of_singular_values: general(1.0).into_iter().chain(general(1.2)), FIRST, f: [3, 3] -> [9, 9], {
        let s = f.svd().values;
        ((s[0] - 1).powi(2) + (s[1] - 1).powi(2) + (s[2] - 1).powi(2) + (s[0] * s[1] * s[2]).ln().powi(2)).hessian(f)
    } == {
        ((f - f.polar_rotation().orthogonal).norm_squared() + f.determinant().ln().powi(2)).hessian(f)
    }
    stiffness_in_the_plane: general(1.0), FIRST, f: [2, 2] -> [4, 4], {
        let s = f.svd().values;
        (s[0].powi(-2) + s[1].powi(-2) + s[0].ln() + s[1].ln()).gradient(f).jacobian(f)
    } == {
        (f.inverse().norm_squared() + f.determinant().ln()).hessian(f)
    }
    stiffness_of_a_membrane: general(1.0), FIRST, f: [3, 2] -> [6, 6], {
        let s = f.svd().values;
        (s[0].powi(4) + s[1].powi(4) + (s[0] * s[1]).ln()).hessian(f)
    } == {
        let c = f.transpose() * f;
        (c.norm_squared() + c.determinant().ln() / 2).hessian(f)
    }
    stiffness_of_a_strain_that_cancels: symmetric(0.0).into_iter().map(|e| e * 0.5), FIRST, e: [3, 3] -> [9, 9], {
        let x = e.symmetric_eigen().values;
        (1 / (1 + x[0]) + 1 / (1 + x[1]) + 1 / (1 + x[2]) + x.sum()).hessian(e)
    } == {
        (I3 + lower(e)).inverse().trace().hessian(e)
    }
    one_value_beside_a_repeat: symmetric(1.0).into_iter().map(|a| a * 0.1 + Matrix::identity()), FIRST, a: [3, 3] -> [9, 9], {
        let x = block![a.slice::<0, 0, 2, 2>(), 0; 0, a[(2, 2)] + 9].symmetric_eigen().values;
        (x[2] * x[2]).hessian(a)
    } == {
        (a[(2, 2)] * a[(2, 2)]).hessian(a)
    }
    a_form_and_a_parameter: general(1.0), FIRST, f: [3, 3] -> [9, 9], {
        let (svd, k) = (f.svd(), f[(0, 1)] + 2);
        let s = svd.values;
        spectral(svd.u, vector![k / s[0], k / s[1], k / s[2]] + s * (s[0] * s[1] * s[2]), svd.v).jacobian(f)
    } == {
        (f.inverse().transpose() * (f[(0, 1)] + 2) + f * f.determinant()).jacobian(f)
    }
    a_form_written_in_other_ways: general(1.0), FIRST, f: [3, 3] -> [3, 9], {
        let (svd, x) = (f.svd(), f.column(1) + vector![1, 2, 3]);
        let mut y = x;
        for k in 0..3 {
            y += svd.v.column(k) * (svd.u.column(k).dot(x) / svd.values[k]);
        }
        let sign = svd.u.determinant() * svd.v.determinant();
        (y + svd.u * (Matrix::from_diagonal(vector![1, 1, sign]) * (svd.v.transpose() * x))).jacobian(f)
    } == {
        let x = f.column(1) + vector![1, 2, 3];
        (x + f.inverse() * x + f.polar_rotation().orthogonal * x).jacobian(f)
    }
    a_clamp_that_is_idle: general(1.0), FIRST, f: [3, 3] -> [9, 9], {
        let (svd, mut s) = (f.svd(), f.svd().values);
        s[2] = s[2].max(0.1);
        spectral(svd.u, s, svd.v).jacobian(f)
    } == {
        f.jacobian(f)
    }
    second_derivative_of_a_form: general(1.0), SECOND, f: [3, 3] -> [9, 9], {
        let (svd, s) = (f.svd(), f.svd().values);
        let volume = (s[0] * s[1] * s[2]).ln();
        loss(spectral(svd.u, vector![1 + volume / s[0], 1 + volume / s[1], 1 + volume / s[2]], svd.v)).hessian(f)
    } == {
        loss(f.polar_rotation().orthogonal + f.inverse().transpose() * f.determinant().ln()).hessian(f)
    }
    second_derivative_of_a_symmetric_form: symmetric(1.0), SECOND, a: [3, 3] -> [9, 9], {
        let (eigen, k) = (a.symmetric_eigen(), a[(1, 0)] + 1);
        let x = eigen.values;
        loss(spectral(eigen.vectors, vector![1 / (k + x[0]), 1 / (k + x[1]), 1 / (k + x[2])], eigen.vectors)).hessian(a)
    } == {
        loss((lower(a) + I3 * (a[(1, 0)] + 1)).inverse()).hessian(a)
    }
    second_derivative_of_a_wide_form: general(1.0), SECOND, f: [2, 3] -> [6, 6], {
        let (svd, s) = (f.svd(), f.svd().values);
        loss(svd.v * Matrix::from_diagonal(vector![1 / s[0], 1 / s[1]]) * svd.u.transpose() * matrix![1, 2, 3; -1, 1, 0]).hessian(f)
    } == {
        loss(f.transpose() * (f * f.transpose()).inverse() * matrix![1, 2, 3; -1, 1, 0]).hessian(f)
    }
    one_decomposition_after_another: general(1.0), FIRST, f: [2, 2] -> [4, 4], {
        let mut m = f;
        for _ in 0..3 {
            let (svd, s) = (m.svd(), m.svd().values);
            m = svd.u * Matrix::from_diagonal(vector![1 / s[0], 1 / s[1]]) * svd.v.transpose() * s.norm_squared();
        }
        m.jacobian(f)
    } == {
        let mut m = f;
        for _ in 0..3 {
            m = m.inverse().transpose() * m.norm_squared();
        }
        m.jacobian(f)
    }
    a_third_derivative_away_from_repeats: [matrix![2.0, 0.3; -0.5, 1.0]], FIRST, f: [2, 2] -> [16, 4], {
        let svd = f.svd();
        (svd.u * svd.v.transpose())[(0, 1)].hessian(f).jacobian(f)
    } == {
        f.polar().orthogonal[(0, 1)].hessian(f).jacobian(f)
    }
}

#[kernel]
#[formula]
fn stress<T: Real>(f: Matrix3x3<T>) -> (Matrix3x3<T>, Matrix3x3<T>) {
    let polar = f.polar_rotation();
    ((f - polar.orthogonal).norm_squared().gradient(f), (polar.symmetric - I3).norm_squared().gradient(f))
}

#[formula]
fn spin<T: Real>(f: Matrix3x3<T>) -> Matrix<T, 9, 9> {
    f.polar_rotation().orthogonal.jacobian(f)
}

#[test]
fn a_mirrored_or_crushed_element_has_its_stress() {
    fastrand::seed(1);
    for gap in [0.0, 1e-7, 1e-6, 1e-5, 1e-3] {
        for stretches in [[1.0, 1.0, gap - 1.0], [1.0, gap, 0.0], [gap, 0.0, 0.0], [2.0, 1.0 + gap, -1.0]] {
            let d = Matrix3x3::from_diagonal(Vector::from(stretches));
            for f in [d, turn() * d * turn()].map(Matrix::cast::<f32>) {
                let (expected, (first, second)) = ((f - f.polar_rotation().orthogonal) * 2.0, stress(f));
                assert!((first - expected).magnitude() < 1e-5 && (second - expected).magnitude() < 1e-5, "{f:?}");
            }
        }
    }
    // Crushed to a line along x, it is free about x, and follows the line.
    let q = turn::<3>();
    for f in [Matrix3x3::from_diagonal(vector![2.0, 0.0, 0.0]), q.column(0) * q.row(1) * 2.0] {
        assert!((spin(f).norm_squared() - 2.0).abs() < 1e-12, "{:?}", spin(f));
    }
    assert_eq!(spin(Matrix::<f64, 3, 3>::zero()), Matrix::zero());
}

#[test]
fn a_bare_vector_has_a_derivative_only_where_its_value_stands_alone() {
    #[formula]
    fn slopes<T: Real>(a: Matrix3x3<T>) -> [Matrix<T, 3, 9>; 4] {
        let (svd, eigen) = (a.svd(), a.symmetric_eigen());
        let nearest = svd.u.column(1) * svd.values[1] * svd.v[(0, 1)];
        [
            svd.u.column(2).jacobian(a),
            eigen.vectors.column(0).jacobian(a),
            nearest.jacobian(a),
            eigen.vectors.column(2).jacobian(a),
        ]
    }
    fastrand::seed(1);
    for q in [Matrix::identity(), turn(), turn()] {
        let [u, vector, nearest, alone] = slopes(q * Matrix3x3::from_diagonal(vector![2.0, 2.0, 5.0]) * q.transpose());
        assert!([u, vector, nearest].iter().all(|slopes| slopes.sum().is_nan()) && alone.sum().is_finite());
    }
    // The second vector moves into the first and the third by the entries over the gaps.
    let moved = slopes(Matrix3x3::from_diagonal(vector![2.0, 3.0, 7.0_f64]))[1].map(f64::abs);
    assert_eq!((moved[(1, 3)], moved[(2, 6)], moved.sum()), (1.0, 0.2, 1.2));
}

#[kernel]
#[formula]
fn cofactors<T: Real>(a: Matrix<T, 5, 5>) -> Matrix<T, 5, 5> {
    a.determinant().gradient(a)
}

#[formula]
fn cofactor_slopes<T: Real>(a: Matrix<T, 5, 5>) -> Matrix<T, 1, 25> {
    cofactors(a)[(1, 3)].jacobian(a)
}

#[test]
fn a_singular_determinant_has_its_cofactors() {
    fastrand::seed(1);
    let exact = |a: Matrix<i64, 5, 5>, k: usize| {
        let mut moved = a;
        moved[k] += 1;
        moved.determinant() - a.determinant()
    };
    let of_rank = |rank: usize| {
        let factor = || Matrix::<i64, 5, 5>::from_fn(|_, j| if j < rank { fastrand::i64(-2..=2) } else { 0 });
        factor() * factor().transpose()
    };
    let all: Vec<_> = (0..60).map(|k| of_rank(k % 6)).collect();
    let mut found = vec![Matrix::zero(); all.len()];
    cofactors::map(&all.iter().map(|a| a.cast::<f64>()).collect::<Vec<_>>(), &mut found).unwrap();
    for (a, found) in all.into_iter().zip(found) {
        assert_eq!(found, cofactors(a.cast()));
        for k in 0..25 {
            let mut moved = a;
            moved[k] += 1;
            let second = (exact(moved, 8) - exact(a, 8)) as f64;
            assert!(
                (found[k] - exact(a, k) as f64).abs() < 1e-9
                    && (cofactor_slopes(a.cast::<f64>())[k] - second).abs() < 1e-9,
                "{a:?}"
            );
        }
    }
}
