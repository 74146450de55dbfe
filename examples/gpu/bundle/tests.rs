//! The solver ends where Ceres 2.1 does on the same scene, and a bad file names its line.

use super::*;
use smallmatrix::batch::{Cpu, Threads};

fn costs<D: Device>(device: &D, steps: usize) -> Vec<f32> {
    let mut solver = Solver::new(device, &Scene::made_up(12, 300)).unwrap();
    (0..steps).map(|_| solver.step(device).map(|_| solver.cost).unwrap()).collect()
}

#[test]
fn it_ends_at_the_cost_that_ceres_finds() {
    let found = costs(&Cpu, 12);
    assert!((found[11] / 1103.64 - 1.0).abs() < 1e-3, "{found:?}");
    assert_eq!(costs(&Threads, 2), found[..2]);
}

#[test]
#[ignore = "needs a GPU, and the feature `reproducible`"]
fn a_gpu_has_the_bits_of_the_host() {
    assert_eq!(costs(&gpu_examples::open().unwrap(), 12), costs(&Cpu, 12));
}

#[test]
fn a_bad_file_gives_its_line_and_the_cause() {
    let good = "1 2 2\n0 0 1.5 -2e1\n0 1 3 4\n0\n0\n0\n0\n0\n-4\n800\n0\n0\n1\n2\n3\n4\n5\n6\n";
    let scene = Scene::parse(good).unwrap();
    assert_eq!((scene.pixels[0], scene.cameras[0][6], scene.points[1]), (vector![1.5, -20], 800.0, vector![4.0, 5, 6]));
    assert_eq!(Scene::parse(&format!("\u{feff}{}", good.replace('\n', "\r\n"))), Ok(scene));
    for (old, new, message) in [
        (good, "", "line 1: the file ends, but needs the number of cameras"),
        ("5\n6\n", "5\n", "line 17: the file ends, but needs a point's finite coordinate"),
        ("0 1 3", "0 2 3", "line 3: expected a point's index below 2, but found \"2\""),
        ("1.5", "1,5", "line 2: expected a pixel's finite coordinate, but found \"1,5\""),
        ("800", "nan", "line 10: expected a camera's finite parameter, but found \"nan\""),
        ("1 2 2", "1 2 4000000000", "line 4: expected an observation, which is a camera, a point and a pixel"),
        ("6\n", "6\n7\n", "line 19: the file goes on, past what its first line counts"),
    ] {
        assert_eq!(Scene::parse(&good.replace(old, new)), Err(message.into()));
    }
}
