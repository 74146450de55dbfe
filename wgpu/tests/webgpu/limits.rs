//! Work past a device's limits is split or refused, and the device goes on.

use crate::GPU;
use conformance_kernels::runs::{Tagged, exchanged, halvings, swapped};
use smallmatrix::batch::{Buffer, Device, InPlace, sum};
use smallmatrix::{Real, Vector, f16, formula, kernel, wgsl};
use smallmatrix_wgpu::{Error, WebGpu, wgpu};

/// With WebGPU's default limits and no features.
fn plain(limits: wgpu::Limits) -> WebGpu {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(
        adapter.request_device(&wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() }),
    )
    .unwrap();
    WebGpu::new(device, queue)
}

#[kernel]
fn doubled<T: Real>(x: T) -> T {
    x + x
}

#[kernel]
fn five<T: Real>(a: T, b: T, c: T, d: T, e: T) -> (T, T, T, T) {
    (a + e, b, c, d)
}

fn total(gpu: &WebGpu, x: &Buffer<f32, WebGpu>) -> Result<f32, Error> {
    let mut total = 0.0;
    gpu.run(doubled::entry(), (x,), sum(&mut total)).map(|()| total)
}

fn limit(outcome: Result<impl Sized, Error>) -> &'static str {
    if let Err(Error::Limit { name, .. }) = outcome { name } else { panic!("{:?}", outcome.err()) }
}

#[test]
fn more_than_65535_workgroups_run() {
    let (gpu, length) = (plain(Default::default()), 9_000_001);
    let mut x = gpu.buffer(length, 0.5_f32).unwrap();
    gpu.run(doubled::entry(), (InPlace,), &mut x).unwrap();
    assert!(gpu.download(&x).unwrap().iter().all(|&x| x == 1.0));
    assert_eq!(total(&gpu, &x), Ok(2.0 * length as f32));
}

#[test]
fn limits_are_named() {
    let gpu = plain(wgpu::Limits { max_storage_buffer_binding_size: 1 << 16, ..Default::default() });
    let (x, [a, b, c, d]) = ([1.0_f32; 3], &mut [[0.0; 3]; 4]);
    assert_eq!(
        limit(gpu.run(five::entry(), (&x, &x, &x, &x, &x), (a, b, c, d))),
        "max_storage_buffers_per_shader_stage"
    );
    assert_eq!(limit(total(&gpu, &gpu.upload(&vec![1.0; 1 << 15]).unwrap())), "max_storage_buffer_binding_size");
    assert_eq!(limit(gpu.buffer(1 << 40, 0.0_f32)), "max_buffer_size");
    assert_eq!(gpu.run(doubled::entry(), (InPlace,), &mut [1.0_f64]), Err(Error::NoDoubles));
    assert_eq!(total(&gpu, &GPU.upload(&x).unwrap()), Err(Error::OtherDevice));
    assert_eq!(total(&gpu, &gpu.upload(&x).unwrap()), Ok(6.0));
}

#[test]
fn what_wgsl_cannot_say_is_refused() {
    assert_eq!(GPU.run(doubled::entry(), (InPlace,), &mut [f16::ONE]), Err(Error::Kernel(wgsl::Error::Element)));
    assert_eq!(
        GPU.run(halvings::entry(), (&[1.0_f32],), &mut [(0.0, 0.0)]),
        Err(Error::Kernel(wgsl::Error::PlainRust { kernel: "halvings" }))
    );
    let outcome = GPU.run(swapped::entry(), (InPlace,), &mut [Tagged { value: [1.0_f32; 2], tag: 1 }]);
    assert_eq!(outcome, Err(Error::Kernel(wgsl::Error::Type { kernel: "swapped", name: "the result" })));
}

#[test]
fn a_lost_device_gives_errors() {
    for gpu in [WebGpu::open().unwrap(), plain(Default::default())] {
        let x = gpu.upload(&[1.0_f32]).unwrap();
        gpu.device_and_queue().0.destroy();
        assert!(total(&gpu, &x).is_err());
        assert!(gpu.download(&x).is_err() && gpu.upload(&[1.0]).is_err());
    }
}

#[test]
fn wgpus_buffers_go_both_ways() {
    use wgpu::BufferUsages as Usages;
    let (device, queue) = GPU.device_and_queue();
    let make = |usage| {
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 12, usage, mapped_at_creation: false })
    };
    let own = make(Usages::STORAGE | Usages::COPY_SRC | Usages::COPY_DST);
    assert_eq!(GPU.adopt::<f32>(own.clone(), 4).err(), Some(Error::Unfit));
    assert_eq!(GPU.adopt::<f32>(make(Usages::STORAGE), 1).err(), Some(Error::Unfit));
    let (mut x, mut total) = (GPU.adopt::<f32>(own, 2).unwrap(), Vector::zero());
    queue.write_buffer(x.as_wgpu(), 4, &3_f32.to_le_bytes());
    GPU.run(exchanged::entry(), (InPlace, &[Vector::ones(); 2], Vector::zero()), (&mut x, sum(&mut total))).unwrap();
    assert_eq!(GPU.download(&x).unwrap(), [1.0, 4.0]);
}

#[test]
fn a_long_loop_is_right_or_an_error() {
    #[kernel]
    #[formula]
    fn counted<T: Real>(end: T) -> T {
        let mut x = 0.0;
        while x < end {
            x += 1.0;
        }
        x
    }
    let mut x = [100_000.0_f32];
    let outcome = WebGpu::open().unwrap().run(counted::entry(), (InPlace,), &mut x);
    assert!(matches!(outcome, Ok(()) | Err(Error::CutShort)) && x == [100_000.0], "{outcome:?}, {x:?}");
}

#[test]
#[ignore = "needs a GPU with memory of its own, and takes all of that"]
fn a_full_device_gives_an_error_and_goes_on() {
    let (gpu, mut held) = (WebGpu::open().unwrap(), Vec::new());
    let failure = (0..500).find_map(|_| gpu.buffer(1 << 28, 1.0_f32).map(|buffer| held.push(buffer)).err());
    assert_eq!(failure, Some(Error::OutOfMemory), "after {} GiB", held.len());
    held.truncate(1);
    assert_eq!(total(&gpu, &held[0]), Ok(2_f32.powi(29)));
}
