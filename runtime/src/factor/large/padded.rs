//! The generic code for hard input, compiled at two sizes. A smaller matrix gets an identity beside it.

use super::Float;
use crate::Matrix;
use crate::factor::{balanced, determinant, lu};

/// Right-hand sides for each elimination.
const SIDES: usize = 4;

fn pad<F: Float, const N: usize>(n: usize, a: &[F]) -> Matrix<F, N, N> {
    let mut padded = Matrix::<F, N, N>::identity();
    padded.0.iter_mut().zip(a.chunks_exact(n)).for_each(|(to, from)| to[..n].copy_from_slice(from));
    padded
}

fn crop<F: Float, const N: usize>(n: usize, padded: &[[F; N]; N], numbers: &mut [F]) {
    numbers.chunks_exact_mut(n).zip(padded).for_each(|(to, from)| to.copy_from_slice(&from[..n]));
}

macro_rules! at_two_sizes {
    ($($name:ident($n:ident $(, $argument:ident: $type:ty)*) -> $output:ty $body:block)*) => {$(
        #[cold]
        pub fn $name<F: Float, const MOST: usize>($n: usize $(, $argument: $type)*) -> $output {
            #[inline(never)]
            fn at<F: Float, const N: usize>($n: usize $(, $argument: $type)*) -> $output $body
            if const { MOST <= 16 } || $n <= 16 { at::<F, 16>($n $(, $argument)*) } else { at::<F, 32>($n $(, $argument)*) }
        }
    )*};
}

at_two_sizes! {
    inverse(n, a: &[F], x: &mut [F]) -> bool {
        let (inverse, valid) = balanced::inverse(pad::<F, N>(n, a));
        crop(n, &inverse.0, x);
        valid
    }

    solution(n, a: &[F], b: &[F], x: &mut [F]) -> bool {
        let (a, columns) = (pad::<F, N>(n, a), b.len() / n);
        (0..columns).step_by(SIDES).fold(true, |all, first| {
            let entries = || (0..n).flat_map(|i| (0..SIDES.min(columns - first)).map(move |k| (i, k)));
            let mut sides = Matrix::<F, N, SIDES>::zero();
            entries().for_each(|(i, k)| sides.0[i][k] = b[i * columns + first + k]);
            let (solution, valid) = balanced::solution(a, sides);
            entries().for_each(|(i, k)| x[i * columns + first + k] = solution.0[i][k]);
            all & valid
        })
    }

    lu(n, a: &[F], factors: &mut [F], steps: &mut [F]) -> bool {
        let (lu::Factors { pivoted, scales }, valid) = lu::Factors::generic(pad::<F, N>(n, a));
        crop(n, &pivoted.factors, factors);
        for k in 0..n {
            let swap = pivoted.swaps[k].iter().position(|&is_swapped| is_swapped).unwrap_or(k);
            [steps[k], steps[n + k], steps[2 * n + k]] = [scales.rows[k], scales.columns[k], F::from_f64(swap as f64)];
        }
        valid
    }

    determinant(n, a: &[F]) -> F {
        determinant::careful(pad::<F, N>(n, a).0)
    }
}
