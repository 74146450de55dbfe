//! The algorithms that a formula leaves to the runtime.

use super::Arithmetic;
use crate::factor::cofactors::{cofactors, diagonalised, or_one};
use crate::factor::inverse;
use crate::math::Measured;
use crate::number::parts::is_finite;
use crate::shape::{Min, Square};
use crate::{Commutative, Element, Field, Mask, Matrix, Real};

type Grid<T, const R: usize, const C: usize> = [[<T as Element>::Wide; C]; R];
type Diagonalised<T, const N: usize> = (Grid<T, N, N>, Grid<T, 1, N>, Grid<T, N, N>, Grid<T, 1, N>);

impl<T: Commutative> Arithmetic<T> {
    #[inline(always)]
    pub fn product<const R: usize, const K: usize, const C: usize>(
        self,
        a: Grid<T, R, K>,
        b: Grid<T, K, C>,
    ) -> Grid<T, R, C> {
        crate::dense::product(&a, &b)
    }

    #[inline(always)]
    pub fn determinant<const N: usize>(self, entries: Grid<T, N, N>) -> Grid<T, 1, 1> {
        [[T::determinant_of(None, entries)]]
    }

    #[inline(always)]
    pub fn closed_determinant<const N: usize>(self, closed: Grid<T, 1, 1>, entries: Grid<T, N, N>) -> Grid<T, 1, 1> {
        [[T::determinant_of(Some(closed[0][0]), entries)]]
    }

    #[inline(always)]
    pub fn inverse<const N: usize>(self, entries: Grid<T, N, N>) -> Grid<T, N, N>
    where
        T: Field,
    {
        inverse::unchecked(Matrix(entries)).0
    }

    #[inline(always)]
    pub fn cofactors<const N: usize>(self, [[determinant]]: Grid<T, 1, 1>, entries: Grid<T, N, N>) -> Grid<T, N, N>
    where
        T: Field,
    {
        cofactors(determinant, Matrix(entries)).0
    }

    #[inline(always)]
    pub fn diagonalised<const N: usize>(self, entries: Grid<T, N, N>) -> Diagonalised<T, N>
    where
        T: Field,
    {
        let (left, pivots, right) = out_of_line!(T, diagonalised(Matrix(entries)));
        (left.0, [pivots], right.0, [build!(k < N, Field::reciprocal(or_one(pivots[k])))])
    }
}

impl<T: Real> Arithmetic<T> {
    #[inline(always)]
    pub fn length<const N: usize>(self, square: T::Wide, entries: [T::Wide; N]) -> (T::Wide, Measured<T::Wide>) {
        let measured = Measured::new(square, &[[entries]], inlined!(|&[scaled]| Matrix(scaled).dot(Matrix(scaled))));
        (measured.length, measured)
    }

    /// The slope of a `root` of a sum of squares.
    #[inline(always)]
    pub fn heading(self, entry: T::Wide, root: T::Wide) -> T::Wide {
        entry * Real::select(root.equal(Element::ZERO), Element::ZERO, root.recip())
    }

    /// `x` to the power `exponent - 1`, from its `power`.
    #[inline(always)]
    pub fn lower_power(self, [[x, exponent, power]]: Grid<T, 1, 3>) -> Grid<T, 1, 1> {
        let is_normal =
            is_finite(power) & <T::Wide>::MIN_POSITIVE.less_equal(power.abs()) & is_finite(x) & !x.equal(Element::ZERO);
        [[(!is_normal).when(inlined!(|| x.powf(exponent - Element::ONE)), power / x)]]
    }

    /// The inverse of a positive semidefinite matrix, without the directions in which it is rounding error beside `scale`.
    #[inline(always)]
    pub fn semidefinite_inverse<const N: usize>(self, [[scale]]: Grid<T, 1, 1>, entries: Grid<T, N, N>) -> Grid<T, N, N>
    where
        (): Square<N, N>,
    {
        let (a, zero, epsilon) = (Matrix(entries), <T::Wide>::ZERO, <T::Wide>::EPSILON);
        let quick = a.solve_symmetric(Matrix::<_, N, N>::identity());
        let size = Matrix([build!(k < N, quick.0[k][k].abs())]).sum();
        let is_doubtful = !(size * scale * epsilon.sqrt()).less(Element::ONE);
        let inverse = is_doubtful.when(
            inlined!(|| {
                core::hint::cold_path();
                let (eigen, floor) = (a.symmetric_eigen(), <T::Wide>::from_f64(16.0) * epsilon * scale);
                let scales =
                    build!(k < N, Real::select(eigen.values[k].less_equal(floor), zero, eigen.values[k].recip()));
                Matrix(build!(i < N, j < N, eigen.vectors.0[i][j] * scales[j])) * eigen.vectors.transpose()
            }),
            quick,
        );
        inverse.0
    }

    #[inline(always)]
    pub fn polar<const IS_ROTATION: bool, const N: usize>(
        self,
        entries: Grid<T, N, N>,
    ) -> (Grid<T, N, N>, Grid<T, N, N>)
    where
        (): Square<N, N>,
    {
        let polar = if IS_ROTATION { Matrix(entries).polar_rotation() } else { Matrix(entries).polar() };
        (polar.orthogonal.0, polar.symmetric.0)
    }

    #[inline(always)]
    pub fn svd<const K: usize, const R: usize, const C: usize>(
        self,
        entries: Grid<T, R, C>,
    ) -> (Grid<T, R, K>, Grid<T, K, 1>, Grid<T, C, K>)
    where
        (): Min<R, C, K>,
    {
        let svd = Matrix(entries).svd();
        (svd.u.0, svd.values.0, svd.v.0)
    }

    #[inline(always)]
    pub fn symmetric_eigen<const N: usize>(self, entries: Grid<T, N, N>) -> (Grid<T, N, 1>, Grid<T, N, N>)
    where
        (): Square<N, N>,
    {
        let eigen = Matrix(entries).symmetric_eigen();
        (eigen.values.0, eigen.vectors.0)
    }
}
