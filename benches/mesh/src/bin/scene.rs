//! Prints the `bundle` example's own scene as a file, for so many cameras and points.

#[allow(dead_code)]
#[path = "../../../../examples/gpu/bundle/scene.rs"]
mod scene;

use std::io::{BufWriter, Write, stdout};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [cameras, points] = [1, 2].map(|k| std::env::args().nth(k).unwrap_or_default().parse());
    let (scene, mut out) = (scene::Scene::made_up(cameras?, points?), BufWriter::new(stdout()));
    writeln!(out, "{} {} {}", scene.cameras.len(), scene.points.len(), scene.pixels.len())?;
    for ((camera, point), pixel) in scene.observers.iter().zip(&scene.observed).zip(&scene.pixels) {
        writeln!(out, "{camera} {point} {} {}", pixel.x, pixel.y)?;
    }
    let mut numbers =
        scene.cameras.iter().flat_map(|camera| camera.iter()).chain(scene.points.iter().flat_map(|point| point.iter()));
    Ok(numbers.try_for_each(|number| writeln!(out, "{number}"))?)
}
