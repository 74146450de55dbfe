//! What an expression in a formula stands for. With placeholders for its values, a term also describes a type.

use crate::algebra::{Deferred, Grid, Layout, Reader, Value, Writer};
use std::rc::Rc;

#[derive(Clone)]
pub enum Term {
    Scalar(Value),
    /// A loop counter, a size or an index.
    Integer(i64),
    Condition(Value),
    Matrix(Grid),
    /// A matrix that has the type of a derived struct.
    Struct(Rc<Structure>, Grid),
    /// A matrix whose order of products is still open.
    Deferred(Deferred),
    Group(Kind, Vec<Term>),
    Cost,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Tuple,
    Array,
    /// The name of a struct that is no matrix, and those of its fields.
    Record(String, Vec<String>),
}

/// A derived struct.
pub struct Structure {
    pub name: String,
    /// As spelt, or `_` if it is a type parameter or not known.
    pub element: String,
    pub layout: Layout,
    /// The fields, with [`slot`]s for their numbers.
    pub fields: Term,
}

/// The field of a rotation that holds its variation. It exists only in formulas.
pub const TURN: &str = "turn";

/// Ends the name of a record that is a user's struct, so that it is never taken for one of ours.
pub const ITEM_MARK: &str = "<..>";

/// The placeholder for a stored number.
pub const fn slot(index: usize) -> Value {
    Value::of(Value::ONE.node + 1 + index)
}

/// The index of a [`slot`], or `None` for a constant.
pub fn slot_index(value: Value) -> Option<usize> {
    value.node.checked_sub(slot(0).node)
}

impl Structure {
    /// One of which only the layout is known.
    pub fn anonymous(name: String, layout: Layout) -> Self {
        Self { name, element: "_".into(), layout, fields: Term::UNIT }
    }

    /// The numbers that the struct holds for this matrix.
    pub fn numbers(&self, grid: &Grid) -> Vec<Value> {
        let number = |(slot, &home): (usize, &usize)| grid.values[home].negated_if(self.layout.is_negated(slot));
        self.layout.homes.iter().enumerate().map(number).collect()
    }

    pub fn matrix(&self, numbers: &[Value]) -> Grid {
        self.layout.fill(|slot| numbers[slot].negated_if(self.layout.is_negated(slot)))
    }

    pub fn to_fields(&self, grid: &Grid) -> Term {
        let numbers = self.numbers(grid);
        self.fields.map(&mut |place| slot_index(place).map_or(place, |slot| numbers[slot].negated_if(place.negated)))
    }

    /// `fields` has the shape of [`Self::fields`].
    pub fn matrix_of_fields(&self, fields: &Term) -> Grid {
        let mut numbers = vec![Value::ZERO; self.layout.homes.len()];
        for (place, value) in self.fields.numbers().into_iter().zip(fields.numbers()) {
            slot_index(place).into_iter().for_each(|slot| numbers[slot] = value.negated_if(place.negated));
        }
        self.matrix(&numbers)
    }

    pub fn write(&self, writer: &mut Writer) {
        writer.word(self.name.replace(' ', ""));
        writer.word(self.element.replace(' ', ""));
        self.layout.write(writer);
        self.fields.write(writer);
    }

    pub fn read(reader: &mut Reader) -> Option<Self> {
        let (name, element) = (reader.parse()?, reader.parse()?);
        Some(Self { name, element, layout: Layout::read(reader)?, fields: Term::read(reader)? })
    }
}

