//! The kernels of this module. An item is one number, and the side of a block is a uniform, so a GPU's code for them serves
//! every size.

#![allow(
    dead_code,
    unused_imports,
    unused_unsafe,
    reason = "within this crate, those of a kernel's expansion are reported"
)]

use crate::{Item, Real, Scalar, kernel};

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

#[kernel(crate = crate, gpu(f32, f64))]
pub fn sparse_diagonal_product<T: Scalar>(
    row: u32,
    #[uniform] blocks: &[T],
    #[uniform] x: &[T],
    #[uniform] side: u32,
) -> T {
    with_side(
        side,
        inlined!(|side| along(&blocks[row as usize * side..], &x[(row - row % side as u32) as usize..], side)),
    )
}

/// An entry of a block on the diagonal, or where a coordinate is held of the identity.
#[kernel(crate = crate, gpu(f32, f64))]
pub fn sparse_diagonal<T: Scalar>(
    entry: u32,
    #[uniform] blocks: &[T],
    #[uniform] places: &[u32],
    #[uniform] is_held: &[bool],
    #[uniform] side: u32,
) -> T {
    let [node, i, j, side] = [entry / side / side, entry / side % side, entry % side, side].map(|k| k as usize);
    if is_held[node * side + i] || is_held[node * side + j] {
        return if i == j { T::ONE } else { T::ZERO };
    }
    blocks[(places[node] as usize * side + i) * side + j]
}

/// One step of Gauss-Jordan elimination. It replaces a pivot that is not clearly positive, so any block gets an inverse
/// that is positive definite.
#[kernel(crate = crate, gpu(f32, f64))]
pub fn sparse_eliminate<T: Scalar>(
    entry: u32,
    #[uniform] blocks: &[T],
    #[uniform] given: &[T],
    #[uniform] side: u32,
    #[uniform] k: u32,
) -> T {
    let (i, j) = (entry / side % side, entry % side);
    let at = |row: u32, column: u32| (entry - i * side - j + row * side + column) as usize;
    let (found, size) = (blocks[at(k, k)], given[at(k, k)].abs());
    let fallback = if size >= T::MIN_POSITIVE { size } else { T::ONE };
    let pivot = if found > T::from_f64(64.0) * T::EPSILON * size + T::MIN_POSITIVE { found } else { fallback };
    match (i == k, j == k) {
        (true, true) => T::ONE / pivot,
        (true, false) => blocks[at(k, j)] / pivot,
        (false, true) => -blocks[at(i, k)] / pivot,
        (false, false) => blocks[at(i, j)] - blocks[at(i, k)] / pivot * blocks[at(k, j)],
    }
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
#[crate::formula(crate = crate)]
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
    /// An `Outcome`, or `RUNNING`. From then on, no factor changes the solution or the residual.
    pub outcome: u32,
}

pub const RUNNING: u32 = u32::MAX;

#[inline(always)]
pub fn is_finite<T: Scalar>(x: T) -> bool {
    x * T::ZERO == T::ZERO
}

#[inline(always)]
fn judged<T: Scalar>(overlap: T, quotient: T) -> u32 {
    if overlap <= T::ZERO && is_finite(overlap) {
        Outcome::NotPositive as u32
    } else if is_finite(overlap) && is_finite(quotient) {
        RUNNING
    } else {
        Outcome::NotFinite as u32
    }
}

/// Gives the factors of the old direction and of the preconditioned residual.
#[kernel(crate = crate, gpu(f32, f64))]
pub fn sparse_turn<T: Scalar>(old: Progress<T>, #[uniform] dots: [T; 2]) -> (Progress<T>, [T; 2]) {
    let ([overlap, square], is_first) = (dots, old.overlap == T::ZERO);
    let kept = if is_first { T::ZERO } else { overlap / old.overlap };
    let outcome = match old.outcome {
        RUNNING if square <= old.goal => Outcome::Converged as u32,
        RUNNING if old.iterations_left == 0 => Outcome::RanOut as u32,
        RUNNING => judged(overlap, kept),
        outcome => outcome,
    };
    (Progress { overlap, outcome, ..old }, if outcome == RUNNING { [kept, T::ONE] } else { [T::ZERO; 2] })
}

/// Gives the factors for the solution and the direction, and for the residual and the direction's image.
#[kernel(crate = crate, gpu(f32, f64))]
pub fn sparse_stride<T: Scalar>(old: Progress<T>, #[uniform] dots: [T; 2]) -> (Progress<T>, [T; 2], [T; 2]) {
    let length = old.overlap / dots[0];
    let outcome = if old.outcome == RUNNING { judged(dots[0], length) } else { old.outcome };
    let (length, taken) = if outcome == RUNNING { (length, 1) } else { (T::ZERO, 0) };
    (Progress { outcome, iterations_left: old.iterations_left - taken, ..old }, [T::ONE, length], [T::ONE, -length])
}
