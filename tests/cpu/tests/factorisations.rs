//! Sweeps size, scale, condition number and rank. The bounds are those that the manual states.

use behaviour_tests::exact::Format;
use behaviour_tests::{assert_close, bits, largest, random};
use smallmatrix::shape::{Min, Tall};
use smallmatrix::*;

/// Large sizes are slow without optimisation.
const fn trials(size: usize) -> usize {
    match size {
        8..=12 if cfg!(debug_assertions) => 30,
        13.. if cfg!(debug_assertions) => 4,
        _ => 150,
    }
}

/// A product of reflections, so it owes nothing to the code under test.
fn orthogonal<const N: usize>() -> Matrix<f64, N, N> {
    let reflection = |v: Vector<f64, N>| Matrix::<f64, N, N>::identity() - v * v.transpose() * (2.0 / v.dot(v));
    (0..N + fastrand::usize(..2)).map(|_| reflection(random())).product()
}

/// `count` values from 1 down to `1 / condition`: spread out, or repeated at either end.
fn spectrum(count: usize, condition: f64) -> Vec<f64> {
    let style = fastrand::u8(..3);
    let position = |k: usize| match style {
        0 => k as f64 / (count.max(2) - 1) as f64,
        1 => f64::from(k > 0),
        _ => f64::from(k > 0 && k + 1 == count),
    };
    (0..count).map(|k| condition.powf(-position(k))).collect()
}

fn with_values<const R: usize, const C: usize>(
    left: Matrix<f64, R, R>,
    values: &[f64],
    right: Matrix<f64, C, C>,
) -> Matrix<f64, R, C> {
    left * Matrix::<f64, R, C>::from_fn(|i, j| if i == j { values[i] } else { 0.0 }) * right.transpose()
}

/// A power of two from anywhere in the exponent range, less a margin at each end.
fn scale<T: Format>(margin: i64) -> f64 {
    let limit = T::MAX_EXPONENT - margin;
    2.0_f64.powi(match fastrand::u8(..4) {
        0 => 0,
        1 => fastrand::choice([-limit, limit]).unwrap(),
        _ => fastrand::i64(-limit..=limit),
    } as i32)
}

/// The matrix in `T` at some scale, what it exactly stands for at scale 1, and the scale.
fn stored<T: Format, const R: usize, const C: usize>(
    a: Matrix<f64, R, C>,
    margin: i64,
) -> (Matrix<T, R, C>, Matrix<f64, R, C>, f64) {
    let scale = scale::<T>(margin);
    let stored = (a * scale).map(T::from_f64);
    (stored, stored.cast::<f64>() / scale, scale)
}

fn any_rank<T: Format>(count: usize) -> Vec<f64> {
    let (mut values, rank) =
        (spectrum(count, T::EPSILON.value().powf(-1.5 * fastrand::f64())), fastrand::usize(..=2 * count));
    values.iter_mut().skip(rank).for_each(|value| *value = 0.0);
    values
}

#[track_caller]
fn assert_orthonormal<T: Format, const R: usize, const C: usize>(q: Matrix<T, R, C>) {
    assert_close(
        q.cast::<f64>().transpose() * q.cast::<f64>(),
        Matrix::<f64, C, C>::identity(),
        (8 + 2 * R) as f64 * T::EPSILON.value(),
    );
}

