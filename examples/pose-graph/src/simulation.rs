//! A graph to run on when no file is given.

use crate::{Edge, Graph};
use smallmatrix::geometry::Pose3;
use smallmatrix::{Matrix, SmallMatrix, Vector, vector};

const PER_LAP: usize = 40;
const NOISE: f64 = 0.01;

/// Four laps of a ramp. The poses start from noisy odometry, and each also sees the one a lap below.
#[must_use]
pub fn ramp() -> Graph {
    let mut random = fastrand::Rng::with_seed(1);
    let stride = vector![0.0, 0.0, std::f64::consts::TAU / PER_LAP as f64, 1.0, 0.0, 0.05];
    let mut edge = |from: usize, to: usize| {
        let noise = Vector::from_fn(|_, _| NOISE * 12_f64.sqrt() * (random.f64() - 0.5));
        let measured = Pose3::exp(stride * (to - from) as f64).retract(noise);
        Edge { ends: [from, to], measured, root: SmallMatrix::from_matrix(Matrix::<f64, 6, 6>::identity() / NOISE) }
    };
    let (mut poses, mut edges) = (vec![Pose3::identity()], Vec::new());
    for k in 1..4 * PER_LAP {
        let odometry = edge(k - 1, k);
        poses.push(poses[k - 1] * odometry.measured);
        edges.push(odometry);
        edges.extend(k.checked_sub(PER_LAP).map(|below| edge(below, k)));
    }
    Graph { poses, edges }
}
