//! Formula functions: calls, loops, branches, solves, layouts and `regroup`.

use behaviour_tests::{assert_close, bits, random, rational::Rational};
use smallmatrix::*;

#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
#[matrix(rows = 3, symmetric = upper)]
pub struct Cov3<T>([T; 6]);

#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
#[matrix(rows = 3, triangular = lower)]
struct Lower<T>([T; 6]);

#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
#[matrix(layout = [r, t; 0, 1])]
struct Affine<T> {
    r: Matrix3x3<T>,
    t: Vector<T, 3>,
}

mod helpers {
    use smallmatrix::{Matrix3x3, Real, Vector, formula};

    #[formula]
    pub fn hat<F: Real>(w: Vector<F, 3>) -> Matrix3x3<F> {
        matrix![0, -w[2], w[1]; w[2], 0, -w[0]; -w[1], w[0], 0]
    }
}
use helpers::*;

#[kernel]
#[formula]
fn spin_up<T: Real>(mut p: Cov3<T>, rates: [Vector<T, 3>; 4], #[uniform] dt: T) -> Cov3<T> {
    for k in 0..4 {
        let f = I3 + hat(rates[k]) * dt;
        p = f * p * f.transpose();
    }
    p
}

fn definite<const N: usize>() -> Matrix<f64, N, N> {
    let root = random::<f64, N, N>();
    root * root.transpose() + Matrix::<f64, N, N>::identity()
}

#[test]
fn a_loop_of_calls_runs_plainly_and_on_lanes() {
    fastrand::seed(1);
    let items: Vec<_> = (0..37).map(|_| (Cov3::from_matrix(definite()), [(); 4].map(|()| random()))).collect();
    let (mut covariances, rates): (Vec<_>, Vec<_>) = items.iter().copied().unzip();
    spin_up::update(&mut covariances, &rates, 0.1).unwrap();
    for ((p, rates), found) in items.into_iter().zip(covariances) {
        let step = |p: Matrix3x3<f64>, w: Vector<f64, 3>| {
            let f = Matrix3x3::from_columns(
                [0, 1, 2].map(|k| Matrix3x3::identity().column(k)).map(|e| e + w.cross(e) * 0.1),
            );
            f * p * f.transpose()
        };
        assert_close(found.to_matrix(), rates.into_iter().fold(p.to_matrix(), step), 1e-13);
        assert_eq!(found, spin_up(p, rates, 0.1));
    }
}

#[test]
fn zeros_fold_through_calls_in_any_scope() {
    #[formula]
    fn about_z(angle: f64, point: Vector<f64, 3>) -> (Vector<f64, 3>, Cost) {
        (later(vector![0, 0, angle]) * point, cost!())
    }
    #[formula]
    fn later<T: Real>(w: Vector<T, 3>) -> Matrix3x3<T> {
        use crate::helpers::hat as skew;
        skew(w)
    }
    let (turned, cost) = about_z(2.0, vector![1.0, 3.0, f64::NAN]);
    assert_eq!((turned, cost.multiplications, cost.additions), (vector![-6.0, 2.0, 0.0], 2, 0));

    let w = vector![1.0_f32, 2.0, 3.0];
    let (square, cost) = matrix! {
        use helpers::hat;
        let square: Cov3<f32> = hat(w) * hat(w);
        (square, cost!())
    };
    assert_eq!((square.to_matrix(), cost.calls), (hat(w) * hat(w), 0));
}

#[test]
fn integers_constants_and_assignments() {
    #[formula]
    const WEIGHTS: [f64; 3] = [0.5, 0.25, 2.0];
    #[formula]
    const SIZE: usize = 3;
    #[formula]
    fn fill<T: Real>(x: T) -> (Matrix<T, 3, 4>, T) {
        const PARENTS: [usize; 3] = [0, 0, 1];
        let mut m: Matrix<T, SIZE, { SIZE + 1 }> = Matrix::zero();
        let mut count: usize = 0;
        for (k, weight) in WEIGHTS.iter().enumerate() {
            m[(k, PARENTS[k])] = weight * x;
            m[(k, 3)] += T::from_f64((k / 2) as f64);
            count += k;
        }
        m.set_row(0, [x, 1, 2, core::f64::consts::PI]);
        (m, x.powi(count as i32))
    }
    let pi = std::f64::consts::PI;
    assert_eq!(fill(2.0), (matrix![2.0, 1, 2, pi; 0.5, 0, 0, 0; 0, 4, 0, 1], 8.0));

    #[formula]
    fn halve(mut x: i32, y: i32) -> i32 {
        for k in 1..=2 {
            x = (x - y) / (k + 1);
        }
        x
    }
    assert_eq!(halve(-20, 1), -21 / 2 / 3);
}

