//! What a kernel's signature may be.

use crate::emit::local;
use crate::item::{CONTAINERS, is_made_of_integers};
use crate::syntax::{bare_type, is_integer_type, names, refuse_qualifiers, text};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{FnArg, GenericParam, Item, ItemFn, Pat, PatType, Result, ReturnType, Type, TypeParamBound, WherePredicate};

/// The launch passes arguments as a tuple, whose impls stop here.
const MAX_ARGUMENTS: usize = 12;
const BOUNDS: [&str; 8] = ["Real", "Scalar", "RealOrComplex", "Field", "Commutative", "Element", "Copy", "Clone"];
const ONE_PARAMETER: &str =
    "a kernel has one generic parameter, its element, so that it can run on lanes: write `<T: Real>`";
const GPU_ELEMENTS: [&str; 5] = ["f32", "f64", "f16", "bf16", "Tf32"];

pub struct Options {
    pub runtime: TokenStream,
    /// The types that get a GPU entry point: each one's name and path.
    pub elements: Vec<(String, TokenStream)>,
}

pub struct Kernel<'a> {
    pub options: Options,
    pub name: &'a Ident,
    /// The type parameter. A kernel of integers alone has none.
    pub element: Option<&'a Ident>,
    /// Whether the element is one number, so that the body may branch, and never runs on lanes.
    pub is_scalar: bool,
    pub arguments: Vec<Argument<'a>>,
    pub output: &'a Type,
}

pub struct Argument<'a> {
    pub name: Ident,
    pub ty: &'a Type,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// One value per item.
    Item,
    /// One value for all items, spread over the lanes.
    Uniform,
    /// One value for all items, whose type does not involve the element.
    Fixed,
    /// One slice for all items. The argument's type is that of an entry.
    Slice,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        let (mut runtime, mut names) = (None, None::<Vec<String>>);
        let parser = syn::meta::parser(|meta| match text(&meta.path).as_str() {
            "crate" if runtime.is_none() => {
                runtime = Some(meta.value()?.parse::<syn::Path>()?.into_token_stream());
                Ok(())
            }
            // Every kernel has what this asks for.
            "run" => Ok(()),
            "gpu" if names.is_none() => {
                let names = names.insert(Vec::new());
                if meta.input.fork().parse::<proc_macro2::Group>().is_ok_and(|list| list.stream().is_empty()) {
                    return meta.input.parse::<proc_macro2::Group>().map(drop);
                }
                meta.parse_nested_meta(|element| match text(&element.path) {
                    name if GPU_ELEMENTS.contains(&name.as_str()) && !names.contains(&name) => {
                        names.push(name);
                        Ok(())
                    }
                    _ => fail!(&element.path, "expected `f32`, `f64`, `f16`, `bf16` or `Tf32`, each at most once"),
                })
            }
            _ => fail!(&meta.path, "expected `gpu(f32, ..)` or `crate = path`, each at most once"),
        });
        parser.parse2(tokens)?;
        let runtime = runtime.unwrap_or(quote!(::smallmatrix));
        let with_path = |name: String| {
            let ty = quote::format_ident!("{name}");
            let path =
                if name == "f32" || name == "f64" { quote!(#runtime::__private::#ty) } else { quote!(#runtime::#ty) };
            (name, path)
        };
        let elements = names.unwrap_or(vec!["f32".into()]).into_iter().map(with_path).collect();
        Ok(Self { runtime, elements })
    }
}

pub fn parse_function(item: TokenStream) -> Result<ItemFn> {
    match syn::parse2(item)? {
        Item::Fn(function) => Ok(function),
        _ => Err(syn::Error::new(proc_macro2::Span::call_site(), "`#[kernel]` goes on a function")),
    }
}

impl<'a> Kernel<'a> {
    pub fn check(options: Options, function: &'a ItemFn) -> Result<Self> {
        let signature = &function.sig;
        refuse_qualifiers("kernel", [&signature.asyncness, &signature.unsafety, &signature.abi])?;
        let (element, is_scalar) = element_parameter(signature)?;
        let arguments = signature.inputs.iter().enumerate().map(|(position, argument)| match argument {
            FnArg::Receiver(receiver) => {
                fail!(receiver, "a kernel is a free function; pass the value as an ordinary argument")
            }
            _ if position == MAX_ARGUMENTS => {
                fail!(argument, "a kernel takes at most {MAX_ARGUMENTS} arguments; group some in a tuple")
            }
            FnArg::Typed(argument) => check_argument(argument, position, element, &signature.ident),
        });
        let arguments: Vec<Argument> = arguments.collect::<Result<_>>()?;
        if arguments.iter().all(|argument| argument.role != Role::Item) {
            return fail!(&signature.ident, "a kernel needs at least one argument that is not `#[uniform]`");
        }
        let ReturnType::Type(_, output) = &signature.output else {
            return fail!(&signature.ident, "a kernel returns its result; add a return type");
        };
        if element.is_none()
            && !arguments
                .iter()
                .filter(|argument| argument.role != Role::Fixed)
                .map(|argument| argument.ty)
                .chain([&**output])
                .all(is_made_of_integers)
        {
            return fail!(&signature.ident, "{ONE_PARAMETER}");
        }
        check_item(output, element, "")?;
        Ok(Self { options, name: &signature.ident, element, is_scalar, arguments, output })
    }
}

