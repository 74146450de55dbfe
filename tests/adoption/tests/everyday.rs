//! Cameras, transforms and the short methods, against glam and exact values.

use glam::dcamera::rh::{proj, view};
use glam::{DMat4, DQuat, DVec3, EulerRot};
use smallmatrix::geometry::{EulerOrder, Rotation3, Transform};
use smallmatrix::*;
use std::f64::consts::{FRAC_PI_2, PI};

type V3 = Vector<f64, 3>;

fn vectors<const N: usize>() -> impl Iterator<Item = [V3; N]> {
    let mut rng = fastrand::Rng::with_seed(17);
    (0..200).map(move |_| [(); N].map(|()| V3::from_fn(|_, _| rng.f64() * 6.0 - 3.0)))
}

#[track_caller]
fn close<const R: usize, const C: usize>(ours: Matrix<f64, R, C>, theirs: impl Into<Matrix<f64, R, C>>, bound: f64) {
    let theirs = theirs.into();
    assert!(ours.distance(theirs) <= bound * theirs.magnitude().max(1.0), "\n{ours}\nis not\n{theirs}");
}

#[test]
fn cameras_are_glam_s() {
    for [eye, target, up] in vectors() {
        close(Matrix4x4::look_at(eye, target, up), view::look_at_mat4(eye.into(), target.into(), up.into()), 1e-13);
        let [fov_y, aspect, near] = eye.abs().into();
        let lens = Perspective { fov_y, aspect, near, far: near + 1.0 + up.x.abs() };
        let (far, open) = (lens.far, Perspective { far: f64::INFINITY, ..lens });
        let [[left, bottom, _], [right, top, _]]: [[f64; 3]; 2] = [target.into(), up.into()];
        let flat = Orthographic { left, right, bottom, top, near, far };
        for (ours, theirs) in [
            (lens.to_matrix(Depth::NegativeOneToOne), proj::opengl::perspective(fov_y, aspect, near, far)),
            (lens.to_matrix(Depth::ZeroToOne), proj::directx::perspective(fov_y, aspect, near, far)),
            (lens.to_matrix(Depth::Reversed), proj::directx::perspective(fov_y, aspect, far, near)),
            (open.to_matrix(Depth::ZeroToOne), proj::directx::perspective_infinite(fov_y, aspect, near)),
            (open.to_matrix(Depth::Reversed), proj::directx::perspective_infinite_reverse(fov_y, aspect, near)),
            (open.to_matrix(Depth::NegativeOneToOne), {
                let mut limit = proj::opengl::perspective(fov_y, aspect, near, far);
                (limit.z_axis.z, limit.w_axis.z) = (-1.0, -2.0 * near);
                limit
            }),
            (flat.to_matrix(Depth::NegativeOneToOne), proj::opengl::orthographic(left, right, bottom, top, near, far)),
            (flat.to_matrix(Depth::ZeroToOne), proj::directx::orthographic(left, right, bottom, top, near, far)),
            (flat.to_matrix(Depth::Reversed), proj::directx::orthographic(left, right, bottom, top, far, near)),
        ] {
            close(ours, theirs, 1e-15);
        }
    }
}

#[test]
fn a_camera_may_look_along_up() {
    for up in vectors().map(|[up]| up).chain(Matrix3x3::identity().columns()) {
        let view = Matrix4x4::look_at(up * 3.0, V3::zero(), up);
        let rotation = view.slice::<0, 0, 3, 3>();
        close(rotation * rotation.transpose(), Matrix::identity(), 2e-15);
        close(view.transform_point(V3::zero()), [0.0, 0.0, -3.0 * up.magnitude()], 2e-15);
        assert!(rotation.determinant() > 0.0);
    }
    assert!(Matrix4x4::look_at(V3::ones(), V3::zero(), V3::uniform(f64::NAN))[0].is_nan());
}

#[test]
fn points_directions_and_normals_move_as_in_glam() {
    for [a, b, c, d, point] in vectors() {
        let affine = Matrix4x4::from_columns([a.extend(0.0), b.extend(0.0), c.extend(0.0), d.extend(1.0)]);
        let (theirs, projective) = (DMat4::from(affine), affine.transpose());
        close(affine.transform_point(point), theirs.transform_point3(point.into()), 1e-14);
        close(affine.slice::<0, 0, 3, 4>().transform_direction(point), theirs.transform_vector3(point.into()), 1e-14);
        close(projective.project_point(point), theirs.transpose().project_point3(point.into()), 1e-11);
        close(affine.normal_matrix(), glam::DMat3::from_mat4(theirs).inverse().transpose(), 1e-11);
    }
    let plane = matrix![0, -1, 5; 1, 0, 7; 0, 0, 2.0];
    assert_eq!(
        [plane.transform_point(vector![1, 2]), plane.project_point(vector![1, 2])],
        [vector![3.0, 8], vector![1.5, 4]]
    );
}

