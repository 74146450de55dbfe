//! Plans the search for pairs.

use super::call::Call;
use super::code::Code;
use super::error::Error;
use super::memory::{Cuda, Found, Neighbours};
use super::module::Module;
use super::parameters::{Launch, Parameters};
use super::queue::Scratch;
use super::sorting::{NOTHING, Plan, check_report};
use super::tasks::Number;
use smallmatrix::__private::tasks::Finding;
use smallmatrix::batch::RunError;
use smallmatrix::batch::backend::{Place, Search, WINDOWS};
use std::sync::Arc;

/// The last few points that a window's test loads may be past the end.
const PADDING: usize = 4;
/// In a report, it is added to the index of a bad point among the others.
const OTHERS: u64 = 1 << 32;

impl Found {
    pub(super) const fn round_bytes(&self) -> usize {
        8 * (WINDOWS + 1) * self.finding.owns as usize
    }

    pub(super) fn find(&self, code: &Code, finding: Finding) -> Result<Launch, Error> {
        let mut parameters = Parameters::of(&[finding]);
        parameters.push(self.cells);
        code.shared(&["smallmatrix_find_windows_", self.number].concat(), finding.owns as usize, parameters)
    }

    /// Where each round's windows are, and the search for them unless they are kept. The later ones all go to `room`.
    pub(super) fn each_round(
        &self,
        code: &Code,
        room: u64,
    ) -> impl Iterator<Item = Result<(u64, Option<Launch>), Error>> {
        (0..self.rounds).map(move |round| match round {
            0 => Ok((self.finding.round, None)),
            _ => {
                let earlier = if round == 1 { self.finding.round } else { room };
                Ok((room, Some(self.find(code, Finding { earlier, round: room, ..self.finding })?)))
            }
        })
    }
}

