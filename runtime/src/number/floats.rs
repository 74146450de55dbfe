//! Which elements are nothing but floats, so that code for `f32` and `f64` can work on them.

use core::marker::PhantomData;

/// A claim that unsafe code relies on. It names its types, so that no others can borrow it.
#[derive(Debug)]
pub struct Floats<T, F> {
    /// How many independent `F`s a `T` is, or zero if it is anything else.
    count: usize,
    /// Whether `T` is `F` itself.
    is_plain: bool,
    types: PhantomData<(*mut T, *mut F)>,
}

impl<T, F> Floats<T, F> {
    pub const NONE: Self = Self { count: 0, is_plain: false, types: PhantomData };

    /// # Safety
    /// Unless `count` is zero, a `T` is exactly that many `F`s, with any values.
    pub(crate) const unsafe fn lanes(count: usize) -> Self {
        Self { count, ..Self::NONE }
    }

    pub(crate) const fn count(&self) -> usize {
        self.count
    }

    pub(crate) const fn is_plain(&self) -> bool {
        self.is_plain
    }
}

impl<F> Floats<F, F> {
    pub(crate) const PLAIN: Self = Self { count: 1, is_plain: true, types: PhantomData };
}
