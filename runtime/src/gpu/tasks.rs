//! What the host and a GPU's code agree on: the shape of a launch, and the tasks that take staged results to their sinks.

pub use crate::arch::WATCHED_BYTES;
use crate::item::order::{CHUNK, Reduction};
pub use crate::item::sums_in_registers;
use crate::item::{Item, Number, is_flat};

/// Threads per block in a kernel's launch, and the most that the staged load and store allow.
pub const BLOCK_THREADS: u32 = 128;

/// Threads per warp.
pub const WARP_THREADS: usize = 32;
/// The largest uniform that a kernel's general entry point takes among its parameters. It has the address of any other.
pub const MAX_INLINE: usize = 256;
/// The most bytes of an item that one launch of `fill` writes.
pub const PATTERN: usize = 1024;
/// The most tasks in one launch.
pub const TASKS: usize = 4;
/// The most chunks that one warp reduces. Up to that many take less time than a second launch.
pub const MAX_SPAN: usize = 4;
/// The units that each thread copies, so that enough are in flight.
pub const STEPS: usize = 4;
/// The rows that a thread fills with its unit. A warp reads different parameters one at a time, so that must be rare.
pub const FILLED_ROWS: usize = 16;

/// The values of a digit in a sort, and the keys that a warp and a block take.
pub const DIGITS: usize = 256;
#[allow(missing_docs)]
pub const WARP_TILE: usize = 8 * WARP_THREADS;
#[allow(missing_docs)]
pub const SORTED_TILE: usize = 8 * BLOCK_THREADS as usize;

/// Whether a kernel can add up a scatter's lists as it goes, given the bytes of its item. That pays where staging would move far
/// more than is read, and other results do not get the entry point, which takes time to build.
#[must_use]
pub const fn adds_in_registers<I: Item>(item: usize) -> bool {
    I::HAS_LANES
        && is_flat::<I>()
        && size_of::<Number<I>>() == 4
        && matches!(I::WORDS, 49..=128)
        && 2 * item <= size_of::<I>()
}

/// One round of a run over pairs. Each round has a row for each window, with an entry for each sorted own point.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Walk {
    pub windows: u64,
    /// The index of each sorted own point.
    pub order: u64,
    pub owns: u64,
    /// A bit for each number of the result of which the least is wanted, and the same for the greatest.
    pub least: u64,
    pub greatest: u64,
    pub is_first: u64,
}

/// The search for one round.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Finding {
    pub own_points: u64,
    pub other_points: u64,
    pub starts: u64,
    pub owns: u64,
    /// The round before, and where this one goes. They may be the same.
    pub earlier: u64,
    pub round: u64,
    /// For the first round: the first bad item, and then the complement of the most windows that an own point has.
    pub report: u64,
}

/// What a task does with `length` rows of `size` bytes, which lie `stride` bytes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Work {
    /// Copies them. With lists, a row is the last result of a list.
    Copy,
    /// Adds up the results of each list, in order.
    Spread,
    /// Adds up each list of up to 32 partial sums, as five levels of the tree.
    Strands,
    /// Adds each to its own entry.
    Add,
    /// Reduces each chunk of results.
    Chunks,
    /// Reduces each 1,024 partial results, as ten levels of the tree.
    Join,
}

/// Addresses are zero where there is nothing.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Task {
    pub work: Work,
    pub reduction: Reduction,
    /// The blocks that it takes.
    pub blocks: u32,
    /// The bytes in each access, which are those of a number if it is reduced.
    pub unit: u32,
    pub from: u64,
    pub to: u64,
    pub stride: u64,
    pub size: u64,
    pub length: u64,
    /// How many slots each result has.
    pub corners: u64,
    /// Unless they are zero, a result is a matrix of so many blocks across, of that side.
    pub across: u32,
    pub side: u32,
    /// The entry that each list is for, where it starts and ends among the slots, and those.
    pub entries: u64,
    pub bounds: u64,
    pub slots: u64,
}

impl Task {
    /// A task that does nothing.
    pub const NONE: Self = Self {
        work: Work::Copy,
        reduction: Reduction::Sum,
        blocks: 0,
        unit: 1,
        from: 0,
        to: 0,
        stride: 0,
        size: 0,
        length: 0,
        corners: 1,
        across: 0,
        side: 0,
        entries: 0,
        bounds: 0,
        slots: 0,
    };

    /// How many results a reduction leaves of each number. If that is one, it goes to the sink.
    #[inline(always)]
    #[must_use]
    pub const fn groups(&self) -> usize {
        match (self.work, (self.length as usize).div_ceil(CHUNK)) {
            (Work::Chunks, ..=MAX_SPAN) => 1,
            (_, chunks) => chunks,
        }
    }

    /// The threads that it needs.
    #[must_use]
    pub const fn threads(&self) -> usize {
        let units = (self.size / self.unit as u64) as usize;
        match self.work {
            Work::Copy => (self.length as usize * units).div_ceil(STEPS),
            Work::Spread | Work::Strands | Work::Add => self.length as usize * units,
            Work::Chunks | Work::Join => self.groups() * units * WARP_THREADS,
        }
    }
}
