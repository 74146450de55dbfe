//! The public macros. The wrappers pass `$crate` on, so they work under any name for this crate.

/// Makes a matrix of your own `Copy` struct, which stays exactly as it is.
///
/// ```
/// use smallmatrix::{SmallMatrix, matrix};
///
/// #[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
/// #[matrix(layout = [scale, shift; 0, 1])]
/// struct Affine { scale: f32, shift: f32 }
///
/// let a = Affine { scale: 2.0, shift: 1.0 };
/// assert_eq!(a * a, Affine { scale: 4.0, shift: 3.0 }); // proved to keep the layout
/// assert_eq!(a + a, matrix![4.0, 2.0; 0.0, 2.0]);       // does not, so it is a `Matrix`
/// ```
///
/// | On the struct | Meaning |
/// |---|---|
/// | nothing | The shape comes from a nested array, or from one array per row. |
/// | `rows = 2, columns = 3` | The fields, and the arrays in them, are the entries in reading order. |
/// | `column_major` | They go column by column. |
/// | `stride = 4` | Each row or column takes 4 numbers; the padding is written as zero. |
/// | `symmetric = upper` or `lower` | They are one triangle, row by row. |
/// | `triangular = upper` or `lower` | The same, and the rest is zero. |
/// | `diagonal` | They are the diagonal. |
/// | `layout = [a, 0; -b.x, m[1]]` | Each entry is 0, 1, -1, a path into a field, or its negation. A tuple's field is `self.0`. |
/// | `layout = [r, t; 0, 1]` | A field that is a `Matrix` is a block, as in [`block!`](crate::block!). It may have a `.transpose()`. |
/// | `element = f32` | The element type, where the fields' types do not show it. |
/// | `index` | Adds `m[(i, j)]` and `m[k]`. Writing an entry that the layout fixes is a panic. |
/// | `from` | Adds `From` into `Matrix`, and out of it if the layout is dense. |
/// | `display`, `reference_operators` | Adds `Display`, and operators on references. |
/// | `no_operators`, `no_methods` | Leaves those to you. |
/// | `crate = path` | Where this crate is, if not at `::smallmatrix`. |
///
/// | On a field | Meaning |
/// |---|---|
/// | `skip` | It holds no entries, and results fill it by `Default`. |
/// | `rows = 3, symmetric = upper`, or any layout | It is a block, whose type is a derived struct with that layout. |
/// | `default` | Results start it by `Default` and then assign its entries: for a type that a struct literal cannot build, such as glam's `Vec4`. Paths through two named types imply it. |
///
/// The struct gets the [`SmallMatrix`](trait@crate::SmallMatrix) trait, `+`, `-`, `*` and `/`,
/// `transpose`, `slice`, `hcat` and `vcat`, and if it is square `determinant`, `inverse`,
/// `try_inverse` and `try_inverse_masked`. Sizes go up to 64 and are literals.
pub use smallmatrix_macros::SmallMatrix;

/// Makes an item of a kernel out of a `Copy` struct whose fields are items.
///
/// ```
/// use smallmatrix::{Item, Real, Vector, kernel, vector};
///
/// #[derive(Clone, Copy, Item)]
/// struct Particle<T> { position: Vector<T, 3>, velocity: Vector<T, 3>, #[item(skip)] id: u64 }
///
/// #[kernel]
/// fn drift<T: Real>(p: Particle<T>, #[uniform] dt: T) -> Particle<T> {
///     Particle { position: p.position + p.velocity * dt, ..p }
/// }
///
/// let mut particles: Vec<_> = (0..100).map(|id| Particle { position: Vector::zero(), velocity: Vector::ones(), id }).collect();
/// drift::update(&mut particles, 0.5_f32).unwrap();
/// assert_eq!((particles[42].position, particles[42].id), (vector![0.5, 0.5, 0.5], 42));
/// ```
///
/// The struct's first type parameter is its element. A field may also hold `u32`, `i32` or `bool`. Any other is marked `#[item(skip)]`, and
/// `update` leaves it as it was. Such a field has no lanes, so the kernel runs one item at a time unless it is also a
/// [`formula`](macro@crate::formula), which cannot read it.
///
/// `#[item(crate = path)]` on the struct says where this crate is.
pub use smallmatrix_macros::Item;

