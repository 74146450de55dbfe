//! Finds calls in tokens, which also reaches into macros.

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};

/// Visits each `a::b(..)` and `.b(..)`, with whether it is a method, the names in the path, and the arguments.
pub fn visit_calls(tokens: TokenStream, visit: &mut impl FnMut(bool, &[Ident], TokenStream)) {
    let (mut path, mut colons, mut dots, mut is_method, mut is_whole) = (Vec::new(), 0, 0, false, true);
    for token in tokens {
        match &token {
            TokenTree::Ident(name) if colons == 2 => {
                // It goes on after `>`, or starts with `::`.
                is_whole &= !path.is_empty();
                path.push(name.clone());
            }
            TokenTree::Ident(name) => (path, is_method, is_whole) = (vec![name.clone()], dots == 1, true),
            TokenTree::Punct(punct) if punct.as_char() == ':' && (colons == 1 || punct.spacing() == Spacing::Joint) => {
            }
            TokenTree::Group(group) => {
                if group.delimiter() == Delimiter::Parenthesis && is_whole && !path.is_empty() {
                    visit(is_method, &path, group.stream());
                }
                visit_calls(group.stream(), visit);
                path.clear();
            }
            _ => path.clear(),
        }
        let counted = |sign: char, count: usize| {
            if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == sign) { count + 1 } else { 0 }
        };
        (colons, dots) = (counted(':', colons), counted('.', dots));
    }
}
