//! Formulas and `map`, in `f32` on one thread.

use crate::factor::{nalgebra_inverse, nalgebra_svd, rebuilt, unary};
use bench_kernels::splat::{Sym2, project};
use bench_kernels::tracking::{Cov6, Filter, step};
use bench_kernels::{inverse3, inverse4, inverse6, product4, svd3};
use cpu_benches::workloads::{self, MODEL};
use cpu_benches::{convert, numbers, random};
use glam::Mat4;
use harness::{COUNT, Contender, compare, items};
use smallmatrix::batch::{Level, Soa};
use smallmatrix::{Matrix, Matrix2x2, Matrix3x3, Matrix4x4, SmallMatrix, Vector};
use std::hint::black_box;
use std::time::Instant;
use ultraviolet::{Mat3x8, Vec3x8, f32x8};

fn mapped<Out: Copy + 'static, E: std::fmt::Debug>(
    blank: Out,
    map: impl Fn(&mut [Out]) -> Result<(), E> + 'static,
    read: impl Fn(Out) -> Vec<f64>,
) -> Contender {
    Contender::new(
        "ours",
        vec![blank; COUNT],
        move |out| map(out).unwrap(),
        |out| out.iter().map(|&result| read(result)).collect(),
    )
}

fn filter_numbers((x, p): Filter<f32>) -> Vec<f64> {
    [numbers(x), numbers(p.to_matrix())].concat()
}

fn kalman(uses_map: bool) -> Vec<Contender> {
    let (filters, z, model) = (items(workloads::random_filter), items(random::<f32, 3, 1>), black_box(MODEL));
    let (dt, noise, variances) = (model.0, model.1, model.2.into());
    let by_hand = Contender::each(
        "by hand",
        (filters.iter().map(|&(x, p)| (x.into(), p.0)).collect(), convert(&z)),
        move |&(x, p), &z| workloads::kalman_by_hand(x, p, z, model),
        |(x, p)| filter_numbers((x.into(), Cov6(p))),
    );
    let blocks = Contender::each(
        "nalgebra in blocks",
        (filters.iter().map(|&(x, p)| (x.into(), workloads::to_blocks(p))).collect(), convert(&z)),
        move |(x, p), z| workloads::kalman_blocks(x, p, z, model),
        |(x, p)| filter_numbers((x.into(), workloads::from_blocks(p))),
    );
    let textbook = Contender::each(
        "textbook nalgebra",
        (filters.iter().map(|&(x, p)| (x.into(), p.to_matrix().into())).collect(), convert(&z)),
        move |(x, p), z| workloads::kalman_nalgebra(x, p, z, model),
        |(x, p)| filter_numbers((x.into(), Cov6::from_matrix(p.into()))),
    );
    let ours = if uses_map {
        mapped(filters[0], move |out| step::map(&filters, &z, dt, noise, variances, out), filter_numbers)
    } else {
        Contender::each("ours", (filters, z), move |&filter, &z| step(filter, z, dt, noise, variances), filter_numbers)
    };
    vec![ours, by_hand, blocks, textbook]
}