#[test]
fn a_transform_comes_back_from_its_matrix() {
    for (k, [translation, turn, scale]) in vectors().enumerate() {
        // Every choice of zero scales, with every choice of signs.
        let scale = V3::from_fn(|i, _| if k >> i & 1 == 1 { 0.0 } else { scale[i] });
        let rotation = if k % 24 < 8 {
            Rotation3::from_euler(EulerOrder::XYZ, [FRAC_PI_2, 0.0, PI])
        } else {
            Rotation3::exp(turn)
        };
        let matrix = Transform { translation, rotation, scale }.to_matrix();
        close(matrix, DMat4::from_scale_rotation_translation(scale.into(), rotation.into(), translation.into()), 1e-15);
        let back = Transform::from_matrix(matrix);
        close(back.to_matrix(), matrix, 2e-15);
        close(back.scale.abs(), scale.abs(), 2e-15);
        if k % 8 == 0 {
            close(back.scale, DMat4::from(matrix).to_scale_rotation_translation().0, 2e-15);
        }
    }
    let hidden = Transform::<f32> { scale: vector![0, 0, 1e-30], ..Default::default() };
    assert_eq!(Transform::from_matrix(hidden.to_matrix()), hidden);
}

#[test]
fn euler_angles_are_glam_s_and_survive_gimbal_lock() {
    use EulerRot::*;
    #[rustfmt::skip]
    let theirs = [
        XYZ, XZY, YXZ, YZX, ZXY, ZYX, XYX, XZX, YXY, YZY, ZXZ, ZYZ,
        XYZEx, XZYEx, YXZEx, YZXEx, ZXYEx, ZYXEx, XYXEx, XZXEx, YXYEx, YZYEx, ZXZEx, ZYZEx,
    ];
    for (k, (order, theirs)) in EulerOrder::ALL.into_iter().zip(theirs).enumerate() {
        let (low, high) = if k % 12 < 6 { (-FRAC_PI_2, FRAC_PI_2) } else { (0.0, PI) };
        for [angles] in vectors().take(20) {
            let [a, b, c] = [angles.x, (low + high + angles.y) / 2.0, angles.z];
            let rotation = Rotation3::from_euler(order, [a, b, c]);
            close(rotation.to_matrix(), glam::DMat3::from_euler(theirs, a, b, c), 1e-15);
            close(rotation.to_euler(order).into(), [a, b, c], 1e-14);
            for b in [0.0, 1e-15, 1e-12, 1e-8, 1e-4].into_iter().flat_map(|gap| [low + gap, high - gap]) {
                let locked = Rotation3::from_euler(order, [a, b, c]);
                let back = locked.to_euler(order);
                close(Rotation3::from_euler(order, back).to_matrix(), locked.to_matrix(), 2e-15);
                assert!(
                    (back[1] - b).abs() < 1e-15 && (b != low && b != high || back[0] * back[2] == 0.0),
                    "{order:?} {back:?}"
                );
            }
        }
    }
}

#[test]
fn the_rotation_between_two_vectors() {
    for [from, to] in vectors().chain(Matrix3x3::identity().columns().map(|axis| [axis, V3::ones()])) {
        let arc = DQuat::from_rotation_arc(DVec3::from(from).normalize(), DVec3::from(to).normalize());
        close(Rotation3::between(from * 1e200, to * 1e-200).to_matrix(), glam::DMat3::from_quat(arc), 1e-12);
        for (side, gap) in [-3.0, 3.0].into_iter().flat_map(|side| [0.0, 1e-15, 1e-14, 1e-9].map(|gap| (side, gap))) {
            let near = from * side + to * gap;
            close(Rotation3::between(from, near) * from.normalize(), near.normalize(), 2e-15);
        }
    }
}

#[test]
fn vectors_have_fields_and_short_methods() {
    let mut v = vector![1, -2].extend(3).extend(-4);
    (v.x, v.w) = (v.w, v.x);
    v.z += v.y;
    assert_eq!((v, v.transpose().z, v.truncate().truncate().abs()), (vector![-4, -2, 1, 1], 1, vector![4, 2]));
    assert_eq!(v.clamp(Vector::uniform(-3), Vector::zero()), vector![-3, -2, 0, 0]);
    for [a, b] in vectors() {
        let (p, q) = (DVec3::from(a), DVec3::from(b));
        assert_eq!(
            [a.minimum(b), a.maximum(b), a.lerp(b, 0.0), a.lerp(b, 1.0)],
            [p.min(q).into(), p.max(q).into(), a, b]
        );
        close(a.lerp(b, 0.3).normalize(), p.lerp(q, 0.3).normalize(), 1e-14);
        close(vector![a.distance(b), a.angle(b)], [p.distance(q), p.cross(q).length().atan2(p.dot(q))], 1e-15);
    }
    assert_eq!(
        [vector![1.0, 0.0].angle(vector![1.0, 1e-30]), vector![2.0, 0.0].angle(vector![-1.0, 0.0])],
        [1e-30, PI]
    );
}

#[test]
fn methods_can_be_passed_and_sizes_are_still_inferred() {
    assert_eq!([vector![0.0, 3.0, 0.0]].map(V3::normalize), [vector![0.0, 1.0, 0.0]]);
    let inferred: Matrix<f64, 2, 3> = Matrix::zero().transpose();
    assert_eq!(inferred.sum(), 0.0);
}

