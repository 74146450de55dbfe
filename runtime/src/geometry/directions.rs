//! Rotations and axes from directions that may be parallel.

use super::Rotation3;
use crate::{Element, Field, Matrix, Quaternion, Real, Vector};

/// A vector at a right angle to a unit one, and at least 0.7 long.
#[inline(always)]
fn perpendicular<T: Real>(Matrix([[x], [y], [z]]): Vector<T, 3>) -> Vector<T, 3> {
    Matrix::select(z.abs().less(x.abs()), Matrix([[-y], [x], [T::ZERO]]), Matrix([[T::ZERO], [-z], [y]]))
}

/// The direction of `unit × other`, or if they are parallel, some direction at a right angle to both.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn unit_cross<T: Real>(unit: Vector<T, 3>, other: Vector<T, 3>) -> Vector<T, 3> {
    let across = unit.cross(other).normalize();
    // What cancellation leaves can point anywhere.
    let across = across - unit * unit.dot(across);
    Matrix::select(T::HALF.less(across.dot(across)), across, perpendicular(unit) + other * T::ZERO).normalize()
}

impl<T: Real> Rotation3<T> {
    /// The smallest rotation that turns the direction of `from` into that of `to`. They may have any length but zero.
    /// For opposite ones, it is a half turn about some axis at a right angle to them.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[must_use]
    #[doc(alias = "from_rotation_arc", alias = "rotation_between")]
    pub fn between(from: Vector<T, 3>, to: Vector<T, 3>) -> Self {
        let from = from.widen().normalize();
        // This sum is exact where the two nearly cancel, and `1 + from · to` is not.
        let middle = from + to.widen().normalize();
        let (square, noise) = (middle.dot(middle), <T::Wide>::EPSILON * <T::Wide>::from_f64(4.0));
        let are_opposite = square.less(noise * noise);
        let Matrix([[x], [y], [z]]) = Matrix::select(are_opposite, perpendicular(from), from.cross(middle));
        let w = Field::choose(are_opposite, Element::ZERO, square * <T::Wide>::HALF);
        Self(Quaternion::narrow(Quaternion::new(x, y, z, w).try_normalize_masked().0))
    }
}
