//! The loop over pairs. Each lane has an own point, and takes its pairs one after another.

use super::call::Call;
use super::neighbours::{Neighbours, windows};
use super::outside::{Beside, Flag};
use super::read::Read;
use super::write::Write;
use crate::Real;
use crate::arch::{Job, Lanes, MAX_WIDTH, Register};
use crate::batch::cells::{END, Round, WINDOWS};
use crate::batch::signature::{Kernel, Signature};
use crate::expansion::Watch;
use crate::item::words::{each_number, each_word, from_numbers, lifted, with_words, zero};
use crate::item::{Number, Over};
use crate::number::IntegersOf;
use crate::number::integers::Integers;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::Range;
use core::slice;

const MAX_STEPS: usize = 32 * WINDOWS;

/// The own points, and then the other points of each step.
#[repr(C, align(64))]
struct Rows([[MaybeUninit<u32>; MAX_WIDTH]; 1 + MAX_STEPS]);

impl Rows {
    /// Returns how many pairs each lane has, and the most. A lane that has fewer repeats a pair, its own if it has one.
    #[inline(always)]
    fn fill<R: Register>(&mut self, near: &Neighbours, first: usize, rounds: &[Round]) -> ([u32; MAX_WIDTH], usize) {
        let (mut counts, order) = ([0; MAX_WIDTH], near.other_order());
        let mut lists = [[MaybeUninit::uninit(); MAX_STEPS + 32]; MAX_WIDTH];
        for ((count, list), round) in counts.iter_mut().zip(&mut lists).zip(rounds) {
            for &[first, bits] in windows(round) {
                R::keep_where(bits, &order[first as usize..][..32], &mut list[*count as usize..][..32]);
                *count += bits.count_ones();
            }
        }
        let fullest = (0..R::WIDTH).fold(0, |best, lane| if counts[lane] > counts[best] { lane } else { best });
        let steps = counts[fullest] as usize;
        for lane in (0..R::WIDTH).filter(|_| steps > 0) {
            let source = if counts[lane] > 0 { lane } else { fullest };
            self.0[0][lane].write(near.own_order()[first + source]);
            // Most lanes are near the fullest, so a fixed count spares a branch that is hard to predict.
            let (repeated, mut end) = (lists[source][0], counts[lane] as usize);
            while {
                lists[lane][end..][..32].fill(repeated);
                end += 32;
                end < steps.next_multiple_of(4)
            } {}
        }
        for (rows, step) in self.0[1..].as_chunks_mut::<4>().0.iter_mut().zip((0..steps).step_by(4)) {
            if const { size_of::<R::Number>() == 4 } {
                let mut words = [Lanes::<R>::CLEAR; 4];
                // SAFETY: these four of each list have been written, any bits make a float, and a row has room for a register.
                unsafe {
                    let four = |lane: usize| slice::from_raw_parts(lists[lane][step..][..4].as_ptr().cast(), 4);
                    Lanes::gather_each::<[f32; 4]>(four, &mut words);
                    each!(k < 4, { rows[k].as_mut_ptr().cast::<R>().write(words[k].0) });
                }
            } else {
                each_of!(lane, R::WIDTH, { each!(k < 4, { rows[k][lane] = lists[lane][step + k] }) });
            }
        }
        (counts, steps)
    }
}

/// Only [`Call::over_pairs`] makes one, under its promise.
struct Batch<'a, C, Running> {
    call: &'a C,
    near: &'a Neighbours,
    running: &'a mut Running,
    range: Range<usize>,
}

impl<T: Real, K, P, Out, In, S> Job<T> for Batch<'_, Call<T, K, P, Out, In, S>, S::Running>
where
    K: Kernel<T, P, Out>,
    P: Signature<T>,
    Out: Over<T>,
    In: Read<T, P>,
    S: Write<Out>,
{
    #[inline(always)]
    fn run<R: Register<Number = T>>(&mut self) -> usize {
        let (near, mut rows) = (self.near, Rows([[MaybeUninit::uninit(); MAX_WIDTH]; 1 + MAX_STEPS]));
        let mut later = [[END; WINDOWS + 1]; MAX_WIDTH];
        for done in (0..self.range.len() / R::WIDTH).map(|group| group * R::WIDTH) {
            let first = self.range.start + done;
            let totals = with_words::<Out, Lanes<R>, _>(inlined!(|totals| {
                each_of!(k, Out::WORDS, { totals[k] = S::reduction(k).neutral() });
                let (mut rounds, mut is_first) = (&near.rounds[first..][..R::WIDTH], true);
                loop {
                    let (counts, steps) = rows.fill::<R>(near, first, rounds);
                    // SAFETY: the promise; and the rows have been filled with points of these pairs.
                    if steps > 0 && !unsafe { self.call.add_round::<R>(&rows, &counts, steps, totals) } {
                        return None;
                    } else if rounds.iter().all(|round| round[WINDOWS] == END) {
                        return Some(lifted(zero::<Out>(), inlined!(|k, _| totals[k])));
                    } else if core::mem::take(&mut is_first) {
                        later[..R::WIDTH].copy_from_slice(&near.rounds[first..][..R::WIDTH]);
                    }
                    for (round, own) in later[..R::WIDTH].iter_mut().zip(first..) {
                        if !near.next_round(own, round) {
                            round[0] = END;
                        }
                    }
                    rounds = &later[..R::WIDTH];
                }
            }));
            let Some(totals) = totals else { return done };
            // SAFETY: these own points are in the range.
            unsafe { self.call.sink.put_lanes::<R>(self.running, first, totals) }
        }
        self.range.len() / R::WIDTH * R::WIDTH
    }
}

