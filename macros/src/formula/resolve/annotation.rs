//! What the type on a `let` says about its value.

use super::answers::Answers;
use super::hints::Hints;
use super::probe::carrier;
use super::statements::Formula;
use crate::limits::check_size;
use crate::linear::Layout;
use crate::model::{Answer, Structure, Term};
use crate::syntax::{
    Attributes, bare_type, dense_shape_with, element_argument, error, is_integer_type, text, without_arguments,
};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Path, Result, Type};

const SCALARS: [&str; 9] = ["f16", "bf16", "Tf32", "f32", "f64", "Complex", "Quaternion", "Array", "Element"];

/// A type that is followed by one of these is a scalar.
const REAL_ITEMS: [&str; 5] = ["from_f64", "HALF", "TWO", "EPSILON", "MIN_POSITIVE"];
const OWN_MACROS: [&str; 4] = ["matrix", "vector", "block", "cost"];

#[derive(Default)]
pub struct Annotations {
    /// The types whose companion macros must be asked, in order of appearance.
    pub derived: Vec<Path>,
    pub answers: Answers,
    pub hints: Hints,
    /// Types that are arguments of other annotations, as `T` is in `Vector<T, 3>`.
    pub elements: Vec<String>,
    /// Plain names that may be type parameters, and that nothing but an annotation needs.
    hidden: Vec<String>,
}

/// How the expansion names an annotated type.
#[derive(Clone)]
pub struct Named {
    /// `_` if the type is hidden.
    pub argument: TokenStream,
    /// The `Check` of a hidden type.
    pub carrier: Option<TokenStream>,
}

impl Default for Named {
    fn default() -> Self {
        Self { argument: quote!(_), carrier: None }
    }
}

impl Named {
    /// Gives a value this type.
    pub fn pin(&self, value: TokenStream) -> TokenStream {
        match &self.carrier {
            Some(carrier) => quote!(#carrier.typed(#value)),
            None => value,
        }
    }
}

enum Spelling {
    Known(Term),
    Derived(Path),
}

impl Annotations {
    pub fn survey(formula: &Formula, body: &TokenStream) -> Result<Self> {
        let lets = formula.lets()?;
        let types = || lets.iter().filter_map(|binding| binding.ty);
        let words = words(body.clone());
        let mut elements: Vec<String> = types().flat_map(leaves).filter_map(element_argument).map(text).collect();
        let is = |k: usize, choices: &[&str]| words.get(k).is_some_and(|word| choices.contains(&word.as_str()));
        let is_used_as_element = |&k: &usize| {
            let follows_header = k >= 3 && is(k - 3, &OWN_MACROS) && is(k - 2, &["!"]) && is(k - 1, &["<"]);
            follows_header || (is(k + 1, &[":"]) && is(k + 3, &REAL_ITEMS))
        };
        elements.extend((0..words.len()).filter(is_used_as_element).map(|k| words[k].clone()));
        let has_other_macro = (1..words.len()).any(|k| is(k, &["!"]) && !is(k - 1, &OWN_MACROS));
        let spellings: Vec<String> = types().map(|ty| text(bare_type(ty))).collect();
        let occurrences = |list: &[String], name: &String| list.iter().filter(|other| *other == name).count();
        let is_hidden = |name: &&String| !has_other_macro && occurrences(&words, name) == occurrences(&spellings, name);
        let hidden = spellings.iter().filter(is_hidden).cloned().collect();
        let mut annotations = Self { elements, hidden, ..Self::default() };
        for ty in lets
            .iter()
            .filter(|binding| binding.attributes.is_empty())
            .filter_map(|binding| binding.ty)
            .flat_map(leaves)
        {
            if let Some(Spelling::Derived(path)) = annotations.spelling(ty, &mut |_| Ok(1))? {
                annotations.derived.push(path);
            }
        }
        Ok(annotations)
    }

    /// A type that is no tuple or array, or `None` for `_`.
    pub fn leaf(&self, ty: &Type, size: &mut dyn FnMut(&Expr) -> Result<usize>) -> Result<Option<Term>> {
        Ok(match self.spelling(ty, size)? {
            None => None,
            Some(Spelling::Known(term)) => Some(term),
            Some(Spelling::Derived(path)) => Some(match self.answers.ask(&path)? {
                Answer::Struct(structure) => Term::of_structure(structure.clone()),
                Answer::Geometry(term) | Answer::Alias(_, term) => term.clone(),
                _ if self.is_hidden(&path) => Term::SCALAR,
                _ => return Err(unknown_layout(ty)),
            }),
        })
    }

