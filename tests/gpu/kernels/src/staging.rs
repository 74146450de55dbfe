//! Kernels whose items have every kind of size and alignment.

use smallmatrix::{Matrix, Matrix2x2, Real, SmallMatrix, kernel};

macro_rules! transposes {
    ($($name:ident $rows:literal $columns:literal $types:tt)*) => {$(
        #[kernel(gpu $types)]
        pub fn $name<T: Real>(a: Matrix<T, $rows, $columns>, b: Matrix<T, $columns, $rows>) -> Matrix<T, $rows, $columns> {
            a - b.transpose()
        }
    )*};
}

transposes! {
    mix1x1 1 1 (f16, f32, f64)
    mix1x3 1 3 (f16, f32)
    mix3x3 3 3 (f16, f32, f64)
    mix4x4 4 4 (f16, f32, f64)
    mix6x6 6 6 (f16, f32)
    mix7x7 7 7 (f32)
    mix8x8 8 8 (f16, f32)
    huge 12 11 (f64)
}

#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
#[repr(align(16))]
#[matrix(rows = 1, columns = 3)]
pub struct Padded<T>(pub [T; 3]);

#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
#[repr(align(16))]
pub struct Aligned<T>(pub [[T; 2]; 2]);

/// A 16-aligned argument follows a 4-byte one.
#[kernel]
pub fn by_value<T: Real>(
    item: Padded<T>,
    #[uniform] shift: u32,
    #[uniform] m: Aligned<T>,
    #[uniform] flag: bool,
) -> (Padded<T>, Matrix2x2<T>) {
    (if flag { -item } else { item }, m.to_matrix() * T::from_f64(shift.into()))
}

/// A kernel written by hand, on the public staged load and store.
#[cfg(target_os = "cuda")]
#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn by_hand(items: *mut smallmatrix::Matrix3x3<f32>, length: usize) {
    use smallmatrix::device::{load_staged, store_staged};
    // SAFETY: the runner passes `length` items, in blocks of 64 threads.
    unsafe { store_staged(items, length, load_staged(items, length).map(Matrix::transpose)) }
}

/// A reference that only the compiler can see.
#[derive(Clone, Copy)]
pub struct Borrowed(pub Option<&'static f32>);

/// A launch must refuse this.
#[kernel]
pub fn borrowing<T: Real>(x: T, #[uniform] offset: Borrowed) -> T {
    x + T::from_f64(offset.0.copied().unwrap_or(0.0).into())
}

/// Stands for stale PTX: one text, over a type that differs between the two sides.
#[cfg(target_os = "cuda")]
pub type Drifting<T> = Matrix<T, 4, 4>;
/// Stands for stale PTX: one text, over a type that differs between the two sides.
#[cfg(not(target_os = "cuda"))]
pub type Drifting<T> = Matrix<T, 3, 1>;

/// A launch must refuse this.
#[kernel]
pub fn drifting<T: Real>(x: T) -> Drifting<T> {
    Matrix::uniform(x)
}
