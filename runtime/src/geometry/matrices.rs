//! Transforms. They act on column vectors, turn counterclockwise, and take angles in radians.

use crate::shape::Spatial;
use crate::{Element, Matrix, Real, Vector, matrix};

impl<T: Real> Matrix<T, 2, 2> {
    /// The rotation of the plane by `angle`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn rotation(angle: T) -> Self {
        matrix! { let angle: T = angle; Matrix::rotation(angle) }
    }
}

impl<T: Real, const N: usize> Matrix<T, N, N> {
    /// The 3x3 or 4x4 rotation by `angle` about the x axis.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "rotation_X")]
    pub fn rotation_x(angle: T) -> Self
    where
        (): Spatial<N>,
    {
        Self::embed(matrix! { let angle: T = angle; Matrix::rotation_x(angle) })
    }

    /// The 3x3 or 4x4 rotation by `angle` about the y axis.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "rotation_Y")]
    pub fn rotation_y(angle: T) -> Self
    where
        (): Spatial<N>,
    {
        Self::embed(matrix! { let angle: T = angle; Matrix::rotation_y(angle) })
    }

    /// The 3x3 or 4x4 rotation by `angle` about the z axis.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "rotation_Z")]
    pub fn rotation_z(angle: T) -> Self
    where
        (): Spatial<N>,
    {
        Self::embed(matrix! { let angle: T = angle; Matrix::rotation_z(angle) })
    }

    /// The 3x3 or 4x4 right-handed rotation by `angle` about `axis`, which may have any length but zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn rotation_about(angle: T, axis: Vector<T, 3>) -> Self
    where
        (): Spatial<N>,
    {
        Self::embed(matrix! { let axis: Vector<T, 3> = axis; Matrix::rotation_about(angle, axis) })
    }

    /// The 3x3 or 4x4 reflection in the plane through the origin with this normal, which may have
    /// any length but zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn reflection(normal: Vector<T, 3>) -> Self
    where
        (): Spatial<N>,
    {
        Self::embed(matrix! { let normal: Vector<T, 3> = normal; Matrix::reflection(normal) })
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn embed(linear: Matrix<T, 3, 3>) -> Self {
        let mut m = Self::identity();
        m.set_slice_at(0, 0, linear);
        m
    }

    /// Whether the square of its distance from an orthogonal matrix is rounding error.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn is_nearly_orthogonal(self) -> T::Mask {
        (self.transpose() * self - Self::identity()).norm_squared().less(T::EPSILON)
    }

    /// The directions of the columns, if they are perpendicular to about four digits, or as many as `P` has. A zero column
    /// stays zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn perpendicular_axes<P: Real<WideReal = T>>(matrix: Matrix<P, N, N>) -> Option<Self>
    where
        T: Real<Mask = bool>,
    {
        let axis = |k: usize| matrix.widen().column(k).try_normalize().unwrap_or(matrix.widen().column(k));
        let axes = Self::from_columns(core::array::from_fn(axis));
        let (cosines, tolerance) = (axes.transpose() * axes, T::from_f64(1e-4) + T::TWO * T::TWO * P::EPSILON.widen());
        let is_small =
            |i: usize, j: usize| (cosines.0[i][j] * if i == j { T::ZERO } else { T::ONE }).abs().less(tolerance);
        (0..N).all(|i| (0..N).all(|j| is_small(i, j))).then_some(axes)
    }

    /// The column with the largest diagonal entry: for `v * vᵀ`, the most accurate multiple of `v`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn dominant_column(self) -> Vector<T, N> {
        let (mut column, mut largest) = (self.column(0), self.0[0][0]);
        each!(k < N, {
            if k > 0 {
                let is_larger = largest.less(self.0[k][k]);
                column = Matrix::select(is_larger, self.column(k), column);
                largest = T::select(is_larger, self.0[k][k], largest);
            }
        });
        column
    }
}

impl<T: Element> Matrix<T, 4, 4> {
    /// Moves points by `offset`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn translation(offset: Vector<T, 3>) -> Self {
        let mut m = Self::identity();
        m.set_slice::<0, 3, 3, 1>(offset);
        m
    }

    /// OpenGL's projection: the camera looks along -z, and depth goes from -1 at distance `near`
    /// to 1 at `far`, which may be infinite. The fields of view are full angles.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn perspective(near: T, far: T, fov_x: T, fov_y: T) -> Self
    where
        T: Real,
    {
        matrix! { let near: T = near; Matrix::perspective(near, far, fov_x, fov_y) }
    }
}
