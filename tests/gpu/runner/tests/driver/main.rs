//! The host's checks and errors, on a stand-in for the driver.

#![cfg(target_os = "linux")]

use smallmatrix::batch::Device;
use smallmatrix::{Matrix, Matrix3x3, Matrix3x4, Vector};
use smallmatrix_cuda::cudarc::driver::{DevicePtr, DeviceSlice, sys};
use smallmatrix_cuda::dlpark::ffi::{DLDevice, DLDeviceType, DLManagedTensor, DLTensor};
use smallmatrix_cuda::dlpark::{DlpackElement, Managed};
use smallmatrix_cuda::{Error, Gpu, InPlace};
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: i32) -> *mut c_void;
}

/// Once a library of the driver's name is loaded, cudarc finds that one.
fn open(index: usize) -> Gpu {
    static LOADED: std::sync::Once = std::sync::Once::new();
    LOADED.call_once(|| {
        const PATH: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/mock_driver.so\0");
        let mut rustc = std::process::Command::new("rustc");
        rustc.args([
            "--edition=2024",
            "--crate-type=cdylib",
            "-Clink-arg=-Wl,-soname,libcuda.so",
            "tests/driver/mock.rs",
        ]);
        assert!(rustc.args(["-o", PATH.trim_end_matches('\0')]).status().unwrap().success());
        // SAFETY: the path ends in a zero.
        assert!(!unsafe { dlopen(PATH.as_ptr().cast(), 2) }.is_null());
    });
    Gpu::open(index).unwrap()
}

