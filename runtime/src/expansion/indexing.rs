//! What `Index` on a derived struct calls.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

const ROOM: usize = 512;

/// A number as bytes. The compiler will not keep a generic constant in static memory, in case it has a `Cell`.
#[derive(Debug)]
#[repr(C, align(64))]
pub struct Constant<T>([MaybeUninit<u8>; ROOM], PhantomData<T>);

impl<T: Copy> Constant<T> {
    pub const fn new(value: T) -> Self {
        assert!(
            size_of::<T>() <= ROOM && align_of::<T>() <= 64,
            "`index` cannot keep a 0 or a 1 of so large an element"
        );
        let mut constant = Self([MaybeUninit::uninit(); ROOM], PhantomData);
        // SAFETY: the size and the alignment have been checked.
        unsafe { constant.0.as_mut_ptr().cast::<T>().write(value) };
        constant
    }

    #[inline(always)]
    pub fn get(&self) -> &T {
        // SAFETY: `new` wrote it, and a `Copy` type has no `Cell`.
        unsafe { &*self.0.as_ptr().cast() }
    }
}

#[inline(always)]
#[track_caller]
pub fn flat_index((i, j): (usize, usize), rows: usize, columns: usize) -> usize {
    assert!(i < rows && j < columns, "there is no entry ({i}, {j}) in a {rows}x{columns} matrix");
    i * columns + j
}

#[cold]
#[track_caller]
pub fn no_such_entry(index: usize, rows: usize, columns: usize) -> ! {
    assert!(index < rows * columns, "there is no entry {index} in a {rows}x{columns} matrix");
    panic!("entry ({}, {}) is fixed by the layout, and cannot be written", index / columns, index % columns)
}
