//! A matrix times a vector. The rows are contiguous and each sum is in order, so this transposes.
//!
//! It transposes before it multiplies, so that a loop over many vectors does that only once.

use crate::Element;
use crate::arch::{FUSES, Lanes, Register};
use crate::grid::flat;
use crate::number::Float;

/// The sum of the columns, each times its entry of `v`.
#[inline(always)]
fn combine<V: Register<Number: Float>, const K: usize>(columns: [Lanes<V>; K], v: &[V::Number]) -> Lanes<V> {
    let mut sums = columns[0] * Lanes::splat(v[0]);
    each!(k < K, {
        if k > 0 {
            sums = Element::add_product(sums, columns[k], Lanes::splat(v[k]));
        }
    });
    sums
}

/// Covers up to four columns with rows that fill registers, and 2x2, 3x3 and 3x4 in one register.
#[inline(always)]
pub fn apply<V: Register<Number: Float>, const R: usize, const K: usize>(
    a: &[[V::Number; K]; R],
    v: &[V::Number],
) -> Option<[V::Number; R]> {
    let at = |start: usize| Lanes::<V>::load(&flat(a)[start..]);
    let sums = if const { R == 2 && K == 2 && V::WIDTH == 4 } {
        let (a, v) = (Lanes::<V>::load(flat(a)), Lanes::<V>::from_fn(inlined!(|k| v[k % 2])).pinned());
        let column = |m: Lanes<V>, k: usize| m.pick([k, k + 2, k, k + 2]);
        let terms = (a * v).pinned();
        if FUSES {
            Element::add_product(column(terms, 0), column(a, 1), v.pick([1; 4]))
        } else {
            column(terms, 0) + column(terms, 1)
        }
    } else if const { R == 2 && K == 2 && V::WIDTH == 2 && !FUSES } {
        // Here the terms take no more shuffles than the vector alone would.
        let [upper, lower] = build!(i < 2, (at(2 * i) * Lanes::load(v)).0);
        Lanes(V::evens(upper, lower)) + Lanes(V::odds(upper, lower))
    } else if const { R == 3 && K == 3 && V::WIDTH == 4 } {
        let (first, second, last) = (at(0), at(4), Lanes::<V>::overlapping(&flat(a)[5..]));
        let middle = first.mix(second, [1, 2, 0, 1]);
        combine([first.mix(second, [0, 3, 2, 2]), middle.mix(second, [0, 2, 3, 3]), middle.mix(last, [1, 3, 3, 3])], v)
    } else if const { R == 3 && K == 4 && V::WIDTH == 4 } {
        let pairs = [at(0).mix(at(4), [0, 1, 0, 1]), at(0).mix(at(4), [2, 3, 2, 3])];
        combine(build!(k < 4, pairs[k / 2].mix(at(8), [k % 2, k % 2 + 2, k, k])), v)
    } else if const { K <= 4 && K.is_multiple_of(V::WIDTH) && R <= 8 && R.is_multiple_of(V::WIDTH) } {
        let mut result = [Element::ZERO; R];
        each_of!(group, R / V::WIDTH, {
            let number =
                |row: usize, k: usize| at((group * V::WIDTH + row) * K + k / V::WIDTH * V::WIDTH).lane(k % V::WIDTH);
            let columns = if const { K == 4 && V::WIDTH == 4 && Lanes::<V>::SIDE == 4 } {
                // The optimiser would find twelve shuffles, and this is eight. Unlike `transpose`, it can leave a loop.
                let [a, b, c, d] = build!(row < 4, at((group * 4 + row) * 4).0);
                let halves = [[V::evens(a, b), V::evens(c, d)], [V::odds(a, b), V::odds(c, d)]];
                build!(k < K, {
                    let [upper, lower] = halves[k % 2];
                    Lanes(if k < 2 { V::evens(upper, lower) } else { V::odds(upper, lower) })
                })
            } else {
                build!(k < K, Lanes::<V>::from_fn(inlined!(|row| number(row, k))))
            };
            combine(columns, v).store(&mut result[group * V::WIDTH..]);
        });
        return Some(result);
    } else {
        return None;
    };
    Some(build!(i < R, sums.pinned().lane(i)))
}
