//! Integers, conditions, slices and random numbers in formulas, against the same text as plain Rust.

use smallmatrix::batch::{Cpu, Device, InPlace, Level, RunError, Threads, count, sum};
use smallmatrix::{Item, Matrix, Real, Scalar, Vector, formula, kernel, matrix, random, vector};
use std::num::Wrapping;

fn at_each_level(check: impl Fn()) {
    static ALONE: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _alone = ALONE.lock();
    for level in Level::available() {
        level.set_limit();
        check();
    }
}

fn integers(seed: u64) -> Vec<u32> {
    let (mut random, edges) = (fastrand::Rng::with_seed(seed), [0, 1, 2, 31, 32, 33, 1 << 31, (1 << 31) - 1, u32::MAX]);
    (0..1003)
        .map(|_| if random.bool() { edges[random.usize(..9)] } else { random.u32(..) >> random.u32(..32) })
        .collect()
}

/// Each line as a kernel on lanes of both widths, and as Rust. After `=>` comes what a release build gives, where that differs.
macro_rules! like_rust {
    ($test:ident, $type:ident, $count:literal, |$a:ident, $b:ident| $($formula:expr $(=> $rust:expr)?;)*) => {
        #[test]
        fn $test() {
            const COUNT: usize = $count;
            #[kernel]
            #[formula]
            fn all<T: Real>($a: $type, $b: $type, x: T) -> ([u32; $count], T) {
                ([$($formula as u32),*], x)
            }
            let rust = |$a: $type, $b: $type| [$(like_rust!(@last $formula $(, $rust)?) as u32),*];
            let [a, b] = [1, 2].map(|seed| Vec::from_iter(integers(seed).into_iter().map(|bits| bits as $type)));
            at_each_level(|| {
                let (mut single, mut double) = (vec![([0; COUNT], 0.0_f32); a.len()], vec![([0; COUNT], 0.0_f64); a.len()]);
                all::map(&a, &b, &vec![0.0; a.len()], &mut single).unwrap();
                all::map(&a, &b, &vec![0.0; a.len()], &mut double).unwrap();
                for k in 0..a.len() {
                    assert_eq!([single[k].0, double[k].0], [rust(a[k], b[k]); 2], "{} and {}", a[k], b[k]);
                }
                assert_eq!(all::runs_on_lanes::<f32>(), Level::current() != Level::Scalar);
            });
        }
    };
    (@last $formula:expr) => { $formula };
    (@last $formula:expr, $rust:expr) => { $rust };
}

like_rust! { unsigned_integers_are_rusts, u32, 34, |a, b|
    a + b => a.wrapping_add(b); a - b => a.wrapping_sub(b); a * b => a.wrapping_mul(b); a * 8 => a.wrapping_mul(8);
    a / (b | 1); a % (b | 1); a / 7; a % 16; a & b; a | b; a ^ b; a & !3; !a;
    a << b => a.wrapping_shl(b); a >> b => a.wrapping_shr(b); a >> 5; a < b; a >= b; a != b; (a < 5) ^ (b > 9);
    a.min(b); a.max(b); a.clamp(3, 900); a.abs_diff(b); a.wrapping_pow(5); a.div_ceil(b | 1); a.is_multiple_of(b);
    a.rotate_left(b); a.rotate_right(7); a.saturating_add(b); a.saturating_sub(b);
    a.count_ones(); a.leading_zeros(); a.trailing_zeros();
}

like_rust! { signed_integers_are_rusts, i32, 22, |a, b|
    -a => a.wrapping_neg(); a * b => (Wrapping(a) * Wrapping(b)).0; a / 3; a % -7; a / 4; a % 4; a >> 3; a.wrapping_shr(b as u32);
    a < b; a <= -1; a.min(b); a.clamp(-5, i32::MAX); a.wrapping_abs(); a.unsigned_abs(); a.signum(); a.abs_diff(b);
    a.wrapping_div(b | 1); a.wrapping_rem(b | 1); a.div_euclid((b >> 1 | 1) << 1); a.rem_euclid((b >> 1 | 1) << 1);
    a.saturating_add(b); a.saturating_sub(b);
}

#[kernel]
#[formula]
fn casts<T: Real>(x: T, bits: u32) -> (u32, i32, T, T) {
    (x as u32, x as i32, bits as T, bits as i32 as T)
}

