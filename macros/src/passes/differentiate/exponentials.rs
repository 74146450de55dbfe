//! Quotients and logarithms of sums of exponentials, such as a logistic curve or a softmax.
//!
//! The usual rules multiply an exponential that overflows by a square that underflows, and subtract nearly equal terms.
//! These use only each exponential's *share* of the sum, which stays in range.

use super::linearise::Lineariser;
use crate::graph::{Function, Graph, Node, Operator, Value};

/// Nodes to look at in one sum, and terms that a product of sums may have.
const MAX_VISITS: usize = 256;
const MAX_EXPANDED: usize = 16;

/// `factor * power`, where `power` is `exp(exponent)`.
#[derive(Clone, Copy)]
struct Term {
    power: Value,
    exponent: Value,
    factor: Value,
}

const fn plain(factor: Value) -> Term {
    Term { power: Value::ONE, exponent: Value::ZERO, factor }
}

fn added(graph: &mut Graph, mut sum: Vec<Term>, others: Vec<Term>) -> Vec<Term> {
    for other in others {
        match sum.iter_mut().find(|term| term.power == other.power) {
            Some(term) => term.factor = graph.add(term.factor, other.factor),
            None => sum.push(other),
        }
    }
    sum
}

impl Lineariser<'_> {
    /// `None` if it has no exponential that varies.
    fn terms(&mut self, value: Value, visits: &mut usize) -> Option<Vec<Term>> {
        *visits = visits.checked_sub(1)?;
        let Node { operator, operands: x } = self.inside(value).filter(|_| self.flow.varies(value.node))?.clone();
        let exponential = |power: Value| Term { power, exponent: x[0], factor: Value::ONE };
        let mut terms = match operator {
            Operator::Call(Function::Exp) => vec![exponential(value.unsigned())],
            Operator::Call(Function::ExpM1) => {
                vec![exponential(self.graph.call(Function::Exp, &x)), plain(-Value::ONE)]
            }
            Operator::Add => self.sum_of(x[0], [Value::ONE, x[1]], visits)?,
            Operator::Subtract => self.sum_of(x[0], [-Value::ONE, x[1]], visits)?,
            Operator::Multiply => self.sum_of(Value::ZERO, [x[0], x[1]], visits)?,
            Operator::AddProduct => self.sum_of(x[0], [x[1], x[2]], visits)?,
            Operator::SubtractProduct => self.sum_of(x[0], [-x[1], x[2]], visits)?,
            Operator::Divide if self.graph.is_constant(x[1]) => {
                let factor = self.graph.divide(Value::ONE, x[1]);
                self.sum_of(Value::ZERO, [factor, x[0]], visits)?
            }
            _ => return None,
        };
        terms.iter_mut().for_each(|term| term.factor = term.factor.negated_if(value.negated));
        Some(terms)
    }

    /// The terms of `sum + a * b`.
    fn sum_of(&mut self, sum: Value, [a, b]: [Value; 2], visits: &mut usize) -> Option<Vec<Term>> {
        let found = [b, a, sum].map(|part| self.terms(part, visits).ok_or(part));
        found.iter().find(|terms| terms.is_ok())?;
        let [b, a, sum] = found.map(|terms| terms.unwrap_or_else(|part| vec![plain(part)]));
        if a.len().min(b.len()) > 1 && a.len() * b.len() > MAX_EXPANDED {
            return None;
        }
        let graph = &mut *self.graph;
        let products = a.iter().flat_map(|a| b.iter().map(move |b| (a, b))).map(|(a, b)| Term {
            power: graph.multiply(a.power, b.power),
            exponent: graph.add(a.exponent, b.exponent),
            factor: graph.multiply(a.factor, b.factor),
        });
        let products = products.collect();
        let mut terms = added(graph, sum, products);
        terms.retain(|term| term.factor != Value::ZERO);
        Some(terms)
    }

    fn all_terms(&mut self, value: Value) -> Option<Vec<Term>> {
        self.terms(value, &mut { MAX_VISITS })
    }

    /// Whether it is a root or a power of such a sum.
    fn is_power_of_sum(&mut self, value: Value) -> bool {
        let Some(Node { operator: Operator::Call(Function::Sqrt | Function::Powf), operands }) = self.inside(value)
        else {
            return false;
        };
        self.all_terms(operands[0]).is_some()
    }

    /// The variation of `y`, if it is of this kind.
    pub fn over_exponentials(&mut self, y: Value, operator: Operator, x: &[Value]) -> Option<Value> {
        let one = Value::ONE;
        match operator {
            _ if !self.has_exponentials => None,
            Operator::Divide if self.is_power_of_sum(x[1]) => {
                let (change, growth) = (self.graph.variation(x[0]), self.growth(x[1])?);
                let change = self.graph.divide(change, x[1]);
                Some(self.graph.add_product(change, -y, growth))
            }
            Operator::Divide => self.quotient(y, x[0], x[1]),
            Operator::Call(Function::Ln) => self.growth(x[0]),
            Operator::Call(Function::Ln1p) => {
                let sum = self.graph.add(one, x[0]);
                self.flow.visit(self.graph, self.rules, sum.node);
                self.growth(sum)
            }
            Operator::Call(Function::Powf) if self.is_power_of_sum(y) && self.is_negative_constant(x[1]) => {
                let growth = self.growth(y)?;
                Some(self.graph.multiply(y, growth))
            }
            _ => None,
        }
    }

    fn is_negative_constant(&self, value: Value) -> bool {
        value.negated && self.graph.is_constant(value)
    }

    /// The variation of the logarithm of `sum`, or of a power of one.
    fn growth(&mut self, sum: Value) -> Option<Value> {
        if self.is_power_of_sum(sum) {
            let x = self.graph.node(sum.node).operands.clone();
            let (exponent, inner) = (x.get(1).copied().unwrap_or_else(|| self.graph.number(0.5)), self.growth(x[0])?);
            let (logarithm, change) = (self.graph.call(Function::Ln, &x[..1]), self.graph.variation(exponent));
            let through_exponent = self.graph.multiply(logarithm, change);
            return Some(self.graph.add_product(through_exponent, exponent, inner));
        }
        let (terms, graph) = (self.all_terms(sum)?, &mut *self.graph);
        let is_alone = terms.iter().filter(|term| term.power != Value::ONE).count() == 1;
        Some(terms.iter().fold(Value::ZERO, |total, &term| {
            // Where several exponentials may be what has overflowed, the shares are not known.
            let whole = is_alone.then(|| graph.divide(Value::ONE, term.factor));
            let share = share(graph, term.power, sum, whole);
            let (change, rate) = (graph.variation(term.factor), graph.variation(term.exponent));
            let change = graph.add_product(change, term.factor, rate);
            graph.add_product(total, share, change)
        }))
    }

    /// With shares `s`, factors `a` above and `c` below, and exponents `x`, it is the sum of `s (da - y dc)`, and over pairs of
    /// `s s' (a c' - a' c) (dx - dx')`.
    fn quotient(&mut self, y: Value, above: Value, below: Value) -> Option<Value> {
        let bottom = self.all_terms(below)?;
        // The terms of `exp_m1` would cancel.
        let is_whole = self.graph.node(above.node).operator == Operator::Call(Function::ExpM1);
        let top = self.all_terms(above).filter(|_| !is_whole).unwrap_or_else(|| vec![plain(above)]);
        let (graph, factor) = (&mut *self.graph, |terms: &[Term], power: Value| {
            terms.iter().find(|term| term.power == power).map_or(Value::ZERO, |term| term.factor)
        });
        let all = added(graph, bottom.clone(), top.clone());
        // Once the sum overflows, each term below has a factor that is zero, and any finite share will do.
        let shares: Vec<Value> = all.iter().map(|term| share(graph, term.power, below, Some(Value::ZERO))).collect();
        let y = all.iter().position(|term| term.power == above).map_or(y, |k| shares[k]);
        let mut total = Value::ZERO;
        for (k, term) in all.iter().enumerate() {
            let (a, c) = (factor(&top, term.power), factor(&bottom, term.power));
            let [da, dc, dx] = [a, c, term.exponent].map(|value| graph.variation(value));
            let change = graph.add_product(da, -y, dc);
            total = graph.add_product(total, shares[k], change);
            for (other, &other_share) in all[..k].iter().zip(&shares) {
                let (direct, other_dx) =
                    (graph.multiply(a, factor(&bottom, other.power)), graph.variation(other.exponent));
                let (cross, apart) =
                    (graph.add_product(direct, -factor(&top, other.power), c), graph.add(dx, -other_dx));
                let weight = graph.product_of(&[cross, other_share, shares[k]]);
                total = graph.add_product(total, weight, apart);
            }
        }
        Some(total)
    }
}

/// `power / sum`, or `otherwise` where the sum has overflowed.
fn share(graph: &mut Graph, power: Value, sum: Value, otherwise: Option<Value>) -> Value {
    let (quotient, inverse) = (graph.divide(power, sum), graph.divide(Value::ONE, sum));
    let Some(otherwise) = otherwise.filter(|_| power != Value::ONE) else { return quotient };
    let has_overflowed = graph.compare(Operator::Equal, inverse, Value::ZERO);
    let (value, change) = (graph.select(has_overflowed, otherwise, quotient), graph.variation(quotient));
    graph.varying(value, change)
}
