//! What a formula kernel gets beside its arguments, and the items that fail.

use super::read::Read;
use crate::Real;
use crate::arch::Lanes;
use crate::batch::signature::{Outside, Signature};
use crate::expansion::{Arithmetic, Panics, Watch};
use crate::item::Over;
use crate::item::words::{Registers, from_words, with_words};
use crate::number::IntegersOf;
use core::cell::Cell;
use core::marker::PhantomData;

/// Each panic prints its message, so after this many a run does only what tells which item was the first.
const MAX_PANICS: usize = 8;

/// Without a table, a kernel's calls have no error to give for an item.
pub struct Flag {
    pub has_tables: bool,
    pub is_set: Cell<bool>,
}

impl Flag {
    #[inline(always)]
    pub const fn new(has_tables: bool) -> Self {
        Self { has_tables, is_set: Cell::new(false) }
    }
}

impl Watch for Flag {
    #[inline(always)]
    #[track_caller]
    fn fail(&self, why: &'static str) {
        if self.has_tables { self.is_set.set(true) } else { Panics.fail(why) }
    }

    #[inline(always)]
    fn has_failed(&self) -> bool {
        self.is_set.get()
    }
}

impl<T: Real> Outside<T> for Flag {}

/// Only the loop makes one, for a register of items that are in its range.
pub struct Beside<In, P> {
    pub input: In,
    pub index: usize,
    pub flag: Flag,
    pub signature: PhantomData<P>,
}

impl<In, P> Watch for Beside<In, P> {
    #[inline(always)]
    #[track_caller]
    fn fail(&self, why: &'static str) {
        self.flag.fail(why);
    }

    #[inline(always)]
    fn has_failed(&self) -> bool {
        self.flag.has_failed()
    }
}

impl<R: Registers, P: Signature<R::Number>, In: Read<R::Number, P>> Outside<Lanes<R>> for Beside<In, P> {
    #[inline(always)]
    fn integer(&self, argument: usize, entry: Option<IntegersOf<Lanes<R>>>, k: usize) -> Option<IntegersOf<Lanes<R>>> {
        // SAFETY: the loop's promise.
        unsafe { self.input.integer::<R>(argument, self.index, entry, k) }
    }

    #[inline(always)]
    fn length(&self, argument: usize, each: usize) -> Option<IntegersOf<Lanes<R>>> {
        Some(Arithmetic::<Lanes<R>>::NEW.table_length(self.input.length(argument)? * each))
    }

    #[inline(always)]
    fn entry<E: Over<Lanes<R>>>(&self, argument: usize, _: &[E], entry: IntegersOf<Lanes<R>>) -> Option<E> {
        with_words::<E, Lanes<R>, _>(inlined!(|words| {
            // SAFETY: the loop's promise.
            unsafe { self.input.entry::<R, E>(argument, entry, words) };
            Some(from_words(words))
        }))
    }
}

#[derive(Clone, Copy, Default)]
struct Failures {
    first: Option<usize>,
    panics: usize,
}

/// The items of a run that have failed.
#[derive(Default)]
pub struct Faults(#[cfg(feature = "std")] std::sync::Mutex<Failures>, #[cfg(not(feature = "std"))] Cell<Failures>);

impl Faults {
    fn change(&self, change: impl FnOnce(&mut Failures)) -> Failures {
        cfg_select! {
            feature = "std" => {
                let mut failures = self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                change(&mut failures);
                *failures
            }
            _ => {
                let mut failures = self.0.get();
                change(&mut failures);
                self.0.set(failures);
                failures
            }
        }
    }

    #[cold]
    pub fn note(&self, item: usize, has_panicked: bool) {
        self.change(|Failures { first, panics }| {
            (*first, *panics) =
                (Some(first.map_or(item, |first| first.min(item))), *panics + usize::from(has_panicked));
        });
    }

    pub fn first(&self) -> Option<usize> {
        self.change(|_| {}).first
    }

    /// Does each step, and notes the `item` of any that panics.
    #[inline(always)]
    pub fn catching(&self, steps: core::ops::Range<usize>, item: impl Fn(usize) -> usize, mut work: impl FnMut(usize)) {
        let mut next = steps.start;
        while next < steps.end {
            let Failures { first, panics } = self.change(|_| {});
            let limit = first.filter(|_| panics >= MAX_PANICS).unwrap_or(usize::MAX);
            let all = inlined_once(inlined!(|| {
                while next < steps.end {
                    if item(next) < limit {
                        work(next);
                    }
                    next += 1;
                }
            }));
            cfg_select! {
                feature = "std" => {
                    if std::panic::catch_unwind(core::panic::AssertUnwindSafe(all)).is_err() {
                        self.note(item(next), true);
                        next += 1;
                    }
                }
                _ => { all() }
            }
        }
    }
}

#[inline(always)]
fn inlined_once(work: impl FnOnce()) -> impl FnOnce() {
    work
}
