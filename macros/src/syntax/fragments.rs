//! Keeps a `macro_rules` fragment in one piece.
//!
//! `$k:expr` arrives in invisible brackets, which rustc ignores in a procedural macro's output.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::Expr;

/// Puts real parentheses around each fragment that its neighbours could take apart.
pub fn enclose_fragments(tokens: TokenStream) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    std::iter::from_fn(|| {
        Some(match tokens.next()? {
            TokenTree::Group(group) => enclose(&group, tokens.peek()).into(),
            other => other,
        })
    })
    .collect()
}

fn enclose(group: &Group, next: Option<&TokenTree>) -> Group {
    let contents = enclose_fragments(group.stream());
    let (delimiter, span) = if group.delimiter() == Delimiter::None && can_come_apart(contents.clone(), next) {
        (Delimiter::Parenthesis, Span::call_site().located_at(group.span()))
    } else {
        (group.delimiter(), group.span())
    };
    let mut enclosed = Group::new(delimiter, contents);
    enclosed.set_span(span);
    enclosed
}

/// A type or a pattern that also reads as one of these expressions means the same in parentheses.
fn can_come_apart(fragment: TokenStream, next: Option<&TokenTree>) -> bool {
    let precedes = |signs: &str| matches!(next, Some(TokenTree::Punct(punct)) if signs.contains(punct.as_char()));
    match syn::parse2(fragment) {
        // A negative literal may be a generic argument, which takes no parentheses.
        Ok(Expr::Unary(unary)) if matches!(*unary.expr, Expr::Lit(_)) => precedes("."),
        Ok(Expr::Lit(literal)) => precedes(".") && quote::quote!(#literal).to_string().starts_with('-'),
        // These may be statements.
        Ok(Expr::If(_) | Expr::Match(_) | Expr::Unsafe(_) | Expr::Const(_)) => precedes("+-*/.%&|^<>="),
        Ok(Expr::Binary(_) | Expr::Unary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Closure(_)) => true,
        Ok(Expr::Reference(_) | Expr::RawAddr(_) | Expr::Field(_) | Expr::Struct(_)) => true,
        _ => false,
    }
}
