//! The eigenvalues of any real matrix: balancing, reflections to Hessenberg form, and Francis's double steps.

#![allow(clippy::needless_range_loop, reason = "most loops index several arrays")]

use crate::number::parts::{binade, larger};
use crate::shape::Square;
use crate::{Cast, Complex, Element, Matrix, Real, Vector};
use core::ops::{Index, IndexMut, Range};

/// A few steps for each value are usual.
const MAX_STEPS: usize = 300;

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The eigenvalues of a real matrix, by ascending real part and then imaginary part. They are computed
    /// in `f64`, on single numbers only. A complex pair is exactly conjugate.
    ///
    /// It is `None` if an entry is not finite, or in the unlikely case that the iteration does not settle.
    ///
    /// ```
    /// # use smallmatrix::{Complex, matrix, vector};
    /// let turn = matrix![0.0, -2.0; 2.0, 0.0];
    /// assert_eq!(turn.eigenvalues(), Some(vector![Complex::new(0.0, -2.0), Complex::new(0.0, 2.0)]));
    /// ```
    pub fn eigenvalues(self) -> Option<Vector<Complex<T>, R>>
    where
        T: Real<Mask = bool> + Cast<f64>,
        (): Square<R, C>,
    {
        let (mut a, mut values, mut room) = (self.cast::<f64>(), [Complex::new(0.0, 0.0); R], [0.0; R]);
        Work { numbers: a.as_mut_slice(), n: R }.eigenvalues(&mut values, &mut room)?;
        Some(Vector::from(values).map(|value| Complex::new(T::from_f64(value.re), T::from_f64(value.im))))
    }
}

struct Work<'a> {
    numbers: &'a mut [f64],
    n: usize,
}

impl Index<(usize, usize)> for Work<'_> {
    type Output = f64;
    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.numbers[i * self.n + j]
    }
}

impl IndexMut<(usize, usize)> for Work<'_> {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        &mut self.numbers[i * self.n + j]
    }
}

