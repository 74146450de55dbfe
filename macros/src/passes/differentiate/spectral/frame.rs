//! The vectors of a decomposition, and the ways in which they turn.

use crate::graph::{Constant, Function, Graph, NodeId, Operator, Routine, Value};
use crate::linear::{Grid, Layout, Triangle};

/// Values that are this many epsilons apart count as repeated.
const REPEAT: f64 = 256.0;

/// A side, which is 0 for `u` or the eigenvectors and 1 for `v`, and a column of it.
pub type Axis = (usize, usize);

pub struct Frame {
    pub values: Vec<Value>,
    /// A side that is not square goes on with the columns of the projector onto what it leaves out. They are too many for a
    /// basis, but every formula has them in pairs, whose sum is the same.
    pub sides: Vec<Grid>,
    /// The matrix that was decomposed.
    pub matrix: Grid,
}

/// A way for the vectors to turn. Its angle is the sum of the `causes` over the gap.
pub struct Turn {
    /// The first of each pair moves along the second, and that against the first. With `true` it is the other way round.
    pub planes: Vec<(Axis, Axis, bool)>,
    /// The gap is the sum of these values, each negated if so marked.
    pub between: Vec<(usize, bool)>,
    /// Entries of `uᵀ dA v`, and their weights.
    pub causes: Vec<(usize, usize, f64)>,
}

impl Frame {
    pub fn new(graph: &mut Graph, routine: Routine, call: NodeId) -> Self {
        let (mut operands, mut sides) = graph.matrices_of(routine, call);
        let (values, mut matrix) = (sides.remove(sides.len() - 2).values, operands.remove(0));
        if sides.len() == 1 {
            matrix = Layout::symmetric(matrix.rows, Triangle::Lower).impose(&matrix);
        }
        for side in sides.iter_mut().filter(|side| side.rows > side.columns) {
            *side = side.hcat(&Grid::identity(side.rows).minus(&side.product(&side.transpose(), graph), graph));
        }
        Self { values, sides, matrix }
    }

    /// The side of `v`.
    pub const fn right(&self) -> usize {
        self.sides.len() - 1
    }

    /// `uᵀ dA v`.
    pub fn causes(&self, graph: &mut Graph) -> Grid {
        self.matrix.variation(graph).between(&self.sides[0], &self.sides[self.right()], graph)
    }

    /// `u * inner * vᵀ`.
    pub fn rebuilt(&self, inner: &Grid, graph: &mut Graph) -> Grid {
        let whole = self.sides[0].product(inner, graph).product(&self.sides[self.right()].transpose(), graph);
        self.mirrored(whole)
    }

    /// For eigenvectors, only the lower triangle counts.
    pub fn mirrored(&self, whole: Grid) -> Grid {
        if self.right() == 0 { Layout::symmetric(whole.rows, Triangle::Lower).impose(&whole) } else { whole }
    }

    /// A matrix of the shape of `uᵀ dA v`.
    pub fn zeros(&self) -> Grid {
        Grid::from_fn(self.sides[0].columns, self.sides[self.right()].columns, |_, _| Value::ZERO)
    }

    pub fn turns(&self) -> Vec<Turn> {
        let (count, mut turns) = (self.values.len(), Vec::new());
        for (i, j) in (0..count).flat_map(|j| (0..j).map(move |i| (i, j))) {
            // `u` and `v` turn together as their values near each other, and apart as those near each other's negation.
            for is_apart in [false, true].into_iter().take(self.sides.len()) {
                turns.push(Turn {
                    planes: (0..self.sides.len()).map(|side| ((side, i), (side, j), side == 1 && is_apart)).collect(),
                    between: vec![(i, false), (j, !is_apart)],
                    causes: vec![(j, i, 0.5), (i, j, if is_apart { -0.5 } else { 0.5 })],
                });
            }
        }
        for (side, vectors) in self.sides.iter().enumerate() {
            turns.extend((0..count).flat_map(|i| (count..vectors.columns).map(move |outside| (i, outside))).map(
                |(i, j)| Turn {
                    planes: vec![((side, i), (side, j), false)],
                    between: vec![(i, false)],
                    causes: vec![if side == 0 { (j, i, 1.0) } else { (i, j, 1.0) }],
                },
            ));
        }
        turns
    }

    pub fn gap(&self, turn: &Turn, graph: &mut Graph) -> Value {
        turn.between.iter().fold(Value::ZERO, |sum, &(k, negated)| graph.add(sum, self.values[k].negated_if(negated)))
    }

    /// Whether the gap is rounding error beside these values.
    pub fn is_repeat(&self, gap: Value, beside: [usize; 2], graph: &mut Graph) -> Value {
        let [gap, first, last] =
            [gap, self.values[beside[0]], self.values[beside[1]]].map(|x| graph.call(Function::Abs, &[x]));
        let (size, epsilon, count) =
            (graph.add(first, last), graph.constant(Constant::WideEpsilon), graph.number(REPEAT / 2.0));
        let least = graph.product_of(&[count, epsilon, size]);
        graph.compare(Operator::LessEqual, gap, least)
    }

    /// The gap, or NaN where the vectors have no derivative.
    pub fn open_gap(&self, turn: &Turn, graph: &mut Graph) -> Value {
        let gap = self.gap(turn, graph);
        let is_repeat = self.is_repeat(gap, [0, self.values.len() - 1], graph);
        graph.spoilt_if(is_repeat, gap)
    }
}

impl Turn {
    /// The angle times the gap.
    pub fn cause(&self, causes: &Grid, graph: &mut Graph) -> Value {
        self.causes.iter().fold(Value::ZERO, |sum, &(i, j, weight)| {
            let weight = graph.number(weight);
            graph.add_product(sum, weight, causes[(i, j)])
        })
    }
}

/// The variations of a decomposition's results, for what reads its vectors one by one.
pub fn bare_variations(graph: &mut Graph, routine: Routine, call: NodeId) -> Vec<Grid> {
    let frame = Frame::new(graph, routine, call);
    let (causes, count) = (frame.causes(graph), frame.values.len());
    let mut spins: Vec<Grid> =
        frame.sides.iter().map(|side| Grid::from_fn(side.columns, count, |_, _| Value::ZERO)).collect();
    for turn in frame.turns() {
        let (cause, gap) = (turn.cause(&causes, graph), frame.open_gap(&turn, graph));
        let angle = graph.divide(cause, gap);
        for &((side, i), (_, j), is_reversed) in &turn.planes {
            for (from, to, negated) in
                [(i, j, is_reversed), (j, i, !is_reversed)].into_iter().filter(|step| step.0 < count)
            {
                let entry = &mut spins[side].values[to * count + from];
                *entry = graph.add(*entry, angle.negated_if(negated));
            }
        }
    }
    let mut results: Vec<Grid> = frame.sides.iter().zip(&spins).map(|(side, spin)| side.product(spin, graph)).collect();
    results.insert(frame.right(), causes.slice(0, 0, count, count).diagonal());
    results
}
