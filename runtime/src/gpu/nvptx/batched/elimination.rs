//! Solutions and inverses, with the bits of `Lu::solve` and `Lu::inverse`.
//!
//! Rows stay in their threads while they are eliminated, and only their *positions* are exchanged. The factors then go
//! to the tile in order, and each thread substitutes on whole columns of the result.

use super::team::{Batch, Team, Tile};
use crate::Scalar;
use crate::arch::keep_rolled;
use crate::arch::nvptx::memory::sync_warp;
use crate::dense::scaling::{root_for, scaled_entry, top};
use crate::number::parts::{binade, is_finite, larger, smaller};

/// The rows of the tile after the matrix's: two for the scales of its rows and of its columns.
const EXTRA_ROWS: usize = 2;

/// With more right-hand sides, it is quicker to give each thread whole ones.
const MAX_SHARED_SIDES: usize = 2;

/// What a thread knows of its rows after elimination. The tile has `U`, and below it `L`.
struct Factored<T, const SLOTS: usize> {
    positions: [i32; SLOTS],
    scales: [T; SLOTS],
    is_valid: bool,
}

impl<T: Scalar> Batch<T> {
    #[inline(always)]
    pub unsafe fn inverse<const N: usize, const K: usize, const C: usize, const TEAM: usize, const SLOTS: usize>(self) {
        // SAFETY: the launch's promises; and the rows and columns are the tile's.
        unsafe {
            let team = team!(self.length, (N + EXTRA_ROWS) * Tile::<T, N>::PITCH);
            team.request::<T, N, N>(self.a, 0);
            team.wait();
            let tile = team.tile::<T, N>(0);
            let Factored { positions, scales, mut is_valid } = factor::<T, N, TEAM, SLOTS>(team, tile);
            let (mut x, mut checks) = ([[T::ZERO; N]; SLOTS], [T::ZERO; SLOTS]);
            each_of!(i, N, {
                each!(slot < SLOTS, { x[slot][i] = T::select(positions[slot] == i as i32, T::ONE, T::ZERO) })
            });
            let norms = substitute(tile, &mut x);
            sync_warp();
            tile.read(
                N + 1,
                [0, N],
                inlined!(|i, column| each!(slot < SLOTS, {
                    let entry = scaled_entry(x[slot][i], column, scales[slot]);
                    checks[slot] = T::add_product(checks[slot], entry, T::ZERO);
                    if team.row(slot) < N {
                        tile.set(i, team.row(slot), entry);
                    }
                })),
            );
            each!(slot < SLOTS, { is_valid &= is_regular::<T, N>(norms[slot] + checks[slot]) });
            team.store_checked::<T, N, N>(&self, 0, is_valid);
        }
    }

    /// A second tile has the right-hand sides, and below them the unit that each is scaled to.
    #[inline(always)]
    pub unsafe fn solve<const N: usize, const K: usize, const C: usize, const TEAM: usize, const SLOTS: usize>(self) {
        // SAFETY: the launch's promises; and the rows and columns are the tiles'.
        unsafe {
            let team = team!(self.length, (N + EXTRA_ROWS) * Tile::<T, N>::PITCH + (N + 1) * Tile::<T, C>::PITCH);
            let offset = (N + EXTRA_ROWS) * Tile::<T, N>::PITCH;
            team.request::<T, N, N>(self.a, 0);
            team.request::<T, N, C>(self.b, offset);
            team.wait();
            let (tile, sides) = (team.tile::<T, N>(0), team.tile::<T, C>(offset));
            let Factored { positions, scales, mut is_valid } = factor::<T, N, TEAM, SLOTS>(team, tile);
            for j in 0..C {
                keep_rolled();
                let (b, mut peak) = (build!(slot < SLOTS, sides.get(team.row(slot).min(N - 1), j)), T::ZERO);
                each!(slot < SLOTS, { peak = larger(b[slot].abs().sqrt() * scales[slot], peak) });
                let unit = binade(team.reduce(peak, inlined!(|a, b| larger(a, b))));
                sync_warp();
                each!(slot < SLOTS, {
                    if team.row(slot) < N {
                        sides.set(positions[slot] as usize, j, scaled_entry(b[slot], scales[slot], T::ONE / unit));
                    }
                });
                if team.member == 0 {
                    sides.set(N, j, unit);
                }
            }
            sync_warp();
            let rows = tile.rows::<N, TEAM, SLOTS>(team);
            is_valid &= is_regular::<T, N>(estimate_inverse_norm(team, tile, &rows));
            let mut check = T::ZERO;
            let mut finish = inlined!(|i: usize, j: usize, x: T, column: T, unit: T| {
                let entry = scaled_entry(x, column, unit);
                check = T::add_product(check, entry, T::ZERO);
                sides.set(i, j, entry);
            });
            if C <= MAX_SHARED_SIDES {
                for j in 0..C {
                    keep_rolled();
                    let b = build!(slot < SLOTS, sides.get(team.row(slot).min(N - 1), j));
                    let x = substitute_together(team, &rows, b, inlined!(|x| x), inlined!(|x, k| x / tile.get(k, k)));
                    sync_warp();
                    each!(slot < SLOTS, {
                        if team.row(slot) < N {
                            finish(team.row(slot), j, x[slot], tile.get(N + 1, team.row(slot)), sides.get(N, j));
                        }
                    });
                }
            } else {
                for j in (team.member..C).step_by(TEAM) {
                    keep_rolled();
                    let (mut x, unit) = ([[T::ZERO; N]], sides.get(N, j));
                    each_of!(i, N, { x[0][i] = sides.get(i, j) });
                    substitute(tile, &mut x);
                    tile.read(N + 1, [0, N], inlined!(|i, column| finish(i, j, x[0][i], column, unit)));
                }
            }
            is_valid &= is_finite(check);
            team.store_checked::<T, N, C>(&self, offset, is_valid);
        }
    }
}

