//! Times the kernels on a GPU beside a device copy, and checks them against the host.

mod meshes;
mod newton;
mod particles;
mod solver;
mod timing;

use bench_kernels::derivatives::{reproject, splat_backward};
use bench_kernels::splat::project;
use bench_kernels::tracking::{Cov6, step};
use bench_kernels::{chain, inverse3, inverse4, product3, product4, svd3};
use smallmatrix::{Cast, Matrix, Matrix3x3, Matrix4x4, Quaternion, Real, SmallMatrix, f16, vector};
use smallmatrix_cuda::{Error, Gpu, include_ptx};
use timing::{DISTINCT, copy_bandwidth, input, milliseconds, random};

const COUNT: usize = 1 << 24;

fn regular<T: Real, const N: usize>() -> Matrix<T, N, N> {
    random::<T, N, N>() + Matrix::<T, N, N>::identity() * T::from_f64(N as f64 + 1.0)
}

fn numbers<T: Cast<f64>, const R: usize, const C: usize>(m: Matrix<T, R, C>) -> Vec<f64> {
    m.cast().as_slice().to_vec()
}

fn main() -> Result<(), Error> {
    fastrand::seed(1);
    let gpu = Gpu::open(0)?;
    let start = std::time::Instant::now();
    let module = gpu.load(include_ptx!("kernels"))?;
    let loading = start.elapsed();
    module.launch(product4::entry::<f32>(), (&[random()], &[random()]), &mut [random()])?;
    println!("loading takes {loading:.1?}, and with a first kernel {:.1?}", start.elapsed());
    match std::env::args().nth(1).as_deref() {
        Some("particles") => return particles::print_rows(&module),
        Some("newton") => return newton::print_rows(&module),
        _ => particles::print_rows(&module).and_then(|()| newton::print_rows(&module))?,
    }
    let copy = copy_bandwidth(&gpu)?;
    println!("| smallmatrix | Items | ms | Share of copy bandwidth |\n|---|---|---|---|");

    macro_rules! row {
        ($title:literal, $count:expr, $kernel:ident($($name:ident = $item:expr),* $(; $($uniform:expr),*)?), $tolerance:literal, $read:expr) => {{
            $(let $name = input(&gpu, $count, $item)?;)*
            let arguments = ($(&$name.1,)* $($($uniform,)*)?);
            let mut results = module.launch_new($kernel::entry(), arguments)?;
            let time = milliseconds(&gpu, || module.launch($kernel::entry(), arguments, &mut results))?;
            for (k, found) in gpu.download(&results)?.into_iter().enumerate().step_by(997) {
                let (found, expected): (Vec<f64>, Vec<f64>) = ($read(found), $read($kernel($($name.0[k % DISTINCT],)* $($($uniform,)*)?)));
                assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= $tolerance), "{}: {found:?}, not {expected:?}", $title);
            }
            let bytes = results.num_bytes() $(+ $name.1.num_bytes())*;
            println!("| {} | 2^{} | {time:.3} | {:.0}% |", $title, usize::ilog2($count), bytes as f64 / time / 1e4 / copy);
        }};
    }
    row!("3x3 product f32", COUNT, product3(a = random::<f32, 3, 3>, b = random), 1e-6, numbers);
    row!("4x4 product f32", COUNT, product4(a = random::<f32, 4, 4>, b = random), 1e-6, numbers);
    row!("4x4 product f16", COUNT, product4(a = random::<f16, 4, 4>, b = random), 2e-3, numbers);
    row!("4x4 product f64", COUNT, product4(a = random::<f64, 4, 4>, b = random), 1e-14, numbers);
    row!("3x3 inverse f32", COUNT, inverse3(a = regular::<f32, 3>), 1e-6, numbers);
    row!("4x4 inverse f32", COUNT, inverse4(a = regular::<f32, 4>), 1e-6, numbers);

    let view = Matrix3x3::rotation_x(0.5_f32);
    let splat =
        || (Quaternion::rotation_about(1.0, random()), random(), random::<f32, 3, 1>() + vector![0.0, 0.0, 4.0]);
    row!("splat f32", COUNT, project(splats = splat; view, [2.0, 3.0]), 1e-5, |c| numbers(SmallMatrix::to_matrix(c)));
    let filter = || (random::<f32, 6, 1>(), Cov6::from_matrix(regular()));
    let read = |(x, p): (Matrix<f32, 6, 1>, Cov6<f32>)| numbers(x.hcat(p));
    row!("Kalman f32", COUNT, step(filters = filter, z = random; 0.1, [0.01, 0.02, 0.3], vector![0.5, 0.6, 0.7]), 1e-4, read);

    let camera = || random::<f32, 9, 1>() * 0.5 + vector![0, 0, 1.0, 0, 0, -6, 2, 0, 0];
    let read = |(residual, jacobian): (Matrix<f32, 2, 1>, Matrix<f32, 2, 12>)| numbers(residual.hcat(jacobian));
    row!(
        "reprojection and Jacobian f32",
        1 << 22,
        reproject(cameras = camera, points = random, seen = random),
        1e-4,
        read
    );
    type Three = Matrix<f32, 3, 1>;
    let read = |(covariance, (q, scales, mean)): (Three, (Quaternion<f32>, Three, Three))| {
        [numbers(covariance), numbers(Matrix::new([q.to_array()])), numbers(scales), numbers(mean)].concat()
    };
    row!("splat backward pass f32", 1 << 22, splat_backward(splats = splat, pulls = random; vector![2.0, 3.0], view), 1e-4, read);

    let turn = || Matrix4x4::rotation_about(1.0_f32, random());
    row!("256 chained 4x4 products f32", 1 << 21, chain(a = random::<f32, 4, 4>, b = turn), 1e-3, numbers);
    let read = |(u, values, v): bench_kernels::Factors<f32>| {
        numbers((u * Matrix3x3::from_diagonal(values) * v.transpose()).hcat(values))
    };
    row!("3x3 SVD f32", 1 << 20, svd3(a = random::<f32, 3, 3>), 1e-5, read);
    meshes::print_rows(&gpu, &module, copy)?;
    solver::print_rows(&module)
}
