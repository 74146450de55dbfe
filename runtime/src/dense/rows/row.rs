//! Padded rows, and the micro-kernels that work on them.
//!
//! A kernel rounds its range of columns out to whole registers. What it leaves in the extra columns
//! depends on their width, and must not be read.

use crate::dense::choose::LIMIT;
use crate::dense::pack::{Pack, widest};
use crate::number::Float;
use crate::number::parts::larger;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut, Range};

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Row<F>(pub [F; LIMIT]);

impl<F: Float> Row<F> {
    pub const ZERO: Self = Self([F::ZERO; LIMIT]);

    /// The register that starts at `column`, a multiple of its width. The mask spares a check.
    #[inline(always)]
    pub fn get<V: Pack<Number = F>>(&self, column: usize) -> V {
        V::load(&self.0[column & (LIMIT - V::WIDTH)..])
    }

    #[inline(always)]
    pub fn set<V: Pack<Number = F>>(&mut self, column: usize, value: V) {
        value.store(&mut self.0[column & (LIMIT - V::WIDTH)..]);
    }
}

impl<F> Deref for Row<F> {
    type Target = [F; LIMIT];
    #[inline(always)]
    fn deref(&self) -> &[F; LIMIT] {
        &self.0
    }
}

impl<F> DerefMut for Row<F> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [F; LIMIT] {
        &mut self.0
    }
}

/// Room for a matrix on the stack. Only the rows in use are written.
pub struct Room<F, const N: usize = LIMIT>([MaybeUninit<Row<F>>; N]);

impl<F: Float, const N: usize> Room<F, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; N])
    }

    /// Where the numbers of the rows are, which need not have been written.
    #[inline(always)]
    pub fn numbers(&self) -> *const F {
        self.0.as_ptr().cast()
    }

    #[inline(always)]
    pub fn numbers_mut(&mut self) -> *mut F {
        self.0.as_mut_ptr().cast()
    }

    #[inline(always)]
    pub fn zeros(&mut self, count: usize) -> &mut [Row<F>] {
        let rows = &mut self.0[..count];
        rows.fill(MaybeUninit::new(Row::ZERO));
        // SAFETY: each has just been written.
        unsafe { rows.assume_init_mut() }
    }

    #[inline(always)]
    pub fn identity(&mut self, count: usize) -> &mut [Row<F>] {
        let rows = self.zeros(count);
        rows.iter_mut().enumerate().for_each(|(k, row)| row[k] = F::ONE);
        rows
    }

    #[inline(always)]
    pub fn load(&mut self, count: usize, numbers: &[F], columns: usize) -> &mut [Row<F>] {
        let rows = self.zeros(count);
        read(rows, numbers, columns);
        rows
    }
}

/// The first column of each register that covers `columns`.
#[inline(always)]
pub fn registers<V: Pack>(columns: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
    (columns.start / V::WIDTH..columns.end.div_ceil(V::WIDTH)).map(|register| register * V::WIDTH)
}

/// Where each step of a transposition starts, to cover the first `count` of `n` columns. The last may overlap the one
/// before, so that none passes the end.
#[inline(always)]
pub fn tiles<V: Pack>(count: usize, n: usize) -> impl Iterator<Item = usize> {
    (0..count.div_ceil(V::SIDE)).map(move |tile| (tile * V::SIDE).min(n - V::SIDE))
}

pub const fn indices<F: Float>() -> Row<F> {
    Row(F::INDICES)
}

/// The lanes of the register at `column` that are past `columns`.
#[inline(always)]
pub fn is_padding<V: Pack>(column: usize, columns: usize) -> V::Mask {
    V::from_f64(columns as f64).less_equal(const { indices::<V::Number>() }.get(column))
}

/// A function that chooses its registers, from a kernel over any.
macro_rules! dispatched {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) $(-> $output:ty)? = $kernel:ident for $count:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name<F: Float>($($argument: $type),*) $(-> $output)? {
            let count = $count;
            widest!(F, count, $kernel[]($($argument),*))
        }
    )*};
}
pub(super) use dispatched;

dispatched! {
    read(rows: &mut [Row<F>], numbers: &[F], columns: usize) = read_with for columns;
    read_transposed(rows: &mut [Row<F>], square: &[F]) = read_transposed_with for rows.len();
    write(rows: &[Row<F>], numbers: &mut [F], columns: usize) = write_with for columns;
    /// The largest magnitude in each column.
    peaks(rows: &[Row<F>], columns: usize) -> Row<F> = peaks_with for columns;
    /// Multiplies each column by its factor.
    scale(rows: &mut [Row<F>], factors: &Row<F>, columns: usize) = scale_with for columns;
    /// Row `i` loses `factors[i] * source`.
    subtract_outer(rows: &mut [Row<F>], factors: &[F], source: &Row<F>, columns: Range<usize>) = subtract_outer_with for columns.end;
    /// `first` becomes `cosine * first + sine * second`, and `second` turns with it.
    rotate(first: &mut Row<F>, second: &mut Row<F>, cosine: F, sine: F, columns: usize) = rotate_with for columns;
}

#[inline(always)]
pub fn read_with<V: Pack>(rows: &mut [Row<V::Number>], numbers: &[V::Number], columns: usize) {
    for j in registers::<V>(0..columns) {
        for (i, row) in rows.iter_mut().enumerate() {
            row.set(j, load_within::<V>(&numbers[i * columns..][j..columns]));
        }
    }
}

/// Loads as many lanes as there are numbers for, and then zeros.
#[inline(always)]
pub fn load_within<V: Pack>(numbers: &[V::Number]) -> V {
    if numbers.len() >= V::WIDTH { V::load(numbers) } else { V::load_some(numbers) }
}

