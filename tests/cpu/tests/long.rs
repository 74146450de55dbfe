//! Formulas that are long enough to be cut into parts, at the sizes that robots have.

use behaviour_tests::{bits, random};
use smallmatrix::*;

/// The joint before each one. The first six carry the trunk, and then each leg has three.
#[formula]
const PARENTS: [usize; 18] = [0, 0, 1, 2, 3, 4, 5, 6, 7, 5, 9, 10, 5, 12, 13, 5, 15, 16];

#[formula]
fn hat<T: Real>(w: Vector<T, 3>) -> Matrix3x3<T> {
    matrix![0, -w[2], w[1]; w[2], 0, -w[0]; -w[1], w[0], 0]
}

#[formula]
fn cross<T: Real>(v: Vector<T, 6>) -> Matrix<T, 6, 6> {
    let angular = hat(v.slice::<0, 0, 3, 1>());
    block![angular, 0; hat(v.slice::<3, 0, 3, 1>()), angular]
}

/// A quadruped's accelerations, from its mass matrix and its bias forces, and their Jacobian.
#[formula]
fn quadruped<T: Real>(q: Vector<T, 18>, rates: Vector<T, 18>) -> (Vector<T, 18>, Matrix<T, 18, 36>) {
    let (mut x, mut body) = ([Matrix::<T, 6, 6>::identity(); 18], [Matrix::<T, 6, 6>::zero(); 18]);
    let mut axis = [Vector::<T, 6>::zero(); 18];
    let (mut v, mut a, mut force) = (axis, axis, axis);
    for i in 0..18 {
        axis[i][if i < 3 { 3 + i } else { i % 3 }] = 1;
        let turns = [Matrix3x3::rotation_x(-q[i]), Matrix3x3::rotation_y(-q[i]), Matrix3x3::rotation_z(-q[i])];
        let turn = if i < 3 { I3 } else { turns[i % 3] };
        let offset = if i < 6 { axis[i].slice::<3, 0, 3, 1>() * q[i] } else { vector![0.02 * i, 0.1, -0.2] };
        x[i] = block![turn, 0; -turn * hat(offset), turn];
        if i >= 5 {
            let centre = hat(vector![0.01, 0.02, -0.1]);
            body[i] = block![0.05 * I3 + centre * centre.transpose(), centre; centre.transpose(), I3];
        }
        v[i] = x[i] * v[PARENTS[i]] + axis[i] * rates[i];
        a[i] =
            x[i] * if i == 0 { vector![0, 0, 0, 0, 0, 9.81] } else { a[PARENTS[i]] } + cross(v[i]) * axis[i] * rates[i];
        force[i] = body[i] * a[i] - cross(v[i]).transpose() * (body[i] * v[i]);
    }
    let (mut bias, mut mass) = (q, Matrix::<T, 18, 18>::zero());
    for i in (0..18).rev() {
        bias[i] = axis[i].dot(force[i]);
        let (mut push, mut joint) = (body[i] * axis[i], i);
        for k in (0..=i).rev() {
            if k == joint {
                mass[(i, k)] = axis[k].dot(push);
                mass[(k, i)] = mass[(i, k)];
                (push, joint) = (x[k].transpose() * push, PARENTS[k]);
            }
        }
        if i > 0 {
            force[PARENTS[i]] += x[i].transpose() * force[i];
            body[PARENTS[i]] += (x[i].transpose() * body[i] * x[i]).assume_symmetric();
        }
    }
    let accelerations = mass.solve_symmetric(-bias);
    (accelerations, accelerations.jacobian((q, rates)))
}

#[test]
fn a_quadruped_has_its_whole_jacobian_in_one_formula() {
    fastrand::seed(1);
    let (q, rates) = (random::<f64, 18, 1>(), random::<f64, 18, 1>());
    // At rest it falls freely.
    let mut fall = Vector::<f64, 18>::zero();
    fall[2] = -9.81;
    assert!((quadruped(q, Vector::zero()).0 - fall).magnitude() < 1e-10);
    let jacobian = quadruped(q, rates).1;
    for k in 0..36 {
        let at = |step: f64| {
            let mut state = [q, rates];
            state[k / 18][k % 18] += step;
            quadruped(state[0], state[1]).0
        };
        assert!(((at(1e-5) - at(-1e-5)) / 2e-5 - jacobian.column(k)).magnitude() < 1e-6, "column {k}");
    }
}

#[kernel(gpu())]
#[formula]
fn stir<T: Real>(mut v: Vector<T, 64>) -> Vector<T, 64> {
    for step in 0..24 {
        let before = v;
        for i in 0..64 {
            v[i] =
                if before[i] < before[63 - i] { v[i] * 0.75 - v[(7 * i + step) % 64] * 0.25 } else { v[i] / 3 + 0.5 };
        }
    }
    v
}

#[test]
fn choices_pass_between_parts_on_numbers_and_on_lanes() {
    fastrand::seed(1);
    let items: Vec<_> = (0..20).map(|_| random::<f64, 64, 1>()).collect();
    let mut results = items.clone();
    stir::map(&items, &mut results).unwrap();
    for (mut v, result) in items.into_iter().zip(results) {
        assert_eq!(bits(stir(v)), bits(result));
        for step in 0..24 {
            let before = v;
            for i in 0..64 {
                v[i] = if before[i] < before[63 - i] {
                    v[i] * 0.75 - v[(7 * i + step) % 64] * 0.25
                } else {
                    v[i] / 3.0 + 0.5
                };
            }
        }
        assert_eq!(v, result);
    }
}

#[test]
fn results_reach_64_rows_and_columns() {
    fastrand::seed(1);
    let v = random::<f64, 64, 1>();
    let (hessian, corner) = matrix! {
        let v: Vector<f64, 64> = v;
        let hessian = (v.norm_squared() + v[0] * v[63] * v[40]).hessian(v);
        (hessian, block![hessian.slice::<40, 0, 24, 41>(); v.slice::<0, 0, 41, 1>().transpose()])
    };
    assert_eq!((hessian.trace(), hessian[(63, 0)], corner[(23, 40)], corner[(24, 40)]), (128.0, v[40], v[0], v[40]));
}
