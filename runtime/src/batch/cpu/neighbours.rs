//! Sorts points into buckets, and finds their windows.

use super::call::{Cores, Sent};
use crate::Real;
use crate::arch::{Job, Lanes, Register};
use crate::batch::RunError;
use crate::batch::cells::{Cells, Cursor, END, ROW, Round, START, Search, WINDOWS, excess};
use crate::number::Float;
use core::slice;
use std::vec::Vec;

/// A window may be loaded whole, although it starts at the last point.
const PADDING: usize = 32;
/// The own points that a thread searches for at a time.
const PIECE: usize = 1024;

#[derive(Default)]
struct Sorted {
    /// The index of each point, and padding.
    order: Vec<u32>,
    /// Room for each of three coordinates, as long as the order.
    room: Vec<f64>,
    /// The bucket of each point, as they were given.
    keys: Vec<u32>,
    starts: Vec<u32>,
}

type Find = fn(&Neighbours, usize, Cursor, &mut [Round]);

#[derive(Default)]
pub struct Neighbours {
    cells: Cells,
    others: Sorted,
    /// Not used if the others are the own points too.
    owns: Sorted,
    pub rounds: Vec<Round>,
    find: Option<Find>,
}

fn make_room<V: Clone>(list: &mut Vec<V>, length: usize, blank: V) -> Result<(), RunError> {
    list.try_reserve_exact(length.saturating_sub(list.len())).map_err(|_| RunError::OutOfMemory)?;
    list.resize(length, blank);
    Ok(())
}

impl Sorted {
    fn axes<F: Float>(&self) -> [&[F]; 3] {
        let length = self.order.len();
        // SAFETY: the room has three floats for each place in the order, and any bits make one.
        build!(k < 3, unsafe { slice::from_raw_parts(self.room.as_ptr().cast::<F>().add(k * length), length) })
    }

    /// A stable sort by the keys. `place` is told where each goes, and returns its entry of the order.
    fn sort(&mut self, cells: &Cells, mut place: impl FnMut(usize, usize) -> u32) -> Result<(), RunError> {
        let (Self { order, keys, starts, .. }, buckets) = (self, cells.buckets as usize);
        make_room(order, keys.len() + PADDING, 0)?;
        starts.clear();
        make_room(starts, cells.starts(), 0)?;
        keys.iter().for_each(|&key| starts[key as usize] += 1);
        (1..=buckets).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        for (index, &key) in keys.iter().enumerate().rev() {
            starts[key as usize] -= 1;
            order[starts[key as usize] as usize] = place(index, starts[key as usize] as usize);
        }
        (1..ROW as usize).for_each(|k| starts[buckets + k] = starts[buckets] + starts[k]);
        Ok(())
    }

    fn of_points<F: Float>(&mut self, cells: &Cells, numbers: &[F], name: &'static str) -> Result<(), RunError> {
        let (dimensions, count) = (cells.dimensions as usize, numbers.len() / cells.dimensions as usize);
        let point = |index: usize| cells.placed(|k| numbers[index * dimensions + k]);
        make_room(&mut self.keys, count, 0)?;
        for (item, key) in self.keys.iter_mut().enumerate() {
            *key = cells.bucket(point(item).ok_or(RunError::Point { name, item })?, [F::ZERO; 3]);
        }
        self.sort(cells, |index, _| index as u32)?;
        make_room(&mut self.room, (3 * self.order.len() * size_of::<F>()).div_ceil(8), 0.0)?;
        // SAFETY: as in `axes`.
        let room = unsafe { slice::from_raw_parts_mut(self.room.as_mut_ptr().cast::<F>(), 3 * self.order.len()) };
        for (position, &index) in self.order[..count].iter().enumerate() {
            let point = point(index as usize).unwrap_or([F::ZERO; 3]);
            each!(k < 3, { room[k * self.order.len() + position] = point[k] });
        }
        Ok(())
    }

    fn of_list(&mut self, cells: &Cells, pairs: &[[u32; 2]], lengths: [usize; 2]) -> Result<(), RunError> {
        if let Some((slot, &index)) =
            pairs.as_flattened().iter().enumerate().find(|&(slot, &index)| index as usize >= lengths[slot % 2])
        {
            return Err(RunError::Index { item: slot / 2, index, table: lengths[slot % 2] });
        }
        make_room(&mut self.keys, pairs.len(), 0)?;
        self.keys.iter_mut().zip(pairs).for_each(|(key, pair)| *key = pair[0]);
        self.sort(cells, |index, _| pairs[index][1])
    }
}

impl Neighbours {
    fn owns(&self) -> &Sorted {
        if self.cells.is_one_set == 1 { &self.others } else { &self.owns }
    }

    pub fn own_order(&self) -> &[u32] {
        &self.owns().order
    }

    pub fn other_order(&self) -> &[u32] {
        &self.others.order
    }

