//! A stand-in for NVIDIA's driver, with two GPUs that run nothing. A test can make one call of it run out of memory,
//! and see which calls were made.

#![allow(non_snake_case)]

use std::cell::{Cell, RefCell};

const OUT_OF_MEMORY: u32 = 2;

thread_local! {
    static FAILING: Cell<&'static str> = const { Cell::new("") };
    static CALLS: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
    static ALLOCATIONS: Cell<i32> = const { Cell::new(0) };
}

/// Returns how many allocations are alive.
#[unsafe(no_mangle)]
pub fn fail(call: &'static str) -> i32 {
    FAILING.set(call);
    ALLOCATIONS.get()
}

/// How often this thread has made that call.
#[unsafe(no_mangle)]
pub fn count(call: &'static str) -> i32 {
    CALLS.with_borrow(|calls| calls.iter().filter(|&&made| made == call).count() as i32)
}

macro_rules! calls {
    ($($name:ident($($parameter:ident: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name($($parameter: $type),*) -> u32 {
            CALLS.with_borrow_mut(|calls| calls.push(stringify!($name)));
            if FAILING.get() == stringify!($name) { OUT_OF_MEMORY } else { $body }
        }
    )*};
}

calls! {
    cuInit() { 0 }
    cuGetErrorString(_code: u32, text: &mut *const std::ffi::c_char) { *text = c"out of memory".as_ptr(); 0 }
    cuDeviceGet(device: &mut i32, index: i32) { *device = index; 0 }
    cuDeviceGetAttribute(value: &mut i32) { *value = 0; 0 }
    cuDevicePrimaryCtxRetain(context: &mut usize, device: i32) { *context = 1 + device as usize; 0 }
    cuDevicePrimaryCtxRelease_v2() { 0 }
    cuCtxGetCurrent(context: &mut usize) { *context = 0; 0 }
    cuCtxSetCurrent() { 0 }
    cuStreamSynchronize() { 0 }
    cuEventCreate(event: &mut usize) { *event = 1; 0 }
    cuEventRecord() { 0 }
    cuEventDestroy_v2() { 0 }
    cuMemAlloc_v2(address: &mut u64) { *address = 0x1000; ALLOCATIONS.set(ALLOCATIONS.get() + 1); 0 }
    cuMemFree_v2() { ALLOCATIONS.set(ALLOCATIONS.get() - 1); 0 }
    cuMemcpyHtoDAsync_v2() { 0 }
    cuModuleLoadData(module: &mut usize) { *module = 1; 0 }
    cuModuleGetFunction(function: &mut usize) { *function = 1; 0 }
    cuCtxSynchronize() { 0 }
    cuStreamCreate(stream: &mut usize) { *stream = 8 + count("cuStreamCreate") as usize; 0 }
    cuStreamDestroy_v2() { 0 }
    cuStreamWaitEvent() { 0 }
    cuLaunchKernel() { 0 }
    cuGraphCreate(graph: &mut usize) { *graph = 1; 0 }
    cuGraphAddKernelNode_v2() { 0 }
    cuGraphInstantiateWithFlags(graph: &mut usize) { *graph = 1; 0 }
    cuGraphExecKernelNodeSetParams_v2() { 0 }
    cuGraphLaunch() { 0 }
    cuGraphExecDestroy() { 0 }
    cuGraphDestroy() { 0 }
    cuModuleUnload() { 0 }
}
