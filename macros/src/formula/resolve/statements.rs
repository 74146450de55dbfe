//! The outline of a formula, and what can be seen in it before it is evaluated.

use proc_macro2::Ident;
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Block, Expr, ExprForLoop, ExprLoop, ExprWhile, ItemUse, Local, Pat, Path, Result, Stmt, Type, UseTree,
};

/// An inline formula.
pub struct Formula {
    pub statements: Vec<Stmt>,
    pub result: Expr,
}

pub struct Let<'a> {
    pub attributes: &'a [Attribute],
    pub pattern: &'a Pat,
    pub ty: Option<&'a Type>,
    pub value: &'a Expr,
}

impl Parse for Formula {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut statements = Block::parse_within(input)?;
        match statements.pop() {
            Some(ref last) if let Some(result) = tail(last) => Ok(Self { result: result.into_owned(), statements }),
            last => fail!(last, "a formula ends with its result, without a `;`"),
        }
    }
}

/// The value of a block that ends with this statement.
pub fn tail(statement: &Stmt) -> Option<std::borrow::Cow<'_, Expr>> {
    match statement {
        Stmt::Expr(result, None) => Some(std::borrow::Cow::Borrowed(result)),
        Stmt::Macro(call) if call.semi_token.is_none() => Some(std::borrow::Cow::Owned(Expr::Macro(syn::ExprMacro {
            attrs: call.attrs.clone(),
            mac: call.mac.clone(),
        }))),
        _ => None,
    }
}

impl<'a> Let<'a> {
    pub fn parse(local: &'a Local) -> Result<Self> {
        if let Some(other) = local.attrs.iter().find(|attribute| !attribute.path().is_ident("matrix")) {
            return fail!(other, "only `#[matrix(..)]` is allowed on a `let` in a formula");
        }
        let value = match &local.init {
            Some(init) if init.diverge.is_none() => &*init.expr,
            _ => return fail!(&local.pat, "a `let` in a formula needs a value, and takes no `else`"),
        };
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            pattern => (pattern, None),
        };
        Ok(Self { attributes: &local.attrs, pattern, ty, value })
    }
}

impl Formula {
    /// The `let`s, those in loops included.
    pub fn lets(&self) -> Result<Vec<Let<'_>>> {
        fn collect<'a>(statements: &'a [Stmt], lets: &mut Vec<Let<'a>>) -> Result<()> {
            statements.iter().try_for_each(|statement| match statement {
                Stmt::Local(local) => Let::parse(local).map(|binding| lets.push(binding)),
                Stmt::Expr(
                    Expr::ForLoop(ExprForLoop { body, .. })
                    | Expr::While(ExprWhile { body, .. })
                    | Expr::Loop(ExprLoop { body, .. }),
                    _,
                ) => collect(&body.stmts, lets),
                _ => Ok(()),
            })
        }
        let mut lets = Vec::new();
        collect(&self.statements, &mut lets).map(|()| lets)
    }
}

/// Each name that a `use` brings in, and its path.
pub fn imports(item: &ItemUse) -> Result<Vec<(Ident, Path)>> {
    fn walk(tree: &UseTree, mut path: Path, found: &mut Vec<(Ident, Path)>) -> Result<()> {
        let (last, name) = match tree {
            UseTree::Path(inner) => {
                path.segments.push(inner.ident.clone().into());
                return walk(&inner.tree, path, found);
            }
            UseTree::Group(group) => return group.items.iter().try_for_each(|tree| walk(tree, path.clone(), found)),
            UseTree::Glob(glob) => return fail!(glob, "a formula cannot see what `*` brings in; list the names"),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(renamed) => (&renamed.ident, &renamed.rename),
        };
        path.segments.push(last.clone().into());
        found.push((name.clone(), path));
        Ok(())
    }
    let (mut found, root) = (Vec::new(), Path { leading_colon: item.leading_colon, segments: Default::default() });
    walk(&item.tree, root, &mut found).map(|()| found)
}

pub fn path_of(names: &[Ident]) -> Path {
    Path { leading_colon: None, segments: names.iter().cloned().map(syn::PathSegment::from).collect() }
}
