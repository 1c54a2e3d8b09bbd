//! The JSON names of fields: their quoted form for the fast paths, and clashes between them.
//!
//! proto2 and Java's descriptors let two fields have one JSON name, as `a_b` and `aB` do. Such a name
//! could mean either field, so it is an error to read or to print it.

use super::escape;
use crate::descriptor::{FieldDescriptor, cached};
use crate::hash::HashMap;
use crate::textual::{Buffer, PaddedName};

/// For the rank of each field whose JSON name clashes, the rank of the other field.
pub(crate) struct Clashes(HashMap<usize, usize>);

/// Another field of the same message that has this field's JSON name. Extensions have none.
fn namesake(field: &FieldDescriptor) -> Option<&FieldDescriptor> {
    let owner = Some(field.get_containing_type()).filter(|_| !field.is_extension())?;
    let Clashes(clashes) = owner.cache().get_or_init(|| {
        let with_first = owner.get_fields().iter().filter_map(|field| {
            let first = owner.find_field_by_json_name(field.get_json_name())?;
            (first != field).then(|| [(field.rank(), first.rank()), (first.rank(), field.rank())])
        });
        Clashes(with_first.flatten().collect())
    });
    clashes.get(&field.rank()).map(|&rank| &owner.fields_by_rank()[rank])
}

/// The error message for using this field's JSON name, if another field has it too.
pub(super) fn clash(field: &FieldDescriptor) -> Option<String> {
    let (other, name) = (namesake(field)?.get_name(), field.get_json_name());
    let own = field.get_name();
    Some(format!(
        "the fields {own} and {other} both have the JSON name {name:?}; give one a json_name"
    ))
}

cached!(JsonClashes: Clashes);

/// A field's JSON name with its quotes and its colon. Returns `None` if the name is too long to
/// pad, or clashes.
pub(super) fn padded_json_name(field: &FieldDescriptor) -> Option<PaddedName> {
    quoted(field.get_json_name()).filter(|_| namesake(field).is_none())
}

/// A member's name with its quotes and its colon, or `None` if it is too long to pad.
pub(super) fn quoted(name: &str) -> Option<PaddedName> {
    let mut text = Buffer::new();
    escape::write_plainly(&mut text, name);
    text.push(b':');
    PaddedName::new(&text)
}
