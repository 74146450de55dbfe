//! The operations from 9x9 to 32x32, and kernels that give each thread a whole matrix.

#![no_std]

use smallmatrix::{Matrix, Real, kernel};

smallmatrix::gpu_panic_handler!();

macro_rules! at_sizes {
    ($($n:literal)*) => { smallmatrix::batched_kernels! { $(product<f32, $n>, cholesky<f32, $n>, solve<f32, $n>, inverse<f32, $n>,)* } };
}

at_sizes!(9 12 15 16 24 32);

macro_rules! wide {
    ($($n:literal)*) => { smallmatrix::batched_kernels! { $(product<f64, $n>,)* } };
}

wide!(9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);

macro_rules! narrow {
    ($($t:ident)*) => {
        smallmatrix::batched_kernels! { $(product<$t, 16>, product<$t, 32>, tensor_product<$t, 32>,)* }
    };
}

narrow!(f16 bf16 Tf32);
smallmatrix::batched_kernels! { tensor_product<f16, 16>, tensor_product<bf16, 16> }

macro_rules! by_one_thread {
    ($($n:literal $product:ident $cholesky:ident)*) => {$(
        #[kernel]
        pub fn $product<T: Real>(a: Matrix<T, $n, $n>, b: Matrix<T, $n, $n>) -> Matrix<T, $n, $n> {
            a * b
        }

        #[kernel]
        pub fn $cholesky<T: Real>(a: Matrix<T, $n, $n>) -> Matrix<T, $n, $n> {
            a.cholesky_lower()
        }
    )*};
}

by_one_thread!(9 product9 cholesky9 12 product12 cholesky12);
