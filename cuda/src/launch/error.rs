//! What can go wrong on the way to a GPU.

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult;
use smallmatrix::batch::{LengthMismatch, RunError};
use std::fmt;

/// Why a GPU could not be used. `Debug` prints the same advice as `Display`, since `main` reports by it.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// NVIDIA's driver library is not installed.
    NoDriver,
    /// The driver finds no such GPU.
    NoGpu,
    /// The program was built without its GPU code, for this reason.
    NotBuilt(String),
    /// The PTX lacks the entry point with this name.
    NoEntryPoint(&'static str),
    /// The buffers differ in length. Nothing was launched.
    Lengths(LengthMismatch),
    /// The GPU has no room for a buffer. Nothing was launched.
    OutOfMemory,
    /// Any other error of the driver.
    Driver(DriverError),
    /// The PTX was built for another layout of an argument or of the result. Nothing was launched.
    #[non_exhaustive]
    Layout {
        /// The entry point's name.
        symbol: &'static str,
        /// The argument's position from 0, or `None` for the result.
        argument: Option<usize>,
        /// Its size in this program.
        host_bytes: usize,
        /// Its size in the PTX.
        gpu_bytes: usize,
    },
    /// An argument or the result holds a reference or a pointer. Nothing was launched.
    #[non_exhaustive]
    HoldsAddress {
        /// The entry point's name.
        symbol: &'static str,
        /// The argument's position from 0, or `None` for the result.
        argument: Option<usize>,
    },
    /// What the host would report too.
    Run(RunError),
    /// The kernel has no GPU code for this element type.
    #[non_exhaustive]
    NotBuiltFor {
        /// The kernel's name.
        kernel: &'static str,
        /// The element's.
        element: &'static str,
    },
    /// This program has the `reproducible` feature, and the PTX was built without it.
    NotReproducible,
    /// A buffer or a module belongs to another GPU, or to another context on it. Nothing was launched.
    #[non_exhaustive]
    OtherGpu {
        /// The index of its GPU.
        buffer: usize,
        /// That of the GPU which was to use it.
        launch: usize,
    },
    /// A kernel panicked. The driver then refuses all work on that GPU until the process ends.
    Panicked,
    /// The PTX lacks this batched operation, which is spelt as `batched_kernels!` takes it.
    NotListed(String),
    /// Memory that belongs to someone else cannot be viewed as items.
    #[non_exhaustive]
    View {
        /// What is wrong: `"device"`, `"type"`, `"shape"`, `"strides"`, `"address"`, `"order of fields"` or `"tensor"`.
        aspect: &'static str,
        /// What that is.
        found: String,
        /// What it would have to be.
        needed: String,
    },
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        Self::Run(error)
    }
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        match error.0 {
            CUresult::CUDA_ERROR_STUB_LIBRARY => Self::NoDriver,
            CUresult::CUDA_ERROR_NO_DEVICE | CUresult::CUDA_ERROR_INVALID_DEVICE => Self::NoGpu,
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Self::OutOfMemory,
            // Which of these a trap gives depends on the GPU.
            CUresult::CUDA_ERROR_LAUNCH_FAILED | CUresult::CUDA_ERROR_ILLEGAL_INSTRUCTION => Self::Panicked,
            _ => Self::Driver(error),
        }
    }
}

impl Error {
    /// The driver's code for an error that came from it.
    pub(super) const fn for_driver(&self) -> DriverError {
        match self {
            Self::Driver(error) => *error,
            Self::Panicked => DriverError(CUresult::CUDA_ERROR_LAUNCH_FAILED),
            _ => DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY),
        }
    }
}

impl From<LengthMismatch> for Error {
    fn from(mismatch: LengthMismatch) -> Self {
        Self::Lengths(mismatch)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |argument: &Option<usize>| argument.map_or("the result".into(), |k| format!("argument {}", k + 1));
        match self {
            Self::Layout { symbol, argument, host_bytes, gpu_bytes } => write!(
                formatter,
                "{} of `{symbol}` has one layout here ({host_bytes} bytes) and another in the PTX ({gpu_bytes} bytes); \
                 build the PTX again, from the same source and features",
                name(argument)
            ),
            Self::HoldsAddress { symbol, argument } => write!(
                formatter,
                "{} of `{symbol}` holds a reference or a pointer, which a GPU cannot follow; store an index",
                name(argument)
            ),
            Self::NoDriver => {
                write!(formatter, "NVIDIA's driver was not found; install one for CUDA 12 or later, or run on the CPU")
            }
            Self::NoGpu => {
                write!(formatter, "the driver finds no such GPU; check `nvidia-smi` and `CUDA_VISIBLE_DEVICES`")
            }
            Self::NotBuilt(reason) => {
                write!(formatter, "this program was built without GPU code: {reason}, and build again")
            }
            Self::NoEntryPoint(symbol) => write!(
                formatter,
                "the PTX has no `{symbol}`; load the PTX of the crate that defines this kernel, built from the same source"
            ),
            Self::Lengths(mismatch) => write!(formatter, "{mismatch}"),
            Self::Run(error) => write!(formatter, "{error}"),
            Self::NotBuiltFor { kernel, element } => write!(
                formatter,
                "`{kernel}` has no GPU code for `{element}`; list its element types, as in `#[kernel(gpu(f32, f64))]`"
            ),
            Self::NotReproducible => write!(
                formatter,
                "this program has smallmatrix's `reproducible` feature and the PTX does not; turn it on in the kernel crate's dependency"
            ),
            Self::OtherGpu { buffer, launch } => write!(
                formatter,
                "this belongs to a context on GPU {buffer}, and was given to another on GPU {launch}; download it, and upload it there"
            ),
            Self::Panicked => write!(
                formatter,
                "a kernel panicked on the GPU; run it on `Cpu` to see where, and restart the program to use the GPU again"
            ),
            Self::Driver(error @ DriverError(CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION)) => write!(
                formatter,
                "this PTX is too new for the driver; update the driver, or build with a lower `Build::sm` or an older Rust: {error}"
            ),
            Self::NotListed(operation) => write!(
                formatter,
                "the PTX has no `{operation}`; add it to `smallmatrix::batched_kernels! {{ .. }}` in the kernel crate"
            ),
            Self::View { aspect, found, needed } => {
                write!(formatter, "cannot view this memory as items: found the {aspect} {found}, and need {needed}")
            }
            Self::OutOfMemory => {
                write!(formatter, "the GPU is out of memory; free some buffers, or launch fewer items at a time")
            }
            Self::Driver(
                error @ DriverError(CUresult::CUDA_ERROR_INVALID_PTX | CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU),
            ) => {
                write!(
                    formatter,
                    "the driver cannot load this PTX; build it with a `Build::sm` no higher than the GPU's: {error}"
                )
            }
            Self::Driver(error) => write!(formatter, "the GPU's driver failed: {error}"),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
