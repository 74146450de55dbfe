//! `#[matrix(..)]`, on a derived struct or on a `let` in a formula.

use super::entries::{Place, Step, explicit_layout};
use super::{Rows, literal_size, text};
use crate::limits::check_size;
use crate::linear::{Layout, Triangle};
use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Ident, Path, Result, Type};

/// A value, and the name that set it.
pub type Setting<T> = Option<(T, Span)>;

#[derive(Default)]
pub struct Attributes {
    pub rows: Setting<usize>,
    pub columns: Setting<usize>,
    pub column_major: Setting<()>,
    pub stride: Setting<usize>,
    pub symmetric: Setting<Triangle>,
    pub triangular: Setting<Triangle>,
    pub diagonal: Setting<()>,
    pub layout: Setting<Rows>,
    pub element: Setting<Type>,
    pub runtime: Setting<Path>,
    pub no_operators: Setting<()>,
    pub no_methods: Setting<()>,
    pub index: Setting<()>,
    pub from: Setting<()>,
    pub display: Setting<()>,
    pub reference_operators: Setting<()>,
}

impl Attributes {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut parsed = Self::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("matrix")) {
            attribute.parse_nested_meta(|meta| parsed.parse_one(&meta))?;
        }
        parsed.check_conflicts()?;
        Ok(parsed)
    }

    /// The layout that the attributes give, with its places if it is an explicit one.
    /// `implied` is the shape that the fields suggest, and `block` gives the layout of a field that is a matrix.
    pub fn to_layout(
        &self,
        implied: Option<(usize, usize)>,
        owner: Span,
        block: &dyn Fn(&Step) -> Option<Layout>,
    ) -> Result<(Layout, Vec<Place>)> {
        let (rows, columns) = (self.rows.map(|(n, _)| n), self.columns.map(|(n, _)| n));
        if let Some((entries, span)) = &self.layout {
            check_size(entries.shape().0, entries.shape().1, *span)?;
            let (layout, places) = explicit_layout(entries, block, *span)?;
            let (r, c) = (layout.rows, layout.columns);
            let stated = (rows.unwrap_or(r), columns.unwrap_or(c));
            if stated != (r, c) {
                let message = format!("this layout is {r}x{c}, but `rows` and `columns` say {}x{}", stated.0, stated.1);
                return Err(Error::new(*span, message));
            }
            return Ok((layout, places));
        }
        let fallback = if self.packing().is_some() { rows.or(columns).map(|size| (size, size)) } else { implied };
        let (Some(rows), Some(columns)) =
            (rows.or(fallback.map(|shape| shape.0)), columns.or(fallback.map(|shape| shape.1)))
        else {
            return Err(Error::new(owner, "the shape is not known; add `#[matrix(rows = .., columns = ..)]`"));
        };
        check_size(rows, columns, self.rows.map_or(owner, |(_, span)| span))?;
        if let Some((kind, span)) = self.packing().filter(|_| rows != columns) {
            return Err(Error::new(span, format!("a {kind} matrix is square, but this is {rows}x{columns}")));
        }
        let layout = match (self.symmetric, self.triangular, self.diagonal) {
            (Some((triangle, _)), ..) => Layout::symmetric(rows, triangle),
            (_, Some((triangle, _)), _) => Layout::triangular(rows, triangle),
            (.., Some(_)) => Layout::diagonal(rows),
            _ => Layout::dense(rows, columns, self.column_major.is_some()),
        };
        Ok((layout, Vec::new()))
    }

    /// The name of the attribute that packs part of a square matrix, if one does.
    pub fn packing(&self) -> Option<(&'static str, Span)> {
        self.packings().into_iter().flatten().next()
    }

    fn packings(&self) -> [Option<(&'static str, Span)>; 3] {
        [
            self.symmetric.map(|(_, span)| ("symmetric", span)),
            self.triangular.map(|(_, span)| ("triangular", span)),
            self.diagonal.map(|(_, span)| ("diagonal", span)),
        ]
    }

    pub fn parse_one(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        let size = || literal_size(&meta.value()?.parse()?);
        match text(&meta.path).as_str() {
            "rows" => set(&mut self.rows, size()?, meta),
            "columns" => set(&mut self.columns, size()?, meta),
            "stride" => set(&mut self.stride, size()?, meta),
            "column_major" => set(&mut self.column_major, (), meta),
            "no_operators" => set(&mut self.no_operators, (), meta),
            "no_methods" => set(&mut self.no_methods, (), meta),
            "index" => set(&mut self.index, (), meta),
            "from" => set(&mut self.from, (), meta),
            "display" => set(&mut self.display, (), meta),
            "reference_operators" => set(&mut self.reference_operators, (), meta),
            "element" => set(&mut self.element, meta.value()?.parse()?, meta),
            "crate" => set(&mut self.runtime, meta.value()?.parse()?, meta),
            "symmetric" => set(&mut self.symmetric, parse_triangle(meta)?, meta),
            "triangular" => set(&mut self.triangular, parse_triangle(meta)?, meta),
            "diagonal" => set(&mut self.diagonal, (), meta),
            "layout" => {
                let (value, entries);
                value = meta.value()?;
                syn::bracketed!(entries in value);
                set(&mut self.layout, entries.parse()?, meta)
            }
            unknown => fail!(
                &meta.path,
                "unknown attribute `{unknown}`; expected `rows`, `columns`, `column_major`, `stride`, `symmetric`, \
                 `triangular`, `diagonal`, `layout`, `element`, `crate`, `index`, `from`, `display`, \
                 `reference_operators`, `no_operators` or `no_methods`"
            ),
        }
    }

    fn check_conflicts(&self) -> Result<()> {
        if let (Some(_), Some((_, span))) = (self.no_operators, self.reference_operators) {
            return Err(Error::new(span, "`reference_operators` needs the operators; remove it or `no_operators`"));
        }
        let explicit = self.layout.as_ref().map(|(_, span)| ("layout", *span));
        let order =
            self.column_major.map(|(_, span)| ("column_major", span)).or(self.stride.map(|(_, span)| ("stride", span)));
        let mut given = [explicit].into_iter().chain(self.packings()).chain([order]).flatten();
        match (given.next(), given.next()) {
            (Some((first, _)), Some((second, span))) => Err(Error::new(
                span,
                format!("ambiguous layout: `{first}` already says where each entry is; remove `{second}`"),
            )),
            _ => Ok(()),
        }
    }
}

fn set<T>(setting: &mut Setting<T>, value: T, meta: &ParseNestedMeta) -> Result<()> {
    match setting.replace((value, meta.path.span())) {
        None => Ok(()),
        Some(_) => fail!(&meta.path, "`{}` is given twice; remove one", text(&meta.path)),
    }
}

fn parse_triangle(meta: &ParseNestedMeta) -> Result<Triangle> {
    let name = meta.value().and_then(|value| value.parse::<Ident>());
    match name.as_ref().map(Ident::to_string).as_deref() {
        Ok("upper") => Ok(Triangle::Upper),
        Ok("lower") => Ok(Triangle::Lower),
        _ => Err(meta.error(format!("say which triangle is stored: `{0} = upper` or `{0} = lower`", text(&meta.path)))),
    }
}
