//! The product on tensor cores. The whole warp takes each of its items in turn.

use super::team::{Batch, Tile, UNIT};
use crate::Element;
use crate::arch::nvptx::memory::{load_shared, sync_warp};
use core::arch::asm;

/// One instruction makes this many rows and columns of the result, from two units of each row of `a`.
const HEIGHT: usize = 16;
const WIDTH: usize = 8;

pub trait Tensor: Element<Wide = f32> {
    unsafe fn add_products(sums: &mut [f32; 4], a: [u32; 4], b: [u32; 2]);
}

macro_rules! tensor {
    ($type:ty, $shape:literal, $name:literal) => {
        impl Tensor for $type {
            #[inline(always)]
            unsafe fn add_products([w, x, y, z]: &mut [f32; 4], a: [u32; 4], b: [u32; 2]) {
                // SAFETY: the whole warp is here, and `tensor_product` has checked the SM.
                unsafe {
                    asm!(
                        concat!("mma.sync.aligned.", $shape, ".row.col.f32.", $name, ".", $name, ".f32 {{{0}, {1}, {2}, {3}}}, {{{4}, {5}, {6}, {7}}}, {{{8}, {9}}}, {{{0}, {1}, {2}, {3}}};"),
                        inout(reg32) *w, inout(reg32) *x, inout(reg32) *y, inout(reg32) *z,
                        in(reg32) a[0], in(reg32) a[1], in(reg32) a[2], in(reg32) a[3], in(reg32) b[0], in(reg32) b[1],
                        options(nostack),
                    );
                }
            }
        }
    };
}

tensor!(crate::Tf32, "m16n8k8", "tf32");
#[cfg(feature = "half")]
tensor!(half::f16, "m16n8k16", "f16");
#[cfg(feature = "half")]
tensor!(half::bf16, "m16n8k16", "bf16");

impl<T: Tensor> Batch<T> {
    /// Each band of the result replaces that of `a`.
    #[inline(always)]
    pub unsafe fn tensor_product<
        const N: usize,
        const K: usize,
        const C: usize,
        const TEAM: usize,
        const SLOTS: usize,
    >(
        self,
    ) {
        const { assert!(N == 0 || cfg!(target_feature = "sm_80"), "`tensor_product` needs `Build::sm(80)` or later") };
        // SAFETY: the launch's promises; and the fragments lie within the tiles.
        unsafe {
            let (team, offset) = (team!(self.length, 2 * N * Tile::<T, N>::PITCH), N * Tile::<T, N>::PITCH);
            team.request::<T, N, N>(self.a, 0);
            team.request::<T, N, N>(self.b, offset);
            team.wait();
            let (group, quarter, depth) = (team.lane / 4, team.lane % 4, 2 * Tile::<T, N>::SPAN);
            let word = inlined!(|address: usize| load_shared(address, 4)[0].assume_init());
            for item in 0..team.count {
                let (a, b) = (team.tile_of::<T, N>(item, 0), team.tile_of::<T, N>(item, offset));
                each_of!(band, N / HEIGHT, {
                    let (row, mut sums) = (band * HEIGHT + group, [[0.0; 4]; 32 / WIDTH]);
                    each_of!(step, Tile::<T, N>::UNITS / 2, {
                        let left =
                            build!(k < 4, word(a.address(row + k % 2 * 8, step * depth) + k / 2 * UNIT + 4 * quarter));
                        each_of!(block, N / WIDTH, {
                            let mut right = [0; 2];
                            if size_of::<T>() == 4 {
                                right = build!(
                                    k < 2,
                                    word(b.address(step * depth + 4 * k + quarter, block * WIDTH + group))
                                );
                            } else {
                                asm!(
                                    "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {{{}, {}}}, [{}];",
                                    out(reg32) right[0], out(reg32) right[1],
                                    in(reg64) b.address(step * depth + team.lane % 16, block * WIDTH), options(nostack),
                                );
                            }
                            T::add_products(&mut sums[block], left, right);
                        });
                    });
                    sync_warp();
                    each_of!(block, N / WIDTH, {
                        each!(k < 4, {
                            a.set(row + k / 2 * 8, block * WIDTH + 2 * quarter + k % 2, T::narrow(sums[block][k]))
                        });
                    });
                });
            }
            team.store::<T, N, N>(self.results, 0);
        }
    }
}
