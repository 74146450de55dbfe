//! Quaternions as numbers.

use crate::dense::by_lane::{as_floats, from_floats};
use crate::dense::{has_vectors, registers};
use crate::number::literal::{Convert, Text, Value};
use crate::number::{Peek, SameAs, parts, whole};
use crate::{Element, Field, Matrix, Real, Vector};
use core::fmt;

/// `w + xi + yj + zk`, stored in the order x, y, z, w.
///
/// A unit quaternion is a rotation, and `a * b` rotates by `b` first. Multiplication does not
/// commute, so matrices of quaternions have products but no determinants, inverses or formulas.
///
/// ```
/// use smallmatrix::{Quaternion, vector};
///
/// let half_turn = Quaternion::new(0.0, 0.0, 1.0, 0.0);
/// assert_eq!(half_turn.rotate(vector![1.0, 2.0, 3.0]), vector![-1.0, -2.0, 3.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Quaternion<T> {
    /// The coefficient of i.
    pub x: T,
    /// The coefficient of j.
    pub y: T,
    /// The coefficient of k.
    pub z: T,
    /// The real part.
    pub w: T,
}

impl<T> Quaternion<T> {
    /// `w + xi + yj + zk`.
    #[inline(always)]
    pub const fn new(x: T, y: T, z: T, w: T) -> Self {
        Self { x, y, z, w }
    }

    /// `[x, y, z, w]`.
    #[inline(always)]
    pub const fn to_array(self) -> [T; 4]
    where
        T: Copy,
    {
        [self.x, self.y, self.z, self.w]
    }
}

impl<T: Real> Quaternion<T> {
    /// The number 1, which rotates by nothing.
    #[inline(always)]
    #[must_use]
    pub const fn identity() -> Self {
        Self::ONE
    }

    /// `(-x, -y, -z, w)`: for a unit quaternion, the opposite rotation.
    #[inline(always)]
    #[must_use]
    pub fn conjugate(self) -> Self {
        if const { has_vectors::<T>() }
            && let Some(flipped) = registers::quaternion_conjugate(&as_floats(&[self.to_array()])[0])
        {
            return from_floats([flipped])[0].into();
        }
        Self::new(-self.x, -self.y, -self.z, self.w)
    }

    /// `1 / self`, not checked: zero gives NaN.
    #[inline(always)]
    #[must_use]
    pub fn inverse(self) -> Self {
        let (wide, tiny) = (self.widen(), <T::Wide>::MIN_SCALE / Real::EPSILON);
        let square = wide.norm_squared();
        let (quick, is_in_range) =
            (Self::narrow(wide.conjugate() / square), tiny.less(square) & square.less(tiny.recip()));
        if is_in_range.everywhere() {
            return quick;
        }
        core::hint::cold_path();
        Self::choose(is_in_range, quick, out_of_line!(T, Self::ONE / self))
    }

    /// The sum of the products of corresponding parts.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        if const { has_vectors::<T>() }
            && let [a, b] = as_floats(&[self.to_array(), other.to_array()])
            && let Some(dot) = registers::quaternion_dot(a, b)
        {
            return from_floats::<T, 1, 1>([[dot]])[0][0];
        }
        self.to_vector().dot(other.to_vector())
    }

    /// The sum of the four squares.
    #[inline(always)]
    pub fn norm_squared(self) -> T {
        self.to_vector().norm_squared()
    }

    /// The length, at any scale.
    #[inline(always)]
    pub fn magnitude(self) -> T {
        self.to_vector().magnitude()
    }

    /// The unit quaternion in this direction. Zero gives NaN.
    #[inline(always)]
    #[must_use]
    pub fn normalize(self) -> Self {
        self.try_normalize_masked().0
    }

    /// The unit quaternion in this direction, or `None` if this is zero or not finite.
    #[inline(always)]
    pub fn try_normalize(self) -> Option<Self>
    where
        T: Real<Mask = bool>,
    {
        let (unit, valid) = self.try_normalize_masked();
        valid.then_some(unit)
    }

    /// [`try_normalize`](Self::try_normalize) for lanes: the result, and where it is valid.
    #[inline(always)]
    pub fn try_normalize_masked(self) -> (Self, T::Mask) {
        let (unit, valid) = self.to_vector().try_normalize_masked();
        (Self::from_vector(unit), valid)
    }

    #[inline(always)]
    pub(crate) fn to_vector(self) -> Vector<T, 4> {
        self.to_array().into()
    }

    #[inline(always)]
    pub(crate) fn from_vector(Matrix([[x], [y], [z], [w]]): Vector<T, 4>) -> Self {
        Self::new(x, y, z, w)
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        if const { has_vectors::<T>() }
            && let [a, b] = as_floats(&[self.to_array(), other.to_array()])
            && let Some(product) = registers::quaternion_product(a, b)
        {
            return from_floats([product])[0].into();
        }
        Self::from_vector(self.left_factor() * other.to_vector())
    }

    /// The matrix that multiplies another quaternion by this one from the left.
    #[inline(always)]
    fn left_factor(self) -> Matrix<T, 4, 4> {
        let Self { x, y, z, w } = self;
        Matrix([[w, -z, y, x], [z, w, -x, y], [-y, x, w, z], [-x, -y, -z, w]])
    }
}

