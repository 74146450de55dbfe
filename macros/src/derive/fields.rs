//! The struct's fields, and how to build a value from its stored numbers.

use crate::emit::{local, nested};
use crate::graph::Value;
use crate::limits::check_size;
use crate::linear::Layout;
use crate::model::{slot, slot_index};
use crate::syntax::{Attributes, Place, Step, bare_type, dense_shape, error, literal_size, text, without_arguments};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Ident, Member, Result, Type};

pub struct Fields<'a> {
    pub all: Vec<Field<'a>>,
    pub owner: &'a Ident,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub role: Role,
    /// Its own layout, if it is a matrix.
    pub block: Option<Layout>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Built from its entries alone.
    Mapped,
    /// Starts as `Default`; its entries are then assigned.
    Default,
    /// Holds no entries.
    Skip,
}

/// What is left of a place's steps, and the value that goes there.
type Part<'a> = (&'a [Step], &'a TokenStream);

impl Field<'_> {
    /// The field's name, or its type if it has no name, to hang an error on.
    pub fn label(&self) -> TokenStream {
        match &self.member {
            Member::Named(name) => name.to_token_stream(),
            Member::Unnamed(_) => self.ty.to_token_stream(),
        }
    }

    pub fn contains(&self, place: &Place) -> bool {
        place.steps[0] == Step::Member(self.member.clone())
    }
}

impl<'a> Fields<'a> {
    pub fn parse(fields: &'a syn::Fields, owner: &'a Ident) -> Result<Self> {
        let parse = |(field, member): (&'a syn::Field, Member)| {
            parse_attributes(field).map(|(role, block)| Field { member, ty: &field.ty, role, block })
        };
        Ok(Self { all: fields.iter().zip(fields.members()).map(parse).collect::<Result<_>>()?, owner })
    }

