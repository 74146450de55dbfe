//! Assembly, products and conjugate gradients, beside dense matrices.

use behaviour_tests::{assert_close, random};
use smallmatrix::batch::{Buffer, Cpu, Device, Indices, RunError, Threads};
use smallmatrix::sparse::{BlockMatrix, Limits, Outcome, Report, conjugate_gradient};
use smallmatrix::{Matrix, Real, Vector, kernel, matrix, vector};

#[kernel(gpu())]
fn triangle<T: Real>(m: Matrix<T, 6, 6>) -> Matrix<T, 6, 6> {
    m
}

#[kernel(gpu())]
fn edge<T: Real>(m: Matrix<T, 4, 4>) -> Matrix<T, 4, 4> {
    m
}

#[kernel(gpu())]
fn node<T: Real>(m: Matrix<T, 2, 2>) -> Matrix<T, 2, 2> {
    m
}

type Dense = Matrix<f64, 20, 20>;
type Vectors = Buffer<Vector<f64, 2>>;

fn flat(x: &Vectors) -> Vector<f64, 20> {
    Vector::from_fn(|k, _| x[k / 2][k % 2])
}

fn random_vectors(count: usize) -> Vectors {
    Vec::from_iter((0..count).map(|_| random())).into()
}

fn positive<const K: usize>() -> Matrix<f64, K, K> {
    Some(random::<f64, K, K>()).map(|m| m * m.transpose()).unwrap()
}

/// Some name a node twice.
fn elements<const N: usize, const K: usize>(count: usize, dense: &mut Dense) -> (Indices<N>, Vec<Matrix<f64, K, K>>) {
    let (corners, matrices): (Vec<_>, Vec<_>) =
        (0..count).map(|_| ([0; N].map(|_| fastrand::u32(..9)), positive::<K>())).unzip();
    for (corners, m) in corners.iter().zip(&matrices) {
        let at = |k: usize| 2 * corners[k / 2] as usize + k % 2;
        (0..K * K).for_each(|k| dense[(at(k / K), at(k % K))] += m[k]);
    }
    (Indices::new(corners, 10).unwrap(), matrices)
}

fn system(triangles: usize) -> (BlockMatrix<f64, 2>, Dense) {
    let mut dense = Dense::identity();
    let ((triangles, large), (edges, small)) =
        (elements::<3, 6>(triangles, &mut dense), elements::<2, 4>(5, &mut dense));
    let mut matrix = BlockMatrix::for_indices(&Cpu, (&triangles, &edges)).unwrap();
    triangle::run(&large, triangles.scatter_blocks(&mut matrix)).unwrap();
    edge::run(&small, edges.clone().scatter_blocks(&mut matrix)).unwrap();
    node::run(&[Matrix::identity(); 10], matrix.add_to_diagonal()).unwrap();
    (matrix, dense)
}

#[test]
fn assembly_products_and_solves_are_the_dense_ones() {
    fastrand::seed(1);
    for triangles in [0, 3, 40, 3000] {
        let ((mut matrix, mut dense), mut found, b) = (system(triangles), Dense::zero(), random_vectors(10));
        let mut x = random_vectors(10);
        matrix
            .download(&Cpu)
            .unwrap()
            .into_iter()
            .for_each(|([i, j], block)| found.set_slice_at(2 * i as usize, 2 * j as usize, block));
        assert_close(found, dense, 1e-10);
        matrix.multiply(&Cpu, &b, &mut x).unwrap();
        assert_close(flat(&x), dense * flat(&b), 1e-10);

        let limits = Limits { tolerance: 1e-13, ..Limits::default() };
        let report = conjugate_gradient(&Cpu, &matrix, &b, &mut x, limits).unwrap();
        assert!(
            report.outcome == Outcome::Converged && report.iterations <= 30 && report.residual <= 1e-13,
            "{report:?}"
        );
        assert_close(flat(&x), dense.solve(flat(&b)).unwrap(), 1e-12);
        let own = |x: &Vectors, product: &mut Vectors| matrix.multiply(&Cpu, x, product);
        assert_eq!(conjugate_gradient(&Cpu, (own, &matrix), &b, &mut x, limits).unwrap(), report);
        assert_eq!(conjugate_gradient(&Cpu, own, &b, &mut x, limits).unwrap().outcome, Outcome::Converged);
        assert_close(flat(&x), dense.solve(flat(&b)).unwrap(), 1e-12);

        let (is_held, mut free) =
            ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map(|k| [k % 3 == 0, k == 3]), Cpu.upload(&b).unwrap());
        matrix.hold(&Cpu, &is_held).and_then(|()| matrix.clear_held(&Cpu, &mut free)).unwrap();
        dense = Dense::from_fn(|i, j| {
            if is_held[i / 2][i % 2] || is_held[j / 2][j % 2] { f64::from(i == j) } else { dense[(i, j)] }
        });
        conjugate_gradient(&Cpu, &matrix, &b, &mut x, limits).unwrap();
        assert_close(flat(&x), dense.solve(flat(&free)).unwrap(), 1e-12);
        assert_eq!((x[3], x[6][0]), (Vector::zero(), 0.0));
    }
}

