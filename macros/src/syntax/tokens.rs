//! Small questions about tokens, and errors that point at them.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Attribute, Error, Expr, Lit, Result, Type};

/// Parses the `[$crate]` that the public macros put first.
pub fn parse_runtime(input: ParseStream) -> Result<TokenStream> {
    let path;
    syn::bracketed!(path in input);
    path.parse()
}

/// Looks through parentheses, and the invisible ones around a `macro_rules` fragment.
pub fn bare(mut expression: &Expr) -> &Expr {
    loop {
        expression = match expression {
            Expr::Group(group) => &group.expr,
            Expr::Paren(paren) if paren.attrs.is_empty() => &paren.expr,
            _ => return expression,
        };
    }
}

/// Like [`bare`], for a type.
pub fn bare_type(mut ty: &Type) -> &Type {
    loop {
        ty = match ty {
            Type::Group(group) => &group.elem,
            Type::Paren(paren) => &paren.elem,
            _ => return ty,
        };
    }
}

/// The value of a size or an index, which a macro can only know from a literal.
pub fn literal_size(expression: &Expr) -> Result<usize> {
    match bare(expression) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(integer), .. }) => integer.base10_parse::<u16>().map(usize::from),
        _ => fail!(expression, "expected an integer literal: a macro cannot see the value of a name"),
    }
}

/// An error that underlines all of `tokens`.
pub fn error(tokens: impl ToTokens, message: impl std::fmt::Display) -> Error {
    Error::new_spanned(tokens, message)
}

/// Tokens as a user would write them, for messages and for comparing types.
pub fn text(tokens: impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "").replace(',', ", ").replace(';', "; ")
}

/// "1 entry", "3 entries".
pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// The identifiers in `tokens`, apart from field and method names, and those that a format string captures.
pub fn names(tokens: impl ToTokens) -> Vec<Ident> {
    let mut found = Vec::new();
    let mut dots = 0;
    for token in tokens.into_token_stream() {
        match &token {
            TokenTree::Ident(name) if dots != 1 => found.push(name.clone()),
            TokenTree::Group(group) => found.extend(names(group.stream())),
            TokenTree::Literal(literal) => found.extend(captures(&Lit::new(literal.clone()))),
            _ => {}
        }
        dots = if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '.') { dots + 1 } else { 0 };
    }
    found
}

/// The `k` of `"{k:.3}"`. A width or a precision is a `usize`, which a formula can also hold.
fn captures(literal: &Lit) -> Vec<Ident> {
    let Lit::Str(string) = literal else { return Vec::new() };
    let value = string.value().replace("{{", "");
    let holes = value.split('{').skip(1).filter_map(|rest| rest.split('}').next());
    let words = holes.flat_map(|hole| hole.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    let names = words.filter_map(|word| syn::parse_str::<Ident>(word).ok());
    names.map(|name| Ident::new(&name.to_string(), string.span())).collect()
}

/// The same tokens, at the same place, as lints see a macro's own. An `#[allow]` would clash with a `forbid`.
pub fn as_generated(tokens: impl ToTokens) -> TokenStream {
    let is_crate = |token: &TokenTree| matches!(token, TokenTree::Ident(name) if name == "$crate");
    with_spans(tokens.into_token_stream(), &|token| {
        if is_crate(token) { token.span() } else { Span::call_site().located_at(token.span()) }
    })
}

/// The same code, with its errors at `span`.
pub fn respanned(tokens: TokenStream, span: Span) -> TokenStream {
    with_spans(tokens, &|token| token.span().located_at(span))
}

fn with_spans(tokens: TokenStream, span: &dyn Fn(&TokenTree) -> Span) -> TokenStream {
    let respan = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = proc_macro2::Group::new(group.delimiter(), with_spans(group.stream(), span)).into();
        }
        token.set_span(span(&token));
        token
    };
    tokens.into_iter().map(respan).collect()
}

/// Removes the first `#[cfg(..)]`, and returns its condition.
pub fn take_cfg(attributes: &mut Vec<Attribute>) -> Option<TokenStream> {
    let position = attributes.iter().position(|attribute| attribute.path().is_ident("cfg"))?;
    Some(attributes.remove(position).meta.require_list().ok()?.tokens.clone())
}

/// `a::B` for `a::B<T>`.
pub fn without_arguments(path: &syn::Path) -> syn::Path {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    path
}

/// Whether one of the attributes has this last name.
pub fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.path().segments.last().is_some_and(|last| last.ident == name))
}

pub fn refuse_qualifiers(what: &str, qualifiers: [&dyn ToTokens; 3]) -> Result<()> {
    let found = qualifiers.iter().find(|qualifier| !qualifier.to_token_stream().is_empty());
    found.map_or(Ok(()), |qualifier| fail!(qualifier, "a {what} is a plain safe function; remove this"))
}

/// All but the last name.
pub fn owner_of(path: &syn::Path) -> syn::Path {
    syn::Path { segments: path.segments.iter().take(path.segments.len() - 1).cloned().collect(), ..path.clone() }
}
