//! The stated limits on input, checked before the work that they bound.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::{Error, Result};

/// Rows or columns of a matrix in a formula or a derive.
pub const MAX_SIZE: usize = 64;
/// The largest identity that has a name, such as `I3`.
pub const MAX_IDENTITY: usize = 32;
/// Terms that a formula may go through, including those that fold away or are not needed.
pub const MAX_TERMS: usize = 500_000;
/// Multiplications, additions and divisions in the code of one formula.
pub const MAX_OPERATIONS: usize = 250_000;
/// Derived types and functions that one formula names. Each costs two levels of the compiler's macro recursion.
pub const MAX_COMPANIONS: usize = 48;
/// Terms of the largest product that the derive unrolls.
pub const MAX_UNROLLED_TERMS: usize = 512;
/// Brackets of any kind inside one another.
const MAX_NESTING: usize = 64;
/// Tokens of one expression, which bounds the recursion of the parser.
const MAX_EXPRESSION_TOKENS: usize = 512;

pub fn check_size(rows: usize, columns: usize, span: Span) -> Result<()> {
    check_size_at(rows, columns, || span)
}

/// For where finding the span would be slow.
pub fn check_size_at(rows: usize, columns: usize, span: impl Fn() -> Span) -> Result<()> {
    if [rows, columns].iter().all(|size| (1..=MAX_SIZE).contains(size)) {
        return Ok(());
    }
    Err(Error::new(span(), format!("a {rows}x{columns} matrix is out of range: sizes go from 1 to {MAX_SIZE}")))
}

/// Refuses input that would overflow the stack of a recursive parser.
pub fn check_nesting(tokens: &TokenStream) -> Result<()> {
    check_group(tokens.clone(), 0, 0)
}

fn check_group(tokens: TokenStream, depth: usize, tokens_outside: usize) -> Result<()> {
    let (mut length, mut angles) = (tokens_outside, 0);
    for token in tokens {
        length += 1;
        match &token {
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => (length, angles) = (tokens_outside, 0),
                ',' => length = tokens_outside,
                '<' => angles += 1,
                '>' => angles = usize::saturating_sub(angles, 1),
                _ => {}
            },
            TokenTree::Group(group) if depth < MAX_NESTING => check_group(group.stream(), depth + 1, length)?,
            TokenTree::Group(_) => angles += 1,
            _ => {}
        }
        let excess = if depth + angles > MAX_NESTING {
            format!("nested more than {MAX_NESTING} deep")
        } else if length > MAX_EXPRESSION_TOKENS {
            format!("longer than {MAX_EXPRESSION_TOKENS} tokens")
        } else {
            continue;
        };
        return Err(Error::new(token.span(), format!("this expression is {excess}; name a part of it with `let`")));
    }
    Ok(())
}