fn chain<D: Device<Error = RunError>>(device: &D) -> (Vec<Vector<f32, 2>>, Report<f32>) {
    fastrand::seed(2);
    let ends = Vec::from_iter((0..9000).map(|k| [k / 3, if k % 50 == 0 { 0 } else { fastrand::u32(..3000) }]));
    let (ends, matrices) =
        (device.indices(&ends, 3000).unwrap(), Vec::from_iter((0..9000).map(|_| positive::<4>().cast::<f32>())));
    let mut matrix = BlockMatrix::for_indices(device, &ends).unwrap();
    device.run(edge::entry(), (&matrices,), ends.scatter_blocks(&mut matrix)).unwrap();
    let [b, mut x] = [0; 2].map(|_| device.buffer(3000, vector![1.0, -2.0]).unwrap());
    let report = conjugate_gradient(device, &matrix, &b, &mut x, Limits::default()).unwrap();
    (device.download(&x).unwrap(), report)
}

#[test]
fn threads_have_the_bits_of_one_core() {
    assert!(chain(&Cpu).1.outcome == Outcome::Converged && chain(&Cpu) == chain(&Threads));
}

fn solved(m: Matrix<f32, 4, 4>, b: [f32; 4], iterations: usize) -> (Vector<f32, 4>, Report<f32>) {
    let ends = Indices::new(vec![[0, 1]], 2).unwrap();
    let mut matrix = BlockMatrix::for_indices(&Cpu, &ends).unwrap();
    edge::run(&[m], ends.scatter_blocks(&mut matrix)).unwrap();
    let (b, mut x) =
        (vec![vector![b[0], b[1]], vector![b[2], b[3]]].into(), Cpu.buffer(2, Vector::uniform(f32::NAN)).unwrap());
    let report = conjugate_gradient(&Cpu, &matrix, &b, &mut x, Limits { iterations, ..Limits::default() }).unwrap();
    (x[0].vcat(x[1]), report)
}

