//! Integers, conditions and slices at the border. In a kernel, the runner has their lanes.

use super::outside::{Load, Source, member};
use crate::emit::{Emitter, local, name, state};
use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::program::Code;
use crate::graph::{Graph, Value};
use crate::model::{IntegerType, Term};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::mem::replace;
use std::ops::RangeFrom;

impl Evaluator<'_> {
    /// `integers` counts those of one argument.
    pub fn load_discrete(
        &mut self,
        part: &Term,
        place: &TokenStream,
        source: &Source,
        integers: &mut RangeFrom<usize>,
    ) -> Vec<Load> {
        let (arithmetic, outside, private) = (local("arithmetic"), local("outside"), self.private());
        let (input, own) = match *part {
            Term::Bits(IntegerType::Usize, input) => (input, quote!(#arithmetic.table_length(#place))),
            Term::Bits(ty, input) => {
                let ty = member(ty.name());
                (input, quote!(#arithmetic.integer(#private::typed::<#private::#ty>(#place) as _)))
            }
            Term::Condition(input) => {
                (input, quote!(#arithmetic.integer(#private::typed::<#private::bool>(#place) as _)))
            }
            Term::Table(ref entry, length, reader) => {
                return self.load_table(entry, [length, reader], place, source.argument);
            }
            _ => return Vec::new(),
        };
        let (k, entry) = (integers.next(), source.entry.as_ref().map_or(quote!(None), |index| quote!(Some(#index))));
        let mut value = source.argument.map_or(own.clone(), |argument| {
            quote!(#private::Outside::integer(#outside, #argument, #private::Option::#entry, #k).unwrap_or(#own))
        });
        if let Term::Condition(_) = part {
            value = quote!(#private::Integers::equal(#value, #arithmetic.integer(1)));
        }
        vec![(name(&self.graph, input).into_token_stream(), value)]
    }

    fn load_table(
        &mut self,
        mut template: &Term,
        inputs: [Value; 2],
        place: &TokenStream,
        argument: Option<usize>,
    ) -> Vec<Load> {
        let ([arithmetic, outside, index, entry], private) =
            (["arithmetic", "outside", "index", "entry"].map(local), self.private());
        let whole = place;
        let length = |each: usize| {
            let own = quote!(#arithmetic.table_length(#whole.len() * #each));
            argument.map_or(
                own.clone(),
                |argument| quote!(#private::Outside::length(#outside, #argument, #each).unwrap_or(#own)),
            )
        };
        let (mut place, mut each) = (place.clone(), 1);
        while let Some(parts) = template.parts_read_apart() {
            (template, place, each) = (&parts[0], quote!(#place.as_flattened()), each * parts.len());
        }
        let mut read = quote!(#place[#arithmetic.first_lane(#index) as #private::usize]);
        if let Some(argument) = argument {
            read = quote!(match #private::Outside::entry(#outside, #argument, &#place, #index) {
                #private::Option::Some(#entry) => #entry,
                _ => #read,
            });
        }
        let [length, parts] = [1, each].map(length);
        self.require_one_lane();

        let (outer, origins) = (replace(&mut self.graph, Graph::new(true)), self.border.origins.len());
        let source = Source { argument, entry: Some(quote!(#index)), ..Source::default() };
        let (term, loads) = self.load(template, &quote!(#entry), &source, false);
        let [reals, integers] = self.emptied(&term);
        let (graph, roots) = (replace(&mut self.graph, outer), [&reals[..], &integers].concat());
        self.border.origins.truncate(origins);
        let mut emitter = Emitter::new(&graph, &roots, self.runtime, quote!(#arithmetic.zero_and_one()));
        loads.into_iter().for_each(|(pattern, value)| emitter.statement(quote!(let #pattern = #value;)));
        let numbers = state(&Vec::from_iter(roots.iter().map(|&root| emitter.value(root))), reals.len());
        let (body, [count, reader]) =
            (emitter.finish(numbers), inputs.map(|input| name(&self.graph, input).into_token_stream()));
        let closure = quote!(&#arithmetic.reader(#parts, #[inline(always)] |#index| { let #entry = #read; #body }));
        vec![(count, length), (reader, closure)]
    }

    /// A plain integer has room for one lane.
    fn require_one_lane(&mut self) {
        const KEY: &str = "one lane";
        if !self.program.has_outside && !self.program.checked.iter().any(|key| key == KEY) {
            let arithmetic = local("arithmetic");
            self.program.checked.push(KEY.into());
            self.program.statements.push(Code::fixed(quote!(#arithmetic.require_one_lane();)));
        }
    }

    /// For `Term::Bits` or a condition.
    pub fn store_integer(&mut self, term: &Term) -> Code {
        self.require_one_lane();
        let (arithmetic, private, bits) = (local("arithmetic"), self.private(), self.all_bits(term)[0]);
        let conversion = match term.integer_type().map(|ty| member(ty.name())) {
            Some(ty) => quote!(as #private::#ty),
            None => quote!(!= 0),
        };
        Code::scalar(bits).wrap(move |bits| quote!(#private::typed(#arithmetic.first_lane(#bits) #conversion)))
    }
}
