//! Particles, tables, loops and random numbers on one core, beside plain loops.

use bench_kernels::particles::{cubic_root, normal, trilinear, uniform};
use bench_mesh::particles::{DT, Jelly, Point, STIFFNESS, Water, jelly, water};
use glam::{Mat3A, UVec3, Vec3A, Vec4, Vec4Swizzles};
use harness::{Contender, compare};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use smallmatrix::Vector;
use smallmatrix::batch::{Cpu, count};
use std::hint::black_box;

const COUNT: usize = 1 << 17;

fn padded(point: Point) -> Vec3A {
    <[f32; 3]>::from(point).into()
}

fn listed<const N: usize>(results: impl Iterator<Item = [f32; N]>) -> Vec<Vec<f64>> {
    results.map(|numbers| numbers.map(f64::from).to_vec()).collect()
}

/// It sorts the particles into a dense grid, and lists the neighbours once for both passes.
#[derive(Default)]
struct Sph {
    starts: Vec<u32>,
    order: Vec<u32>,
    sorted: Vec<(Vec3A, Vec4)>,
    positions: Vec<Vec3A>,
    neighbours: Vec<u32>,
    ends: Vec<usize>,
    pushes: Vec<Vec3A>,
}

impl Sph {
    fn step(&mut self, x: &[Vec3A], velocities: &[Vec3A], side: u32) {
        let Self { starts, order, sorted, positions, neighbours, ends, pushes } = self;
        let cell = |x: Vec3A| (x.as_uvec3() + 1).dot(UVec3::new(1, side, side * side)) as usize;
        starts.clear();
        starts.resize(side.pow(3) as usize + 1, 0);
        x.iter().for_each(|&x| starts[cell(x)] += 1);
        (1..starts.len()).for_each(|k| starts[k] += starts[k - 1]);
        order.resize(x.len(), 0);
        for (index, &x) in x.iter().enumerate() {
            starts[cell(x)] -= 1;
            order[starts[cell(x)] as usize] = index as u32;
        }
        positions.clear();
        positions.extend(order.iter().map(|&index| x[index as usize]));
        neighbours.resize(80 * x.len(), 0);
        ends.clear();
        sorted.clear();
        let mut end = 0;
        for (i, &own) in positions.iter().enumerate() {
            let (start, side) = (end, side as usize);
            for row in 0..9 {
                let first = cell(own) + row % 3 * side + row / 3 * side * side - 1 - side - side * side;
                let range = starts[first] as usize..starts[first + 3] as usize;
                for (&other, j) in positions[range.clone()].iter().zip(range) {
                    neighbours[end] = j as u32;
                    end += usize::from((own.distance_squared(other) < 1.0) & (j != i));
                }
            }
            let share = |&j: &u32| (1.0 - own.distance_squared(positions[j as usize])).powi(3);
            let density = 0.125 * (1.0 + neighbours[start..end].iter().map(share).sum::<f32>());
            sorted.push((
                own,
                velocities[order[i] as usize].extend(STIFFNESS * (density - 1.0).max(0.0) / (density * density)),
            ));
            ends.push(end);
        }
        pushes.resize(x.len(), Vec3A::ZERO);
        let mut start = 0;
        for ((&(x, own), &end), &index) in sorted.iter().zip(&*ends).zip(&*order) {
            let push = |&j: &u32| {
                let (other_x, other) = sorted[j as usize];
                let distance = (x.distance_squared(other_x) + 1e-12).sqrt();
                ((x - other_x) * ((own.w + other.w) * (1.0 - distance) / distance)
                    + Vec3A::from_vec4(other - own) * 0.15)
                    * (1.0 - distance)
            };
            (pushes[index as usize], start) = (neighbours[start..end].iter().map(push).sum(), end);
        }
    }
}

