//! Each integration against the real crate.

use rand::{RngExt, SeedableRng};
use smallmatrix::geometry::{Pose2, Pose3, Rotation2, Rotation3};
use smallmatrix::*;

fn counting<T: Real, const R: usize, const C: usize>() -> Matrix<T, R, C> {
    Matrix::from_fn(|i, j| T::from_f64((i * C + j + 1) as f64))
}

#[test]
fn glam_keeps_each_entry_in_place() {
    macro_rules! check {
        ($($number:ident $size:literal $matrix:ident $vector:ident,)*) => {$({
            let (m, v) = (counting::<$number, $size, $size>(), counting::<$number, $size, 1>());
            assert_eq!(Vector::<$number, $size>::from(glam::$matrix::from(m) * glam::$vector::from(v)), m * v);
            assert_eq!(Matrix::<$number, $size, $size>::from(glam::$matrix::from(m).transpose()), m.transpose());
        })*};
    }
    check!(f32 2 Mat2 Vec2, f32 3 Mat3 Vec3, f32 3 Mat3A Vec3A, f32 4 Mat4 Vec4, f64 2 DMat2 DVec2, f64 3 DMat3 DVec3, f64 4 DMat4 DVec4,);
    assert_eq!(
        Matrix4x4::from(glam::Mat4::from_translation(glam::vec3(1.0, 2.0, 3.0))),
        Matrix::translation(vector![1.0, 2.0, 3.0])
    );
    let ours = Quaternion::rotation_about(0.7, vector![0.0, 1.0, 0.0]);
    assert!(
        (Quaternion::from(glam::DQuat::from_rotation_y(0.7)) - ours).magnitude() < 1e-15
            && glam::DQuat::from(ours).w == ours.w
    );
}

#[test]
fn a_struct_of_glam_vectors_derives() {
    #[derive(Clone, Copy, SmallMatrix)]
    #[matrix(layout = [a.x, a.y, a.z, a.w; b.x, b.y, b.z, 1], element = f32)]
    struct Rows {
        #[matrix(default)]
        a: glam::Vec4,
        b: glam::Vec3,
    }
    let rows = Rows::from_matrix(counting());
    assert_eq!((rows.a, rows.b), (glam::vec4(1.0, 2.0, 3.0, 4.0), glam::vec3(5.0, 6.0, 7.0)));
}

#[test]
fn nalgebra_keeps_each_entry_in_place() {
    let (ours, theirs) = (counting::<f64, 2, 3>(), nalgebra::Matrix2x3::new(1.0, 2.0, 3.0, 4.0, 5.0, 6.0));
    assert_eq!((Matrix2x3::from(theirs), nalgebra::Matrix2x3::from(ours)), (ours, theirs));
    let (p, q) = (Quaternion::new(1.0, 2.0, 3.0, 4.0), Quaternion::new(-5.0, 6.0, 7.0, 8.0));
    assert_eq!(Quaternion::from(nalgebra::Quaternion::from(p) * nalgebra::Quaternion::from(q)), p * q);
}

#[test]
fn mint_keeps_each_entry_in_place() {
    let m = counting::<f32, 2, 3>();
    let (rows, columns) = (mint::RowMatrix2x3::from(m), mint::ColumnMatrix2x3::from(m));
    assert_eq!((rows.x.z, columns.z.x, Matrix2x3::from(rows), Matrix2x3::from(columns)), (3.0, 3.0, m, m));
    let (q, v) = (Quaternion::new(1, 2, 3, 4), vector![1, 2, 3]);
    assert_eq!((mint::Quaternion::from(q).s, Quaternion::from(mint::Quaternion::from(q))), (4, q));
    assert_eq!((mint::Point3::from(v).z, Vector::<i32, 3>::from(mint::Vector3::from(v))), (3, v));
}

