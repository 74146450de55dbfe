//! The elementary functions, against the standard library's, which are within one unit in `f64`.

use behaviour_tests::dual::Dual;
use smallmatrix::batch::Level;
use smallmatrix::{Array, Real, f16, kernel, math};

type Reference = fn(f64) -> f64;
const REFERENCES: [(&str, Reference); 14] = [
    ("exp", f64::exp),
    ("ln", f64::ln),
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("tanh", f64::tanh),
    ("floor", f64::floor),
    ("exp_m1", f64::exp_m1),
    ("ln_1p", f64::ln_1p),
    ("cbrt", f64::cbrt),
    ("signum", f64::signum),
];

#[kernel]
fn all<T: Real>(x: T) -> [T; 14] {
    let (sine, cosine) = math::sin_cos(x);
    [
        math::exp(x),
        math::ln(x),
        sine,
        cosine,
        math::tan(x),
        math::asin(x),
        math::acos(x),
        math::atan(x),
        math::tanh(x),
        math::floor(x),
        x.exp_m1(),
        x.ln_1p(),
        x.cbrt(),
        x.signum(),
    ]
}

#[kernel]
fn angle<T: Real>(y: T, x: T) -> T {
    math::atan2(y, x)
}

/// The error in units of the last place. Zeros, infinities and NaN must match exactly.
fn ulps<const DIGITS: i32>(found: f64, exact: f64, rounded: f64) -> f64 {
    if !rounded.is_finite() || exact == 0.0 {
        return if found.to_bits() == rounded.to_bits() || found.is_nan() && exact.is_nan() {
            0.0
        } else {
            f64::INFINITY
        };
    }
    let least = if DIGITS == 24 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    let error = (found - exact).abs() / f64::from_bits(exact.abs().max(least).to_bits() >> 52 << 52)
        * (1_u64 << (DIGITS - 1)) as f64;
    if error.is_nan() { f64::INFINITY } else { error }
}

fn samples() -> Vec<f64> {
    fastrand::seed(1);
    let edges = [
        0.0,
        0.5,
        0.625,
        1.0,
        87.0,
        88.72,
        103.9,
        708.0,
        709.78,
        745.1,
        1e22,
        1e-40,
        5e-324,
        f64::MAX,
        f32::MAX.into(),
        f64::INFINITY,
        f64::NAN,
    ];
    let hardest_to_reduce = [16367173.0 * 2_f64.powi(72)];
    let multiples = (1..3000).map(|k| f64::from(k * k * k % 99_999_989) * std::f64::consts::FRAC_PI_2).take(1200);
    let random = (0..12_000).map(|k| match k % 3 {
        0 => f64::from_bits(fastrand::u64(..)),
        1 => f32::from_bits(fastrand::u32(..)).into(),
        _ => fastrand::f64() * 2_f64.powi(fastrand::i32(-2..11)),
    });
    edges.into_iter().chain(hardest_to_reduce).chain(multiples).chain(random).flat_map(|x| [x, -x]).collect()
}

#[test]
fn within_two_units_with_the_standard_special_values() {
    // The `f64` that is nearest to a multiple of π/2, where some system libraries are off.
    assert_eq!(math::cos(6381956970095103.0 * 2_f64.powi(797)), -4.687165924254628e-19);
    let samples = samples();
    for (k, &x) in samples.iter().enumerate() {
        let single = f64::from(x as f32);
        for (((name, reference), double), found) in REFERENCES.into_iter().zip(all(x)).zip(all(x as f32)) {
            assert!(ulps::<53>(double, reference(x), reference(x)) <= 2.0, "{name}({x:e}) is {double:e}");
            assert!(
                ulps::<24>(found.into(), reference(single), (reference(single) as f32).into()) <= 2.0,
                "{name}({single:e}_f32) is {found:e}"
            );
        }
        for y in samples[..if k < 36 { 36 } else { 2 }]
            .iter()
            .copied()
            .chain([x * (0.3 + fastrand::f64()), samples[k * 7 % samples.len()]])
        {
            assert!(ulps::<53>(angle(y, x), y.atan2(x), y.atan2(x)) <= 2.0, "atan2({y:e}, {x:e})");
            let exact = f64::from(y as f32).atan2(single);
            assert!(ulps::<24>(angle(y as f32, x as f32).into(), exact, exact) <= 2.0, "atan2({y:e}, {x:e}) in f32");
        }
    }
}

#[kernel]
fn of_two<T: Real>(x: T, y: T) -> [T; 2] {
    [x.powf(y), x.hypot(y)]
}

