//! The plan of a whole table.

use arrow_schema::{Schema, SchemaRef};
use protomirror::Result;
use protomirror::descriptor::Descriptor;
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

    /// The options with which the runtime parses a row or a part of one.
    #[inline]
    pub(crate) fn parsing(&self) -> ParseOptions<'_> {
        let options = ParseOptions::from(&self.extensions);
        options
            .recursion_limit(self.options.recursion_limit)
            .allow_partial(self.options.allows_partial)
    }
}