fn fluid() -> Vec<Contender> {
    let motion = water(COUNT);
    let [x, velocities] = motion.each_ref().map(|points| Vec::from_iter(points.iter().copied().map(padded)));
    let side = x.iter().map(|x| x.max_element()).fold(0.0, f32::max) as u32 + 4;
    let ours = Water::new(&Cpu, &motion).expect("there is room");
    vec![
        Contender::new(
            "ours",
            ours,
            |water| water.step(&Cpu).expect("it is finite"),
            |water| listed(water.pushes.iter().map(|&push| push.into())),
        ),
        Contender::new(
            "glam",
            Sph::default(),
            move |sph| sph.step(&x, &velocities, side),
            |sph| listed(sph.pushes.iter().map(Vec3A::to_array)),
        ),
    ]
}

#[derive(Clone, Copy)]
struct Grain {
    x: Vec3A,
    velocity: Vec3A,
    swirl: Mat3A,
    strain: Mat3A,
}

/// Visits each of a point's 27 nodes, with its weight and the way to it.
#[inline(always)]
fn each_node(x: Vec3A, side: usize, mut visit: impl FnMut(usize, f32, Vec3A)) {
    let first = (x - 0.5).as_uvec3();
    let from = x - first.as_vec3a();
    let weights =
        [0.5 * (1.5 - from) * (1.5 - from), 0.75 - (from - 1.0) * (from - 1.0), 0.5 * (from - 0.5) * (from - 0.5)];
    for k in 0..3 {
        for j in 0..3 {
            let row = first.x as usize + side * (first.y as usize + j + side * (first.z as usize + k));
            (0..3).for_each(|i| {
                visit(
                    row + i,
                    weights[i].x * (weights[j].y * weights[k].z),
                    Vec3A::new(i as f32, j as f32, k as f32) - from,
                )
            });
        }
    }
}

fn material_step(grains: &[Grain], side: usize, (grid, moved): &mut (Vec<Vec4>, Vec<Grain>)) {
    grid.fill(Vec4::ZERO);
    for grain in grains {
        let stress =
            grain.strain * grain.strain.transpose() + Mat3A::IDENTITY * (grain.strain.determinant().ln() - 1.0);
        let affine = grain.swirl - stress * (4.0 * STIFFNESS * DT);
        each_node(grain.x, side, |node, weight, way| {
            grid[node] += (grain.velocity + affine * way).extend(1.0) * weight
        });
    }
    // No grain comes near a wall.
    grid.iter_mut().filter(|node| node.w > 0.0).for_each(|node| *node = *node / node.w - Vec4::Z * DT);
    for (grain, moved) in grains.iter().zip(moved) {
        let (mut velocity, mut swirl) = (Vec3A::ZERO, Mat3A::ZERO);
        each_node(grain.x, side, |node, weight, way| {
            let share = Vec3A::from_vec4(grid[node].xyzz() * weight);
            (velocity, swirl) =
                (velocity + share, swirl + Mat3A::from_cols(share * way.x, share * way.y, share * way.z));
        });
        *moved = Grain {
            x: grain.x + velocity * DT,
            velocity,
            swirl: swirl * 4.0,
            strain: (Mat3A::IDENTITY + swirl * (4.0 * DT)) * grain.strain,
        };
    }
}

fn material() -> Vec<Contender> {
    let (given, in_glam) =
        (jelly(COUNT), |m: smallmatrix::Matrix3x3<f32>| Mat3A::from_cols_array_2d(&m.transpose().to_array()));
    let theirs = given.0.iter().map(|own| Grain {
        x: padded(own.x),
        velocity: padded(own.velocity),
        swirl: in_glam(own.swirl),
        strain: in_glam(own.strain),
    });
    let (grains, side) = (Vec::from_iter(theirs), given.1 as usize);
    let read =
        |jelly: &Jelly<Cpu>| listed(jelly.moved.iter().map(|grain| grain.velocity.extend(grain.strain[(0, 1)]).into()));
    vec![
        Contender::new(
            "ours",
            Jelly::new(&Cpu, &given).expect("there is room"),
            |jelly| jelly.step(&Cpu).expect("it is inside"),
            read,
        ),
        Contender::new(
            "glam",
            (vec![Vec4::ZERO; side.pow(3)], grains.clone()),
            move |out| material_step(&grains, side, out),
            |(_, moved)| listed(moved.iter().map(|grain| grain.velocity.extend(grain.strain.y_axis.x).to_array())),
        ),
    ]
}