#[test]
fn a_hard_system_gives_its_answer_or_says_why_not() {
    let good = matrix![4.0, 1, 1, 0; 1, 3, 0, 1; 1, 0, 2, 0; 0, 1, 0, 5];
    let outcome = |m, b| solved(m, b, 100).1.outcome;
    assert_eq!(solved(good, [0.0; 4], 100).0, Vector::zero());
    assert_eq!(outcome(good, [0.0; 4]), Outcome::Converged);
    for (scale, size) in [(1.0, 1e-36), (1.0, 1e36), (1e-20, 1.0), (1e20, 1.0)] {
        let (x, report) = solved(good * scale, (good * vector![1.0, 2, 3, 4] * size).into(), 100);
        assert_eq!(report.outcome, Outcome::Converged);
        assert_close(x / size * scale, vector![1.0, 2, 3, 4], 1e-2);
    }
    assert_eq!(outcome(good * 1e-20, [1e30; 4]), Outcome::NotFinite);
    let (_, short) = solved(good, [1.0, 2.0, 3.0, 4.0], 1);
    assert!(short.outcome == Outcome::RanOut && short.iterations == 1 && short.residual < 1.0);
    for bad in [f32::NAN, f32::INFINITY] {
        assert_eq!(outcome(good, [1.0, bad, 0.0, 0.0]), Outcome::NotFinite);
        for k in 0..16 {
            let (x, report) =
                solved(Matrix::from_fn(|i, j| if 4 * i + j == k { bad } else { good[(i, j)] }), [1.0; 4], 100);
            assert!(report.outcome == Outcome::NotFinite && x.iter().all(|x| x.is_finite()), "{k} {report:?}");
        }
    }
    assert_eq!(outcome(-good, [1.0; 4]), Outcome::NotPositive);
    assert_eq!(outcome(good - Matrix::identity() * 2.5, [1.0; 4]), Outcome::NotPositive);
    assert_eq!(outcome(Matrix::zero(), [1.0; 4]), Outcome::NotPositive);

    // A spring resists only along itself, so even its blocks on the diagonal are singular.
    let along = vector![0.6, 0.8, -0.6, -0.8];
    let (x, report) = solved(along.outer(along), along.into(), 100);
    assert!(report.outcome == Outcome::Converged && (x.dot(along) - 1.0).abs() < 1e-5);
    let (_, report) = solved(along.outer(along), [1.0, 0.0, 0.0, 0.0], 100);
    assert!(report.outcome != Outcome::Converged && report.residual > 0.5, "{report:?}");
}

#[test]
fn a_tolerance_that_rounding_forbids_stalls() {
    fastrand::seed(3);
    let ((matrix, _), b, mut x) = (system(40), random_vectors(10), random_vectors(10));
    let report = conjugate_gradient(&Cpu, &matrix, &b, &mut x, Limits { tolerance: 0.0, ..Limits::default() }).unwrap();
    assert!(report.outcome == Outcome::Stalled && report.residual < 1e-15 && report.iterations < 200, "{report:?}");
}

#[test]
fn a_pattern_is_rebuilt_for_other_indices() {
    let [old, new] = [[0, 1], [0, 2]].map(|ends| Indices::new(vec![ends], 3).unwrap());
    let (mut matrix, ones) = (BlockMatrix::<f64, 2>::for_indices(&Cpu, &old).unwrap(), [Matrix::ones()]);
    matrix.hold(&Cpu, &[[true, false]; 3]).unwrap();
    assert_eq!(edge::run(&ones, new.scatter_blocks(&mut matrix)), Err(RunError::Pattern));
    let longer = Indices::new(vec![[0, 3]], 4).unwrap();
    assert!(matches!(matrix.rebuild(&Cpu, &longer), Err(RunError::Table { found: 3, expected: 4, .. })));
    assert!(matches!(matrix.rebuild(&Cpu, (&old, &longer)), Err(RunError::Table { .. })));
    matrix.rebuild(&Cpu, (&old, &new)).unwrap();
    edge::run(&ones, new.scatter_blocks(&mut matrix)).unwrap();
    let blocks = Vec::from_iter(matrix.download(&Cpu).unwrap().into_iter().map(|(at, block)| (at, block[0])));
    assert_eq!(
        blocks,
        [([0, 0], 1.0), ([0, 1], 0.0), ([0, 2], 1.0), ([1, 0], 0.0), ([1, 1], 0.0), ([2, 0], 1.0), ([2, 2], 1.0)]
    );
    let mut x = Cpu.buffer(3, Vector::ones()).unwrap();
    matrix.clear_held(&Cpu, &mut x).unwrap();
    assert_eq!(x[2], vector![0.0, 1.0]);
    assert!(conjugate_gradient(&Cpu, &matrix, &random_vectors(4), &mut random_vectors(4), Limits::default()).is_err());

    let empty = BlockMatrix::<f64, 2>::for_indices(&Cpu, &Indices::<2>::new(vec![], 0).unwrap()).unwrap();
    let report = conjugate_gradient(&Cpu, &empty, &random_vectors(0), &mut random_vectors(0), Limits::default());
    assert_eq!(report.unwrap().outcome, Outcome::Converged);
}
