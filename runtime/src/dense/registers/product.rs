//! The product of two matrices, on registers.
//!
//! Each register holds consecutive entries of the result, whether or not they share a row, and
//! goes through the same steps as the portable code.

use super::apply::apply;
use crate::Element;
use crate::arch::{Lanes, Register};
use crate::grid::{flat, flat_mut};
use crate::number::Float;

/// Covers the result with `Wide` registers, then with a `Half` one of half the width, then with scalars.
///
/// It is not `inline(always)`, for the reason that `entrywise::grid` gives.
#[inline]
pub fn product<Wide, Half, T, const R: usize, const K: usize, const C: usize>(
    a: &[[T; K]; R],
    b: &[[T; C]; K],
) -> Option<[[T; C]; R]>
where
    Wide: Register<Number = T>,
    Half: Register<Number = T>,
    T: Float,
{
    if const { C == 1 } {
        let v = flat(b);
        if let Some(result) = apply::<Wide, R, K>(a, v).or_else(inlined!(|| apply::<Half, R, K>(a, v))) {
            return Some(build!(i < R, [result[i]; C]));
        }
    }
    if const { R == 3 && K == 3 && C == 3 && Half::WIDTH == 4 } {
        let result = three::<Half>(flat(a), flat(b));
        return Some(build!(i < R, j < C, result[i * C + j]));
    }
    if const { R > 8 || K > 8 || C > 8 || K == 0 || R * C < Half::WIDTH } {
        return None;
    }
    let mut result = [[T::ZERO; C]; R];
    let (numbers, wide_end) = (flat_mut(&mut result), R * C / Wide::WIDTH * Wide::WIDTH);
    each_of!(register, R * C / Wide::WIDTH, {
        entries::<Wide, R, K, C>(a, b, register * Wide::WIDTH).store(&mut numbers[register * Wide::WIDTH..]);
    });
    if const { R * C % Wide::WIDTH >= Half::WIDTH } {
        entries::<Half, R, K, C>(a, b, wide_end).store(&mut numbers[wide_end..]);
    }
    each_of!(back, R * C % Half::WIDTH, {
        let at = R * C - 1 - back;
        each!(k < K, {
            let (left, right) = (a[at / C][k], b[k][at % C]);
            numbers[at] = if k == 0 { left * right } else { T::add_product(numbers[at], left, right) };
        });
    });
    Some(result)
}

/// A 3x3 product, with a row in each register.
#[inline(always)]
fn three<V: Register<Number: Float>>(a: &[V::Number], b: &[V::Number]) -> [V::Number; 9] {
    let right =
        [Lanes::load(b).pinned(), Lanes::overlapping(&b[3..]).pinned(), Lanes::overlapping(&b[5..]).pick([1, 2, 3, 3])];
    let rows = build!(i < 3, {
        let factor = |k: usize| Lanes::<V>::overlapping(&a[(3 * i).min(5)..]).pick([k + i / 2; 4]);
        Element::add_product(Element::add_product(factor(0) * right[0], factor(1), right[1]), factor(2), right[2])
            .pinned()
    });
    let (joint, mut result) = (rows[0].mix(rows[1], [2, 2, 0, 0]), [Element::ZERO; 9]);
    rows[0].mix(joint, [0, 1, 0, 2]).pinned().store(&mut result);
    rows[1].mix(rows[2], [1, 2, 0, 1]).pinned().store(&mut result[4..]);
    result[8] = rows[2].lane(2);
    result
}

#[inline(always)]
fn entries<V: Register<Number: Float>, const R: usize, const K: usize, const C: usize>(
    a: &[[V::Number; K]; R],
    b: &[[V::Number; C]; K],
    at: usize,
) -> Lanes<V> {
    let mut sum = Lanes::ZERO;
    each!(k < K, {
        let (left, right) = if const { C.is_multiple_of(V::WIDTH) } {
            // The register lies within one row.
            (Lanes::splat(pick::<V>(flat(a), at / C * K + k)), Lanes::load(&b[k][at % C..]))
        } else {
            (
                Lanes::from_fn(inlined!(|lane| pick::<V>(flat(a), (at + lane) / C * K + k))),
                Lanes::from_fn(inlined!(|lane| pick::<V>(flat(b), k * C + (at + lane) % C))),
            )
        };
        sum = if k == 0 { left * right } else { Element::add_product(sum, left, right) };
    });
    sum
}

/// `numbers[index]`, read through a register so that the compiler shuffles and does not gather.
#[inline(always)]
fn pick<V: Register<Number: Float>>(numbers: &[V::Number], index: usize) -> V::Number {
    let start = index / V::WIDTH * V::WIDTH;
    if start + V::WIDTH <= numbers.len() {
        Lanes::<V>::load(&numbers[start..]).lane(index - start)
    } else {
        numbers[index]
    }
}
