//! `#[formula]`, on a function, a constant or a type alias.

use super::lower::calls::is_builtin_owner;
use super::lower::derivatives::variable_names;
use super::resolve::annotation::{Annotations, leaves};
use super::resolve::answers::{Answers, Heard};
use super::resolve::attribute::{Options, for_runner, stub};
use super::resolve::conditional::refuse_others;
use super::resolve::statements::{path_of, tail};
use super::resolve::waiting;
use super::rust::checks::{digest, original_name};
use super::rust::outside::{Source, each_part};
use super::state::evaluator::Evaluator;
use super::state::program::Code;
use crate::emit::local;
use crate::graph::Sort;
use crate::limits::check_nesting;
use crate::model::{Answer, Callee, Kind, Term, companion, unique_number};
use crate::passes::Regrouping;
use crate::syntax::{
    as_generated, bare_type, enclose_fragments, error, has_attribute, is_discrete_type, names, refuse_qualifiers, text,
    visit_calls,
};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{
    Error, FnArg, GenericParam, Generics, Item, ItemFn, Pat, Path, Result, ReturnType, Signature, Type, parse_quote,
};

const MISPLACED: &str = "`#[formula]` goes on a function, a `const` or a `type`";
const FIELD_BOUNDS: [&str; 4] = ["Real", "Scalar", "Field", "RealOrComplex"];

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let item = enclose_fragments(item);
    match check_nesting(&options).and_then(|()| check_nesting(&item)) {
        Ok(()) => advance(&Heard::default(), options, item),
        Err(problem) => problem.into_compile_error(),
    }
}

/// Continues with the answer of a companion macro.
pub fn resume(input: ParseStream) -> Result<TokenStream> {
    let (heard, guard, options) = (input.parse()?, input.parse()?, input.parse::<proc_macro2::Group>()?.stream());
    let mut tokens = waiting::answered(&Options::parse(options.clone())?.runtime, &guard);
    tokens.extend(advance(&heard, options, input.parse()?));
    Ok(tokens)
}

