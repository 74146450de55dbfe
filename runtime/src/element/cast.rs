//! Conversions between element types.

use crate::arch::rounding::integer_to_odd_f32;
use crate::number::Widen;
use crate::{Array, Cast, Complex, Element, Quaternion, Real, Tf32};

#[cfg(feature = "half")]
use half::{bf16, f16};

macro_rules! casts {
    ([$($from:ty),*] => $to:tt, |$value:ident| $body:expr) => { $(casts!(@from $from => $to, |$value| $body);)* };
    (@from $from:ty => [$($to:ty),*], |$value:ident| $body:expr) => {$(
        impl Cast<$to> for $from {
            #[inline(always)]
            fn cast(self) -> $to {
                let $value = self;
                $body
            }
        }
    )*};
}

macro_rules! all_casts {
    (signed $signed:tt unsigned $unsigned:tt primitive $primitive:tt narrow $narrow:tt) => {
        casts!($primitive => $primitive, |value| value as _);
        casts!($narrow => $primitive, |value| value.widen() as _);
        casts!($narrow => $narrow, |value| Element::narrow(value.widen()));
        casts!([f32] => $narrow, |value| Element::narrow(value));
        casts!([f64] => $narrow, |value| Real::from_f64(value));
        casts!($signed => $narrow, |value| Element::narrow(integer_to_odd_f32(value < 0, value.unsigned_abs() as u128)));
        casts!($unsigned => $narrow, |value| Element::narrow(integer_to_odd_f32(false, value as u128)));
    };
    ($narrow:tt) => {
        all_casts! {
            signed [i8, i16, i32, i64, i128, isize]
            unsigned [u8, u16, u32, u64, u128, usize]
            primitive [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64]
            narrow $narrow
        }
    };
}

#[cfg(feature = "half")]
all_casts!([f16, bf16, Tf32]);
#[cfg(not(feature = "half"))]
all_casts!([Tf32]);

macro_rules! widenings {
    ($($from:ty => $($to:ty),*;)*) => { $($(impl Widen<$to> for $from {})*)* };
}

widenings! {
    i8 => i8, i16, i32, i64, i128, isize, f32, f64;
    i16 => i16, i32, i64, i128, isize, f32, f64;
    i32 => i32, i64, i128, f64;
    i64 => i64, i128;
    i128 => i128;
    isize => isize;
    u8 => u8, u16, u32, u64, u128, usize, i16, i32, i64, i128, f32, f64;
    u16 => u16, u32, u64, u128, usize, i32, i64, i128, f32, f64;
    u32 => u32, u64, u128, i64, i128, f64;
    u64 => u64, u128, i128;
    u128 => u128;
    usize => usize;
    Tf32 => Tf32, f32, f64;
    f32 => f32, f64;
    f64 => f64;
}

#[cfg(feature = "half")]
widenings! {
    f16 => f16, Tf32, f32, f64;
    bf16 => bf16, Tf32, f32, f64;
}

impl<T: Cast<U>, U> Cast<Complex<U>> for Complex<T> {
    #[inline(always)]
    fn cast(self) -> Complex<U> {
        Complex::new(self.re.cast(), self.im.cast())
    }
}

impl<T: Cast<U>, U> Cast<Quaternion<U>> for Quaternion<T> {
    #[inline(always)]
    fn cast(self) -> Quaternion<U> {
        Quaternion::new(self.x.cast(), self.y.cast(), self.z.cast(), self.w.cast())
    }
}

impl<T: Cast<U>, U, const N: usize> Cast<Array<U, N>> for Array<T, N> {
    #[inline(always)]
    fn cast(self) -> Array<U, N> {
        Array(build!(k < N, self.0[k].cast()))
    }
}

impl<T: Widen<U>, U> Widen<Complex<U>> for Complex<T> {}
impl<T: Widen<U>, U> Widen<Quaternion<U>> for Quaternion<T> {}
impl<T: Widen<U>, U, const N: usize> Widen<Array<U, N>> for Array<T, N> {}
