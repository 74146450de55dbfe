//! Factorisations of `f32` and `f64` matrices from 7x7 to 32x32, with sizes that are run-time values.
//!
//! They are compiled once, with this crate. Each copies its matrix into padded [`rows`], works on those
//! with the widest registers that the processor has, and copies the result out. No sum runs across a
//! register, so every width gives the same bits, and so does a GPU.

#![allow(clippy::needless_range_loop, reason = "most loops index several arrays")]

mod checked;
mod cholesky;
mod eigen;
mod elimination;
mod padded;
mod reflections;
mod rows;
mod scaling;
mod svd;

use crate::arch::{self, FloatOf, Pack, Vectorised, floats, floats_mut};
use crate::element::Peek;
use crate::{Element, Field, Mask, Scalar};
use core::mem::MaybeUninit;
pub use rows::LIMIT;

/// Up to here, algorithms are unrolled.
pub const SMALL: usize = 6;

/// Whether this module does the work on every target, one lane at a time.
pub const fn takes<T: Element>(rows: usize, columns: usize) -> bool {
    arch::lanes::<T>() > 0
        && (rows > SMALL || columns > SMALL)
        && rows <= LIMIT
        && columns <= LIMIT
        && rows * columns > 0
}

/// The same for work whose generic code has the same bits, and is better for lanes and for a GPU.
pub const fn speeds_up<T: Element>(rows: usize, columns: usize) -> bool {
    takes::<T>(rows, columns) && arch::has_vectors::<T>()
}

/// Lists the functions that are compiled with this crate. Their slices hold matrices row by row.
///
/// Those with sizes in brackets also run on a GPU. They are compiled there for each size, which bounds the
/// stack frame that every thread must have.
macro_rules! compiled {
    ($($name:ident $([$($size:ident),*])? ($($argument:ident: $type:ty),*) $(-> $output:ty)? = $module:ident::$function:ident;)*) => {
        pub trait Float: Scalar + Vectorised + Pack<Float = Self> + 'static {
            $(fn $name<$($(const $size: usize),*)?>($($argument: $type),*) $(-> $output)?;)*
        }
        trait Compiled: Sized {
            $(fn $name($($argument: $type),*) $(-> $output)?;)*
        }
        compiled!(@ f32 $($name [$($($size)*)?] ($($argument: $type),*) $(-> $output)? = $module::$function;)*);
        compiled!(@ f64 $($name [$($($size)*)?] ($($argument: $type),*) $(-> $output)? = $module::$function;)*);
    };
    (@ $float:ident $($name:ident [$($size:ident)*] ($($argument:ident: $type:ty),*) $(-> $output:ty)? = $module:ident::$function:ident;)*) => {
        impl Float for $float {$(
            #[inline(always)]
            fn $name<$(const $size: usize),*>($($argument: $type),*) $(-> $output)? {
                if const { cfg!(target_os = "cuda") } {
                    $module::$function::<Self, $($size),*>($($argument),*)
                } else {
                    <Self as Compiled>::$name($($argument),*)
                }
            }
        )*}

        impl Compiled for $float {$(
            // Where nothing is gained by doing it early, only what a program uses is compiled.
            #[cfg_attr(any(unoptimised, target_os = "cuda"), inline)]
            #[cfg_attr(not(any(unoptimised, target_os = "cuda")), inline(never))]
            fn $name($($argument: $type),*) $(-> $output)? {
                $module::$function::<Self, $({ compiled!(@limit $size) }),*>($($argument),*)
            }
        )*}
    };
    (@limit $size:ident) => { LIMIT };
}

compiled! {
    cholesky(n: usize, a: &[Self], upper: &mut [Self]) -> bool = cholesky::factor;
    substitute(n: usize, triangle: &[Self], sides: &mut [Self], is_upper: bool, is_unit: bool) = elimination::substitute;
    pivots[N](n: usize, a: &[Self], pivots: &mut [Self]) -> bool = elimination::pivots;
    unchecked_inverse[N](n: usize, a: &[Self], x: &mut [Self]) = elimination::inverse;
    inverse_in_registers(n: usize, a: &[Self], x: &mut [Self]) = elimination::inverse_in_registers;
    checked_inverse[N](n: usize, a: &[Self], x: &mut [Self]) -> bool = checked::inverse;
    checked_solution[N, K](n: usize, a: &[Self], b: &[Self], x: &mut [Self]) -> bool = checked::solution;
    lu[N](n: usize, a: &[Self], factors: &mut [Self], steps: &mut [Self]) -> bool = checked::lu;
    careful_determinant[N](n: usize, a: &[Self]) -> Self = padded::determinant;
    qr(rows: usize, a: &[Self], r: &mut [Self], vectors: &mut [Self], steps: &mut [Self], units: &mut [Self]) = reflections::qr;
    orthogonal(rows: usize, vectors: &[Self], steps: &[Self], q: &mut [Self]) = reflections::q;
    eigen[N](a: &[Self], values: &mut [Self], vectors: &mut [Self]) = eigen::decompose;
    svd[N](a: &[Self], u: &mut [Self], values: &mut [Self], v: &mut [Self], unit_and_signs: &mut [Self]) = svd::decompose;
}