/// Expands a function into straight-line scalar code, with its loops unrolled and its calls expanded in place.
///
/// ```
/// use smallmatrix::{Matrix, Matrix3x3, Real, Vector, formula, matrix, vector};
///
/// #[formula]
/// fn hat<T: Real>(w: Vector<T, 3>) -> Matrix3x3<T> {
///     matrix![0, -w[2], w[1]; w[2], 0, -w[0]; -w[1], w[0], 0]
/// }
///
/// #[formula]
/// fn spin<T: Real>(w: Vector<T, 3>, mut point: Vector<T, 3>) -> (Vector<T, 3>, Matrix<T, 3, 3>) {
///     for _ in 0..4 {
///         point += hat(w) * point * 0.25;     // the zeros pass through the call
///     }
///     (point, point.jacobian(w))
/// }
///
/// let (point, slopes) = spin(vector![0.0, 0.0, 0.0], vector![1.0, 2.0, 3.0]);
/// assert_eq!(slopes, -hat(point));
/// ```
///
/// The signature brings the arguments in and proves the result. They are scalars, integers, matrices, derived structs,
/// quaternions, the [`geometry`](crate::geometry) types, and arrays and tuples of them. The function stays an ordinary
/// one that plain Rust can call. On a `const` or a type alias, the attribute lets formulas use it.
///
/// `#[formula(regroup)]` lets the macro choose the cheapest order for matrix products, and
/// `#[formula(crate = path)]` says where this crate is. The manual's page on formulas has the rest.
pub use smallmatrix_macros::formula;

/// Lets a function of one item run over slices: on vector lanes, on threads and on a GPU.
///
/// ```
/// use smallmatrix::{Matrix2x2, Real, Vector, kernel, matrix, vector};
///
/// #[kernel]
/// fn transform<T: Real>(point: Vector<T, 2>, #[uniform] m: Matrix2x2<T>) -> Vector<T, 2> {
///     m * point
/// }
///
/// let points = [vector![1.0_f32, 2.0]; 100];
/// let mut out = [Vector::zero(); 100];
/// transform::map(&points, matrix![0.0, 1.0; 1.0, 0.0], &mut out)?;
/// assert_eq!(out[99], vector![2.0, 1.0]);
/// # Ok::<(), smallmatrix::batch::LengthMismatch>(())
/// ```
///
/// The function has one type parameter, bounded by [`Real`](crate::Real), or by [`Scalar`](crate::Scalar) to branch
/// freely and run one item at a time. Its arguments and result are [`Item`](crate::batch::Item)s; a `#[uniform]` argument is shared by all items and may be a slice
/// of items or any `Copy` value. It stays callable, and a type of the same name gets these functions:
///
/// | Function | Does |
/// |---|---|
/// | `map(arguments.., &mut out)` | Runs on the widest vectors that the processor has, with the plain call's bits. |
/// | `update(&mut first, others..)` | Works in place; present if the result has the first item's type. |
/// | `par_map`, `par_update` | The same on rayon's threads (feature `rayon`). |
/// | `map_soa`, `update_soa` | The same on `batch::Soa` containers (feature `std`). |
/// | `run(arguments.., sink)` | Takes any [`Source`](crate::batch::Source) for an item, such as a gather, and any [`Sink`](crate::batch::Sink). |
/// | `sum(arguments..)` | Returns the sum of the results, added in an order that depends only on their number. |
/// | `par_run`, `par_sum` | The same on rayon's threads, with the same bits (feature `rayon`). |
/// | `runs_on_lanes::<T>()` | Whether these use vector lanes on this processor, to assert in a test. |
/// | `entry()` | What a [`Device`](crate::batch::Device)'s `run` takes. |
///
/// `#[kernel(gpu(f32, f16))]` lists the element types that get GPU code; the default is `f32`, and `gpu()`
/// lists none.
/// `#[kernel(crate = path)]` says where this crate is.
///
/// Mark every helper that a kernel calls `#[inline(always)]`. One that is not inlined is compiled
/// without the chosen vector instructions, and can run tens of times slower.
pub use smallmatrix_macros::kernel;

