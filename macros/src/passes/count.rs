//! The pass that counts operations.

use crate::graph::{Function, Graph, Operator, Routine, Value};

/// The operations that some values need. A multiply-add counts as one of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub multiplications: usize,
    pub additions: usize,
    pub divisions: usize,
    pub calls: usize,
    /// The multiplications and additions among them that the runtime's product does, and that take no code.
    pub delegated: usize,
    pub selects: usize,
}

impl Cost {
    pub fn total(self) -> usize {
        self.multiplications + self.additions + self.divisions + self.calls + self.selects
    }
}

impl Graph {
    pub fn cost(&self, roots: &[Value]) -> Cost {
        let (mut cost, mut inverted) = (Cost::default(), std::collections::HashSet::new());
        for (id, _) in self.uses(roots).into_iter().enumerate().filter(|&(_, uses)| uses > 0) {
            match self.node(id).operator {
                Operator::Add | Operator::Subtract => cost.additions += 1,
                Operator::Heading => {
                    cost.multiplications += 1;
                    cost.divisions += usize::from(inverted.insert(self.node(id).operands[1]));
                }
                Operator::Multiply => cost.multiplications += 1,
                Operator::Divide | Operator::Direction | Operator::Reciprocal => cost.divisions += 1,
                Operator::AddProduct | Operator::SubtractProduct => {
                    cost.additions += 1;
                    cost.multiplications += 1;
                }
                Operator::Routine(Routine::Product(rows, inner, columns)) => {
                    cost.multiplications += rows * inner * columns;
                    cost.additions += rows * (inner - 1) * columns;
                    cost.delegated += rows * (2 * inner - 1) * columns;
                }
                Operator::Select | Operator::Call(Function::Abs) => cost.selects += 1,
                Operator::Routine(Routine::ClosedDeterminant(_)) | Operator::Call(Function::Detach) => {}
                Operator::Routine(Routine::LowerPower) => cost.divisions += 1,
                Operator::Call(_) | Operator::Length | Operator::Routine(_) | Operator::Loop(_) => cost.calls += 1,
                _ => {}
            }
        }
        cost
    }
}
