//! Conjugate gradients.

use super::kernels::{
    Outcome, Progress, RUNNING, is_finite, sparse_combine, sparse_diagonal_product, sparse_dots, sparse_size,
    sparse_stride, sparse_turn,
};
use super::numbers::{numbers, numbers_mut};
use super::operator::Operator;
use crate::batch::backend::Memory;
use crate::batch::{Buffer, Device, InPlace, RunError, Value, count, maximum, sum};
use crate::{Matrix, Scalar, Vector};

/// When a solve ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits<T> {
    /// The most iterations. The default is 10,000.
    pub iterations: usize,
    /// The relative residual that is small enough. The default is the root of epsilon: 3.5e-4 in `f32`, and 1.5e-8 in `f64`.
    pub tolerance: T,
}

impl<T: Scalar> Default for Limits<T> {
    fn default() -> Self {
        Self { iterations: 10_000, tolerance: T::EPSILON.sqrt() }
    }
}

/// What a solve did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report<T> {
    /// The steps that it took.
    pub iterations: usize,
    /// The length of `b - matrix * x` over that of `b`, computed afresh from the solution.
    pub residual: T,
    /// Why it ended.
    pub outcome: Outcome,
}

type Vectors<T, const B: usize, D> = Buffer<Vector<T, B>, D>;

struct Solver<'a, T, const B: usize, D: Device, A> {
    device: &'a D,
    matrix: A,
    inverses: Option<Buffer<Matrix<T, B, B>, D>>,
    is_held: Vectors<bool, B, D>,
    x: &'a mut Vectors<T, B, D>,
    residual: Vectors<T, B, D>,
    direction: Vectors<T, B, D>,
    /// The preconditioned residual, and later the direction's product with the matrix.
    image: Vectors<T, B, D>,
    progress: Value<Progress<T>, D>,
    dots: Value<[T; 2], D>,
    factors: [Value<[T; 2], D>; 2],
}

/// Solves `matrix * x = b`, for a symmetric positive definite [`Operator`], from a start of zero.
///
/// `x` gets the last iterate, whatever the [`Outcome`]. So if `b` is a gradient, then `-x` goes downhill, or is zero. Every
/// device takes the same steps, and a GPU is waited for only every 16.
///
/// # Errors
/// If the lengths differ, or the device has an error. A system that cannot be solved gives a report.
pub fn conjugate_gradient<T: Scalar + Send + Sync, const B: usize, D: Device>(
    device: &D,
    matrix: impl Operator<T, B, D>,
    b: &Buffer<Vector<T, B>, D>,
    x: &mut Buffer<Vector<T, B>, D>,
    limits: Limits<T>,
) -> Result<Report<T>, D::Error> {
    const { assert!(T::FLOATS.is_plain(), "conjugate gradients needs `f32` or `f64`") };
    let (nodes, preconditioner) = (b.len(), matrix.preconditioner());
    RunError::check_length("`x`", x.len(), nodes)?;
    RunError::check_table("`b`", nodes, preconditioner.map_or(nodes, |matrix| matrix.nodes()))?;
    let (zeros, pair) = (|| device.buffer(nodes, Vector::zero()), || device.value([T::ZERO; 2]));
    let mut is_held = device.buffer(nodes, Matrix([[false]; B]))?;
    preconditioner.map(|matrix| device.copy(&matrix.is_held, &mut is_held)).transpose()?;
    let mut solver = Solver {
        inverses: preconditioner.map(|matrix| matrix.inverse_diagonal(device)).transpose()?,
        progress: device.value(Progress { overlap: T::ZERO, goal: T::ZERO, iterations_left: 0, outcome: RUNNING })?,
        residual: zeros()?,
        direction: zeros()?,
        image: zeros()?,
        dots: pair()?,
        factors: [pair()?, pair()?],
        device,
        matrix,
        is_held,
        x,
    };
    solver.solve(b, limits)
}

