//! Derivatives at rest, in the tails, at repeated values and at singular matrices. Each runs on the tape's own numbers, and
//! on numbers made from them that lie on such an edge.

use crate::tape::{MadeOf, Tape, put};
use smallmatrix::{Matrix, Matrix2x2, Matrix3x3, Real, Vector, formula};

/// One in about half of the threads, and zero in the others.
#[inline(always)]
fn switch<T: Real + MadeOf<T>>(tape: &mut Tape<T>) -> T {
    T::select(tape.take::<T>().less(T::ZERO), T::ZERO, T::ONE)
}

#[formula]
fn laws<T: Real>(u: Vector<T, 3>) -> (Vector<T, 3>, Matrix3x3<T>) {
    let y = u.magnitude();
    let energy = if y < 0.5 { y * y * (1 - y) } else { y.powf(1.5) } + 1 / (1 + (200 * u.x).exp());
    (energy.gradient(u), energy.hessian(u))
}

#[formula]
fn stiffness<T: Real>(f: Matrix3x3<T>) -> Matrix<T, 3, 9> {
    let s = f.svd().values;
    (s[0].ln().powi(2) + s[1].ln().powi(2) + s[2].ln().powi(2)).gradient(f).row(1).jacobian(f)
}

#[formula]
fn spin<T: Real>(f: Matrix3x3<T>) -> Matrix3x3<T> {
    f.polar_rotation().orthogonal[(0, 1)].gradient(f)
}

#[formula]
fn curvature<T: Real>(a: Matrix2x2<T>) -> Matrix<T, 4, 4> {
    let (vectors, x) = (a.symmetric_eigen().vectors, a.symmetric_eigen().values);
    (vectors * Matrix::from_diagonal(vector![x[0].exp(), x[1].exp()]) * vectors.transpose())[(0, 1)].hessian(a)
}

#[formula]
fn cofactors<T: Real>(a: Matrix<T, 5, 5>) -> Matrix<T, 5, 5> {
    a.determinant().gradient(a)
}

#[inline(always)]
pub fn edges<T: Real + MadeOf<T>>(tape: &mut Tape<T>) {
    let (gradient, hessian) = laws(tape.take::<Vector<T, 3>>() * switch(tape));
    put!(tape: gradient, hessian);
    put!(tape: stiffness(tape.take::<Matrix3x3<T>>() * switch(tape) + Matrix3x3::identity()));
    put!(tape: spin(tape.take::<Matrix3x3<T>>() * switch(tape) + Matrix3x3::ones()));
    put!(tape: curvature(tape.take::<Matrix2x2<T>>() * switch(tape)));
    let mut a: Matrix<T, 5, 5> = tape.take();
    a.set_row(2, a.row(2) * switch(tape));
    put!(tape: cofactors(a));
    let (lu, valid) = tape.take::<Matrix3x3<T>>().lu_masked();
    put!(tape: Matrix::select(valid, lu.lower() + lu.upper(), Matrix::zero()));
}
