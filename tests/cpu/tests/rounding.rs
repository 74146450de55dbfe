//! Every float type rounds correctly, against exact arithmetic.

use behaviour_tests::exact::{Exact, Format, is_same, round};
use smallmatrix::functional::*;
use smallmatrix::{Array, Cast, Complex, Matrix, Tf32, bf16, constants, f16, matrix};

#[track_caller]
fn assert_same<F: Format>(found: F, expected: f64, operands: &[f64]) {
    assert!(
        is_same(found.value(), expected),
        "{} of {operands:?}: {found:?}, not {expected:e}",
        std::any::type_name::<F>()
    );
}

fn every_value<F: Format + Cast<f16> + Cast<bf16> + Cast<Tf32> + Cast<f32> + Cast<i32>>()
where
    f32: Cast<F>,
    f64: Cast<F>,
{
    for bits in 0..=u64::from(u16::MAX) {
        let (x, value) = (F::with_bits(bits), F::with_bits(bits).value());
        let (lanes, given) = (Array::new([x; 3]), &[value]);
        assert_same::<f64>(x.cast(), value, given);
        assert_same::<f32>(x.cast(), value, given);
        assert_same::<f16>(x.cast(), round::<f16>(value), given);
        assert_same::<bf16>(x.cast(), round::<bf16>(value), given);
        assert_same::<Tf32>(x.cast(), value, given);
        assert_eq!(Cast::<i32>::cast(x), value as i32);
        assert_same(negate(lanes)[2], -value, given);
        assert_same(absolute_value(x), value.abs(), given);
        assert_same(conjugate(x), value, given);
        assert_same(square(lanes)[2], round::<F>(value * value), given);
        assert_same(magnitude_squared(x), round::<F>(value * value), given);
        assert_same(x.sqrt(), round::<F>(value.sqrt()), given);
        assert_same(logical_not(x), f64::from(value == 0.0), given);
        // The tie with the next value, and its two neighbours.
        let tie = (value + F::with_bits(bits + 1).value()) / 2.0;
        for (double, single) in
            [(tie.next_down(), (tie as f32).next_down()), (tie, tie as f32), (tie.next_up(), (tie as f32).next_up())]
        {
            assert_same::<F>(double.cast(), round::<F>(double), &[double]);
            assert_same::<F>(single.cast(), round::<F>(single.into()), &[single.into()]);
        }
    }
}

#[test]
fn every_f16() {
    every_value::<f16>();
}

#[test]
fn every_bf16() {
    every_value::<bf16>();
}

fn sample<F: Format>() -> F {
    let tiny = F::MIN_POSITIVE.value();
    match fastrand::u8(..10) {
        0 => F::from_f64([0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1.0][fastrand::usize(..6)]),
        1 => F::from_f64(tiny * (4.0 * fastrand::f64() - 2.0)),
        // Few digits at nearby scales make ties common.
        2..5 => F::from_f64(f64::from(fastrand::i8(..)) * 2.0_f64.powi(fastrand::i32(-2 - F::DIGITS as i32..3))),
        5..7 => F::from_f64(4.0 * fastrand::f64() - 2.0),
        _ => F::with_bits(fastrand::u64(..)),
    }
}

fn binary_operations<F: Format>() {
    fastrand::seed(1);
    for _ in 0..20_000 {
        let (a, b, c) = (sample::<F>(), sample::<F>(), sample::<F>());
        let given @ [x, y, z] = [a, b, c].map(F::value);
        // With a zero or an operand that is not finite, nothing rounds and `f64` has the answer.
        let exact = |operands: &[f64], result: &dyn Fn() -> Exact, otherwise: f64| {
            operands
                .iter()
                .all(|operand| operand.is_finite())
                .then(|| result().rounded::<F>())
                .flatten()
                .unwrap_or(otherwise)
        };
        let (lanes, of) = (Array::new([c, b, a]), Exact::of);
        let fused = exact(&given, &|| of(x).times(of(y)).plus(of(z)), x.mul_add(y, z));
        for (scalar, lane, expected) in [
            (plus(a, b), plus(lanes, b)[2], exact(&[x, y], &|| of(x).plus(of(y)), x + y)),
            (minus(a, b), minus(a, lanes)[1], exact(&[x, y], &|| of(x).plus(of(-y)), x - y)),
            (multiplies(a, b), (Matrix::new([[a; 5]]) * b)[4], exact(&[x, y], &|| of(x).times(of(y)), x * y)),
            (
                divides(a, b),
                (lanes / b)[2],
                if y == 0.0 { x / y } else { exact(&[x, y], &|| of(x).over(of(y)), x / y) },
            ),
            (multiply_add(a, b, c), multiply_add(lanes, b, Array::uniform(c))[2], fused),
            (
                multiply_add_relu0(a, b, c),
                multiply_add_relu0(a, lanes, Array::uniform(c))[1],
                if fused > 0.0 { fused } else { 0.0 },
            ),
        ] {
            assert_same(scalar, expected, &given);
            assert_same(lane, expected, &given);
        }
        let ordered = || [x, y].into_iter().filter(|value| !value.is_nan());
        assert_same(minimum(a, b), ordered().min_by(f64::total_cmp).unwrap_or(f64::NAN), &given);
        assert_same(maximum(lanes, b)[2], ordered().max_by(f64::total_cmp).unwrap_or(f64::NAN), &given);
        assert_eq!([less(a, b), less_equal(a, b), greater(a, b), greater_equal(a, b)], [x < y, x <= y, x > y, x >= y]);
    }
}

#[test]
fn binary_operations_round_once() {
    binary_operations::<f16>();
    binary_operations::<bf16>();
    binary_operations::<Tf32>();
    binary_operations::<f32>();
    binary_operations::<f64>();
}

