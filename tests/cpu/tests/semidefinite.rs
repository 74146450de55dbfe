//! Eigenvalues on lanes, and matrices and Hessians without their negative part.

use behaviour_tests::{assert_close, bits, largest, random};
use smallmatrix::batch::Level;
use smallmatrix::{Cost, Matrix, Matrix2x2, Matrix3x3, Real, Vector, formula, kernel};

fn orthogonal<const N: usize>() -> Matrix<f64, N, N> {
    (0..N).fold(Matrix::identity(), |q, _| {
        let normal = random::<f64, N, 1>().normalize();
        q - (q * normal).outer(normal) * 2.0
    })
}

/// Spectra that are hard for one reason each.
fn spectrum<const N: usize>(kind: usize) -> Vector<f64, N> {
    Vector::from_fn(|k, _| match kind % 7 {
        0 => 2.0 * fastrand::f64() - 1.0,
        1 => [1.0, -1.0, 0.0][k % 3],
        2 => (-0.01_f64).powi(k as i32),
        3 => 1.0 + 1e-9 * k as f64,
        4 => f64::from(k == 0),
        5 => -1.0 / (1.0 + k as f64),
        _ => 0.0,
    })
}

macro_rules! sizes {
    ($($test:ident $n:literal)*) => {$(
        #[test]
        fn $test() {
            type M<T> = Matrix<T, $n, $n>;
            #[kernel(gpu())]
            fn decompose<T: Real>(m: M<T>) -> (Vector<T, $n>, M<T>) {
                (m.symmetric_eigen().values, m.symmetric_eigen().vectors)
            }
            fastrand::seed($n);
            let mut all = Vec::new();
            for kind in 0..84 {
                // The last ones are diagonal, or have a block that stands apart.
                let mut q = if kind < 70 { orthogonal::<$n>() } else { M::identity() };
                if kind >= 77 {
                    q.set_slice_at(1, 1, orthogonal::<3>());
                }
                let (values, scale) = (spectrum::<$n>(kind), [1.0, 1e-30, 1e30][kind % 3]);
                let with = |change: fn(f64) -> f64| q * M::from_diagonal(values.map(change)) * q.transpose();
                let m = with(|x| x) * scale;
                assert_close(m.nearest_semidefinite() / scale, with(|x| x.max(0.0)), 1e-14);
                assert_close(m.mirrored_semidefinite() / scale, with(f64::abs), 1e-14);
                assert_close(m.cast::<f32>().nearest_semidefinite().cast::<f64>() / scale, with(|x| x.max(0.0)), 5e-6);
                let vectors = m.symmetric_eigen().vectors;
                assert_close(vectors.transpose() * vectors, M::<f64>::identity(), 1e-14);
                all.push(m);
            }
            (all[5][(3, 1)], all[40][(2, 2)]) = (f64::NAN, f64::INFINITY);
            assert!([5, 40].iter().all(|&k| all[k].nearest_semidefinite().iter().all(|x| x.is_nan())));
            let mut found = vec![Default::default(); all.len()];
            decompose::map(&all, &mut found).unwrap();
            assert!(decompose::runs_on_lanes::<f64>() || Level::current() == Level::Scalar);
            for (found, alone) in found.into_iter().zip(all.into_iter().map(decompose)) {
                assert_eq!((bits(found.0), bits(found.1)), (bits(alone.0), bits(alone.1)));
            }
        }
    )*};
}

sizes!(size_4 4 size_7 7 size_9 9 size_12 12);

#[test]
fn a_formula_projects_and_differentiates_that() {
    #[formula]
    fn projected(m: Matrix3x3<f64>) -> (Matrix3x3<f64>, Matrix3x3<f64>, Matrix3x3<f64>) {
        let s = m + m.transpose();
        (s.nearest_semidefinite(), s.mirrored_semidefinite(), (s.nearest_semidefinite().norm_squared() / 4).gradient(m))
    }
    let m = smallmatrix::matrix![1.0, 2.0, 0.0; 0.5, -3.0, 1.0; 0.0, 0.25, 2.0];
    let (s, (nearest, mirrored, slope)) = (m + m.transpose(), projected(m));
    assert_close(nearest, s.nearest_semidefinite(), 1e-14);
    assert_close(mirrored, s.mirrored_semidefinite(), 1e-14);
    assert_close(slope, nearest, 1e-13);
}

#[formula]
type Corners = [Vector<f64, 3>; 4];

fn deformations() -> impl Iterator<Item = Matrix3x3<f64>> {
    fastrand::seed(7);
    let stretches = [
        [1.0, 1.0, 1.0],
        [1.5, 1.5, 0.5],
        [2.0, 0.5, 0.5],
        [0.4, 0.4, 0.4],
        [1.0, 1.2, 0.0],
        [1.3, 1.1, -0.6],
        [1.2, 1.3, 1.4],
    ];
    let rotation = || Some(orthogonal::<3>()).map(|q| q * q.determinant()).unwrap();
    let special = stretches.map(|values| rotation() * Matrix3x3::from_diagonal(Vector::from(values)) * rotation());
    special.into_iter().chain([Matrix::identity()]).chain((0..40).map(|_| random() * 1.5))
}

