//! A dual number as an element: a value and its derivative. Nested, it has second derivatives.

use num_traits::{Num, One, Zero};
use smallmatrix::Real;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Dual<T = f64>(pub T, pub T);

macro_rules! operators {
    ($($operator:ident $method:ident |$a:ident, $b:ident| $derivative:expr;)*) => {$(
        impl<T: Real> $operator for Dual<T> {
            type Output = Self;
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                Self($a.0.$method($b.0), $derivative)
            }
        }
    )*};
}

operators! {
    Add add |a, b| a.1 + b.1;
    Sub sub |a, b| a.1 - b.1;
    Mul mul |a, b| a.1 * b.0 + a.0 * b.1;
    Div div |a, b| (a.1 * b.0 - a.0 * b.1) / (b.0 * b.0);
}

impl<T: Real> Neg for Dual<T> {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl<T: Real> Dual<T> {
    fn root(self) -> Self {
        Self(self.0.sqrt(), self.1 / (T::TWO * self.0.sqrt()))
    }

    fn sine_and_cosine(self) -> (Self, Self) {
        let (sine, cosine) = self.0.sin_cos();
        (Self(sine, self.1 * cosine), Self(cosine, -self.1 * sine))
    }
}

smallmatrix::element! {
    impl Real for Dual {
        zero: Dual(0.0, 0.0),
        one: Dual(1.0, 0.0),
        literal: |n| Dual(n.to_f64(), 0.0),
        like: f64,
        value: |x| x.0,
        sqrt: |x| x.root(),
        sin_cos: |x| x.sine_and_cosine(),
    }
}

const ZERO: Dual = Dual(0.0, 0.0);

smallmatrix::element! {
    impl Real for Dual<Dual> {
        zero: Dual(ZERO, ZERO),
        one: Dual(Dual(1.0, 0.0), ZERO),
        literal: |n| Dual(Dual(n.to_f64(), 0.0), ZERO),
        like: f64,
        value: |x| x.0.0,
        sqrt: |x| x.root(),
        sin_cos: |x| x.sine_and_cosine(),
    }
}

// What `Complex<Dual>` needs.

impl Rem for Dual {
    type Output = Self;
    fn rem(self, other: Self) -> Self {
        self - other * Self((self.0 / other.0).trunc(), 0.0)
    }
}

impl Zero for Dual {
    fn zero() -> Self {
        ZERO
    }

    fn is_zero(&self) -> bool {
        self.0 == 0.0
    }
}

impl One for Dual {
    fn one() -> Self {
        Self(1.0, 0.0)
    }
}

impl Num for Dual {
    type FromStrRadixErr = num_traits::ParseFloatError;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
        f64::from_str_radix(text, radix).map(|value| Self(value, 0.0))
    }
}

macro_rules! assignments {
    ($($operator:ident $method:ident $sign:tt)*) => {$(
        impl<T: Real> std::ops::$operator for Dual<T> {
            fn $method(&mut self, other: Self) {
                *self = *self $sign other;
            }
        }
    )*};
}

assignments!(AddAssign add_assign + SubAssign sub_assign - MulAssign mul_assign * DivAssign div_assign /);