impl Term {
    pub const UNIT: Self = Self::Group(Kind::Tuple, Vec::new());
    pub const SCALAR: Self = Self::Scalar(Value::ZERO);

    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::Matrix(Grid::from_fn(rows, columns, |_, _| Value::ZERO))
    }

    pub fn of_structure(structure: Rc<Structure>) -> Self {
        let grid = structure.layout.fill(|_| Value::ZERO);
        Self::Struct(structure, grid)
    }

    pub fn record(name: &str, fields: impl IntoIterator<Item = (impl ToString, Self)>) -> Self {
        let (names, parts) = fields.into_iter().map(|(name, part)| (name.to_string(), part)).unzip();
        Self::Group(Kind::Record(name.into(), names), parts)
    }

    /// One of the runtime's types that are neither scalars nor matrices.
    pub fn geometry(name: &str) -> Option<Self> {
        let scalars = |names: &[&str]| Self::record(name, names.iter().map(|name| (name, Self::SCALAR)));
        let pose = |rotation: &str, size: usize| {
            Some(Self::record(name, [("rotation", Self::geometry(rotation)?), ("translation", Self::zeros(size, 1))]))
        };
        match name {
            "Quaternion" => Some(scalars(&["x", "y", "z", "w"])),
            "Rotation2" => Some(scalars(&["cos", "sin", TURN])),
            "Rotation3" => {
                Some(Self::record(name, [("unit", Self::geometry("Quaternion")?), (TURN, Self::zeros(3, 1))]))
            }
            "Pose2" => pose("Rotation2", 2),
            "Pose3" => pose("Rotation3", 3),
            _ => None,
        }
    }

    pub fn record_name(&self) -> Option<&str> {
        if let Self::Group(Kind::Record(name, _), _) = self { Some(name) } else { None }
    }

    pub fn is_rotation(&self) -> bool {
        matches!(self.record_name(), Some("Rotation2" | "Rotation3"))
    }

    /// Whether it is a rotation or a pose, whose derivatives are taken along its tangent.
    pub fn is_manifold(&self) -> bool {
        self.is_rotation() || matches!(self.record_name(), Some("Pose2" | "Pose3"))
    }

    pub fn shape(&self) -> Option<(usize, usize)> {
        match self {
            Self::Matrix(grid) | Self::Struct(_, grid) => Some(grid.shape()),
            Self::Deferred(deferred) => Some((deferred.rows, deferred.columns)),
            _ => None,
        }
    }

    /// "3x6", or "a scalar".
    pub fn describe(&self) -> String {
        match self {
            Self::Scalar(_) => "a scalar".into(),
            Self::Integer(_) => "an integer".into(),
            Self::Condition(_) => "a condition".into(),
            Self::Group(Kind::Tuple, parts) if parts.is_empty() => "`()`".into(),
            Self::Group(Kind::Tuple, parts) => format!("a tuple of {}", parts.len()),
            Self::Group(Kind::Array, parts) => format!("an array of {}", parts.len()),
            Self::Group(Kind::Record(name, _), _) => format!("a `{name}`"),
            Self::Cost => "a `Cost`".into(),
            matrix => matrix.shape().map(|(rows, columns)| format!("{rows}x{columns}")).unwrap_or_default(),
        }
    }

    /// How much copying it costs.
    pub fn size(&self) -> usize {
        match self {
            Self::Matrix(grid) | Self::Struct(_, grid) => grid.values.len(),
            Self::Group(_, parts) => 1 + parts.iter().map(Self::size).sum::<usize>(),
            _ => 1,
        }
    }

    /// The values that it stores, in order.
    pub fn numbers(&self) -> Vec<Value> {
        match self {
            Self::Scalar(value) | Self::Condition(value) => vec![*value],
            Self::Matrix(grid) => grid.values.clone(),
            Self::Struct(structure, grid) => structure.numbers(grid),
            Self::Group(_, parts) => parts.iter().flat_map(Self::numbers).collect(),
            Self::Integer(_) | Self::Deferred(_) | Self::Cost => Vec::new(),
        }
    }

    /// The numbers without the variations of rotations.
    pub fn run_time_numbers(&self) -> Vec<Value> {
        match self {
            Self::Group(_, parts) => {
                parts[..parts.len() - usize::from(self.is_rotation())].iter().flat_map(Self::run_time_numbers).collect()
            }
            _ => self.numbers(),
        }
    }

    /// The values that a function's inputs stand for: like the numbers, but as the entries have them.
    pub fn inputs(&self) -> Vec<Value> {
        match self {
            Self::Struct(structure, grid) => structure.layout.homes.iter().map(|&home| grid.values[home]).collect(),
            Self::Group(_, parts) => parts.iter().flat_map(Self::inputs).collect(),
            _ => self.numbers(),
        }
    }

    /// Changes the [`Self::numbers`], in order.
    pub fn map(&self, change: &mut dyn FnMut(Value) -> Value) -> Self {
        match self {
            Self::Scalar(value) => Self::Scalar(change(*value)),
            Self::Condition(value) => Self::Condition(change(*value)),
            Self::Matrix(grid) => Self::Matrix(grid.map(change)),
            Self::Struct(structure, grid) => {
                let numbers: Vec<Value> = structure.numbers(grid).into_iter().map(change).collect();
                Self::Struct(structure.clone(), structure.matrix(&numbers))
            }
            Self::Group(kind, parts) => Self::Group(kind.clone(), parts.iter().map(|part| part.map(change)).collect()),
            Self::Integer(_) | Self::Deferred(_) | Self::Cost => self.clone(),
        }
    }

    pub fn with_numbers(&self, numbers: impl IntoIterator<Item = Value>) -> Self {
        let mut numbers = numbers.into_iter();
        self.map(&mut |old| numbers.next().unwrap_or(old))
    }

    pub fn write(&self, writer: &mut Writer) {
        match self {
            Self::Scalar(_) => writer.word("scalar"),
            Self::Integer(integer) => writer.word(format_args!("integer {integer}")),
            Self::Matrix(grid) => writer.word(format_args!("matrix {} {}", grid.rows, grid.columns)),
            Self::Struct(structure, _) => {
                writer.word("struct");
                structure.write(writer);
            }
            Self::Group(kind, parts) => {
                match kind {
                    Kind::Tuple => writer.word("tuple"),
                    Kind::Array => writer.word("array"),
                    Kind::Record(name, fields) => {
                        writer.word(format_args!("record {name}"));
                        writer.list(fields, |writer, field| writer.word(field));
                    }
                }
                return writer.list(parts, |writer, part| part.write(writer));
            }
            // A function's cost means nothing to its caller, and no type describes the others.
            Self::Cost | Self::Condition(_) | Self::Deferred(_) => return Self::UNIT.write(writer),
        }
        writer.values(&self.numbers());
    }

    pub fn read(reader: &mut Reader) -> Option<Self> {
        let group = |kind: Kind, reader: &mut Reader| Some(Self::Group(kind, reader.list(Self::read)?));
        let template = match reader.word()? {
            "scalar" => Self::SCALAR,
            "integer" => Self::Integer(reader.parse()?),
            "matrix" => Self::zeros(reader.parse()?, reader.parse()?),
            "struct" => Self::of_structure(Rc::new(Structure::read(reader)?)),
            "tuple" => return group(Kind::Tuple, reader),
            "array" => return group(Kind::Array, reader),
            _ => return group(Kind::Record(reader.parse()?, reader.list(Reader::parse)?), reader),
        };
        Some(template.with_numbers(reader.values()?))
    }
}
