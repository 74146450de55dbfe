//! One launch, as data.

use super::error::Error;
use cudarc::driver::{CudaFunction, CudaStream, result};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

/// The bytes of each parameter. The driver copies as many as the function declares.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameters {
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

impl Parameters {
    pub fn of<V: Copy>(values: &[V]) -> Self {
        let mut parameters = Self::default();
        values.iter().for_each(|value| parameters.push(*value));
        parameters
    }

    pub fn push<V: Copy>(&mut self, value: V) {
        self.start();
        self.append(bytes_of(&value));
    }

    /// Starts a parameter, which `append` and `pad` then fill.
    pub fn start(&mut self) {
        self.starts.push(self.bytes.len());
    }

    pub fn append(&mut self, bytes: &[MaybeUninit<u8>]) {
        self.bytes.reserve(bytes.len());
        let room = &mut self.bytes.spare_capacity_mut()[..bytes.len()];
        room.copy_from_slice(bytes);
        // SAFETY: the assembly stands for code that gives any padding some value, so that launches can be compared.
        unsafe {
            std::arch::asm!("/* {} */", in(reg) room.as_mut_ptr(), options(nostack, preserves_flags));
            self.bytes.set_len(self.bytes.len() + bytes.len());
        }
    }

    /// Makes the size of the last parameter a multiple of `size`.
    pub fn pad(&mut self, size: usize) {
        let start = self.starts.last().copied().unwrap_or(0);
        self.bytes.resize(start + (self.bytes.len() - start).next_multiple_of(size), 0);
    }

    /// They are only read.
    pub fn pointers(&self) -> Vec<*mut c_void> {
        self.starts.iter().map(|&start| self.bytes[start..].as_ptr().cast_mut().cast()).collect()
    }
}

pub const fn bytes_of<V: ?Sized>(value: &V) -> &[MaybeUninit<u8>] {
    // SAFETY: those are the value's bytes, whatever they hold.
    unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of_val(value)) }
}

#[derive(Clone, Debug)]
pub struct Launch {
    pub function: Arc<CudaFunction>,
    pub blocks: u32,
    pub block: u32,
    /// Its dynamic shared memory.
    pub shared_bytes: u32,
    pub parameters: Parameters,
}

impl Launch {
    /// At least that many threads, in blocks of `block`.
    pub fn new(function: Arc<CudaFunction>, threads: usize, block: u32, parameters: Parameters) -> Result<Self, Error> {
        Ok(Self { function, blocks: blocks(threads, block)?, block, shared_bytes: 0, parameters })
    }

    /// # Safety
    /// The parameters and the size of a block are what the function expects, and the stream's context is current.
    pub unsafe fn start(&self, stream: &CudaStream) -> Result<(), Error> {
        let (function, pointers) = (self.function.cu_function(), &mut self.parameters.pointers());
        // SAFETY: the caller's promise.
        Ok(unsafe {
            result::launch_kernel(
                function,
                (self.blocks, 1, 1),
                (self.block, 1, 1),
                self.shared_bytes,
                stream.cu_stream(),
                pointers,
            )
        }?)
    }
}

/// A grid reaches 2³¹ blocks, which is more items than any GPU has bytes.
pub fn blocks(threads: usize, block: u32) -> Result<u32, Error> {
    u32::try_from(threads.div_ceil(block as usize)).map_err(|_| Error::OutOfMemory)
}
