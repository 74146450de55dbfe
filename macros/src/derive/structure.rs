//! What formulas learn of a derived struct: its layout, and which number each field holds.

use super::Derived;
use super::fields::{Field, Role, below, first_steps};
use crate::graph::Value;
use crate::linear::Layout;
use crate::model::{Instance, Kind, Skipped, Structure, Term, slot};
use crate::syntax::{Step, text};
use std::rc::Rc;

/// What is left of a place's steps, and its slot.
type Part<'a> = (&'a [Step], usize);

impl Derived<'_> {
    /// The fields that the layout has as blocks.
    pub(super) fn blocks_in_use(&self) -> impl Iterator<Item = (&Field<'_>, &Layout)> {
        let is_used = |field: &&Field| {
            self.storage
                .places
                .iter()
                .any(|place| field.contains(place) && matches!(place.steps[..], [_, Step::Slot(_)]))
        };
        self.fields.mapped().filter(is_used).filter_map(|field| Some((field, field.block.as_ref()?)))
    }

    pub(super) fn structure(&self) -> Structure {
        let (name, element) = (self.input.ident.to_string(), &self.storage.element);
        let fields = self.fields.mapped().map(|field| {
            let places = self.storage.places.iter().enumerate().filter(|(_, place)| field.contains(place));
            let parts: Vec<Part> = places.map(|(slot, place)| (&place.steps[1..], slot)).collect();
            let term = match (&field.block, parts.first()) {
                (Some(layout), Some(([Step::Slot(_)], _))) => {
                    let grid = layout.fill(|k| slot(parts[k].1));
                    if layout.is_dense() {
                        Term::Matrix(grid)
                    } else {
                        let structure = Rc::new(Structure::anonymous(text(field.ty), layout.clone()));
                        Term::Struct(Instance { structure, skipped: Skipped::Default, sample: None }, grid)
                    }
                }
                _ => tree(&parts),
            };
            (text(&field.member), term)
        });
        let (fields, element) =
            (Term::record(&name, fields), if self.is_generic() { "_".into() } else { text(element) });
        let may_skip = self.skipped().next().is_some() || self.blocks_in_use().any(|(_, layout)| !layout.is_dense());
        Structure { name, element, layout: self.layout.clone(), fields, may_skip }
    }

    pub(super) fn skipped(&self) -> impl Iterator<Item = &syn::Member> {
        self.fields.all.iter().filter(|field| field.role == Role::Skip).map(|field| &field.member)
    }
}

/// Padding reads as zero.
fn tree(parts: &[Part]) -> Term {
    let ((steps, last_index), inner) = (first_steps(parts), |step: &Step| tree(&below(parts, step)));
    match last_index {
        Some(last) => Term::Group(Kind::Array, (0..=last).map(|index| inner(&Step::Index(index))).collect()),
        None if steps.is_empty() => Term::Scalar(parts.first().map_or(Value::ZERO, |&(_, index)| slot(index))),
        None => Term::record("struct", steps.into_iter().map(|step| (text(step).split_off(1), inner(step)))),
    }
}
