//! Kernels with integers, loops, slices and pairs. Only `normal` fuses anything.

use smallmatrix::{Item, Matrix, Real, Scalar, Vector, formula, kernel, random, vector};

#[kernel(gpu(f16, f32, f64))]
#[formula]
pub fn escape<T: Real>(index: u32, #[uniform] seed: u32) -> (u32, T, [i32; 2], bool) {
    let c = vector![3 * random::uniform::<T>(seed, index, 0) - 2, random::uniform::<T>(seed, index, 1)];
    let (mut z, mut steps) = (c, 0);
    while z.x * z.x + z.y * z.y < 4 && steps < 50 {
        z = vector![z.x * z.x - z.y * z.y, 2 * z.x * z.y] + c;
        steps += 1;
    }
    let cell = (z.x * 1e9) as i32;
    (steps, cell as T * 1e-9, [cell.rem_euclid(7), cell >> (index % 40)], steps % 2 == 0)
}

#[kernel(gpu(f32, f64))]
#[formula]
pub fn normal<T: Real>(index: u32) -> T {
    random::normal(1, index, 0)
}

#[derive(Clone, Copy, Debug, Item)]
pub struct Link<T> {
    pub next: u32,
    pub weight: Vector<T, 3>,
    pub is_last: bool,
}

/// Its result is too large to be staged at once.
#[kernel(gpu(f32, f64))]
#[formula]
pub fn walk<T: Real>(start: u32, #[uniform] links: &[Link<T>]) -> Matrix<T, 3, 13> {
    let (mut at, mut total) = (start, vector![0, 0, 0]);
    for _ in 0..start % 5 + 1 {
        total += links[at].weight;
        if links[at].is_last {
            break;
        }
        at = links[at].next;
    }
    total * Matrix::<T, 1, 13>::ones()
}

#[kernel]
pub fn look_up<T: Scalar>(at: u32, #[uniform] links: &[Link<T>]) -> (T, u32) {
    let link = links[at as usize];
    (link.weight[1], link.next)
}

/// A few entries get most of the indices.
#[kernel]
pub fn skewed(index: u32, #[uniform] table: u32) -> [u32; 2] {
    let [a, b] = random::bits(3, index, 0);
    [a % table, (b % table) >> (a >> 27)]
}

/// Its result is large enough for a scatter to add it in registers.
#[kernel]
pub fn spread_out<T: Real>(column: Vector<T, 7>, #[uniform] row: Matrix<T, 1, 7>) -> Matrix<T, 7, 7> {
    column * row
}

/// The same from a count, and in whole units of 16 bytes.
#[kernel]
#[formula]
pub fn drawn_out<T: Real>(index: u32, #[uniform] row: Matrix<T, 1, 26>) -> Matrix<T, 2, 26> {
    vector![random::uniform::<T>(5, index, 0), -1] * row
}

#[kernel(gpu(f32, f64))]
pub fn pull<T: Real>(
    own: Vector<T, 3>,
    other: Vector<T, 3>,
    weight: T,
    #[uniform] scale: T,
) -> (Vector<T, 3>, T, T, T) {
    let offset = (other - own) * scale;
    (offset * weight, offset.x * offset.y, offset.y, offset.z)
}

#[kernel]
#[formula]
pub fn by_kind<T: Real>(own: bool, other: Link<T>, #[uniform] table: &[T]) -> T {
    if own { table[other.next] } else { other.weight.z }
}
