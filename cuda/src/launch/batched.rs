//! Operations on matrices up to 32x32, each of which several threads share.

use super::call::Call;
use super::error::Error;
use super::memory::Cuda;
use super::module::Module;
use super::parameters::{Launch, Parameters};
use super::tasks::Number;
use smallmatrix::__private::tasks::WARP_THREADS;
use smallmatrix::__private::team_size;
use smallmatrix::batch::backend::Place;
use smallmatrix::batch::{Container, ContainerMut, InPlace, RunError};
use smallmatrix::{Element, Matrix};

/// Some items of a batched operation, and their number.
#[allow(missing_debug_implementations, reason = "it cannot be named outside the crate")]
pub struct Counted<'a>(Place<'a, Cuda>, usize);

/// An argument of a batched operation: a reference to a container, or [`InPlace`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a reference to a buffer of `{I}`, or `InPlace` for results of that type"
)]
pub trait Batch<I, Output> {
    #[doc(hidden)]
    fn items(&self) -> Option<Counted<'_>>;
}

impl<I, Output, C: Container<Cuda, I> + ?Sized> Batch<I, Output> for &C {
    fn items(&self) -> Option<Counted<'_>> {
        Some(Counted(self.place(), self.count()))
    }
}

impl<I> Batch<I, I> for InPlace {
    fn items(&self) -> Option<Counted<'_>> {
        None
    }
}

fn written<I>(items: &mut (impl ContainerMut<Cuda, I> + ?Sized)) -> Counted<'_> {
    let count = items.count();
    Counted(items.place_mut(), count)
}

/// One function of `batched_kernels!`.
struct Operation {
    name: &'static str,
    number: &'static str,
    sizes: [usize; 3],
    team: usize,
}

impl Operation {
    fn new<T: Element>(name: &'static str, sizes: [usize; 3]) -> Self {
        Self { name, number: Number::of::<T>().name, sizes, team: team_size::<T>(name, sizes) }
    }

    fn as_listed(&self) -> String {
        let Self { name, number, sizes: [rows, inner, columns], .. } = self;
        match *name {
            "solve" if *columns == 1 => format!("solve<{number}, {rows}>"),
            "solve" => format!("solve<{number}, {rows}, {columns}>"),
            _ if rows == inner && rows == columns => format!("{name}<{number}, {rows}>"),
            _ => format!("{name}<{number}, {rows}, {inner}, {columns}>"),
        }
    }
}

/// The operations that the kernel crate lists in [`batched_kernels!`](smallmatrix::batched_kernels).
///
/// They take what [`launch`](Self::launch) takes, including [`InPlace`]. Where an item fails, its flag
/// in `valid` is `false` and its result is all NaN.
///
/// Each returns an error, and writes nothing, if the lengths differ, the GPU is full, or the PTX lacks the operation.
#[allow(clippy::missing_errors_doc)]
impl Module {
    /// `a * b` for each item.
    pub fn batched_product<T: Element, const R: usize, const K: usize, const C: usize>(
        &self,
        a: impl Batch<Matrix<T, R, K>, Matrix<T, R, C>>,
        b: impl Batch<Matrix<T, K, C>, Matrix<T, R, C>>,
        results: &mut (impl ContainerMut<Cuda, Matrix<T, R, C>> + ?Sized),
    ) -> Result<(), Error> {
        self.batched(&Operation::new::<T>("product", [R, K, C]), vec![a.items(), b.items()], written(results), None)
    }

    /// `a * b` for each item, on tensor cores. Its bits are not the host's: before an entry is rounded to `T`, it is within
    /// `N` × 2⁻²² of the sum of its terms' magnitudes.
    pub fn batched_tensor_product<T: Element, const N: usize>(
        &self,
        a: impl Batch<Matrix<T, N, N>, Matrix<T, N, N>>,
        b: impl Batch<Matrix<T, N, N>, Matrix<T, N, N>>,
        results: &mut (impl ContainerMut<Cuda, Matrix<T, N, N>> + ?Sized),
    ) -> Result<(), Error> {
        self.batched(&Operation::new::<T>("tensor_product", [N; 3]), vec![a.items(), b.items()], written(results), None)
    }

