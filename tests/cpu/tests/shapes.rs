//! Every method at every shape up to 4x4 and for every element type, against plain loops.
//!
//! The entries are small integers, so every type computes exactly.

use behaviour_tests::rational::Rational;
use smallmatrix::shape::{Fits, Min, SameLength, Sum};
use smallmatrix::*;
use std::fmt::Debug;
use std::ops::{Div, Neg};

trait Sample: Element<Part: PartialEq + Debug> + PartialEq + Debug + Div<Output = Self> {
    fn sample() -> Self;
}

fn small<T: Element>() -> T {
    (0..fastrand::u8(..3)).fold(T::ZERO, |sum, _| sum + T::ONE)
}

macro_rules! samples {
    ($($number:ty),*) => { $(impl Sample for $number { fn sample() -> Self { small() } })* };
}

samples!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f16, bf16, Tf32, f32, f64, Rational);

impl<T: Sample> Sample for Complex<T>
where
    Self: Field<Part = T>,
{
    fn sample() -> Self {
        Self::new(small(), small())
    }
}

impl Sample for Quaternion<f32> {
    fn sample() -> Self {
        Self::new(small(), small(), small(), small())
    }
}

impl Sample for Array<f16, 3> {
    fn sample() -> Self {
        Self::new([small(), small(), small()])
    }
}

fn grid<T: Sample, const R: usize, const C: usize>() -> [[T; C]; R] {
    let mut grid = [[T::ZERO; C]; R];
    grid.as_flattened_mut().fill_with(T::sample);
    grid
}

fn total<T: Element>(count: usize, term: &dyn Fn(usize) -> T) -> T {
    (0..count).fold(T::ZERO, |sum, k| sum + term(k))
}

/// Not generic in the shape or the closure, which keeps the hundreds of instantiations small.
#[track_caller]
fn check<T: Sample>(found: &[T], columns: usize, expected: &dyn Fn(usize, usize) -> T) {
    assert_eq!(found, (0..found.len()).map(|k| expected(k / columns, k % columns)).collect::<Vec<_>>());
}

macro_rules! is {
    ($matrix:expr, $rows:tt by $columns:tt, $expected:expr) => {{
        let found: Matrix<T, $rows, $columns> = $matrix;
        check::<T>(found.as_slice(), $columns, &$expected)
    }};
}

fn build_and_read<T: Sample, const R: usize, const C: usize, const K: usize>()
where
    (): Min<R, C, K>,
{
    let (x, s) = (grid::<T, R, C>(), T::sample());
    let (m, one_if) = (Matrix::new(x), |condition| if condition { T::ONE } else { T::ZERO });
    assert_eq!(m.to_array().as_flattened(), x.as_flattened());
    assert_eq!((size_of_val(&m), align_of_val(&m)), (size_of_val(&x), align_of_val(&x)));
    is!(Matrix::zero(), R by C, |_, _| T::ZERO);
    is!(Matrix::ones(), R by C, |_, _| T::ONE);
    is!(Matrix::uniform(s), R by C, |_, _| s);
    is!(Matrix::identity(), R by C, |i, j| one_if(i == j));
    is!(Matrix::from_fn(|i, j| m[(i, j)]), R by C, |i, j| *m.get(i, j).unwrap());
    let (mut rows, mut columns) = ([Matrix::zero(); R], [Matrix::zero(); C]);
    for k in 0..R * C {
        (rows[k / C], columns[k % C]) = (m.row(k / C), m.column(k % C));
    }
    is!(Matrix::from_rows(rows), R by C, |i, j| x[i][j]);
    is!(Matrix::from_columns(columns), R by C, |i, j| m[i * C + j]);
    is!(m.diagonal(), K by 1, |k, _| x[k][k]);
    is!(Matrix::from_diagonal(m.diagonal()), R by C, |i, j| x[i][j] * one_if(i == j));
    is!(m.map(|entry| entry + s), R by C, |i, j| x[i][j] + s);
    is!(m.transpose(), C by R, |i, j| x[j][i]);
    is!(m.adjoint(), C by R, |i, j| x[j][i].conjugate());
    assert!(m.get(R, 0).is_none() && m.get(0, C).is_none());
    let mut changed = m;
    changed.set_row(R - 1, RowVector::<T, C>::ones());
    changed.set_column(C - 1, Vector::<T, R>::zero());
    is!(changed, R by C, |i, j| if i == R - 1 || j == C - 1 { one_if(j != C - 1) } else { x[i][j] });
}