/// A matrix literal, a matrix type, or a formula.
///
/// ```
/// use smallmatrix::{Matrix2x2, Tf32, matrix};
///
/// let dt = 0.5;
/// let a = matrix![1, dt; 0, 1];                           // integer literals take the element's type
/// const K: Matrix2x2<Tf32> = matrix![<Tf32> 1, 0.1; 0, 1]; // with a header, all literals do
/// let b = matrix![<f32, 2, 2> 1, 2; 3, 4];                // the shape is checked
/// let c: matrix![<f32, 2, 2>] = a * b;                    // a header alone names the type
/// assert_eq!(c, matrix![2.5, 4.0; 3.0, 4.0]);
/// ```
///
/// Each entry is evaluated once, in reading order. A literal that takes the element's type is
/// rounded once, from its decimal text. If all entries are integers, the matrix is one of integers,
/// unless a `let`, an argument or a field asks for floats: `let up: Vector<f32, 3> = vector![0, 1, 0]`.
/// In an operand, a `const` or generic code, write the header.
///
/// # Formulas
/// A `matrix!` that starts with `let` is the body of a [`formula`](macro@crate::formula), in place. Zeros, ones, signs and
/// shared terms carry through the block, and only the entries of the results are computed.
///
/// ```
/// use smallmatrix::{SmallMatrix, matrix};
///
/// #[derive(Clone, Copy, SmallMatrix)]
/// #[matrix(rows = 2, columns = 2, symmetric = upper)]
/// struct Cov([f32; 3]);
///
/// let (p, dt) = (Cov([4.0, 1.0, 2.0]), 0.5);
/// let (p, cost) = matrix! {
///     let p: Cov = p;                         // an annotation brings a matrix in
///     let f = matrix![1, dt; 0, 1];           // other names are scalars
///     let p: Cov = f * p * f.transpose();     // proved symmetric
///     (p, cost!())
/// };
/// assert_eq!(p.0, [5.5, 2.0, 2.0]);
/// assert_eq!((cost.multiplications, cost.additions), (3, 3));
/// ```
///
/// The page on formulas in the manual has the operations and the limits.
#[macro_export]
macro_rules! matrix {
    (@) => {};
    ($($tokens:tt)*) => { $crate::__private::matrix! {
        [$crate] // In a formula, `I1` to `I32` are identity matrices. Rename your variable.
        $($tokens)*
    } };
}

/// A column vector: `vector![x, y, z]`, or `vector![<f32> 1, 2, 3]` with a header as in [`matrix!`].
#[macro_export]
macro_rules! vector {
    (@) => {};
    ($($tokens:tt)*) => { $crate::__private::vector! { [$crate] $($tokens)* } };
}

/// Joins a grid of matrices and scalars, up to 32x32 in all.
///
/// `0` is a zero block and `1` an identity, of the size that fits.
///
/// ```
/// use smallmatrix::{block, matrix, vector};
///
/// let (linear, shift) = (matrix![1, 2; 3, 4], vector![5, 6]);
/// assert_eq!(block![linear, shift; 0, 1], matrix![1, 2, 5; 3, 4, 6; 0, 0, 1]);
/// ```
#[macro_export]
macro_rules! block {
    (@) => {};
    ($($tokens:tt)*) => { $crate::__private::block! { [$crate] $($tokens)* } };
}

/// The panic handler that a kernel crate needs on the GPU, where a panic ends the launch with an
/// error. On a CPU it expands to nothing.
#[macro_export]
macro_rules! gpu_panic_handler {
    () => {
        $crate::__private::gpu_panic_handler!();
    };
}
