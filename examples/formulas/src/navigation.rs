//! An error-state Kalman filter that follows an inertial unit, and corrects it with position fixes.
//!
//! The error has 15 numbers: position, velocity, attitude, and the biases of the accelerometer and of the gyroscope.

use smallmatrix::geometry::Rotation3;
use smallmatrix::{Matrix3x3, Real, SmallMatrix, Vector, formula};

/// The covariance of the error.
#[derive(Clone, Copy, Debug, SmallMatrix)]
#[matrix(no_operators, no_methods, rows = 15, symmetric = upper)]
pub struct Covariance<T>(pub [T; 120]);

/// Position, velocity, attitude, accelerometer bias and gyroscope bias.
#[formula]
pub type State<T> = (Vector<T, 3>, Vector<T, 3>, Rotation3<T>, Vector<T, 3>, Vector<T, 3>);

/// The squared Mahalanobis distance that 99.9% of good fixes stay within.
#[formula]
pub const GATE: f64 = 16.27;

#[formula]
fn hat<T: Real>(w: Vector<T, 3>) -> Matrix3x3<T> {
    matrix![0, -w[2], w[1]; w[2], 0, -w[0]; -w[1], w[0], 0]
}

/// One step of `dt`. `noise` has the variances that it adds to the velocity, the attitude and the two biases.
#[formula]
pub fn predict<T: Real>(
    state: &State<T>,
    p: &Covariance<T>,
    (force, rate): (Vector<T, 3>, Vector<T, 3>),
    noise: [T; 4],
    dt: T,
) -> (State<T>, Covariance<T>) {
    let (position, velocity, attitude, force_bias, rate_bias) = state;
    let (r, step) = (attitude.to_matrix(), Rotation3::exp((rate - rate_bias) * dt));
    let acceleration = r * (force - force_bias) - vector![0, 0, 9.81];

    let (from_attitude, from_bias) = (-r * hat(force - force_bias) * dt, -r * dt);
    let f = block![
        I3, dt * I3, 0, 0, 0;
        0, I3, from_attitude, from_bias, 0;
        0, 0, step.to_matrix().transpose(), 0, -dt * I3;
        0, 0, 0, I3, 0;
        0, 0, 0, 0, I3
    ];
    let mut p = f * p * f.transpose();
    for k in 3..15 {
        p[(k, k)] += noise[k / 3 - 1];
    }
    let position = position + (velocity + 0.5 * dt * acceleration) * dt;
    ((position, velocity + acceleration * dt, attitude * step, force_bias, rate_bias), p)
}

/// Takes in a position with this variance on each axis. A fix outside the gate changes nothing.
#[formula]
pub fn correct<T: Real>(
    state: &State<T>,
    p: &Covariance<T>,
    fix: Vector<T, 3>,
    variance: T,
) -> (State<T>, Covariance<T>) {
    const POSITION: usize = 0;
    const VELOCITY: usize = 3;
    const ATTITUDE: usize = 6;
    const FORCE_BIAS: usize = 9;
    const RATE_BIAS: usize = 12;

    let (position, velocity, attitude, force_bias, rate_bias) = state;
    let (h, innovation) = (I15.slice::<POSITION, 0, 3, 15>(), fix - position);
    let s = h * p * h.transpose() + variance * I3;
    let gain = s.solve_symmetric(h * p).transpose();
    if innovation.dot(s.solve_symmetric(innovation)) < GATE {
        let error = gain * innovation;
        let state = (
            position + error.slice::<POSITION, 0, 3, 1>(),
            velocity + error.slice::<VELOCITY, 0, 3, 1>(),
            attitude.retract(error.slice::<ATTITUDE, 0, 3, 1>()),
            force_bias + error.slice::<FORCE_BIAS, 0, 3, 1>(),
            rate_bias + error.slice::<RATE_BIAS, 0, 3, 1>(),
        );
        (state, p - gain * (h * p))
    } else {
        (state, p)
    }
}
