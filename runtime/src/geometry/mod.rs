//! Rotations and rigid motions, in the plane and in space.
//!
//! They work in plain Rust, in kernels and in formulas. A *tangent* is a vector that says how one changes: `exp` turns
//! a tangent into a rotation or a pose, and `log` goes back. A pose's tangent is its rotation, then its translation. In a
//! formula, a derivative with respect to `x` is that of `x * exp(v)` at `v = 0`.
//!
//! ```
//! use smallmatrix::geometry::{Pose3, Rotation3};
//! use smallmatrix::vector;
//!
//! let quarter_turn = Rotation3::exp(vector![0.0, 0.0, std::f64::consts::FRAC_PI_2]);
//! let pose = Pose3::new(quarter_turn, vector![1.0, 0.0, 0.0]);
//! assert!((pose * vector![1.0, 0.0, 0.0] - vector![1.0, 1.0, 0.0]).magnitude() < 1e-15);
//! assert!((pose.inverse() * pose).log().magnitude() < 1e-15);
//! ```

/// The methods that all four types have. They expand from the macros' own definitions, so that formulas and plain Rust agree.
macro_rules! group {
    ($type:ident, tangent: $tangent:ty, point: $point:ty, matrix: $matrix:ty, adjoint: $adjoint:ty) => {
        impl<T: Real> $type<T> {
            /// The one that moves nothing.
            #[inline(always)]
            #[must_use]
            pub fn identity() -> Self {
                matrix! { let same: $type<T> = $type::identity(); same }
            }

            /// Where the tangent `v` leads from the identity. It is accurate for any `v`, zero included.
            #[inline(always)]
            #[must_use]
            pub fn exp(v: $tangent) -> Self {
                matrix! { let v: $tangent = v; $type::exp(v) }
            }

            /// The tangent whose [`exp`](Self::exp) this is, with an angle of at most a half turn.
            #[inline(always)]
            #[must_use = "it returns the tangent"]
            pub fn log(self) -> $tangent {
                matrix! { let x: $type<T> = self; x.log() }
            }

            /// The one that undoes this.
            #[inline(always)]
            #[must_use]
            pub fn inverse(self) -> Self {
                matrix! { let x: $type<T> = self; x.inverse() }
            }

            /// The matrix that does the same to a point. That of a pose is homogeneous.
            #[inline(always)]
            pub fn to_matrix(self) -> $matrix {
                matrix! { let x: $type<T> = self; x.to_matrix() }
            }

            /// The matrix `A` for which `self * exp(v)` is `exp(A * v) * self`.
            #[inline(always)]
            pub fn adjoint(self) -> $adjoint {
                matrix! { let x: $type<T> = self; x.adjoint() }
            }

            /// `self * exp(v)`: the step that an optimiser or an integrator takes.
            #[inline(always)]
            #[must_use]
            pub fn retract(self, v: $tangent) -> Self {
                self * Self::exp(v)
            }

            /// Moves from `self` at 0 to `other` at 1, at constant speed and the short way round.
            #[inline(always)]
            #[must_use]
            pub fn interpolate(self, other: Self, fraction: T) -> Self {
                self.retract((self.inverse() * other).log() * fraction)
            }
        }

        impl<T: Real> Default for $type<T> {
            #[inline(always)]
            fn default() -> Self {
                Self::identity()
            }
        }

        operators! {
            /// The right one acts first.
            [T: Real] Mul mul(a: $type<T>, b: Self) -> Self = matrix! { let a: $type<T> = a; let b: $type<T> = b; a * b };
            [T: Real] Mul mul(x: $type<T>, point: $point) -> $point = matrix! { let x: $type<T> = x; let p: $point = point; x * p };
        }
        assignments!([T: Real] $type<T>, $type<T>: MulAssign mul_assign Mul mul);
    };
}

pub(crate) mod camera;
mod directions;
mod euler;
mod homogeneous;
mod matrices;
mod plane;
mod quaternion;
mod record;
mod space;
mod transform;

pub use euler::EulerOrder;
pub use plane::{Pose2, Rotation2};
pub use space::{Pose3, Rotation3};
pub use transform::Transform;
