//! Eigenvalues and eigenvectors of symmetric matrices.

use super::jacobi::{MAX_SWEEPS, Rotation, dot, normalised, sort};
use super::pivoted::swap_if;
use super::{derivatives, tridiagonal};
use crate::dense::choose::{EIGEN_ON_LANES, SMALL};
use crate::dense::{each_lane, rows};
use crate::number::parts::constant;
use crate::number::{Peek, sweeps};
use crate::shape::Square;
use crate::{Element, Mask, Matrix, Real, Vector};

/// `A = vectors * diag(values) * vectorsᵀ`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct SymmetricEigen<T, const N: usize> {
    /// The eigenvalues, in ascending order.
    pub values: Vector<T, N>,
    /// The orthonormal eigenvectors, in columns.
    pub vectors: Matrix<T, N, N>,
}

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The eigenvalues and eigenvectors of a symmetric matrix. Only the lower triangle is read.
    ///
    /// Errors are a few epsilons of the largest eigenvalue. Input that is not finite gives NaN values.
    ///
    /// ```
    /// # use smallmatrix::{matrix, vector};
    /// assert_eq!(matrix![2.0, 1.0; 1.0, 2.0].symmetric_eigen().values, vector![1.0, 3.0]);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn symmetric_eigen(self) -> SymmetricEigen<T, R>
    where
        T: Real,
        (): Square<R, C>,
    {
        if takes!(Rows: T::Wide, Eigen, R, R) {
            let (a, mut values, mut vectors) = (self.widen(), Matrix::zero(), Matrix::zero());
            each_lane!(T::Wide, R, R, Mask::uniform(true), [a = a.as_slice()] [values = values.as_mut_slice(), vectors = vectors.as_mut_slice()] {
                rows::eigen::<_, R>(a, values, vectors);
                true
            });
            return SymmetricEigen { values: Matrix::narrow(values), vectors: Matrix::narrow(vectors) };
        }
        out_of_line!(T, {
            let lower = self.with_shape::<R, R>().widen().0;
            let (a, unit) = normalised(Matrix(build!(i < R, j < R, lower[i.max(j)][i.min(j)])));
            let (values, mut vectors) = if const { <T::Wide>::MAY_CARRY_DERIVATIVES } {
                derivatives::eigen(a, diagonalise(a.map(constant)))
            } else {
                diagonalise(a)
            };
            let values = sort(values, inlined!(|condition, p, q| swap_if(condition, &mut vectors, p, q)));
            SymmetricEigen {
                values: Matrix::narrow(Vector::from(values) * unit),
                vectors: Matrix::narrow(Matrix(vectors).transpose()),
            }
        })
    }

    /// The nearest matrix that is positive semidefinite: this one with zero for each negative eigenvalue. Only the lower
    /// triangle is read.
    ///
    /// ```
    /// # use smallmatrix::matrix;
    /// assert!(matrix![1.0, 3.0; 3.0, 1.0].nearest_semidefinite().distance(matrix![2.0, 2.0; 2.0, 2.0]) < 1e-14);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn nearest_semidefinite(self) -> Self
    where
        T: Real,
        (): Square<R, C>,
    {
        self.with_eigenvalues(inlined!(|value| Real::select(Real::less(value, Element::ZERO), Element::ZERO, value)))
    }

    /// The same with each negative eigenvalue's sign changed. Newton's method then takes shorter steps along a downward curve.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn mirrored_semidefinite(self) -> Self
    where
        T: Real,
        (): Square<R, C>,
    {
        self.with_eigenvalues(Real::abs)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn with_eigenvalues(self, change: impl Fn(T::Wide) -> T::Wide) -> Self
    where
        T: Real,
        (): Square<R, C>,
    {
        let SymmetricEigen { values, vectors } = self.widen().symmetric_eigen();
        let (values, vectors, mut sum) = (build!(k < R, change(values[k])), vectors.0, Matrix::<T::Wide, R, C>::zero());
        within!(i in 0..R, R, {
            let scaled = build!(k < R, vectors[i][k] * values[k]);
            within!(j in i..R, R, { (sum.0[i][j], sum.0[j][i]) = [dot(scaled, vectors[j]); 2].into() });
        });
        Matrix::narrow(sum)
    }
}

