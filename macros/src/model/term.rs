//! What an expression in a formula stands for. With placeholders for its values, a term also describes a type.

use crate::graph::{Sort, Value, Words, words};
use crate::linear::{Grid, Layout};
use crate::passes::Deferred;
use proc_macro2::TokenStream;
use std::rc::Rc;

#[derive(Clone)]
pub enum Term {
    Scalar(Value),
    /// A loop counter, a size or an index.
    Integer(i64),
    Whole(Whole),
    /// An integer whose type is known too.
    Typed(IntegerType, i64),
    /// An integer that is known only at run time, in a formula of real numbers.
    Bits(IntegerType, Value),
    /// A slice: the type of an entry, and its length and its reader.
    Table(Rc<Self>, Value, Value),
    Condition(Value),
    Matrix(Grid),
    /// A matrix that has the type of a derived struct.
    Struct(Instance, Grid),
    /// A matrix that was computed from a derived struct, so that Rust may give it the struct's type.
    Loose(Instance, Box<Self>),
    /// A matrix whose order of products is still open.
    Deferred(Deferred),
    Group(Kind, Vec<Self>),
    /// The last part of an `Item` that has skipped fields.
    Skipped(Skipped),
    Cost,
}

/// What Rust takes for an integer, although it may yet meet a scalar and become one.
#[derive(Clone, Copy)]
pub enum Whole {
    /// Made of literals alone.
    Known(i64),
    /// The same, after a division that dropped a remainder.
    Truncated(i64),
    /// Known only at run time, since an `if` chose it.
    Chosen(Value),
}

#[derive(Clone, Copy, PartialEq)]
pub enum IntegerType {
    U32,
    I32,
    /// It has 32 bits, and fails where it would need more.
    Usize,
    /// That of the variable with this number, which nothing has told so far. As in Rust, it then is `i32`.
    Open(usize),
}

impl IntegerType {
    pub fn named(name: &str) -> Option<Self> {
        [Self::U32, Self::I32, Self::Usize].into_iter().find(|ty| ty.name() == name)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::U32 => "u32",
            Self::Usize => "usize",
            Self::I32 | Self::Open(_) => "i32",
        }
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I32 | Self::Open(_))
    }

    pub const fn value_of(self, bits: u32) -> i64 {
        if self.is_signed() { bits as i32 as i64 } else { bits as i64 }
    }
}

/// Where a struct's skipped fields come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Skipped {
    Default,
    /// The value that the formula took in under this number.
    From(usize),
    /// More than one value, so the struct must not have any.
    Mixed,
}

/// One value of a derived struct.
#[derive(Clone)]
pub struct Instance {
    pub structure: Rc<Structure>,
    pub skipped: Skipped,
    /// An expression of the struct's type, for checks that never run.
    pub sample: Option<TokenStream>,
}

impl std::ops::Deref for Instance {
    type Target = Structure;
    fn deref(&self) -> &Structure {
        &self.structure
    }
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Tuple,
    Array,
    /// The name of a struct that is no matrix, and those of its fields.
    Record(String, Vec<String>),
    /// The rows and the columns of a matrix of integers or conditions, in a formula of real numbers.
    Integers(usize, usize),
}

/// A derived struct.
pub struct Structure {
    pub name: String,
    /// As spelt, or `_` if it is a type parameter or not known.
    pub element: String,
    pub layout: Layout,
    /// The fields, with [`slot`]s for their numbers.
    pub fields: Term,
    pub may_skip: bool,
}

// A function's cost means nothing to its caller, and no type describes the others.
words! { enum Term {
    Scalar(x), Integer(k), Matrix(m), Struct(instance, m), Group(kind, parts), Skipped(origin), Condition(holds), Typed(ty, k),
    Bits(ty, bits), Table(entry, length, reader)
} else Term::UNIT }
words! { enum Skipped { Default, From(number), Mixed } }
words! { enum Kind { Tuple, Array, Record(name, fields), Integers(rows, columns) } }
words! { enum IntegerType { U32, I32, Usize, Open(number) } }
words! { struct Instance { structure, skipped; sample } }
words! { struct Structure { name, element, layout, fields, may_skip } }

/// The field of a rotation that holds its variation. It exists only in formulas.
pub const TURN: &str = "turn";

/// The name of a record's [`Term::Skipped`].
pub const REST: &str = "..";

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
        Self { name, element: "_".into(), layout, fields: Term::UNIT, may_skip: true }
    }

    pub fn field_names(&self) -> &[String] {
        if let Term::Group(Kind::Record(_, names), _) = &self.fields { names } else { &[] }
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
}

