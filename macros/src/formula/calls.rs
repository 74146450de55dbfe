//! Calls of formula functions, and named constants.

use super::constructors::is_matrix_name;
use super::evaluator::{Dialect, Evaluator};
use super::methods::{check_arguments, scalar_method};
use crate::algebra::{Constant, Value};
use crate::companion::{Answer, Callee};
use crate::syntax::{as_generated, bare, error, text, without_arguments};
use crate::term::Term;
use quote::{ToTokens, quote, quote_spanned};
use std::f64::consts;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprPath, Ident, Path, Result};

/// Their names in `core::f64::consts`, and in the runtime's `constants`.
const CONSTANTS: [(&str, &str, f64); 13] = [
    ("PI", "pi", consts::PI),
    ("TAU", "two_pi", consts::TAU),
    ("FRAC_PI_2", "half_pi", consts::FRAC_PI_2),
    ("FRAC_PI_3", "", consts::FRAC_PI_3),
    ("FRAC_PI_4", "", consts::FRAC_PI_4),
    ("FRAC_PI_6", "", consts::FRAC_PI_6),
    ("FRAC_1_PI", "", consts::FRAC_1_PI),
    ("FRAC_2_PI", "", consts::FRAC_2_PI),
    ("SQRT_2", "root_two", consts::SQRT_2),
    ("FRAC_1_SQRT_2", "half_root_two", consts::FRAC_1_SQRT_2),
    ("LN_2", "ln_two", consts::LN_2),
    ("LN_10", "", consts::LN_10),
    ("E", "e", consts::E),
];

/// The last name of a path, and the one before it.
fn ending(path: &Path) -> Option<(String, &Ident)> {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    let last = names.next()?;
    Some((names.next().map(Ident::to_string).unwrap_or_default(), last))
}

pub fn owner_of(path: &Path) -> Path {
    Path { segments: path.segments.iter().take(path.segments.len() - 1).cloned().collect(), ..path.clone() }
}

/// Whether a path that has this name before its last one leads to something that the macro knows itself.
pub fn is_builtin_owner(owner: &str) -> bool {
    ["f32", "f64", "Real", "Element", "math", "constants", "consts", "Quaternion"].contains(&owner)
        || is_matrix_name(owner)
}

impl<'a> Evaluator<'a> {
    /// The path, after any `use` in the formula.
    pub fn imported(&self, path: &Path) -> Path {
        let first = path.segments.first().filter(|_| path.leading_colon.is_none());
        let import = first
            .and_then(|first| self.scopes.iter().rev().find_map(|scope| scope.imports.get(&first.ident.to_string())));
        let (Some(mut whole), Some(first)) = (import.cloned(), first) else { return path.clone() };
        whole.segments.last_mut().into_iter().for_each(|last| last.arguments = first.arguments.clone());
        whole.segments.extend(path.segments.iter().skip(1).cloned());
        whole
    }

