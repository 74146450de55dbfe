//! An `i8` that remembers an overflow, to tell where plain Rust has an answer.

use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Checked(pub Option<i8>);

macro_rules! operators {
    ($($operator:ident $method:ident $checked:ident),*) => {$(
        impl $operator for Checked {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self(self.0.zip(other.0).and_then(|(a, b)| a.$checked(b)))
            }
        }
    )*};
}

operators!(Add add checked_add, Sub sub checked_sub, Mul mul checked_mul, Div div checked_div);

impl Neg for Checked {
    type Output = Self;
    fn neg(self) -> Self {
        Self(self.0.and_then(i8::checked_neg))
    }
}

smallmatrix::element! {
    impl Commutative for Checked {
        zero: Checked(Some(0)),
        one: Checked(Some(1)),
        literal: |n| Checked(Some(n.to_ratio().0 as i8)),
    }
}
