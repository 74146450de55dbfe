//! A device's memory, as the runtime's sources and sinks see it.

use smallmatrix::batch::backend::{Memory, Place};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::Arc;

pub type Bytes = [MaybeUninit<u8>];

pub const fn bytes_of<V: ?Sized>(value: &V) -> &Bytes {
    // SAFETY: those are the value's bytes, whatever they hold.
    unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of_val(value)) }
}

/// The memory of a [`WebGpu`](crate::WebGpu).
#[derive(Debug)]
pub enum Wgpu {}

/// The start of a buffer, which has room for its size rounded up to a word.
#[derive(Clone, Debug)]
pub struct Span {
    pub buffer: wgpu::Buffer,
    pub size: usize,
    /// Stands for the device.
    pub owner: Arc<()>,
}

/// The items of a `Buffer` on a [`WebGpu`](crate::WebGpu).
#[derive(Debug)]
pub struct Storage<I> {
    pub(crate) span: Span,
    pub(crate) count: usize,
    pub(crate) items: PhantomData<I>,
}

/// What `Indices` hold. A *slot* is a position among the indices.
#[derive(Debug)]
pub struct Lists {
    pub corners: usize,
    pub indices: Span,
    /// For each slot, its index if it is the last to have that, and otherwise `u32::MAX`.
    pub lasts: Span,
    /// Where each entry's list starts, and the slots of those lists.
    pub starts: Span,
    pub slots: Span,
    /// How many levels of parts the longest list takes.
    pub levels: usize,
}

/// What `Pairs` hold: the own points in the order of their lists, where each list starts, and the *windows* in those. A window is
/// a position in `order`, and a bit for it and each of the next 31. One without bits ends its list early.
#[derive(Debug)]
pub struct Found {
    pub owns: Span,
    pub starts: Span,
    pub windows: Span,
    pub order: Span,
}

// SAFETY: a storage's span has its count of items.
unsafe impl Memory for Wgpu {
    type Table<I> = Storage<I>;
    type Span<'a> = &'a Span;
    type Lists = Lists;
    type Neighbours = Option<Found>;

    const RECORDS: bool = true;

    fn count<I>(table: &Storage<I>) -> usize {
        table.count
    }

    fn place<I>(table: &Storage<I>) -> Place<'_, Self> {
        Place::Device(&table.span)
    }

    fn place_mut<I>(table: &mut Storage<I>) -> Place<'_, Self> {
        Place::Device(&table.span)
    }
}
