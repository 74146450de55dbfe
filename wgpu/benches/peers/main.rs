//! Times `WebGpu` beside WGSL that is written by hand, and checks both against the host. `gpu-benches` has the times on CUDA.

use bench_kernels::derivatives::splat_backward;
use bench_kernels::tracking::{Cov6, step};
use bench_kernels::{meshes::forces, product4, svd3};
use bench_mesh::particles::{Water, water};
use smallmatrix::batch::{Cpu, Device};
use smallmatrix::{Matrix, Quaternion, SmallMatrix, Vector, matrix, vector};
use smallmatrix_wgpu::wgpu::util::{BufferInitDescriptor, DeviceExt};
use smallmatrix_wgpu::{Error, WebGpu, wgpu};
use std::time::Instant;

const COUNT: usize = 15 << 18;
const RUNS: u32 = 20;

fn random<const R: usize, const C: usize>() -> Matrix<f32, R, C> {
    Matrix::from_fn(|_, _| 2.0 * fastrand::f32() - 1.0)
}

fn many<I>(item: impl FnMut() -> I) -> Vec<I> {
    std::iter::repeat_with(item).take(COUNT).collect()
}

/// The items are nothing but words, of which `W` is one or a part.
fn words<W, I>(items: &[I]) -> &[W] {
    // SAFETY: that is so for all items here.
    unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items) / size_of::<W>()) }
}

fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert!(
        found.len() == expected.len()
            && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance * (1.0 + b.abs()))
    );
}

/// The median of 21 rounds on the host's clock, after a second that brings the GPU to full speed.
fn milliseconds(gpu: &WebGpu, mut round: impl FnMut() -> Result<(), Error>) -> Result<f64, Error> {
    let mut time = || {
        let start = Instant::now();
        round()?;
        gpu.device_and_queue().0.poll(wgpu::PollType::wait_indefinitely()).map_err(|_| Error::Lost)?;
        Ok::<f64, Error>(1e3 * start.elapsed().as_secs_f64() / f64::from(RUNS))
    };
    let start = Instant::now();
    while start.elapsed().as_secs() < 1 {
        time()?;
    }
    let mut times = (0..21).map(|_| time()).collect::<Result<Vec<f64>, Error>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[10])
}

fn ours(gpu: &WebGpu, mut run: impl FnMut() -> Result<(), Error>) -> Result<f64, Error> {
    milliseconds(gpu, || gpu.group(|| (0..RUNS).try_for_each(|_| run())))
}

/// What one run leaves in the third buffer, and its time.
fn by_hand(gpu: &WebGpu, name: &str, threads: usize, contents: &[&[u8]]) -> Result<(Vec<f32>, f64), Error> {
    let ((device, queue), usage) = (
        gpu.device_and_queue(),
        wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST,
    );
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("by_hand.wgsl")),
        entry_point: Some(name),
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    let buffers = Vec::from_iter(
        contents
            .iter()
            .map(|contents| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })),
    );
    let entries = &Vec::from_iter(
        buffers
            .iter()
            .zip(0..)
            .map(|(buffer, binding)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }),
    );
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    let submit = |runs: u32| {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        (0..runs).for_each(|_| pass.dispatch_workgroups((threads / 128) as u32, 1, 1));
        drop(pass);
        queue.submit([encoder.finish()]);
        Ok(())
    };
    submit(1)?;
    Ok((gpu.download(&gpu.adopt(buffers[2].clone(), contents[2].len() / 4)?)?, milliseconds(gpu, || submit(RUNS))?))
}

