//! The runner on a GPU. Unless the results go straight to one buffer or into one sum, they are staged, and tasks take
//! each part to its sink.

use super::call::{Bytes, Call, host_bytes};
use super::code::Code;
use super::error::Error;
use super::memory::{Cuda, Lists};
use super::parameters::{Launch, Parameters, bytes_of};
use super::queue::{Queue, Scratch};
use super::tasks::{Number, copy, partials, reduce, rows};
use smallmatrix::__private::CHUNK;
use smallmatrix::__private::tasks::{BLOCK_THREADS, MAX_INLINE, WARP_THREADS, Work, sums_in_registers};
use smallmatrix::batch::Item;
use smallmatrix::batch::backend::{Action, Kernel, Layout, Origin, Output, Place, Reduction, Signature};
use std::sync::Arc;

/// A warp takes a whole chunk to sum in registers, so fewer items than this would leave most of the GPU idle.
const MIN_IN_REGISTERS: usize = 1 << 18;

/// A kernel without its types.
#[derive(Debug)]
pub struct Description {
    symbol: &'static str,
    number: Number,
    /// Those of the arguments, and then of the result.
    layouts: Vec<Layout>,
    sums_in_registers: bool,
}

impl Description {
    pub fn of<K: Kernel<Out::Number, P, Out>, P: Signature<Out::Number>, Out: Item>() -> Result<Self, Error> {
        let (number, mut layouts) = (Number::of::<Out::Number>(), Vec::new());
        let [_, symbol] = K::SYMBOLS
            .iter()
            .find(|[element, _]| *element == number.name)
            .ok_or(Error::NotBuiltFor { kernel: K::NAME, element: number.name })?;
        P::layouts(&mut |layout| layouts.push(layout));
        layouts.push(const { Layout::of::<Out>() });
        Ok(Self { symbol, number, layouts, sums_in_registers: sums_in_registers::<Out>() })
    }
}

enum Given<'a> {
    /// A uniform of the host's.
    Bytes(&'a Bytes),
    At(u64),
    Gather {
        table: u64,
        indices: u64,
        corners: usize,
    },
}

struct Part<'a> {
    offset: usize,
    size: usize,
    action: Action<'a, Cuda>,
    to: u64,
}

struct Run<'a> {
    code: &'a Code,
    kernel: &'a Description,
    length: usize,
    arguments: Vec<Given<'a>>,
    parts: Vec<Part<'a>>,
}

/// # Safety
/// The origins and the outputs are those of this kernel's `Arguments` and `Sink`, which have `length` items.
pub unsafe fn run<'a>(
    code: &'a Code,
    queue: &'a Arc<Queue>,
    kernel: &'a Description,
    length: usize,
    origins: Vec<Origin<'a, Cuda>>,
    outputs: Vec<Output<'a, Cuda>>,
) -> Result<(), Error> {
    code.layouts.check(kernel.symbol, &kernel.layouts)?;
    let (mut call, mut stores) = (Call::new(queue), Vec::new());
    let mut run = Run { code, kernel, length, arguments: Vec::new(), parts: Vec::new() };
    let in_place = origins.iter().filter(|origin| matches!(origin, Origin::InPlace)).count();
    for Output { offset, size, action, place } in outputs {
        // SAFETY: an output's place is mutable. Only a scatter leaves some of it, and its table is never the host's.
        let to = unsafe { call.write(place, matches!(action, Action::Store) && stores.len() < in_place) }?;
        match action {
            Action::Store => stores.push(to),
            Action::Scatter(lists) | Action::ScatterAdd(lists) => _ = call.read_from(&lists.memory)?,
            Action::Reduce(..) => {}
        }
        run.parts.push(Part { offset, size, action, to });
    }
    for (origin, layout) in origins.into_iter().zip(&kernel.layouts) {
        run.arguments.push(match origin {
            // SAFETY: the place is borrowed for `'a`.
            Origin::Values(Place::Host(bytes, _)) if layout.is_uniform => Given::Bytes(unsafe { host_bytes(bytes) }),
            Origin::Values(place) => Given::At(call.read(place)?),
            Origin::Gather(table, Lists { memory, corners, .. }) => {
                Given::Gather { table: call.read(table)?, indices: call.read_from(memory)?, corners: *corners }
            }
            Origin::InPlace => Given::At(if stores.len() > 1 { stores.remove(0) } else { stores[0] }),
        });
    }
    // SAFETY: the functions were compiled for arguments of these kinds and layouts, every buffer has `length` items, and
    // every table the length that its indices were checked against.
    unsafe { call.finish(&|scratch| run.plan(scratch)) }
}

