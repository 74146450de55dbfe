//! The proofs against exact evaluation: a layout holds a result if and only if it does numerically.

use crate::graph::*;
use crate::linear::*;

const SIZE: usize = 3;

fn random_layout() -> Layout {
    let mut stored = 0;
    let mut cell = |kind: u8| match kind {
        0..4 => [Cell::Zero, Cell::Zero, Cell::One, Cell::MinusOne][usize::from(kind)],
        4 if stored > 0 => Cell::Negated(fastrand::usize(..stored)),
        5 if stored > 0 => Cell::Stored(fastrand::usize(..stored)),
        _ => {
            stored += 1;
            Cell::Stored(stored - 1)
        }
    };
    let cells = match fastrand::u8(..5) {
        0 | 1 => return Layout::symmetric(SIZE, Triangle::Upper),
        2 => (0..SIZE * SIZE).map(|k| cell(if k / SIZE > k % SIZE { 0 } else { 9 })).collect(),
        3 => (0..SIZE * SIZE).map(|k| cell(if k / SIZE == k % SIZE { 9 } else { 0 })).collect(),
        _ => (0..SIZE * SIZE).map(|_| cell(fastrand::u8(..9))).collect(),
    };
    Layout::new(SIZE, SIZE, cells)
}

fn random_expression(graph: &mut Graph, inputs: &[Grid], depth: u8) -> Grid {
    let Some(below) = depth.checked_sub(1) else { return fastrand::choice(inputs).unwrap().clone() };
    let (a, b) = (random_expression(graph, inputs, below), random_expression(graph, inputs, 0));
    match fastrand::u8(..6) {
        0 => a.zip(&b, |a, b| graph.add(a, -b)),
        1 => a.zip(&a.transpose(), |a, b| graph.add(a, b)),
        2 => b.product(&a, graph).product(&b.transpose(), graph),
        3 => a.adjugate(graph),
        _ => a.product(&b, graph),
    }
}

/// Runs the graph on random integers, wrapping.
fn evaluate(graph: &Graph) -> impl Fn(Value) -> u128 {
    let mut at: Vec<std::num::Wrapping<u128>> = Vec::new();
    for id in 0..graph.len() {
        let Node { operator, operands } = graph.node(id);
        let x = |k: usize| at[operands[k].node];
        at.push(match operator {
            Operator::Zero | Operator::One => std::num::Wrapping(id as u128),
            Operator::Add => x(0) + x(1),
            Operator::Subtract => x(0) - x(1),
            Operator::Multiply => x(0) * x(1),
            Operator::AddProduct => x(0) + x(1) * x(2),
            Operator::SubtractProduct => x(0) - x(1) * x(2),
            _ => std::num::Wrapping(fastrand::u128(..)),
        });
    }
    move |value| if value.negated { -at[value.node] } else { at[value.node] }.0
}

#[test]
fn proves_exactly_what_is_true() {
    fastrand::seed(1);
    let mut proved = 0;
    for _ in 0..2000 {
        let (mut graph, layouts) = (Graph::new(true), [random_layout(), random_layout()]);
        let inputs = layouts.each_ref().map(|layout| layout.instantiate(&mut graph));
        let result = random_expression(&mut graph, &inputs, fastrand::u8(1..4));
        let number = evaluate(&graph);
        let is_true =
            layouts[0].impose(&result).values.iter().zip(&result.values).all(|(&a, &b)| number(a) == number(b));
        assert_eq!(layouts[0].holds(&result, &graph), is_true);
        assert_eq!(Layout::read(&mut layouts[0].to_words().split_ascii_whitespace()).as_ref(), Some(&layouts[0]));
        proved += usize::from(is_true);
    }
    assert!((200..1800).contains(&proved), "{proved}");
}

#[test]
fn a_quotient_that_may_truncate_proves_nothing() {
    let mut graph = Graph::new(true);
    let (a, b) = (graph.input(), graph.input());
    let quotient = graph.divide(a, b);
    let back = graph.multiply(quotient, b);
    assert_ne!(graph.residue(back), graph.residue(a));
}

#[test]
fn fingerprints_follow_structure_and_not_storage() {
    let (upper, lower) = (Layout::symmetric(3, Triangle::Upper), Layout::symmetric(3, Triangle::Lower));
    let pair = |second: Cell| Layout::new(1, 2, vec![Cell::Stored(0), second]).fingerprint();
    assert_eq!(upper.fingerprint(), lower.fingerprint());
    let all = std::collections::HashSet::from(
        [Cell::Zero, Cell::One, Cell::MinusOne, Cell::Stored(0), Cell::Negated(0), Cell::Stored(1)].map(pair),
    );
    assert_eq!(all.len(), 6);
}

#[test]
fn roots_and_angles_prove_only_what_holds_for_every_sign() {
    for others in 0..50 {
        let mut graph = Graph::new(true);
        graph.is_field = true;
        let [x, y] = [others, 0].map(|skipped| (0..=skipped).map(|_| graph.input()).last().unwrap());
        let (square, shifted) = (graph.multiply(x, x), graph.add(y, Value::ONE));
        let [root, root_of_square, sine, cosine] =
            [(Function::Sqrt, shifted), (Function::Sqrt, square), (Function::Sin, x), (Function::Cos, -x)]
                .map(|(f, x)| graph.call(f, &[x]));
        let circle = Grid::column(vec![sine, cosine]);
        let (squared_root, radius) = (graph.multiply(root, root), circle.dot(&circle, &mut graph));
        assert_eq!(graph.first_difference(&[(squared_root, shifted), (radius, Value::ONE)]), None);
        for wrong in [(root_of_square, x), (root_of_square, -x), (squared_root, -shifted), (sine, cosine)] {
            assert_eq!(graph.first_difference(&[wrong]), Some(0));
        }
    }
}