#[test]
fn each_glam_has_the_bytes_of_a_shader() {
    macro_rules! check {
        ($($glam:ident)*) => {$({
            let (m, small) = (Matrix4x4::from_fn(|i, j| (4 * i + j) as f32), matrix![1, 2, 3; 4, 5, 6; 7, 8, 9.0]);
            assert_eq!(bytemuck::bytes_of(&m.to_std140()), bytemuck::bytes_of(&$glam::Mat4::from(m).to_cols_array()));
            assert_eq!(small.to_std140(), $glam::Mat4::from_mat3(small.into()).to_cols_array_2d()[..3]);
            assert_eq!(Matrix4x4::from($glam::Mat4::from(m)), m);
            assert_eq!(Quaternion::from($glam::DQuat::from_xyzw(1.0, 2.0, 3.0, 4.0)).w, 4.0);
        })*};
    }
    check!(glam glam_033 glam_032);
}

#[test]
fn constants_are_computed_at_compile_time() {
    // The sRGB primaries in XYZ, and the inverse that IEC 61966-2-1 gives to four places.
    const TO_XYZ: Matrix3x3<f32> = matrix![0.4124, 0.3576, 0.1805; 0.2126, 0.7152, 0.0722; 0.0193, 0.1192, 0.9505];
    const TO_RGB: Matrix3x3<f32> = TO_XYZ.const_inverse();
    close(TO_RGB.cast(), [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]], 3e-5);

    const WIDE: Matrix2x3<f64> = matrix![<f64> 0, 2, 3; 4, 5, 6];
    const GRAM: Matrix2x2<f64> = WIDE.const_product(WIDE.const_transpose());
    assert_eq!((GRAM, const { GRAM.const_determinant() }), (matrix![13.0, 28; 28, 77], 217.0));
    assert_eq!(const { WIDE.const_transpose().const_product(WIDE).const_determinant() }, 0.0);
    const FAR: Matrix3x3<f64> = matrix![0, 1e300, 0; 1e300, 0, 0; 0, 0, 1e-300];
    assert!((FAR.const_determinant() / -1e300 - 1.0).abs() < 1e-15);
    close(FAR.const_inverse() * FAR, Matrix::identity(), 1e-15);
    const { assert!(Matrix::<f32, 32, 32>::identity().const_inverse().const_determinant() == 1.0) };

    let mut rng = fastrand::Rng::with_seed(3);
    let large = Matrix::<f64, 32, 32>::from_fn(|_, j| (rng.f64() - 0.5) * 0.5_f64.powi(j as i32));
    close(large.const_inverse(), large.try_inverse().unwrap(), 1e-11);
    assert!((large.const_determinant() / large.determinant() - 1.0).abs() < 1e-11);
    for singular in [matrix![0.1, 0.2; 0.3, 0.6], matrix![1, f32::NAN; 0, 1], Matrix::zero()] {
        assert!(std::panic::catch_unwind(|| singular.const_inverse()).is_err());
    }
}

#[test]
fn all_of_it_runs_on_lanes() {
    #[kernel]
    fn draw<T: Real>(node: Transform<T>, point: Vector<T, 3>, #[uniform] lens: Perspective<T>) -> Vector<T, 4> {
        let mut node = Transform::from_matrix(node.to_matrix());
        node.rotation *=
            Rotation3::from_euler(EulerOrder::ZXZ, Rotation3::between(point, node.scale).to_euler(EulerOrder::YXZ));
        let view = Matrix4x4::look_at(point, node.translation, node.scale) * node.to_matrix();
        let mut angle = point.angle(node.translation);
        angle *= point.z;
        (angle * lens.to_matrix(Depth::Reversed).project_point(view.transform_point(point))).extend(swap(point).x)
    }
    #[formula]
    fn swap<T: Real>(mut v: Vector<T, 3>) -> Vector<T, 3> {
        v.x = v.z - v.y;
        v
    }
    assert_eq!(swap(vector![1.0, 2.0, 7.0]), vector![5.0, 2.0, 7.0]);
    let node = |[translation, turn, scale]: [V3; 3]| Transform {
        translation,
        rotation: Rotation3::exp(turn),
        scale: scale.maximum(V3::zero()),
    };
    let (nodes, points): (Vec<_>, Vec<_>) = vectors().map(|[a, b, c, point]| (node([a, b, c]), point)).unzip();
    let (lens, mut drawn) = (Perspective { fov_y: 1.0, aspect: 1.5, near: 0.1, far: 9.0 }, vec![Vector::zero(); 200]);
    draw::map(&nodes, &points, lens, &mut drawn).unwrap();
    assert!(draw::runs_on_lanes::<f64>() && drawn.iter().filter(|v| v.x.is_finite()).count() > 150);
    (0..200).for_each(|k| assert_eq!(drawn[k].to_string(), draw(nodes[k], points[k], lens).to_string()));
}
