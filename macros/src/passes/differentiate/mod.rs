//! The pass that differentiates.
//!
//! `rules` and `routines` state each node's local derivatives, `linearise` collects them, and `search` has them multiplied
//! out in several orders. Where a local derivative is singular although the whole is not, a first look at the formula states
//! a better rule for several nodes together: `lengths` at zero, `polar` where it is free, and `spectral` at repeated values.

mod accumulate;
mod exponentials;
mod flow;
mod lengths;
mod linearise;
mod loops;
mod merge;
mod pass;
mod polar;
mod polish;
mod routines;
mod rules;
mod search;
mod spectral;
mod steps;

pub use pass::{Obstacle, Variable, Wanted};
