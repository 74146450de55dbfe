//! The product of two arrays.

use super::by_lane::{as_floats, as_floats_mut, from_floats};
use super::{registers, tiles};
use crate::Element;

/// The first term of each entry rounds alone, and each later one is a multiply-add.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn product<T: Element, const R: usize, const K: usize, const C: usize>(
    a: &[[T; K]; R],
    b: &[[T; C]; K],
) -> [[T; C]; R] {
    if takes!(Tiles: T, Product(K), R, C) {
        from_floats(tiles::product(as_floats(a), as_floats(b)))
    } else if takes!(Registers: T, Product(K), R, C)
        && let Some(product) = registers::product(as_floats(a), as_floats(b))
    {
        from_floats(product)
    } else if takes!(Called: T, Product(K), R, C) {
        out_of_line!(T, generic(a, b))
    } else {
        generic(a, b)
    }
}

/// Writes a product in place, if that spares a copy.
#[inline(always)]
pub fn write_product<T: Element, const R: usize, const K: usize, const C: usize>(
    a: &[[T; K]; R],
    b: &[[T; C]; K],
    result: &mut [[T; C]; R],
) -> bool {
    if takes!(Tiles: T, Product(K), R, C) {
        // SAFETY: the two types have one layout, and the kernel writes only numbers.
        let room = unsafe { &mut *core::ptr::from_mut(as_floats_mut(result)).cast() };
        tiles::write_product(as_floats(a), as_floats(b), room);
    }
    takes!(Tiles: T, Product(K), R, C)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn generic<T: Element, const R: usize, const K: usize, const C: usize>(
    a: &[[T; K]; R],
    b: &[[T; C]; K],
) -> [[T; C]; R] {
    // Whole rows at a time, so that the loops of large sizes vectorise.
    let mut product = [[T::ZERO; C]; R];
    each!(i < R, k < K, {
        let (factor, row, sums) = (a[i][k], &b[k], &mut product[i]);
        each!(j < C, { sums[j] = if k == 0 { factor * row[j] } else { T::add_product(sums[j], factor, row[j]) } });
    });
    product
}
