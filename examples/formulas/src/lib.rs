//! Whole algorithms and their derivatives as formula functions. The tests check each against an independent method.

#![no_std]

pub mod arm;
pub mod derivatives;
pub mod joseph;
pub mod navigation;
pub mod pose_graph;