/// Both sides keep their data in 256-bit lanes.
fn kalman_in_lanes() -> Vec<Contender> {
    fn pack<const N: usize>(number: impl Fn(usize, usize) -> f32) -> [f32x8; N] {
        std::array::from_fn(|k| f32x8::from(std::array::from_fn::<f32, 8, _>(|lane| number(lane, k))))
    }
    let (filters, z, (dt, noise, variances)) =
        (items(workloads::random_filter), items(random::<f32, 3, 1>), black_box(MODEL));
    let model = (dt.into(), noise.map(f32x8::from), variances.map(f32x8::from));
    let groups = filters.chunks(8).zip(z.chunks(8));
    let packed: Vec<_> = groups
        .map(|(f, z)| (pack(|lane, k| f[lane].0[k]), pack(|lane, k| f[lane].1.0[k]), pack(|lane, k| z[lane][k])))
        .collect();
    let unpack = |&(x, p): &([f32x8; 6], [f32x8; 21])| {
        (0..8).map(move |lane| {
            filter_numbers((x.map(|x| x.to_array()[lane]).into(), Cov6(p.map(|p| p.to_array()[lane]))))
        })
    };
    let peer = Contender::new(
        "by hand on f32x8",
        vec![(packed[0].0, packed[0].1); packed.len()],
        move |out| {
            for (out, &(x, p, z)) in out.iter_mut().zip(black_box(&packed)) {
                *out = workloads::kalman_in_lanes(x, p, z, model);
            }
        },
        |out| out.iter().flat_map(unpack).collect(),
    );
    let (filters, z): (Soa<_>, Soa<_>) = (filters.into_iter().collect(), z.into_iter().collect());
    let pass = move |out: &mut Soa<_>| step::map_soa(&filters, &z, dt, noise, variances.into(), out).unwrap();
    vec![Contender::new("ours", Soa::zeroed(COUNT), pass, |out| out.iter().map(filter_numbers).collect()), peer]
}

fn splat(uses_map: bool) -> Vec<Contender> {
    let (splats, (view, focal)) =
        (items(workloads::random_splat), black_box((Matrix3x3::rotation_about(1.0, random()), [2.0, 3.0])));
    let (read, their_view) = (|covariance: Sym2<f32>| numbers(covariance.to_matrix()), view.into());
    let peer = unary(
        "nalgebra",
        splats.iter().map(|&(q, s, t)| (q.into(), s.into(), t.into())).collect(),
        move |(q, s, t)| workloads::splat_nalgebra(q, s, t, &their_view, focal),
        |result| numbers(Matrix2x2::<f32>::from(result)),
    );
    let by_hand = unary(
        "by hand",
        splats.iter().map(|&(q, s, t)| (q.to_array(), s.into(), t.into())).collect(),
        move |&(q, s, t)| workloads::splat_by_hand(q, s, t, view.to_array(), focal),
        |[xx, xy, yy]| read(Sym2 { xx, xy, yy }),
    );
    let ours = if uses_map {
        mapped(Sym2::default(), move |out| project::map(&splats, view, focal, out), read)
    } else {
        unary("ours", splats, move |&splat| project(splat, view, focal), read)
    };
    vec![ours, by_hand, peer]
}

#[smallmatrix::kernel(gpu())]
fn inverse_or_zero<T: smallmatrix::Real>(m: Matrix<T, 6, 6>) -> Matrix<T, 6, 6> {
    let (inverse, valid) = m.try_inverse_masked();
    Matrix::select(valid, inverse, Matrix::zero())
}

fn ultraviolet_inverse(a: &[Matrix3x3<f32>]) -> Contender {
    let pack = |group: &[Matrix3x3<f32>]| {
        let lanes = |i: usize, j: usize| f32x8::from(std::array::from_fn::<f32, 8, _>(|k| group[k][(i, j)]));
        Mat3x8 { cols: [0, 1, 2].map(|j| Vec3x8::new(lanes(0, j), lanes(1, j), lanes(2, j))) }
    };
    let packed: Vec<Mat3x8> = a.chunks(8).map(pack).collect();
    let unpack =
        |group: Mat3x8| (0..8).map(move |k| numbers(Matrix3x3::from_fn(|i, j| group.cols[j][i].to_array()[k])));
    let (out, pass) = (packed.clone(), move |out: &mut Vec<Mat3x8>| {
        out.iter_mut().zip(black_box(&packed)).for_each(|(out, a)| *out = a.inversed())
    });
    Contender::new("ultraviolet", out, pass, |out| out.iter().copied().flat_map(unpack).collect())
}

