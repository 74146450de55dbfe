//! What the spelling of a type says.

use super::{Header, bare_type, literal_size, text};
use quote::quote;
use syn::{Expr, GenericArgument, PathArguments, Result, Type};

fn arguments(ty: &Type) -> Option<(String, Vec<&GenericArgument>)> {
    let Type::Path(path) = bare_type(ty) else { return None };
    let last = path.path.segments.last()?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    Some((last.ident.to_string(), arguments.args.iter().collect()))
}

/// `T` in `Matrix<T, 2, 2>` or `Cov6<T>`.
pub fn element_argument(ty: &Type) -> Option<&Type> {
    match arguments(ty)?.1.first()? {
        GenericArgument::Type(element) => Some(element),
        _ => None,
    }
}

/// The shape of `Matrix` or one of its aliases, which are known by their spelling.
pub fn dense_shape(ty: &Type) -> Result<Option<(usize, usize)>> {
    dense_shape_with(ty, &mut literal_size)
}

/// `size` finds the value of a size.
pub fn dense_shape_with(ty: &Type, size: &mut dyn FnMut(&Expr) -> Result<usize>) -> Result<Option<(usize, usize)>> {
    if let Type::Macro(call) = bare_type(ty) {
        let header = call.mac.parse_body_with(Header::parse_optional)?;
        let Some([rows, columns]) = header.and_then(|header| header.sizes) else { return Ok(None) };
        return Ok(Some((size(&rows)?, size(&columns)?)));
    }
    let Some((name, arguments)) = arguments(ty) else { return Ok(None) };
    let mut size = |argument: &GenericArgument| size(&syn::parse2::<Expr>(quote!(#argument))?);
    Ok(match (name.as_bytes(), &arguments[..]) {
        (b"Matrix", [_, rows, columns]) => Some((size(rows)?, size(columns)?)),
        (b"Vector", [_, rows]) => Some((size(rows)?, 1)),
        (b"RowVector", [_, columns]) => Some((1, size(columns)?)),
        (&[b'M', b'a', b't', b'r', b'i', b'x', rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'], [_]) => {
            Some((usize::from(rows - b'0'), usize::from(columns - b'0')))
        }
        _ => None,
    })
}

pub fn is_integer_type(ty: &Type) -> bool {
    text(ty).strip_prefix(['i', 'u']).is_some_and(|bits| ["8", "16", "32", "64", "128", "size"].contains(&bits))
}

pub fn is_matrix_name(name: &str) -> bool {
    let size = name.strip_prefix("Matrix").map(str::as_bytes);
    matches!(size, Some([] | [b'1'..=b'4', b'x', b'1'..=b'4'])) || name == "Vector" || name == "RowVector"
}

/// Whether it is spelt as an integer, a `bool`, or a matrix of those.
pub fn is_discrete_type(ty: &Type) -> bool {
    let element = element_argument(ty).unwrap_or(ty);
    is_integer_type(element) || text(element) == "bool"
}
