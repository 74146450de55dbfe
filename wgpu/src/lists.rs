//! The lists of a scatter, and pairs. The host builds both.

use crate::error::Error;
use crate::gpu::Call;
use crate::memory::{Level, Lists, Neighbours, Span, Wgpu, bytes_of};
use smallmatrix::Real;
use smallmatrix::batch::backend::{Memory, Place, Search};
use smallmatrix::batch::{Cpu, Device, Host, RunError};
use std::marker::PhantomData;

/// The most that one thread adds up.
const MAX_LIST: usize = 64;

/// A stable sort by keys below `limit`: where each key's values start, and then the end; and the values.
fn grouped(pairs: impl DoubleEndedIterator<Item = [u32; 2]> + Clone, limit: usize) -> [Vec<u32>; 2] {
    let mut starts = vec![0_u32; limit + 1];
    pairs.clone().for_each(|[key, _]| starts[key as usize] += 1);
    (0..limit).for_each(|key| starts[key + 1] += starts[key]);
    let mut values = vec![0; starts[limit] as usize];
    for [key, value] in pairs.rev() {
        starts[key as usize] -= 1;
        values[starts[key as usize] as usize] = value;
    }
    [starts, values]
}

impl Call<'_> {
    fn words(&self, words: &[u32]) -> Result<Span, Error> {
        self.upload(bytes_of(if words.is_empty() { &[0][..] } else { words }))
    }

    pub fn lists(&self, indices: &[u32], corners: usize, table: usize) -> Result<Lists, Error> {
        if let Some(slot) = indices.iter().position(|&index| index as usize >= table) {
            return Err(RunError::index(slot / corners, indices[slot], table).into());
        }
        let reach = indices.iter().max().map_or(0, |&largest| largest as usize + 1);
        let [mut starts, slots] = grouped(indices.iter().enumerate().map(|(slot, &index)| [index, slot as u32]), reach);
        let entries = Vec::from_iter((0..reach as u32).filter(|&entry| starts[entry as usize] < starts[entry as usize + 1]));
        let (mut lasts, mut levels) = (vec![u32::MAX; indices.len()], Vec::new());
        entries.iter().for_each(|&entry| lasts[slots[starts[entry as usize + 1] as usize - 1] as usize] = entry);
        starts.dedup();
        while starts.windows(2).any(|ends| (ends[1] - ends[0]) as usize > MAX_LIST) {
            let (mut parts, mut joined) = (Vec::new(), vec![0]);
            for ends in starts.windows(2) {
                parts.extend((ends[0]..ends[1]).step_by(MAX_LIST));
                joined.push(parts.len() as u32);
            }
            parts.extend(starts.last());
            levels.push(Level { count: parts.len() - 1, starts: self.words(&parts)? });
            starts = joined;
        }
        levels.push(Level { count: entries.len(), starts: self.words(&starts)? });
        let [indices, lasts, entries, slots] = [indices, &lasts, &entries, &slots].map(|words| self.words(words));
        Ok(Lists { corners, indices: indices?, lasts: lasts?, entries: entries?, slots: slots?, levels })
    }

    /// Eight bytes align any number.
    fn on_host(&mut self, place: Place<'_, Wgpu>, room: &mut Vec<u64>) -> Result<*mut [u8], Error> {
        let span = match place {
            Place::Host(bytes, _) => return Ok(bytes),
            Place::Device(span) => self.own(span)?,
        };
        room.resize(span.size.div_ceil(8), 0);
        let bytes = std::ptr::slice_from_raw_parts_mut(room.as_mut_ptr().cast::<u8>(), span.size);
        // SAFETY: there is room for those bytes.
        self.read(span, unsafe { &mut *(bytes as *mut _) }).map(|()| bytes)
    }

    /// # Safety
    /// As for the device's `search`.
    pub unsafe fn search<T: Real>(&mut self, Search { cells, lengths, others, owns }: Search<Place<'_, Wgpu>>) -> Result<Neighbours, Error> {
        let ([first, second], mut found) = (&mut [Vec::new(), Vec::new()], <Host as Memory>::Neighbours::default());
        let (others, owns) = (self.on_host(others, first)?, owns.map(|owns| self.on_host(owns, second)).transpose()?);
        let place = |bytes: *mut [u8]| Place::Host(bytes, PhantomData);
        // SAFETY: the caller's promise, since these are the same items.
        unsafe { Cpu.search::<T>(&mut found, Search { cells, lengths, others: place(others), owns: owns.map(place) }) }?;
        let pairs = Cpu.list_of(&found)?;
        u32::try_from(pairs.len()).map_err(|_| RunError::TooManyIndices)?;
        let [starts, others] = grouped(pairs.iter().copied(), lengths[0]);
        Ok(Neighbours { spans: Some([self.words(&starts)?, self.words(&others)?]), on_host: found })
    }
}