fn inverses<T: Format, const N: usize>() {
    let epsilon = T::EPSILON.value();
    for _ in 0..trials(N) {
        let condition = (epsilon * 50.0 * N as f64).powf(-fastrand::f64());
        let margin = 3 + condition.log2() as i64;
        let (a, exact, scale) =
            stored::<T, N, N>(with_values(orthogonal(), &spectrum(N, condition), orthogonal()), margin);
        let x = a.try_inverse().unwrap().cast::<f64>() * scale;
        let bound = |size: f64| (8 + 2 * N) as f64 * epsilon * size;
        assert_close(
            exact * x,
            Matrix::<f64, N, N>::identity(),
            bound(if N <= 4 { 4.0 * x.magnitude() } else { x.magnitude() }),
        );

        let b = (random::<f64, N, 2>() * scale).map(T::from_f64);
        let x = a.solve(b).unwrap().cast::<f64>();
        assert_close(exact * x, b.cast::<f64>() / scale, bound(x.magnitude()));
        let lu = a.lu().unwrap();
        assert_close(
            lu.lower().cast::<f64>() * (lu.upper().cast::<f64>() / scale),
            lu.permutation().cast::<f64>() * exact,
            bound(1.0),
        );

        let q = orthogonal();
        let (a, exact, scale) = stored::<T, N, N>(with_values(q, &spectrum(N, condition), q), margin);
        let cholesky = Matrix::<T, N, N>::from_fn(|i, j| if j > i { T::from_f64(f64::NAN) } else { a[(i, j)] })
            .cholesky()
            .unwrap();
        let (lower, b) = (cholesky.lower().cast::<f64>() / scale.sqrt(), a.column(0));
        assert_close(lower * lower.transpose(), exact, bound(1.0));
        assert_close(exact * cholesky.solve(b).cast::<f64>(), exact.column(0), bound(1.0));
    }
}

/// Powers of two for the rows and the columns, which share the exponent range in some proportion.
fn uneven_scales<T: Format, const N: usize>() -> (Vector<f64, N>, Vector<f64, N>) {
    let whole = T::MAX_EXPONENT as i32 - 16;
    let (rows, columns) = fastrand::choice([(whole / 2, whole / 2), (0, whole), (whole, 0), (12, 12)]).unwrap();
    let powers = |limit: i32| Vector::from_fn(|_, _| 2.0_f64.powi(fastrand::i32(-limit..=limit)));
    (powers(rows), powers(columns))
}

fn scaled<T: Format, const N: usize>(
    a: Matrix<f64, N, N>,
    rows: Vector<f64, N>,
    columns: Vector<f64, N>,
) -> Matrix<T, N, N> {
    Matrix::from_fn(|i, j| T::from_f64(a[(i, j)] * rows[i] * columns[j]))
}

fn scaling_changes_nothing<T: Format, const N: usize>() {
    let (identity, tolerance) = (Matrix::<f64, N, N>::identity(), 4.0 * (8 + 2 * N) as f64 * T::EPSILON.value());
    for trial in 0..trials(N) {
        let keeps = |i: usize, j: usize| {
            [true, i <= j, i.abs_diff(j) <= 1, fastrand::bool(), fastrand::usize(..N) < 2][trial % 5]
        };
        let dominant = Matrix::<f64, N, N>::from_fn(|i, j| match (i == j, keeps(i, j)) {
            (true, _) => 2.0,
            (_, true) => T::from_f64((2.0 * fastrand::f64() - 1.0) / N as f64).value(),
            _ => 0.0,
        });
        let mut order: Vec<usize> = (0..N).collect();
        fastrand::shuffle(&mut order);
        let base = Matrix::<f64, N, N>::from_fn(|i, j| dominant[(order[i], j)]);
        // Newton's iteration needs no pivots, and converges from here since the diagonal dominates.
        let start = Matrix::<f64, N, N>::from_fn(|j, i| if j == order[i] { 0.5 } else { 0.0 });
        let unit = (0..7).fold(start, |x, _| x + x * (identity - base * x));

        let (rows, columns) = uneven_scales::<T, N>();
        let a = scaled::<T, N>(base, rows, columns);
        let x = a.try_inverse().unwrap_or_else(|| panic!("called singular: {a:?}"));
        let error = scaled::<f64, N>(x.cast(), columns, rows) - unit;
        // Unless the matrix is dense or triangular, what is negligible at its actual scale may be less exact.
        let actual = |m| largest(scaled::<f64, N>(m, columns.map(f64::recip), rows.map(f64::recip)));
        assert!(largest(error) <= tolerance || (trial % 5 >= 2 && actual(error) <= tolerance * actual(unit)), "{a:?}");

        let b = random::<T, N, 1>().cast::<f64>();
        let x = a.solve(b.component_mul(rows).map(T::from_f64)).unwrap().cast::<f64>();
        assert_close(x.component_mul(columns), unit * b, tolerance);
        assert!(a.lu().is_some(), "{a:?}");
    }
}

