//! Parses the payload of an `Any`, for a printer or a walk.

use bytes::Bytes;

use crate::Result;
use crate::descriptor::Descriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{ExtensionRegistry, ParseOptions};

/// The payloads of the `Any`s that are open. A nested one shares the bytes of the outer, so a chain
/// of a hundred does not hold a hundred copies.
#[derive(Default)]
pub(crate) struct AnyBytes(Vec<Bytes>);

impl AnyBytes {
    /// Parses the `value` of an `Any`. Required fields are not checked.
    pub(crate) fn open(
        &mut self,
        content_type: &Descriptor,
        value: &[u8],
        extensions: Option<&ExtensionRegistry>,
        recursion_limit: u32,
    ) -> Result<DynamicMessage> {
        self.0.retain(|bytes| !bytes.is_unique());
        let bytes = match self.0.iter().find(|it| it.as_ptr_range().contains(&value.as_ptr())) {
            _ if value.is_empty() => Bytes::new(),
            Some(outer) => outer.slice_ref(value),
            None => {
                let copy = Bytes::copy_from_slice(value);
                self.0.push(copy.clone());
                copy
            }
        };
        let options = ParseOptions { registry: extensions, recursion_limit, ..ParseOptions::new() };
        let options = options.allow_partial(true);
        DynamicMessage::parse_from_with(content_type, bytes, options)
    }
}
