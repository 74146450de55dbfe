//! What the type on a `let` says about its value.

use super::probe::carrier;
use super::statements::{Formula, Let};
use crate::algebra::Layout;
use crate::limits::check_size;
use crate::syntax::{Attributes, Header, bare_type, error, literal_size, text, without_arguments};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, GenericArgument, Path, PathArguments, Result, Type};

const SCALARS: [&str; 21] = [
    "f16",
    "bf16",
    "Tf32",
    "f32",
    "f64",
    "i8",
    "i16",
    "i32",
    "i64",
    "i128",
    "isize",
    "u8",
    "u16",
    "u32",
    "u64",
    "u128",
    "usize",
    "Complex",
    "Quaternion",
    "Array",
    "Element",
];

/// A type that is followed by one of these is a scalar.
const REAL_ITEMS: [&str; 5] = ["from_f64", "HALF", "TWO", "EPSILON", "MIN_POSITIVE"];
const OWN_MACROS: [&str; 4] = ["matrix", "vector", "block", "cost"];

#[derive(Clone)]
pub enum Annotation {
    Scalar,
    Matrix(Layout),
}

pub struct Annotations {
    /// The types whose companion macros must be asked, in order of appearance.
    pub derived: Vec<Path>,
    /// Their answers; `None` where a type has no companion.
    pub layouts: Vec<Option<Layout>>,
    /// Types that are arguments of other annotations, as `T` is in `Vector<T, 3>`.
    elements: Vec<String>,
    /// Plain names that may be type parameters, and that nothing but an annotation needs.
    hidden: Vec<String>,
}

/// How the expansion names an annotated type.
pub struct Named {
    /// `_` if the type is hidden.
    pub argument: TokenStream,
    /// The `Check` of a hidden type.
    pub carrier: Option<TokenStream>,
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
    Known(Annotation),
    Derived(Path),
}

impl Annotations {
    pub fn survey(formula: &Formula, body: &TokenStream) -> Result<Self> {
        let types = || formula.lets.iter().filter_map(|binding| binding.ty.as_ref());
        let words = words(body.clone());
        let mut elements: Vec<String> = types().filter_map(element_argument).map(text).collect();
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
        let mut hidden: Vec<String> = spellings.clone();
        hidden.sort();
        hidden.dedup();
        let hidden = hidden.iter().filter(is_hidden).cloned().collect();
        let mut annotations = Self { derived: Vec::new(), layouts: Vec::new(), elements, hidden };
        for binding in &formula.lets {
            if let Some(Spelling::Derived(path)) = annotations.spelling(binding)?
                && annotations.position(&path).is_none()
            {
                annotations.derived.push(path);
            }
        }
        Ok(annotations)
    }

    pub fn of(&self, binding: &Let) -> Result<Option<Annotation>> {
        Ok(match self.spelling(binding)? {
            None => None,
            Some(Spelling::Known(annotation)) => Some(annotation),
            Some(Spelling::Derived(path)) => {
                match self.position(&path).and_then(|position| self.layouts.get(position)?.clone()) {
                    Some(layout) => Some(Annotation::Matrix(layout)),
                    None if self.is_hidden(&path) => Some(Annotation::Scalar),
                    None => return Err(unknown_layout(&binding.ty)),
                }
            }
        })
    }

    pub fn is_hidden(&self, path: &Path) -> bool {
        self.hidden.contains(&text(path)) && self.position(path).is_some()
    }

    /// The name of a hidden type that has no layout, and so is taken for a scalar.
    pub fn guessed_scalar<'a>(&self, ty: &'a Type) -> Option<&'a Path> {
        let Type::Path(syn::TypePath { path, .. }) = bare_type(ty) else { return None };
        (self.is_hidden(path) && self.layouts.get(self.position(path)?)?.is_none()).then_some(path)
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

    fn position(&self, path: &Path) -> Option<usize> {
        self.derived.iter().position(|known| text(known) == text(path))
    }

    fn spelling(&self, binding: &Let) -> Result<Option<Spelling>> {
        let Some(ty) = &binding.ty else {
            return binding
                .attributes
                .first()
                .map_or(Ok(None), |attribute| Err(error(attribute, "this describes a type; add one to the `let`")));
        };
        if let Some(attribute) = binding.attributes.first() {
            let (layout, _) = Attributes::parse(&binding.attributes)?.to_layout(None, attribute.span())?;
            return Ok(Some(Spelling::Known(Annotation::Matrix(layout))));
        }
        if let Some((rows, columns)) = dense_shape(ty)? {
            check_size(rows, columns, ty.span())?;
            return Ok(Some(Spelling::Known(Annotation::Matrix(Layout::dense(rows, columns, false)))));
        }
        let path = match bare_type(ty) {
            Type::Infer(_) => return Ok(None),
            _ if self.elements.contains(&text(ty)) => return Ok(Some(Spelling::Known(Annotation::Scalar))),
            Type::Path(path) if path.qself.is_none() => without_arguments(&path.path),
            _ => return Err(unknown_layout(ty)),
        };
        let names: Vec<String> = path.segments.iter().map(text).collect();
        match (names.first().map(String::as_str), names.last()) {
            (_, Some(last)) if SCALARS.contains(&last.as_str()) || names == ["T"] => {
                Ok(Some(Spelling::Known(Annotation::Scalar)))
            }
            // `use` refuses these, so they cannot be asked.
            (Some(first), _) if first == "Self" || self.elements.iter().any(|element| element == first) => {
                Err(unknown_layout(ty))
            }
            _ => Ok(Some(Spelling::Derived(path))),
        }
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
            "a formula cannot see the layout of `{name}`; name the derived struct or the `Matrix` itself, or repeat the \
         layout on the `let`, as in `#[matrix(rows = 3, columns = 3, symmetric = upper)] let m: {name} = ..;`"
        ),
    )
}

fn arguments(ty: &Type) -> Option<(String, Vec<&GenericArgument>)> {
    let Type::Path(path) = bare_type(ty) else { return None };
    let last = path.path.segments.last()?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    Some((last.ident.to_string(), arguments.args.iter().collect()))
}

/// `T` in `Matrix<T, 2, 2>` or `Cov6<T>`.
pub fn element_argument(ty: &Type) -> Option<&Type> {
    match arguments(ty)?.1.first()? {
        GenericArgument::Type(element) => Some(element),
        _ => None,
    }
}

/// The shape of `Matrix` or one of its aliases, which are known by their spelling.
pub fn dense_shape(ty: &Type) -> Result<Option<(usize, usize)>> {
    if let Type::Macro(call) = bare_type(ty) {
        let header = call.mac.parse_body_with(Header::parse_optional)?;
        let Some([rows, columns]) = header.and_then(|header| header.sizes) else { return Ok(None) };
        return Ok(Some((literal_size(&rows)?, literal_size(&columns)?)));
    }
    let Some((name, arguments)) = arguments(ty) else { return Ok(None) };
    let size = |argument: &GenericArgument| literal_size(&syn::parse2::<Expr>(quote!(#argument))?);
    Ok(match (name.as_bytes(), &arguments[..]) {
        (b"Matrix", [_, rows, columns]) => Some((size(rows)?, size(columns)?)),
        (b"Vector", [_, rows]) => Some((size(rows)?, 1)),
        (b"RowVector", [_, columns]) => Some((1, size(columns)?)),
        (&[b'M', b'a', b't', b'r', b'i', b'x', rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'], [_]) => {
            Some((usize::from(rows - b'0'), usize::from(columns - b'0')))
        }
        _ => None,
    })
}
