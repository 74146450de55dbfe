//! Several numbers that are computed on side by side.

use crate::Element;
use core::fmt;
use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Index, IndexMut, Mul, Neg, Not, Sub};

/// `N` lanes of `T`. Every operation works lane by lane, and no lane affects another.
///
/// It is an [`Element`] itself, so a `Matrix<Array<f32, 8>, 3, 3>` is eight matrices. On a GPU,
/// `f16` and `bf16` lanes use packed instructions.
///
/// ```
/// use smallmatrix::Array;
///
/// let a = Array::new([1.0, 2.0, 3.0]);
/// assert_eq!((a * a + 1.0).to_array(), [2.0, 5.0, 10.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Array<T, const N: usize>(pub(crate) [T; N]);

impl<T: Copy, const N: usize> Array<T, N> {
    /// These lanes.
    #[inline(always)]
    pub const fn new(lanes: [T; N]) -> Self {
        Self(lanes)
    }

    /// The same value in every lane.
    #[inline(always)]
    pub const fn uniform(value: T) -> Self {
        Self([value; N])
    }

    /// The lanes.
    #[inline(always)]
    pub const fn to_array(self) -> [T; N] {
        self.0
    }

    /// The lanes.
    #[inline(always)]
    pub const fn as_slice(&self) -> &[T] {
        &self.0
    }

    /// Applies a function to each lane.
    #[inline(always)]
    pub fn map<U>(self, mut function: impl FnMut(T) -> U) -> Array<U, N> {
        Array(build!(k < N, function(self.0[k])))
    }
}

/// An `Array` whose lane `k` is the expression, in which each operand stands for its own lane `k`.
macro_rules! lanes {
    (|$($operand:ident),+| $lane:expr) => {
        Array(build!(k < N, { $(let $operand = $operand.0[k];)+ $lane }))
    };
    ($operation:ident, |$($operand:ident),+| $lane:expr) => {{
        $(let $operand = [$operand.0];)+
        let [result] = entrywise!($operation, |$($operand),+| $lane);
        Array(result)
    }};
}
pub(crate) use lanes;

macro_rules! arithmetic {
    ($($operator:ident $method:ident $operation:ident),*) => {$(
        operators! {
            [T: Element + $operator<Output = T>, const N: usize]
            $operator $method(a: Array<T, N>, b: Self) -> Self = lanes!($operation, |a, b| a.$method(b));
            [T: Element + $operator<Output = T>, const N: usize]
            $operator $method(a: Array<T, N>, scalar: T) -> Self = a.$method(Self::uniform(scalar));
        }

        macro_rules! scalar_on_the_left {
            ($scalar:ty) => { on_the_left!($operator $method, $scalar,); };
        }
        crate::element::for_each_number!(scalar_on_the_left);
        on_the_left!($operator $method, crate::Complex<T>, T);
        on_the_left!($operator $method, crate::Quaternion<T>, T);
    )*};
}

macro_rules! on_the_left {
    ($operator:ident $method:ident, $scalar:ty, $($part:ident)?) => {
        operators! {
            [$($part,)? const N: usize] $operator $method(scalar: $scalar, array: Array<$scalar, N>) -> Array<$scalar, N>,
            where [$scalar: Element + $operator<Output = $scalar>] = <Array<$scalar, N> as $operator>::$method(Array::uniform(scalar), array);
        }
    };
}

arithmetic!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);
assignments!([T: Copy, Other, const N: usize] Array<T, N>, Other);

operators! {
    [T: Element + Neg<Output = T>, const N: usize] Neg neg(a: Array<T, N>) -> Self = lanes!(Negate, |a| -a);
    [T: Copy + Not<Output = T>, const N: usize] Not not(a: Array<T, N>) -> Self = a.map(T::not);
    [T: Copy + BitAnd<Output = T>, const N: usize] BitAnd bitand(a: Array<T, N>, b: Self) -> Self = lanes!(|a, b| a & b);
    [T: Copy + BitOr<Output = T>, const N: usize] BitOr bitor(a: Array<T, N>, b: Self) -> Self = lanes!(|a, b| a | b);
    [T: Copy + BitXor<Output = T>, const N: usize] BitXor bitxor(a: Array<T, N>, b: Self) -> Self = lanes!(|a, b| a ^ b);
}

impl<T, const N: usize> Index<usize> for Array<T, N> {
    type Output = T;
    #[inline(always)]
    fn index(&self, lane: usize) -> &T {
        &self.0[lane]
    }
}

impl<T, const N: usize> IndexMut<usize> for Array<T, N> {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut T {
        &mut self.0[lane]
    }
}

impl<T: Copy + Default, const N: usize> Default for Array<T, N> {
    fn default() -> Self {
        Self::uniform(T::default())
    }
}

conversions! {
    [T, const N: usize] |lanes: [T; N]| -> Array<T, N> = Self(lanes);
    [T, const N: usize] |array: Array<T, N>| -> [T; N] = array.0;
}

impl<T, const N: usize> IntoIterator for Array<T, N> {
    type Item = T;
    type IntoIter = core::array::IntoIter<T, N>;
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<T: fmt::Display + Copy, const N: usize> fmt::Display for Array<T, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::Matrix([self.0]).fmt(formatter)
    }
}
