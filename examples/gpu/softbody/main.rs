//! Lets go of an elastic cube that is crushed flat, on a GPU if there is one, and draws it in `softbody.png`.

mod body;
#[cfg(test)]
mod tests;

use body::{Body, Point};
use example_kernels::meshes::{grid, grid_nodes};
use smallmatrix::batch::Device;
use smallmatrix::{Matrix3x3, Vector, vector};
use std::error::Error;

const SIDE: u32 = 10;

fn main() -> Result<(), Box<dyn Error>> {
    gpu_examples::on_any_device!(draw)
}

fn cube<D: Device>(device: &D, side: u32, place: impl Fn(Point) -> Point) -> Result<Body<D>, D::Error> {
    Body::new(device, grid(side).collect(), &Vec::from_iter(grid_nodes(side).map(Vector::cast)), place)
}

fn draw<D: Device>(device: &D) -> Result<(), Box<dyn Error>> {
    let tilt = Matrix3x3::rotation_about(0.4, vector![1.0, 2.0, 0.0]);
    let body = cube(device, SIDE, |x| tilt * vector![x.x - 0.5, x.y - 0.5, 0] + vector![1.3, 0, 1.5])?;
    let show = |body: &Body<D>| Ok(edges(&device.download(&body.x)?));
    gpu_examples::film("softbody.png", body, ([2.6, 2.6], 0.005, 10), |body| body.step(device), show)
}

/// Points along the edges of every tetrahedron.
fn edges(x: &[Point]) -> Vec<Vector<f32, 3>> {
    let ends =
        grid(SIDE).flat_map(|[a, b, c, d]| [[a, b], [b, c], [c, d]]).map(|ends| ends.map(|node| x[node as usize]));
    ends.flat_map(|[a, b]| (0..12).map(move |k| a.lerp(b, f64::from(k) / 12.0).cast())).collect()
}
