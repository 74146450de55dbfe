//! Structs as items, gathers, scatters and sums.

use behaviour_tests::{assert_close, random};
use example_kernels::meshes::{Tetrahedron, at_rest, forces, grid, grid_nodes};
use smallmatrix::batch::{Indices, Level, Soa, sum};
use smallmatrix::*;
use std::sync::Mutex;

fn at_every_level(check: impl Fn()) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    for level in Level::available() {
        fastrand::seed(1);
        level.set_limit();
        check();
    }
}

/// The documented order, written plainly.
fn tree<T: Real>(numbers: &[T]) -> T {
    let chunk = |numbers: &[T]| {
        let mut columns: Vec<T> =
            (0..32).map(|k| numbers.iter().skip(k).step_by(32).fold(T::ZERO, |sum, &x| sum + x)).collect();
        while let half @ 1.. = columns.len() / 2 {
            columns = (0..half).map(|k| columns[k] + columns[k + half]).collect();
        }
        columns[0]
    };
    let mut level: Vec<T> = numbers.chunks(1024).map(chunk).collect();
    while level.len() > 1 {
        level = level.chunks(2).map(|pair| pair.iter().fold(T::ZERO, |sum, &x| sum + x)).collect();
    }
    level.first().copied().unwrap_or(T::ZERO)
}

/// The documented order of a scatter, for one number of one entry.
fn scattered<T: Real>(entry: T, list: &[T]) -> T {
    let in_order = |list: &[T]| list.iter().fold(-T::ZERO, |sum, &x| sum + x);
    if list.len() <= 64 {
        return list.iter().fold(entry, |sum, &x| sum + x);
    }
    let mut level: Vec<T> = list.chunks(32).map(in_order).collect();
    while level.len() > 1 {
        level = level.chunks(2).map(in_order).collect();
    }
    entry + level[0]
}

#[kernel]
fn edge<T: Real>([a, b]: [Vector<T, 2>; 2], stiffness: T, weight: T) -> ([Vector<T, 2>; 2], T, T, Vector<T, 2>) {
    let pull = (b - a) * stiffness;
    ([pull, -pull * weight], pull[0] * weight, pull[1], a)
}

#[test]
fn every_sink_has_the_bits_of_a_plain_loop_at_any_width_and_on_threads() {
    at_every_level(|| {
        for length in [0, 1, 33, 64, 65, 1024, 1041, 7 * 1024 + 5] {
            let (nodes, materials): (Vec<Vector<f32, 2>>, _) = ((0..50).map(|_| random()).collect(), [0.3, 7.0, 1e-3]);
            let ends = Indices::new((0..length).map(|_| [0, fastrand::u32(..50)]).collect(), 50).unwrap();
            let kinds = Indices::new((0..length).map(|_| [fastrand::u32(..3)]).collect(), 3).unwrap();
            let weights: Soa<f32> = (0..length).map(|_| fastrand::f32()).collect();

            let (mut totals, mut by_kind, mut terms, mut firsts) = (nodes.clone(), [1.0; 3], Vec::new(), Vec::new());
            let (mut pull_lists, mut share_lists) = (vec![[vec![], vec![]]; 50], vec![vec![]; 3]);
            for ((&corners, &[kind]), weight) in ends.as_slice().iter().zip(kinds.as_slice()).zip(weights.iter()) {
                let (pulls, term, share, first) =
                    edge(corners.map(|k| nodes[k as usize]), materials[kind as usize], weight);
                (0..4).for_each(|k| pull_lists[corners[k / 2] as usize][k % 2].push(pulls[k / 2][k % 2]));
                share_lists[kind as usize].push(share);
                terms.push(term);
                firsts.push(first);
            }
            (0..100).for_each(|k| totals[k / 2][k % 2] = scattered(totals[k / 2][k % 2], &pull_lists[k / 2][k % 2]));
            (0..3).for_each(|k| by_kind[k] = scattered(by_kind[k], &share_lists[k]));
            macro_rules! check {
                ($($run:ident $sum:ident)*) => {$(
                    let mut found = (nodes.clone(), 5.0, [1.0; 3], Soa::zeroed(length));
                    let sinks = (ends.scatter_add(&mut found.0), sum(&mut found.1), kinds.scatter_add(&mut found.2), &mut found.3);
                    edge::$run(ends.gather(&nodes), kinds.gather(&materials), &weights, sinks).unwrap();
                    assert_eq!((&found.0, found.1, found.2), (&totals, tree(&terms), by_kind));
                    assert!(found.3.iter().eq(firsts.iter().copied()));
                    assert_eq!(edge::$sum(ends.gather(&nodes), kinds.gather(&materials), &weights).unwrap().1, tree(&terms));
                )*};
            }
            check!(run sum par_run par_sum);
        }
    });
}

