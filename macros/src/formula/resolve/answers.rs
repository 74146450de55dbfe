//! What the companion macros have said so far.

use crate::limits::MAX_COMPANIONS;
use crate::model::Answer;
use crate::syntax::{error, text};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::cell::Cell;
use syn::parse::{Parse, ParseStream};
use syn::{LitStr, Path, Result};

/// Each path and its answer, as they travel from one expansion to the next.
#[derive(Default)]
pub struct Heard(Vec<[LitStr; 2]>);

impl Heard {
    pub fn first_missing(&self, wanted: Vec<Path>) -> Option<Path> {
        let known: Vec<String> = self.0.iter().map(|[path, _]| path.value()).collect();
        wanted.into_iter().find(|path| !known.contains(&text(path)))
    }

    /// The tokens that parse as `Self` once the companion of `path` has put its answer before them.
    pub fn asking(&self, path: &Path) -> Result<TokenStream> {
        if self.0.len() == MAX_COMPANIONS {
            let message =
                format!("a formula may name at most {MAX_COMPANIONS} derived types and functions; split it in two");
            return Err(error(path, message));
        }
        let (earlier, path) = (self.0.iter().flatten(), LitStr::new(&text(path), Span::call_site()));
        Ok(quote!(#path [#(#earlier)*]))
    }
}

impl Parse for Heard {
    fn parse(input: ParseStream) -> Result<Self> {
        let (answer, path, earlier) = (input.parse()?, input.parse()?, input.parse::<proc_macro2::Group>()?);
        let literals: Vec<LitStr> =
            earlier.stream().into_iter().map(|token| syn::parse2(token.into())).collect::<Result<_>>()?;
        Ok(Self(literals.as_chunks().0.iter().cloned().chain([[path, answer]]).collect()))
    }
}

#[derive(Default)]
pub struct Answers {
    known: Vec<(String, Answer)>,
    /// The path that stopped an evaluation, which starts again once that has been asked about.
    pub missing: Cell<Option<Path>>,
}

impl Answers {
    pub fn decode(heard: &Heard) -> Self {
        let known = heard.0.iter().map(|[path, answer]| (path.value(), Answer::decode(&answer.value()))).collect();
        Self { known, missing: Cell::new(None) }
    }

    pub fn known(&self, path: &Path) -> Option<&Answer> {
        let path = text(path);
        self.known.iter().find(|(known, _)| *known == path).map(|(_, answer)| answer)
    }

    pub fn ask(&self, path: &Path) -> Result<&Answer> {
        self.known(path).ok_or_else(|| {
            self.missing.set(Some(path.clone()));
            error(path, "this has not been asked about yet")
        })
    }

    pub fn has_broken(&self) -> bool {
        self.known.iter().any(|(_, answer)| matches!(answer, Answer::Broken))
    }

    /// The path under which a derived struct was asked about.
    pub fn path_of(&self, name: &str) -> Option<Path> {
        let is_it = |answer: &Answer| match answer {
            Answer::Struct(structure) => structure.name == name,
            Answer::Fields(own, _) => own == name,
            _ => false,
        };
        self.known.iter().find(|(_, answer)| is_it(answer)).and_then(|(path, _)| syn::parse_str(path).ok())
    }
}
