//! Compiles this crate's library for Hopper.

fn main() -> Result<(), smallmatrix_cuda::BuildError> {
    // Clippy needs no PTX, and this takes long.
    if cfg!(clippy) {
        return Ok(());
    }
    smallmatrix_cuda::Build::new(".").sm(90).target_directory("../../target/ptx").embed("kernels")
}
