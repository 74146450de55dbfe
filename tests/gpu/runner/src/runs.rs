//! Checks that gathers, scatters and sums have the host's bits.

use crate::Outcome;
use conformance_kernels::runs::*;
use smallmatrix::batch::backend::BuiltFor;
use smallmatrix::batch::{Indices, RunError, sum};
use smallmatrix::{Matrix, Real, f16};
use smallmatrix_cuda::{Error, Gpu, InPlace, Module};

const LENGTHS: [usize; 10] = [0, 1, 31, 33, 1024, 1025, 3071, 27 * 1024 - 5, 33 * 1024 + 7, 70_001];

pub fn random<T: Real, const R: usize, const C: usize>(count: usize) -> Vec<Matrix<T, R, C>> {
    (0..count).map(|_| Matrix::from_fn(|_, _| T::from_f64(fastrand::f64() - 0.5))).collect()
}

/// A quarter of them share the first entry.
pub fn indices<const N: usize>(count: usize, table: usize) -> Result<Indices<N>, RunError> {
    let index = |()| if fastrand::u8(..4) == 0 { 0 } else { fastrand::u32(..table as u32) };
    Indices::new((0..count).map(|_| [(); N].map(index)).collect(), table)
}

/// Returns the number of runs.
pub fn check_sinks(gpu: &Gpu, module: &Module) -> Outcome<usize> {
    fastrand::seed(1);
    for length in LENGTHS {
        check_triangles::<f16>(gpu, module, length)?;
        check_triangles::<f32>(gpu, module, length)?;
        check_triangles::<f64>(gpu, module, length)?;
    }
    let items: Vec<Tagged<f32>> = (1..100).map(|tag| Tagged { value: [tag as f32, 0.5], tag }).collect();
    let (mut found, mut expected) = (items.clone(), items);
    module.launch(swapped::entry(), (InPlace,), &mut found)?;
    swapped::update(&mut expected)?;
    assert!(found == expected && found[7].tag == 8);

    let (ends, table) = (gpu.upload_indices(&indices::<2>(5, 10)?)?, gpu.upload(&random::<f32, 4, 1>(9))?);
    let refused = module.sum(halves::entry(), (ends.gather(&table),));
    assert!(matches!(refused, Err(Error::Run(RunError::Table { found: 9, expected: 10, .. }))), "{refused:?}");
    let refused = module.launch_new(halves::entry(), (ends.gather(&table),)).err();
    assert!(matches!(refused, Some(Error::Run(RunError::Table { .. }))), "{refused:?}");
    Ok(9 * LENGTHS.len() + 1)
}

fn check_triangles<T: Real + PartialEq + 'static>(gpu: &Gpu, module: &Module, length: usize) -> Outcome
where
    triangle: BuiltFor<T>,
{
    let entry = triangle::entry::<T>();
    let (corners, kinds, nodes, materials) =
        (indices::<3>(length, 500)?, indices::<1>(length, 7)?, random(500), random(7));
    let (weights, shift): (Vec<T>, _) =
        (random::<T, 1, 1>(length).iter().map(|weight| weight[0]).collect(), T::from_f64(1e-3));
    let (mut totals, mut pairs, mut total, mut by_kind) = (random(500), random(length), T::ONE, [T::ONE; 7]);
    let (on_gpu, kinds_on_gpu) = (gpu.upload_indices(&corners)?, gpu.upload_indices(&kinds)?);
    let (nodes_on_gpu, materials_on_gpu) = (gpu.upload(&nodes)?, gpu.upload(&materials)?);
    let mut found = (gpu.upload(&totals)?, pairs.clone(), total, gpu.upload(&by_kind)?);
    let arguments = || (on_gpu.gather(&nodes_on_gpu), kinds_on_gpu.gather(&materials_on_gpu), &weights, shift);

    let sinks =
        (on_gpu.scatter_add(&mut found.0), &mut found.1, sum(&mut found.2), kinds_on_gpu.scatter_add(&mut found.3));
    module.run(entry, arguments(), sinks)?;
    let sinks = (corners.scatter_add(&mut totals), &mut pairs, sum(&mut total), kinds.scatter_add(&mut by_kind));
    triangle::run(corners.gather(&nodes), kinds.gather(&materials), &weights, shift, sinks)?;
    let is_same =
        (gpu.download(&found.0)?, found.1, found.2) == (totals, pairs, total) && gpu.download(&found.3)? == by_kind;
    assert!(is_same, "the sinks of {} with {length} items", entry.symbol());

    let expected = triangle::sum(corners.gather(&nodes), kinds.gather(&materials), &weights, shift)?;
    assert!(module.sum(entry, arguments())? == expected, "the sum of {} with {length} items", entry.symbol());

    let whole = gpu.download(&module.launch_new(entry, arguments())?)?;
    let item = |k: usize| {
        triangle(
            corners.as_slice()[k].map(|node| nodes[node as usize]),
            materials[kinds.as_slice()[k][0] as usize],
            weights[k],
            shift,
        )
    };
    assert!(whole == (0..length).map(item).collect::<Vec<_>>());
    Ok(())
}

/// An odd number of items, whose results take more than 4 GiB. A million of them share one entry.
pub fn check_large(gpu: &Gpu, module: &Module) -> Outcome<usize> {
    let (length, nodes) = ((1 << 27) + 12_345, random::<f32, 4, 1>(1 << 20));
    let pair = |k: u32| [k / 131, if k.is_multiple_of(128) { 0 } else { (k / 129 + k % 7) % (1 << 20) }];
    let (ends, mut totals) = (Indices::new((0..length).map(pair).collect(), nodes.len())?, nodes.clone());
    let (on_gpu, table, mut found) = (gpu.upload_indices(&ends)?, gpu.upload(&nodes)?, gpu.upload(&totals)?);
    module.run(halves::entry(), (on_gpu.gather(&table),), on_gpu.scatter_add(&mut found))?;
    halves::run(ends.gather(&nodes), ends.scatter_add(&mut totals))?;
    assert!(gpu.download(&found)? == totals);

    let staged = module.launch_new(halves::entry(), (on_gpu.gather(&table),))?;
    assert!(module.sum(halves::entry(), (&staged,))? == halves::sum(&gpu.download(&staged)?)?);
    let pairs = Vec::from_iter(nodes.chunks(2).map(|pair| [pair[0], pair[1]]));
    assert!(module.sum(halves::entry(), (&pairs,))? == halves::sum(&pairs)?);
    Ok(3)
}
