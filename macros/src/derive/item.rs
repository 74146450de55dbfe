//! Which fields of a derived matrix a kernel can put into lanes.

use super::Derived;
use super::fields::{Field, Role};
use crate::graph::Words;
use crate::item::parts::{Content, Part, Parts, allows_lanes};
use crate::syntax::{Step, bare_type, names, text, without_arguments};
use proc_macro2::TokenStream;
use syn::{Ident, Type};

impl Derived<'_> {
    pub(super) fn item(&self) -> Option<TokenStream> {
        let generics = &self.input.generics;
        let element = &generics.type_params().find(|parameter| parameter.ident == text(&self.storage.element))?.ident;
        let part = |field| Part { content: self.content(field, element), member: field.member.clone(), ty: field.ty };
        let (fields, salt) = (self.fields.all.iter().map(part).collect(), self.layout.to_words());
        let parts = Parts { input: self.input, runtime: &self.runtime, element, fields, salt };
        allows_lanes(generics, element).then(|| parts.implement())
    }

    fn content(&self, field: &Field, element: &Ident) -> Content<'_> {
        let is_block = self.blocks_in_use().any(|(block, _)| block.member == field.member);
        let places = self.storage.places.iter().filter(|place| field.contains(place));
        let members =
            places.map(|place| if let [_, Step::Member(member)] = &place.steps[..] { Some(member) } else { None });
        match (field.role, bare_type(field.ty)) {
            (Role::Skip, ty) if !names(ty).contains(element) => Content::Skipped { is_kept: false },
            (Role::Mapped, ty) if is_block || holds_only(ty, element) => Content::Item,
            (Role::Mapped, Type::Path(ty)) if let Some(members) = members.collect() => {
                Content::Numbers(without_arguments(&ty.path), members)
            }
            _ => Content::Opaque,
        }
    }
}

fn holds_only(ty: &Type, element: &Ident) -> bool {
    match bare_type(ty) {
        Type::Array(array) => holds_only(&array.elem, element),
        other => *element == text(other),
    }
}
