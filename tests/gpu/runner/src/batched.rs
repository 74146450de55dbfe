//! Checks the operations in which threads share a matrix. The checks work on flat numbers, so that they are compiled
//! once for all sizes.

use crate::{IS_REPRODUCIBLE, Outcome};
use smallmatrix::{Cast, Matrix, Scalar, Tf32, bf16, f16};
use smallmatrix_cuda::cudarc::driver::CudaSlice;
use smallmatrix_cuda::{Error, Gpu, InPlace, Module};

/// Numbers around the results, which must stay as they were.
const GUARD: usize = 40;

/// The `k`th input is of kind `k % KINDS`: ordinary, badly scaled, full of ties, sparse, singular, or not finite.
const KINDS: usize = 8;

type Launch<'a, T> = &'a dyn Fn([&CudaSlice<T>; 2], &mut CudaSlice<T>, [usize; 2], &mut [bool]) -> Result<(), Error>;

struct Case<'a, T> {
    name: &'static str,
    sizes: [usize; 3],
    /// It gets the buffers, how far into each the items start, and their number.
    launch: Launch<'a, T>,
    on_host: fn(&[T], &[T]) -> Option<Vec<T>>,
}

fn matrix<T: Scalar, const R: usize, const C: usize>(numbers: &[T]) -> Matrix<T, R, C> {
    Matrix::from_fn(|i, j| numbers[i * C + j])
}

fn first_operand(name: &str, [rows, columns, _]: [usize; 3], kind: usize) -> Vec<f64> {
    let entry = || match kind {
        2 => f64::from(fastrand::i8(-2..=2)),
        3 if fastrand::u8(..4) > 0 => 0.0,
        _ => 2.0 * fastrand::f64() - 1.0,
    };
    let mut a: Vec<f64> = std::iter::repeat_with(entry).take(rows * columns).collect();
    if name.ends_with("product") {
        return a;
    }
    let n = rows;
    if kind == 3 {
        (0..n).for_each(|k| a[k * n + (k + 1) % n] += 2.0);
    }
    if kind == 4 {
        let (weights, lost): (Vec<f64>, _) = ((0..n).map(|_| fastrand::f64() - 0.5).collect(), fastrand::usize(..n));
        (0..n).for_each(|j| a[lost * n + j] = (0..n).filter(|&i| i != lost).map(|i| weights[i] * a[i * n + j]).sum());
    }
    if name == "cholesky" {
        let shift = |k: usize| {
            if k / n != k % n {
                0.0
            } else if kind == 4 {
                -0.01
            } else {
                0.5
            }
        };
        a = (0..n * n).map(|k| (0..n).map(|l| a[k / n * n + l] * a[k % n * n + l]).sum::<f64>() + shift(k)).collect();
    }
    if kind == 1 {
        let scales: Vec<f64> = (0..2 * n).map(|_| 10_f64.powi(fastrand::i32(-6..=6))).collect();
        let second = if name == "cholesky" { 0 } else { n };
        (0..n * n).for_each(|k| a[k] *= scales[k / n] * scales[second + k % n]);
    }
    if kind == 5 {
        let i = fastrand::usize(..n);
        a[i * n + fastrand::usize(..=i)] = [f64::NAN, f64::INFINITY][fastrand::usize(..2)];
    }
    a
}