#[inline(always)]
fn read_transposed_with<V: Pack>(rows: &mut [Row<V::Number>], square: &[V::Number]) {
    let n = rows.len();
    for top in registers::<V>(0..n) {
        for left in tiles::<V>(n, n) {
            let columns = V::load_columns(square, (n, n), top, left);
            each_of!(k, V::SIDE, { rows[left + k].set(top, columns[k]) });
        }
    }
}

#[inline(always)]
pub fn write_with<V: Pack>(rows: &[Row<V::Number>], numbers: &mut [V::Number], columns: usize) {
    // The last register of a row goes first. It may spill into the next row, which is written after it.
    for j in registers::<V>(0..columns).rev() {
        for (i, row) in rows.iter().enumerate() {
            store_within(row.get::<V>(j), &mut numbers[i * columns + j..]);
        }
    }
}

/// Stores as many lanes as there is room for.
#[inline(always)]
pub fn store_within<V: Pack>(value: V, numbers: &mut [V::Number]) {
    if numbers.len() >= V::WIDTH {
        value.store(numbers);
    } else {
        // SAFETY: only numbers are written.
        value.store_some(unsafe { &mut *(core::ptr::from_mut(numbers) as *mut [MaybeUninit<V::Number>]) });
    }
}

#[inline(always)]
fn peaks_with<V: Pack>(rows: &[Row<V::Number>], columns: usize) -> Row<V::Number> {
    let mut peaks = Row::ZERO;
    for j in registers::<V>(0..columns) {
        let mut peak = V::ZERO;
        for row in rows {
            peak = larger(peak, row.get::<V>(j).abs());
        }
        peaks.set(j, peak);
    }
    peaks
}

#[inline(always)]
fn scale_with<V: Pack>(rows: &mut [Row<V::Number>], factors: &Row<V::Number>, columns: usize) {
    for j in registers::<V>(0..columns) {
        for row in rows.iter_mut() {
            row.set(j, row.get::<V>(j) * factors.get::<V>(j));
        }
    }
}

#[inline(always)]
pub fn subtract_outer_with<V: Pack>(
    rows: &mut [Row<V::Number>],
    factors: &[V::Number],
    source: &Row<V::Number>,
    columns: Range<usize>,
) {
    for j in registers::<V>(columns) {
        let source: V = source.get(j);
        for (row, &factor) in rows.iter_mut().zip(factors) {
            row.set(j, V::subtract_product(row.get(j), V::splat(factor), source));
        }
    }
}

#[inline(always)]
fn rotate_with<V: Pack>(
    first: &mut Row<V::Number>,
    second: &mut Row<V::Number>,
    cosine: V::Number,
    sine: V::Number,
    columns: usize,
) {
    let (cosine, sine) = (V::splat(cosine), V::splat(sine));
    for j in registers::<V>(0..columns) {
        let (x, y): (V, V) = (first.get(j), second.get(j));
        first.set(j, V::add_product(cosine * x, sine, y));
        second.set(j, V::subtract_product(cosine * y, sine, x));
    }
}

/// Runs `$body` on groups of four, two and one registers from `$left`, with their number as `$count`.
macro_rules! in_groups {
    ($pack:ident, $columns:expr, |$left:ident, $count:ident| $body:block) => {{
        let (mut $left, end) = ($columns.start / $pack::WIDTH * $pack::WIDTH, $columns.end);
        in_groups!(@ $pack, $left, end, $count, $body, while 4, if 2, if 1);
    }};
    (@ $pack:ident, $left:ident, $end:ident, $count:ident, $body:block, $($repeat:ident $size:literal),*) => {$(
        $repeat const { $size * $pack::WIDTH <= LIMIT } && $left + ($size - 1) * $pack::WIDTH < $end {
            const $count: usize = $size;
            $body
            $left += $size * $pack::WIDTH;
        }
    )* let _ = $left;};
}
pub(super) use in_groups;

/// The rotation that takes `(x, y)` to `(length, 0)`, for numbers that are not much above 1.
#[inline(always)]
pub fn turning<F: Float>(x: F, y: F) -> (F, F, F) {
    let square = x * x + y * y;
    if square > F::MIN_POSITIVE / F::EPSILON {
        let length = square.sqrt();
        return (x / length, y / length, length);
    }
    let peak = larger(x.abs(), y.abs());
    if peak > F::ZERO {
        let (x, y) = (x / peak, y / peak);
        let length = (x * x + y * y).sqrt();
        (x / length, y / length, length * peak)
    } else {
        (F::ONE, F::ZERO, F::ZERO)
    }
}

/// Applies [`rotate`] to two different rows.
#[inline(always)]
pub fn rotate_pair<F: Float>(rows: &mut [Row<F>], pair: [usize; 2], cosine: F, sine: F, columns: usize) {
    if let Ok([first, second]) = rows.get_disjoint_mut(pair) {
        rotate(first, second, cosine, sine, columns);
    }
}

/// Brings the largest entry near 1, and returns the factor that scales results back: NaN if an entry is
/// not finite.
pub fn normalise<F: Float>(rows: &mut [Row<F>], columns: usize) -> F {
    let peak = peaks(rows, columns)[..columns].iter().fold(F::ZERO, |peak, &next| larger(peak, next));
    let unit = crate::number::parts::binade(peak);
    scale(rows, &Row([F::ONE / unit; LIMIT]), columns);
    // Every finite number is now below 8.
    let limit = F::from_f64(8.0);
    let is_finite =
        rows.iter().fold(true, |all, row| row[..columns].iter().fold(all, |all, x| all & (x.abs() < limit)));
    if is_finite { unit } else { F::from_f64(f64::NAN) }
}
