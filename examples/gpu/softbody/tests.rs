//! The body does what mechanics says.

use super::*;
use smallmatrix::batch::{Cpu, Threads};

#[test]
fn a_cube_that_is_crushed_flat_recovers() {
    let mut body = cube(&Cpu, 2, |x| vector![x.x, x.y, 100]).unwrap();
    body.dt = 0.1;
    (0..15).for_each(|_| body.step(&Cpu).unwrap());
    let edges = smallmatrix::Matrix::from_columns([2, 6, 18].map(|node| body.x[node] - body.x[0]));
    assert!(
        (edges.transpose() * edges).distance(Matrix3x3::identity()) < 0.02 && edges.determinant() > 0.98,
        "{edges}"
    );
}

#[test]
fn friction_stops_a_slide_where_coulomb_says() {
    let mut body = cube(&Cpu, 1, |x| x).unwrap();
    (body.moduli, body.dt) = ([1e4; 2], 0.005);
    (0..20).for_each(|_| body.step(&Cpu).unwrap());
    body.nodes.iter_mut().for_each(|node| node.velocity.x = 2.0);
    (0..120).for_each(|_| body.step(&Cpu).unwrap());
    assert!((body.x[0].x - 2.0 * 2.0 / (2.0 * 0.4 * 9.81)).abs() < 0.02 && body.x[0].z > -1e-3, "{}", body.x[0]);
}

/// A beam of 6 by 1 by 1 with no Poisson's ratio, clamped at one end.
fn cantilever(cells: u32, young: f64) -> Body<Cpu> {
    let (long, across) = (6 * cells + 1, cells + 1);
    let place = |node: u32| vector![node % long, node / long % long, node / long / long];
    let is_inside = |node: &u32| place(*node).y < across && place(*node).z < across;
    let renumbered = |node: u32| place(node).dot(vector![1, long, long * across]);
    let corners = grid(6 * cells).filter(|own| own.iter().all(is_inside)).map(|own| own.map(renumbered)).collect();
    let rest = Vec::from_iter((0..long.pow(3)).filter(is_inside).map(|node| place(node).cast() / f64::from(cells)));
    let mut body = Body::new(&Cpu, corners, &rest, |x| x + vector![0, 0, 10.0]).unwrap();
    body.hessian.hold(&Cpu, &Vec::from_iter(rest.iter().map(|x| [x.x == 0.0; 3]))).unwrap();
    (body.moduli, body.dt) = ([young / 2.0; 2], 1e6);
    body
}

#[test]
fn a_cantilever_bends_as_timoshenko_says() {
    let [coarse, fine] = [2, 4].map(|cells| {
        let mut body = cantilever(cells, 1e7);
        body.descend(&Cpu, 1e-3).unwrap();
        1.0 / (10.0 - body.x[6 * cells as usize].z)
    });
    // Linear elements are too stiff, by a term in the square of their size.
    let (found, expected) =
        (3.0 / (4.0 * fine - coarse), 9.81 / 1e7 * (6.0_f64.powi(4) * 12.0 / 8.0 + 36.0 * 6.0 / 5.0));
    assert!((found / expected - 1.0).abs() < 0.03, "{found} {expected}");
}

#[test]
fn newton_converges_quadratically() {
    // Under this much tension no projection changes a Hessian.
    let place = |x: Point| x * 1.15 + vector![0.03 * (9.0 * x.y).sin(), 0.03 * (7.0 * x.z).sin(), 10];
    let mut body = cube(&Cpu, 3, place).unwrap();
    (body.moduli, body.dt) = ([10.0, 20.0], 1e6);
    let is_held = Vec::from_iter(grid_nodes(3).map(|x| [x.iter().any(|&x| x == 0.0 || x == 1.0); 3]));
    body.hessian.hold(&Cpu, &is_held).unwrap();
    let steps = [0; 3].map(|_| body.descend(&Cpu, 1e-12).unwrap());
    assert!(
        steps[0] > 0.01 && steps.windows(2).all(|pair| pair[1] > 0.0 && pair[1] < 2.0 * pair[0] * pair[0]),
        "{steps:?}"
    );
}

fn after<D: Device>(device: &D, steps: usize) -> Vec<Point> {
    let mut body = cube(device, 6, |x| vector![x.x, x.y, 0.99 * x.z]).unwrap();
    (0..steps).for_each(|_| body.step(device).unwrap());
    device.download(&body.x).unwrap()
}

#[test]
fn threads_have_the_bits_of_one_core() {
    assert!(after(&Threads, 1) == after(&Cpu, 1) && after(&Cpu, 1) != after(&Cpu, 0));
}

#[test]
#[ignore = "needs a GPU, and the feature `reproducible`"]
fn a_gpu_has_the_bits_of_the_host() {
    assert!(after(&gpu_examples::open().unwrap(), 30) == after(&Cpu, 30));
}
