//! Sorts on the GPU, and builds a scatter's lists there.

use super::call::Call;
use super::code::Code;
use super::error::Error;
use super::memory::{Cuda, Level, Lists};
use super::module::Module;
use super::parameters::{Launch, Parameters, bytes_of};
use super::queue::Scratch;
use smallmatrix::__private::tasks::{DIGITS, SORTED_TILE, WARP_THREADS, WARP_TILE};
use smallmatrix::__private::{MAX_CHAIN, STRAND};
use smallmatrix::batch::RunError;
use smallmatrix::batch::backend::Place;

/// A slot of a report that nothing has lowered.
pub const NOTHING: u64 = u64::MAX;
/// How often a list of 2³² results is cut.
const MAX_CUTS: usize = 6;

/// A list of launches whose parameters are all 64 bits.
pub struct Plan<'a> {
    pub code: &'a Code,
    pub launches: Vec<Launch>,
}

/// The error for what `smallmatrix_check_indices` has reported.
pub fn check_report(report: u64, corners: usize, table: impl Fn(usize) -> usize) -> Result<(), RunError> {
    let slot = (report >> 32) as usize;
    if report == NOTHING { Ok(()) } else { Err(RunError::index(slot / corners, report as u32, table(slot % corners))) }
}

impl<'a> Plan<'a> {
    /// It starts by clearing a report of two slots, whose address it gives.
    pub fn reporting(code: &'a Code, scratch: &mut Scratch) -> Result<(Self, u64), Error> {
        let report = scratch.take(32);
        Ok((Self { code, launches: code.fill(report, 1, bytes_of(&[NOTHING; 2]))? }, report))
    }

    pub fn add(&mut self, name: &str, threads: usize, parameters: &[u64]) -> Result<(), Error> {
        self.add_with(name, threads, Parameters::of(parameters))
    }

    pub fn add_with(&mut self, name: &str, threads: usize, parameters: Parameters) -> Result<(), Error> {
        self.launches.push(self.code.shared(&["smallmatrix_", name].concat(), threads, parameters)?);
        Ok(())
    }

    /// A stable sort of keys below `limit`, which leaves the values at `sorted`. Returns where the sorted keys are.
    /// Without values, those are the positions.
    pub fn sort(
        &mut self,
        [mut keys, mut values, sorted]: [u64; 3],
        length: usize,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Result<u64, Error> {
        let bits = u32::try_from(limit.saturating_sub(1)).unwrap_or(u32::MAX).max(1).ilog2() + 1;
        let passes = bits.div_ceil(DIGITS.ilog2());
        // With fewer digits, more neighbours move together.
        let width = bits.div_ceil(passes);
        let (tiles, threads) = (length.div_ceil(SORTED_TILE), length.div_ceil(8));
        let [even, odd, spare, counts, totals] =
            [length, length, length, DIGITS * tiles, DIGITS].map(|words| scratch.take(4 * words));
        for pass in 0..passes {
            let ([dealt_keys, dealt_values], shift) =
                (if (passes - pass) % 2 == 1 { [odd, sorted] } else { [even, spare] }, u64::from(width * pass));
            self.add("count_digits", threads, &[keys, counts, length as u64, shift, (1 << width) - 1])?;
            self.add("scan_rows", DIGITS * WARP_THREADS, &[counts, totals, DIGITS as u64, tiles as u64])?;
            self.add(
                "deal_digits",
                threads,
                &[keys, values, dealt_keys, dealt_values, counts, totals, length as u64, shift, (1 << width) - 1],
            )?;
            (keys, values) = (dealt_keys, dealt_values);
        }
        Ok(keys)
    }

    /// The three steps of `smallmatrix_gather_lists`.
    fn gather_lists(
        &mut self,
        [lists, entries, kept, beside]: [u64; 4],
        [counts, totals]: [u64; 2],
        length: usize,
    ) -> Result<(), Error> {
        let tiles = length.div_ceil(WARP_TILE);
        self.add("gather_lists", tiles * WARP_THREADS, &[lists, entries, kept, beside, counts, 0, length as u64])?;
        self.add("scan_rows", 2 * WARP_THREADS, &[counts, totals, 2, tiles as u64])?;
        self.add("gather_lists", tiles * WARP_THREADS, &[lists, entries, kept, beside, counts, totals, length as u64])
    }
}

impl Module {
    /// The same lists as `Gpu::upload_indices` builds on the host.
    ///
    /// # Safety
    /// The place has `length` indices, which is less than 2³².
    pub(super) unsafe fn build_lists<'a>(
        &'a self,
        place: Place<'a, Cuda>,
        length: usize,
        corners: usize,
        table: usize,
    ) -> Result<Lists, Error> {
        let (mut call, most, most_long) =
            (Call::new(&self.gpu.queue), length.min(table), length.min(table).min(length / MAX_CHAIN));
        let given = call.read(place)?;
        let (memory, ([indices, slots, entries, bounds, own], parts)) = self.gpu.divided(|room| {
            let (arrays, mut cut) =
                ([4 * length, 4 * length, 4 * most, 8 * most, 8 * most_long].map(|bytes| room.take(bytes)), length);
            let mut parts = || {
                cut = cut / STRAND + most_long;
                room.take(8 * cut)
            };
            let parts: [u64; MAX_CUTS] = std::array::from_fn(|_| parts());
            (arrays, parts)
        })?;
        let plan = |scratch: &mut Scratch| {
            let (mut plan, report) = Plan::reporting(&self.code, scratch)?;
            plan.add("check_indices", length, &[given, indices, report, length as u64, 0, 1, table as u64])?;
            let keys = plan.sort([indices, 0, slots], length, table, scratch)?;
            let (marks, counts) = (scratch.take(8 * length), scratch.take(8 * length.div_ceil(WARP_TILE)));
            plan.launches.extend(self.code.fill(marks, length, bytes_of(&0_u64))?);
            plan.add("mark_lists", length, &[keys, slots, marks, report + 8, length as u64])?;
            plan.gather_lists([marks, indices, bounds, entries], [counts, report + 16], length)?;
            Ok((plan, report, counts))
        };
        // SAFETY: each array has room for the most that can be written to it, which the check of the indices ensures.
        self.gpu
            .queue
            .in_steps(&plan, |(mut plan, report, counts), steps| unsafe {
                let (mut found, last) = ([0_u64; 3], plan.launches.pop());
                steps.start(&std::mem::take(&mut plan.launches))?;
                steps.read(report, &mut found)?;
                check_report(found[0], corners, |_| table)?;
                steps.start(last.as_slice())?;
                let (short, long, mut longest) =
                    (found[2] as u32 as usize, (found[2] >> 32) as usize, !found[1] as usize);
                let (mut lists, mut levels) = (bounds + 8 * short as u64, Vec::new());
                for kept in parts {
                    if longest <= STRAND {
                        break;
                    }
                    let mut count = [0_u32];
                    plan.gather_lists([lists, 0, kept, own], [counts, report], long)?;
                    steps.start(&std::mem::take(&mut plan.launches))?;
                    steps.read(report, &mut count)?;
                    levels.push(Level { count: count[0] as usize, bounds: kept, entries: 0 });
                    (lists, longest) = (own, longest.div_ceil(STRAND));
                }
                levels.push(Level { count: long, bounds: lists, entries: entries + 4 * short as u64 });
                Ok((Level { count: short + long, bounds, entries }, short, levels))
            })
            .map(|(all, short, levels)| Lists { memory, corners, slots, all, short, levels })
    }
}
