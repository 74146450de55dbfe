//! Programs on `Device` with every source and sink. Their numbers are whole, so that the host's results are exact.

use crate::{GPU, whole};
use conformance_kernels::{newton::*, particles::*, runs::*};
use smallmatrix::batch::*;
use smallmatrix::sparse::{BlockMatrix, Limits, conjugate_gradient};
use smallmatrix::{Matrix, Real, Vector, formula, kernel, random};
use std::fmt::Debug;

type Record = Vec<String>;

fn note(record: &mut Record, result: impl Debug) {
    record.push(format!("{result:?}").replace("-0.0", "0.0"));
}

fn numbers<T: Real>(count: usize) -> Vec<T> {
    whole::<T, 1, 1>(count).iter().map(|x| x[0]).collect()
}

/// The first entry has a long list.
fn skewed<const N: usize>(count: usize, table: u32) -> Vec<[u32; N]> {
    (0..count).map(|_| [(); N].map(|()| fastrand::u32(..table) * fastrand::u32(..2))).collect()
}

fn sinks<T: Real + Debug + Send + Sync, D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, corners) = (Record::new(), device.indices(&skewed::<3>(length, 500), 500)?);
    let (x, mut forces, mut each) = (device.upload(&whole(500))?, device.upload(&whole(500))?, whole(length));
    let (materials, weights, mut total, mut top) =
        (whole(length), device.upload(&numbers(length))?, device.value(T::ONE)?, T::ONE);
    let sinks = (corners.scatter_add(&mut forces), &mut each, sum(&mut total), maximum(&mut top));
    device.run(triangle::entry(), (corners.gather(&x), &materials, &weights, T::ONE), sinks)?;
    note(&mut record, (device.download(&forces)?, &each, device.read(&total)?, top));
    let (mut pair, mut copies) = (Vector::zero(), device.buffer(length, T::ONE)?);
    let sinks = (corners.scatter(&mut forces), sum(&mut pair), minimum(&mut top), &mut copies);
    device.run(triangle::entry(), (corners.gather(&x), &materials, &weights, &device.value(T::HALF)?), sinks)?;
    note(
        &mut record,
        (device.download(&forces)?, pair, top, device.download(&copies)?, device.download_indices(&corners)?),
    );

    let mut items = device.upload(&whole(length))?;
    device.group(|| {
        device.copy(&weights, &mut copies)?;
        (0..70).try_for_each(|_| {
            device.run(exchanged::entry(), (InPlace, InPlace, Vector::ones()), (&mut copies, &mut items))
        })
    })?;
    note(&mut record, (device.download(&copies)?, device.download(&items)?));
    let mut items = whole::<T, 3, 1>(length);
    for odd in [0.0, f64::INFINITY, f64::NAN] {
        items.iter_mut().skip(length / 3).step_by(length / 4 + 1).for_each(|item| item[1] = T::from_f64(odd));
        let (mut low, mut high, mut first, mut last) = (Vector::ones(), Vector::ones(), 7, device.value(7)?);
        device.run(
            spread::entry(),
            (&items,),
            (minimum(&mut low), maximum(&mut high), arg_minimum(&mut first), arg_maximum(&mut last)),
        )?;
        note(&mut record, (low, high, first, device.read(&last)?));
    }
    Ok(record)
}

#[kernel]
#[formula]
fn digits<T: Real>(index: u32, is_odd: bool, #[uniform] seed: u32) -> (T, [i32; 2], [bool; 3]) {
    let (mut left, mut steps) = (index, 0);
    while left > 1 && steps < 90 {
        left = if left % 2 == 0 { left / 2 } else { left.wrapping_mul(3) + 1 };
        steps += 1;
    }
    let drawn = random::uniform::<T>(seed, index, 0);
    let cell = (drawn * -4096) as i32;
    (drawn, [cell.rem_euclid(7) + steps, cell >> (index % 40)], [!is_odd, steps > 9, is_odd && cell % 2 == 0])
}

