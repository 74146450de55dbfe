//! The Hessian, its projection and its assembly, on one core in `f64`. nalgebra projects 9x9 matrices.

use bench_kernels::meshes::Tetrahedron;
use bench_kernels::newton::{hinge, hinge_hessian, neo_hookean, rigid, rigid_by_hand};
use harness::{Contender, compare};
use nalgebra::{Matrix3, SMatrix, Vector3};
use smallmatrix::batch::{Cpu, Indices};
use smallmatrix::sparse::BlockMatrix;
use smallmatrix::{Matrix, Vector};

type Hessian = SMatrix<f64, 9, 9>;

struct Mesh {
    corners: Indices<4>,
    x: Vec<Vector<f64, 3>>,
    elements: Vec<Tetrahedron<f64>>,
}

fn mesh() -> Mesh {
    fastrand::seed(1);
    let (corners, x, elements) = bench_mesh::cube(20, false);
    let x = x.iter().map(|x| x.cast() + Vector::from_fn(|_, _| 0.5 * fastrand::f64())).collect();
    Mesh {
        corners,
        x,
        elements: elements.iter().map(|own| Tetrahedron { rest: own.rest.cast(), volume: own.volume.into() }).collect(),
    }
}

/// The harness divides by the number of results, so the blocks are dealt out among the elements.
fn dealt(blocks: impl Iterator<Item = Matrix<f64, 3, 3>>) -> Vec<Vec<f64>> {
    let mut results = vec![Vec::new(); 48_000];
    blocks.enumerate().for_each(|(k, block)| results[k % 48_000].extend(block.as_slice()));
    results
}

fn ours(name: &'static str, run: impl Fn(&Mesh, &mut BlockMatrix<f64, 3>) + 'static) -> Contender {
    let mesh = mesh();
    let matrix = BlockMatrix::for_indices(&Cpu, &mesh.corners).expect("there is room");
    let pass = move |matrix: &mut BlockMatrix<f64, 3>| {
        matrix.clear(&Cpu).map(|()| run(&mesh, matrix)).expect("it cannot fail")
    };
    Contender::new(name, matrix, pass, |matrix| {
        dealt(matrix.download(&Cpu).into_iter().flatten().map(|(_, block)| block))
    })
}

macro_rules! ours {
    ($name:literal, $kernel:ident $(, $elements:ident)?) => {
        ours($name, |mesh, matrix| {
            $kernel::run(mesh.corners.gather(&mesh.x), $(&mesh.$elements,)? mesh.corners.scatter_blocks(matrix)).expect("the lengths agree")
        })
    };
}

/// `local` gives the Hessian in a matrix's columns, and the matrix that makes those from the edges.
fn theirs(local: impl Fn([Vector<f64, 3>; 4], &Tetrahedron<f64>) -> (Hessian, Matrix3<f64>) + 'static) -> Contender {
    let Mesh { corners, x, elements } = mesh();
    let listed = BlockMatrix::<f64, 3>::for_indices(&Cpu, &corners)
        .and_then(|matrix| matrix.download(&Cpu))
        .expect("there is room");
    let place = |at: [u32; 2]| listed.partition_point(|block| block.0 < at) as u32;
    let places =
        Vec::from_iter(corners.as_slice().iter().map(|own| own.map(|row| own.map(|column| place([row, column])))));
    let pass = move |blocks: &mut Vec<Matrix3<f64>>| {
        blocks.fill(Matrix3::zeros());
        for ((own, element), places) in corners.as_slice().iter().zip(&elements).zip(&places) {
            let (hessian, rest) = local(own.map(|node| x[node as usize]), element);
            let mut eigen = hessian.symmetric_eigen();
            eigen.eigenvalues.apply(|value| *value = value.max(0.0));
            let (projected, shape) =
                (eigen.recompose(), [-rest.row_sum(), rest.row(0).into(), rest.row(1).into(), rest.row(2).into()]);
            for (a, places) in shape.iter().zip(places) {
                let rows: SMatrix<f64, 3, 9> = (0..3).map(|k| projected.fixed_rows::<3>(3 * k) * a[k]).sum();
                for (b, &place) in shape.iter().zip(places) {
                    blocks[place as usize] +=
                        (0..3).map(|k| rows.fixed_columns::<3>(3 * k) * b[k]).sum::<Matrix3<f64>>();
                }
            }
        }
    };
    Contender::new("nalgebra", vec![Matrix3::zeros(); listed.len()], pass, |blocks| {
        dealt(blocks.iter().map(|&block| block.into()))
    })
}

fn deformation(x: [Vector<f64, 3>; 4], element: &Tetrahedron<f64>) -> [Matrix3<f64>; 2] {
    let rest = Matrix3::from(element.rest);
    [Matrix3::from_columns(&[1, 2, 3].map(|k| Vector3::from(x[k] - x[0]))) * rest, rest]
}

fn main() {
    compare("Neo-Hookean", 1e-9, || {
        let peer = theirs(|x, element| {
            let [f, rest] = deformation(x, element);
            let cofactors =
                Matrix3::from_columns(&[0, 1, 2].map(|k| f.column((k + 1) % 3).cross(&f.column((k + 2) % 3))));
            let slope = SMatrix::<f64, 9, 1>::from_column_slice(cofactors.as_slice());
            let mut hessian = Hessian::identity() + 4.0 * slope * slope.transpose();
            for [i, j, k] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
                let cross = f.column(k).cross_matrix() * (4.0 * (f.determinant() - 1.0) - 1.0);
                hessian.fixed_view_mut::<3, 3>(3 * i, 3 * j).zip_apply(&cross, |entry, term| *entry -= term);
                hessian.fixed_view_mut::<3, 3>(3 * j, 3 * i).zip_apply(&cross, |entry, term| *entry += term);
            }
            (hessian * element.volume, rest)
        });
        vec![ours!("ours", neo_hookean, elements), peer]
    });
    compare("As rigid as possible", 1e-7, || {
        vec![ours!("ours", rigid, elements), ours!("by hand, on our lanes", rigid_by_hand, elements)]
    });
    compare("A bending hinge", 1e-9, || {
        vec![ours!("ours", hinge), theirs(|x, _| (hinge_hessian(x).into(), Matrix3::identity()))]
    });
}
