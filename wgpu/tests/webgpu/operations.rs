//! The cases of the conformance program, within the bounds of the manual.

use crate::tape::Tape;
use crate::{GPU, algebra::*, edges::edges};
use smallmatrix::batch::Device;
use smallmatrix::{Cast, Matrix, Matrix3x3, Real, Vector, kernel, math, vector};
use std::array::from_fn;

const READS: usize = 160;
const WRITES: usize = 256;

/// A result may be 64 times as far from the host's as that moves when the input moves by a few units in the last place.
fn compare<T: Real + Cast<f64>>(host: fn([T; READS]) -> [T; WRITES], run: impl Fn(&[[T; READS]], &mut [[T; WRITES]])) {
    fastrand::seed(1);
    let input = Vec::from_iter((0..200).map(|_| from_fn(|_| T::from_f64(4.0 * fastrand::f64() - 2.0))));
    let (mut found, epsilon): (_, f64) = (vec![[T::ZERO; WRITES]; input.len()], T::EPSILON.cast());
    run(&input, &mut found);
    for (item, (&input, found)) in input.iter().zip(found).enumerate() {
        let moved = |units: f64| {
            host(input.map(|x| x * T::from_f64(1.0 + units * epsilon * (fastrand::f64() - 0.5)))).map(Cast::<f64>::cast)
        };
        let (expected, near) = (moved(0.0), [8.0; 8].map(moved));
        for (k, (expected, found)) in expected.into_iter().zip(found.map(Cast::<f64>::cast)).enumerate() {
            let spread =
                near.iter().map(|near| (near[k] - expected).abs()).fold(epsilon * (1.0 + expected.abs()), f64::max);
            let agrees =
                (found - expected).abs() <= 64.0 * spread || found == expected || found.is_nan() && expected.is_nan();
            assert!(agrees, "result {k} of item {item} is {found}, not {expected} within {spread}");
        }
    }
}

macro_rules! cases {
    ($($name:ident for [$($number:ident)*] $function:expr;)*) => {$(
        #[test]
        fn $name() {
            #[kernel]
            fn case<T: Real>(input: [T; READS]) -> [T; WRITES] {
                let mut tape = Tape { input: input.into(), output: Vec::new() };
                $function(&mut tape);
                assert!(tape.output.len() <= WRITES);
                from_fn(|k| tape.output.get(k).copied().unwrap_or(T::ZERO))
            }
            $(compare::<$number>(case, |input, found| GPU.run(case::entry(), (input,), found).unwrap());)*
        }
    )*};
}

/// Without the derivative of a rotation that rounding picks among many.
fn unique_edges<T: Real>(tape: &mut Tape<T>) {
    edges(tape);
    tape.output[39..48].fill(T::ZERO);
}

cases! {
    elementary_functions for [f32 f64] elementary::<T>;
    dense2 for [f32] dense::<T, T, 2>;
    dense4 for [f32 f64] dense::<T, T, 4>;
    dense6 for [f32] dense::<T, T, 6>;
    transforms for [f32 f64] geometry::<T>;
    cameras for [f32] everyday::<T>;
    solvers2 for [f32] solvers::<T, T, 2>;
    solvers3 for [f32 f64] solvers::<T, T, 3>;
    solvers4 for [f32] solvers::<T, T, 4>;
    many_sides6 for [f32] many_sides::<T, 6>;
    spectra2 for [f32] spectra::<T, 2>;
    spectra3 for [f32 f64] spectra::<T, 3>;
    spectra4 for [f32] spectra::<T, 4>;
    control3 for [f32] control::<T, 3>;
    gradients for [f32] derivatives::<T>;
    gradients_at_edges for [f32] unique_edges::<T>;
    filter_and_splat for [f32] formulas::<T>;
}

