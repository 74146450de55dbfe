//! Programs that project, assemble and solve, for every device. They fuse, so their bits need `reproducible`.

use crate::devices::{Record, note};
use crate::runs::random;
use conformance_kernels::newton::*;
use smallmatrix::batch::Device;
use smallmatrix::sparse::{BlockMatrix, Limits, conjugate_gradient};
use smallmatrix::{Matrix, Vector};

pub fn projections<D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, mut large) = (Record::new(), random::<f32, 12, 12>(length.min(1025)));
    large.iter_mut().step_by(5).for_each(|m| *m = m.column(0).outer(m.column(0)));
    let (mut found, mut factors) = (large.clone(), vec![(Vector::zero(), Matrix::zero()); large.len()]);
    device.run(projected::entry(), (&large,), &mut found)?;
    device.run(eigen::entry(), (&random::<f64, 7, 7>(large.len()),), &mut factors)?;
    note(&mut record, (found, factors));
    Ok(record)
}

/// The first node has a long list, and some elements name a node twice.
pub fn solves<D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, length, nodes) = (Record::new(), length.min(5000), length.min(5000) / 6 + 2);
    let corners =
        Vec::from_iter((0..length).map(|_| {
            [9, 0, 0, 0].map(|odds| if fastrand::u8(..50) < odds { 0 } else { fastrand::u32(..nodes as u32) })
        }));
    let (corners, x) = (device.indices(&corners, nodes)?, device.upload(&random::<f32, 3, 1>(nodes))?);
    let (mut gradient, mut step) = (device.buffer(nodes, Vector::zero())?, device.buffer(nodes, Vector::zero())?);
    let mut matrix = BlockMatrix::for_indices(device, &corners)?;
    matrix.hold(device, &Vec::from_iter((0..nodes).map(|node| [node == 1, node % 7 == 1, node == 1])))?;
    device.run(
        tetrahedron::entry(),
        (corners.gather(&x),),
        (corners.scatter_add(&mut gradient), corners.scatter_blocks(&mut matrix)),
    )?;
    for iterations in [3, 100] {
        let report =
            conjugate_gradient(device, &matrix, &gradient, &mut step, Limits { iterations, ..Limits::default() })?;
        note(&mut record, (report, device.download(&step)?));
    }
    note(&mut record, (matrix.download(device)?, device.download_indices(&corners)?));

    let owners = device.indices::<u32, 1>(&Vec::from_iter((0..length).map(|_| fastrand::u32(..9))), 9)?;
    let (mut matrix, b, mut x) = (
        BlockMatrix::for_indices(device, &owners)?,
        device.upload(&random::<f64, 5, 1>(9))?,
        device.buffer(9, Vector::zero())?,
    );
    device.run(block::entry(), (&random(length),), owners.scatter_blocks(&mut matrix))?;
    let report = conjugate_gradient(device, &matrix, &b, &mut x, Limits { iterations: 20, ..Limits::default() })?;
    note(&mut record, (report, device.download(&x)?));
    Ok(record)
}
