//! The combinations of arguments that the functions accept.

use crate::number::parts;
use crate::{Array, Cast, Complex, Element, Real, Tf32};
use num_traits::Num;

/// Two values of one type, or an array and a scalar in either order.
#[diagnostic::on_unimplemented(message = "`{Self}` is not two numbers of one type, or an array and its element")]
pub trait Operands2 {
    /// The type of the result.
    type Output: Element;

    #[doc(hidden)]
    fn spread(self) -> [Self::Output; 2];
}

/// Three values of one type; two arrays and a scalar; a complex sum with one real factor; or two
/// narrow factors and an `f32` sum.
#[diagnostic::on_unimplemented(
    message = "there is no multiply-add of `{Self}`",
    note = "`multiply_add_as` widens the factors to the type of the sum; nothing narrows them"
)]
pub trait Operands3: Sized {
    /// The type of the result.
    type Output: Element;

    #[doc(hidden)]
    fn spread(self) -> [Self::Output; 3];

    #[doc(hidden)]
    #[inline(always)]
    fn multiply_add(self) -> Self::Output {
        let [a, b, c] = self.spread();
        Element::multiply_add(a, b, c)
    }
}

macro_rules! operands {
    ($name:ident $count:literal: $([$($generics:tt)*] $tuple:ty => $output:ty, |$values:pat_param| $spread:expr $(, $item:item)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $name for $tuple {
            type Output = $output;
            #[inline(always)]
            fn spread(self) -> [$output; $count] {
                let $values = self;
                $spread
            }
            $($item)?
        }
    )*};
}

operands! {
    Operands2 2:
    [T: Element] (T, T) => T, |(a, b)| [a, b];
    [T: Element, const N: usize] (Array<T, N>, T) => Array<T, N>, |(a, b)| [a, Array::uniform(b)];
    [T: Element, const N: usize] (T, Array<T, N>) => Array<T, N>, |(a, b)| [Array::uniform(a), b];
}

operands! {
    Operands3 3:
    [T: Element] (T, T, T) => T, |(a, b, c)| [a, b, c];
    [T: Element, const N: usize] (T, Array<T, N>, Array<T, N>) => Array<T, N>, |(a, b, c)| [Array::uniform(a), b, c];
    [T: Element, const N: usize] (Array<T, N>, T, Array<T, N>) => Array<T, N>, |(a, b, c)| [a, Array::uniform(b), c];
    [T: Element, const N: usize] (Array<T, N>, Array<T, N>, T) => Array<T, N>, |(a, b, c)| [a, b, Array::uniform(c)];
    [T: Real<WideReal: Num> + Num] (Complex<T>, T, Complex<T>) => Complex<T>, |(a, b, c)| [a, parts::from_real(b), c],
        #[inline(always)]
        fn multiply_add(self) -> Complex<T> {
            let (a, b, c) = self;
            Complex::new(T::multiply_add(a.re, b, c.re), T::multiply_add(a.im, b, c.im))
        };
    [T: Real<WideReal: Num> + Num] (T, Complex<T>, Complex<T>) => Complex<T>, |(a, b, c)| [parts::from_real(a), b, c],
        #[inline(always)]
        fn multiply_add(self) -> Complex<T> {
            Operands3::multiply_add((self.1, self.0, self.2))
        };
}

// Only these widen without `multiply_add_as`: more would stop plain literals from being inferred.
macro_rules! widening {
    ($($narrow:ty),*) => {$(
        operands! {
            Operands3 3:
            [] ($narrow, $narrow, f32) => f32, |(a, b, c)| [a.cast(), b.cast(), c];
            [const N: usize] (Array<$narrow, N>, Array<$narrow, N>, Array<f32, N>) => Array<f32, N>, |(a, b, c)| [a.cast(), b.cast(), c];
        }
    )*};
}

widening!(Tf32);
#[cfg(feature = "half")]
widening!(half::f16, half::bf16);
