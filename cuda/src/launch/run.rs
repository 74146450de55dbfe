//! The runner on a GPU. Unless the results go straight to one buffer or into one sum, they are staged, and tasks take
//! each part to its sink.

use super::call::{Bytes, Call, host_bytes};
use super::code::Code;
use super::error::Error;
use super::memory::{Cuda, Found, Lists};
use super::parameters::{Launch, Parameters, bytes_of};
use super::queue::{Queue, Scratch};
use super::sorting::{NOTHING, Plan};
use super::tasks::{Number, copy, partials, reduce, rows};
use smallmatrix::__private::CHUNK;
use smallmatrix::__private::tasks::{
    BLOCK_THREADS, MAX_INLINE, Task, WARP_THREADS, WATCHED_BYTES, Walk, Work, adds_in_registers, sums_in_registers,
};
use smallmatrix::Real;
use smallmatrix::batch::RunError;
use smallmatrix::batch::backend::{Action, Kernel, Layout, Origin, Output, Over, Place, Reduction, Signature};
use std::sync::Arc;

/// A warp takes a whole chunk to sum in registers, so fewer items than this would leave most of the GPU idle.
const MIN_IN_REGISTERS: usize = 1 << 18;
/// Fewer bytes of results stay in the cache, where staging them is quicker still.
const MIN_BYTES_IN_REGISTERS: usize = 1 << 23;
/// A thread takes a whole list of a scatter, which has up to 64 items.
const MIN_ADDED_IN_REGISTERS: usize = 1 << 18;

/// A kernel without its types.
#[derive(Debug)]
pub struct Description {
    symbol: &'static str,
    number: Number,
    /// Those of the arguments, and then of the result.
    layouts: Vec<Layout>,
    sums_in_registers: bool,
    adds_in_registers: bool,
    has_tables: bool,
}

impl Description {
    pub fn of<T: Real, K: Kernel<T, P, Out>, P: Signature<T>, Out: Over<T>>() -> Result<Self, Error> {
        let (number, mut layouts) = (Number::of::<T>(), Vec::new());
        let [_, symbol] = K::SYMBOLS
            .iter()
            .find(|[element, _]| *element == number.name)
            .ok_or(Error::NotBuiltFor { kernel: K::NAME, element: number.name })?;
        P::layouts(&mut |layout| layouts.push(layout));
        let item = layouts.iter().filter(|layout| !layout.is_uniform).map(|layout| layout.size).sum();
        layouts.push(const { Layout::of::<Out>() });
        Ok(Self {
            symbol,
            number,
            layouts,
            sums_in_registers: sums_in_registers::<Out>() && !P::HAS_TABLES,
            adds_in_registers: adds_in_registers::<Out>(item) && number.name == "f32" && !P::HAS_TABLES,
            has_tables: P::HAS_TABLES,
        })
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
    Count,
    Slice(u64, usize),
    /// The table of the own points of pairs, or with `true` of the others.
    Side(u64, bool),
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
    pairs: Option<&'a Found>,
}

/// Which of a kernel's entry points runs.
#[derive(Clone, Copy)]
enum Form<'a> {
    Stores,
    /// Of so many chunks.
    Sums(usize),
    Pairs(&'a Found),
    /// In place of this task, which would spread staged results.
    Adds(Task),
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
    let mut run = Run { code, kernel, length, arguments: Vec::new(), parts: Vec::new(), pairs: None };
    let in_place = origins.iter().filter(|origin| matches!(origin, Origin::InPlace)).count();
    let may_fail = kernel.has_tables && !origins.iter().any(|origin| matches!(origin, Origin::Slice(.., true)));
    for Output { offset, size, action, place } in outputs {
        // SAFETY: an output's place is mutable. A table that is only partly written is never the host's.
        let to = unsafe {
            call.write(place, matches!(action, Action::Store) && (stores.len() < in_place || kernel.has_tables))
        }?;
        match action {
            Action::Store => stores.push(to),
            Action::Scatter(lists) | Action::ScatterAdd(lists, _) => _ = call.read_from(&lists.memory)?,
            Action::AddToOwn | Action::Reduce(..) => {}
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
            Origin::Count => Given::Count,
            Origin::Slice(place, length, _) => Given::Slice(call.read(place)?, length),
            Origin::Side { table, pairs, is_other } => {
                run.pairs = pairs.0.as_ref();
                Given::Side(call.read(table)?, is_other)
            }
        });
    }
    run.pairs.map(|found| call.read_from(&found.memory)).transpose()?;
    // SAFETY: the functions were compiled for arguments of these kinds and layouts, every buffer has `length` items, and
    // every table the length that its indices were checked against.
    unsafe {
        if !may_fail {
            return call.finish(&|scratch| run.plan(scratch.take(8), scratch).map(|stages| stages.concat()));
        }
        let plan = |scratch: &mut Scratch| {
            let (Plan { launches, .. }, report) = Plan::reporting(code, scratch)?;
            Ok((launches, report, run.plan(report, scratch)?))
        };
        let mut failed = [NOTHING];
        queue.in_steps(&plan, |(clearing, report, [first, sinks]), steps| {
            steps.start(&clearing).and_then(|()| steps.start(&first)).and_then(|()| steps.read(report, &mut failed))?;
            // An item that has failed has staged nothing.
            if failed == [NOTHING] { steps.start(&sinks) } else { Ok(()) }
        })?;
        if failed == [NOTHING] || run.stores_directly() {
            call.bring_back()?;
        }
        if failed == [NOTHING] { Ok(()) } else { Err(RunError::lookup(failed[0] as usize).into()) }
    }
}

