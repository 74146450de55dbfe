//! What a kernel's body could read of an item's skipped fields, as far as its tokens show.

use crate::formula::is_known_method;
use crate::syntax::visit_calls;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ItemFn;

/// Our own methods that formulas do not have.
const METHODS: [&str; 9] =
    ["less", "less_equal", "greater", "greater_equal", "equal", "product", "try_inverse_masked", "to_array", "into"];
const OWNERS: [&str; 8] = ["Matrix", "Vector", "RowVector", "Quaternion", "SmallMatrix", "Real", "math", "functional"];

#[derive(Default)]
pub struct Reads {
    /// Every word that could be a field, apart from one that is only copied, as in `id: item.id`.
    pub names: Vec<String>,
    /// Whether it calls code that could read any field.
    pub calls_out: bool,
}

impl Reads {
    pub fn of(function: &ItemFn, element: &Ident) -> Self {
        let (mut reads, ItemFn { attrs, sig, block, .. }) = (Self::default(), function);
        if attrs.iter().any(|attribute| attribute.path().segments.last().is_some_and(|last| last.ident == "formula")) {
            return reads;
        }
        let patterns = sig
            .inputs
            .iter()
            .filter_map(|input| if let syn::FnArg::Typed(typed) = input { Some(&typed.pat) } else { None });
        reads.collect(quote!(#(#patterns)* #block));
        reads.names.sort();
        reads.names.dedup();
        visit_calls(block.to_token_stream(), &mut |is_method, path, _| {
            let name = path[0].to_string();
            let is_ours = match path {
                _ if is_method => is_known_method(&name) || METHODS.contains(&name.as_str()),
                // A keyword. A tuple struct's pattern could bind a skipped field, so that counts as a call.
                [_] => syn::parse_str::<Ident>(&name).is_err(),
                [.., owner, last] => {
                    owner == element
                        || last == "from_matrix"
                        || OWNERS.iter().any(|ours| owner.to_string().starts_with(ours))
                }
                [] => true,
            };
            reads.calls_out |= !is_ours;
        });
        reads
    }

    fn collect(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let words: Vec<String> = tokens
            .iter()
            .map(|token| if let TokenTree::Group(_) = token { "()".into() } else { token.to_string() })
            .collect();
        let word = |k: usize| words.get(k).map_or(",", String::as_str);
        let mut k = 0;
        while let Some(token) = tokens.get(k) {
            match token {
                TokenTree::Group(group) => self.collect(group.stream()),
                _ if [1, 3, 4, 5].map(|ahead| word(k + ahead)) == [":", ".", word(k), ","] => k += 4,
                TokenTree::Ident(_) => {
                    // A macro or a turbofish may hide a call.
                    self.calls_out |=
                        word(k + 1) == "!" && word(k + 2) == "()" && !["matrix", "vector", "block"].contains(&word(k));
                    self.calls_out |= [word(k + 1), word(k + 2), word(k + 3)] == [":", ":", "<"]
                        && !is_known_method(word(k))
                        && !OWNERS.iter().any(|ours| word(k).starts_with(ours));
                    self.names.push(word(k).into());
                }
                // The field of a tuple struct.
                TokenTree::Literal(_)
                    if [word(k.wrapping_sub(1)), word(k + 1)].iter().any(|sign| [".", ":"].contains(sign)) =>
                {
                    self.names.extend(word(k).split('.').map(String::from));
                }
                _ => {}
            }
            k += 1;
        }
    }
}
