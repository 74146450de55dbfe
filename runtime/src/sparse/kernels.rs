//! The kernels of this module. An item is one number, and the side of a block is a uniform, so a GPU's code for them serves
//! every size.

#![allow(
    dead_code,
    unused_imports,
    unused_unsafe,
    reason = "within this crate, those of a kernel's expansion are reported"
)]

use crate::{Item, Real, Scalar, formula, kernel};

/// How a solve ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The residual is within the tolerance.
    Converged,
    /// It took as many iterations as it may.
    RanOut,
    /// The matrix or the preconditioner is not positive along some direction, so it is indefinite or singular.
    NotPositive,
    /// It met a NaN or an infinity.
    NotFinite,
    /// Rounding keeps the residual above the tolerance. The matrix is too near to singular for its type.
    Stalled,
}

/// With a constant side, the inner loop unrolls.
#[inline(always)]
fn with_side<O>(side: u32, work: impl Fn(usize) -> O) -> O {
    match side {
        2 => work(2),
        3 => work(3),
        6 => work(6),
        _ => work(side as usize),
    }
}

/// A row of a block times its part of `x`.
#[inline(always)]
fn along<T: Scalar>(row: &[T], x: &[T], side: usize) -> T {
    let (row, x) = (&row[..side], &x[..side]);
    (1..side).fold(row[0] * x[0], inlined!(|sum, k| T::add_product(sum, row[k], x[k])))
}

#[kernel(crate = crate, gpu(f32, f64))]
pub fn sparse_product<T: Scalar>(
    row: u32,
    #[uniform] blocks: &[T],
    #[uniform] starts: &[u32],
    #[uniform] columns: &[u32],
    #[uniform] x: &[T],
    #[uniform] side: u32,
) -> T {
    with_side(
        side,
        inlined!(|side| {
            let (node, within, mut sum) = ((row / side as u32) as usize, (row % side as u32) as usize, T::ZERO);
            let (mut block, area) = (starts[node] as usize, side * side);
            let (fours, rest) = columns[block..starts[node + 1] as usize].as_chunks::<4>();
            // With its checks before its loads, a GPU waits for four blocks at once.
            for four in fours {
                let rows = &blocks[block * area + within * side..][..3 * area + side];
                let parts = build!(k < 4, &x[four[k] as usize * side..][..side]);
                each!(k < 4, { sum += along(&rows[k * area..], parts[k], side) });
                block += 4;
            }
            for (&column, block) in rest.iter().zip(block..) {
                sum += along(&blocks[block * area + within * side..], &x[column as usize * side..], side);
            }
            sum
        }),
    )
}

/// The same for a device that cannot run plain Rust.
#[kernel(crate = crate, gpu())]
#[formula(crate = crate)]
pub fn sparse_recorded_product<T: Real>(
    row: u32,
    #[uniform] blocks: &[T],
    #[uniform] starts: &[u32],
    #[uniform] columns: &[u32],
    #[uniform] x: &[T],
    #[uniform] side: u32,
) -> T {
    let mut sum: T = 0;
    for block in starts[row / side]..starts[row / side + 1] {
        let (first, column) = ((block * side + row % side) * side, columns[block] * side);
        for k in 0..side {
            sum += blocks[first + k] * x[column + k];
        }
    }
    sum
}

#[kernel(crate = crate, gpu(f32, f64))]
#[formula(crate = crate)]
pub fn sparse_diagonal_product<T: Real>(
    row: u32,
    #[uniform] blocks: &[T],
    #[uniform] x: &[T],
    #[uniform] side: u32,
) -> T {
    let (mut sum, first): (T, u32) = (0, row - row % side);
    for k in 0..side {
        sum += blocks[row * side + k] * x[first + k];
    }
    sum
}

/// An entry of a block on the diagonal, or where a coordinate is held of the identity.
#[kernel(crate = crate, gpu(f32, f64))]
#[formula(crate = crate)]
pub fn sparse_diagonal<T: Real>(
    entry: u32,
    #[uniform] blocks: &[T],
    #[uniform] places: &[u32],
    #[uniform] is_held: &[bool],
    #[uniform] side: u32,
) -> T {
    let (node, i, j) = (entry / side / side, entry / side % side, entry % side);
    if is_held[node * side + i] || is_held[node * side + j] {
        if i == j { 1 } else { 0 }
    } else {
        blocks[(places[node] * side + i) * side + j]
    }
}

