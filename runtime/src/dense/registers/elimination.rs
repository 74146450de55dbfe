//! `factor::elimination` for one matrix, with its rows in registers.
//!
//! Its time is the chain from one pivot to the next, so no column moves and nothing branches:
//! integer code finds the pivot's index, and entries are read from memory at that index.

use crate::Element;
use crate::arch::{Lanes, Register};
use crate::dense::choose::UNROLLED;
use crate::number::Float;
use core::cmp::Ordering;
use core::hint::select_unpredictable;
use core::mem::MaybeUninit;

#[inline(always)]
pub fn inverse<V: Register<Number: Float>, const N: usize>(m: &[[V::Number; N]; N]) -> [[V::Number; N]; N] {
    assert!(N <= UNROLLED);
    let mut a = build!(i < N, Row::<V, N>::load(&m[i]));
    let mut x = [Row::<V, N>::new(inlined!(|_| Lanes::ZERO)); N];
    let mut order = build!(j < N, Column::<N>(j));
    each!(k < N, {
        // Dividing by every candidate overlaps with the search.
        let reciprocals = Row::<V, N>::new(inlined!(|r| Lanes::ONE / a[k].register(r)));
        let pivot = a[k].bring_pivot_forward(&mut order, k);
        let scale = Lanes::splat(if k + 1 < N { reciprocals.at(pivot) } else { <V::Number>::ONE / a[k].at(pivot) });
        let (upper, lower) = (Row::new(inlined!(|r| a[k].register(r) * scale)), x[k].with_diagonal(k, scale));
        (a[k], x[k]) = (upper, lower);
        each!(i < N, {
            if i > k {
                let factor = a[i].at(pivot);
                a[i].subtract(factor, &upper, N);
                x[i].subtract(factor, &lower, k + 1);
            }
        });
    });
    let mut placed = [MaybeUninit::<Row<V, N>>::uninit(); N];
    each!(step < N, {
        let i = N - 1 - step;
        each!(earlier < N, {
            if earlier < step {
                let (k, solved) = (N - 1 - earlier, x[N - 1 - earlier]);
                x[i].subtract(a[i].at(order[k]), &solved, N);
            }
        });
        // SAFETY: a `Column` is below `N`.
        unsafe { placed.get_unchecked_mut(order[i].0) }.write(x[i]);
    });
    build!(i < N, {
        // SAFETY: `order` is a permutation, whatever the numbers, so each row was written.
        unsafe { placed[i].assume_init_ref() }.numbers()
    })
}

/// An index below `N`.
#[derive(Clone, Copy)]
struct Column<const N: usize>(usize);

/// Enough registers of the narrowest kind. Those that `N` numbers do not reach are never written.
#[derive(Clone, Copy)]
struct Row<V: Register<Number: Float>, const N: usize>([MaybeUninit<Lanes<V>>; UNROLLED / 2]);

impl<V: Register<Number: Float>, const N: usize> Row<V, N> {
    #[inline(always)]
    fn new(mut register: impl FnMut(usize) -> Lanes<V>) -> Self {
        let mut row = [MaybeUninit::uninit(); UNROLLED / 2];
        each_of!(r, N.div_ceil(V::WIDTH), { row[r] = MaybeUninit::new(register(r)) });
        Self(row)
    }

    #[inline(always)]
    fn load(numbers: &[V::Number; N]) -> Self {
        Self::new(inlined!(|r| {
            Lanes::from_fn(inlined!(|k| numbers.get(r * V::WIDTH + k).copied().unwrap_or(Element::ZERO))).pinned()
        }))
    }

    /// Reads whole registers, since a load that spans two recent stores must wait for both.
    #[inline(always)]
    fn numbers(&self) -> [V::Number; N] {
        let row = Self::new(inlined!(|r| self.register(r).pinned()));
        build!(j < N, row.at(Column(j)))
    }

    #[inline(always)]
    fn register(&self, r: usize) -> Lanes<V> {
        assert!(r * V::WIDTH < N);
        // SAFETY: `new` wrote it.
        unsafe { self.0[r].assume_init() }
    }

    #[inline(always)]
    fn at(&self, column: Column<N>) -> V::Number {
        // SAFETY: `new` wrote at least `N` numbers.
        unsafe { self.0.as_ptr().cast::<V::Number>().add(column.0).read() }
    }

    /// An integer that sorts as the entry's absolute value does. NaN comes last, unlike in the
    /// portable code, but with either choice the whole inverse is NaN.
    #[inline(always)]
    fn rank(&self, column: Column<N>) -> i64 {
        // SAFETY: as in `at`, and each integer has the number's size. Volatile keeps the loads scalar.
        V::pinned_integer(unsafe {
            if const { size_of::<V::Number>() == size_of::<u32>() } {
                i64::from(self.0.as_ptr().cast::<u32>().add(column.0).read_volatile() << 1)
            } else {
                self.0.as_ptr().cast::<i64>().add(column.0).read_volatile() & i64::MAX
            }
        })
    }

    /// Moves the column of the first largest entry to `order[k]`. Those after it stay ascending.
    #[inline(always)]
    fn bring_pivot_forward(&self, order: &mut [Column<N>; N], k: usize) -> Column<N> {
        let pinned = |column: Column<N>| Column(V::pinned_integer(column.0 as i64) as usize);
        let mut best = build!(j < N, (if j >= k && k + 1 < N { self.rank(order[j]) } else { 0 }, order[j]));
        each!(round < 3, j < N, {
            let gap = 1 << round;
            if j >= k && (j - k).is_multiple_of(2 * gap) && j + gap < N {
                best[j] = select_unpredictable(best[j].0 < best[j + gap].0, best[j + gap], best[j]);
            }
        });
        let pivot = pinned(best[k].1);
        each!(back < N, {
            let j = N - 1 - back;
            if j > k {
                order[j] = pinned(select_unpredictable(pivot.0 < order[j].0, order[j], order[j - 1]));
            }
        });
        order[k] = pivot;
        pivot
    }

    /// Row `k` of `L⁻¹`: the entries before `k` times `scale`, then `scale`, then zeros.
    #[inline(always)]
    fn with_diagonal(&self, k: usize, scale: Lanes<V>) -> Self {
        Self::new(inlined!(|r| {
            let scaled = self.register(r) * scale;
            Lanes::from_fn(inlined!(|lane| match (r * V::WIDTH + lane).cmp(&k) {
                Ordering::Less => scaled.lane(lane),
                Ordering::Equal => scale.lane(lane),
                Ordering::Greater => Element::ZERO,
            }))
        }))
    }

    /// `self -= factor * source`, in the registers that hold the first `count` entries.
    #[inline(always)]
    fn subtract(&mut self, factor: V::Number, source: &Self, count: usize) {
        each_of!(r, N.div_ceil(V::WIDTH), {
            if r * V::WIDTH < count {
                let difference = Element::subtract_product(self.register(r), Lanes::splat(factor), source.register(r));
                self.0[r].write(difference);
            }
        });
    }
}
