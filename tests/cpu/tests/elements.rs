//! Functors on the compound types, quaternions as rotations, and users' own elements.

use behaviour_tests::dual::Dual;
use behaviour_tests::rational::Rational;
use behaviour_tests::{assert_close, random};
use smallmatrix::functional::*;
use smallmatrix::*;
use std::f64::consts::PI;

#[test]
fn functors_infer_their_types() {
    assert_eq!(
        (plus(1, 2), multiply_add(2.0_f32, 3.0, 4.0).to_bits(), minimum(0.5, 2.0)),
        (3, 10.0_f32.to_bits(), 0.5)
    );
    assert_eq!([1, 2, 3].into_iter().fold(0, plus), 6);
    assert_eq!([-1.5, 2.0].map(absolute_value), [1.5, 2.0]);
    let a = Array::new([1, -2, 3]);
    assert_eq!(
        [minus(10, a), divides(a * 4, 2), maximum(a, 0), 2 * -a],
        [[9, 12, 7], [2, -4, 6], [1, 0, 3], [-2, 4, -6]].map(Array::new)
    );
    assert_eq!((multiply_add_relu0(a, 2, a), less(a, 1)), (Array::new([3, 0, 9]), Array::new([false, true, false])));
}

#[test]
fn wider_outputs() {
    let big = f16::from_f32(1000.0);
    assert_eq!(
        (square_as::<f32>(big), square_difference_as::<i32>(3_u8, 250_u8), square_difference(3, 10)),
        (1e6, 61_009, 49)
    );
    assert_eq!((multiply_add(big, big, 1.0_f32), multiply_add_as(100_i8, 100_i8, 1_i32)), (1_000_001.0, 10_001));
    let (z, q) = (Complex::new(big, big), Quaternion::new(1.0, 2.0, 3.0, 4.0));
    assert_eq!((magnitude_squared_as::<f32>(z), magnitude_squared_difference_as::<f64>(z, -z)), (2e6, 8e6));
    assert_eq!(
        (magnitude_squared(q), magnitude_squared_difference(q, Quaternion::new(0.0, 0.0, 0.0, 1.0))),
        (30.0, 23.0)
    );
    assert_eq!(conjugate(Array::new([q]))[0], Quaternion::new(-1.0, -2.0, -3.0, 4.0));
}

#[test]
fn complex_and_quaternion_multiply_adds() {
    let (a, b, c) = (Complex::new(1.0, 2.0), Complex::new(3.0, -4.0), Complex::new(0.5, 0.25));
    assert_eq!(
        [multiply_add(a, b, c), multiply_add(a, 2.0, c), multiply_add(3.0, b, c)],
        [(11.5, 2.25), (2.5, 4.25), (9.5, -11.75)].map(|(re, im)| Complex::new(re, im))
    );
    assert_eq!(divides(Complex::new(1e300, 1e300), Complex::new(0.0, 1e300)), Complex::new(1.0, -1.0));
    let (p, q) = (Quaternion::new(2.0, 3.0, 4.0, 1.0), Quaternion::new(6.0, 7.0, 8.0, 5.0));
    assert_eq!((p * q, q * p), (Quaternion::new(12.0, 30.0, 24.0, -60.0), Quaternion::new(20.0, 14.0, 32.0, -60.0)));
    assert_eq!((multiply_add(p, q, p), p * q / q, 2.0 * p), (p * q + p, p, p + p));
}

#[test]
fn logic_and_bits() {
    assert_eq!([logical_and(2, 0), logical_and(2, -1), logical_or(0, 5), logical_not(7)], [0, 1, 1, 0]);
    assert_eq!((logical_and(f32::NAN, 1.0), logical_or(-0.0, 0.0), logical_not(false)), (1.0, 0.0, true));
    assert_eq!(
        [bit_and(12, 10), bit_or(12, 10), bit_xor(12, 10), bit_not(12), and_add(12, 10, 1), xor_add(12, 10, 1)],
        [8, 14, 6, -13, 9, 7]
    );
    let (a, b) = (BitArray::<11, 2>::from_fn(|k| k % 2 == 0), BitArray::<11, 2>::from_fn(|k| k % 3 == 0));
    assert_eq!(
        [bit_and(a, b), bit_or(a, b), bit_xor(a, b), bit_not(a)].map(|bits| u16::from_le_bytes(bits.to_bytes())),
        [0x041, 0x75d, 0x71c, 0x2aa]
    );
    assert_eq!((a.get(10), a.get(11), size_of_val(&a)), (Some(true), None, 2));
}

