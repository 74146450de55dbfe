//! The `Item` impl, which lets a kernel rebuild a struct over vector lanes. Both derives write it.

use crate::emit::local;
use crate::graph::stable_hash;
use crate::syntax::{names, text};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, GenericParam, Generics, Ident, Member, Path, Type, TypeParamBound, WherePredicate};

/// Bounds that every type of lanes meets.
const LANE_TRAITS: [&str; 9] =
    ["Copy", "Clone", "Sized", "Debug", "Element", "Commutative", "Field", "RealOrComplex", "Real"];

pub struct Parts<'a> {
    pub input: &'a DeriveInput,
    pub runtime: &'a TokenStream,
    pub element: &'a Ident,
    pub fields: Vec<Part<'a>>,
    /// Whatever else says what the numbers mean.
    pub salt: String,
}

pub struct Part<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Item,
    /// An item without real numbers.
    Integers,
    /// A struct like `Vec2<T>` with these members, all of them numbers.
    Numbers(Path, Vec<&'a Member>),
    /// `is_kept` if `update` leaves it as it was.
    Skipped {
        is_kept: bool,
    },
    /// The struct then goes through a kernel one at a time.
    Opaque,
}

/// Whether lanes can take the place of this type parameter.
pub fn allows_lanes(generics: &Generics, element: &Ident) -> bool {
    let lanes_meet = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => {
            bound.path.segments.last().is_some_and(|last| LANE_TRAITS.contains(&text(last).as_str()))
        }
        _ => false,
    };
    let is_met = |predicate: &WherePredicate| match predicate {
        WherePredicate::Type(predicate) if *element == text(&predicate.bounded_ty) => {
            predicate.bounds.iter().all(lanes_meet)
        }
        _ => !names(predicate).contains(element),
    };
    let are_bounds_met = |parameter: &syn::TypeParam| {
        (parameter.ident != *element || parameter.bounds.iter().all(lanes_meet))
            && !names(&parameter.bounds).contains(element)
    };
    generics.type_params().all(are_bounds_met)
        && generics.where_clause.iter().flat_map(|clause| &clause.predicates).all(is_met)
}