impl Run<'_> {
    fn plan(&self, scratch: &mut Scratch) -> Result<Vec<Launch>, Error> {
        let (&Self { code, length, .. }, &Description { number, .. }) = (self, self.kernel);
        let stride = self.kernel.layouts[self.arguments.len()].size;
        let (mut launches, sinks) = match self.parts[..] {
            [Part { action: Action::Store, size, to, .. }] if size == stride => return self.kernel(None, to, scratch),
            [Part { action: Action::Reduce(Reduction::Sum, _), size, to, .. }]
                if size == stride && self.kernel.sums_in_registers && length >= MIN_IN_REGISTERS =>
            {
                let chunks = length.div_ceil(CHUNK);
                let sums = partials(chunks, size, number, scratch);
                let tasks = reduce(Work::Join, Reduction::Sum, rows(sums, 0, size, chunks), to, number, scratch);
                (self.kernel(Some(chunks), sums, scratch)?, vec![tasks])
            }
            _ => {
                let staged = scratch.take(length.saturating_mul(stride));
                let tasks = |&Part { offset, size, ref action, to }: &Part<'_>| {
                    let results = rows(staged + offset as u64, stride, size, length);
                    match *action {
                        Action::Store => vec![copy(results, to)],
                        Action::Scatter(lists) => lists.scatter(results, to),
                        Action::ScatterAdd(lists) => lists.scatter_add(results, to, number, scratch),
                        Action::Reduce(reduction, _) => reduce(Work::Chunks, reduction, results, to, number, scratch),
                    }
                };
                let sinks = self.parts.iter().map(tasks).collect();
                (self.kernel(None, staged, scratch)?, sinks)
            }
        };
        launches.extend(code.drain(sinks, number)?);
        Ok(launches)
    }

    /// Stores each result, or the sums of so many chunks.
    fn kernel(&self, chunks: Option<usize>, results: u64, scratch: &mut Scratch) -> Result<Vec<Launch>, Error> {
        let arguments = || self.arguments.iter().zip(&self.kernel.layouts);
        let is_plain = |(given, layout): (&Given<'_>, &Layout)| match given {
            Given::Bytes(_) => true,
            Given::At(_) => !layout.is_uniform,
            Given::Gather { .. } => false,
        };
        let is_plain = chunks.is_none() && arguments().all(is_plain);
        let (mut launches, mut parameters) = (Vec::new(), Parameters::default());
        for (given, layout) in arguments() {
            let mut shared = |value: &Bytes, address: u64| {
                parameters.start();
                if layout.size <= MAX_INLINE {
                    parameters.append(value);
                    parameters.append(&[std::mem::MaybeUninit::new(0); MAX_INLINE][value.len()..layout.size]);
                    parameters.pad(8);
                }
                parameters.append(bytes_of(&address));
                parameters.pad(layout.alignment);
            };
            match *given {
                // The function has no parameter for a value without bytes.
                Given::Bytes([]) if is_plain => {}
                Given::Bytes(value) if is_plain => {
                    parameters.start();
                    parameters.append(value);
                }
                Given::Bytes(value) if value.len() <= MAX_INLINE => shared(value, 0),
                Given::Bytes(value) => {
                    let address = scratch.take(value.len());
                    launches.extend(self.code.fill(address, 1, value)?);
                    shared(&[], address);
                }
                Given::At(address) if layout.is_uniform => shared(&[], address),
                Given::At(address) if is_plain => parameters.push(address),
                Given::At(address) => parameters.push([address, 0, 0]),
                Given::Gather { table, indices, corners } => parameters.push([table, indices, corners as u64]),
            }
        }
        parameters.push(results);
        parameters.push(self.length);
        let (suffix, threads) = match chunks {
            Some(chunks) => ("_sum", chunks * WARP_THREADS),
            None => (if is_plain { "" } else { "_run" }, self.length),
        };
        let symbol = self.kernel.symbol;
        let function = self.code.function(&[symbol, suffix].concat(), || Error::NoEntryPoint(symbol))?;
        launches.push(Launch::new(function, threads, BLOCK_THREADS, parameters)?);
        Ok(launches)
    }
}