    /// `a.cholesky()?.lower()` for each item.
    pub fn batched_cholesky<T: Element, const N: usize>(
        &self,
        a: impl Batch<Matrix<T, N, N>, Matrix<T, N, N>>,
        lower: &mut (impl ContainerMut<Cuda, Matrix<T, N, N>> + ?Sized),
        valid: &mut (impl ContainerMut<Cuda, bool> + ?Sized),
    ) -> Result<(), Error> {
        self.batched(&Operation::new::<T>("cholesky", [N; 3]), vec![a.items()], written(lower), Some(written(valid)))
    }

    /// `a.lu()?.inverse()` for each item. It fails as [`batched_solve`](Self::batched_solve) does.
    pub fn batched_inverse<T: Element, const N: usize>(
        &self,
        a: impl Batch<Matrix<T, N, N>, Matrix<T, N, N>>,
        inverses: &mut (impl ContainerMut<Cuda, Matrix<T, N, N>> + ?Sized),
        valid: &mut (impl ContainerMut<Cuda, bool> + ?Sized),
    ) -> Result<(), Error> {
        self.batched(&Operation::new::<T>("inverse", [N; 3]), vec![a.items()], written(inverses), Some(written(valid)))
    }

    /// `a.lu()?.solve(b)` for each item.
    ///
    /// An item fails if a number is not finite, or if its condition number is estimated at the reciprocal of epsilon or
    /// more, once rows and columns are scaled. Near that limit, `lu` may decide otherwise.
    pub fn batched_solve<T: Element, const N: usize, const K: usize>(
        &self,
        a: impl Batch<Matrix<T, N, N>, Matrix<T, N, K>>,
        b: impl Batch<Matrix<T, N, K>, Matrix<T, N, K>>,
        solutions: &mut (impl ContainerMut<Cuda, Matrix<T, N, K>> + ?Sized),
        valid: &mut (impl ContainerMut<Cuda, bool> + ?Sized),
    ) -> Result<(), Error> {
        self.batched(
            &Operation::new::<T>("solve", [N, N, K]),
            vec![a.items(), b.items()],
            written(solutions),
            Some(written(valid)),
        )
    }
}

impl Module {
    /// An input that is `None` is the results.
    fn batched<'a>(
        &'a self,
        operation @ &Operation { name, number, sizes: [rows, inner, columns], team }: &Operation,
        inputs: Vec<Option<Counted<'a>>>,
        Counted(results, count): Counted<'a>,
        flags: Option<Counted<'a>>,
    ) -> Result<(), Error> {
        let length = inputs[0].as_ref().map_or(count, |a| a.1);
        let count_of = |items: Option<&Counted<'_>>| items.map_or(length, |items| items.1);
        RunError::check_length("`b`", count_of(inputs.get(1).and_then(Option::as_ref)), length)?;
        RunError::check_length("the output", count, length)?;
        RunError::check_length("`valid`", count_of(flags.as_ref()), length)?;
        let symbol = format!("smallmatrix_{name}_{number}_{rows}_{inner}_{columns}");
        let function = self.code.function(&symbol, || Error::NotListed(operation.as_listed()))?;
        let mut call = Call::new(&self.gpu.queue);
        // SAFETY: the function's name has the element and the sizes. Each buffer has `length` items, and it writes all of
        // the results and the flags.
        unsafe {
            let results = call.write(results, inputs.iter().any(Option::is_none))?;
            let flags = flags.map_or(Ok(0), |flags| call.write(flags.0, false))?;
            let mut batch = [0, 0, results, flags, length as u64];
            for (address, input) in batch.iter_mut().zip(inputs) {
                *address = input.map_or(Ok(results), |input| call.read(input.0))?;
            }
            call.finish(&|_| {
                Ok(vec![Launch::new(function.clone(), length * team, WARP_THREADS as u32, Parameters::of(&[batch]))?])
            })
        }
    }
}
