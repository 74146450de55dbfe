//! The mesh whose forces are timed on a core, on threads and on a GPU.

pub mod particles;

use example_kernels::meshes::{Tetrahedron, at_rest, grid, grid_nodes};
use smallmatrix::batch::Indices;
use smallmatrix::{Matrix, Vector};

/// The corners, nodes and tetrahedra of a cube at rest, with `side` unit cells along each edge.
pub fn cube(side: u32, is_shuffled: bool) -> (Indices<4>, Vec<Vector<f32, 3>>, Vec<Tetrahedron<f32>>) {
    let mut places: Vec<u32> = (0..(side + 1).pow(3)).collect();
    if is_shuffled {
        fastrand::shuffle(&mut places);
    }
    let mut x = vec![Vector::zero(); places.len()];
    grid_nodes(side).zip(&places).for_each(|(node, &place)| x[place as usize] = node * side as f32);
    let items = grid(side).map(|own| own.map(|node| places[node as usize])).collect();
    let corners = Indices::new(items, x.len()).expect("the nodes are in range");
    let mut elements = vec![Tetrahedron { rest: Matrix::zero(), volume: 0.0 }; corners.len()];
    at_rest::run(corners.gather(&x), &mut elements).expect("the lengths agree");
    (corners, x, elements)
}
