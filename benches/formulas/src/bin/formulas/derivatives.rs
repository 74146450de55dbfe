//! The four problems, beside their hand derivations and num-dual, singly and under `map`.

use bench_kernels::by_hand::{self, Gaussian};
use bench_kernels::derivatives::{self as ours, Stiffness};
use formulas::{random, random_camera};
use harness::{Contender, compare, items};
use num_dual::{Dual2SVec64, DualNum, DualSVec64};
use smallmatrix::geometry::Rotation3;
use smallmatrix::{Matrix, Matrix3x3, Quaternion, SmallMatrix, Vector, vector};
use std::hint::black_box;

const TOLERANCE: f64 = 1e-10;

/// Each entry becomes the variable `first` plus its index.
fn seeded<const N: usize, const R: usize>(v: Vector<f64, R>, first: usize) -> Vector<DualSVec64<N>, R> {
    Vector::from_fn(|k, _| DualSVec64::from_re(v[k]).derivative(first + k))
}

fn split<const N: usize, const R: usize>(y: Vector<DualSVec64<N>, R>) -> (Vector<f64, R>, Matrix<f64, R, N>) {
    (y.map(|y| y.re), Matrix::from_fn(|i, j| y[i].eps.0.as_ref().map_or(0.0, |slopes| slopes[j])))
}

fn linearised<const R: usize>((value, jacobian): (Vector<f64, R>, Matrix<f64, R, 12>)) -> Vec<f64> {
    [value.as_slice(), jacobian.as_slice()].concat()
}

/// A contender that fills its results with one call.
fn mapped<Out: Copy + 'static>(
    name: &'static str,
    blank: Out,
    read: fn(Out) -> Vec<f64>,
    pass: impl Fn(&mut [Out]) + 'static,
) -> Contender {
    Contender::new(
        name,
        vec![blank; harness::COUNT],
        move |out| pass(out),
        |out| out.iter().copied().map(read).collect(),
    )
}

pub fn compare_all() {
    reprojection();
    between();
    neo_hookean();
    splat();
}

fn reprojection() {
    let inputs = || (items(random_camera), items(|| (random::<3, 1>(), random::<2, 1>())));
    compare("Reprojection", TOLERANCE, || {
        let inputs = inputs();
        let dual = |&camera: &_, &(point, seen): &(_, Vector<f64, 2>)| {
            let (value, jacobian) = split::<12, 2>(ours::project(seeded(camera, 0), seeded(point, 9)));
            (value - seen, jacobian)
        };
        vec![
            Contender::each("ours", inputs.clone(), |&c, &(p, s)| ours::reproject(c, p, s), linearised),
            Contender::each("by hand", inputs.clone(), |&c, &(p, s)| by_hand::reproject(c, p, s), linearised),
            Contender::each("num-dual", inputs, dual, linearised),
        ]
    });
    compare("map: reprojection", TOLERANCE, || {
        let first = (items(random_camera), items(random), items(random));
        let second = first.clone();
        vec![
            mapped("ours", Default::default(), linearised, move |out| {
                ours::reproject::map(&first.0, &first.1, &first.2, out).unwrap()
            }),
            mapped("by hand", Default::default(), linearised, move |out| {
                by_hand::reproject::map(&second.0, &second.1, &second.2, out).unwrap()
            }),
        ]
    });
}

fn between() {
    type Plain = (Quaternion<f64>, Vector<f64, 3>);
    // The hand derivation does not take the short way round, so the errors stay below a half turn.
    let pose = || (Rotation3::exp(random() * 0.5), random::<3, 1>());
    let plain = |&(rotation, translation): &(Rotation3<f64>, Vector<f64, 3>)| (rotation.to_quaternion(), translation);
    compare("Between two poses", TOLERANCE, || {
        let (ends, measured) = (items(|| [pose(), pose()]), items(pose));
        let plain: (Vec<[Plain; 2]>, Vec<Plain>) =
            (ends.iter().map(|ends| ends.each_ref().map(plain)).collect(), measured.iter().map(plain).collect());
        let dual = |&[a, b]: &[Plain; 2], &(q, t): &Plain| {
            let lift = |q: Quaternion<f64>| Quaternion::from(q.to_array().map(DualSVec64::<12>::from_re));
            let moved = |q: Quaternion<f64>, first: usize| {
                let half = seeded(Vector::<f64, 3>::zero(), first).map(|x| x * 0.5);
                lift(q) * Quaternion::new(half[0], half[1], half[2], 1.0.into())
            };
            let back = moved(a.0, 0).conjugate();
            let Quaternion { x, y, z, w } = lift(q).conjugate() * (back * moved(b.0, 6));
            let sine = (x * x + y * y + z * z).sqrt();
            let offset = back.rotate(seeded(b.1, 9) - seeded(a.1, 3)) - t.map(DualSVec64::from_re);
            split::<12, 6>((vector![x, y, z] * (sine.atan2(w) * 2.0 / sine)).vcat(offset))
        };
        vec![
            Contender::each("ours", (ends, measured), |&[a, b], &m| ours::between(a, b, m), linearised),
            Contender::each("by hand", plain.clone(), |&[a, b], &m| by_hand::between(a, b, m), linearised),
            Contender::each("num-dual", plain, dual, linearised),
        ]
    });
    compare("map: between two poses", TOLERANCE, || {
        let poses = [items(pose), items(pose), items(pose)];
        let plain: [Vec<Plain>; 3] = poses.each_ref().map(|poses| poses.iter().map(plain).collect());
        vec![
            mapped("ours", Default::default(), linearised, move |out| {
                ours::between::map(&poses[0], &poses[1], &poses[2], out).unwrap()
            }),
            mapped("by hand", Default::default(), linearised, move |out| {
                by_hand::between::map(&plain[0], &plain[1], &plain[2], out).unwrap()
            }),
        ]
    });
}

