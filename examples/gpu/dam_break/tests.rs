//! The water obeys the laws that it should.

use super::*;
use smallmatrix::batch::{Cpu, Threads};

fn mean(vectors: &[Point]) -> Point {
    vectors.iter().fold(Point::zero(), |sum, &vector| sum + vector) / vectors.len() as f32
}

#[test]
fn only_gravity_changes_the_momentum_in_free_fall() {
    let mut water = Water::new(&Cpu, [5, 5, 5], Vector::uniform(99.0)).unwrap();
    fastrand::seed(1);
    let [x, velocities, _] = &mut water.motion;
    x.iter_mut().for_each(|x| *x = *x * 0.9 + Vector::uniform(20.0));
    velocities.iter_mut().for_each(|velocity| *velocity = Vector::from_fn(|_, _| fastrand::f32()));
    let (before, first) = (mean(velocities), velocities[0]);
    (0..25).for_each(|_| water.step(&Cpu).unwrap());
    let velocities = &water.motion[1];
    assert!(
        (mean(velocities) - before - vector![0, 0, -25.0 * DT]).magnitude() < 1e-5
            && velocities[0].distance(first) > 1.0
    );
}

#[test]
fn the_floor_bears_the_weight_of_a_pool() {
    // The particles never stop jostling, which in a narrow column would swamp the mean.
    let mut water = Water::new(&Cpu, [6, 6, 3], vector![5.0 * SPACING, 5.0 * SPACING, 9.0]).unwrap();
    (0..200).for_each(|_| water.step(&Cpu).unwrap());
    let mut borne = 0.0;
    for _ in 0..600 {
        water.step(&Cpu).unwrap();
        borne += water.motion[0].iter().map(|x| (-x.z).max(0.0) * 0.1 / (DT * DT)).sum::<f32>() / 600.0;
    }
    assert!((borne / 108.0 - 1.0).abs() < 0.05, "{borne}");
    assert!(water.densities.iter().all(|&density| density < 1.03));
}

fn after<D: Device>(device: &D, steps: usize) -> Vec<Point> {
    let mut water = Water::new(device, [15, 10, 15], vector![9.0, 4.0, 99.0]).unwrap();
    (0..steps).for_each(|_| water.step(device).unwrap());
    device.download(&water.motion[0]).unwrap()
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
