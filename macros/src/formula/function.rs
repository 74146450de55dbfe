//! `#[formula]`, on a function, a constant or a type alias.

use super::annotation::{Annotations, leaves};
use super::answers::{Answers, Heard};
use super::calls::is_builtin_owner;
use super::evaluator::{Dialect, Doubt, Evaluator};
use super::integers::is_integer_type;
use super::outside::Source;
use super::statements::{path_of, tail};
use super::waiting;
use crate::algebra::Regrouping;
use crate::companion::{Answer, Callee, companion};
use crate::emit::local;
use crate::limits::check_nesting;
use crate::syntax::{bare_type, enclose_fragments, error, names, text, visit_calls};
use crate::term::Term;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{
    Error, FnArg, GenericParam, Generics, Item, ItemFn, Pat, Path, Result, ReturnType, Signature, Type, parse_quote,
};

const FIELD_BOUNDS: [&str; 5] = ["Real", "RealOps", "Scalar", "Field", "RealOrComplex"];

pub struct Options {
    pub runtime: TokenStream,
    regroups: bool,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        let (mut runtime, mut regroups) = (None, false);
        let parser = syn::meta::parser(|meta| {
            match text(&meta.path).as_str() {
                "crate" if runtime.is_none() => runtime = Some(meta.value()?.parse::<Path>()?.into_token_stream()),
                "regroup" if !regroups => regroups = true,
                _ => return Err(error(&meta.path, "expected `regroup` or `crate = path`, each at most once")),
            }
            Ok(())
        });
        parser.parse2(tokens)?;
        Ok(Self { runtime: runtime.unwrap_or(quote!(::smallmatrix)), regroups })
    }
}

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
        Ok(_) => {
            return with_error(
                tokens,
                Error::new(Span::call_site(), "`#[formula]` goes on a function, a `const` or a `type`"),
            );
        }
        Err(problem) => return problem.into_compile_error(),
    };
    let (visibility, name) = identity(&item);
    let broken = || [stub(&item), companion(visibility, name, &Answer::Broken)].into_iter().collect();
    if let Item::Fn(function) = &item
        && let Some(receiver) = function.sig.receiver()
    {
        return with_error(
            stub(&item),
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

/// What stands in after an error, so that the item's users add none of their own.
pub fn stub(item: &Item) -> TokenStream {
    let Item::Fn(function) = item else { return item.to_token_stream() };
    let ItemFn { attrs, vis, mut sig, .. } = function.clone();
    for argument in &mut sig.inputs {
        if let FnArg::Typed(argument) = argument {
            argument.pat = parse_quote!(_);
        }
    }
    quote!(#(#attrs)* #vis #sig { loop {} })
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
        Item::Fn(function) => {
            check_qualifiers(&function.sig).and_then(|()| element_parameter(&function.sig.generics))?
        }
        Item::Type(alias) => element_parameter(&alias.generics)?,
        _ => None,
    };
    annotations.elements.extend(parameter.map(Ident::to_string));
    let mut evaluator = Evaluator::new(&options.runtime, annotations, Dialect::Function, Doubt::Compute);
    evaluator.regrouping = options.regroups.then(Regrouping::default);
    let (mut tokens, answer) = match item {
        Item::Fn(function) => evaluator.run_function(function, parameter)?,
        Item::Const(constant) => {
            let value = evaluator.typed(&constant.expr, &constant.ty, true)?;
            (item.to_token_stream(), evaluator.to_callee("_".into(), Vec::new(), &value))
        }
        Item::Type(alias) => {
            let element = if parameter.is_some() { "_".into() } else { evaluator.concrete_element(&[&alias.ty])? };
            (item.to_token_stream(), Answer::Alias(element, evaluator.template(&alias.ty, false)?))
        }
        _ => unreachable!("checked by the caller"),
    };
    let (visibility, name) = identity(item);
    tokens.extend(companion(visibility, name, &answer));
    Ok(tokens)
}

fn check_qualifiers(signature: &Signature) -> Result<()> {
    let qualifiers = [
        signature.constness.to_token_stream(),
        signature.asyncness.to_token_stream(),
        signature.unsafety.to_token_stream(),
    ];
    if let Some(qualifier) = qualifiers.iter().find(|qualifier| !qualifier.is_empty()) {
        return Err(error(qualifier, "a formula function is a plain safe function; remove this"));
    }
    Ok(())
}

fn element_parameter(generics: &Generics) -> Result<Option<&Ident>> {
    let mut parameters = generics.params.iter().filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    match (parameters.next(), parameters.next()) {
        (None, _) => Ok(None),
        (Some(GenericParam::Type(element)), None) => Ok(Some(&element.ident)),
        (Some(first), second) => Err(error(
            second.unwrap_or(first),
            "a formula function is unrolled before generics are known, so it is generic only in its element; write sizes as literals",
        )),
    }
}

/// `#[cfg]` in a body is only tokens to a macro, and ignoring it would change the meaning.
fn refuse_conditions(tokens: TokenStream) -> Result<()> {
    let mut follows_hash = false;
    tokens.into_iter().try_for_each(|token| {
        let was_hash =
            std::mem::replace(&mut follows_hash, matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '#'));
        match token {
            TokenTree::Group(group) if was_hash && text(group.stream()).starts_with("cfg") => {
                Err(error(group, "a formula function cannot test this; put the condition on two whole functions"))
            }
            TokenTree::Group(group) => refuse_conditions(group.stream()),
            _ => Ok(()),
        }
    })
}

impl Evaluator<'_> {
    fn run_function(mut self, function: &ItemFn, parameter: Option<&Ident>) -> Result<(TokenStream, Answer)> {
        let ItemFn { attrs, vis, mut sig, block } = function.clone();
        let ReturnType::Type(_, output) = &function.sig.output else {
            return Err(error(&sig.ident, "a formula function returns its result; add a return type"));
        };
        refuse_conditions(quote!(#sig #block))?;
        let element = self.find_element(&function.sig, output, parameter)?;
        let mut parameters = Vec::new();
        for (k, argument) in sig.inputs.iter_mut().enumerate() {
            let FnArg::Typed(argument) = argument else { continue };
            if self.graph.is_field
                && let Some(integer) = leaves(&argument.ty).into_iter().find(|leaf| is_integer_type(leaf))
            {
                return Err(error(
                    integer,
                    "a formula function is unrolled before its arguments are known, so none is an integer; use a `const`",
                ));
            }
            let name =
                if let Pat::Ident(name) = &*argument.pat { name.ident.clone() } else { local(format!("argument{k}")) };
            let (template, pattern) =
                (self.template(&argument.ty, false)?, std::mem::replace(&mut *argument.pat, parse_quote!(#name)));
            self.spend(template.size(), &argument.ty)?;
            let place = if let Type::Reference(_) = bare_type(&argument.ty) { quote!((*#name)) } else { quote!(#name) };
            let term = self.load(&template, &place, &Source::default());
            self.destructure(&pattern, term)?;
            parameters.push(template);
        }
        let template = self.template(output, false)?;
        let value = self.block(&block, Some(&template))?;
        let last = block.stmts.last().and_then(tail).map_or(output.to_token_stream(), |last| last.to_token_stream());
        let result = self.conform(value, &template, &format!("`{}`", text(output)), &last)?;
        // Without a use in the code, the compiler would call a constant dead.
        self.annotations.answers.integer_constants().for_each(|path| self.mention(quote!(let _ = #path;)));
        let (code, callee) =
            (self.store(&result, Some(&quote!(_)), &last)?, self.to_callee(element, parameters, &result));
        let body = self.emit(code, &last)?;
        // A call would lose the vector instructions that `map` has chosen.
        let has_inline = attrs.iter().any(|attribute| attribute.path().is_ident("inline"));
        let inline =
            (!has_inline).then(|| if parameter.is_some() { quote!(#[inline(always)]) } else { quote!(#[inline]) });
        Ok((quote!(#(#attrs)* #inline #vis #sig #body), callee))
    }

    /// Returns the element's name for a companion.
    fn find_element(&mut self, signature: &Signature, output: &Type, parameter: Option<&Ident>) -> Result<String> {
        if let Some(parameter) = parameter {
            let bounds = [names(&signature.generics), names(&signature.generics.where_clause)].concat();
            self.graph.is_field = bounds.iter().any(|bound| FIELD_BOUNDS.iter().any(|name| bound == name));
            self.note_element(&parse_quote!(#parameter), false);
            return Ok("T".into());
        }
        let typed = signature
            .inputs
            .iter()
            .filter_map(|argument| if let FnArg::Typed(typed) = argument { Some(&*typed.ty) } else { None });
        self.concrete_element(&typed.chain([output]).collect::<Vec<_>>())
    }

    fn concrete_element(&mut self, types: &[&Type]) -> Result<String> {
        let types: Vec<&Type> =
            types.iter().copied().flat_map(leaves).filter(|ty| !text(ty).ends_with("Cost")).collect();
        let Some(&first) = types.iter().find(|ty| !is_integer_type(ty)).or(types.first()) else {
            return Ok("_".into());
        };
        let template = self.template(first, false)?;
        self.note_element(first, !matches!(template, Term::Scalar(_)));
        let element = self.element.as_ref().map_or("_".into(), text);
        self.graph.is_field =
            ["f16", "bf16", "Tf32", "f32", "f64"].iter().any(|float| element.rsplit("::").next() == Some(float));
        Ok(if element == "T" { "_".into() } else { element })
    }

    fn to_callee(&self, element: String, parameters: Vec<Term>, result: &Term) -> Answer {
        let (recording, numbers) = self.graph.record(&result.numbers(), true);
        Answer::Function(Callee {
            element,
            is_field: self.graph.is_field,
            parameters,
            result: result.with_numbers(numbers),
            recording,
        })
    }
}
