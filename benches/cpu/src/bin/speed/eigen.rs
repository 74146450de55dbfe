//! Calls into `eigen.cpp`.

use harness::Contender;
use smallmatrix::{Matrix, Real};
use std::ffi::c_void;

pub type Function = unsafe extern "C" fn(*const c_void, *const c_void, *mut c_void, usize);

/// The function of this name in `eigen.cpp`.
macro_rules! function {
    ($($part:tt)*) => {{
        unsafe extern "C" {
            #[link_name = concat!("eigen", $("_", stringify!($part)),*)]
            fn function(a: *const std::ffi::c_void, b: *const std::ffi::c_void, out: *mut std::ffi::c_void, count: usize);
        }
        function as crate::eigen::Function
    }};
}
pub(crate) use function;

/// # Safety
/// `function` must take and give matrices of these shapes.
pub unsafe fn contender<T: Real + 'static, const N: usize, const K: usize, const C: usize>(
    function: Function,
    (a, b): (&[Matrix<T, N, N>], &[Matrix<T, N, K>]),
    read: impl Fn(Matrix<T, N, C>) -> Vec<f64>,
) -> Contender {
    let (a, b): (Vec<_>, Vec<_>) =
        (a.iter().map(|m| m.transpose()).collect(), b.iter().map(|m| m.transpose()).collect());
    let out = vec![Matrix::<T, C, N>::zero(); a.len()];
    // SAFETY: the caller's promise; and the allocator aligns the buffers beyond what Eigen needs.
    let pass = move |out: &mut Vec<Matrix<T, C, N>>| unsafe {
        function(a.as_ptr().cast(), b.as_ptr().cast(), out.as_mut_ptr().cast(), out.len())
    };
    Contender::new("Eigen", out, pass, |out| out.iter().map(|result| read(result.transpose())).collect())
}