#[test]
fn threads_add_to_a_band_of_entries_in_the_order_of_the_items() {
    #[kernel]
    fn spread<T: Real>(x: T) -> [T; 3] {
        [x, x * x * x, x / T::from_f64(3.0)]
    }
    fastrand::seed(2);
    // Each piece of the list has entries of its own, shares some with the next, and the last entries get nothing.
    let (length, entries) = (40_003, 4100);
    let band = (0..length).map(|k| [(); 3].map(|()| k / 10 + fastrand::u32(..60))).collect();
    let band = Indices::new(band, entries).unwrap();
    let mixed: Vec<f32> = (0..length).map(|_| fastrand::f32() - 0.5).collect();
    let zeros = (vec![-0.0; length as usize], vec![-0.0; entries]);
    for (items, start) in [(mixed.clone(), mixed[..entries].to_vec()), zeros] {
        let mut expected = start.clone();
        for (corners, &item) in band.as_slice().iter().zip(&items) {
            corners.iter().zip(spread(item)).for_each(|(&corner, part)| expected[corner as usize] += part);
        }
        let mut found = start;
        spread::par_run(&items, band.scatter_add(&mut found)).unwrap();
        assert!(found.iter().zip(&expected).all(|(a, b)| a.to_bits() == b.to_bits()));
    }
}

#[test]
fn a_narrow_float_is_summed_and_scattered_in_f32() {
    #[kernel]
    fn same<T: Real>(x: T) -> T {
        x
    }
    assert_eq!(same::sum(&[f16::from_f32(0.25); 100_000]), Ok(f16::from_f32(25_000.0)));
    assert_eq!(same::sum(&[0.0_f64; 0]).unwrap().to_bits(), 0);
    // Each one alone would be rounded away.
    for count in [40, 3000] {
        let (indices, mut totals) = (Indices::new(vec![[1]; count], 2).unwrap(), [f16::from_f32(2048.0); 2]);
        same::run(&vec![f16::ONE; count], indices.scatter_add(&mut totals)).unwrap();
        same::par_run(&vec![f16::ONE; count], indices.scatter_add(&mut totals)).unwrap();
        assert_eq!(totals.map(f16::to_f32), [2048.0, 2048.0 + 2.0 * count as f32]);
    }
}

#[test]
fn a_long_list_is_as_accurate_as_a_sum() {
    #[kernel]
    fn same<T: Real>(x: T) -> T {
        x
    }
    let (masses, mut total) = (vec![0.1_f32; 1_000_000], [0.0]);
    same::run(&masses, Indices::new(vec![[0]; masses.len()], 1).unwrap().scatter_add(&mut total)).unwrap();
    assert!((total[0] - 1e5).abs() < 4.0 * f32::EPSILON * 1e5, "{total:?}");
}

