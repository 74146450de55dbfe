//! Indices on a GPU, and the gathers and scatters through them.

use super::arguments::{Launch, Parameter, Sealed};
use super::layouts::Passed;
use crate::{Argument, Error, Gpu};
use cudarc::driver::{CudaSlice, DevicePtr};
use smallmatrix::__private::{MAX_CHAIN, STRAND};
use smallmatrix::batch::{Indices, RunError};
use smallmatrix::device::Each;
use std::mem::take;

/// A copy of [`Indices`] on a GPU, from [`Gpu::upload_indices`].
#[derive(Debug)]
pub struct DeviceIndices<const N: usize> {
    pub(crate) items: CudaSlice<[u32; N]>,
    pub(crate) slots: CudaSlice<u32>,
    /// The short lists of `slots`, in the order in which items first refer to them. Neighbours here read neighbouring
    /// results, however the entries are numbered.
    pub(crate) short: Lists,
    /// The strands of the long lists. Each further level joins the sums of the one before, and the last has the entries.
    pub(crate) levels: Vec<Lists>,
    pub(crate) table: usize,
}

/// Where each list starts and ends, and the entry that it is for, unless its sum is a partial one.
#[derive(Debug)]
pub(crate) struct Lists {
    pub bounds: CudaSlice<[u32; 2]>,
    pub entries: Option<CudaSlice<u32>>,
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
    /// Copies checked indices to the GPU, with the lists that a scatter needs.
    ///
    /// # Errors
    /// If there is no room.
    pub fn upload_indices<const N: usize>(&self, indices: &Indices<N>) -> Result<DeviceIndices<N>, Error> {
        let [starts, slots] = indices.inverse();
        let (items, table) = (self.upload(indices.as_slice())?, indices.table_length());
        let (mut is_new, all) = (vec![true; table], indices.as_slice().as_flattened().iter().copied());
        let bounds = |entry: &u32| [starts[*entry as usize], starts[*entry as usize + 1]];
        let is_short = |entry: &u32| (bounds(entry)[1] - bounds(entry)[0]) as usize <= MAX_CHAIN;
        let (short, long): (Vec<u32>, Vec<u32>) =
            all.filter(|&index| take(&mut is_new[index as usize])).partition(is_short);
        let last = |bounds: &[[u32; 2]], entries: &[u32]| -> Result<Lists, Error> {
            Ok(Lists { bounds: self.upload(bounds)?, entries: Some(self.upload(entries)?) })
        };
        let (mut lists, mut levels) = (Vec::from_iter(long.iter().map(bounds)), Vec::new());
        while lists.iter().any(|[start, end]| (end - start) as usize > STRAND) {
            let parts;
            [parts, lists] = cut(&lists);
            levels.push(Lists { bounds: self.upload(&parts)?, entries: None });
        }
        if !long.is_empty() {
            levels.push(last(&lists, &long)?);
        }
        let short = last(&Vec::from_iter(short.iter().map(bounds)), &short)?;
        Ok(DeviceIndices { items, slots: self.upload(slots)?, short, levels, table })
    }
}

impl<const N: usize> DeviceIndices<N> {
    /// An argument, as [`Indices::gather`] is on the CPU.
    pub const fn gather<'a, E>(&'a self, table: &'a CudaSlice<E>) -> DeviceGather<'a, E, N> {
        DeviceGather { indices: self, table }
    }

    /// A sink, as [`Indices::scatter_add`] is on the CPU, with the same order of additions.
    pub const fn scatter_add<'a, E>(&'a self, table: &'a mut CudaSlice<E>) -> DeviceScatterAdd<'a, E, N> {
        DeviceScatterAdd { indices: self, table }
    }
}

/// The argument that [`DeviceIndices::gather`] makes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct DeviceGather<'a, E, const N: usize> {
    indices: &'a DeviceIndices<N>,
    table: &'a CudaSlice<E>,
}

/// The sink that [`DeviceIndices::scatter_add`] makes.
#[derive(Debug)]
#[must_use]
pub struct DeviceScatterAdd<'a, E, const N: usize> {
    pub(crate) indices: &'a DeviceIndices<N>,
    pub(crate) table: &'a mut CudaSlice<E>,
}

macro_rules! gather {
    ([$($generics:tt)*] $n:tt, $item:ty) => {
        impl<E, $($generics)*> Sealed<Each<$item>> for DeviceGather<'_, E, $n> {}

        impl<E, Output, $($generics)*> Argument<Each<$item>, Output> for DeviceGather<'_, E, $n> {
            const PASSED: Passed = Passed::each::<$item>();
            const GATHERS: bool = true;

            fn length(&self) -> Option<usize> {
                Some(self.indices.items.len())
            }

            fn check_table(&self, name: &'static str) -> Result<(), RunError> {
                RunError::check_table(name, self.table.len(), self.indices.table)
            }

            fn add_to<'a>(&'a self, launch: &mut Launch<'a>) -> Result<(), Error> {
                let stream = launch.gpu.stream();
                let ((table, first), (indices, second)) = (self.table.device_ptr(stream), self.indices.items.device_ptr(stream));
                launch.parameters.push(Parameter::of([table, indices, $n as u64]));
                launch.guards.extend([first, second]);
                Ok(())
            }
        }
    };
}

gather!([const N: usize] N, [E; N]);
gather!([] 1, E);
