//! Keeps secrets out of the errors of the text format and JSON, which quote their input.

use super::quote;
use crate::Error;
use crate::descriptor::{Descriptor, FieldDescriptor};

impl Error {
    /// Adds to the error's path a field or one of its elements, whose value the error may quote.
    #[cold]
    pub(crate) fn within_value(self, field: &FieldDescriptor, index: Option<usize>) -> Self {
        self.redact_for(field).within_field(field, index)
    }

    /// Adds to the error's path the value under a map's key.
    #[cold]
    pub(crate) fn within_entry(self, field: &FieldDescriptor, key: &[u8]) -> Self {
        match field.is_sensitive() {
            true => self.within_value(field, None),
            false => (self.redact_for(field.entry_fields().1)).within(format!(
                "{}[{}]",
                field.get_name(),
                quote(key)
            )),
        }
    }

    /// Hides the input in an error from between the elements of a sensitive list, since it may
    /// quote an element.
    #[cold]
    pub(crate) fn in_list_of(self, field: &FieldDescriptor) -> Self {
        match field.is_sensitive() && self.path().is_none() {
            true => self.within_value(field, None),
            false => self,
        }
    }

    fn redact_for(self, field: &FieldDescriptor) -> Self {
        match field.get_message_type() {
            _ if field.is_sensitive() => self.redacted(),
            Some(held) if held.may_hold_secrets() => self.within_type(held),
            // The payload's type may not have been read yet.
            Some(held) if held.get_full_name() == "google.protobuf.Any" => self,
            // An extension from another file may be sensitive.
            Some(held) if held.is_extendable() => self,
            _ => self.quoting_no_secret(),
        }
    }

    /// Hides the stray input in an error from a message whose type may hold secrets. Where the
    /// syntax is broken between two fields, the token that was found may belong to either.
    #[cold]
    pub(crate) fn within_type(self, message_type: &Descriptor) -> Self {
        if message_type.may_hold_secrets() { self.without_stray_input() } else { self }
    }
}
