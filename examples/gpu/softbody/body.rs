//! An elastic body, and one implicit step of its motion on any device.

use example_kernels::meshes::{Tetrahedron, at_rest};
use example_kernels::solid::{Node, arrived, motion, motion_terms, stepped, strain, strain_terms};
use smallmatrix::batch::{Buffer, Device, InPlace, Indices, maximum, sum};
use smallmatrix::sparse::{BlockMatrix, Limits, conjugate_gradient};
use smallmatrix::{Matrix, Vector};

pub type Point = Vector<f64, 3>;

pub struct Body<D: Device> {
    corners: Indices<4, D>,
    elements: Buffer<Tetrahedron<f64>, D>,
    pub nodes: Buffer<Node<f64>, D>,
    pub x: Buffer<Point, D>,
    pub hessian: BlockMatrix<f64, 3, D>,
    /// The gradient, the step, and positions on trial.
    work: [Buffer<Point, D>; 3],
    /// Lamé's μ, and μ + λ, for a density of one.
    pub moduli: [f64; 2],
    pub dt: f64,
}

impl<D: Device> Body<D> {
    /// It would be at rest at `rest`, and `place` says where each node starts.
    pub fn new(
        device: &D,
        corners: Vec<[u32; 4]>,
        rest: &[Point],
        place: impl Fn(Point) -> Point,
    ) -> Result<Self, D::Error> {
        let corners = Indices::new(corners, rest.len())?;
        let mut elements = vec![Tetrahedron { rest: Matrix::zero(), volume: 0.0 }; corners.len()];
        at_rest::run(corners.gather(rest), &mut elements)?;
        let x = Vec::from_iter(rest.iter().copied().map(place));
        let mut nodes = Vec::from_iter(x.iter().map(|&x| Node { x, velocity: Vector::zero(), mass: 0.0 }));
        for (own, element) in corners.as_slice().iter().zip(&elements) {
            own.iter().for_each(|&node| nodes[node as usize].mass += element.volume / 4.0);
        }
        let (corners, points) = (device.upload_indices(&corners)?, || device.upload(&x));
        let (elements, nodes, work) =
            (device.upload(&elements)?, device.upload(&nodes)?, [points()?, points()?, points()?]);
        let hessian = BlockMatrix::for_indices(device, &corners)?;
        Ok(Self { corners, elements, nodes, x: points()?, hessian, work, moduli: [15.0, 75.0], dt: 0.02 })
    }

    fn energy(&self, device: &D, x: &Buffer<Point, D>) -> Result<f64, D::Error> {
        let (mut elastic, mut other) = (0.0, 0.0);
        device.run(strain::entry(), (self.corners.gather(x), &self.elements, self.moduli), sum(&mut elastic))?;
        device.run(motion::entry(), (x, &self.nodes, self.dt), sum(&mut other))?;
        Ok(elastic + other)
    }

    /// One step of Newton's method, halved until the energy falls. Returns the farthest that a node has moved.
    pub fn descend(&mut self, device: &D, tolerance: f64) -> Result<f64, D::Error> {
        let Self { corners, elements, nodes, x, hessian, work: [gradient, step, _], moduli, dt } = self;
        hessian.clear(device)?;
        device.run(motion_terms::entry(), (&*x, &*nodes, *dt), (&mut *gradient, hessian.add_to_diagonal()))?;
        let sinks = (corners.scatter_add(gradient), corners.scatter_blocks(hessian));
        device.run(strain_terms::entry(), (corners.gather(x), &*elements, *moduli), sinks)?;
        conjugate_gradient(device, &*hessian, gradient, step, Limits { tolerance, ..Limits::default() })?;
        let (before, mut farthest) = (self.energy(device, &self.x)?, 0.0);
        for part in (0..30).map(|halvings| 0.5_f64.powi(halvings)) {
            let [_, step, trial] = &mut self.work;
            device.run(stepped::entry(), (&self.x, &*step, part), (trial, maximum(&mut farthest)))?;
            if self.energy(device, &self.work[2])? <= before {
                return device.copy(&self.work[2], &mut self.x).map(|()| farthest);
            }
        }
        Ok(0.0)
    }

    pub fn step(&mut self, device: &D) -> Result<(), D::Error> {
        for _ in 0..100 {
            if self.descend(device, 1e-2)? < 1e-2 * self.dt {
                break;
            }
        }
        device.run(arrived::entry(), (InPlace, &self.x, self.dt), &mut self.nodes)
    }
}
