//! An elastic cube, and one step of its motion on the CPU and on a GPU.

use example_kernels::meshes::{Node, Tetrahedron, at_rest, cleared, drift, forces, grid, grid_nodes, kick};
use smallmatrix::batch::Indices;
use smallmatrix::{Matrix, Matrix3x3, Vector, vector};
use smallmatrix_cuda::{Gpu, InPlace, Module};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
pub type Point = Vector<f32, 3>;

/// Lamé's parameters, for a density of one.
const MU: f32 = 25.0;
const LAMBDA: f32 = 100.0;
const GRAVITY: f32 = 9.81;

pub struct Body {
    pub corners: Indices<4>,
    elements: Vec<Tetrahedron<f32>>,
    pub positions: Vec<Point>,
    pub nodes: Vec<Node<f32>>,
    forces: Vec<Point>,
    pub gravity: f32,
    /// Short enough that sound crosses only part of a cell.
    pub dt: f32,
}

impl Body {
    /// A cube of side one with `side` cells along each edge, tilted, above the floor.
    pub fn new(side: u32) -> Outcome<Self> {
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
        let (forces, dt) = (vec![Vector::zero(); positions.len()], 0.2 / side as f32 / (LAMBDA + 2.0 * MU).sqrt());
        Ok(Self { corners, elements, positions, nodes, forces, gravity: GRAVITY, dt })
    }

    pub fn advance(&mut self, steps: usize) -> Outcome {
        let Self { corners, elements, positions, nodes, forces: totals, gravity, dt } = self;
        for _ in 0..steps {
            totals.fill(Vector::zero());
            forces::par_run(corners.gather(positions), &*elements, MU, LAMBDA, corners.scatter_add(totals))?;
            kick::update(nodes, positions, totals, *dt, *gravity)?;
            drift::update(positions, nodes, *dt)?;
        }
        Ok(())
    }

    /// The same steps, with the body on the GPU for their duration.
    pub fn advance_on(&mut self, gpu: &Gpu, module: &Module, steps: usize) -> Outcome {
        let (corners, elements) = (gpu.upload_indices(&self.corners)?, gpu.upload(&self.elements)?);
        let (mut positions, mut nodes, mut totals) =
            (gpu.upload(&self.positions)?, gpu.upload(&self.nodes)?, gpu.upload(&self.forces)?);
        for _ in 0..steps {
            module.launch(cleared::entry(), (InPlace,), &mut totals)?;
            module.run(
                forces::entry(),
                (corners.gather(&positions), &elements, MU, LAMBDA),
                corners.scatter_add(&mut totals),
            )?;
            module.launch(kick::entry(), (InPlace, &positions, &totals, self.dt, self.gravity), &mut nodes)?;
            module.launch(drift::entry(), (InPlace, &nodes, self.dt), &mut positions)?;
        }
        (self.positions, self.nodes) = (gpu.download(&positions)?, gpu.download(&nodes)?);
        Ok(())
    }
}

#[test]
fn momentum_is_conserved_in_free_flight() {
    let mut body = Body { gravity: 0.0, ..Body::new(3).unwrap() };
    fastrand::seed(1);
    body.nodes.iter_mut().for_each(|node| node.velocity = Vector::from_fn(|_, _| fastrand::f32()));
    let momenta = |body: &Body| {
        let each = body
            .nodes
            .iter()
            .zip(&body.positions)
            .map(|(node, x)| node.velocity.vcat(x.cross(node.velocity)) * node.mass);
        each.fold(Vector::<f32, 6>::zero(), |sum, momentum| sum + momentum)
    };
    let (before, first) = (momenta(&body), body.nodes[0].velocity);
    body.advance(200).unwrap();
    assert!((momenta(&body) - before).magnitude() < 1e-5 && (body.nodes[0].velocity - first).magnitude() > 0.05);
}
