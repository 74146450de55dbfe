//! The same loop on rayon's threads.

use super::call::{Call, Cores, OneCore, Sent, Task};
use super::read::Read;
use super::write::{WHOLE, Write};
use crate::Real;
use crate::batch::signature::{Kernel, Signature};
use crate::item::Over;
use crate::item::order::CHUNK;
use core::ops::Range;

/// The fewest items that outweigh handing them to a thread.
const MIN_GRAIN: usize = 2 * CHUNK;
/// More pieces balance the threads better, but a scatter sets aside the results that cross from one to another. So a
/// thread gets a second piece only if each then has this many items.
const SCATTER_GRAIN: usize = 512 * CHUNK;

pub struct AllCores;

fn in_halves(range: Range<usize>, task: Task<'_>) {
    if range.len() <= 1 {
        return range.for_each(task);
    }
    let middle = range.start + range.len() / 2;
    rayon::join(|| in_halves(range.start..middle, task), || in_halves(middle..range.end, task));
}

/// Enters the pool only once, so that its threads do not go to sleep between the stages.
fn in_stages(stages: [(usize, Task<'_>); 2]) {
    rayon::scope(|_| stages.into_iter().for_each(|(count, task)| in_halves(0..count, task)));
}

fn in_pairs<Partial: Copy>(partials: &[Partial], join: fn(Partial, Partial) -> Partial) -> Partial {
    match partials.split_at(partials.len().next_power_of_two() / 2) {
        ([], only) => only[0],
        (first, second) => join(in_pairs(first, join), in_pairs(second, join)),
    }
}

impl Cores for AllCores {
    fn grain(count: usize, scatters: bool) -> usize {
        let threads = rayon::current_num_threads();
        let pieces = threads * if scatters { (count / (threads * SCATTER_GRAIN)).max(1) } else { 16 };
        let grain = count.div_ceil(pieces).next_multiple_of(CHUNK).max(MIN_GRAIN);
        if grain < count && threads > 1 { grain } else { WHOLE }
    }

    fn each(count: usize, task: Task<'_>) {
        in_halves(0..count, task);
    }

    unsafe fn run<T: Real, K, P, Out, In, S>(call: &Call<T, K, P, Out, In, S>, count: usize, grain: usize)
    where
        K: Kernel<T, P, Out>,
        P: Signature<T>,
        Out: Over<T>,
        In: Read<T, P>,
        S: Write<Out>,
    {
        if grain == WHOLE {
            // SAFETY: the caller's promise.
            return unsafe { OneCore::run(call, count, grain) };
        }
        // Pieces do not end where the tree of a sum divides, so each chunk leaves its own partial result.
        let (step, shares) = (if S::SUMS { CHUNK } else { grain }, rayon::current_num_threads());
        let mut partials = std::vec![S::Partial::default(); count.div_ceil(step)];
        let (sent, slots) = (Sent(call), Sent(partials.as_mut_ptr()));
        // SAFETY: the caller's promise; and each piece, with its slots, goes to one thread.
        let work = |piece: usize| unsafe {
            sent.get().sink.open(piece);
            for first in (piece * grain..count.min((piece + 1) * grain)).step_by(step) {
                *slots.get().add(first / step) = sent.get().over(first..count.min(first + step));
            }
        };
        // SAFETY: all pieces are done, and each share goes to one thread.
        let settle = |share: usize| unsafe { sent.get().sink.settle(share, shares) };
        in_stages([(count.div_ceil(grain), &work), (if S::SCATTERS { shares } else { 0 }, &settle)]);
        // SAFETY: the caller's promise.
        unsafe { call.sink.finish(in_pairs(&partials, S::join)) }
    }
}
