//! Times the forces on a mesh, step after step as a simulation runs them, on one core and on pools of threads.

use bench_kernels::meshes::{Tetrahedron, forces};
use smallmatrix::Vector;
use smallmatrix::batch::{Cpu, Device, Indices, Threads};
use std::time::Instant;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Point = Vector<f32, 3>;

/// The median nanoseconds for each item, over 101 calls.
fn time(count: usize, mut work: impl FnMut() -> Outcome<f64>) -> Outcome<f64> {
    let mut times = (0..101).map(|_| work()).collect::<Outcome<Vec<f64>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[50] * 1e9 / count as f64)
}

fn steps<D: Device>(
    device: &D,
    corners: &Indices<4>,
    x: &[Point],
    elements: &[Tetrahedron<f32>],
) -> Outcome<(f64, Vec<Point>)> {
    let (corners, elements) = (device.upload_indices(corners)?, device.upload(elements)?);
    let (mut totals, x) = (device.upload(x)?, device.upload(x)?);
    let time = time(corners.len(), || {
        let start = Instant::now();
        device.run(forces::entry(), (corners.gather(&x), &elements, 1.0, 4.0), corners.scatter_add(&mut totals))?;
        Ok(start.elapsed().as_secs_f64())
    })?;
    Ok((time, device.download(&totals)?))
}

fn main() -> Outcome<()> {
    fastrand::seed(1);
    println!("| Tetrahedra | `Cpu` | 2 threads | 8 threads | 16 threads | `Indices::new` |\n|---|---|---|---|---|---|");
    for side in [20, 43, 80] {
        let (corners, mut x, elements) = bench_mesh::cube(side, false);
        x.iter_mut().for_each(|node| *node += Vector::from_fn(|_, _| 0.1 * fastrand::f32()));
        let (alone, expected) = steps(&Cpu, &corners, &x, &elements)?;
        print!("| {} | {alone:.1} ", corners.len());
        for threads in [2, 8, 16] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let (time, found) = pool.install(|| steps(&Threads, &corners, &x, &elements))?;
            assert!(found == expected);
            print!("| {time:.1}, {:.1}x ", alone / time);
        }
        let checking = time(corners.len(), || {
            let (items, start) = (corners.as_slice().to_vec(), Instant::now());
            let made = Indices::new(items, x.len())?;
            assert_eq!(made.len(), corners.len());
            Ok(start.elapsed().as_secs_f64())
        })?;
        println!("| {checking:.1} |");
    }
    Ok(())
}
