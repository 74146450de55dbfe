//! Other crates' traits, for our types.

#[cfg(any(feature = "approx", feature = "approx-05"))]
mod approx;
#[cfg(feature = "bytemuck")]
mod bytemuck;
#[cfg(feature = "cudarc")]
mod cudarc;
#[cfg(feature = "faer")]
mod faer;
#[cfg(any(feature = "glam", feature = "glam-033", feature = "glam-032"))]
mod glam;
#[cfg(feature = "mint")]
mod mint;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "num-dual")]
mod num_dual;
mod num_traits;
#[cfg(feature = "rand")]
mod rand;
#[cfg(feature = "serde")]
mod serde;

/// `From` in both directions.
#[cfg(any(feature = "glam", feature = "glam-033", feature = "glam-032", feature = "mint", feature = "nalgebra"))]
macro_rules! both_ways {
    ($generics:tt |$a:ident: $ours:ty| $to_theirs:expr, |$b:ident: $theirs:ty| $to_ours:expr) => {
        conversions! { $generics |$a: $ours| -> $theirs = $to_theirs; $generics |$b: $theirs| -> $ours = $to_ours; }
    };
}
#[cfg(any(feature = "glam", feature = "glam-033", feature = "glam-032", feature = "mint", feature = "nalgebra"))]
use both_ways;
