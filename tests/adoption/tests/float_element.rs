//! A type that has `num_traits::Float` becomes an element in a few lines.

use num_traits::{Float, Num, NumCast, One, ToPrimitive, Zero};
use smallmatrix::{element, matrix};
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Metres(f32);

macro_rules! forward {
    ($($name:ident($($argument:ident)*))*) => { $(fn $name(self $(, $argument: Self)*) -> Self { Self(self.0.$name($($argument.0),*)) })* };
    (constants $($name:ident)*) => { $(fn $name() -> Self { Self(f32::$name()) })* };
    (queries $($name:ident -> $output:ty,)*) => { $(fn $name(self) -> $output { Float::$name(self.0) })* };
    (operators $($operator:ident $call:ident $arguments:tt)*) => { $(impl $operator for Metres { type Output = Self; forward!($call $arguments); })* };
}

forward!(operators Add add(b) Sub sub(b) Mul mul(b) Div div(b) Rem rem(b) Neg neg());

macro_rules! assignments {
    ($($operator:ident $method:ident)*) => { $(impl std::ops::$operator for Metres { fn $method(&mut self, b: Self) { self.0.$method(b.0) } })* };
}

assignments!(AddAssign add_assign SubAssign sub_assign MulAssign mul_assign DivAssign div_assign);

impl Zero for Metres {
    forward!(constants zero);
    fn is_zero(&self) -> bool {
        self.0 == 0.0
    }
}

impl One for Metres {
    forward!(constants one);
}

impl Num for Metres {
    type FromStrRadixErr = num_traits::ParseFloatError;
    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
        f32::from_str_radix(text, radix).map(Self)
    }
}

impl ToPrimitive for Metres {
    fn to_i64(&self) -> Option<i64> {
        self.0.to_i64()
    }
    fn to_u64(&self) -> Option<u64> {
        self.0.to_u64()
    }
    fn to_f64(&self) -> Option<f64> {
        self.0.to_f64()
    }
}

impl NumCast for Metres {
    fn from<T: ToPrimitive>(value: T) -> Option<Self> {
        value.to_f32().map(Self)
    }
}

impl Float for Metres {
    forward!(constants nan infinity neg_infinity neg_zero min_value min_positive_value max_value);
    forward!(queries is_nan -> bool, is_infinite -> bool, is_finite -> bool, is_normal -> bool, is_sign_positive -> bool,
        is_sign_negative -> bool, classify -> std::num::FpCategory, integer_decode -> (u64, i16, i8),);
    forward!(floor() ceil() round() trunc() fract() abs() signum() mul_add(a b) recip() powf(n) sqrt() exp() exp2() ln() log(b) log2() log10()
        max(b) min(b) cbrt() hypot(b) sin() cos() tan() asin() acos() atan() atan2(b) exp_m1() ln_1p() sinh() cosh() tanh() asinh() acosh() atanh());
    fn powi(self, n: i32) -> Self {
        Self(self.0.powi(n))
    }
    fn abs_sub(self, other: Self) -> Self {
        (self - other).max(Self(0.0))
    }
    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }
}

element! {
    impl Float for Metres {
        zero: Metres(0.0),
        one: Metres(1.0),
        literal: |n| Metres(n.to_f32()),
        like: f32,
    }
}

#[test]
fn it_gets_the_factorisations() {
    let (wrapped, plain) =
        (matrix![<Metres> 1, 2e3, 0.3; 4, 5, 6; 7, 8, 10], matrix![<f32> 1, 2e3, 0.3; 4, 5, 6; 7, 8, 10]);
    assert!((wrapped.svd().values.map(|x| x.0) - plain.svd().values).magnitude() < 1e-3);
    assert!((wrapped.solve(wrapped).unwrap().map(|x| x.0) - smallmatrix::Matrix3x3::identity()).magnitude() < 1e-3);
}
