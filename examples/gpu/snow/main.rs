//! Throws two snowballs at each other, on a GPU if there is one, and draws them in `snow.png`.

#[cfg(test)]
mod tests;

use example_kernels::snow::{Grain, Node, cell, follow, on_grid, to_grid};
use smallmatrix::batch::{Buffer, Device, InPlace, count};
use smallmatrix::{Matrix, Vector, vector};
use std::error::Error;

const DT: f32 = 0.004;

/// Two balls of so many grains each, in a cube of `side` cells.
fn snowballs(side: u32, each: usize) -> Vec<Grain<f32>> {
    let cube = std::iter::repeat_with(|| Vector::from_fn(|_, _| 2.0 * fastrand::f32() - 1.0));
    let grain = |(x, way): (Vector<f32, 3>, f32)| {
        let x = (x * 0.13 + vector![0.5 - 0.2 * way, 0.5, 0.55 + 0.05 * way]) * side as f32;
        Grain { x, velocity: vector![9.0 * way, 0, 0], swirl: Matrix::zero(), strain: Matrix::identity(), packing: 1.0 }
    };
    cube.filter(|x| x.norm_squared() < 1.0).zip([1.0, -1.0].repeat(each)).map(grain).collect()
}

/// Returns the grid that the grains have moved with.
fn step<D: Device>(device: &D, snow: &mut Buffer<Grain<f32>, D>, side: u32) -> Result<Buffer<Node<f32>, D>, D::Error> {
    let (nodes, mut homes) = (side.pow(3) as usize, device.buffer(snow.len(), 0)?);
    let (mut cells, mut grid) = (device.buffer(nodes, [Vector::zero(); 27])?, device.buffer(nodes, Vector::zero())?);
    device.run(cell::entry(), (&*snow, side), &mut homes)?;
    device.run(to_grid::entry(), (&*snow, 400.0, DT), device.indices(&homes, nodes)?.scatter_add(&mut cells))?;
    device.run(on_grid::entry(), (count(nodes), &cells, side, 5.0 * DT), &mut grid)?;
    device.run(follow::entry(), (InPlace, &grid, side, DT), snow).map(|()| grid)
}

fn draw<D: Device>(device: &D) -> Result<(), Box<dyn Error>> {
    let show = |snow: &Buffer<Grain<f32>, D>| {
        Ok(Vec::from_iter(device.download(snow)?.iter().map(|grain| grain.x - Vector::uniform(2.5))))
    };
    let snow = device.upload(&snowballs(40, 5000))?;
    gpu_examples::film("snow.png", snow, ([34.0, 30.0], 0.2, 170), |snow| step(device, snow, 40).map(drop), show)
}

fn main() -> Result<(), Box<dyn Error>> {
    gpu_examples::on_any_device!(draw)
}
