//! The built-in real types.

/// Calls a macro with each built-in real type, for impls that coherence allows only by name.
macro_rules! for_each_number {
    ($action:ident) => {
        $crate::element::for_each_number!($action: i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, $crate::Tf32);
        #[cfg(feature = "half")]
        $crate::element::for_each_number!($action: $crate::f16, $crate::bf16);
    };
    ($action:ident: $($number:ty),*) => { $($action!($number);)* };
}
pub(crate) use for_each_number;
