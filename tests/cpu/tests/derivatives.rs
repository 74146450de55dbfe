//! Dual numbers against central differences, at the points where people linearise.

use behaviour_tests::dual::Dual;
use behaviour_tests::random;
use smallmatrix::*;

const STEP: f64 = 1e-5;

#[track_caller]
fn compare(what: &str, dual: Vec<Dual>, [below, at, above]: [Vec<f64>; 3]) {
    for (k, Dual(value, slope)) in dual.into_iter().enumerate() {
        let expected = (above[k] - below[k]) / (2.0 * STEP);
        assert!((value - at[k]).abs() <= 1e-11 * (1.0 + at[k].abs()), "{what}: value {k} is {value}, not {}", at[k]);
        assert!(
            (slope - expected).abs() <= 2e-6 * (1.0 + expected.abs()),
            "{what}: slope {k} is {slope}, not {expected}"
        );
    }
}

/// Moves from each point in a few random directions, and along each entry alone.
macro_rules! agrees {
    ($points:expr, |$a:ident: [$r:tt, $c:tt]| $($value:expr),+) => {$({
        fn at<T: Scalar>($a: Matrix<T, $r, $c>) -> Vec<T> {
            $value.into_iter().collect()
        }
        fastrand::seed(1);
        for point in $points {
            let point: Matrix<f64, $r, $c> = point;
            let entries = (0..$r * $c).map(|k| Matrix::from_fn(|i, j| f64::from(i * $c + j == k)));
            for direction in entries.chain([random(), random()]) {
                let dual = at(Matrix::from_fn(|i, j| Dual(point[(i, j)], direction[(i, j)])));
                let what = format!("{} at {point:?} along {direction:?}", stringify!($value));
                compare(&what, dual, [-STEP, 0.0, STEP].map(|t| at(point + direction * t)));
            }
        }
    })+};
}

fn diagonal<const R: usize, const C: usize>(entry: impl Fn(f64) -> f64) -> Matrix<f64, R, C> {
    Matrix::from_fn(|i, j| if i == j { entry(i as f64) } else { 0.0 })
}

fn turn<const N: usize>() -> Matrix<f64, N, N>
where
    (): shape::Min<N, N, N>,
{
    random::<f64, N, N>().qr().q()
}

/// Full rank, with singular values that differ.
fn distinct<const R: usize, const C: usize>() -> Vec<Matrix<f64, R, C>> {
    let base = diagonal::<R, C>(|k| 4.0 - 0.6 * k);
    let above = Matrix::from_fn(|i, j| if i < j { 0.25 } else { 0.0 });
    let below = Matrix::from_fn(|i, j| if i > j { 0.25 } else { 0.0 });
    let shifted = Matrix::from_fn(|i, j| base[((i + 1) % R, j)]);
    vec![base, diagonal(|k| -1.0 - k), base + above, base + below, shifted, base + random() * 0.1]
}

/// Also those with equal singular values.
fn regular<const N: usize>() -> Vec<Matrix<f64, N, N>>
where
    (): shape::Min<N, N, N>,
{
    let cycle = Matrix::from_fn(|i, j| f64::from((i + 1) % N == j));
    [distinct(), vec![Matrix::identity(), turn(), cycle, diagonal(|k| if k < 2.0 { 2.0 } else { 1.0 })]].concat()
}

fn singular<const N: usize>() -> Vec<Matrix<f64, N, N>> {
    let shift = Matrix::from_fn(|i, j| f64::from(i + 1 == j));
    let dependent = Matrix::from_fn(|i, j| if i.max(1) == j { 2.0 } else { f64::from(j == 0) });
    vec![Matrix::zero(), Matrix::ones(), shift, dependent, diagonal(|k| k), diagonal(|k| (k - 1.0).abs())]
}

/// Takes out the freedom in each column's sign.
fn projectors<T: Scalar, const R: usize, const C: usize, const K: usize>(
    u: Matrix<T, R, K>,
    v: Matrix<T, C, K>,
) -> Vec<T> {
    (0..K).flat_map(|k| u.column(k) * v.column(k).transpose()).collect()
}

macro_rules! square {
    ($($name:ident $n:tt)*) => {$(
        #[test]
        fn $name() {
            fastrand::seed(1);
            agrees!([regular(), singular()].concat(), |a: [$n, $n]| [a.determinant()], a * a, [a.norm_squared()]);
            agrees!(regular(), |a: [$n, $n]| a.inverse(), a.try_inverse().unwrap(), a.inverse_with(a.determinant()),
                a.solve(Vector::<T, $n>::ones()).unwrap(), a.lu().unwrap().inverse(), [a.lu().unwrap().determinant()],
                a.lu().unwrap().solve(a.column(0)), a.qr().q(), a.qr().r(), a.qr().solve(Vector::<T, $n>::ones()).unwrap(),
                a.polar().orthogonal, a.polar().symmetric, [a.svd().values.sum()], [a.symmetric_eigen().values.sum()],
                (a * a.transpose()).cholesky().unwrap().lower(), (a * a.transpose()).cholesky().unwrap().inverse(),
                [a.magnitude()], a.try_normalize().unwrap());
            let unmirrored = regular::<$n>().into_iter().filter(|a| a.determinant() > 0.0);
            let flat = diagonal(|k| $n as f64 - 1.0 - k);
            agrees!(unmirrored.clone().chain(distinct()).chain([flat]), |a: [$n, $n]| a.polar_rotation().orthogonal,
                a.polar_rotation().symmetric);
            agrees!(distinct().into_iter().chain([flat]), |a: [$n, $n]| a.svd_rotations().values);
            agrees!(distinct().into_iter().take(4), |a: [$n, $n]| a.symmetric_eigen().values,
                projectors(a.symmetric_eigen().vectors, a.symmetric_eigen().vectors), a.lu().unwrap().upper());
            agrees!(distinct(), |a: [$n, $n]| a.svd().values, projectors(a.svd().u, a.svd().v));
        }
    )*};
}

