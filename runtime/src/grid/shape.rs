//! Relations between sizes, stated as traits so that `cargo check` reports a mistake in words.
//!
//! Code that is generic over sizes repeats the bound of the method it calls:
//!
//! ```
//! use smallmatrix::{Matrix, matrix, shape::Sum};
//!
//! fn twice<const C: usize, const S: usize>(m: Matrix<i32, 1, C>) -> Matrix<i32, 1, S>
//! where
//!     (): Sum<C, C, S>,
//! {
//!     m.hcat(m)
//! }
//! assert_eq!(twice(matrix![1, 2]), matrix![1, 2, 1, 2]);
//! ```
//!
//! Relations that need arithmetic are tables, which reach 32.

mod sealed {
    pub trait Sealed {}
}
use sealed::Sealed;

impl Sealed for () {}

macro_rules! relations {
    ($($(#[$attribute:meta])* $name:ident<$($size:ident),*> $(for<$($free:ident),*> <$($argument:tt),*>)?;)*) => {$(
        $(#[$attribute])*
        pub trait $name<$(const $size: usize),*>: Sealed {}
        $(
            #[diagnostic::do_not_recommend]
            impl<$(const $free: usize),*> $name<$($argument),*> for () {}
        )?
    )*};
}

relations! {
    /// An `R` by `C` matrix can multiply an `H` by `W` one.
    #[diagnostic::on_unimplemented(message = "cannot multiply {R}x{C} by {H}x{W}", label = "the left has {C} columns, but the right has {H} rows")]
    Multiplies<R, C, H, W> for<R, K, W> <R, K, K, W>;

    /// `R` by `C` and `H` by `W` are the same shape.
    #[diagnostic::on_unimplemented(message = "cannot combine {R}x{C} with {H}x{W} entry by entry", label = "the shapes differ")]
    SameShape<R, C, H, W> for<R, C> <R, C, R, C>;

    /// `R` by `C` and `H` by `W` are the same shape, or a row and a column of one length.
    #[diagnostic::on_unimplemented(message = "cannot pair the entries of {R}x{C} with those of {H}x{W}", label = "the lengths differ")]
    SameLength<R, C, H, W> for<R, C> <R, C, R, C>;

    /// Blocks with `A` and `B` rows can stand side by side.
    #[diagnostic::on_unimplemented(message = "a block with {B} rows cannot stand beside one with {A} rows", label = "has {B} rows")]
    SameHeight<A, B> for<N> <N, N>;

    /// Blocks with `A` and `B` columns can be stacked.
    #[diagnostic::on_unimplemented(message = "a block with {B} columns cannot stand below one with {A} columns", label = "has {B} columns")]
    SameWidth<A, B> for<N> <N, N>;

    /// `R` equals `C`.
    #[diagnostic::on_unimplemented(message = "this needs a square matrix, but it is {R}x{C}", label = "not square")]
    Square<R, C> for<N> <N, N>;

    /// `K` is the smaller of `R` and `C`.
    #[diagnostic::on_unimplemented(message = "the diagonal of a {R}x{C} matrix does not have {K} entries", note = "a matrix that is not square may be at most 128x32 here; `least_squares` takes any size")]
    Min<R, C, K> for<N> <N, N, N>;

    /// `R` is at least `C`.
    #[diagnostic::on_unimplemented(message = "least squares needs at least as many rows as columns, but this is {R}x{C}")]
    Tall<R, C> for<N> <N, N>;

    /// `A + B` is `S`.
    #[diagnostic::on_unimplemented(message = "blocks of sizes {A} and {B} cannot be joined into size {S}", note = "the sizes must be known, and total at most 32")]
    Sum<A, B, S>;

    /// An `H` by `W` slice at `(I, J)` lies inside an `R` by `C` matrix.
    #[diagnostic::on_unimplemented(
        message = "a {H}x{W} slice at ({I}, {J}) does not fit in a {R}x{C} matrix",
        label = "out of range",
        note = "for sizes that are generic or over 32, use `slice_at`"
    )]
    Fits<I, J, H, W, R, C>;

    /// `R` by `C` is 3x1 or 1x3.
    #[diagnostic::on_unimplemented(message = "a cross product needs vectors of 3 entries, but this is {R}x{C}")]
    ThreeVector<R, C>;

    /// An `N` by `N` matrix transforms space: it is 3x3, or 4x4 in homogeneous coordinates.
    #[diagnostic::on_unimplemented(message = "this transform is a 3x3 or 4x4 matrix, not {N}x{N}")]
    Spatial<N>;
}

impl ThreeVector<3, 1> for () {}
impl ThreeVector<1, 3> for () {}
impl Spatial<3> for () {}
impl Spatial<4> for () {}

