//! Opens an `Any` for printing.

use bytes::Bytes;

use crate::Result;
use crate::descriptor::Descriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{ExtensionRegistry, ParseOptions};

/// The bytes of the outermost `Any` that is being printed. Those inside it share them, so a chain
/// of a hundred does not hold a hundred copies.
#[derive(Default)]
pub(crate) struct Payload(Bytes);

impl Payload {
    /// Parses the `value` of an `Any`. Required fields are not checked.
    pub(crate) fn open(
        &mut self,
        content_type: &Descriptor,
        value: &[u8],
        extensions: Option<&ExtensionRegistry>,
        recursion_limit: u32,
    ) -> Result<DynamicMessage> {
        let bytes = if self.0.as_ptr_range().contains(&value.as_ptr()) {
            self.0.slice_ref(value)
        } else {
            self.0 = Bytes::copy_from_slice(value);
            self.0.clone()
        };
        let options = ParseOptions { registry: extensions, ..ParseOptions::new() };
        let options = options.allow_partial(true).recursion_limit(recursion_limit);
        DynamicMessage::parse_from_with(content_type, bytes, options)
    }
}
