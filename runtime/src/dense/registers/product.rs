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
