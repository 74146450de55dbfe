//! Compiles this crate's kernels for the GPU.

fn main() -> Result<(), smallmatrix_cuda::BuildError> {
    smallmatrix_cuda::Build::new(".").target_directory("../../target/ptx").embed("kernels")
}