#[kernel]
#[formula]
fn flipped<T: Real>(flag: bool, x: T) -> bool {
    flag != (x > 0)
}

fn links<T: Real>(length: usize) -> Vec<Link<T>> {
    whole(length)
        .into_iter()
        .map(|weight| Link { next: fastrand::u32(..length as u32), weight, is_last: fastrand::u8(..4) == 0 })
        .collect()
}

fn integers<T: Real + Debug + Send + Sync, D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, mut flags) = (Record::new(), device.buffer(length, true)?);
    device.run(flipped::entry(), (InPlace, &numbers::<T>(length)), &mut flags)?;
    let (mut found, mut drawn, mut cells, mut triples) =
        (vec![(T::ZERO, [0; 2], [false; 3]); length], numbers(length), vec![[0; 2]; length], vec![[true; 3]; length]);
    device.run(digits::entry(), (count(length), &flags, 7), &mut found)?;
    device.run(digits::entry::<T>(), (count(length), &flags, 8), (&mut drawn, &mut cells, &mut triples))?;
    note(&mut record, (found, drawn, cells, triples, device.download(&flags)?));

    let (table, mut starts) =
        (device.upload(&links::<T>(40))?, Vec::from_iter((0..length.min(5000)).map(|_| fastrand::u32(..40))));
    for bad in [starts.len() / 2, starts.len()] {
        starts.iter_mut().skip(bad).step_by(997).for_each(|start| *start += 40);
        let mut found = device.buffer(starts.len(), Matrix::ones())?;
        let outcome = device.run(walk::entry(), (&starts, &table), &mut found);
        note(&mut record, (outcome.map_err(|error| error.to_string()), device.download(&found)?));
        starts.iter_mut().for_each(|start| *start %= 40);
    }
    Ok(record)
}

fn sorted(mut pairs: Vec<[u32; 2]>) -> Vec<[u32; 2]> {
    pairs.sort();
    pairs
}

fn neighbours<T: Real + Debug + Send + Sync, D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, length) = (Record::new(), length.min(3000));
    let mut points =
        Vec::from_iter((0..length).map(|_| Vector::<T, 3>::from_fn(|_, _| T::from_f64(fastrand::i8(-9..9).into()))));
    let (x, weights, mut forces) =
        (device.upload(&points)?, device.upload(&numbers(length))?, device.upload(&whole(length))?);
    let (near, [mut total, mut least, mut most]) = (device.pairs(&x, T::from_f64(3.0))?, [T::ONE; 3]);
    let sinks = (near.add_to_own(&mut forces), sum(&mut total), minimum(&mut least), maximum(&mut most));
    device.run(pull::entry(), (near.own(&x), near.other(&x), near.other(&weights), T::ONE), sinks)?;
    note(&mut record, (device.download(&forces)?, total, least, most, sorted(device.download_pairs(&near)?)));
    let (mut near, number) = (near, T::from_f64);
    for (scale, shift) in [(1.0, 0.0), (64.0, 1e9), (1.0 / 1024.0, -3.0)] {
        let moved = Vec::from_iter(
            points
                .iter()
                .zip([shift, 0.0].into_iter().cycle())
                .map(|(&x, shift)| x * number(scale) + Vector::uniform(number(shift))),
        );
        device.rebuild_pairs(&mut near, &moved, number(2.0 * scale))?;
        note(&mut record, sorted(device.download_pairs(&near)?));
    }
    device.rebuild_pairs(
        &mut near,
        &points,
        Reach::periodic(number(2.5), Vector::uniform(number(-8.0)), Vector::uniform(number(8.0))),
    )?;
    note(&mut record, sorted(device.download_pairs(&near)?));
    let flat = Vec::from_iter(points.iter().map(|x| Vector::new([[x.x], [x.y]])));
    for (owns, others) in [(length / 3, length), (length, 0)] {
        device.rebuild_pairs_between(&mut near, &flat[..owns], &flat[..others], number(1.5))?;
        note(&mut record, sorted(device.download_pairs(&near)?));
    }
    note(&mut record, device.listed_pairs(&skewed::<2>(length, 50), [49, 45]).err().map(|error| error.to_string()));
    note(&mut record, device.indices(&skewed::<2>(length, 300), 290).err().map(|error| error.to_string()));
    points.iter_mut().skip(length / 2).for_each(|point| point.z = T::from_f64(f64::NAN));
    note(&mut record, device.pairs(&points, T::ONE).err().map(|error| error.to_string()));

    let listed = device.listed_pairs(&skewed::<2>(length, 50), [50, 90])?;
    let (flags, others, table) = (
        device.upload(&[true, true, false, true, false].repeat(10))?,
        device.upload(&links::<f32>(90))?,
        numbers::<f32>(90),
    );
    let mut totals = device.buffer(50, 1.0)?;
    device.run(
        by_kind::entry(),
        (listed.own(&flags), listed.other(&others), &table),
        listed.add_to_own(&mut totals),
    )?;
    note(&mut record, device.download(&totals)?);
    let outcome = device.run(
        by_kind::entry(),
        (listed.own(&flags), listed.other(&others), &table[..60]),
        listed.add_to_own(&mut totals),
    );
    note(&mut record, outcome.map_err(|error| error.to_string()));
    Ok(record)
}

