//! The closed-form inverse on registers, in the exact order of the algebra graph.

use super::fours::flip;
use crate::arch::{Lanes, Register};
use crate::grid::{flat, flat_mut};
use crate::number::Float;
use crate::{Element, Real};

#[inline(always)]
pub fn inverse<V: Register<Number = T>, T: Float, const N: usize>(m: &[[T; N]; N]) -> Option<([[T; N]; N], T)> {
    if const { !matches!((N, V::WIDTH), (2 | 3, 4) | (4, 2 | 4)) } {
        return None;
    }
    let mut result = [[T::ZERO; N]; N];
    let determinant = if const { N == 2 } {
        let (inverse, determinant) = two(Lanes::<V>::load(flat(m)));
        inverse.store(flat_mut(&mut result));
        determinant
    } else if const { N == 3 } {
        Lanes::splat(three::<V>(flat(m), flat_mut(&mut result))[0])
    } else if const { V::WIDTH == 2 } {
        let (rows, determinant) = four_in_pairs(build!(i < 4, half < 2, Lanes::<V>::load(&m[i][2 * half..])));
        each!(i < 4, half < 2, { rows[i][half].store(&mut result[i][2 * half..]) });
        determinant
    } else {
        let (rows, determinant) = four(build!(i < 4, Lanes::<V>::load(&m[i])));
        each!(i < 4, { rows[i].store(&mut result[i]) });
        determinant
    };
    Some((result, determinant.lane(0)))
}

#[inline(always)]
fn two<V: Register<Number: Float>>(m: Lanes<V>) -> (Lanes<V>, Lanes<V>) {
    let (exchanged, signs) = (m.pick([3, 1, 2, 0]), [false, true, true, false]);
    let terms = m * m.pick([3, 2, 1, 0]);
    if const { size_of::<V>() == 16 } {
        // Dividing four lanes costs no more than dividing one.
        let determinant = terms.pick([0; 4]) - terms.pick([1; 4]);
        return (exchanged * (flip(Lanes::ONE, signs) / determinant), determinant);
    }
    let determinant = terms.lane(0) - terms.lane(1);
    (flip(exchanged, signs) * Lanes::splat(<V::Number>::ONE / determinant), Lanes::splat(determinant))
}

#[inline(always)]
pub fn measured<V: Register<Number: Float>, const N: usize>(
    m: &[[V::Number; N]; N],
) -> ([[V::Number; N]; N], [V::Number; 3]) {
    let mut result = [[Element::ZERO; N]; N];
    let measures = three::<V>(flat(m), flat_mut(&mut result));
    (result, measures)
}

/// Writes the inverse and returns its measures. Each column is a cross product of two rows.
#[inline(always)]
fn three<V: Register<Number: Float>>(m: &[V::Number], inverse: &mut [V::Number]) -> [V::Number; 3] {
    let last = Lanes::<V>::overlapping(&m[5..]).pinned();
    let rows = [Lanes::load(m).pinned(), Lanes::overlapping(&m[3..]).pinned(), last.pick([1, 2, 3, 3])];
    let turned = [rows[0].pick([1, 2, 0, 0]), rows[1].pick([1, 2, 0, 0]), last.pick([2, 3, 1, 1])];
    // Lanes 0, 1 and 2 hold entries 2, 0 and 1.
    let [a, b, c] =
        build!(j < 3, (rows[(j + 1) % 3] * turned[(j + 2) % 3] - turned[(j + 1) % 3] * rows[(j + 2) % 3]).pinned());
    let (ab, bc) = (a.mix(b, [1, 0, 1, 0]).pinned(), b.mix(c, [2, 2, 2, 1]).pinned());
    let (first, second) = (ab.mix(c.mix(a, [1, 1, 2, 2]).pinned(), [0, 2, 0, 2]), bc.mix(ab, [0, 2, 1, 3]));
    let determinant = m[0] * ab.lane(0) + m[3] * b.lane(1) + m[6] * c.lane(1);
    let scale = Lanes::splat(<V::Number>::ONE / determinant);
    (first * scale).store(inverse);
    (second * scale).store(&mut inverse[4..]);
    inverse[8] = c.lane(0) * scale.lane(0);
    let terms = ((rows[1] * turned[2]).abs() + (turned[1] * rows[2]).abs()).pick([1, 2, 0, 0]) * rows[0].abs();
    let sizes = rows[0].abs() + rows[1].abs() + rows[2].abs();
    let (firsts, lasts) = (terms.mix(sizes, [0, 1, 0, 1]).pinned(), terms.mix(sizes, [2; 4]));
    let sums = (firsts + firsts.pick([1, 1, 3, 3]) + lasts).pinned();
    [determinant, sums.lane(0), sums.lane(2)]
}

