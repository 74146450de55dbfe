//! Random particles, and one step of each method on any device. A step leaves its input as it was.

use bench_kernels::particles::{to_grain, to_grid};
use example_kernels::snow::{Grain, cell, on_grid};
use example_kernels::water::{OWN_SHARE, push, share, state};
use smallmatrix::batch::{Buffer, Device, Pairs, count};
use smallmatrix::{Matrix, Matrix3x3, Vector};

pub type Point = Vector<f32, 3>;

pub const STIFFNESS: f32 = 900.0;
pub const DT: f32 = 0.004;

fn random<const R: usize, const C: usize>() -> Matrix<f32, R, C> {
    Matrix::from_fn(|_, _| fastrand::f32())
}

/// Positions with 50 neighbours each, in no order, and velocities.
pub fn water(count: usize) -> [Vec<Point>; 2] {
    [(count as f32 * 4.189 / 50.0).cbrt(), 1.0].map(|side| (0..count).map(|_| random() * side).collect())
}

/// Eight grains to a cell, in no order, and the side of their grid.
pub fn jelly(count: usize) -> (Vec<Grain<f32>>, u32) {
    let filled = (count as f32 / 8.0).cbrt();
    let grain = |_| Grain {
        x: random() * filled + Vector::uniform(7.0),
        velocity: random(),
        swirl: random(),
        strain: Matrix3x3::<f32>::identity() + random() * 0.1,
        packing: 1.0,
    };
    ((0..count).map(grain).collect(), filled.round() as u32 + 14)
}

pub struct Water<D: Device> {
    motion: [Buffer<Point, D>; 2],
    near: Pairs<D>,
    densities: Buffer<f32, D>,
    states: Buffer<Vector<f32, 4>, D>,
    pub pushes: Buffer<Point, D>,
}

impl<D: Device> Water<D> {
    pub fn new(device: &D, [x, velocities]: &[Vec<Point>; 2]) -> Result<Self, D::Error> {
        let (densities, states) = (device.upload(&vec![0.0; x.len()])?, device.upload(&vec![Vector::zero(); x.len()])?);
        Ok(Self {
            motion: [device.upload(x)?, device.upload(velocities)?],
            near: Pairs::default(),
            densities,
            states,
            pushes: device.upload(x)?,
        })
    }

    pub fn search(&mut self, device: &D) -> Result<(), D::Error> {
        device.rebuild_pairs(&mut self.near, &self.motion[0], 1.0)
    }

    pub fn step(&mut self, device: &D) -> Result<(), D::Error> {
        self.search(device)?;
        let Self { motion: [x, velocities], near, densities, states, pushes } = self;
        device.fill(densities, OWN_SHARE)?;
        device.run(share::entry(), (near.own(x), near.other(x)), near.add_to_own(densities))?;
        device.run(state::entry(), (&*velocities, &*densities, STIFFNESS), &mut *states)?;
        device.fill(pushes, Vector::zero())?;
        device.run(
            push::entry(),
            (near.own(x), near.other(x), near.own(states), near.other(states)),
            near.add_to_own(pushes),
        )
    }
}

pub struct Jelly<D: Device> {
    side: u32,
    grains: Buffer<Grain<f32>, D>,
    homes: Buffer<u32, D>,
    cells: Buffer<[Vector<f32, 4>; 27], D>,
    grid: Buffer<Vector<f32, 4>, D>,
    pub moved: Buffer<Grain<f32>, D>,
}

impl<D: Device> Jelly<D> {
    pub fn new(device: &D, (grains, side): &(Vec<Grain<f32>>, u32)) -> Result<Self, D::Error> {
        let nodes = side.pow(3) as usize;
        let (cells, grid) =
            (device.upload(&vec![[Vector::zero(); 27]; nodes])?, device.upload(&vec![Vector::zero(); nodes])?);
        Ok(Self {
            side: *side,
            grains: device.upload(grains)?,
            homes: device.upload(&vec![0; grains.len()])?,
            cells,
            grid,
            moved: device.upload(grains)?,
        })
    }

    /// One of the five parts of a step.
    pub fn part(&mut self, device: &D, part: usize) -> Result<(), D::Error> {
        let Self { side, grains, homes, cells, grid, moved } = self;
        match part {
            0 => device.run(cell::entry(), (&*grains, *side), &mut *homes),
            1 => device.fill(cells, [Vector::zero(); 27]),
            2 => device.run(
                to_grid::entry(),
                (&*grains, STIFFNESS, DT),
                device.indices(homes, cells.len())?.scatter_add(cells),
            ),
            3 => device.run(on_grid::entry(), (count(grid.len()), &*cells, *side, DT), &mut *grid),
            _ => device.run(to_grain::entry(), (&*grains, &*grid, *side, DT), moved),
        }
    }

    pub fn step(&mut self, device: &D) -> Result<(), D::Error> {
        (0..5).try_for_each(|part| self.part(device, part))
    }
}
