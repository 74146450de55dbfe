//! A [`kernel`](crate::kernel) as the text of a WGSL function, for your own shaders. It needs no wgpu.
//!
//! ```
//! use smallmatrix::{Real, Vector, formula, kernel, wgsl};
//!
//! #[kernel]
//! #[formula]
//! fn height<T: Real>(point: Vector<T, 2>) -> (T, Vector<T, 2>) {
//!     let height = point.x * point.y;
//!     (height, height.gradient(point))
//! }
//!
//! let text = wgsl::function(height::entry::<f32>())?;
//! assert!(text.contains("fn height(point: vec2<f32>) -> height_Result {"));
//! # Ok::<(), wgsl::Error>(())
//! ```
//!
//! The kernel runs once, on symbols that record what is done to them.

mod elementary;
mod error;
mod graph;
mod library;
mod names;
mod print;
mod regions;
mod symbol;
mod text;
mod trace;

pub use error::Error;
pub use text::{function, function_named};

/// What `smallmatrix-wgpu` needs. None of it is public API.
#[doc(hidden)]
pub mod backend {
    pub use super::library::helpers;
    pub use super::print::element_name;
    pub use super::trace::{Body, Leaf, Port, Read, Traced};
    pub use crate::batch::signature::Role;
    pub use crate::item::Kind;
}
