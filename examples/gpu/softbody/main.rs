//! Drops an elastic cube on a floor, on a GPU if there is one, and draws its fall in `softbody.png`.

mod body;

use body::{Body, Point};
use example_kernels::meshes::grid;
use smallmatrix::batch::{Device, Threads};
use std::fs::File;

const SIDE: u32 = 10;
const FRAMES: usize = 8;
const SECONDS_PER_FRAME: f32 = 0.14;
/// The size of one frame, and the pixels per metre.
const WIDTH: usize = 220;
const HEIGHT: usize = 340;
const SCALE: f32 = 105.0;
const FLOOR: usize = HEIGHT - 20;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pixels = match gpu_examples::open_or_explain() {
        Some(module) => film(&module)?,
        None => film(&Threads)?,
    };
    let mut encoder = png::Encoder::new(File::create("softbody.png")?, (FRAMES * WIDTH) as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.write_header()?.write_image_data(&pixels)?;
    println!("wrote softbody.png");
    Ok(())
}

fn film<D: Device>(device: &D) -> Result<Vec<u8>, D::Error> {
    let mut body = Body::new(device, SIDE)?;
    let (steps, mut pixels) = ((SECONDS_PER_FRAME / body.dt) as usize, vec![u8::MAX; FRAMES * WIDTH * HEIGHT]);
    pixels[FLOOR * FRAMES * WIDTH..].fill(200);
    println!("{} tetrahedra, {steps} steps to a frame", grid(SIDE).count());
    for frame in 0..FRAMES {
        let (lowest, highest) = body.extent(device)?;
        println!("{:.2} s: from {lowest:.3} to {highest:.3} m above the floor", frame as f32 * SECONDS_PER_FRAME);
        draw(&device.download(&body.positions)?, frame, &mut pixels);
        (0..steps).try_for_each(|_| body.step(device))?;
    }
    Ok(pixels)
}

/// Darkens the pixels along the edges of every tetrahedron, seen from the side.
fn draw(positions: &[Point], frame: usize, pixels: &mut [u8]) {
    for corners in grid(SIDE) {
        let points = corners.map(|node| positions[node as usize]);
        for point in
            points.windows(2).flat_map(|ends| (0..12_u8).map(|k| ends[0] + (ends[1] - ends[0]) * (f32::from(k) / 12.0)))
        {
            let (column, row) =
                ((WIDTH as f32 / 2.0 + point[0] * SCALE) as usize, (FLOOR as f32 - point[2] * SCALE) as usize);
            if column < WIDTH && row < HEIGHT {
                let pixel = &mut pixels[(row * FRAMES + frame) * WIDTH + column];
                *pixel -= *pixel / 24;
            }
        }
    }
}
