//! Inputs and clocks for the GPU's benchmarks.

use smallmatrix::{Matrix, Real};
use smallmatrix_cuda::cudarc::driver::CudaSlice;
use smallmatrix_cuda::cudarc::driver::sys::CUevent_flags::CU_EVENT_DEFAULT;
use smallmatrix_cuda::{Error, Gpu};

/// The inputs repeat with this period, which is prime and far larger than a block.
pub const DISTINCT: usize = 100_003;

pub fn random<T: Real, const R: usize, const C: usize>() -> Matrix<T, R, C> {
    Matrix::from_fn(|_, _| T::from_f64(2.0 * fastrand::f64() - 1.0))
}

/// The distinct items, and a device buffer that repeats them.
pub fn input<I: Copy>(gpu: &Gpu, count: usize, item: impl FnMut() -> I) -> Result<(Vec<I>, CudaSlice<I>), Error> {
    let items: Vec<I> = std::iter::repeat_with(item).take(DISTINCT).collect();
    let buffer = gpu.upload(&items.repeat(count.div_ceil(DISTINCT))[..count])?;
    Ok((items, buffer))
}

/// The median of 21 runs. They are all queued before any is waited for.
pub fn milliseconds(gpu: &Gpu, mut work: impl FnMut() -> Result<(), Error>) -> Result<f64, Error> {
    let mut marks = Vec::new();
    for _ in 0..25 {
        work()?;
        marks.push(gpu.stream().record_event(Some(CU_EVENT_DEFAULT))?);
    }
    let mut times = marks[3..].windows(2).map(|pair| pair[0].elapsed_ms(&pair[1])).collect::<Result<Vec<f32>, _>>()?;
    times.sort_by(f32::total_cmp);
    Ok(times[times.len() / 2].into())
}

/// Prints and returns the GB/s of a device copy of 1 GiB.
pub fn copy_bandwidth(gpu: &Gpu) -> Result<f64, Error> {
    let (from, mut to) = (input(gpu, 1 << 24, random::<f32, 4, 4>)?.1, input(gpu, 1 << 24, random::<f32, 4, 4>)?.1);
    let copy =
        (2 * from.num_bytes()) as f64 / milliseconds(gpu, || Ok(gpu.stream().memcpy_dtod(&from, &mut to)?))? / 1e6;
    println!("{}: a device copy moves {copy:.0} GB/s\n", gpu.name()?);
    Ok(copy)
}
