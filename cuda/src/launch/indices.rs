//! Indices on a GPU, and the gathers and scatters through them.

use super::arguments::{Launch, Parameter, Sealed};
use super::layouts::Passed;
use crate::{Argument, Error, Gpu};
use cudarc::driver::{CudaSlice, DevicePtr};
use smallmatrix::batch::{Indices, RunError};
use smallmatrix::device::Each;
use std::mem::take;

/// A copy of [`Indices`] on a GPU, from [`Gpu::upload_indices`].
#[derive(Debug)]
pub struct DeviceIndices<const N: usize> {
    pub(crate) items: CudaSlice<[u32; N]>,
    /// The entries that items refer to, in the order in which they first do. Neighbours here read neighbouring
    /// results, however the entries are numbered.
    pub(crate) visited: CudaSlice<u32>,
    pub(crate) starts: CudaSlice<u32>,
    pub(crate) slots: CudaSlice<u32>,
    pub(crate) table: usize,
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
        let visited = self.upload(&all.filter(|&index| take(&mut is_new[index as usize])).collect::<Vec<u32>>())?;
        Ok(DeviceIndices { items, visited, starts: self.upload(starts)?, slots: self.upload(slots)?, table })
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
