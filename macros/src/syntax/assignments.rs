//! Finds the names that some code assigns to.

use super::names;
use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};

/// It may list more than those, such as a name that a `let` hides.
pub fn assigned_names(tokens: TokenStream) -> Vec<Ident> {
    let (mut found, mut left, mut signs) = (Vec::new(), Vec::new(), String::new());
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match &token {
            TokenTree::Punct(punct) => {
                signs.push(punct.as_char());
                let goes_on =
                    matches!(tokens.peek(), Some(TokenTree::Punct(next)) if matches!(next.as_char(), '=' | '>'));
                if punct.as_char() == '=' && !goes_on && !["==", "!=", "<=", ">=", "..="].contains(&signs.as_str()) {
                    found.append(&mut left);
                } else if matches!(punct.as_char(), ';' | ',') {
                    left.clear();
                }
                if punct.spacing() == Spacing::Alone {
                    signs.clear();
                }
            }
            TokenTree::Ident(name) if name.to_string().starts_with("set_") => found.append(&mut left),
            TokenTree::Ident(name) => left.push(name.clone()),
            TokenTree::Group(group) => {
                found.extend(assigned_names(group.stream()));
                match group.delimiter() {
                    Delimiter::Brace => left.clear(),
                    Delimiter::Bracket => {}
                    _ => left.extend(names(group.stream())),
                }
            }
            TokenTree::Literal(_) => {}
        }
    }
    found
}