/// The value that `fill` makes of `blank()`, and its result.
///
/// The optimiser builds a value where it will stay only if one call writes all of it. Otherwise it copies it there, which
/// takes as long as a Cholesky factorisation.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn in_place<V, O>(blank: impl FnOnce() -> V, fill: impl FnOnce(&mut V) -> O) -> (V, O) {
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    fn write<V, O>(room: &mut MaybeUninit<V>, blank: impl FnOnce() -> V, fill: impl FnOnce(&mut V) -> O) -> O {
        fill(room.write(blank()))
    }
    let mut room = MaybeUninit::uninit();
    let outcome = write(&mut room, blank, fill);
    // SAFETY: it has just been written.
    (unsafe { room.assume_init() }, outcome)
}

/// [`by_lane`], with a name for each input and each output.
macro_rules! each_lane {
    ($element:ty, $rows:tt, $columns:tt, $wanted:expr, [$($input:ident = $from:expr),*] [$($output:ident = $to:expr),*] $work:expr) => {
        $crate::factor::large::by_lane::<$element, $rows, $columns, _, _>($wanted, [$($from),*], [$($to),*], |[$($input),*], [$($output),*]| $work)
    };
}
pub(crate) use each_lane;

/// Calls `work` with each wanted lane of the slices, and says in which it returned true.
///
/// No slice may be longer than `R * C`.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn by_lane<T: Field, const R: usize, const C: usize, const I: usize, const O: usize>(
    is_wanted: T::Condition,
    inputs: [&[T]; I],
    mut outputs: [&mut [T]; O],
    work: impl Fn([&[FloatOf<T>]; I], [&mut [FloatOf<T>]; O]) -> bool,
) -> T::Condition {
    if const { arch::lanes::<T>() == 1 } {
        let outputs = build!(k < O, floats_mut(core::mem::take(&mut outputs[k])));
        return Mask::uniform(is_wanted.anywhere() && work(build!(k < I, floats(inputs[k])), outputs));
    }
    let mut flags = [T::choose(is_wanted, T::ONE, T::ZERO)];
    spread::<_, R, C, I, O>(
        floats_mut(&mut flags),
        inputs.map(floats),
        outputs.each_mut().map(|output| floats_mut(output)),
        &work,
    );
    T::outweighs(flags[0], T::ZERO)
}

/// Has one copy for all types of lanes.
#[inline(never)]
#[allow(clippy::type_complexity)]
fn spread<F: Float, const R: usize, const C: usize, const I: usize, const O: usize>(
    flags: &mut [F],
    inputs: [&[F]; I],
    mut outputs: [&mut [F]; O],
    work: &dyn Fn([&[F]; I], [&mut [F]; O]) -> bool,
) {
    let lanes = flags.len();
    let (mut given, mut taken) = ([[[F::ZERO; C]; R]; I], [[[F::ZERO; C]; R]; O]);
    for (lane, flag) in flags.iter_mut().enumerate().filter(|(_, flag)| **flag > F::ZERO) {
        for (all, one) in inputs.iter().zip(&mut given) {
            all.chunks_exact(lanes).zip(one.as_flattened_mut()).for_each(|(all, one)| *one = all[lane]);
        }
        let (mut lengths, given) =
            (outputs.iter(), core::array::from_fn(|k| &given[k].as_flattened()[..inputs[k].len() / lanes]));
        let room = taken
            .each_mut()
            .map(|one| &mut one.as_flattened_mut()[..lengths.next().map_or(0, |all| all.len() / lanes)]);
        *flag = if work(given, room) { F::ONE } else { F::ZERO };
        for (all, one) in outputs.iter_mut().zip(&taken) {
            all.chunks_exact_mut(lanes).zip(one.as_flattened()).for_each(|(all, one)| all[lane] = *one);
        }
    }
}