impl Parts<'_> {
    pub fn implement(&self) -> TokenStream {
        let Self { input: DeriveInput { ident: name, generics, .. }, runtime, element, .. } = self;
        let ((parameters, own, _), lanes) = (generics.split_for_impl(), local("Lanes"));
        let arguments = generics.params.iter().map(|parameter| match parameter {
            GenericParam::Type(parameter) if parameter.ident == **element => lanes.to_token_stream(),
            GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
            GenericParam::Const(parameter) => parameter.ident.to_token_stream(),
            GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
        });
        let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let others = generics.type_params().map(|parameter| &parameter.ident);
        let is_known = self.fields.iter().all(|part| !matches!(part.content, Content::Opaque));
        let (fingerprint, conversions) = (self.fingerprint(), is_known.then(|| self.conversions()));
        quote! {
            impl #parameters #runtime::batch::Item for #name #own
            where #(#predicates,)* #element: #runtime::Real, #(#others: #runtime::__private::Copy,)*
            {
                type Number = #element;
                type With<#lanes: #runtime::Real> = #name<#(#arguments),*>;
                const FINGERPRINT: #runtime::__private::Fingerprint = #fingerprint;
                #conversions
            }
        }
    }

    fn as_item(&self, ty: &dyn ToTokens) -> TokenStream {
        let runtime = self.runtime;
        quote_spanned!(Span::call_site().located_at(ty.span())=> <#ty as #runtime::batch::Item>)
    }

    /// Each item among the fields, as `<Type as Item>`, and the way to it.
    fn items(&self) -> Vec<(TokenStream, TokenStream)> {
        let of_part = |Part { member, ty, content }: &Part| match content {
            Content::Item => vec![(self.as_item(ty), quote!(#member))],
            Content::Numbers(_, inner) => {
                inner.iter().map(|inner| (self.as_item(self.element), quote!(#member.#inner))).collect()
            }
            _ => Vec::new(),
        };
        self.fields.iter().flat_map(of_part).collect()
    }

    /// A struct literal. `item` is given what [`Self::items`] has, and `skipped` a member.
    fn literal(
        &self,
        item: impl Fn(TokenStream, TokenStream) -> TokenStream,
        skipped: impl Fn(&Member, &Content) -> TokenStream,
    ) -> TokenStream {
        let values = self.fields.iter().map(|Part { member, ty, content }| match content {
            Content::Item => item(self.as_item(ty), quote!(#member)),
            Content::Numbers(constructor, inner) => {
                let values = inner.iter().map(|inner| item(self.as_item(self.element), quote!(#member.#inner)));
                quote!(#constructor { #(#inner: #values),* })
            }
            _ => skipped(member, content),
        });
        let (name, members) = (&self.input.ident, self.fields.iter().map(|part| &part.member));
        quote!(#name { #(#members: #values),* })
    }

    fn conversions(&self) -> TokenStream {
        let (runtime, element, private) = (self.runtime, self.element, self.private());
        let [lanes, value, at, visit, old] = ["Lanes", "value", "at", "visit", "old"].map(local);
        let (items, paths): (Vec<_>, Vec<_>) = self.items().into_iter().unzip();
        let skipped = self.fields.iter().filter_map(|part| match part.content {
            Content::Skipped { is_kept } => Some(is_kept),
            _ => None,
        });
        let kept: Vec<bool> = skipped.collect();
        let (has_skipped, keeps) = (!kept.is_empty(), kept.contains(&true));
        let outline = (!has_skipped).then(|| self.outline());
        let lifted = self.literal(
            |item, path| quote!(#item::lift(#value.#path, #at + #private::offset_of!(Self, #path), #visit)),
            |member, _| quote!(#value.#member),
        );
        let rebuilt = self.literal(
            |item, path| quote!(#item::rebuild(#value.map(|#old| #old.#path), #visit)),
            |member, content| match content {
                Content::Integers => {
                    quote!(#runtime::batch::Item::rebuild(#value.map(|#old| #old.#member), &mut |_, ()| 0.0))
                }
                _ => quote!(#value.expect("a skipped field needs a template").#member),
            },
        );
        let moved = if self.fields.iter().any(|part| matches!(part.content, Content::Item)) {
            let literal = self.literal(
                |_, path| quote!(#private::step_part(#value.#path, &mut #at)),
                |member, _| quote!(#value.#member),
            );
            quote! {
                const TANGENT: #private::usize = 0 #(+ #items::TANGENT)*;
                #[inline(always)]
                fn stepped(#value: Self, mut #at: &[#element]) -> Self { #literal }
            }
        } else {
            quote! {
                #[inline(always)]
                fn stepped(#value: Self, #at: &[#element]) -> Self { #private::added(#value, #at) }
            }
        };
        let own = || self.fields.iter().filter(|part| matches!(part.content, Content::Item | Content::Integers));
        let (types, members, counts) =
            (own().map(|part| part.ty), own().map(|part| &part.member), own().map(|part| self.as_item(part.ty)));
        let (counts, copy) = (Vec::from_iter(counts), local("copy"));
        // A derived matrix has nothing but real numbers.
        let integers = self.salt.is_empty().then(|| quote! {
            const INTEGERS: #private::usize = 0 #(+ #counts::INTEGERS)*;
            #[inline(always)]
            fn integers(#value: Self, #visit: &mut impl #private::ops::FnMut(#private::u32) -> #private::u32) -> Self {
                let mut #copy = #value;
                #(#copy.#members = #counts::integers(#value.#members, #visit);)*
                #copy
            }
        });
        quote! {
            // Sound because `lift` compiles only if its literal fills every field, and each has only numbers.
            const ONLY_NUMBERS: #private::OnlyNumbers<Self> =
                unsafe { #private::OnlyNumbers::when(!#has_skipped #(&& #private::has_only_numbers::<#types>())*) };
            const WORDS: #private::usize = 0 #(+ #items::WORDS)*;
            const HAS_LANES: #private::bool = true #(&& #items::HAS_LANES)*;
            const HAS_SKIPPED: #private::bool = #has_skipped #(|| #items::HAS_SKIPPED)*;
            const KEEPS_SKIPPED: #private::bool = #keeps #(|| #items::KEEPS_SKIPPED)*;
            #[inline(always)]
            fn lift<#lanes: #runtime::Real>(#value: Self, #at: #private::usize, #visit: &mut impl #private::ops::FnMut(#private::usize, #element) -> #lanes) -> Self::With<#lanes> {
                #lifted
            }
            #[inline(always)]
            fn lower<#lanes: #runtime::Real>(#value: Self::With<#lanes>, #at: #private::usize, #visit: &mut impl #private::ops::FnMut(#private::usize, #lanes)) {
                #(#items::lower::<#lanes>(#value.#paths, #at + #private::offset_of!(Self, #paths), #visit);)*
            }
            #[inline(always)]
            fn rebuild(#value: #private::Option<Self>, #visit: &mut impl #private::ops::FnMut(#private::usize, ()) -> #element) -> Self {
                #rebuilt
            }
            #moved
            #integers
            #outline
        }
    }

    fn outline(&self) -> TokenStream {
        let (private, name) = (self.private(), self.input.ident.to_string());
        let field = |name: String, path: TokenStream, ty: &dyn ToTokens| {
            let item = self.as_item(ty);
            quote!((#name, #private::offset_of!(Self, #path), #item::OUTLINE))
        };
        let fields =
            self.fields.iter().flat_map(|Part { member, ty, content }| match content {
                Content::Numbers(_, inner) => Vec::from_iter(inner.iter().map(|inner| {
                    field(format!("{}_{}", text(member), text(inner)), quote!(#member.#inner), self.element)
                })),
                _ => vec![field(text(member), quote!(#member), ty)],
            });
        quote!(const OUTLINE: #private::Outline = #private::Outline::Record { name: #name, fields: &[#(#fields),*] };)
    }

    fn fingerprint(&self) -> TokenStream {
        let (private, fields) = (self.private(), &self.fields);
        let spellings: String = fields.iter().map(|Part { member, ty, .. }| text(quote!(#member: #ty,))).collect();
        let hash = stable_hash(&format!("{spellings} {}", self.salt));
        let own = fields.iter().map(|Part { member, ty, .. }| {
            let add_size = if spells_a_pointer(ty.to_token_stream()) { quote!(and_pointer) } else { quote!(and) };
            quote!(.and(#private::offset_of!(Self, #member)).#add_size(#private::size_of::<#ty>()))
        });
        let inner = self
            .items()
            .into_iter()
            .map(|(item, path)| quote!(.and(#private::offset_of!(Self, #path)).and_part(#item::FINGERPRINT)));
        quote!(#private::Fingerprint::new(#hash) #(#own)* #(#inner)*)
    }

    fn private(&self) -> TokenStream {
        let runtime = self.runtime;
        quote!(#runtime::__private)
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
