//! What a kernel takes and returns, as types.

use crate::Real;
use crate::arch::Level;
use crate::expansion::{Panics, Watch};
use crate::item::words::{lifted, zero};
use crate::item::{Fingerprint, Item, Number, Outline, Over, has_others};
use crate::number::IntegersOf;
use core::marker::PhantomData;

/// From this many numbers in and out, a register of items outgrows the first-level cache.
const MAX_WORDS: usize = 512;

/// Tells the fingerprint of a slice from that of one entry.
pub const SLICE_MARK: usize = 1;

/// An argument with one `I` for each item.
#[derive(Debug)]
pub struct Each<I>(PhantomData<I>);

/// An argument with one `I` for all items.
#[derive(Debug)]
pub struct Uniform<I>(PhantomData<I>);

/// An argument with one `V` for all items, whose type does not involve the element.
#[derive(Debug)]
pub struct Fixed<V>(PhantomData<V>);

/// An argument that is one slice of `I` for all items.
#[derive(Debug)]
pub struct Slice<I>(PhantomData<I>);

/// A slice that lives as long as this does. Only a runner makes one that has entries, and a kernel only borrows that.
#[derive(Debug)]
pub struct Lent<I>(pub(crate) *const [I]);

impl<I> Lent<I> {
    pub(crate) const EMPTY: Self = Self(core::ptr::slice_from_raw_parts(core::ptr::dangling(), 0));

    /// The slice.
    #[inline(always)]
    #[must_use]
    pub fn get(&self) -> &[I] {
        // SAFETY: the runner holds it for as long as a kernel runs.
        unsafe { &*self.0 }
    }
}

/// How an argument or a result lies in memory. The host and another device must agree on it.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Layout {
    pub is_uniform: bool,
    pub size: usize,
    pub alignment: usize,
    pub fingerprint: u64,
}

impl Layout {
    /// That of an item. In `const`, it refuses one that holds a pointer.
    #[must_use]
    pub const fn of<I: Item>() -> Self {
        Self::new::<I>(false, I::FINGERPRINT)
    }

    const fn new<V>(is_uniform: bool, fingerprint: Fingerprint) -> Self {
        Self { is_uniform, size: size_of::<V>(), alignment: align_of::<V>(), fingerprint: fingerprint.for_launch() }
    }
}

/// What one argument has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Role {
    Each,
    Uniform,
    Slice,
}

/// One argument of a kernel over `T`, or a tuple of them.
#[allow(missing_docs)]
pub trait Signature<T: Real> {
    type Values;
    /// The same over another element.
    type With<U: Real>;

    const HAS_LANES: bool = true;
    const HAS_TABLES: bool = false;
    /// Whether it has something that differs from item to item, and that `With` has no lanes for.
    const HAS_OTHERS: bool = false;
    /// The numbers that differ from item to item.
    const WORDS: usize = 0;

    fn layouts(take: &mut dyn FnMut(Layout));
    /// Each with its size.
    fn outlines(take: &mut dyn FnMut(Role, Outline, usize));
    /// `word` is given the position of the argument, for each of its numbers. Every outline must be known.
    fn filled<U: Real>(position: usize, word: &mut impl FnMut(usize) -> U) -> Option<Self::With<U>>;
}

macro_rules! of_an_item {
    ($role:ident, |$position:pat_param, $word:pat_param| $filled:expr) => {
        fn outlines(take: &mut dyn FnMut(Role, Outline, usize)) {
            take(Role::$role, I::OUTLINE, size_of::<I>());
        }

        fn filled<U: Real>($position: usize, $word: &mut impl FnMut(usize) -> U) -> Option<Self::With<U>> {
            Some($filled)
        }
    };
}

impl<T: Real, I: Over<T>> Signature<T> for Each<I> {
    type Values = I;
    type With<U: Real> = I::With<U>;

    const HAS_LANES: bool = I::HAS_LANES;
    const HAS_OTHERS: bool = has_others::<I>();
    const WORDS: usize = I::WORDS;

    fn layouts(take: &mut dyn FnMut(Layout)) {
        take(const { Layout::of::<I>() });
    }

    of_an_item!(Each, |position, word| lifted(zero::<I>(), |_, _| word(position)));
}

impl<T: Real, I: Over<T>> Signature<T> for Uniform<I> {
    type Values = I;
    type With<U: Real> = I::With<U>;

    const HAS_LANES: bool = I::HAS_LANES;

    fn layouts(take: &mut dyn FnMut(Layout)) {
        take(const { Layout::new::<I>(true, I::FINGERPRINT) });
    }

    of_an_item!(Uniform, |position, word| lifted(zero::<I>(), |_, _| word(position)));
}

impl<T: Real, I: Over<T>> Signature<T> for Slice<I> {
    type Values = Lent<I>;
    type With<U: Real> = Lent<I::With<U>>;

    const HAS_LANES: bool = I::HAS_LANES && !I::HAS_SKIPPED;
    const HAS_TABLES: bool = true;
    const HAS_OTHERS: bool = true;

    fn layouts(take: &mut dyn FnMut(Layout)) {
        take(const { Layout::new::<I>(true, I::FINGERPRINT.and(SLICE_MARK)) });
    }

    of_an_item!(Slice, |_, _| Lent::EMPTY);
}

impl<T: Real, V: Copy> Signature<T> for Fixed<V> {
    type Values = V;
    type With<U: Real> = V;

    fn layouts(take: &mut dyn FnMut(Layout)) {
        take(Layout::new::<V>(true, Fingerprint::new(0)));
    }

    fn outlines(take: &mut dyn FnMut(Role, Outline, usize)) {
        take(Role::Uniform, Outline::Opaque, size_of::<V>());
    }