impl Module {
    /// # Safety
    /// As for the device's `search`.
    pub(super) unsafe fn find_pairs<'a>(
        &'a self,
        neighbours: &mut Neighbours,
        search: Search<Place<'a, Cuda>>,
        number: Number,
    ) -> Result<(), Error> {
        let Search { cells, lengths: [owns, table], others: given, owns: given_owns } = search;
        let (others, is_listed, mut call) = (cells.others as usize, cells.dimensions == 0, Call::new(&self.gpu.queue));
        let (given, given_owns) = (call.read(given)?, given_owns.map(|place| call.read(place)).transpose()?);
        let (point, apart) =
            (if is_listed { 0 } else { 4 * number.size }, if cells.is_one_set == 1 { 0 } else { owns });
        let sizes = [
            4 * others,
            point * (others + PADDING),
            4 * apart,
            point * apart,
            4 * cells.starts(),
            8 * (WINDOWS + 1) * owns,
        ];
        let divide = |room: &mut Scratch| sizes.map(|bytes| room.take(bytes));
        let (memory, [other_order, other_points, own_order, own_points, starts, round]) = match neighbours.0.take() {
            Some(Found { memory, .. })
                if Arc::ptr_eq(&memory.queue, &self.gpu.queue) && memory.count >= Scratch::needed(divide) =>
            {
                let addresses = divide(&mut Scratch::at(memory.address));
                (memory, addresses)
            }
            old => {
                drop(old);
                self.gpu.divided(divide)?
            }
        };
        let [own_order, own_points] =
            if cells.is_one_set == 1 { [other_order, other_points] } else { [own_order, own_points] };
        let finding = Finding { own_points, other_points, starts, owns: owns as u64, round, ..Finding::default() };
        let mut found = Found { memory, cells, number: number.name, finding, own_order, other_order, rounds: 1 };
        let plan = |scratch: &mut Scratch| {
            let (mut plan, report) = Plan::reporting(&self.code, scratch)?;
            let mut sort = |plan: &mut Plan<'_>, [points, order, sorted]: [u64; 3], length: usize, first: u64| {
                let (keys, name) = (scratch.take(4 * length), ["place_points_", number.name].concat());
                let place = |plan: &mut Plan<'_>, order: u64, to: u64| {
                    let mut parameters = Parameters::of(&[points, order, to, report, length as u64, first]);
                    parameters.push(cells);
                    plan.add_with(&name, length, parameters)
                };
                place(plan, 0, keys)?;
                let keys = plan.sort([keys, 0, order], length, cells.buckets as usize, scratch)?;
                place(plan, order, sorted).map(|()| keys)
            };
            let keys = if is_listed {
                let [keys, values] = [0; 2].map(|_| scratch.take(4 * others));
                for (side, copy, limit) in [(0, keys, owns), (1, values, table)] {
                    plan.add("check_indices", others, &[given, copy, report, others as u64, side, 2, limit as u64])?;
                }
                // A sort of equal keys numbers them.
                let zeros = scratch.take(4 * owns);
                plan.launches.extend(self.code.fill(zeros, owns, super::parameters::bytes_of(&0_u32))?);
                plan.sort([zeros, 0, own_order], owns, 1, scratch)?;
                plan.sort([keys, values, other_order], others, owns, scratch)?
            } else {
                given_owns.map(|points| sort(&mut plan, [points, own_order, own_points], owns, 0)).transpose()?;
                sort(&mut plan, [given, other_order, other_points], others, OTHERS)?
            };
            plan.add("find_starts", cells.starts(), &[keys, starts, others as u64, cells.buckets.into()])?;
            plan.launches.push(found.find(&self.code, Finding { report, ..finding })?);
            Ok((plan.launches, report))
        };
        let mut report = [0_u64; 2];
        // SAFETY: the caller's promise; and each array has room for what is written to it.
        self.gpu.queue.in_steps(&plan, |(launches, at), steps| unsafe {
            steps.start(&launches).and_then(|()| steps.read(at, &mut report))
        })?;
        if is_listed {
            check_report(report[0], 2, |side| [owns, table][side])?;
        } else if report[0] != NOTHING {
            let name = if given_owns.is_none() {
                "`points`"
            } else if report[0] < OTHERS {
                "`owns`"
            } else {
                "`others`"
            };
            return Err(RunError::point(name, (report[0] % OTHERS) as usize).into());
        }
        found.rounds = (!report[1] as usize).div_ceil(WINDOWS).max(1);
        neighbours.0 = Some(found);
        Ok(())
    }

    pub(super) fn list_pairs(&self, found: &Found) -> Result<Vec<[u32; 2]>, Error> {
        let (mut call, owns) = (Call::new(&self.gpu.queue), found.finding.owns as usize);
        call.read_from(&found.memory)?;
        let (mut own_order, mut other_order) = (vec![0_u32; owns], vec![0_u32; found.cells.others as usize]);
        let (mut windows, mut pairs) = (vec![[0_u32; 2]; WINDOWS * owns], Vec::<[u32; 2]>::new());
        // SAFETY: the arrays have these lengths, and each search is one that a run would make.
        self.gpu.queue.in_steps(&|scratch| Ok(scratch.take(found.round_bytes())), |room, steps| unsafe {
            steps.read(found.own_order, &mut own_order)?;
            steps.read(found.other_order, &mut other_order)?;
            for round in found.each_round(&self.code, room) {
                let (address, search) = round?;
                steps.start(search.as_slice()).and_then(|()| steps.read(address, &mut windows))?;
                for own in 0..owns {
                    for &[first, bits] in windows[own..].iter().step_by(owns).take_while(|window| window[1] != 0) {
                        pairs.try_reserve(32).map_err(|_| RunError::OutOfMemory)?;
                        pairs.extend(
                            (0..32)
                                .filter(|k| bits >> k & 1 == 1)
                                .map(|k| [own as u32, other_order[(first + k) as usize]]),
                        );
                    }
                }
            }
            Ok(())
        })?;
        pairs.sort_by_key(|pair| pair[0]);
        pairs.iter_mut().for_each(|pair| pair[0] = own_order[pair[0] as usize]);
        Ok(pairs)
    }
}
