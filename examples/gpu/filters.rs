//! Steps a million Kalman filters in place, on a GPU if there is one.

use example_kernels::tracking::{Cov6, Filter, step};
use smallmatrix::batch::{Device, InPlace, Threads};
use smallmatrix::{Matrix, SmallMatrix, Vector};
use std::error::Error;

const COUNT: usize = 1_000_000;
const STEPS: u8 = 20;
const DT: f32 = 0.1;
const NOISE: [f32; 3] = [2.5e-7, 5e-6, 1e-4];
/// That of noise which is uniform over one metre.
const VARIANCES: Vector<f32, 3> = Vector::uniform(1.0 / 12.0);

fn main() -> Result<(), Box<dyn Error>> {
    match gpu_examples::open_or_explain() {
        Some(module) => Ok(track(&module)?),
        None => Ok(track(&Threads)?),
    }
}

fn track<D: Device>(device: &D) -> Result<(), D::Error> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut jitter = || Vector::<f32, 3>::from_fn(|_, _| random.f32() - 0.5);
    let velocities: Vec<_> = (0..COUNT).map(|_| jitter() * 20.0).collect();
    let mut measure = |step: u8| -> Vec<_> {
        velocities.iter().map(|velocity| velocity * (f32::from(step) * DT) + jitter()).collect()
    };
    let start: Filter<f32> = (Vector::zero(), Cov6::from_matrix(Matrix::identity() * 100.0));

    // The filters stay on the device; only the measurements travel.
    let mut filters = device.upload(&vec![start; COUNT])?;
    for number in 1..=STEPS {
        device.run(step::entry(), (InPlace, &measure(number), DT, NOISE, VARIANCES), &mut filters)?;
    }
    let filters = device.download(&filters)?;

    let squares = filters
        .iter()
        .zip(&velocities)
        .map(|((state, _), velocity)| f64::from((state.slice::<3, 0, 3, 1>() - velocity).norm_squared()));
    let (error, expected) =
        ((squares.sum::<f64>() / COUNT as f64).sqrt(), filters[0].1.slice::<3, 3, 3, 3>().trace().sqrt());
    println!("{COUNT} filters after {STEPS} steps: velocity error {error:.3} m/s, where they expect {expected:.3}");
    Ok(())
}