#[test]
fn a_nan_on_the_side_not_taken_reaches_nothing() {
    #[kernel]
    #[formula]
    fn huber<T: Real>(v: Vector<T, 2>) -> (T, Vector<T, 2>, Matrix2x2<T>) {
        let (square, length) = (v.norm_squared(), v.magnitude());
        let mut loss = square / 2;
        if square > 1 {
            loss = length - 0.5;
        }
        // The length is needed under either of two conditions, and here under neither.
        let extra = if v[0] > 100 { length } else { 0 } + if v[1] > 100 { length * length * length } else { 0 };
        let total = loss + extra;
        (total, total.gradient(v), total.hessian(v))
    }
    let inputs = [vector![0.0, 0.0], vector![0.0, 4.0]].repeat(16);
    let mut results = vec![huber(inputs[0]); 32];
    huber::map(&inputs, &mut results).unwrap();
    assert_eq!(results[0], (0.0, Vector::zero(), Matrix::identity()));
    assert_eq!(results[1], (3.5, vector![0.0, 1.0], matrix![0.25, 0; 0, 0]));
}

#[test]
fn roots_and_angles_keep_proofs() {
    #[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
    #[matrix(rows = 3, diagonal)]
    struct Diagonal([f64; 3]);
    #[formula]
    fn proofs(p: Cov3<f64>, axis: Vector<f64, 3>, angle: f64) -> (Lower<f64>, Diagonal, Diagonal, Cov3<f64>, Cost) {
        let (l, r) = (p.cholesky_lower(), Matrix3x3::rotation_about(angle, axis) * Matrix3x3::rotation_x(angle));
        (l, r * r.transpose(), l * l.transpose() - p, p.solve_symmetric(I3), cost!())
    }
    fastrand::seed(1);
    let p = definite();
    let (lower, identity, zero, inverse, cost) = proofs(Cov3::from_matrix(p), random(), 0.7);
    assert_eq!(bits(lower.to_matrix()), bits(p.cholesky_lower()));
    assert_close(block![identity, zero], Matrix::<f64, 3, 6>::identity(), 1e-14);
    assert_close(inverse.to_matrix() * p, Matrix3x3::<f64>::identity(), 1e-14);
    assert_eq!(cost.calls, 6);
}

#[test]
fn solves_are_exact_in_fractions_and_have_the_bits_of_matrix() {
    #[formula]
    fn solves<T: Field + Commutative>(a: Matrix<T, 5, 5>, b: Matrix<T, 5, 2>) -> [Matrix<T, 5, 2>; 3] {
        [a.solve_symmetric(b), a.solve_lower(b), a.solve_upper(b)]
    }
    fastrand::seed(1);
    let (a, b) = (definite::<5>(), random());
    assert_eq!(solves(a, b).map(bits), [a.solve_symmetric(b), a.solve_lower(b), a.solve_upper(b)].map(bits));
    let a = Matrix::from_fn(|i, j| Rational::new(if i == j { 4 } else { (i * j % 3) as i128 - 1 }, 1));
    let b = Matrix::from_fn(|i, j| Rational::new((i + 2 * j) as i128, 3));
    assert_eq!((a * solves(a, b)[0], a * a.solve_symmetric(b)), (b, b));
}

#[test]
fn fields_may_be_blocks() {
    #[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
    #[matrix(layout = [pp, pv; pv.transpose(), vv])]
    struct Blocks<T> {
        #[matrix(rows = 3, symmetric = lower)]
        pp: Cov3<T>,
        pv: Matrix3x3<T>,
        #[matrix(rows = 3, symmetric = upper)]
        vv: Cov3<T>,
    }
    #[kernel]
    #[formula]
    fn predict<T: Real>(p: Blocks<T>, mut motion: Affine<T>) -> (Blocks<T>, Affine<T>, Cov3<T>) {
        let f = block![I3, motion.r; 0, I3];
        let p: Blocks<T> = f * p * f.transpose();
        motion.t[1] += p.pv[(0, 1)];
        (p, Affine { t: motion.t, r: motion.r.transpose() } * motion, p.pp)
    }
    fastrand::seed(1);
    let (p, motion) = (definite::<6>(), Affine { r: random(), t: random() });
    let (blocks, f) = (Blocks::from_matrix(p), block![1, motion.r; 0, Matrix3x3::identity()]);
    assert_eq!((blocks.pv, blocks.to_matrix()), (p.slice::<0, 3, 3, 3>(), p));
    let (predicted, moved, corner) = predict(blocks, motion);
    assert_close(predicted.to_matrix(), f * p * f.transpose(), 1e-14);
    let t = motion.t + vector![0, predicted.pv[(0, 1)], 0];
    let product: Affine<f64> = Affine { r: motion.r.transpose(), t } * Affine { t, ..motion };
    assert_eq!((moved, corner), (product, predicted.pp));

    let mut results = [(predicted, motion, corner); 17];
    predict::map(&[blocks; 17], &[motion; 17], &mut results).unwrap();
    assert_eq!(results, [(predicted, moved, corner); 17]);
    let lower: Lower<i32> = Lower([1, 2, 3, 4, 5, 6]) * Lower([1, 0, 1, 0, 0, 2]);
    assert_eq!(lower.to_matrix(), matrix![1, 0, 0; 2, 3, 0; 4, 5, 12]);
}

