//! A step of Levenberg and Marquardt's method, on any device.

use crate::scene::Scene;
use example_kernels::bundle::*;
use smallmatrix::batch::{Buffer, Device, InPlace, Indices, sum};
use smallmatrix::sparse::{BlockMatrix, Limits, conjugate_gradient};
use smallmatrix::{Matrix, Matrix3x3, Vector};

type Cameras<D> = Buffer<Camera<f32>, D>;
type Points<D> = Buffer<Vector<f32, 3>, D>;

/// The observations, and what a product with the cameras' system needs of them.
struct Views<D: Device> {
    observers: Indices<1, D>,
    observed: Indices<1, D>,
    pixels: Buffer<Vector<f32, 2>, D>,
    linear: Buffer<Linear<f32>, D>,
    shifts: Buffer<Vector<f32, 2>, D>,
    inverses: Buffer<Matrix3x3<f32>, D>,
    followed: Points<D>,
}

impl<D: Device> Views<D> {
    fn cost(&self, device: &D, cameras: &Cameras<D>, points: &Points<D>) -> Result<f32, D::Error> {
        let (arguments, mut total) =
            ((self.observers.gather(cameras), self.observed.gather(points), &self.pixels), 0.0);
        device.run(cost::entry(), arguments, sum(&mut total)).map(|()| total)
    }

    /// Works out how the pixels shift with a step of the cameras, and how the points follow.
    fn follow(&mut self, device: &D, step: &Cameras<D>) -> Result<(), D::Error> {
        device.fill(&mut self.followed, Vector::zero())?;
        let sinks = (&mut self.shifts, self.observed.scatter_add(&mut self.followed));
        device.run(to_point::entry(), (&self.linear, self.observers.gather(step)), sinks)?;
        device.run(follow::entry(), (InPlace, &self.inverses), &mut self.followed)
    }
}

pub struct Solver<D: Device> {
    views: Views<D>,
    /// The current ones, the gradient or the trial, the damping, and the step.
    cameras: [Cameras<D>; 4],
    /// The current ones, the trial, and the steps that they would take alone.
    pub points: [Points<D>; 3],
    normals: Buffer<Matrix<f32, 3, 4>, D>,
    blocks: BlockMatrix<f32, 9, D>,
    damping: f32,
    pub cost: f32,
}

impl<D: Device> Solver<D> {
    pub fn new(device: &D, scene: &Scene) -> Result<Self, D::Error> {
        let (cameras, points, count) =
            (|| device.upload(&scene.cameras), || device.upload(&scene.points), scene.points.len());
        let views = Views {
            observers: device.indices(&scene.observers, scene.cameras.len())?,
            observed: device.indices(&scene.observed, count)?,
            pixels: device.upload(&scene.pixels)?,
            linear: device.buffer(
                scene.pixels.len(),
                Linear { error: Vector::zero(), camera: Matrix::zero(), point: Matrix::zero() },
            )?,
            shifts: device.buffer(scene.pixels.len(), Vector::zero())?,
            inverses: device.buffer(count, Matrix::zero())?,
            followed: points()?,
        };
        let (cameras, points) = ([cameras()?, cameras()?, cameras()?, cameras()?], [points()?, points()?, points()?]);
        let (cost, blocks) =
            (views.cost(device, &cameras[0], &points[0])?, BlockMatrix::for_indices(device, &views.observers)?);
        Ok(Self { views, cameras, points, normals: device.buffer(count, Matrix::zero())?, blocks, damping: 1e-4, cost })
    }

    /// Raises the damping until a step lowers the cost. Returns false once that gains no more.
    pub fn step(&mut self, device: &D) -> Result<bool, D::Error> {
        let Self {
            views,
            cameras: [cameras, other, diagonal, step],
            points: [points, trial, alone],
            normals,
            blocks,
            damping,
            cost,
        } = self;
        device.fill(normals, Matrix::zero())?;
        let arguments = (views.observers.gather(cameras), views.observed.gather(points), &views.pixels);
        device.run(linearise::entry(), arguments, (&mut views.linear, views.observed.scatter_add(normals)))?;
        while *damping < 1e6 {
            device.run(invert::entry(), (&*normals, *damping), (&mut views.inverses, &mut *alone))?;
            blocks
                .clear(device)
                .and_then(|()| device.fill(other, Vector::zero()))
                .and_then(|()| device.fill(diagonal, Vector::zero()))?;
            let Views { observers, observed, linear, inverses, .. } = &*views;
            let sinks =
                (observers.scatter_blocks(blocks), observers.scatter_add(other), observers.scatter_add(diagonal));
            device.run(reduce::entry(), (linear, observed.gather(inverses), observed.gather(alone)), sinks)?;
            device.run(damp::entry(), (InPlace, *damping), (&mut *diagonal, blocks.add_to_diagonal()))?;
            let system = |x: &Cameras<D>, product: &mut Cameras<D>| {
                views.follow(device, x)?;
                device.run(resist::entry(), (&*diagonal, x), &mut *product)?;
                let arguments = (&views.linear, &views.shifts, views.observed.gather(&views.followed));
                device.run(to_camera::entry(), arguments, views.observers.scatter_add(product))
            };
            conjugate_gradient(device, (system, &*blocks), other, step, Limits { iterations: 200, tolerance: 0.1 })?;
            views.follow(device, step)?;
            device.run(moved_camera::entry(), (&*cameras, &*step), &mut *other)?;
            device.run(moved_point::entry(), (&*points, &*alone, &views.followed), &mut *trial)?;
            let (before, after) = (*cost, views.cost(device, other, trial)?);
            if after < before {
                std::mem::swap(cameras, other);
                std::mem::swap(points, trial);
                (*cost, *damping) = (after, (*damping / 3.0).max(1e-6));
                return Ok(after < before * (1.0 - 1e-5));
            }
            *damping *= 8.0;
        }
        Ok(false)
    }
}
