//! Parses the payload of an `Any`, for the tools that look inside one.

use crate::descriptor::Descriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{ExtensionRegistry, MessageRef};
use crate::text::TypeRegistry;
use crate::textual::AnyBytes;
use crate::well_known::any::type_name;
use crate::well_known::recognize::any_parts;
use crate::wire::DEFAULT_RECURSION_LIMIT;
use crate::{Error, Result};

/// The number of an `Any`'s `type_url`.
pub(super) const TYPE_URL: u32 = 1;
/// The number of an `Any`'s `value`.
pub(super) const VALUE: u32 = 2;

/// The registries that give the type of an `Any`'s payload and the extensions in it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Registries<'r> {
    pub(super) types: Option<&'r TypeRegistry>,
    pub(super) extensions: Option<&'r ExtensionRegistry>,
}

/// Parses the payloads of the `Any`s in one message.
pub(super) struct Opener<'r> {
    registries: Registries<'r>,
    payload: AnyBytes,
}

impl<'r> Opener<'r> {
    pub(super) fn new(registries: Registries<'r>) -> Self {
        Self { registries, payload: AnyBytes::default() }
    }

    /// The type of the payload, if `message` is an `Any` and the registry has that type.
    pub(super) fn content_type(&self, message: MessageRef<'_>) -> Option<&'r Descriptor> {
        self.registries.types?.find(type_name(&message)?)
    }

    /// Parses the payload of `any`, which is nested in `outer` other `Any`s.
    pub(super) fn open(
        &mut self,
        any: MessageRef<'_>,
        content_type: &Descriptor,
        outer: u32,
    ) -> Result<DynamicMessage> {
        // The parser's limit starts afresh in each Any, so a chain of them needs one of its own.
        if outer >= DEFAULT_RECURSION_LIMIT {
            return Err(Error::invalid_input("Any is nested deeper than the recursion limit"));
        }
        let (_, bytes) = any_parts(any);
        self.payload.open(content_type, bytes, self.registries.extensions, DEFAULT_RECURSION_LIMIT)
    }
}
