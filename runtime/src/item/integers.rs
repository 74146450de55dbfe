//! Integers and `bool` as items, alone and in matrices.

use super::{Fingerprint, Item, Kind, NoNumber, Outline};
use crate::{Matrix, Real};

macro_rules! without_numbers {
    ([$($generics:tt)*] $type:ty, $count:expr, $fingerprint:expr, $outline:expr, $zero:expr, |$item:ident, $bits:ident| $replaced:expr) => {
        impl<$($generics)*> Item for $type {
            type Number = NoNumber;
            type With<U: Real> = Self;

            const INTEGERS: usize = $count;
            const FINGERPRINT: Fingerprint = $fingerprint;
            const OUTLINE: Outline = $outline;
            const HAS_LANES: bool = true;

            #[inline(always)]
            fn lift<U: Real>(item: Self, _: usize, _: &mut impl FnMut(usize, f32) -> U) -> Self {
                item
            }

            #[inline(always)]
            fn lower<U: Real>(_: Self, _: usize, _: &mut impl FnMut(usize, U)) {}

            #[inline(always)]
            fn rebuild(template: Option<Self>, _: &mut impl FnMut(usize, ()) -> f32) -> Self {
                template.unwrap_or($zero)
            }

            #[inline(always)]
            fn integers($item: Self, $bits: &mut impl FnMut(u32) -> u32) -> Self {
                $replaced
            }

            #[inline(always)]
            fn stepped(item: Self, _: &[f32]) -> Self {
                item
            }
        }
    };
}

macro_rules! integers {
    ($($type:ident $kind:ident $tag:literal $zero:literal |$bits:ident| $value:expr;)*) => {$(
        without_numbers!([] $type, 1, Fingerprint::new($tag), Outline::Scalar(Kind::$kind), $zero, |item, replace| {
            let $bits = replace(item as u32);
            $value
        });
        without_numbers!(
            [const R: usize, const C: usize] Matrix<$type, R, C>,
            R * C,
            <[[$type; C]; R]>::FINGERPRINT,
            Outline::Matrix { rows: R, columns: C, kind: Kind::$kind, stride: size_of::<$type>() },
            Matrix([[$zero; C]; R]),
            |item, replace| Matrix(Item::integers(item.0, replace))
        );
    )*};
}

integers! {
    u32 Unsigned 3 0 |bits| bits;
    i32 Signed 4 0 |bits| bits as i32;
    bool Flag 5 false |bits| bits != 0;
}
