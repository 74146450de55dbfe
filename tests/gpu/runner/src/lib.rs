//! Compares the GPU with the host, bit for bit.

pub mod batched;
pub mod devices;
pub mod launches;
mod newton;
pub mod operations;
mod particles;
pub mod runs;

use smallmatrix_cuda::{Build, BuildError};
use std::path::Path;

pub const SMS: [u32; 3] = [75, 80, 90];
pub const IS_REPRODUCIBLE: bool = cfg!(feature = "reproducible");

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The conformance kernels as PTX, with the same features as this program.
pub fn compile(sm: u32) -> Result<String, BuildError> {
    build("../kernels", sm).compile()
}

pub fn compile_batched(sm: u32) -> Result<String, BuildError> {
    let build = build("../batched", sm);
    if cfg!(feature = "every-size") { build.feature("every-size") } else { build }.compile()
}

pub fn build(directory: &str, sm: u32) -> Build {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let build = Build::new(here.join(directory)).sm(sm).target_directory(here.join("../../../target/ptx"));
    if IS_REPRODUCIBLE { build.feature("smallmatrix/reproducible") } else { build }
}
