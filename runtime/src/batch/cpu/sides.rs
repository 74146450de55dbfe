//! What a run over pairs reads and writes.

use super::gather::Gathered;
use super::read::{Fetch, OVER_PAIRS};
use super::write::Write;
use crate::arch::{Lanes, MAX_WIDTH};
use crate::item::Item;
use crate::item::words::{InLanes, Registers, combined};

/// Its indices are rows of `MAX_WIDTH`: first the own points, and then the other points of each step.
#[derive(Clone, Copy)]
pub struct OnSide<E, const IS_OTHER: bool>(Gathered<E, 1>);

impl<E, const IS_OTHER: bool> OnSide<E, IS_OTHER> {
    #[inline(always)]
    pub const fn new(table: *const [E]) -> Self {
        Self(Gathered { indices: core::ptr::null(), table })
    }
}

impl<E: Item, const IS_OTHER: bool> Fetch<E> for OnSide<E, IS_OTHER> {
    type Held<U: crate::Real> = Option<E::With<U>>;

    const GOES: u8 = OVER_PAIRS;

    #[inline(always)]
    fn beside(self, rows: *const u32) -> Self {
        Self(Gathered { indices: rows.cast(), ..self.0 })
    }

    #[inline(always)]
    unsafe fn hold<R: Registers>(self) -> Option<InLanes<E, R>> {
        // SAFETY: the caller's promise.
        if const { IS_OTHER } { None } else { Some(unsafe { self.0.without_prefetch::<E, R>(0) }) }
    }

    #[inline(always)]
    unsafe fn item(self, index: usize) -> E {
        // SAFETY: the caller's promise.
        unsafe { self.0.item(if IS_OTHER { index } else { index % MAX_WIDTH }) }
    }

    #[inline(always)]
    unsafe fn lanes<R: Registers>(self, held: &Self::Held<Lanes<R>>, index: usize) -> InLanes<E, R> {
        match held {
            Some(lanes) if const { !IS_OTHER } => *lanes,
            // SAFETY: the caller's promise.
            _ => unsafe { self.0.without_prefetch::<E, R>(index) },
        }
    }
}

/// It is given each own point's total, by its sorted position.
#[derive(Clone, Copy)]
pub struct AddingToOwn<E> {
    pub order: *const u32,
    pub table: *mut E,
}

impl<E: Item> Write<E> for AddingToOwn<E> {
    const GOES: u8 = OVER_PAIRS;

    type Running = ();
    type Partial = ();

    #[inline(always)]
    unsafe fn put<const UPDATES: bool>(self, (): &mut (), index: usize, total: E) {
        // SAFETY: the caller's promise; and the order has each own point once.
        unsafe {
            let entry = self.table.add(*self.order.add(index) as usize);
            *entry = combined(*entry, total, inlined!(|old, total| old + total));
        }
    }
}
