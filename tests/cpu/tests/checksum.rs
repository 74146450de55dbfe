//! With `reproducible`, every target gives the same bits.

#![cfg(feature = "reproducible")]

use behaviour_tests::bits;
use smallmatrix::*;

/// The value was recorded on x86-64; what matters is that all targets agree.
#[test]
fn one_checksum_on_every_target() {
    fn workload<T: Scalar + Cast<f64>>(checksum: &mut u64) {
        let mut add = |numbers: &[u64]| {
            numbers
                .iter()
                .for_each(|number| *checksum = (*checksum ^ number).wrapping_mul(0x100_0000_01b3).rotate_left(23))
        };
        let mut state = 1_u64;
        let mut number = |_, _| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            T::from_f64((state >> 40) as f64 / 8_388_608.0 - 1.0)
        };
        for _ in 0..200 {
            let (a, b, c) = (
                Matrix3x3::from_fn(&mut number),
                Matrix4x4::from_fn(&mut number),
                Matrix::<T, 6, 6>::from_fn(&mut number),
            );
            add(bits(
                a * a.inverse()
                    * Matrix3x3::rotation_about(a[0], a.column(1))
                    * a.svd().u
                    * a.symmetric_eigen().vectors,
            )
            .as_slice());
            add(bits(b * b * b.inverse() * b.try_inverse().unwrap_or_default() * b.column(0)).as_slice());
            add(bits(c * c.inverse()).as_slice());
            // Entries this uneven are scaled by a matching.
            let uneven = a.component_mul(matrix![<T> 1, 1e-20, 0; 1e-9, 1e-30, 1; 1, 0, 1e-25]);
            add(bits(uneven.try_inverse().unwrap()).as_slice());
            add(bits(uneven.solve(a).unwrap()).as_slice());
        }
    }
    let mut checksum = 0;
    workload::<f32>(&mut checksum);
    workload::<f64>(&mut checksum);
    assert_eq!(checksum, 0x5cbe_a030_c83e_043f);
}

#[kernel]
#[formula]
fn spring<T: Real>(ends: [Vector<T, 3>; 2], #[uniform] rest: T) -> (T, [Vector<T, 3>; 2]) {
    let turned = Matrix::rotation_about(rest, ends[0]) * ends[1];
    let energy = ((turned - ends[0]).magnitude() - rest).powi(2).tanh();
    (energy, energy.gradient(ends))
}

/// The same for elementary functions, for a formula with its derivative, and for sums.
#[test]
fn one_checksum_of_functions_formulas_and_sums_on_every_target() {
    fn workload<T: Scalar + Cast<f64>>() -> u64 {
        let number = |k: u64| T::from_f64((k.pow(3) % 100_003) as f64 / 50_000.0 - 1.0);
        let mut results = Vec::new();
        for x in (1..500).map(number) {
            let (large, (sine, cosine)) = (x * T::from_f64(60.0), (x * T::from_f64(1e6)).sin_cos());
            results.extend([large.exp(), large.abs().ln(), sine, cosine, large.tan(), x.tanh(), x.asin(), x.acos()]);
            results.extend([large.atan(), sine.atan2(x), large.floor(), x.powi(-7)]);
        }
        let point = |k: u64| Vector::from_fn(|i, _| number(3 * k + i as u64 + 1));
        let ends: Vec<_> = (0..2500).map(|k| [point(2 * k), point(2 * k + 1)]).collect();
        for (energy, [first, second]) in [spring(ends[0], T::HALF), spring::sum(&ends, T::HALF).unwrap()] {
            results.extend(first.into_iter().chain(second).chain([energy]));
        }
        let numbers = results.into_iter().map(|number| Cast::<f64>::cast(number).to_bits());
        numbers.fold(0, |sum, number| (sum ^ number).wrapping_mul(0x100_0000_01b3).rotate_left(23))
    }
    assert_eq!(workload::<f32>() ^ workload::<f64>(), 0x5dfb_13f8_e260_4e72);
}

/// The same for the algorithms of large sizes, which each target runs on its own registers.
#[test]
fn one_checksum_of_large_sizes_on_every_target() {
    fn workload<T: Scalar + Cast<f64>, const N: usize>() -> u64 {
        let a = Matrix::<T, N, N>::from_fn(|i, j| T::from_f64(((i * N + j + 1).pow(3) % 1009) as f64 / 512.0 - 1.0));
        let results = [
            (a * a.transpose() + Matrix::<T, N, N>::identity()).cholesky().unwrap().lower(),
            a.try_inverse().unwrap() * a.determinant(),
            a.solve(a.transpose()).unwrap(),
            a.qr().q(),
            a.symmetric_eigen().vectors,
            a.svd().u,
            a.exponential(),
        ];
        results
            .into_iter()
            .flat_map(bits)
            .fold(0, |sum, number| (sum ^ number).wrapping_mul(0x100_0000_01b3).rotate_left(23))
    }
    assert_eq!(workload::<f32, 11>() ^ workload::<f64, 18>(), 0x3e00_30fb_244e_f407);
}
