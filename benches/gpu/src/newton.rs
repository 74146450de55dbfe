//! Semidefinite Hessians with their assembly, and conjugate gradients. `newton.cu` times cuSPARSE on the same pattern.

use crate::timing::{input, milliseconds, random};
use bench_kernels::newton::{all_terms, hinge, mass, neo_hookean, projected, rigid};
use smallmatrix::batch::{Device, sum};
use smallmatrix::sparse::{BlockMatrix, Limits, Outcome, conjugate_gradient};
use smallmatrix::{Matrix, Vector};
use smallmatrix_cuda::cudarc::driver::result::mem_get_info;
use smallmatrix_cuda::{Error, Gpu, Module};
use std::time::Instant;

pub fn print_rows(module: &Module) -> Result<(), Error> {
    let (given, matrices) = input(module.gpu(), 1_000_000, random::<f32, 12, 12>)?;
    let mut results = module.buffer(matrices.len(), Matrix::zero())?;
    let time = milliseconds(module.gpu(), || module.run(projected::entry(), (&matrices,), &mut results))?;
    assert!(module.download(&results)?.iter().zip(given).all(|(found, given)| found.distance(projected(given)) < 1e-4));
    println!("| nearest_semidefinite, 12x12 | {} | {time:.3} | |", matrices.len());
    drop((matrices, results));
    // A queue of its own starts without scratch space, so all its memory is counted.
    [55, 119].into_iter().try_for_each(|side| on_a_cube(&module.on(&Gpu::from(module.gpu().stream().clone()))?, side))
}

fn on_a_cube(module: &Module, side: u32) -> Result<(), Error> {
    let ((listed, mut points, tetrahedra), gpu) = (bench_mesh::cube(side, false), module.gpu());
    points.iter_mut().for_each(|x| *x += random() * 0.25);
    gpu.stream().synchronize()?;
    let (free, count) = (mem_get_info()?.0, listed.len());
    let (corners, x, elements) =
        (module.upload_indices(&listed)?, module.upload(&points)?, module.upload(&tetrahedra)?);
    let (mut gradient, mut step, mut energy) = (module.upload(&points)?, module.upload(&points)?, module.value(0.0)?);
    let (start, mut matrix) = (Instant::now(), BlockMatrix::<f32, 3, _>::for_indices(module, &corners)?);
    println!("| the pattern | {count} | {:.0} | |", start.elapsed().as_secs_f64() * 1e3);
    macro_rules! row {
        ($title:literal, $kernel:ident($($more:ident)?), $sink:expr) => {
            let time = milliseconds(gpu, || {
                matrix.clear(module)?;
                module.run($kernel::entry(), (corners.gather(&x), $(&$more)?), $sink)
            })?;
            println!("| {}, projected and assembled | {count} | {time:.3} | |", $title);
        };
    }
    row!("hinges", hinge(), corners.scatter_blocks(&mut matrix));
    row!("as rigid as possible", rigid(elements), corners.scatter_blocks(&mut matrix));
    row!("Neo-Hookean", neo_hookean(elements), corners.scatter_blocks(&mut matrix));
    row!(
        "the same with its energy and gradient",
        all_terms(elements),
        (sum(&mut energy), corners.scatter_add(&mut gradient), corners.scatter_blocks(&mut matrix))
    );
    // The first six elements are all that have the first node.
    let own = |k: usize| {
        neo_hookean(listed.as_slice()[k].map(|node| points[node as usize]), tetrahedra[k]).slice::<0, 0, 3, 3>()
    };
    assert!(matrix.download(module)?[0].1.distance((0..6).fold(Matrix::zero(), |sum, k| sum + own(k))) < 1e-3);

    module.run(mass::entry(), (&x, 1e-4), matrix.add_to_diagonal())?;
    module.copy(&Vec::from_iter(points.iter().map(|_| random() + Vector::ones())), &mut gradient)?;
    let mut solve = |iterations: usize| {
        let (start, report) = (
            Instant::now(),
            conjugate_gradient(module, &matrix, &gradient, &mut step, Limits { iterations, tolerance: 0.0 })?,
        );
        assert!(report.outcome == Outcome::RanOut && report.residual < 0.5, "{report:?}");
        Ok(start.elapsed().as_secs_f64() * 1e3 / iterations as f64)
    };
    let mut times = (0..11).map(|_| solve(400)).collect::<Result<Vec<f64>, Error>>()?;
    times.sort_by(f64::total_cmp);
    println!(
        "| an iteration of conjugate gradients, in solves of 400 | {count} | {:.4} | {} bytes each |",
        times[5],
        free.saturating_sub(mem_get_info()?.0) / count
    );
    Ok(())
}
