//! Lets a column of water fall in a tank, on a GPU if there is one, and draws it in `dam_break.png`.

#[cfg(test)]
mod tests;

use example_kernels::water::{OWN_SHARE, advance, push, share, state};
use smallmatrix::batch::{Buffer, Device, InPlace, Pairs};
use smallmatrix::{Vector, vector};
use std::error::Error;

type Point = Vector<f32, 3>;

const SPACING: f32 = 0.43;
const STIFFNESS: f32 = 900.0;
const DT: f32 = 0.008;

struct Water<D: Device> {
    tank: Point,
    near: Pairs<D>,
    /// Positions, velocities and accelerations.
    motion: [Buffer<Point, D>; 3],
    densities: Buffer<f32, D>,
    states: Buffer<Vector<f32, 4>, D>,
}

impl<D: Device> Water<D> {
    /// A block of so many particles, in a corner of the tank.
    fn new(device: &D, [a, b, c]: [u16; 3], tank: Point) -> Result<Self, D::Error> {
        let x = Vec::from_iter((0..a * b * c).map(|k| vector![k % a, k / a % b, k / a / b].cast() * SPACING));
        let (near, rest) = (Pairs::default(), vec![Point::zero(); x.len()]);
        let (densities, states) = (device.upload(&vec![0.0; x.len()])?, device.upload(&vec![Vector::zero(); x.len()])?);
        Ok(Self {
            tank,
            near,
            motion: [device.upload(&x)?, device.upload(&rest)?, device.upload(&rest)?],
            densities,
            states,
        })
    }

    fn step(&mut self, device: &D) -> Result<(), D::Error> {
        let Self { tank, near, motion: [x, velocities, pushes], densities, states } = self;
        device.rebuild_pairs(near, &*x, 1.0)?;
        device.fill(densities, OWN_SHARE)?;
        device.run(share::entry(), (near.own(x), near.other(x)), near.add_to_own(densities))?;
        device.run(state::entry(), (&*velocities, &*densities, STIFFNESS), &mut *states)?;
        device.fill(pushes, Vector::zero())?;
        device.run(
            push::entry(),
            (near.own(x), near.other(x), near.own(states), near.other(states)),
            near.add_to_own(pushes),
        )?;
        device.run(advance::entry(), (InPlace, InPlace, &*pushes, *tank, DT), (x, velocities))
    }
}

fn draw<D: Device>(device: &D) -> Result<(), Box<dyn Error>> {
    let water = Water::new(device, [28, 10, 42], vector![40.0, 9.0 * SPACING, 99.0])?;
    let show = |water: &Water<D>| device.download(&water.motion[0]);
    gpu_examples::film("dam_break.png", water, ([40.0, 28.0], SPACING, 420), |water| water.step(device), show)
}

fn main() -> Result<(), Box<dyn Error>> {
    gpu_examples::on_any_device!(draw)
}