fn main() -> Result<(), Error> {
    fastrand::seed(1);
    let (gpu, m) = (&WebGpu::open()?, random::<3, 3>());
    let (start, mut factors) = (Instant::now(), [svd3(Matrix::zero())]);
    gpu.run(svd3::entry(), (&[m],), &mut factors)?;
    println!(
        "{gpu:?}: the first 3x3 SVD takes {:.2?}\n\n| Kernel | Items | ms | By hand |\n|---|---|---|---|",
        start.elapsed()
    );
    assert_close(factors[0].1.as_slice(), svd3(m).1.as_slice(), 1e-5);

    macro_rules! row {
        ($name:literal, $threads:expr, $kernel:ident($first:expr, $second:expr $(, $uniform:expr)*)) => {{
            let (first, second) = (many($first), many($second));
            let expected = Vec::from_iter(first.iter().zip(&second).map(|(&a, &b)| $kernel(a, b $(, $uniform)*)));
            let (a, b, mut results) = (gpu.upload(&first)?, gpu.upload(&second)?, gpu.buffer(COUNT, expected[0])?);
            let time = ours(gpu, || gpu.run($kernel::entry(), (&a, &b $(, $uniform)*), &mut results))?;
            let (theirs, their_time) = by_hand(gpu, $name, $threads, &[words(&first), words(&second), &vec![0; size_of_val(&expected[..])]])?;
            println!("| {} | {COUNT} | {time:.3} | {their_time:.3} |", $name);
            assert_close(words(&gpu.download(&results)?), words(&expected), 1e-4);
            assert_close(&theirs, words(&expected), 1e-4);
        }};
    }
    row!("product", 2 * COUNT, product4(random::<4, 4>, random));
    let filter = || (random::<6, 1>(), Cov6::from_matrix(random() + Matrix::<f32, 6, 6>::identity() * 7.0));
    row!("kalman", COUNT, step(filter, random, 0.1, [0.01, 0.02, 0.3], vector![0.5, 0.6, 0.7]));
    let splat = || (Quaternion::rotation_about(1.0, random()), random(), random::<3, 1>() + vector![0.0, 0.0, 4.0]);
    row!(
        "splat",
        COUNT,
        splat_backward(splat, random, vector![2.0, 3.0], matrix![1.0, 0.0, 0.0; 0.0, 0.8, -0.6; 0.0, 0.6, 0.8])
    );

    let (corners, mut x, elements) = bench_mesh::cube(100, false);
    x.iter_mut().for_each(|node| *node += random() * 0.1);
    let mut expected = vec![Vector::zero(); x.len()];
    let (theirs, their_time) = by_hand(
        gpu,
        "forces",
        elements.len(),
        &[words(&x), words(&elements), words(&expected), words(corners.as_slice())],
    )?;
    let mut totals = gpu.upload(&expected)?;
    forces::run(corners.gather(&x), &elements, 1.0, 4.0, corners.scatter_add(&mut expected))?;
    let (count, corners, x, elements) =
        (elements.len(), gpu.upload_indices(&corners)?, gpu.upload(&x)?, gpu.upload(&elements)?);
    let run = |totals: &mut _| {
        gpu.run(forces::entry(), (corners.gather(&x), &elements, 1.0, 4.0), corners.scatter_add(totals))
    };
    run(&mut *totals)?;
    assert_close(words(&gpu.download(&totals)?), words(&expected), 1e-3);
    assert_close(
        &Vec::from_iter(theirs.iter().map(|steps| steps.to_bits() as i32 as f32 / 65536.0)),
        words(&expected),
        1e-3,
    );
    println!("| forces | {count} | {:.3} | {their_time:.3} |", ours(gpu, || run(&mut *totals))?);

    let motion = water(1_000_000);
    let (mut fluid, mut host) = (Water::new(gpu, &motion)?, Water::new(&Cpu, &motion)?);
    let times = [ours(gpu, || fluid.step(gpu))?, ours(gpu, || fluid.search(gpu))?];
    println!("| a fluid step; its pairs alone | 1000000 | {times:.3?} | |");
    host.step(&Cpu)?;
    assert!(
        gpu.download(&fluid.pushes)?
            .iter()
            .zip(&host.pushes)
            .all(|(a, &b)| a.distance(b) < 0.01 * (1.0 + b.magnitude()))
    );
    Ok(())
}