fn fail(call: &'static str) -> i32 {
    // SAFETY: this is the function's type, and one compiler built both sides.
    unsafe { sys::culib().get::<fn(&'static str) -> i32>(b"fail").unwrap()(call) }
}

fn count(call: &'static str) -> i32 {
    // SAFETY: as above.
    unsafe { sys::culib().get::<fn(&'static str) -> i32>(b"count").unwrap()(call) }
}

const PTX: &str =
    ".entry smallmatrix_fill() {}\n.entry smallmatrix_copy() {}\n.entry smallmatrix_product_f64_9_9_9() {}\n";

fn aspect<T: std::fmt::Debug>(view: Result<T, Error>) -> &'static str {
    match view.unwrap_err() {
        Error::View { aspect, .. } => aspect,
        other => panic!("{other}"),
    }
}

#[test]
fn only_a_missing_function_is_blamed_on_the_ptx() {
    let gpu = open(0);
    let (module, mut buffer) = (gpu.load(PTX).unwrap(), gpu.upload(&[Matrix::<f32, 9, 9>::zero()]).unwrap());
    assert_eq!(module.batched_product(InPlace, InPlace, &mut buffer), Err(Error::NotListed("product<f32, 9>".into())));
    let mut buffer = gpu.upload(&[Matrix::<f64, 9, 9>::zero()]).unwrap();
    fail("cuModuleGetFunction");
    assert_eq!(module.batched_product(InPlace, InPlace, &mut buffer), Err(Error::OutOfMemory));
}

#[test]
fn a_group_that_repeats_is_one_graph_and_sees_a_changed_value() {
    let module = open(0).load(PTX).unwrap();
    let (mut a, mut b) = (module.upload(&[0.0; 9]).unwrap(), module.upload(&[0.0; 9]).unwrap());
    for value in [1.0, 1.0, 1.0, 2.0] {
        module.group(|| module.fill(&mut a, value).and_then(|()| module.copy(&a, &mut b))).unwrap();
    }
    let calls = [
        "cuModuleGetFunction",
        "cuLaunchKernel",
        "cuGraphCreate",
        "cuGraphLaunch",
        "cuGraphExecKernelNodeSetParams_v2",
    ];
    assert_eq!(calls.map(count), [2, 2, 1, 3, 1]);
}

#[test]
fn a_buffer_of_another_gpu_is_refused() {
    let (module, other) = (open(0).load(PTX).unwrap(), open(1).load(PTX).unwrap());
    let (mut ours, mut cudarcs) = (other.upload(&[0.0]).unwrap(), other.gpu().upload(&[0.0]).unwrap());
    for error in
        [module.fill(&mut ours, 1.0).err(), module.fill(&mut cudarcs, 1.0).err(), module.gpu().download(&cudarcs).err()]
    {
        assert!(matches!(error, Some(Error::OtherGpu { buffer: 1, launch: 0, .. })), "{error:?}");
    }
    assert_eq!(count("cuLaunchKernel"), 0);
}

#[test]
fn a_buffer_of_another_stream_is_waited_for_and_then_waits() {
    let module = open(0).load(PTX).unwrap();
    let side = module.on(&open(0).stream().context().new_stream().unwrap().into()).unwrap();
    let mut buffer = module.upload(&[0.0]).unwrap();
    let before = count("cuStreamWaitEvent");
    module.fill(&mut buffer, 1.0).unwrap();
    assert_eq!(count("cuStreamWaitEvent"), before);
    side.fill(&mut buffer, 1.0).unwrap();
    assert_eq!(count("cuStreamWaitEvent"), before + 2);
}

#[test]
fn the_drivers_errors_get_advice() {
    use sys::CUresult::*;
    let _loaded = open(0);
    let advice = |code| Error::from(smallmatrix_cuda::cudarc::driver::DriverError(code)).to_string();
    assert!(advice(CUDA_ERROR_UNSUPPORTED_PTX_VERSION).contains("update the driver"));
    assert!(advice(CUDA_ERROR_LAUNCH_FAILED).contains("panicked"));
}

#[test]
fn an_event_that_cannot_be_made_is_an_error_and_leaks_nothing() {
    let gpu = open(0);
    fail("cuEventCreate");
    assert_eq!(gpu.upload(&[1.0_f32]).unwrap_err(), Error::OutOfMemory);
    assert_eq!(fail(""), 0);
}

#[test]
fn batched_operations_name_the_buffer_of_the_wrong_length() {
    let (module, a) = (open(0).load("").unwrap(), [Matrix::<f32, 9, 9>::zero(); 2]);
    let mut out = a;
    let error = module.batched_solve(&a[..], &a[1..], &mut out[..], &mut [true; 2][..]).unwrap_err();
    assert!(error.to_string().contains("`b`"), "{error}");
    let error = module.batched_inverse(&a[..], &mut out[..], &mut [true; 3][..]).unwrap_err();
    assert!(error.to_string().contains("`valid`"), "{error}");
}

#[test]
fn flat_buffers_are_viewed_in_place() {
    let (gpu, other) = (open(0), open(1));
    let numbers = gpu.upload(&[0.0_f32; 91]).unwrap();
    let part = numbers.slice(1..);
    let view = gpu.view::<Matrix3x3<f32>>(&part).unwrap();
    assert_eq!((view.len(), view.device_ptr(gpu.stream()).0), (10, 0x1004));
    assert_eq!(aspect(gpu.view::<Matrix3x3<f32>>(&numbers)), "shape");
    assert_eq!(aspect(other.view::<f32>(&numbers)), "device");
    assert!(gpu.load("").unwrap().on(&other).is_err() && gpu.load("").unwrap().on(&open(0)).is_ok());
}

#[test]
fn tensors_are_checked() {
    let gpu = open(0);
    let view = |shape: &[i64], strides: &[i64], change: fn(&mut DLTensor)| {
        let mut dl_tensor = DLTensor {
            data: 0x1000 as _,
            device: DLDevice { device_type: DLDeviceType::CUDA, device_id: 0 },
            ndim: shape.len() as i32,
            dtype: f32::DTYPE,
            shape: shape.as_ptr().cast_mut(),
            strides: strides.as_ptr().cast_mut(),
            byte_offset: 8,
        };
        change(&mut dl_tensor);
        let mut tensor = DLManagedTensor { dl_tensor, manager_ctx: std::ptr::null_mut(), deleter: None };
        // SAFETY: the description outlives its handle, and nothing reads the memory.
        unsafe {
            let tensor = Managed::from_raw(&raw mut tensor).unwrap();
            assert!(shape.len() < 2 || shape[1..] != [3, 4] || gpu.view_tensor::<Vector<f32, 3>>(&tensor).is_err());
            gpu.view_tensor::<Matrix3x4<f32>>(&tensor).map(|view| (view.len(), view.device_ptr(gpu.stream()).0))
        }
    };
    assert_eq!(view(&[5, 3, 4], &[12, 4, 1], |_| ()), Ok((5, 0x1008)));
    assert_eq!(view(&[2, 1, 5, 12], &[60, 7, 12, 1], |_| ()), Ok((10, 0x1008)));
    assert_eq!(view(&[0, 3, 4], &[1, 1, 1], |_| ()), Ok((0, 0x1008)));
    assert_eq!(aspect(view(&[5, 4, 3], &[12, 3, 1], |_| ())), "shape");
    assert_eq!(aspect(view(&[5, 3, 4], &[12, 1, 3], |_| ())), "strides");
    assert_eq!(aspect(view(&[5, 12], &[12, 1], |tensor| tensor.dtype = f64::DTYPE)), "type");
    assert_eq!(aspect(view(&[5, 12], &[12, 1], |tensor| tensor.byte_offset = 2)), "address");
    assert_eq!(aspect(view(&[5, 12], &[12, 1], |tensor| tensor.device.device_id = 1)), "device");
    assert_eq!(aspect(view(&[5, 12], &[12, 1], |tensor| tensor.device.device_type = DLDeviceType::CPU)), "device");
}
