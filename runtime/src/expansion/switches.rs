//! Macros that keep or drop their input.

#[doc(hidden)]
#[macro_export]
macro_rules! __always {
    ($($tokens:tt)*) => { $($tokens)* };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __never {
    ($($tokens:tt)*) => {};
}

/// Answers a formula for a type that has no companion macro.
#[doc(hidden)]
#[macro_export]
macro_rules! __no_layout {
    ([$($resume:tt)*] $($rest:tt)*) => { $($resume)*! { "" $($rest)* } };
}