fn slice_and_join<T: Sample, const R: usize, const C: usize, const TALLER: usize, const WIDER: usize>()
where
    (): Sum<R, 2, TALLER> + Sum<C, 1, WIDER> + Fits<2, 0, R, C, TALLER, C>,
{
    let (x, below, right) = (grid::<T, R, C>(), grid::<T, 2, C>(), grid::<T, R, 1>());
    let (mut tall, mut wide) = (Matrix::new(x).vcat(Matrix::new(below)), Matrix::new(x).hcat(Matrix::new(right)));
    let (tall_at, wide_at) = (
        |i: usize, j: usize| if i < R { x[i][j] } else { below[i - R][j] },
        |i: usize, j| if j < C { x[i][j] } else { right[i][0] },
    );
    is!(tall, TALLER by C, tall_at);
    is!(wide, R by WIDER, wide_at);
    is!(tall.slice::<2, 0, R, C>(), R by C, |i, j| tall_at(i + 2, j));
    is!(wide.slice_at(0, 1), R by C, |i, j| wide_at(i, j + 1));
    tall.set_slice::<2, 0, _, _>(Matrix::new(x));
    wide.set_slice_at(0, 1, Matrix::new(x));
    is!(tall, TALLER by C, |i, j| if i < 2 { tall_at(i, j) } else { x[i - 2][j] });
    is!(wide, R by WIDER, |i, j| x[i][j.saturating_sub(1)]);
}

fn arithmetic<T: Sample, const R: usize, const C: usize>()
where
    (): SameLength<R, C, R, C>,
{
    let (x, y, s) = (grid::<T, R, C>(), grid::<T, R, C>(), T::sample());
    let (a, b, two) = (Matrix::new(x), Matrix::new(y), T::ONE + T::ONE);
    let sum = a + b;
    is!(sum, R by C, |i, j| x[i][j] + y[i][j]);
    is!(sum - b, R by C, |i, j| x[i][j]);
    is!(a * s, R by C, |i, j| x[i][j] * s);
    is!(a / two, R by C, |i, j| x[i][j] / two);
    is!(a.component_mul(b), R by C, |i, j| x[i][j] * y[i][j]);
    is!(a.component_div(Matrix::uniform(two)), R by C, |i, j| x[i][j] / two);
    let (p, q) = (x.as_flattened(), y.as_flattened());
    assert_eq!([a.sum(), a.trace()], [total(R * C, &|k| p[k]), total(R.min(C), &|k| x[k][k])]);
    let dot = total(R * C, &|k| p[k] * q[k]);
    assert_eq!([a.dot(b), a.dot_add(b, s)], [dot, dot + s]);
    assert_eq!(a.norm_squared(), total(R * C, &|k| functional::magnitude_squared(p[k])));
}

fn product<T: Sample, const R: usize, const K: usize, const C: usize>() {
    let (x, y, z) = (grid::<T, R, K>(), grid::<T, K, C>(), grid::<T, R, C>());
    let expected = |i: usize, j: usize| total(K, &|k| x[i][k] * y[k][j]);
    is!(Matrix::new(x) * Matrix::new(y), R by C, expected);
    is!(Matrix::new(x).product_add(Matrix::new(y), Matrix::new(z)), R by C, |i, j| expected(i, j) + z[i][j]);
}

fn negation<T: Sample + Neg<Output = T>, const R: usize, const C: usize>() {
    let x = grid::<T, R, C>();
    is!(-Matrix::new(x), R by C, |i, j| -x[i][j]);
}

/// A product of triangular factors with unit diagonals, with two rows exchanged.
fn unimodular<T: Sample, const N: usize>() -> Matrix<T, N, N> {
    let triangle =
        || Matrix::<T, N, N>::from_fn(|i, j| if i == j || (i > j && fastrand::bool()) { T::ONE } else { T::ZERO });
    let m = triangle() * triangle().transpose();
    // A cycle of three rows keeps the determinant at 1, and puts zeros on the diagonal.
    Matrix::from_fn(|i, j| m[(if N >= 3 && i < 3 { (i + 1) % 3 } else { i }, j)])
}