impl<T: Scalar + Cast<f64> + std::fmt::Debug> Case<'_, T> {
    fn check(&self, gpu: &Gpu, is_brief: bool) -> Outcome {
        let [rows, inner, columns] = self.sizes;
        let shapes: &[[usize; 2]] =
            if is_brief { &[[0, 11], [1, 9]] } else { &[[0, 0], [0, 1], [1, 9], [0, 64], [2, 203]] };
        for &[shift, length] in shapes {
            let numbers =
                |list: Vec<f64>| -> Vec<T> { vec![2.0; shift].into_iter().chain(list).map(T::from_f64).collect() };
            let a = numbers((0..length).flat_map(|k| first_operand(self.name, self.sizes, k % KINDS)).collect());
            let b = numbers((0..length * inner * columns).map(|_| fastrand::f64() - 0.5).collect());
            let (mut results, mut valid) =
                (gpu.upload(&numbers(vec![2.0; length * rows * columns + GUARD]))?, vec![true; length]);
            (self.launch)([&gpu.upload(&a)?, &gpu.upload(&b)?], &mut results, [shift, length], &mut valid)?;
            let results = gpu.download(&results)?;
            assert!(results[..shift].iter().chain(&results[results.len() - GUARD..]).all(|&number| number == T::TWO));
            for (k, &is_valid) in valid.iter().enumerate() {
                let part = |numbers: &[T], size: usize| numbers[shift + k * size..][..size].to_vec();
                let (a, b, found) = (part(&a, rows * inner), part(&b, inner * columns), part(&results, rows * columns));
                let title =
                    format!("{} {:?} of {}, item {k} of {length}", self.name, self.sizes, std::any::type_name::<T>());
                let must_fail = !self.name.ends_with("product") && [4, 5].contains(&(k % KINDS));
                if must_fail || !is_valid {
                    assert!(
                        !is_valid && found.iter().all(|number| number.partial_cmp(number).is_none()),
                        "{title} did not fail"
                    );
                    assert!(must_fail || self.is_hard(&a, &b), "{title} failed");
                } else {
                    let expected = (self.on_host)(&a, &b).ok_or(format!("{title} fails on the host"))?;
                    assert!(
                        self.agrees([&a, &b], &found, &expected, k % KINDS),
                        "{title}: {found:?}, not {expected:?}"
                    );
                }
            }
        }
        Ok(())
    }

    /// A random matrix may be singular by chance, or nearly.
    fn is_hard(&self, a: &[T], b: &[T]) -> bool {
        let is_huge = |x: &T| T::from_f64(1e-4) / T::EPSILON < x.abs();
        (self.on_host)(a, b).is_none_or(|x| self.name != "cholesky" && x.iter().any(is_huge))
    }

    fn agrees(&self, [a, b]: [&[T]; 2], found: &[T], expected: &[T], kind: usize) -> bool {
        let ([_, inner, columns], wide) = (self.sizes, |x: T| -> f64 { x.cast() });
        let mut pairs = found.iter().zip(expected).map(|(&found, &expected)| (wide(found), wide(expected))).enumerate();
        if self.name == "tensor_product" || self.name == "product" && !IS_REPRODUCIBLE {
            return pairs.all(|(k, (found, _))| {
                let terms = (0..inner).map(|l| wide(a[k / columns * inner + l]) * wide(b[l * columns + k % columns]));
                let (sum, size) = terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
                let rounding = wide(T::EPSILON) / 2.0 * found.abs().max(wide(T::MIN_POSITIVE));
                (found - sum).abs() <= size * inner as f64 / f64::from(1 << 22) + rounding
            });
        }
        if IS_REPRODUCIBLE {
            return pairs.all(|(_, (found, expected))| found.to_bits() == expected.to_bits());
        }
        // Fusing moves a result by the condition number times epsilon.
        let peak = expected.iter().fold(0.0, |peak, &x| wide(x).abs().max(peak));
        let condition = if kind == 1 { 1e5 } else { 1e3 * peak.max(1.0) };
        pairs.all(|(_, (found, expected))| (found - expected).abs() <= peak * condition * wide(T::EPSILON))
    }
}