operators! {
    [T: Real] Add add(a: Quaternion<T>, b: Self) -> Self = Self::from_vector(a.to_vector() + b.to_vector());
    [T: Real] Sub sub(a: Quaternion<T>, b: Self) -> Self = Self::from_vector(a.to_vector() - b.to_vector());
    [T: Real] Mul mul(a: Quaternion<T>, b: Self) -> Self = a.times(b);
    [T: Real] Div div(a: Quaternion<T>, b: Self) -> Self = Self::narrow(parts::quotient(a.widen(), b.widen()));
    [T: Real] Mul mul(a: Quaternion<T>, scalar: T) -> Self = Self::from_vector(a.to_vector() * scalar);
    [T: Real] Div div(a: Quaternion<T>, scalar: T) -> Self = Self::from_vector(a.to_vector() / scalar);
    [T: Real] Neg neg(a: Quaternion<T>) -> Self = Self::from_vector(-a.to_vector());
}

assignments!([T: Real] Quaternion<T>, Quaternion<T>);
assignments!([T: Real] Quaternion<T>, T: MulAssign mul_assign Mul mul, DivAssign div_assign Div div);

macro_rules! scalar_on_the_left {
    ($scalar:ty) => {
        operators! { [T: Real] Mul mul(s: $scalar, q: Quaternion<T>) -> Quaternion<T>, where [Self: SameAs<T>] = q * SameAs::<T>::same(s); }
    };
}
crate::element::for_each_number!(scalar_on_the_left: f32, f64, crate::Tf32);
#[cfg(feature = "half")]
crate::element::for_each_number!(scalar_on_the_left: crate::f16, crate::bf16);

impl<T: Real> Element for Quaternion<T> {
    type Wide = Quaternion<T::Wide>;
    type Part = T;
    type Literal<L: Text> = Convert<L>;
    type Float = f32;

    const ZERO: Self = Self::new(T::ZERO, T::ZERO, T::ZERO, T::ZERO);
    const ONE: Self = Self::new(T::ZERO, T::ZERO, T::ZERO, T::ONE);
    const PARTS: usize = 4;

    #[inline(always)]
    fn out_of_line<O>(work: impl FnOnce() -> O) -> O {
        T::out_of_line(work)
    }

    #[inline(always)]
    fn widen(self) -> Self::Wide {
        T::widen_all([self.to_array()])[0].into()
    }

    #[inline(always)]
    fn narrow(wide: Self::Wide) -> Self {
        T::narrow_all([wide.to_array()])[0].into()
    }

    #[inline(always)]
    fn conjugate(self) -> Self {
        Self::conjugate(self)
    }

    #[inline(always)]
    fn part(value: Self, index: usize) -> T {
        [value.w, value.x, value.y, value.z][index]
    }

    #[inline(always)]
    fn from_parts(part: impl Fn(usize) -> T) -> Self {
        Self::new(part(1), part(2), part(3), part(0))
    }

    #[inline(always)]
    fn negate(value: Self) -> Self {
        -value
    }

    #[inline(always)]
    fn multiply_add(a: Self, b: Self, c: Self) -> Self {
        let (a, b, mut sum) = (a.widen().left_factor().0, b.widen().to_array(), c.widen().to_array());
        each!(i < 4, k < 4, { sum[i] = Element::multiply_add(a[i][k], b[k], sum[i]) });
        Self::narrow(sum.into())
    }
}

impl<T: Element, L: Text> Value<Quaternion<T>> for Convert<L> {
    const VALUE: Quaternion<T> = Quaternion::new(T::ZERO, T::ZERO, T::ZERO, whole::<T, L>());
}

impl<T: Real> Field for Quaternion<T> {
    type Condition = T::Mask;
    type WideField = Quaternion<T::Wide>;

    #[inline(always)]
    fn outweighs(a: Self, b: Self) -> T::Mask {
        parts::peak(b).less(parts::peak(a))
    }

    #[inline(always)]
    fn choose(condition: T::Mask, yes: Self, no: Self) -> Self {
        Self::from_vector(Matrix::select(condition, yes.to_vector(), no.to_vector()))
    }
}

conversions! {
    [T] |numbers: [T; 4]| -> Quaternion<T> = { let [x, y, z, w] = numbers; Self { x, y, z, w } };
    [T] |q: Quaternion<T>| -> [T; 4] = [q.x, q.y, q.z, q.w];
}

impl<T: fmt::Display + Copy> fmt::Display for Quaternion<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Matrix([self.to_array()]).fmt(formatter)
    }
}
