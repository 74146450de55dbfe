//! Gauss-Newton, with a sparse Cholesky factorisation of the normal equations.

use crate::{Edge, Graph};
use example_formulas::pose_graph::linearise;
use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet};
use faer::{Col, Side};
use smallmatrix::{Matrix, Vector};

const MAX_STEPS: usize = 100;
/// A step that changes the cost by less than this share of it is the last.
const TOLERANCE: f64 = 1e-9;

impl Graph {
    /// An edge's weighted error, and its Jacobian.
    #[inline]
    pub fn linearise(&self, edge: &Edge) -> (Vector<f64, 6>, Matrix<f64, 6, 12>) {
        linearise(&self.poses[edge.ends[0]], &self.poses[edge.ends[1]], &edge.measured, &edge.root)
    }

    /// Half the sum of the squared, weighted errors.
    #[must_use]
    pub fn cost(&self) -> f64 {
        self.edges.iter().map(|edge| self.linearise(edge).0.norm_squared() / 2.0).sum()
    }

    /// Reports the cost before the first step and after each.
    ///
    /// # Errors
    /// If some pose is not tied to the first.
    pub fn optimise(&mut self, mut report: impl FnMut(usize, f64)) -> Result<(), String> {
        let mut cost = self.cost();
        report(0, cost);
        for number in 1..=MAX_STEPS {
            let (step, before, start) = (self.step()?, cost, self.poses.clone());
            // Far from the optimum a whole step may overshoot.
            for scale in (0..30).map(|halvings| 0.5_f64.powi(halvings)).chain([0.0]) {
                for (k, pose) in self.poses.iter_mut().enumerate().skip(1) {
                    *pose = start[k].retract(Vector::from_fn(|i, _| scale * step[6 * (k - 1) + i]));
                }
                cost = self.cost();
                if cost <= before {
                    break;
                }
            }
            report(number, cost);
            if before - cost <= TOLERANCE * before {
                break;
            }
        }
        Ok(())
    }

    fn step(&self) -> Result<Col<f64>, String> {
        let unknowns = 6 * (self.poses.len() - 1);
        let (mut entries, mut descent) = (Vec::new(), Col::zeros(unknowns));
        for edge in &self.edges {
            let (error, jacobian) = self.linearise(edge);
            let (hessian, gradient) = (jacobian.transpose() * jacobian, jacobian.transpose() * error);
            // The first pose has no unknowns.
            let free = || (0..12).filter_map(|k| Some((k, 6 * edge.ends[k / 6].checked_sub(1)? + k % 6)));
            for (i, row) in free() {
                descent[row] -= gradient[i];
                entries.extend(
                    free()
                        .filter(|&(_, column)| column <= row)
                        .map(|(j, column)| Triplet::new(row, column, hessian[(i, j)])),
                );
            }
        }
        let hessian =
            SparseColMat::try_new_from_triplets(unknowns, unknowns, &entries).map_err(|error| error.to_string())?;
        let factor =
            hessian.sp_cholesky(Side::Lower).map_err(|_| "the edges do not tie every pose to the one that is held")?;
        Ok(factor.solve(descent))
    }
}