/// One step of Gauss-Jordan elimination. It replaces a pivot that is not clearly positive, so any block gets an inverse
/// that is positive definite.
#[kernel(crate = crate, gpu(f32, f64))]
#[formula(crate = crate)]
pub fn sparse_eliminate<T: Real>(
    entry: u32,
    #[uniform] blocks: &[T],
    #[uniform] given: &[T],
    #[uniform] side: u32,
    #[uniform] k: u32,
) -> T {
    let (i, j) = (entry / side % side, entry % side);
    let row = entry - i * side - j + k * side;
    let (found, size) = (blocks[row + k], given[row + k].abs());
    let fallback = if size >= T::MIN_POSITIVE { size } else { 1 };
    let pivot = if found > 64 * T::EPSILON * size + T::MIN_POSITIVE { found } else { fallback };
    let (factor, above) = (if i == k { 1 } else { -blocks[entry - j + k] }, if j == k { 1 } else { blocks[row + j] });
    factor / pivot * above + if i == k || j == k { 0 } else { blocks[entry] }
}

#[kernel(crate = crate, gpu(f32, f64))]
pub fn sparse_size<T: Real>(x: T) -> T {
    x.abs()
}

#[kernel(crate = crate, gpu(f32, f64))]
pub fn sparse_dots<T: Real>(a: T, b: T) -> [T; 2] {
    [a * b, a * a]
}

/// A factor of zero leaves out even a NaN.
#[kernel(crate = crate, gpu(f32, f64))]
#[formula(crate = crate)]
pub fn sparse_combine<T: Real>(a: T, b: T, is_held: bool, #[uniform] factors: [T; 2]) -> T {
    let first = if is_held || factors[0] == 0 { 0 } else { a * factors[0] };
    if is_held || factors[1] == 0 { first } else { first + b * factors[1] }
}

/// What conjugate gradients keeps on the device.
#[derive(Clone, Copy, Debug, Item)]
#[item(crate = crate)]
pub struct Progress<T> {
    /// The residual times its preconditioned form, or zero at the start.
    pub overlap: T,
    /// The square of a residual that is small enough.
    pub goal: T,
    pub iterations_left: u32,
    /// Once it is not `RUNNING`, no factor changes the solution or the residual.
    pub outcome: u32,
}

#[formula(crate = crate)]
pub const RUNNING: u32 = 0;
#[formula(crate = crate)]
const CONVERGED: u32 = 1;
#[formula(crate = crate)]
const RAN_OUT: u32 = 2;
#[formula(crate = crate)]
const NOT_POSITIVE: u32 = 3;
#[formula(crate = crate)]
const NOT_FINITE: u32 = 4;

impl<T> Progress<T> {
    pub const fn early_end(&self) -> Option<Outcome> {
        match self.outcome {
            RAN_OUT => Some(Outcome::RanOut),
            NOT_POSITIVE => Some(Outcome::NotPositive),
            NOT_FINITE => Some(Outcome::NotFinite),
            _ => None,
        }
    }
}

/// Half of a finite number is nearer to zero than the whole, and a zero is below one.
#[formula(crate = crate)]
pub fn is_finite<T: Real>(x: T) -> bool {
    x.abs() / 2 < x.abs() + 1
}

#[formula(crate = crate)]
fn judged<T: Real>(overlap: T, quotient: T) -> u32 {
    if overlap <= 0 && is_finite(overlap) {
        NOT_POSITIVE
    } else if is_finite(overlap) && is_finite(quotient) {
        RUNNING
    } else {
        NOT_FINITE
    }
}

/// Gives the factors of the old direction and of the preconditioned residual.
#[kernel(crate = crate, gpu(f32, f64))]
#[formula(crate = crate)]
pub fn sparse_turn<T: Real>(old: Progress<T>, #[uniform] dots: [T; 2]) -> (Progress<T>, [T; 2]) {
    let ([overlap, square], mut outcome) = (dots, old.outcome);
    let kept = if old.overlap == 0 { 0 } else { overlap / old.overlap };
    if outcome == RUNNING {
        outcome = if square <= old.goal {
            CONVERGED
        } else if old.iterations_left == 0 {
            RAN_OUT
        } else {
            judged(overlap, kept)
        };
    }
    (Progress { overlap, outcome, ..old }, if outcome == RUNNING { [kept, 1] } else { [0, 0] })
}

/// Gives the factors for the solution and the direction, and for the residual and the direction's image.
#[kernel(crate = crate, gpu(f32, f64))]
#[formula(crate = crate)]
pub fn sparse_stride<T: Real>(old: Progress<T>, #[uniform] dots: [T; 2]) -> (Progress<T>, [T; 2], [T; 2]) {
    let outcome = if old.outcome == RUNNING { judged(dots[0], old.overlap / dots[0]) } else { old.outcome };
    let (length, taken) = if outcome == RUNNING { (old.overlap / dots[0], 1_u32) } else { (0, 0) };
    (Progress { outcome, iterations_left: old.iterations_left - taken, ..old }, [1, length], [1, -length])
}