#[test]
fn casts_saturate_and_round_as_in_rust() {
    let (bits, odd) =
        (integers(3), [f64::NAN, f64::INFINITY, -f64::INFINITY, -0.0, -0.9, 4294967295.5, 2147483647.5, -2147483648.5]);
    let x = Vec::from_iter(bits.iter().zip(0..).map(|(&bits, k)| match k % 5 {
        0 => odd[k / 5 % 8],
        other => f64::from(bits) * [0.0, 1.0, -1.0, 0.37, -2.1][other],
    }));
    macro_rules! check {
        ($type:ty) => {
            let (x, mut found) = (Vec::from_iter(x.iter().map(|&x| x as $type)), vec![(0, 0, 0.0, 0.0); bits.len()]);
            casts::map(&x, &bits, &mut found).unwrap();
            for ((x, bits), found) in x.into_iter().zip(bits.clone()).zip(found) {
                assert_eq!(found, (x as u32, x as i32, bits as $type, bits as i32 as $type), "{x}");
            }
        };
    }
    at_each_level(|| {
        check!(f32);
        check!(f64);
    });
}

#[derive(Clone, Copy, Debug, PartialEq, Item)]
struct Ball<T> {
    is_live: bool,
    x: Vector<T, 2>,
    bounces: u32,
    cell: Vector<i32, 2>,
    #[item(skip)]
    name: char,
}

#[kernel]
#[formula]
fn bounce<T: Real>(mut ball: Ball<T>, #[uniform] most: u32, #[uniform] has_floor: bool) -> Ball<T> {
    if ball.is_live && has_floor && ball.x.y < 0 {
        ball.x.y = -ball.x.y;
        ball.bounces += 1;
    }
    Ball { is_live: ball.bounces < most, cell: ball.x.floor().cast::<i32>() * 2 + vector![1, -1], ..ball }
}

#[test]
fn fields_and_uniforms_may_be_integers() {
    let ball = |k: u32| Ball {
        is_live: !k.is_multiple_of(3),
        x: vector![k as f32 - 9.5, (k as f32).sin()],
        bounces: k % 4,
        cell: Vector::zero(),
        name: char::from(k as u8),
    };
    at_each_level(|| {
        let mut balls = Vec::from_iter((0..100).map(ball));
        bounce::update(&mut balls, 3, true).unwrap();
        for (found, mut old) in balls.into_iter().zip((0..).map(ball)) {
            if old.is_live && old.x.y < 0.0 {
                (old.x.y, old.bounces) = (-old.x.y, old.bounces + 1);
            }
            let cell = vector![2 * old.x.x.floor() as i32 + 1, 2 * old.x.y.floor() as i32 - 1];
            assert_eq!(found, Ball { is_live: old.bounces < 3, cell, ..old });
        }
    });
}

#[kernel]
#[formula]
fn sample<T: Real>(x: T, #[uniform] table: &[Vector<T, 3>]) -> Vector<T, 3> {
    let cell = x.floor() as u32;
    table[cell].lerp(table[cell + 1], x - cell as T)
}

#[kernel]
fn sample_in_rust<T: Scalar>(x: T, cell: u32, #[uniform] table: &[Vector<T, 3>]) -> Vector<T, 3> {
    table[cell as usize].lerp(table[cell as usize + 1], x - x.floor())
}

#[test]
fn a_slice_is_read_and_a_bad_index_names_its_item() {
    let table = Vec::from_iter((0..50).map(|k| vector![k as f32, (k * k) as f32, 1.0]));
    let blank = Vector::uniform(7.0);
    at_each_level(|| {
        let mut x = Vec::from_iter((0..9000).map(|k| k as f32 * 0.005));
        let mut found = vec![blank; x.len()];
        sample::map(&x, &table, &mut found).unwrap();
        let expected = Vec::from_iter(x.iter().map(|&x| sample_in_rust(x, x as u32, &table)));
        assert_eq!(found, expected);
        assert_eq!(sample::runs_on_lanes::<f32>(), Level::current() != Level::Scalar);

        let bad = [37, 38, 5000, 8999];
        bad.into_iter().zip([49.0, 1e30, 77.0, 49.5]).for_each(|(item, value)| x[item] = value);
        let cells = Vec::from_iter(x.iter().map(|&x| (x as u32).min(99)));
        for way in 0..3 {
            found.fill(blank);
            let outcome = match way {
                0 => sample::map(&x, &table, &mut found),
                1 => Threads.run(sample::entry(), (&x, &table), &mut found),
                _ => Threads.run(sample_in_rust::entry(), (&x, &cells, &table), &mut found),
            };
            assert!(matches!(outcome, Err(RunError::Lookup { item: 37, .. })), "{outcome:?}");
            assert!((0..x.len()).all(|k| found[k] == if bad.contains(&k) { blank } else { expected[k] }));
        }
        assert!(matches!(sample::map(&x, &[], &mut found), Err(RunError::Lookup { item: 0, .. })));
    });
}

