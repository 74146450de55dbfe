//! Declares the GPU's operations on matrices that several threads share.

use super::WARP_THREADS;
use crate::Element;

/// How many threads share a matrix with these sizes: as few as can hold it, since each repeats the work on pivots.
#[must_use]
pub const fn team_size<T: Element>(operation: &str, [rows, inner, columns]: [usize; 3]) -> usize {
    // Elimination waits on each pivot, so it needs many warps at once, and therefore few registers.
    let max_bytes = if matches!(operation.as_bytes(), b"solve" | b"inverse") { 160 } else { 320 };
    let size = if rows < inner { inner } else { rows };
    let (size, mut team) = (if size < columns { columns } else { size }, 4);
    // With one row each, a product's threads would read a number from shared memory for every multiplication.
    let largest = if matches!(operation.as_bytes(), b"product") { WARP_THREADS / 2 } else { WARP_THREADS };
    while team < largest && size.div_ceil(team) * size * size_of::<T::Wide>() > max_bytes {
        team *= 2;
    }
    team
}

/// In a kernel crate, builds GPU code for batches of matrices up to 32x32, in which several threads share each one.
/// `smallmatrix-cuda` launches it with `Module::batched_product` and its kin. On a CPU it only checks the list.
///
/// ```
/// smallmatrix::batched_kernels! {
///     product<f32, 16>,
///     product<f64, 12, 9, 15>, // 12x9 times 9x15
///     cholesky<f32, 24>,
///     inverse<f64, 9>,
///     solve<f32, 32>,
///     solve<f32, 32, 4>,       // with four right-hand sides
///     tensor_product<f16, 16>,
/// }
/// ```
///
/// | Operation | Elements | Sizes |
/// |---|---|---|
/// | `product` | `f32`, `f64`, `f16`, `bf16`, `Tf32` | 1 to 32 |
/// | `cholesky`, `inverse`, `solve` | `f32`, `f64` | 9 to 32, with 1 to 32 right-hand sides |
/// | `tensor_product` | `f16`, `bf16`, `Tf32` | 32, and 16 except in `Tf32`; from sm_80 on |
///
/// Sizes are plain decimal numbers. List each operation once in all the crates that make up one PTX module.
#[macro_export]
macro_rules! batched_kernels {
    ($($operation:ident<$number:ident, $($size:literal),+>),* $(,)?) => {
        $(const _: () = { $crate::__batched_kernel!($operation $number $($size)+); };)*
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __batched_kernel {
    (product $number:ident $n:literal) => { $crate::__batched_kernel!(product $number $n $n $n) };
    (product $number:ident $r:literal $k:literal $c:literal) => {
        ::core::assert!(::core::matches!([$r, $k, $c], [1..=32, 1..=32, 1..=32]), "a batched product has sizes from 1 to 32");
        $crate::__private::gpu_batched!(product $number $crate::__batched_kernel!(@type $number), $r $k $c);
    };
    (tensor_product Tf32 16) => { ::core::compile_error!("tensor cores are no faster for 16x16 `Tf32`; use `product`") };
    (tensor_product $number:ident $n:literal) => {
        ::core::assert!(::core::matches!($n, 16 | 32), "a product on tensor cores is 16x16 or 32x32");
        $crate::__batched_kernel!(@narrow $number);
        $crate::__private::gpu_batched!(tensor_product $number $crate::__batched_kernel!(@type $number), $n $n $n);
    };
    (cholesky $number:ident $n:literal) => { $crate::__batched_kernel!(@factor cholesky $number $n $n) };
    (inverse $number:ident $n:literal) => { $crate::__batched_kernel!(@factor inverse $number $n $n) };
    (solve $number:ident $n:literal) => { $crate::__batched_kernel!(@factor solve $number $n 1) };
    (solve $number:ident $n:literal $sides:literal) => { $crate::__batched_kernel!(@factor solve $number $n $sides) };
    (@factor $operation:ident $number:ident $n:literal $sides:literal) => {
        ::core::assert!(
            ::core::matches!([$n, $sides], [9..=32, 1..=32]),
            "a batched factorisation is from 9x9 to 32x32, with up to 32 right-hand sides; up to 8x8, write a `#[kernel]`"
        );
        $crate::__private::gpu_batched!($operation $number $crate::__batched_kernel!(@wide $number), $n $n $sides);
    };
    (@wide f32) => { $crate::__private::f32 };
    (@wide f64) => { $crate::__private::f64 };
    (@wide $other:ident) => { ::core::compile_error!("a batched factorisation takes `f32` or `f64`") };
    (@narrow f32) => { ::core::compile_error!("tensor cores take `f16`, `bf16` or `Tf32`") };
    (@narrow f64) => { $crate::__batched_kernel!(@narrow f32) };
    (@narrow $other:ident) => {};
    (@type f16) => { $crate::f16 };
    (@type bf16) => { $crate::bf16 };
    (@type Tf32) => { $crate::Tf32 };
    (@type f32) => { $crate::__private::f32 };
    (@type f64) => { $crate::__private::f64 };
    (@type $other:ident) => { ::core::compile_error!("write the element as `f32`, `f64`, `f16`, `bf16` or `Tf32`") };
    ($($other:tt)*) => {
        ::core::compile_error!(
            "expected `product<T, N>`, `product<T, R, K, C>`, `cholesky<T, N>`, `inverse<T, N>`, `solve<T, N>`, \
             `solve<T, N, K>` or `tensor_product<T, N>`"
        )
    };
}

/// Expands to the entry point of a batched operation on a GPU.
#[cfg(not(target_arch = "nvptx64"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __gpu_batched {
    ($operation:ident $name:ident $number:ty, $($size:literal)*) => {
        let _: $number;
    };
}
