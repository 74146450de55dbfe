//! One edge of a pose graph, beside factrs. Both give the whitened error and its Jacobian.

use example_formulas::pose_graph::{Root, linearise};
use factrs::core::{BetweenResidual, GaussianNoise, SE3, SO3, Values};
use factrs::linalg::{Matrix6, Vector3};
use factrs::{assign_symbols, fac};
use formulas::{definite, random};
use harness::{COUNT, Contender, compare, items};
use smallmatrix::geometry::Pose3;
use smallmatrix::{Matrix, SmallMatrix};
use std::hint::black_box;

assign_symbols!(X: SE3);

fn theirs(pose: Pose3<f64>) -> SE3 {
    let ([x, y, z, w], t) = (pose.rotation.to_quaternion().to_array(), pose.translation);
    SE3::from_rot_trans(SO3::from_xyzw(x, y, z, w), Vector3::new(t[0], t[1], t[2]))
}

pub fn compare_all() {
    compare("Pose graph edge", 1e-9, || {
        let pose = || Pose3::exp(random() * 0.5);
        let (poses, edges) = (
            items(pose),
            items(|| ([(); 2].map(|()| fastrand::usize(..COUNT / 2)), pose(), definite::<Matrix<f64, 6, 6>, 6>())),
        );
        let edges: Vec<_> = edges
            .into_iter()
            .map(|([a, b], measured, information)| ([2 * a, 2 * b + 1], measured, information))
            .collect();

        let mut values = Values::new();
        (0..).zip(&poses).for_each(|(k, &pose)| drop(values.insert(X(k), theirs(pose))));
        let factors: Vec<_> = edges
            .iter()
            .map(|&([a, b], measured, information)| {
                let noise =
                    GaussianNoise::from_matrix_inf(Matrix6::from_fn(|i, j| information[(i, j)]).as_view()).unwrap();
                fac![BetweenResidual::new(theirs(measured)), (X(a as u32), X(b as u32)), noise]
            })
            .collect();
        // Its error has the other sign, so the two are compared by their share of the normal equations.
        let results = factors.iter().map(|factor| factor.linearize(&values)).map(|linear| {
            let jacobian = linear.a.mat();
            (jacobian.transpose() * -&linear.b).iter().chain(&(jacobian.transpose() * jacobian)).copied().collect()
        });
        let results = results.collect();

        let rooted = edges
            .iter()
            .map(|&(ends, measured, information)| (ends, (measured, Root::from_matrix(information.cholesky_lower()))));
        vec![
            Contender::each(
                "ours",
                rooted.unzip(),
                move |&[a, b]: &[usize; 2], (measured, root)| linearise(&poses[a], &poses[b], measured, root),
                |(error, jacobian)| {
                    [(jacobian.transpose() * error).as_slice(), (jacobian.transpose() * jacobian).as_slice()].concat()
                },
            ),
            Contender::checked("factrs", results, move || {
                factors.iter().for_each(|factor| drop(black_box(factor.linearize(&values))))
            }),
        ]
    });
}
