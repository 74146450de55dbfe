//! Plans the launches that copy, fill, and take staged results to their sinks.

use super::call::Bytes;
use super::code::Code;
use super::error::Error;
use super::memory::{Level, Lists};
use super::parameters::{Launch, Parameters, blocks};
use super::queue::Scratch;
use smallmatrix::__private::tasks::{BLOCK_THREADS, FILLED_ROWS, PATTERN, TASKS, Task, Work};
use smallmatrix::Element;
use smallmatrix::batch::backend::Reduction;
use std::any::type_name;

/// Up to this many threads, a task is over so soon that sharing a launch pays.
const MAX_SHARING: usize = 1 << 17;

/// An element type.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub name: &'static str,
    pub size: usize,
    /// The size of the type that it is summed in.
    wide: usize,
}

impl Number {
    pub fn of<T: Element>() -> Self {
        // A user's type of the same name has another path, and so finds no function.
        let path = type_name::<T>();
        let is_ours = path.starts_with("half::") || path.starts_with("smallmatrix::");
        let name = path.rsplit("::").next().filter(|_| is_ours && !path.contains('<')).unwrap_or(path);
        Self { name, size: size_of::<T>(), wide: size_of::<T::Wide>() }
    }
}

/// `length` rows of `size` bytes, which lie `stride` bytes apart.
pub const fn rows(from: u64, stride: usize, size: usize, length: usize) -> Task {
    Task { from, stride: stride as u64, size: size as u64, length: length as u64, ..Task::NONE }
}

/// The widest of the sizes that divides the task's addresses.
fn unit(task: &Task, sizes: &[u32]) -> u32 {
    let all = task.from | task.to | task.stride | task.size;
    sizes.iter().copied().find(|&size| all.is_multiple_of(size.into())).unwrap_or(1)
}

pub fn copy(rows: Task, to: u64) -> Task {
    let task = Task { work: Work::Copy, to, ..rows };
    Task { unit: unit(&task, &[16, 4]), ..task }
}

/// The tasks for one sink, in order. `results` has its part of each staged result.
impl Lists {
    fn over(&self, results: Task, level: Level) -> Task {
        let (corners, Level { count, bounds, entries }) = (self.corners.max(1) as u64, level);
        Task {
            size: results.size / corners,
            length: count as u64,
            corners,
            entries,
            bounds,
            slots: self.slots,
            ..results
        }
    }

    pub(super) fn scatter(&self, results: Task, table: u64) -> Vec<Task> {
        vec![copy(self.over(results, self.all), table)]
    }

    pub(super) fn scatter_add(&self, results: Task, table: u64, number: Number, scratch: &mut Scratch) -> Vec<Task> {
        let results = Task { work: Work::Spread, unit: number.size as u32, to: table, ..results };
        let mut tasks = vec![self.over(results, Level { count: self.short, ..self.all })];
        let mut source = results;
        for &level in &self.levels {
            let mut task = self.over(source, level);
            if level.entries == 0 {
                task.to = scratch.take(level.count * task.size as usize / number.size * number.wide);
            }
            source = Task { work: Work::Strands, from: task.to, ..results };
            tasks.push(task);
        }
        tasks
    }
}

/// Reduces results, or with `Work::Join` partial results, level by level.
pub fn reduce(
    work: Work,
    reduction: Reduction,
    rows: Task,
    to: u64,
    number: Number,
    scratch: &mut Scratch,
) -> Vec<Task> {
    let (mut task, mut tasks) = (Task { work, reduction, unit: number.size as u32, to, ..rows }, Vec::new());
    while task.groups() > 1 {
        let partials = partials(task.groups(), task.size as usize, number, scratch);
        tasks.push(Task { to: partials, ..task });
        task = Task { work: Work::Join, from: partials, length: task.groups() as u64, ..task };
    }
    tasks.push(task);
    tasks
}

/// Room for so many partial results of an item of `size` bytes. Each number may have a position beside it.
pub const fn partials(count: usize, size: usize, number: Number, scratch: &mut Scratch) -> u64 {
    scratch.take(count * (size / number.size) * 2 * number.wide)
}

impl Code {
    pub(super) fn shared(&self, name: &str, threads: usize, parameters: Parameters) -> Result<Launch, Error> {
        Launch::new(self.function(name, || Error::NoEntryPoint("smallmatrix"))?, threads, BLOCK_THREADS, parameters)
    }

    pub(super) fn copy(&self, task: Task) -> Result<Launch, Error> {
        self.shared("smallmatrix_copy", task.threads(), Parameters::of(&[task]))
    }

    /// Writes `item` to each of `count` places from `to` on.
    pub(super) fn fill(&self, to: u64, count: usize, item: &Bytes) -> Result<Vec<Launch>, Error> {
        let launch = |(pattern, offset): (&Bytes, u64)| {
            let task = Task { to: to + offset, ..rows(0, item.len(), pattern.len(), count) };
            let task = Task { unit: unit(&task, &[16, 4]), ..task };
            let mut parameters = Parameters::of(&[task]);
            parameters.start();
            parameters.append(pattern);
            parameters.pad(PATTERN);
            self.shared(
                "smallmatrix_fill",
                count.div_ceil(FILLED_ROWS) * pattern.len() / task.unit as usize,
                parameters,
            )
        };
        item.chunks(PATTERN).zip((0..).step_by(PATTERN)).map(launch).collect()
    }

    /// Each sink's tasks run in order. Small ones of different sinks share a launch.
    pub(super) fn drain(&self, mut sinks: Vec<Vec<Task>>, number: Number) -> Result<Vec<Launch>, Error> {
        sinks.iter_mut().for_each(|tasks| tasks.retain(|task| task.threads() > 0));
        let mut launches = Vec::new();
        for stage in 0..sinks.iter().map(Vec::len).max().unwrap_or(0) {
            let (small, large): (Vec<Task>, Vec<Task>) =
                sinks.iter().filter_map(|tasks| tasks.get(stage)).partition(|task| task.threads() <= MAX_SHARING);
            for tasks in small.chunks(TASKS).chain(large.chunks(1)) {
                launches.push(self.together(tasks, number)?);
            }
        }
        Ok(launches)
    }

    fn together(&self, tasks: &[Task], number: Number) -> Result<Launch, Error> {
        match *tasks {
            [task @ Task { work: Work::Copy, .. }] => self.copy(task),
            [task @ Task { work: Work::Add, .. }] => {
                self.shared(&["smallmatrix_add_rows_", number.name].concat(), task.threads(), Parameters::of(&[task]))
            }
            [task @ Task { work: Work::Spread, .. }] => {
                let (task, form) = match (number.name, task.side) {
                    ("f32" | "f64", 0) if unit(&task, &[16]) == 16 => (Task { unit: 16, ..task }, "wide_"),
                    ("f32" | "f64", 3 | 6 | 9 | 12) => (Task { unit: 3 * task.unit, ..task }, "threes_"),
                    _ => (task, ""),
                };
                self.shared(
                    &["smallmatrix_spread_", form, number.name].concat(),
                    task.threads(),
                    Parameters::of(&[task]),
                )
            }
            _ => {
                let mut all = [Task::NONE; TASKS];
                for (slot, task) in all.iter_mut().zip(tasks) {
                    *slot = Task { blocks: blocks(task.threads(), BLOCK_THREADS)?, ..*task };
                }
                let threads = all.iter().map(|task| task.blocks as usize * BLOCK_THREADS as usize).sum();
                self.shared(&["smallmatrix_tasks_", number.name].concat(), threads, Parameters::of(&all))
            }
        }
    }
}