    fn filled<U: Real>(_: usize, _: &mut impl FnMut(usize) -> U) -> Option<V> {
        None
    }
}

/// Calls a macro for each number of arguments, with the kind, the type and the position of each.
macro_rules! for_each_arity {
    ($action:ident) => {
        $crate::batch::signature::for_each_arity!(
            $action [] Ka A 0 Kb B 1 Kc C 2 Kd D 3 Ke E 4 Kf F 5 Kg G 6 Kh H 7 Ki I 8 Kj J 9 Kk K 10 Kl L 11
        );
    };
    ($action:ident [$($done:tt)*]) => {};
    ($action:ident [$($done:tt)*] $kind:ident $type:ident $index:tt $($rest:tt)*) => {
        $action!($($done)* $kind $type $index);
        $crate::batch::signature::for_each_arity!($action [$($done)* $kind $type $index] $($rest)*);
    };
}
pub(super) use for_each_arity;

macro_rules! tuple {
    ($($kind:ident $type:ident $index:tt)*) => {
        impl<T: Real, $($kind: Signature<T>),*> Signature<T> for ($($kind,)*) {
            type Values = ($($kind::Values,)*);
            type With<U: Real> = ($($kind::With<U>,)*);

            const HAS_LANES: bool = $($kind::HAS_LANES)&&*;
            const HAS_TABLES: bool = $($kind::HAS_TABLES)||*;
            const HAS_OTHERS: bool = $($kind::HAS_OTHERS)||*;
            const WORDS: usize = 0 $(+ $kind::WORDS)*;

            fn layouts(take: &mut dyn FnMut(Layout)) {
                $($kind::layouts(take);)*
            }

            fn outlines(take: &mut dyn FnMut(Role, Outline, usize)) {
                $($kind::outlines(take);)*
            }

            fn filled<U: Real>(_: usize, word: &mut impl FnMut(usize) -> U) -> Option<Self::With<U>> {
                Some(($($kind::filled($index, word)?,)*))
            }
        }
    };
}
for_each_arity!(tuple);

/// What a formula asks its runner for, since its arguments have no lanes for it. With `None`, the arguments have it.
#[allow(missing_docs)]
pub trait Outside<U: Real>: Watch {
    /// Integer `k` of an argument, or of an entry of one that is a slice.
    #[inline(always)]
    fn integer(&self, _argument: usize, _entry: Option<IntegersOf<U>>, _k: usize) -> Option<IntegersOf<U>> {
        None
    }

    /// That of a slice, times `each`.
    #[inline(always)]
    fn length(&self, _argument: usize, _each: usize) -> Option<IntegersOf<U>> {
        None
    }

    #[inline(always)]
    fn entry<E: Over<U>>(&self, _argument: usize, _table: &[E], _entry: IntegersOf<U>) -> Option<E> {
        None
    }
}

impl<U: Real> Outside<U> for Panics {}

/// A `#[kernel]` function, at its own element type and at any type of lanes.
pub trait Kernel<T: Real, Parameters: Signature<T>, Out: Item> {
    /// The function's name.
    const NAME: &'static str;
    /// What errors call each argument.
    const NAMES: &'static [&'static str];
    /// The elements that it has GPU code for, and the name of each one's entry point.
    const SYMBOLS: &'static [[&'static str; 2]];
    /// Whether it is a formula, which never reads a skipped field, and has lanes for its integers.
    const IS_FORMULA: bool;
    /// Whether its element is a `Scalar`, so that it has no form for lanes.
    const IS_SCALAR: bool;

    /// Whether the types can go into lanes, and that pays. Lanes share one value of a skipped field.
    const FITS_LANES: bool = !Self::IS_SCALAR
        && Parameters::HAS_LANES
        && Out::HAS_LANES
        && (Self::IS_FORMULA || !Parameters::HAS_OTHERS && Out::INTEGERS == 0)
        && Parameters::WORDS + Out::WORDS < MAX_WORDS;

    /// The plain call.
    fn one(arguments: &Parameters::Values, outside: &impl Outside<T>) -> Out;
    /// The same function on lanes. It also gives those of the result's integers.
    fn lanes<U: Real>(
        arguments: &Parameters::With<U>,
        outside: &impl Outside<U>,
    ) -> (Out::With<U>, impl AsRef<[IntegersOf<U>]>);

    /// Whether this processor runs it on lanes.
    fn runs_on_lanes() -> bool {
        Self::FITS_LANES && T::FLOATS.is_plain() && Level::current() != Level::Scalar
    }
}

/// A kernel that has GPU code for the element `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no GPU entry point for `{T}`",
    note = "list the element types, as in `#[kernel(gpu(f32, f64))]`"
)]
pub trait BuiltFor<T> {
    /// The entry point's name.
    const SYMBOL: &'static str;
}

/// The [`kernel`](crate::kernel) `K` at the element type `T`, as its `entry()` returns it. A device runs it.
///
/// `Parameters` is a tuple of [`Each`], [`Uniform`], [`Slice`] and [`Fixed`].
#[derive(Debug)]
pub struct EntryPoint<Parameters, Output, K, T = Number<Output>>(PhantomData<fn(Parameters, K, T) -> Output>);

impl<Parameters, Output, K, T> EntryPoint<Parameters, Output, K, T> {
    #[doc(hidden)]
    pub const NEW: Self = Self(PhantomData);

    /// The name of its plain function in the PTX. That takes a pointer or a value for each argument, and then a pointer
    /// to the results and their number as a `usize`.
    #[must_use]
    pub const fn symbol(&self) -> &'static str
    where
        K: BuiltFor<T>,
    {
        K::SYMBOL
    }
}

impl<Parameters, Output, K, T> Clone for EntryPoint<Parameters, Output, K, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Parameters, Output, K, T> Copy for EntryPoint<Parameters, Output, K, T> {}