/// The largest errors of `powf` and `hypot`, in `f32` and then in `f64`.
fn errors_of_two(trials: usize) -> [f64; 4] {
    let special = [0.0, 0.5, 1.0, 2.0, 3.0, 2.5, 1e-40, 5e-324, 1e22, 16777215.0, f64::MAX, f64::INFINITY, f64::NAN];
    let special: Vec<f64> = special.into_iter().flat_map(|x| [x, -x]).collect();
    let mut pairs: Vec<(f64, f64)> = special.iter().flat_map(|&x| special.iter().map(move |&y| (x, y))).collect();
    fastrand::seed(1);
    // An exponent that takes the power anywhere in the range, where an error of the logarithm counts most.
    pairs.extend((0..trials).map(|k| {
        let x =
            [f64::from_bits(fastrand::u64(..)), f32::from_bits(fastrand::u32(..)).into(), 2.0 * fastrand::f64()][k % 3];
        let y = (2.0 * fastrand::f64() - 1.0) * if k % 2 == 0 { 750.0 } else { 105.0 } / x.abs().ln();
        [(x.abs(), y), (x, y.round()), (x, x * fastrand::f64())][k % 7 / 3]
    }));
    let (mut worst, (xs, ys)): ([f64; 4], (Vec<f64>, Vec<f64>)) = ([0.0; 4], pairs.iter().copied().unzip());
    let mut on_lanes = vec![[0.0; 2]; pairs.len()];
    of_two::map(&xs, &ys, &mut on_lanes).unwrap();
    for ((x, y), double) in pairs.into_iter().zip(on_lanes) {
        assert_eq!(format!("{double:?}"), format!("{:?}", of_two(x, y)));
        for (k, reference) in [f64::powf, f64::hypot].into_iter().enumerate() {
            let exact = reference((x as f32).into(), (y as f32).into());
            let single = ulps::<24>(of_two(x as f32, y as f32)[k].into(), exact, (exact as f32).into());
            let double = ulps::<53>(double[k], reference(x, y), reference(x, y));
            assert!(single.max(double) <= 2.0, "function {k} of {x:e} and {y:e} is off by {single} and {double}");
            (worst[k], worst[k + 2]) = (worst[k].max(single), worst[k + 2].max(double));
        }
    }
    worst
}

#[test]
fn functions_of_two_numbers_are_within_two_units() {
    errors_of_two(20_000);
    for (x, n) in (1..=16).flat_map(|x| (0..=6).map(move |n| (f64::from(x), n))) {
        assert_eq!((math::powf(x, n.into()), math::powf(x as f32, n as f32)), (x.powi(n), x.powi(n) as f32));
        assert_eq!((math::cbrt(x.powi(3)), math::cbrt(x.powi(3) as f32), math::powf(x * x, 0.5)), (x, x as f32, x));
    }
    let slope = |x: f64, y: f64, [dx, dy]: [f64; 2]| math::powf(Dual(x, dx), Dual(y, dy)).1;
    assert_eq!(
        [slope(0.0, 2.4, [1.0, 1.0]), slope(0.0, 1.0, [1.0, 0.0]), slope(-2.0, 3.0, [1.0, 0.0])],
        [0.0, 1.0, 12.0]
    );
    assert!((slope(2.0, 3.0, [0.0, 1.0]) - 8.0 * 2_f64.ln()).abs() < 1e-14);
    assert_eq!((math::hypot(Dual(0.0, 1.0), Dual(0.0, 0.0)).1, Dual(2.0, 1.0).detach().1), (0.0, 0.0));
}

#[test]
#[ignore = "takes a minute in release"]
fn many_pairs_are_within_two_units() {
    println!("powf and hypot, in f32 and in f64: {:.2?}", errors_of_two(30_000_000));
}

#[test]
#[ignore = "takes ten minutes in release"]
fn every_f32_is_within_two_units() {
    let (mut results, mut worst) = (vec![[0.0; 14]; 1 << 17], [0.0_f64; 14]);
    for high in 0..1 << 15 {
        let inputs: Vec<f32> = (0..1 << 16).map(|low| f32::from_bits(high << 16 | low)).flat_map(|x| [x, -x]).collect();
        all::map(&inputs, &mut results).unwrap();
        for (k, (name, reference)) in REFERENCES.into_iter().enumerate() {
            let parity = if name == "cos" {
                Some(1.0)
            } else {
                ["sin", "tan", "asin", "atan", "tanh", "cbrt", "signum"].contains(&name).then_some(-1.0)
            };
            for (x, found) in inputs.iter().step_by(2).map(|&x| f64::from(x)).zip(results.chunks(2)) {
                let positive = reference(x);
                for (found, exact) in
                    found.iter().zip([positive, parity.map_or_else(|| reference(-x), |sign| sign * positive)])
                {
                    worst[k] = worst[k].max(ulps::<24>(found[k].into(), exact, (exact as f32).into()));
                }
            }
        }
    }
    REFERENCES.iter().zip(worst).for_each(|((name, _), worst)| println!("{name}: {worst:.2}"));
    assert!(worst.iter().all(|&worst| worst <= 2.0));
}