#[test]
fn checked_calls_report_bad_input() {
    #[kernel]
    fn reports<T: Real>(m: Matrix3x3<T>) -> [T; 5] {
        let flags = [
            m.try_inverse_masked().1,
            m.solve_masked(vector![T::ONE, T::ZERO, T::ZERO]).1,
            m.lu_masked().1,
            m.cholesky_masked().1,
            m.column(0).try_normalize_masked().1,
        ];
        flags.map(|flag| T::select(flag, T::ONE, T::ZERO))
    }
    let with = |k: usize, x: f32| Matrix3x3::from_fn(|i, j| if 3 * i + j == k { x } else { f32::from(i == j) });
    let mut input = vec![
        Matrix::zero(),
        Matrix::ones(),
        Matrix::identity(),
        -Matrix::identity(),
        Matrix::identity() * 1e30,
        Matrix::identity() * 1e-30,
    ];
    input.extend((0..9).flat_map(|k| [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0].map(|x| with(k, x))));
    input.push(Matrix::from_fn(|i, j| (3 * i + j + 1) as f32));
    let mut found = vec![[2.0; 5]; input.len()];
    GPU.run(reports::entry(), (&input,), &mut found).unwrap();
    assert_eq!(found[..3], [[0.0; 5], [0.0, 0.0, 0.0, 0.0, 1.0], [1.0; 5]]);
    let wrong = Vec::from_iter(input.into_iter().zip(found).filter(|&(m, found)| found != reports(m)));
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn badly_scaled_systems_take_the_careful_path_in_a_short_text() {
    #[kernel]
    fn solved<T: Real>(a: Matrix<T, 4, 4>, b: Matrix<T, 4, 2>) -> (Matrix<T, 4, 2>, Matrix<T, 4, 2>) {
        let ((x, is_solved), (inverse, is_inverted)) = (a.solve_masked(b), a.try_inverse_masked());
        (Matrix::select(is_solved, x, Matrix::zero()), Matrix::select(is_inverted, inverse * b, Matrix::zero()))
    }
    assert!(smallmatrix::wgsl::function(solved::entry::<f32>()).unwrap().lines().count() < 7000);
    fastrand::seed(1);
    let (mut a, mut b, mut units) = (Vec::new(), Vec::new(), Vec::new());
    let x = Matrix::<f32, 4, 2>::from_fn(|i, j| (1 + i + 4 * j) as f32);
    for _ in 0..200 {
        let ([rows, columns], shift) =
            ([(); 2].map(|()| [(); 4].map(|()| 2_f32.powi(fastrand::i32(-45..45)))), fastrand::usize(..4));
        let plain =
            Matrix::<f32, 4, 4>::from_fn(|i, j| if (i + shift) % 4 == j { 5.0 } else { fastrand::i8(-1..2).into() });
        a.push(Matrix::from_fn(|i, j| plain[(i, j)] * rows[i] * columns[j]));
        b.push(Matrix::from_fn(|i, j| (plain * x)[(i, j)] * rows[i]));
        units.push(columns);
    }
    let mut found = vec![(x, x); a.len()];
    GPU.run(solved::entry(), (&a, &b), &mut found).unwrap();
    for (item, ((solution, product), columns)) in found.into_iter().zip(units).enumerate() {
        let error = |found: Matrix<f32, 4, 2>| (Matrix::from_fn(|i, j| found[(i, j)] * columns[i]) - x).magnitude();
        assert!(error(solution) < 1e-4 && error(product) < 1e-3, "{item}: {solution} {product}");
    }
}

#[test]
fn elementary_functions_hold_over_their_whole_range() {
    #[kernel]
    fn functions<T: Real>(x: T) -> Vector<T, 10> {
        vector![
            x.sin_cos().0,
            math::exp(x),
            math::ln(x),
            math::tanh(x),
            math::atan2(x, T::ONE),
            x.cbrt(),
            x.hypot(T::ONE),
            x.sqrt(),
            vector![x, x, -x].magnitude(),
            Matrix::new([[x, x], [-x, x]]).svd().values[1]
        ]
    }
    let sizes = (-120..120).map(|power| 1.37 * 2_f32.powi(power)).chain([0.0, 1.0, f32::INFINITY, f32::NAN]);
    let input = Vec::from_iter(sizes.flat_map(|x| [x, -x]));
    let mut found = vec![Vector::zero(); input.len()];
    GPU.run(functions::entry(), (&input,), &mut found).unwrap();
    let mut wrong = Vec::new();
    for (x, found) in input.into_iter().map(f64::from).zip(found) {
        for (k, exact) in [
            x.sin(),
            x.exp(),
            x.ln(),
            x.tanh(),
            x.atan(),
            x.cbrt(),
            x.hypot(1.0),
            x.sqrt(),
            x.abs() * 3_f64.sqrt(),
            x.abs() * 2_f64.sqrt() + 0.0 * x,
        ]
        .into_iter()
        .enumerate()
        {
            let (found, exact) = (found[k], exact as f32);
            let agrees = found == exact
                || found.is_nan() && exact.is_nan()
                || (found - exact).abs() <= 1e-6 * exact.abs().min(f32::MAX) + f32::MIN_POSITIVE;
            wrong.extend((!agrees).then(|| format!("function {k} of {x:.3e} is {found:e}, not {exact:e}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}