fn assert_same_rotation(a: Quaternion<f64>, b: Quaternion<f64>, tolerance: f64) {
    assert!((a - b).magnitude().min((a + b).magnitude()) <= tolerance, "{a} and {b}");
}

#[test]
fn quaternions_agree_with_matrices() {
    fastrand::seed(1);
    for angle in [0.0, 1e-9, 0.5, 2.0, PI - 1e-9, PI, 5.0] {
        for _ in 0..50 {
            let (axis, v) = (random::<f64, 3, 1>(), random());
            let (q, m) = (Quaternion::rotation_about(angle, axis), Matrix3x3::rotation_about(angle, axis));
            assert_close(q.to_rotation_matrix(), m, 2e-15);
            assert_close(q.rotate(v), m * v, 3e-15);
            assert_close((q * q.conjugate() * q.inverse()).rotate(m * v), v, 1e-14);
            assert_same_rotation(Quaternion::from_rotation_matrix(m), q, 1e-15);
            let noisy = m + random::<f64, 3, 3>() * 1e-4;
            assert_close(Quaternion::from_rotation_matrix(noisy).to_rotation_matrix(), noisy.polar().orthogonal, 1e-7);
        }
    }
}

#[test]
fn slerp_turns_at_constant_speed() {
    fastrand::seed(1);
    for angle in [0.0, 1e-12, 1e-4, 1.0, PI - 1e-9] {
        let (start, axis) = (Quaternion::rotation_about(1.0, random()), random());
        let at = |t: f64| Quaternion::rotation_about(angle * t, axis) * start;
        for t in [0.0, 0.3, 1.0, -2.0] {
            assert_same_rotation(start.slerp(at(1.0), t), at(t), 1e-14);
            assert_same_rotation(start.slerp(-at(1.0), t), at(t), 1e-14);
        }
    }
}

#[test]
fn every_element_takes_literals_in_const() {
    const COMPLEX: Matrix1x2<Complex<f16>> = matrix![<Complex<f16>> 0.5, Complex::new(f16::ZERO, f16::ONE)];
    const QUATERNION: Matrix1x1<Quaternion<Tf32>> = matrix![<Quaternion<Tf32>> -2];
    const LANES: Vector<Array<bf16, 2>, 1> = vector![<Array<bf16, 2>> 1.5];
    const EXACT: Matrix1x2<Rational> = matrix![<Rational> 0.1, -2.5e3];
    assert_eq!((COMPLEX[0].re.to_f32(), QUATERNION[0].w.to_f32(), LANES[0][1].to_f32()), (0.5, -2.0, 1.5));
    assert_eq!(EXACT, matrix![Rational::new(1, 10), Rational::new(-2500, 1)]);
    assert_eq!(COMPLEX.cast::<Complex<f64>>()[1], Complex::new(0.0, 1.0));
}

#[test]
fn dual_numbers_differentiate_the_algebra() {
    fastrand::seed(1);
    let (a, change) = (random::<f64, 6, 6>() + Matrix::<f64, 6, 6>::identity() * 3.0, random::<f64, 6, 6>());
    let dual = Matrix::<Dual, 6, 6>::from_fn(|i, j| Dual(a[(i, j)], change[(i, j)]));
    assert_close(dual.try_inverse().unwrap().map(|x| x.1), -a.inverse() * change * a.inverse(), 1e-14);
    assert!((dual.determinant().1 / a.determinant() - (a.inverse() * change).trace()).abs() < 1e-14);
    assert_close(Matrix::rotation(Dual(0.3, 1.0)).map(|x| x.1), Matrix::rotation(0.3 + PI / 2.0), 1e-15);
    assert_eq!(vector![Dual(3.0, 1.0), Dual(4.0, 0.0)].magnitude(), Dual(5.0, 0.6));
}

#[test]
fn complex_scalars_spread_and_factors_widen() {
    let (i, lanes) = (Complex::new(0.0_f32, 1.0), Array::new([Complex::new(1.0, 2.0), Complex::new(3.0, 0.0)]));
    assert_eq!((i * lanes).to_array(), [Complex::new(-2.0, 1.0), Complex::new(0.0, 3.0)]);
    assert_eq!((i - lanes)[1], Complex::new(-3.0, 1.0));
    assert_eq!([100_i8, -100].map(|a| functional::multiply_add_relu0_as(a, 100_u8, 5_i32)), [10_005, 0]);
}
