//! Programs on `Device`, against plain loops.

use smallmatrix::batch::*;
use smallmatrix::{Real, Vector, f16, kernel, vector};

type Point = Vector<f32, 3>;
type Extremes<T> = ([Vector<T, 3>; 2], [u32; 2]);

const LENGTHS: [usize; 7] = [1, 7, 16, 33, 1025, 4099, 20_011];

#[kernel]
fn same<T: Real>(x: Vector<T, 3>) -> (Vector<T, 3>, Vector<T, 3>, T, T) {
    (x, x, x[0], x[0])
}

#[kernel]
fn pair<T: Real>(x: T) -> [T; 2] {
    [x, -x]
}

#[kernel]
fn leap<T: Real>(x: T, v: T, #[uniform] dt: T) -> (T, T) {
    (x + v * dt, v - x)
}

#[kernel]
fn laplacian<T: Real>([a, b]: [T; 2]) -> [T; 2] {
    [a + a - b, b + b - a]
}

#[kernel]
fn dot<T: Real>(a: T, b: T) -> T {
    a * b
}

#[kernel]
fn plus<T: Real>(x: T, y: T, #[uniform] top: T, #[uniform] bottom: T, #[uniform] sign: T) -> T {
    x + y * (sign * top / bottom)
}

/// Makes a test of each function on each device.
macro_rules! on_each_device {
    ($($test:ident)*) => {
        mod cpu { $(#[test] fn $test() { super::$test(&super::Cpu).unwrap() })* }
        mod threads {
            $(#[test] fn $test() {
                rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| super::$test(&super::Threads)).unwrap()
            })*
        }
    };
}

on_each_device!(extremes_and_the_first_of_equals nan_and_no_items the_last_store_wins two_buffers_in_place conjugate_gradients errors_write_nothing a_scalar_kernel_branches);

fn extremes<T: Real + Send + Sync, D: Device>(device: &D, items: &[Vector<T, 3>]) -> Result<Extremes<T>, D::Error> {
    let (mut low, mut high, mut least, mut greatest) =
        (device.value(Vector::ones())?, Vector::ones(), 5, device.value(5)?);
    let sinks = (minimum(&mut low), maximum(&mut high), arg_minimum(&mut least), arg_maximum(&mut greatest));
    device.run(same::entry(), (&device.upload(items)?,), sinks)?;
    Ok(([device.read(&low)?, high], [least, device.read(&greatest)?]))
}

fn extremes_and_the_first_of_equals<D: Device>(device: &D) -> Result<(), D::Error> {
    fastrand::seed(1);
    for length in LENGTHS {
        let items: Vec<Point> = (0..length).map(|_| Vector::from_fn(|_, _| fastrand::i16(-999..999).into())).collect();
        let corners =
            [f32::min, f32::max].map(|pick| Point::from_fn(|k, _| items.iter().map(|x| x[k]).reduce(pick).unwrap()));
        let positions = corners.map(|corner| items.iter().position(|x| x[0] == corner[0]).unwrap() as u32);
        assert_eq!(extremes(device, &items)?, (corners, positions));
        let narrow: Vec<Vector<f16, 3>> = items.iter().map(|x| x.cast()).collect();
        assert_eq!(extremes(device, &narrow)?, (corners.map(|corner| corner.cast()), positions));
    }
    Ok(())
}

fn nan_and_no_items<D: Device>(device: &D) -> Result<(), D::Error> {
    let endless = [Point::uniform(f32::INFINITY), Point::uniform(f32::NEG_INFINITY)];
    assert_eq!(extremes::<f32, D>(device, &[])?, (endless, [u32::MAX; 2]));
    for corner in endless {
        assert_eq!(extremes(device, &[corner; 40])?, ([corner; 2], [0; 2]));
    }
    for length in LENGTHS {
        let mut items: Vec<Point> = (0..length).map(|k| vector![k as f32, 1.0, 2.0]).collect();
        (items[length / 2][0], items[length - 1][0]) = (f32::NAN, f32::NAN);
        let (corners, positions) = extremes(device, &items)?;
        assert!(corners.iter().all(|corner| corner[0].is_nan() && corner[1] == 1.0));
        assert_eq!(positions, [length as u32 / 2; 2]);
    }
    Ok(())
}

fn the_last_store_wins<D: Device>(device: &D) -> Result<(), D::Error> {
    fastrand::seed(2);
    for length in LENGTHS {
        let ends = Indices::<2>::new((0..length).map(|_| [fastrand::u32(..900), fastrand::u32(..9)]).collect(), 1000)?;
        let (items, mut expected) = (Vec::from_iter((0..length).map(|k| k as f64 + 1.0)), [0.5; 1000]);
        let mut table = device.upload(&expected)?;
        device.run(pair::entry(), (&items,), device.upload_indices(&ends)?.scatter(&mut table))?;
        for (&[a, b], x) in ends.as_slice().iter().zip(items) {
            expected[a as usize] = x;
            expected[b as usize] = -x;
        }
        assert_eq!(device.download(&table)?, expected);
    }
    Ok(())
}

