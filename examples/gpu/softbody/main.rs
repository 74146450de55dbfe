//! Drops an elastic cube on a floor, on a GPU if there is one, and draws its fall in `softbody.png`.

mod body;

use body::{Body, Outcome, Point};
use std::fs::File;

const SIDE: u32 = 10;
const FRAMES: usize = 8;
const SECONDS_PER_FRAME: f32 = 0.14;
/// The size of one frame, and the pixels per metre.
const WIDTH: usize = 220;
const HEIGHT: usize = 340;
const SCALE: f32 = 105.0;
const FLOOR: usize = HEIGHT - 20;

fn main() -> Outcome {
    let (mut body, device) = (Body::new(SIDE)?, gpu_examples::open_or_explain());
    let (steps, mut pixels) = ((SECONDS_PER_FRAME / body.dt) as usize, vec![u8::MAX; FRAMES * WIDTH * HEIGHT]);
    pixels[FLOOR * FRAMES * WIDTH..].fill(200);
    println!("{} tetrahedra, {steps} steps to a frame", body.corners.len());
    for frame in 0..FRAMES {
        let heights = || body.positions.iter().map(|position| position[2]);
        let (lowest, highest) = (heights().fold(f32::INFINITY, f32::min), heights().fold(0.0, f32::max));
        println!("{:.2} s: from {lowest:.3} to {highest:.3} m above the floor", frame as f32 * SECONDS_PER_FRAME);
        draw(&body, frame, &mut pixels);
        match &device {
            Some((gpu, module)) => body.advance_on(gpu, module, steps)?,
            None => body.advance(steps)?,
        }
    }
    let mut encoder = png::Encoder::new(File::create("softbody.png")?, (FRAMES * WIDTH) as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.write_header()?.write_image_data(&pixels)?;
    println!("wrote softbody.png");
    Ok(())
}

/// Darkens the pixels along the edges of every tetrahedron, seen from the side.
fn draw(body: &Body, frame: usize, pixels: &mut [u8]) {
    for corners in body.corners.as_slice() {
        let points: [Point; 4] = corners.map(|node| body.positions[node as usize]);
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