#[test]
fn wide_integers_and_doubles_round_once() {
    fastrand::seed(1);
    for _ in 0..20_000 {
        // Twelve leading bits, and perhaps one more far below them that decides a tie.
        let integer = (i128::from(fastrand::i16(-4096..4096) & !fastrand::choice([0, 7]).unwrap())
            << fastrand::u32(..114))
            + fastrand::i128(-1..=1);
        let expected = |rounded: Option<f64>| rounded.unwrap_or(0.0);
        assert_same::<f16>(integer.cast(), expected(Exact::integer(integer).rounded::<f16>()), &[integer as f64]);
        assert_same::<bf16>(integer.cast(), expected(Exact::integer(integer).rounded::<bf16>()), &[integer as f64]);
        assert_same::<Tf32>(
            (integer as u64).cast(),
            expected(Exact::integer(integer as u64).rounded::<Tf32>()),
            &[integer as f64],
        );
        let double = (integer as f64 * 2.0_f64.powi(fastrand::i32(-250..30))).next_down();
        assert_same(Tf32::from_f64(double), round::<Tf32>(double), &[double]);
        assert_eq!(Tf32::from_f64(double).to_bits() & 0x1fff, 0);
    }
    assert!(Tf32::from_f32(f32::from_bits(0x7f80_0001)).is_nan() && Tf32::from_f32(f32::from_bits(u32::MAX)).is_nan());
}

#[test]
fn narrow_algebra_rounds_once_per_entry() {
    let (a, b) = (matrix![<f16> 256, 1, 1, -256], matrix![<f16> 256; 1; 1; 256]);
    assert_eq!((a * b, a.product_wide(b), a.dot(b)), (matrix![<f16> 2], matrix![2.0_f32], f16::from_f32(2.0)));
    assert_eq!(matrix![<f16> 256].product_add(matrix![<f16> 256], matrix![<f16> -65504]), matrix![<f16> 32]);
    assert_eq!(matrix![<bf16> 256, 1, 1].sum(), bf16::from_f32(258.0));
}

#[test]
fn literals_round_once_from_their_text() {
    // Each is just past a tie, by less than an `f64` can hold.
    const HALF: Matrix<f16, 1, 2> = matrix![<f16> 1.000488281250000000000000000001, -1.000488281249999999999999999999];
    assert_eq!(HALF.map(f16::to_bits), matrix![0x3c01, 0xbc00]);
    assert_eq!(matrix![<bf16> 1.003906250000000000000000000001][0].to_bits(), 0x3f81);
    assert_eq!(matrix![<f32> 1.000000059604644775390625000001][0].to_bits(), 0x3f80_0001);
    assert_eq!(
        matrix![<Tf32> 1.00048828125, 1.000488281249999999999999999999].map(Tf32::to_bits),
        matrix![0x3f80_2000, 0x3f80_0000]
    );
    assert_eq!(matrix![<f64> 0.1, 1e-400, -0.0, -0].map(f64::to_bits), matrix![0.1_f64.to_bits(), 0, 1 << 63, 0]);
    assert_eq!(matrix![<i8> -128, 0x7f], matrix![i8::MIN, i8::MAX]);
}

#[test]
fn constants_are_correctly_rounded() {
    macro_rules! table {
        ($($name:ident)*) => {[$(format!(
            "{},{:#018x},{:#010x},{:#010x},{:#06x},{:#06x}",
            stringify!($name),
            table!(@bits $name f64), table!(@bits $name f32), table!(@bits $name Tf32), table!(@bits $name f16), table!(@bits $name bf16),
        )),*]};
        (@bits $name:ident $float:ty) => {{
            const REAL: $float = constants::$name();
            assert_eq!(constants::$name::<Complex<$float>>(), Complex::new(REAL, constants::zero()));
            REAL.to_bits()
        }};
    }
    let ours = table!(
        one zero two pi two_pi half_pi root_pi root_half_pi root_two_pi root_ln_four e half root_two half_root_two ln_two ln_ln_two
        third twothirds pi_minus_three four_minus_pi
    );
    assert_eq!(ours[..], include_str!("../data/constants.csv").lines().skip(1).collect::<Vec<_>>());
}

/// The sum in `f64` lands on a tie between two subnormals, which the exact result misses.
#[test]
fn a_subnormal_multiply_add_rounds_once() {
    let [a, b, c] = std::hint::black_box([0x9700_0800, 0x1cff_f001, 0x0001_0002].map(f32::from_bits));
    assert_eq!(multiply_add(a, b, c).to_bits(), 0x0001_0001);
    assert_eq!(multiply_add(Array::new([a; 4]), b, Array::new([c; 4]))[3].to_bits(), 0x0001_0001);
}

#[test]
fn tf32_converts_wide_integers_with_one_rounding() {
    use num_traits::{FromPrimitive, NumCast, ToPrimitive};
    let power = Tf32::from_f64(2_f64.powi(100));
    assert_eq!((power.to_u128(), (-power).to_i128(), (-power).to_u128()), (Some(1 << 100), Some(-1 << 100), None));
    assert_eq!((Tf32::from_u128(1 << 100), Tf32::from_i128(-1 << 100)), (Some(power), Some(-power)));
    let below_a_tie = (1_i64 << 60) + (1 << 49) - 1;
    let cast = |value: i128| <Tf32 as NumCast>::from(value).and_then(|x| x.to_i128());
    assert_eq!(
        (cast(below_a_tie.into()), cast(-(below_a_tie as i128) - 1)),
        (Some(1 << 60), Some(-(1 << 60) - (1 << 50)))
    );
    assert_eq!(<Tf32 as NumCast>::from(1e300), Some(Tf32::from_f32(f32::INFINITY)));
}
