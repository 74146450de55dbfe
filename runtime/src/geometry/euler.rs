//! Euler angles.

use super::Rotation3;
use crate::math::atan2;
use crate::{Element, Matrix, Quaternion, Real};

macro_rules! orders {
    ($($intrinsic:ident $extrinsic:ident $first:literal $second:literal $third:literal,)*) => {
        /// The axes of three Euler angles, in the order of the angles.
        ///
        /// `XYZ` turns about the body's own x, then its new y, then its new z: the matrix is `Rx(a) * Ry(b) * Rz(c)`.
        /// `ExtrinsicXYZ` turns about the fixed axes: `Rz(c) * Ry(b) * Rx(a)`. An aircraft's yaw, pitch and roll are `ZYX`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum EulerOrder {
            $(#[doc = "About the body's axes."] $intrinsic,)*
            $(#[doc = "About the fixed axes."] $extrinsic,)*
        }

        impl EulerOrder {
            /// Every order, the intrinsic ones first.
            pub const ALL: [Self; 24] = [$(Self::$intrinsic,)* $(Self::$extrinsic,)*];

            /// The axes of the matrix's factors from left to right, and whether the angles are listed the other way.
            #[inline(always)]
            const fn factors(self) -> ([u8; 3], bool) {
                match self {
                    $(Self::$intrinsic => ([$first, $second, $third], false),)*
                    $(Self::$extrinsic => ([$third, $second, $first], true),)*
                }
            }
        }
    };
}

orders! {
    XYZ ExtrinsicXYZ 0 1 2,
    XZY ExtrinsicXZY 0 2 1,
    YXZ ExtrinsicYXZ 1 0 2,
    YZX ExtrinsicYZX 1 2 0,
    ZXY ExtrinsicZXY 2 0 1,
    ZYX ExtrinsicZYX 2 1 0,
    XYX ExtrinsicXYX 0 1 0,
    XZX ExtrinsicXZX 0 2 0,
    YXY ExtrinsicYXY 1 0 1,
    YZY ExtrinsicYZY 1 2 1,
    ZXZ ExtrinsicZXZ 2 0 2,
    ZYZ ExtrinsicZYZ 2 1 2,
}

impl<T: Real> Rotation3<T> {
    /// The rotation by three angles in radians.
    ///
    /// ```
    /// use smallmatrix::geometry::{EulerOrder, Rotation3};
    ///
    /// let [yaw, pitch, roll] = Rotation3::from_euler(EulerOrder::ZYX, [0.3_f64, 0.2, 0.1]).to_euler(EulerOrder::ZYX);
    /// assert!((yaw - 0.3).abs() + (pitch - 0.2).abs() + (roll - 0.1).abs() < 1e-15);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    #[must_use]
    pub fn from_euler(order: EulerOrder, [a, b, c]: [T; 3]) -> Self {
        let (axes, is_reversed) = order.factors();
        let angles = if is_reversed { [c, b, a] } else { [a, b, c] };
        let [first, second, third] = build!(k < 3, {
            let (sine, cosine) = (angles[k].widen() * <T::Wide>::HALF).sin_cos();
            let [x, y, z] = build!(axis < 3, if axis as u8 == axes[k] { sine } else { Element::ZERO });
            Quaternion::new(x, y, z, cosine)
        });
        Self(Quaternion::narrow(first * second * third))
    }

    /// The angles that [`from_euler`](Self::from_euler) takes. The outer two are from -π to π. The middle one is from
    /// -π/2 to π/2, or from 0 to π if the outer axes are the same.
    ///
    /// At the ends of that range, which is gimbal lock, the outer angles turn about one axis, and one of them is given as zero.
    /// There and nearby, the angles still make the same rotation to within a few roundings.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[must_use]
    pub fn to_euler(self, order: EulerOrder) -> [T; 3] {
        let (([i, j, last], is_reversed), Quaternion { x, y, z, w }) = (order.factors(), self.0.widen());
        let [u, v, third] = build!(
            k < 3,
            match [i, j, 3 - i - j][k] {
                0 => x,
                1 => y,
                _ => z,
            }
        );
        let is_cyclic = (i + 1) % 3 == j;
        let t = if is_cyclic { third } else { -third };
        // Two points in a plane, at half the sum and at half the difference of the outer angles.
        let (sum, difference) = if i == last { ([w, u], [v, t]) } else { ([w - v, u - t], [w + v, u + t]) };
        let (sum, difference, two) = (Matrix([sum]), Matrix([difference]), <T::Wide>::TWO);
        let (near, far) = (sum.magnitude(), difference.magnitude());
        let b = if i == last { atan2(far, near) * two } else { atan2((w * v + u * t) * two, near * far) };
        let noise = T::EPSILON.widen() * two;
        let Matrix([[p, q]]) = Matrix::select(near.less(far * noise), difference, sum);
        let Matrix([[r, s]]) = Matrix::select(far.less(near * noise), sum, difference);
        let (a, c) = (atan2(q * r + p * s, p * r - q * s), atan2(q * r - p * s, p * r + q * s));
        let c = if i != last && is_cyclic { <T::Wide>::ZERO - c } else { c };
        T::narrow_all([if is_reversed { [c, b, a] } else { [a, b, c] }])[0]
    }
}
