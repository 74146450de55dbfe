//! A number times a matrix, which coherence allows only type by type.

use crate::arch::{Lanes, Register};
use crate::matrix::operators::operator;
use crate::{Array, Complex, Element, Matrix, Quaternion};
use core::ops::Mul;

macro_rules! scalar_on_the_left {
    ($scalar:ty $(, $($generics:tt)*)?) => {
        operator! {
            [const R: usize, const C: usize, $($($generics)*)?]
            Mul mul |scalar: $scalar, matrix: Matrix<$scalar, R, C>| -> Matrix<$scalar, R, C>, where [$scalar: Element] {
                Matrix::<_, R, C>::uniform(scalar).component_mul(matrix)
            }
        }
    };
}

crate::element::for_each_number!(scalar_on_the_left);
scalar_on_the_left!(Complex<T>, T);
scalar_on_the_left!(Quaternion<T>, T);
scalar_on_the_left!(Array<T, N>, T, const N: usize);
scalar_on_the_left!(Lanes<V>, V: Register);
