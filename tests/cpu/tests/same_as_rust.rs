//! What a macro accepts means what the same Rust means.

use behaviour_tests::checked::Checked;
use behaviour_tests::panic_message;
use smallmatrix::*;
use std::hint::black_box;

#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
#[matrix(layout = [a, b; b, c])]
struct Sym<T> {
    a: T,
    b: T,
    c: T,
}

fn same(x: f32) -> f32 {
    x
}

#[test]
fn a_fragment_stays_one_operand() {
    macro_rules! twice {
        ($($tokens:tt)*) => { $($tokens)* * 2.0 };
    }
    macro_rules! everywhere {
        ($k:expr, $m:expr) => {{
            let m: Matrix1x1<f32> = $m;
            let found = [
                matrix![$k * 2.0, 0][0],
                -vector![-$k, 0][0] * 2.0,
                vector![twice!($k)][0],
                block![$m * 2.0, $m][0],
                matrix! { let s: Sym<f32> = Sym { a: $k * 2.0, b: 0.0, c: 0.0 }; s.trace() },
                matrix! { let two: f32 = 2; two * $k },
                matrix! { let one: f32 = 1; one * same($k * 2.0) },
            ];
            assert_eq!((found, m[0]), ([$k * 2.0; 7], $k));
        }};
    }
    let (x, y) = (1.0_f32, 2.0_f32);
    everywhere!(x + y, matrix![x] + matrix![y]);
    everywhere!(if x < y { x } else { y }, matrix![x]);

    macro_rules! postfix {
        ($k:expr, $literal:literal) => {
            matrix![$k.abs(), $literal.abs(), $literal]
        };
    }
    assert_eq!(postfix!(-x, -2.0_f32), matrix![1.0, 2.0, -2.0]);

    macro_rules! define {
        ($x:ident, $value:expr) => {
            #[kernel]
            fn scaled<T: Real>($x: T) -> T {
                $value * $x
            }
        };
    }
    define!(x, x + x);
    assert_eq!(scaled(3.0), 18.0);
}

#[derive(Clone, Copy)]
struct Filter {
    dt: f32,
}

impl Filter {
    fn double(&mut self) -> f32 {
        self.dt *= 2.0;
        self.dt
    }

    fn advance(&mut self) -> Matrix1x1<f32> {
        matrix![self.double()]
    }

    fn noise(&self) -> f32 {
        self.dt / 4.0
    }
}

#[test]
fn a_place_is_read_again_after_it_may_have_changed() {
    let (mut f, mut k) = (Filter { dt: 1.0 }, [1.0_f32]);
    let mut x = 1.0_f32;
    macro_rules! raise {
        () => {{
            x += 1.0;
            x
        }};
    }
    let found = matrix! {
        let zero: f32 = 0;
        let before = vector![f.dt, k[0], x];
        let _ = f.double();
        let _ = std::mem::replace(&mut k[0], 5.0);
        let _ = raise!();
        let after = vector![f.dt, k[0], x];
        let _: Matrix1x1<f32> = f.advance();
        (before, after, zero + f.dt)
    };
    assert_eq!(found, (vector![1.0, 1.0, 1.0], vector![2.0, 5.0, 2.0], 4.0));
}

#[test]
fn a_place_that_cannot_have_changed_still_proves_symmetry() {
    let (f, dt) = (Filter { dt: 2.0 }, 3.0_f32);
    let (p, q) = matrix! {
        let p: Sym<f32> = matrix![f.dt, 0; 0, f.noise()];
        let first = f.dt + dt;
        let middle = f.noise() * dt.powi(2);
        let q: Sym<f32> = matrix![middle, first; f.dt + dt, 1];
        (p, q)
    };
    assert_eq!((p, q), (Sym { a: 2.0, b: 0.0, c: 0.5 }, Sym { a: 4.5, b: 5.0, c: 1.0 }));
}

