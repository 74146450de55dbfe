//! The types that are numbers. Each implements the traits of `number`, from the algorithms in the layers between.

pub mod array;
mod array_element;
pub mod bit_array;
mod cast;
mod complex;
pub mod custom;
mod float;
mod integer;
mod list;
mod narrow;
mod operators;
mod quaternion;
mod register;
mod register_integers;

pub(crate) use list::for_each_number;
pub use quaternion::Quaternion;
