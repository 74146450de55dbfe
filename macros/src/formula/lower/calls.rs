//! Calls of formula functions, and named constants.

use crate::formula::methods::{check_arguments, scalar_method};
use crate::formula::rust::outside::with_samples;
use crate::formula::state::evaluator::Evaluator;
use crate::graph::{Constant, Value};
use crate::model::{Answer, Callee, IntegerType, Skipped, Term};
use crate::syntax::{as_generated, bare, is_matrix_name, owner_of, text, without_arguments};
use quote::{ToTokens, quote};
use std::f64::consts;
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

/// Whether a path that has this name before its last one leads to something that the macro knows itself.
pub fn is_builtin_owner(owner: &str) -> bool {
    ["f32", "f64", "u32", "i32", "usize", "Real", "Element", "math", "constants", "consts", "Quaternion"]
        .contains(&owner)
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

    /// What the companion of `written` says. Only an item has one, and only a `use` shows an inline formula that a name is
    /// an item and no variable or type parameter.
    pub fn answer(&self, written: &Path) -> Result<&'a Answer> {
        let (path, answers) = (self.imported(written), &self.annotations.answers);
        let is_geometry = ending(&path).is_some_and(|(_, name)| Term::geometry(&name.to_string()).is_some());
        let is_imported =
            self.scopes.iter().any(|scope| scope.imports.contains_key(&written.segments[0].ident.to_string()));
        if !self.is_inline || is_geometry || is_imported && written.segments.len() == 1 {
            return answers.ask(&path);
        }
        Ok(answers.known(&path).unwrap_or(&Answer::Nothing))
    }

    pub fn call(&mut self, call: &ExprCall, expected: Option<&Term>) -> Result<Term> {
        const NO_FORMULA: &str = "a formula function calls only others that are marked `#[formula]`, and not this";
        let function = match bare(&call.func) {
            Expr::Path(function) if function.qself.is_none() && self.named(&call.func).is_none() => function,
            other => return Err(self.refuse(other, NO_FORMULA)),
        };
        let (path, arguments, runtime) = (self.imported(&function.path), Vec::from_iter(&call.args), self.runtime);
        let (owner, name) = ending(&path).ok_or_else(|| self.refuse(function, NO_FORMULA))?;
        let (word, owner_path, written) = (name.to_string(), owner_of(&path), without_arguments(&function.path));
        let is_scalar =
            self.annotations.elements.contains(&owner) || ["T", "f32", "f64", "Real"].contains(&owner.as_str());
        // Under the type of its `let`, another type's `from_diagonal` needs no guess.
        let may_be_ours = word == "from_diagonal"
            && !owner.is_empty()
            && !(self.is_inline
                && expected.is_some_and(|expected| expected.instance().is_none_or(|wanted| wanted.name == owner)));
        match (word.as_str(), &arguments[..]) {
            _ if is_matrix_name(&owner) || may_be_ours => {
                self.constructor(&owner_path, name, call, expected).map(Term::Matrix)
            }
            _ if self.library.is_inside || owner == "Quaternion" => {
                let term = self.library_call(&owner, name, None, &arguments)?;
                self.check_owner(&owner_path, Term::geometry(&owner).and_then(|term| self.sample(&term)));
                Ok(term)
            }
            ("from", [value]) if let Some(ty) = IntegerType::named(&owner) => match self.cast_operand(value)? {
                truth @ Term::Condition(_) if self.has_bits() => self.cast_to_bits(&truth, ty, call),
                _ => Err(self.refuse(function, NO_FORMULA)),
            },
            ("from_f64" | "from", [value]) if is_scalar => {
                let value = match (self.border.reads, self.evaluate(value)?) {
                    (reads, term @ Term::Bits(..)) if owner == "f64" => {
                        (reads, self.convert(term, &syn::parse_quote!(f64), call)?)
                    }
                    other => other,
                };
                let (reads, value) = (value.0, self.scalar_of(value.1, &call.args)?);
                if self.border.reads > reads { Err(self.refusal(&call.func)) } else { Ok(Term::Scalar(value)) }
            }
            (_, [first, rest @ ..])
                if let Some(wanted) =
                    scalar_method(&word).map(|known| known.arguments).filter(|_| is_scalar || owner == "math") =>
            {
                check_arguments(name, arguments.len(), wanted + 1)?;
                match owner.as_str() {
                    "math" => self.check_function(&owner_path, name, quote!(#runtime::math::#name::<f64>)),
                    "Real" => self.check_function(&owner_path, name, quote!(<f64 as #runtime::Real>::#name)),
                    _ => self.check_method(&Term::SCALAR, name),
                }
                let x = self.scalar(first)?;
                self.function(name, Term::Scalar(x), rest)
            }
            (_, [])
                if let Some((.., value)) = CONSTANTS.iter().find(|known| owner == "constants" && known.1 == word) =>
            {
                self.check_function(&owner_path, name, quote!(#runtime::constants::#name::<f64>));
                Ok(Term::Scalar(self.graph.number(*value)))
            }
            _ if is_scalar || owner == "Self" || IntegerType::named(&owner).is_some() => {
                Err(self.refuse(function, NO_FORMULA))
            }
            _ if owner.starts_with(char::is_uppercase) => {
                match (self.answer(&owner_of(&written))?, word.as_str(), &arguments[..]) {
                    (Answer::Geometry(term), ..) => {
                        self.library_call(term.record_name().unwrap_or_default(), name, None, &arguments)
                    }
                    (Answer::Struct(structure), "from_matrix", [matrix]) => {
                        let (grid, template) = (self.matrix(matrix)?, Term::of_structure(structure.clone()));
                        let imposed =
                            if Some(grid.shape()) == template.shape() { structure.layout.impose(&grid) } else { grid };
                        let term = self.conform(Term::Matrix(imposed), &template, &format!("`{owner}`"), matrix)?;
                        let term = self.built_by(term, &owner_path);
                        self.check_method(&term, name);
                        Ok(term)
                    }
                    _ => Err(self.refuse(function, NO_FORMULA)),
                }
            }
            _ => match self.answer(&written)? {
                Answer::Function(callee) => self.expand_call(callee, &path, &arguments, function),
                Answer::Random(function) => self.random(function, &path, name, &arguments),
                Answer::Struct(_) | Answer::Fields(..) => {
                    let (template, fields) =
                        (self.template_of(&written)?, (0..).map(|k: usize| k.to_string()).zip(arguments));
                    self.construct(&template, fields.collect(), None, &path)
                }
                _ => Err(self.refuse(function, NO_FORMULA)),
            },
        }
    }

    /// An argument, proved to have the parameter's type.
    pub fn argument(&mut self, argument: &Expr, parameter: &Term, function: &Ident) -> Result<Term> {
        let term = self.evaluate_as(argument, Some(parameter))?;
        self.conform(term, parameter, &format!("this parameter of `{function}`"), argument)
    }

    fn expand_call(&mut self, callee: &Callee, path: &Path, arguments: &[&Expr], at: &ExprPath) -> Result<Term> {
        let name = &at.path.segments[at.path.segments.len() - 1].ident;
        let callee = callee.among_reals.as_deref().filter(|_| self.has_bits()).unwrap_or(callee);
        check_arguments(name, arguments.len(), callee.parameters.len())?;
        let own = self.element.as_ref().map(text).filter(|own| own != "_" && !arguments.is_empty());
        if let Some(own) = own.filter(|own| !["T", "_", own].contains(&callee.element.as_str())) {
            let (theirs, advice) = (&callee.element, "make it generic in its element");
            return fail!(at, "`{name}` computes in `{theirs}`, but this formula in `{own}`; {advice}");
        }
        self.graph.is_field |= callee.is_field;
        let (mut inputs, mut origins) = (Vec::new(), Vec::new());
        for (argument, parameter) in arguments.iter().zip(&callee.parameters) {
            let mut term =
                self.argument(argument, parameter, name).and_then(|term| self.at_run_time(term, argument))?;
            inputs.extend(term.inputs());
            term.each_skipped(&mut |skipped| origins.push(*skipped));
        }
        self.budget.spend(callee.recording.len(), at)?;
        self.check_callee(callee, &without_arguments(path));
        let input = |_: &mut _, number: usize| inputs.get(number).copied().unwrap_or(Value::ZERO);
        let numbers = callee.recording.replay_if(self.border.guard, &mut self.graph, &callee.result.numbers(), input);
        let mut result = self.run_time(callee.result.with_numbers(numbers), at)?;
        result.each_skipped(&mut |skipped| {
            if let Skipped::From(number) = *skipped {
                *skipped = origins.get(number).copied().unwrap_or(Skipped::Mixed);
            }
        });
        let (path, private) = (as_generated(without_arguments(path)), self.private());
        let element = self.element.as_ref().filter(|element| text(element) != "_");
        let element = element.map_or(quote!(#private::f64), ToTokens::to_token_stream);
        let (generics, any) =
            ((callee.element == "T").then(|| quote!(::<#element>)), vec![quote!(#private::any()); arguments.len()]);
        Ok(with_samples(result, &if callee.places.is_some() { path } else { quote!(#path #generics(#(#any),*)) }))
    }

    pub fn constant(&mut self, written: &ExprPath) -> Result<Term> {
        let path = self.imported(&written.path);
        let advice =
            "pass it as an argument, declare it as a `const` in the formula, or mark its `const` with `#[formula]`";
        let unknown = |this: &Self| {
            this.refuse(written, format!("a formula cannot see the value of `{}`; {advice}", text(written)))
        };
        let (owner, name) = ending(&path).filter(|_| written.qself.is_none()).ok_or_else(|| unknown(self))?;
        if let Some(ty) = IntegerType::named(&owner).filter(|&ty| ty != IntegerType::Usize) {
            let least = if ty.is_signed() { 1 << 31 } else { 0 };
            let bits = [("MIN", least), ("MAX", !least)]
                .into_iter()
                .find(|known| name == known.0)
                .ok_or_else(|| unknown(self))?
                .1;
            return Ok(Term::Typed(ty, ty.value_of(bits)));
        }
        let is_element = self.annotations.elements.contains(&owner)
            || ["T", "f32", "f64", "Real", "Element"].contains(&owner.as_str());
        // An inline formula can read any other constant of such a name as it is.
        let may_be_standard = match ending(&owner_of(&path)) {
            _ if !self.is_inline => owner == "consts" || owner.is_empty() && name != "E",
            float => owner == "consts" && float.is_some_and(|(float, _)| float == "f32" || float == "f64"),
        };
        let standard = CONSTANTS.iter().find(|known| may_be_standard && name == known.0);
        Ok(Term::Scalar(match (name.to_string().as_str(), standard) {
            ("ZERO", _) if is_element => Value::ZERO,
            ("ONE", _) if is_element => Value::ONE,
            ("TWO", _) if is_element => self.graph.number(2.0),
            ("HALF", _) if is_element => self.graph.number(0.5),
            ("EPSILON" | "MIN_POSITIVE", _) if is_element && owner.starts_with('f') && !self.has_element(&[&owner]) => {
                return refuse!(
                    self,
                    written,
                    "write this constant of the formula's own element type, or as a literal"
                );
            }
            ("EPSILON", _) if is_element => self.graph.constant(Constant::Epsilon),
            ("MIN_POSITIVE", _) if is_element => self.graph.constant(Constant::MinPositive),
            (_, Some(&(.., value))) => {
                self.check_standard(&path, value);
                self.graph.number(value)
            }
            (word, _) if word.contains(char::is_lowercase) || is_element || owner.starts_with(char::is_uppercase) => {
                return Err(unknown(self));
            }
            _ => match self.answer(&written.path)? {
                Answer::Function(callee) => return self.expand_call(callee, &path, &[], written),
                _ => return Err(unknown(self)),
            },
        }))
    }
}
