//! The peers at sizes from 8 to 32.

mod foreign;
mod rust;

use harness::Contender;
use std::hint::black_box;

/// `eigen.cpp` numbers them in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    Product,
    Cholesky,
    Solve,
    Inverse,
    Determinant,
    /// Checked by a solution, which is not timed.
    Lu,
    /// Without forming Q. Checked by the diagonal of R.
    Qr,
    SymmetricEigen,
    Svd,
    TriangularSolve,
}

/// Column-major inputs, one pair for each item. A right-hand side is the first column of the second.
pub struct Problem<T> {
    pub work: Work,
    pub size: usize,
    pub inputs: Vec<[Vec<T>; 2]>,
}

impl<T: Copy + Default + Into<f64> + 'static> Problem<T> {
    /// `run(item, a, b, result, checks)` does one item. Only with `checks` must it unpack a factorisation.
    pub fn contender(
        &self,
        name: &'static str,
        is_row_major: bool,
        mut run: impl FnMut(usize, &[T], &[T], &mut [T], bool) + 'static,
    ) -> Contender {
        let (work, n, count) = (self.work, self.size, self.inputs.len());
        let is_square = matches!(work, Work::Product | Work::Cholesky | Work::Inverse | Work::TriangularSolve);
        let at = |k: usize, turns: bool| if turns { k % n * n + k / n } else { k };
        // Each matrix starts on a cache line, as every peer prefers.
        let stride = (n * n).next_multiple_of(64 / size_of::<T>());
        let [a, b] = [0, 1].map(|operand| {
            let (mut all, turns) = (vec![T::default(); count * stride], is_row_major && (operand == 0 || is_square));
            for (item, pair) in all.chunks_mut(stride).zip(&self.inputs) {
                (0..n * n).for_each(|k| item[k] = pair[operand][at(k, turns)]);
            }
            all
        });
        let mut pass = move |out: &mut [T], checks: bool| {
            for k in 0..count {
                let range = k * stride..k * stride + n * n;
                run(k, black_box(&a[range.clone()]), &b[range.clone()], &mut out[range], checks);
            }
        };
        let mut out = vec![T::default(); count * stride];
        pass(&mut out, true);
        let read = |item: &[T]| {
            let length = if is_square {
                n * n
            } else if work == Work::Determinant {
                1
            } else {
                n
            };
            let wanted = (0..length).filter(|k| work != Work::Cholesky || k % n >= k / n);
            let mut numbers: Vec<f64> = wanted.map(|k| item[at(k, is_row_major && is_square)].into()).collect();
            match work {
                Work::SymmetricEigen | Work::Svd => numbers.sort_by(f64::total_cmp),
                Work::Determinant => numbers = vec![numbers[0].signum(), numbers[0].abs().ln() / n as f64],
                _ => {}
            }
            numbers
        };
        Contender::checked(name, out.chunks(stride).map(read).collect(), move || pass(black_box(&mut out), false))
    }
}

/// The types that the peers are built for.
pub trait Float: Copy + Default + Into<f64> + 'static {
    fn peers(problem: &Problem<Self>) -> Vec<Contender>;
}

macro_rules! floats {
    ($($float:ident)*) => {$(
        impl Float for $float {
            fn peers(problem: &Problem<Self>) -> Vec<Contender> {
                let nalgebra = rust::nalgebra!($float, problem, 8 9 12 15 16 18 24 32);
                [nalgebra].into_iter().chain(rust::faer(problem)).chain(foreign::contenders(problem)).collect()
            }
        }
    )*};
}

floats!(f32 f64);
