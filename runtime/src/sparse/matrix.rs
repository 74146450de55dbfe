//! A sparse matrix of blocks, its assembly and its product.

use super::kernels::{sparse_combine, sparse_diagonal, sparse_eliminate, sparse_product, sparse_recorded_product};
use super::numbers::{numbers, numbers_mut};
use super::pattern::{Elements, Lists, Pattern};
use crate::batch::backend::Memory;
use crate::batch::{Buffer, Container, Cpu, Device, InPlace, Indices, RunError, ScatterAdd, ScatterBlocks, count};
use crate::{Matrix, Scalar, Vector};
use core::fmt;
use std::sync::Arc;
use std::vec::Vec;

type Placed<T, const B: usize> = ([u32; 2], Matrix<T, B, B>);

/// A square sparse matrix on a device, with a `B`x`B` block for each two nodes that share an element, and for each node with
/// itself. `T` is `f32` or `f64`.
///
/// It holds fewer than 2³¹ numbers, and an element's matrix is added in an order that depends only on the indices.
pub struct BlockMatrix<T, const B: usize, D: Device = Cpu> {
    pub(crate) blocks: Buffer<Matrix<T, B, B>, D>,
    pub(crate) starts: Buffer<u32, D>,
    pub(crate) columns: Buffer<u32, D>,
    places: Buffer<u32, D>,
    diagonal: Indices<1, D>,
    pub(crate) is_held: Buffer<Vector<bool, B>, D>,
    /// Each set of elements, and the places of its blocks.
    sets: Vec<(Arc<Lists<D>>, Lists<D>)>,
    /// What another library keeps of the pattern.
    #[cfg_attr(not(feature = "faer"), allow(dead_code))]
    pub(crate) handed: Option<std::boxed::Box<dyn core::any::Any + Send + Sync>>,
}

#[allow(clippy::missing_errors_doc)]
impl<T: Scalar + Send + Sync, const B: usize, D: Device> BlockMatrix<T, B, D> {
    /// Zeros, in the pattern of `&indices`, or of several in a tuple.
    pub fn for_indices(device: &D, elements: impl Elements<D>) -> Result<Self, D::Error> {
        const { assert!(T::FLOATS.is_plain() && B > 0, "a block has at least one entry, of `f32` or `f64`") };
        let listed = elements.list(device)?;
        let nodes = listed[0].nodes;
        let Pattern { starts, columns, diagonal, places } = Pattern::new(&listed, nodes)?;
        i32::try_from(columns.len().saturating_mul(B * B)).map_err(|_| RunError::TooManyIndices)?;
        let mut sets = Vec::new();
        for (set, places) in listed.into_iter().zip(places) {
            // SAFETY: there are that many, and fewer than 2³¹.
            sets.push((set.lists, unsafe {
                device.lists(places.place(), places.len(), set.corners.pow(2), columns.len())
            }?));
        }
        Ok(Self {
            blocks: device.buffer(columns.len(), Matrix::zero())?,
            starts: device.upload(&starts)?,
            diagonal: device.indices(&diagonal, columns.len())?,
            columns: device.upload(&columns)?,
            places: device.upload(&diagonal)?,
            is_held: device.buffer(nodes, Matrix([[false]; B]))?,
            sets,
            handed: None,
        })
    }

    /// Zeros in a new pattern, as when contacts have changed. The nodes stay, and so do the coordinates that are held.
    pub fn rebuild(&mut self, device: &D, elements: impl Elements<D>) -> Result<(), D::Error> {
        let mut new = Self::for_indices(device, elements)?;
        RunError::check_table("the matrix", self.nodes(), new.nodes())?;
        core::mem::swap(&mut new.is_held, &mut self.is_held);
        *self = new;
        Ok(())
    }

    /// The number of rows of blocks.
    #[must_use]
    pub fn nodes(&self) -> usize {
        self.places.len()
    }

    /// Sets every block to zero.
    pub fn clear(&mut self, device: &D) -> Result<(), D::Error> {
        device.fill(&mut self.blocks, Matrix::zero())
    }

