//! Why a call failed.

use smallmatrix::batch::RunError;
use smallmatrix::wgsl;
use std::fmt;

/// Why a call of a [`WebGpu`](crate::WebGpu) failed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// No adapter was found, or it gave no device.
    NoAdapter(String),
    /// The device is lost, and so are its buffers.
    Lost,
    /// A software adapter has ended a loop early, so its buffers cannot be trusted.
    CutShort,
    /// The device has no room.
    OutOfMemory,
    /// The kernel needs `f64`, which the device lacks.
    NoDoubles,
    /// The work is past one of the device's limits.
    Limit {
        /// Its name in `wgpu::Limits`.
        name: &'static str,
        /// What the work needs.
        needed: u64,
        /// What the device has.
        allowed: u64,
    },
    /// A buffer is another `WebGpu`'s.
    OtherDevice,
    /// A buffer of wgpu's is too short, or lacks a usage.
    Unfit,
    /// The kernel cannot be written as WGSL.
    Kernel(wgsl::Error),
    /// The sources or the sink are wrong.
    Run(RunError),
    /// wgpu has refused, and says why.
    Refused(String),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoAdapter(cause) => {
                write!(formatter, "no GPU was found ({cause}); install a Vulkan driver, or run on the CPU")
            }
            Self::Lost => write!(formatter, "the device is lost; open another, and upload again"),
            Self::CutShort => write!(
                formatter,
                "this software adapter has ended a loop after 65,535 steps; run on a GPU, or on `Threads`"
            ),
            Self::OutOfMemory => {
                write!(formatter, "the GPU has no room for this; free some buffers, or use fewer items")
            }
            Self::NoDoubles => {
                write!(formatter, "this device has no `f64`; use `f32`, or a device with wgpu's `SHADER_F64`")
            }
            Self::Limit { name, needed, allowed } => {
                write!(formatter, "this needs {needed} of `{name}`, and the device has {allowed}; split the work")
            }
            Self::OtherDevice => write!(formatter, "a buffer is another device's; upload it to this one"),
            Self::Unfit => write!(
                formatter,
                "the buffer must have room for its items, and the usages `STORAGE`, `COPY_SRC` and `COPY_DST`"
            ),
            Self::Kernel(cause) => cause.fmt(formatter),
            Self::Run(cause) => cause.fmt(formatter),
            Self::Refused(cause) => write!(formatter, "wgpu has refused: {cause}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<RunError> for Error {
    fn from(cause: RunError) -> Self {
        Self::Run(cause)
    }
}

impl From<wgsl::Error> for Error {
    fn from(cause: wgsl::Error) -> Self {
        Self::Kernel(cause)
    }
}

impl From<wgpu::Error> for Error {
    fn from(cause: wgpu::Error) -> Self {
        if let wgpu::Error::OutOfMemory { .. } = cause { Self::OutOfMemory } else { Self::Refused(cause.to_string()) }
    }
}
