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
/// | `Real` | the same, and `+= -= *= /=` | `like`, `value`, `sqrt`, `sin_cos` |
/// | `Float` | `num_traits::Float`, and `+= -= *= /=` | `like` |
///
/// For `Real` and `Float` it also implements `number * matrix`.
///
/// The type may be generic, as in `impl<const N: usize> Real for Jet<N>`.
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
    (@[$($generics:tt)*] Element for $type:ty { zero: $zero:expr, one: $one:expr, literal: |$text:pat_param| $literal:expr $(,)? }) => {
        impl<$($generics)*> $crate::Element for $type {
            $crate::__private::single_part!($zero, $one);
            $crate::__private::own_wide!();
            type Float = $crate::__private::f32;
        }
        $crate::__private::literal!([$($generics)*] $type, |$text| $literal);
    };
    (@[$($generics:tt)*] Commutative for $type:ty { $($settings:tt)* }) => {
        $crate::element!(@[$($generics)*] Element for $type { $($settings)* });
        $crate::__private::commutative!([$($generics)*] $type, determinant_in_ring);
    };
    (@[$($generics:tt)*] Field for $type:ty { $($settings:tt)* }) => {
        $crate::element!(@[$($generics)*] Element for $type { $($settings)* });
        $crate::__private::ordered_field!([$($generics)*] $type, $type, |x| if x < <$type as $crate::Element>::ZERO { -x } else { x }, determinant_in_field);
    };
    (@[$($generics:tt)*] Real for $type:ty {
        zero: $zero:expr, one: $one:expr, literal: |$text:pat_param| $literal:expr, like: $like:ty,
        value: |$x:pat_param| $value:expr, sqrt: |$y:pat_param| $sqrt:expr, sin_cos: |$z:pat_param| $sin_cos:expr $(,)?
    }) => {
        $crate::element!(@[$($generics)*] Element for $type { zero: $zero, one: $one, literal: |$text| $literal });
        $crate::__private::ordered_field!([$($generics)*] $type, $type, |x| if x < <$type as $crate::Element>::ZERO { -x } else { x }, determinant_in_floats);
        impl<const __R: $crate::__private::usize, const __C: $crate::__private::usize, $($generics)*>
            $crate::__private::ops::Mul<$crate::Matrix<$type, __R, __C>> for $type
        {
            type Output = $crate::Matrix<Self, __R, __C>;
            fn mul(self, matrix: Self::Output) -> Self::Output { matrix.map(|entry| self * entry) }
        }
        impl<$($generics)*> $crate::RealOrComplex for $type {
            type WideFloat = Self;
            type RealPart = Self;
        }
        impl<$($generics)*> $crate::Real for $type {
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
            $crate::__private::for_each_function!([$crate::element] @carried [$like, $x, $value]);
            fn less(self, other: Self) -> $crate::__private::bool { self < other }
            fn less_equal(self, other: Self) -> $crate::__private::bool { self <= other }
            fn exponent_part($x: Self) -> Self {
                <Self as $crate::Real>::from_f64($crate::Cast::cast(<$like as $crate::Real>::exponent_part($value)))
            }
        }
    };
    (@[$($generics:tt)*] Float for $type:ty { zero: $zero:expr, one: $one:expr, literal: |$text:pat_param| $literal:expr, like: $like:ty $(,)? }) => {
        $crate::element!(@[$($generics)*] Real for $type {
            zero: $zero, one: $one, literal: |$text| $literal, like: $like,
            value: |x| $crate::__private::num_traits::cast(x).unwrap_or(<$like>::NAN),
            sqrt: |x| $crate::__private::num_traits::Float::sqrt(x),
            sin_cos: |x| $crate::__private::num_traits::Float::sin_cos(x),
        });
    };
    (@carried $plain:tt $($(#[$doc:meta])* $name:ident($first:ident $(, $second:ident)?);)*) => {$(
        fn $name(self $(, $second: Self)?) -> Self {
            let [.., last] = [self $(, $second)?];
            $crate::math::carried::$name(self $(, $second)?, [self, last].map($crate::element!(@plain $plain)))
        }
    )*};
    (@plain [$like:ty, $x:pat_param, $value:expr]) => { |$x: Self| <$like as $crate::Cast<$crate::__private::f64>>::cast($value) };
    (impl $trait:ident for $($rest:tt)*) => { $crate::element!(@[] $trait for $($rest)*); };
    (impl < $($rest:tt)*) => { $crate::element!(@until [] $($rest)*); };
    (@until [$($generics:tt)*] > $trait:ident for $($rest:tt)*) => { $crate::element!(@[$($generics)*] $trait for $($rest)*); };
    (@until [$($generics:tt)*] >> $trait:ident for $($rest:tt)*) => { $crate::element!(@[$($generics)* >] $trait for $($rest)*); };
    (@until [$($generics:tt)*] $next:tt $($rest:tt)*) => { $crate::element!(@until [$($generics)* $next] $($rest)*); };
}

/// The items of `Element` for a type that is its own real part.
#[doc(hidden)]
#[macro_export]
macro_rules! __single_part {
    ($zero:expr, $one:expr) => {
        type Part = Self;
        type Literal<__L: $crate::__private::Text> = $crate::__private::Convert<__L>;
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
        fn widen_all<const __ROWS: $crate::__private::usize, const __COLUMNS: $crate::__private::usize>(
            grid: [[Self; __COLUMNS]; __ROWS],
        ) -> [[Self; __COLUMNS]; __ROWS] {
            grid
        }
        #[inline(always)]
        fn narrow_all<const __ROWS: $crate::__private::usize, const __COLUMNS: $crate::__private::usize>(
            grid: [[Self; __COLUMNS]; __ROWS],
        ) -> [[Self; __COLUMNS]; __ROWS] {
            grid
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __literal {
    ([$($generics:tt)*] $type:ty, |$text:pat_param| $literal:expr) => {
        impl<__L: $crate::__private::Text, $($generics)*> $crate::__private::Value<$type> for $crate::__private::Convert<__L> {
            const VALUE: $type = {
                let $text = __L::LITERAL;
                $literal
            };
        }
    };
}

/// `Field` and `Commutative` for single numbers that pivot on their absolute value.
#[doc(hidden)]
#[macro_export]
macro_rules! __ordered_field {
    ([$($generics:tt)*] $type:ty, $wide:ty, |$x:ident| $magnitude:expr, $determinant:ident) => {
        $crate::__private::commutative!([$($generics)*] $type, $determinant);
        impl<$($generics)*> $crate::Field for $type {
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

/// `Commutative`, with the function that takes this kind of number's determinants.
#[doc(hidden)]
#[macro_export]
macro_rules! __commutative {
    ([$($generics:tt)*] $type:ty, $determinant:ident) => {
        impl<$($generics)*> $crate::Commutative for $type {
            #[inline(always)]
            fn determinant_of<const __N: $crate::__private::usize>(closed: $crate::__private::Option<Self::Wide>, grid: [[Self::Wide; __N]; __N]) -> Self::Wide {
                $crate::__private::$determinant(closed, grid)
            }
        }
    };
}

pub use {__commutative as commutative, __literal as literal, __ordered_field as ordered_field};
pub use {__own_wide as own_wide, __single_part as single_part};
