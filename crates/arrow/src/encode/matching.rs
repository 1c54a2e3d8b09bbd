//! Matches a table's columns with a type's fields, before any row is read.

use arrow_array::{Array, ArrayRef};
use arrow_schema::Fields;
use protomirror::descriptor::{Descriptor, FieldDescriptor};
use protomirror::well_known::WellKnown;
use protomirror::{Error, Result};

use super::cells::{Cells, Class};
use super::scalars;
use crate::error::misfit;
use crate::plan::{TablePlan, special_type, unknown_column_name};

/// The columns from which one message type is read.
pub(super) struct StructSource<'a> {
    pub(super) fields: Vec<FieldSource<'a>>,
    /// The column of encoded unknown fields.
    pub(super) unknown: Option<Cells<'a>>,
}

/// The column from which one field is read.
pub(super) struct FieldSource<'a> {
    pub(super) name: &'a str,
    pub(super) field: FieldDescriptor,
    /// For a list or a map, each row's range of `keys` and `values`.
    pub(super) rows: Option<Cells<'a>>,
    pub(super) keys: Option<Cells<'a>>,
    pub(super) values: Cells<'a>,
    /// The columns inside `values`, if those are structs.
    pub(super) inner: Option<StructSource<'a>>,
    /// The well-known type of the values, if it can be stored as something other than a struct.
    pub(super) special: Option<WellKnown>,
}

/// Matches a struct's children, or a batch's columns, with the fields of `message_type`.
pub(super) fn structure<'a>(
    plan: &TablePlan,
    message_type: &Descriptor,
    (names, arrays): (&'a Fields, &'a [ArrayRef]),
) -> Result<StructSource<'a>> {
    let mut source = StructSource { fields: Vec::new(), unknown: None };
    let (unknown_name, mut seen) =
        (unknown_column_name(message_type), std::collections::HashSet::new());
    for (name, array) in names.iter().map(|it| it.name().as_str()).zip(arrays) {
        let refuse = |problem: String| misfit(problem).within(name.escape_debug().to_string());
        match find_field(plan, message_type, name) {
            _ if name == unknown_name => match Cells::new(array) {
                cells @ Cells { class: Class::Bytes | Class::Null, .. } => {
                    source.unknown = Some(cells)
                }
                _ => {
                    return Err(refuse(format!(
                        "expected a binary column, found {}",
                        array.data_type()
                    )));
                }
            },
            Some(field) if !seen.insert(field.get_number()) => {
                return Err(refuse(format!("two columns are for {}", field.get_full_name())));
            }
            Some(field) => {
                source.fields.push(column(plan, name, field, array).map_err(|it| it.within(name))?)
            }
            None if plan.options.ignores_unknown_columns => {}
            None => {
                return Err(refuse(format!(
                    "the column matches no field of {}",
                    message_type.get_full_name()
                )));
            }
        }
    }
    Ok(source)
}

/// The field that a column is for: by name, by JSON name, or at last without regard to case, which
/// some engines fold.
fn find_field<'d>(
    plan: &'d TablePlan,
    message_type: &'d Descriptor,
    name: &str,
) -> Option<&'d FieldDescriptor> {
    if let Some(full_name) = name.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
        let number = plan.extensions.find_extension_by_name(full_name)?.get_number();
        let found = plan.extensions.find_extension_by_number(message_type, number);
        return found.filter(|it| it.get_full_name() == full_name);
    }
    let folded = || {
        let mut alike =
            message_type.get_fields().iter().filter(|it| it.get_name().eq_ignore_ascii_case(name));
        alike.next().filter(|_| alike.next().is_none())
    };
    message_type
        .find_field_by_name(name)
        .or_else(|| message_type.find_field_by_json_name(name))
        .or_else(folded)
}

/// Checks that `array` can hold the values of `field`, and prepares to read them.
fn column<'a>(
    plan: &TablePlan,
    name: &'a str,
    field: &FieldDescriptor,
    array: &'a ArrayRef,
) -> Result<FieldSource<'a>> {
    let refuse = || does_not_fit(field, array);
    let (mut rows, mut keys, mut values) = (None, None, Cells::new(array));
    if field.is_repeated() && !matches!(values.class, Class::Null) {
        let Class::List(elements) = values.class else { return Err(refuse()) };
        rows = Some(std::mem::replace(&mut values, Cells::new(elements)));
        if let Some(key_field) = field.get_map_key_field() {
            let Class::Struct(entries) = values.class else { return Err(refuse()) };
            let [key, value] = entries.columns() else { return Err(refuse()) };
            let (key, value) = match entries.column_names()[..] {
                ["value", "key"] => (value, key),
                _ => (key, value),
            };
            let fits = |it: &Cells<'_>| {
                matches!(it.class, Class::Null) || scalars::fits(key_field, it.class)
            };
            (keys, values) =
                (Some(Some(Cells::new(key)).filter(fits).ok_or_else(refuse)?), Cells::new(value));
        }
    }
    let value_field = field.get_map_value_field().unwrap_or(field);
    let inner = match (value_field.get_message_type(), values.class) {
        (Some(message_type), Class::Struct(structs)) => {
            Some(structure(plan, message_type, (structs.fields(), structs.columns()))?)
        }
        (_, Class::Null) => None,
        (Some(message_type), class) if stands_for(class, message_type) => None,
        (None, class) if scalars::fits(value_field, class) => None,
        _ => return Err(refuse()),
    };
    let special = value_field.get_message_type().and_then(special_type);
    Ok(FieldSource { name, field: field.clone(), rows, keys, values, inner, special })
}

/// Whether values of this class, which are not structs, can stand for messages of this type.
fn stands_for(class: Class<'_>, message_type: &Descriptor) -> bool {
    match (special_type(message_type), class) {
        (Some(WellKnown::Wrapper), _) => scalars::fits(&message_type.get_fields()[0], class),
        (Some(WellKnown::Timestamp), Class::Timestamp)
        | (Some(WellKnown::Duration), Class::Duration)
        | (Some(WellKnown::Any), Class::Text)
        | (_, Class::Bytes) => true,
        _ => false,
    }
}

/// The error for a column whose type cannot hold the values of `field`.
fn does_not_fit(field: &FieldDescriptor, array: &dyn Array) -> Error {
    let value = field.get_map_value_field().unwrap_or(field);
    let name = (value.get_message_type().map(Descriptor::get_full_name))
        .or(value.get_enum_type().map(|it| it.get_full_name()))
        .unwrap_or(value.get_type().keyword());
    let shape = match field.get_map_key_field() {
        Some(key) => format!("a map from {} to ", key.get_type().keyword()),
        None if field.is_repeated() => "a list of ".to_owned(),
        None => String::new(),
    };
    // Parquet has no type for durations, so most tools write them back as plain integers.
    let is_time = matches!(
        value.get_message_type().and_then(special_type),
        Some(WellKnown::Timestamp | WellKnown::Duration)
    );
    let advice = match is_time && array.data_type().is_integer() {
        true => "; an integer has no unit, so cast it, or write the table with times as structs",
        false => "",
    };
    misfit(format!(
        "a column of {} does not fit {}, which is {shape}{name}{advice}",
        array.data_type(),
        field.get_full_name()
    ))
}
