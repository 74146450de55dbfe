//! Pairs, against the quadratic loop.

use smallmatrix::batch::{Cpu, Device, Level, Pairs, Reach, RunError, Threads, maximum, minimum, sum};
use smallmatrix::{Real, Scalar, Vector, formula, kernel, vector};

fn cloud<T: Real, const N: usize>(count: usize, side: f64, seed: u64) -> Vec<Vector<T, N>> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| Vector::from_fn(|_, _| T::from_f64(side * (random.f64() - 0.5)))).collect()
}

fn quadratic<T: Scalar, const N: usize>(
    owns: &[Vector<T, N>],
    others: &[Vector<T, N>],
    radius: T,
    period: T,
) -> Vec<[u32; 2]> {
    let nearest = |gap: T| {
        if gap + gap > period {
            gap - period
        } else if gap + gap < -period {
            gap + period
        } else {
            gap
        }
    };
    let is_near = |a: Vector<T, N>, b: Vector<T, N>| {
        (0..N).map(|k| nearest(b[k] - a[k])).fold(T::ZERO, |sum, x| sum + x * x) < radius * radius
    };
    let all = (0..owns.len()).flat_map(|i| (0..others.len()).map(move |j| [i, j]));
    all.filter(|&[i, j]| (i != j || !std::ptr::eq(owns, others)) && is_near(owns[i], others[j]))
        .map(|pair| pair.map(|k| k as u32))
        .collect()
}

fn sorted(pairs: &Pairs) -> Vec<[u32; 2]> {
    let mut list = Cpu.download_pairs(pairs).unwrap();
    list.sort_unstable();
    list
}

fn check<T: Scalar, const N: usize>(points: &[Vector<T, N>], radius: f64) {
    let (radius, open) = (T::from_f64(radius), T::from_f64(f64::INFINITY));
    assert!(sorted(&Cpu.pairs(points, radius).unwrap()) == quadratic(points, points, radius, open));
}

#[test]
fn clouds_have_the_pairs_of_the_quadratic_loop() {
    for (count, side) in [(0, 1.0), (1, 1.0), (2, 0.1), (300, 6.0), (700, 30.0), (1000, 1.2)] {
        check(&cloud::<f32, 3>(count, side, 1), 1.0);
        check(&cloud::<f64, 2>(count, side, 2), 0.7);
    }
    let (owns, others) = (cloud::<f64, 3>(333, 5.0, 3), cloud::<f64, 3>(500, 7.0, 4));
    assert!(sorted(&Cpu.pairs_between(&owns, &others, 1.1).unwrap()) == quadratic(&owns, &others, 1.1, f64::INFINITY));
    assert_eq!(sorted(&Cpu.pairs_between(&owns[..1], &owns[..1], 1.0).unwrap()), [[0, 0]]);
    assert!(sorted(&Cpu.pairs_between(&owns, &others[..0], 1.0).unwrap()).is_empty());
}

#[test]
fn points_may_lie_anywhere() {
    let near = cloud::<f64, 3>(200, 4.0, 5);
    for far in [1e9, -1e15, 1e300] {
        check(&Vec::from_iter(near.iter().flat_map(|&x| [x, x + vector![far, -far, 0.0]])), 1.0);
    }
    check(&[vector![f32::MAX, 0.0], vector![f32::MIN, 0.0], vector![f32::MAX, 1e-4]], 1e-3);
    check(&[vector![-3.0_f32, 5.0, 1.0]; 900], 1e-10);
}

#[test]
fn a_point_exactly_at_the_radius_is_no_neighbour() {
    for spacing in [1.0, 0.1, 1.0 / 3.0] {
        let lattice =
            Vec::from_iter((0..343).map(|k| vector![k % 7 - 3, k / 7 % 7 - 3, k / 49 - 3].cast::<f32>() * spacing));
        for radius in [spacing, spacing.next_up(), 2.0 * spacing, 3.0 * spacing] {
            check(&lattice, radius.into());
        }
    }
    assert!(sorted(&Cpu.pairs(&[vector![0.0, 0.0], vector![3.0, 4.0]], 5.0).unwrap()).is_empty());
}

#[test]
fn a_periodic_box_has_pairs_across_its_edges() {
    for side in [2.0, 2.5, 3.1, 9.0] {
        let mut points = cloud::<f32, 3>(400, side.into(), 6);
        (points[0], points[1]) = (Vector::uniform(side / 2.0), Vector::uniform(-side / 2.0));
        let reach = Reach::periodic(1.0, points[1], points[0]);
        assert!(sorted(&Cpu.pairs(&points, reach).unwrap()) == quadratic(&points, &points, 1.0, side));
    }
    let channel = Reach::periodic(1.0, vector![0.0, 0.0], vector![8.0, f64::INFINITY]);
    let points = [vector![0.25, 0.0], vector![-16.25, 0.0], vector![0.25, 8.0], vector![87.5, 8.0]];
    assert_eq!(sorted(&Cpu.pairs(&points, channel).unwrap()), [[0, 1], [1, 0], [2, 3], [3, 2]]);
}

#[kernel]
#[formula]
fn spring<T: Real>(
    own: Vector<T, 3>,
    other: Vector<T, 3>,
    kind: u32,
    #[uniform] stiffness: &[T],
) -> (Vector<T, 3>, T, T, T) {
    let length = own.distance(other);
    let energy = stiffness[kind] * (1 - length) * (1 - length);
    (-energy.gradient(own), energy, length, length)
}

type Outcome = (Vec<Vector<f64, 3>>, [f64; 3]);