impl Run<'_> {
    fn stride(&self) -> usize {
        self.kernel.layouts[self.arguments.len()].size
    }

    fn stores_directly(&self) -> bool {
        matches!(self.parts[..], [Part { action: Action::Store, size, .. }] if size == self.stride())
    }

    /// The launches of the kernel, and those for its sinks.
    fn plan(&self, report: u64, scratch: &mut Scratch) -> Result<[Vec<Launch>; 2], Error> {
        let (&Self { code, length, .. }, &Description { number, .. }, stride) = (self, self.kernel, self.stride());
        let (launches, sinks) = match self.parts[..] {
            [Part { to, .. }] if self.stores_directly() => {
                (self.kernel(Form::Stores, [to, report], scratch)?, Vec::new())
            }
            [Part { action: Action::Reduce(Reduction::Sum, _), size, to, .. }]
                if size == stride
                    && self.kernel.sums_in_registers
                    && length >= MIN_IN_REGISTERS.max(MIN_BYTES_IN_REGISTERS / size.max(1))
                    && self.pairs.is_none() =>
            {
                let chunks = length.div_ceil(CHUNK);
                let sums = partials(chunks, size, number, scratch);
                let tasks = reduce(Work::Join, Reduction::Sum, rows(sums, 0, size, chunks), to, number, scratch);
                (self.kernel(Form::Sums(chunks), [sums, report], scratch)?, vec![tasks])
            }
            [Part { action: Action::ScatterAdd(lists @ Lists { corners: 1, .. }, 0), size, to, .. }]
                if size == stride
                    && self.kernel.adds_in_registers
                    && length >= MIN_ADDED_IN_REGISTERS
                    && to.is_multiple_of(16)
                    && !self.arguments.iter().any(|given| matches!(given, Given::Gather { .. })) =>
            {
                let (tasks, mut launches) =
                    (lists.scatter_add(rows(0, size, size, length), to, number, scratch), Vec::new());
                let (lists, strands): (Vec<Task>, _) = tasks.into_iter().partition(|task| task.work == Work::Spread);
                for task in lists.into_iter().filter(|task| task.length > 0) {
                    launches.extend(self.kernel(Form::Adds(task), [to, report], scratch)?);
                }
                (launches, vec![strands])
            }
            _ => {
                let staged = scratch.take(length.saturating_mul(stride));
                let tasks = |&Part { offset, size, ref action, to }: &Part<'_>| {
                    let results = rows(staged + offset as u64, stride, size, length);
                    match *action {
                        Action::Store => vec![copy(results, to)],
                        Action::Scatter(lists) => lists.scatter(results, to),
                        Action::ScatterAdd(lists, side) => {
                            let (across, side) = (lists.corners.isqrt() as u32, side as u32);
                            lists.scatter_add(Task { across, side, ..results }, to, number, scratch)
                        }
                        Action::AddToOwn => {
                            let entries = self.pairs.map_or(0, |found| found.own_order);
                            vec![Task { work: Work::Add, unit: number.size as u32, to, entries, ..results }]
                        }
                        Action::Reduce(reduction, _) => reduce(Work::Chunks, reduction, results, to, number, scratch),
                    }
                };
                let sinks = self.parts.iter().map(tasks).collect();
                (self.kernel(self.pairs.map_or(Form::Stores, Form::Pairs), [staged, report], scratch)?, sinks)
            }
        };
        Ok([launches, code.drain(sinks, number)?])
    }

    /// A bit for each number of the result that has this reduction.
    fn words_with(&self, wanted: Reduction) -> u64 {
        let parts =
            self.parts.iter().filter(|part| matches!(part.action, Action::Reduce(reduction, _) if reduction == wanted));
        let size = self.kernel.number.size;
        parts.flat_map(|part| part.offset / size..(part.offset + part.size) / size).map(|word| 1 << word).sum()
    }

    fn kernel(&self, form: Form<'_>, [results, report]: [u64; 2], scratch: &mut Scratch) -> Result<Vec<Launch>, Error> {
        if self.length == 0 {
            return Ok(Vec::new());
        }
        let arguments = || self.arguments.iter().zip(&self.kernel.layouts);
        let is_plain = |(given, layout): (&Given<'_>, &Layout)| match given {
            Given::Bytes(_) | Given::Slice(..) => true,
            Given::At(_) => !layout.is_uniform,
            Given::Gather { .. } | Given::Count | Given::Side(..) => false,
        };
        let is_plain = matches!(form, Form::Stores) && arguments().all(is_plain);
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
                Given::Count => parameters.push([0_u64; 3]),
                Given::Slice(address, length) if address.is_multiple_of(16) => {
                    parameters.push([address, length as u64, report])
                }
                Given::Slice(address, length) => {
                    let aligned = scratch.take(length * layout.size);
                    launches.push(self.code.copy(copy(rows(address, 0, length * layout.size, 1), aligned))?);
                    parameters.push([aligned, length as u64, report]);
                }
                Given::Side(table, is_other) => match self.pairs.filter(|_| is_other) {
                    // In the order of the cells, the entries that neighbouring threads read lie together.
                    Some(&Found { other_order, cells, .. }) => {
                        let (length, units) = (cells.others as usize, layout.size.div_ceil(16));
                        let sorted = scratch.take(16 * units * length);
                        let given = Parameters::of(&[table, other_order, sorted, length as u64, layout.size as u64]);
                        launches.push(self.code.shared("smallmatrix_sort_entries", units * length, given)?);
                        parameters.push([sorted, 1]);
                    }
                    None => parameters.push([table, 0]),
                },
            }
        }
        match form {
            Form::Adds(task) => parameters.push(task),
            _ => parameters.push(results),
        }
        let (suffix, threads) = match form {
            Form::Sums(chunks) => ("_sum", chunks * WARP_THREADS),
            Form::Stores => (if is_plain { "" } else { "_run" }, self.length),
            Form::Pairs(_) => ("_pairs", self.length),
            Form::Adds(task) => ("_add", task.length as usize),
        };
        let symbol = self.kernel.symbol;
        let function = self.code.function(&[symbol, suffix].concat(), || Error::NoEntryPoint(symbol))?;
        let shared_bytes = if self.kernel.has_tables { WATCHED_BYTES } else { 0 };
        let mut launch = Launch { shared_bytes, ..Launch::new(function, threads, BLOCK_THREADS, parameters)? };
        let Form::Pairs(found) = form else {
            if !matches!(form, Form::Adds(_)) {
                launch.parameters.push(self.length);
            }
            launches.push(launch);
            return Ok(launches);
        };
        let [least, greatest] = [Reduction::Minimum, Reduction::Maximum].map(|reduction| self.words_with(reduction));
        for round in found.each_round(self.code, scratch.take(if found.rounds > 1 { found.round_bytes() } else { 0 })) {
            let ((windows, search), mut launch) = (round?, launch.clone());
            let (order, is_first) = (found.own_order, search.is_none().into());
            launch.parameters.push(Walk { windows, order, owns: self.length as u64, least, greatest, is_first });
            launches.extend(search.into_iter().chain([launch]));
        }
        Ok(launches)
    }
}
