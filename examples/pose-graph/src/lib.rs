//! Optimises a 3D pose graph, with no Jacobian written by hand.

pub mod g2o;
pub mod picture;
pub mod simulation;
pub mod solver;

use example_formulas::pose_graph::Root;
use smallmatrix::geometry::Pose3;

/// Poses, and measurements between them.
pub struct Graph {
    /// The first is held still.
    pub poses: Vec<Pose3<f64>>,
    /// In any order.
    pub edges: Vec<Edge>,
}

/// A measured pose of one vertex in the frame of another.
pub struct Edge {
    /// The positions of the two in [`Graph::poses`].
    pub ends: [usize; 2],
    /// The second in the frame of the first.
    pub measured: Pose3<f64>,
    /// The Cholesky factor of the information matrix, rotation first.
    pub root: Root<f64>,
}