    /// The element of an alias or a derived struct, if it is known, and whether the type may be no matrix.
    pub fn declared_element(&self, ty: &Type) -> (Option<Type>, bool) {
        let Type::Path(path) = bare_type(ty) else { return (None, false) };
        let (element, is_alias) = match self.answers.known(&without_arguments(&path.path)) {
            Some(Answer::Alias(element, _)) => (element.as_str(), true),
            Some(Answer::Fields(..)) => ("_", true),
            Some(Answer::Struct(structure)) => (structure.element.as_str(), false),
            _ => return (None, false),
        };
        // Any other name may not be in scope here.
        (syn::parse_str(element).ok().filter(|ty| is_integer_type(ty) || matches!(element, "f32" | "f64")), is_alias)
    }

    pub fn may_be_a_parameter(&self, path: &Path) -> bool {
        self.hidden.contains(&text(path))
    }

    fn is_hidden(&self, path: &Path) -> bool {
        self.may_be_a_parameter(path) && self.answers.known(path).is_some()
    }

    /// The name of a hidden type that has no layout, and so is taken for a scalar.
    pub fn guessed_scalar<'a>(&self, ty: &'a Type) -> Option<&'a Path> {
        let Type::Path(syn::TypePath { path, .. }) = bare_type(ty) else { return None };
        (self.is_hidden(path) && matches!(self.answers.known(path)?, Answer::Nothing)).then_some(path)
    }

    pub fn named(&self, ty: &Type, runtime: &TokenStream) -> Named {
        let name = match bare_type(ty) {
            Type::Path(path) if self.is_hidden(&path.path) => path.path.get_ident(),
            _ => None,
        };
        let span = Span::call_site().located_at(ty.span());
        let guess =
            self.guessed_scalar(ty).map(|_| quote_spanned!(span=> .take_for_a_scalar_since_the_let_gives_no_layout()));
        let carrier = name.map(carrier).map(|carrier| quote!(#runtime::__private::Check(#carrier) #guess));
        Named { argument: if carrier.is_some() { quote!(_) } else { ty.to_token_stream() }, carrier }
    }

    fn spelling(&self, ty: &Type, size: &mut dyn FnMut(&Expr) -> Result<usize>) -> Result<Option<Spelling>> {
        if let Some((rows, columns)) = dense_shape_with(ty, size)? {
            check_size(rows, columns, ty.span())?;
            return Ok(Some(Spelling::Known(Term::zeros(rows, columns))));
        }
        let path = match bare_type(ty) {
            Type::Infer(_) => return Ok(None),
            _ if self.elements.contains(&text(ty)) || is_integer_type(ty) || text(ty) == "bool" => {
                return Ok(Some(Spelling::Known(Term::SCALAR)));
            }
            Type::Path(path) if path.qself.is_none() => without_arguments(&path.path),
            _ => return Err(unknown_layout(ty)),
        };
        let names: Vec<String> = path.segments.iter().map(text).collect();
        match (names.first().map(String::as_str), names.last()) {
            (_, Some(last)) if SCALARS.contains(&last.as_str()) || names == ["T"] => {
                Ok(Some(Spelling::Known(Term::SCALAR)))
            }
            // `use` refuses these, so they cannot be asked.
            (Some(first), _) if first == "Self" || self.elements.iter().any(|element| element == first) => {
                Err(unknown_layout(ty))
            }
            _ => Ok(Some(Spelling::Derived(path))),
        }
    }
}

/// The type that `#[matrix(..)]` on a `let` describes.
pub fn repeated_layout(attributes: &[Attribute], ty: &Type) -> Result<Term> {
    let (layout, _): (Layout, _) = Attributes::parse(attributes)?.to_layout(None, attributes[0].span(), &|_| None)?;
    Ok(Term::of_structure(Rc::new(Structure::anonymous(text(ty), layout))))
}

/// The types in tuples, arrays and slices, and behind references.
pub fn leaves(ty: &Type) -> Vec<&Type> {
    match bare_type(ty) {
        Type::Tuple(tuple) => tuple.elems.iter().flat_map(leaves).collect(),
        Type::Array(array) => leaves(&array.elem),
        Type::Slice(slice) => leaves(&slice.elem),
        Type::Reference(reference) => leaves(&reference.elem),
        _ => vec![ty],
    }
}

/// Every token but the brackets, as text.
fn words(tokens: TokenStream) -> Vec<String> {
    let flattened = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) => words(group.stream()),
        other => vec![other.to_string()],
    });
    flattened.collect()
}

pub fn unknown_layout(ty: impl ToTokens) -> syn::Error {
    let name = text(&ty);
    error(
        ty,
        format!(
            "a formula cannot see the layout of `{name}`; name the derived struct or the `Matrix` itself, mark the alias `#[formula]`, or repeat the \
         layout on the `let`, as in `#[matrix(rows = 3, columns = 3, symmetric = upper)] let m: {name} = ..;`"
        ),
    )
}