#[test]
fn regroup_finds_the_cheap_order_and_the_same_value() {
    macro_rules! both {
        ($($name:ident $options:tt)*) => {$(
            #[formula $options]
            fn $name(a: Matrix<i64, 8, 8>, u: Matrix<i64, 8, 2>, v: Vector<i64, 8>) -> (Vector<i64, 8>, Matrix<i64, 8, 8>, Cost) {
                let projector = I8 - u * u.transpose();
                (-(a * a.transpose() - a) * a * v, (projector * a * -projector).transpose() * 3, cost!())
            }
        )*};
    }
    both!(written () regrouped (regroup));
    fastrand::seed(1);
    let number = |_, _| fastrand::i64(-9..9);
    let (a, u, v) = (Matrix::from_fn(number), Matrix::from_fn(number), Matrix::from_fn(number));
    let (plain, cheap) = (written(a, u, v), regrouped(a, u, v));
    assert_eq!((cheap.0, cheap.1), (plain.0, plain.1));
    // Four products with a vector, four with `u`, and the factor of 3.
    assert!(cheap.2.multiplications <= 4 * 64 + 4 * 128 + 64 && plain.2.multiplications > 2000);
}

#[test]
fn a_derivative_is_taken_in_stored_numbers_and_stays_partial() {
    #[formula]
    fn slopes(p: Cov3<f64>, x: f64, y: f64) -> (Cov3<f64>, Matrix<f64, 1, 7>, f64) {
        let e = p.sum() * x * y * y;
        (e.gradient(p), e.jacobian((x, p)), e.gradient(y).gradient(y))
    }
    #[formula]
    fn twice(p: Cov3<f64>, x: f64) -> f64 {
        slopes(p, x, x).2
    }
    let p = Cov3([1.0; 6]);
    assert_eq!(slopes(p, 2.0, 1.0), (Cov3([2.0, 4.0, 4.0, 2.0, 4.0, 2.0]), matrix![9.0, 2, 4, 4, 2, 4, 2], 36.0));
    assert_eq!(twice(p, 5.0), 90.0);

    let (v, data) = (vector![1.0_f32, 2.0], [3.0, 4.0]);
    let gradient = matrix! {
        let v: Vector<f32, 2> = v;
        let mut e = 0;
        for k in 0..2 {
            e += (v[k] * data[k]).ln();
        }
        e.gradient(v)
    };
    assert_close(gradient, vector![1.0, 0.5], 1e-7);
}

#[test]
fn a_co_rotational_energy_has_its_derivatives_at_any_rotation() {
    #[formula]
    fn energy(f: Matrix3x3<f64>) -> (Matrix3x3<f64>, Matrix<f64, 9, 9>, Matrix3x3<f64>) {
        let e = (f - f.polar_rotation().orthogonal).norm_squared();
        (e.gradient(f), e.hessian(f), f.svd().values.sum().gradient(f))
    }
    fastrand::seed(1);
    for angle in [0.0, 1e-9, 1.0, std::f64::consts::PI] {
        let r = Matrix3x3::rotation_about(angle, random());
        let ((stress, stiffness, nuclear), change) = (energy(r), random::<f64, 3, 3>());
        // At a rotation only the symmetric part of the strain counts.
        let strain = r.transpose() * change;
        let flat = |m: Matrix3x3<f64>| Vector::<f64, 9>::from_fn(|k, _| m[k]);
        assert_close(stiffness * flat(change), flat(r * (strain + strain.transpose())), 1e-13);
        assert_close(block![stress, nuclear], block![0.0 * r, r], 1e-13);
        let stretched = r * matrix![2.0, 0, 0; 0, 2, 0; 0, 0, 0.5];
        assert_close(energy(stretched).0, (stretched - r) * 2.0, 1e-13);
    }
}
