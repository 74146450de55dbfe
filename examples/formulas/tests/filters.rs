//! The filters against the same algebra on dense matrices in `f64`.

use example_formulas::joseph::{Covariance21, Noise3, update21};
use example_formulas::navigation::{Covariance, State, correct, predict};
use smallmatrix::geometry::Rotation3;
use smallmatrix::{Matrix, Matrix3x3, SmallMatrix, Vector, vector};

fn random<const R: usize, const C: usize>() -> Matrix<f64, R, C> {
    Matrix::from_fn(|_, _| 2.0 * fastrand::f64() - 1.0)
}

fn definite<const N: usize>() -> Matrix<f64, N, N> {
    let root = random::<N, N>();
    root * root.transpose() / N as f64 + Matrix::<f64, N, N>::identity()
}

fn gain<const N: usize>(p: Matrix<f64, N, N>, h: Matrix<f64, 3, N>, r: Matrix3x3<f64>) -> Matrix<f64, N, 3> {
    p * h.transpose() * (h * p * h.transpose() + r).try_inverse().unwrap()
}

#[test]
fn joseph() {
    fastrand::seed(1);
    let (p, h, r) = (definite::<21>(), random(), definite());
    let expected = p - gain(p, h, r) * h * p;
    assert!(
        (update21(&Covariance21::from_matrix(p), &h, &Noise3::from_matrix(r)).to_matrix() - expected).magnitude()
            < 1e-12
    );
}

#[test]
fn the_prediction_carries_an_error_as_the_motion_does() {
    fastrand::seed(1);
    let (state, inputs, dt): (State<f64>, _, _) =
        ((random(), random(), Rotation3::exp(random()), random(), random()), (random(), random()), 1e-4);
    let error = random::<15, 1>() * 1e-4;
    let block = |k: usize| error.slice_at::<3, 1>(3 * k, 0);
    let off =
        (state.0 + block(0), state.1 + block(1), state.2.retract(block(2)), state.3 + block(3), state.4 + block(4));
    let p = Covariance::from_matrix(error * error.transpose());
    let ((a, p), (b, _)) = (predict(&state, &p, inputs, [0.0; 4], dt), predict(&off, &p, inputs, [0.0; 4], dt));
    let parts = [b.0 - a.0, b.1 - a.1, (a.2.inverse() * b.2).log(), b.3 - a.3, b.4 - a.4];
    let after = Vector::<f64, 15>::from_fn(|k, _| parts[k / 3][k % 3]);
    // The step itself changes the covariance by 1e-11.
    assert!((p.to_matrix() - after * after.transpose()).magnitude() < 2e-14);
}

#[test]
fn the_correction_is_right_in_f32_at_any_scale_and_is_gated() {
    fastrand::seed(1);
    let state: State<f32> = (Vector::zero(), Vector::zero(), Rotation3::identity(), Vector::zero(), Vector::zero());
    for scale in [1.0, 1e13, 1e-14_f64] {
        let (p, h, r) = (definite::<15>() * scale * 6.0, Matrix::identity(), Matrix3x3::identity() * scale);
        let (fix, k, narrow) =
            (random::<3, 1>() * scale.sqrt(), gain(p, h, r), Covariance::from_matrix(p.cast::<f32>()));
        let (corrected, after) = correct(&state, &narrow, fix.cast(), scale as f32);
        assert!((after.to_matrix().cast::<f64>() - (p - k * h * p)).magnitude() < 2e-5 * scale);
        assert!((corrected.1.cast::<f64>() - (k * fix).slice::<3, 0, 3, 1>()).magnitude() < 1e-6 * scale.sqrt());

        let (ignored, same) = correct(&state, &narrow, (vector![30.0, 0.0, 0.0] * scale.sqrt()).cast(), scale as f32);
        assert_eq!((ignored, same.0), (state, narrow.0));
    }
}
