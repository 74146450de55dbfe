//! Gauss-Newton, with a sparse Cholesky factorisation of the normal equations.

use crate::{Edge, Graph};
use example_formulas::pose_graph::linearise;
use faer::linalg::solvers::Solve;
use faer::{Col, Side};
use smallmatrix::batch::{Cpu, Device, Indices};
use smallmatrix::sparse::BlockMatrix;
use smallmatrix::{Matrix, Real, Vector, kernel};
use std::error::Error;

const MAX_STEPS: usize = 100;
/// A step that changes the cost by less than this share of it is the last.
const TOLERANCE: f64 = 1e-9;

#[kernel]
fn normal_equations<T: Real>(
    (error, jacobian): (Vector<T, 6>, Matrix<T, 6, 12>),
) -> ([Vector<T, 6>; 2], Matrix<T, 12, 12>) {
    let gradient = jacobian.transpose() * error;
    ([gradient.slice::<0, 0, 6, 1>(), gradient.slice::<6, 0, 6, 1>()], jacobian.transpose() * jacobian)
}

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
            let (step, before, start) = (self.step().map_err(|error| error.to_string())?, cost, self.poses.clone());
            // Far from the optimum a whole step may overshoot.
            for scale in (0..30).map(|halvings| 0.5_f64.powi(halvings)).chain([0.0]) {
                for (k, pose) in self.poses.iter_mut().enumerate().skip(1) {
                    *pose = start[k].retract(Vector::from_fn(|i, _| -scale * step[6 * k + i]));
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

    /// The first pose is held.
    fn step(&self) -> Result<Col<f64>, Box<dyn Error>> {
        let (ends, count) = (self.edges.iter().map(|edge| edge.ends.map(|end| end as u32)), self.poses.len());
        let (ends, linear) =
            (Indices::new(ends.collect(), count)?, Vec::from_iter(self.edges.iter().map(|edge| self.linearise(edge))));
        let (mut hessian, mut gradient) =
            (BlockMatrix::<f64, 6>::for_indices(&Cpu, &ends)?, Cpu.buffer(count, Vector::zero())?);
        normal_equations::run(&linear, (ends.scatter_add(&mut gradient), ends.scatter_blocks(&mut hessian)))?;
        hessian.hold(&Cpu, &Vec::from_iter((0..count).map(|pose| [pose == 0; 6])))?;
        hessian.clear_held(&Cpu, &mut gradient)?;
        let factor = hessian.to_faer(&Cpu)?.sp_cholesky(Side::Lower);
        let factor = factor.map_err(|_| "the edges do not tie every pose to the one that is held")?;
        Ok(factor.solve(Col::from_fn(6 * count, |k| gradient[k / 6][k % 6])))
    }
}
