//! The instructions of each architecture, behind traits that know nothing of elements or algorithms.

mod float;
mod level;
// Which operations on registers are used depends on the target.
#[allow(dead_code)]
mod register;
pub mod rounding;
mod tf32;
mod tiers;
mod transpose;

#[cfg(not(target_arch = "nvptx64"))]
mod host;
#[cfg(target_arch = "nvptx64")]
pub mod nvptx;
#[cfg(not(target_arch = "nvptx64"))]
pub use host::{fail, keep_rolled, out_of_line};
#[cfg(target_arch = "nvptx64")]
pub use nvptx::{fail, keep_rolled, out_of_line};

#[cfg(all(target_arch = "aarch64", target_feature = "neon", not(feature = "portable")))]
mod aarch64;
#[cfg(any(
    feature = "portable",
    not(any(
        all(target_arch = "x86_64", target_feature = "sse2"),
        all(target_arch = "aarch64", target_feature = "neon"),
        all(target_arch = "wasm32", target_feature = "simd128")
    ))
))]
mod portable;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128", not(feature = "portable")))]
mod wasm32;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(feature = "portable")))]
mod x86;

pub use float::{FUSES, HAS_FUSED, Math, Primitive, ViaSingle};
pub use level::{Job, Level, on_registers};
pub use register::{Lanes, MAX_WIDTH, Register};
pub use tf32::Tf32;
pub use tiers::Tiers;
pub use transpose::Words;

/// The dynamic shared memory of a GPU's launch whose items may fail: 16 bytes for each thread, and an odd rest as a mark.
pub const WATCHED_BYTES: u32 = 2048 + 13;