fn neo_hookean() {
    let read = |(energy, stress, stiffness): (f64, Matrix3x3<f64>, Stiffness<f64>)| {
        [&[energy], stress.as_slice(), &stiffness.0].concat()
    };
    compare("Neo-Hookean", TOLERANCE, || {
        let inputs = (items(random::<3, 3>), items(|| (3.0, 7.0)));
        let dual = |f: &Matrix3x3<f64>, &(mu, lambda): &(f64, f64)| {
            let f = Matrix3x3::from_fn(|i, j| Dual2SVec64::<9>::from_re(f[(i, j)]).derivative(3 * i + j));
            let swell = f.row(0).dot(f.row(1).cross(f.row(2))) - 1.0;
            let energy = (f.norm_squared() - 3.0) * (mu / 2.0) + swell * (swell * (lambda / 2.0) - mu);
            let (first, second) = (energy.v1.0.unwrap_or_default(), energy.v2.0.unwrap_or_default());
            (energy.re, Matrix::from_fn(|i, j| first[3 * i + j]), Stiffness::from_matrix(second.into()))
        };
        vec![
            Contender::each("ours", inputs.clone(), |&f, &(mu, lambda)| ours::neo_hookean(f, mu, lambda), read),
            Contender::each("by hand", inputs.clone(), |&f, &(mu, lambda)| by_hand::neo_hookean(f, mu, lambda), read),
            Contender::each("num-dual", inputs, dual, read),
        ]
    });
    compare("map: Neo-Hookean", TOLERANCE, || {
        let (first, (mu, lambda)) = (items(random), black_box((3.0, 7.0)));
        let (second, blank) = (first.clone(), ours::neo_hookean(first[0], 0.0, 0.0));
        vec![
            mapped("ours", blank, read, move |out| ours::neo_hookean::map(&first, mu, lambda, out).unwrap()),
            mapped("by hand", blank, read, move |out| by_hand::neo_hookean::map(&second, mu, lambda, out).unwrap()),
        ]
    });
}

fn splat() {
    let read = |(c, (q, s, m)): (Vector<f64, 3>, Gaussian<f64>)| {
        [c.as_slice(), &q.to_array(), s.as_slice(), m.as_slice()].concat()
    };
    let gaussian = || (Quaternion::rotation_about(1.0, random()) * 1.3, random(), random() + vector![0.0, 0.0, 4.0]);
    let (focal, view) = black_box((vector![2.0, 3.0], Matrix3x3::rotation_about(0.5, vector![1.0, 2.0, 3.0])));
    compare("Splat, backward pass", TOLERANCE, || {
        let inputs = (items(gaussian), items(random::<3, 1>));
        let dual = move |&(q, scales, mean): &Gaussian<f64>, pull: &Vector<f64, 3>| {
            let gaussian = (<[_; 4]>::from(seeded(q.to_array().into(), 0)).into(), seeded(scales, 4), seeded(mean, 7));
            let (value, jacobian) =
                split::<10, 3>(ours::splat(gaussian, focal.map(DualSVec64::from_re), view.map(DualSVec64::from_re)));
            let g = jacobian.transpose() * *pull;
            (value, (Quaternion::new(g[0], g[1], g[2], g[3]), g.slice::<4, 0, 3, 1>(), g.slice::<7, 0, 3, 1>()))
        };
        vec![
            Contender::each("ours", inputs.clone(), move |&g, &pull| ours::splat_backward(g, pull, focal, view), read),
            Contender::each(
                "by hand",
                inputs.clone(),
                move |&g, &pull| by_hand::splat_backward(g, pull, focal, view),
                read,
            ),
            Contender::each("num-dual", inputs, dual, read),
        ]
    });
    compare("map: splat, backward pass", TOLERANCE, || {
        let first = (items(gaussian), items(random));
        let second = first.clone();
        vec![
            mapped("ours", Default::default(), read, move |out| {
                ours::splat_backward::map(&first.0, &first.1, focal, view, out).unwrap()
            }),
            mapped("by hand", Default::default(), read, move |out| {
                by_hand::splat_backward::map(&second.0, &second.1, focal, view, out).unwrap()
            }),
        ]
    });
}
