//! Gathers, scatters and sums, beside plain loops in glam.

use bench_kernels::meshes::{Tetrahedron, energy, forces, point_to_plane, skin};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use harness::{Contender, compare};
use smallmatrix::batch::Indices;
use smallmatrix::{Matrix, Matrix3x4, Real, SmallMatrix, Vector, formula, kernel};
use std::hint::black_box;
use std::rc::Rc;

type Point = Vector<f32, 3>;

const MU: f32 = 1.0;
const LAMBDA: f32 = 4.0;

fn random<const R: usize, const C: usize>() -> Matrix<f32, R, C> {
    Matrix::from_fn(|_, _| 2.0 * fastrand::f32() - 1.0)
}

fn in_glam<V: From<[f32; 3]>>(points: &[Point]) -> Vec<V> {
    points.iter().map(|&point| <[f32; 3]>::from(point).into()).collect()
}

/// The harness divides the time by the number of results, so `numbers` is dealt out among `count` of them.
fn dealt(numbers: impl IntoIterator<Item = f32>, count: usize) -> Vec<Vec<f64>> {
    let mut results = vec![Vec::new(); count];
    numbers.into_iter().enumerate().for_each(|(k, number)| results[k % count].push(number.into()));
    results
}

fn listed(points: &[Point], count: usize) -> Vec<Vec<f64>> {
    dealt(points.iter().flat_map(|&point| <[f32; 3]>::from(point)), count)
}

#[formula]
fn unpadded<T: Real>(node: Vector<T, 4>) -> Vector<T, 3> {
    node.slice::<0, 0, 3, 1>()
}

/// With nodes of 16 bytes, as glam's are.
#[kernel]
#[formula]
fn padded_forces<T: Real>(
    x: [Vector<T, 4>; 4],
    element: Tetrahedron<T>,
    #[uniform] mu: T,
    #[uniform] lambda: T,
) -> [Vector<T, 4>; 4] {
    let corners = [unpadded(x[0]), unpadded(x[1]), unpadded(x[2]), unpadded(x[3])];
    (-energy(corners, element, mu, lambda)).gradient(x)
}

/// The forces from the stress, derived by hand.
fn forces_in_glam(corners: &[[u32; 4]], x: &[Vec3A], elements: &[(Mat3A, f32)], totals: &mut [Vec3A]) {
    for (own, &(rest, volume)) in corners.iter().zip(elements) {
        let [a, b, c, d] = own.map(|node| node as usize);
        let f = Mat3A::from_cols(x[b] - x[a], x[c] - x[a], x[d] - x[a]) * rest;
        let cofactors = Mat3A::from_cols(f.y_axis.cross(f.z_axis), f.z_axis.cross(f.x_axis), f.x_axis.cross(f.y_axis));
        let pressure = LAMBDA * (f.x_axis.dot(cofactors.x_axis) - 1.0) - MU;
        let pulls = (f * (MU * volume) + cofactors * (pressure * volume)) * rest.transpose();
        totals[a] += pulls.x_axis + pulls.y_axis + pulls.z_axis;
        totals[b] -= pulls.x_axis;
        totals[c] -= pulls.y_axis;
        totals[d] -= pulls.z_axis;
    }
}

fn elastic(side: u32, is_shuffled: bool) -> Vec<Contender> {
    let (corners, mut x, elements) = bench_mesh::cube(side, is_shuffled);
    let (count, nodes) = (corners.len(), x.len());
    x.iter_mut().for_each(|node| *node += random() * 0.1);
    let converted = |t: &Tetrahedron<f32>| (Mat3A::from_cols_array_2d(&t.rest.transpose().to_array()), t.volume);
    let theirs = (corners.as_slice().to_vec(), in_glam(&x), elements.iter().map(converted).collect::<Vec<_>>());
    let shared = Rc::new((corners, x, elements));
    let ours = |name: &'static str, is_parallel: bool| {
        let shared = Rc::clone(&shared);
        let pass = move |totals: &mut Vec<Point>| {
            let (corners, x, elements) = &*shared;
            let (x, totals) = (corners.gather(x), corners.scatter_add(totals));
            if is_parallel {
                forces::par_run(x, elements, MU, LAMBDA, totals)
            } else {
                forces::run(x, elements, MU, LAMBDA, totals)
            }
            .expect("the lengths agree");
        };
        Contender::new(name, vec![Point::zero(); nodes], pass, |totals| listed(totals, count))
    };
    let (one, all) = (ours("ours", false), ours("par_run*", true));
    let (same, x) = (Rc::clone(&shared), shared.1.iter().map(|node| node.extend(0.0)).collect::<Vec<_>>());
    let padded = Contender::new(
        "ours, padded*",
        vec![Vector::zero(); nodes],
        move |totals| {
            padded_forces::run(same.0.gather(&x), &same.2, MU, LAMBDA, same.0.scatter_add(totals))
                .expect("the lengths agree");
        },
        |totals| dealt(totals.iter().flat_map(|total| <[f32; 3]>::from(total.truncate())), count),
    );
    let glam = Contender::new(
        "glam",
        vec![Vec3A::ZERO; nodes],
        move |totals| forces_in_glam(&theirs.0, &theirs.1, &theirs.2, totals),
        |totals| dealt(totals.iter().flat_map(Vec3A::to_array), count),
    );
    let (same, mut totals) = (Rc::clone(&shared), vec![Point::zero(); nodes]);
    let first = Contender::checked("new Indices and par_run*", one.results().to_vec(), move || {
        let corners = Indices::new(same.0.as_slice().to_vec(), nodes).expect("the nodes are in range");
        forces::par_run(corners.gather(&same.1), &same.2, MU, LAMBDA, corners.scatter_add(&mut totals))
            .expect("the lengths agree");
    });
    let indices = Contender::checked("new Indices*", one.results().to_vec(), move || {
        black_box(Indices::new(shared.0.as_slice().to_vec(), nodes).ok());
    });
    vec![one, glam, padded, all, first, indices]
}

