//! Keeps secrets out of the errors of the text format and JSON, which quote their input.

use super::{TypeRegistry, quote};
use crate::Error;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::reflect::ExtensionRegistry;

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
            Some(held) if is_open(held) => self,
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

/// Whether a message of this type may hold one from another file, whose secrets its own file does not
/// mark: an `Any`'s payload, or an extension.
fn is_open(message_type: &Descriptor) -> bool {
    message_type.get_full_name() == "google.protobuf.Any" || message_type.is_extendable()
}

/// Whether input for a `root` may have a secret in it, by its schema and by the parser's registries.
#[cold]
pub(crate) fn may_have_secrets(
    root: &Descriptor,
    types: Option<&TypeRegistry>,
    extensions: Option<&ExtensionRegistry>,
) -> bool {
    root.may_hold_secrets()
        || types.is_some_and(TypeRegistry::marks_secrets)
        || extensions.is_some_and(ExtensionRegistry::marks_secrets)
}
