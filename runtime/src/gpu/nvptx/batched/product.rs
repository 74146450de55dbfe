//! The product, with the bits of `matrix::product`.

use super::team::{Batch, Tile};
use crate::Element;
use crate::arch::keep_rolled;
use crate::arch::nvptx::memory::sync_warp;

/// The most numbers in a unit.
const MAX_SPAN: usize = 8;

const fn larger(a: usize, b: usize) -> usize {
    if a < b { b } else { a }
}

impl<T: Element> Batch<T> {
    /// One tile holds `a`, then `b`, and a unit's width at a time becomes the result.
    #[inline(always)]
    pub unsafe fn product<const R: usize, const K: usize, const C: usize, const TEAM: usize, const SLOTS: usize>(self) {
        // SAFETY: the launch's promises; and the tile has room for each of the three matrices.
        unsafe {
            let team = team!(self.length, larger(R * Tile::<T, K>::PITCH, larger(R, K) * Tile::<T, C>::PITCH));
            team.request::<T, R, K>(self.a, 0);
            team.prefetch(self.b.cast::<[[T; C]; K]>());
            team.wait();
            let a = team.tile::<T, K>(0).rows::<R, TEAM, SLOTS>(team);
            sync_warp();
            team.request::<T, K, C>(self.b, 0);
            team.wait();
            let tile = team.tile::<T, C>(0);
            for unit in 0..Tile::<T, C>::UNITS {
                keep_rolled();
                let mut sums = [[<T::Wide>::ZERO; MAX_SPAN]; SLOTS];
                each_of!(k, K, {
                    tile.read_unit(
                        k,
                        unit,
                        inlined!(|j, b| {
                            let b = b.widen();
                            each!(slot < SLOTS, {
                                sums[slot][j] = if k == 0 {
                                    a[slot][k].widen() * b
                                } else {
                                    Element::add_product(sums[slot][j], a[slot][k].widen(), b)
                                };
                            });
                        }),
                    );
                });
                sync_warp();
                each!(slot < SLOTS, {
                    if team.row(slot) < R {
                        tile.write_unit(team.row(slot), unit, inlined!(|j| T::narrow(sums[slot][j])));
                    }
                });
            }
            team.store::<T, R, C>(self.results, 0);
        }
    }
}
