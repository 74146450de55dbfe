//! Inputs for the benchmarks of formula functions, and the error-state filter by hand.

use example_formulas::navigation::{self, Covariance, GATE, State};
use nalgebra::{Matrix3, UnitQuaternion, Vector3};
use smallmatrix::geometry::Rotation3;
use smallmatrix::{Matrix, SmallMatrix, Vector, vector};

/// Entries that are uniform from -1 to 1.
pub fn random<const R: usize, const C: usize>() -> Matrix<f64, R, C> {
    Matrix::from_fn(|_, _| 2.0 * fastrand::f64() - 1.0)
}

pub fn definite<M: SmallMatrix<N, N, Element = f64>, const N: usize>() -> M {
    let root = random::<N, N>();
    M::from_matrix(root * root.transpose() / N as f64 + Matrix::<f64, N, N>::identity())
}

pub fn random_camera() -> Vector<f64, 9> {
    random::<9, 1>() * 0.5 + vector![0, 0, 1.0, 0, 0, -6, 2, 0, 0]
}

/// The specific force, the angular rate, a position fix, the noises, the step, and the variance of the fix.
pub type Readings = ([Vector<f64, 3>; 3], [f64; 4], f64, f64);

pub fn random_filter() -> ((State<f64>, Covariance<f64>), Readings) {
    let state = (random(), random(), Rotation3::exp(random()), random(), random());
    ((state, definite()), ([random(), random(), random()], [0.1, 0.2, 0.01, 0.02], 0.01, 0.5))
}

#[inline(always)]
pub fn navigate(
    (state, p): &(State<f64>, Covariance<f64>),
    &([force, rate, fix], noise, dt, variance): &Readings,
) -> (State<f64>, Covariance<f64>) {
    let (state, p) = navigation::predict(state, p, (force, rate), noise, dt);
    navigation::correct(&state, &p, fix, variance)
}

/// The filter in nalgebra, with the upper 3x3 blocks of its covariance, row by row.
#[derive(Clone, Copy)]
pub struct Blocks {
    vectors: [Vector3<f64>; 4],
    attitude: UnitQuaternion<f64>,
    p: [Matrix3<f64>; 15],
}

const UPPER: [(usize, usize); 15] = [
    (0, 0),
    (0, 1),
    (0, 2),
    (0, 3),
    (0, 4),
    (1, 1),
    (1, 2),
    (1, 3),
    (1, 4),
    (2, 2),
    (2, 3),
    (2, 4),
    (3, 3),
    (3, 4),
    (4, 4),
];

impl Blocks {
    pub fn new(&(state, p): &(State<f64>, Covariance<f64>)) -> Self {
        let p = UPPER.map(|(i, j)| p.to_matrix().slice_at::<3, 3>(3 * i, 3 * j).into());
        Self { vectors: [state.0, state.1, state.3, state.4].map(Into::into), attitude: state.2.into(), p }
    }

    pub fn numbers(self) -> Vec<f64> {
        let (vectors, blocks) = (self.vectors.iter().flatten(), self.p.iter().flatten());
        vectors.chain(&self.attitude.coords).chain(blocks).copied().collect()
    }

    #[inline(always)]
    pub fn navigate(&self, &(readings, noise, dt, variance): &Readings) -> Self {
        let ([position, velocity, force_bias, rate_bias], [force, rate, fix]) =
            (self.vectors, readings.map(Vector3::from));
        let (r, step) = (
            self.attitude.to_rotation_matrix().into_inner(),
            UnitQuaternion::from_scaled_axis((rate - rate_bias) * dt),
        );
        let (force, b, turn) = (force - force_bias, r * -dt, step.to_rotation_matrix().into_inner());
        let (a, acceleration) = (b * force.cross_matrix(), r * force - Vector3::new(0.0, 0.0, 9.81));
        let (e, at, bt) = (turn.transpose(), a.transpose(), b.transpose());

        // G = F * P, and then G * Fᵀ, only where the upper blocks need them.
        let [p00, p01, p02, p03, p04, p11, p12, p13, p14, p22, p23, p24, p33, p34, p44] = &self.p;
        let (g00, g01, g02, g03, g04) =
            (p00 + p01.transpose() * dt, p01 + p11 * dt, p02 + p12 * dt, p03 + p13 * dt, p04 + p14 * dt);
        let (g11, g12) = (p11 + a * p12.transpose() + b * p13.transpose(), p12 + a * p22 + b * p23.transpose());
        let (g13, g14) = (p13 + a * p23 + b * p33, p14 + a * p24 + b * p34);
        let (g22, g23, g24) = (e * p22 - p24.transpose() * dt, e * p23 - p34.transpose() * dt, e * p24 - p44 * dt);
        let noisy = |mut m: Matrix3<f64>, variance: f64| {
            (0..3).for_each(|k| m[(k, k)] += variance);
            m
        };
        let mut p = [
            g00 + g01 * dt,
            g01 + g02 * at + g03 * bt,
            g02 * turn - g04 * dt,
            g03,
            g04,
            noisy(g11 + g12 * at + g13 * bt, noise[0]),
            g12 * turn - g14 * dt,
            g13,
            g14,
            noisy(g22 * turn - g24 * dt, noise[1]),
            g23,
            g24,
            noisy(*p33, noise[2]),
            *p34,
            noisy(*p44, noise[3]),
        ];
        let mut vectors = [
            position + (velocity + acceleration * (0.5 * dt)) * dt,
            velocity + acceleration * dt,
            force_bias,
            rate_bias,
        ];
        let (mut attitude, innovation) = (self.attitude * step, fix - vectors[0]);

        // The closed form is the quickest, though its range is narrow.
        let inverse = noisy(p[0], variance).try_inverse().unwrap_or_default();
        if innovation.dot(&(inverse * innovation)) < GATE {
            let top = [p[0], p[1], p[2], p[3], p[4]];
            let gains = top.map(|block| block.transpose() * inverse);
            for (block, (i, j)) in p.iter_mut().zip(UPPER) {
                *block -= gains[i] * top[j];
            }
            for (vector, k) in vectors.iter_mut().zip([0, 1, 3, 4]) {
                *vector += gains[k] * innovation;
            }
            attitude *= UnitQuaternion::from_scaled_axis(gains[2] * innovation);
        }
        Self { vectors, attitude, p }
    }
}
