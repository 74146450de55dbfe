//! Hands the floats of an element, one lane at a time, to code that takes only `f32` and `f64`.

use crate::number::{Float, Peek};
use crate::{Element, Field, Mask};
use core::mem::MaybeUninit;

/// All lanes of the first value, then those of the second.
#[inline(always)]
fn floats<T: Element>(values: &[T]) -> &[T::Float] {
    assert!(const { T::FLOATS.count() > 0 });
    // SAFETY: the claim of `FLOATS`.
    unsafe { core::slice::from_raw_parts(values.as_ptr().cast(), values.len() * const { T::FLOATS.count() }) }
}

#[inline(always)]
fn floats_mut<T: Element>(values: &mut [T]) -> &mut [T::Float] {
    let length = floats(values).len();
    // SAFETY: the claim of `FLOATS`.
    unsafe { core::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), length) }
}

/// These three are for a `T` that is its float, where the type checker does not know it.
#[inline(always)]
pub fn as_floats<T: Element, const R: usize, const C: usize>(grid: &[[T; C]; R]) -> &[[T::Float; C]; R] {
    assert!(const { T::FLOATS.is_plain() });
    // SAFETY: they are the same type.
    unsafe { &*core::ptr::from_ref(grid).cast() }
}

#[inline(always)]
pub fn as_floats_mut<T: Element, const R: usize, const C: usize>(grid: &mut [[T; C]; R]) -> &mut [[T::Float; C]; R] {
    assert!(const { T::FLOATS.is_plain() });
    // SAFETY: they are the same type.
    unsafe { &mut *core::ptr::from_mut(grid).cast() }
}

#[inline(always)]
pub fn from_floats<T: Element, const R: usize, const C: usize>(grid: [[T::Float; C]; R]) -> [[T; C]; R] {
    assert!(const { T::FLOATS.is_plain() });
    // SAFETY: they are the same type.
    unsafe { *(&raw const grid).cast() }
}

/// The value that `fill` makes of `blank()`, and its result.
///
/// The optimiser builds a value where it will stay only if one call writes all of it. Otherwise it copies it there, which
/// takes as long as a Cholesky factorisation.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn in_place<I, V, O>(input: &I, blank: impl FnOnce() -> V, fill: impl FnOnce(&I, &mut V) -> O) -> (V, O) {
    #[cfg_attr(target_os = "cuda", inline(always))]
    #[cfg_attr(not(target_os = "cuda"), inline(never))]
    fn write<I, V, O>(
        room: &mut MaybeUninit<V>,
        input: &I,
        blank: impl FnOnce() -> V,
        fill: impl FnOnce(&I, &mut V) -> O,
    ) -> O {
        fill(input, room.write(blank()))
    }
    let mut room = MaybeUninit::uninit();
    let outcome = write(&mut room, input, blank, fill);
    // SAFETY: it has just been written.
    (unsafe { room.assume_init() }, outcome)
}

/// [`by_lane`], with a name for each input and each output.
macro_rules! each_lane {
    ($element:ty, $rows:tt, $columns:tt, $wanted:expr, [$($input:ident = $from:expr),*] [$($output:ident = $to:expr),*] $work:expr) => {
        $crate::dense::by_lane::by_lane::<$element, $rows, $columns, _, _>($wanted, [$($from),*], [$($to),*], |[$($input),*], [$($output),*]| $work)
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
    work: impl Fn([&[T::Float]; I], [&mut [T::Float]; O]) -> bool,
) -> T::Condition {
    if const { T::FLOATS.count() == 1 } {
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
