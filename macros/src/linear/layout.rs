//! Which entries of a matrix are constant and which share storage, and proofs that a grid fits.

use super::Grid;
use crate::graph::{Graph, Value, Words, stable_hash, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Zero,
    One,
    MinusOne,
    Stored(usize),
    Negated(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    Upper,
    Lower,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub rows: usize,
    pub columns: usize,
    /// Row by row.
    pub cells: Vec<Cell>,
    /// For each stored value, the cell that it is read from.
    pub homes: Vec<usize>,
}

words! { enum Cell { Zero, One, MinusOne, Stored(slot), Negated(slot) } }
words! { struct Layout { rows, columns, cells, homes } }
words! { struct Grid { rows, columns, values } }

/// The first entry that does not provably fit a layout.
pub struct Misfit {
    pub entry: (usize, usize),
    /// What the layout says it is: "0", "equal to (0, 1)".
    pub expected: String,
    /// Whether the entry it should equal is its mirror image.
    pub mirrored: bool,
}

impl Layout {
    /// Stored values must be numbered from zero without gaps.
    pub fn new(rows: usize, columns: usize, cells: Vec<Cell>) -> Self {
        let find = |cell: Cell| cells.iter().position(|&other| other == cell);
        let homes = (0..).map_while(|slot| find(Cell::Stored(slot)).or_else(|| find(Cell::Negated(slot)))).collect();
        Self { rows, columns, cells, homes }
    }

    pub fn dense(rows: usize, columns: usize, column_major: bool) -> Self {
        let slots = 0..rows * columns;
        let homes = slots.map(|slot| if column_major { slot % rows * columns + slot / rows } else { slot });
        Self::from_homes(rows, columns, homes.collect())
    }

    /// One triangle, packed row by row. The rest is zero.
    pub fn triangular(size: usize, triangle: Triangle) -> Self {
        let is_stored = |k: &usize| match triangle {
            Triangle::Upper => k / size <= k % size,
            Triangle::Lower => k / size >= k % size,
        };
        Self::from_homes(size, size, (0..size * size).filter(is_stored).collect())
    }

    pub fn symmetric(size: usize, triangle: Triangle) -> Self {
        let mut layout = Self::triangular(size, triangle);
        for (slot, home) in layout.homes.iter().enumerate() {
            layout.cells[home % size * size + home / size] = Cell::Stored(slot);
        }
        layout
    }

    pub fn diagonal(size: usize) -> Self {
        Self::from_homes(size, size, (0..size).map(|k| k * size + k).collect())
    }

    fn from_homes(rows: usize, columns: usize, homes: Vec<usize>) -> Self {
        let mut cells = vec![Cell::Zero; rows * columns];
        homes.iter().enumerate().for_each(|(slot, &home)| cells[home] = Cell::Stored(slot));
        Self { rows, columns, cells, homes }
    }

    pub fn is_dense(&self) -> bool {
        self.homes.len() == self.cells.len()
    }

    /// Whether the stored value is the negation of its home entry.
    pub fn is_negated(&self, slot: usize) -> bool {
        self.cells[self.homes[slot]] == Cell::Negated(slot)
    }

    /// A matrix of this layout whose stored values are new inputs.
    pub fn instantiate(&self, graph: &mut Graph) -> Grid {
        let inputs: Vec<Value> = self.homes.iter().map(|_| graph.input()).collect();
        self.fill(|slot| inputs[slot])
    }

    /// Rebuilds `grid` from its stored entries alone, without proof.
    pub fn impose(&self, grid: &Grid) -> Grid {
        self.fill(|slot| grid.values[self.homes[slot]])
    }

    /// Like [`Self::impose`], after proving that it changes nothing.
    pub fn conform(&self, grid: &Grid, graph: &Graph) -> Result<Grid, Misfit> {
        let imposed = self.impose(grid);
        let pairs: Vec<(Value, Value)> = imposed.values.iter().copied().zip(grid.values.iter().copied()).collect();
        graph.first_difference(&pairs).map_or(Ok(imposed), |k| Err(self.misfit(k)))
    }

    pub fn holds(&self, grid: &Grid, graph: &Graph) -> bool {
        grid.shape() == (self.rows, self.columns) && self.conform(grid, graph).is_ok()
    }

    /// Identifies the structure, whatever the order of storage. Dense layouts give zero.
    pub fn fingerprint(&self) -> u64 {
        if self.is_dense() {
            return 0;
        }
        let grid = self.instantiate(&mut Graph::new(true));
        let mut first_seen = vec![None; self.homes.len() + 2];
        first_seen[..2].copy_from_slice(&[Some((-1, false)), Some((-2, false))]);
        let describe = |(value, k): (&Value, isize)| {
            let (first, negated) = *first_seen[value.node].get_or_insert((k, value.negated));
            format!("{first}{} ", value.negated != negated)
        };
        stable_hash(&grid.values.iter().zip(0..).map(describe).collect::<String>())
    }

    /// `home` gives the entry at each stored value's home cell.
    pub fn fill(&self, home: impl Fn(usize) -> Value) -> Grid {
        Grid::from_fn(self.rows, self.columns, |i, j| match self.cells[i * self.columns + j] {
            Cell::Zero => Value::ZERO,
            Cell::One => Value::ONE,
            Cell::MinusOne => -Value::ONE,
            Cell::Stored(slot) => home(slot).negated_if(self.is_negated(slot)),
            Cell::Negated(slot) => home(slot).negated_if(!self.is_negated(slot)),
        })
    }

    fn misfit(&self, k: usize) -> Misfit {
        let position = |k: usize| (k / self.columns, k % self.columns);
        let constant = |text: &str| Misfit { entry: position(k), expected: text.into(), mirrored: false };
        match self.cells[k] {
            Cell::Zero => constant("0"),
            Cell::One => constant("1"),
            Cell::MinusOne => constant("-1"),
            Cell::Stored(slot) | Cell::Negated(slot) => {
                let home = self.homes[slot];
                let same = self.cells[home] == self.cells[k];
                let (entry, (i, j)) = (position(home.min(k)), position(home.max(k)));
                let relation = if same { "equal to" } else { "the negation of" };
                Misfit { entry, expected: format!("{relation} ({i}, {j})"), mirrored: same && entry == (j, i) }
            }
        }
    }
}
