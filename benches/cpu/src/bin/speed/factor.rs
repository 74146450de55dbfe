//! Single checked inverses and factorisations, in `f32`.

use crate::eigen;
use bench_kernels::{Factors, svd3};
use cpu_benches::{convert, numbers, random};
use harness::{COUNT, Contender, compare, items};
use nalgebra::{Const, DimMin, Matrix3, SMatrix};
use smallmatrix::{Matrix, Matrix3x3, Vector};

pub fn unary<A: 'static, Out: Copy + 'static>(
    name: &'static str,
    a: Vec<A>,
    work: impl Fn(&A) -> Out + 'static,
    read: impl Fn(Out) -> Vec<f64>,
) -> Contender {
    Contender::each(name, (a, vec![(); COUNT]), move |a, ()| work(a), read)
}

pub fn nalgebra_inverse<const N: usize>(a: &[Matrix<f32, N, N>]) -> Contender
where
    Const<N>: DimMin<Const<N>, Output = Const<N>>,
{
    let work = |a: &SMatrix<f32, N, N>| a.try_inverse();
    unary("nalgebra", convert(a), work, |result| numbers(result.map_or(Matrix::<f32, N, N>::zero(), Matrix::from)))
}

/// Signs and order are free, so factors are compared by their product and their sorted values.
pub fn rebuilt((u, values, v): Factors<f32>) -> Vec<f64> {
    let mut sorted = numbers(values);
    sorted.sort_by(f64::total_cmp);
    [numbers(u * Matrix3x3::from_diagonal(values) * v.transpose()), sorted].concat()
}

fn rebuilt_side_by_side(factors: Matrix<f32, 3, 7>) -> Vec<f64> {
    rebuilt((factors.slice::<0, 0, 3, 3>(), factors.column(3), factors.slice::<0, 4, 3, 3>()))
}

pub fn nalgebra_svd(a: &[Matrix3x3<f32>]) -> Contender {
    let work = |a: &Matrix3<f32>| a.svd(true, true);
    unary("nalgebra", convert(a), work, |svd| {
        rebuilt((
            svd.u.unwrap_or_default().into(),
            Vector::from(svd.singular_values),
            svd.v_t.unwrap_or_default().transpose().into(),
        ))
    })
}

fn try_inverse<const N: usize>(title: &str, item: impl FnMut() -> Matrix<f32, N, N>)
where
    Const<N>: DimMin<Const<N>, Output = Const<N>>,
{
    compare(title, 1e-5, || {
        let a = items(item);
        vec![
            unary("ours", a.clone(), |a| a.try_inverse(), |result| numbers(result.unwrap_or_default())),
            nalgebra_inverse(&a),
        ]
    });
}

/// # Safety
/// `peer` must solve a system of this size.
unsafe fn solve<const N: usize>(peer: eigen::Function)
where
    Const<N>: DimMin<Const<N>, Output = Const<N>>,
{
    compare(&format!("{N}x{N} solve"), 1e-4, || {
        let (a, b) = (items(random::<f32, N, N>), items(random::<f32, N, 1>));
        let nalgebra = (convert::<_, SMatrix<f32, N, N>>(&a), convert::<_, SMatrix<f32, N, 1>>(&b));
        vec![
            Contender::each("ours", (a.clone(), b.clone()), |a, b| a.solve(*b), |x| numbers(x.unwrap_or_default())),
            Contender::each(
                "nalgebra",
                nalgebra,
                |a, b| a.lu().solve(b),
                |x| numbers(x.map_or(Vector::<f32, N>::zero(), Matrix::from)),
            ),
            // SAFETY: the caller's promise.
            unsafe { eigen::contender::<_, N, 1, 1>(peer, (&a, &b), numbers) },
        ]
    });
}

pub fn run() {
    try_inverse::<3>("3x3 try_inverse", random);
    try_inverse::<4>("4x4 try_inverse", random);
    try_inverse::<4>("4x4 try_inverse, rigid motions", || {
        Matrix::translation(random() * 100.0) * Matrix::<f32, 4, 4>::rotation_about(1.0, random())
    });
    try_inverse::<6>("6x6 try_inverse", random);
    // SAFETY: each function's name gives its size.
    unsafe {
        solve::<3>(eigen::function!(solve 3));
        solve::<6>(eigen::function!(solve 6));
    }
    compare("6x6 Cholesky", 1e-5, || {
        let a = items(random::<f32, 6, 6>)
            .iter()
            .map(|root| root * root.transpose() + Matrix::<f32, 6, 6>::identity())
            .collect::<Vec<_>>();
        let peer = |a: &SMatrix<f32, 6, 6>| a.cholesky().map(|factor| factor.unpack());
        vec![
            unary(
                "ours",
                a.clone(),
                |a| a.cholesky().map(|factor| factor.lower()),
                |result| numbers(result.unwrap_or_default()),
            ),
            unary("nalgebra", convert(&a), peer, |result| {
                numbers(Matrix::<f32, 6, 6>::from(result.unwrap_or_default()))
            }),
            // SAFETY: these are the function's shapes.
            unsafe { eigen::contender::<_, 6, 6, 6>(eigen::function!(cholesky), (&a, &a), numbers) },
        ]
    });
    compare("3x3 symmetric eigen", 1e-3, || {
        let a: Vec<_> = items(random::<f32, 3, 3>).iter().map(|m| m + m.transpose()).collect();
        let peer = |a: &Matrix3<f32>| a.symmetric_eigen();
        vec![
            unary(
                "ours",
                a.clone(),
                |a| a.symmetric_eigen(),
                |eigen| rebuilt((eigen.vectors, eigen.values, eigen.vectors)),
            ),
            unary("nalgebra", convert(&a), peer, |eigen| {
                rebuilt((eigen.eigenvectors.into(), eigen.eigenvalues.into(), eigen.eigenvectors.into()))
            }),
            // SAFETY: these are the function's shapes.
            unsafe { eigen::contender(eigen::function!(symmetric), (&a, &a), rebuilt_side_by_side) },
        ]
    });
    compare("3x3 SVD", 1e-3, || {
        let a = items(random::<f32, 3, 3>);
        // SAFETY: these are the function's shapes.
        let peer = unsafe { eigen::contender(eigen::function!(svd), (&a, &a), rebuilt_side_by_side) };
        vec![unary("ours", a.clone(), |a| svd3(*a), rebuilt), nalgebra_svd(&a), peer]
    });
}
