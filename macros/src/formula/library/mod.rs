//! The geometry types and the larger constructors, which are themselves formulas, in `definitions.formula`.
//! The runtime's methods of the same names expand from these, so there is one definition.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::HashMap;
use std::rc::Rc;
use syn::ImplItemFn;

const SOURCE: &str = include_str!("definitions.formula");

/// Only what a formula calls is parsed.
#[derive(Default)]
pub struct Library {
    /// Whether the evaluator is in one of these definitions.
    pub is_inside: bool,
    parsed: HashMap<String, Option<Rc<ImplItemFn>>>,
    source: Vec<TokenTree>,
}

/// The items in a list of tokens, each of which ends in braces.
fn items(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    tokens.split_inclusive(|token| matches!(token, TokenTree::Group(body) if body.delimiter() == Delimiter::Brace))
}

fn is_named(item: &[TokenTree], name: &str) -> bool {
    item.iter().take(3).any(|token| matches!(token, TokenTree::Ident(word) if word == name))
}

impl Library {
    /// A function of `owner`, which is empty for a free one.
    pub fn find(&mut self, owner: &str, name: &str) -> Option<Rc<ImplItemFn>> {
        if self.source.is_empty() {
            self.source = SOURCE.parse::<TokenStream>().ok()?.into_iter().collect();
        }
        let parse = || {
            let block =
                items(&self.source).find(|item| is_named(item, if owner.is_empty() { "Free" } else { owner }))?;
            let Some(TokenTree::Group(body)) = block.last() else { return None };
            let functions = Vec::from_iter(body.stream());
            let function = items(&functions).find(|item| is_named(item, name))?;
            syn::parse2(function.iter().cloned().collect()).ok().map(Rc::new)
        };
        self.parsed.entry(format!("{owner}::{name}")).or_insert_with(parse).clone()
    }
}

#[test]
fn every_definition_is_rust_and_is_found() {
    for item in syn::parse_file(SOURCE).unwrap().items {
        let syn::Item::Impl(block) = item else { panic!("only `impl` blocks are searched") };
        for item in block.items {
            let syn::ImplItem::Fn(function) = item else { panic!("only functions are searched") };
            let found = Library::default().find(&crate::syntax::text(&block.self_ty), &function.sig.ident.to_string());
            assert_eq!(crate::syntax::text(&*found.unwrap()), crate::syntax::text(&function));
        }
    }
}