/// Each is compared with the projection of its 9x9 Hessian. The general form projects the edges instead, and would differ.
macro_rules! isotropic {
    ($($test:ident($f:ident) $energy:block)*) => {$(
        #[test]
        fn $test() {
            #[formula]
            fn closed(x: Corners, rest: Matrix3x3<f64>) -> Matrix<f64, 12, 12> {
                let $f = matrix![x[1] - x[0], x[2] - x[0], x[3] - x[0]] * rest;
                let energy = $energy;
                energy.semidefinite_hessian(x)
            }
            #[formula]
            fn parts(x: Corners, rest: Matrix3x3<f64>) -> (Matrix<f64, 9, 9>, Matrix<f64, 9, 12>) {
                let $f = matrix![x[1] - x[0], x[2] - x[0], x[3] - x[0]] * rest;
                let energy = $energy;
                (energy.hessian($f), $f.jacobian(x))
            }
            for f in deformations() {
                let (edges, first) = (Matrix3x3::identity() + random() * 0.3, random());
                let x = [first, first + f * edges.column(0), first + f * edges.column(1), first + f * edges.column(2)];
                let (hessian, slopes) = parts(x, edges.inverse());
                let expected = slopes.transpose() * hessian.nearest_semidefinite() * slopes;
                assert_close(closed(x, edges.inverse()), expected, 1e-8 * largest(hessian));
            }
        }
    )*};
}

isotropic! {
    neo_hookean(f) { f.norm_squared() / 2 - f.determinant() + 5 * (f.determinant() - 1).powi(2) }
    saint_venant(f) { (f.transpose() * f - I3).norm_squared() + (f.norm_squared() - 3).powi(2) }
    as_rigid_as_possible(f) { (f - f.polar_rotation().orthogonal).norm_squared() }
    corotated(f) { (f.polar_rotation().symmetric - I3).norm_squared() + 3 * (f.polar_rotation().symmetric.trace() - 3).powi(2) }
    signed_stretches(f) { f.svd_rotations().values.map(|s| (s - 1).powi(2) + (s / 2).exp()).sum() }
    stretches(f) { f.svd().values.map(|s| (1 + s * s).ln() - s * s * s * s).sum() }
    with_a_branch(f) { if f.determinant() < 0.5 { (f.determinant() - 0.5).powi(2) + f.norm_squared() } else { f.magnitude() } }
}

#[test]
fn a_matrix_of_two_rows_has_the_closed_form_too() {
    #[formula]
    fn both(f: Matrix2x2<f64>) -> (Matrix<f64, 4, 4>, Matrix<f64, 4, 4>) {
        let energy = (f - f.polar_rotation().orthogonal).norm_squared() + (f.determinant() - 1).powi(2);
        (energy.semidefinite_hessian(f), energy.hessian(f))
    }
    fastrand::seed(3);
    for (closed, hessian) in (0..50).map(|_| both(random() * 2.0)) {
        assert_close(closed, hessian.nearest_semidefinite(), 1e-11 * largest(hessian));
    }
}

/// None of these has the closed form, though each is close to one that does.
macro_rules! general {
    ($($test:ident($f:ident, $x:ident) $energy:block)*) => {$(
        #[test]
        fn $test() {
            #[formula]
            fn both($x: Corners, stiffening: f64) -> (Matrix<f64, 12, 12>, Matrix<f64, 12, 12>) {
                let $f = matrix![$x[1] - $x[0], $x[2] - $x[0], $x[3] - $x[0]];
                let energy = $energy + stiffening * $f.norm_squared();
                (energy.semidefinite_hessian($x), energy.hessian($x))
            }
            fastrand::seed(5);
            let mut met = [0; 2];
            for k in 0..40 {
                let (projected, hessian) = both([0; 4].map(|_| random()), [0.0, 1e3][k % 2]);
                let (size, is_semidefinite) = (largest(hessian), hessian.symmetric_eigen().values[0] > -1e-13 * largest(hessian));
                assert!(projected.symmetric_eigen().values[0] > -1e-13 * size);
                assert!((projected - hessian).symmetric_eigen().values[0] > -1e-13 * size);
                assert_eq!(is_semidefinite, largest(projected - hessian) < 1e-13 * size);
                met[usize::from(is_semidefinite)] += 1;
            }
            assert!(met[0] > 5 && met[1] > 5, "{met:?}");
        }
    )*};
}

general! {
    with_a_fibre(f, x) { f.determinant().powi(2) + (f.column(0).magnitude() - 2).powi(2) }
    with_a_term_beside_the_matrix(f, x) { f.determinant().powi(2) + (x[0].z - 1).powi(4) }
    with_a_preferred_rotation(f, x) { f.polar_rotation().orthogonal.trace() }
    of_a_matrix_that_is_not_linear(f, x) { (f * f).determinant() }
    hinge(f, x) { (f.column(0).cross(f.column(1)).angle(f.column(2).cross(f.column(0))) - 0.5).powi(2) / 100 }
}

#[test]
fn the_closed_form_takes_few_operations() {
    #[formula]
    fn cost(x: Corners, rest: Matrix3x3<f64>) -> (Matrix<f64, 12, 12>, Cost) {
        let f = matrix![x[1] - x[0], x[2] - x[0], x[3] - x[0]] * rest;
        ((f.norm_squared() + (f.determinant() - 1).powi(2)).semidefinite_hessian(x), cost!())
    }
    let cost = cost([Vector::zero(); 4], Matrix::zero()).1;
    assert!(cost.multiplications < 1000, "{cost:?}");
}

#[test]
fn a_hessian_of_low_rank_still_loses_its_first_corner() {
    #[formula]
    fn spring(x: [Vector<f64, 3>; 2]) -> (Matrix<f64, 6, 6>, Matrix3x3<f64>, Cost) {
        let energy = x[0].distance(x[1]);
        (energy.semidefinite_hessian(x), energy.hessian(x[1]), cost!())
    }
    let (projected, corner, cost) = spring([Vector::zero(), Vector::from([1.0, 2.0, 2.0])]);
    assert_close(projected, corner.hcat(-corner).vcat((-corner).hcat(corner)), 1e-15);
    assert!(cost.multiplications < 60, "{cost:?}");
}
