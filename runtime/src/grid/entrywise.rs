//! Operations on whole grids that some elements can do several entries at a time.

/// Each rounds once per entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    MultiplyAdd,
    MultiplyAddRelu,
    Minimum,
    Maximum,
}

/// `entrywise!(Add, |a, b| a + b)` on grids `a` and `b`: the element's own way, or else the
/// expression on each entry.
macro_rules! entrywise {
    ($operation:ident, |$($operand:ident),+| $entry:expr) => {{
        let operands = entrywise!(@three $(&$operand),+);
        match $crate::Element::entrywise($crate::grid::entrywise::Operation::$operation, operands) {
            Some(result) => result,
            None => $crate::grid::entrywise::grid(#[inline(always)] |i: usize, j: usize| {
                $(let $operand = $operand[i][j];)+
                $entry
            }),
        }
    }};
    (@three $a:expr) => { [$a, $a, $a] };
    (@three $a:expr, $b:expr) => { [$a, $b, $b] };
    (@three $a:expr, $b:expr, $c:expr) => { [$a, $b, $c] };
}

/// For entries that take an instruction or two.
///
/// LLVM copies an `inline(always)` function before it simplifies it, and then takes quadratic time over a long caller. One
/// that is only `inline` is simplified once. Lanes and GPUs cannot risk a call, but single numbers can.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn grid<T, const R: usize, const C: usize>(mut entry: impl FnMut(usize, usize) -> T) -> [[T; C]; R] {
    #[inline]
    fn simplified<T, const R: usize, const C: usize>(mut entry: impl FnMut(usize, usize) -> T) -> [[T; C]; R] {
        build!(i < R, j < C, entry(i, j))
    }
    if const { size_of::<T>() <= size_of::<f64>() && R * C > 4 && R <= 8 && C <= 8 && !cfg!(target_os = "cuda") } {
        simplified(entry)
    } else {
        build!(i < R, j < C, entry(i, j))
    }
}
