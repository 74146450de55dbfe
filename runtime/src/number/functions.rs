//! The list of the functions that each kind of number has code of its own for.

/// `for_each_function!([action] first tokens)` calls `action!` with those tokens and then the list.
#[doc(hidden)]
#[macro_export]
macro_rules! __for_each_function {
    ([$($action:tt)*] $($first:tt)*) => { $($action)*! { $($first)*
        /// `e` to the power `x`.
        exp(x);
        /// The natural logarithm.
        ln(x);
        /// `exp(x) - 1`, which keeps its digits for a small `x`.
        exp_m1(x);
        /// `ln(1 + x)`, which keeps its digits for a small `x`.
        ln_1p(x);
        /// `x` to the power `y`. A negative `x` needs a whole `y`.
        powf(x, y);
        /// The cube root.
        cbrt(x);
        /// The hyperbolic tangent.
        tanh(x);
        /// The tangent of an angle in radians.
        tan(x);
        /// The angle from -π/2 to π/2 whose sine is `x`.
        asin(x);
        /// The angle from 0 to π whose cosine is `x`.
        acos(x);
        /// The angle from -π to π of the point `(x, y)`.
        atan2(y, x);
        /// The largest integer that is not above `x`.
        floor(x);
        /// One with the sign of `x`, which a zero has too. NaN stays NaN.
        signum(x);
        /// The length of the vector `(x, y)`, at any scale.
        hypot(x, y);
    } };
}

pub use __for_each_function as for_each_function;
