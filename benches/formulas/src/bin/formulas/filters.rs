//! The error-state filter and Joseph's update, beside nalgebra.

use example_formulas::joseph::{Covariance21, Noise3, update21};
use formulas::{Blocks, definite, navigate, random, random_filter};
use harness::{Contender, compare};
use nalgebra::SMatrix;
use smallmatrix::{Matrix, SmallMatrix};

/// These items are large, so fewer stay in cache.
const COUNT: usize = 64;

pub fn compare_all() {
    compare("15-state error-state filter", 1e-12, || {
        let (filters, readings): (Vec<_>, Vec<_>) = std::iter::repeat_with(random_filter).take(COUNT).unzip();
        let blocks = filters.iter().map(Blocks::new).collect();
        vec![
            Contender::each("ours", (filters, readings.clone()), navigate, |filter| Blocks::new(&filter).numbers()),
            Contender::each("nalgebra in 3x3 blocks", (blocks, readings), Blocks::navigate, Blocks::numbers),
        ]
    });
    compare("Joseph update, 21 states", 1e-12, || {
        let item = || (definite::<Covariance21<f64>, 21>(), (random::<3, 21>(), definite::<Noise3<f64>, 3>()));
        let (covariances, sensors): (Vec<_>, Vec<_>) = std::iter::repeat_with(item).take(COUNT).unzip();
        type Sensor = (SMatrix<f64, 3, 21>, SMatrix<f64, 3, 3>);
        let dense: (Vec<SMatrix<f64, 21, 21>>, Vec<Sensor>) = (
            covariances.iter().map(|p| p.to_matrix().into()).collect(),
            sensors.iter().map(|&(h, r)| (h.into(), r.to_matrix().into())).collect(),
        );
        let read = |p: SMatrix<f64, 21, 21>| Matrix::<f64, 21, 21>::from(p).as_slice().to_vec();
        let gain =
            |hp: &SMatrix<f64, 3, 21>, s: SMatrix<f64, 3, 3>| hp.transpose() * s.try_inverse().unwrap_or_default();
        vec![
            Contender::each(
                "ours",
                (covariances, sensors),
                |p, (h, r)| update21(p, h, r),
                |p| p.to_matrix().as_slice().to_vec(),
            ),
            Contender::each(
                "nalgebra, regrouped by hand",
                dense.clone(),
                move |p, (h, r)| {
                    let (hp, ht) = (h * p, h.transpose());
                    let k = gain(&hp, hp * ht + r);
                    let b = p - k * hp;
                    b + (k * r - b * ht) * k.transpose()
                },
                read,
            ),
            Contender::each(
                "textbook nalgebra*",
                dense,
                move |p, (h, r)| {
                    let k = gain(&(h * p), h * p * h.transpose() + r);
                    let a = SMatrix::<f64, 21, 21>::identity() - k * h;
                    a * p * a.transpose() + k * r * k.transpose()
                },
                read,
            ),
        ]
    });
}
