//! Checks the typed launch and the staged loads and stores.

use crate::Outcome;
use conformance_kernels::staging::*;
use smallmatrix::batch::backend::{BuiltFor, Kernel};
use smallmatrix::device::{Each, EntryPoint};
use smallmatrix::{Matrix, Matrix3x3, Matrix4x4, Real, f16};
use smallmatrix_cuda::cudarc::driver::{LaunchConfig, PushKernelArg};
use smallmatrix_cuda::{Error, Gpu, InPlace, Module};

const LENGTHS: [usize; 11] = [0, 1, 2, 31, 32, 33, 64, 127, 128, 129, 1000];

type Pair<T, const R: usize, const C: usize> = (Each<Matrix<T, R, C>>, Each<Matrix<T, C, R>>);

fn random<T: Real, const R: usize, const C: usize>(count: usize) -> Vec<Matrix<T, R, C>> {
    (0..count).map(|_| Matrix::from_fn(|_, _| T::from_f64(fastrand::f64()))).collect()
}

/// Returns the number of launches.
pub fn check_shapes(gpu: &Gpu, module: &Module) -> Outcome<usize> {
    fastrand::seed(1);
    let mut launches = 0;
    macro_rules! check {
        ($($kernel:ident: $($number:ty)*,)*) => { $($(launches += check_mix::<$number, _, _, _>(gpu, module, $kernel::entry())?;)*)* };
    }
    check!(mix1x1: f16 f32 f64, mix1x3: f16 f32, mix3x3: f16 f32 f64, mix4x4: f16 f32 f64, mix6x6: f16 f32, mix7x7: f32, mix8x8: f16 f32, huge: f64,);

    let (items, m): (Vec<_>, _) =
        ((0..100_u8).map(|k| Padded([k.into(), 1.0, 2.0])).collect(), Aligned([[1.0_f32, 2.0], [3.0, 4.0]]));
    let found = gpu.download(&module.launch_new(by_value::entry(), (&items, 7, m, true))?)?;
    assert!(found == items.iter().map(|&item| by_value(item, 7, m, true)).collect::<Vec<_>>());

    let items: Vec<Matrix3x3<f32>> = random(100);
    let (mut buffer, function) = (gpu.upload(&items)?, module.raw().load_function("by_hand")?);
    let shape = LaunchConfig { grid_dim: (3, 1, 1), block_dim: (64, 1, 1), shared_mem_bytes: 0 };
    // SAFETY: these are the entry's parameters.
    unsafe { gpu.stream().launch_builder(&function).arg(&mut buffer).arg(&items.len()).launch(shape)? };
    assert!(gpu.download(&buffer)? == items.iter().map(|item| item.transpose()).collect::<Vec<_>>());

    let refused = module.launch_new(borrowing::entry(), (&[1.0_f32], Borrowed(Some(&2.0)))).err();
    assert!(matches!(refused, Some(Error::HoldsAddress { argument: Some(1), .. })), "{refused:?}");
    let refused = module.launch_new(drifting::entry(), (&[1.0_f32],)).err();
    assert!(
        matches!(refused, Some(Error::Layout { argument: None, host_bytes: 12, gpu_bytes: 64, .. })),
        "{refused:?}"
    );
    Ok(launches + 2)
}

fn check_mix<
    T: Real + PartialEq,
    K: Kernel<T, Pair<T, R, C>, Matrix<T, R, C>> + BuiltFor<T>,
    const R: usize,
    const C: usize,
>(
    gpu: &Gpu,
    module: &Module,
    entry: EntryPoint<Pair<T, R, C>, Matrix<T, R, C>, K>,
) -> Outcome<usize> {
    for length in LENGTHS {
        // Starting a few numbers into a buffer gives every alignment, and leaves guards on both sides.
        for shift in [0, 1, 2] {
            let (a, b): (Vec<Matrix<T, R, C>>, Vec<Matrix<T, C, R>>) = (random(length), random(length));
            let guarded = |items: &[Matrix<T, R, C>]| {
                [vec![T::TWO; shift], items.iter().flatten().copied().collect(), vec![T::TWO; 40]].concat()
            };
            let mut buffer = gpu.upload(&guarded(&a))?;
            let mut numbers = buffer.slice_mut(shift..);
            // SAFETY: the buffer holds `length` matrices from there on.
            let mut view =
                unsafe { numbers.transmute_mut::<Matrix<T, R, C>>(length) }.ok_or("the view does not fit")?;
            module.launch(entry, (InPlace, &gpu.upload(&b)?), &mut view)?;
            let expected: Vec<_> = a.iter().zip(&b).map(|(a, b)| a - b.transpose()).collect();
            assert!(
                gpu.download(&buffer)? == guarded(&expected),
                "{} with {length} items, {shift} numbers in",
                entry.symbol()
            );
        }
    }
    Ok(3 * LENGTHS.len())
}

pub fn check_limits(gpu: &Gpu, module: &Module) -> Outcome {
    let (entry, (a, b)) = (mix4x4::entry::<f32>(), (random(1001), random(1001)));
    let (mut out, ones) = (vec![Matrix4x4::ones(); 1001], vec![Matrix4x4::ones(); 1001]);
    assert!(matches!(module.launch(entry, (&a, &b[1..]), &mut out), Err(Error::Lengths(_))) && out == ones);

    let length = (1 << 32) / size_of::<Matrix4x4<f32>>() + a.len();
    let mut numbers = gpu.stream().alloc_zeros::<f32>(16 * length)?;
    // SAFETY: the buffer holds that many matrices.
    let mut large = unsafe { numbers.transmute_mut::<Matrix4x4<f32>>(length) }.ok_or("the view does not fit")?;
    gpu.stream().memcpy_dtod(&gpu.upload(&a)?, &mut large.slice_mut(length - a.len()..))?;
    let results = module.launch_new(entry, (&large, &large))?;
    assert!(
        gpu.download(&results.slice(length - a.len()..))? == a.iter().map(|a| a - a.transpose()).collect::<Vec<_>>()
    );
    assert!(gpu.download(&results.slice(..a.len()))? == vec![Matrix::zero(); a.len()]);

    // Take all the memory that can be had, in ever smaller pieces.
    let mut hoard = Vec::new();
    for bytes in [1 << 30, 1 << 24, 1 << 20] {
        // SAFETY: the buffers are never read.
        hoard.extend(std::iter::from_fn(|| unsafe { gpu.stream().alloc::<u8>(bytes) }.ok()));
    }
    let (many, mut many_out) = (a.repeat(1000), ones.repeat(1000));
    assert!(
        module.launch(entry, (&many, &many), &mut many_out) == Err(Error::OutOfMemory) && many_out == ones.repeat(1000)
    );
    drop(hoard);
    module.launch(entry, (&a, &b), &mut out)?;
    assert!(out[1000] == a[1000] - b[1000].transpose());
    Ok(())
}
