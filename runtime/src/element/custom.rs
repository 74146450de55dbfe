//! The macro that makes a type an element.

/// Makes your own number type an element.
///
/// Name the strongest trait that the type can offer; the weaker ones come with it. The type must
/// be `Copy` and have that trait's operators. `zero`, `one` and `literal` are evaluated in `const`;
/// `literal` converts a [`Literal`](crate::Literal).
///
/// | `impl` | Operators | Also give |
/// |---|---|---|
/// | `Element`, `Commutative` | `+ - *` | |
/// | `Field` (a commutative one) | `/`, unary `-`, `PartialOrd` (to choose pivots) | |
/// | `Real` | the same | `like`, `value`, `sqrt`, `sin_cos` |
/// | `Float` | `num_traits::Float` | `like` |
///
/// `like` is the primitive float whose precision and range the type has, and `value` converts to it.
///
/// ```
/// use core::ops::{Add, Mul, Sub};
/// use smallmatrix::{element, matrix};
///
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// struct Mod7(i32);
/// # impl Add for Mod7 { type Output = Self; fn add(self, b: Self) -> Self { Mod7((self.0 + b.0) % 7) } }
/// # impl Sub for Mod7 { type Output = Self; fn sub(self, b: Self) -> Self { Mod7((self.0 + 7 - b.0) % 7) } }
/// # impl Mul for Mod7 { type Output = Self; fn mul(self, b: Self) -> Self { Mod7(self.0 * b.0 % 7) } }
///
/// element! {
///     impl Commutative for Mod7 {
///         zero: Mod7(0),
///         one: Mod7(1),
///         literal: |n| Mod7(n.to_ratio().0.rem_euclid(7) as i32),
///     }
/// }
/// assert_eq!(matrix![<Mod7> 1, 2; 3, 4].determinant(), Mod7(5));
/// ```
///
/// A dual number must be a `Real` or a `Float`, since `value` is how the algorithms tell a zero from
/// its derivative. It adds these after `literal`:
/// `like: f64, value: |x| x.value, sqrt: |x| .., sin_cos: |x| (.., ..)`.
#[macro_export]
macro_rules! element {
    (impl Element for $type:ty { zero: $zero:expr, one: $one:expr, literal: |$text:pat_param| $literal:expr $(,)? }) => {
        impl $crate::Element for $type {
            $crate::__private::single_part!($zero, $one);
            $crate::__private::own_wide!();
            type Machine = $crate::__private::Portable;
        }
        $crate::__private::literal!($type, |$text| $literal);
    };
    (impl Commutative for $type:ty { $($settings:tt)* }) => {
        $crate::element!(impl Element for $type { $($settings)* });
        impl $crate::Commutative for $type {}
    };
    (impl Field for $type:ty { $($settings:tt)* }) => {
        $crate::element!(impl Element for $type { $($settings)* });
        $crate::__private::ordered_field!($type, $type, |x| if x < <$type as $crate::Element>::ZERO { -x } else { x }, determinant_in_field);
    };
    (impl Real for $type:ty {
        zero: $zero:expr, one: $one:expr, literal: |$text:pat_param| $literal:expr, like: $like:ty,
        value: |$x:pat_param| $value:expr, sqrt: |$y:pat_param| $sqrt:expr, sin_cos: |$z:pat_param| $sin_cos:expr $(,)?
    }) => {
        $crate::element!(impl Element for $type { zero: $zero, one: $one, literal: |$text| $literal });
        $crate::__private::ordered_field!($type, $type, |x| if x < <$type as $crate::Element>::ZERO { -x } else { x }, determinant_in_floats);
        impl $crate::RealOrComplex for $type {
            type WideFloat = Self;
            type RealPart = Self;
        }
        impl $crate::Real for $type {
            type Mask = $crate::__private::bool;
            type WideReal = Self;
            const EPSILON: Self = { let $text = $crate::Literal::from_f64(<$like>::EPSILON as $crate::__private::f64); $literal };
            const MIN_POSITIVE: Self = { let $text = $crate::Literal::from_f64(<$like>::MIN_POSITIVE as $crate::__private::f64); $literal };
            // Division of such a type, as of a dual number, may square the divisor.
            const MIN_SCALE: Self = { let $text = $crate::Literal::from_f64($crate::__private::f64::from_bits(((1025 - <$like>::MAX_EXP / 2) as $crate::__private::u64) << 52)); $literal };
            fn from_f64(value: $crate::__private::f64) -> Self { let $text = $crate::Literal::from_f64(value); $literal }
            const MAY_CARRY_DERIVATIVES: $crate::__private::bool = true;
            fn without_derivatives($x: Self) -> Self {
                <Self as $crate::Real>::from_f64(<$like as $crate::Cast<_>>::cast($value))
            }
            fn sqrt(self) -> Self { let $y = self; $sqrt }
            fn sin_cos(self) -> (Self, Self) { let $z = self; $sin_cos }
            fn less(self, other: Self) -> $crate::__private::bool { self < other }
            fn less_equal(self, other: Self) -> $crate::__private::bool { self <= other }
            fn exponent_part($x: Self) -> Self {
                <Self as $crate::Real>::from_f64($crate::Cast::cast(<$like as $crate::Real>::exponent_part($value)))
            }
        }
    };
    (impl Float for $type:ty { zero: $zero:expr, one: $one:expr, literal: |$text:pat_param| $literal:expr, like: $like:ty $(,)? }) => {
        $crate::element!(impl Real for $type {
            zero: $zero, one: $one, literal: |$text| $literal, like: $like,
            value: |x| $crate::__private::num_traits::cast(x).unwrap_or(<$like>::NAN),
            sqrt: |x| $crate::__private::num_traits::Float::sqrt(x),
            sin_cos: |x| $crate::__private::num_traits::Float::sin_cos(x),
        });
    };
}

