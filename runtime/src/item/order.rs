//! The order in which results are added, on every device.
//!
//! # Sums
//! Each chunk of 1,024 items is dealt into 32 columns, and each column is added up in order. The upper half of the
//! columns is then added to the lower, five times over. The chunks' sums are added in pairs of neighbours, as a binary
//! tree. Every width of register divides 32, and a GPU's warp is exactly that.
//!
//! # Scatters
//! An entry's *list* is the results that go to it, in ascending order of item. A short list is added to the entry one by
//! one. A long one is cut into *strands*, each of which is summed in order. The strands' sums are added in pairs of
//! neighbours, as a binary tree, and that total is added to the entry. All of it runs in the wide type.

pub const COLUMNS: usize = 32;
/// The items that are summed in one set of columns.
pub const CHUNK: usize = 32 * COLUMNS;
/// The longest list that is added one by one.
pub const MAX_CHAIN: usize = 64;
/// The results in a strand of a longer list.
pub const STRAND: usize = 32;
