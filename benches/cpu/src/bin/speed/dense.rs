//! Single products and inverses.

use crate::eigen;
use cpu_benches::{convert, numbers, random};
use half::slice::HalfFloatSliceExt;
use harness::{Contender, compare, items};
use nalgebra::SMatrix;
use smallmatrix::{Matrix, SmallMatrix, f16};

/// One row. Each peer is its name, its two input types and its form of the work.
macro_rules! with_eigen {
    ($title:expr, $number:ident, $size:tt by $width:tt, $eigen:ident, $ours:expr, $($name:literal: $a:ty, $b:ty, $work:expr;)*) => {
        compare(&format!("{} {}", $title, stringify!($number)), 64.0 * f64::from(<$number>::EPSILON), || {
            type Result = Matrix<$number, $size, $width>;
            let (a, b) = (items(random::<$number, $size, $size>), items(random::<$number, $size, $width>));
            let mut contenders = vec![
                Contender::each("ours", (a.clone(), b.clone()), $ours, numbers::<$number, $size, $width>),
                $(Contender::each($name, (convert::<_, $a>(&a), convert::<_, $b>(&b)), $work, |result: $b| numbers(Result::from(result))),)*
                // SAFETY: the function's name gives its type and size.
                unsafe { eigen::contender::<_, $size, $width, $width>(eigen::function!($eigen $number $size), (&a, &b), numbers) },
            ];
            if $width == 1 {
                // `contender` transposes, so this hands Eigen our bytes.
                let transposed: Vec<_> = a.iter().map(|a| a.transpose()).collect();
                // SAFETY: the function's name gives its type and size.
                let peer = unsafe { eigen::contender::<_, $size, $width, $width>(eigen::function!(rows $number $size), (&transposed, &b), numbers) };
                contenders.push(peer.renamed("row-major Eigen"));
            }
            contenders
        })
    };
}

macro_rules! size {
    ($number:ident, $size:tt, $($name:literal: $matrix:ident $vector:ident),*) => {{
        type Square = SMatrix<$number, $size, $size>;
        with_eigen!(concat!($size, "x", $size, " product"), $number, $size by $size, product, |a, b| a * b,
            "nalgebra": Square, Square, |a, b| a * b;
            $($name: glam::$matrix, glam::$matrix, |a, b| *a * *b;)*
        );
        if $size <= 4 {
            with_eigen!(concat!($size, "x", $size, " times vector"), $number, $size by 1, apply, |a, b| a * b,
                "nalgebra": Square, SMatrix<$number, $size, 1>, |a, b| a * b;
                $($name: glam::$matrix, glam::$vector, |a, b| *a * *b;)*
            );
        }
        with_eigen!(concat!($size, "x", $size, " inverse"), $number, $size by $size, inverse, |a, _| a.inverse(),
            "nalgebra": Square, Square, |a, _| a.try_inverse().unwrap_or_default();
            $($name: glam::$matrix, glam::$matrix, |a, _| a.inverse();)*
        );
    }};
}

/// The peers store columns, which suits a product with a vector. These structs store them too.
macro_rules! column_major {
    ($number:ident, $size:tt, $matrix:ident $vector:ident) => {{
        #[derive(Clone, Copy, SmallMatrix)]
        #[matrix(column_major)]
        struct Columns([[$number; $size]; $size]);

        type Result = Matrix<$number, $size, 1>;
        compare(&format!("{0}x{0} column-major struct times vector {1}", $size, stringify!($number)), 1e-6, || {
            let (a, v) = (items(random::<$number, $size, $size>), items(random::<$number, $size, 1>));
            let nalgebra = (convert::<_, SMatrix<$number, $size, $size>>(&a), convert::<_, SMatrix<$number, $size, 1>>(&v));
            vec![
                Contender::each("ours", (a.iter().map(|&a| Columns::from_matrix(a)).collect(), v.clone()), |&a, &v| a * v, numbers),
                Contender::each("nalgebra", nalgebra, |a, v| a * v, |result| numbers(Result::from(result))),
                Contender::each("glam", (convert::<_, glam::$matrix>(&a), convert::<_, glam::$vector>(&v)), |&a, &v| a * v, |result| numbers(Result::from(result))),
                // SAFETY: the function's name gives its type and size.
                unsafe { eigen::contender::<_, $size, 1, 1>(eigen::function!(apply $number $size), (&a, &v), numbers) },
            ]
        })
    }};
}

pub fn run() {
    size!(f32, 2, "glam": Mat2 Vec2);
    size!(f32, 3, "glam": Mat3 Vec3, "padded glam": Mat3A Vec3A);
    size!(f32, 4, "glam": Mat4 Vec4);
    size!(f32, 6,);
    column_major!(f32, 2, Mat2 Vec2);
    column_major!(f32, 4, Mat4 Vec4);
    size!(f64, 2, "glam": DMat2 DVec2);
    size!(f64, 3, "glam": DMat3 DVec3);
    size!(f64, 4, "glam": DMat4 DVec4);
    size!(f64, 6,);
    column_major!(f64, 2, DMat2 DVec2);
    column_major!(f64, 4, DMat4 DVec4);
    compare("4x4 product f16", 4e-3, || {
        let (a, b) = (items(random::<f16, 4, 4>), items(random::<f16, 4, 4>));
        let peer = (convert::<_, SMatrix<f16, 4, 4>>(&a), convert::<_, SMatrix<f16, 4, 4>>(&b));
        let read = |result: SMatrix<f16, 4, 4>| numbers(Matrix::<f16, 4, 4>::from(result));
        vec![
            Contender::each("ours", (a, b), |a, b| a * b, numbers),
            Contender::each("nalgebra through f32", peer.clone(), through_f32, read),
            Contender::each("nalgebra in f16", peer, |a, b| a * b, read),
        ]
    });
}

/// Converts whole slices, as we do.
#[inline(always)]
fn through_f32(a: &SMatrix<f16, 4, 4>, b: &SMatrix<f16, 4, 4>) -> SMatrix<f16, 4, 4> {
    let (mut left, mut right, mut result) = (SMatrix::<f32, 4, 4>::zeros(), SMatrix::<f32, 4, 4>::zeros(), *a);
    a.as_slice().convert_to_f32_slice(left.as_mut_slice());
    b.as_slice().convert_to_f32_slice(right.as_mut_slice());
    result.as_mut_slice().convert_from_f32_slice((left * right).as_slice());
    result
}
