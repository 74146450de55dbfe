//! Reads the entries of a slice that a kernel asks for.

use super::gather::Gathered;
use super::read::{Fetch, Read};
use crate::Real;
use crate::arch::{Lanes, MAX_WIDTH, Register};
use crate::batch::signature::{Lent, Slice};
use crate::expansion::MAX_TABLE;
use crate::item::words::{Registers, each_word, integer, numbers, pack};
use crate::item::{Item, Over};
use crate::number::integers::Integers;
use crate::number::{IntegersOf, Peek};

#[derive(Clone, Copy)]
pub struct Entries<I>(pub *const [I]);

/// The formula has kept them in range, but it is not trusted to.
#[inline(always)]
fn checked<R: Registers>(entry: IntegersOf<Lanes<R>>, length: usize) -> [[u32; 1]; MAX_WIDTH] {
    assert!(Integers::less(entry, Integers::splat(length.min(MAX_TABLE) as u32), false).everywhere());
    let mut indices = [[0]; MAX_WIDTH];
    each_of!(lane, R::WIDTH, { indices[lane] = [Integers::lane(entry, lane)] });
    // Loading them again is quicker than taking each out of the register.
    *core::hint::black_box(&mut indices)
}

impl<T: Real, I: Over<T>> Read<T, Slice<I>> for Entries<I> {
    type Spread<U: Real> = ();

    #[inline(always)]
    unsafe fn spread<R: Register<Number = T>>(&self) {}

    #[inline(always)]
    unsafe fn item(&self, _: usize) -> Lent<I> {
        Lent(self.0)
    }

    #[inline(always)]
    unsafe fn lanes<R: Register<Number = T>>(&self, (): &(), _: usize) -> Lent<I::With<Lanes<R>>> {
        Lent::EMPTY
    }

    #[inline(always)]
    unsafe fn integer<R: Register<Number = T>>(
        &self,
        _: usize,
        _: usize,
        entry: Option<IntegersOf<Lanes<R>>>,
        k: usize,
    ) -> Option<IntegersOf<Lanes<R>>> {
        let indices = checked::<R>(entry?, self.0.len());
        let entries = Gathered { indices: indices.as_ptr(), table: self.0 };
        // SAFETY: the caller's promise; and the indices have been checked.
        Some(Integers::from_fn(inlined!(|lane| integer::<I>(unsafe { entries.item(lane) }, k))))
    }

    #[inline(always)]
    fn length(&self, _: usize) -> Option<usize> {
        Some(self.0.len())
    }

    #[inline(always)]
    unsafe fn entry<R: Register<Number = T>, Part: Item>(
        &self,
        _: usize,
        entry: IntegersOf<Lanes<R>>,
        words: &mut [Lanes<R>],
    ) {
        // A formula takes a slice of long arrays as one of their parts.
        if const { Part::WORDS < I::WORDS } {
            // SAFETY: the caller's promise.
            let table = numbers::<I, T>(unsafe { &*self.0 });
            let indices = checked::<R>(entry, table.len() / Part::WORDS);
            // SAFETY: the indices have been checked.
            let part = |lane: usize| unsafe {
                table.get_unchecked(indices[lane][0] as usize * Part::WORDS..).get_unchecked(..Part::WORDS)
            };
            if const { Part::WORDS >= Lanes::<R>::SIDE } {
                Lanes::gather_each::<Part>(part, words);
            } else {
                each_of!(k, Part::WORDS, { words[k] = pack::<T, R>(inlined!(|lane| part(lane)[k])) });
            }
        } else if const { I::WORDS > 0 } {
            let indices = checked::<R>(entry, self.0.len());
            // SAFETY: the caller's promise; and the indices have been checked.
            let lanes = unsafe { Gathered { indices: indices.as_ptr(), table: self.0 }.without_prefetch::<I, R>(0) };
            each_word::<I, _>(lanes, inlined!(|k, word| words[k] = word));
        }
    }
}
