//! Loops that stay loops, against the same text as plain Rust, and their derivatives against finite differences.

use smallmatrix::batch::Level;
use smallmatrix::geometry::Rotation3;
use smallmatrix::{Array, Matrix, Real, Vector, formula, kernel, matrix, vector};

/// Each body as a kernel, on lanes and alone, and as Rust.
macro_rules! like_rust {
    ($($test:ident: |$x:ident, $n:ident| $body:block)*) => {$(
        #[test]
        #[allow(clippy::needless_continue, clippy::explicit_counter_loop)]
        fn $test() {
            #[kernel]
            #[formula]
            fn expanded<T: Real>($x: T, $n: u32) -> (T, u32) $body
            let rust = |$x: f64, $n: u32| -> (f64, u32) { $body };
            let mut random = fastrand::Rng::with_seed(1);
            let (x, n): (Vec<f64>, Vec<u32>) = (0..203).map(|_| (4.0 * random.f64(), random.u32(..30))).unzip();
            let mut found = vec![(0.0, 0); x.len()];
            expanded::map(&x, &n, &mut found).unwrap();
            for k in 0..x.len() {
                assert_eq!([found[k], expanded(x[k], n[k])], [rust(x[k], n[k]); 2], "{} and {}", x[k], n[k]);
            }
            assert_eq!(expanded::runs_on_lanes::<f64>(), Level::current() != Level::Scalar);
        }
    )*};
}

like_rust! {
    a_while_may_take_no_step: |x, n| {
        let (mut y, mut steps) = (x, 0);
        while y < 3.0 && steps < n {
            y = y * 1.5 + 0.125;
            steps += 1;
        }
        (y, steps)
    }
    break_and_continue_leave_at_once: |x, n| {
        let (mut y, mut k, mut is_odd) = (x, 0_u32, false);
        loop {
            k += 1;
            is_odd = !is_odd;
            if k > n {
                break;
            } else if is_odd && y > 2.0 {
                y -= 1.25;
                continue;
            }
            let step = if y > 9.0 { break } else { y * 0.5 };
            y += step;
        }
        (y, 2 * k + is_odd as u32)
    }
    ranges_have_run_time_bounds: |x, n| {
        let (mut y, mut code) = (x, 0_u32);
        for k in (3..n).rev() {
            y = y * 0.75 + k as f64;
        }
        for (j, k) in (n..=20).step_by(3).enumerate() {
            code = code.wrapping_mul(31) ^ (k + 100 * j as u32);
        }
        for k in -(n as i32)..2 {
            y -= (k % 3) as f64;
        }
        (y, code)
    }
    loops_nest: |x, n| {
        let (mut y, mut steps) = (x, 0);
        for i in 0..n {
            let mut rest = i;
            while rest > 0 {
                if rest == 5 {
                    break;
                }
                for j in 0..3 {
                    if y > 50.0 {
                        y *= 0.25;
                        continue;
                    }
                    y += j as f64;
                }
                rest /= 2;
                steps += 1;
            }
        }
        (y, steps)
    }
    a_constant_loop_may_end_early: |x, n| {
        let (mut y, mut short, mut long) = (x, 9_u32, 0);
        for k in 0..6 {
            if y > 5.0 {
                short = k;
                break;
            }
            y *= 1.5;
        }
        for k in 0..1_000_000 {
            y += 0.5;
            if k >= n {
                break;
            }
            long = k;
        }
        (y, 100 * short + long)
    }
    a_loop_too_long_to_unroll_stays_one: |x, n| {
        let mut y = x;
        for _ in 0..if n > 27 { 3 } else { 0 } {
            y += 1.0;
        }
        if n == 0 {
            for k in 0..100_000 {
                y = (y + k as f64) * 0.5;
            }
        }
        (y, n)
    }
    a_loop_that_rust_would_skip_does_not_run: |x, n| {
        let mut y = x - 2.0;
        if y > 0.0 {
            while y < 100.0 {
                y += y;
            }
        }
        (y, 1 << n)
    }
}

#[kernel]
#[formula]
fn escape<T: Real>(c: Vector<T, 2>) -> u32 {
    let mut z = c;
    let mut steps = 0_u32;
    while z.norm_squared() < 4 && steps < 100 {
        z = vector![z.x * z.x - z.y * z.y, 2 * z.x * z.y] + c;
        steps += 1;
    }
    steps
}

#[formula]
fn halvings<T: Real>(mut x: T) -> T {
    let mut count = 0;
    while x > 1 {
        x /= 2;
        count += 1;
    }
    count
}

