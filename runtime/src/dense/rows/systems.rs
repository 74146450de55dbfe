//! `lu`, `solve` and `try_inverse`. Each scales, eliminates, and then proves its result good. What it cannot prove, which is
//! rare, its caller gives to the generic code.

use super::elimination::{Columns, Scaling, columns_of, down_a_column, exchanges, least};
use super::row::{self, Room, Row, dispatched, is_padding, registers};
use super::substitution::{inverse_of, solve_both, solve_one};
use crate::arch::Primitive;
use crate::dense::pack::{Pack, widest};
use crate::dense::scaling::error_bound;
use crate::grid::{flat, flat_mut};
use crate::number::parts::{larger, smaller};
use crate::number::{Float, Peek};
use crate::{Element, Mask};

/// Steps of refinement.
const MAX_STEPS: usize = 3;

/// A function for each size that chooses its registers.
macro_rules! sized {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) -> $output:ty = $kernel:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<F: Float, const N: usize>($($argument: $type),*) -> $output {
            widest!(F, const N, $kernel[N]($($argument),*))
        }
    )*};
}

sized! {
    /// Without scaling.
    factors(a: &[F], factors: &mut [F]) -> [u8; N] = factors_with;
    /// `steps` gets the scales of the rows, those of the columns, and the row that each of the factors comes from.
    lu(a: &[F], factors: &mut [F], steps: &mut [F]) -> bool = lu_with;
    scaled_factors(a: &[F], factors: &mut [F], scaling: &mut Scaling<F>) -> ([u8; N], F) = scaled_factors_with;
    /// Only a single side is refined here, along the columns.
    solution_of_one(a: &[F], b: &[F], x: &mut [F]) -> bool = solution_with;
}

#[inline(always)]
fn factors_with<V: Pack, const N: usize>(a: &[V::Number], factors: &mut [V::Number]) -> [u8; N] {
    columns_of::<V, N>(a, &mut Room::new()).eliminate(factors).0
}

#[inline(always)]
fn scaled_factors_with<V: Pack, const N: usize>(
    a: &[V::Number],
    factors: &mut [V::Number],
    scaling: &mut Scaling<V::Number>,
) -> ([u8; N], V::Number) {
    columns_of::<V, N>(a, &mut Room::new()).scaled(&mut Room::new(), scaling).eliminate(factors)
}

dispatched! {
    /// Turns `b` into `b - a * x`, and says what [`Verdict`] does.
    residual(a: &[Row<F>], x: &[Row<F>], b: &mut [Row<F>], tolerance: F) -> [bool; 2] = residual_with for x.len();
}

/// Whether each entry of a residual is within a tolerance of its terms, and whether their rounding errors leave each
/// entry of the right-hand side half its digits.
struct Verdict<V: Pack>([V::Mask; 2]);

impl<V: Pack> Verdict<V> {
    /// Returns the residual. `size` is the sum of the magnitudes of the terms of `sum`.
    #[inline(always)]
    fn judge(&mut self, [side, sum, size]: [V; 3], tolerance: V::Number, is_padding: V::Mask) -> V {
        let has_digits = size.equal(V::ZERO) | (least::<V>() * least::<V>()).less(size);
        self.0[0] = self.0[0] & (is_padding | (has_digits & (side - sum).abs().less_equal(size * V::splat(tolerance))));
        self.0[1] = self.0[1] & (is_padding | (size * V::EPSILON.sqrt()).less(side.abs()));
        side - sum
    }

    #[inline(always)]
    fn close(self) -> [bool; 2] {
        [self.0[0].everywhere(), self.0[1].everywhere()]
    }
}

#[inline(always)]
fn residual_with<V: Pack>(
    a: &[Row<V::Number>],
    x: &[Row<V::Number>],
    b: &mut [Row<V::Number>],
    tolerance: V::Number,
) -> [bool; 2] {
    let mut verdict = Verdict::<V>([Mask::uniform(true); 2]);
    for j in registers::<V>(0..x.len()) {
        for (a, b) in a.iter().zip(b.iter_mut()) {
            let (mut sum, mut size) = (V::ZERO, V::ZERO);
            for (&factor, x) in a.iter().zip(x) {
                let term = V::splat(factor) * x.get::<V>(j);
                (sum, size) = (sum + term, size + term.abs());
            }
            b.set(j, verdict.judge([b.get(j), sum, size], tolerance, is_padding::<V>(j, x.len())));
        }
    }
    verdict.close()
}

/// The same for one side, where the matrix is in columns.
#[inline(always)]
fn residual_of_one<V: Pack, const N: usize>(a: &Columns<V, N>, x: &[V::Number], b: &mut Row<V::Number>) -> [bool; 2] {
    let ([mut sums, mut sizes], mut verdict) = ([Row::ZERO; 2], Verdict::<V>([Mask::uniform(true); 2]));
    for j in 0..N {
        down_a_column!(|r, top| {
            let term = V::splat(x[j]) * a.get::<V>(j, top);
            sums.set(top, sums.get::<V>(top) + term);
            sizes.set(top, sizes.get::<V>(top) + term.abs());
        });
    }
    down_a_column!(|r, top| {
        b.set(top, verdict.judge([b.get(top), sums.get(top), sizes.get(top)], tolerance(N), is_padding::<V>(top, N)))
    });
    verdict.close()
}

