//! Gathers, scatters and sums. `meshes.cu` and `meshes.py` time the peers on the same problems.

use crate::COUNT;
use crate::timing::{DISTINCT, input, milliseconds, random};
use bench_kernels::meshes::{forces, point_to_plane, skin};
use smallmatrix::batch::Indices;
use smallmatrix::{Matrix, Vector};
use smallmatrix_cuda::{Error, Gpu, Module};

type Point = Vector<f32, 3>;

fn assert_close(found: &[Point], expected: &[Point]) {
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).magnitude() < 1e-3));
}

fn elastic(gpu: &Gpu, module: &Module, side: u32, is_shuffled: bool) -> Result<f64, Error> {
    let (corners, mut x, elements) = bench_mesh::cube(side, is_shuffled);
    x.iter_mut().for_each(|node| *node += random() * 0.1);
    let mut expected = vec![Point::zero(); x.len()];
    let mut totals = gpu.upload(&expected)?;
    forces::run(corners.gather(&x), &elements, 1.0, 4.0, corners.scatter_add(&mut expected))?;

    let (corners, x, elements) = (gpu.upload_indices(&corners)?, gpu.upload(&x)?, gpu.upload(&elements)?);
    let arguments = (corners.gather(&x), &elements, 1.0, 4.0);
    module.run(forces::entry(), arguments, corners.scatter_add(&mut totals))?;
    assert_close(&gpu.download(&totals)?, &expected);
    milliseconds(gpu, || module.run(forces::entry(), arguments, corners.scatter_add(&mut totals)))
}

/// `copy` is the bandwidth of a device copy, in GB/s.
pub fn print_rows(gpu: &Gpu, module: &Module, copy: f64) -> Result<(), Error> {
    for (side, is_shuffled) in [(100, false), (100, true), (215, false)] {
        let (time, order) = (elastic(gpu, module, side, is_shuffled)?, if is_shuffled { ", shuffled" } else { "" });
        println!("| forces on tetrahedra{order} | {} | {time:.3} | |", 6 * side.pow(3));
    }
    let row = |title: &str, bytes: usize, time: f64| {
        println!("| {title} | 2^24 | {time:.3} | {:.0}% |", (bytes * COUNT) as f64 / time / 1e4 / copy);
    };

    let point = random::<f32, 3, 1>;
    let (points, targets, normals) = (input(gpu, COUNT, point)?, input(gpu, COUNT, point)?, input(gpu, COUNT, point)?);
    let sum = || module.sum(point_to_plane::entry(), (&points.1, &targets.1, &normals.1));
    let hosted = [gpu.download(&points.1)?, gpu.download(&targets.1)?, gpu.download(&normals.1)?];
    let (found, expected) = (sum()?, point_to_plane::sum(&hosted[0], &hosted[1], &hosted[2])?);
    assert!(
        found.0.0.iter().zip(expected.0.0).all(|(a, b)| (a - b).abs() < 8.0)
            && (found.1 - expected.1).magnitude() < 8.0
    );
    row("point to plane, summed and read back", 36, milliseconds(gpu, || sum().map(drop))?);

    let joints: Vec<Matrix<f32, 3, 4>> = (0..128).map(|_| random()).collect();
    let (weights, table) = (input(gpu, COUNT, || <[f32; 4]>::from(random::<f32, 4, 1>()))?, gpu.upload(&joints)?);
    // In a real mesh, neighbouring vertices share their joints.
    for (title, run) in [("skinning, joints shared by 64 neighbours", 64), ("skinning, random joints", 1)] {
        let patches = std::iter::repeat_with(|| [(); 4].map(|()| fastrand::u32(..128)));
        let bones = Indices::new(patches.flat_map(|own| std::iter::repeat_n(own, run)).take(COUNT).collect(), 128)?;
        let (held, mut moved) = (gpu.upload_indices(&bones)?, gpu.upload(&hosted[0])?);
        let time =
            milliseconds(gpu, || module.run(skin::entry(), (held.gather(&table), &weights.1, &points.1), &mut moved))?;
        let each = bones.as_slice().iter().enumerate();
        let plain =
            each.map(|(k, own)| skin(own.map(|joint| joints[joint as usize]), weights.0[k % DISTINCT], hosted[0][k]));
        assert_close(&gpu.download(&moved)?, &plain.collect::<Vec<_>>());
        row(title, 56, time);
    }
    Ok(())
}
