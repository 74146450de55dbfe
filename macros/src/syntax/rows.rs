//! `a, b; c, d`, and the header that may stand before it.

use super::{count, error, literal_size};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Result, Token, Type};

/// At least one row, all of one length that is not zero.
pub struct Rows(pub Vec<Vec<Expr>>);

impl Rows {
    pub fn shape(&self) -> (usize, usize) {
        (self.0.len(), self.0[0].len())
    }

    /// The entries of `vector!`, as a column.
    pub fn parse_column(input: ParseStream) -> Result<Self> {
        let entries = parse_row(input)?;
        if let Some(semicolon) = input.parse::<Option<Token![;]>>()?.filter(|_| !input.is_empty()) {
            let advice = "`vector!` separates its entries with commas; to repeat a value, use `Vector::uniform(value)`";
            return Err(error(semicolon, advice));
        }
        if entries.is_empty() {
            return Err(Error::new(Span::call_site(), "a vector needs at least 1 entry, but this has 0"));
        }
        Ok(Self(entries.into_iter().map(|entry| vec![entry]).collect()))
    }
}

impl Parse for Rows {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut rows: Vec<Vec<Expr>> = Vec::new();
        while rows.is_empty() || !input.is_empty() {
            let start = input.span();
            let row = parse_row(input)?;
            let problem = match rows.first() {
                None if row.is_empty() => "a row needs at least 1 entry, but this has 0".to_owned(),
                Some(first) if first.len() != row.len() => {
                    format!(
                        "this row has {}, but the first row has {}",
                        count(row.len(), "entry", "entries"),
                        first.len()
                    )
                }
                _ => {
                    rows.push(row);
                    input.parse::<Option<Token![;]>>()?;
                    continue;
                }
            };
            return Err(if row.is_empty() { Error::new(start, problem) } else { error(quote!(#(#row)*), problem) });
        }
        Ok(Self(rows))
    }
}

fn parse_row(input: ParseStream) -> Result<Vec<Expr>> {
    let at_end = || input.is_empty() || input.peek(Token![;]);
    let mut row = Vec::new();
    while !at_end() {
        row.push(input.parse()?);
        if !at_end() && input.parse::<Option<Token![,]>>()?.is_none() {
            return Err(input.error("expected `,` between entries or `;` between rows"));
        }
    }
    Ok(row)
}

/// `<T>` or `<T, R, C>`.
pub struct Header {
    pub element: Type,
    pub sizes: Option<[Expr; 2]>,
    pub tokens: TokenStream,
}

impl Header {
    /// An entry may also start with `<`, as in `<f32>::MAX` or `<T as Trait>::X`.
    pub fn parse_optional(input: ParseStream) -> Result<Option<Self>> {
        const FORMS: &str = "a header is `<element>` or `<element, rows, columns>`, as in `<f32, 2, 3>`";
        let ahead = input.fork();
        let Some(open) = ahead.parse::<Option<Token![<]>>()? else { return Ok(None) };
        let malformed = |problem: Error| Error::new(problem.span(), FORMS);
        let element: Type = ahead.parse().map_err(malformed)?;
        if ahead.peek(Token![as]) || (ahead.peek(Token![>]) && ahead.peek2(Token![::])) {
            return Ok(None);
        }
        let mut sizes: Vec<Expr> = Vec::new();
        while ahead.parse::<Option<Token![,]>>()?.is_some() {
            let size: proc_macro2::TokenTree = ahead.parse().map_err(malformed)?;
            sizes.push(syn::parse2(size.into()).map_err(malformed)?);
        }
        let close: Token![>] = ahead.parse().map_err(malformed)?;
        input.advance_to(&ahead);
        let tokens = quote!(#open #element #close);
        let sizes = if sizes.is_empty() { None } else { Some(sizes.try_into().map_err(|_| error(&tokens, FORMS))?) };
        Ok(Some(Self { element, sizes, tokens }))
    }

    /// Sizes that are names are left to the type checker.
    pub fn check_shape(&self, (rows, columns): (usize, usize)) -> Result<()> {
        match self.sizes.as_ref().map(|sizes| sizes.each_ref().map(literal_size)) {
            Some([Ok(r), Ok(c)]) if (r, c) != (rows, columns) => {
                fail!(&self.tokens, "the header says {r}x{c}, but the entries make a {rows}x{columns} matrix")
            }
            _ => Ok(()),
        }
    }
}
