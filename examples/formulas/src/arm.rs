//! The dynamics of an arm with seven revolute joints, in Featherstone's spatial algebra: angular parts come first.

use smallmatrix::{Matrix, Matrix3x3, Real, SmallMatrix, Vector, formula};

/// A rigid body's inertia about a frame's origin: its rotational part, its first moment `h` and its mass.
#[derive(Clone, Copy, Debug, SmallMatrix)]
#[matrix(no_operators, no_methods, layout = [
    xx, xy, xz, 0, -hz, hy;
    xy, yy, yz, hz, 0, -hx;
    xz, yz, zz, -hy, hx, 0;
    0, hz, -hy, mass, 0, 0;
    -hz, 0, hx, 0, mass, 0;
    hy, -hx, 0, 0, 0, mass
])]
pub struct Inertia<T> {
    xx: T,
    xy: T,
    xz: T,
    yy: T,
    yz: T,
    zz: T,
    hx: T,
    hy: T,
    hz: T,
    mass: T,
}

/// The joint-space inertia.
#[derive(Clone, Copy, Debug, SmallMatrix)]
#[matrix(no_operators, no_methods, rows = 7, symmetric = upper)]
pub struct MassMatrix<T>([T; 28]);

/// In m/s².
#[formula]
pub const GRAVITY: f64 = 9.81;

#[formula]
const JOINTS: usize = 7;

/// For each joint, its frame at a zero angle: its axes, as rows in the frame before, and its origin there.
#[formula]
pub fn joints<T: Real>() -> [(Matrix3x3<T>, Vector<T, 3>); 7] {
    let (flip, tilt) = (matrix![-1, 0, 0; 0, 0, 1; 0, 1, 0], matrix![1, 0, 0; 0, 0, 1; 0, -1, 0]);
    [
        (I3, vector![0, 0, 0.1575]),
        (flip, vector![0, 0, 0.2025]),
        (flip, vector![0, 0.2045, 0]),
        (tilt, vector![0, 0, 0.2155]),
        (flip, vector![0, 0.1845, 0]),
        (tilt, vector![0, 0, 0.2155]),
        (flip, vector![0, 0.081, 0]),
    ]
}

/// For each link: its mass, its centre of mass, and its principal moments about that.
#[formula]
pub fn links<T: Real>() -> [(T, Vector<T, 3>, Vector<T, 3>); 7] {
    [
        (4.0, vector![0.002, -0.03, 0.12], vector![0.1, 0.09, 0.02]),
        (4.0, vector![0.0003, 0.059, 0.042], vector![0.05, 0.018, 0.044]),
        (3.0, vector![0.001, 0.03, 0.13], vector![0.08, 0.075, 0.01]),
        (2.7, vector![0.001, 0.067, 0.034], vector![0.03, 0.01, 0.029]),
        (1.7, vector![0.0001, 0.021, 0.076], vector![0.02, 0.018, 0.005]),
        (1.8, vector![0.0002, 0.0006, 0.0004], vector![0.005, 0.0036, 0.0047]),
        (0.3, vector![0.0001, 0.0002, 0.02], vector![0.001, 0.0012, 0.0011]),
    ]
}

#[formula]
fn hat<T: Real>(w: Vector<T, 3>) -> Matrix3x3<T> {
    matrix![0, -w[2], w[1]; w[2], 0, -w[0]; -w[1], w[0], 0]
}

/// The matrix of the cross product with a motion.
#[formula]
fn cross<T: Real>(v: Vector<T, 6>) -> Matrix<T, 6, 6> {
    let (angular, linear) = (hat(v.slice::<0, 0, 3, 1>()), hat(v.slice::<3, 0, 3, 1>()));
    block![angular, 0; linear, angular]
}

/// Takes motions from the frame before a joint to the one after it.
#[formula]
fn transform<T: Real>((axes, origin): (Matrix3x3<T>, Vector<T, 3>), angle: T) -> Matrix<T, 6, 6> {
    let rotation = Matrix3x3::rotation_z(angle).transpose() * axes;
    block![rotation, 0; -rotation * hat(origin), rotation]
}

#[formula]
fn inertia<T: Real>((mass, centre, moments): (T, Vector<T, 3>, Vector<T, 3>)) -> Inertia<T> {
    let c = hat(centre);
    block![Matrix::from_diagonal(moments) + mass * c * c.transpose(), mass * c; mass * c.transpose(), mass * I3]
}

/// The torques that give these accelerations, by the recursive Newton-Euler algorithm.
#[formula]
pub fn inverse_dynamics<T: Real>(
    angles: Vector<T, 7>,
    rates: Vector<T, 7>,
    accelerations: Vector<T, 7>,
) -> Vector<T, 7> {
    let (joints, links, axis) = (joints(), links(), vector![0, 0, 1, 0, 0, 0]);
    let (mut v, mut a) = (Vector::<T, 6>::zero(), vector![0, 0, 0, 0, 0, GRAVITY]);
    let mut forces = [Vector::<T, 6>::zero(); JOINTS];
    for i in 0..JOINTS {
        let (x, body) = (transform(joints[i], angles[i]), inertia(links[i]));
        v = x * v + axis * rates[i];
        a = x * a + axis * accelerations[i] + cross(v) * (axis * rates[i]);
        forces[i] = body * a - cross(v).transpose() * (body * v);
    }
    let mut torques = Vector::<T, 7>::zero();
    for i in (0..JOINTS).rev() {
        torques[i] = axis.dot(forces[i]);
        if i > 0 {
            forces[i - 1] += transform(joints[i], angles[i]).transpose() * forces[i];
        }
    }
    torques
}

/// By the composite rigid body algorithm.
#[formula]
pub fn mass_matrix<T: Real>(angles: Vector<T, 7>) -> MassMatrix<T> {
    let (joints, links, axis) = (joints(), links(), vector![0, 0, 1, 0, 0, 0]);
    let (mut composite, mut h) = (inertia(links[JOINTS - 1]), Matrix::<T, 7, 7>::zero());
    for i in (0..JOINTS).rev() {
        let mut force = composite * axis;
        for j in (0..=i).rev() {
            h[(i, j)] = axis.dot(force);
            h[(j, i)] = h[(i, j)];
            force = transform(joints[j], angles[j]).transpose() * force;
        }
        if i > 0 {
            let x = transform(joints[i], angles[i]);
            // The assignment proves that this is a spatial inertia again, so only its ten numbers are computed.
            composite = inertia(links[i - 1]) + x.transpose() * composite * x;
        }
    }
    h
}
