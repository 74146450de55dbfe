//! Checked indices, and what scatters through them keep from run to run.

use super::plan::Plan;
use super::write::WHOLE;
use crate::batch::RunError;
use crate::item::order::MAX_CHAIN;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::vec::Vec;

/// A *slot* is a position in the flattened indices.
pub struct Lists {
    pub indices: Vec<u32>,
    corners: usize,
    /// One more than the largest index.
    reach: usize,
    /// Whether some entry has more than [`MAX_CHAIN`] indices.
    pub has_long_lists: bool,
    /// For one thread, and for several.
    plans: [Mutex<Option<Arc<Plan>>>; 2],
    last_slots: OnceLock<Vec<u32>>,
}

impl Lists {
    pub fn new(indices: Vec<u32>, corners: usize, table: usize) -> Result<Self, RunError> {
        u32::try_from(indices.len()).map_err(|_| RunError::TooManyIndices)?;
        // Finding the largest is a vector loop, and searching is not.
        let reach = (indices.iter().fold(0, |largest, &index| index.max(largest)) as usize).saturating_add(1);
        if reach > table
            && let Some(slot) = indices.iter().position(|&index| index as usize >= table)
        {
            return Err(RunError::Index { item: slot / corners, index: indices[slot], table });
        }
        let has_long_lists = indices.len() > MAX_CHAIN && {
            let mut counts = std::vec![0_u8; reach];
            indices.iter().any(|&index| {
                counts[index as usize] += 1;
                usize::from(counts[index as usize]) > MAX_CHAIN
            })
        };
        Ok(Self { indices, corners, reach, has_long_lists, plans: Default::default(), last_slots: OnceLock::new() })
    }

    pub fn plan(&self, grain: usize) -> Arc<Plan> {
        let mut kept = self.plans[usize::from(grain != WHOLE)].lock().unwrap_or_else(PoisonError::into_inner);
        let piece = grain.saturating_mul(self.corners).max(1);
        kept.take_if(|plan| plan.piece != piece);
        kept.get_or_insert_with(|| Arc::new(Plan::new(&self.indices, self.reach, piece, self.has_long_lists))).clone()
    }

    /// For each entry, the last slot that names it.
    pub fn last_slots(&self) -> &[u32] {
        self.last_slots.get_or_init(|| {
            let mut slots = std::vec![0; self.reach];
            self.indices.iter().zip(0..).for_each(|(&index, slot)| slots[index as usize] = slot);
            slots
        })
    }
}
