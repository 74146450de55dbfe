//! A strip of frames, seen from the side.

use indicatif::{ProgressBarIter, ProgressIterator, ProgressStyle};
use smallmatrix::Vector;
use std::error::Error;
use std::fs::File;
use std::ops::Range;

const FRAMES: usize = 6;
const WIDTH: usize = 1800;
const MARGIN: usize = 10;

/// Counts to `steps`, with a progress bar.
pub fn progress(steps: usize) -> ProgressBarIter<Range<usize>> {
    let style = ProgressStyle::with_template("{wide_bar} step {pos} of {len}, {eta} left");
    (0..steps).progress_with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Takes `steps` steps between frames, and makes a [`strip`] of what `show` lists.
///
/// # Errors
/// If a step fails, or the file cannot be written.
pub fn film<State, E: Error + 'static>(
    name: &str,
    mut state: State,
    (size, spot, steps): ([f32; 2], f32, usize),
    step: impl Fn(&mut State) -> Result<(), E>,
    show: impl Fn(&State) -> Result<Vec<Vector<f32, 3>>, E>,
) -> Result<(), Box<dyn Error>> {
    let mut frames = vec![show(&state)?];
    for count in progress((FRAMES - 1) * steps) {
        step(&mut state)?;
        frames.extend(((count + 1) % steps == 0).then(|| show(&state)).transpose()?);
    }
    strip(name, size, spot, &frames)
}

/// Writes the frames to the file `name`. Each shows x to the right and z upward, from zero to `size`, and each of its
/// points darkens a spot of the diameter `spot`.
///
/// # Errors
/// If the file cannot be written.
pub fn strip(name: &str, size: [f32; 2], spot: f32, frames: &[Vec<Vector<f32, 3>>]) -> Result<(), Box<dyn Error>> {
    let width = WIDTH / frames.len();
    let scale = (width - 2 * MARGIN) as f32 / size[0];
    let (height, spot) = ((size[1] * scale) as usize + 2 * MARGIN, (spot * scale).ceil() as usize);
    let mut pixels = vec![u8::MAX; WIDTH * height];
    pixels[(height - MARGIN) * WIDTH..].fill(200);
    for (frame, points) in frames.iter().enumerate() {
        for point in points.iter().filter(|point| point.z < size[1] && point.x * scale > -(MARGIN as f32)) {
            let [left, top] = [MARGIN as f32 + point.x * scale, (height - MARGIN) as f32 - point.z * scale]
                .map(|at| (at - spot as f32 / 2.0) as usize);
            for (row, column) in
                (top..height).take(spot).flat_map(|row| (left..width).take(spot).map(move |column| (row, column)))
            {
                let pixel = &mut pixels[row * WIDTH + frame * width + column];
                *pixel -= *pixel / 12;
            }
        }
    }
    let mut encoder = png::Encoder::new(File::create(name)?, WIDTH as u32, height as u32);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.write_header()?.write_image_data(&pixels)?;
    println!("wrote {name}");
    Ok(())
}
