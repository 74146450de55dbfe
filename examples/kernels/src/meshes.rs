//! Kernels that read through indices, add forces back, and sum over all items.

use smallmatrix::{Item, Matrix, Matrix3x3, Real, SmallMatrix, Vector, formula, kernel};

/// What a tetrahedron keeps of its shape at rest.
#[derive(Clone, Copy, Debug, Item)]
pub struct Tetrahedron<T> {
    /// The inverse of the matrix whose columns are its edges from the first corner.
    pub rest: Matrix3x3<T>,
    /// Its volume.
    pub volume: T,
}

/// Its edges from the first corner, in columns.
#[formula]
pub fn edges<T: Real>(x: [Vector<T, 3>; 4]) -> Matrix3x3<T> {
    matrix![x[1] - x[0], x[2] - x[0], x[3] - x[0]]
}

/// The tetrahedron that is at rest with these corners.
#[kernel]
#[formula]
pub fn at_rest<T: Real>(x: [Vector<T, 3>; 4]) -> Tetrahedron<T> {
    Tetrahedron { rest: edges(x).inverse(), volume: edges(x).determinant().abs() / 6 }
}

/// The energy of a stable Neo-Hookean tetrahedron.
#[formula]
pub fn energy<T: Real>(x: [Vector<T, 3>; 4], element: Tetrahedron<T>, mu: T, lambda: T) -> T {
    let f = edges(x) * element.rest;
    let swell = f.determinant() - 1;
    element.volume * (mu / 2 * (f.norm_squared() - 3) - mu * swell + lambda / 2 * swell * swell)
}

/// The forces on its corners, from that energy alone.
#[kernel]
#[formula]
pub fn forces<T: Real>(
    x: [Vector<T, 3>; 4],
    element: Tetrahedron<T>,
    #[uniform] mu: T,
    #[uniform] lambda: T,
) -> [Vector<T, 3>; 4] {
    (-energy(x, element, mu, lambda)).gradient(x)
}

/// The matrix of the normal equations for a small rotation and a translation.
#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
#[matrix(no_operators, no_methods, rows = 6, symmetric = upper)]
pub struct Normal<T>(pub [T; 21]);

/// One point's share of the normal equations that move it onto the plane of its target.
#[kernel]
#[formula]
pub fn point_to_plane<T: Real>(
    point: Vector<T, 3>,
    target: Vector<T, 3>,
    normal: Vector<T, 3>,
) -> (Normal<T>, Vector<T, 6>) {
    let row = vector![point.cross(normal), normal];
    (row * row.transpose(), row * normal.dot(point - target))
}

/// A vertex under a blend of four joints, each of them the top rows of a transform.
#[kernel]
#[formula]
pub fn skin<T: Real>(joints: [Matrix<T, 3, 4>; 4], weights: [T; 4], position: Vector<T, 3>) -> Vector<T, 3> {
    let mut moved = vector![0, 0, 0];
    for k in 0..4 {
        moved += joints[k] * vector![position, 1] * weights[k];
    }
    moved
}

/// The tetrahedra of a cube with `side` cells along each edge, six to a cell. Node `(x, y, z)` is at
/// `x + (side + 1) * (y + (side + 1) * z)`.
pub fn grid(side: u32) -> impl Iterator<Item = [u32; 4]> {
    let [x, y, z] = [1, side + 1, (side + 1) * (side + 1)];
    let cells = (0..side * side * side).map(move |k| k % side * x + k / side % side * y + k / (side * side) * z);
    cells.flat_map(move |first| {
        [[x, y], [x, z], [y, x], [y, z], [z, x], [z, y]]
            .map(|[a, b]| [first, first + a, first + a + b, first + x + y + z])
    })
}

/// The nodes of [`grid`], in a cube of side one.
pub fn grid_nodes(side: u32) -> impl Iterator<Item = Vector<f32, 3>> {
    (0..(side + 1).pow(3))
        .map(move |k| Vector::from([0, 1, 2].map(|axis| (k / (side + 1).pow(axis) % (side + 1)) as f32 / side as f32)))
}
