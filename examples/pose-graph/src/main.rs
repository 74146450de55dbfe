//! `pose-graph [--gtsam] [FILE.g2o [PICTURE.svg]]`. Without a file it makes a small graph of its own. With `--gtsam` it
//! weighs rotations as GTSAM does, and not as the format says.

use pose_graph::{g2o, picture, simulation};
use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    run(&std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()).map_or_else(
        |message| {
            eprintln!("{message}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(arguments: &[PathBuf]) -> Result<(), String> {
    let (options, arguments): (Vec<&PathBuf>, Vec<&PathBuf>) =
        arguments.iter().partition(|word| word.as_os_str() == "--gtsam");
    let reading = if options.is_empty() { g2o::Reading::G2o } else { g2o::Reading::Gtsam };
    let output = arguments.get(1).map_or("pose-graph.svg".into(), PathBuf::from);
    let mut graph = match arguments[..] {
        [] => simulation::ramp(),
        [path] | [path, _] if output.extension().is_some_and(|extension| extension == "svg") => {
            std::fs::read_to_string(path)
                .map_err(|error| error.to_string())
                .and_then(|text| g2o::parse(&text, reading))
                .map_err(|problem| format!("{}: {problem}", path.display()))?
        }
        _ => return Err("usage: pose-graph [--gtsam] [FILE.g2o [PICTURE.svg]]".into()),
    };
    println!("{} poses and {} edges", graph.poses.len(), graph.edges.len());
    let before = graph.poses.clone();
    graph.optimise(|step, cost| println!("step {step}: cost {cost:.8}"))?;
    let svg = picture::svg(&[("Before", &before), ("After", &graph.poses)]);
    std::fs::write(&output, svg).map_err(|error| format!("{}: {error}", output.display()))?;
    println!("wrote {}", output.display());
    Ok(())
}