impl Work<'_> {
    fn eigenvalues(&mut self, values: &mut [Complex<f64>], room: &mut [f64]) -> Option<()> {
        self.numbers.iter().all(|x| x.is_finite()).then_some(())?;
        self.balance();
        let unit = binade(self.numbers.iter().fold(0.0, |peak, x| larger(x.abs(), peak)));
        self.numbers.iter_mut().for_each(|x| *x /= unit);
        for k in 0..self.n.saturating_sub(2) {
            self.clear_below(k + 1, k, &mut room[k + 1..], 0..self.n);
        }
        let (mut end, mut steps) = (self.n, 0);
        while end > 0 {
            let first = (1..end).rfind(|&k| self.is_split_at(k, steps)).unwrap_or(0);
            if first > 0 {
                self[(first, first - 1)] = 0.0;
            }
            match end - first {
                1 => values[first] = self[(first, first)].into(),
                2 => values[first..end].copy_from_slice(&self.pair(first)),
                _ if steps == MAX_STEPS => return None,
                _ => {
                    steps += 1;
                    self.double_step(first..end, steps);
                    continue;
                }
            }
            (end, steps) = (first, 0);
        }
        // Adding zero makes all zeros equal for the sort.
        values.iter_mut().for_each(|value| *value = Complex::new(value.re * unit + 0.0, value.im * unit + 0.0));
        values.sort_unstable_by(|a, b| a.re.total_cmp(&b.re).then(a.im.total_cmp(&b.im)));
        Some(())
    }

    /// A similarity by powers of two that brings each row's largest entry near that of its column.
    fn balance(&mut self) {
        for _ in 0..MAX_STEPS {
            let mut has_changed = false;
            for k in 0..self.n {
                let others = || (0..self.n).filter(move |&other| other != k);
                let row = others().fold(0.0, |peak, j| larger(self[(k, j)].abs(), peak));
                let column = others().fold(0.0, |peak, i| larger(self[(i, k)].abs(), peak));
                // With one of the two empty, the diagonal entry is an eigenvalue, and the other does not matter.
                let factor = binade(Real::sqrt(row) / Real::sqrt(column));
                let (down, up) = if row == 0.0 || column == 0.0 { (0.0, 0.0) } else { (1.0 / factor, factor) };
                if (row * down + column * up) < 0.75 * (row + column) {
                    has_changed = true;
                    for other in others() {
                        (self[(k, other)], self[(other, k)]) = (self[(k, other)] * down, self[(other, k)] * up);
                    }
                }
            }
            if !has_changed {
                break;
            }
        }
    }

    /// Beside its neighbours an entry must vanish; after many steps, beside the whole matrix is enough.
    fn is_split_at(&self, k: usize, steps: usize) -> bool {
        let near = self[(k - 1, k - 1)].abs() + self[(k, k)].abs();
        self[(k, k - 1)].abs() <= f64::EPSILON * larger(near, if steps > 30 { 1.0 } else { f64::EPSILON })
    }

    fn pair(&self, k: usize) -> [Complex<f64>; 2] {
        let (last, product) = (self[(k + 1, k + 1)], self[(k, k + 1)] * self[(k + 1, k)]);
        let gap = (self[(k, k)] - last) / 2.0;
        let discriminant = gap * gap + product;
        let root = Real::sqrt(discriminant.abs());
        if discriminant < 0.0 {
            return [Complex::new(last + gap, -root), Complex::new(last + gap, root)];
        }
        let far = gap + root.copysign(gap);
        [(last + far).into(), if far == 0.0 { last } else { last - product / far }.into()]
    }

    fn double_step(&mut self, block: Range<usize>, steps: usize) {
        let (first, last) = (block.start, block.end - 1);
        let mut shifts = self.pair(last - 1);
        if steps.is_multiple_of(10) {
            // Shifts from nowhere break the cycles that some matrices have.
            let size = self[(last, last - 1)].abs() + self[(last - 1, last - 2)].abs();
            let shift = Complex::new(self[(last, last)] + 0.75 * size, 0.66 * size);
            shifts = [shift, shift.conj()];
        }
        // The first column of the product of the two shifted matrices, from differences that do not cancel.
        let (near, below) = (shifts.map(|shift| self[(first, first)] - shift.re), self[(first + 1, first)]);
        let mut v = [
            near[0] * near[1] - shifts[0].im * shifts[1].im + self[(first, first + 1)] * below,
            below * (near[0] + (self[(first + 1, first + 1)] - shifts[1].re)),
            below * self[(first + 2, first + 1)],
        ];
        self.reflect(first, &mut v, block.clone());
        for k in first + 1..last {
            self.clear_below(k, k - 1, &mut v[..3.min(block.end - k)], block.clone());
        }
    }

    /// Clears as many entries of `column` as `room` holds, apart from the first, which is in row `top`.
    fn clear_below(&mut self, top: usize, column: usize, room: &mut [f64], block: Range<usize>) {
        room.iter_mut().enumerate().for_each(|(i, to)| *to = self[(top + i, column)]);
        self[(top, column)] = self.reflect(top, room, block);
        (1..room.len()).for_each(|i| self[(top + i, column)] = 0.0);
    }

    /// Applies from both sides the reflection that takes `v` to its first axis, and returns where it lands.
    fn reflect(&mut self, top: usize, v: &mut [f64], block: Range<usize>) -> f64 {
        if v[1..].iter().all(|&x| x == 0.0) {
            return v[0];
        }
        let unit = binade(v.iter().fold(0.0, |peak, x| larger(x.abs(), peak)));
        v.iter_mut().for_each(|x| *x /= unit);
        let length = Real::sqrt(v.iter().map(|x| x * x).sum::<f64>()).copysign(v[0]);
        v[0] += length;
        let weight = 1.0 / (v[0] * length);
        for j in top..block.end {
            let along = weight * (0..v.len()).map(|i| v[i] * self[(top + i, j)]).sum::<f64>();
            (0..v.len()).for_each(|i| self[(top + i, j)] -= along * v[i]);
        }
        for i in block.start..block.end.min(top + v.len() + 1) {
            let along = weight * (0..v.len()).map(|j| v[j] * self[(i, top + j)]).sum::<f64>();
            (0..v.len()).for_each(|j| self[(i, top + j)] -= along * v[j]);
        }
        -length * unit
    }
}
