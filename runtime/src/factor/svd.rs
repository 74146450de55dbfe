//! The singular value and polar decompositions.

use super::derivatives::{self, variation};
use super::eigen::diagonalise;
use super::householder::householder;
use super::jacobi::{MAX_SWEEPS, Rotation, dot, normalised, sort};
use super::pivoted::swap_if;
use crate::dense::{each_lane, rows};
use crate::number::parts::{constant, larger, smaller};
use crate::number::{Peek, sweeps};
use crate::shape::{Min, Square};
use crate::{Element, Mask, Matrix, Real, Vector};

/// `A = u * diag(values) * vᵀ`, where `K` is the smaller of the two sizes of `A`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Svd<T, const R: usize, const C: usize, const K: usize> {
    /// The left singular vectors, in orthonormal columns.
    pub u: Matrix<T, R, K>,
    /// The singular values, in descending order.
    pub values: Vector<T, K>,
    /// The right singular vectors, in orthonormal columns.
    pub v: Matrix<T, C, K>,
}

/// `A = orthogonal * symmetric`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Polar<T, const N: usize> {
    /// The orthogonal matrix that is nearest to `A`.
    pub orthogonal: Matrix<T, N, N>,
    /// The stretch, which is exactly symmetric.
    pub symmetric: Matrix<T, N, N>,
}

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The thin singular value decomposition. Any rank is fine.
    ///
    /// Errors are a few epsilons of the largest value. Input that is not finite gives NaN values.
    ///
    /// ```
    /// # use smallmatrix::{matrix, vector};
    /// assert_eq!(matrix![0.0, 2.0; -3.0, 0.0; 0.0, 0.0].svd().values, vector![3.0, 2.0]);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn svd<const K: usize>(self) -> Svd<T, R, C, K>
    where
        T: Real,
        (): Min<R, C, K>,
    {
        if const { R >= C } {
            let Svd { u, values, v } = tall(self.widen().with_shape::<R, K>()).scaled();
            Svd { u, values, v: v.with_shape() }.narrow()
        } else {
            let Svd { u, values, v } = tall(self.widen().transpose().with_shape::<C, K>()).scaled();
            Svd { u: v.with_shape(), values, v: u }.narrow()
        }
    }

    /// The SVD in which `u` and `v` are both rotations. The last value takes the determinant's sign.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn svd_rotations(self) -> Svd<T, R, R, R>
    where
        T: Real,
        (): Square<R, C>,
    {
        tall(self.widen().with_shape::<R, R>()).without_reflections().scaled().narrow()
    }

    /// The polar decomposition. The symmetric factor is positive semidefinite, so the orthogonal one
    /// is a reflection if the determinant is negative.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn polar(self) -> Polar<T, R>
    where
        T: Real,
        (): Square<R, C>,
    {
        let a = self.widen().with_shape::<R, R>();
        tall(a).polar(a)
    }

    /// The polar decomposition whose orthogonal factor is the nearest *rotation*. The symmetric
    /// factor has one negative eigenvalue if the determinant is negative.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn polar_rotation(self) -> Polar<T, R>
    where
        T: Real,
        (): Square<R, C>,
    {
        let a = self.widen().with_shape::<R, R>();
        tall(a).without_reflections().polar(a)
    }
}

impl<W: Real, const R: usize, const C: usize, const K: usize> Svd<W, R, C, K> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn narrow<T: Element<Wide = W>>(self) -> Svd<T, R, C, K> {
        Svd { u: Matrix::narrow(self.u), values: Matrix::narrow(self.values), v: Matrix::narrow(self.v) }
    }
}

/// The SVD of a matrix that was divided by `unit`, with the determinants of a square `u` and of `v`.
struct Normalised<T, const R: usize, const C: usize> {
    svd: Svd<T, R, C, C>,
    unit: T,
    signs: [T; 2],
}

impl<W: Real, const R: usize, const C: usize> Normalised<W, R, C> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn scaled(self) -> Svd<W, R, C, C> {
        Svd { values: self.svd.values * self.unit, ..self.svd }
    }
}

impl<W: Real, const N: usize> Normalised<W, N, N> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn without_reflections(mut self) -> Self {
        let (svd, [u_sign, v_sign]) = (&mut self.svd, self.signs);
        svd.u.set_column(N - 1, svd.u.column(N - 1) * u_sign);
        svd.v.set_column(N - 1, svd.v.column(N - 1) * v_sign);
        svd.values[N - 1] = svd.values[N - 1] * u_sign * v_sign;
        self
    }

    /// The unit comes last, since a singular value may overflow where no entry does.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn polar<T: Element<Wide = W>>(self, a: Matrix<W, N, N>) -> Polar<T, N> {
        let Self { svd: Svd { u, values, v }, unit, .. } = self;
        let [mut orthogonal, Matrix(stretch)] = if const { W::MAY_CARRY_DERIVATIVES } {
            derivatives::polar(a * (W::ONE / unit), (u, values, v))
        } else {
            // Row by row, so that a GPU holds no fourth matrix.
            let stretch = build!(i < N, {
                let row = v.row(i).component_mul(values.transpose());
                build!(j < N, if j <= i { row.dot(v.row(j)) } else { W::ZERO })
            });
            [u * v.transpose(), Matrix(stretch)]
        };
        if const { N == 1 } {
            // A larger `u` is already NaN if the input is not finite.
            orthogonal *= W::select(unit.equal(unit), W::ONE, unit);
        }
        Polar {
            orthogonal: Matrix::narrow(orthogonal),
            symmetric: Matrix::narrow(Matrix(build!(i < N, j < N, stretch[i.max(j)][i.min(j)] * unit))),
        }
    }
}

