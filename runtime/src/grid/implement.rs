//! The standard operators and conversions, each from one line.

/// `[generics] Add add(a: Left, b: Right) -> Output, where [bounds] = expression;`. A unary operator has no `b`.
macro_rules! operators {
    ($(
        $(#[$doc:meta])* [$($generics:tt)*] $operator:ident $method:ident($a:ident: $left:ty $(, $b:ident: $right:ty)?)
        -> $output:ty $(, where [$($bounds:tt)*])? = $result:expr;
    )*) => {$(
        $(#[$doc])*
        impl<$($generics)*> core::ops::$operator$(<$right>)? for $left $(where $($bounds)*)? {
            type Output = $output;
            #[inline(always)]
            fn $method(self $(, $b: $right)?) -> $output {
                let $a = self;
                $result
            }
        }
    )*};
}

/// `+=`, `-=`, `*=` and `/=`, or the listed ones, wherever the plain operator keeps the type.
macro_rules! assignments {
    ($generics:tt $left:ty, $right:ty) => {
        assignments!($generics $left, $right: AddAssign add_assign Add add, SubAssign sub_assign Sub sub);
        assignments!($generics $left, $right: MulAssign mul_assign Mul mul, DivAssign div_assign Div div);
    };
    ([$($generics:tt)*] $left:ty, $right:ty: $assignment:ident $assign:ident $operator:ident $method:ident $(, $($rest:tt)*)?) => {
        impl<$($generics)*> core::ops::$assignment<$right> for $left where Self: core::ops::$operator<$right, Output = Self> {
            #[inline(always)]
            fn $assign(&mut self, other: $right) {
                *self = core::ops::$operator::$method(*self, other);
            }
        }
        assignments!([$($generics)*] $left, $right: $($($rest)*)?);
    };
    ($generics:tt $left:ty, $right:ty:) => {};
}

/// `[generics] |value: From| -> To = expression;`.
macro_rules! conversions {
    ($([$($generics:tt)*] |$value:ident: $from:ty| -> $to:ty = $result:expr;)*) => {$(
        impl<$($generics)*> From<$from> for $to {
            #[cfg_attr(not(unoptimised), inline(always))]
            fn from($value: $from) -> Self {
                $result
            }
        }
    )*};
}
