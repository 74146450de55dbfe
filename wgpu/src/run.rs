//! Runs a kernel. Its shader stores what it can, and stages the rest for tasks.

use crate::error::Error;
use crate::gpu::Call;
use crate::memory::{Bytes, Span, Wgpu, bytes_of};
use crate::shader::{Form, Source, Target};
use crate::tasks::number_size;
use smallmatrix::batch::RunError;
use smallmatrix::batch::backend::{Action, Origin, Output, Place};
use smallmatrix::wgsl::backend::{Role, Traced};
use std::any::TypeId;
use std::mem::MaybeUninit;

/// What a shader is given, in the order that [`Form`] states.
#[derive(Default)]
struct Bound {
    form: Form,
    uniforms: Vec<MaybeUninit<u8>>,
    spans: Vec<Span>,
    /// Whether the kernel is sure not to fail.
    is_trusted: bool,
}

impl Bound {
    fn append(&mut self, bytes: &Bytes) {
        self.uniforms.extend(bytes);
        self.uniforms.resize(self.uniforms.len().next_multiple_of(16), MaybeUninit::new(0));
    }
}

impl Call<'_> {
    /// A binding must have room for one item.
    fn bindable(&self, span: Span, item: usize) -> Result<Span, Error> {
        if span.size == 0 { self.new_span(item.max(4)) } else { Ok(span) }
    }

    /// `stores` are the parts that go to containers.
    fn bind_sources(
        &mut self,
        kernel: &Traced,
        length: usize,
        origins: &[Origin<'_, Wgpu>],
        mut stores: &[usize],
    ) -> Result<Bound, Error> {
        let (mut bound, mut pairs) = (Bound::default(), None);
        bound.append(bytes_of(&(length as u32)));
        for (origin, port) in origins.iter().zip(&kernel.arguments) {
            let (source, place, indices) = match origin {
                Origin::Values(Place::Host(bytes, _)) if port.role == Role::Uniform => {
                    // SAFETY: a place is borrowed.
                    bound.append(unsafe { &*(*bytes as *const Bytes) });
                    (Source::Inline, None, None)
                }
                Origin::Values(place) => {
                    (if port.role == Role::Uniform { Source::Shared } else { Source::Each }, Some(place), None)
                }
                Origin::Gather(table, lists) => {
                    (Source::Gather { corners: lists.corners }, Some(table), Some(&lists.indices))
                }
                Origin::InPlace => {
                    let part = stores[0];
                    stores = &stores[usize::from(stores.len() > 1)..];
                    (Source::InPlace(part), None, None)
                }
                Origin::Count => (Source::Count, None, None),
                Origin::Slice(place, entries, is_trusted) => {
                    u32::try_from(entries * port.parts).map_err(|_| RunError::TooManyIndices)?;
                    bound.append(bytes_of(&(*entries as u32)));
                    bound.is_trusted |= is_trusted;
                    (Source::Slice, Some(place), None)
                }
                Origin::Side { table, pairs: own, is_other } => {
                    pairs = own.as_ref().map(|found| [&found.owns, &found.starts, &found.windows]);
                    let found = own.as_ref().filter(|_| *is_other);
                    bound.spans.extend(
                        found
                            .map(|found| self.sorted_copy(&self.span_of(table)?, &found.order, port.size))
                            .transpose()?,
                    );
                    (Source::Side { is_other: *is_other }, found.is_none().then_some(table), None)
                }
            };
            bound.form.sources.push(source);
            bound.spans.extend(place.map(|place| self.bindable(self.span_of(place)?, port.size)).transpose()?);
            bound.spans.extend(indices.map(|span| self.own(span).cloned()).transpose()?);
        }
        pairs.into_iter().flatten().try_for_each(|span| self.own(span).map(|span| bound.spans.push(span.clone())))?;
        Ok(bound)
    }

    /// # Safety
    /// The origins and the outputs are those of this kernel's `Arguments` and `Sink`, which have `length` items.
    pub unsafe fn run(
        &mut self,
        key: TypeId,
        kernel: &Traced,
        length: usize,
        origins: &[Origin<'_, Wgpu>],
        outputs: &[Output<'_, Wgpu>],
    ) -> Result<(), Error> {
        let stores = Vec::from_iter((0..outputs.len()).filter(|&part| matches!(outputs[part].action, Action::Store)));
        let Bound { mut form, uniforms, mut spans, is_trusted } =
            self.bind_sources(kernel, length, origins, &stores)?;
        let sinks = outputs.iter().map(|output| self.span_of(&output.place)).collect::<Result<Vec<_>, _>>()?;
        let mut written = Vec::new();
        for (&Output { offset, size, ref action, .. }, sink) in outputs.iter().zip(&sinks) {
            let (target, is_staged) = match *action {
                Action::Store => (Target::Store, false),
                Action::AddToOwn => (Target::AddToOwn, false),
                Action::Scatter(lists) => {
                    spans.push(self.own(&lists.lasts)?.clone());
                    (Target::Scatter { corners: lists.corners }, false)
                }
                Action::ScatterAdd(lists, 0) => self.own(&lists.slots).map(|_| (Target::Store, true))?,
                Action::ScatterAdd(lists, side) => {
                    self.own(&lists.slots).map(|_| (Target::Blocks { across: lists.corners.isqrt(), side }, true))?
                }
                Action::Reduce(reduction, _) => (Target::staging(reduction), true),
            };
            form.parts.push(([offset, size], target));
            written.push(if is_staged { self.scratch(length.max(1).saturating_mul(size))? } else { sink.clone() });
        }
        let (report, mut failed) = (kernel.may_fail().then(|| self.upload(bytes_of(&u32::MAX))).transpose()?, u32::MAX);
        if length > 0 {
            let (key, all) = ((key, form), Vec::from_iter(spans.iter().chain(&written).chain(&report)));
            let pipeline = match self.state.runs.get(&key) {
                Some(known) => known.clone(),
                None => {
                    let counts = [spans.len(), all.len()];
                    let new = self.compile(&key.1.shader(kernel), kernel.is_double, kernel.has_loops(), counts)?;
                    self.state.runs.entry(key).or_insert(new).clone()
                }
            };
            self.dispatch(&pipeline, &uniforms, &all, length)?;
        }
        if let Some(report) = report.filter(|_| !is_trusted) {
            failed = self.words(&report)?[0];
        }
        for ((output, sink), staged) in outputs.iter().zip(&sinks).zip(written) {
            let (is_double, words) = (kernel.is_double, output.size / number_size(kernel.is_double));
            match output.action {
                // An item that has failed has staged nothing.
                _ if failed != u32::MAX => {}
                Action::ScatterAdd(lists, _) => {
                    self.scatter_add(&staged, lists, sink, words / lists.corners.max(1), is_double)?
                }
                Action::Reduce(reduction, _) => self.reduce(staged, [length, words], reduction, sink, is_double)?,
                Action::Store | Action::Scatter(_) | Action::AddToOwn => {}
            }
            if let Place::Host(bytes, _) = output.place {
                // SAFETY: an output's place is mutable, and the span has its old items or valid new ones.
                self.read(sink, unsafe { &mut *(bytes as *mut Bytes) })?;
            }
        }
        if failed == u32::MAX { Ok(()) } else { Err(RunError::lookup(failed as usize).into()) }
    }
}
