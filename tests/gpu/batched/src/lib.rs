//! The batched operations that are compared with the host.

#![no_std]

smallmatrix::gpu_panic_handler!();

/// Gives the lists to a macro. Between them they have each size of team, and rows that do and do not fill 16 bytes.
#[macro_export]
macro_rules! cases {
    ($apply:ident) => {
        $apply! {
            product<f32, 1>, product<f32, 5, 18, 3>, product<f64, 20, 7, 32>, product<f16, 15>, product<bf16, 16>, product<Tf32, 9>,
            solve<f32, 10, 5>, solve<f64, 9, 32>, solve<f32, 17, 2>,
        }
        #[cfg(any(not(target_os = "cuda"), target_feature = "sm_80"))]
        $apply! {
            tensor_product<f16, 16>, tensor_product<bf16, 16>,
            tensor_product<f16, 32>, tensor_product<bf16, 32>, tensor_product<Tf32, 32>,
        }
        #[cfg(not(feature = "every-size"))]
        $apply! { product<f32, 32>, cholesky<f32, 18>, cholesky<f64, 9>, inverse<f32, 12>, solve<f32, 9> }
        #[cfg(feature = "every-size")]
        $crate::cases!($apply, 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
    };
    ($apply:ident, $($n:literal)*) => {$(
        $apply! { product<f32, $n>, cholesky<f32, $n>, inverse<f32, $n>, solve<f32, $n> }
        $apply! { product<f64, $n>, cholesky<f64, $n>, inverse<f64, $n>, solve<f64, $n> }
    )*};
}

use smallmatrix::batched_kernels;
cases!(batched_kernels);

/// Its uniform takes the parameters just past 4 KiB, which is allowed.
#[smallmatrix::kernel]
pub fn corner<T: smallmatrix::Real>(x: T, #[uniform] m: smallmatrix::Matrix<T, 32, 32>) -> T {
    x * m[(31, 31)]
}

#[cfg(feature = "oversized")]
#[smallmatrix::kernel(gpu(f64))]
pub fn oversized<T: smallmatrix::Real>(x: T, #[uniform] m: smallmatrix::Matrix<T, 24, 24>) -> T {
    x * m[(23, 23)]
}