/// The bound on each entry holds wherever a plain elimination in `f64` finds factors that an `f32` can hold.
#[test]
fn lu_keeps_its_bound_at_any_scale() {
    fn check<const N: usize>(trials: usize) {
        for trial in 0..trials {
            let is_sparse = trial % 2 == 0;
            let base =
                Matrix::from_fn(
                    |i, j| if is_sparse && i != j && fastrand::bool() { 0.0 } else { fastrand::f64() - 0.5 },
                );
            let (rows, columns) = uneven_scales::<f32, N>();
            let a = scaled::<f32, N>(base, rows, columns);
            let lu = a.lu().unwrap();
            let [lower, upper, permuted] = [lu.lower(), lu.upper(), lu.permutation() * a].map(Matrix::cast::<f64>);
            let mut plain = permuted;
            for (k, i) in (0..N).flat_map(|k| (k + 1..N).map(move |i| (k, i))) {
                plain[(i, k)] /= plain[(k, k)];
                (k + 1..N).for_each(|j| plain[(i, j)] -= plain[(i, k)] * plain[(k, j)]);
            }
            let bound = lower.map(f64::abs) * upper.map(f64::abs) * (N as f64 * f64::from(f32::EPSILON));
            let holds = (lower * upper - permuted).iter().zip(&bound).all(|(error, bound)| error.abs() <= *bound);
            assert!(holds || plain.iter().any(|&x| x != 0.0 && !(x as f32).is_normal()), "{a:?}");
        }
    }
    fastrand::seed(1);
    check::<2>(2000);
    check::<3>(2000);
    check::<6>(500);
    check::<9>(200);
}

fn singular_is_refused<T: Format, const N: usize>() {
    for trial in 0..4 * trials(N) {
        let (rank, sparse) = (fastrand::usize(N.saturating_sub(3)..N), trial % 2 == 0);
        let integers = || {
            Matrix::<f64, N, N>::from_fn(|_, j| {
                if j < rank && !(sparse && fastrand::bool()) { fastrand::i32(-9..10).into() } else { 0.0 }
            })
        };
        let (singular, (rows, columns)) = (integers() * integers().transpose(), uneven_scales::<T, N>());
        let uneven = scaled::<T, N>(singular, rows, columns);
        let b = Matrix::<T, N, 3>::from_fn(|i, _| T::from_f64(rows[i] * fastrand::f64()));
        assert!(uneven.try_inverse().is_none() && uneven.lu().is_none() && uneven.solve(b).is_none(), "{uneven:?}");
        let (a, ..) = stored::<T, N, N>(singular, 12);
        assert!(
            a.try_inverse().is_none()
                && a.lu().is_none()
                && a.solve(random::<T, N, 3>()).is_none()
                && a.qr().solve(a).is_none(),
            "{a:?}"
        );
    }
    for bad in [f64::NAN, f64::INFINITY] {
        let mut a = Matrix::<T, N, N>::identity();
        a[(N - 1, fastrand::usize(..N))] = T::from_f64(bad);
        assert!(a.try_inverse().is_none() && a.lu().is_none() && a.cholesky().is_none() && a.try_normalize().is_none());
        assert!(Matrix::<T, N, N>::identity().solve(a).is_none() && a.qr().solve(Vector::<T, N>::ones()).is_none());
        assert!(a.symmetric_eigen().values[0].value().is_nan() && a.svd().values[0].value().is_nan());
        assert!(a.polar().orthogonal.iter().chain(&a.polar_rotation().symmetric).all(|entry| entry.value().is_nan()));
    }
    // Regular, but its inverse is too large.
    assert!((Matrix::<T, N, N>::identity() * T::from_f64(T::MIN_POSITIVE.value() / 16.0)).try_inverse().is_none());
}

