//! Loads and stores of a chosen width, in global and in shared memory.
//!
//! They are assembly because Rust has no pointer to shared memory, and because an item's padding
//! must pass through uninitialised.

use core::arch::asm;
use core::mem::MaybeUninit;

/// Up to 16 bytes, the first in the low bits of the first word.
pub type Unit = [MaybeUninit<u32>; 4];

pub const EMPTY: Unit = [MaybeUninit::uninit(); 4];

macro_rules! accesses {
    ($load:ident, $store:ident, $space:literal) => {
        /// # Safety
        /// `bytes` is 1, 2, 4, 8 or 16, and `address` is aligned and valid for that many.
        #[inline(always)]
        pub unsafe fn $load(address: usize, bytes: usize) -> Unit {
            let [mut a, mut b, mut c, mut d] = EMPTY;
            // SAFETY: the caller's promise.
            unsafe {
                match bytes {
                    16 => asm!(concat!("ld.", $space, ".v4.u32 {{{}, {}, {}, {}}}, [{}];"), out(reg32) a, out(reg32) b, out(reg32) c, out(reg32) d, in(reg64) address, options(nostack)),
                    8 => asm!(concat!("ld.", $space, ".v2.u32 {{{}, {}}}, [{}];"), out(reg32) a, out(reg32) b, in(reg64) address, options(nostack)),
                    4 => asm!(concat!("ld.", $space, ".u32 {}, [{}];"), out(reg32) a, in(reg64) address, options(nostack)),
                    2 => asm!(concat!("ld.", $space, ".u16 {}, [{}];"), out(reg32) a, in(reg64) address, options(nostack)),
                    _ => asm!(concat!("ld.", $space, ".u8 {}, [{}];"), out(reg32) a, in(reg64) address, options(nostack)),
                }
            }
            [a, b, c, d]
        }

        /// # Safety
        /// As for the load.
        #[inline(always)]
        pub unsafe fn $store(address: usize, bytes: usize, [a, b, c, d]: Unit) {
            // SAFETY: the caller's promise.
            unsafe {
                match bytes {
                    16 => asm!(concat!("st.", $space, ".v4.u32 [{}], {{{}, {}, {}, {}}};"), in(reg64) address, in(reg32) a, in(reg32) b, in(reg32) c, in(reg32) d, options(nostack)),
                    8 => asm!(concat!("st.", $space, ".v2.u32 [{}], {{{}, {}}};"), in(reg64) address, in(reg32) a, in(reg32) b, options(nostack)),
                    4 => asm!(concat!("st.", $space, ".u32 [{}], {};"), in(reg64) address, in(reg32) a, options(nostack)),
                    2 => asm!(concat!("st.", $space, ".u16 [{}], {};"), in(reg64) address, in(reg32) a, options(nostack)),
                    _ => asm!(concat!("st.", $space, ".u8 [{}], {};"), in(reg64) address, in(reg32) a, options(nostack)),
                }
            }
        }
    };
}

accesses!(load_global, store_global, "global");
accesses!(load_shared, store_shared, "shared");

/// The address in the global space of a pointer to global memory.
#[inline(always)]
pub fn global_address<I>(pointer: *const I) -> usize {
    let address;
    // SAFETY: it only converts an address.
    unsafe {
        asm!("cvta.to.global.u64 {}, {};", out(reg64) address, in(reg64) pointer.expose_provenance(), options(pure, nomem, nostack))
    };
    address
}

/// Waits for the whole warp, and orders its accesses to memory.
///
/// # Safety
/// Every thread of the warp must call it.
#[inline(always)]
pub unsafe fn sync_warp() {
    // SAFETY: the caller's promise.
    unsafe { asm!("bar.warp.sync 0xffffffff;", options(nostack)) }
}
