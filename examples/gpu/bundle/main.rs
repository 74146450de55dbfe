//! Adjusts the cameras and points of a file, or of a scene of its own, on a GPU if there is one. It draws the points from
//! above in `bundle.png`, before and after.

mod scene;
mod solver;
#[cfg(test)]
mod tests;

use scene::Scene;
use smallmatrix::batch::Device;
use smallmatrix::{Vector, vector};
use solver::Solver;
use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

fn main() -> ExitCode {
    let read = |path: std::ffi::OsString| {
        let text =
            std::fs::read_to_string(&path).map_err(|cause| format!("{cause}; it must be plain text, so unpack a .bz2"));
        text.and_then(|text| Scene::parse(&text)).map_err(|cause| format!("{}: {cause}", path.display()))
    };
    let scene = std::env::args_os().nth(1).map_or_else(|| Ok(Scene::made_up(200, 40_000)), read);
    let outcome = scene.map_err(Into::into).and_then(|scene| gpu_examples::on_any_device!(adjust, &scene));
    outcome.map_err(|cause| eprintln!("{cause}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn adjust<D: Device>(device: &D, scene: &Scene) -> Result<(), Box<dyn Error>> {
    let start = Instant::now();
    let (mut solver, steps) = (Solver::new(device, scene)?, gpu_examples::progress(100));
    if !solver.cost.is_finite() {
        return Err("the cost is not finite, so some point lies in the plane of a camera that sees it".into());
    }
    let bar = steps.progress.clone();
    println!("step 0: cost {:.2}", solver.cost);
    for step in steps {
        let goes_on = solver.step(device)?;
        bar.suspend(|| {
            println!("step {}: cost {:.2} after {:.4} s", step + 1, solver.cost, start.elapsed().as_secs_f64())
        });
        if !goes_on {
            break;
        }
    }
    bar.finish_and_clear();
    gpu_examples::strip(
        "bundle.png",
        [1.0; 2],
        0.002,
        &[framed(&scene.points), framed(&device.download(&solver.points[0])?)],
    )
}

/// Scales the points so that most fit a square of side one.
fn framed(points: &[Vector<f32, 3>]) -> Vec<Vector<f32, 3>> {
    let [low, high] = [1, 99].map(|percent| {
        Vector::from_fn(|axis, _| {
            let mut along = Vec::from_iter(points.iter().map(|point| point[axis]));
            *along.select_nth_unstable_by(points.len() * percent / 100, f32::total_cmp).1
        })
    });
    let size = 1.2 * (high - low).x.max((high - low).z);
    points.iter().map(|&point| (point - low.lerp(high, 0.5)) / size + vector![0.5, 0, 0.5]).collect()
}
