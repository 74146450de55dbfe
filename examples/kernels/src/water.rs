//! Smoothed-particle hydrodynamics of a liquid that is nearly incompressible. Lengths are in units of the reach of a particle.

use smallmatrix::{Real, Vector, formula, kernel, vector};

/// The share of a particle in the density at its own place, where that at rest is one.
#[formula]
pub const OWN_SHARE: f32 = 0.125;

/// What another particle adds to the density.
#[kernel]
#[formula]
pub fn share<T: Real>(own: Vector<T, 3>, other: Vector<T, 3>) -> T {
    OWN_SHARE * (1 - (other - own).norm_squared()).powi(3)
}

/// A particle's velocity, and its pressure over the square of its density.
#[kernel]
#[formula]
pub fn state<T: Real>(velocity: Vector<T, 3>, density: T, #[uniform] stiffness: T) -> Vector<T, 4> {
    velocity.extend(stiffness * (density - 1).max(0) / (density * density))
}

/// The acceleration from another particle's pressure and viscosity.
#[kernel]
#[formula]
pub fn push<T: Real>(x: Vector<T, 3>, other_x: Vector<T, 3>, own: Vector<T, 4>, other: Vector<T, 4>) -> Vector<T, 3> {
    let distance = ((x - other_x).norm_squared() + 1e-12).sqrt();
    let repulsion = (own.w + other.w) * (1 - distance) / distance;
    ((x - other_x) * repulsion + (other - own).truncate() * 0.15) * (1 - distance)
}

/// One step under gravity, in a tank with soft walls.
#[kernel]
#[formula]
pub fn advance<T: Real>(
    x: Vector<T, 3>,
    velocity: Vector<T, 3>,
    pushed: Vector<T, 3>,
    #[uniform] tank: Vector<T, 3>,
    #[uniform] dt: T,
) -> (Vector<T, 3>, Vector<T, 3>) {
    let walls = (x.clamp(vector![0, 0, 0], tank) - x) * (0.1 / (dt * dt));
    let velocity = velocity + (pushed + walls + vector![0, 0, -1]) * dt;
    (x + velocity * dt, velocity)
}
