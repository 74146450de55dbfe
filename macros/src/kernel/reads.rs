//! What a kernel's body could read of an item's skipped fields, as far as its tokens show.

use crate::formula::is_known_method;
use crate::syntax::{text, visit_calls};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Block, Expr, FnArg, ItemFn, Pat, Stmt};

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
    /// The words that stand for a whole value, and whether that could only be a copy, as in `..item`.
    wholes: Vec<(String, bool)>,
    /// Whether every word counts, since code that we cannot see may be given the copies.
    is_strict: bool,
}

impl Reads {
    pub fn of(function: &ItemFn, element: &Ident) -> Self {
        let (mut reads, ItemFn { attrs, sig, block, .. }) = (Self::default(), function);
        if attrs.iter().any(|attribute| attribute.path().segments.last().is_some_and(|last| last.ident == "formula")) {
            return reads;
        }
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
        let mut body = Block::clone(block);
        if let Some(Stmt::Expr(result, None)) = body.stmts.last_mut() {
            drop_copies(result);
        }
        let patterns = patterns(sig).filter(|pattern| !is_name(pattern));
        let tokens = quote!(#(#patterns)* #body);
        reads.collect(tokens.clone());
        if reads.calls_out {
            reads.is_strict = true;
            reads.collect(tokens);
        }
        reads.names.sort();
        reads.names.dedup();
        reads
    }

    /// Whether code that we cannot see, be it only an operator, may be given the whole of this argument.
    pub fn hands_over(&self, pattern: &Pat) -> bool {
        match pattern {
            Pat::Ident(name) if is_name(pattern) => {
                self.wholes.iter().any(|(word, is_copy)| name.ident == word && (self.calls_out || !is_copy))
            }
            Pat::Struct(_) => false,
            _ => self.calls_out,
        }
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
                _ if !self.is_strict && [1, 3, 4, 5].map(|ahead| word(k + ahead)) == [":", ".", word(k), ","] => k += 4,
                TokenTree::Ident(_) => {
                    // A macro or a turbofish may hide a call.
                    self.calls_out |=
                        word(k + 1) == "!" && word(k + 2) == "()" && !["matrix", "vector", "block"].contains(&word(k));
                    self.calls_out |= [word(k + 1), word(k + 2), word(k + 3)] == [":", ":", "<"]
                        && !is_known_method(word(k))
                        && !OWNERS.iter().any(|ours| word(k).starts_with(ours));
                    self.names.push(word(k).into());
                    let (before, after) = ([2, 1].map(|back| word(k.wrapping_sub(back))), word(k + 1));
                    let is_field = before[1] == "." && before[0] != ".";
                    if !is_field && (after != "." || ["()", ":"].contains(&word(k + 3)) && word(k + 2) != ".") {
                        let is_copy = before == [".", "."] || [before[1], after] == ["=", ";"] || after == "()";
                        self.wholes.push((word(k).into(), is_copy));
                    }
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

pub fn patterns(signature: &syn::Signature) -> impl Iterator<Item = &Pat> {
    signature.inputs.iter().filter_map(|input| if let FnArg::Typed(typed) = input { Some(&*typed.pat) } else { None })
}

fn is_name(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Ident(name) if name.subpat.is_none())
}

/// Removes what goes straight into the result, where nothing reads it.
fn drop_copies(result: &mut Expr) {
    match result {
        Expr::Path(_) => *result = Expr::Verbatim(quote!()),
        Expr::Tuple(tuple) => tuple.elems.iter_mut().for_each(drop_copies),
        Expr::Struct(literal) => {
            literal.rest.iter_mut().for_each(|rest| drop_copies(rest));
            let is_copy = |field: &syn::FieldValue| matches!(&field.expr, Expr::Field(from) if text(&from.member) == text(&field.member) && matches!(*from.base, Expr::Path(_)));
            literal.fields = literal.fields.iter().filter(|field| !is_copy(field)).cloned().collect();
        }
        _ => {}
    }
}