/// The eigenvalues in no order, and the eigenvectors in rows. The largest entry must be near 1.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn diagonalise<T: Real, const N: usize>(a: Matrix<T, N, N>) -> ([T; N], [[T; N]; N]) {
    if const { N == 3 } {
        let (values, vectors) = deflate(a.with_shape());
        return (Vector::from(values).with_shape().into(), Matrix(vectors).with_shape().0);
    } else if const { SMALL < N && N <= EIGEN_ON_LANES } {
        return tridiagonal::diagonalise(a.0);
    }
    let mut state = (a.0, Matrix::<T, N, N>::identity().0);
    // One rotation settles a 2x2 matrix.
    sweeps::<T, _>(
        if N <= 2 { 1 } else { MAX_SWEEPS },
        &mut state,
        inlined!(|(a, vectors)| {
            let mut has_changed = Mask::uniform(false);
            each!(p < N, q < N, {
                if p < q && matters(a[q][p]).anywhere() {
                    let active = matters(a[q][p]);
                    has_changed = has_changed | active;
                    let rotation = Rotation::new(a[p][p], a[q][q], a[q][p], active);
                    (a[p][p], a[q][q]) = rotation.diagonal(a[p][p], a[q][q]);
                    a[q][p] = T::select(active, T::ZERO, a[q][p]);
                    // Only the lower triangle is kept up to date.
                    each!(k < N, {
                        if k != p && k != q {
                            (a[k.max(p)][k.min(p)], a[k.max(q)][k.min(q)]) =
                                rotation.apply(a[k.max(p)][k.min(p)], a[k.max(q)][k.min(q)]);
                        }
                    });
                    rotation.apply_to_rows(vectors, p, q);
                }
            });
            has_changed
        }),
    );
    (build!(k < N, state.0[k][k]), state.1)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn matters<T: Real>(off_diagonal: T) -> T::Mask {
    (T::EPSILON * T::HALF * T::HALF).less(off_diagonal.abs())
}

/// The 3x3 case without iteration. One eigenvalue always stands apart from the others, so its
/// vector is well determined; a single rotation settles the plane perpendicular to it.
#[cfg_attr(not(unoptimised), inline(always))]
fn deflate<T: Real>(a: Matrix<T, 3, 3>) -> ([T; 3], [[T; 3]; 3]) {
    let axis = isolated_eigenvector(a);
    // An orthonormal basis around a unit vector, after Duff et al. (2017).
    let Matrix([[x], [y], [z]]) = axis;
    let sign = T::select(z.less(T::ZERO), -T::ONE, T::ONE);
    let k = -T::ONE / (sign + z);
    let mut basis =
        [[T::ONE + sign * x * x * k, sign * x * y * k, -sign * x], [x * y * k, sign + y * y * k, -y], [x, y, z]];
    let images = build!(i < 3, j < 3, a.row(j).dot(Matrix([basis[i]])));
    let [first, second, off, third] =
        build!(k < 4, Matrix([basis[[0, 1, 0, 2][k]]]).dot(Matrix([images[[0, 1, 1, 2][k]]])));
    let rotation = Rotation::new(first, second, off, matters(off));
    rotation.apply_to_rows(&mut basis, 0, 1);
    let (first, second) = rotation.diagonal(first, second);
    ([first, second, third], basis)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn isolated_eigenvector<T: Real>(Matrix([[a, _, _], [d, b, _], [e, f, c]]): Matrix<T, 3, 3>) -> Vector<T, 3> {
    let number = T::from_f64;
    // The traceless part, from differences, so that it stays traceless when it is tiny.
    let (ab, bc, ca, third) = (a - b, b - c, c - a, number(1.0 / 3.0));
    let (a, b, c) = ((ab - ca) * third, (bc - ab) * third, (ca - bc) * third);
    let spread = (a * a + b * b + c * c) * number(1.0 / 6.0) + (d * d + e * e + f * f) * third;
    let is_isotropic = spread.less(T::EPSILON * T::EPSILON * number(1.0 / 256.0));
    let scale = T::ONE / spread.sqrt();
    let [a, b, c, d, e, f] = build!(k < 6, [a, b, c, d, e, f][k] * scale);

    // The eigenvalues now solve x³ - 3x = determinant. The root of largest size is from √3 to 2,
    // and at least √3 from the others. A cubic fits it to 1e-4, and each Newton step squares that.
    let determinant = a * (b * c - f * f) + d * (e * f - d * c) + e * (d * f - b * e);
    let r = determinant.abs();
    let mut root =
        (number(1.732_132_66) + number(0.165_330_35) * r) + r * r * (number(0.002_329_921) * r - number(0.020_345_599));
    each!(step < 3, {
        if T::EPSILON.less(number([1.0, 1e-8, 1e-17][step])).anywhere() {
            root = (T::TWO * root * (root * root) + r) / (number(3.0) * (root * root - T::ONE));
        }
    });
    let root = T::select(determinant.less(T::ZERO), -root, root);

    // Less its eigenvalue the matrix has rank 2, so its adjugate is a multiple of v·vᵀ.
    let (a, b, c) = (a - root, b - root, c - root);
    let (xy, xz, yz) = (e * f - d * c, d * f - b * e, d * e - a * f);
    let column = Matrix([[b * c - f * f, xy, xz], [xy, a * c - e * e, yz], [xz, yz, a * b - d * d]]).dominant_column();
    Matrix::select(is_isotropic, Vector::from([T::ZERO, T::ZERO, T::ONE]), column / column.dot(column).sqrt())
}
