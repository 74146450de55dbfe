//! Number types and references that the tests share.

pub mod checked;
pub mod dual;
pub mod exact;
pub mod rational;

use smallmatrix::{Cast, Matrix, Real};

/// Entries that are uniform from -1 to 1.
pub fn random<T: Real, const R: usize, const C: usize>() -> Matrix<T, R, C> {
    Matrix::from_fn(|_, _| T::from_f64(2.0 * fastrand::f64() - 1.0))
}

/// Bit patterns, with every NaN made alike.
pub fn bits<T: Cast<f64>, const R: usize, const C: usize>(m: Matrix<T, R, C>) -> Matrix<u64, R, C> {
    m.cast::<f64>().map(|x| if x.is_nan() { u64::MAX } else { x.to_bits() })
}

/// The largest absolute entry, or infinity if there is a NaN.
pub fn largest<const R: usize, const C: usize>(m: Matrix<f64, R, C>) -> f64 {
    m.iter().fold(0.0, |largest, x| if x.is_nan() { f64::INFINITY } else { x.abs().max(largest) })
}

#[track_caller]
pub fn assert_close<T: Cast<f64>, U: Cast<f64>, const R: usize, const C: usize>(
    found: Matrix<T, R, C>,
    expected: Matrix<U, R, C>,
    tolerance: f64,
) {
    let (found, expected) = (found.cast::<f64>(), expected.cast::<f64>());
    assert!(largest(found - expected) <= tolerance, "found\n{found}\nexpected, within {tolerance:e},\n{expected}");
}

/// The message with which `work` panics.
pub fn panic_message<O>(work: impl FnOnce() -> O + std::panic::UnwindSafe) -> String {
    let payload = std::panic::catch_unwind(work).err().expect("it did not panic");
    payload.downcast_ref::<String>().cloned().unwrap_or_else(|| payload.downcast_ref::<&str>().unwrap().to_string())
}
