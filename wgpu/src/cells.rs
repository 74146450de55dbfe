//! An item as a shader sees it: a struct of cells, which cover the same bytes as in Rust.

use smallmatrix::wgsl::backend::{Kind, Leaf};

pub struct Cells {
    pub leaves: Vec<Leaf>,
    pub size: usize,
    is_double: bool,
}

impl Cells {
    /// Those of the leaves that lie in so many bytes from `start` on.
    pub fn new(leaves: &[Leaf], start: usize, size: usize, is_double: bool) -> Self {
        let own = leaves.iter().filter(|leaf| (start..start + size).contains(&leaf.offset));
        Self { leaves: own.map(|leaf| Leaf { offset: leaf.offset - start, ..*leaf }).collect(), size, is_double }
    }

    /// Only `bool`s can make an item that is no whole number of words. Those lie in a plain array of words.
    pub const fn is_packed(&self) -> bool {
        !self.size.is_multiple_of(4)
    }

    /// The offset and the size of each.
    fn cells(&self) -> Vec<[usize; 2]> {
        let (mut cells, mut offset) = (Vec::new(), 0);
        while offset < self.size {
            let is_number = self.leaves.iter().any(|leaf| leaf.offset == offset && leaf.kind == Kind::Number);
            cells.push([
                offset,
                if self.is_wide() {
                    16
                } else if self.is_double && is_number {
                    8
                } else {
                    4
                },
            ]);
            offset += cells[cells.len() - 1][1];
        }
        cells
    }

    pub const fn is_wide(&self) -> bool {
        !self.is_double && self.size.is_multiple_of(16)
    }

    /// The members of its struct, each named after its offset.
    pub fn members(&self, prefix: &str) -> String {
        let ty = |size: usize| ["u32", "f64", "vec4<u32>"][size / 8];
        self.cells().into_iter().map(|[offset, size]| format!("{prefix}c{offset}: {}, ", ty(size))).collect()
    }

    /// A leaf of the item whose members' names start with `prefix`. An integer of any kind is a `u32`.
    pub fn read(&self, prefix: &str, Leaf { kind, offset }: Leaf) -> String {
        let word = match self.is_wide() {
            true => format!("{prefix}c{}.{}", offset & !15, ["x", "y", "z", "w"][offset % 16 / 4]),
            false => format!("{prefix}c{}", offset & !3),
        };
        match kind {
            Kind::Number if !self.is_double => format!("bitcast<f32>({word})"),
            Kind::Flag => format!("(({word} >> {}u) & 1u)", offset % 4 * 8),
            _ => word,
        }
    }

    /// The same from an item in an array.
    pub fn read_at(&self, array: &str, index: &str, leaf: Leaf) -> String {
        let byte = format!("({index} * {}u + {}u)", self.size, leaf.offset);
        if self.is_packed() {
            format!("(({array}[{byte} / 4u] >> ({byte} % 4u * 8u)) & 1u)")
        } else {
            self.read(&format!("{array}[{index}]."), leaf)
        }
    }

    /// The cell, or the word of one, that starts at this byte.
    pub fn word(&self, start: usize, values: &[String]) -> String {
        let parts = Vec::from_iter(self.leaves.iter().zip(values).filter(|(leaf, _)| leaf.offset & !3 == start).map(
            |(leaf, value)| match leaf.kind {
                Kind::Number if !self.is_double => format!("bitcast<u32>({value})"),
                Kind::Flag => format!("({value} << {}u)", leaf.offset % 4 * 8),
                _ => value.clone(),
            },
        ));
        if parts.is_empty() { "0u".into() } else { parts.join(" | ") }
    }

    /// Statements that store a value for each leaf. The array's items have the type `{array}_item`.
    pub fn write_at(&self, array: &str, index: &str, values: &[String]) -> String {
        let leaves = || self.leaves.iter().zip(values);
        if self.is_packed() {
            let store = |(leaf, value): (&Leaf, &String)| {
                let (byte, place) =
                    (format!("{index} * {}u + {}u", self.size, leaf.offset), format!("&{array}[byte / 4u]"));
                format!(
                    "{{ let byte = {byte}; atomicAnd({place}, ~(255u << (byte % 4u * 8u))); atomicOr({place}, {value} << (byte % 4u * 8u)); }}\n"
                )
            };
            return leaves().map(store).collect();
        }
        let word = |start: usize| self.word(start, values);
        let cell = |[start, size]: [usize; 2]| {
            if size == 16 {
                format!("vec4({})", [0, 4, 8, 12].map(|k| word(start + k)).join(", "))
            } else {
                word(start)
            }
        };
        format!("{array}[{index}] = {array}_item({});\n", Vec::from_iter(self.cells().into_iter().map(cell)).join(", "))
    }
}
