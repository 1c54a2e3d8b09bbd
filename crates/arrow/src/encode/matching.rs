//! Matches a table's columns with a type's fields, before any row is read.
//!
//! Each source also knows its leaves: the columns that have no children, numbered depth first as
//! Parquet stores them. A file's reader uses those to decode no more than it needs.

use std::collections::HashSet;
use std::ops::Range;

use arrow_array::{Array, ArrayRef};
use arrow_schema::{DataType, Field, FieldRef};
use protomirror::descriptor::{Descriptor, FieldDescriptor};
use protomirror::well_known::WellKnown;
use protomirror::{Error, Result};

use super::cells::{Cell, Cells, Class};
use super::names::{Names, Role, key_index};
use super::{scalars, times};
use crate::error::misfit;
use crate::plan::{Selection, TablePlan, special_type};

/// The columns from which one message type is read.
#[derive(Default)]
pub(crate) struct StructSource<'a> {
    pub(crate) fields: Vec<FieldSource<'a>>,
    pub(crate) unknown: Option<EncodedSource<'a>>,
    pub(crate) exact_times: Option<EncodedSource<'a>>,
    /// Whether a required field, here or below, has no column.
    pub(crate) lacks_required: bool,
}

/// A column of encoded fields.
#[cfg_attr(not(feature = "files"), allow(dead_code))]
pub(crate) struct EncodedSource<'a> {
    pub(crate) cells: Cells<'a>,
    pub(crate) leaf: usize,
}

/// The column from which one field is read.
#[cfg_attr(not(feature = "files"), allow(dead_code))]
pub(crate) struct FieldSource<'a> {
    pub(crate) field: FieldDescriptor,
    pub(crate) column: &'a Field,
    pub(crate) leaves: Range<usize>,
    /// For a list or a map, each row's range of `keys` and `values`.
    pub(crate) rows: Option<Cells<'a>>,
    /// A map's keys, and their leaf.
    pub(crate) keys: Option<(Cells<'a>, usize)>,
    pub(crate) values: Cells<'a>,
    /// The columns inside `values`, if those are structs.
    pub(crate) inner: Option<StructSource<'a>>,
    /// The well-known type of the values, if it can be stored as something other than a struct.
    pub(crate) special: Option<WellKnown>,
}

/// A column, with the number of its first leaf.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    pub(crate) field: &'a Field,
    pub(crate) array: &'a dyn Array,
    pub(crate) leaf: usize,
}

/// A struct's children or a batch's columns, whose leaves start at `first_leaf`.
pub(crate) fn columns<'a>(
    fields: &'a [FieldRef],
    arrays: &'a [ArrayRef],
    first_leaf: usize,
) -> impl Iterator<Item = Column<'a>> {
    fields.iter().zip(arrays).scan(first_leaf, |next, (field, array)| {
        let leaf = std::mem::replace(next, *next + leaf_count(field.data_type()));
        Some(Column { field, array, leaf })
    })
}

pub(crate) fn leaf_count(data_type: &DataType) -> usize {
    use DataType::*;
    match data_type {
        Struct(fields) => fields.iter().map(|it| leaf_count(it.data_type())).sum(),
        List(inner) | LargeList(inner) | ListView(inner) | LargeListView(inner) => {
            leaf_count(inner.data_type())
        }
        FixedSizeList(inner, _) | Map(inner, _) | RunEndEncoded(_, inner) => {
            leaf_count(inner.data_type())
        }
        Dictionary(_, values) => leaf_count(values),
        _ => 1,
    }
}

/// Matches `columns` with the fields of `message_type` that `selection` chooses.
pub(super) fn structure<'a>(
    plan: &TablePlan,
    message_type: &Descriptor,
    columns: impl Iterator<Item = Column<'a>>,
    selection: &Selection,
) -> Result<StructSource<'a>> {
    let names = Names::new(plan, message_type);
    let columns: Vec<_> = columns.map(|it| (it, names.role(it.field.name()))).collect();
    let has_micros = columns.iter().any(|(_, role)| matches!(role, Role::ExactTimes));
    let (mut source, mut seen) = (StructSource::default(), HashSet::new());
    for (column, role) in columns {
        let matched = match role {
            Role::UnknownFields => encoded(column, &mut source.unknown),
            Role::ExactTimes => encoded(column, &mut source.exact_times),
            Role::Field(field) if !seen.insert(field.get_number()) => {
                Err(misfit(format!("two columns are for {}", field.get_full_name())))
            }
            Role::Field(field) => selection.of(field).map_or(Ok(()), |inside| {
                let found = self::field(plan, field, column, inside, has_micros);
                found.map(|it| source.fields.push(it))
            }),
            Role::Index => Ok(()),
            Role::None if plan.options.ignores_unknown_columns => Ok(()),
            Role::None => Err(misfit(format!(
                "the column matches no field of {}",
                message_type.get_full_name()
            ))),
        };
        matched.map_err(|error| error.within(column.field.name().escape_debug().to_string()))?;
    }
    let is_missing = |it: &FieldDescriptor| it.is_required() && !seen.contains(&it.get_number());
    source.lacks_required = message_type.get_fields().iter().any(is_missing)
        || source.fields.iter().filter_map(|it| it.inner.as_ref()).any(|it| it.lacks_required);
    Ok(source)
}

/// Fills `slot` with a column of encoded fields.
fn encoded<'a>(column: Column<'a>, slot: &mut Option<EncodedSource<'a>>) -> Result<()> {
    let Column { field, array, leaf } = column;
    let cells = Cells::new(field, array);
    if !matches!(cells.class, Class::Bytes | Class::Null) {
        return Err(misfit(format!("expected a binary column, found {}", type_name(field))));
    }
    match slot.replace(EncodedSource { cells, leaf }) {
        Some(_) => Err(misfit("two columns have this name")),
        None => Ok(()),
    }
}

