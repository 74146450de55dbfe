//! Which form of an algorithm runs, from its operation, its size and its element.

use crate::Element;
use crate::arch::Tiers;
use smallmatrix_macros::closed_form;

/// The largest size that has closed forms.
pub const CLOSED_LIMIT: usize = closed_form!(limit);
/// Up to here, every algorithm is generic.
pub const SMALL: usize = 6;
/// Up to here, loops are unrolled, and a row fits a few registers.
pub const UNROLLED: usize = 8;
/// Up to here, a GPU's registers hold the eigenvectors of a symmetric matrix.
pub const EIGEN_ON_LANES: usize = 12;
/// The most rows or columns of [`Form::Rows`].
pub const LIMIT: usize = 32;
/// The largest product that is inlined. A larger one would gain little, and be slow to optimise.
const INLINED_TERMS: usize = 64;

#[derive(Clone, Copy)]
pub enum Work {
    /// With this many terms in each entry.
    Product(usize),
    Length,
    /// Not checked.
    Inverse,
    /// The first attempt at a checked inverse or a solution, whose result may then be proved good.
    FirstAttempt,
    /// `lu`, and what a first attempt leaves of `solve` and `try_inverse`. The columns are the right-hand sides.
    Elimination,
    Determinant,
    /// A determinant that leaves the range on the way.
    HardDeterminant,
    Cholesky,
    Substitution,
    /// With this many reflections.
    Qr(usize),
    Eigen,
    Svd,
}

#[derive(Clone, Copy)]
pub enum Form {
    /// An expression in the entries.
    Closed,
    /// The code in `factor` or `dense::product`, which takes any element, lanes included.
    Generic,
    /// The same, in a function of its own.
    Called,
    /// The same on the floats of each lane in turn, so that a rare path is compiled only once.
    EachLane,
    /// `dense::registers`: one matrix, inline.
    Registers,
    /// `dense::tiles`: a product in a function for its shape.
    Tiles,
    /// `dense::rows`: long rows in the widest registers. Lanes go one at a time.
    Rows,
    /// The same as `Generic`, with its rare path always taken, so that a loop around it can be vectorised.
    Straight,
    /// The step is left out.
    Skipped,
}

/// Whether `T` is a float, and single matrices of it use vector registers.
pub const fn has_vectors<T: Element>() -> bool {
    T::FLOATS.is_plain() && <T::Float as Tiers>::ENABLED
}

/// A row that asks for `vectors` is only quicker, and has the bits of the form below it. One that asks only for `large` is
/// another algorithm, so every target takes it.
pub const fn form<T: Element>(work: Work, rows: usize, columns: usize) -> Form {
    let (vectors, lanes, size) = (has_vectors::<T>(), T::FLOATS.count(), if rows < columns { columns } else { rows });
    let large = lanes > 0 && rows * columns > 0 && SMALL < size && size <= LIMIT;
    match work {
        Work::Product(terms) if vectors && rows * terms * columns > INLINED_TERMS => Form::Tiles,
        Work::Product(_) if vectors => Form::Registers,
        Work::Product(terms) if rows * terms * columns > 2 * INLINED_TERMS => Form::Called,

        Work::Length if vectors && rows * columns <= 4 => Form::Straight,

        Work::Inverse | Work::FirstAttempt | Work::Determinant if rows <= CLOSED_LIMIT => Form::Closed,
        Work::Inverse if vectors && size <= UNROLLED => Form::Registers,
        Work::FirstAttempt if rows > UNROLLED => Form::Skipped,
        Work::Inverse | Work::Determinant if large && (vectors || size > UNROLLED) => Form::Rows,

        Work::Elimination if large && rows > SMALL => Form::Rows,
        Work::Elimination if lanes > 1 && size <= SMALL => Form::EachLane,
        Work::HardDeterminant if large && size > UNROLLED => Form::Rows,
        Work::HardDeterminant if lanes > 1 && size <= UNROLLED => Form::EachLane,

        Work::Cholesky if vectors && large && size > UNROLLED => Form::Rows,
        Work::Cholesky if size > CLOSED_LIMIT => Form::Called,
        Work::Substitution if vectors && large && rows > 4 && columns >= 4 => Form::Rows,
        Work::Qr(reflections) if vectors && large && reflections > 3 => Form::Rows,

        Work::Eigen if size <= EIGEN_ON_LANES => Form::Generic,
        Work::Eigen | Work::Svd if large && columns > 3 => Form::Rows,
        _ => Form::Generic,
    }
}

/// Whether [`form`] is one of these, as a constant, so that the others are not compiled.
macro_rules! takes {
    ($($form:ident)|+: $element:ty, $work:ident $(($count:expr))?, $rows:expr, $columns:expr) => {
        const {
            use $crate::dense::choose::{Form, Work, form};
            matches!(form::<$element>(Work::$work $(($count))?, $rows, $columns), $(Form::$form)|+)
        }
    };
}