pub fn check(gpu: &Gpu, module: &Module, sm: u32, is_brief: bool) -> Outcome {
    fastrand::seed(1);
    let mut cases = 0;
    macro_rules! case {
        ($name:ident $t:ident $n:literal) => { case!($name $t $n $n $n, solve 1) };
        (solve $t:ident $n:literal $k:literal) => { case!(solve $t $n $n $k, solve $k) };
        (product $t:ident $r:literal $k:literal $c:literal) => { case!(product $t $r $k $c, solve 1) };
        (product $t:ident $r:literal $k:literal $c:literal, $($_:tt)*) => {
            case!(@ product $t $r $k $c |a, b, out, valid| module.batched_product(a, b, out), Some(a * b))
        };
        (tensor_product $t:ident $r:literal $k:literal $c:literal, $($_:tt)*) => {
            if sm >= 80 {
                case!(@ tensor_product $t $r $k $c |a, b, out, valid| module.batched_tensor_product(a, b, out), Some(a * b))
            }
        };
        (cholesky $t:ident $r:literal $k:literal $c:literal, $($_:tt)*) => {
            case!(@ cholesky $t $r $k $c |a, b, out, valid| module.batched_cholesky(a, out, valid), a.cholesky().map(|f| f.lower()))
        };
        (inverse $t:ident $r:literal $k:literal $c:literal, $($_:tt)*) => {
            case!(@ inverse $t $r $k $c |a, b, out, valid| module.batched_inverse(a, out, valid), a.lu().map(|f| f.inverse()))
        };
        (solve $t:ident $r:literal $k:literal $_:literal, solve $c:literal) => {
            case!(@ solve $t $r $k $c |a, b, out, valid| module.batched_solve(a, b, out, valid), a.lu().map(|f| f.solve(b)))
        };
        (@ $name:ident $t:ident $r:literal $k:literal $c:literal |$a:ident, $b:ident, $out:ident, $valid:ident| $launch:expr, $host:expr) => {{
            #[allow(unused_variables)]
            let case = Case::<$t> {
                name: stringify!($name),
                sizes: [$r, $k, $c],
                launch: &|[a, b], results, [shift, length], $valid| {
                    let (a, b, mut results) = (a.slice(shift..), b.slice(shift..), results.slice_mut(shift..shift + length * $r * $c));
                    let ($a, $b) = (&gpu.view::<Matrix<$t, $r, $k>>(&a)?, &gpu.view::<Matrix<$t, $k, $c>>(&b)?);
                    let $out = &mut gpu.view_mut::<Matrix<$t, $r, $c>>(&mut results)?;
                    $launch
                },
                on_host: |a, b| {
                    let ($a, $b) = (matrix::<$t, $r, $k>(a), matrix::<$t, $k, $c>(b));
                    $host.map(|result| result.as_slice().to_vec())
                },
            };
            case.check(gpu, is_brief)?;
            cases += 1;
        }};
    }
    macro_rules! each_case {
        ($($name:ident<$t:ident, $($size:literal),+>),* $(,)?) => { $(case!($name $t $($size)+);)* };
    }
    conformance_batched::cases!(each_case);
    println!("{cases} batched operations agree");

    let a = vec![Matrix::<f32, 32, 32>::identity() * 3.0; 5];
    let mut buffer = gpu.stream().clone_htod(&a)?;
    module.batched_product(InPlace, &a, &mut buffer)?;
    assert!(gpu.stream().clone_dtoh(&buffer)? == vec![a[0] * 3.0; 5]);
    assert!(gpu.download(&module.launch_new(conformance_batched::corner::entry(), (&[2.0_f32], a[0]))?)? == [6.0]);
    if !is_brief {
        let length = (1 << 32) / size_of_val(&a[0]) + a.len();
        let mut large = gpu.stream().alloc_zeros::<Matrix<f32, 32, 32>>(length)?;
        gpu.stream().memcpy_htod(&a, &mut large.slice_mut(length - a.len()..))?;
        module.batched_product(InPlace, InPlace, &mut large)?;
        assert!(gpu.download(&large.slice(length - 6..))? == [vec![Matrix::zero()], vec![a[0] * 3.0; 5]].concat());
    }
    Ok(())
}
