//! Products that are too large to inline: one function for each shape, on tiles of registers.
//!
//! A tile that would reach past an edge is moved back, and computes some entries a second time.

#![allow(clippy::needless_range_loop, reason = "plain loops unroll, and are the quickest to compile")]

use super::pack::Pack;
use crate::Element;
use crate::arch::{Lanes, Level};
use crate::grid::flat;
use crate::number::Float;
use core::mem::MaybeUninit;

type Output<F, const R: usize, const C: usize> = [[MaybeUninit<F>; C]; R];

#[inline(always)]
pub fn product<F: Float, const R: usize, const K: usize, const C: usize>(
    a: &[[F; K]; R],
    b: &[[F; C]; K],
) -> [[F; C]; R] {
    let mut result = MaybeUninit::<[[F; C]; R]>::uninit();
    // SAFETY: the two types have one layout, and the tiles of either kernel cover the result.
    unsafe {
        write_product(a, b, &mut *result.as_mut_ptr().cast());
        result.assume_init()
    }
}

/// Writes every entry of `result`.
///
/// `#[inline]` gives each user a copy, as `Register::call` explains, and the call to itself keeps it from
/// being inlined after all.
#[inline]
pub fn write_product<F: Float, const R: usize, const K: usize, const C: usize>(
    a: &[[F; K]; R],
    b: &[[F; C]; K],
    result: &mut Output<F, R, C>,
) {
    let Some(level) = Level::known_rank() else {
        Level::rank();
        write_product(a, b, result);
        return core::hint::black_box(());
    };
    macro_rules! on {
        ($pack:ident) => {
            <Lanes<F::$pack>>::call(
                a,
                b,
                result,
                inlined!(|a, b, result| {
                    if const { is_narrow::<F>(R, K, C) } {
                        by_columns::<Lanes<F::$pack>, R, K, C>(a, b, result)
                    } else {
                        by_rows::<Lanes<F::$pack>, R, K, C>(a, b, result)
                    }
                }),
            )
        };
    }
    if const { F::HAS_TIERS && C > <Lanes<F::Middle>>::WIDTH } && level >= Level::Avx512 as u8 {
        on!(Widest);
    } else if const { F::HAS_TIERS && (if is_narrow::<F>(R, K, C) { R } else { C }) > <Lanes<F::Baseline>>::WIDTH }
        && (const { F::STARTS_IN_MIDDLE } || level >= Level::Avx2 as u8)
    {
        on!(Middle);
    } else {
        on!(Baseline);
    }
}

/// Whether the rows of the result are too short to fill a register, while its columns are not.
const fn is_narrow<F: Float>(rows: usize, terms: usize, columns: usize) -> bool {
    columns < <Lanes<F::Baseline>>::WIDTH && rows >= <Lanes<F::Baseline>>::WIDTH && terms >= <Lanes<F::Baseline>>::SIDE
}

/// The least size of equal parts, none above `limit`, that cover `count`.
const fn share(count: usize, limit: usize) -> usize {
    count.div_ceil(count.div_ceil(limit))
}

/// The rows and the registers of a tile. AVX-512 has twice the registers of the others.
const fn tile<V: Pack>(rows: usize, columns: usize) -> (usize, usize) {
    let (registers, sums) = (columns.div_ceil(V::WIDTH), if size_of::<V>() == 64 { 24 } else { 12 });
    let across = share(registers, if sums == 24 { 4 } else { 3 });
    (share(rows, if sums / across > 8 { 8 } else { sums / across }), across)
}

#[inline(always)]
fn by_rows<V: Pack, const R: usize, const K: usize, const C: usize>(
    a: &[[V::Number; K]; R],
    b: &[[V::Number; C]; K],
    result: &mut Output<V::Number, R, C>,
) {
    let (down, across) = const { tile::<V>(R, C) };
    for panel in 0..C.div_ceil(across * V::WIDTH) {
        let left = |register: usize| ((panel * across + register) * V::WIDTH).min(C.saturating_sub(V::WIDTH));
        for top in 0..R.div_ceil(down) {
            let top = (top * down).min(R - down);
            // Adding to a negative zero changes nothing, so the first term rounds alone.
            let mut sums = [[-V::ZERO; 4]; 8];
            for k in 0..K {
                let mut right = [V::ZERO; 4];
                for j in 0..across {
                    right[j] = if const { C < V::WIDTH } { V::load_some(&b[k]) } else { V::load(&b[k][left(j)..]) };
                }
                for i in 0..down {
                    let factor = V::splat(a[top + i][k]);
                    for j in 0..across {
                        sums[i][j] = V::add_product(sums[i][j], factor, right[j]);
                    }
                }
            }
            for i in 0..down {
                for j in 0..across {
                    if const { C < V::WIDTH } {
                        sums[i][j].store_some(&mut result[top + i]);
                    } else {
                        // SAFETY: a pack is `WIDTH` numbers, and `left` leaves room for them in the row.
                        unsafe { result[top + i].as_mut_ptr().add(left(j)).cast::<V>().write_unaligned(sums[i][j]) }
                    }
                }
            }
        }
    }
}

/// For a result too narrow to fill a register: each register holds part of a column.
#[inline(always)]
fn by_columns<V: Pack, const R: usize, const K: usize, const C: usize>(
    a: &[[V::Number; K]; R],
    b: &[[V::Number; C]; K],
    result: &mut Output<V::Number, R, C>,
) {
    for top in 0..R.div_ceil(V::WIDTH) {
        let (top, mut sums) = (top * V::WIDTH, [-V::ZERO; C]);
        for next in 0..K.div_ceil(V::SIDE) {
            let first = (next * V::SIDE).min(K - V::SIDE);
            let columns = V::load_columns(flat(a), (R, K), top, first);
            for k in 0..V::SIDE {
                if first + k >= next * V::SIDE {
                    for j in 0..C {
                        sums[j] = V::add_product(sums[j], columns[k], V::splat(b[first + k][j]));
                    }
                }
            }
        }
        let mut numbers = [[Element::ZERO; 8]; C];
        (0..C).for_each(|j| sums[j].store(&mut numbers[j]));
        for i in 0..V::WIDTH.min(R - top) {
            result[top + i] = build!(j < C, MaybeUninit::new(numbers[j][i]));
        }
    }
}
