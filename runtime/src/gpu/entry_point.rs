//! How a kernel's entry point is described to the host.

use core::marker::PhantomData;

/// Threads per block in a kernel's launch, and the most that the staged load and store allow.
pub const BLOCK_THREADS: u32 = 128;

/// Threads per warp.
#[doc(hidden)]
pub const WARP_THREADS: usize = 32;

/// A [`kernel`](crate::kernel)'s function on the GPU, as its `entry()` returns it.
///
/// `Arguments` is a tuple of [`Each`] and [`Uniform`]. The function takes, in that order, a pointer
/// or a value for each; then a pointer to the results and their number as a `usize`.
///
/// An item that holds a reference or a pointer has no entry point:
///
/// ```compile_fail,E0080
/// # use smallmatrix::{Real, SmallMatrix, kernel};
/// #[derive(Clone, Copy, SmallMatrix)]
/// #[matrix(layout = [x])]
/// struct Named<T> { x: T, #[matrix(skip)] name: &'static str }
///
/// #[kernel]
/// fn value<T: Real>(item: Named<T>) -> T { item.x }
///
/// value::entry::<f32>();
/// ```
#[derive(Debug)]
pub struct EntryPoint<Arguments, Output> {
    pub(crate) symbol: &'static str,
    pub(crate) fingerprints: &'static [u64],
    pub(crate) signature: PhantomData<fn(Arguments) -> Output>,
}

impl<Arguments, Output> EntryPoint<Arguments, Output> {
    /// The function's name in the PTX.
    #[must_use]
    pub const fn symbol(&self) -> &'static str {
        self.symbol
    }

    /// A digest of the layout of each argument, and then of the result.
    #[doc(hidden)]
    #[must_use]
    pub const fn fingerprints(&self) -> &'static [u64] {
        self.fingerprints
    }
}

impl<Arguments, Output> Clone for EntryPoint<Arguments, Output> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Arguments, Output> Copy for EntryPoint<Arguments, Output> {}

/// An argument with one `I` for each item.
#[derive(Debug)]
pub struct Each<I>(PhantomData<I>);

/// An argument with one `V` for all items.
#[derive(Debug)]
pub struct Uniform<V>(PhantomData<V>);

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no GPU entry point for `{T}`",
    note = "list the element types, as in `#[kernel(gpu(f32, f64))]`"
)]
#[doc(hidden)]
pub trait BuiltFor<T> {
    const SYMBOL: &'static str;
}

#[doc(hidden)]
#[must_use]
pub const fn entry_point<Arguments, Output>(
    symbol: &'static str,
    fingerprints: &'static [u64],
) -> EntryPoint<Arguments, Output> {
    EntryPoint { symbol, fingerprints, signature: core::marker::PhantomData }
}