pub fn run() {
    let from_glam = |result: Mat4| numbers(Matrix4x4::<f32>::from(result));
    compare("Kalman step", 1e-4, || kalman(false));
    compare("Splat", 1e-4, || splat(false));
    compare("map: 4x4 product", 1e-5, || {
        let (a, b) = (items(random::<f32, 4, 4>), items(random::<f32, 4, 4>));
        let peer = Contender::each("glam", (convert::<_, Mat4>(&a), convert::<_, Mat4>(&b)), |a, b| *a * *b, from_glam);
        vec![mapped(Matrix::zero(), move |out| product4::map(&a, &b, out), numbers), peer]
    });
    compare("map_soa: 4x4 product", 1e-5, || {
        let (a, b) = (items(random::<f32, 4, 4>), items(random::<f32, 4, 4>));
        let peer = Contender::each("glam", (convert::<_, Mat4>(&a), convert::<_, Mat4>(&b)), |a, b| *a * *b, from_glam);
        let (a, b): (Soa<_>, Soa<_>) = (a.into_iter().collect(), b.into_iter().collect());
        let pass = move |out: &mut Soa<_>| product4::map_soa(&a, &b, out).unwrap();
        vec![Contender::new("ours", Soa::zeroed(COUNT), pass, |out| out.iter().map(numbers).collect()), peer]
    });
    compare("map: 4x4 inverse", 1e-5, || {
        let a = items(random::<f32, 4, 4>);
        let peer = unary("glam", convert(&a), Mat4::inverse, from_glam);
        vec![mapped(Matrix::zero(), move |out| inverse4::map(&a, out), numbers), peer]
    });
    compare("map: 6x6 inverse", 1e-5, || {
        let a = items(random::<f32, 6, 6>);
        let peer = nalgebra_inverse(&a);
        vec![mapped(Matrix::zero(), move |out| inverse6::map(&a, out), numbers), peer]
    });
    compare("map: 6x6 try_inverse", 1e-5, || {
        let a = items(random::<f32, 6, 6>);
        let peer = nalgebra_inverse(&a);
        vec![mapped(Matrix::zero(), move |out| inverse_or_zero::map(&a, out), numbers), peer]
    });
    compare("map: 3x3 SVD", 1e-3, || {
        let a = items(random::<f32, 3, 3>);
        let peer = nalgebra_svd(&a);
        vec![mapped((Matrix::zero(), Vector::zero(), Matrix::zero()), move |out| svd3::map(&a, out), rebuilt), peer]
    });
    compare("map: Kalman step", 1e-4, || kalman(true));
    compare("map: splat", 1e-4, || splat(true));
    compare("map_soa at 256 bits: Kalman step", 1e-4, || {
        Level::Avx2.set_limit();
        kalman_in_lanes()
    });
    compare("map_soa at 256 bits: 3x3 inverse", 1e-5, || {
        Level::Avx2.set_limit();
        let a = items(random::<f32, 3, 3>);
        let (peer, a) = (ultraviolet_inverse(&a), a.into_iter().collect::<Soa<_>>());
        vec![
            Contender::new(
                "ours",
                Soa::zeroed(COUNT),
                move |out| inverse3::map_soa(&a, out).unwrap(),
                |out| out.iter().map(numbers).collect(),
            ),
            peer,
        ]
    });
}

/// The time per item of `map` when the data does not fit in cache.
pub fn print_scaling() {
    for count in [1_000_000, 3_000_000, 10_000_000] {
        let a: Vec<Matrix4x4<f32>> = items(random).into_iter().cycle().take(count).collect();
        let mut out = a.clone();
        let time = |_| {
            let start = Instant::now();
            inverse4::map(&a, &mut out).unwrap();
            start.elapsed().as_secs_f64() * 1e9 / count as f64
        };
        let best = (0..7).map(time).fold(f64::INFINITY, f64::min);
        assert!(out[count - 1] == a[count - 1].inverse());
        println!("map of 4x4 inverses over {count} items: {best:.1} ns each");
    }
}
