//! The message types, enums and extensions that an expression can name.

use protomirror::descriptor::{Descriptor, DescriptorPool, FieldDescriptor, GenericDescriptor};
use protomirror::reflect::ExtensionRegistry;
use protomirror::well_known;

/// The files whose types CEL knows without an import.
const BUILT_IN: [&str; 7] =
    ["any", "duration", "empty", "field_mask", "struct", "timestamp", "wrappers"];

pub(crate) struct Schema {
    pool: DescriptorPool,
    pub(crate) extensions: ExtensionRegistry,
}

impl Schema {
    pub(crate) fn new(pool: &DescriptorPool) -> Self {
        Self { pool: pool.clone(), extensions: pool.into() }
    }

    pub(crate) fn find(&self, full_name: &str) -> Option<GenericDescriptor<'_>> {
        self.pool.find_symbol(full_name).or_else(|| {
            full_name.strip_prefix("google.protobuf.")?;
            let mut files = BUILT_IN
                .iter()
                .filter_map(|it| well_known::find_file(&format!("google/protobuf/{it}.proto")));
            files.find_map(|file| file.find_symbol(full_name))
        })
    }

    pub(crate) fn find_message(&self, full_name: &str) -> Option<&Descriptor> {
        if let GenericDescriptor::Message(found) = self.find(full_name)? {
            Some(found)
        } else {
            None
        }
    }

    /// The field of `owner` with this name, or its extension with this full name.
    pub(crate) fn find_field<'a>(
        &'a self,
        owner: &'a Descriptor,
        name: &str,
    ) -> Option<&'a FieldDescriptor> {
        let extension = || {
            self.extensions
                .find_extension_by_name(name)
                .filter(|it| it.get_containing_type() == owner)
        };
        owner.find_field_by_name(name).or_else(extension)
    }
}
