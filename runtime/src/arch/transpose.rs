//! Moves items that lie one after another in memory into lanes, and back.
//!
//! Loads and stores of 128 bits do the part of the transposition that crosses 128-bit boundaries,
//! which leaves only the cheap shuffles within them.

use super::{Lanes, Register};

/// How many numbers each item has. It is a trait because that may be a constant expression.
pub trait Words {
    const COUNT: usize;
}

impl<R: Register> Lanes<R> {
    /// `words[k]` gets number `k` of each of the `R::WIDTH` items of type `I` in `numbers`.
    #[inline(always)]
    pub fn gather<I: Words>(numbers: &[R::Number], words: &mut [Self]) {
        if const { I::COUNT < Self::SIDE } {
            // From whole registers the optimiser shuffles. From memory it would insert one number at a time.
            let mut whole = [Self::CLEAR; 3];
            each_of!(part, I::COUNT, { whole[part] = Self::load(&numbers[part * R::WIDTH..]).pinned() });
            return each_of!(k, I::COUNT, {
                let at = |item: usize| item * I::COUNT + k;
                words[k] = Self::from_fn(inlined!(|item| whole[at(item) / R::WIDTH].lane(at(item) % R::WIDTH)));
            });
        }
        Self::gather_each::<I>(inlined!(|lane| &numbers[lane * I::COUNT..]), words);
    }

    /// The same for items that lie apart. `item` gives at least `SIDE` numbers, which start with those of a lane's item.
    #[inline(always)]
    pub fn gather_each<'a, I: Words>(item: impl Fn(usize) -> &'a [R::Number], words: &mut [Self]) {
        let mut ahead = [Self::CLEAR; 4];
        Self::for_each_tile::<I>(inlined!(|first| {
            let (mut tile, in_pair) = (ahead, first % (2 * Self::SIDE));
            each_of!(row, Self::SIDE, {
                if in_pair == 0 && first + 2 * Self::SIDE <= I::COUNT {
                    [tile[row].0, ahead[row].0] =
                        R::load_pairs(inlined!(|part| &item(row + part * Self::SIDE)[first..]));
                } else if in_pair != Self::SIDE {
                    tile[row].0 = R::load_parts(inlined!(|part| &item(row + part * Self::SIDE)[first..]));
                }
            });
            let tile = Self::transpose(tile);
            each_of!(k, if I::COUNT < Self::SIDE { I::COUNT } else { Self::SIDE }, { words[first + k] = tile[k] });
        }));
    }

    /// The reverse of [`Self::gather`].
    #[inline(always)]
    pub fn scatter<I: Words>(words: &[Self], numbers: &mut [R::Number]) {
        if const { I::COUNT < Self::SIDE } {
            let mut whole = [Self::CLEAR; 3];
            each_of!(k, I::COUNT, { whole[k] = words[k].pinned() });
            return each_of!(part, I::COUNT, {
                let at = part * R::WIDTH;
                Self::from_fn(inlined!(|k| whole[(at + k) % I::COUNT].lane((at + k) / I::COUNT)))
                    .store(&mut numbers[at..]);
            });
        }
        Self::for_each_tile::<I>(inlined!(|first| {
            let mut tile = [Self::CLEAR; 4];
            each_of!(k, Self::SIDE, { tile[k] = words[first + k] });
            let tile = Self::transpose(tile);
            each_of!(row, Self::SIDE, {
                R::store_parts(tile[row].pinned().0, &mut numbers[row * I::COUNT + first..], Self::SIDE * I::COUNT)
            });
        }));
    }

    /// The last tile overlaps the one before it, so that no access leaves its item.
    #[inline(always)]
    fn for_each_tile<I: Words>(mut visit: impl FnMut(usize)) {
        each_of!(tile, I::COUNT.div_ceil(Self::SIDE), {
            visit((tile * Self::SIDE).min(I::COUNT.saturating_sub(Self::SIDE)))
        });
    }

    /// Transposes the square that each 128 bits of the first `SIDE` registers make.
    #[inline(always)]
    pub fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        if Self::SIDE == 2 {
            let [first, second] = a.unzip(b);
            return [first, second, c, d];
        }
        let ([even_ab, odd_ab], [even_cd, odd_cd]) = (a.unzip(b), c.unzip(d));
        let ([first, third], [second, fourth]) = (even_ab.unzip(even_cd), odd_ab.unzip(odd_cd));
        [first, second, third, fourth]
    }

    #[inline(always)]
    fn unzip(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.pinned().0, other.pinned().0);
        [Self(R::evens(a, b)), Self(R::odds(a, b))]
    }
}
