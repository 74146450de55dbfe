//! A `BlockMatrix` as a sparse matrix of faer's.

use crate::Scalar;
use crate::batch::Device;
use crate::sparse::BlockMatrix;
use faer::sparse::{SparseColMat, SparseColMatRef, SymbolicSparseColMat};
use std::boxed::Box;
use std::vec::Vec;

struct Handed<T> {
    matrix: SparseColMat<usize, T>,
    /// For each of its entries, the block that has it.
    sources: Vec<u32>,
}

impl<T: Scalar> Handed<T> {
    /// The pattern is symmetric, so the rows of a column are the columns of that row.
    fn new(starts: &[u32], columns: &[u32], side: usize) -> Self {
        let (size, mut next) = ((starts.len() - 1) * side, starts.to_vec());
        let (mut ends, mut rows, mut sources) = (std::vec![0], Vec::new(), Vec::new());
        for own in starts.windows(2).map(|ends| &columns[ends[0] as usize..ends[1] as usize]) {
            for _ in 0..side {
                for (node, i) in own.iter().flat_map(|&node| (0..side).map(move |i| (node as usize, i))) {
                    rows.push(node * side + i);
                    sources.push(next[node]);
                }
                ends.push(rows.len());
            }
            own.iter().for_each(|&node| next[node as usize] += 1);
        }
        let pattern = SymbolicSparseColMat::new_checked(size, size, ends, None, rows);
        Self { matrix: SparseColMat::new(pattern, std::vec![T::ZERO; sources.len()]), sources }
    }
}

impl<T: Scalar + Send + Sync + 'static, const B: usize, D: Device> BlockMatrix<T, B, D> {
    /// Waits for the blocks, and gives them as faer's matrix. Its pattern is built once, so one symbolic factorisation serves
    /// until a [`rebuild`](Self::rebuild).
    ///
    /// A coordinate that is held gets the row and the column of the identity; see [`clear_held`](Self::clear_held).
    ///
    /// # Errors
    /// If the device has one.
    pub fn to_faer(&mut self, device: &D) -> Result<SparseColMatRef<'_, usize, T>, D::Error> {
        let mut handed = match self.handed.take().and_then(|handed| handed.downcast().ok()) {
            Some(handed) => handed,
            None => Box::new(Handed::<T>::new(&device.download(&self.starts)?, &device.download(&self.columns)?, B)),
        };
        let (blocks, is_held) = (device.download(&self.blocks)?, device.download(&self.is_held)?);
        let ((pattern, values), is_held) = (handed.matrix.parts_mut(), |k: usize| is_held[k / B].0[k % B][0]);
        for column in 0..pattern.ncols() {
            for k in pattern.col_range(column) {
                let (row, source) = (pattern.row_idx()[k], handed.sources[k] as usize);
                let unit = if row == column { T::ONE } else { T::ZERO };
                values[k] = if is_held(row) || is_held(column) { unit } else { blocks[source].0[row % B][column % B] };
            }
        }
        let kept = self.handed.insert(handed).downcast_ref::<Handed<T>>();
        Ok(kept.map(|handed| handed.matrix.as_ref()).unwrap_or_else(|| unreachable!("it has just been stored")))
    }
}
