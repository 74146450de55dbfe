//! The operators, and the products and quotients that go entry by entry.

use crate::shape::{Multiplies, SameShape};
use crate::{Element, Matrix};
use core::ops::{Add, Div, Mul, Neg, Sub};

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// Multiplies corresponding entries.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "multiply")]
    pub fn component_mul(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self(entrywise!(Multiply, |a, b| a * b))
    }

    /// Divides corresponding entries.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "divide")]
    pub fn component_div(self, other: Self) -> Self
    where
        T: Div<Output = T>,
    {
        let (a, b) = (self.0, other.0);
        Self(entrywise!(Divide, |a, b| a / b))
    }
}

/// An operator for values and for references, on either side.
macro_rules! operator {
    (
        [$($generics:tt)*] $operator:ident $method:ident |$a:ident: $left:ty, $b:ident: $right:ty| -> $output:ty,
        where [$($bounds:tt)*] $body:block
    ) => {
        impl<$($generics)*> $operator<$right> for $left where $($bounds)* {
            type Output = $output;
            #[cfg_attr(not(unoptimised), inline(always))]
            fn $method(self, $b: $right) -> $output {
                let $a = self;
                $body
            }
        }
        operators! {
            [$($generics)*] $operator $method(a: &$left, b: $right) -> $output, where [$($bounds)*] = <$left as $operator<$right>>::$method(*a, b);
            [$($generics)*] $operator $method(a: $left, b: &$right) -> $output, where [$($bounds)*] = <$left as $operator<$right>>::$method(a, *b);
            [$($generics)*] $operator $method(a: &$left, b: &$right) -> $output, where [$($bounds)*] = <$left as $operator<$right>>::$method(*a, *b);
        }
    };
}
pub(crate) use operator;

operator! {
    [T: Element, const R: usize, const C: usize, const H: usize, const W: usize]
    Add add |a: Matrix<T, R, C>, b: Matrix<T, H, W>| -> Matrix<T, R, C>, where [(): SameShape<R, C, H, W>] {
        let (a, b) = (a.0, b.with_shape().0);
        Matrix(entrywise!(Add, |a, b| a + b))
    }
}

operator! {
    [T: Element, const R: usize, const C: usize, const H: usize, const W: usize]
    Sub sub |a: Matrix<T, R, C>, b: Matrix<T, H, W>| -> Matrix<T, R, C>, where [(): SameShape<R, C, H, W>] {
        let (a, b) = (a.0, b.with_shape().0);
        Matrix(entrywise!(Subtract, |a, b| a - b))
    }
}

operator! {
    [T: Element, const R: usize, const C: usize, const H: usize, const W: usize]
    Mul mul |a: Matrix<T, R, C>, b: Matrix<T, H, W>| -> Matrix<T, R, W>, where [(): Multiplies<R, C, H, W>] {
        Matrix::narrow(a.product_wide(b.with_shape()))
    }
}

operator! {
    [T: Element, const R: usize, const C: usize]
    Mul mul |matrix: Matrix<T, R, C>, scalar: T| -> Matrix<T, R, C>, where [] {
        matrix.component_mul(Matrix::uniform(scalar))
    }
}

operator! {
    [T: Element, const R: usize, const C: usize]
    Div div |matrix: Matrix<T, R, C>, scalar: T| -> Matrix<T, R, C>, where [T: Div<Output = T>] {
        matrix.component_div(Matrix::uniform(scalar))
    }
}

assignments!([T: Copy, Other, const R: usize, const C: usize] Matrix<T, R, C>, Other);

impl<T: Element + Neg<Output = T>, const R: usize, const C: usize> Neg for Matrix<T, R, C> {
    type Output = Self;
    #[cfg_attr(not(unoptimised), inline(always))]
    fn neg(self) -> Self {
        let a = self.0;
        Self(entrywise!(Negate, |a| -a))
    }
}

operators! { [T: Element + Neg<Output = T>, const R: usize, const C: usize] Neg neg(m: &Matrix<T, R, C>) -> Matrix<T, R, C> = -*m; }
