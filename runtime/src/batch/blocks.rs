//! The sink that adds the blocks of each item's matrix to those of a sparse one.

use super::RunError;
use super::cpu::scatter::{Adding, AddingBlocks, Cells};
use super::memory::{Action, Host, Memory, Output};
use super::sink::{NAME, Sink, without_containers};
use super::source::{Counter, Seal};
use crate::{Matrix, Real};
use core::fmt;

/// The sink that [`Indices::scatter_blocks`](super::Indices::scatter_blocks) makes.
#[must_use]
pub struct ScatterBlocks<'a, T, const B: usize, const N: usize, M: Memory = Host> {
    /// `None` if the matrix was built from other indices.
    places: Option<&'a M::Lists>,
    items: usize,
    blocks: &'a mut M::Table<Matrix<T, B, B>>,
    cells: Option<Cells>,
}

impl<'a, T, const B: usize, const N: usize, M: Memory> ScatterBlocks<'a, T, B, N, M> {
    /// # Safety
    /// Each of the items has `N` times `N` places, which are in the table.
    pub(crate) const unsafe fn new(
        places: Option<&'a M::Lists>,
        items: usize,
        blocks: &'a mut M::Table<Matrix<T, B, B>>,
    ) -> Self {
        Self { places, items, blocks, cells: None }
    }
}

impl<T, const B: usize, const N: usize, M: Memory> fmt::Debug for ScatterBlocks<'_, T, B, N, M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ScatterBlocks").field("len", &self.items).finish_non_exhaustive()
    }
}

const COUNTED: &str = "a run counts its items first";

impl<T: Real, const B: usize, const N: usize, const K: usize, M: Memory> Sink<Matrix<T, K, K>, M>
    for ScatterBlocks<'_, T, B, N, M>
{
    const SEAL: Seal = Seal;
    type OnHost = AddingBlocks<T, B, N>;
    without_containers!();

    fn counts<Error>(&self, counter: &mut impl Counter<Error>) -> Result<(), Error> {
        const { assert!(K == N * B, "`scatter_blocks` takes a matrix with a row for each coordinate of each corner") };
        counter(NAME, self.places.map(|_| self.items).ok_or(RunError::Pattern))
    }

    fn on_host(&mut self, grain: usize) -> Self::OnHost {
        let (places, blocks) =
            (M::lists_on_host(self.places.expect(COUNTED)), M::place_mut::<Matrix<T, B, B>>(self.blocks));
        AddingBlocks(Adding::new(places, blocks.on_host(), grain, &mut self.cells))
    }

    fn outputs<'a>(&'a mut self, offset: usize, take: &mut dyn FnMut(Output<'a, M>)) {
        let (action, place) =
            (Action::ScatterAdd(self.places.expect(COUNTED), B), M::place_mut::<Matrix<T, B, B>>(self.blocks));
        take(Output { offset, size: size_of::<Matrix<T, K, K>>(), action, place });
    }
}
