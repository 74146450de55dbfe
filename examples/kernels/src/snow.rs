//! Snow, by the material point method with moving least squares. A cell's side and a grain's mass are one.

use smallmatrix::{Item, Matrix3x3, Real, Vector, formula, kernel, vector};

/// A bit of snow.
#[derive(Clone, Copy, Debug, Item)]
pub struct Grain<T> {
    /// Its position.
    pub x: Vector<T, 3>,
    /// The grid's velocity there.
    pub velocity: Vector<T, 3>,
    /// The gradient of that.
    pub swirl: Matrix3x3<T>,
    /// The elastic part of its deformation.
    pub strain: Matrix3x3<T>,
    /// The volume that the rest has left it.
    pub packing: T,
}

/// A momentum or a velocity, and then a mass.
#[formula]
pub type Node<T> = Vector<T, 4>;
/// What goes to each of the nodes around a cell.
#[formula]
pub type Shares<T> = [Node<T>; 27];

#[formula]
fn offset(k: u32, side: u32) -> u32 {
    k % 3 + side * (k / 3 % 3 + side * (k / 9))
}

#[formula]
fn spline<T: Real>(from: T, step: u32) -> T {
    [0.5 * (1.5 - from).powi(2), 0.75 - (from - 1).powi(2), 0.5 * (from - 0.5).powi(2)][step]
}

/// The weight of one of the 27 nodes around a point, and the way to it.
#[formula]
fn node<T: Real>(x: Vector<T, 3>, k: u32) -> (T, Vector<T, 3>) {
    let (steps, from) = (vector![k % 3, k / 3 % 3, k / 9], x - (x - vector![0.5, 0.5, 0.5]).floor());
    (spline(from.x, steps.x) * spline(from.y, steps.y) * spline(from.z, steps.z), steps.cast::<T>() - from)
}

/// The first of a grain's nodes.
#[kernel]
#[formula]
pub fn cell<T: Real>(grain: Grain<T>, #[uniform] side: u32) -> u32 {
    grain.x.map(|x| (x - 0.5) as u32).dot(vector![1, side, side * side])
}

/// The momentum and the mass that a grain gives each of its nodes, with the impulse of a stress.
#[formula]
pub fn shares<T: Real>(grain: Grain<T>, impulse: Matrix3x3<T>) -> Shares<T> {
    let mut shares = [vector![0, 0, 0, 0]; 27];
    for k in 0..27 {
        let (weight, way) = node(grain.x, k);
        shares[k] = (grain.velocity + (grain.swirl - 4 * impulse) * way).extend(1) * weight;
    }
    shares
}

/// The grain after it has moved with the grid for one step, elastically.
#[formula]
pub fn moved<T: Real>(grain: Grain<T>, grid: &[Node<T>], side: u32, dt: T) -> Grain<T> {
    let (mut velocity, mut swirl) = (vector![0, 0, 0], 0 * I3);
    for k in 0..27 {
        let (weight, way) = node(grain.x, k);
        let share = grid[cell(grain, side) + offset(k, side)].truncate() * weight;
        (velocity, swirl) = (velocity + share, swirl + share.outer(4 * way));
    }
    Grain { x: grain.x + velocity * dt, velocity, swirl, strain: (I3 + swirl * dt) * grain.strain, ..grain }
}

/// Packed snow is stiffer.
#[kernel]
#[formula]
pub fn to_grid<T: Real>(grain: Grain<T>, #[uniform] stiffness: T, #[uniform] dt: T) -> Shares<T> {
    let (f, volume) = (grain.strain, grain.strain.determinant());
    let stress = 2 * (f - f.polar_rotation().orthogonal) * f.transpose() + volume * (volume - 1) * I3;
    shares(grain, stress * (dt * stiffness * (10 * (1 - grain.packing)).exp().clamp(0.1, 4)))
}

/// A node's velocity and mass, from the shares that the cells around it have summed. It sticks to the walls.
#[kernel]
#[formula]
pub fn on_grid<T: Real>(at: u32, #[uniform] cells: &[Shares<T>], #[uniform] side: u32, #[uniform] fall: T) -> Node<T> {
    let (place, mut total) = (vector![at % side, at / side % side, at / side / side], vector![0, 0, 0, 0]);
    if place.x.min(place.y).min(place.z) >= 3 && place.x.max(place.y).max(place.z) < side - 3 {
        for k in 0..27 {
            total += cells[at - offset(k, side)][k];
        }
        total = (total.truncate() / total.w.max(1e-30) - vector![0, 0, fall]).extend(total.w);
    }
    total
}

/// Snow yields past a little stretch or squeeze.
#[kernel]
#[formula]
pub fn follow<T: Real>(old: Grain<T>, #[uniform] grid: &[Node<T>], #[uniform] side: u32, #[uniform] dt: T) -> Grain<T> {
    let grain = moved(old, grid, side, dt);
    let (factors, volume) = (grain.strain.svd(), grain.packing * grain.strain.determinant());
    let kept = Matrix3x3::from_diagonal(factors.values.map(|stretch| stretch.clamp(0.975, 1.0075)));
    Grain { strain: factors.u * kept * factors.v.transpose(), packing: volume / kept.determinant(), ..grain }
}