fn eigen_and_polar<T: Format, const N: usize>() {
    let bound = (8 + 2 * N) as f64 * T::EPSILON.value();
    for _ in 0..trials(N) {
        let (q, shift) =
            (if fastrand::u8(..8) == 0 { Matrix::identity() } else { orthogonal() }, f64::from(fastrand::i8(-1..2)));
        let mut values: Vec<f64> = any_rank::<T>(N)
            .iter()
            .map(|value| (value * f64::from(fastrand::choice([-1, 1]).unwrap()) + shift) / 2.0)
            .collect();
        let (a, exact, scale) = stored::<T, N, N>(with_values(q, &values, q), 4);
        let eigen = a.symmetric_eigen();
        values.sort_by(f64::total_cmp);
        let (found, vectors) = (eigen.values.cast::<f64>() / scale, eigen.vectors.cast::<f64>());
        assert_close(found, Vector::<f64, N>::from_fn(|k, _| values[k]), 2.0 * bound);
        assert_close(with_values(vectors, found.as_slice(), vectors), exact, bound);
        assert_orthonormal(eigen.vectors);

        let (a, exact, scale) = stored::<T, N, N>(with_values(orthogonal(), &any_rank::<T>(N), orthogonal()), 4);
        for polar in [a.polar(), a.polar_rotation()] {
            assert_close(polar.orthogonal.cast::<f64>() * (polar.symmetric.cast::<f64>() / scale), exact, 2.0 * bound);
            assert_eq!(bits(polar.symmetric), bits(polar.symmetric.transpose()));
        }
        assert!((a.polar().symmetric.cast::<f64>() / scale).symmetric_eigen().values[0] >= -bound);
        let svd = a.svd_rotations();
        assert_close(
            with_values(svd.u.cast(), (svd.values.cast::<f64>() / scale).as_slice(), svd.v.cast()),
            exact,
            bound,
        );
        assert!(
            [svd.u, svd.v, a.polar_rotation().orthogonal]
                .iter()
                .all(|factor| factor.cast::<f64>().determinant() > 0.99)
        );
    }
}

fn svd_and_qr<T: Format, const R: usize, const C: usize, const K: usize>()
where
    (): Min<R, C, K>,
{
    let bound = (8 + 2 * R.max(C)) as f64 * T::EPSILON.value();
    for _ in 0..trials(R) {
        let values = any_rank::<T>(K);
        let (a, exact, scale) = stored::<T, R, C>(with_values(orthogonal(), &values, orthogonal()), 4);
        let (svd, qr) = (a.svd(), a.qr());
        let found = svd.values.cast::<f64>() / scale;
        assert!(found.iter().rev().is_sorted() && found[K - 1] >= 0.0);
        assert_close(found, Vector::<f64, K>::from_fn(|k, _| values[k]), 2.0 * bound);
        assert_close(
            svd.u.cast::<f64>() * Matrix::<f64, K, K>::from_diagonal::<K>(found) * svd.v.cast::<f64>().transpose(),
            exact,
            bound,
        );
        assert_close(qr.q().cast::<f64>() * (qr.r().cast::<f64>() / scale), exact, bound);
        assert!((0..K).all(|i| qr.r()[(i, i)].value() >= 0.0 && (0..i).all(|j| qr.r()[(i, j)].value() == 0.0)));
        assert_orthonormal(svd.u);
        assert_orthonormal(svd.v);
        assert_orthonormal(qr.q());
    }
}

fn least_squares<T: Format, const R: usize, const C: usize>()
where
    (): Min<R, C, C> + Tall<R, C>,
{
    for _ in 0..trials(R) {
        let (a, exact, scale) = stored::<T, R, C>(with_values(orthogonal(), &spectrum(C, 10.0), orthogonal()), 8);
        let b = (random::<f64, R, 1>() * scale).map(T::from_f64);
        let residual = exact * a.qr::<C>().solve(b).unwrap().cast::<f64>() - b.cast::<f64>() / scale;
        assert!(largest(exact.transpose() * residual) < 100.0 * T::EPSILON.value());
    }
}

