//! The material point method for a Neo-Hookean solid, and small kernels with a table, a loop and random numbers.

use example_kernels::snow::{Grain, moved, shares};
use smallmatrix::{Real, Vector, formula, kernel, random};

#[kernel]
#[formula]
pub fn to_grid<T: Real>(grain: Grain<T>, #[uniform] stiffness: T, #[uniform] dt: T) -> [Vector<T, 4>; 27] {
    let f = grain.strain;
    shares(grain, (f * f.transpose() + (f.determinant().ln() - 1) * I3) * (stiffness * dt))
}

#[kernel]
#[formula]
pub fn to_grain<T: Real>(
    grain: Grain<T>,
    #[uniform] grid: &[Vector<T, 4>],
    #[uniform] side: u32,
    #[uniform] dt: T,
) -> Grain<T> {
    moved(grain, grid, side, dt)
}

#[kernel(gpu())]
#[formula]
pub fn trilinear<T: Real>(x: Vector<T, 3>, #[uniform] volume: &[T], #[uniform] side: u32) -> T {
    let (cell, fraction) = (x.cast::<u32>(), x - x.floor());
    let first = cell.x + side * (cell.y + side * cell.z);
    let rows = [first, first + side, first + side * side, first + side * side + side];
    let [a, b, c, d] = rows.map(|row| volume[row] + (volume[row + 1] - volume[row]) * fraction.x);
    let (low, high) = (a + (b - a) * fraction.y, c + (d - c) * fraction.y);
    low + (high - low) * fraction.z
}

/// The positive root of x³ + x = a, by Newton's method from above.
#[kernel(gpu())]
#[formula]
pub fn cubic_root<T: Real>(a: T) -> T {
    let mut x = a;
    loop {
        let step = (x * x * x + x - a) / (3 * x * x + 1);
        x -= step;
        if step < 1e-5 * x {
            break;
        }
    }
    x
}

#[kernel(gpu())]
#[formula]
pub fn uniform<T: Real>(index: u32, #[uniform] seed: u32) -> T {
    random::uniform::<T>(seed, index, 0)
}

#[kernel(gpu())]
#[formula]
pub fn normal<T: Real>(index: u32, #[uniform] seed: u32) -> T {
    random::normal::<T>(seed, index, 0)
}