mod table {
    #[derive(Debug)]
    pub struct Size<const N: usize>;

    pub trait Plus<const B: usize> {
        type Sum;
    }

    pub trait AtMost<const B: usize> {}

    impl<const N: usize> AtMost<N> for Size<N> {}
}
use crate::Matrix;
use table::{AtMost, Plus, Size};

#[diagnostic::do_not_recommend]
impl<const I: usize, const J: usize, const H: usize, const W: usize, const R: usize, const C: usize>
    Fits<I, J, H, W, R, C> for ()
where
    Size<I>: Plus<H, Sum: AtMost<R>>,
    Size<J>: Plus<W, Sum: AtMost<C>>,
{
}

impl<const N: usize> Plus<N> for Size<0> {
    type Sum = Size<N>;
}

/// One entry for each pair of sizes, the smaller first.
macro_rules! tables {
    ($($small:literal $rest:literal $large:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Sum<$small, $rest, $large> for () {}
        #[diagnostic::do_not_recommend]
        impl Min<$small, $large, $small> for () {}
        #[diagnostic::do_not_recommend]
        impl Min<$large, $small, $small> for () {}
        #[diagnostic::do_not_recommend]
        impl Tall<$large, $small> for () {}
        impl AtMost<$large> for Size<$small> {}
        impl Plus<$rest> for Size<$small> {
            type Sum = Size<$large>;
        }
    )*};
}

smallmatrix_macros::closed_form! { sums }

#[inline(always)]
fn entries_of<T: Copy, const N: usize>(column: Matrix<T, N, 1>) -> [T; N] {
    build!(k < N, column.0[k][0])
}

macro_rules! lines {
    ($([$($generics:tt)*] $line:ident<$n:tt> for $type:ty, |$value:ident| $entries:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Copy, $($generics)*> $line<T, $n> for $type {
            #[inline(always)]
            fn into_entries(self) -> [T; $n] {
                let $value = self;
                $entries
            }
        }
    )*};
}

/// The row and the column of each length, which are the same type at length 1.
macro_rules! vectors {
    ($($length:literal)*) => {
        $(
            #[diagnostic::do_not_recommend]
            impl SameLength<$length, 1, 1, $length> for () {}
            #[diagnostic::do_not_recommend]
            impl SameLength<1, $length, $length, 1> for () {}
            lines! {
                [] Row<$length> for Matrix<T, $length, 1>, |column| entries_of(column);
                [] Column<$length> for Matrix<T, 1, $length>, |row| row.0[0];
            }
        )*
    };
}

/// Least squares often has many more rows than the tables reach.
macro_rules! long_sides {
    ($($base:literal)*) => { $(long_sides!(@ $base 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);)* };
    (@ $base:literal $($offset:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const C: usize> Min<{ $base + $offset }, C, C> for () where Size<C>: AtMost<32> {}
        #[diagnostic::do_not_recommend]
        impl<const C: usize> Tall<{ $base + $offset }, C> for () where Size<C>: AtMost<32> {}
    )*};
}

long_sides!(32 48 64 80 96 112);

vectors!(2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);

/// What can be a row of `N` entries: an array, a `RowVector` or a `Vector`.
#[diagnostic::on_unimplemented(message = "expected a row of {N} entries, found `{Self}`")]
pub trait Row<T, const N: usize>: Copy {
    #[doc(hidden)]
    fn into_entries(self) -> [T; N];
}

/// What can be a column of `N` entries: an array, a `Vector` or a `RowVector`.
#[diagnostic::on_unimplemented(message = "expected a column of {N} entries, found `{Self}`")]
pub trait Column<T, const N: usize>: Copy {
    #[doc(hidden)]
    fn into_entries(self) -> [T; N];
}

lines! {
    [const N: usize] Row<N> for [T; N], |array| array;
    [const N: usize] Row<N> for Matrix<T, 1, N>, |row| row.0[0];
    [const N: usize] Column<N> for [T; N], |array| array;
    [const N: usize] Column<N> for Matrix<T, N, 1>, |column| entries_of(column);
}

/// What can be joined as an `R` by `C` block: a `Matrix`, a derived struct, or a scalar as 1x1.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a block of `{T}`",
    note = "blocks are matrices and scalars of one element type"
)]
pub trait Block<T, const R: usize, const C: usize> {
    #[doc(hidden)]
    fn into_matrix(self) -> Matrix<T, R, C>;
}

impl<T: Copy, const R: usize, const C: usize, const H: usize, const W: usize> Block<T, R, C> for Matrix<T, H, W>
where
    (): SameHeight<R, H> + SameWidth<C, W>,
{
    #[inline(always)]
    fn into_matrix(self) -> Matrix<T, R, C> {
        self.with_shape()
    }
}