impl Skipped {
    pub fn or(self, other: Self) -> Self {
        if self == other { self } else { Self::Mixed }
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
        Self::Struct(Instance { structure, skipped: Skipped::Default, sample: None }, grid)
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

    /// Whether it is a struct that derives `Item`.
    pub fn is_item(&self) -> bool {
        self.record_name().is_some_and(|name| name.ends_with(ITEM_MARK))
    }

    pub fn holds_manifold(&self) -> bool {
        self.is_manifold() || matches!(self, Self::Group(_, parts) if parts.iter().any(Self::holds_manifold))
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
            Self::Loose(_, matrix) => matrix.shape(),
            Self::Deferred(deferred) => Some((deferred.rows, deferred.columns)),
            _ => None,
        }
    }

    /// The same, for a matrix of integers too.
    pub fn extent(&self) -> Option<(usize, usize)> {
        if let &Self::Group(Kind::Integers(rows, columns), _) = self { Some((rows, columns)) } else { self.shape() }
    }

    /// The derived struct whose type it has in Rust, or may have.
    pub fn instance(&self) -> Option<&Instance> {
        if let Self::Struct(instance, _) | Self::Loose(instance, _) = self { Some(instance) } else { None }
    }

    /// Forgets the struct that it is, or came from.
    pub fn plain(self) -> Self {
        match self {
            Self::Struct(_, grid) => Self::Matrix(grid),
            Self::Loose(_, matrix) => *matrix,
            other => other,
        }
    }

    /// Notes the struct that it was computed from.
    pub fn loosely(self, source: Option<Instance>) -> Self {
        match source.filter(|source| self.shape() == Some((source.layout.rows, source.layout.columns))) {
            Some(source) => Self::Loose(Instance { skipped: Skipped::Default, ..source }, Box::new(self.plain())),
            None => self,
        }
    }