/// Rotates the columns until they are perpendicular; QR then gives `u`, whatever the rank.
#[cfg_attr(not(unoptimised), inline(always))]
fn tall<T: Real, const R: usize, const C: usize>(a: Matrix<T, R, C>) -> Normalised<T, R, C> {
    if takes!(Rows: T, Svd, R, C) {
        let (mut svd, mut rest) = (Svd { u: Matrix::zero(), values: Matrix::zero(), v: Matrix::zero() }, [T::ZERO; 3]);
        let (u, values, v) = (svd.u.as_mut_slice(), svd.values.as_mut_slice(), svd.v.as_mut_slice());
        each_lane!(T, R, C, Mask::uniform(true), [a = a.as_slice()] [u = u, values = values, v = v, rest = &mut rest] {
            rows::svd::<_, R>(a, u, values, v, rest);
            true
        });
        return Normalised { svd, unit: rest[0], signs: [rest[1], rest[2]] };
    }
    out_of_line!(T, {
        let (varying, unit) = normalised(a);
        let a = if const { T::MAY_CARRY_DERIVATIVES } { varying.map(constant) } else { varying };
        let (mut columns, mut v) = (a.transpose().0, Matrix::<T, C, C>::identity().0);
        if const { C == 2 || C == 3 } {
            // The eigenvectors of AᵀA are too rough for small values, but leave little to do.
            v = diagonalise(a.transpose() * a).1;
            columns = (Matrix(v) * a.transpose()).0;
        }
        let (squares, mut v_sign) = (orthogonalise(&mut columns, &mut v), T::ONE);
        sort(
            build!(k < C, -squares[k]),
            inlined!(|condition, p, q| {
                swap_if(condition, &mut columns, p, q);
                swap_if(condition, &mut v, p, q);
                v_sign = T::select(condition, -v_sign, v_sign);
            }),
        );
        if const { T::MAY_CARRY_DERIVATIVES } {
            derivatives::svd(varying, &mut columns, &mut v);
        }
        let (reflections, r, u_sign) = householder::<T, R, C, C>(Matrix(columns).transpose().0);
        let u = reflections.q();
        let mut values = build!(k < C, r.0[k][k]);
        // Equal values may come out of order by rounding.
        each!(k < C, { values[k] = smaller(values[k.saturating_sub(1)], values[k]) });
        if const { T::MAY_CARRY_DERIVATIVES } {
            values = build!(k < C, constant(values[k]) + variation(r.0[k][k]));
        }
        let svd = Svd { u, values: Vector::from(values), v: Matrix(v).transpose() };
        Normalised { svd, unit, signs: [u_sign, v_sign] }
    })
}

/// One-sided Jacobi on vectors held in rows. Returns their squared lengths.
#[cfg_attr(not(unoptimised), inline(always))]
fn orthogonalise<T: Real, const R: usize, const C: usize>(vectors: &mut [[T; R]; C], v: &mut [[T; C]; C]) -> [T; C] {
    let mut squares = build!(k < C, dot(vectors[k], vectors[k]));
    // QR will drop `overlap / longer`, which must be within two epsilons of the whole matrix.
    let tolerance = Matrix([squares]).sum() * (T::TWO * T::EPSILON) * (T::TWO * T::EPSILON);
    let mut state = (*vectors, *v, squares);
    sweeps::<T, _>(
        MAX_SWEEPS,
        &mut state,
        inlined!(|(vectors, v, squares)| {
            let mut has_changed = Mask::uniform(false);
            each!(p < C, q < C, {
                if p < q {
                    let overlap = dot(vectors[p], vectors[q]);
                    let active =
                        (tolerance * larger(larger(squares[p], squares[q]), tolerance)).less(overlap * overlap);
                    if active.anywhere() {
                        has_changed = has_changed | active;
                        let rotation = Rotation::new(squares[p], squares[q], overlap, active);
                        rotation.apply_to_rows(vectors, p, q);
                        rotation.apply_to_rows(v, p, q);
                        (squares[p], squares[q]) = (dot(vectors[p], vectors[p]), dot(vectors[q], vectors[q]));
                    }
                }
            });
            has_changed
        }),
    );
    (*vectors, *v, squares) = state;
    squares
}
