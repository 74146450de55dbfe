//! Programs on `Device`: conjugate gradients, and scatters of blocks. `peers.py` times PyTorch's scatter.

use crate::timing::{input, milliseconds, random};
use bench_kernels::meshes::grid;
use bench_kernels::solver::{apply, apply_and_dot, block, descend, dot, turn};
use smallmatrix::batch::{Cpu, Device, InPlace, Indices, sum};
use smallmatrix::{Matrix, Vector};
use smallmatrix_cuda::{Error, Module};
use std::time::Instant;

type Point = Vector<f32, 3>;

const ITERATIONS: u32 = 40;
/// An even number, so that the two values which change places are where the last group had them.
const GROUP: u32 = 10;

/// The solution, and the median time of an iteration on the host's clock, over 21 solves.
fn solve<D: Device>(
    device: &D,
    corners: &Indices<4>,
    matrices: &[Matrix<f32, 12, 12>],
    b: &[Point],
    [is_grouped, is_fused]: [bool; 2],
) -> Result<(Vec<Point>, f64), D::Error> {
    let (corners, matrices, mut times) = (device.upload_indices(corners)?, device.upload(matrices)?, Vec::new());
    let (mut x, mut residual, mut direction, mut product) =
        (device.upload(b)?, device.upload(b)?, device.upload(b)?, device.upload(b)?);
    let (mut old, mut new, mut curvature) = (device.value(0.0)?, device.value(0.0)?, device.value(0.0)?);
    for _ in 0..21 {
        device.fill(&mut x, Point::zero())?;
        device.copy(b, &mut residual)?;
        device.copy(b, &mut direction)?;
        device.run(dot::entry(), (b, b), sum(&mut old))?;
        let start = Instant::now();
        for _ in 0..ITERATIONS / GROUP {
            let iteration = |_| {
                device.fill(&mut product, Point::zero())?;
                let (arguments, sink) = ((corners.gather(&direction), &matrices), corners.scatter_add(&mut product));
                if is_fused {
                    device.run(apply_and_dot::entry(), arguments, (sink, sum(&mut curvature)))?;
                } else {
                    device.run(apply::entry(), arguments, sink)?;
                    device.run(dot::entry(), (&direction, &product), sum(&mut curvature))?;
                }
                let arguments = (InPlace, InPlace, &direction, &product, &old, &curvature);
                device.run(descend::entry(), arguments, (&mut x, &mut residual, sum(&mut new)))?;
                device.run(turn::entry(), (InPlace, &residual, &new, &old), &mut direction)?;
                std::mem::swap(&mut new, &mut old);
                Ok(())
            };
            let iterations = || (0..GROUP).try_for_each(iteration);
            if is_grouped { device.group(iterations) } else { iterations() }?;
        }
        device.read(&old)?;
        times.push(start.elapsed().as_secs_f64() * 1e3 / f64::from(ITERATIONS));
    }
    times.sort_by(f64::total_cmp);
    Ok((device.download(&x)?, times[times.len() / 2]))
}

pub fn print_rows(module: &Module) -> Result<(), Error> {
    let corners = Indices::new(grid(10).collect(), 11 * 11 * 11)?;
    let definite = |a: Matrix<f32, 12, 12>| a * a.transpose() + Matrix::identity();
    let matrices = Vec::from_iter((0..corners.len()).map(|_| definite(random())));
    let b = Vec::from_iter((0..corners.table_length()).map(|_| random()));
    let (expected, _) = solve(&Cpu, &corners, &matrices, &b, [false; 2])?;
    for (title, form) in
        [("", [false; 2]), (", in groups of ten", [true, false]), (", with one kernel less", [true; 2])]
    {
        let (found, time) = solve(module, &corners, &matrices, &b, form)?;
        assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).magnitude() < 1e-5));
        println!("| an iteration of conjugate gradients{title} | {} | {time:.4} | |", corners.len());
    }

    let (_, blocks) = input(module.gpu(), 1 << 22, random::<f32, 6, 6>)?;
    let on_host = module.download(&blocks)?;
    for entries in [1, 16, 1000, 1 << 15, 1 << 16, 1 << 18, 1 << 22] {
        let places = Indices::new(on_host.iter().map(|_| [fastrand::u32(..entries)]).collect(), entries as usize)?;
        let mut expected = vec![Matrix::zero(); entries as usize];
        let (held, mut totals) = (module.upload_indices(&places)?, module.upload(&expected)?);
        block::run(&on_host, places.scatter_add(&mut expected))?;
        module.run(block::entry(), (&blocks,), held.scatter_add(&mut totals))?;
        assert!(module.download(&totals)? == expected);
        let time =
            milliseconds(module.gpu(), || module.run(block::entry(), (&blocks,), held.scatter_add(&mut totals)))?;
        println!("| scatter of 6x6 blocks into {entries} entries | 2^22 | {time:.3} | |");
    }
    Ok(())
}