square!(two 2 three 3 four 4 five 5);

#[test]
fn rectangles() {
    fastrand::seed(1);
    agrees!(distinct(), |a: [4, 2]| a.qr().q(), a.qr().r(), a.qr().solve(vector![<T> 1, 2, 3, 4]).unwrap(),
        a.svd().values, projectors(a.svd().u, a.svd().v));
    agrees!(distinct(), |a: [3, 5]| a.pseudo_inverse(), a.qr().q(), a.qr().r(), a.svd().values, projectors(a.svd().u, a.svd().v));
}

#[test]
fn badly_scaled_systems() {
    fastrand::seed(1);
    agrees!(regular(), |a: [3, 3]| {
        let scales = Matrix3x3::from_diagonal(vector![<T> 1e30, 1, 1e-30]);
        let inverse = (scales * a * scales).try_inverse().unwrap();
        (scales * inverse * scales).hcat::<1, 4>((scales * a).solve(scales.diagonal()).unwrap())
    });
}

#[test]
fn rotations() {
    let points = [vector![0.0, 0.0, 0.0], vector![1e-9, 0.0, 0.0], vector![0.0, 1e-4, 0.0], vector![0.3, -0.2, 0.5]];
    fn turned<T: Scalar>(v: Vector<T, 3>) -> Quaternion<T> {
        Quaternion::new(v[0], v[1], v[2], T::ONE).try_normalize().unwrap()
    }
    agrees!(points, |v: [3, 1]| Quaternion::identity().slerp(turned(v), T::from_f64(0.3)).to_array(),
        turned(v).slerp(turned(v + v), T::TWO + v[0]).to_array(), turned(v).inverse().to_array(),
        turned(v).slerp(-turned(v), v[1]).to_array(), turned(v).rotate(vector![<T> 1, 0, 2]),
        Quaternion::from_rotation_matrix(turned(v).to_rotation_matrix()).to_array(), [turned(v).magnitude()],
        Quaternion::rotation_about(v[0], vector![v[1], v[2], 1]).to_array(), Matrix2x2::rotation(v[0]),
        Matrix3x3::rotation_about(v[0], vector![v[1], v[2], 1]), Matrix4x4::reflection(vector![v[0], 1, v[2]]),
        Matrix3x3::rotation_x(v[0]) * Matrix3x3::rotation_y(v[1]) * Matrix3x3::rotation_z(v[2]),
        v.cross(vector![<T> 0, 0, 1]), Matrix4x4::translation(v),
        Matrix4x4::perspective(T::ONE + v[0], T::from_f64(9.0) + v[1], T::ONE + v[2], T::ONE),
        [functional::multiply_add(v[0], v[1], v[2]), functional::magnitude_squared(v[0])]);
}

#[test]
fn complex_factors() {
    fastrand::seed(1);
    fn parts<T: Copy, const R: usize, const C: usize>(m: Matrix<Complex<T>, R, C>) -> Vec<T> {
        m.into_iter().flat_map(|z| [z.re, z.im]).collect()
    }
    macro_rules! each {
        ($(|$a:ident| $value:expr),*) => {$(
            for point in regular::<3>() {
                let direction = Matrix3x3::from_fn(|_, _| Complex::new(fastrand::f64(), fastrand::f64()));
                let $a = Matrix3x3::from_fn(|i, j| {
                    Complex::new(Dual(point[(i, j)], direction[(i, j)].re), Dual(0.0, direction[(i, j)].im))
                });
                let dual = parts($value);
                let at = |t: f64| {
                    let $a = point.map(Complex::from) + direction * Complex::from(t);
                    parts($value)
                };
                compare(stringify!($value), dual, [-STEP, 0.0, STEP].map(at));
            }
        )*};
    }
    each!(|a| a.qr().q(), |a| a.qr().r(), |a| a.try_inverse().unwrap(), |a| (a * a.adjoint())
        .cholesky()
        .unwrap()
        .lower());
}

/// A dual number of dual numbers has the second derivative, which a difference of first ones checks.
#[test]
fn second_derivatives() {
    fastrand::seed(1);
    macro_rules! each {
        ($points:expr, $(|$a:ident| $value:expr),*) => {$(
            for point in $points {
                let (point, direction): (Matrix<f64, 5, 5>, Matrix<f64, 5, 5>) = (point, random());
                let $a = Matrix::<_, 5, 5>::from_fn(|i, j| Dual(Dual(point[(i, j)], direction[(i, j)]), Dual(direction[(i, j)], 0.0)));
                let twice = $value.into_iter().map(|Dual(_, slope)| slope).collect();
                let slopes = |t: f64| {
                    let $a = Matrix::<_, 5, 5>::from_fn(|i, j| Dual(point[(i, j)] + t * direction[(i, j)], direction[(i, j)]));
                    $value.into_iter().map(|Dual(_, slope)| slope).collect()
                };
                compare(stringify!($value), twice, [-STEP, 0.0, STEP].map(slopes));
            }
        )*};
    }
    each!(regular(), |a| a.polar().orthogonal, |a| a.qr().r());
    each!(distinct().into_iter().take(4), |a| a.svd().values, |a| a.symmetric_eigen().values);
    each!(singular().into_iter().chain([diagonal(|k| (k - 1.0).max(0.0))]), |a| [a.determinant()]);
}
