//! A matrix times a vector. The rows are contiguous and each sum is in order, so this transposes.

use crate::Element;
use crate::arch::{FUSES, Lanes, Numbers, Register};
use crate::grid::{flat, flat_mut};
use crate::number::Float;

/// Covers four columns with rows that fill registers, and 2x2 in one register.
#[inline(always)]
pub fn apply<V: Register<Number: Float>, const R: usize, const K: usize>(
    a: &[[V::Number; K]; R],
    v: &[V::Number],
) -> Option<[V::Number; R]> {
    let mut result = [Element::ZERO; R];
    if const { R == 2 && K == 2 && V::WIDTH == 4 } {
        let (a, v) = (Lanes::<V>::load(flat(a)), Lanes::<V>::from_fn(inlined!(|k| v[k % 2])).pinned());
        let column = |m: Lanes<V>, k: usize| m.pick([k, k + 2, k, k + 2]);
        let terms = (a * v).pinned();
        let sums = if FUSES {
            Element::add_product(column(terms, 0), column(a, 1), v.pick([1; 4]))
        } else {
            column(terms, 0) + column(terms, 1)
        };
        return Some(build!(i < R, sums.lane(i)));
    }
    if const { K > 4 || !K.is_multiple_of(V::WIDTH) || R > 8 || !R.is_multiple_of(V::WIDTH) } {
        return None;
    }
    let mut rows = *a;
    // Unfused products can be taken before the transposition, which saves spreading `v`.
    each_of!(register, if FUSES { 0 } else { R * K / V::WIDTH }, {
        let at = register * V::WIDTH;
        (Lanes::<V>::load(&flat(a)[at..]) * Lanes::load(&v[at % K..])).store(&mut flat_mut(&mut rows)[at..]);
    });
    each_of!(group, R / V::WIDTH, {
        let mut columns = [Lanes::<V>::ZERO; K];
        Lanes::gather::<Numbers<K>>(flat(&rows[group * V::WIDTH..]), &mut columns);
        let mut sums = if FUSES { columns[0] * Lanes::splat(v[0]) } else { columns[0] };
        each!(k < K, {
            if k > 0 {
                sums =
                    if FUSES { Element::add_product(sums, columns[k], Lanes::splat(v[k])) } else { sums + columns[k] };
            }
        });
        sums.store(&mut result[group * V::WIDTH..]);
    });
    Some(result)
}