macro_rules! sizes {
    ($($name:ident $size:literal)*) => {$(
        #[test]
        fn $name() {
            fastrand::seed($size);
            sizes!(@ f32 $size);
            sizes!(@ f64 $size);
        }
    )*};
    (@ $float:ident $size:literal) => {
        inverses::<$float, $size>();
        scaling_changes_nothing::<$float, $size>();
        singular_is_refused::<$float, $size>();
        eigen_and_polar::<$float, $size>();
        svd_and_qr::<$float, $size, $size, $size>();
    };
}

sizes!(size_1 1 size_2 2 size_3 3 size_4 4 size_6 6 size_7 7);
// The others add no code of their own, and are slow to optimise.
#[cfg(debug_assertions)]
sizes!(size_5 5 size_8 8 size_9 9 size_10 10 size_11 11 size_12 12);

macro_rules! large_sizes {
    ($($name:ident $float:ident $size:literal)*) => {$(
        #[test]
        fn $name() {
            fastrand::seed($size);
            sizes!(@ $float $size);
        }
    )*};
}

large_sizes!(single_17 f32 17 double_21 f64 21 single_32 f32 32 double_32 f64 32);

#[test]
fn rectangles() {
    fastrand::seed(1);
    svd_and_qr::<f32, 3, 1, _>();
    svd_and_qr::<f32, 2, 3, _>();
    svd_and_qr::<f64, 4, 3, _>();
    svd_and_qr::<f64, 1, 5, _>();
    svd_and_qr::<f32, 5, 12, _>();
    svd_and_qr::<f64, 20, 7, _>();
    least_squares::<f32, 3, 1>();
    least_squares::<f64, 4, 3>();
    least_squares::<f32, 12, 5>();
}

#[test]
fn narrow_floats_go_through_f32() {
    fastrand::seed(1);
    let a = random::<f16, 3, 3>();
    let wide = a.cast::<f32>();
    assert_eq!(
        (a.try_inverse(), a.svd().u, a.qr().r()),
        (wide.try_inverse().map(Matrix::cast), wide.svd().u.cast(), wide.qr().r().cast())
    );
    assert_eq!((matrix![<f16> 1e-5].try_inverse(), matrix![<f16> 1e-3].solve(matrix![<f16> 1e3])), (None, None));
}

#[test]
fn lengths_at_every_scale() {
    for exponent in -149..=124 {
        let unit = 2.0_f64.powi(exponent);
        let v = (vector![3.0, 0.0, -4.0] * unit).cast::<f32>();
        assert_eq!((f64::from(v.magnitude()), v.try_normalize()), (5.0 * unit, Some(vector![0.6, 0.0, -0.8])));
    }
    assert_close(
        vector![f64::MAX, f64::MAX].try_normalize().unwrap(),
        Vector::<f64, 2>::uniform(0.5_f64.sqrt()),
        2e-16,
    );
    assert_eq!(vector![f32::INFINITY, 1.0].magnitude(), f32::INFINITY);
}

#[test]
fn a_row_may_span_the_whole_range() {
    let a = matrix![1e30_f32, 1e-30; 1e30, 2e-30];
    assert_close(
        a.try_inverse().unwrap().component_div(matrix![2e-30, -1e-30; -1e30, 1e30]),
        Matrix2x2::<f32>::ones(),
        1e-6,
    );
    assert_close(a.solve(vector![0.0, 1e-20]).unwrap(), vector![0.0, 1e10], 1e4);
}

#[test]
fn a_sparse_matrix_keeps_what_links_its_scales() {
    // Beside the largest in its row, the first entry of row 1 is out of range. Two entries of the inverse need it.
    let a = matrix![<f32> 1e-30, 0, 0; 1e-30, 1e30, 0; 0, 1e30, 1e-30];
    let (x, expected) = (a.try_inverse().unwrap(), matrix![<f32> 1e30, 0, 0; -1e-30, 1e-30, 0; 1e30, -1e30, 1e30]);
    assert!(x.iter().zip(&expected).all(|(x, expected)| (x - expected).abs() <= 1e-6 * expected.abs()), "{x:?}");
}