#[kernel]
#[formula]
fn guarded<T: Real>(k: i32, #[uniform] links: &[(u32, bool)], #[uniform] values: &[T]) -> T {
    if k >= 0 && (k as usize) < links.len() && links[k as usize].1 { values[links[k as usize].0] } else { -1 }
}

#[test]
fn what_rust_would_skip_does_not_fail() {
    let (links, keys) = ([(2, true), (99, false), (0, true)], Vec::from_iter((0..70).map(|k| k % 7 - 2)));
    at_each_level(|| {
        let mut found = [0.0; 70];
        guarded::map(&keys, &links, &[10.0, 11.0, 12.0], &mut found).unwrap();
        assert_eq!(found[..], [-1.0, -1.0, 12.0, -1.0, 10.0, -1.0, -1.0].repeat(10));
        guarded::map(&keys, &[], &[], &mut found).unwrap();
        assert_eq!(found, [-1.0; 70]);
    });
}

#[formula]
fn shuffled<T: Real>(mut m: Matrix<T, 2, 3>, mut counts: [u32; 3], i: usize, j: u32) -> (Matrix<T, 2, 3>, [u32; 3]) {
    m[(i, j as usize)] += m[j as usize + 1];
    counts[j as usize] += 2;
    (m, counts)
}

#[test]
fn arrays_and_matrices_take_any_index() {
    let m = matrix![1.0, 2.0, 3.0; 4.0, 5.0, 6.0];
    assert_eq!(shuffled(m, [1; 3], 1, 2), (matrix![1.0, 2.0, 3.0; 4.0, 5.0, 10.0], [1, 1, 3]));
    assert!(std::panic::catch_unwind(|| shuffled(m, [1; 3], 2, 0)).is_err());
    assert!(std::panic::catch_unwind(|| shuffled(m, [1; 3], 0, 3)).is_err());
}

#[formula]
const GOLDEN: u32 = 0x9e37_79b9;

#[formula]
fn mixed(x: u32) -> u32 {
    (x ^ x >> 16).wrapping_mul(GOLDEN)
}

#[formula]
fn twice(x: u32) -> u32 {
    x + x
}

#[kernel]
#[formula]
fn hashed<T: Real>(index: u32) -> T {
    (mixed(twice(index)) >> 24) as T
}

#[kernel]
fn corners(index: u32, #[uniform] side: u32) -> [u32; 2] {
    [index, (index + 1) % side]
}

#[kernel]
fn gap<T: Real>([a, b]: [T; 2]) -> T {
    b - a
}

#[test]
fn functions_and_kernels_of_integers_alone() {
    let expected: u32 = (0..1000_u32).map(|k| ((2 * k) ^ (2 * k) >> 16).wrapping_mul(GOLDEN) >> 24).sum();
    assert_eq!((hashed::sum::<f64>(count(1000)), twice(4), mixed(1)), (Ok(f64::from(expected)), 8, GOLDEN));
    let (mut ends, mut gaps) = ([[0; 2]; 3], [0.0; 3]);
    corners::run(count(3), 3, &mut ends).unwrap();
    gap::run(Cpu.indices(&ends, 3).unwrap().gather(&[1.0, 2.0, 4.0]), &mut gaps).unwrap();
    assert_eq!(gaps, [1.0, 2.0, -3.0]);
    assert!(matches!(Cpu.indices(&ends, 2), Err(RunError::Index { item: 1, index: 2, table: 2, .. })));
    assert_eq!(Threads.indices(&[2_u32, 0], 3).unwrap().as_slice(), [[2], [0]]);
}

#[kernel]
#[formula]
fn step<T: Real>(steps: u32, x: T) -> (u32, T) {
    (steps + u32::from(x > 0), x)
}

#[test]
fn a_sink_may_take_the_integers_apart() {
    at_each_level(|| {
        let (mut steps, x, mut total) =
            (Vec::from_iter(0..50), Vec::from_iter((0..50).map(|k| f32::from(k % 2_u8))), 0.0);
        Cpu.run(step::entry(), (InPlace, &x), (&mut steps, sum(&mut total))).unwrap();
        assert_eq!((steps, total), (Vec::from_iter((0..50).map(|k| k + k % 2)), 25.0));
    });
}

