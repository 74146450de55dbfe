//! The type of a matrix. The layers above give it its methods.

/// A matrix with `R` rows and `C` columns, stored row by row exactly as `[[T; C]; R]`.
///
/// A row or a column of two to four entries also has the fields `x`, `y`, `z` and `w`.
///
/// ```
/// use smallmatrix::{Matrix, matrix};
///
/// let a = matrix![1, 2, 3; 4, 5, 6];
/// assert_eq!(a[(1, 0)], 4);
/// assert_eq!(a * a.transpose(), Matrix::new([[14, 32], [32, 77]]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
#[must_use]
pub struct Matrix<T, const R: usize, const C: usize>(pub(crate) [[T; C]; R]);

impl<T: Copy, const R: usize, const C: usize> Matrix<T, R, C> {
    /// Renames the sizes, for code that knows they are equal where the type checker does not.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn with_shape<const H: usize, const W: usize>(self) -> Matrix<T, H, W> {
        assert!(const { R == H && C == W });
        // SAFETY: the sizes are equal, so this is the same type.
        unsafe { *(&raw const self).cast() }
    }
}
