//! Conversions between element types.

/// Converts to another element type, rounding once.
///
/// A conversion to an integer behaves as `as` does: a float is truncated and saturates, and an
/// integer wraps. Complex numbers, quaternions and arrays convert part by part.
#[diagnostic::on_unimplemented(
    message = "there is no cast from `{Self}` to `{U}`",
    note = "`map` converts with a function of your own"
)]
pub trait Cast<U>: Copy {
    /// The nearest `U`.
    fn cast(self) -> U;
}

/// A [`Cast`] that is exact for every value.
#[diagnostic::on_unimplemented(
    message = "`{U}` cannot hold every `{Self}`",
    note = "to round on purpose, `cast` first"
)]
pub trait Widen<U>: Cast<U> {}

#[diagnostic::on_unimplemented(
    message = "expected a scalar of type `{T}`, found `{Self}`",
    note = "in a formula, a matrix must be brought in by a `let` with its type, as in `let m: Matrix3x3<f32> = m;`"
)]
#[doc(hidden)]
pub trait SameAs<T> {
    fn same(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T> SameAs<T> for T {
    #[inline(always)]
    fn same(self) -> T {
        self
    }
}