#[test]
fn names_mean_what_they_do_in_rust() {
    const I1: f32 = 2.0;
    let (k, x) = (100.0_f32, 4.0_f32);
    assert_eq!(matrix! { let moment: f32 = I1; let w: Vector<f32, 2> = vector![1, 3]; w * moment }, vector![2.0, 6.0]);
    assert_eq!(matrix! { let k: f32 = x; format!("{k} {k:.1} {{x}}").len() as f32 }, 9.0);
    assert_eq!(matrix! { let r#k: f32 = x; k } + matrix! { let k: f32 = x; r#k } + k, 108.0);
}

#[test]
fn only_our_from_diagonal_is_expanded() {
    struct Noise;
    impl Noise {
        fn from_diagonal(sigma: Vector<f32, 2>) -> Matrix2x2<f32> {
            Matrix::from_diagonal(sigma.component_mul(sigma))
        }
    }
    fn from_diagonal(sigma: Vector<f32, 2>) -> f32 {
        sigma.sum()
    }
    type Alias = Matrix2x2<f32>;
    let found = matrix! {
        let sigma: Vector<f32, 2> = vector![2, 3];
        let r: Matrix2x2<f32> = Noise::from_diagonal(sigma);
        r * Alias::from_diagonal(sigma) * from_diagonal(sigma)
    };
    assert_eq!(found, matrix![40.0, 0.0; 0.0, 135.0]);
    let proved = matrix! { let v: Vector<f32, 2> = vector![2, 3]; let s: Sym<f32> = Alias::from_diagonal(v); s };
    assert_eq!(proved, Sym { a: 2.0, b: 0.0, c: 3.0 });
}

#[test]
fn a_type_parameter_may_have_any_name() {
    fn square<F: Real>(a: F) -> F {
        matrix! { let x: F = a; let y: F = x * x + 1; y }
    }
    fn halved<Number: Real>(a: Number) -> Number {
        matrix! { let x: Number = a * Number::HALF; x.sqrt() }
    }
    type Single = f32;
    #[derive(Clone, Copy, SmallMatrix)]
    #[matrix(layout = [a, 0; 0, a])]
    struct P {
        a: f32,
    }
    let f = P { a: 3.0 };
    assert_eq!((square(3.0), halved(8.0), matrix! { let x: Single = 2; x * x }), (10.0, 2.0, 4.0));
    assert_eq!(matrix! { let f: P = f; let g: P = f * f; g }.a, 9.0);
}

#[test]
fn conditions_on_results_and_arguments_are_honoured() {
    struct Out {
        a: f32,
        #[cfg(test)]
        b: f32,
    }
    #[kernel]
    fn shifted<T: Real>(
        x: T,
        #[cfg(not(test))] missing: Missing,
        #[cfg(test)]
        #[cfg_attr(test, uniform)]
        bias: T,
    ) -> T {
        x + bias
    }
    let mut results = [0.0_f32; 2];
    shifted::map(&[1.0, 2.0], 10.0, &mut results).unwrap();
    let (out, pair) = matrix! {
        let x: f32 = results[1];
        (Out { a: x, #[cfg(test)] b: x + 1, #[cfg(not(test))] c: missing }, (#[cfg(not(test))] 7, x, 2))
    };
    assert_eq!((out.a, out.b, pair), (12.0, 13.0, (12.0, 2.0)));
}

#[test]
fn integer_literals_take_an_expected_float_and_are_otherwise_integers() {
    fn length(v: Vector<f64, 2>) -> f64 {
        v.magnitude()
    }
    const WHOLE: Matrix1x2<u64> = matrix![1, 0xffff_ffff_ffff];
    let up: Vector<f32, 3> = vector![0, 1, -3_000_000_000];
    let narrow: Matrix1x2<bf16> = matrix![2, -3];
    assert_eq!((up, narrow.cast(), length(vector![3, 4])), (vector![0.0, 1.0, -3e9], matrix![2.0, -3.0], 5.0));
    let plain = matrix![1, 2; 3, 4];
    assert_eq!((-plain[1], size_of_val(&plain), WHOLE[1]), (-2, 16, (1 << 48) - 1));
}

#[test]
fn complex_division_is_that_of_matrix() {
    for z in [Complex::new(3e20_f32, 4e20), Complex::new(3e-25, 4e-25)] {
        let a = matrix![z, -z];
        let expected = matrix![Complex::new(1.0, 0.0), Complex::new(-1.0, 0.0)];
        assert_eq!(matrix! { let a: Matrix1x2<Complex<f32>> = a; a / z }, expected);
        assert_eq!((Sym { a: z, b: -z, c: z } / z).to_matrix().row(0), expected);
    }
}

#[test]
fn integer_determinants_are_exact_when_they_fit() {
    let s = black_box(Sym { a: 100_000, b: 99_999, c: 99_998 });
    assert_eq!((s.determinant(), matrix! { let s: Sym<i32> = s; s.determinant() }), (-1, -1));
    let m = black_box(matrix![<u8> 200, 199, 0; 201, 200, 0; 7, 9, 3]);
    assert_eq!(matrix! { let m: Matrix3x3<u8> = m; m.determinant() + 1 }, 4);
}

/// Wherever Rust's `i8` arithmetic does not overflow, the formula agrees, in debug builds too.
#[test]
fn moving_a_sign_never_overflows() {
    const EDGES: [i8; 13] = [-128, -127, -65, -64, -2, -1, 0, 1, 2, 63, 64, 126, 127];
    macro_rules! agree {
        (|$p:ident, $q:ident, $r:ident| $($value:expr),*) => {$(
            for ($p, $q, $r) in EDGES.iter().flat_map(|&p| EDGES.iter().flat_map(move |&q| EDGES.map(|r| (p, q, r)))) {
                let expected = { let [$p, $q, $r] = [$p, $q, $r].map(|x| Checked(Some(x))); let _ = $r; $value };
                if let Checked(Some(expected)) = expected {
                    assert_eq!(matrix! { let $p: i8 = $p; $value }, expected, "{} at {:?}", stringify!($value), ($p, $q, $r));
                }
            }
        )*};
    }
    agree!(
        |p, q, r| -p - q,
        -p * q,
        p / -q,
        -p - q + r,
        r - (-p - q),
        r + -p * q,
        (-p - q) / r,
        r / (-p * q),
        (-p * q) * r,
        (-p * q) / (-r - q),
        -(-p * q) - r,
        p * -q / -r
    );
    let (p, q) = black_box((64_i8, 2_i8));
    assert_eq!(matrix! { let p: i8 = p; vector![-1, -p].dot(vector![-p, q]) + 0 }, -64);
    assert_eq!(matrix! { let p: i8 = p; p + -128 }, -64);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "overflow is checked in debug builds")]
fn true_overflow_is_reported() {
    let (p, q) = black_box((i32::MAX, 2));
    let m = Matrix2x2::<i32>::identity() * p;
    let messages = [
        panic_message(|| matrix! { let p: i32 = p; p + 1 }),
        panic_message(|| matrix! { let p: i32 = p; -p - q }),
        panic_message(|| matrix! { let m: Matrix2x2<i32> = m; m.determinant() }),
        panic_message(|| Sym { a: p, b: 0, c: p }.determinant()),
        panic_message(|| (Matrix4x4::<i64>::identity() * (1 << 32)).determinant()),
        panic_message(|| (Matrix::<i128, 5, 5>::identity() * (1 << 100)).determinant()),
        panic_message(|| matrix![<u128> 2, 3; 3, 2].determinant()),
    ];
    assert!(messages.iter().all(|message| message.contains("overflow")), "{messages:?}");
    assert_eq!(matrix![u128::MAX, 0; 0, 1].determinant(), u128::MAX);
    assert_eq!(matrix![i128::MIN, 5; 0, 1].determinant(), i128::MIN);
}

/// The differences that the rounding rules state.
#[test]
fn known_zeros_and_the_signs_of_zeros() {
    let (p, q, z) = black_box((1.0_f32, -1.0_f32, 0.0_f32));
    let found = matrix! { let p: f32 = p; (-p - q, -0.0, 0.0 / z) };
    assert_eq!([found.0, found.1, found.2].map(f32::to_bits), [(-0.0_f32).to_bits(), 0, 0]);
}

#[test]
fn lengths_are_right_at_any_scale_in_both_forms() {
    #[kernel]
    #[formula]
    fn measured<T: Real>(v: Vector<T, 3>) -> (T, Vector<T, 3>, Vector<T, 3>) {
        (v.magnitude(), v.normalize(), v.magnitude().gradient(v))
    }
    let scales = [1e-44, 1e-30, 1e-19, 1.0, 1e20, 8e37].repeat(6);
    let inputs: Vec<Vector<f32, 3>> = scales.iter().map(|&scale| vector![3.0, 0.0, -4.0] * scale).collect();
    let mut results = vec![Default::default(); inputs.len()];
    measured::map(&inputs, &mut results).unwrap();
    for (v, (length, unit, slope)) in inputs.into_iter().zip(results) {
        let inline =
            matrix! { let v: Vector<f32, 3> = v; let mut k = 0.5; k += 0.5; (v.magnitude(), v.normalize() * k) };
        assert_eq!([(length, unit), inline], [(v.magnitude(), v.normalize()); 2]);
        assert!(unit.distance(vector![0.6, 0.0, -0.8]) < 1e-6);
        assert!(!length.is_normal() || slope.distance(unit) < 1e-6, "{slope}");
    }
}

#[test]
fn whole_numbers_are_integers_until_they_meet_a_scalar() {
    #[formula]
    fn counted(x: f64, v: Vector<f64, 3>) -> [f64; 4] {
        let (n, mut count, mut total) = (3, 0, 0);
        for k in 0..n {
            total += v[k];
            if v[k] > x {
                count += 1;
            }
        }
        [x * (n / 2) as f64, v[n / 2], count as f64, total / 2]
    }
    assert_eq!(counted(1.5, vector![1.0, 2.0, 4.0]), [1.5, 2.0, 2.0, 3.5]);
    let (x, data) = (1.0_f64, [7.0, 9.0]);
    assert_eq!(
        matrix! { let x: f64 = x; let n = 3; (x * (n / 2) as f64, data[n / 2], x.exp2().powi(n)) },
        (1.0, 9.0, 8.0)
    );
    assert_eq!(
        matrix! { let x: i32 = 5 * x as i32; (x * (7 / 2), x.min(3), if x > 9 { x / (x - 5) } else { x }) },
        (15, 3, 5)
    );
}

#[test]
fn plain_rust_runs_only_where_rust_would_run_it() {
    let (mut calls, short, x) = (0, [1.0_f32], -1.0_f32);
    let mut bump = || {
        calls += 1;
        true
    };
    let short = &short[..];
    let found = matrix! {
        let mut y: f32 = x;
        if y > 0.0 && bump() || y < 0.0 || bump() {
            y *= 2.0;
        }
        if short.len() > 3 {
            y += short[3];
        }
        (y, if y > 0.0 { short[7] } else if bump() { short[0] } else { unreachable!() })
    };
    assert_eq!((found, calls), ((-2.0, 1.0), 1));
}

#[test]
fn plain_rust_takes_whole_chains_and_blocks() {
    let (m, p, q) = (matrix![3.0, 0.0; 0.0, 8.0], vector![1.0, 2.0], vector![4.0, 6.0]);
    let found = matrix! {
        let m: Matrix2x2<f64> = m;
        let lower: Matrix2x2<f64> = (m + I2).cholesky().unwrap().lower();
        let again: Matrix2x2<f64> = { let factor = (m * 3.0).lu().unwrap(); factor.inverse() };
        let gap: Vector<f64, 2> = q - p;
        (lower * gap, (p - q).magnitude(), (m * I2).determinant().to_radians(), again[0])
    };
    assert_eq!(found, (vector![6.0, 12.0], 5.0, 24_f64.to_radians(), 1.0 / 9.0));
}

#[test]
fn skipped_fields_pass_through_formulas_and_stay_with_their_items() {
    #[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
    #[matrix(layout = [x; y])]
    struct Marker<T> {
        x: T,
        y: T,
        #[matrix(skip)]
        id: u32,
    }
    #[derive(Clone, Copy, Debug, PartialEq, Item)]
    struct Body<T> {
        at: Marker<T>,
        mass: T,
        #[item(skip)]
        is_fixed: bool,
    }
    #[formula]
    fn nudged<T: Real>(_: Marker<T>, mut m: Marker<T>) -> Marker<T> {
        if m.y > T::ZERO {
            m.x += T::ONE;
        }
        m
    }
    #[formula]
    #[kernel]
    fn step<T: Real>(body: Body<T>, other: Marker<T>) -> (Body<T>, Marker<T>, Marker<T>) {
        (Body { at: nudged(other, body.at), ..body }, Marker { y: body.mass, ..other }, other + other)
    }
    #[kernel]
    fn weight<T: Real>(body: Body<T>) -> T {
        let alias = body;
        if alias.is_fixed { T::ZERO } else { body.mass }
    }
    let marker = |x: f32, y: f32, id: u32| Marker { x, y, id };
    let bodies: Vec<_> = (0..40).map(|k| Body { at: marker(1.0, 2.0, k), mass: 3.0, is_fixed: k % 2 == 0 }).collect();
    let others: Vec<_> = (0..40).map(|k| marker(5.0, 6.0, 100 + k)).collect();
    let (mut results, mut weights) = (vec![(bodies[0], others[0], others[0]); 40], [9.0; 40]);
    step::map(&bodies, &others, &mut results).unwrap();
    weight::map(&bodies, &mut weights).unwrap();
    for (k, body) in (0..).zip(bodies) {
        let expected = (Body { at: marker(2.0, 2.0, k), ..body }, marker(5.0, 3.0, 100 + k), marker(10.0, 12.0, 0));
        assert_eq!((results[k as usize], weights[k as usize]), (expected, [0.0, 3.0][k as usize % 2]));
    }
    let has_lanes = batch::Level::current() != batch::Level::Scalar;
    assert_eq!((step::runs_on_lanes::<f32>(), weight::runs_on_lanes::<f32>()), (has_lanes, false));
}

#[test]
fn a_struct_without_derived_operators_has_the_formula_s_unless_it_has_its_own() {
    #[derive(Clone, Copy, SmallMatrix)]
    #[matrix(layout = [a, b; b, c], no_operators, no_methods)]
    struct Bare {
        a: f32,
        b: f32,
        c: f32,
    }
    impl std::ops::Add for Bare {
        type Output = ();
        fn add(self, _: Self) {}
    }
    #[formula]
    fn mixed(p: Bare, s: Sym<f32>) -> f32 {
        (p * s - p.transpose() * 2.0 + (p.to_matrix() + p)).trace() + p[1]
    }
    assert_eq!(mixed(Bare { a: 1.0, b: 2.0, c: 3.0 }, Sym { a: 1.0, b: 0.0, c: 2.0 }), 9.0);
}
