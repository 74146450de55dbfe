//! Drops an elastic cube on a floor, on a GPU if there is one, and draws its fall in `softbody.png`.

mod body;

use body::{Body, Point};
use example_kernels::meshes::grid;
use smallmatrix::batch::Device;
use smallmatrix::vector;
use std::error::Error;

const SIDE: u32 = 10;

fn main() -> Result<(), Box<dyn Error>> {
    gpu_examples::on_any_device!(draw)
}

fn draw<D: Device>(device: &D) -> Result<(), Box<dyn Error>> {
    let show = |body: &Body<D>| {
        let (lowest, highest) = body.extent(device)?;
        println!("from {lowest:.3} to {highest:.3} m above the floor");
        Ok(edges(&device.download(&body.positions)?))
    };
    let body = Body::new(device, SIDE)?;
    let view = ([2.1, 3.0], 0.005, (0.2 / body.dt) as usize);
    gpu_examples::film("softbody.png", body, view, |body| body.step(device), show)
}

/// Points along the edges of every tetrahedron.
fn edges(positions: &[Point]) -> Vec<Point> {
    let ends = grid(SIDE)
        .flat_map(|[a, b, c, d]| [[a, b], [b, c], [c, d]])
        .map(|ends| ends.map(|node| positions[node as usize]));
    ends.flat_map(|[a, b]| (0..12_u8).map(move |k| a.lerp(b, f32::from(k) / 12.0) + vector![1.05, 0, 0])).collect()
}