#[inline(always)]
fn tolerance<F: Float>(n: usize) -> F {
    F::from_f64(2.0 + n as f64 / 2.0) * F::EPSILON
}

/// Whether `scaled`, which is `x` times a scale, keeps its digits in any product.
#[inline(always)]
fn is_in_range<F: Float>(x: F, scaled: F) -> bool {
    (x == F::ZERO) | ((least::<F>() < scaled.abs()) & (scaled.abs() < F::ONE / least::<F>()))
}

/// Whether the sum that defines singularity is clearly small. `(|L| |U|)[i][j]` is at most the size of column `j` of the factors.
#[inline(never)]
fn inverse_is_small<F: Float, const N: usize>(factors: &[F], inverse: &[Row<F>]) -> bool {
    let (mut sizes, mut sums) = ([F::ZERO; N], [F::ZERO; N]);
    for row in factors.as_chunks::<N>().0 {
        sizes = core::array::from_fn(|j| sizes[j] + row[j].abs());
    }
    for (row, size) in inverse.iter().zip(sizes) {
        sums = core::array::from_fn(|j| sums[j] + row[j].abs() * size);
    }
    sums.iter().fold(F::ZERO, |total, &sum| total + sum) * F::EPSILON < F::HALF
}

/// The same, but by Hadamard's inequality if that is enough, which needs no inverse. `size` is the sum of the squares in `U`.
#[inline(always)]
fn is_regular<F: Float, const N: usize>(scaling: &Scaling<F>, factors: &[F], order: &[u8; N], size: F) -> bool {
    let (mut ratio, mut weight) = (F::ONE, F::ZERO);
    for k in 0..N {
        let pivot = factors[k * N + k];
        (ratio, weight) = (ratio * (pivot * pivot * scaling.weights[k]), weight + scaling.weights[k]);
    }
    let noise = F::from_f64(2.0 * N as f64) * F::EPSILON;
    size * weight * noise * noise < ratio
        || inverse_is_small::<F, N>(factors, inverse_of(factors, order, &mut Room::<F, N>::new()))
}

#[inline(always)]
fn lu_with<V: Pack, const N: usize>(a: &[V::Number], factors: &mut [V::Number], steps: &mut [V::Number]) -> bool {
    let (mut scaling, factors, steps) = (Scaling::NONE, &mut factors[..N * N], &mut steps[..3 * N]);
    let (order, size) = scaled_factors_with::<V, N>(a, factors, &mut scaling);
    for k in 0..N {
        [steps[k], steps[N + k], steps[2 * N + k]] =
            [scaling.rows[k], scaling.columns[k], <V::Number>::INDICES[usize::from(order[k]) % 32]];
    }
    scaling.is_moderate && is_regular(&scaling, factors, &order, size)
}

#[inline(always)]
pub fn solution<F: Float, const N: usize, const K: usize>(a: &[F], b: &[F], x: &mut [F]) -> bool {
    if const { K == 1 } { solution_of_one::<F, N>(a, b, x) } else { solution_of_many::<F, N, K>(a, b, x) }
}

#[inline(always)]
fn solution_with<V: Pack, const N: usize>(a: &[V::Number], b: &[V::Number], x: &mut [V::Number]) -> bool {
    let (mut room, mut scaling, mut factors) = (Room::new(), Scaling::NONE, [[Element::ZERO; N]; N]);
    let (a, b, x, mut rest) = (columns_of::<V, N>(a, &mut room), &b[..N], &mut x[..N], Row::ZERO);
    let (order, size) = a.scaled(&mut Room::new(), &mut scaling).eliminate(flat_mut(&mut factors));
    x.fill(Element::ZERO);
    rest[..N].copy_from_slice(b);
    for round in 0..=MAX_STEPS {
        let (mut is_safe, mut step) = (scaling.is_moderate, [Element::ZERO; N]);
        for (step, &from) in step.iter_mut().zip(&order) {
            let from = usize::from(from).min(N - 1);
            *step = rest[from] * (scaling.rows[from] * scaling.rows[from]);
            is_safe &= (round > 0) | is_in_range(rest[from], *step);
        }
        solve_one(&factors, &mut step);
        for i in 0..N {
            x[i] += step[i] * (scaling.columns[i] * scaling.columns[i]);
            is_safe &= is_in_range(x[i], x[i]);
        }
        rest[..N].copy_from_slice(b);
        match residual_of_one(&a, x, &mut rest) {
            _ if !is_safe => break,
            [true, keeps_digits] => return keeps_digits || is_regular(&scaling, flat(&factors), &order, size),
            _ => {}
        }
    }
    false
}