    pub fn mapped(&self) -> impl Iterator<Item = &Field<'a>> {
        self.all.iter().filter(|field| field.role != Role::Skip)
    }

    pub fn defaulted_types(&self) -> impl Iterator<Item = &Type> {
        self.all.iter().filter(|field| field.role != Role::Mapped).map(|field| field.ty)
    }

    /// An expression of type `Self` with each value in its place.
    pub fn construct(&self, values: &[(&Place, TokenStream)], runtime: &TokenStream) -> Result<TokenStream> {
        let mut initialisers = Vec::new();
        for field in &self.all {
            let own = values.iter().filter(|(place, _)| field.contains(place));
            let parts: Vec<Part> = own.map(|(place, value)| (&place.steps[1..], value)).collect();
            let (member, ty) = (&field.member, field.ty);
            if let (Some(layout), Some(([Step::Slot(_)], _))) = (&field.block, parts.first()) {
                let value = block_literal(layout, &parts, runtime);
                initialisers.push(quote!(#member: #value));
                continue;
            }
            let literal = if field.role == Role::Mapped { literal(Some(ty), &parts, field)? } else { None };
            let value = literal.unwrap_or_else(|| {
                let name = local("field");
                let assignments = parts.iter().map(|(steps, value)| quote!(#name #(#steps)* = #value;));
                quote!({ let mut #name: #ty = #runtime::__private::Default::default(); #(#assignments)* #name })
            });
            initialisers.push(quote!(#member: #value));
        }
        Ok(quote!(Self { #(#initialisers),* }))
    }
}

fn parse_attributes(field: &syn::Field) -> Result<(Role, Option<Layout>)> {
    let (mut role, mut repeated) = (Role::Mapped, None::<Attributes>);
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("matrix")) {
        attribute.parse_nested_meta(|meta| {
            role = match text(&meta.path).as_str() {
                "skip" | "default" if role != Role::Mapped => {
                    return fail!(&meta.path, "a field takes one of `skip` and `default`, once; remove this");
                }
                "skip" => Role::Skip,
                "default" => Role::Default,
                "rows" | "columns" | "symmetric" | "triangular" | "diagonal" | "layout" => {
                    return repeated.get_or_insert_default().parse_one(&meta);
                }
                unknown => {
                    let known = "`skip`, `default`, or the layout of a field that is a derived struct";
                    return fail!(&meta.path, "unknown field attribute `{unknown}`; expected {known}");
                }
            };
            Ok(())
        })?;
    }
    let dense = dense_shape(&field.ty)
        .ok()
        .flatten()
        .filter(|&(rows, columns)| check_size(rows, columns, field.span()).is_ok());
    let block = match repeated {
        Some(attributes) => Some(attributes.to_layout(None, field.ty.span(), &|_| None)?.0),
        None => dense.map(|(rows, columns)| Layout::dense(rows, columns, false)),
    };
    Ok((role, block))
}

/// A field that is a matrix, from its stored numbers in order.
fn block_literal(layout: &Layout, parts: &[Part], runtime: &TokenStream) -> TokenStream {
    let (grid, element) = (layout.fill(slot), quote!(#runtime::Element));
    let entry = |value: Value| {
        let constant = || if value == Value::ZERO { quote!(#element::ZERO) } else { quote!(#element::ONE) };
        let magnitude = slot_index(value).map_or_else(constant, |k| parts[k].1.clone());
        if value.negated { quote!(#element::negate(#magnitude)) } else { magnitude }
    };
    let rows = nested(&grid, entry);
    quote!(#runtime::SmallMatrix::from_matrix(#runtime::Matrix::new(#rows)))
}

/// The type of one part of `ty`, where the tokens show it.
pub fn part_type<'a>(ty: &'a Type, step: &Step) -> Option<&'a Type> {
    match (bare_type(ty), step) {
        (Type::Array(array), Step::Index(_)) => Some(&array.elem),
        (Type::Tuple(tuple), Step::Member(Member::Unnamed(index))) => tuple.elems.iter().nth(index.index as usize),
        _ => None,
    }
}

/// The different steps that the parts start with, and the last index among them.
pub fn first_steps<'a, V>(parts: &[(&'a [Step], V)]) -> (Vec<&'a Step>, Option<usize>) {
    let mut steps: Vec<&Step> = Vec::new();
    for step in parts.iter().filter_map(|(path, _)| path.first()) {
        steps.extend((!steps.contains(&step)).then_some(step));
    }
    let last = steps.iter().filter_map(|step| if let Step::Index(index) = step { Some(*index) } else { None }).max();
    (steps, last)
}

/// The parts that start with this step, without it.
pub fn below<'a, V: Copy>(parts: &[(&'a [Step], V)], step: &Step) -> Vec<(&'a [Step], V)> {
    parts.iter().filter_map(|&(path, value)| Some((path.strip_prefix(std::slice::from_ref(step))?, value))).collect()
}

/// Array, tuple and struct literals, or `None` if that needs the name of a type that we cannot see.
fn literal(ty: Option<&Type>, parts: &[Part], field: &Field) -> Result<Option<TokenStream>> {
    if let Some((_, value)) = parts.iter().find(|(path, _)| path.is_empty()) {
        let message = "ambiguous layout: it names both this field and a part of it";
        return if parts.len() == 1 { Ok(Some(value.to_token_stream())) } else { Err(error(field.label(), message)) };
    }
    let (steps, last_index) = first_steps(parts);
    let inner = |step: &Step| {
        let (below, name) = (below(parts, step), text(step));
        if below.is_empty() {
            let advice = "map it, or mark the field `#[matrix(default)]`";
            return fail!(field.label(), "`{name}` of this field is not in the layout; {advice}");
        }
        literal(ty.and_then(|ty| part_type(ty, step)), &below, field)
    };
    let all =
        |steps: &mut dyn Iterator<Item = Step>| steps.map(|step| inner(&step)).collect::<Result<Option<Vec<_>>>>();
    Ok(match (ty.map(bare_type), last_index) {
        (Some(Type::Array(array)), Some(last)) => {
            let length = literal_size(&array.len).unwrap_or(last + 1);
            if last >= length {
                return fail!(&array.len, "the layout uses index {last}, but this array has length {length}");
            }
            all(&mut (0..length).map(Step::Index))?.map(|items| quote!([#(#items),*]))
        }
        (Some(Type::Tuple(tuple)), None) => {
            all(&mut (0..tuple.elems.len()).map(|index| Step::Member(index.into())))?.map(|items| quote!((#(#items,)*)))
        }
        (Some(Type::Path(ty)), None) if ty.qself.is_none() => {
            let members =
                steps.iter().filter_map(|step| if let Step::Member(member) = step { Some(member) } else { None });
            let name = without_arguments(&ty.path);
            all(&mut steps.iter().copied().cloned())?.map(|items| quote!(#name { #(#members: #items),* }))
        }
        _ => None,
    })
}
