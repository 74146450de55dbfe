//! Inputs that break other libraries. The answers in `data/hard_inputs.json` were computed in high precision.

use behaviour_tests::assert_close;
use behaviour_tests::exact::Format;
use serde_json::Value;
use smallmatrix::functional::multiply_add;
use smallmatrix::shape::Min;
use smallmatrix::*;

struct Case<'a>(&'a Value);

fn flatten(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(|| vec![value.as_f64().unwrap()], |items| items.iter().flat_map(flatten).collect())
}

impl Case<'_> {
    fn read<T: Real, const R: usize, const C: usize>(&self, key: &str) -> Matrix<T, R, C> {
        let numbers = flatten(&self.0[key]);
        assert_eq!(numbers.len(), R * C);
        Matrix::from_fn(|i, j| T::from_f64(numbers[i * C + j]))
    }

    fn number(&self, key: &str) -> f64 {
        self.0[key].as_f64().unwrap()
    }

    fn expect<T: Format, const R: usize, const C: usize>(&self, found: impl Into<Option<Matrix<T, R, C>>>) {
        match found.into() {
            None => assert!(self.0["expected"].is_null()),
            Some(found) => assert_close(found, self.read::<f64, R, C>("expected"), self.number("tol")),
        }
    }

    fn expect_rotation<T: Format>(&self, found: Quaternion<T>) {
        let found = Vector::<T, 4>::from(found.to_array());
        self.expect(if found.dot(self.read::<T, 4, 1>("expected")).less(T::ZERO) { -found } else { found });
    }

    fn expect_factors<T: Format, const R: usize, const C: usize, const K: usize>(
        &self,
        u: Matrix<T, R, K>,
        values: Vector<T, K>,
        v: Matrix<T, C, K>,
    ) {
        self.expect(values);
        let (u, v) = (u.cast::<f64>(), v.cast::<f64>());
        assert_close(
            u * Matrix::<f64, K, K>::from_diagonal(values.cast::<f64>()) * v.transpose(),
            self.read::<f64, R, C>("input"),
            self.number("tol"),
        );
        for gram in [u.transpose() * u, v.transpose() * v] {
            assert_close(gram, Matrix::<f64, K, K>::identity(), 64.0 * T::EPSILON.value());
        }
    }

    fn svd<T: Format, const R: usize, const C: usize, const K: usize>(&self)
    where
        (): Min<R, C, K>,
    {
        let svd = self.read::<T, R, C>("input").svd();
        self.expect_factors(svd.u, svd.values, svd.v);
    }

    fn square<T: Format, const N: usize>(&self, operation: &str) {
        let a = self.read::<T, N, N>("input");
        match operation {
            "inverse" => self.expect::<T, N, N>(a.try_inverse()),
            "determinant" => self.expect(matrix![a.determinant()]),
            "cholesky" => self.expect::<T, N, N>(a.cholesky().map(|factor| factor.lower())),
            "svd" => self.svd::<T, N, N, N>(),
            "symmetric_eigen" => self.expect_factors(
                a.symmetric_eigen().vectors,
                a.symmetric_eigen().values,
                a.symmetric_eigen().vectors,
            ),
            "solve" => {
                let x = a.solve(self.read::<T, N, 1>("rhs")).unwrap();
                assert_close(
                    a.cast::<f64>() * x.cast::<f64>(),
                    self.read::<f64, N, 1>("rhs"),
                    self.number("residual_tol"),
                );
            }
            _ => panic!("unknown operation"),
        }
    }

    fn run<T: Format>(&self)
    where
        f64: Cast<T>,
    {
        let (rows, count) = (self.0["input"].as_array().unwrap().len(), flatten(&self.0["input"]).len());
        macro_rules! input {
            ($rows:literal, $columns:literal $(, $key:literal)?) => { self.read::<T, $rows, $columns>(["input" $(, $key)?].last().unwrap()) };
        }
        match (self.0["op"].as_str().unwrap(), rows, count) {
            ("normalize", _, 2) => self.expect::<T, 1, 2>(input!(1, 2).try_normalize()),
            ("normalize", _, 3) => self.expect::<T, 1, 3>(input!(1, 3).try_normalize()),
            ("svd", 4, 12) => self.svd::<T, 4, 3, 3>(),
            ("quat_from_matrix", ..) => self.expect_rotation(Quaternion::from_rotation_matrix(input!(3, 3))),
            ("slerp", ..) => {
                let [from, to] = input!(2, 4).to_array().map(Quaternion::from);
                self.expect_rotation(from.slerp(to, T::from_f64(self.number("t"))));
            }
            ("fma_f16" | "fma_bf16", ..) => {
                self.expect(matrix![multiply_add(input!(1, 3)[0], input!(1, 3)[1], input!(1, 3)[2])])
            }
            ("from_f64", ..) => self.expect(self.read::<f64, 1, 1>("input").cast::<T>()),
            ("neg", ..) => self.expect(-input!(2, 2)),
            ("at", ..) => self.expect(matrix![input!(2, 3)[(1, 0)]]),
            ("cross", ..) => self.expect(input!(1, 3).cross(input!(1, 3, "rhs"))),
            ("vcat", ..) => self.expect(input!(1, 3).vcat(input!(2, 3, "rhs"))),
            ("hcat", ..) => self.expect(input!(2, 1).hcat(input!(2, 1, "rhs"))),
            ("diagonal", ..) => self.expect(input!(2, 3).diagonal()),
            ("from_diagonal", ..) => self.expect(Matrix3x2::from_diagonal(input!(2, 1))),
            ("rotation", ..) => self.expect(Matrix4x4::rotation_about(T::from_f64(self.number("angle")), input!(3, 1))),
            ("perspective", ..) => {
                self.expect(Matrix::perspective(input!(1, 4)[0], input!(1, 4)[1], input!(1, 4)[2], input!(1, 4)[3]))
            }
            (operation, 1, _) => self.square::<T, 1>(operation),
            (operation, 2, _) => self.square::<T, 2>(operation),
            (operation, 3, _) => self.square::<T, 3>(operation),
            (operation, ..) => self.square::<T, 4>(operation),
        }
    }
}

