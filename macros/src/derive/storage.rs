//! Matches a layout's stored values to places in the struct.

use super::fields::{Field, Fields, Role, part_type};
use crate::limits::MAX_SIZE;
use crate::linear::Layout;
use crate::syntax::{Attributes, Place, Step, bare_type, count, element_argument, error, literal_size, text};
use syn::spanned::Spanned;
use syn::{Error, Member, Result, Type};

/// The most numbers that a struct may hold, padding included.
const MAX_NUMBERS: usize = 4 * MAX_SIZE * MAX_SIZE;

pub struct Storage {
    pub element: Type,
    /// One for each stored value of the layout.
    pub places: Vec<Place>,
    /// Numbers that `stride` steps over.
    pub padding: Vec<Place>,
}

impl Storage {
    pub fn resolve(attributes: &Attributes, fields: &Fields) -> Result<(Layout, Self)> {
        let implied = implied_shape(fields)
            .map(|(lines, length)| if attributes.column_major.is_some() { (length, lines) } else { (lines, length) });
        let is_element = |ty: &Type| attributes.element.as_ref().is_some_and(|(element, _)| text(element) == text(ty));
        let block = |step: &Step| {
            fields
                .mapped()
                .find(|field| *step == Step::Member(field.member.clone()) && !is_element(field.ty))?
                .block
                .clone()
        };
        let (layout, named) = attributes.to_layout(implied, fields.owner.span(), &block)?;
        let (places, padding) = if attributes.layout.is_some() {
            check_named(&named, fields)?;
            (named, Vec::new())
        } else {
            in_order(&layout, attributes, fields)?
        };
        let element = match &attributes.element {
            Some((element, _)) => element.clone(),
            None => common_type(&places, fields)?.clone(),
        };
        Ok((layout, Self { element, places, padding }))
    }
}

/// The lengths of nested arrays, outermost first. `None` stands for one that is not a literal.
fn lengths(mut ty: &Type) -> Vec<Option<usize>> {
    let mut lengths = Vec::new();
    while let Type::Array(array) = bare_type(ty) {
        lengths.push(literal_size(&array.len).ok());
        ty = &array.elem;
    }
    lengths
}

/// The number of rows (or columns) and their length, if the fields are arranged as such.
fn implied_shape(fields: &Fields) -> Option<(usize, usize)> {
    let shapes: Vec<Vec<Option<usize>>> = fields.mapped().map(|field| lengths(field.ty)).collect();
    match (shapes.len(), &shapes.first()?[..]) {
        (1, &[lines, length]) => Some((lines?, length?)),
        (2.., &[length]) if shapes.iter().all(|shape| *shape == shapes[0]) => Some((shapes.len(), length?)),
        _ => None,
    }
}

/// Takes the numbers in the order of declaration: the places, and the padding.
fn in_order(layout: &Layout, attributes: &Attributes, fields: &Fields) -> Result<(Vec<Place>, Vec<Place>)> {
    let (rows, columns) = (layout.rows, layout.columns);
    let (lines, length, line) = match attributes.column_major {
        _ if attributes.packing().is_some() => (1, layout.homes.len(), "triangle"),
        Some(_) => (columns, rows, "column"),
        None => (rows, columns, "row"),
    };
    let stride = match attributes.stride {
        Some((stride, span)) if stride < length => {
            return Err(Error::new(
                span,
                format!("a stride of {stride} is shorter than a {line}, which has {length} entries"),
            ));
        }
        stride => stride.map_or(length, |(stride, _)| stride),
    };
    let numbers = flatten(fields, lines * stride)?;
    if numbers.len() != lines * stride && numbers.len() != (lines - 1) * stride + length {
        let kind = attributes.packing().map_or("matrix".into(), |(kind, _)| format!("{kind} matrix"));
        let padded = if stride == length { String::new() } else { format!(" with a stride of {stride}") };
        let needed = count(lines * stride, "number", "numbers");
        return fail!(
            fields.owner,
            "a {rows}x{columns} {kind}{padded} stores {needed}, but the fields hold {}",
            numbers.len()
        );
    }
    if let Some((_, held)) = implied_shape(fields).filter(|&(_, held)| held != stride && lines > 1 && length > 1) {
        let message = format!(
            "each {line} takes {stride} numbers, but the arrays hold {held}; check `rows`, `columns` and `column_major`"
        );
        return Err(error(fields.owner, message));
    }
    let (mut places, mut padding) = (Vec::new(), Vec::new());
    for (k, place) in numbers.into_iter().enumerate() {
        if k % stride < length { &mut places } else { &mut padding }.push(place);
    }
    Ok((places, padding))
}