    /// The formula function that an inline formula has named in a `use`.
    pub fn imported_callee(&self, path: &Path) -> Option<&'a Callee> {
        let name = without_arguments(path).get_ident()?.to_string();
        let import = self.scopes.iter().rev().find_map(|scope| scope.imports.get(&name))?;
        if let Answer::Function(callee) = self.annotations.answers.known(import)? { Some(callee) } else { None }
    }

    /// The name of the geometry type whose function this is.
    fn geometry_owner(&self, path: &Path) -> Option<&'a str> {
        let Answer::Geometry(term) = self.annotations.answers.known(&without_arguments(&owner_of(path)))? else {
            return None;
        };
        term.record_name()
    }

    pub fn is_own_call(&self, call: &ExprCall) -> bool {
        let Expr::Path(function) = bare(&call.func) else { return false };
        let path = self.imported(&function.path);
        let is_math =
            || ending(&path).is_some_and(|(owner, name)| owner == "math" && scalar_method(&name.to_string()).is_some());
        super::constructors::diagonal_argument(call).is_some_and(|diagonal| self.is_algebra(diagonal))
            || self.imported_callee(&function.path).is_some()
            || self
                .geometry_owner(&path)
                .is_some_and(|owner| ending(&path).is_some_and(|(_, name)| super::library::has(owner, name)))
            || self.is_extended() && self.is_constructor(call)
            || self.dialect == Dialect::Differentiated && is_math()
    }

    /// `None` leaves it to plain Rust.
    pub fn call(&mut self, call: &ExprCall, expected: Option<&Term>) -> Option<Result<Term>> {
        if super::constructors::diagonal_argument(call).is_some() {
            return Some(self.diagonal_matrix(call).map(Term::Matrix));
        }
        if self.is_constructor(call) {
            return Some(self.constructor(call, expected).map(Term::Matrix));
        }
        let Expr::Path(function) = bare(&call.func) else { return None };
        (self.is_closed() || self.is_own_call(call)).then(|| self.call_by_path(function, call))
    }

    fn call_by_path(&mut self, function: &ExprPath, call: &ExprCall) -> Result<Term> {
        let (path, arguments) = (self.imported(&function.path), Vec::from_iter(&call.args));
        let refusal =
            || error(function, "a formula function calls only others that are marked `#[formula]`, and not this");
        let (owner, name) = ending(&path).filter(|_| function.qself.is_none()).ok_or_else(refusal)?;
        let is_scalar =
            self.annotations.elements.contains(&owner) || ["f32", "f64", "Real", "math"].contains(&owner.as_str());
        match (name.to_string().as_str(), &arguments[..]) {
            _ if self.dialect == Dialect::Library || owner == "Quaternion" => {
                self.library_call(&owner, name, None, &arguments)
            }
            ("from_f64" | "from", [value]) if is_scalar => self.scalar(value).map(Term::Scalar),
            (_, [first, rest @ ..]) if is_scalar => {
                let wanted = scalar_method(&name.to_string()).unwrap_or(rest.len());
                check_arguments(name, arguments.len(), wanted + 1)?;
                let x = self.scalar(first)?;
                self.function(name, x, rest)
            }
            (word, [])
                if let Some((.., value)) = CONSTANTS.iter().find(|known| owner == "constants" && known.1 == word) =>
            {
                Ok(Term::Scalar(self.graph.number(*value)))
            }
            _ if is_scalar || is_builtin_owner(&owner) || self.named(&call.func).is_some() => Err(refusal()),
            (word, _) if owner.starts_with(char::is_uppercase) => {
                match (self.annotations.answers.ask(&without_arguments(&owner_of(&path)))?, word, &arguments[..]) {
                    (Answer::Geometry(term), ..) => {
                        self.library_call(term.record_name().unwrap_or_default(), name, None, &arguments)
                    }
                    (Answer::Struct(structure), "from_matrix", [matrix]) => {
                        let grid = self.matrix(matrix)?;
                        let (template, fits) = (
                            Term::of_structure(structure.clone()),
                            Some(grid.shape()) == Term::of_structure(structure.clone()).shape(),
                        );
                        let imposed = if fits { structure.layout.impose(&grid) } else { grid };
                        self.conform(Term::Matrix(imposed), &template, &format!("`{owner}`"), matrix)
                    }
                    _ => Err(refusal()),
                }
            }
            _ => match self.annotations.answers.ask(&without_arguments(&path))? {
                Answer::Function(callee) => self.expand_call(callee, &path, &arguments, function),
                Answer::Struct(structure) => {
                    let fields = arguments.iter().enumerate().map(|(k, &argument)| (k.to_string(), argument));
                    self.construct(&Term::of_structure(structure.clone()), fields.collect(), function)
                }
                _ => Err(refusal()),
            },
        }
    }

    /// An argument, proved to have the parameter's type. In an inline formula it may come from plain Rust.
    pub fn argument(&mut self, argument: &Expr, parameter: &Term, function: &Ident) -> Result<Term> {
        let is_outside =
            !self.is_algebra(argument) && !matches!(parameter, Term::Scalar(_)) && self.named(argument).is_none();
        let term =
            if is_outside { self.outside_argument(argument, parameter)? } else { self.value_for(argument, parameter)? };
        self.conform(term, parameter, &format!("this parameter of `{function}`"), argument)
    }

    fn expand_call(&mut self, callee: &Callee, path: &Path, arguments: &[&Expr], at: &ExprPath) -> Result<Term> {
        let name = &at.path.segments[at.path.segments.len() - 1].ident;
        check_arguments(name, arguments.len(), callee.parameters.len())?;
        let own = self.element.as_ref().map(text).filter(|own| own != "_" && !arguments.is_empty());
        if let Some(own) = own.filter(|own| !["T", "_", own].contains(&callee.element.as_str())) {
            let (theirs, advice) = (&callee.element, "make it generic in its element");
            return Err(error(at, format!("`{name}` computes in `{theirs}`, but this formula in `{own}`; {advice}")));
        }
        self.graph.is_field |= callee.is_field;
        let mut inputs = Vec::new();
        for (argument, parameter) in arguments.iter().zip(&callee.parameters) {
            inputs.extend(self.argument(argument, parameter, name)?.inputs());
        }
        self.spend(callee.recording.len(), at)?;
        // Without a use in the code, the compiler would call the function dead.
        let (path, element) = (as_generated(without_arguments(path).into_token_stream()), self.element.clone());
        let element = element.filter(|element| text(element) != "_").map_or(quote!(f64), ToTokens::into_token_stream);
        let generics = (callee.element == "T").then(|| quote!(::<#element>));
        self.mention(quote!(let _ = #path #generics;));
        let input = |_: &mut _, number: usize| inputs.get(number).copied().unwrap_or(Value::ZERO);
        Ok(callee.result.with_numbers(callee.recording.replay(&mut self.graph, &callee.result.numbers(), input)))
    }

    pub fn constant(&mut self, written: &ExprPath) -> Result<Term> {
        let path = self.imported(&written.path);
        let advice =
            "pass it as an argument, declare it as a `const` in the formula, or mark its `const` with `#[formula]`";
        let unknown = || error(written, format!("a formula cannot see the value of `{}`; {advice}", text(written)));
        let (owner, name) = ending(&path).filter(|_| written.qself.is_none()).ok_or_else(unknown)?;
        let is_element = self.annotations.elements.contains(&owner)
            || ["T", "f32", "f64", "Real", "Element"].contains(&owner.as_str());
        let standard =
            CONSTANTS.iter().find(|known| name == known.0 && (owner == "consts" || owner.is_empty() && known.0 != "E"));
        Ok(Term::Scalar(match (name.to_string().as_str(), standard) {
            ("ZERO", _) if is_element => Value::ZERO,
            ("ONE", _) if is_element => Value::ONE,
            ("TWO", _) if is_element => self.graph.number(2.0),
            ("HALF", _) if is_element => self.graph.number(0.5),
            ("EPSILON" | "MIN_POSITIVE", _)
                if is_element && owner.starts_with('f') && self.element.as_ref().map(text) != Some(owner.clone()) =>
            {
                return Err(error(written, "write this constant of the formula's own element type, or as a literal"));
            }
            ("EPSILON", _) if is_element => self.graph.constant(Constant::Epsilon),
            ("MIN_POSITIVE", _) if is_element => self.graph.constant(Constant::MinPositive),
            (_, Some(&(.., value))) => {
                let (runtime, path, bits) = (self.runtime, as_generated(path.to_token_stream()), value.to_bits());
                self.mention(
                    quote_spanned!(path.span()=> const { #runtime::__private::is_standard(#path as _, #bits) };),
                );
                self.graph.number(value)
            }
            (word, _) if word.contains(char::is_lowercase) || is_element || owner.starts_with(char::is_uppercase) => {
                return Err(unknown());
            }
            _ => match self.annotations.answers.ask(&path)? {
                Answer::Function(callee) => return self.expand_call(callee, &path, &[], written),
                _ => return Err(unknown()),
            },
        }))
    }
}