#[test]
fn each_lane_takes_its_own_steps() {
    let points = [vector![0.0_f32, 0.0], vector![3.0, 0.0], vector![1.0, 0.0], vector![0.5, 0.0]].repeat(9);
    let mut steps = [0; 36];
    escape::map(&points, &mut steps).unwrap();
    assert_eq!(steps[..], [100, 0, 1, 4].repeat(9));
    assert_eq!(halvings(Array::new([0.5, 1024.0, 3.0])), Array::new([0.0, 10.0, 2.0]));
}

fn assert_slopes<const R: usize, const C: usize>(
    found: Matrix<f64, R, C>,
    function: impl Fn(Vector<f64, C>) -> Vector<f64, R>,
    at: Vector<f64, C>,
) {
    let step = |j: usize| Vector::from_fn(|i, _| if i == j { 1e-6 } else { 0.0 });
    let expected = Matrix::<f64, R, C>::from_fn(|i, j| (function(at + step(j))[i] - function(at - step(j))[i]) / 2e-6);
    assert!((found - expected).magnitude() < 1e-6 * expected.magnitude(), "{found} for {expected}");
}

#[formula]
fn swing<T: Real>(start: Vector<T, 3>, steps: u32, table: &[T]) -> Vector<T, 2> {
    let (mut angle, mut speed) = (start.x, start.y);
    for _ in 0..steps {
        let place = (angle + 2) * 2;
        let (cell, fraction) = (place as usize, place - place.floor());
        speed -= 0.1 * start.z * (angle.sin() + table[cell] * (1 - fraction) + table[cell + 1] * fraction);
        for _ in 0..steps / 4 {
            speed *= 1 - 0.01 * angle * angle;
        }
        angle += 0.1 * speed;
        if angle < -0.4 {
            break;
        }
    }
    vector![angle, speed]
}

#[formula]
fn swing_slopes<T: Real>(
    start: Vector<T, 3>,
    steps: u32,
    table: &[T],
) -> (Matrix<T, 2, 3>, Vector<T, 3>, Matrix<T, 3, 3>) {
    let end = swing(start, steps, table);
    (end.jacobian(start), end.norm_squared().gradient(start), end.norm_squared().hessian(start))
}

#[test]
fn derivatives_pass_through_loops_and_tables() {
    let (at, table) = (vector![0.7, 0.2, 1.3], [0.1, -0.2, 0.3, 0.0, 0.25, -0.1, 0.4, 0.2, 0.0]);
    for steps in [0, 1, 9, 40] {
        let (jacobian, _, hessian) = swing_slopes(at, steps, &table);
        assert_slopes(jacobian, |start| swing(start, steps, &table), at);
        assert_slopes(hessian, |start| swing_slopes(start, steps, &table).1, at);
    }
}

#[formula]
fn cube_root<T: Real>(a: T) -> (T, T) {
    let mut x: T = 1;
    loop {
        let residual = x * x * x - a;
        x -= residual / residual.gradient(x);
        if residual.abs() < 1e-13 {
            break;
        }
    }
    (x, x.gradient(a))
}

#[test]
fn a_step_may_take_a_derivative() {
    let (root, slope) = cube_root(8.0_f64);
    assert!((root - 2.0).abs() < 1e-15 && (slope - 1.0 / 12.0).abs() < 1e-15);
}

#[formula]
fn spun<T: Real>(w: Vector<T, 3>, turns: &[Rotation3<T>]) -> (Vector<T, 3>, Matrix<T, 3, 3>) {
    let mut whole = Rotation3::exp(w);
    for turn in turns {
        whole = *turn * whole * Rotation3::exp(w * 0.1);
    }
    let point = whole * vector![1, 2, 3] + whole.log();
    (point, point.jacobian(w))
}

#[test]
fn rotations_pass_through_loops() {
    let (at, turns) =
        (vector![0.3, -0.5, 0.2], [0.1, 0.7, -0.4].map(|angle| Rotation3::exp(vector![angle, 0.2, -angle])));
    let whole = turns.iter().fold(Rotation3::exp(at), |whole, &turn| turn * whole * Rotation3::exp(at * 0.1));
    assert!((spun(at, &turns).0 - whole * vector![1.0, 2.0, 3.0] - whole.log()).magnitude() < 1e-14);
    assert_slopes(spun(at, &turns).1, |w| spun(w, &turns).0, at);
}

#[test]
fn an_inline_formula_loops() {
    let (m, limit) = (matrix![2.0_f64, 0.0; 0.0, 0.5], 10.0);
    let (v, steps) = matrix! {
        let m: Matrix<f64, 2, 2> = m;
        let (mut v, mut steps) = (vector![1, 1], 0);
        while v.x < limit {
            v = m * v;
            steps += 1;
        }
        (v, steps)
    };
    assert_eq!((v, steps), (vector![16.0, 0.0625], 4));
}