#[test]
fn every_case() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../data/hard_inputs.json")).unwrap();
    let fails = |case: &&Value| {
        let case = Case(case);
        std::panic::catch_unwind(|| match case.0["element"].as_str().unwrap() {
            "f16" => case.run::<f16>(),
            "bf16" => case.run::<bf16>(),
            "f32" => case.run::<f32>(),
            "f64" => case.run::<f64>(),
            _ => {
                let parts = case.read::<f64, 2, 4>("input");
                assert!(case.0["op"] == "cholesky" && case.0["expected"].is_null());
                assert!(
                    Matrix2x2::from_fn(|i, j| Complex::new(parts[(i, 2 * j)], parts[(i, 2 * j + 1)]))
                        .cholesky()
                        .is_none()
                );
            }
        })
        .is_err()
    };
    assert_eq!(cases.len(), 76);
    assert_eq!(cases.iter().filter(fails).map(|case| &case["id"]).collect::<Vec<_>>(), Vec::<&Value>::new());
}

#[test]
fn a_pivoted_determinant_leaves_the_range_only_if_its_value_does() {
    fastrand::seed(1);
    for _ in 0..300 {
        let a = behaviour_tests::random::<f32, 6, 6>() + Matrix::identity() * 3.0;
        let exponents: [[i32; 6]; 2] = std::array::from_fn(|_| {
            let half: [i32; 3] = std::array::from_fn(|_| fastrand::i32(-55..=55));
            let mut all = [half, half.map(|e| -e)].concat();
            fastrand::shuffle(&mut all);
            all.try_into().unwrap()
        });
        let scaled = Matrix::<f32, 6, 6>::from_fn(|i, j| a[(i, j)] * 2_f32.powi(exponents[0][i] + exponents[1][j]));
        let expected = a.cast::<f64>().determinant();
        let complex = scaled.map(|x| Complex::new(0.0, x)).determinant();
        for found in [scaled.determinant(), scaled.lu().unwrap().determinant(), -complex.re] {
            assert!((f64::from(found) / expected - 1.0).abs() < 1e-3, "{found} for {expected}, {exponents:?}");
        }
    }
    let diagonal = |entries: [f32; 5]| Matrix::<f32, 5, 5>::from_diagonal(entries).determinant();
    assert_eq!(diagonal([1e30, 1e30, 1e30, 0.0, 1.0]), 0.0);
    assert_eq!((diagonal([1e30, 1e30, -1e30, 1e30, 1e30]), diagonal([1e-30; 5])), (f32::NEG_INFINITY, 0.0));
    assert_eq!(diagonal([f32::from_bits(1), 2_f32.powi(100), 2_f32.powi(100), 1.0, 1.0]), 2_f32.powi(51));
    assert!(diagonal([1.0, f32::NAN, 1.0, 1.0, 1.0]).is_nan());
}

#[test]
fn polar_factors_near_the_largest_float() {
    let a = matrix![<f32> 3e38, 3e38; 3e38, 3e38];
    for symmetric in [a.polar().symmetric, a.polar_rotation().symmetric] {
        assert!(symmetric.iter().all(|x| (x / 3e38 - 1.0).abs() < 1e-5), "{symmetric:?}");
    }
}

#[test]
fn a_perspective_may_reach_to_infinity() {
    let depth = |near: f32, far: f32| Matrix4x4::perspective(near, far, 1.0, 1.0).row(2);
    assert_eq!(depth(0.25, f32::INFINITY), matrix![0.0, 0.0, -1.0, -0.5]);
    assert_eq!(depth(f32::INFINITY, 0.25), matrix![0.0, 0.0, 1.0, 0.5]);
    assert_eq!(depth(0.25, f32::MAX), depth(0.25, f32::INFINITY));
    assert!(depth(0.25, f32::NAN)[2].is_nan());
}

/// Wilkinson's matrix, whose last column doubles at every step.
#[test]
fn the_residual_of_lu_grows_with_its_factors() {
    let a = Matrix::<f32, 12, 12>::from_fn(|i, j| match j {
        11 => 0.6 + 0.029 * i as f32,
        _ if j <= i => {
            if j == i {
                1.0
            } else {
                -1.0
            }
        }
        _ => 0.0,
    });
    let lu = a.lu().unwrap();
    let (lower, upper) = (lu.lower().cast::<f64>(), lu.upper().cast::<f64>());
    let residual = lower * upper - (lu.permutation() * a).cast::<f64>();
    let bound = lower.map(f64::abs) * upper.map(f64::abs) * (12.0 * f64::from(f32::EPSILON));
    assert!(residual.iter().zip(bound).all(|(found, bound)| found.abs() <= bound));
    assert!(upper[(11, 11)] > 1000.0);
}