    /// A sink that adds a block for each node to the diagonal, such as its mass.
    pub fn add_to_diagonal(&mut self) -> ScatterAdd<'_, Matrix<T, B, B>, 1, D::Memory> {
        self.diagonal.scatter_add(&mut self.blocks)
    }

    /// Says for each coordinate of each node whether it is held fixed. A solve leaves out those rows and columns, and gives
    /// zero there.
    pub fn hold(&mut self, device: &D, is_held: &[[bool; B]]) -> Result<(), D::Error> {
        RunError::check_table("`is_held`", is_held.len(), self.nodes())?;
        device.copy(is_held.as_flattened(), numbers_mut(&mut self.is_held))
    }

    /// Sets a vector to zero in the coordinates that are held.
    pub fn clear_held(&self, device: &D, x: &mut Buffer<Vector<T, B>, D>) -> Result<(), D::Error> {
        RunError::check_table("`x`", x.len(), self.nodes())?;
        device.run(
            sparse_combine::entry(),
            (InPlace, InPlace, numbers(&self.is_held), [T::ONE, T::ZERO]),
            numbers_mut(x),
        )
    }

    /// Stores the product with `x`. Coordinates that are held take part like any others.
    pub fn multiply(
        &self,
        device: &D,
        x: &Buffer<Vector<T, B>, D>,
        product: &mut Buffer<Vector<T, B>, D>,
    ) -> Result<(), D::Error> {
        RunError::check_table("`x`", x.len(), self.nodes())?;
        RunError::check_table("`product`", product.len(), self.nodes())?;
        let arguments = (count(x.len() * B), numbers(&self.blocks), &self.starts, &self.columns, numbers(x), B as u32);
        if const { D::Memory::RECORDS } {
            return device.run(sparse_recorded_product::entry(), arguments, numbers_mut(product));
        }
        device.run(sparse_product::entry(), arguments, numbers_mut(product))
    }

    /// Waits for the blocks, and lists each after its row and its column, in reading order.
    pub fn download(&self, device: &D) -> Result<Vec<Placed<T, B>>, D::Error> {
        let starts = device.download(&self.starts)?;
        let rows = starts.windows(2).zip(0..).flat_map(|(ends, row)| (ends[0]..ends[1]).map(move |_| row));
        Ok(rows.zip(device.download(&self.columns)?).map(Into::into).zip(device.download(&self.blocks)?).collect())
    }

    pub(super) fn inverse_diagonal(&self, device: &D) -> Result<Buffer<Matrix<T, B, B>, D>, D::Error> {
        let (blocks, entries, side) = (|| device.buffer(self.nodes(), Matrix::zero()), self.nodes() * B * B, B as u32);
        let (mut given, mut current, mut next) = (blocks()?, blocks()?, blocks()?);
        let arguments = (count(entries), numbers(&self.blocks), &self.places, numbers(&self.is_held), side);
        device.run(sparse_diagonal::entry(), arguments, numbers_mut(&mut given))?;
        for k in 0..side {
            let arguments = (count(entries), numbers(if k == 0 { &given } else { &current }), numbers(&given), side, k);
            device.run(sparse_eliminate::entry(), arguments, numbers_mut(&mut next))?;
            core::mem::swap(&mut current, &mut next);
        }
        Ok(current)
    }
}

impl<T, const B: usize, D: Device> fmt::Debug for BlockMatrix<T, B, D> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("BlockMatrix")
            .field("nodes", &self.places.len())
            .field("blocks", &self.blocks.len())
            .finish_non_exhaustive()
    }
}

impl<const N: usize, D: Device> Indices<N, D> {
    /// A sink that adds each item's matrix, of `N` by `N` blocks, to the blocks of its nodes. The matrix is not cleared
    /// first, and its pattern must have come from these indices.
    pub fn scatter_blocks<'a, T, const B: usize>(
        &self,
        matrix: &'a mut BlockMatrix<T, B, D>,
    ) -> ScatterBlocks<'a, T, B, N, D::Memory> {
        let places = matrix.sets.iter().find(|(lists, _)| Arc::ptr_eq(lists, &self.lists)).map(|(_, places)| places);
        // SAFETY: the places were checked against these blocks, and each item has `N` times `N`.
        unsafe { ScatterBlocks::new(places, self.len(), &mut *matrix.blocks) }
    }
}
