//! Checks a run, and hands it to the host's runner. A kernel's own `map`, `update`, `run` and `sum` call this.

use super::arguments::Arguments;
#[cfg(feature = "rayon")]
use super::cpu::threads::AllCores;
use super::cpu::{Call, Cores, Faults, OVER_PAIRS, OneCore, Read, Write};
use super::memory::{Host, Memory};
use super::signature::{EntryPoint, Kernel, Signature};
use super::sink::Sink;
use super::totals::{Sum, sum};
use super::{LengthMismatch, RunError};
use crate::Real;
use crate::item::words::zero;
use crate::item::{Item, Over, sums_in_registers};
use core::marker::PhantomData;

/// Refuses, in `const`, a run that goes over pairs and over items at once.
#[inline(always)]
pub fn check_kinds<
    T: Real,
    P: Signature<T>,
    Out: Over<T>,
    M: Memory,
    Stored,
    A: Arguments<T, P, M, Stored>,
    S: Sink<Out, M>,
>(
    _: &A,
) {
    const {
        let (sources, sink) = (<A::OnHost as Read<T, P>>::GOES, <S::OnHost as Write<Out>>::GOES);
        assert!(
            sources != 0,
            "in a run over pairs, each argument that is not uniform is `pairs.own(..)` or `pairs.other(..)`"
        );
        assert!(
            sources & sink != 0,
            "a run over pairs goes into `add_to_own`, `sum`, `minimum` or `maximum`, and no other run into the first"
        );
        assert!(
            sources != OVER_PAIRS || sums_in_registers::<Out>() && !T::IS_NARROW,
            "a pair's result is up to 48 numbers of `f32` or `f64`, without integers, padding or skipped fields"
        );
    }
}

/// The pairs that the run goes over, if it does. They are null if the arguments have different ones.
#[inline(always)]
#[allow(unused_mut, unused_variables, reason = "pairs need `std`")]
fn pairs_of<T: Real, P: Signature<T>, M: Memory, Stored, A: Arguments<T, P, M, Stored>>(
    arguments: &A,
) -> Option<*const ()> {
    let mut found = None;
    #[cfg(feature = "std")]
    if const { <A::OnHost as Read<T, P>>::GOES == OVER_PAIRS } {
        arguments.origins(&mut |origin| {
            if let super::memory::Origin::Side { pairs, .. } = origin {
                let own = core::ptr::from_ref(pairs).cast();
                found = Some(if found.is_none_or(|first| first == own) { own } else { core::ptr::null() });
            }
        });
    }
    found
}

/// The number of items, which all sources and the sink have.
///
/// # Errors
/// If they differ, or a table has the wrong length.
#[inline]
pub fn checked_count<T: Real, P: Signature<T>, Out: Over<T>, M: Memory, S: Sink<Out, M>>(
    names: &[&'static str],
    arguments: &impl Arguments<T, P, M, S::Stored<()>>,
    sink: &S,
) -> Result<usize, RunError> {
    check_kinds::<T, P, Out, M, S::Stored<()>, _, S>(arguments);
    if pairs_of(arguments).is_some_and(|pairs| pairs.is_null() || !sink.is_for(pairs)) {
        return Err(RunError::OtherPairs);
    }
    let mut first = None;
    let mut counter = |name: &'static str, count: Result<usize, RunError>| {
        count.and_then(|count| RunError::check_length(name, count, *first.get_or_insert(count)))
    };
    arguments.count(names, &mut counter).and_then(|()| sink.counts(&mut counter))?;
    match first.unwrap_or(0) {
        count if <S::OnHost as Write<Out>>::NUMBERS_ITEMS && u32::try_from(count).is_err() => {
            Err(RunError::TooManyIndices)
        }
        count => Ok(count),
    }
}

/// Cores that may be given the arguments and the results in `Shared`.
pub trait Takes<Shared>: Cores {}

impl<Shared> Takes<Shared> for OneCore {}

#[cfg(feature = "rayon")]
impl<Shared: Send + Sync> Takes<Shared> for AllCores {}

/// A run in the host's memory.
#[inline]
pub fn run<C, T: Real, K, P, Out, S>(
    _: EntryPoint<P, Out, K, T>,
    _: C,
    arguments: impl Arguments<T, P, Host, S::Stored<()>>,
    mut sink: S,
) -> Result<(), RunError>
where
    C: Takes<(P, Out)>,
    K: Kernel<T, P, Out>,
    P: Signature<T>,
    Out: Over<T>,
    S: Sink<Out>,
{
    let count = checked_count(K::NAMES, &arguments, &sink)?;
    let grain = C::grain(count, <S::OnHost as Write<Out>>::SCATTERS);
    let on_host = sink.on_host(grain);
    let call = Call::<T, K, P, Out, _, _> {
        input: arguments.on_host(S::stored(on_host, ())),
        sink: on_host,
        faults: Faults::default(),
        pairs: pairs_of(&arguments).unwrap_or(core::ptr::null()),
        kernel: PhantomData,
    };
    // SAFETY: the lengths agree, and the arguments and the sink are held until it returns.
    unsafe { C::run(&call, count, grain) };
    if const { P::HAS_TABLES } {
        call.faults.first().map_or(Ok(()), |item| Err(RunError::Lookup { item }))
    } else {
        Ok(())
    }
}

/// What `map` and `update` say of a run whose sink has `length` items.
pub const fn mismatch(outcome: Result<(), RunError>, length: usize) -> Result<(), LengthMismatch> {
    match outcome {
        // `expected` is the length of the first source.
        Err(RunError::Length { found, expected, .. }) => {
            LengthMismatch::check(if expected == length { found } else { expected }, length)
        }
        _ => Ok(()),
    }
}

/// Gives `run` a sink that sums, and returns the total.
pub fn total<Out: Item, E>(run: impl FnOnce(Sum<'_, Out>) -> Result<(), E>) -> Result<Out, E> {
    let mut total = zero();
    run(sum(&mut total)).map(|()| total)
}
