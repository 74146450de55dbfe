//! The snow obeys the laws that it should.

use super::*;
use smallmatrix::batch::{Cpu, Threads};

#[test]
fn a_collision_conserves_mass_and_momentum_and_loses_energy() {
    fastrand::seed(1);
    let mut snow = Cpu.upload(&snowballs(20, 60)).unwrap();
    snow.iter_mut().step_by(2).for_each(|grain| (grain.x.x, grain.velocity.x) = (grain.x.x + 3.0, 5.0));
    snow.iter_mut().for_each(|grain| grain.x.x -= 1.5);
    let totals = |snow: &[Grain<f32>]| {
        snow.iter()
            .fold(Vector::zero(), |sum, grain| sum + grain.velocity.extend(grain.velocity.norm_squared()) / 120.0)
    };
    let before = totals(&snow);
    (0..39).for_each(|_| drop(step(&Cpu, &mut snow, 20).unwrap()));
    let grid = step(&Cpu, &mut snow, 20).unwrap();
    let (change, mass) = (totals(&snow) - before, grid.iter().map(|node| node.w).sum::<f32>());
    assert!((mass - 120.0).abs() < 1e-3, "{mass}");
    assert!(change.truncate().distance(vector![0, 0, -40.0 * 5.0 * DT]) < 1e-3 && change.w < -5.0, "{change}");
    assert!(snow.iter().any(|grain| grain.packing < 0.9));
}

fn after<D: Device>(device: &D, steps: usize) -> Vec<Vector<f32, 3>> {
    fastrand::seed(2);
    let mut snow = device.upload(&snowballs(16, 1100)).unwrap();
    (0..steps).for_each(|_| drop(step(device, &mut snow, 16).unwrap()));
    device.download(&snow).unwrap().iter().map(|grain| grain.x).collect()
}

#[test]
fn threads_have_the_bits_of_one_core() {
    assert!(after(&Threads, 2) == after(&Cpu, 2));
}

#[test]
#[ignore = "needs a GPU, and the feature `reproducible`"]
fn a_gpu_has_the_bits_of_the_host() {
    assert!(after(&gpu_examples::open().unwrap(), 500) == after(&Threads, 500));
}