/// The residual runs along the rows of the transposed system.
#[inline(never)]
fn solution_of_many<F: Float, const N: usize, const K: usize>(a: &[F], b: &[F], solution: &mut [F]) -> bool {
    let (mut first, mut second, mut third, mut fourth) =
        (Room::<F, N>::new(), Room::<F, N>::new(), Room::<F, K>::new(), Room::<F, K>::new());
    let (transposed, steps, x, rest) = (first.zeros(N), second.zeros(N), third.zeros(K), fourth.zeros(K));
    let (mut scaling, mut factors) = (Scaling::NONE, [[F::ZERO; N]; N]);
    let (order, size) = scaled_factors::<F, N>(a, flat_mut(&mut factors), &mut scaling);
    row::read_transposed(transposed, a);
    let read_sides = |rest: &mut [Row<F>]| (0..K).for_each(|k| (0..N).for_each(|i| rest[k][i] = b[i * K + k]));
    read_sides(rest);
    for round in 0..=MAX_STEPS {
        let mut is_safe = scaling.is_moderate;
        for (step, &from) in steps.iter_mut().zip(&order) {
            let from = usize::from(from).min(N - 1);
            for k in 0..K {
                step[k] = rest[k][from] * (scaling.rows[from] * scaling.rows[from]);
                is_safe &= (round > 0) | is_in_range(rest[k][from], step[k]);
            }
        }
        solve_both(flat(&factors), steps, K);
        for (i, k) in (0..N).flat_map(|i| (0..K).map(move |k| (i, k))) {
            x[k][i] += steps[i][k] * (scaling.columns[i] * scaling.columns[i]);
            solution[i * K + k] = x[k][i];
            is_safe &= is_in_range(x[k][i], x[k][i]);
        }
        read_sides(rest);
        match residual(x, transposed, rest, tolerance(N)) {
            _ if !is_safe => break,
            [true, keeps_digits] => return keeps_digits || is_regular(&scaling, flat(&factors), &order, size),
            _ => {}
        }
    }
    false
}

#[inline(never)]
pub fn inverse<F: Float, const N: usize>(a: &[F], inverse: &mut [F]) -> bool {
    let (mut room, mut scaling, mut factors) = (Room::<F, N>::new(), Scaling::NONE, [[F::ZERO; N]; N]);
    let (order, _) = scaled_factors::<F, N>(a, flat_mut(&mut factors), &mut scaling);
    let x = inverse_of(flat(&factors), &order, &mut room);
    if !(scaling.is_moderate && inverse_is_small::<F, N>(flat(&factors), x)) {
        return false;
    }
    let spread = |roots: &[F]| {
        let (low, high) =
            roots.iter().fold((roots[0], roots[0]), |(low, high), &root| (smaller(low, root), larger(high, root)));
        (high / low, high)
    };
    let ((row_spread, row_peak), (column_spread, column_peak)) =
        (spread(&scaling.rows[..N]), spread(&scaling.columns[..N]));
    // With scales this alike and factors this small, the errors of elimination are small in any sense.
    let is_small = flat(&factors).iter().fold(true, |all, entry| all & (entry.abs() < F::from_f64(64.0)));
    let square = |root: F| root * root;
    if !(is_small && row_spread * column_spread <= F::TWO * F::TWO) {
        let (mut first, mut second) = (Room::<F, N>::new(), Room::<F, N>::new());
        let scaled = first.load(N, a, N);
        for (row, &root) in scaled.iter_mut().zip(scaling.rows.iter()) {
            (0..N).for_each(|j| row[j] = row[j] * square(root) * square(scaling.columns[j]));
        }
        if !residual(scaled, x, second.identity(N), error_bound(N))[0] {
            return false;
        }
    }
    for (i, to) in inverse.chunks_exact_mut(N).enumerate().take(N) {
        (0..N).for_each(|j| to[j] = x[i][j] * square(scaling.columns[i]) * square(scaling.rows[j]));
    }
    // The scaled inverse is below the reciprocal of epsilon, so these bounds keep it finite and whole.
    let limit = F::ONE / least::<F>();
    row_peak * column_peak < limit && row_spread * column_spread < limit.sqrt().sqrt()
}

/// Writes the pivots, and says whether the rows were exchanged an odd number of times.
#[inline(always)]
pub fn pivots<F: Float, const N: usize>(a: &[F], pivots: &mut [F; N]) -> bool {
    let mut both = [[F::ZERO; N]; N];
    let [swaps, _] = exchanges::<N>(&factors::<F, N>(a, flat_mut(&mut both)));
    (0..N).for_each(|k| pivots[k] = both[k][k]);
    (0..N).fold(false, |is_odd, k| is_odd ^ (usize::from(swaps[k]) != k))
}

#[inline(never)]
pub fn unchecked_inverse<F: Float, const N: usize>(a: &[F], x: &mut [F]) {
    let mut both = [[F::ZERO; N]; N];
    let order = factors::<F, N>(a, flat_mut(&mut both));
    row::write(inverse_of(flat(&both), &order, &mut Room::<F, N>::new()), x, N);
}
