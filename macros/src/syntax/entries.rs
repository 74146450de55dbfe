//! The entries of `layout = [..]`.

use super::{Number, Rows, Tile, assemble, bare, error, literal_size};
use crate::graph::Value;
use crate::linear::{Cell, Grid, Layout};
use crate::model::{slot, slot_index};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Error, Expr, Lit, Member, Result, UnOp};

/// One step from a value to a part of it.
#[derive(Clone, PartialEq)]
pub enum Step {
    Member(Member),
    Index(usize),
    /// A stored number of a field that is a matrix.
    Slot(usize),
}

/// The way from a struct to one stored number; the first step is a field.
#[derive(Clone)]
pub struct Place {
    pub steps: Vec<Step>,
    pub span: Span,
}

impl ToTokens for Step {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Member(member) => quote!(.#member),
            Self::Index(index) | Self::Slot(index) => {
                let index = Literal::usize_unsuffixed(*index);
                quote!([#index])
            }
        });
    }
}

pub fn explicit_layout(
    entries: &Rows,
    block: &dyn Fn(&Step) -> Option<Layout>,
    span: Span,
) -> Result<(Layout, Vec<Place>)> {
    let (mut places, mut tiles) = (Vec::new(), Vec::new());
    for entry in entries.0.iter().flatten() {
        tiles.push(match Number::parse(entry)? {
            Some(number) if number.has_magnitude(0) => Tile::Constant(Value::ZERO),
            Some(number) if number.has_magnitude(1) => Tile::Constant(Value::ONE.negated_if(number.negative)),
            Some(_) => return Err(not_an_entry(entry)),
            None => Tile::Sized(stored(entry, block, &mut places)?),
        });
    }
    if !places.iter().any(|place| matches!(place.steps.last(), Some(Step::Slot(_)))) {
        let sized =
            |tile: Tile| if let Tile::Constant(value) = tile { Tile::Sized(Grid::column(vec![value])) } else { tile };
        tiles = tiles.into_iter().map(sized).collect();
    }
    let grid = assemble(entries, tiles, || span)?;
    let cells = grid.values.iter().map(|&value| match (slot_index(value), value.negated) {
        (Some(slot), false) => Cell::Stored(slot),
        (Some(slot), true) => Cell::Negated(slot),
        (None, true) => Cell::MinusOne,
        _ if value == Value::ONE => Cell::One,
        _ => Cell::Zero,
    });
    Ok((Layout::new(grid.rows, grid.columns, cells.collect()), places))
}

/// An entry that names a field, as a grid of slots. It adds the places that are new.
fn stored(entry: &Expr, block: &dyn Fn(&Step) -> Option<Layout>, places: &mut Vec<Place>) -> Result<Grid> {
    match bare(entry) {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            Ok(stored(&unary.expr, block, places)?.map(|value| -value))
        }
        Expr::MethodCall(call) if call.method == "transpose" && call.args.is_empty() => {
            Ok(stored(&call.receiver, block, places)?.transpose())
        }
        path => {
            let (steps, span) = (parse_steps(path)?, path.span());
            let mut place = |steps: Vec<Step>| {
                slot(places.iter().position(|place| place.steps == steps).unwrap_or_else(|| {
                    places.push(Place { steps, span });
                    places.len() - 1
                }))
            };
            Ok(match &steps[..] {
                [] => return Err(not_an_entry(entry)),
                [field] if let Some(layout) = block(field) => {
                    let slots: Vec<Value> =
                        (0..layout.homes.len()).map(|k| place(vec![field.clone(), Step::Slot(k)])).collect();
                    layout.fill(|k| slots[k])
                }
                _ => Grid::column(vec![place(steps)]),
            })
        }
    }
}

fn parse_steps(path: &Expr) -> Result<Vec<Step>> {
    let (base, step) = match bare(path) {
        Expr::Field(field) => (parse_steps(&field.base)?, Step::Member(field.member.clone())),
        Expr::Index(index) => (parse_steps(&index.expr)?, Step::Index(literal_size(&index.index)?)),
        Expr::Path(name) if name.path.is_ident("self") => return Ok(Vec::new()),
        Expr::Path(name) => (Vec::new(), Step::Member(name.path.require_ident()?.clone().into())),
        // In `0[2]` or `0.x` the number can only be a field.
        Expr::Lit(syn::ExprLit { lit: Lit::Int(index), .. }) => {
            (Vec::new(), Step::Member(syn::parse2(index.to_token_stream())?))
        }
        _ => return Err(not_an_entry(path)),
    };
    Ok([base, vec![step]].concat())
}

fn not_an_entry(entry: &Expr) -> Error {
    error(entry, "a layout entry is 0, 1, -1, a field such as `a`, `c.x`, `m[2]` or `self.2`, or its negation")
}
