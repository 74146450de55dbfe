//! Factorisations of `f32` and `f64` matrices from 7x7 to 32x32.
//!
//! Each copies its matrix into padded rows, works on those with the widest registers that the processor has, and copies
//! the result out. No sum runs across a register, so every width gives the same bits, and so does a GPU.

#![allow(clippy::needless_range_loop, reason = "most loops index several arrays")]

mod cholesky;
mod eigen;
mod elimination;
mod reflections;
mod row;
mod substitution;
mod svd;
mod systems;

use super::choose::LIMIT;
use crate::number::Float;

pub use cholesky::factor as cholesky;
pub use reflections::{q as orthogonal, qr};
pub use substitution::substitute;
pub use systems::{inverse as proved_inverse, lu as proved_lu, pivots, solution as proved_solution, unchecked_inverse};

/// Lists the functions that also run on a GPU. They are compiled there for each size, which bounds the stack frame that
/// every thread must have. On a CPU all sizes share one copy. Their slices hold matrices row by row.
macro_rules! sized {
    ($($name:ident[$($size:ident),*]($($argument:ident: $type:ty),*) $(-> $output:ty)? = $module:ident::$function:ident;)*) => {$(
        #[inline(always)]
        pub fn $name<F: Float, $(const $size: usize),*>($($argument: $type),*) $(-> $output)? {
            if const { cfg!(target_os = "cuda") } {
                $module::$function::<F, $($size),*>($($argument),*)
            } else {
                $module::$function::<F, $({ sized!(@limit $size) }),*>($($argument),*)
            }
        }
    )*};
    (@limit $size:ident) => { LIMIT };
}

sized! {
    eigen[N](a: &[F], values: &mut [F], vectors: &mut [F]) = eigen::decompose;
    svd[N](a: &[F], u: &mut [F], values: &mut [F], v: &mut [F], unit_and_signs: &mut [F]) = svd::decompose;
}
