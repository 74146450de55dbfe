//! The Hungarian method, on masks: it matches rows to columns for the largest product of entries.
//!
//! Its dual variables are scales under which the matched entries are 1 and no other is larger.
//! Indices are numbers here, since they differ from lane to lane.

use crate::number::parts::{larger, peak};
use crate::number::{Both, Flags, sweeps, times};
use crate::{Mask, Real, RealOrComplex};

/// Counts from 1, so that zero means none.
#[inline(always)]
pub fn index<P: Real>(k: usize) -> P {
    P::from_f64((k + 1) as f64)
}

/// The largest value, and the index of the first like it.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn largest<P: Real, const N: usize>(values: [P; N]) -> (P, P) {
    let (mut best, mut at) = (values[0], index(0));
    seldom!(k < N, { (best, at) = (larger(values[k], best), P::select(best.less(values[k]), index(k), at)) });
    (best, at)
}

/// `values[at]`, or zero for none.
#[cfg_attr(not(unoptimised), inline(always))]
fn read<T: RealOrComplex, const N: usize>(values: [T; N], at: T::Part) -> T {
    let mut value = T::ZERO;
    seldom!(k < N, { value = T::choose(at.equal(index(k)), values[k], value) });
    value
}

/// In the wanted lanes, the least row scales that need no column scale above 1, and those column scales. They are not yet
/// powers of two, and not finite if every matching takes a zero.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn least_row_scales<T: RealOrComplex<RealPart = P>, P: Real, const N: usize>(
    a: &[[T; N]; N],
    is_transposed: bool,
    is_wanted: P::Mask,
) -> [[P; N]; 2] {
    // The owners are the rows that the columns are matched to.
    let mut state = ([[P::ONE; N]; 2], [P::ZERO; N], P::ZERO);
    times::<P, _>(
        N,
        &mut state,
        inlined!(|(scales, owners, start)| {
            *start += P::ONE;
            let (column, sources) = search(a, is_transposed, scales, *owners, P::select(is_wanted, *start, P::ZERO));
            *owners = along_path(*owners, column, sources);
        }),
    );
    state.0
}

/// Back along the path, each row takes the column that it reached and gives up its own.
#[cfg_attr(not(unoptimised), inline(always))]
fn along_path<P: Real, const N: usize>(owners: [P; N], last: P, sources: [P; N]) -> [P; N] {
    let mut state = (owners, last);
    sweeps::<P, _>(
        N,
        &mut state,
        inlined!(|(owners, column)| {
            let (row, mut given_up) = (read(sources, *column), P::ZERO);
            seldom!(j < N, {
                given_up = P::select(owners[j].equal(row) & P::ZERO.less(row), index(j), given_up);
                owners[j] = P::select(column.equal(index(j)), row, owners[j]);
            });
            *column = given_up;
            P::ZERO.less(given_up)
        }),
    );
    state.0
}

/// Grows a tree from `row` until it reaches a column without an owner. Each step scales the tree's
/// rows up and its columns down, just enough to bring an entry in a new column to 1. Returns the
/// last column, and the row from which each was reached.
#[cfg_attr(not(unoptimised), inline(always))]
fn search<T: RealOrComplex<RealPart = P>, P: Real, const N: usize>(
    a: &[[T; N]; N],
    is_transposed: bool,
    scales: &mut [[P; N]; 2],
    owners: [P; N],
    row: P,
) -> (P, [P; N]) {
    let none = Flags([<P::Mask>::uniform(false); N]);
    // The sizes are, of each column outside the tree, the root of its largest entry in the tree's rows.
    let mut state = Both((*scales, [[P::ZERO; N]; 2], [row, P::ZERO]), Both(none, none));
    sweeps::<P, _>(
        N,
        &mut state,
        inlined!(|Both(numbers, Both(Flags(has_row), Flags(has_column)))| {
            let ([row_scales, column_scales], [sizes, sources], ends) = numbers;
            let [row, last] = *ends;
            let (is_searching, row_scale) = (P::ZERO.less(row), read(*row_scales, row));
            seldom!(j < N, {
                // Choosing after reading keeps a GPU from holding a transposed copy.
                let entry = if is_transposed { read(a[j], row) } else { read(build!(i < N, a[i][j]), row) };
                let size = peak(entry).sqrt() * row_scale * column_scales[j];
                let is_larger = !has_column[j] & sizes[j].less(size);
                (sizes[j], sources[j]) = (P::select(is_larger, size, sizes[j]), P::select(is_larger, row, sources[j]));
            });
            let (size, column) = largest(*sizes);
            let fall = P::select(is_searching, size, P::ONE);
            let rise = P::ONE / fall;
            seldom!(k < N, {
                has_row[k] = has_row[k] | row.equal(index(k));
                row_scales[k] = P::select(has_row[k], row_scales[k] * rise, row_scales[k]);
                column_scales[k] = P::select(has_column[k], column_scales[k] * fall, column_scales[k]);
                has_column[k] = has_column[k] | column.equal(index(k));
                sizes[k] = P::select(has_column[k], P::ZERO, sizes[k] * rise);
            });
            *ends = [P::select(is_searching, read(owners, column), P::ZERO), P::select(is_searching, column, last)];
            P::ZERO.less(ends[0])
        }),
    );
    let (found, [_, sources], [_, last]) = state.0;
    *scales = found;
    (last, sources)
}