impl<T: Real, K, P, Out, In, S> Call<T, K, P, Out, In, S>
where
    K: Kernel<T, P, Out>,
    P: Signature<T>,
    Out: Over<T>,
    In: Read<T, P>,
    S: Write<Out>,
{
    /// Returns false if a pair has failed.
    #[inline(always)]
    unsafe fn add_round<R: Register<Number = T>>(
        &self,
        rows: &Rows,
        counts: &[u32; MAX_WIDTH],
        steps: usize,
        totals: &mut [Lanes<R>],
    ) -> bool {
        let (input, counts) =
            (self.input.beside(rows.0.as_ptr().cast()), IntegersOf::<Lanes<R>>::from_fn(inlined!(|lane| counts[lane])));
        // SAFETY: the caller's promise.
        let spread = unsafe { input.spread::<R>() };
        with_words::<Out, Lanes<R>, _>(inlined!(|sums| {
            each_of!(k, Out::WORDS, { sums[k] = S::reduction(k).neutral() });
            for step in 0..steps {
                let index = (1 + step) * MAX_WIDTH;
                let outside = Beside { input, index, flag: Flag::new(P::HAS_TABLES), signature: PhantomData };
                // SAFETY: the caller's promise.
                let arguments = unsafe { input.lanes::<R>(&spread, index) };
                let (results, is_real) = (
                    K::lanes::<Lanes<R>>(&arguments, &outside).0,
                    Integers::less(Integers::splat(step as u32), counts, true),
                );
                if outside.has_failed() {
                    return false;
                }
                each_word::<Out, _>(
                    results,
                    inlined!(|k, word| sums[k] = Real::select(is_real, S::reduction(k).combine(sums[k], word), sums[k])),
                );
            }
            each_of!(k, Out::WORDS, { totals[k] = S::reduction(k).combine(totals[k], sums[k]) });
            true
        }))
    }

    /// `None` if a pair has failed.
    #[inline(always)]
    unsafe fn total_of(&self, near: &Neighbours, own: usize) -> Option<Out> {
        let (mut round, flag, mut rows) =
            (near.rounds[own], Flag::new(P::HAS_TABLES), [near.own_order()[own]; 1 + MAX_WIDTH]);
        let join = |totals: &mut [Number<Out>], part: Out| {
            each_number(part, |k, number| totals[k] = S::reduction(k).combine(totals[k], number))
        };
        with_words::<Out, Number<Out>, _>(|totals| {
            each_of!(k, Out::WORDS, { totals[k] = S::reduction(k).neutral() });
            while {
                with_words::<Out, Number<Out>, _>(|sums| {
                    each_of!(k, Out::WORDS, { sums[k] = S::reduction(k).neutral() });
                    near.each_other(&round, |other| {
                        rows[MAX_WIDTH] = other;
                        // SAFETY: the caller's promise; and the rows have the points of this pair.
                        join(sums, K::one(&unsafe { self.input.beside(rows.as_ptr()).item(MAX_WIDTH) }, &flag));
                    });
                    join(totals, from_numbers(None, |k| sums[k]));
                });
                near.next_round(own, &mut round)
            } {}
            (!flag.has_failed()).then(|| from_numbers(None, |k| totals[k]))
        })
    }

    /// Like `over`, for sorted own points.
    pub unsafe fn over_pairs(&self, range: Range<usize>, running: &mut S::Running) {
        // SAFETY: the caller's promise.
        let (near, mut next) = (unsafe { &*self.pairs.cast::<Neighbours>() }, range.start);
        let item = |own: usize| near.own_order()[own] as usize;
        while next < range.end {
            if const { K::FITS_LANES } {
                next += Real::on_registers(&mut Batch { call: self, near, running, range: next..range.end });
            }
            let end = range.end.min((next + 1).next_multiple_of(MAX_WIDTH));
            // SAFETY: the caller's promise.
            let single = |own: usize| unsafe {
                self.total_of(near, own).map_or_else(
                    || self.faults.note(item(own), false),
                    |total| self.sink.put::<false>(running, own, total),
                );
            };
            if const { P::HAS_TABLES && !K::IS_FORMULA } {
                self.faults.catching(next..end, item, single)
            } else {
                (next..end).for_each(single)
            }
            next = end;
        }
    }
}
