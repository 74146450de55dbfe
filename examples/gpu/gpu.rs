//! Inverts and multiplies a million derived matrices on a GPU, and checks them against the host.

use example_kernels::transforms::{Basis, change_of_basis};
use smallmatrix::{Matrix3x3, SmallMatrix};
use std::error::Error;

const COUNT: usize = 1_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut basis = || Basis::from_matrix(Matrix3x3::identity() * 2.0 + Matrix3x3::from_fn(|_, _| random.f32() - 0.5));
    let (from, to): (Vec<_>, Vec<_>) = (0..COUNT).map(|_| (basis(), basis())).unzip();

    let module = gpu_examples::open()?;
    let (mut on_gpu, mut on_host) = (vec![Basis::default(); COUNT], vec![Basis::default(); COUNT]);
    module.launch(change_of_basis::entry(), (&from, &to), &mut on_gpu)?;
    change_of_basis::map(&from, &to, &mut on_host)?;

    // The GPU fuses multiply-adds and the host may not, so the last bits can differ.
    let differences = on_gpu.iter().zip(&on_host).map(|(&a, &b)| (a - b).to_matrix().magnitude());
    let worst = differences.max_by(f32::total_cmp).unwrap_or(0.0);
    println!("{COUNT} inverses and products; the largest difference from the host is {worst:e}");
    if worst < 8.0 * f32::EPSILON {
        println!("the GPU agrees with the host");
        Ok(())
    } else {
        Err("the GPU disagrees with the host".into())
    }
}
