//! Programs that compute indices, read slices and find pairs, for every device.

use crate::IS_REPRODUCIBLE;
use crate::devices::{Record, note};
use crate::runs::random;
use conformance_kernels::particles::*;
use conformance_kernels::runs::halves;
use smallmatrix::batch::*;
use smallmatrix::{Matrix, Real, Vector, vector};
use std::fmt::{Debug, Display};

fn told(outcome: Result<impl Sized, impl Display>) -> Option<String> {
    outcome.err().map(|error| error.to_string())
}

fn links<T: Real>(length: usize) -> Vec<Link<T>> {
    let link = |weight| Link { next: fastrand::u32(..length as u32), weight, is_last: fastrand::u8(..4) == 0 };
    random(length).into_iter().map(link).collect()
}

/// Each item takes its own number of steps.
pub fn loops<T: Real + Debug + Send + Sync, D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, mut found) = (Record::new(), vec![(0, T::ZERO, [0; 2], false); length]);
    device.run(escape::entry(), (count(length), 7), &mut found)?;
    note(&mut record, found);
    if IS_REPRODUCIBLE && size_of::<T>() > 2 {
        let mut found = vec![T::ZERO; length];
        device.run(normal::entry(), (count(length),), &mut found)?;
        note(&mut record, found);
    }
    Ok(record)
}

/// An item that fails writes nothing, and the device goes on.
pub fn tables<T: Real + Debug + Send + Sync, D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, table) = (Record::new(), device.upload(&links::<T>(40))?);
    let mut starts = Vec::from_iter((0..length).map(|_| fastrand::u32(..40)));
    for bad in [None, Some(length / 2), Some(length.saturating_sub(1)), None] {
        starts.iter_mut().skip(bad.unwrap_or(length)).step_by(997).for_each(|start| *start += 40);
        let mut found = device.upload(&vec![Matrix::ones(); length.min(5000)])?;
        let outcome = device.run(walk::entry(), (&starts[..found.len()], &table), &mut found);
        note(&mut record, (told(outcome), device.download(&found)?));
        starts.iter_mut().for_each(|start| *start %= 40);
    }
    let (table, mut found, mut total) = (links::<f32>(40), vec![(0.0, 0); length], device.value(0.0)?);
    let mut nexts = device.upload(&vec![0; length])?;
    device.group(|| device.run(look_up::entry(), (&starts, &table), (sum(&mut total), &mut nexts)))?;
    note(&mut record, (device.read(&total)?, device.download(&nexts)?));
    starts.iter_mut().skip(length / 3).take(1).for_each(|start| *start = u32::MAX);
    note(&mut record, told(device.run(look_up::entry(), (&starts, &table), (sum(&mut total), &mut nexts))));
    note(&mut record, (told(device.run(look_up::entry(), (&starts, &table), &mut found)), found));
    Ok(record)
}

/// Indices that never leave the device, with lists of every length.
pub fn indices<D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, mut ends) = (Record::new(), device.upload(&vec![[0; 2]; length])?);
    for table in [1, 300, 70_000] {
        device.run(skewed::entry(), (count(length), table), &mut ends)?;
        let (indices, nodes) =
            (device.indices(&ends, table as usize)?, device.upload(&random::<f32, 4, 1>(table as usize))?);
        let mut totals = device.upload(&random(table as usize))?;
        device.run(halves::entry(), (indices.gather(&nodes),), indices.scatter(&mut totals))?;
        device.run(halves::entry(), (indices.gather(&nodes),), indices.scatter_add(&mut totals))?;
        note(&mut record, (device.download(&totals)?, told(device.indices(&ends, table as usize * 9 / 10))));
    }
    Ok(record)
}

