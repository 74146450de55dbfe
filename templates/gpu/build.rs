fn main() -> Result<(), smallmatrix_cuda::BuildError> {
    smallmatrix_cuda::Build::new(".").embed("kernels")
}
