//! What a field's descriptor means for its values. Every storage and format asks here.

use super::storage::Place;
use crate::Error;
use crate::descriptor::{Descriptor, FieldDescriptor};

impl Error {
    /// Adds to the error's path a field, or one of its elements.
    #[cold]
    pub(crate) fn within_field(self, field: &FieldDescriptor, index: Option<usize>) -> Self {
        self.within(field.path_step(index))
    }
}

impl FieldDescriptor {
    /// The field whose type the values at `place` have.
    #[inline]
    pub(crate) fn value_field(&self, place: Place<'_>) -> &Self {
        if let Place::Key(_) = place { self.entry_fields().1 } else { self }
    }

    /// Whether an enum field can hold `number`.
    #[inline]
    pub(crate) fn holds_enum_number(&self, number: i32) -> bool {
        self.get_enum_type().is_none_or(|enum_type| {
            !self.legacy_enum_field_treated_as_closed()
                || enum_type.find_value_by_number(number).is_some()
        })
    }

    /// The field as a step in a path: `name`, `name[2]` or `(pkg.extension)`.
    pub(crate) fn path_step(&self, index: Option<usize>) -> String {
        let index = index.map(|index| format!("[{index}]")).unwrap_or_default();
        match self.is_extension() {
            true => format!("({}){index}", self.get_full_name()),
            false => format!("{}{index}", self.get_name()),
        }
    }

    /// Whether this extends the options message of this name, in any pool. Descriptors give their
    /// options as our generated types, while a pool's custom options extend its own descriptor.proto.
    pub(crate) fn is_custom_option_of(&self, message_type: &Descriptor) -> bool {
        self.is_extension()
            && message_type.get_file().get_name() == "google/protobuf/descriptor.proto"
            && message_type.get_full_name() == self.get_containing_type().get_full_name()
    }

    /// Whether two extensions, of any pools, have the same extendee, number and type.
    pub(crate) fn is_same_extension(&self, other: &Self) -> bool {
        fn identity(it: &FieldDescriptor) -> impl PartialEq {
            let type_name = (it.get_message_type().map(|it| it.get_full_name()))
                .or(it.get_enum_type().map(|it| it.get_full_name()));
            let extendee = it.get_containing_type().get_full_name();
            (it.get_number(), it.get_type(), it.is_repeated(), type_name, extendee)
        }
        self == other || identity(self) == identity(other)
    }
}