    pub const fn is_whole(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Whole(_) | Self::Typed(..))
    }

    pub const fn is_integer(&self) -> bool {
        self.is_whole() || matches!(self, Self::Bits(..))
    }

    /// Whether it is one real number or one integer.
    pub const fn is_single(&self) -> bool {
        self.is_integer() || matches!(self, Self::Scalar(_))
    }

    pub const fn is_scalar(&self) -> bool {
        self.is_whole() || matches!(self, Self::Scalar(_))
    }

    /// The value of an integer that is known at compile time.
    pub const fn known(&self) -> Option<i64> {
        if let Self::Integer(k) | Self::Typed(_, k) | Self::Whole(Whole::Known(k) | Whole::Truncated(k)) = self {
            Some(*k)
        } else {
            None
        }
    }

    pub const fn integer_type(&self) -> Option<IntegerType> {
        if let Self::Typed(ty, _) | Self::Bits(ty, _) = self { Some(*ty) } else { None }
    }

    /// Whether it is an integer, or a matrix of them, that cannot stand for real numbers.
    pub const fn is_discrete(&self) -> bool {
        matches!(self, Self::Bits(..) | Self::Group(Kind::Integers(..), _))
    }

    /// Visits the origin of each struct's skipped fields, in order.
    pub fn each_skipped(&mut self, visit: &mut dyn FnMut(&mut Skipped)) {
        match self {
            Self::Skipped(skipped) => visit(skipped),
            Self::Struct(instance, _) if instance.may_skip => visit(&mut instance.skipped),
            Self::Group(_, parts) => parts.iter_mut().for_each(|part| part.each_skipped(visit)),
            _ => {}
        }
    }

    /// "3x6", or "a scalar".
    pub fn describe(&self) -> String {
        match self {
            Self::Scalar(_) => "a scalar".into(),
            Self::Integer(_) | Self::Whole(_) | Self::Bits(IntegerType::Open(_), _) => "an integer".into(),
            Self::Typed(ty, _) | Self::Bits(ty, _) => {
                format!("{} `{}`", if ty.is_signed() { "an" } else { "a" }, ty.name())
            }
            Self::Table(..) => "a slice".into(),
            Self::Group(Kind::Integers(rows, columns), _) => format!("{rows}x{columns} integers"),
            Self::Condition(_) => "a condition".into(),
            Self::Group(Kind::Tuple, parts) if parts.is_empty() => "`()`".into(),
            Self::Group(Kind::Tuple, parts) => format!("a tuple of {}", parts.len()),
            Self::Group(Kind::Array, parts) => format!("an array of {}", parts.len()),
            Self::Group(Kind::Record(name, _), _) => format!("a `{}`", name.trim_end_matches(ITEM_MARK)),
            Self::Cost => "a `Cost`".into(),
            matrix => matrix.shape().map(|(rows, columns)| format!("{rows}x{columns}")).unwrap_or_default(),
        }
    }

    /// How much copying it costs.
    pub fn size(&self) -> usize {
        match self {
            Self::Matrix(grid) | Self::Struct(_, grid) => grid.values.len(),
            Self::Group(_, parts) => 1 + parts.iter().map(Self::size).sum::<usize>(),
            Self::Loose(_, matrix) => matrix.size(),
            _ => 1,
        }
    }

    /// The values that it stores, in order.
    pub fn numbers(&self) -> Vec<Value> {
        match self {
            Self::Scalar(value) | Self::Condition(value) | Self::Whole(Whole::Chosen(value)) | Self::Bits(_, value) => {
                vec![*value]
            }
            Self::Table(_, length, reader) => vec![*length, *reader],
            Self::Loose(_, matrix) => matrix.numbers(),
            Self::Matrix(grid) => grid.values.clone(),
            Self::Struct(structure, grid) => structure.numbers(grid),
            Self::Group(_, parts) => parts.iter().flat_map(Self::numbers).collect(),
            _ => Vec::new(),
        }
    }

    /// Those of a long array of scalars or matrices. A table reads each by itself, so that the unused ones cost nothing.
    pub fn parts_read_apart(&self) -> Option<&[Self]> {
        let mut leaf = self;
        while let Self::Group(Kind::Array, parts) = leaf {
            leaf = parts.first()?;
        }
        match (self, leaf) {
            (Self::Group(_, parts), Self::Scalar(_) | Self::Matrix(_)) if self.size() > 16 => Some(parts),
            _ => None,
        }
    }

    /// What each of the numbers is.
    pub fn sorts(&self) -> Vec<Sort> {
        match self {
            Self::Condition(_) => vec![Sort::Condition],
            Self::Bits(..) => vec![Sort::Integer],
            Self::Table(..) => vec![Sort::Integer, Sort::Reader],
            Self::Group(_, parts) if self.is_rotation() => {
                let (all, turn) = (self.numbers().len(), parts[parts.len() - 1].size());
                [vec![Sort::Real; all - turn], vec![Sort::Turn; turn]].concat()
            }
            Self::Group(_, parts) => parts.iter().flat_map(Self::sorts).collect(),
            _ => vec![Sort::Real; self.numbers().len()],
        }
    }

    /// Like [`Self::map`], and tells what each number is.
    pub fn map_sorted(&self, mut change: impl FnMut(Sort, Value) -> Value) -> Self {
        let mut sorts = self.sorts().into_iter();
        self.map(&mut |value| change(sorts.next().unwrap_or(Sort::Real), value))
    }

    /// The same for the numbers that have derivatives.
    pub fn map_reals(&self, mut change: impl FnMut(Value) -> Value) -> Self {
        self.map_sorted(|sort, value| if matches!(sort, Sort::Real | Sort::Turn) { change(value) } else { value })
    }

    pub fn reals(&self) -> Vec<Value> {
        let all = self.sorts().into_iter().zip(self.numbers());
        all.filter(|(sort, _)| matches!(sort, Sort::Real | Sort::Turn)).map(|(_, value)| value).collect()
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
            Self::Bits(ty, value) => Self::Bits(*ty, change(*value)),
            Self::Table(entry, length, reader) => Self::Table(entry.clone(), change(*length), change(*reader)),
            Self::Matrix(grid) => Self::Matrix(grid.map(change)),
            Self::Struct(structure, grid) => {
                let numbers: Vec<Value> = structure.numbers(grid).into_iter().map(change).collect();
                Self::Struct(structure.clone(), structure.matrix(&numbers))
            }
            Self::Group(kind, parts) => Self::Group(kind.clone(), parts.iter().map(|part| part.map(change)).collect()),
            Self::Whole(Whole::Chosen(value)) => Self::Whole(Whole::Chosen(change(*value))),
            Self::Loose(source, matrix) => Self::Loose(source.clone(), Box::new(matrix.map(change))),
            _ => self.clone(),
        }
    }

    pub fn with_numbers(&self, numbers: impl IntoIterator<Item = Value>) -> Self {
        let mut numbers = numbers.into_iter();
        self.map(&mut |old| numbers.next().unwrap_or(old))
    }
}
