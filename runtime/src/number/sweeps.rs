//! The algorithms' loops, which stay loops where a kernel is recorded, and the parts that their states are made of.

use super::mask::{Mask, Peek, Selectable};
use super::traits::{Field, Real};
use crate::Matrix;

/// Takes up to `most` steps, while some lane needs another. A further step must change nothing in a lane that needs none.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn sweeps<P: Real, S: Selectable<P::Mask>>(most: usize, state: &mut S, step: impl Fn(&mut S) -> P::Mask) {
    if const { P::IS_RECORDED } {
        return recorded::<P, S>(most, state, step);
    }
    // The optimiser would unroll a short `0..most`, which costs `solve` a tenth of its speed.
    for _ in 1..=most {
        if !step(state).anywhere() {
            break;
        }
    }
}

/// Takes exactly so many steps.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn times<P: Real, S: Selectable<P::Mask>>(count: usize, state: &mut S, step: impl Fn(&mut S)) {
    if const { P::IS_RECORDED } && count > 1 {
        return recorded::<P, S>(count, state, |state| {
            step(state);
            Mask::uniform(true)
        });
    }
    for _ in 0..count {
        step(state);
    }
}

fn recorded<P: Real, S: Selectable<P::Mask>>(most: usize, state: &mut S, step: impl Fn(&mut S) -> P::Mask) {
    let counted = |Both(mut state, taken): Both<S, P>| {
        let goes_on = step(&mut state) & taken.less(P::from_f64(most as f64));
        (Both(state, taken + P::ONE), goes_on)
    };
    *state = P::repeat(Both(*state, P::ONE), counted).0;
}

/// A tuple would take only items.
#[derive(Clone, Copy)]
pub struct Both<A, B>(pub A, pub B);

/// A matrix whose element may be no item's.
#[derive(Clone, Copy)]
pub struct Entries<T, const R: usize, const C: usize>(pub Matrix<T, R, C>);

#[derive(Clone, Copy)]
pub struct Flags<M, const N: usize>(pub [M; N]);

impl<M: Mask, A: Selectable<M>, B: Selectable<M>> Selectable<M> for Both<A, B> {
    fn selected(mask: M, yes: Self, no: Self) -> Self {
        Self(A::selected(mask, yes.0, no.0), B::selected(mask, yes.1, no.1))
    }
}

impl<T: Field, const R: usize, const C: usize> Selectable<T::Condition> for Entries<T, R, C> {
    fn selected(mask: T::Condition, Self(yes): Self, Self(no): Self) -> Self {
        Self(Matrix(build!(i < R, j < C, T::choose(mask, yes.0[i][j], no.0[i][j]))))
    }
}

impl<M: Mask, const N: usize> Selectable<M> for Flags<M, N> {
    fn selected(mask: M, yes: Self, no: Self) -> Self {
        Self(build!(k < N, M::chosen(mask, yes.0[k], no.0[k])))
    }
}
