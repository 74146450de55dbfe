//! Methods for matrices in homogeneous coordinates.

use crate::shape::Fits;
use crate::{Element, Matrix, Real, Vector};

macro_rules! affine {
    ($($rows:literal x $columns:literal in $n:literal,)*) => {$(
        impl<T: Element> Matrix<T, $rows, $columns> {
            /// Moves a point, translation included, with no division by `w`.
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn transform_point(self, point: Vector<T, $n>) -> Vector<T, $n> {
                self.slice::<0, 0, $n, $n>().product_add(point, self.slice::<0, $n, $n, 1>())
            }

            /// Turns and scales a direction, without the translation.
            #[cfg_attr(not(unoptimised), inline(always))]
            #[doc(alias = "transform_vector")]
            pub fn transform_direction(self, direction: Vector<T, $n>) -> Vector<T, $n> {
                self.slice::<0, 0, $n, $n>() * direction
            }
        }
    )*};
}

affine! { 2 x 3 in 2, 3 x 3 in 2, 3 x 4 in 3, 4 x 4 in 3, }

macro_rules! projective {
    ($($size:literal in $n:literal,)*) => {$(
        impl<T: Real> Matrix<T, $size, $size> {
            /// Moves a point, and divides by the `w` that results.
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn project_point(self, point: Vector<T, $n>) -> Vector<T, $n> {
                let moved = self.product_wide(point.extend(T::ONE));
                Matrix::narrow(moved.truncate() / moved.0[$n][0])
            }
        }
    )*};
}

projective! { 3 in 2, 4 in 3, }

impl<T: Real, const R: usize> Matrix<T, R, 4> {
    /// What transforms the normals of a surface: the inverse transpose of the top left 3x3. Normalise its products.
    /// Like [`inverse`](Matrix::inverse), it does not check for a zero scale.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn normal_matrix(self) -> Matrix<T, 3, 3>
    where
        (): Fits<0, 0, 3, 3, R, 4>,
    {
        self.slice::<0, 0, 3, 3>().inverse().transpose()
    }
}

impl<const R: usize, const C: usize> Matrix<f32, R, C> {
    /// The columns, each padded with zeros to 16 bytes: what a shader expects in a `std140` block. With three or four
    /// rows, `std430`, WGSL and Metal expect the same. With two they have no padding, so use `transpose()`.
    ///
    /// ```
    /// let m = smallmatrix::matrix![<f32> 1, 2; 3, 4; 5, 6];
    /// assert_eq!(m.to_std140(), [[1.0, 3.0, 5.0, 0.0], [2.0, 4.0, 6.0, 0.0]]);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    #[must_use]
    pub fn to_std140(self) -> [[f32; 4]; C]
    where
        (): Fits<0, 0, R, C, 4, 4>,
    {
        build!(j < C, i < 4, if i < R { self.0[i][j] } else { 0.0 })
    }
}
