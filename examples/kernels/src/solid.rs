//! An elastic solid on a floor, by implicit Euler steps. A step ends where the sum of these energies is least.

use crate::meshes::{Tetrahedron, edges};
use smallmatrix::{Item, Matrix, Matrix3x3, Real, Vector, formula, kernel};

/// The material, which is the stable Neo-Hookean one. Any other function of `f` can take its place.
#[formula]
fn material<T: Real>(f: Matrix3x3<T>, [mu, lambda]: [T; 2]) -> T {
    let swell = f.determinant() - 1;
    mu / 2 * (f.norm_squared() - 3) - mu * swell + lambda / 2 * swell * swell
}

/// The energy of a tetrahedron.
#[kernel(gpu(f64))]
#[formula]
pub fn strain<T: Real>(x: [Vector<T, 3>; 4], element: Tetrahedron<T>, #[uniform] moduli: [T; 2]) -> T {
    element.volume * material(edges(x) * element.rest, moduli)
}

/// Its derivatives.
#[kernel(gpu(f32, f64))]
#[formula]
pub fn strain_terms<T: Real>(
    x: [Vector<T, 3>; 4],
    element: Tetrahedron<T>,
    #[uniform] moduli: [T; 2],
) -> ([Vector<T, 3>; 4], Matrix<T, 12, 12>) {
    let energy = strain(x, element, moduli);
    (energy.gradient(x), energy.semidefinite_hessian(x))
}

/// A node at the start of a step.
#[derive(Clone, Copy, Debug, Item)]
#[allow(missing_docs)]
pub struct Node<T> {
    pub x: Vector<T, 3>,
    pub velocity: Vector<T, 3>,
    pub mass: T,
}

/// The energy of a node's inertia and weight, of a stiff floor, and of friction under the floor's force at the start.
#[kernel(gpu(f64))]
#[formula]
pub fn motion<T: Real>(x: Vector<T, 3>, node: Node<T>, #[uniform] dt: T) -> T {
    let (moved, stiffness) = (x - node.x, 1e5);
    let inertia = (moved / dt - node.velocity).norm_squared() / 2;
    let slip = (moved.truncate().norm_squared() + (0.01 * dt).powi(2)).sqrt();
    node.mass * (inertia + 9.81 * moved.z + stiffness * (x.z.min(0).powi(2) / 2 - 0.4 * node.x.z.min(0) * slip))
}

/// Its derivatives. That energy is convex.
#[kernel(gpu(f64))]
#[formula]
pub fn motion_terms<T: Real>(x: Vector<T, 3>, node: Node<T>, #[uniform] dt: T) -> (Vector<T, 3>, Matrix3x3<T>) {
    let energy = motion(x, node, dt);
    (energy.gradient(x), energy.hessian(x))
}

/// A node after part of a step of Newton's method, and how far that takes it.
#[kernel(gpu(f64))]
pub fn stepped<T: Real>(x: Vector<T, 3>, step: Vector<T, 3>, #[uniform] part: T) -> (Vector<T, 3>, T) {
    (x - step * part, step.magnitude() * part)
}

/// A node at the end of a step.
#[kernel(gpu(f64))]
pub fn arrived<T: Real>(node: Node<T>, x: Vector<T, 3>, #[uniform] dt: T) -> Node<T> {
    Node { x, velocity: (x - node.x) / dt, ..node }
}
