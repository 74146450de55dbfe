//! What `cost!()` gives.

/// The operations in a formula's code, as `cost!()` among its results gives them.
///
/// A multiply-add counts as one of each, and a subtraction as an addition. Negations, comparisons,
/// `abs` and the choice that an `if` makes are not counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Cost {
    /// The number of multiplications.
    pub multiplications: usize,
    /// The number of additions and subtractions.
    pub additions: usize,
    /// The number of divisions.
    pub divisions: usize,
    /// The number of square roots and other functions, and of inverses, determinants and factorisations that the
    /// runtime computes.
    pub calls: usize,
}

#[must_use]
pub const fn cost(multiplications: usize, additions: usize, divisions: usize, calls: usize) -> Cost {
    Cost { multiplications, additions, divisions, calls }
}