/// The scaled matrix has a norm of about `N`, so this bounds its condition number by the reciprocal of epsilon.
#[inline(always)]
fn is_regular<T: Scalar, const N: usize>(inverse_norm: T) -> bool {
    (inverse_norm * (T::from_f64(N as f64) * T::EPSILON)).less(T::ONE)
}

/// Scales as `Scales::plain` does. Returns the scales of this thread's rows, and leaves those of the columns in the tile.
#[inline(always)]
unsafe fn scale<T: Scalar, const N: usize, const TEAM: usize, const SLOTS: usize>(
    team: Team<TEAM>,
    tile: Tile<T, N>,
    a: &mut [[T; N]; SLOTS],
) -> ([T; SLOTS], bool) {
    let (mut peaks, lift, mut are_finite) = ([T::ZERO; SLOTS], top::<T>().sqrt(), true);
    each_of!(j, N, { each!(slot < SLOTS, { peaks[slot] = larger(a[slot][j].abs(), peaks[slot]) }) });
    let (scales, own) =
        (build!(slot < SLOTS, root_for([peaks[slot]])), build!(slot < SLOTS, team.row(slot).min(N - 1)));
    // SAFETY: the caller's promise.
    unsafe {
        each!(slot < SLOTS, {
            are_finite &= is_finite(peaks[slot]);
            if team.row(slot) < N {
                tile.set(N, own[slot], smaller(scales[slot] * lift, top()));
            }
        });
        sync_warp();
        peaks = [T::ZERO; SLOTS];
        tile.read(
            N,
            [0, N],
            inlined!(|i, root| each!(slot < SLOTS, {
                peaks[slot] = larger(tile.get(i, own[slot]).abs() * root * root, peaks[slot]);
            })),
        );
        each!(slot < SLOTS, {
            if team.row(slot) < N {
                let is_small = peaks[slot].less(top::<T>() * T::from_f64(1.0 / 16.0));
                tile.set(N + 1, own[slot], T::select(is_small, root_for([peaks[slot]]) * lift, T::ONE));
            }
        });
        sync_warp();
        tile.read(
            N + 1,
            [0, N],
            inlined!(|j, column| each!(slot < SLOTS, {
                a[slot][j] = scaled_entry(a[slot][j], scales[slot], column);
            })),
        );
    }
    (scales, are_finite)
}

#[inline(always)]
unsafe fn factor<T: Scalar, const N: usize, const TEAM: usize, const SLOTS: usize>(
    team: Team<TEAM>,
    tile: Tile<T, N>,
) -> Factored<T, SLOTS> {
    // SAFETY: the caller's promise. Each step picks exactly one of the rows that are left, so the positions stay a
    // permutation of the rows.
    unsafe {
        let mut a = tile.rows::<N, TEAM, SLOTS>(team);
        let (scales, is_valid) = scale(team, tile, &mut a);
        let mut positions = build!(slot < SLOTS, if team.row(slot) < N { team.row(slot) as i32 } else { -1 });
        each_of!(k, N, {
            // The bound turns NaN into a number, which compares.
            let sizes =
                build!(slot < SLOTS, T::select(positions[slot] >= k as i32, smaller(a[slot][k].abs(), top()), -T::ONE));
            let (mut largest, mut first) = (sizes[0], N as i32);
            each!(slot < SLOTS, { largest = if slot == 0 { largest } else { larger(sizes[slot], largest) } });
            largest = team.peak(largest);
            each!(slot < SLOTS, {
                first = if sizes[slot].equal(largest) { first.min(positions[slot]) } else { first }
            });
            first = -team.largest(-first);
            each!(slot < SLOTS, {
                if positions[slot] == first {
                    tile.write(k, k, &a[slot]);
                    positions[slot] = k as i32;
                } else if positions[slot] == k as i32 {
                    positions[slot] = first;
                }
            });
            sync_warp();
            if k + 1 < N {
                let mut pivot_row = [T::ZERO; N];
                tile.read(k, [k, N], inlined!(|j, entry| pivot_row[j] = entry));
                each!(slot < SLOTS, {
                    if positions[slot] > k as i32 {
                        let factor = a[slot][k] / pivot_row[k];
                        a[slot][k] = factor;
                        each_of!(j, N, {
                            a[slot][j] =
                                if j > k { T::subtract_product(a[slot][j], factor, pivot_row[j]) } else { a[slot][j] };
                        });
                    }
                });
            }
        });
        sync_warp();
        each!(slot < SLOTS, {
            if positions[slot] >= 0 {
                tile.write(positions[slot] as usize, 0, &a[slot]);
            }
        });
        sync_warp();
        Factored { positions, scales, is_valid }
    }
}