fn determinant<T: Sample + Commutative, const N: usize>() {
    let (mut m, two) = (unimodular::<T, N>(), T::ONE + T::ONE);
    m.set_row(0, m.row(0) * two);
    assert_eq!(m.determinant(), two);
}

fn inverse<T: Sample + Commutative + Field, const N: usize>() {
    let m = unimodular::<T, N>();
    is!(m.inverse() * m, N by N, |i, j| if i == j { T::ONE } else { T::ZERO });
    assert_eq!(m.inverse_with(T::ONE), m.inverse());
}

macro_rules! every_shape {
    ($number:ty, $($extra:ident)?) => {
        every_shape!(@rows $number, [$($extra)?] 1 2 3 4);
    };
    (@rows $number:ty, $extra:tt $($rows:literal)*) => { $(every_shape!(@columns $number, $extra $rows: 1 2 3 4);)* };
    (@columns $number:ty, $extra:tt $rows:literal: $($columns:literal)*) => {$(
        build_and_read::<$number, $rows, $columns, _>();
        slice_and_join::<$number, $rows, $columns, _, _>();
        arithmetic::<$number, $rows, $columns>();
        product::<$number, $rows, $columns, { ($rows + $columns) % 4 + 1 }>();
        every_shape!(@extra $number, $extra $rows $columns);
    )*};
    (@extra $number:ty, [$($extra:ident)?] $rows:literal $columns:literal) => { $($extra::<$number, $rows, $columns>();)? };
}

macro_rules! tests {
    ($($name:ident: $number:ty, $extra:tt $squares:tt;)*) => {$(
        #[test]
        fn $name() {
            fastrand::seed(1);
            tests!(@run $number, $extra $squares);
        }
    )*};
    (@run $number:ty, [$($extra:ident)?] [$($square:ident)*]) => {
        every_shape!($number, $($extra)?);
        $($square::<$number, 1>(); $square::<$number, 2>(); $square::<$number, 3>(); $square::<$number, 4>();)*
    };
}

tests! {
    of_f32: f32, [negation] [determinant inverse];
    of_f64: f64, [negation] [determinant inverse];
    of_f16: f16, [negation] [determinant inverse];
    of_i32: i32, [negation] [determinant];
}

// Only the types above have code that depends on optimisation, and the rest are slow to optimise.
#[cfg(debug_assertions)]
tests! {
    of_bf16: bf16, [negation] [determinant inverse];
    of_tf32: Tf32, [negation] [determinant inverse];
    of_i8: i8, [negation] [determinant];
    of_i16: i16, [negation] [determinant];
    of_i64: i64, [negation] [determinant];
    of_i128: i128, [negation] [determinant];
    of_isize: isize, [negation] [determinant];
    of_u8: u8, [] [determinant];
    of_u16: u16, [] [determinant];
    of_u32: u32, [] [determinant];
    of_u64: u64, [] [determinant];
    of_u128: u128, [] [determinant];
    of_usize: usize, [] [determinant];
    of_complex_f16: Complex<f16>, [negation] [determinant inverse];
    of_complex_bf16: Complex<bf16>, [negation] [determinant inverse];
    of_complex_tf32: Complex<Tf32>, [negation] [determinant inverse];
    of_complex_f32: Complex<f32>, [negation] [determinant inverse];
    of_complex_f64: Complex<f64>, [negation] [determinant inverse];
    of_quaternions: Quaternion<f32>, [negation] [];
    of_arrays: Array<f16, 3>, [negation] [determinant inverse];
    of_rationals: Rational, [negation] [determinant inverse];
}

#[test]
fn larger_shapes() {
    fastrand::seed(1);
    macro_rules! shapes {
        ($($number:ty: $rows:literal $columns:literal,)*) => {$(
            build_and_read::<$number, $rows, $columns, _>();
            slice_and_join::<$number, $rows, $columns, _, _>();
            arithmetic::<$number, $rows, $columns>();
            product::<$number, $rows, $columns, $rows>();
            determinant::<Rational, $rows>();
            determinant::<i16, $rows>();
            determinant::<u32, $rows>();
            inverse::<Rational, $rows>();
        )*};
    }
    shapes!(f32: 5 7, Complex<f64>: 6 6, f64: 8 8, i64: 9 3, f32: 16 16,);
}
