//! Indices that are known only at run time, the entries of slices, and random numbers.

use crate::formula::methods::check_arguments;
use crate::formula::state::evaluator::Evaluator;
use crate::graph::{Discrete, Fault, OnIntegers, Sort, Value};
use crate::model::{IntegerType, Kind, Skipped, Term};
use crate::syntax::{as_generated, bare, text, without_arguments};
use quote::{ToTokens, quote};
use syn::{Expr, Ident, Path, PathArguments, Result};

impl Evaluator<'_> {
    /// An index, which may be known or not. A cast to `usize` loses only what is out of range anyway.
    pub fn index(&mut self, expression: &Expr) -> Result<Term> {
        match bare(expression) {
            Expr::Cast(cast) if self.has_bits() && text(&cast.ty) == "usize" => match self.cast_operand(&cast.expr)? {
                known if known.known().is_some() => self.convert(known, &cast.ty, cast),
                other => self.cast_to_bits(&other, IntegerType::U32, cast),
            },
            _ => self.whole(expression),
        }
    }

    /// The index, which fails unless it is below `length`. No length is so large that a negative index could pass.
    pub fn checked_index(&mut self, index: &Term, length: Value, at: impl ToTokens + Copy) -> Result<Value> {
        let bits = self.bits_of(index, index.integer_type().unwrap_or(IntegerType::I32), at)?;
        let is_inside = self.is_less(IntegerType::U32, bits, length);
        self.unless(bits, -is_inside, Fault::Index, at)
    }

    pub fn entry(&mut self, template: &Term, reader: Value, index: Value, at: impl ToTokens + Copy) -> Result<Term> {
        if let Some(parts) = template.parts_read_apart() {
            let first = self.graph.with_constant(OnIntegers::Multiply, index, parts.len() as u32);
            let part = |(part, k): (&Term, u32)| {
                let index = self.graph.with_constant(OnIntegers::Add, first, k);
                self.entry(part, reader, index, at)
            };
            return Ok(Term::Group(Kind::Array, parts.iter().zip(0..).map(part).collect::<Result<_>>()?));
        }
        let count = |wanted: &[Sort]| template.sorts().iter().filter(|sort| wanted.contains(sort)).count();
        let (reals, integers) = (count(&[Sort::Real]), count(&[Sort::Integer, Sort::Condition]));
        self.budget.spend(reals + integers, at)?;
        let call = self.graph.discrete(Discrete::Entry(reals, integers), &[reader, index]);
        let mut numbers = self.graph.outputs(call, reals + integers);
        let integers = numbers.split_off(reals);
        let mut entry = self.filled(template, numbers, integers, at)?;
        entry.each_skipped(&mut |skipped| *skipped = Skipped::Mixed);
        Ok(entry)
    }

    /// The real numbers and the integers that a term has at run time.
    pub fn emptied(&mut self, term: &Term) -> [Vec<Value>; 2] {
        let reals = term.sorts().into_iter().zip(term.numbers()).filter(|(sort, _)| *sort == Sort::Real);
        [reals.map(|(_, value)| value).collect(), self.all_bits(term)]
    }

    /// The other way about.
    pub fn filled(
        &mut self,
        template: &Term,
        reals: Vec<Value>,
        integers: Vec<Value>,
        at: impl ToTokens + Copy,
    ) -> Result<Term> {
        let (mut reals, mut integers) = (reals.into_iter(), integers.into_iter());
        let term = template.map_sorted(|sort, old| match sort {
            Sort::Real => reals.next().unwrap_or(old),
            Sort::Integer => integers.next().unwrap_or(old),
            Sort::Condition => integers.next().map_or(old, |bits| -self.graph.is_bits(bits, 0)),
            Sort::Turn | Sort::Reader => Value::ZERO,
        });
        self.each_rotation(term, &|this, rotation| {
            this.library(rotation.record_name().unwrap_or_default(), "turned", vec![rotation.clone()], at)
        })
    }

    pub fn each_rotation(&mut self, term: Term, change: &dyn Fn(&mut Self, &Term) -> Result<Term>) -> Result<Term> {
        match term {
            _ if term.is_rotation() => change(self, &term),
            Term::Group(kind, parts) => Ok(Term::Group(
                kind,
                parts.into_iter().map(|part| self.each_rotation(part, change)).collect::<Result<_>>()?,
            )),
            other => Ok(other),
        }
    }

    /// The runtime's `random::bits`, `uniform` or `normal`.
    pub fn random(&mut self, function: &str, path: &Path, name: &Ident, arguments: &[&Expr]) -> Result<Term> {
        check_arguments(name, arguments.len(), 3)?;
        let is_other = |ty: &syn::GenericArgument| text(ty) != "_" && Some(text(ty)) != self.element.as_ref().map(text);
        let has_other = path.segments.iter().any(|segment| {
            matches!(&segment.arguments, PathArguments::AngleBracketed(list) if list.args.iter().any(is_other))
        });
        if has_other || !self.has_bits() {
            return refuse!(
                self,
                path,
                "in a formula, a random number has the formula's own element type, which is real"
            );
        }
        let (runtime, private, written, ours) =
            (self.runtime, self.private(), as_generated(without_arguments(path)), quote::format_ident!("{function}"));
        let generics = (function != "bits").then(|| quote!(::<#private::f64>));
        self.check(text(&written), || quote!(#private::same(#runtime::random::#ours #generics, #written #generics);));
        let mut counters = Vec::new();
        for argument in arguments {
            let term = self.argument(argument, &Term::Bits(IntegerType::U32, Value::ZERO), name)?;
            counters.push(self.bits_of(&term, IntegerType::U32, argument)?);
        }
        let call = self.graph.discrete(Discrete::RandomBits, &counters);
        let bits = self.graph.outputs(call, 2);
        self.graph.is_field = true;
        Ok(match function {
            "bits" => {
                Term::Group(Kind::Array, bits.into_iter().map(|bits| Term::Bits(IntegerType::U32, bits)).collect())
            }
            "uniform" => Term::Scalar(self.graph.discrete(Discrete::Uniform, &bits)),
            _ => Term::Scalar(self.graph.discrete(Discrete::Normal, &bits)),
        })
    }
}
