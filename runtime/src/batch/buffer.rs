//! Buffers and values as containers, uniforms and totals.

use super::arguments::{Argument, uniform};
use super::cpu::{InOrder, Shared};
use super::device::{Buffer, Device, Table, Value};
use super::memory::{Container, ContainerMut, Host, Memory, Origin, Place};
use super::signature::{Fixed, Uniform};
use super::source::Seal;
use super::totals::Holds;
use crate::Real;
use crate::item::Over;
use core::fmt;
use core::ops::{Deref, DerefMut};
use std::vec::Vec;

impl<I, D: Device> Buffer<I, D> {
    /// The number of items.
    #[must_use]
    pub fn len(&self) -> usize {
        D::Memory::count::<I>(&self.0)
    }

    /// Whether there are no items.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<I, D: Device> Deref for Buffer<I, D> {
    type Target = Table<I, D>;

    fn deref(&self) -> &Table<I, D> {
        &self.0
    }
}

impl<I, D: Device> DerefMut for Buffer<I, D> {
    fn deref_mut(&mut self) -> &mut Table<I, D> {
        &mut self.0
    }
}

impl<I, D: Device<Memory = Host>> From<Vec<I>> for Buffer<I, D> {
    fn from(items: Vec<I>) -> Self {
        Self::from_table(items.into_boxed_slice())
    }
}

impl<'a, I, D: Device<Memory = Host>> IntoIterator for &'a Buffer<I, D> {
    type Item = &'a I;
    type IntoIter = core::slice::Iter<'a, I>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, I, D: Device<Memory = Host>> IntoIterator for &'a mut Buffer<I, D> {
    type Item = &'a mut I;
    type IntoIter = core::slice::IterMut<'a, I>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<I, D: Device> fmt::Debug for Buffer<I, D> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Buffer").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<I, D: Device> fmt::Debug for Value<I, D> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Value").finish_non_exhaustive()
    }
}

macro_rules! container {
    ($container:ident, $($table:tt)*) => {
        // SAFETY: the count and the place come from one table.
        unsafe impl<I, D: Device> Container<D::Memory, I> for $container<I, D> {
            type Order = InOrder;

            #[inline(always)]
            fn count(&self) -> usize {
                D::Memory::count::<I>(&self $($table)*)
            }

            #[inline(always)]
            fn place(&self) -> Place<'_, D::Memory> {
                D::Memory::place::<I>(&self $($table)*)
            }
        }

        // SAFETY: as above.
        unsafe impl<I, D: Device> ContainerMut<D::Memory, I> for $container<I, D> {
            #[inline(always)]
            fn place_mut(&mut self) -> Place<'_, D::Memory> {
                D::Memory::place_mut::<I>(&mut self $($table)*)
            }
        }
    };
}

container!(Buffer, .0);
container!(Value, .0.0);

uniform!([D: Device] &Value<V, D>, D::Memory, |value| value.place());

// SAFETY: a value is made from one item.
unsafe impl<V, D: Device> Holds<D::Memory, V> for Value<V, D> {
    fn place_mut(&mut self) -> Place<'_, D::Memory> {
        ContainerMut::place_mut(self)
    }
}
