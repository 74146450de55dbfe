//! Views and projections. A camera looks along its -z axis, with x to the right and y up.

use super::directions::unit_cross;
use crate::{Element, Matrix, Real, Vector, matrix};

/// The depths that a projection gives to its near and far planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    /// OpenGL's.
    NegativeOneToOne,
    /// That of Direct3D, Metal, WebGPU and Vulkan. Vulkan's y points down, so there, flip the viewport or negate row 1.
    ZeroToOne,
    /// From 1 to 0, which makes the best use of a floating-point depth buffer.
    Reversed,
}

impl Depth {
    #[inline(always)]
    fn ends<T: Real>(self) -> (T, T) {
        match self {
            Self::NegativeOneToOne => (-T::ONE, T::ONE),
            Self::ZeroToOne => (T::ZERO, T::ONE),
            Self::Reversed => (T::ONE, T::ZERO),
        }
    }
}

/// A right-handed projection in which distant things are smaller.
///
/// ```
/// use smallmatrix::{Depth, Perspective, vector};
///
/// let lens = Perspective { fov_y: 1.0, aspect: 16.0 / 9.0, near: 0.5, far: f32::INFINITY };
/// assert_eq!(lens.to_matrix(Depth::Reversed).project_point(vector![0.0, 0.0, -2.0]).z, 0.25);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Perspective<T> {
    /// The angle from the bottom of the picture to its top, in radians.
    pub fov_y: T,
    /// The picture's width divided by its height.
    pub aspect: T,
    /// The distance to the near plane.
    pub near: T,
    /// The distance to the far plane, which may be infinite.
    pub far: T,
}

/// A right-handed projection of a box, in which sizes do not change with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Orthographic<T> {
    /// The x that goes to -1.
    pub left: T,
    /// The x that goes to 1.
    pub right: T,
    /// The y that goes to -1.
    pub bottom: T,
    /// The y that goes to 1.
    pub top: T,
    /// The distance to the near plane, which may be zero or negative.
    pub near: T,
    /// The distance to the far plane.
    pub far: T,
}

impl<T: Real> Perspective<T> {
    /// The matrix from the camera's space to clip space.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn to_matrix(self, depth: Depth) -> Matrix<T, 4, 4> {
        let (Self { fov_y, aspect, near, far }, (first, last)) = (self, depth.ends::<T>());
        matrix! {
            let fov_y: T = fov_y;
            let half = 0.5 * fov_y;
            let focal = half.cos() / half.sin();
            Matrix::__projection(focal / aspect, focal, (near, first), (far, last))
        }
    }
}

impl<T: Real> Orthographic<T> {
    /// The matrix from the camera's space to clip space.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn to_matrix(self, depth: Depth) -> Matrix<T, 4, 4> {
        let ((first, last), zero, two) = (depth.ends::<T::Wide>(), <T::Wide>::ZERO, <T::Wide>::TWO);
        let [[left, right, bottom, top, near, far]] =
            T::widen_all([[self.left, self.right, self.bottom, self.top, self.near, self.far]]);
        Matrix::narrow(Matrix([
            [two / (right - left), zero, zero, (left + right) / (left - right)],
            [zero, two / (top - bottom), zero, (bottom + top) / (bottom - top)],
            [zero, zero, (first - last) / (far - near), (first * far - last * near) / (far - near)],
            [zero, zero, zero, Element::ONE],
        ]))
    }
}

impl<T: Real> Matrix<T, 4, 4> {
    /// The right-handed view matrix of a camera at `eye`. It puts `target` on the -z axis, and `up` as near to y as it can.
    ///
    /// If the camera looks along `up`, it picks a roll. If `eye` is `target`, it looks along -z.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "look_at_rh")]
    pub fn look_at(eye: Vector<T, 3>, target: Vector<T, 3>, up: Vector<T, 3>) -> Self {
        let (eye, mut view) = (eye.widen(), Matrix::<T::Wide, 4, 4>::identity());
        let (ahead, backward) = (target.widen() - eye, Matrix::<_, 3, 3>::identity().column(2));
        let ahead = Matrix::select(ahead.magnitude().equal(Element::ZERO), -backward, ahead.normalize());
        let right = unit_cross(ahead, up.widen());
        let rotation = Matrix::<_, 3, 3>::from_columns([right, right.cross(ahead), -ahead]).transpose();
        view.set_slice::<0, 0, 3, 3>(rotation);
        view.set_slice::<0, 3, 3, 1>(-(rotation * eye));
        Self::narrow(view)
    }
}