/// The items of `Element` for a type that is its own real part.
#[doc(hidden)]
#[macro_export]
macro_rules! __single_part {
    ($zero:expr, $one:expr) => {
        type Part = Self;
        type Literal<L: $crate::__private::Text> = $crate::__private::Convert<L>;
        const ZERO: Self = $zero;
        const ONE: Self = $one;
        #[inline(always)]
        fn part(value: Self, _: $crate::__private::usize) -> Self {
            value
        }
        #[inline(always)]
        fn from_parts(part: impl $crate::__private::ops::Fn($crate::__private::usize) -> Self) -> Self {
            part(0)
        }
    };
}

/// The items of `Element` for a type whose sums run in itself.
#[doc(hidden)]
#[macro_export]
macro_rules! __own_wide {
    () => {
        type Wide = Self;
        #[inline(always)]
        fn widen(self) -> Self {
            self
        }
        #[inline(always)]
        fn narrow(wide: Self) -> Self {
            wide
        }
        #[inline(always)]
        fn widen_all<const ROWS: $crate::__private::usize, const COLUMNS: $crate::__private::usize>(
            grid: [[Self; COLUMNS]; ROWS],
        ) -> [[Self; COLUMNS]; ROWS] {
            grid
        }
        #[inline(always)]
        fn narrow_all<const ROWS: $crate::__private::usize, const COLUMNS: $crate::__private::usize>(
            grid: [[Self; COLUMNS]; ROWS],
        ) -> [[Self; COLUMNS]; ROWS] {
            grid
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __literal {
    ($type:ty, |$text:pat_param| $literal:expr) => {
        impl<L: $crate::__private::Text> $crate::__private::Value<$type> for $crate::__private::Convert<L> {
            const VALUE: $type = {
                let $text = L::LITERAL;
                $literal
            };
        }
    };
}

/// `Field` and `Commutative` for single numbers that pivot on their absolute value.
#[doc(hidden)]
#[macro_export]
macro_rules! __ordered_field {
    ($type:ty, $wide:ty, |$x:ident| $magnitude:expr, $determinant:ident) => {
        impl $crate::Commutative for $type {
            #[inline(always)]
            fn determinant_of<const N: $crate::__private::usize>(grid: [[Self::Wide; N]; N]) -> Self::Wide {
                $crate::__private::$determinant(grid)
            }
        }
        impl $crate::Field for $type {
            type Condition = $crate::__private::bool;
            type WideField = $wide;
            #[inline(always)]
            fn outweighs(a: Self, b: Self) -> $crate::__private::bool {
                ({
                    let $x = a;
                    $magnitude
                }) > {
                    let $x = b;
                    $magnitude
                }
            }
            #[inline(always)]
            fn choose(condition: $crate::__private::bool, yes: Self, no: Self) -> Self {
                if condition { yes } else { no }
            }
        }
    };
}
