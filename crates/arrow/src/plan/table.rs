//! The plan of a whole table.

use arrow_schema::{Schema, SchemaRef};
use protomirror::Result;
use protomirror::bytes::Bytes;
use protomirror::descriptor::{Descriptor, FieldDescriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror::reflect::{ExtensionRegistry, ParseOptions};
use protomirror::text::TypeRegistry;

use super::build::build;
use super::columns::StructPlan;
use crate::options::Options;

/// The columns of one message type, with the options and registries that both directions need.
pub(crate) struct TablePlan {
    pub(crate) options: Options,
    pub(crate) extensions: ExtensionRegistry,
    /// The types that an `Any` may hold.
    pub(crate) types: TypeRegistry,
    pub(crate) root: StructPlan,
    pub(crate) schema: SchemaRef,
}

impl TablePlan {
    pub(crate) fn new(message_type: &Descriptor, options: Options) -> Result<Self> {
        let (mut extensions, mut types) = (ExtensionRegistry::new(), TypeRegistry::new());
        for file in &options.files {
            extensions.add_file(file);
            types.add_file(file);
        }
        types.add(message_type);
        let root = build(message_type, &options, &extensions)?;
        let schema = Schema::new(root.arrow_fields.clone()).into();
        Ok(Self { options, extensions, types, root, schema })
    }

    /// The field or the known extension of `message_type` that has this number.
    pub(crate) fn find_field<'d>(
        &'d self,
        message_type: &'d Descriptor,
        number: u32,
    ) -> Option<&'d FieldDescriptor> {
        (message_type.find_field_by_number(number))
            .or_else(|| self.extensions.find_extension_by_number(message_type, number))
    }

    /// Parses an encoded row. `is_partial` allows it to lack required fields.
    pub(crate) fn parse(&self, row: Bytes, is_partial: bool) -> Result<DynamicMessage> {
        let options = self.parsing().allow_partial(is_partial || self.options.allows_partial);
        DynamicMessage::parse_from_with(&self.root.message_type, row, options)
    }

    /// The options with which the runtime parses a row or a part of one.
    #[inline]
    pub(crate) fn parsing(&self) -> ParseOptions<'_> {
        let options = ParseOptions::from(&self.extensions);
        options
            .recursion_limit(self.options.recursion_limit)
            .allow_partial(self.options.allows_partial)
    }
}