#[test]
fn bytemuck_sees_the_documented_layouts() {
    assert_eq!(bytemuck::cast::<_, [f32; 6]>(counting::<f32, 2, 3>()), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    assert_eq!(bytemuck::cast::<_, Quaternion<u8>>([1_u8, 2, 3, 4]), Quaternion::new(1, 2, 3, 4));
    assert_eq!(bytemuck::cast::<_, [u16; 2]>(Array::new([f16::ONE, f16::ZERO])), [0x3c00, 0]);
    assert_eq!(
        (bytemuck::cast::<_, u32>(Tf32::ONE), bytemuck::bytes_of(&BitArray::<9, 2>::from_fn(|k| k > 6))),
        (0x3f80_0000, &[0x80, 1][..])
    );
}

#[test]
fn approx_compares_every_number() {
    let (a, b) = (counting::<f64, 2, 2>(), matrix![1.0, 2.0; 3.0, 4.0_f64.next_up()]);
    assert!(
        approx::relative_eq!(a, b)
            && approx::ulps_eq!(a, b)
            && !approx::abs_diff_eq!(a, b)
            && !approx::relative_eq!(a, a.transpose())
    );
    assert!(approx_05::relative_eq!(a, b) && !approx_05::ulps_eq!(a, a.transpose()));
    assert!(approx::abs_diff_eq!(Quaternion::identity(), Quaternion::new(0.1, 0.0, 0.0, 1.0), epsilon = 0.2));
    assert!(!approx::abs_diff_eq!(Array::new([0.0, 1.0]), Array::new([0.0, 1.3]), epsilon = 0.2));
}

#[test]
fn rand_draws_in_reading_order() {
    let generator = || rand::rngs::StdRng::seed_from_u64(1);
    let (numbers, m, q): ([f32; 4], Matrix2x2<f32>, Quaternion<f32>) =
        (generator().random(), generator().random(), generator().random());
    assert_eq!((m.as_slice(), q.to_array()), (&numbers[..], numbers));
    assert!(generator().random::<Array<Tf32, 64>>().into_iter().all(|x| (0.0..1.0).contains(&x.to_f32())));
}

#[test]
fn num_traits_identities() {
    assert_eq!(num_traits::pow(matrix![1, 1; 1, 0], 10)[(0, 1)], 55);
    assert!(
        num_traits::Zero::is_zero(&Quaternion::<f32>::default())
            && num_traits::cast::<_, Tf32>(2049).unwrap().to_f32() == 2050.0
    );
}

type Stored = (
    Matrix2x3<f32>,
    Vector<i32, 2>,
    Quaternion<f64>,
    Array<u8, 2>,
    BitArray<3>,
    Tf32,
    Matrix1x1<f16>,
    Matrix1x1<Complex<f32>>,
    (Rotation2<f64>, Rotation3<f64>, Pose2<f64>, Pose3<f64>),
);

/// The fixtures are the stored form, which no release may stop reading.
#[test]
fn the_serde_form_is_pinned() {
    let (q, bits) = (Quaternion::new(1.0, 2.0, 3.0, 4.0), BitArray::new([true, false, true]));
    let plane = Rotation2::from_matrix(matrix![3.0, -4.0; 4.0, 3.0]);
    let space = Rotation3::from_quaternion(Quaternion::new(0.0, 3.0, 0.0, 4.0));
    let value: Stored = (
        counting(),
        vector![1, 2],
        q,
        Array::new([7, 8]),
        bits,
        Tf32::from_f32(0.1),
        Matrix::ones(),
        matrix![Complex::new(1.0, -2.0)],
        (plane, space, Pose2::new(plane, vector![1.0, 2.0]), Pose3::new(space, vector![1.0, 2.0, 3.0])),
    );
    let fixture = include_str!("../data/stored.json").trim();
    assert_eq!(
        (serde_json::to_string(&value).unwrap().as_str(), serde_json::from_str::<Stored>(fixture).unwrap()),
        (fixture, value)
    );
    let (m, bytes) = (matrix![<u8> 1, 2, 3; 4, 5, 6], [2, 3, 1, 2, 3, 3, 4, 5, 6]);
    assert_eq!((postcard::to_allocvec(&m).unwrap(), postcard::from_bytes(&bytes)), (bytes.to_vec(), Ok(m)));
}

#[test]
fn a_wrong_shape_gives_both_shapes() {
    for (text, reason) in [
        ("[[1,2],[3,4],[5,6]]", "expected a 2x3 matrix, found a 3x2 one"),
        ("[[1,2,3,4],[5,6,7,8]]", "expected a 2x3 matrix, found a 2x4 one"),
        ("[]", "expected a 2x3 matrix, found a 0x0 one"),
        ("[[1,2,3],[4]]", "expected a 2x3 matrix, but row 0 has 3 entries and row 1 has 1"),
    ] {
        let message = serde_json::from_str::<Matrix2x3<i32>>(text).unwrap_err().to_string();
        assert!(message.starts_with(reason), "{message}");
    }
    assert!(
        serde_json::from_str::<Quaternion<f32>>("[1,2,3]")
            .unwrap_err()
            .to_string()
            .starts_with("expected 4 values, found 3")
    );
}