#[test]
fn lanes_have_the_bits_of_the_plain_call() {
    fn check<T: Real + Into<f64>>() {
        let (inputs, bits): (Vec<T>, _) =
            (samples().into_iter().step_by(7).map(T::from_f64).collect(), |x: T| x.into().to_bits());
        let same = |a: T, b: T| bits(a) == bits(b) || a.into().is_nan() && b.into().is_nan();
        for level in Level::available() {
            level.set_limit();
            let (mut results, mut angles) =
                (vec![[T::ZERO; 14]; inputs.len()], inputs.iter().rev().copied().collect::<Vec<T>>());
            all::map(&inputs, &mut results).unwrap();
            angle::update(&mut angles, &inputs).unwrap();
            for (k, &x) in inputs.iter().enumerate() {
                assert!(all(x).into_iter().zip(results[k]).all(|(a, b)| same(a, b)), "{:e} at {level:?}", x.into());
                assert!(same(angles[k], angle(inputs[inputs.len() - 1 - k], x)));
            }
        }
    }
    check::<f32>();
    check::<f64>();
    assert_eq!(math::exp(Array::new([0.0, 1.0])), Array::new([1.0, math::exp(1.0)]));
    assert_eq!(math::ln(f16::from_f32(3.0)), f16::from_f32(3_f32.ln()));
}

#[test]
fn a_dual_number_gets_its_derivatives() {
    for x in [1e-9, 0.3, 0.5, 0.97_f64] {
        let (root, tan, tanh, square) = ((1.0 - x * x).sqrt(), x.tan(), x.tanh(), 1.0 + x * x);
        let expected = [
            [x.exp(), x.exp()],
            [1.0 / x, -1.0 / (x * x)],
            [x.cos(), -x.sin()],
            [-x.sin(), -x.cos()],
            [1.0 + tan * tan, 2.0 * tan * (1.0 + tan * tan)],
            [1.0 / root, x / root.powi(3)],
            [-1.0 / root, -x / root.powi(3)],
            [1.0 / square, -2.0 * x / (square * square)],
            [1.0 - tanh * tanh, -2.0 * tanh * (1.0 - tanh * tanh)],
            [0.0, 0.0],
            [x.exp(), x.exp()],
            [1.0 / (1.0 + x), -1.0 / (1.0 + x).powi(2)],
            [x.cbrt() / (3.0 * x), -2.0 * x.cbrt() / (9.0 * x * x)],
            [0.0, 0.0],
        ];
        for ((found, value), [first, second]) in
            all(Dual(Dual(x, 1.0), Dual(1.0, 0.0))).into_iter().zip(all(x)).zip(expected)
        {
            for (found, expected) in [(found.0.0, value), (found.0.1, first), (found.1.1, second)] {
                assert!((found - expected).abs() <= 1e-13 * expected.abs().max(1.0), "at {x}: {found}, not {expected}");
            }
        }
    }
    assert_eq!(
        [math::exp(Dual(f64::NEG_INFINITY, 1.0)).0, math::ln(Dual(0.0, 1.0)).0, math::asin(Dual(1.0, 1.0)).0],
        [0.0, f64::NEG_INFINITY, 1_f64.asin()]
    );
}

#[test]
fn powers_and_clamps() {
    assert_eq!(
        [math::powi(-2.0, 5), math::powi(2.0, -1074), math::powi(f64::NAN, 0), math::powi(-0.0, -1)],
        [-32.0, 5e-324, 1.0, f64::NEG_INFINITY]
    );
    assert!((math::powi(1.1_f32, -30) / 1.1_f32.powf(-30.0) - 1.0).abs() < 30.0 * f32::EPSILON);
    assert_eq!([-3.0, 0.5, 3.0].map(|x| math::clamp(x, -1.0, 1.0)), [-1.0, 0.5, 1.0]);
    assert!(math::clamp(f32::NAN, 0.0, 1.0).is_nan());
}
