//! Blocks and branches. A branch computes both sides and selects.

use super::bit_matrices::integer_matrix;
use super::operators::assigns;
use crate::formula::resolve::statements::{Let, imports, tail};
use crate::formula::rust::outside::FLOATS;
use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::loops::Variables;
use crate::formula::state::names::Binding;
use crate::graph::Value;
use crate::model::{Instance, Term, Whole};
use crate::syntax::{as_generated, bare, error, names};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Block, Expr, ExprIf, Item, ItemConst, Result, Stmt};

const STATEMENTS: &str =
    "a formula holds `let`, `const`, `use`, loops, `if`, assignments and a result; move this outside it";

impl Evaluator<'_> {
    /// A block that is there for its value.
    pub fn block(&mut self, block: &Block, expected: Option<&Term>) -> Result<Term> {
        self.in_scope(|this| match block.stmts.split_last() {
            Some((last, earlier)) if let Some(result) = tail(last).filter(|result| !is_effect(result)) => {
                this.statements(earlier, true)?;
                // One of these may never give a value, so plain Rust needs the whole `if`.
                if matches!(bare(&result), Expr::Macro(_) | Expr::Return(_) | Expr::Break(_) | Expr::Continue(_)) {
                    return this.own(&result, expected);
                }
                this.evaluate_as(&result, expected)
            }
            _ => this.statements(&block.stmts, false).map(|()| Term::UNIT),
        })
    }

    pub fn run(&mut self, block: &Block) -> Result<()> {
        self.in_scope(|this| this.statements(&block.stmts, false))
    }

    /// With `is_operand`, plain Rust can take the whole block.
    pub fn statements(&mut self, statements: &[Stmt], is_operand: bool) -> Result<()> {
        self.items(statements)?;
        statements.iter().try_for_each(|statement| match statement {
            Stmt::Local(local) => {
                let binding = Let::parse(local).map_err(|problem| self.refuse(local, problem))?;
                self.declaration(&binding, is_operand)
            }
            Stmt::Expr(expression, _) => self.effect(expression),
            Stmt::Item(_) => Ok(()),
            Stmt::Macro(_) => Err(self.refuse(statement, STATEMENTS)),
        })
    }

    /// As in Rust, items are in scope throughout their block.
    fn items(&mut self, statements: &[Stmt]) -> Result<()> {
        let mut constants: Vec<&ItemConst> = Vec::new();
        for statement in statements {
            match statement {
                Stmt::Item(Item::Const(constant)) => constants.push(constant),
                Stmt::Item(Item::Use(item)) => {
                    let (imports, tokens) = (imports(item).map_err(|why| self.refuse(item, why))?, as_generated(item));
                    let imports = imports.into_iter().map(|(name, path)| (name.unraw().to_string(), path));
                    self.scope().imports.extend(imports);
                    if self.is_inline && self.scopes.len() == 1 {
                        self.program.items.extend(tokens);
                    } else {
                        self.scope().uses.extend(tokens);
                    }
                }
                Stmt::Item(item) => return Err(self.refuse(item, STATEMENTS)),
                _ => {}
            }
        }
        while let Some(&first) = constants.first() {
            let is_pending = |name: &syn::Ident| constants.iter().any(|constant| constant.ident == *name);
            let is_ready =
                |constant: &&ItemConst| ![names(&constant.ty), names(&constant.expr)].concat().iter().any(is_pending);
            let next = constants
                .iter()
                .position(is_ready)
                .ok_or_else(|| error(&first.ident, "this constant needs its own value; rename one of the two"))?;
            let ItemConst { ident, ty, expr, .. } = constants.remove(next);
            let binding = Binding { annotation: Some(syn::Type::clone(ty)), ..Binding::of(self.typed(expr, ty)?) };
            self.scope().bindings.insert(ident.unraw().to_string(), binding);
        }
        Ok(())
    }

    /// An expression that is there for what it changes.
    pub fn effect(&mut self, expression: &Expr) -> Result<()> {
        match bare(expression) {
            repeated @ (Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) | Expr::Break(_) | Expr::Continue(_)) => {
                self.any_loop(repeated)
            }
            Expr::If(branch) => {
                let condition = self.condition_of(&branch.cond)?;
                let side = |this: &mut Self, holds: bool| match &branch.else_branch {
                    _ if holds => this.run(&branch.then_branch).map(|()| Term::UNIT),
                    other => other.iter().try_for_each(|(_, other)| this.effect(other)).map(|()| Term::UNIT),
                };
                self.branch(condition, side, branch.if_token).map(drop)
            }
            Expr::Assign(assignment) => self.assign(assignment),
            Expr::Binary(binary) if assigns(binary.op) => self.assign_with(binary),
            Expr::MethodCall(call) if is_effect(expression) => self.set(call),
            Expr::Block(block) if block.label.is_none() => self.run(&block.block),
            Expr::Return(_) | Expr::Match(_) => Err(self.refusal(expression)),
            _ => Err(self.refuse(expression, STATEMENTS)),
        }
    }

    pub fn condition_of(&mut self, condition: &Expr) -> Result<Value> {
        if binds(condition) {
            return Err(self.refusal(condition));
        } else if !self.may_be_real() {
            let known = self.own(condition, None)?.numbers().first().copied().filter(|known| known.is_trivial());
            return known.ok_or_else(|| self.refusal(condition));
        }
        self.condition(condition)
    }

    /// An `if` that is there for its value.
    pub fn choice(&mut self, branch: &ExprIf, expected: Option<&Term>) -> Result<Term> {
        let (reads, condition) = (self.border.reads, self.condition_of(&branch.cond)?);
        // Choosing needs a real element, which a condition from outside does not imply.
        if self.border.reads > reads && !self.mentions_declared(&branch.cond) && !self.has_element(FLOATS) {
            return Err(self.refusal(&branch.cond));
        }
        let side = |this: &mut Self, holds: bool| match &branch.else_branch {
            _ if holds => this.block(&branch.then_branch, expected),
            Some((_, other)) => this.own(other, expected),
            None => Ok(Term::UNIT),
        };
        self.branch(condition, side, branch.if_token)
    }

    /// Evaluates both sides from the same state, and selects between their values and between what they have assigned.
    pub fn branch(
        &mut self,
        condition: Value,
        side: impl Fn(&mut Self, bool) -> Result<Term>,
        at: impl ToTokens + Copy,
    ) -> Result<Term> {
        if condition.is_trivial() {
            return side(self, condition == Value::TRUE);
        }
        let (outer, before) = (self.border.guard, self.variables(at)?);
        let guards = [condition, -condition].map(|condition| self.graph.and(outer, condition));
        self.border.guard = guards[0];
        let outcome = side(self, true);
        let (yes, after, reached) = (self.unless_left(outcome)?, self.variables(at)?, self.border.guard);
        self.merge(Value::TRUE, before, at)?;
        self.border.guard = guards[1];
        let outcome = side(self, false);
        match (yes, self.unless_left(outcome)?) {
            (None, no) => no.ok_or_else(|| self.left(at)),
            (Some(yes), None) => {
                self.border.guard = reached;
                self.merge(Value::TRUE, after, at).map(|()| yes)
            }
            (Some(yes), Some(no)) => {
                let ends = [reached, self.border.guard];
                self.border.guard = if ends == guards { outer } else { self.graph.or(ends[0], ends[1]) };
                self.merge(condition, after, at)?;
                self.select(condition, yes, no, at)
            }
        }
    }

    /// Gives the variables these values where the condition holds.
    pub fn merge(&mut self, condition: Value, variables: Variables, at: impl ToTokens + Copy) -> Result<()> {
        for (scope, key, mut term) in variables {
            if condition != Value::TRUE {
                term = self.select(condition, term, self.scopes[scope].bindings[&key].term.clone(), at)?;
            }
            self.overwrite(scope, &key, term);
        }
        Ok(())
    }

    pub fn variables(&mut self, at: impl ToTokens) -> Result<Variables> {
        let bindings =
            self.scopes.iter().enumerate().flat_map(|(k, scope)| scope.bindings.iter().map(move |entry| (k, entry)));
        let mutable = bindings.filter(|(_, (_, binding))| binding.is_mutable);
        let mut variables: Variables =
            mutable.map(|(k, (key, binding))| (k, key.clone(), binding.term.clone())).collect();
        // The expansion must not depend on the order of a hash table.
        variables.sort_unstable_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        self.budget.spend(variables.iter().map(|(.., term)| term.size() / 4).sum(), at).map(|()| variables)
    }

    pub fn overwrite(&mut self, scope: usize, key: &str, term: Term) {
        let term = self.as_bound(key, term);
        if let Some(binding) = self.scopes[scope].bindings.get_mut(key) {
            binding.term = term;
        }
    }

    pub fn select(&mut self, condition: Value, yes: Term, no: Term, at: impl ToTokens + Copy) -> Result<Term> {
        Ok(match (yes, no) {
            (b, a @ Term::Typed(..)) | (a @ (Term::Integer(_) | Term::Typed(..)), b) | (b, a)
                if a.known().is_some() && a.known() == b.known() =>
            {
                a
            }
            (Term::Skipped(a), Term::Skipped(b)) => Term::Skipped(a.or(b)),
            (Term::Condition(a), Term::Condition(b)) if a == b => Term::Condition(a),
            (Term::Condition(a), Term::Condition(b)) => {
                let (a, b) = (self.graph.and(condition, a), self.graph.and(-condition, b));
                Term::Condition(self.graph.or(a, b))
            }
            (Term::Group(kind, a), Term::Group(other, b)) if kind == other && a.len() == b.len() => Term::Group(
                kind,
                a.into_iter().zip(b).map(|(a, b)| self.select(condition, a, b, at)).collect::<Result<_>>()?,
            ),
            (a @ Term::Table(..), b) if a.numbers() == b.numbers() => a,
            (Term::Table(..), _) => {
                return fail!(at, "a formula cannot choose between slices; read an entry on each side");
            }
            (a, b)
                if self.has_bits()
                    && a.is_integer()
                    && b.is_integer()
                    && a.integer_type().or(b.integer_type()).is_some() =>
            {
                let ty = self.common_type(&[&a, &b], at)?;
                let (a, b) = (self.bits_of(&a, ty, at)?, self.bits_of(&b, ty, at)?);
                Term::Bits(ty, self.choose_bits(condition, a, b))
            }
            (a, b) if a.is_discrete() != b.is_discrete() && a.extent().is_some() && a.extent() == b.extent() => {
                let (a, b) = (self.integer_entries(a, at)?, self.integer_entries(b, at)?);
                self.select(condition, integer_matrix(a), integer_matrix(b), at)?
            }
            (a, b) if a.is_single() && b.is_single() => {
                let is_whole = a.is_whole() && b.is_whole();
                let (a, b) = (self.scalar_of(a, at)?, self.scalar_of(b, at)?);
                let value = self.graph.select(condition, a, b);
                if is_whole { Term::Whole(Whole::Chosen(value)) } else { Term::Scalar(value) }
            }
            (yes, no) if yes.shape().is_some() && yes.shape() == no.shape() => {
                let source = yes.instance().or(no.instance()).cloned();
                let both = match (&yes, &no) {
                    (Term::Struct(a, _), Term::Struct(b, _)) if a.layout == b.layout => {
                        Some(Instance { skipped: a.skipped.or(b.skipped), ..a.clone() })
                    }
                    _ => None,
                };
                let (yes, no) = (self.grid_of(yes, at)?, self.grid_of(no, at)?);
                let grid = yes.zip(&no, |a, b| self.graph.select(condition, a, b));
                match both {
                    Some(instance) => Term::Struct(instance, grid),
                    None => Term::Matrix(grid).loosely(source),
                }
            }
            (yes, no) => {
                return fail!(at, "one side of this is {}, but the other is {}", yes.describe(), no.describe());
            }
        })
    }
}

/// Whether the last expression of a block is a statement without its `;`.
fn is_effect(expression: &Expr) -> bool {
    match bare(expression) {
        Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) | Expr::Assign(_) => true,
        Expr::Binary(binary) => assigns(binary.op),
        Expr::MethodCall(call) => call.method.to_string().starts_with("set_"),
        _ => false,
    }
}

/// Whether a condition has a `let`, whose names the first side needs.
fn binds(condition: &Expr) -> bool {
    matches!(condition, Expr::Let(_))
        || matches!(condition, Expr::Binary(both) if binds(&both.left) || binds(&both.right))
}
