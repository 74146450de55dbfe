//! `#[derive(Item)]`.

pub mod parts;

use crate::model::{Answer, REST, companion};
use crate::syntax::{as_generated, bare_type, dense_shape_with, element_argument, error, names, text};
use parts::{Content, Part, Parts, allows_lanes};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{Attribute, Data, DeriveInput, Field, Member, Result, Type};

/// Types that people reach for. Any other that is not an item gets the compiler's errors.
pub const CONTAINERS: [&str; 5] = ["Option", "Result", "Vec", "Box", "Complex"];

/// Whether it is spelt as an item that has nothing but `u32`, `i32` and `bool`.
pub fn is_made_of_integers(ty: &Type) -> bool {
    match bare_type(ty) {
        Type::Array(array) => is_made_of_integers(&array.elem),
        Type::Tuple(tuple) => !tuple.elems.is_empty() && tuple.elems.iter().all(is_made_of_integers),
        _ => {
            let entry = element_argument(ty)
                .filter(|_| dense_shape_with(ty, &mut |_| Ok(1)).is_ok_and(|shape| shape.is_some()));
            ["u32", "i32", "bool"].contains(&text(entry.unwrap_or(ty)).as_str())
        }
    }
}

pub fn expand(input: ParseStream) -> Result<TokenStream> {
    let input: DeriveInput = input.parse()?;
    let (Data::Struct(data), name) = (&input.data, &input.ident) else {
        return fail!(&input.ident, "`Item` can only be derived for a struct");
    };
    let Some(element) = input.generics.type_params().next().map(|parameter| &parameter.ident) else {
        return fail!(
            name,
            "an item is rebuilt over vector lanes, so make it generic in its element, as in `{name}<T>`"
        );
    };
    if !allows_lanes(&input.generics, element) {
        return fail!(element, "vector lanes do not meet this parameter's bounds; use at most `Real`");
    }
    let mut runtime = quote!(::smallmatrix);
    for_each_option(&input.attrs, "crate", "`crate = path`", |meta| {
        runtime = meta.value()?.parse::<syn::Path>()?.into_token_stream();
        Ok(())
    })?;
    let parts = data.fields.iter().zip(data.fields.members()).map(|(field, member)| part(field, member, element));
    let parts =
        Parts { input: &input, runtime: &runtime, element, fields: parts.collect::<Result<_>>()?, salt: String::new() };
    if !parts.fields.iter().any(|part| matches!(part.content, Content::Item)) {
        return fail!(name, "an item needs a field with numbers");
    }
    let described = parts.fields.iter().filter(|part| matches!(part.content, Content::Item | Content::Integers));
    let fields = described.map(|part| (text(&part.member), replaced(part.ty.to_token_stream(), element).to_string()));
    let rest = parts
        .fields
        .iter()
        .any(|part| matches!(part.content, Content::Skipped { .. }))
        .then(|| (REST.into(), "()".into()));
    let answer = Answer::Fields(name.to_string(), fields.chain(rest).collect());
    let retract = as_generated(quote!(use #runtime::Retract as _;));
    Ok([parts.implement(), retract, companion(&input.vis, name, &answer)].into_iter().collect())
}

fn for_each_option(
    attributes: &[Attribute],
    name: &str,
    form: &str,
    mut take: impl FnMut(&syn::meta::ParseNestedMeta) -> Result<()>,
) -> Result<()> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("item")).try_for_each(|attribute| {
        attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident(name) { take(&meta) } else { fail!(&meta.path, "expected {form}") }
        })
    })
}

fn part<'a>(field: &'a Field, member: Member, element: &Ident) -> Result<Part<'a>> {
    let mut is_skipped = false;
    for_each_option(&field.attrs, "skip", "`skip`", |_| {
        is_skipped = true;
        Ok(())
    })?;
    let (name, ty, has_element) = (text(&member), text(&field.ty), names(&field.ty).contains(element));
    let problem = match (is_skipped, has_element) {
        (true, false) => return Ok(Part { member, ty: &field.ty, content: Content::Skipped { is_kept: true } }),
        (false, true) if may_be_item(&field.ty, element) => {
            return Ok(Part { member, ty: &field.ty, content: Content::Item });
        }
        (false, false) if is_made_of_integers(&field.ty) => {
            return Ok(Part { member, ty: &field.ty, content: Content::Integers });
        }
        (true, true) => {
            format!("`{name}` is skipped, so its type cannot depend on `{element}`, which becomes a vector")
        }
        (false, false) => format!(
            "`{name}` is `{ty}`, which cannot be spread over lanes; make it generic in `{element}`, use `u32`, `i32` or `bool`, or mark it `#[item(skip)]`"
        ),
        (false, true) => format!(
            "`{name}` is `{ty}`, which has no form for lanes; a field is `{element}`, a matrix, another item, or an array or tuple of those"
        ),
    };
    Err(error(&field.ty, problem))
}

fn may_be_item(ty: &Type, element: &Ident) -> bool {
    match bare_type(ty) {
        Type::Array(array) => may_be_item(&array.elem, element),
        Type::Tuple(tuple) => tuple.elems.iter().all(|part| is_made_of_integers(part) || may_be_item(part, element)),
        Type::Path(path) => {
            let is_container =
                |last: &syn::PathSegment| CONTAINERS.iter().chain(&["PhantomData"]).any(|name| last.ident == name);
            names(ty).contains(element) && !path.path.segments.last().is_some_and(is_container)
        }
        other => matches!(other, Type::Macro(_)),
    }
}

/// The type with `f64` for its element, since a formula needs only its shape.
fn replaced(ty: TokenStream, element: &Ident) -> TokenStream {
    let replace = |token: TokenTree| match token {
        TokenTree::Ident(name) if name == *element => quote!(f64),
        TokenTree::Group(group) => {
            proc_macro2::Group::new(group.delimiter(), replaced(group.stream(), element)).into_token_stream()
        }
        other => other.into(),
    };
    ty.into_iter().map(replace).collect()
}
