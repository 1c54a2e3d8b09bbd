//! Fields that have the same JSON name, as `a_b` and `aB` do.
//!
//! proto2 and Java's descriptors allow that. Such a name could mean either field, so it is an error
//! in both directions.

use crate::descriptor::{FieldDescriptor, cached};
use crate::hash::HashMap;

/// By rank, that of another field with the same JSON name.
pub(crate) struct Clashes(HashMap<usize, usize>);

/// Another declared field with the JSON name of this one.
pub(super) fn namesake(field: &FieldDescriptor) -> Option<&FieldDescriptor> {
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

/// What is wrong with using the field's JSON name, if anything is.
pub(super) fn problem(field: &FieldDescriptor) -> Option<String> {
    let (other, name) = (namesake(field)?.get_name(), field.get_json_name());
    let own = field.get_name();
    Some(format!(
        "the fields {own} and {other} both have the JSON name {name:?}; give one a json_name"
    ))
}

cached!(JsonClashes: Clashes);
