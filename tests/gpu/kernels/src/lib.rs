//! Every operation, built for both the host and the GPU so that they can be compared.

#![no_std]
#![cfg_attr(target_os = "cuda", feature(abi_ptx))]

mod algebra;
mod edges;
mod functors;
pub mod newton;
pub mod particles;
pub mod runs;
pub mod staging;
mod tape;

use algebra::*;
use edges::edges;
use functors::*;
use smallmatrix::{Array, Complex, Quaternion, Tf32, bf16, f16};
pub use tape::{Number, Tape};

/// What a case takes, and when the GPU must give the host's bits.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Any bit patterns; always.
    Functor,
    /// Any bit patterns; with `reproducible`, since it sums products.
    Product,
    /// Mostly ordinary numbers; with `reproducible`.
    Algebra,
    /// Like `Algebra`, but slow to compile and the same for every SM, so built for sm_90 alone.
    Large,
}

pub trait Visitor {
    fn visit<T: Number>(&mut self, symbol: &str, kind: Kind, function: fn(&mut Tape<T>));
}

macro_rules! cases {
    ($($kind:ident $name:ident for $numbers:tt $function:expr;)*) => {
        pub fn visit_all(visitor: &mut impl Visitor) {
            $(cases!(@visit visitor $kind $name $numbers $function);)*
        }
        $(cases!(@entries $kind $name $numbers $function);)*
    };
    (@visit $visitor:ident $kind:ident $name:ident [$($number:ident)*] $function:expr) => {$({
        type T = $number;
        $visitor.visit::<T>(concat!(stringify!($name), "_", stringify!($number)), Kind::$kind, $function);
    })*};
    (@entries Large $($case:tt)*) => {
        #[cfg(target_feature = "sm_90")]
        cases!(@entries Algebra $($case)*);
    };
    (@entries $kind:ident $name:ident [$($number:ident)*] $function:expr) => {$(
        #[cfg(target_os = "cuda")]
        const _: () = {
            type T = $number;

            #[unsafe(export_name = concat!(stringify!($name), "_", stringify!($number)))]
            unsafe extern "ptx-kernel" fn entry(input: *const T, reads: usize, output: *mut T, writes: usize) {
                let k = smallmatrix::device::thread_index();
                // SAFETY: the runner gives each thread that many numbers of each buffer.
                $function(&mut unsafe { Tape::new(input.add(k * reads), output.add(k * writes)) });
            }
        };
    )*};
}

cases! {
    Functor scalar for [f16 bf16 Tf32 f32 f64] real::<T, T>;
    Functor array1 for [f16 bf16 Tf32 f32 f64] real_array::<T, 1>;
    Functor array2 for [f16 bf16 Tf32 f32 f64] real_array::<T, 2>;
    Functor array5 for [f16 bf16 Tf32 f32 f64] real_array::<T, 5>;
    Functor array8 for [f16 bf16 Tf32 f32 f64] real_array::<T, 8>;
    Functor packed for [f16 bf16] packed::<T>;
    Functor scalar for [i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize] integer::<T, T>;
    Functor array3 for [i8 i16 i32 i64 u8 u16 u32 u64] integer::<T, Array<T, 3>>;
    Functor array4 for [i8 i16 i32 i64 u8 u16 u32 u64] integer::<T, Array<T, 4>>;
    Functor bits for [u8] bits;
    Functor casts for [f16 bf16 Tf32 f32 f64] casts::<T>;
    Functor complex for [f16 bf16 Tf32 f32 f64] complex::<T>;
    Functor quaternion for [f16 bf16 Tf32 f32 f64] compound::<T, Quaternion<T>>;
    Product quaternion_products for [f16 bf16 Tf32 f32 f64] quotients::<T, Quaternion<T>>;
    Product elementary for [f16 f32 f64] elementary::<T>;
    Algebra dense2 for [f16 bf16 Tf32 f32 f64] dense::<T, T, 2>;
    Algebra dense3 for [f16 bf16 Tf32 f32 f64] dense::<T, T, 3>;
    Algebra dense4 for [f16 bf16 Tf32 f32 f64] dense::<T, T, 4>;
    Large dense6 for [f32 f64] dense::<T, T, 6>;
    Large dense8 for [f32] dense::<T, T, 8>;
    Algebra complex_dense3 for [f16 f32] dense::<T, Complex<T>, 3>;
    Algebra geometry for [f16] geometry::<T>;
    Large geometry for [f32 f64] geometry::<T>;
    Large everyday for [f32] everyday::<T>;
    Large solvers2 for [f32 f64] solvers::<T, T, 2>;
    Algebra solvers3 for [f16] solvers::<T, T, 3>;
    Large solvers3 for [f32 f64] solvers::<T, T, 3>;
    Large solvers4 for [f32 f64] solvers::<T, T, 4>;
    Large solvers6 for [f32 f64] solvers::<T, T, 6>;
    Large many_sides6 for [f32] many_sides::<T, 6>;
    Large complex_solvers3 for [f32] solvers::<T, Complex<T>, 3>;
    Large spectra2 for [f32 f64] spectra::<T, 2>;
    Algebra spectra3 for [f16] spectra::<T, 3>;
    Large spectra3 for [f32 f64] spectra::<T, 3>;
    Large spectra4 for [f32 f64] spectra::<T, 4>;
    Large spectra6 for [f32 f64] spectra::<T, 6>;
    Large large_dense9 for [f32] dense::<T, T, 9>;
    Large large_solvers7 for [f32] solvers::<T, T, 7>;
    Large large_solvers9 for [f64] solvers::<T, T, 9>;
    Large large_spectra9 for [f32] spectra::<T, 9>;
    Large control3 for [f32 f64] control::<T, 3>;
    Large derivatives for [f32 f64] derivatives::<T>;
    Large edges for [f32 f64] edges::<T>;
    Algebra formulas for [f16] formulas::<T>;
    Large formulas for [f32 f64] formulas::<T>;
}