/// Checks that `column` can hold the values of `field`, and prepares to read them.
///
/// `has_micros` says that its struct has `_exact_times`, which we write only beside microseconds.
/// That gives a duration its unit back, which is lost in tools that take it for an integer.
fn field<'a>(
    plan: &TablePlan,
    field: &FieldDescriptor,
    column: Column<'a>,
    selection: &Selection,
    has_micros: bool,
) -> Result<FieldSource<'a>> {
    let refuse = || does_not_fit(field, column.field);
    let (mut rows, mut keys, mut leaf) = (None, None, column.leaf);
    let (mut values, mut entries) = (Cells::new(column.field, column.array), column);
    if field.is_repeated() && !matches!(values.class, Class::Null) {
        let Class::List(element, elements) = values.class else { return Err(refuse()) };
        rows = Some(std::mem::replace(&mut values, Cells::new(element, elements)));
        entries = Column { field: element, array: elements, leaf };
    }
    if let Some(key_field) = field.get_map_key_field()
        && !matches!(values.class, Class::Null)
    {
        let [key, value] = entry_parts(entries).ok_or_else(refuse)?;
        if !matches!(key.0.class, Class::Null) && !scalars::fits(key_field, key.0.class) {
            return Err(refuse());
        }
        (keys, (values, leaf)) = (Some(key), value);
    }
    let value_field = field.get_map_value_field().unwrap_or(field);
    let special = value_field.get_message_type().and_then(special_type);
    let inner = match (value_field.get_message_type(), values.class) {
        (Some(message_type), Class::Struct(structs)) => {
            let children = columns(structs.fields(), structs.columns(), leaf);
            Some(structure(plan, message_type, children, selection)?)
        }
        (_, Class::Null) => None,
        (_, Class::Number) if has_micros && special == Some(WellKnown::Duration) => None,
        (Some(message_type), class) if stands_for(class, message_type) => None,
        (None, class) if scalars::fits(value_field, class) => None,
        _ => return Err(refuse()),
    };
    let Column { field: column, leaf, .. } = column;
    let (field, leaves) = (field.clone(), leaf..leaf + leaf_count(column.data_type()));
    Ok(FieldSource { field, column, leaves, rows, keys, values, inner, special })
}

/// The keys and the values of a map's entries, each with its first leaf. An entry is a struct of two
/// columns, or a list of two values, as pandas writes a tuple.
fn entry_parts(Column { field, array, leaf }: Column<'_>) -> Option<[(Cells<'_>, usize); 2]> {
    match Cells::new(field, array).class {
        Class::Struct(entries) => {
            let key = key_index(entries.fields())?;
            let parts: Vec<_> = columns(entries.fields(), entries.columns(), leaf).collect();
            Some([parts[key], parts[1 - key]].map(|it| (Cells::new(it.field, it.array), it.leaf)))
        }
        Class::List(element, elements) => Some([0, 1].map(|index| {
            let (pairs, Cells { class, get }) =
                (Cells::new(field, array), Cells::new(element, elements));
            let part = move |row| match (pairs.get)(row)? {
                Cell::Rows(pair) if pair.len() == 2 => get(pair.start + index),
                _ => None,
            };
            (Cells { class, get: Box::new(part) }, leaf)
        })),
        _ => None,
    }
}

/// Whether values of this class, which are not structs, can stand for messages of this type.
fn stands_for(class: Class<'_>, message_type: &Descriptor) -> bool {
    match (special_type(message_type), class) {
        (Some(WellKnown::Wrapper), _) => scalars::fits(&message_type.get_fields()[0], class),
        (Some(WellKnown::Timestamp), Class::Timestamp | Class::Date)
        | (Some(WellKnown::Duration), Class::Duration)
        | (Some(WellKnown::Any), Class::Text)
        | (_, Class::Bytes) => true,
        (_, Class::Date) => times::is_date(message_type),
        _ => false,
    }
}

/// A column's type, without the views that a file's reader chose for it.
fn type_name(column: &Field) -> String {
    let plain = || {
        let name = column.data_type().to_string();
        name.replace("Utf8View", "Utf8")
            .replace("BinaryView", "Binary")
            .replace(char::is_control, " ")
    };
    column.extension_type_name().map_or_else(plain, |it| it.escape_debug().to_string())
}

/// The error for a column whose type cannot hold the values of `field`.
fn does_not_fit(field: &FieldDescriptor, column: &Field) -> Error {
    let value = field.get_map_value_field().unwrap_or(field);
    let name = (value.get_message_type().map(Descriptor::get_full_name))
        .or(value.get_enum_type().map(|it| it.get_full_name()))
        .unwrap_or(value.get_type().keyword());
    let shape = match field.get_map_key_field() {
        Some(key) => format!("a map from {} to ", key.get_type().keyword()),
        None if field.is_repeated() => "a list of ".to_owned(),
        None => String::new(),
    };
    let advice = match value.get_message_type().and_then(special_type) {
        _ if !column.data_type().is_integer() => "",
        Some(WellKnown::Timestamp) => "; an integer has no unit, so cast it",
        Some(WellKnown::Duration) => {
            "; an integer has no unit, so cast it, or keep the column _exact_times beside it"
        }
        _ => "",
    };
    misfit(format!(
        "a column of {} does not fit {}, which is {shape}{name}{advice}",
        type_name(column),
        field.get_full_name()
    ))
}
