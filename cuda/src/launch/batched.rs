//! Operations on matrices up to 32x32, each of which several threads share.

use super::arguments::{Launch, Parameter};
use crate::{Argument, Error, InPlace, Module, Results};
use smallmatrix::__private::team_size;
use smallmatrix::batch::RunError;
use smallmatrix::device::{Each, WARP_THREADS};
use smallmatrix::{Element, Matrix};
use std::any::type_name;

const NO_SECOND: Option<&InPlace> = None;

/// One function of `batched_kernels!`.
struct Operation {
    name: &'static str,
    number: &'static str,
    sizes: [usize; 3],
    team: usize,
}

impl Operation {
    fn new<T: Element>(name: &'static str, sizes: [usize; 3]) -> Self {
        // A user's type of the same name has another path, and so finds no function.
        let path = type_name::<T>();
        let is_ours = path.starts_with("half::") || path.starts_with("smallmatrix::");
        let number = path.rsplit("::").next().filter(|_| is_ours && !path.contains('<')).unwrap_or(path);
        Self { name, number, sizes, team: team_size::<T>(name, sizes) }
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
/// They take what [`launch`](Self::launch) takes, including [`InPlace`](crate::InPlace). Where an item fails, its flag
/// in `valid` is `false` and its result is all NaN.
///
/// Each returns an error, and writes nothing, if the lengths differ, the GPU is full, or the PTX lacks the operation.
#[allow(clippy::missing_errors_doc)]
impl Module {
    /// `a * b` for each item.
    pub fn batched_product<T: Element, const R: usize, const K: usize, const C: usize>(
        &self,
        a: impl Argument<Each<Matrix<T, R, K>>, Matrix<T, R, C>>,
        b: impl Argument<Each<Matrix<T, K, C>>, Matrix<T, R, C>>,
        results: &mut (impl Results<Matrix<T, R, C>> + ?Sized),
    ) -> Result<(), Error> {
        self.batched(&Operation::new::<T>("product", [R, K, C]), &a, Some(&b), results, None)
    }

    /// `a * b` for each item, on tensor cores. Its bits are not the host's: before an entry is rounded to `T`, it is within
    /// `N` × 2⁻²² of the sum of its terms' magnitudes.
    pub fn batched_tensor_product<T: Element, const N: usize>(
        &self,
        a: impl Argument<Each<Matrix<T, N, N>>, Matrix<T, N, N>>,
        b: impl Argument<Each<Matrix<T, N, N>>, Matrix<T, N, N>>,
        results: &mut (impl Results<Matrix<T, N, N>> + ?Sized),
    ) -> Result<(), Error> {
        self.batched(&Operation::new::<T>("tensor_product", [N; 3]), &a, Some(&b), results, None)
    }

    /// `a.cholesky()?.lower()` for each item.
    pub fn batched_cholesky<T: Element, const N: usize>(
        &self,
        a: impl Argument<Each<Matrix<T, N, N>>, Matrix<T, N, N>>,
        lower: &mut (impl Results<Matrix<T, N, N>> + ?Sized),
        valid: &mut (impl Results<bool> + ?Sized),
    ) -> Result<(), Error> {
        self.checked(&Operation::new::<T>("cholesky", [N; 3]), &a, NO_SECOND, lower, valid)
    }

    /// `a.lu()?.inverse()` for each item. It fails as [`batched_solve`](Self::batched_solve) does.
    pub fn batched_inverse<T: Element, const N: usize>(
        &self,
        a: impl Argument<Each<Matrix<T, N, N>>, Matrix<T, N, N>>,
        inverses: &mut (impl Results<Matrix<T, N, N>> + ?Sized),
        valid: &mut (impl Results<bool> + ?Sized),
    ) -> Result<(), Error> {
        self.checked(&Operation::new::<T>("inverse", [N; 3]), &a, NO_SECOND, inverses, valid)
    }

    /// `a.lu()?.solve(b)` for each item.
    ///
    /// An item fails if a number is not finite, or if its condition number is estimated at the reciprocal of epsilon or
    /// more, once rows and columns are scaled. Near that limit, `lu` may decide otherwise.
    pub fn batched_solve<T: Element, const N: usize, const K: usize>(
        &self,
        a: impl Argument<Each<Matrix<T, N, N>>, Matrix<T, N, K>>,
        b: impl Argument<Each<Matrix<T, N, K>>, Matrix<T, N, K>>,
        solutions: &mut (impl Results<Matrix<T, N, K>> + ?Sized),
        valid: &mut (impl Results<bool> + ?Sized),
    ) -> Result<(), Error> {
        self.checked(&Operation::new::<T>("solve", [N, N, K]), &a, Some(&b), solutions, valid)
    }
}

impl Module {
    fn checked<First, Second, Output>(
        &self,
        operation: &Operation,
        a: &impl Argument<Each<First>, Output>,
        b: Option<&impl Argument<Each<Second>, Output>>,
        results: &mut (impl Results<Output> + ?Sized),
        valid: &mut (impl Results<bool> + ?Sized),
    ) -> Result<(), Error> {
        let count = valid.count();
        valid.write_with(&self.gpu, false, |address| self.batched(operation, a, b, results, Some((address, count))))
    }

    fn batched<First, Second, Output, A: Argument<Each<First>, Output>, B: Argument<Each<Second>, Output>>(
        &self,
        operation @ &Operation { name, number, sizes: [rows, inner, columns], team }: &Operation,
        a: &A,
        b: Option<&B>,
        results: &mut (impl Results<Output> + ?Sized),
        flags: Option<(u64, usize)>,
    ) -> Result<(), Error> {
        const { assert!(!A::GATHERS && !B::GATHERS, "a batched operation takes whole buffers, and no gather") };
        let length = a.length().unwrap_or(results.count());
        let (flags, count) = flags.unwrap_or((0, length));
        RunError::check_length("`b`", b.and_then(B::length).unwrap_or(length), length)?;
        RunError::check_length("the output", results.count(), length)?;
        RunError::check_length("`valid`", count, length)?;
        let symbol = format!("smallmatrix_{name}_{number}_{rows}_{inner}_{columns}");
        let function = self.function(&symbol, || Error::NotListed(operation.as_listed()))?;
        results.write_with(&self.gpu, A::READS_RESULTS || b.is_some() && B::READS_RESULTS, |address| {
            let mut launch = Launch::new(&self.gpu, address, false)?;
            a.add_to(&mut launch)?;
            match b {
                Some(b) => b.add_to(&mut launch)?,
                None => launch.parameters.push(Parameter::of(0_u64)),
            }
            launch.parameters.push(Parameter::of([address, flags, length as u64]));
            let batch = Parameter::joined(std::mem::take(&mut launch.parameters));
            // SAFETY: the function's name has the element and the sizes, and each buffer has `length` items.
            unsafe { self.start_blocks(&function, length * team, WARP_THREADS, &[batch]) }
        })
    }
}
