//! The hidden macro that tells formulas what a derived struct or a formula function is.
//!
//! A macro sees tokens, not types. This one has the item's own name, so every `use` that
//! imports the item imports it too.

use crate::algebra::{Reader, Recording, Writer, stable_hash};
use crate::term::{Structure, Term};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use syn::Visibility;

/// What a companion says.
pub enum Answer {
    /// The name has no companion.
    Nothing,
    /// It has an error, which has been reported.
    Broken,
    Struct(Rc<Structure>),
    Geometry(Term),
    /// A type alias: its element as spelt, or `_`, and what it stands for.
    Alias(String, Term),
    /// A struct that derives `Item`: its name, and the name and the type of each field that has numbers.
    Fields(String, Vec<(String, String)>),
    /// A constant is a function without parameters.
    Function(Callee),
}

/// A formula function, evaluated. Nothing that it names has to be in scope at a call.
pub struct Callee {
    /// As spelt, or `T` for a type parameter, or `_` if it is not known.
    pub element: String,
    pub is_field: bool,
    /// The recording's inputs are their numbers, in order.
    pub parameters: Vec<Term>,
    pub result: Term,
    pub recording: Recording,
    /// Tells it from another item of the same name.
    pub identity: u64,
    /// For a constant, the way to each of its numbers in Rust.
    pub places: Option<Vec<String>>,
}

impl Answer {
    pub fn encode(&self) -> String {
        let mut writer = Writer::default();
        match self {
            Self::Nothing => {}
            Self::Broken => writer.word("broken"),
            Self::Geometry(term) => writer.word(term.record_name().unwrap_or_default()),
            Self::Alias(element, term) => {
                writer.word(format_args!("alias {}", element.replace(' ', "")));
                term.write(&mut writer);
            }
            Self::Fields(name, fields) => {
                writer.word(format_args!("fields {name}"));
                writer.list(fields, |writer, (name, ty)| {
                    writer.word(format_args!("{name} {}", ty.replace(char::is_whitespace, "")))
                });
            }
            Self::Struct(structure) => {
                writer.word("struct");
                structure.write(&mut writer);
            }
            Self::Function(Callee { element, is_field, parameters, result, recording, identity, places }) => {
                writer.word(format_args!("function {} {is_field}", element.replace(' ', "")));
                writer.list(parameters, |writer, parameter| parameter.write(writer));
                result.write(&mut writer);
                recording.write(&mut writer);
                writer.word(format_args!("{identity} {}", places.is_some()));
                writer
                    .list(places.as_deref().unwrap_or_default(), |writer, place| writer.word(format_args!("_{place}")));
            }
        }
        writer.0
    }

    pub fn decode(text: &str) -> Self {
        let read = |reader: &mut Reader| {
            Some(match reader.word()? {
                "broken" => Self::Broken,
                "alias" => Self::Alias(reader.parse()?, Term::read(reader)?),
                "fields" => {
                    Self::Fields(reader.parse()?, reader.list(|reader| Some((reader.parse()?, reader.parse()?)))?)
                }
                "struct" => Self::Struct(Rc::new(Structure::read(reader)?)),
                "function" => Self::Function(Callee {
                    element: reader.parse()?,
                    is_field: reader.parse()?,
                    parameters: reader.list(Term::read)?,
                    result: Term::read(reader)?,
                    recording: Recording::read(reader)?,
                    identity: reader.parse()?,
                    places: reader
                        .parse::<bool>()?
                        .then_some(reader.list(|reader| Some(reader.word()?.get(1..)?.into()))?),
                }),
                name => Self::Geometry(Term::geometry(name)?),
            })
        };
        read(&mut Reader::new(text)).unwrap_or(Self::Nothing)
    }
}

/// A number that no other expansion in the crate has, even that of an equal item.
pub fn unique_number(item: &Ident) -> u64 {
    static SO_FAR: AtomicUsize = AtomicUsize::new(0);
    let package = std::env::var("CARGO_CRATE_NAME").unwrap_or_default();
    stable_hash(&format!("{package} {item} {:?} {}", item.span(), SO_FAR.fetch_add(1, Ordering::Relaxed)))
}

pub fn unique_name(purpose: &str, item: &Ident) -> Ident {
    format_ident!("__smallmatrix_{purpose}_{}_{:x}", item, unique_number(item), span = Span::call_site())
}

pub fn companion(visibility: &Visibility, name: &Ident, answer: &Answer) -> TokenStream {
    // Exported macros share the crate's root.
    let (unique, answer, mut name) = (unique_name("companion", name), answer.encode(), name.clone());
    // Lints pass over a name that is located in a macro.
    name.set_span(Span::call_site());
    let export =
        matches!(visibility, Visibility::Public(_)).then(|| quote!(#[allow(non_local_definitions)] #[macro_export]));
    let visibility = quote!(#visibility).into_iter().map(|mut token| {
        token.set_span(Span::call_site());
        token
    });
    quote! {
        #[doc(hidden)]
        #export
        macro_rules! #unique {
            ([$($resume:tt)*] $($rest:tt)*) => { $($resume)*! { #answer $($rest)* } };
        }
        #[doc(hidden)]
        #(#visibility)* use #unique as #name;
    }
}
