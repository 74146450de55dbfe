//! Loops that are certain to unroll.
//!
//! An index that is not a constant keeps a matrix in memory: on a GPU that is a stack frame. And a
//! closure that is not inlined loses the vector instructions that `map` has chosen. So the
//! algorithms loop with these macros, and not with iterators or `core::array::from_fn`.

use core::mem::MaybeUninit;

/// `inlined!(|k| ..)` is a closure that is always inlined. It must be an argument of a call.
macro_rules! inlined {
    ($closure:expr) => {
        #[inline(always)]
        $closure
    };
}

/// Calls `$step` with those of the indices that are below `$count`. The tests nest, so that the ones past the count never
/// reach LLVM, whose inliner would copy them all before dropping them.
macro_rules! steps {
    ($step:ident, $count:expr,) => {};
    ($step:ident, $count:expr, $index:literal $($rest:literal)*) => {
        if const { $index < $count } {
            $step($index);
            steps!($step, $count, $($rest)*);
        }
    };
}

/// Calls `body` with 0 to `N - 1`. Debug builds and sizes over 8, or on a GPU 12, keep the loop, to compile quickly.
#[inline(always)]
pub fn unroll<const N: usize>(mut body: impl FnMut(usize)) {
    if const { cfg!(debug_assertions) || N > if cfg!(target_os = "cuda") { 12 } else { 8 } } {
        let mut index = 0;
        while index < N {
            body(index);
            index += 1;
        }
    } else {
        steps!(body, N, 0 1 2 3 4 5 6 7 8 9 10 11);
    }
}

/// `each!(i < R, j < C, { .. })` runs the block for every pair, in reading order.
macro_rules! each {
    ($index:ident < $count:tt, $body:block) => {
        $crate::grid::unroll::unroll::<$count>(#[inline(always)] |$index: usize| $body)
    };
    ($index:ident < $count:tt, $($rest:tt)*) => {
        each!($index < $count, { each!($($rest)*) })
    };
}

/// Like [`unroll`], for code that seldom runs. A CPU keeps the loop, which is far quicker to compile.
#[inline(always)]
pub fn seldom<const N: usize>(mut body: impl FnMut(usize)) {
    if const { N < 4 || cfg!(target_os = "cuda") } {
        unroll::<N>(body);
    } else {
        let (mut index, count) = (0, core::hint::black_box(N).min(N));
        while index < count {
            body(index);
            index += 1;
        }
    }
}

/// `seldom!(i < R, { .. })` is `each!` through [`seldom`].
macro_rules! seldom {
    ($index:ident < $count:tt, $body:block) => {
        $crate::grid::unroll::seldom::<$count>(#[inline(always)] |$index: usize| $body)
    };
    ($index:ident < $count:tt, $($rest:tt)*) => {
        seldom!($index < $count, { seldom!($($rest)*) })
    };
}

/// Calls `body` with each index of a range of at most `N`. Only a GPU unrolls it, where its bounds must then fold.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn within<const N: usize>(
    core::ops::Range { mut start, end }: core::ops::Range<usize>,
    mut body: impl FnMut(usize),
) {
    if const { cfg!(target_os = "cuda") } {
        return each!(k < N, {
            if start + k < end {
                body(start + k);
            }
        });
    }
    while start < end {
        body(start);
        start += 1;
    }
}

/// `within!(i in k..N, N, { .. })` is a loop through [`within`].
macro_rules! within {
    ($index:ident in $range:expr, $most:tt, $body:block) => {
        $crate::grid::unroll::within::<$most>(
            $range,
            #[inline(always)]
            |$index: usize| $body,
        )
    };
}

/// `each_of!(k, count, { .. })` is `each!` for a count that is a constant expression, which cannot
/// be a generic argument. It unrolls up to 32 steps.
macro_rules! each_of {
    ($index:ident, $count:expr, $body:block) => {{
        let mut step = $crate::grid::unroll::as_step(inlined!(|$index| $body));
        if const { 32 < $count } {
            let count: usize = $count;
            for index in 0..count {
                step(index);
            }
        } else {
            steps!(step, $count, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
        }
    }};
}

#[inline(always)]
pub fn as_step(step: impl FnMut(usize)) -> impl FnMut(usize) {
    step
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn array<T, const N: usize>(mut entry: impl FnMut(usize) -> T) -> [T; N] {
    let mut array = MaybeUninit::<[T; N]>::uninit();
    let first = array.as_mut_ptr().cast::<T>();
    // SAFETY: `unroll` visits each index below `N` once, so every write is in bounds and the
    // array is whole afterwards.
    unsafe {
        each!(k < N, { first.add(k).write(entry(k)) });
        array.assume_init()
    }
}

/// `build!(i < R, j < C, entry)` is the nested array of those entries.
macro_rules! build {
    ($index:ident < $count:tt, $($rest:tt)*) => {
        $crate::grid::unroll::array::<_, $count>(#[inline(always)] |$index: usize| build!($($rest)*))
    };
    ($entry:expr $(,)?) => { $entry };
}
