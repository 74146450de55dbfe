//! Times `lu` and `solve` at every size from 7 to 32 beside nalgebra. `benches/run` makes the table.

use harness::{Contender, compare};
use smallmatrix::{Cast, Matrix, Scalar, Vector};
use systems_peer::{Peer, Systems, for_each_size};

/// Few enough that the largest stay in the second-level cache.
const ITEMS: usize = 24;

/// The factors are timed as they stand, and checked by a solution.
fn ours<T: Scalar + Cast<f64> + 'static, const N: usize>(systems: &Systems, only_factors: bool) -> Contender {
    let matrix = |a: &[f64]| Matrix::<T, N, N>::from_fn(|i, j| T::from_f64(a[i * N + j]));
    let side = |b: &[f64]| Vector::<T, N>::from_fn(|i, _| T::from_f64(b[i]));
    let (a, b): (Vec<_>, Vec<_>) = systems.iter().map(|(a, b)| (matrix(a), side(b))).unzip();
    let read = |x: Option<Vector<T, N>>| x.into_iter().flatten().map(Cast::cast).collect();
    if !only_factors {
        return Contender::each("ours", (a, b), |a, b| a.solve(*b), read);
    }
    let results = a.iter().zip(&b).map(|(a, &b)| read(a.lu().map(|lu| lu.solve(b)))).collect();
    Contender::checked("ours", results, move || a.iter().for_each(|a| _ = std::hint::black_box(&a.lu())))
}

fn rows<T: Scalar + Cast<f64> + Peer<N> + 'static, const N: usize>() {
    // With mixed units, each row has a scale of its own, from 1 to 1000.
    for (work, only_factors, spread) in [("lu", true, 0.0), ("solve", false, 0.0), ("solve in mixed units", false, 3.0)]
    {
        compare(&format!("{N}x{N} {work} {}", std::any::type_name::<T>()), 2000.0 * T::EPSILON.cast(), || {
            let system = |_| {
                let units = [(); N].map(|()| 10_f64.powf(spread * fastrand::f64()));
                let entry = |row: usize| (2.0 * fastrand::f64() - 1.0) * units[row];
                ((0..N * N).map(|k| entry(k / N)).collect(), (0..N).map(entry).collect())
            };
            let systems: Vec<_> = (0..ITEMS).map(system).collect();
            vec![ours::<T, N>(&systems, only_factors), T::contender(&systems, only_factors)]
        });
    }
}

fn main() {
    macro_rules! size {
        ($float:ident, $size:literal) => {
            rows::<$float, $size>()
        };
    }
    for_each_size!(size);
}
