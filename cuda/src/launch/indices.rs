//! Builds the lists that a scatter on a GPU adds up, on the host. A `Gpu` has no code with which to do that itself.

use super::error::Error;
use super::gpu::Gpu;
use super::memory::{Cuda, Level, Lists};
use smallmatrix::__private::{MAX_CHAIN, STRAND};
use smallmatrix::batch::{Device, Indices};
use std::mem::take;

/// Where each entry's list starts, and then the end; and the lists.
fn inverse(indices: &[u32]) -> [Vec<u32>; 2] {
    let reach = indices.iter().max().map_or(0, |&largest| largest as usize + 1);
    let (mut starts, mut slots) = (vec![0_u32; reach + 1], vec![0; indices.len()]);
    indices.iter().for_each(|&index| starts[index as usize] += 1);
    (1..starts.len()).for_each(|entry| starts[entry] += starts[entry - 1]);
    for (slot, &index) in indices.iter().enumerate().rev() {
        starts[index as usize] -= 1;
        slots[starts[index as usize] as usize] = slot as u32;
    }
    [starts, slots]
}

/// Cuts each list into parts of one strand's length. Returns all those, and which of them each list has.
fn cut(lists: &[[u32; 2]]) -> [Vec<[u32; 2]>; 2] {
    let mut parts = Vec::new();
    let own = |&[start, end]: &[u32; 2]| {
        let first = parts.len() as u32;
        parts.extend((start..end).step_by(STRAND).map(|start| [start, end.min(start.saturating_add(STRAND as u32))]));
        [first, parts.len() as u32]
    };
    let lists = lists.iter().map(own).collect();
    [parts, lists]
}

impl Gpu {
    pub(super) fn indices_for<const N: usize, D: Device<Memory = Cuda>>(
        &self,
        indices: &Indices<N>,
    ) -> Result<Indices<N, D>, Error> {
        let lists = self.lists(indices.as_slice().as_flattened(), N)?;
        // SAFETY: they are these indices.
        Ok(unsafe { indices.copied_to(lists) })
    }

    fn lists(&self, indices: &[u32], corners: usize) -> Result<Lists, Error> {
        let [starts, slots] = inverse(indices);
        let bounds = |entry: &u32| [starts[*entry as usize], starts[*entry as usize + 1]];
        let is_short = |entry: &u32| (bounds(entry)[1] - bounds(entry)[0]) as usize <= MAX_CHAIN;
        // In the order in which items first name them, neighbours read neighbouring results, however the entries are numbered.
        let mut is_new = vec![true; starts.len()];
        let (mut entries, long): (Vec<u32>, Vec<u32>) =
            indices.iter().copied().filter(|&index| take(&mut is_new[index as usize])).partition(is_short);
        let short = entries.len();
        entries.extend(&long);
        let all = Vec::from_iter(entries.iter().map(bounds));
        let mut levels = vec![all[short..].to_vec()];
        while let Some(lists) = levels.pop_if(|lists| lists.iter().any(|[start, end]| (end - start) as usize > STRAND))
        {
            levels.extend(cut(&lists));
        }

        let arrays = [indices, &slots, &entries, all.as_flattened()];
        let arrays = Vec::from_iter(arrays.into_iter().chain(levels.iter().map(|level| level.as_flattened())));
        let (memory, addresses) = self.own(&arrays)?;
        let level = |(lists, &bounds): (&Vec<[u32; 2]>, &u64)| Level { count: lists.len(), bounds, entries: 0 };
        let mut levels = Vec::from_iter(levels.iter().zip(&addresses[4..]).map(level));
        levels.last_mut().into_iter().for_each(|last| last.entries = addresses[2] + 4 * short as u64);
        let all = Level { count: all.len(), bounds: addresses[3], entries: addresses[2] };
        Ok(Lists { memory, corners, slots: addresses[1], all, short, levels })
    }
}
