//! nalgebra's `lu` and `solve` at every size. It is a crate of its own so that it is built only once.

use harness::Contender;
use nalgebra::{SMatrix, SVector};

/// Each has its matrix, row by row, and its right-hand side.
pub type Systems = [(Vec<f64>, Vec<f64>)];

/// Calls a macro with each type and size.
#[macro_export]
macro_rules! for_each_size {
    ($action:ident) => {
        $crate::for_each_size!($action: 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
    };
    ($action:ident: $($size:literal)*) => { $($action!(f32, $size);)* $($action!(f64, $size);)* };
}

pub trait Peer<const N: usize> {
    fn contender(systems: &Systems, only_factors: bool) -> Contender;
}

macro_rules! peer {
    ($float:ident, $size:literal) => {
        impl Peer<$size> for $float {
            fn contender(systems: &Systems, only_factors: bool) -> Contender {
                let matrix = |a: &[f64]| SMatrix::<f64, $size, $size>::from_row_slice(a).cast::<$float>();
                let side = |b: &[f64]| SVector::<f64, $size>::from_row_slice(b).cast::<$float>();
                let (a, b): (Vec<_>, Vec<_>) = systems.iter().map(|(a, b)| (matrix(a), side(b))).unzip();
                let read = |x: Option<SVector<$float, $size>>| x.iter().flatten().map(|&x| f64::from(x)).collect();
                if !only_factors {
                    return Contender::each("nalgebra", (a, b), |a, b| a.lu().solve(b), read);
                }
                let results = a.iter().zip(&b).map(|(a, b)| read(a.lu().solve(b))).collect();
                Contender::checked("nalgebra", results, move || {
                    a.iter().for_each(|a| _ = std::hint::black_box(&a.lu()))
                })
            }
        }
    };
}

for_each_size!(peer);