impl<T: Scalar + Send + Sync, const B: usize, D: Device, A: Operator<T, B, D>> Solver<'_, T, B, D, A> {
    fn solve(&mut self, b: &Vectors<T, B, D>, limits: Limits<T>) -> Result<Report<T>, D::Error> {
        let (device, mut largest) = (self.device, T::ZERO);
        device.fill(self.x, Vector::zero())?;
        self.restart(b, [T::ZERO, T::ONE])?;
        device.run(sparse_size::entry(), (numbers(&self.residual),), maximum(&mut largest))?;
        if largest <= T::ZERO {
            return Ok(Report { iterations: 0, residual: T::ZERO, outcome: Outcome::Converged });
        }
        // With entries near one, no square leaves the range.
        let (unit, most) = (largest + T::MIN_POSITIVE, u32::try_from(limits.iterations).unwrap_or(u32::MAX));
        let (whole, mut residual, mut iterations_left) = (self.restart(b, [T::ZERO, unit.recip()])?, T::ONE, most);
        if !(is_finite(unit) && is_finite(whole)) {
            return Ok(Report { iterations: 0, residual: unit * T::ZERO, outcome: Outcome::NotFinite });
        }
        // The residual that the iterations carry along drifts from the true one, so they start again while that helps.
        let outcome = loop {
            let goal = limits.tolerance.maximum(T::EPSILON * residual).powi(2) * whole;
            let (before, ended) =
                (residual, self.iterate(Progress { overlap: T::ZERO, goal, iterations_left, outcome: RUNNING })?);
            self.matrix.apply(device, self.x, &mut self.residual)?;
            (residual, iterations_left) =
                ((self.restart(b, [-T::ONE, unit.recip()])? / whole).sqrt(), ended.iterations_left);
            match ended.early_end() {
                _ if residual <= limits.tolerance => break Outcome::Converged,
                Some(outcome) => break outcome,
                None if residual < before * T::HALF => {}
                None => break if is_finite(residual) { Outcome::Stalled } else { Outcome::NotFinite },
            }
        };
        let arguments = (InPlace, InPlace, numbers(&self.is_held), [unit, T::ZERO]);
        device.run(sparse_combine::entry(), arguments, numbers_mut(self.x))?;
        device.run(sparse_size::entry(), (numbers(self.x),), maximum(&mut largest))?;
        let outcome = if is_finite(largest) { outcome } else { Outcome::NotFinite };
        Ok(Report { iterations: (most - iterations_left) as usize, residual, outcome })
    }

    /// Combines the residual with `b`, and returns the square of that.
    fn restart(&mut self, b: &Vectors<T, B, D>, factors: [T; 2]) -> Result<T, D::Error> {
        let (Self { device, residual, is_held, .. }, mut dots) = (self, [T::ZERO; 2]);
        device.run(sparse_combine::entry(), (InPlace, numbers(b), numbers(is_held), factors), numbers_mut(residual))?;
        device.run(sparse_dots::entry(), (numbers(residual), numbers(residual)), sum(&mut dots)).map(|()| dots[0])
    }

    fn iterate(&mut self, mut progress: Progress<T>) -> Result<Progress<T>, D::Error> {
        let (device, together) = (self.device, if D::Memory::IS_HOST { 1 } else { 16 });
        device.fill(&mut self.progress, progress)?;
        while progress.outcome == RUNNING {
            device.group(|| (0..together).try_for_each(|_| self.step()))?;
            progress = device.read(&self.progress)?;
        }
        Ok(progress)
    }

    fn step(&mut self) -> Result<(), D::Error> {
        let Self { device, matrix, inverses, is_held, x, residual, direction, image, progress, dots, factors } = self;
        let combine = |to: &mut Vectors<T, B, D>, other: &Vectors<T, B, D>, factors: &Value<[T; 2], D>| {
            device.run(sparse_combine::entry(), (InPlace, numbers(other), numbers(is_held), factors), numbers_mut(to))
        };
        if let Some(inverses) = inverses {
            let arguments = (count(residual.len() * B), numbers(inverses), numbers(residual), B as u32);
            device.run(sparse_diagonal_product::entry(), arguments, numbers_mut(image))?;
        }
        let (preconditioned, [first, second]) = (if inverses.is_some() { &*image } else { &*residual }, factors);
        device.run(sparse_dots::entry(), (numbers(residual), numbers(preconditioned)), sum(dots))?;
        device.run(sparse_turn::entry(), (InPlace, &*dots), (&mut *progress, &mut *first))?;
        combine(direction, preconditioned, first)?;
        matrix.apply(device, direction, image)?;
        device.run(sparse_dots::entry(), (numbers(direction), numbers(image)), sum(dots))?;
        device.run(sparse_stride::entry(), (InPlace, &*dots), (&mut *progress, &mut *first, &mut *second))?;
        combine(x, direction, first).and_then(|()| combine(residual, image, second))
    }
}
