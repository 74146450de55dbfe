//! A device's memory, as the runtime's sources and sinks see it.

use smallmatrix::batch::Host;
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

/// One round of a scatter: so many lists, and where each starts and ends.
#[derive(Debug)]
pub struct Level {
    pub count: usize,
    pub starts: Span,
}

/// What `Indices` hold. A *slot* is a position among the indices.
#[derive(Debug)]
pub struct Lists {
    pub corners: usize,
    pub indices: Span,
    /// For each slot, its index if it is the last to have that, and otherwise `u32::MAX`.
    pub lasts: Span,
    /// The entries that have a list, and the slots of those lists.
    pub entries: Span,
    pub slots: Span,
    /// The first adds up slots, and each further one the sums of the one before.
    pub levels: Vec<Level>,
}

/// What `Pairs` hold.
#[derive(Default)]
pub struct Neighbours {
    /// Where each own point's others start, and those.
    pub spans: Option<[Span; 2]>,
    /// The same, in the order that every device lists them in.
    pub on_host: <Host as Memory>::Neighbours,
}

// SAFETY: a storage's span has its count of items.
unsafe impl Memory for Wgpu {
    type Table<I> = Storage<I>;
    type Span<'a> = &'a Span;
    type Lists = Lists;
    type Neighbours = Neighbours;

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