/// The upper triangle of the matrix and then the right-hand side, over the number of points.
fn equations(h: impl Fn(usize, usize) -> f32, g: [f32; 6], count: usize) -> Vec<Vec<f64>> {
    let upper: Vec<f32> = (0..6).flat_map(|i| (i..6).map(move |j| (i, j))).map(|(i, j)| h(i, j)).collect();
    dealt(upper.into_iter().chain(g).map(|sum| sum / count as f32), count)
}

fn alignment(count: usize) -> Vec<Contender> {
    let [points, targets, normals] = [(); 3].map(|()| (0..count).map(|_| random()).collect::<Vec<Point>>());
    let theirs: [Vec<Vec3>; 3] = [&points, &targets, &normals].map(|list| in_glam(list));
    let fold = move || {
        let each = theirs[0].iter().zip(&theirs[1]).zip(&theirs[2]);
        each.fold(([[0.0_f32; 6]; 6], [0.0_f32; 6]), |(mut h, mut g), ((&point, &target), &normal)| {
            let (arm, distance) = (point.cross(normal), normal.dot(point - target));
            let row = [arm.x, arm.y, arm.z, normal.x, normal.y, normal.z];
            for i in 0..6 {
                (i..6).for_each(|j| h[i][j] += row[i] * row[j]);
                g[i] += row[i] * distance;
            }
            (h, g)
        })
    };
    let sum = move || point_to_plane::sum(&points, &targets, &normals).expect("the lengths agree");
    vec![
        Contender::new(
            "ours",
            sum(),
            move |out| *out = sum(),
            |(h, g)| equations(|i, j| h.to_matrix()[(i, j)], (*g).into(), count),
        ),
        Contender::new(
            "a fold in glam",
            fold(),
            move |out| *out = fold(),
            |(h, g)| equations(|i, j| h[i][j], *g, count),
        ),
    ]
}

fn skinning(count: usize) -> Vec<Contender> {
    let joints: Vec<Matrix3x4<f32>> = (0..128).map(|_| random()).collect();
    let bones: Vec<[u32; 4]> = (0..count).map(|_| [(); 4].map(|()| fastrand::u32(..128))).collect();
    let (weights, points): (Vec<[f32; 4]>, Vec<Point>) =
        (0..count).map(|_| (<[f32; 4]>::from(random::<4, 1>()), random())).unzip();
    let affine: Vec<Affine3A> =
        joints.iter().map(|m| Affine3A::from_cols_array_2d(&m.transpose().to_array())).collect();
    let theirs = (bones.clone(), weights.clone(), in_glam::<Vec3A>(&points));
    let bones = Indices::new(bones, joints.len()).expect("the joints are in range");
    let ours = move |out: &mut Vec<Point>| {
        skin::run(bones.gather(&joints), &weights, &points, out).expect("the lengths agree");
    };
    let glam = move |out: &mut Vec<Vec3A>| {
        for (((own, weights), &point), out) in theirs.0.iter().zip(&theirs.1).zip(&theirs.2).zip(out) {
            let part = |k: usize| affine[own[k] as usize].transform_point3a(point) * weights[k];
            *out = part(0) + part(1) + part(2) + part(3);
        }
    };
    vec![
        Contender::new("ours", vec![Point::zero(); count], ours, |out| listed(out, count)),
        Contender::new("glam", vec![Vec3A::ZERO; count], glam, |out| {
            dealt(out.iter().flat_map(Vec3A::to_array), count)
        }),
    ]
}

pub fn compare_all() {
    compare("Mesh: forces on 48,000 tetrahedra", 1e-4, || elastic(20, false));
    compare("Mesh: the same, nodes shuffled", 1e-4, || elastic(20, true));
    compare("Mesh: forces on 477,042 tetrahedra", 1e-4, || elastic(43, false));
    compare("Mesh: point to plane, 2^14 points", 1e-4, || alignment(1 << 14));
    // A plain fold in `f32` has lost most of its digits by then.
    compare("Mesh: point to plane, 2^24 points", 1e-1, || alignment(1 << 24));
    compare("Mesh: skinning 2^14 vertices", 1e-5, || skinning(1 << 14));
}
