//! Which blocks a matrix has, and where each element's blocks go. It is worked out on the host.

use crate::batch::backend::Memory;
use crate::batch::{Device, Indices, RunError};
use std::sync::Arc;
use std::vec::Vec;

pub type Lists<D> = <<D as Device>::Memory as Memory>::Lists;

#[allow(missing_debug_implementations, reason = "it cannot be named outside the crate")]
pub struct Listed<D: Device> {
    pub(super) lists: Arc<Lists<D>>,
    pub(super) corners: usize,
    pub(super) nodes: usize,
    pub(super) indices: Vec<u32>,
}

/// What gives a matrix its pattern: a reference to `Indices`, or a tuple of up to six of those, all for one table.
#[diagnostic::on_unimplemented(message = "`{Self}` is not `&indices`, or a tuple of those, of this device")]
pub trait Elements<D: Device> {
    #[doc(hidden)]
    fn list(self, device: &D) -> Result<Vec<Listed<D>>, D::Error>;
}

impl<const N: usize, D: Device> Elements<D> for &Indices<N, D> {
    fn list(self, device: &D) -> Result<Vec<Listed<D>>, D::Error> {
        let indices = device.download_indices(self)?.into_flattened();
        Ok([Listed { lists: self.lists.clone(), corners: N, nodes: self.table_length(), indices }].into())
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt)*))*) => {$(
        impl<D: Device, $($part: Elements<D>),*> Elements<D> for ($($part,)*) {
            fn list(self, device: &D) -> Result<Vec<Listed<D>>, D::Error> {
                Ok([$(self.$index.list(device)?),*].into_iter().flatten().collect())
            }
        }
    )*};
}

tuples!((A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 E 3) (A 0 B 1 C 2 E 3 F 4) (A 0 B 1 C 2 E 3 F 4 G 5));

/// Compressed rows of blocks. Every row has its diagonal, and its columns ascend.
pub struct Pattern {
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
    pub diagonal: Vec<u32>,
    /// For each set of elements, the place of each one's blocks, in reading order.
    pub places: Vec<Vec<u32>>,
}

fn zeros(length: usize) -> Result<Vec<u32>, RunError> {
    let mut list = Vec::new();
    i32::try_from(length).map_err(|_| RunError::TooManyIndices)?;
    list.try_reserve_exact(length).map_err(|_| RunError::OutOfMemory)?;
    list.resize(length, 0);
    Ok(list)
}

/// For each node, the slots that name it.
struct Inverse {
    starts: Vec<u32>,
    slots: Vec<u32>,
}

impl Inverse {
    fn new(indices: &[u32], nodes: usize) -> Result<Self, RunError> {
        let (mut starts, mut slots) = (zeros(nodes.saturating_add(1))?, zeros(indices.len())?);
        indices.iter().for_each(|&node| starts[node as usize] += 1);
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        for (slot, &node) in indices.iter().enumerate().rev() {
            starts[node as usize] -= 1;
            slots[starts[node as usize] as usize] = slot as u32;
        }
        Ok(Self { starts, slots })
    }

    /// Each slot of a node, and the nodes of its element.
    fn around<'a, D: Device>(&'a self, node: usize, set: &'a Listed<D>) -> impl Iterator<Item = (usize, &'a [u32])> {
        let slots = self.slots[self.starts[node] as usize..self.starts[node + 1] as usize].iter();
        slots.map(|&slot| (slot as usize, &set.indices[(slot - slot % set.corners as u32) as usize..][..set.corners]))
    }
}

impl Pattern {
    pub fn new<D: Device>(sets: &[Listed<D>], nodes: usize) -> Result<Self, RunError> {
        sets.iter().try_for_each(|set| RunError::check_table("the matrix", nodes, set.nodes))?;
        let places = sets.iter().map(|set| zeros(set.indices.len().saturating_mul(set.corners)));
        let mut places = places.collect::<Result<Vec<_>, _>>()?;
        let inverses = sets.iter().map(|set| Inverse::new(&set.indices, nodes)).collect::<Result<Vec<_>, _>>()?;
        // One more than the place of each column's block, in the last row that had one.
        let (mut marks, mut columns) = (zeros(nodes)?, Vec::new());
        let (mut starts, mut diagonal) = (zeros(nodes + 1)?, zeros(nodes)?);
        for row in 0..nodes {
            let (start, elements) =
                (starts[row], sets.iter().zip(&inverses).flat_map(|(set, inverse)| inverse.around(row, set)));
            elements.flat_map(|(_, corners)| corners).chain(&[row as u32]).for_each(|&column| {
                if marks[column as usize] <= start {
                    marks[column as usize] = start + 1;
                    columns.push(column);
                }
            });
            starts[row + 1] = i32::try_from(columns.len()).map_err(|_| RunError::TooManyIndices)? as u32;
            columns[start as usize..].sort_unstable();
            columns[start as usize..].iter().zip(start + 1..).for_each(|(&column, mark)| marks[column as usize] = mark);
            diagonal[row] = marks[row] - 1;
            for ((set, inverse), places) in sets.iter().zip(&inverses).zip(&mut places) {
                for (slot, corners) in inverse.around(row, set) {
                    let own = places[slot * set.corners..].iter_mut().zip(corners);
                    own.for_each(|(place, &column)| *place = marks[column as usize] - 1);
                }
            }
        }
        Ok(Self { starts, columns, diagonal, places })
    }
}
