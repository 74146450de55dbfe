//! Blocks, loops and branches. A loop unrolls, and a branch computes both sides and selects.

use super::evaluate::refusal;
use super::evaluator::{Binding, Evaluator};
use super::operators::Arithmetic;
use super::statements::{Let, imports, tail};
use crate::algebra::Value;
use crate::syntax::{as_generated, bare, error};
use crate::term::{Kind, Term};
use quote::ToTokens;
use syn::{Block, Expr, ExprForLoop, ExprIf, Item, RangeLimits, Result, Stmt};

const STATEMENTS: &str =
    "a formula holds `let`, `const`, `use`, `for`, `if`, assignments and a result; move this outside it";

/// The mutable bindings, by scope and key.
type Variables = Vec<(usize, String, Term)>;

impl Evaluator<'_> {
    pub fn block(&mut self, block: &Block, expected: Option<&Term>) -> Result<Term> {
        self.in_scope(|this| match block.stmts.split_last() {
            Some((last, earlier)) if let Some(result) = tail(last).filter(|result| !is_effect(result)) => {
                this.statements(earlier)?;
                this.evaluate_as(&result, expected)
            }
            _ => this.statements(&block.stmts).map(|()| Term::UNIT),
        })
    }

    pub fn statements(&mut self, statements: &[Stmt]) -> Result<()> {
        // As in Rust, items are in scope throughout their block.
        for item in
            statements.iter().filter_map(|statement| if let Stmt::Item(item) = statement { Some(item) } else { None })
        {
            match item {
                Item::Const(constant) if constant.attrs.is_empty() => {
                    let term = self.typed(&constant.expr, &constant.ty, true)?;
                    self.declare(&constant.ident, Binding::of(term));
                }
                Item::Use(item) if item.attrs.is_empty() => {
                    self.scope()
                        .imports
                        .extend(imports(item)?.into_iter().map(|(name, path)| (name.to_string(), path)));
                    if !self.is_closed() {
                        // Plain Rust may need it too.
                        self.mention(as_generated(item.to_token_stream()));
                    }
                }
                _ => return Err(error(item, STATEMENTS)),
            }
        }
        statements.iter().try_for_each(|statement| match statement {
            Stmt::Local(local) => self.declaration(&Let::parse(local)?),
            Stmt::Expr(expression, _) => self.effect(expression),
            Stmt::Item(_) => Ok(()),
            Stmt::Macro(_) => Err(error(statement, STATEMENTS)),
        })
    }

    /// An expression that is there for what it changes.
    pub fn effect(&mut self, expression: &Expr) -> Result<()> {
        match bare(expression) {
            Expr::ForLoop(repeated) => self.repeat(repeated),
            Expr::If(branch) if self.is_own_condition(&branch.cond) => self.branch(branch, None).map(drop),
            Expr::If(branch) => {
                Err(error(&branch.cond, "a formula branches only on its own values; bring this one in with a `let`"))
            }
            Expr::Assign(assignment) => self.assign(assignment),
            Expr::Binary(binary) if matches!(Arithmetic::of(binary.op), Some((_, true))) => self.assign_with(binary),
            Expr::MethodCall(call) if call.method.to_string().starts_with("set_") => self.set(call),
            Expr::Block(block) if block.label.is_none() => self.block(&block.block, None).map(drop),
            Expr::While(_) | Expr::Loop(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) | Expr::Match(_) => {
                Err(refusal(expression))
            }
            _ => Err(error(expression, STATEMENTS)),
        }
    }

    fn repeat(&mut self, repeated: &ExprForLoop) -> Result<()> {
        let items = self.sequence(&repeated.expr)?;
        self.loops += 1;
        for item in items {
            self.in_scope(|this| {
                this.destructure(&repeated.pat, item)?;
                this.block(&repeated.body, None)
            })?;
        }
        self.loops -= 1;
        Ok(())
    }

    fn sequence(&mut self, expression: &Expr) -> Result<Vec<Term>> {
        const FORMS: &str = "a formula loops over a constant range or an array, with `rev`, `step_by` and `enumerate`";
        match bare(expression) {
            Expr::Range(range) => {
                let (Some(start), Some(end)) = (&range.start, &range.end) else { return Err(error(range, FORMS)) };
                let (start, end) = (self.integer(start)?, self.integer(end)?);
                let end = end.saturating_add(matches!(range.limits, RangeLimits::Closed(_)).into());
                self.spend(usize::try_from(end.saturating_sub(start).max(0)).unwrap_or(usize::MAX), range)?;
                Ok((start..end).map(Term::Integer).collect())
            }
            Expr::MethodCall(call) => {
                let items = self.sequence(&call.receiver)?.into_iter();
                Ok(match (call.method.to_string().as_str(), call.args.first()) {
                    ("rev", None) => items.rev().collect(),
                    ("iter" | "into_iter" | "copied", None) => items.collect(),
                    ("step_by", Some(step)) if let step @ 1.. = self.size(step)? => items.step_by(step).collect(),
                    ("enumerate", None) => {
                        items.zip(0..).map(|(item, k)| Term::Group(Kind::Tuple, vec![Term::Integer(k), item])).collect()
                    }
                    _ => return Err(error(&call.method, FORMS)),
                })
            }
            Expr::Array(array) if array.elems.iter().all(|item| self.is_integer(item)) => {
                array.elems.iter().map(|item| self.integer(item).map(Term::Integer)).collect()
            }
            _ => match self.evaluate(expression)? {
                Term::Group(Kind::Array, items) => Ok(items),
                _ => Err(error(expression, FORMS)),
            },
        }
    }

    pub fn branch(&mut self, branch: &ExprIf, expected: Option<&Term>) -> Result<Term> {
        let condition = self.condition(&branch.cond)?;
        let side = |this: &mut Self, holds: bool| match branch.else_branch.as_ref().map(|(_, other)| &**other) {
            _ if holds => this.block(&branch.then_branch, expected),
            Some(Expr::Block(block)) => this.block(&block.block, expected),
            Some(Expr::If(next)) if this.is_own_condition(&next.cond) => this.branch(next, expected),
            Some(other) => Err(error(other, "a formula branches only on its own values; bring them in with a `let`")),
            None => Ok(Term::UNIT),
        };
        if condition.is_trivial() {
            return side(self, condition == Value::TRUE);
        }
        self.branches += 1;
        let before = self.variables(branch.if_token)?;
        let yes = side(self, true)?;
        let after = self.variables(branch.if_token)?;
        before.into_iter().for_each(|(scope, key, term)| self.overwrite(scope, &key, term));
        let no = side(self, false)?;
        for (scope, key, yes) in after {
            let no = self.scopes[scope].bindings[&key].term.clone();
            let merged = self.select(condition, yes, no, branch.if_token)?;
            self.overwrite(scope, &key, merged);
        }
        self.branches -= 1;
        self.select(condition, yes, no, branch.if_token)
    }

    fn variables(&mut self, at: impl ToTokens) -> Result<Variables> {
        let bindings =
            self.scopes.iter().enumerate().flat_map(|(k, scope)| scope.bindings.iter().map(move |entry| (k, entry)));
        let mutable = bindings.filter(|(_, (_, binding))| binding.is_mutable);
        let mut variables: Variables =
            mutable.map(|(k, (key, binding))| (k, key.clone(), binding.term.clone())).collect();
        // The expansion must not depend on the order of a hash table.
        variables.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        self.spend(variables.iter().map(|(.., term)| term.size() / 4).sum(), at).map(|()| variables)
    }

    pub fn overwrite(&mut self, scope: usize, key: &str, term: Term) {
        if let Some(binding) = self.scopes[scope].bindings.get_mut(key) {
            binding.term = term;
        }
    }

    pub fn select(&mut self, condition: Value, yes: Term, no: Term, at: impl ToTokens + Copy) -> Result<Term> {
        Ok(match (yes, no) {
            (Term::Integer(a), Term::Integer(b)) if a == b => Term::Integer(a),
            (Term::Condition(a), Term::Condition(b)) if a == b => Term::Condition(a),
            (Term::Condition(a), Term::Condition(b)) => {
                let (a, b) = (self.graph.and(condition, a), self.graph.and(-condition, b));
                Term::Condition(-self.graph.and(-a, -b))
            }
            (Term::Group(kind, a), Term::Group(other, b)) if kind == other && a.len() == b.len() => Term::Group(
                kind,
                a.into_iter().zip(b).map(|(a, b)| self.select(condition, a, b, at)).collect::<Result<_>>()?,
            ),
            (Term::Integer(_), Term::Integer(_)) => {
                return Err(error(
                    at,
                    "an integer in a formula is known at compile time, so it cannot depend on this condition",
                ));
            }
            (a @ (Term::Scalar(_) | Term::Integer(_)), b @ (Term::Scalar(_) | Term::Integer(_))) => {
                let (a, b) = (self.scalar_of(a, at)?, self.scalar_of(b, at)?);
                Term::Scalar(self.graph.select(condition, a, b))
            }
            (yes, no) if yes.shape().is_some() && yes.shape() == no.shape() => {
                let structure = match (&yes, &no) {
                    (Term::Struct(a, _), Term::Struct(b, _)) if a.layout == b.layout => Some(a.clone()),
                    _ => None,
                };
                let (yes, no) = (self.grid_of(yes, at)?, self.grid_of(no, at)?);
                let grid = yes.zip(&no, |a, b| self.graph.select(condition, a, b));
                structure.map_or(Term::Matrix(grid.clone()), |structure| Term::Struct(structure, grid))
            }
            (yes, no) => {
                return Err(error(
                    at,
                    format!("one side of this is {}, but the other is {}", yes.describe(), no.describe()),
                ));
            }
        })
    }
}

/// Whether the last expression of a block is a statement without its `;`.
fn is_effect(expression: &Expr) -> bool {
    match bare(expression) {
        Expr::ForLoop(_) | Expr::Assign(_) => true,
        Expr::Binary(binary) => matches!(Arithmetic::of(binary.op), Some((_, true))),
        Expr::MethodCall(call) => call.method.to_string().starts_with("set_"),
        _ => false,
    }
}