/// Large results, into lists of every length.
pub fn large_scatters<D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, columns) = (Record::new(), device.upload(&random::<f32, 7, 1>(length))?);
    for table in [1, 20_000] {
        let homes = Vec::from_iter((0..length).map(|_| fastrand::u32(..table as u32) >> fastrand::u32(..4).pow(2)));
        let (homes, mut odd, mut even) =
            (device.indices(&homes, table)?, device.upload(&random(table))?, device.upload(&random(table))?);
        device.run(spread_out::entry(), (&columns, random(1)[0]), homes.scatter_add(&mut odd))?;
        device.run(drawn_out::entry::<f32>(), (count(length), random(1)[0]), homes.scatter_add(&mut even))?;
        note(&mut record, (device.download(&odd)?, device.download(&even)?));
    }
    Ok(record)
}

fn pulled<T: Real + Debug + Send + Sync, D: Device>(
    device: &D,
    near: &Pairs<D>,
    [owns, others]: [usize; 2],
) -> Result<String, D::Error> {
    let (own, other, mut forces) =
        (device.upload(&random(owns))?, device.upload(&random(others))?, device.upload(&random(owns))?);
    let weights = device.upload(&Vec::from_iter(random::<T, 1, 1>(others).iter().map(|weight| weight[0])))?;
    let [mut total, mut least, mut most] = [T::ONE; 3];
    let sinks = (near.add_to_own(&mut forces), sum(&mut total), minimum(&mut least), maximum(&mut most));
    device.run(pull::entry(), (near.own(&own), near.other(&other), near.other(&weights), T::HALF), sinks)?;
    let list = if owns < 5000 { device.download_pairs(near)? } else { Vec::new() };
    Ok(format!("{:?}", (device.download(&forces)?, total, least, most, list)))
}

/// Every kind of pairs, sparse and in several rounds.
pub fn pairs<T: Real + Debug + Send + Sync, D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, mut points, flat) = (Record::new(), random::<T, 3, 1>(length), random::<T, 2, 1>(length));
    let radius = |neighbours: f64| T::from_f64((neighbours / (length + 1) as f64).cbrt().min(0.9));
    let (mut near, ones) = (device.pairs(&device.upload(&points)?, radius(60.0))?, Vector::<T, 3>::ones());
    record.push(pulled::<T, D>(device, &near, [length; 2])?);
    device.rebuild_pairs(&mut near, &points, Reach::periodic(radius(9.0), -ones, ones))?;
    record.push(pulled::<T, D>(device, &near, [length; 2])?);
    device.rebuild_pairs_between(&mut near, &flat[..length / 3], &flat, radius(1.0) * radius(9.0))?;
    record.push(pulled::<T, D>(device, &near, [length / 3, length])?);
    let crowd = vec![vector![T::from_f64(-1e9), T::ONE]; length.min(1700)];
    record.push(pulled::<T, D>(device, &device.pairs(&crowd, T::ONE)?, [crowd.len(); 2])?);

    let list = Vec::from_iter((0..length).map(|_| [fastrand::u32(..50) >> fastrand::u32(..8), fastrand::u32(..90)]));
    let listed = device.listed_pairs(&list, [50, 90])?;
    record.push(pulled::<T, D>(device, &listed, [50, 90])?);
    note(&mut record, told(device.listed_pairs(&list, [40, 80])));
    let (flags, others) =
        (device.upload(&[true, true, false, true, false].repeat(10))?, device.upload(&links::<f32>(90))?);
    let (mut totals, table) = (device.upload(&[0.0; 50])?, Vec::from_iter((0..90_u8).map(f32::from)));
    device.run(
        by_kind::entry(),
        (listed.own(&flags), listed.other(&others), &table),
        listed.add_to_own(&mut totals),
    )?;
    note(&mut record, device.download(&totals)?);
    let outcome = device.run(
        by_kind::entry(),
        (listed.own(&flags), listed.other(&others), &table[..80]),
        listed.add_to_own(&mut totals),
    );
    note(&mut record, told(outcome));

    points.iter_mut().skip(length / 2).step_by(7).for_each(|point| point.z = T::from_f64(f64::NAN));
    note(&mut record, told(device.rebuild_pairs(&mut near, &points, T::ONE)));
    note(&mut record, told(device.pairs_between(&points[..length / 2], &points, T::EPSILON)));
    Ok(record)
}