macro_rules! programs {
    ($($name:ident: $program:ident $number:ident,)*) => {$(
        #[test]
        fn $name() {
            for length in [0, 1, 129, 4097, 70_001] {
                fastrand::seed(1);
                let expected = $program::<$number, _>(&Cpu, length).unwrap();
                fastrand::seed(1);
                for (k, (found, expected)) in $program::<$number, _>(&*GPU, length).unwrap().iter().zip(expected).enumerate() {
                    let start = found.bytes().zip(expected.bytes()).take_while(|(a, b)| a == b).count().saturating_sub(60);
                    assert!(*found == expected, "note {k} with {length} items:\n{:.200}\n{:.200}", &found[start..], &expected[start..]);
                }
            }
        }
    )*};
}

programs! {
    every_source_and_sink: sinks f32,
    every_source_and_sink_in_f64: sinks f64,
    integers_loops_and_tables: integers f32,
    integers_loops_and_tables_in_f64: integers f64,
    pairs: neighbours f32,
    pairs_in_f64: neighbours f64,
}

fn newton_step<D: Device>(device: &D) -> Result<Vec<Vector<f32, 3>>, D::Error> {
    fastrand::seed(2);
    let (corners, x) = (
        device.indices(&skewed::<4>(900, 60), 60)?,
        device.upload(&Vec::from_iter(whole::<f32, 3, 1>(60).into_iter().map(|x| x * 0.2)))?,
    );
    let (mut gradient, mut step) = (device.buffer(60, Vector::zero())?, device.buffer(60, Vector::zero())?);
    let mut matrix = BlockMatrix::for_indices(device, &corners)?;
    matrix.hold(device, &Vec::from_iter((0..60).map(|node| [node == 1, node % 7 == 1, node == 1])))?;
    device.run(
        tetrahedron::entry(),
        (corners.gather(&x),),
        (corners.scatter_add(&mut gradient), corners.scatter_blocks(&mut matrix)),
    )?;
    conjugate_gradient(device, &matrix, &gradient, &mut step, Limits { iterations: 200, tolerance: 1e-6 })?;
    device.download(&step)
}

#[test]
fn a_step_of_newtons_method_agrees_and_repeats() {
    let (found, expected) = (newton_step(&*GPU).unwrap(), newton_step(&Cpu).unwrap());
    assert!(expected.iter().any(|step| step.magnitude() > 0.1));
    found
        .iter()
        .zip(expected)
        .for_each(|(&found, expected)| assert!(found.distance(expected) < 1e-3, "{found:?}, {expected:?}"));
    assert_eq!(newton_step(&*GPU).unwrap(), found);
}
