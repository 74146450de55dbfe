//! A strip of frames, seen from the side.

use indicatif::{ProgressBar, ProgressIterator, ProgressStyle};
use smallmatrix::Vector;
use std::error::Error;
use std::fs::File;

const FRAMES: usize = 6;
const WIDTH: usize = 300;
const MARGIN: usize = 10;

/// Takes `steps` steps between frames, with a progress bar, and writes them to the file `name`.
///
/// A frame shows x to the right and z upward, from zero to `size`. `show` lists points, each of which darkens a spot of
/// the diameter `spot`.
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
    let scale = (WIDTH - 2 * MARGIN) as f32 / size[0];
    let (height, spot) = ((size[1] * scale) as usize + 2 * MARGIN, (spot * scale).ceil() as usize);
    let mut pixels = vec![u8::MAX; FRAMES * WIDTH * height];
    pixels[(height - MARGIN) * FRAMES * WIDTH..].fill(200);
    let style = ProgressStyle::with_template("{wide_bar} step {pos} of {len}, {eta} left")?;
    for count in (0..(FRAMES - 1) * steps + 1)
        .progress_with(ProgressBar::new(((FRAMES - 1) * steps + 1) as u64).with_style(style))
    {
        let points = if count % steps == 0 { show(&state)? } else { Vec::new() };
        for point in points.into_iter().filter(|point| point.z < size[1]) {
            let [left, top] = [MARGIN as f32 + point.x * scale, (height - MARGIN) as f32 - point.z * scale]
                .map(|at| (at - spot as f32 / 2.0) as usize);
            for (row, column) in
                (top..height).take(spot).flat_map(|row| (left..WIDTH).take(spot).map(move |column| (row, column)))
            {
                let pixel = &mut pixels[(row * FRAMES + count / steps) * WIDTH + column];
                *pixel -= *pixel / 12;
            }
        }
        step(&mut state)?;
    }
    let mut encoder = png::Encoder::new(File::create(name)?, (FRAMES * WIDTH) as u32, height as u32);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.write_header()?.write_image_data(&pixels)?;
    println!("wrote {name}");
    Ok(())
}
