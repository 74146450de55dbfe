//! `matrix!`, `vector!` and `block!` inside a formula, where entries may be blocks.

use crate::formula::state::evaluator::Evaluator;
use crate::limits::check_size_at;
use crate::linear::Grid;
use crate::model::Term;
use crate::syntax::{Header, Number, Rows, Tile, assemble, is_discrete_type};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Expr, Macro, Result};

/// What parsing an entry again, in a loop, costs in terms.
const PARSING_TERMS: usize = 4;

impl Evaluator<'_> {
    pub fn literal(&mut self, call: &Macro) -> Result<Term> {
        let is_vector = call.path.segments.last().is_some_and(|last| last.ident == "vector");
        self.check_macro(&call.path);
        let parsed = call.parse_body_with(|input: ParseStream| {
            Ok((Header::parse_optional(input)?, if is_vector { Rows::parse_column(input)? } else { input.parse()? }))
        });
        // It may be another inline formula.
        self.border.is_refused.set(parsed.is_err());
        let (header, rows): (_, Rows) = parsed?;
        header.iter().for_each(|header| self.note_element(&header.element, false));
        let (height, width) = rows.shape();
        check_size_at(height, width, || call.span())?;
        self.budget.spend(if self.loops.frames.is_empty() { 0 } else { PARSING_TERMS * (1 + height * width) }, call)?;
        let entries: Vec<&Expr> = rows.0.iter().flatten().collect();
        let terms = entries.iter().map(|entry| self.evaluate(entry)).collect::<Result<Vec<_>>>()?;
        let has_blocks = terms.iter().any(|term| term.shape().is_some());
        let stated = header.as_ref().map(|header| &header.element).filter(|ty| is_discrete_type(ty));
        let is_discrete = |term: &Term| term.integer_type().is_some() || matches!(term, Term::Condition(_));
        if self.has_bits() && !has_blocks && (stated.is_some() || terms.iter().any(is_discrete)) {
            header.iter().try_for_each(|header| header.check_shape((height, width)))?;
            let element = header.as_ref().map(|header| self.template(&header.element, true)).transpose()?;
            let typed = |(term, entry): (Term, &Expr)| match &element {
                Some(element) => self.conform(term, element, "an entry", entry),
                None => Ok(term),
            };
            let terms = terms.into_iter().zip(entries).map(typed).collect::<Result<_>>()?;
            return self.matrix_of(((height, width), terms), call);
        }
        let tiles = entries.into_iter().zip(terms).map(|(entry, term)| self.tile(entry, term, has_blocks));
        let grid = assemble(&rows, tiles.collect::<Result<_>>()?, || call.span())?;
        header.iter().try_for_each(|header| header.check_shape(grid.shape()))?;
        Ok(Term::Matrix(grid))
    }

    fn tile(&mut self, entry: &Expr, term: Term, among_blocks: bool) -> Result<Tile> {
        if term.shape().is_some() {
            return self.grid_of(term, entry).map(Tile::Sized);
        }
        let value = self.scalar_of(term, entry)?;
        let is_constant = among_blocks && value.is_trivial() && Number::parse(entry)?.is_some();
        Ok(if is_constant { Tile::Constant(value) } else { Tile::Sized(Grid::column(vec![value])) })
    }
}
