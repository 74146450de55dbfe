//! Throws two snowballs at each other, on a GPU if there is one, and draws them in `snow.png`.

#[cfg(test)]
mod tests;

use example_kernels::snow::{Grain, cell, on_grid, to_grain, to_grid};
use smallmatrix::batch::{Buffer, Device, InPlace, count};
use smallmatrix::{Matrix, Vector, vector};
use std::error::Error;

const DT: f32 = 0.004;

struct Snow<D: Device> {
    side: u32,
    grains: Buffer<Grain<f32>, D>,
    homes: Buffer<u32, D>,
    cells: Buffer<[Vector<f32, 4>; 27], D>,
    grid: Buffer<Vector<f32, 4>, D>,
}

impl<D: Device> Snow<D> {
    /// Two balls of so many grains each, in a cube of `side` cells.
    fn new(device: &D, side: u32, each: usize) -> Result<Self, D::Error> {
        let ball = std::iter::repeat_with(|| Vector::from_fn(|_, _| 2.0 * fastrand::f32() - 1.0))
            .filter(|x| x.norm_squared() < 1.0);
        let grain = |(x, way): (Vector<f32, 3>, f32)| Grain {
            x: (x * 0.13 + vector![0.5 - 0.2 * way, 0.5, 0.55 + 0.05 * way]) * side as f32,
            velocity: vector![9.0 * way, 0, 0],
            swirl: Matrix::zero(),
            strain: Matrix::identity(),
            packing: 1.0,
        };
        let (grains, nodes) = (Vec::from_iter(ball.zip([1.0, -1.0].repeat(each)).map(grain)), side.pow(3) as usize);
        let (cells, grid) =
            (device.upload(&vec![[Vector::zero(); 27]; nodes])?, device.upload(&vec![Vector::zero(); nodes])?);
        Ok(Self { side, grains: device.upload(&grains)?, homes: device.upload(&vec![0; grains.len()])?, cells, grid })
    }

    fn step(&mut self, device: &D) -> Result<(), D::Error> {
        let Self { side, grains, homes, cells, grid } = self;
        device.run(cell::entry(), (&*grains, *side), &mut *homes)?;
        device.fill(cells, [Vector::zero(); 27])?;
        device.run(to_grid::entry(), (&*grains, 400.0, DT), device.indices(homes, cells.len())?.scatter_add(cells))?;
        device.run(on_grid::entry(), (count(grid.len()), &*cells, *side, 5.0 * DT), &mut *grid)?;
        device.run(to_grain::entry(), (InPlace, &*grid, *side, DT), grains)
    }
}

fn draw<D: Device>(device: &D) -> Result<(), Box<dyn Error>> {
    let show = |snow: &Snow<D>| {
        Ok(Vec::from_iter(device.download(&snow.grains)?.iter().map(|grain| grain.x - Vector::uniform(2.5))))
    };
    gpu_examples::film(
        "snow.png",
        Snow::new(device, 40, 5000)?,
        ([34.0, 30.0], 0.2, 170),
        |snow| snow.step(device),
        show,
    )
}

fn main() -> Result<(), Box<dyn Error>> {
    gpu_examples::on_any_device!(draw)
}
