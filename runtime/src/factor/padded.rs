//! Runs the generic code on hard input from 7x7 on, at one of two sizes. A smaller matrix gets an identity beside it.

use crate::Matrix;
use crate::number::Float;

pub fn pad<F: Float, const N: usize>(n: usize, a: &[F]) -> Matrix<F, N, N> {
    let mut padded = Matrix::<F, N, N>::identity();
    padded.0.iter_mut().zip(a.chunks_exact(n)).for_each(|(to, from)| to[..n].copy_from_slice(from));
    padded
}

pub fn crop<F: Float, const N: usize>(n: usize, padded: &[[F; N]; N], numbers: &mut [F]) {
    numbers.chunks_exact_mut(n).zip(padded).for_each(|(to, from)| to.copy_from_slice(&from[..n]));
}

/// `padded!(function(N, a, b))` calls `function::<_, SIZE>(N, a, b)` with a size that has room.
macro_rules! padded {
    ($function:ident($size:ident $(, $argument:expr)*)) => {
        if const { $size <= 16 } { $function::<_, 16>($size $(, $argument)*) } else { $function::<_, 32>($size $(, $argument)*) }
    };
}
pub(super) use padded;
