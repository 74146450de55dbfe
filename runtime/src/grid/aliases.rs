//! Names for the common shapes.

use crate::Matrix;

/// A column of `N` entries.
pub type Vector<T, const N: usize> = Matrix<T, N, 1>;
/// A row of `N` entries.
pub type RowVector<T, const N: usize> = Matrix<T, 1, N>;

macro_rules! aliases {
    ($($name:ident $rows:literal $columns:literal)*) => {$(
        #[doc = concat!("A ", $rows, " by ", $columns, " matrix.")]
        pub type $name<T> = Matrix<T, $rows, $columns>;
    )*};
}

aliases! {
    Matrix1x1 1 1  Matrix1x2 1 2  Matrix1x3 1 3  Matrix1x4 1 4
    Matrix2x1 2 1  Matrix2x2 2 2  Matrix2x3 2 3  Matrix2x4 2 4
    Matrix3x1 3 1  Matrix3x2 3 2  Matrix3x3 3 3  Matrix3x4 3 4
    Matrix4x1 4 1  Matrix4x2 4 2  Matrix4x3 4 3  Matrix4x4 4 4
}