fn complex<const N: usize>() {
    type M<const N: usize> = Matrix<Complex<f64>, N, N>;
    for scale in [1.0, 1e-290, 1e290] {
        let (unit, factor) =
            (M::<N>::from_fn(|_, _| Complex::new(fastrand::f64() - 0.5, fastrand::f64() - 0.5)), Complex::from(scale));
        let (a, identity, is_small) = (unit * factor, M::<N>::identity(), |error: M<N>| error.magnitude() < 1e-12);
        assert!(is_small(a.try_inverse().unwrap() * a - identity) && is_small(a.solve(a).unwrap() - identity));
        let (lu, qr) = (a.lu().unwrap(), a.qr());
        assert!(is_small((lu.lower() * lu.upper() - lu.permutation() * a) / factor));
        assert!((unit.lu().unwrap().determinant() - unit.determinant()).l1_norm() < 1e-14);
        assert!(
            is_small((qr.q() * qr.r() - a) / factor)
                && is_small(qr.q().adjoint() * qr.q() - identity)
                && is_small(qr.solve(a).unwrap() - identity)
        );
        let positive = (unit * unit.adjoint() + identity) * factor;
        let cholesky = positive.cholesky().unwrap();
        assert!(
            is_small((cholesky.lower() * cholesky.lower().adjoint() - positive) / factor)
                && is_small(cholesky.inverse() * positive - identity)
        );
        assert!(N == 1 || (a.column(0) * unit.row(0)).try_inverse().is_none());
    }
}

#[test]
fn complex_elements() {
    fastrand::seed(1);
    complex::<1>();
    complex::<3>();
    #[cfg(debug_assertions)] // slow to optimise
    complex::<5>();
}

fn lanes<const N: usize>() {
    fn all<T: Real, const N: usize>(a: Matrix<T, N, N>) -> Vec<T> {
        let ((lu, regular), (cholesky, definite)) = (a.lu_masked(), (a * a.transpose()).cholesky_masked());
        let (svd, eigen, qr) = (a.svd(), a.symmetric_eigen(), a.qr());
        let checked = [
            a.try_inverse_masked(),
            a.solve_masked(a),
            a.try_normalize_masked(),
            (lu.upper(), regular),
            (cholesky.lower(), definite),
            qr.solve_masked(a),
        ];
        let checked = checked.map(|(result, valid)| Matrix::select(valid, result, Matrix::ones()));
        [svd.u, svd.v, eigen.vectors, qr.q(), a.inverse()]
            .iter()
            .chain(&checked)
            .flatten()
            .chain(&svd.values)
            .chain(&eigen.values)
            .copied()
            .collect()
    }
    for _ in 0..20 {
        let (ordinary, v) = (random::<f32, N, N>(), random::<f32, N, 1>());
        let [sparse, other] = [(); 2].map(|()| {
            let (rows, columns) = uneven_scales::<f32, N>();
            scaled(
                Matrix::from_fn(|i, j| if i == j || fastrand::bool() { fastrand::f64() } else { 0.0 }),
                rows,
                columns,
            )
        });
        let mut inputs = [
            ordinary,
            v * v.transpose(),
            ordinary * 1e-30,
            Matrix::uniform(f32::NAN),
            Matrix::identity(),
            sparse,
            other,
        ];
        fastrand::shuffle(&mut inputs);
        let together = all::<_, N>(Matrix::from_fn(|i, j| Array::new(inputs.map(|input| input[(i, j)]))));
        for (lane, input) in inputs.into_iter().enumerate() {
            assert!(
                together
                    .iter()
                    .zip(all(input))
                    .all(|(lanes, alone)| bits(matrix![lanes[lane]]) == bits(matrix![alone])),
                "{input}"
            );
        }
    }
}

#[test]
fn a_lane_gives_the_scalar_bits_whatever_its_neighbours() {
    fastrand::seed(1);
    lanes::<2>();
    lanes::<3>();
    #[cfg(debug_assertions)] // slow to optimise
    lanes::<5>();
}
