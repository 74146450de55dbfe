//! What a number is: traits, and code that needs nothing else. `element` implements them.

/// `out_of_line!(T, expression)` keeps one copy of a large algorithm, where the target allows calls.
macro_rules! out_of_line {
    ($element:ty, $body:expr) => {
        <$element as $crate::Element>::out_of_line(
            #[inline(always)]
            move || $body,
        )
    };
}

mod cast;
mod floats;
pub mod functions;
pub mod integers;
pub mod literal;
pub mod mask;
pub mod parts;
mod sweeps;
mod traits;

pub use cast::{Cast, SameAs, Widen};
pub use floats::Floats;
pub use literal::Literal;
pub use mask::{Mask, Peek, Selectable};
pub use sweeps::{Both, Entries, Flags, sweeps, times};
pub use traits::{Commutative, Element, Field, Float, IntegersOf, Real, RealOrComplex, Scalar, fraction, whole};
