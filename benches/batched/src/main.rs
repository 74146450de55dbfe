//! Times the batched operations on 2²⁶ numbers for each operand, and checks them against the host.

#[path = "../../gpu/src/timing.rs"]
mod timing;

use batched_benches::{cholesky9, cholesky12, product9, product12};
use smallmatrix::{Cast, Matrix, Scalar, Tf32, bf16, f16};
use smallmatrix_cuda::cudarc::driver::CudaSlice;
use smallmatrix_cuda::{Error, Gpu, Module};
use timing::{copy_bandwidth, input, milliseconds, random};

const NUMBERS: usize = 1 << 26;

struct Table {
    gpu: Gpu,
    module: Module,
    copy: f64,
}

impl Table {
    /// `work` moves that many numbers for each item.
    fn row<T: Scalar + Cast<f64>, const N: usize, const K: usize>(
        &self,
        title: &str,
        numbers: usize,
        mut work: impl FnMut(&mut CudaSlice<Matrix<T, N, K>>) -> Result<(), Error>,
        error: impl Fn(usize, Matrix<f64, N, K>) -> f64,
    ) -> Result<(), Error> {
        let count = NUMBERS / (N * N);
        let mut results = self.gpu.upload(&vec![Matrix::zero(); count])?;
        let time = milliseconds(&self.gpu, || work(&mut results))?;
        let (name, tolerance) = (
            std::any::type_name::<T>().rsplit("::").next().unwrap_or_default(),
            4.0 * N as f64 * Cast::<f64>::cast(T::EPSILON),
        );
        for (k, found) in self.gpu.download(&results)?.iter().enumerate().step_by(997) {
            assert!(error(k % timing::DISTINCT, found.cast()) <= tolerance, "{title} {N}, item {k}");
        }
        let share = (count * numbers * size_of::<T>()) as f64 / time / 1e4 / self.copy;
        println!("| smallmatrix | {N}x{N} {title} {name} | {time:.3} | {share:.0}% |");
        Ok(())
    }

    fn products<T: Scalar + Cast<f64>, const N: usize>(&self, has_tensor: bool) -> Result<(), Error> {
        let [a, b] = [(); 2].map(|()| input(&self.gpu, NUMBERS / (N * N), random::<T, N, N>));
        let (a, b) = (a?, b?);
        let error = |k: usize, c: Matrix<f64, N, N>| distance(c, a.0[k].cast() * b.0[k].cast());
        self.row("product", 3 * N * N, |c| self.module.batched_product(&a.1, &b.1, c), error)?;
        if has_tensor {
            self.row("tensor product", 3 * N * N, |c| self.module.batched_tensor_product(&a.1, &b.1, c), error)?;
        }
        Ok(())
    }

    fn factorisations<const N: usize>(&self) -> Result<(), Error> {
        let (count, module) = (NUMBERS / (N * N), &self.module);
        let (a, b) = (input(&self.gpu, count, random::<f32, N, N>)?, input(&self.gpu, count, random::<f32, N, 1>)?);
        let (s, mut valid) = (input(&self.gpu, count, definite::<N>)?, self.gpu.upload(&vec![false; count])?);
        let error = |k: usize, l: Matrix<f64, N, N>| distance(l * l.transpose(), s.0[k].cast());
        self.row("Cholesky", 2 * N * N, |l| module.batched_cholesky(&s.1, l, &mut valid), error)?;
        let error = |k: usize, x: Matrix<f64, N, 1>| (a.0[k].cast() * x - b.0[k].cast()).magnitude() / x.magnitude();
        self.row("solve", N * N + 2 * N, |x| module.batched_solve(&a.1, &b.1, x, &mut valid), error)?;
        let error =
            |k: usize, x: Matrix<f64, N, N>| (a.0[k].cast() * x - Matrix::identity()).magnitude() / x.magnitude();
        self.row("inverse", 2 * N * N, |x| module.batched_inverse(&a.1, x, &mut valid), error)
    }
}

fn definite<const N: usize>() -> Matrix<f32, N, N> {
    let a = random::<f32, N, N>();
    a * a.transpose() + Matrix::identity()
}

fn distance<const N: usize>(found: Matrix<f64, N, N>, expected: Matrix<f64, N, N>) -> f64 {
    (found - expected).magnitude() / expected.magnitude()
}

fn main() -> Result<(), Error> {
    fastrand::seed(1);
    let gpu = Gpu::open(0)?;
    let ptx = cfg_select! { clippy => "", _ => smallmatrix_cuda::include_ptx!("kernels") };
    let table = Table { module: gpu.load(ptx)?, copy: copy_bandwidth(&gpu)?, gpu };
    println!("| Library | Work | ms | Share of copy bandwidth |\n|---|---|---|---|");
    macro_rules! at_sizes {
        ($($n:literal)*) => { $(table.products::<f32, $n>(false)?; table.factorisations::<$n>()?;)* };
    }
    at_sizes!(9 12 15 16 24 32);
    macro_rules! wide {
        ($($n:literal)*) => { $(table.products::<f64, $n>(false)?;)* };
    }
    wide!(9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
    macro_rules! narrow {
        ($($t:ident)*) => { $(table.products::<$t, 16>(size_of::<$t>() == 2)?; table.products::<$t, 32>(true)?;)* };
    }
    narrow!(f16 bf16 Tf32);
    macro_rules! by_one_thread {
        ($($n:literal $product:ident $cholesky:ident)*) => {$(
            let (s, module) = (input(&table.gpu, NUMBERS / ($n * $n), definite::<$n>)?, &table.module);
            let b = input(&table.gpu, s.1.len(), random::<f32, $n, $n>)?;
            let error = |k: usize, c| distance(c, (s.0[k] * b.0[k]).cast());
            table.row("product, one thread each,", 3 * $n * $n, |c| module.launch($product::entry(), (&s.1, &b.1), c), error)?;
            let error = |k: usize, l: Matrix<f64, $n, $n>| distance(l * l.transpose(), s.0[k].cast());
            table.row("Cholesky, one thread each,", 2 * $n * $n, |l| module.launch($cholesky::entry(), (&s.1,), l), error)?;
        )*};
    }
    by_one_thread!(9 product9 cholesky9 12 product12 cholesky12);
    Ok(())
}