#[test]
fn an_inline_formula_takes_integers_and_slices() {
    let (table, n) = ([1.0_f32, 2.0, 4.0, 8.0], 3_usize);
    let (total, last) = matrix! {
        let mut total: f32 = 0;
        let (table, n): (&[f32], usize) = (&table[..], n);
        for k in 0..n {
            total += table[k] * k as f32;
        }
        (total, total as u32 % 4)
    };
    assert_eq!((total, last), (10.0, 2));
}

/// The known answers of Random123, for Philox2x32-10.
#[test]
fn random_bits_are_the_published_ones() {
    assert_eq!(random::bits(0, 0, 0), [0xff1d_ae59, 0x6cd1_0df2]);
    assert_eq!(random::bits(u32::MAX, u32::MAX, u32::MAX), [0x2c3f_628b, 0xab4f_d7ad]);
    assert_eq!(random::bits(0x1319_8a2e, 0x243f_6a88, 0x85a3_08d3), [0xdd7c_e038, 0xf62a_4c12]);
}

#[kernel]
#[formula]
fn draws<T: Real>(index: u32, #[uniform] seed: u32) -> (T, T, [u32; 2]) {
    (random::uniform::<T>(seed, index, 0), random::normal(seed, index, 1), random::bits(seed, index, 2))
}

#[test]
fn random_numbers_repeat_and_have_their_distributions() {
    fn check<T: Scalar + Into<f64> + std::fmt::Debug>() {
        let expected = Vec::from_iter(
            (0..20_000).map(|k| (random::uniform::<T>(5, k, 0), random::normal::<T>(5, k, 1), random::bits(5, k, 2))),
        );
        at_each_level(|| {
            let mut found = vec![(T::ZERO, T::ZERO, [0; 2]); expected.len()];
            draws::run(count(found.len()), 5, &mut found).unwrap();
            assert!(found == expected);
        });
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            expected.iter().map(|&(u, n, _)| of(u.into(), n.into())).sum::<f64>() / 20_000.0
        };
        assert!(expected.iter().all(|&(u, ..)| T::ZERO <= u && u < T::ONE));
        for (found, wanted, spread) in [
            (mean(&|u, _| u), 0.5, 0.29),
            (mean(&|u, _| u * u), 1.0 / 3.0, 0.3),
            (mean(&|_, n| n), 0.0, 1.0),
            (mean(&|_, n| n * n), 1.0, 1.42),
            (mean(&|_, n| n.powi(4)), 3.0, 9.8),
            (mean(&|u, n| (u - 0.5) * n), 0.0, 0.29),
        ] {
            assert!((found - wanted).abs() < 4.0 * spread / 20_000_f64.sqrt(), "{found} for {wanted}");
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn a_function_of_integers_alone_can_have_several_types() {
    #[smallmatrix::formula]
    fn pick(row: u32, step: i32) -> u32 {
        if step > 0 { row } else { row / 2 }
    }
    assert_eq!([pick(8, 1), pick(8, -1)], [8, 4]);
}

#[test]
fn parts_of_long_entries_are_read_by_themselves() {
    #[kernel]
    #[formula]
    fn pick<T: Real>(k: u32, #[uniform] a: &[[Vector<T, 4>; 27]], #[uniform] b: &[[[T; 20]; 3]]) -> T {
        let mut total = b[k][2][19] + b[k / 2][1][k % 20];
        for part in 0..27 {
            total += a[k + part][part].sum();
        }
        total
    }
    let a: Vec<[Vector<f32, 4>; 27]> =
        Vec::from_iter((0..80).map(|i| std::array::from_fn(|j| vector![i as f32, j as f32, 1, (i * j) as f32])));
    let b: Vec<[[f32; 20]; 3]> = Vec::from_iter(
        (0..60).map(|i| std::array::from_fn(|j| std::array::from_fn(|k| (i * 7 + j * 100 + k * k) as f32))),
    );
    let expected =
        |k: usize| b[k][2][19] + b[k / 2][1][k % 20] + (0..27).map(|part| a[k + part][part].sum()).sum::<f32>();
    let mut found = vec![0.0; 54];
    pick::map(&Vec::from_iter(0..54), &a, &b, &mut found).unwrap();
    assert_eq!(found, Vec::from_iter((0..54).map(expected)));
    assert_eq!(pick(9, &a, &b), expected(9));
    let past = pick::map(&Vec::from_iter(1..55), &a, &b, &mut found);
    assert!(matches!(past, Err(RunError::Lookup { item: 53, .. })));
}
