//! Sizes from 7 to 32: every vector level, lanes and the generic code give one set of bits.

use behaviour_tests::{bits, random};
use smallmatrix::batch::Level;
use smallmatrix::shape::Min;
use smallmatrix::*;
use std::sync::Mutex;

/// Everything that has a kernel. An invalid result has no stated value, and counts as zero.
fn results<T: Real, const N: usize>(a: Matrix<T, N, N>, b: Matrix<T, N, 5>) -> Vec<(&'static str, Vec<T>)> {
    fn checked<T: Real, const R: usize, const C: usize>((m, valid): (Matrix<T, R, C>, T::Mask)) -> Matrix<T, R, C> {
        Matrix::select(valid, m, Matrix::zero())
    }
    let ((cholesky, is_positive), (lu, is_regular)) = ((a * a.transpose()).cholesky_masked(), a.lu_masked());
    // Its pivots are too small to have reciprocals.
    let (tiny, is_tiny_positive) = (a * a.transpose() * (T::MIN_POSITIVE * T::from_f64(0.25))).cholesky_masked();
    let (qr, eigen, svd) = (a.qr::<N>(), a.symmetric_eigen(), a.svd_rotations());
    macro_rules! named {
        ($($result:expr),*) => { vec![$((stringify!($result), $result.into_iter().collect())),*] };
    }
    named!(
        a * b,
        b.transpose() * a,
        a * b.column(0),
        a * b.slice_at::<N, 3>(0, 0),
        a.solve_lower(b),
        a.solve_upper(a),
        checked((cholesky.lower(), is_positive)),
        checked((cholesky.solve(b), is_positive)),
        checked((tiny.lower(), is_tiny_positive)),
        checked((lu.upper(), is_regular)),
        checked((lu.solve(b), is_regular)),
        [a.determinant()],
        a.inverse(),
        checked(a.try_inverse_masked()),
        checked(a.solve_masked(b)),
        checked(a.solve_masked(b.column(1))),
        qr.q(),
        qr.r(),
        checked(qr.solve_masked(b)),
        eigen.values,
        eigen.vectors,
        svd.u,
        svd.values,
        svd.v
    )
}

fn one_set_of_bits<T: Scalar + Cast<f64>, const N: usize>()
where
    (): Min<N, N, N>,
{
    // The limit is for the whole process.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(|failed| failed.into_inner());
    fastrand::seed(N as u64);
    for trial in 0..7 {
        let entry = |i: usize, j: usize| match trial {
            1 if i != j && fastrand::bool() => [0.0, -0.0][fastrand::usize(..2)],
            2 => (fastrand::f64() - 0.5) * 2_f64.powi(3 * i as i32 - 2 * j as i32),
            3 => f64::from(fastrand::i8(-2..3)) * f64::from(j > 1),
            4 if i > j => 0.0,
            // Only the last row is out of balance.
            5 if i == N - 1 => (fastrand::f64() - 0.5) / 64.0,
            _ => fastrand::f64() - 0.5,
        };
        let (a, b) = (Matrix::<f64, N, N>::from_fn(entry).map(T::from_f64), random::<T, N, 5>());
        let lanes = results(a.map(|x| Array::new([T::from_f64(fastrand::f64()), x])), b.map(Array::uniform));
        for level in Level::available() {
            level.set_limit();
            for ((name, single), (_, lanes)) in results(a, b).into_iter().zip(&lanes) {
                let differs = single.iter().zip(lanes).position(|(&x, y)| bits(matrix![x]) != bits(matrix![y[1]]));
                assert_eq!(differs, None, "{name} at {N}, {level:?}, trial {trial}");
            }
        }
    }
}

macro_rules! sizes {
    ($($name:ident $float:ident $size:literal)*) => {$(
        #[test]
        fn $name() {
            one_set_of_bits::<$float, $size>();
        }
    )*};
}

sizes!(single_7 f32 7 double_9 f64 9 single_13 f32 13 single_19 f32 19 double_26 f64 26 single_32 f32 32);

fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

type Largest<T = f64> = Matrix<T, 32, 32>;

#[test]
fn a_filter_of_the_largest_size_fits_a_thread() {
    fn step(f: Largest, p: Largest, h: Largest, q: Largest) -> Largest {
        let p = f * p * f.transpose() + q;
        let s = h * p * h.transpose() + q;
        let k = p * h.transpose() * s.try_inverse().unwrap();
        let a = Largest::identity() - k * h;
        let p = a * p * a.transpose() + k * q * k.transpose();
        (p + p.transpose()) * 0.5
    }
    on_a_small_stack(|| {
        let one = Largest::identity();
        behaviour_tests::assert_close(step(one, one, one, one), one * (2.0 / 3.0), 1e-15);
        assert!(Largest::<f64>::ones().try_inverse().is_none() && Largest::<f64>::ones().solve(one).is_none());
        assert_eq!(results(one, Matrix::ones()).len(), 24);
        assert_eq!((one.polar().orthogonal, one.pseudo_inverse(), (one * 0.0).exponential()), (one, one, one));
    });
}

#[test]
fn kernels_of_the_largest_size_fit_a_thread() {
    #[kernel]
    fn nuclear<T: Real>(a: Largest<T>) -> T {
        a.svd().values.sum() + a.try_inverse_masked().0.trace()
    }
    #[kernel]
    fn from_one_number<T: Real>(x: T) -> T {
        (Largest::<T>::identity() * x).try_inverse_masked().0.trace()
    }
    on_a_small_stack(|| {
        let mut out = [0.0; 8];
        nuclear::map(&vec![Largest::identity(); 8], &mut out).unwrap();
        assert_eq!(out, [64.0; 8]);
        from_one_number::update(&mut out).unwrap();
        assert_eq!(out, [0.5; 8]);
    });
}

/// Whole numbers tie for the pivot at most steps.
#[test]
fn the_first_of_equal_pivots_is_taken() {
    fastrand::seed(1);
    for _ in 0..50 {
        let a = Matrix::<f64, 9, 9>::from_fn(|_, _| [-1.0, 0.0, 1.0][fastrand::usize(..3)]);
        let (Some(lu), mut rows, mut order) = (a.lu(), a.to_array(), Matrix::<f64, 9, 9>::identity().to_array()) else {
            continue;
        };
        for k in 0..9 {
            let pivot = (k..9).fold(k, |best, i| if rows[i][k].abs() > rows[best][k].abs() { i } else { best });
            rows.swap(k, pivot);
            order.swap(k, pivot);
            for i in k + 1..9 {
                let factor = rows[i][k] / rows[k][k];
                rows[i] = std::array::from_fn(|j| matrix![rows[i][j], -factor].dot(matrix![1.0, rows[k][j]]));
            }
        }
        assert_eq!(lu.permutation(), Matrix::new(order));
        assert!((lu.determinant() - a.map(|x| x as i64).determinant() as f64).abs() < 1e-9);
    }
}

#[test]
fn a_nan_reaches_only_the_columns_of_q_from_its_own_on() {
    let clean = random::<f32, 9, 9>();
    let mut spoilt = clean;
    spoilt[(7, 5)] = f32::NAN;
    let (expected, found) = (clean.qr::<9>().q(), spoilt.qr::<9>().q());
    assert_eq!(found.slice::<0, 0, 9, 5>(), expected.slice::<0, 0, 9, 5>());
    assert!(found[(7, 5)].is_nan());
}

#[test]
fn a_nan_anywhere_reaches_the_determinant_and_the_inverse() {
    fn check<const N: usize>() {
        fastrand::seed(3);
        for place in 0..N * N {
            let mut a = Matrix::<f32, N, N>::from_fn(|_, _| fastrand::f32() - 0.5);
            a[place] = f32::NAN;
            assert!(a.determinant().is_nan() && a.inverse().into_iter().any(f32::is_nan), "{N}x{N}, at {place}");
        }
    }
    check::<8>();
    check::<9>();
}