/// A lone flat array whose length is not a literal is taken to hold `expected`; rustc checks that.
fn flatten(fields: &Fields, expected: usize) -> Result<Vec<Place>> {
    let mut numbers = Vec::new();
    for field in fields.mapped() {
        let lengths = match &lengths(field.ty)[..] {
            [None] if fields.mapped().count() == 1 => Some(vec![expected]),
            lengths => lengths.iter().copied().collect(),
        };
        let lengths = lengths.ok_or_else(|| {
            error(field.ty, "write these lengths as integer literals: a macro cannot see the value of a name")
        })?;
        let mut paths = vec![vec![Step::Member(field.member.clone())]];
        for length in lengths {
            if numbers.len() + paths.len() * length > MAX_NUMBERS {
                return fail!(
                    field.ty,
                    "this holds too many numbers: a derived matrix is at most {MAX_SIZE}x{MAX_SIZE}"
                );
            }
            paths = paths
                .iter()
                .flat_map(|path| (0..length).map(move |index| [&path[..], &[Step::Index(index)]].concat()))
                .collect();
        }
        numbers.extend(paths.into_iter().map(|steps| Place { steps, span: field.ty.span() }));
    }
    Ok(numbers)
}

fn check_named(places: &[Place], fields: &Fields) -> Result<()> {
    for place in places {
        let name = text(&place.steps[0]).split_off(1);
        let problem = match fields.all.iter().find(|field| field.contains(place)) {
            None => {
                let known: Vec<String> = fields.mapped().map(|field| format!("`{}`", text(&field.member))).collect();
                format!("`{}` has no field `{name}`; its fields are {}", fields.owner, known.join(", "))
            }
            Some(field) if field.role == Role::Skip => {
                format!("`{name}` is marked `skip`, so it cannot be in the layout")
            }
            Some(field) if matches!(number_type(place, field), Some(Type::Array(_))) => {
                format!("ambiguous layout: this is an array; name one number in it, as in `{name}[0]`")
            }
            Some(_) => continue,
        };
        return Err(Error::new(place.span, problem));
    }
    let Some(field) = fields.mapped().find(|field| !places.iter().any(|place| field.contains(place))) else {
        return Ok(());
    };
    Err(error(
        field.label(),
        match &field.member {
            Member::Named(name) => format!("`{name}` is not in the layout; add it, or mark it `#[matrix(skip)]`"),
            Member::Unnamed(syn::Index { index, .. }) => {
                format!(
                    "ambiguous layout: a bare 0 or 1 is a constant, so field {index} is not in it; write `self.{index}`"
                )
            }
        },
    ))
}

/// The type at a place, where the tokens show it.
fn number_type<'a>(place: &Place, field: &Field<'a>) -> Option<&'a Type> {
    if let [_, Step::Slot(_)] = place.steps[..] {
        return element_argument(field.ty);
    }
    place.steps[1..].iter().try_fold(field.ty, part_type).map(bare_type)
}

fn common_type<'a>(places: &[Place], fields: &Fields<'a>) -> Result<&'a Type> {
    let mut types: Vec<&Type> = Vec::new();
    for field in fields.mapped() {
        types.extend(places.iter().filter(|place| field.contains(place)).filter_map(|place| number_type(place, field)));
    }
    types.dedup_by(|a, b| std::ptr::eq(*a, *b));
    let first = *types
        .first()
        .ok_or_else(|| error(fields.owner, "the element type is not known; add `#[matrix(element = ..)]`"))?;
    let Some(other) = types.iter().find(|other| text(other) != text(first)) else { return Ok(first) };
    fail!(
        other,
        "this field holds `{}`, but the first holds `{}`; give all entries one type, or mark the field `#[matrix(skip)]`",
        text(other),
        text(first)
    )
}