#[test]
fn each_wrong_length_is_named_before_anything_is_written() {
    let message = |error: batch::RunError| error.to_string();
    assert_eq!(
        message(Indices::new(vec![[0, 1], [2, 3]], 3).unwrap_err()),
        "item 1 has the index 3, which is out of range for a table of 3"
    );
    let (ends, nodes) =
        (Indices::new(vec![[0, 1], [1, 2]], 3).unwrap(), [vector![1.0, 2.0], vector![0.0, 5.0], vector![4.0, 4.0]]);
    let (mut totals, mut a, mut b, mut c) = (nodes, [9.0; 2], [9.0; 2], [nodes[0]; 2]);
    for ([read, weights, written, last], expected) in [
        ([2, 2, 3, 2], "the table for argument 1 has 2 entries, but its indices are for one of 3"),
        ([3, 1, 3, 2], "`weight` has 1 items, but the first argument has 2"),
        ([3, 2, 2, 2], "the table for the sink has 2 entries, but its indices are for one of 3"),
        ([3, 2, 3, 1], "the sink has 1 items, but the first argument has 2"),
    ] {
        let sinks = (ends.scatter_add(&mut totals[..written]), &mut a, &mut b, &mut c[..last]);
        assert_eq!(
            message(edge::par_run(ends.gather(&nodes[..read]), &[1.0; 2], &[1.0; 2][..weights], sinks).unwrap_err()),
            expected
        );
    }
    assert_eq!((totals, a, b), (nodes, [9.0; 2], [9.0; 2]));
}

#[derive(Clone, Copy, Debug, PartialEq, Item)]
#[repr(align(16))]
struct Aligned<T>(Vector<T, 3>);

#[derive(Clone, Copy, Debug, PartialEq, Item)]
struct Particle<T> {
    #[item(skip)]
    id: u32,
    position: Aligned<T>,
    #[item(skip)]
    is_heavy: bool,
    mass: T,
}

#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
#[matrix(layout = [value])]
struct Labelled<T> {
    value: T,
    #[matrix(skip)]
    label: u32,
}

#[test]
fn padding_alignment_and_skipped_fields_keep_a_formula_on_lanes() {
    #[kernel]
    #[formula]
    fn moved<T: Real>(p: Particle<T>, #[uniform] step: Aligned<T>) -> Particle<T> {
        Particle { position: Aligned(p.position.0 + step.0), mass: 2, ..p }
    }
    #[kernel]
    fn renamed<T: Real>(p: Particle<T>) -> Particle<T> {
        Particle { mass: if p.is_heavy { p.mass } else { T::ZERO }, id: 0, ..p }
    }
    #[kernel]
    #[formula]
    fn doubled<T: Real>(x: Labelled<T>) -> (Labelled<T>, Labelled<T>) {
        (x + x, x)
    }
    fn label<T: Real>(x: Labelled<T>) -> T {
        T::from_f64(x.label.into())
    }
    #[kernel]
    fn through_a_helper<T: Real>(x: Labelled<T>) -> T {
        label(x)
    }
    #[kernel]
    #[formula]
    fn position<T: Real>(p: Particle<T>) -> Aligned<T> {
        p.position
    }
    at_every_level(|| {
        let has_lanes = Level::current() != Level::Scalar;
        assert_eq!([moved::runs_on_lanes::<f32>(), doubled::runs_on_lanes::<f64>()], [has_lanes; 2]);
        assert!(
            !renamed::runs_on_lanes::<f32>()
                && !through_a_helper::runs_on_lanes::<f32>()
                && !moved::runs_on_lanes::<f16>()
        );

        let start: Vec<_> = (0..37)
            .map(|id| Particle { id, position: Aligned(random()), is_heavy: id % 3 == 0, mass: 1.0_f32 })
            .collect();
        let (step, mut updated, mut mapped) = (Aligned(random()), start.clone(), vec![start[0]; 37]);
        moved::update(&mut updated, step).unwrap();
        moved::map(&start, step, &mut mapped).unwrap();
        assert_eq!(updated, mapped);
        assert!(start.iter().zip(&updated).all(|(&p, new)| moved(p, step) == *new));
        renamed::update(&mut updated).unwrap();
        assert!(updated.iter().zip(0..).all(|(p, id)| p.id == id && (p.mass > 0.0) == p.is_heavy));
        assert_eq!(
            position::sum(&start).unwrap().0[2],
            tree(&start.iter().map(|p| p.position.0[2]).collect::<Vec<_>>())
        );

        let labelled: Vec<_> = (0..37).map(|label| Labelled { value: 1.5_f64, label }).collect();
        let (mut pairs, mut labels) = (vec![doubled(labelled[9]); 37], vec![0.0; 37]);
        doubled::map(&labelled, &mut pairs).unwrap();
        through_a_helper::map(&labelled, &mut labels).unwrap();
        assert!((0..37).all(|k| pairs[k] == doubled(labelled[k]) && labels[k] == k as f64));
    });
}

