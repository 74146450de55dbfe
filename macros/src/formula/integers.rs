//! Loop counters, sizes and indices, which are known while the macro runs.

use super::evaluator::{Evaluator, as_name};
use crate::companion::Answer;
use crate::syntax::{bare, error, names, text, without_arguments};
use crate::term::{Kind, Term};
use syn::{BinOp, Expr, Lit, Result, Stmt, Type, UnOp};

const NOT_CONSTANT: &str = "a formula needs this integer at compile time; write it with literals, loop counters and \
    `const`s that are declared in the formula";

pub fn is_integer_type(ty: &Type) -> bool {
    let name = text(ty);
    name.strip_prefix(['i', 'u']).is_some_and(|bits| ["8", "16", "32", "64", "128", "size"].contains(&bits))
}

impl Evaluator<'_> {
    pub fn mentions_integer(&self, expression: &Expr) -> bool {
        self.is_extended()
            && match bare(expression) {
                Expr::Binary(binary) => self.mentions_integer(&binary.left) || self.mentions_integer(&binary.right),
                Expr::Unary(unary) => self.mentions_integer(&unary.expr),
                Expr::Lit(_) => false,
                other => self.is_integer(other),
            }
    }

    /// Whether it is made of integers alone.
    pub fn is_integer(&self, expression: &Expr) -> bool {
        match bare(expression) {
            Expr::Lit(literal) => matches!(&literal.lit, Lit::Int(integer) if !integer.suffix().starts_with('f')),
            Expr::Binary(binary) => self.is_integer(&binary.left) && self.is_integer(&binary.right),
            Expr::Unary(unary) => self.is_integer(&unary.expr),
            Expr::Cast(cast) => is_integer_type(&cast.ty) && self.is_integer(&cast.expr),
            Expr::Path(_) | Expr::Index(_) | Expr::MethodCall(_) => self.named_integer(expression, false).is_some(),
            _ => false,
        }
    }

    pub fn integer(&self, expression: &Expr) -> Result<i64> {
        let checked =
            |result: Option<i64>| result.ok_or_else(|| error(expression, "this overflows or divides by zero"));
        match bare(expression) {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(integer), .. }) => checked(integer.base10_parse().ok()),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => checked(self.integer(&unary.expr)?.checked_neg()),
            Expr::Binary(binary) if let Some(operation) = operation(binary.op) => {
                checked(operation(self.integer(&binary.left)?, self.integer(&binary.right)?))
            }
            // A cast that would wrap is refused.
            Expr::Cast(cast) if is_integer_type(&cast.ty) => {
                let (name, value) = (text(&cast.ty), self.integer(&cast.expr)?);
                let bits = name[1..].parse().unwrap_or(64_u32).min(64) - u32::from(name.starts_with('i'));
                checked(
                    ((value >= 0 || name.starts_with('i')) && i128::from(value.unsigned_abs()) >> bits == 0)
                        .then_some(value),
                )
            }
            Expr::Block(block) if let [Stmt::Expr(inner, None)] = &block.block.stmts[..] => self.integer(inner),
            _ => self.named_integer(expression, true).ok_or_else(|| error(expression, NOT_CONSTANT)),
        }
    }

    pub fn size(&self, expression: &Expr) -> Result<usize> {
        let integer = self.integer(expression)?;
        u16::try_from(integer)
            .map(usize::from)
            .map_err(|_| error(expression, format!("{integer} is out of range here")))
    }

    /// A name, an entry of an array of integers, or the length of an array. `asks` lets it ask about a constant.
    fn named_integer(&self, expression: &Expr, asks: bool) -> Option<i64> {
        let parts = |array: &Expr| match self.named_term(array, asks)? {
            Term::Group(Kind::Array, parts) => Some(parts),
            _ => None,
        };
        let term = match bare(expression) {
            Expr::MethodCall(call) if call.method == "len" => return Some(parts(&call.receiver)?.len() as i64),
            Expr::Index(index) => parts(&index.expr)?.get(self.size(&index.index).ok()?)?,
            _ => self.named_term(expression, asks)?,
        };
        if let Term::Integer(integer) = term { Some(*integer) } else { None }
    }

    fn named_term(&self, expression: &Expr, asks: bool) -> Option<&Term> {
        let Expr::Path(path) = bare(expression) else { return None };
        if let Some(binding) = as_name(expression).and_then(|name| self.binding(name)) {
            return Some(&binding.term);
        }
        let (answers, path) = (&self.annotations.answers, self.imported(&without_arguments(&path.path)));
        let is_constant = || names(&path).last().is_some_and(|name| !name.to_string().contains(char::is_lowercase));
        match if asks && self.is_closed() && is_constant() { answers.ask(&path).ok() } else { answers.known(&path) }? {
            Answer::Function(constant) if constant.parameters.is_empty() => Some(&constant.result),
            _ => None,
        }
    }
}

/// Rust's operator on integers.
pub fn operation(operator: BinOp) -> Option<fn(i64, i64) -> Option<i64>> {
    match operator {
        BinOp::Add(_) | BinOp::AddAssign(_) => Some(i64::checked_add),
        BinOp::Sub(_) | BinOp::SubAssign(_) => Some(i64::checked_sub),
        BinOp::Mul(_) | BinOp::MulAssign(_) => Some(i64::checked_mul),
        BinOp::Div(_) | BinOp::DivAssign(_) => Some(i64::checked_div),
        BinOp::Rem(_) | BinOp::RemAssign(_) => Some(i64::checked_rem),
        _ => None,
    }
}
