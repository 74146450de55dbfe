//! Each kind of unsafe code once, at sizes that Miri can run.

use smallmatrix::batch::{Cpu, Device, InPlace, Indices, Level, Soa, arg_maximum, minimum, sum};
use smallmatrix::*;

#[derive(Clone, Copy, Debug, PartialEq, Item)]
#[repr(align(32))]
struct Padded<T> {
    position: Vector<T, 3>,
    #[item(skip)]
    id: u8,
}

#[kernel]
#[formula]
fn doubled<T: Real>(item: Padded<T>) -> Padded<T> {
    Padded { position: item.position * 2, ..item }
}

#[kernel]
fn squared<T: Real>(m: Matrix3x3<T>) -> Matrix3x3<T> {
    m * m
}

#[kernel]
fn spring<T: Real>([a, b]: [Vector<T, 3>; 2]) -> (T, [Vector<T, 3>; 2]) {
    ((b - a).norm_squared(), [b - a, a - b])
}

fn numbered<const R: usize, const C: usize>(seed: usize) -> Matrix<f32, R, C> {
    Matrix::from_fn(|i, j| ((seed + i * C + j + 1).pow(3) % 17) as f32 - 8.0)
}

#[test]
fn items_go_into_lanes_and_back() {
    assert!(squared::runs_on_lanes::<f32>() || Level::current() == Level::Scalar);
    let mut padded: Vec<_> = (0..19).map(|id| Padded { position: numbered(id.into()), id }).collect();
    let expected: Vec<_> = padded.iter().map(|&item| doubled(item)).collect();
    doubled::update(&mut padded).unwrap();
    assert_eq!(padded, expected);

    let mut flat: Vec<Matrix3x3<f32>> = (0..19).map(numbered).collect();
    let (mut soa, expected): (Soa<_>, Vec<_>) = (flat.iter().copied().collect(), flat.iter().map(|&m| m * m).collect());
    squared::update(&mut flat).unwrap();
    squared::update_soa(&mut soa).unwrap();
    assert_eq!((flat, soa.iter().collect::<Vec<_>>()), (expected.clone(), expected));
}

#[test]
fn gathers_scatters_and_sums_stay_in_their_tables() {
    let nodes: Vec<Vector<f32, 3>> = (0..20).map(numbered).collect();
    let ends = Indices::<2>::new((0..19).map(|k| [k, 19 - k]).collect(), nodes.len()).unwrap();
    let (mut energy, mut forces) = (0.0, vec![Vector::zero(); 20]);
    spring::run(ends.gather(&nodes), (sum(&mut energy), ends.scatter_add(&mut forces))).unwrap();
    assert_eq!(energy, (0..19).map(|k| (nodes[19 - k] - nodes[k]).norm_squared()).sum::<f32>());
    assert_eq!(forces[3], (nodes[16] - nodes[3]) * 2.0);
}

#[test]
fn a_device_reads_its_sink_and_fills_cells() -> Result<(), batch::RunError> {
    let pairs: Vec<[Vector<f32, 3>; 2]> = (0..70_u8).map(|k| [Vector::zero(), vector![k.into(), 0, 0]]).collect();
    let (mut pairs, mut longest, mut least) = (Cpu.upload(&pairs)?, Cpu.value(0)?, 1.0);
    Cpu.run(spring::entry(), (InPlace,), (arg_maximum(&mut longest), &mut pairs))?;
    // One list is long, so its results go through cells.
    let (ends, mut table) =
        (Indices::<2>::new((0..70).map(|k| [0, 1 + k % 2]).collect(), 3)?, Cpu.upload(&[Vector::zero(); 3])?);
    Cpu.run(spring::entry(), (&pairs,), (minimum(&mut least), ends.scatter_add(&mut table)))?;
    assert_eq!((Cpu.read(&longest)?, least, table[0][0]), (69, 0.0, -69.0 * 70.0));
    Cpu.run(spring::entry(), (&pairs,), (sum(&mut least), ends.scatter(&mut table)))?;
    assert_eq!(table[2][0], 138.0);
    Ok(())
}

#[test]
fn large_matrices_use_only_the_room_that_they_have_written() {
    let a = numbered::<9, 9>(0);
    let (definite, identity) = (a * a.transpose() + Matrix::<f32, 9, 9>::identity(), Matrix::<f32, 9, 9>::identity());
    let (lower, qr) = (definite.cholesky().unwrap().lower(), a.qr::<9>());
    assert!((lower * lower.transpose() - definite).magnitude() < 1e-2);
    assert!((qr.q() * qr.r() - a).magnitude() < 1e-3);
    assert!((definite * definite.try_inverse().unwrap() - identity).magnitude() < 1e-2);
    let small = definite.slice::<0, 0, 6, 6>();
    assert!((small * small.inverse() - Matrix::<f32, 6, 6>::identity()).magnitude() < 1e-2);
}

#[test]
fn fields_and_constants_are_read_in_place() {
    #[derive(Clone, Copy, SmallMatrix)]
    #[matrix(layout = [scale, shift; 0, 1], index)]
    struct Affine {
        scale: f64,
        shift: f64,
    }
    let (mut v, affine) = (vector![1.0, 2.0, 3.0, 4.0], Affine { scale: 2.0, shift: 3.0 });
    v.w += v.z + affine[(1, 1)];
    assert_eq!(v.const_transpose(), matrix![1.0, 2.0, 3.0, 8.0]);
}
