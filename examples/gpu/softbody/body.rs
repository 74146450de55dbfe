//! An elastic cube, and one step of its motion on any device.

use example_kernels::meshes::{Node, Tetrahedron, at_rest, drift, forces, grid, grid_nodes, height, kick};
use smallmatrix::batch::{Buffer, Device, InPlace, Indices, maximum, minimum};
use smallmatrix::{Matrix, Matrix3x3, Vector, vector};

pub type Point = Vector<f32, 3>;

/// Lamé's parameters, for a density of one.
const MU: f32 = 25.0;
const LAMBDA: f32 = 100.0;
const GRAVITY: f32 = 9.81;

pub struct Body<D: Device> {
    corners: Indices<4, D>,
    elements: Buffer<Tetrahedron<f32>, D>,
    pub positions: Buffer<Point, D>,
    nodes: Buffer<Node<f32>, D>,
    totals: Buffer<Point, D>,
    gravity: f32,
    /// Short enough that sound crosses only part of a cell.
    pub dt: f32,
}

impl<D: Device> Body<D> {
    /// A cube of side one with `side` cells along each edge, tilted, above the floor.
    pub fn new(device: &D, side: u32) -> Result<Self, D::Error> {
        let tilt = Matrix3x3::rotation_about(0.5, vector![1.0, 2.0, 0.0]);
        let positions: Vec<Point> =
            grid_nodes(side).map(|x| tilt * (x - Vector::uniform(0.5)) + vector![0, 0, 2.0]).collect();
        let corners = Indices::new(grid(side).collect(), positions.len())?;
        let mut elements = vec![Tetrahedron { rest: Matrix::zero(), volume: 0.0 }; corners.len()];
        at_rest::run(corners.gather(&positions), &mut elements)?;
        let mut nodes = vec![Node { velocity: Vector::zero(), mass: 0.0 }; positions.len()];
        for (own, element) in corners.as_slice().iter().zip(&elements) {
            own.iter().for_each(|&node| nodes[node as usize].mass += element.volume / 4.0);
        }
        Ok(Self {
            corners: device.upload_indices(&corners)?,
            elements: device.upload(&elements)?,
            positions: device.upload(&positions)?,
            nodes: device.upload(&nodes)?,
            totals: device.upload(&vec![Vector::zero(); nodes.len()])?,
            gravity: GRAVITY,
            dt: 0.2 / side as f32 / (LAMBDA + 2.0 * MU).sqrt(),
        })
    }

    pub fn step(&mut self, device: &D) -> Result<(), D::Error> {
        let Self { corners, elements, positions, nodes, totals, gravity, dt } = self;
        device.group(|| {
            device.fill(totals, Vector::zero())?;
            device.run(
                forces::entry(),
                (corners.gather(positions), &*elements, MU, LAMBDA),
                corners.scatter_add(totals),
            )?;
            device.run(kick::entry(), (InPlace, &*positions, &*totals, *dt, *gravity), &mut *nodes)?;
            device.run(drift::entry(), (InPlace, &*nodes, *dt), positions)
        })
    }

    /// The heights of its lowest and its highest node.
    pub fn extent(&self, device: &D) -> Result<(f32, f32), D::Error> {
        let (mut lowest, mut highest) = (0.0, 0.0);
        device.run(height::entry(), (&self.positions,), (minimum(&mut lowest), maximum(&mut highest)))?;
        Ok((lowest, highest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use smallmatrix::batch::{Cpu, Threads};

    #[test]
    fn momentum_is_conserved_in_free_flight() {
        let mut body = Body { gravity: 0.0, ..Body::new(&Cpu, 3).unwrap() };
        fastrand::seed(1);
        body.nodes.iter_mut().for_each(|node| node.velocity = Vector::from_fn(|_, _| fastrand::f32()));
        let momenta = |body: &Body<Cpu>| {
            let each = body.nodes.iter().zip(&body.positions);
            let each = each.map(|(node, x)| node.velocity.vcat(x.cross(node.velocity)) * node.mass);
            each.fold(Vector::<f32, 6>::zero(), |sum, momentum| sum + momentum)
        };
        let (before, first) = (momenta(&body), body.nodes[0].velocity);
        (0..200).for_each(|_| body.step(&Cpu).unwrap());
        assert!((momenta(&body) - before).magnitude() < 1e-5 && (body.nodes[0].velocity - first).magnitude() > 0.05);
    }

    fn after<D: Device>(device: &D, steps: usize) -> Vec<Point> {
        let mut body = Body::new(device, 8).unwrap();
        (0..steps).for_each(|_| body.step(device).unwrap());
        device.download(&body.positions).unwrap()
    }

    #[test]
    fn threads_have_the_bits_of_one_core() {
        assert!(after(&Threads, 5) == after(&Cpu, 5) && after(&Cpu, 5) != after(&Cpu, 0));
    }

    #[test]
    #[ignore = "needs a GPU, and the feature `reproducible`"]
    fn a_gpu_has_the_bits_of_the_host_after_it_hits_the_floor() {
        let expected = after(&Cpu, 500);
        assert!(after(&gpu_examples::open().unwrap(), 500) == expected && after(&Threads, 500) == expected);
    }
}
