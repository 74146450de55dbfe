//! Fits a grid of blocks together.

use super::{Rows, count};
use crate::graph::Value;
use crate::limits::check_size_at;
use crate::linear::Grid;
use proc_macro2::Span;
use syn::{Expr, Result};

pub enum Tile {
    /// `0`, `1` or `-1`: that multiple of the identity, at whatever size fits.
    Constant(Value),
    Sized(Grid),
}

/// `blocks` has one for each entry of `rows`, and `span` locates the whole.
pub fn assemble(rows: &Rows, blocks: Vec<Tile>, span: impl Fn() -> Span) -> Result<Grid> {
    let (height, width) = rows.shape();
    let entries = || rows.0.iter().flatten().enumerate().map(|(k, entry)| (k / width, k % width, entry));
    let (mut heights, mut widths) = (vec![None; height], vec![None; width]);
    for ((i, j, entry), block) in entries().zip(&blocks) {
        if let Tile::Sized(grid) = block {
            agree(&mut heights[i], grid.rows, entry, ("row", "rows", "beside"))?;
            agree(&mut widths[j], grid.columns, entry, ("column", "columns", "above"))?;
        }
    }
    // An identity is square, so it passes a size on; one that nothing sizes is the number 1.
    let identities =
        entries().zip(&blocks).filter(|(_, block)| matches!(block, Tile::Constant(value) if *value != Value::ZERO));
    let mut identities: Vec<(usize, usize, &Expr)> = identities.map(|(position, _)| position).collect();
    while !identities.is_empty() {
        let sized = identities.iter().position(|&(i, j, _)| heights[i].or(widths[j]).is_some());
        let (i, j, entry) = identities.swap_remove(sized.unwrap_or(0));
        let size = heights[i].or(widths[j]).unwrap_or(1);
        let shape = (*heights[i].get_or_insert(size), *widths[j].get_or_insert(size));
        if shape != (size, size) {
            return fail!(entry, "an identity block is square, but this gap is {}x{}", shape.0, shape.1);
        }
    }

    let total = |sizes: &[Option<usize>]| sizes.iter().flatten().sum::<usize>().max(1);
    check_size_at(total(&heights), total(&widths), span)?;
    let sized = entries().zip(blocks).map(|((i, j, entry), block)| match (block, heights[i].zip(widths[j])) {
        (Tile::Sized(grid), _) => Ok(grid),
        (Tile::Constant(value), Some((rows, columns))) => {
            Ok(Grid::from_fn(rows, columns, |i, j| if i == j { value } else { Value::ZERO }))
        }
        (Tile::Constant(_), None) => {
            fail!(entry, "the size of this zero block is not known; write it as in `0 * I3`")
        }
    });
    let sized: Vec<Grid> = sized.collect::<Result<_>>()?;
    let join = |parts: &[Grid], join: fn(&Grid, &Grid) -> Grid| {
        parts[1..].iter().fold(parts[0].clone(), |all, part| join(&all, part))
    };
    Ok(join(&sized.chunks(width).map(|row| join(row, Grid::hcat)).collect::<Vec<_>>(), Grid::vcat))
}

fn agree(
    known: &mut Option<usize>,
    size: usize,
    entry: &Expr,
    (one, many, relation): (&str, &str, &str),
) -> Result<()> {
    match *known.get_or_insert(size) {
        known if known == size => Ok(()),
        known => fail!(entry, "this block has {}, but the one {relation} it has {known}", count(size, one, many)),
    }
}