/// Asks the next question, or emits the item and its companion.
fn advance(heard: &Heard, options: TokenStream, tokens: TokenStream) -> TokenStream {
    let item = match syn::parse2(tokens.clone()) {
        Ok(item @ (Item::Fn(_) | Item::Const(_) | Item::Type(_))) => item,
        Ok(_) => return with_error(tokens, Error::new(Span::call_site(), MISPLACED)),
        Err(problem) => return problem.into_compile_error(),
    };
    if let Item::Fn(function) = &item
        && has_attribute(&function.attrs, "kernel")
    {
        // `#[kernel]` has to see that this is a formula.
        let (mut function, runtime) =
            (function.clone(), Options::parse(options.clone()).map_or(quote!(::smallmatrix), |parsed| parsed.runtime));
        function.attrs.push(parse_quote!(#[#runtime::formula(#options)]));
        return function.into_token_stream();
    }
    let (visibility, name) = identity(&item);
    let broken = || [stub(&item, &options), companion(visibility, name, &Answer::Broken)].into_iter().collect();
    if let Item::Fn(function) = &item
        && let Some(receiver) = function.sig.receiver()
    {
        return with_error(
            stub(&item, &options),
            error(receiver, "a formula function is a free function; call one from this method"),
        );
    }
    let outcome = Options::parse(options.clone()).and_then(|parsed| {
        let missing = match heard.first_missing(called(&item)) {
            Some(path) => path,
            None => {
                let mut annotations = Annotations::default();
                annotations.answers = Answers::decode(heard);
                let outcome = define(&item, &parsed, &mut annotations);
                match annotations.answers.missing.take() {
                    Some(path) => path,
                    None if annotations.answers.has_broken() => return Ok(broken()),
                    None => return outcome,
                }
            }
        };
        Ok(waiting::ask(&parsed.runtime, name, &missing, heard.asking(&missing)?, quote!([#options] #tokens)))
    });
    outcome.unwrap_or_else(|problem| with_error(broken(), problem))
}

fn with_error(mut tokens: TokenStream, problem: Error) -> TokenStream {
    tokens.extend(problem.into_compile_error());
    tokens
}

fn identity(item: &Item) -> (&syn::Visibility, &Ident) {
    match item {
        Item::Fn(function) => (&function.vis, &function.sig.ident),
        Item::Const(constant) => (&constant.vis, &constant.ident),
        Item::Type(alias) => (&alias.vis, &alias.ident),
        _ => unreachable!("checked by the caller"),
    }
}

/// The functions that the body plainly calls. Asking about them first spares evaluating it again for each.
fn called(item: &Item) -> Vec<Path> {
    let Item::Fn(ItemFn { block, sig, .. }) = item else { return Vec::new() };
    let (mut paths, words) = (Vec::new(), names(block));
    if words.iter().any(|word| ["use", "fn", "move"].iter().any(|keyword| word == keyword)) {
        return paths;
    }
    let declared: Vec<&Ident> = words.windows(2).filter(|pair| pair[0] == "let").map(|pair| &pair[1]).collect();
    visit_calls(block.to_token_stream(), &mut |is_method, path, _| {
        let is_lower =
            |name: &Ident| name.to_string().starts_with(char::is_lowercase) && !is_builtin_owner(&name.to_string());
        let is_name = |name: &Ident| syn::parse2::<Ident>(name.to_token_stream()).is_ok() && !declared.contains(&name);
        if !is_method
            && path.iter().all(is_lower)
            && path.last().is_some_and(is_name)
            && !names(&sig.inputs).contains(&path[0])
        {
            paths.push(path_of(path));
        }
    });
    paths
}

fn define(item: &Item, options: &Options, annotations: &mut Annotations) -> Result<TokenStream> {
    let parameter = match item {
        Item::Fn(ItemFn { sig, .. }) => {
            refuse_qualifiers("formula function", [&sig.constness, &sig.asyncness, &sig.unsafety])?;
            element_parameter(&sig.generics)?
        }
        Item::Type(alias) => element_parameter(&alias.generics)?,
        _ => None,
    };
    annotations.elements.extend(parameter.map(Ident::to_string));
    let annotations = &*annotations;
    let new_evaluator = || Evaluator {
        regrouping: options.regroups.then(Regrouping::default),
        ..Evaluator::new(&options.runtime, annotations, false)
    };
    let mut evaluator = new_evaluator();
    let ((visibility, name), private) = (identity(item), evaluator.private());
    let (identity, quiet) = (unique_number(name), as_generated(quote!(#visibility use #name as)));
    let (mut tokens, answer) = match item {
        Item::Fn(function) => {
            let run = |element: Option<&Ident>| {
                annotations
                    .hints
                    .until_settled(|| new_evaluator().run_function(function, element, identity, options.is_kernel))
            };
            let (outcome, types) = (run(parameter), types_of(&function.sig));
            let (function, callee) =
                if parameter.is_none() && !types.is_empty() && types.iter().all(|ty| evaluator.is_discrete(ty)) {
                    let real = Ident::new(
                        if names(&function.block).iter().any(|name| name == "f32") { "f32" } else { "f64" },
                        Span::call_site(),
                    );
                    let words = Vec::from_iter(types.iter().flat_map(names));
                    let kinds = ["u32", "i32", "usize", "bool"]
                        .into_iter()
                        .filter(|kind| words.iter().any(|word| word == kind));
                    match (outcome, run(Some(&real))) {
                        // One type of integer could be the element, but not two.
                        (_, apart) if kinds.count() > 1 => apart?,
                        (Ok((tokens, callee)), apart) => {
                            (tokens, Callee { among_reals: apart.ok().map(|apart| apart.1.into()), ..callee })
                        }
                        (Err(problem), Err(_))
                            if types.iter().any(|ty| !["u32", "i32", "usize", "bool"].contains(&text(ty).as_str())) =>
                        {
                            return Err(problem);
                        }
                        (_, apart) => apart?,
                    }
                } else {
                    outcome?
                };
            let original = original_name(identity);
            (quote!(#function #[doc(hidden)] #quiet #original;), Answer::Function(callee))
        }
        Item::Const(constant) => {
            let mut value = evaluator.typed(&constant.expr, &constant.ty)?;
            let is_private = matches!(visibility, syn::Visibility::Inherited);
            let places = places(&mut value, is_private, evaluator.has_element(&["f16", "bf16", "Tf32"]));
            let (checks, digest, local) =
                (&evaluator.program.items, digest(&private, &name.to_token_stream(), &places), local("Constant"));
            let tokens = quote! {
                #item #checks
                const _: () = { pub enum #local {} impl #private::Defined<#identity, #local> for () { const DIGEST: #private::u64 = #digest; } };
            };
            let callee = evaluator.to_callee("_".into(), Vec::new(), &value, identity);
            (tokens, Answer::Function(Callee { places: Some(places), ..callee }))
        }
        Item::Type(alias) => {
            parameter.iter().for_each(|parameter| evaluator.note_element(&parse_quote!(#parameter), false));
            let element =
                if parameter.is_some() { "_".into() } else { evaluator.concrete_element(leaves(&alias.ty))? };
            let (template, checks) = (evaluator.template(&alias.ty, false)?, &evaluator.program.items);
            (quote!(#item #checks), Answer::Alias(element, template))
        }
        _ => unreachable!("checked by the caller"),
    };
    tokens.extend(companion(visibility, name, &answer));
    Ok(tokens)
}

/// The ways to those numbers of a constant that all its users can read in a `const`.
fn places(value: &mut Term, has_visible_fields: bool, is_narrow: bool) -> Vec<String> {
    let mut found = Vec::new();
    each_part(value, &quote!(), &mut |part, place| match part {
        Term::Struct(instance, grid)
            if has_visible_fields && let Term::Group(Kind::Record(_, names), mut fields) = instance.to_fields(grid) =>
        {
            for (name, field) in names.iter().zip(&mut fields) {
                found.extend(places(field, false, is_narrow).iter().map(|rest| format!("{place}.{name}{rest}")));
            }
        }
        Term::Matrix(grid) if !is_narrow => found.extend(
            (0..grid.values.len()).map(|k| format!("{place}.to_array()[{}][{}]", k / grid.columns, k % grid.columns)),
        ),
        _ if part.record_name() == Some("Quaternion") => {
            found.extend(["x", "y", "z", "w"].map(|name| format!("{place}.{name}")))
        }
        _ if part.is_scalar() => found.push(place.to_string()),
        _ => {}
    });
    found.into_iter().map(|place| place.replace(' ', "")).collect()
}

fn element_parameter(generics: &Generics) -> Result<Option<&Ident>> {
    let mut parameters = generics.params.iter().filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    match (parameters.next(), parameters.next()) {
        (None, _) => Ok(None),
        (Some(GenericParam::Type(element)), None) => Ok(Some(&element.ident)),
        (Some(first), second) => fail!(
            second.unwrap_or(first),
            "a formula function is unrolled before generics are known, so it is generic only in its element; write sizes as literals"
        ),
    }
}

/// The types in the arguments and the result that may show the element.
fn types_of(signature: &Signature) -> Vec<&Type> {
    let inputs = signature
        .inputs
        .iter()
        .filter_map(|argument| if let FnArg::Typed(typed) = argument { Some(&*typed.ty) } else { None });
    let output = if let ReturnType::Type(_, output) = &signature.output { Some(&**output) } else { None };
    inputs.chain(output).flat_map(leaves).filter(|ty| !text(ty).ends_with("Cost")).collect()
}

impl Evaluator<'_> {
    /// `element` is the type parameter, or the real type that a function of integers alone is given.
    fn run_function(
        mut self,
        function: &ItemFn,
        element: Option<&Ident>,
        identity: u64,
        is_kernel: bool,
    ) -> Result<(TokenStream, Callee)> {
        let ItemFn { attrs, vis, mut sig, block } = function.clone();
        let ReturnType::Type(_, output) = &function.sig.output else {
            return fail!(&sig.ident, "a formula function returns its result; add a return type");
        };
        refuse_others(quote!(#sig #block))?;
        self.variable_names = variable_names(block.to_token_stream());
        let (spelling, types) = (self.find_element(&function.sig, element)?, types_of(&function.sig));
        if let Some(flag) = types.iter().find(|ty| text(ty) == "bool" && !self.has_bits()) {
            return fail!(flag, "a formula has `bool` only beside real numbers");
        }
        let mut arguments = Vec::from_iter(
            sig.inputs
                .iter_mut()
                .filter_map(|argument| if let FnArg::Typed(typed) = argument { Some(typed) } else { None }),
        );
        let parameters: Vec<Term> =
            arguments.iter().map(|argument| self.template(&argument.ty, false)).collect::<Result<_>>()?;
        let template = self.template(output, false)?;
        let is_real = |term: &Term| term.reals().len() == term.numbers().len();
        self.program.has_outside = is_kernel && !parameters.iter().chain([&template]).all(is_real);
        let mut names = Vec::new();
        for (k, (argument, template)) in arguments.iter_mut().zip(&parameters).enumerate() {
            let name = match &*argument.pat {
                Pat::Ident(name) if name.ident != function.sig.ident => name.ident.clone(),
                _ => local(format!("argument{k}")),
            };
            let pattern = std::mem::replace(&mut *argument.pat, parse_quote!(#name));
            self.budget.spend(template.size(), &argument.ty)?;
            let place = if let Type::Reference(_) = bare_type(&argument.ty) { quote!((*#name)) } else { quote!(#name) };
            let source = Source { argument: self.program.has_outside.then_some(k), ..Source::default() };
            let (term, loads) = self.load(template, &place, &source, true);
            let loads = loads.into_iter().map(|(pattern, value)| Code::fixed(quote!(let #pattern = #value;)));
            self.program.statements.extend(loads);
            self.destructure(&pattern, term)?;
            names.push(name);
        }
        let value = self.block(&block, Some(&template))?;
        let last = block.stmts.last().and_then(tail).map_or(output.to_token_stream(), |last| last.to_token_stream());
        let result = self.conform(value, &template, &format!("`{}`", text(output)), &last)?;
        let (mut code, mut callee) =
            (self.store(&result, Some(&quote!(_)), &last)?, self.to_callee(spelling, parameters, &result, identity));
        if element.is_some() && callee.element != "T" && callee.recording.is_discrete() {
            callee.element = "_".into();
        }
        let (runtime, has_outside, kernel) = (self.runtime, self.program.has_outside, &function.sig.ident);
        let integers = self.at_run_time(result, &last).map(|result| self.all_bits(&result))?;
        if has_outside {
            let parts = [code].into_iter().chain(integers.iter().copied().map(Code::scalar)).collect();
            code = Code::join(parts, |parts| {
                let (result, integers) = (&parts[0], &parts[1..]);
                quote!((#result, [#(#integers),*]))
            });
        }
        let needs_one_lane =
            !integers.is_empty() || callee.parameters.iter().any(|term| term.sorts().contains(&Sort::Reader));
        let (mut body, mut for_kernel) = (self.emit(code, &last)?, quote!());
        if has_outside {
            let check =
                needs_one_lane.then(|| quote!(#runtime::__private::Arithmetic::<#element>::NEW.require_one_lane();));
            let call = quote!({ #check #kernel::__formula::<#element>(&#runtime::__private::Panics, (#(#names,)*)).0 });
            for_kernel =
                for_runner(runtime, function, Some(&names), integers.len(), std::mem::replace(&mut body, call));
        } else if is_kernel {
            for_kernel =
                for_runner(runtime, function, Some(&names), 0, quote!({ (#kernel::<#element>(#(#names),*), []) }));
        }
        // A call would lose the vector instructions that `map` has chosen.
        let has_inline = attrs.iter().any(|attribute| attribute.path().is_ident("inline"));
        let inline =
            (!has_inline).then(|| if callee.element == "T" { quote!(#[inline(always)]) } else { quote!(#[inline]) });
        Ok((quote!(#(#attrs)* #inline #vis #sig #body #for_kernel), callee))
    }

    /// Returns the element's name for a companion.
    fn find_element(&mut self, signature: &Signature, element: Option<&Ident>) -> Result<String> {
        let Some(element) = element else { return self.concrete_element(types_of(signature)) };
        let bounds = [names(&signature.generics), names(&signature.generics.where_clause)].concat();
        self.graph.is_field = bounds.iter().any(|bound| FIELD_BOUNDS.iter().any(|name| bound == name));
        self.note_element(&parse_quote!(#element), false);
        Ok(if bounds.contains(element) { "T".into() } else { element.to_string() })
    }

    fn is_discrete(&self, ty: &Type) -> bool {
        is_discrete_type(self.annotations.declared_element(ty).0.as_ref().unwrap_or(ty))
    }

    fn concrete_element(&mut self, types: Vec<&Type>) -> Result<String> {
        // An alias shows its element once it has been asked about.
        types.iter().try_for_each(|ty| self.template(ty, false).map(drop))?;
        let Some(&first) = types.iter().find(|ty| !self.is_discrete(ty)).or(types.first()) else {
            return Ok("_".into());
        };
        let template = self.template(first, false)?;
        self.note_element(first, !matches!(template, Term::Scalar(_)));
        let element = self.element.as_ref().map_or("_".into(), text);
        Ok(if element == "T" { "_".into() } else { element })
    }

    fn to_callee(&self, element: String, parameters: Vec<Term>, result: &Term, identity: u64) -> Callee {
        let (recording, numbers) = self.graph.record(&result.numbers(), true);
        let (is_field, result) = (self.graph.is_field, result.with_numbers(numbers));
        Callee { identity, places: None, element, is_field, parameters, result, recording, among_reals: None }
    }
}
