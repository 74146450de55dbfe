//! Joseph's form of a Kalman filter's update, as a textbook has it. `regroup` finds the cheap order.

use smallmatrix::{Matrix, Real, SmallMatrix, formula};

/// Defines the update at one size, with the types of its two covariances.
#[macro_export]
macro_rules! joseph_update {
    ($name:ident, $state:ident: $n:literal in $numbers:literal, $identity:ident, $noise:ident: $m:literal in $noise_numbers:literal) => {
        /// The covariance of the state.
        #[derive(Clone, Copy, Debug, SmallMatrix)]
        #[matrix(no_operators, no_methods, rows = $n, symmetric = upper)]
        pub struct $state<T>(pub [T; $numbers]);

        /// The covariance of a measurement.
        #[derive(Clone, Copy, Debug, SmallMatrix)]
        #[matrix(no_operators, no_methods, rows = $m, symmetric = upper)]
        pub struct $noise<T>(pub [T; $noise_numbers]);

        /// The covariance after a measurement.
        #[formula(regroup)]
        pub fn $name<T: Real>(p: &$state<T>, h: &Matrix<T, $m, $n>, r: &$noise<T>) -> $state<T> {
            let s: $noise<T> = h * p * h.transpose() + r;
            let k = s.solve_symmetric(h * p).transpose();
            let a = $identity - k * h;
            a * p * a.transpose() + k * r * k.transpose()
        }
    };
}

joseph_update!(update21, Covariance21: 21 in 231, I21, Noise3: 3 in 6);
