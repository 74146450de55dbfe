//! Checks a run, and hands it to the host's runner. A kernel's own `map`, `update`, `run` and `sum` call this.

use super::arguments::Arguments;
#[cfg(feature = "rayon")]
use super::cpu::threads::AllCores;
use super::cpu::{Call, Cores, OneCore, Write};
use super::memory::{Host, Memory};
use super::signature::{EntryPoint, Kernel, Signature};
use super::sink::Sink;
use super::totals::{Sum, sum};
use super::{LengthMismatch, RunError};
use crate::item::Item;
use crate::item::words::zero;
use core::marker::PhantomData;

/// The number of items, which all sources and the sink have.
///
/// # Errors
/// If they differ, or a table has the wrong length.
#[inline]
pub fn checked_count<P: Signature<Out::Number>, Out: Item, M: Memory, S: Sink<Out, M>>(
    names: &[&'static str],
    arguments: &impl Arguments<Out::Number, P, M, S::Stored<()>>,
    sink: &S,
) -> Result<usize, RunError> {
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
pub fn run<C, K, P, Out, S>(
    _: EntryPoint<P, Out, K>,
    _: C,
    arguments: impl Arguments<Out::Number, P, Host, S::Stored<()>>,
    mut sink: S,
) -> Result<(), RunError>
where
    C: Takes<(P, Out)>,
    K: Kernel<Out::Number, P, Out>,
    P: Signature<Out::Number>,
    Out: Item,
    S: Sink<Out>,
{
    let count = checked_count(K::NAMES, &arguments, &sink)?;
    let grain = C::grain(count, <S::OnHost as Write<Out>>::SCATTERS);
    let on_host = sink.on_host(grain);
    let call = Call::<K, P, Out, _, _> {
        input: arguments.on_host(S::stored(on_host, ())),
        sink: on_host,
        kernel: PhantomData,
    };
    // SAFETY: the lengths agree, and the arguments and the sink are held until it returns.
    unsafe { C::run(&call, count, grain) };
    Ok(())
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
