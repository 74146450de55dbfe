//! The `Item` impl, which lets a kernel rebuild the struct over vector lanes.

use super::Derived;
use super::fields::{Field, Role};
use crate::algebra::{Writer, stable_hash};
use crate::emit::local;
use crate::syntax::{Step, bare_type, names, text};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericParam, Ident, Member, Type, TypeParamBound, WherePredicate};

/// Bounds that every type of lanes meets.
const LANE_TRAITS: [&str; 9] =
    ["Copy", "Clone", "Sized", "Debug", "Element", "Commutative", "Field", "RealOrComplex", "Real"];

impl Derived<'_> {
    pub(super) fn item(&self) -> TokenStream {
        let Some(element) = self.replaceable_element() else { return quote!() };
        let (runtime, name, ty, lanes) = (&self.runtime, &self.input.ident, &self.ty, local("Lanes"));
        let arguments = self.input.generics.params.iter().map(|parameter| match parameter {
            GenericParam::Type(parameter) if parameter.ident == *element => lanes.to_token_stream(),
            GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
            GenericParam::Const(parameter) => parameter.ident.to_token_stream(),
            GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
        });
        let (transposition, fingerprint) = (self.transposition(element), self.fingerprint());
        let mut bounds = quote!(#element: #runtime::Real,);
        bounds.extend(
            self.input
                .generics
                .type_params()
                .map(|parameter| &parameter.ident)
                .map(|other| quote!(#other: #runtime::__private::Copy,)),
        );
        self.implement(
            quote!(),
            quote!(#runtime::batch::Item for #ty),
            bounds,
            quote! {
                type Number = #element;
                type With<#lanes: #runtime::Real> = #name<#(#arguments),*>;
                const FINGERPRINT: #runtime::__private::Fingerprint = #fingerprint;
                #transposition
            },
        )
    }

    fn fingerprint(&self) -> TokenStream {
        let (runtime, fields) = (&self.runtime, &self.fields.all);
        let private = quote!(#runtime::__private);
        let spellings: String = fields.iter().map(|Field { member, ty, .. }| text(quote!(#member: #ty,))).collect();
        let mut layout = Writer::default();
        self.layout.write(&mut layout);
        let hash = stable_hash(&format!("{spellings} {}", layout.0));
        let parts = fields.iter().map(|field @ Field { member, ty, .. }| {
            let add_size = if spells_a_pointer(ty.to_token_stream()) { quote!(and_pointer) } else { quote!(and) };
            let inner = self.struct_of_numbers(field).into_iter().flat_map(|(_, inner)| inner);
            let block = self.is_block(field).then(|| quote!(.and_part(<#ty as #runtime::batch::Item>::FINGERPRINT)));
            quote! {
                .and(#private::offset_of!(Self, #member)).#add_size(#private::size_of::<#ty>()) #block
                #(.and(#private::offset_of!(Self, #member.#inner)))*
            }
        });
        quote!(#private::Fingerprint::new(#hash) #(#parts)*)
    }

    /// The type parameter that is the element, if lanes can take its place.
    fn replaceable_element(&self) -> Option<&Ident> {
        let generics = &self.input.generics;
        let element = generics.type_params().find(|parameter| parameter.ident == text(&self.storage.element))?;
        let lanes_meet = |bound: &TypeParamBound| match bound {
            TypeParamBound::Trait(bound) => {
                bound.path.segments.last().is_some_and(|last| LANE_TRAITS.contains(&text(last).as_str()))
            }
            _ => false,
        };
        let allows_lanes = |predicate: &WherePredicate| match predicate {
            WherePredicate::Type(predicate) if element.ident == text(&predicate.bounded_ty) => {
                predicate.bounds.iter().all(lanes_meet)
            }
            _ => !names(predicate).contains(&element.ident),
        };
        let mut others = generics.type_params().flat_map(|parameter| names(&parameter.bounds));
        let mut predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        (element.bounds.iter().all(lanes_meet)
            && predicates.all(allows_lanes)
            && !others.any(|name| name == element.ident))
        .then_some(&element.ident)
    }

    /// `None` if a field holds more than numbers; the struct then goes through a kernel one at a time.
    fn transposition(&self, element: &Ident) -> Option<TokenStream> {
        let (runtime, name) = (&self.runtime, &self.input.ident);
        let [lanes, words, at, value] = ["Lanes", "words", "at", "value"].map(local);
        let (mut counts, mut initialisers, mut stores, mut flat) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for field in &self.fields.all {
            let mut visit = |ty: &dyn ToTokens, path: TokenStream| {
                let item = quote!(<#ty as #runtime::batch::Item>);
                let offset = quote!(#at + #runtime::__private::offset_of!(Self, #path));
                flat.push(quote!(#runtime::__private::is_flat::<#ty>()));
                counts.push(quote!(#item::WORDS));
                stores.push(quote!(#item::to_words::<#lanes>(#value.#path, #words, #offset);));
                quote!(#item::from_words::<#lanes>(#words, #offset))
            };
            let member = &field.member;
            let built = if field.role == Role::Mapped && (holds_only(field.ty, element) || self.is_block(field)) {
                visit(field.ty, quote!(#member))
            } else {
                let (constructor, inner) = self.struct_of_numbers(field)?;
                let values: Vec<TokenStream> =
                    inner.iter().map(|inner| visit(element, quote!(#member.#inner))).collect();
                quote!(#constructor { #(#inner: #values),* })
            };
            initialisers.push(quote!(#member: #built));
        }
        Some(quote! {
            const WORDS: #runtime::__private::usize = #(#counts)+*;
            // Sound because `from_words` compiles only if its literal fills every field, and each is flat.
            const ONLY_NUMBERS: #runtime::__private::OnlyNumbers<Self> =
                unsafe { #runtime::__private::OnlyNumbers::when(true #(&& #flat)*) };
            #[inline(always)]
            fn from_words<#lanes: #runtime::Real>(#words: &[#lanes], #at: #runtime::__private::usize) -> Self::With<#lanes> {
                #name { #(#initialisers),* }
            }
            #[inline(always)]
            fn to_words<#lanes: #runtime::Real>(#value: Self::With<#lanes>, #words: &mut [#lanes], #at: #runtime::__private::usize) {
                #(#stores)*
            }
        })
    }

    fn is_block(&self, field: &Field) -> bool {
        self.blocks_in_use().any(|(block, _)| block.member == field.member)
    }

    /// The name and members of a field like `Vec2<T>`, all of whose members are entries.
    fn struct_of_numbers(&self, field: &Field) -> Option<(syn::Path, Vec<&Member>)> {
        let (Type::Path(ty), Role::Mapped) = (bare_type(field.ty), field.role) else { return None };
        let places = self.storage.places.iter().filter(|place| field.contains(place));
        let members =
            places.map(|place| if let [_, Step::Member(member)] = &place.steps[..] { Some(member) } else { None });
        Some((crate::syntax::without_arguments(&ty.path), members.collect::<Option<_>>()?))
    }
}

fn holds_only(ty: &Type, element: &Ident) -> bool {
    match bare_type(ty) {
        Type::Array(array) => holds_only(&array.elem, element),
        other => *element == text(other),
    }
}

/// Catches the plain cases on the host. The GPU's compiler finds those behind a name.
fn spells_a_pointer(ty: TokenStream) -> bool {
    let mut in_type = ty.into_iter().take_while(|token| token.to_string() != ";" && token.to_string() != "PhantomData");
    in_type.any(|token| match token {
        TokenTree::Group(group) => group.delimiter() != Delimiter::Brace && spells_a_pointer(group.stream()),
        other => ["&", "*", "fn", "NonNull"].contains(&other.to_string().as_str()),
    })
}
