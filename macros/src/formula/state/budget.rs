//! Counts work before it is done, so that a huge formula is refused quickly.

use crate::limits::MAX_TERMS;
use crate::syntax::error;
use quote::ToTokens;
use syn::Result;

pub struct Budget {
    pub terms_left: usize,
    entries_out: usize,
}

pub fn too_many_terms(at: impl ToTokens) -> syn::Error {
    error(at, format!("this takes the formula past {MAX_TERMS} terms; split it, or use `Matrix` for the dense part"))
}

impl Budget {
    pub const FULL: Self = Self { terms_left: MAX_TERMS, entries_out: 0 };

    pub fn spend(&mut self, terms: usize, at: impl ToTokens) -> Result<()> {
        self.terms_left = self.terms_left.checked_sub(terms).ok_or_else(|| too_many_terms(at))?;
        Ok(())
    }

    /// Counts the entries that go to a result or to plain Rust.
    pub fn write_out(&mut self, entries: usize, at: impl ToTokens) -> Result<()> {
        self.entries_out += entries;
        if self.entries_out > MAX_TERMS {
            return fail!(at, "this takes the formula past {MAX_TERMS} entries of results; split it");
        }
        Ok(())
    }
}