/// Solves with both factors, and returns the sum of the magnitudes of each column.
#[inline(always)]
unsafe fn substitute<T: Scalar, const N: usize, const COLUMNS: usize>(
    factors: Tile<T, N>,
    x: &mut [[T; N]; COLUMNS],
) -> [T; COLUMNS] {
    // The factor that is negated is the computed one, since negating a loaded number takes an instruction.
    let mut norms = [T::ZERO; COLUMNS];
    // SAFETY: the caller's promise.
    unsafe {
        each_of!(i, N, {
            factors.read(
                i,
                [0, i],
                inlined!(|k, factor| each!(j < COLUMNS, { x[j][i] = T::subtract_product(x[j][i], x[j][k], factor) })),
            );
        });
        each_of!(step, N, {
            let (i, mut row) = (N - 1 - step, [T::ZERO; N]);
            factors.read(i, [i, N], inlined!(|k, entry| row[k] = entry));
            each!(j < COLUMNS, {
                each_of!(earlier, N, {
                    if earlier < step {
                        x[j][i] = T::subtract_product(x[j][i], x[j][N - 1 - earlier], row[N - 1 - earlier]);
                    }
                });
                x[j][i] /= row[i];
                norms[j] += x[j][i].abs();
            });
        });
    }
    norms
}

/// Like [`substitute`], for one column that is spread over the team as the factors' `rows` are. `forward` ends each step with
/// `L`, and `divide` each step with `U`.
#[inline(always)]
unsafe fn substitute_together<T: Scalar, const N: usize, const TEAM: usize, const SLOTS: usize>(
    team: Team<TEAM>,
    rows: &[[T; N]; SLOTS],
    mut x: [T; SLOTS],
    forward: impl Fn(T) -> T,
    divide: impl Fn(T, usize) -> T,
) -> [T; SLOTS] {
    // SAFETY: the whole warp is here.
    let share = inlined!(|x: [T; SLOTS], k: usize| unsafe { team.value_of_member(x[k / TEAM], k % TEAM) });
    each_of!(k, N, {
        let known = forward(share(x, k));
        each!(slot < SLOTS, {
            if slot > k / TEAM || slot == k / TEAM && team.member > k % TEAM {
                x[slot] = T::subtract_product(x[slot], known, rows[slot][k]);
            }
        });
    });
    x = build!(slot < SLOTS, forward(x[slot]));
    let mut solution = x;
    each_of!(step, N, {
        let k = N - 1 - step;
        let known = divide(share(x, k), k);
        solution[k / TEAM] = T::select(team.member == k % TEAM, known, solution[k / TEAM]);
        // Rows that are solved take part too, since nothing reads them again.
        each!(slot < SLOTS, {
            if slot <= k / TEAM {
                x[slot] = T::subtract_product(x[slot], known, rows[slot][k]);
            }
        });
    });
    solution
}

/// Solves for a column of ones, each with the sign that makes the result grow, and sums the magnitudes.
#[inline(always)]
unsafe fn estimate_inverse_norm<T: Scalar, const N: usize, const TEAM: usize, const SLOTS: usize>(
    team: Team<TEAM>,
    factors: Tile<T, N>,
    rows: &[[T; N]; SLOTS],
) -> T {
    // SAFETY: the caller's promise.
    unsafe {
        let own = build!(slot < SLOTS, team.row(slot).min(N - 1));
        let reciprocals = build!(slot < SLOTS, T::ONE / factors.get(own[slot], own[slot]));
        let outwards = inlined!(|x: T| x + T::select(x.less(T::ZERO), -T::ONE, T::ONE));
        let divide = inlined!(|x, k: usize| x * team.value_of_member(reciprocals[k / TEAM], k % TEAM));
        let (x, mut norm) = (substitute_together(team, rows, [T::ZERO; SLOTS], outwards, divide), T::ZERO);
        each!(slot < SLOTS, { norm += T::select(team.row(slot) < N, x[slot].abs(), T::ZERO) });
        team.reduce(norm, inlined!(|a, b| a + b))
    }
}
