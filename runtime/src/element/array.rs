//! Several numbers that are computed on side by side.

use crate::Element;
use core::fmt;
use core::ops::{
    Add, AddAssign, BitAnd, BitOr, BitXor, Div, DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Not, Sub, SubAssign,
};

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

macro_rules! on_the_left {
    ($operator:ident $method:ident, $scalar:ty, $($part:ident)?) => {
        impl<$($part,)? const N: usize> $operator<Array<$scalar, N>> for $scalar
        where
            $scalar: Element + $operator<Output = $scalar>,
        {
            type Output = Array<$scalar, N>;
            #[inline(always)]
            fn $method(self, array: Array<$scalar, N>) -> Array<$scalar, N> {
                <Array<$scalar, N> as $operator>::$method(Array::uniform(self), array)
            }
        }
    };
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident $assignment:ident $assign:ident $operation:ident,)*) => {$(
        impl<T: Element + $operator<Output = T>, const N: usize> $operator for Array<T, N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, b: Self) -> Self {
                let a = self;
                lanes!($operation, |a, b| a.$method(b))
            }
        }

        impl<T: Element + $operator<Output = T>, const N: usize> $operator<T> for Array<T, N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, scalar: T) -> Self {
                self.$method(Self::uniform(scalar))
            }
        }

        impl<T: Copy, Other, const N: usize> $assignment<Other> for Array<T, N>
        where
            Self: $operator<Other, Output = Self>,
        {
            #[inline(always)]
            fn $assign(&mut self, other: Other) {
                *self = self.$method(other);
            }
        }

        macro_rules! scalar_on_the_left {
            ($scalar:ty) => {
                on_the_left!($operator $method, $scalar,);
            };
        }
        crate::element::for_each_number!(scalar_on_the_left);
        on_the_left!($operator $method, crate::Complex<T>, T);
        on_the_left!($operator $method, crate::Quaternion<T>, T);
    )*};
}

arithmetic! {
    Add add AddAssign add_assign Add,
    Sub sub SubAssign sub_assign Subtract,
    Mul mul MulAssign mul_assign Multiply,
    Div div DivAssign div_assign Divide,
}

impl<T: Element + Neg<Output = T>, const N: usize> Neg for Array<T, N> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        let a = self;
        lanes!(Negate, |a| -a)
    }
}

macro_rules! bitwise {
    ($($operator:ident $method:ident,)*) => {$(
        impl<T: Copy + $operator<Output = T>, const N: usize> $operator for Array<T, N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, b: Self) -> Self {
                let a = self;
                lanes!(|a, b| a.$method(b))
            }
        }
    )*};
}

bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor,);

impl<T: Copy + Not<Output = T>, const N: usize> Not for Array<T, N> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        self.map(T::not)
    }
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

impl<T, const N: usize> From<[T; N]> for Array<T, N> {
    fn from(lanes: [T; N]) -> Self {
        Self(lanes)
    }
}

impl<T, const N: usize> From<Array<T, N>> for [T; N] {
    fn from(array: Array<T, N>) -> Self {
        array.0
    }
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