fn two_buffers_in_place<D: Device>(device: &D) -> Result<(), D::Error> {
    for length in LENGTHS {
        let start = Vec::from_iter((0..length).map(|k| k as f32));
        let (mut x, mut v, dt) = (device.upload(&start)?, device.upload(&start)?, device.value(0.5)?);
        device.fill(&mut v, 4.0)?;
        device.group(|| device.run(leap::entry(), (InPlace, InPlace, &dt), (&mut x, &mut v)))?;
        assert_eq!(device.download(&x)?, Vec::from_iter(start.iter().map(|x| x + 2.0)));
        assert_eq!(device.download(&v)?, Vec::from_iter(start.iter().map(|x| 4.0 - x)));
    }
    Ok(())
}

/// On a ring, each row of the matrix sums to two.
fn conjugate_gradients<D: Device>(device: &D) -> Result<(), D::Error> {
    const N: usize = 5000;
    let ring = device.upload_indices(&Indices::new((0..N as u32).map(|k| [k, (k + 1) % N as u32]).collect(), N)?)?;
    let b = Vec::from_iter((0..N).map(|k| (k % 7) as f64));
    let (mut x, mut product) = (device.upload(&[0.0; N])?, device.upload(&[0.0; N])?);
    let (mut residual, mut direction) = (device.upload(&b)?, device.upload(&b)?);
    let (mut old, mut new, mut curvature) = (device.value(dot::sum(&b, &b)?)?, device.value(0.0)?, device.value(0.0)?);
    for _ in 0..25 {
        device.fill(&mut product, 0.0)?;
        device.run(laplacian::entry(), (ring.gather(&direction),), ring.scatter_add(&mut product))?;
        device.run(dot::entry(), (&direction, &product), sum(&mut curvature))?;
        device.run(plus::entry(), (InPlace, &direction, &old, &curvature, 1.0), &mut x)?;
        device.run(plus::entry(), (InPlace, &product, &old, &curvature, -1.0), &mut residual)?;
        device.run(dot::entry(), (&residual, &residual), sum(&mut new))?;
        device.run(plus::entry(), (&residual, InPlace, &new, &old, 1.0), &mut direction)?;
        device.copy(&new, &mut old)?;
    }
    let x = device.download(&x)?;
    assert!((0..N).all(|k| (4.0 * x[k] - x[(k + 1) % N] - x[(k + N - 1) % N] - b[k]).abs() < 1e-10));
    Ok(())
}

fn errors_write_nothing<D: Device>(device: &D) -> Result<(), D::Error> {
    let (mut x, mut v, mut total) = (device.upload(&[1.0; 3])?, device.upload(&[2.0; 4])?, device.value(7.0_f32)?);
    let text = |outcome: Result<(), D::Error>| outcome.unwrap_err().to_string();
    assert!(text(device.run(leap::entry(), (InPlace, InPlace, 1.0), (&mut x, &mut v))).contains("has 4 items"));
    assert!(text(device.run(leap::entry(), (&x, &v, 1.0), (sum(&mut total), &mut [0.0; 3]))).starts_with("`v` has 4"));
    assert!(text(device.copy(&v, &mut x)).starts_with("`to` has 3"));
    let ends = device.upload_indices(&Indices::new(vec![[0, 1]; 3], 5)?)?;
    assert!(text(device.run(pair::entry(), (&x,), ends.scatter(&mut v))).contains("for one of 5"));
    assert_eq!((device.download(&x)?, device.download(&v)?, device.read(&total)?), (vec![1.0; 3], vec![2.0; 4], 7.0));
    Ok(())
}

#[kernel]
fn bisected<T: smallmatrix::Scalar>(square: T, #[uniform] steps: u32) -> T {
    let (mut low, mut high) = (T::ZERO, square);
    for _ in 0..steps {
        let middle = (low + high) * T::HALF;
        match (middle * middle).partial_cmp(&square) {
            Some(std::cmp::Ordering::Less) => low = middle,
            Some(std::cmp::Ordering::Greater) => high = middle,
            _ => return middle,
        }
    }
    low
}

fn a_scalar_kernel_branches<D: Device>(device: &D) -> Result<(), D::Error> {
    let squares = Vec::from_iter((1..5000).map(f64::from));
    let mut roots = device.upload(&squares)?;
    device.run(bisected::entry(), (InPlace, 60), &mut roots)?;
    assert!(device.download(&roots)?.iter().zip(squares).all(|(root, square)| (root - square.sqrt()).abs() < 1e-12));
    assert!(!bisected::runs_on_lanes::<f64>());
    Ok(())
}
