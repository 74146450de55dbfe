//! Cholesky factorisation, with the bits of `factor::cholesky` above 8x8.

use super::team::{Batch, Tile};
use crate::Scalar;
use crate::arch::nvptx::memory::sync_warp;
use crate::dense::scaling::lift;

impl<T: Scalar> Batch<T> {
    /// Row `k` of the tile carries the ratios of step `k`, and one more row the reciprocals of the roots.
    #[inline(always)]
    pub unsafe fn cholesky<const N: usize, const K: usize, const C: usize, const TEAM: usize, const SLOTS: usize>(
        self,
    ) {
        // SAFETY: the launch's promises; and all rows are up to `N`, and all columns below it.
        unsafe {
            let team = team!(self.length, (N + 1) * Tile::<T, N>::PITCH);
            team.request::<T, N, N>(self.a, 0);
            team.wait();
            let tile = team.tile::<T, N>(0);
            let (mut a, rows) = (tile.rows::<N, TEAM, SLOTS>(team), build!(slot < SLOTS, team.row(slot)));
            let diagonal = build!(slot < SLOTS, tile.get(rows[slot].min(N - 1), rows[slot].min(N - 1)));
            let mut pivots = [T::ONE; SLOTS];
            sync_warp();
            // What lies above the diagonal is updated too, where skipping it would save nothing, but is never used.
            each_of!(k, N, {
                let pivot = team.value_of_member(a[k / TEAM][k], k % TEAM);
                pivots[k / TEAM] = T::select(rows[k / TEAM] == k, pivot, pivots[k / TEAM]);
                let reciprocal = T::ONE / (pivot * lift(pivot));
                each!(slot < SLOTS, {
                    if k + 1 < (slot + 1) * TEAM && rows[slot] < N {
                        tile.set(k, rows[slot], a[slot][k] * lift(pivot) * reciprocal);
                    }
                });
                sync_warp();
                tile.read(
                    k,
                    [k + 1, N],
                    inlined!(|j, ratio| each!(slot < SLOTS, {
                        if j < (slot + 1) * TEAM {
                            a[slot][j] = T::subtract_product(a[slot][j], a[slot][k], ratio);
                        }
                    })),
                );
            });
            let (roots, mut is_valid) = (build!(slot < SLOTS, pivots[slot].sqrt()), true);
            each!(slot < SLOTS, {
                if rows[slot] < N {
                    is_valid &= (diagonal[slot].abs() * (T::from_f64(N as f64) * T::EPSILON)).less(pivots[slot]);
                    tile.set(N, rows[slot], T::ONE / roots[slot]);
                }
            });
            sync_warp();
            tile.read(
                N,
                [0, N],
                inlined!(|j, scale| each!(slot < SLOTS, {
                    a[slot][j] = T::select(j < rows[slot], a[slot][j] * scale, T::ZERO);
                })),
            );
            each!(slot < SLOTS, {
                if rows[slot] < N {
                    tile.write(rows[slot], 0, &a[slot]);
                    tile.set(rows[slot], rows[slot], roots[slot]);
                }
            });
            team.store_checked::<T, N, N>(&self, 0, is_valid);
        }
    }
}
