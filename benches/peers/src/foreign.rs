//! Calls into `eigen.cpp` and `assembly.cpp`.

use crate::{Float, Problem};
use harness::Contender;
use std::ffi::{c_int, c_void};

unsafe extern "C" {
    fn eigen_sized(
        is_double: bool,
        n: c_int,
        work: c_int,
        a: *const c_void,
        b: *const c_void,
        out: *mut c_void,
        checks: bool,
    );
}

pub fn contenders<T: Float>(problem: &Problem<T>) -> impl Iterator<Item = Contender> {
    let (is_double, n, work) = (size_of::<T>() == 8, problem.size as c_int, problem.work as c_int);
    // SAFETY: each slice holds an aligned square matrix of this type and size.
    let eigen = problem.contender("Eigen", false, move |_, a, b, out, checks| unsafe {
        eigen_sized(is_double, n, work, a.as_ptr().cast(), b.as_ptr().cast(), out.as_mut_ptr().cast(), checks);
    });
    [eigen].into_iter().chain(cfg_select! {
        feature = "assembly" => assembly(problem),
        _ => None,
    })
}

/// Their names end in `*`, since they are the goal and not ranked.
#[cfg(feature = "assembly")]
fn assembly<T: Float>(problem: &Problem<T>) -> Option<Contender> {
    type Product = unsafe extern "C" fn(*const c_void, *const c_void, *mut c_void);
    unsafe extern "C" {
        fn xsmm_product(is_double: bool, n: c_int) -> Option<Product>;
        fn blasfeo_packed(is_double: bool, n: c_int, a: *const c_void) -> *mut c_void;
        fn blasfeo_cholesky(is_double: bool, n: c_int, a: *mut c_void, factor: *mut c_void, unpacked: *mut c_void);
    }
    let (is_double, n) = (size_of::<T>() == 8, problem.size as c_int);
    // SAFETY: each pointer is to a square matrix of this type and size, packed where BLASFEO takes it.
    unsafe {
        match problem.work {
            crate::Work::Product => {
                let product = xsmm_product(is_double, n)?;
                Some(problem.contender("libxsmm*", false, move |_, a, b, out, _| {
                    product(a.as_ptr().cast(), b.as_ptr().cast(), out.as_mut_ptr().cast());
                }))
            }
            crate::Work::Cholesky => {
                let pack = |[a, _]: &[Vec<T>; 2]| [(); 2].map(|()| blasfeo_packed(is_double, n, a.as_ptr().cast()));
                let packed: Vec<_> = problem.inputs.iter().map(pack).collect();
                Some(problem.contender("BLASFEO*", false, move |k, _, _, out, checks| {
                    let unpacked = if checks { out.as_mut_ptr().cast() } else { std::ptr::null_mut() };
                    blasfeo_cholesky(is_double, n, packed[k][0], packed[k][1], unpacked);
                }))
            }
            _ => None,
        }
    }
}
