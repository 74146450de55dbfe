//! The arm's dynamics against Lagrange's equations, from the links' Jacobians in world coordinates.

use example_formulas::arm::{GRAVITY, inverse_dynamics, joints, links, mass_matrix};
use smallmatrix::{Matrix, Matrix3x3, SmallMatrix, Vector};

type Joints = Vector<f64, 7>;

/// The matrix of the kinetic energy, and the potential energy.
fn energies(angles: Joints) -> (Matrix<f64, 7, 7>, f64) {
    let (mut rotation, mut origin, mut frames) = (Matrix3x3::identity(), Vector::<f64, 3>::zero(), Vec::new());
    let (mut kinetic, mut potential) = (Matrix::zero(), 0.0);
    for (i, ((axes, offset), (mass, centre, moments))) in joints::<f64>().into_iter().zip(links::<f64>()).enumerate() {
        origin += rotation * offset;
        rotation = rotation * axes.transpose() * Matrix3x3::rotation_z(angles[i]);
        frames.push((rotation.column(2), origin));
        let centre = origin + rotation * centre;
        let angular = Matrix::<f64, 3, 7>::from_fn(|k, j| frames.get(j).map_or(0.0, |(axis, _)| axis[k]));
        let linear =
            Matrix::<f64, 3, 7>::from_fn(|k, j| frames.get(j).map_or(0.0, |&(axis, at)| axis.cross(centre - at)[k]));
        let in_link = rotation.transpose() * angular;
        kinetic +=
            linear.transpose() * linear * mass + in_link.transpose() * Matrix3x3::from_diagonal(moments) * in_link;
        potential += mass * GRAVITY * centre[2];
    }
    (kinetic, potential)
}

#[test]
fn agrees_with_lagrange() {
    fastrand::seed(1);
    for _ in 0..10 {
        let [angles, rates, accelerations] = [(); 3].map(|()| Joints::from_fn(|_, _| 6.0 * fastrand::f64() - 3.0));
        let mass = energies(angles).0;
        assert!((mass_matrix(angles).to_matrix() - mass).magnitude() < 1e-13);

        let slope = |direction: Joints| {
            let (ahead, behind) = (energies(angles + direction * 1e-6), energies(angles - direction * 1e-6));
            ((ahead.0 - behind.0) / 2e-6, (ahead.1 - behind.1) / 2e-6)
        };
        let from_position = Joints::from_fn(|i, _| {
            let (kinetic, potential) = slope(Matrix::<f64, 7, 7>::identity().column(i));
            potential - rates.dot(kinetic * rates) / 2.0
        });
        let torques = mass * accelerations + slope(rates).0 * rates + from_position;
        assert!((inverse_dynamics(angles, rates, accelerations) - torques).magnitude() < 1e-6);
    }
}