impl<T: Real> std::ops::Neg for Particle<T> {
    type Output = T;
    fn neg(self) -> T {
        id(self)
    }
}

fn id<T: Real>(p: Particle<T>) -> T {
    T::from_f64(p.id.into())
}

#[test]
fn other_code_sees_each_items_own_skipped_field() {
    #[derive(Clone, Copy, Item)]
    struct Pair<T>(Particle<T>, T);
    let start: Vec<_> =
        (0..37).map(|id| Particle { id, position: Aligned(random()), is_heavy: true, mass: 1.0_f32 }).collect();
    let ids: Vec<f32> = (0..37_u8).map(f32::from).collect();
    macro_rules! reads {
        ($($name:ident($($argument:tt)*) over $items:expr => $body:block)*) => {$(
            #[kernel]
            fn $name<T: Real>($($argument)*) -> T $body
            let mut found = vec![0.0; 37];
            $name::map(&$items, &mut found).unwrap();
            assert_eq!(found, ids, stringify!($name));
        )*};
    }
    reads! {
        whole(p: Particle<T>) over start => { id(p) }
        operator(p: Particle<T>) over start => { -p }
        rebuilt(p: Particle<T>) over start => { id(Particle { mass: T::ONE, ..p }) }
        copied(p: Particle<T>) over start => { id(Particle { id: p.id, position: p.position, is_heavy: false, mass: p.mass }) }
        renamed(p: Particle<T>) over start => { let q = p; id(q) }
        nested(p: Pair<T>) over start.iter().map(|&p| Pair(p, 0.0)).collect::<Vec<_>>() => { id(p.0) }
        unpacked([p]: [Particle<T>; 1]) over start.iter().map(|&p| [p]).collect::<Vec<_>>() => { id(p) }
    }
}

#[test]
fn forces_on_a_mesh_are_the_slope_of_its_energy() {
    fastrand::seed(1);
    let (rest, mu, lambda): (Vec<Vector<f64, 3>>, _, _) = (grid_nodes(2).map(Matrix::cast).collect(), 3.0, 7.0);
    let (corners, mut elements) =
        (Indices::new(grid(2).collect(), 27).unwrap(), [Tetrahedron { rest: Matrix::zero(), volume: 0.0 }; 48]);
    at_rest::run(corners.gather(&rest), &mut elements).unwrap();
    assert!((elements.iter().map(|element| element.volume).sum::<f64>() - 1.0).abs() < 1e-14);
    let energy = |x: &[Vector<f64, 3>]| -> f64 {
        let of_element = |(nodes, element): (&[u32; 4], &Tetrahedron<f64>)| {
            let f = Matrix::from_columns([1, 2, 3].map(|k| x[nodes[k] as usize] - x[nodes[0] as usize])) * element.rest;
            let swell = f.determinant() - 1.0;
            element.volume * (mu / 2.0 * (f.norm_squared() - 3.0) - mu * swell + lambda / 2.0 * swell * swell)
        };
        corners.as_slice().iter().zip(&elements).map(of_element).sum()
    };
    let (x, mut totals): (Vec<_>, _) = (rest.iter().map(|x| x + random() * 0.1).collect(), [Vector::zero(); 27]);
    forces::run(corners.gather(&x), &elements, mu, lambda, corners.scatter_add(&mut totals)).unwrap();
    for node in 0..27 {
        let nudged = |axis: usize, step: f64| {
            let mut x = x.clone();
            x[node][axis] += step;
            energy(&x)
        };
        assert_close(
            totals[node],
            Vector::<f64, 3>::from_fn(|axis, _| (nudged(axis, -1e-6) - nudged(axis, 1e-6)) / 2e-6),
            1e-8,
        );
    }
}
