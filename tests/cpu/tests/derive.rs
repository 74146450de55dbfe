//! `#[derive(SmallMatrix)]`.

use behaviour_tests::dual::Dual;
use behaviour_tests::rational::Rational;
use behaviour_tests::{assert_close, bits, random};
use smallmatrix::*;
use std::marker::PhantomData;

macro_rules! derived {
    ($($item:item)*) => { $(#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)] $item)* };
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Pair<T> {
    x: T,
    y: T,
}

const NINE: usize = 9;

derived! {
    struct Grid([[i32; 3]; 2]);
    struct Rows { top: [i32; 3], bottom: [i32; 3] }
    #[matrix(column_major)] struct Columns([[i32; 2]; 3]);
    #[matrix(rows = 2, columns = 3)] struct Mixed(i32, [i32; 4], i32);
    #[matrix(rows = 2, columns = 3, column_major, stride = 3)] struct Strided([i32; NINE]);
    #[matrix(rows = 2, columns = 2)] #[repr(C, packed)] struct Packed { a: f32, b: f32, c: f32, d: f32 }
    #[repr(align(32))] struct Aligned([[f32; 2]; 2]);
    struct Dense<T = f32, const TAG: u8 = 0>([[T; 4]; 4]) where T: Copy;
    struct Large([[f32; 16]; 16]);
    #[matrix(rows = 3, columns = 3, symmetric = upper)] struct Upper<T>([T; 6]);
    #[matrix(rows = 3, symmetric = lower)] struct Lower([i32; 6]);
    #[matrix(rows = 6, columns = 6, symmetric = upper)] struct Sym6([f64; 21]);
    #[matrix(layout = [a, b, x; c, d, y; 0, 0, 1])] struct Affine<T> { a: T, b: T, c: T, d: T, x: T, y: T }
    #[matrix(layout = [self.0, self.1; 0, self.2])] struct Triangular(f64, f64, f64);
    #[matrix(layout = [0, -0[2], 0[1]; 0[2], 0, -0[0]; -0[1], 0[0], 0])] struct Skew([f64; 3]);
    #[matrix(layout = [d[0], 0; 0, d[1]])] struct Diagonal<T> { d: [T; 2] }
    #[matrix(layout = [-a, -1])] struct Signs { a: i32 }
    #[matrix(layout = [c0.x, c1.x; c0.y, c1.y], element = i32)] struct Paths { c0: Pair<i32>, c1: Pair<i32> }
    #[matrix(layout = [p.x.y, q.x, t.1[0].y, t.1[0].x, t.0], element = i32)]
    struct Deep { p: Pair<Pair<i32>>, #[matrix(default)] q: Pair<i32>, t: (i32, [Pair<i32>; 1]) }
    struct Tagged<'a, Unit: Copy> { m: [[i32; 1]; 1], #[matrix(skip)] name: &'a str, #[matrix(skip)] unit: PhantomData<Unit> }
    #[matrix(no_operators, no_methods)] struct Bare([[i32; 2]; 1]);
}

impl Bare {
    fn transpose(self) -> i32 {
        self.0[0][1]
    }
}

impl std::ops::Neg for Bare {
    type Output = i32;
    fn neg(self) -> i32 {
        -self.0[0][0]
    }
}

#[track_caller]
fn stands_for<M: SmallMatrix<R, C, Element = i32> + PartialEq + std::fmt::Debug, const R: usize, const C: usize>(
    value: M,
    matrix: Matrix<i32, R, C>,
) {
    assert_eq!(
        (value.to_matrix(), M::from_matrix(matrix), M::try_from_matrix(matrix), M::ROWS, M::COLUMNS),
        (matrix, value, Some(value), R, C)
    );
}

#[test]
fn every_form_of_storage() {
    let m = matrix![1, 2, 3; 4, 5, 6];
    stands_for(Grid([[1, 2, 3], [4, 5, 6]]), m);
    stands_for(Rows { top: [1, 2, 3], bottom: [4, 5, 6] }, m);
    stands_for(Columns([[1, 4], [2, 5], [3, 6]]), m);
    stands_for(Mixed(1, [2, 3, 4, 5], 6), m);
    stands_for(Strided([1, 4, 0, 2, 5, 0, 3, 6, 0]), m);
    stands_for(Upper([1, 2, 3, 4, 5, 6]), matrix![1, 2, 3; 2, 4, 5; 3, 5, 6]);
    stands_for(Lower([1, 2, 3, 4, 5, 6]), matrix![1, 2, 4; 2, 3, 5; 4, 5, 6]);
    stands_for(Signs { a: 5 }, matrix![-5, -1]);
    stands_for(Paths { c0: Pair { x: 1, y: 3 }, c1: Pair { x: 2, y: 4 } }, matrix![1, 2; 3, 4]);
    let (p, q) = (Pair { x: Pair { x: 0, y: 1 }, y: Pair::default() }, Pair { x: 2, y: 0 });
    stands_for(Deep { p, q, t: (5, [Pair { x: 4, y: 3 }]) }, matrix![1, 2, 3, 4, 5]);
    stands_for(Tagged::<()> { m: [[7]], name: "", unit: PhantomData }, matrix![7]);
    assert_eq!((Bare([[1, 2]]).transpose(), -Bare([[1, 2]])), (2, -1));
    assert_eq!(Strided([1, 4, 9, 2, 5, 9, 3, 6, 9]) * 1, Strided([1, 4, 0, 2, 5, 0, 3, 6, 0]));
    assert_eq!(<Signs as SmallMatrix<1, 2>>::LAYOUT, [[Entry::Negated(0), Entry::MinusOne]]);
}

#[test]
fn from_matrix_reads_only_what_is_stored() {
    let m = Matrix3x3::from_fn(|i, j| (3 * i + j) as i32);
    assert_eq!((Upper::from_matrix(m).0, Lower::from_matrix(m).0), ([0, 1, 2, 4, 5, 8], [0, 3, 4, 6, 7, 8]));
    assert_eq!((Upper::try_from_matrix(m), Affine::try_from_matrix(m)), (None, None));
}

#[test]
fn dense_structs_give_the_bits_of_matrix() {
    fastrand::seed(1);
    fn check<T: Scalar + Cast<f64>>() {
        let (m, n, s) = (random::<T, 4, 4>(), random::<T, 4, 4>(), T::from_f64(0.3));
        let (a, b) = (Dense::<T>::from_matrix(m), Dense::from_matrix(n));
        let ours = [a * b, a + b, a - b, -a, a * s, a / s, a.transpose(), a.inverse(), a.try_inverse().unwrap()]
            .map(Dense::to_matrix);
        assert_eq!(
            ours.map(bits),
            [m * n, m + n, m - n, -m, m * s, m / s, m.transpose(), m.inverse(), m.try_inverse().unwrap()].map(bits)
        );
        assert_eq!([a * n, m * b, a.product(b), a + n, m - b].map(bits), [m * n, m * n, m * n, m + n, m - n].map(bits));
        assert!(a.determinant() == m.determinant() && a.slice::<1, 2, 3, 2>() == m.slice::<1, 2, 3, 2>());
        assert!(a.hcat(b) == m.hcat(n) && a.vcat(n) == block![a; b]);
    }
    check::<f32>();
    check::<f64>();
    check::<f16>();
    let (m, large) = (random::<f32, 2, 2>(), random::<f32, 16, 16>());
    let mut packed = Packed::from_matrix(m);
    packed *= packed;
    packed += 2.0 * packed;
    assert_eq!(
        (packed.to_matrix(), Aligned::from_matrix(m).inverse().0),
        (m * m + 2.0 * (m * m), m.inverse().to_array())
    );
    assert_eq!((Large::from_matrix(large) * Large::from_matrix(large)).to_matrix(), large * large);
}

#[test]
fn results_keep_their_type_where_that_is_proved() {
    fastrand::seed(1);
    macro_rules! check {
        ($type:ty => $output:ty, |$a:ident, $b:ident| $operation:expr) => {{
            let ($a, $b) = (<$type>::from_matrix(random::<f64, _, _>()), <$type>::from_matrix(random()));
            let found: $output = $operation;
            let ($a, $b) = ($a.to_matrix(), $b.to_matrix());
            assert_close(found.to_matrix(), $operation, 1e-9);
        }};
    }
    check!(Affine<f64> => Affine<f64>, |a, b| a * b.inverse());
    check!(Affine<f64> => Matrix3x3<f64>, |a, b| (a + b) * a.transpose() * (b * 2.0));
    check!(Triangular => Triangular, |a, b| a * b + a.try_inverse().unwrap());
    check!(Diagonal<f64> => Diagonal<f64>, |a, b| a.inverse() * b.transpose());
    check!(Upper<f64> => Upper<f64>, |a, b| a.inverse() - b.transpose());
    check!(Upper<f64> => Matrix3x3<f64>, |a, b| a * b);
    check!(Sym6 => Sym6, |a, b| a.inverse() + b * b.determinant());
    check!(Skew => Skew, |a, b| a + b.transpose() / 3.0);
    assert_eq!((Skew([1.0, 2.0, 3.0]).determinant(), Skew([1.0, 2.0, 3.0]).try_inverse()), (0.0, None));
    assert_eq!(Diagonal { d: [1e-30_f32; 2] }.try_inverse(), Some(Diagonal { d: [1.0 / 1e-30; 2] }));
}

#[test]
fn known_zeros_are_not_multiplied() {
    let (diagonal, infinite) = (Diagonal { d: [2.0, 3.0] }, f64::INFINITY);
    assert_eq!(diagonal * vector![infinite, 1.0], vector![infinite, 3.0]);
    assert_eq!(matrix![infinite, 1.0] * diagonal, matrix![infinite, 3.0]);
    assert_eq!(Triangular(1.0, infinite, 1.0).product(diagonal), matrix![2.0, infinite; 0.0, 3.0]);
    assert_eq!((Affine::from_matrix(Matrix::ones()) * infinite).row(2), matrix![0.0, 0.0, infinite]);
}

#[test]
fn factors_keep_their_order() {
    let (i, j) = (Quaternion::new(1.0, 0.0, 0.0, 0.0), Quaternion::new(0.0, 1.0, 0.0, 0.0));
    let (a, b) = (Affine::from_matrix(Matrix::uniform(i)), Affine::from_matrix(Matrix::uniform(j)));
    assert_eq!(
        ((a * b).to_matrix(), (b * a).to_matrix()),
        (a.to_matrix() * b.to_matrix(), b.to_matrix() * a.to_matrix())
    );
    assert_eq!((Diagonal { d: [i, j] } * j).d, [i * j, j * j]);
    assert_ne!(a * b, b * a);
}

#[test]
fn every_element_type_derives() {
    macro_rules! check {
        ($($element:ty: $($method:ident)*,)*) => {$({
            derived! {
                struct Full([[$element; 2]; 2]);
                #[matrix(layout = [a, b; 0, 1])] struct Line { a: $element, b: $element }
            }
            let m = matrix![<$element> 2, 3; 0, 1];
            let (full, line) = (Full::from_matrix(m), Line::from_matrix(m));
            assert_eq!([(full * full).to_matrix(), (line * line).to_matrix(), line.product(full)], [m * m; 3]);
            assert_eq!([(m[0] * full).to_matrix(), line * m[0], line + line], [m + m; 3]);
            $(assert_eq!([full.$method().to_matrix(), line.$method().to_matrix()], [matrix![<$element> 0.5, -1.5; 0, 1]; 2]);)*
        })*};
    }
    check!(
        u8:, i64:, Quaternion<f32>:, Array<i32, 2>:, Rational: inverse, Dual: inverse, Array<f16, 3>: inverse,
        f16: inverse, bf16: inverse, Tf32: inverse, Complex<f16>: inverse, Complex<f64>: inverse,
    );
    derived!(
        struct Generic<T>([[Complex<T>; 1]; 1]);
    );
    assert_eq!(Generic([[Complex::new(0.0, 2.0)]]).try_inverse(), Some(Generic([[Complex::new(0.0, -0.5)]])));
}

#[test]
fn standard_traits_on_request() {
    #[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
    #[matrix(rows = 2, triangular = lower, index, from, display, reference_operators)]
    struct Lower<T>([T; 3]);

    #[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
    #[matrix(rows = 2, columns = 2, column_major, index, from, reference_operators)]
    struct Columns([f32; 4]);

    #[derive(Clone, Copy, SmallMatrix)]
    #[matrix(layout = [linear, offset; 0, 1], index)]
    struct Affine<T> {
        linear: Matrix2x2<T>,
        offset: Vector<T, 2>,
    }

    let (mut lower, mut columns) = (Lower([1.0_f32, 2.0, 3.0]), Columns::from(matrix![1.0, 2; 3, 4]));
    lower[(1, 0)] = 5.0;
    columns[1] += lower[(0, 1)] + lower[3];
    assert_eq!((Matrix::from(lower), columns), (matrix![1.0, 0; 5, 3], Columns([1.0, 3.0, 5.0, 4.0])));
    assert_eq!(format!("{lower:.1}"), "[1.0  0.0]\n[5.0  3.0]");

    let (a, m, s) = (&lower, &Matrix2x2::from(columns), &2.0_f32);
    assert_eq!((a * a - a, -a + s * a, m * a), (Lower([0.0, 15.0, 6.0]), lower, matrix![26.0, 15; 23, 12]));
    columns *= s;
    assert_eq!(columns[(0, 1)], 10.0);

    let mut affine = Affine { linear: matrix![1, 2; 3, 4], offset: vector![5, 6] };
    affine[(1, 2)] = 9;
    assert_eq!(std::array::from_fn(|k| affine[k]), [1, 2, 5, 3, 4, 9, 0, 0, 1]);
    let message =
        |work: fn(Affine<i32>)| *std::panic::catch_unwind(|| work(affine)).unwrap_err().downcast::<String>().unwrap();
    assert_eq!(message(|mut m| m[(2, 0)] = 1), "entry (2, 0) is fixed by the layout, and cannot be written");
    assert_eq!(message(|m| _ = m[(0, 3)]), "there is no entry (0, 3) in a 3x3 matrix");
}
