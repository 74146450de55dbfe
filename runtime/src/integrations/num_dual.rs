//! num-dual. Its numbers of a fixed size, over `f32` and `f64`, are elements.

use num_dual::{
    Derivative, Dual, Dual2, Dual2SVec, Dual3, DualNum, DualSVec, HyperDual, HyperDualSVec32, HyperDualSVec64,
    HyperHyperDual,
};

/// Lets a struct literal start with a type from a macro.
type Named<T> = T;

macro_rules! dual {
    ([$($generics:tt)*] $type:ty, $float:ident $from:ident, $zero:expr, $($field:ident)*) => {
        crate::element! {
            impl<$($generics)*> Real for $type {
                zero: Named::<$type> { re: 0.0, $($field: $zero),* },
                one: Named::<$type> { re: 1.0, $($field: $zero),* },
                literal: |text| Named::<$type> { re: text.$from(), $($field: $zero),* },
                like: $float,
                value: |x| x.re,
                sqrt: |x| DualNum::sqrt(&x),
                sin_cos: |x| DualNum::sin_cos(&x),
            }
        }
    };
}

macro_rules! duals {
    ($($float:ident $from:ident $mixed:ident)*) => {$(
        dual!([] Dual<$float>, $float $from, 0.0, eps);
        dual!([] Dual2<$float>, $float $from, 0.0, v1 v2);
        dual!([] Dual3<$float>, $float $from, 0.0, v1 v2 v3);
        dual!([] HyperDual<$float>, $float $from, 0.0, eps1 eps2 eps1eps2);
        dual!([] HyperHyperDual<$float>, $float $from, 0.0, eps1 eps2 eps3 eps1eps2 eps1eps3 eps2eps3 eps1eps2eps3);
        dual!([const N: usize] DualSVec<$float, N>, $float $from, Derivative(None), eps);
        dual!([const N: usize] Dual2SVec<$float, N>, $float $from, Derivative(None), v1 v2);
        dual!([const M: usize, const N: usize] $mixed<M, N>, $float $from, Derivative(None), eps1 eps2 eps1eps2);
    )*};
}

duals!(f32 to_f32 HyperDualSVec32 f64 to_f64 HyperDualSVec64);