fn filling(name: &'static str, pass: impl FnMut(&mut Vec<f32>) + 'static) -> Contender {
    Contender::new(name, vec![0.0; 1 << 14], pass, |out| listed(out.iter().map(|&x| [x])))
}

fn sampling() -> Vec<Contender> {
    let (volume, side) = (Vec::from_iter((0..1 << 18).map(|_| fastrand::f32())), black_box(64));
    let points = Vec::from_iter((0..1 << 14).map(|_| Vector::from_fn(|_, _| 63.0 * fastrand::f32())));
    let (table, theirs) = (volume.clone(), Vec::from_iter(points.iter().copied().map(padded)));
    let plain = move |x: Vec3A| {
        let (cell, side) = (x.as_uvec3(), side as usize);
        let (first, fraction) =
            (cell.x as usize + side * (cell.y as usize + side * cell.z as usize), x - cell.as_vec3a());
        let [a, b, c, d] = [0, side, side * side, side * side + side]
            .map(|row| table[first + row] + (table[first + row + 1] - table[first + row]) * fraction.x);
        let (low, high) = (a + (b - a) * fraction.y, c + (d - c) * fraction.y);
        low + (high - low) * fraction.z
    };
    vec![
        filling("ours", move |out| trilinear::map(&points, &volume, side, out).expect("they are inside")),
        filling("a plain loop", move |out| out.iter_mut().zip(&theirs).for_each(|(out, &x)| *out = plain(x))),
    ]
}

fn converging() -> Vec<Contender> {
    let given = Vec::from_iter((0..1 << 14).map(|_| 0.1 + 100.0 * fastrand::f32()));
    let same = given.clone();
    let plain = |a: f32| {
        let mut x = a;
        loop {
            let step = (x * x * x + x - a) / (3.0 * x * x + 1.0);
            x -= step;
            if step < 1e-5 * x {
                break x;
            }
        }
    };
    vec![
        filling("ours", move |out| cubic_root::map(&given, out).expect("the lengths agree")),
        filling("a plain loop", move |out| out.iter_mut().zip(&same).for_each(|(out, &a)| *out = plain(a))),
    ]
}

/// The generators differ, so each result is checked as its mean and its mean square.
fn drawing(name: &'static str, mut pass: impl FnMut(&mut Vec<f32>) + 'static) -> Contender {
    let mut out = vec![0.0; 1 << 14];
    pass(&mut out);
    let moments = [1, 2].map(|power| out.iter().map(|&x| f64::from(x).powi(power)).sum::<f64>() / out.len() as f64);
    Contender::checked(name, vec![moments.to_vec(); out.len()], move || pass(black_box(&mut out)))
}

fn main() {
    compare("pairs, densities and forces", 1e-2, fluid);
    compare("a material point step", 1e-4, material);
    compare("trilinear sampling", 1e-5, sampling);
    compare("a loop to convergence", 1e-5, converging);
    compare("uniform random numbers", 0.02, || {
        let mut small = SmallRng::seed_from_u64(1);
        vec![
            drawing("ours", |out| uniform::run(count(out.len()), black_box(1), out).expect("the lengths agree")),
            drawing("SmallRng", move |out| out.fill_with(|| small.random())),
        ]
    });
    compare("normal random numbers", 0.05, || {
        let mut small = SmallRng::seed_from_u64(1);
        vec![
            drawing("ours", |out| normal::run(count(out.len()), black_box(1), out).expect("the lengths agree")),
            drawing("SmallRng", move |out| out.fill_with(|| small.sample(rand_distr::StandardNormal))),
        ]
    });
}
