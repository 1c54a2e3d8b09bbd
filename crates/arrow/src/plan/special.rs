//! The conventions that writing and reading share: column names, and the types that are not
//! structs.

use protomirror::descriptor::{Descriptor, FieldDescriptor, FieldType};
use protomirror::well_known::WellKnown;

/// The well-known type that `message_type` is, if it is one whose column need not be a struct: a
/// time, a wrapper or an `Any`.
///
/// A copy of such a type in proto2 stays a struct, since one value cannot show which fields are set.
pub(crate) fn special_type(message_type: &Descriptor) -> Option<WellKnown> {
    use WellKnown::{Any, Duration, Timestamp, Wrapper};
    WellKnown::of(message_type)
        .filter(|it| matches!(it, Timestamp | Duration | Wrapper | Any))
        .filter(|_| !message_type.get_fields().iter().any(FieldDescriptor::has_presence))
}

/// The name of a field's column. An extension's is its full name in brackets, as in JSON.
pub(crate) fn column_name(field: &FieldDescriptor) -> String {
    match field.is_extension() {
        true => format!("[{}]", field.get_full_name()),
        false => field.get_name().to_owned(),
    }
}

/// The name of the column of unknown fields.
pub(crate) fn unknown_column_name(message_type: &Descriptor) -> String {
    unused_name("_unknown_fields", message_type)
}

/// The name of the column that has a copy of each time that is finer than microseconds.
pub(crate) fn exact_times_name(message_type: &Descriptor) -> String {
    unused_name("_exact_times", message_type)
}

/// `name`, lengthened until no field has it.
fn unused_name(name: &str, message_type: &Descriptor) -> String {
    let mut name = name.to_owned();
    while message_type.find_field_by_name(&name).is_some() {
        name.push('_');
    }
    name
}

/// Whether the field can have a value that its column shows only in part: a string that is not
/// UTF-8, a wrapper or a time with unknown fields, or a time that is finer than its column. The
/// whole field is then copied beside the column.
pub(crate) fn may_be_inexact(field: &FieldDescriptor) -> bool {
    let value = field.get_map_value_field().unwrap_or(field);
    match value.get_message_type() {
        Some(message_type) => special_type(message_type).is_some_and(|it| it != WellKnown::Any),
        None => value.get_type() == FieldType::String && !value.needs_utf8_check(),
    }
}
