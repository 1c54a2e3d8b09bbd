//! The names of extensions as the text format and JSON write them, between square brackets.

use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::reflect::ExtensionRegistry;

impl FieldDescriptor {
    /// The name that is printed for an extension: its full name, or for a MessageSet's item that is
    /// declared in its own type, that type's name.
    pub(crate) fn printed_name(&self) -> &str {
        match self.get_extension_scope() {
            Some(scope)
                if self.get_containing_type().is_message_set()
                    && self.get_message_type() == Some(scope) =>
            {
                scope.get_full_name()
            }
            _ => self.get_full_name(),
        }
    }
}

impl ExtensionRegistry {
    /// The extension of `extended` with this full or printed name.
    pub(crate) fn find_by_printed_name(
        &self,
        extended: &Descriptor,
        name: &str,
    ) -> Option<&FieldDescriptor> {
        let named = self.find_extension_by_name(name).or_else(|| {
            if !extended.is_message_set() {
                return None;
            }
            let is_it = |item: &&FieldDescriptor| item.printed_name() == name;
            let customary = self.find_extension_by_name(&format!("{name}.message_set_extension"));
            customary.filter(is_it).or_else(|| {
                let all = self.get_all_extensions_by_extended_type(extended.get_full_name());
                all.into_iter().find(is_it)
            })
        })?;
        // Two pools may have an extension of this name, and only one of them fits.
        let fitting = self.find_extension_by_number(extended, named.get_number())?;
        (fitting.get_full_name() == named.get_full_name()).then_some(fitting)
    }
}