#[inline(always)]
fn four<V: Register<Number: Float>>([r0, r1, r2, r3]: [Lanes<V>; 4]) -> ([Lanes<V>; 4], Lanes<V>) {
    // Lane `j` makes the cofactors that leave out row `j`. It expands along the other row of its
    // pair, with the 2x2 minors of the other pair.
    let halves =
        [r1.mix(r0, [0, 1, 0, 1]), r3.mix(r2, [0, 1, 0, 1]), r1.mix(r0, [2, 3, 2, 3]), r3.mix(r2, [2, 3, 2, 3])];
    let along = build!(c < 4, halves[c / 2 * 2].mix(halves[c / 2 * 2 + 1], [c % 2, c % 2 + 2, c % 2, c % 2 + 2]));
    let (upper, lower) = (build!(c < 4, r2.mix(r0, [c; 4])), build!(c < 4, r3.mix(r1, [c; 4])));
    let minors = build!(p < 4, q < 4, upper[p] * lower[q] - upper[q] * lower[p]);
    let signed = build!(c < 4, flip(along[c], [false, true, false, true]));
    let adjugate = build!(i < 4, cofactors(&signed, &minors, i, i % 2 == 1));
    let terms = along[0].pick([1, 0, 3, 2]) * adjugate[0];
    let determinant = terms.pick([0; 4]) + terms.pick([1; 4]) + terms.pick([2; 4]) + terms.pick([3; 4]);
    let scale = Lanes::ONE / determinant;
    (build!(i < 4, adjugate[i] * scale), determinant)
}

/// Like [`four`], with a lane for each pair of rows.
#[inline(always)]
fn four_in_pairs<V: Register<Number: Float>>(rows: [[Lanes<V>; 2]; 4]) -> ([[Lanes<V>; 2]; 4], Lanes<V>) {
    let interleave =
        |a: Lanes<V>, b: Lanes<V>, k: usize| Lanes(if k == 0 { V::evens(a.0, b.0) } else { V::odds(a.0, b.0) });
    let [upper, lower] = build!(r < 2, c < 4, interleave(rows[r][c / 2], rows[r + 2][c / 2], c % 2));
    let minors = build!(p < 4, q < 4, (upper[p] * lower[q] - upper[q] * lower[p]).pinned().pick([1, 0, 0, 0]));
    let adjugate =
        build!(i < 4, [cofactors(&lower, &minors, i, i % 2 == 1), cofactors(&upper, &minors, i, i.is_multiple_of(2))]);
    let (even, odd) = (upper[0] * adjugate[0][0], lower[0] * adjugate[0][1]);
    let determinant = (even + odd).lane(0) + even.lane(1) + odd.lane(1);
    let scale = Lanes::splat(<V::Number>::ONE / determinant);
    (build!(i < 4, half < 2, interleave(adjugate[i][0], adjugate[i][1], half) * scale), Lanes::splat(determinant))
}

/// The 3x3 minors that leave out column `i`, from one row of each and the 2x2 minors of the rest.
#[inline(always)]
fn cofactors<T: Element>(along: &[T; 4], minors: &[[T; 4]; 4], i: usize, negated: bool) -> T {
    let [a, b, c] = [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]][i];
    let (first, second, third) = (along[a] * minors[b][c], along[b] * minors[a][c], along[c] * minors[a][b]);
    if negated { (second - first) - third } else { (first - second) + third }
}