fn element_parameter(signature: &syn::Signature) -> Result<(Option<&Ident>, bool)> {
    let generics = &signature.generics;
    let element = match (generics.params.len(), generics.params.first()) {
        (0, _) => return Ok((None, true)),
        (1, Some(GenericParam::Type(element))) => element,
        _ => return fail!(generics, "{ONE_PARAMETER}"),
    };
    let mut bounds: Vec<&TypeParamBound> = element.bounds.iter().collect();
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        match predicate {
            WherePredicate::Type(predicate) if element.ident == text(&predicate.bounded_ty) => {
                bounds.extend(&predicate.bounds)
            }
            _ => return fail!(predicate, "a kernel can bound only its element; remove this"),
        }
    }
    let is_among = |bound: &TypeParamBound, names: &[&str]| matches!(bound, TypeParamBound::Trait(bound) if bound.path.segments.last().is_some_and(|last| names.contains(&text(last).as_str())));
    match bounds.iter().find(|bound| !is_among(bound, &BOUNDS)) {
        Some(bound) => {
            fail!(bound, "a kernel's element is `Real`, which runs on vector lanes, or `Scalar`, which can branch")
        }
        None => Ok((Some(&element.ident), bounds.iter().any(|bound| is_among(bound, &["Scalar"])))),
    }
}

fn check_argument<'a>(
    argument: &'a PatType,
    position: usize,
    element: Option<&Ident>,
    kernel: &Ident,
) -> Result<Argument<'a>> {
    let name = match &*argument.pat {
        // The kernel's own name would hide it from the code that calls it.
        Pat::Ident(name) if name.ident != *kernel => name.ident.clone(),
        _ => local(format!("argument{position}")),
    };
    let is_uniform = argument.attrs.iter().any(|attribute| attribute.path().is_ident("uniform"));
    if is_uniform
        && let Type::Reference(reference) = bare_type(&argument.ty)
        && let (Type::Slice(slice), None) = (bare_type(&reference.elem), reference.mutability)
    {
        return check_item(&slice.elem, element, "").map(|()| Argument { name, ty: &slice.elem, role: Role::Slice });
    }
    let role = match (is_uniform, element.is_some_and(|element| names(&argument.ty).contains(element))) {
        (false, _) => Role::Item,
        (true, true) => Role::Uniform,
        (true, false) if element.is_some() && is_made_of_integers(&argument.ty) => Role::Uniform,
        (true, false) => Role::Fixed,
    };
    if role != Role::Fixed || matches!(bare_type(&argument.ty), Type::Reference(_) | Type::Ptr(_) | Type::ImplTrait(_))
    {
        check_item(&argument.ty, element, ", or mark the argument `#[uniform]`")?;
    }
    Ok(Argument { name, ty: &argument.ty, role })
}

fn check_item(ty: &Type, element: Option<&Ident>, alternative: &str) -> Result<()> {
    let Some(name) = element else { return Ok(()) };
    match bare_type(ty) {
        Type::Tuple(tuple) if !tuple.elems.is_empty() => {
            tuple.elems.iter().try_for_each(|part| check_item(part, element, alternative))
        }
        Type::Reference(reference) if matches!(bare_type(&reference.elem), Type::Slice(_)) => {
            fail!(
                ty,
                "a slice is shared by all items, and only read; write `#[uniform] name: &[..]` as an argument of its own"
            )
        }
        _ if is_made_of_integers(ty) => Ok(()),
        plain if is_integer_type(plain) => {
            fail!(ty, "an item's integers are `u32` and `i32`; use one of those{alternative}")
        }
        Type::Reference(_) | Type::Ptr(_) | Type::ImplTrait(_) => {
            fail!(ty, "a kernel takes and returns plain values; name the type and pass it by value")
        }
        Type::Path(path)
            if path.path.segments.last().is_some_and(|last| CONTAINERS.iter().any(|name| last.ident == name)) =>
        {
            fail!(ty, "this has no form for lanes; items are `T`, matrices, quaternions, and arrays and tuples of them")
        }
        _ if names(ty).contains(name) => Ok(()),
        _ => fail!(ty, "`{}` cannot be spread over lanes; make it generic in `{name}`{alternative}", text(ty)),
    }
}