    /// After an error it has no own points.
    ///
    /// # Safety
    /// The places have as many points of `F`, or pairs, as the search says.
    pub unsafe fn fill<F: Float, C: Cores>(
        &mut self,
        Search { cells, lengths, others, owns }: Search<*const u8>,
    ) -> Result<(), RunError> {
        let mut rounds = core::mem::take(&mut self.rounds);
        // SAFETY: the caller's promise.
        unsafe {
            let numbers =
                |start: *const F, count: usize| slice::from_raw_parts(start, count * cells.dimensions as usize);
            if cells.dimensions == 0 {
                self.others.of_list(&cells, slice::from_raw_parts(others.cast(), cells.others as usize), lengths)?;
                make_room(&mut self.owns.order, lengths[0], 0)?;
                self.owns.order.iter_mut().zip(0..).for_each(|(entry, index)| *entry = index);
            } else {
                let name = if owns.is_some() { "`others`" } else { "`points`" };
                owns.map_or(Ok(()), |owns| self.owns.of_points(&cells, numbers(owns.cast(), lengths[0]), "`owns`"))?;
                self.others.of_points(&cells, numbers(others.cast(), lengths[1]), name)?;
            }
        }
        make_room(&mut rounds, lengths[0], [END; WINDOWS + 1])?;
        self.cells = cells;
        self.find = Some(Self::find::<F>);
        let (this, start) = (&*self, Sent(rounds.as_mut_ptr()));
        C::each(lengths[0].div_ceil(PIECE), &|piece| {
            let first = piece * PIECE;
            // SAFETY: each piece has its own rounds.
            this.find::<F>(first, START, unsafe {
                slice::from_raw_parts_mut(start.get().add(first), PIECE.min(lengths[0] - first))
            });
        });
        self.rounds = rounds;
        Ok(())
    }

    /// Returns whether there is one.
    pub fn next_round(&self, own: usize, round: &mut Round) -> bool {
        let find = self.find.filter(|_| round[WINDOWS] != END);
        find.map(|find| find(self, own, round[WINDOWS], slice::from_mut(round))).is_some()
    }

    /// Visits the other point of each of a round's pairs.
    #[inline(always)]
    pub fn each_other(&self, round: &Round, mut visit: impl FnMut(u32)) {
        for &[first, mut bits] in windows(round) {
            while bits != 0 {
                visit(self.others.order[(first + bits.trailing_zeros()) as usize]);
                bits &= bits - 1;
            }
        }
    }

    pub fn list(&self) -> Result<Vec<[u32; 2]>, RunError> {
        let mut pairs = Vec::new();
        for (own, mut round) in self.rounds.iter().copied().enumerate() {
            while {
                pairs.try_reserve(32 * WINDOWS).map_err(|_| RunError::OutOfMemory)?;
                self.each_other(&round, |other| pairs.push([self.own_order()[own], other]));
                self.next_round(own, &mut round)
            } {}
        }
        Ok(pairs)
    }

    fn find<F: Float>(&self, first: usize, cursor: Cursor, rounds: &mut [Round]) {
        let mut job = Finding { neighbours: self, first, cursor, rounds };
        if F::on_registers(&mut job) == 0 {
            let square = F::from_f64(self.cells.square);
            job.with::<F>(|others, point, first, count, shift| {
                let hit = |k: usize| {
                    u32::from(excess(others.map(|axis| axis[first + k]), point, shift, square) < F::ZERO) << k
                };
                (0..count).map(hit).sum()
            });
        }
    }
}

#[inline(always)]
pub fn windows(round: &Round) -> impl Iterator<Item = &[u32; 2]> {
    round[..WINDOWS].iter().take_while(|window| window[1] != 0)
}

struct Finding<'a> {
    neighbours: &'a Neighbours,
    first: usize,
    cursor: Cursor,
    rounds: &'a mut [Round],
}

impl Finding<'_> {
    #[inline(always)]
    fn with<F: Float>(&mut self, hits: impl Fn([&[F]; 3], [F; 3], usize, usize, [F; 3]) -> u32) {
        let (cells, Sorted { starts, .. }) = (self.neighbours.cells, &self.neighbours.others);
        let axes = |sorted| if cells.dimensions == 0 { [&[][..]; 3] } else { Sorted::axes::<F>(sorted) };
        let (owns, others) = (axes(self.neighbours.owns()), axes(&self.neighbours.others));
        for (round, own) in self.rounds.iter_mut().zip(self.first..) {
            let (point, mut count, mut next) = (build!(k < 3, owns[k].get(own).copied().unwrap_or(F::ZERO)), 0, END);
            cells.search(
                (own as u32, point),
                self.cursor,
                inlined!(|bucket| starts[bucket as usize]),
                inlined!(|first, count, shift| hits(others, point, first as usize, count as usize, shift)),
                inlined!(|window, cursor| {
                    round[count] = window;
                    count += 1;
                    next = if count > WINDOWS { cursor } else { END };
                    count <= WINDOWS
                }),
            );
            round[count.min(WINDOWS)] = [0, 0];
            round[WINDOWS] = next;
        }
    }
}

impl<F: Float> Job<F> for Finding<'_> {
    #[inline(always)]
    fn run<R: Register<Number = F>>(&mut self) -> usize {
        let square = Lanes::<R>::from_f64(self.neighbours.cells.square);
        self.with::<F>(inlined!(|others, point, first, count, shift| {
            let (others, mut bits) = (build!(k < 3, &others[k][first..first + PADDING]), 0);
            let [point, shift] = [build!(k < 3, Lanes::splat(point[k])), build!(k < 3, Lanes::splat(shift[k]))];
            each_of!(part, PADDING / R::WIDTH, {
                // A branch for each register would be hard to predict.
                if part * R::WIDTH < 16 || count > 16 {
                    let others = build!(k < 3, Lanes::<R>::load(&others[k][part * R::WIDTH..]));
                    bits |= R::signs(excess(others, point, shift, square).0) << (part * R::WIDTH);
                }
            });
            bits
        }));
        self.rounds.len()
    }
}