fn springs<D: Device<Error = RunError>>(
    device: &D,
    points: &[Vector<f64, 3>],
    kinds: &[u32],
) -> Result<Outcome, RunError> {
    let (x, kinds, mut forces) = (device.upload(points)?, device.upload(kinds)?, device.upload(points)?);
    let (near, [mut energy, mut least, mut most]) = (device.pairs(&x, 1.0)?, [9.0; 3]);
    let sinks = (near.add_to_own(&mut forces), sum(&mut energy), minimum(&mut least), maximum(&mut most));
    device.run(spring::entry(), (near.own(&x), near.other(&x), near.other(&kinds), &[1.0, 3.0]), sinks)?;
    Ok((device.download(&forces)?, [energy, least, most]))
}

#[test]
fn a_run_over_pairs_has_the_same_bits_on_any_lanes_and_threads() {
    // The first has own points without pairs, and the last takes several rounds.
    for (count, side) in [(2500, 20.0), (500, 4.0), (850, 0.5)] {
        let (points, mut kinds) = (cloud(count, side, 7), Vec::from_iter((0..count as u32).map(|k| k % 2)));
        let (pairs, (mut forces, mut totals)) =
            (quadratic(&points, &points, 1.0, f64::INFINITY), (points.clone(), [0.0, 9.0, 0.0]));
        for [i, j] in pairs.iter().map(|pair| pair.map(|k| k as usize)) {
            let (force, energy, length, _) = spring(points[i], points[j], kinds[j], &[1.0, 3.0]);
            forces[i] += force;
            totals = [totals[0] + energy, totals[1].min(length), totals[2].max(length)];
        }
        let found = springs(&Threads, &points, &kinds).unwrap();
        assert!(found.0.iter().zip(forces).all(|(a, b)| a.distance(b) < 1e-10));
        assert!((found.1[0] / totals[0] - 1.0).abs() < 1e-12 && found.1[1..] == totals[1..]);
        for level in Level::available().filter(|&level| count < 850 || level != Level::Sse2) {
            level.set_limit();
            assert!(springs(&Cpu, &points, &kinds).unwrap() == found, "{level:?}");
        }
        kinds[pairs[0][0] as usize] = 2;
        let first = pairs.iter().find(|pair| pair[1] == pairs[0][0]).unwrap()[0] as usize;
        assert!(matches!(springs(&Cpu, &points, &kinds), Err(RunError::Lookup { item, .. }) if item == first));
    }
}

#[kernel]
fn product<T: Real>(a: T, b: T) -> T {
    a * b
}

#[test]
fn pairs_may_come_from_a_list() {
    let list = [[2, 0], [0, 3], [2, 3], [2, 0]];
    let (near, mut sums) = (Cpu.listed_pairs(&list, [3, 4]).unwrap(), [0.5; 3]);
    product::run(near.own(&[1.0, 2.0, 3.0]), near.other(&[10.0, 0.0, 0.0, 100.0]), near.add_to_own(&mut sums)).unwrap();
    assert_eq!((sums, Cpu.download_pairs(&near).unwrap()), ([100.5, 0.5, 360.5], vec![[0, 3], [2, 0], [2, 3], [2, 0]]));
    assert!(matches!(Cpu.listed_pairs(&list, [3, 3]), Err(RunError::Index { item: 1, index: 3, .. })));
    let star = Cpu.listed_pairs(&Vec::from_iter((0..5000).map(|k| [1, k % 2])), [40, 2]).unwrap();
    assert_eq!(product::sum(star.own(&[2.0; 40]), star.other(&[1.0, 3.0])), Ok(20_000.0));
}

#[test]
fn bad_input_is_named_and_the_pairs_can_be_rebuilt() {
    let mut points = cloud::<f32, 2>(100, 5.0, 8);
    let (mut near, twin) = (Cpu.pairs(&points, 1.0).unwrap(), Cpu.pairs(&points, 1.0).unwrap());
    for radius in [0.0, -1.0, f32::NAN, f32::INFINITY, 1e-30, 1e30] {
        assert_eq!(Cpu.pairs(&points, radius).unwrap_err(), RunError::Radius);
    }
    let narrow = Reach::periodic(1.0, vector![0.0, 0.0], vector![5.0, 1.9]);
    assert!(matches!(Cpu.pairs(&points, narrow), Err(RunError::Period { axis: 1, .. })));
    let (ones, mut sums) = ([1.0; 100], [0.0; 100]);
    assert_eq!(product::sum(near.own(&ones), twin.other(&ones)), Err(RunError::OtherPairs));
    assert_eq!(product::run(near.own(&ones), near.other(&ones), twin.add_to_own(&mut sums)), Err(RunError::OtherPairs));
    assert!(matches!(product::sum(near.own(&ones), near.other(&ones[1..])), Err(RunError::Table { name: "`b`", .. })));

    (points[70].x, points[12].y) = (f32::NAN, f32::INFINITY);
    let error = Cpu.rebuild_pairs(&mut near, &points, 1.0).unwrap_err();
    assert_eq!(error.to_string(), "item 12 of `points` has a coordinate that is NaN or infinite");
    assert_eq!(product::sum::<f32>(near.own(&[]), near.other(&[])), Ok(0.0));
    let wider = cloud::<f64, 3>(300, 5.0, 9);
    Cpu.rebuild_pairs(&mut near, &wider, 1.5).unwrap();
    assert!(sorted(&near) == quadratic(&wider, &wider, 1.5, f64::INFINITY));
}
