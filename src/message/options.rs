//! How the binary format is parsed.

use super::ExtensionRegistry;
use crate::Result;
use crate::wire::{DEFAULT_RECURSION_LIMIT, MAX_MESSAGE_SIZE, frame};

/// How the binary format is parsed. Wherever options are taken, so is a bare `&ExtensionRegistry`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ParseOptions<'r> {
    pub(crate) registry: Option<&'r ExtensionRegistry>,
    pub(crate) recursion_limit: u32,
    pub(crate) size_limit: usize,
    pub(crate) memory_limit: Option<usize>,
    pub(crate) discard_unknown: bool,
    pub(crate) allow_partial: bool,
}

impl<'r> ParseOptions<'r> {
    /// Java's defaults, and a [limit on memory](Self::memory_limit).
    #[inline]
    pub const fn new() -> Self {
        Self {
            registry: None,
            recursion_limit: DEFAULT_RECURSION_LIMIT,
            size_limit: MAX_MESSAGE_SIZE,
            memory_limit: None,
            discard_unknown: false,
            allow_partial: false,
        }
    }

    /// Reads these extensions as fields. By default every extension stays an unknown field.
    pub const fn registry(self, registry: &'r ExtensionRegistry) -> Self {
        Self { registry: Some(registry), ..self }
    }

    /// How many levels of messages and groups may lie below the root: 100 by default.
    #[doc(alias = "setRecursionLimit")]
    pub const fn recursion_limit(self, levels: u32) -> Self {
        Self { recursion_limit: crate::stack::capped(levels), ..self }
    }

    /// The most bytes that a message may have. The default, just under 2 GiB, is also the highest.
    #[doc(alias = "setSizeLimit")]
    pub const fn size_limit(self, bytes: usize) -> Self {
        Self { size_limit: if bytes < MAX_MESSAGE_SIZE { bytes } else { MAX_MESSAGE_SIZE }, ..self }
    }

    /// The most memory that the messages below the root may take. The default is 128 MiB, and 128
    /// bytes more for each byte of input.
    ///
    /// Two bytes of input can stand for a generated struct of kilobytes. Other values take a small
    /// multiple of their encoding, so they are left to the [size limit](Self::size_limit).
    pub const fn memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// Whether to drop unknown fields, at every depth, instead of keeping them.
    #[doc(alias = "DiscardUnknownFieldsParser")]
    pub const fn discard_unknown_fields(self, discard: bool) -> Self {
        Self { discard_unknown: discard, ..self }
    }

    /// Whether a parsed message may lack required fields. A merge into a builder always may.
    #[doc(alias = "parsePartialFrom")]
    pub const fn allow_partial(self, allow: bool) -> Self {
        Self { allow_partial: allow, ..self }
    }

    /// For bytes that were just written from a message, which has met its limits already.
    pub(crate) const fn for_conversion() -> Self {
        Self::new().recursion_limit(u32::MAX).allow_partial(true)
    }

    /// The [memory limit](Self::memory_limit) in force for a message of `input_len` bytes. Code that
    /// decodes messages into a form of its own can hold itself to the same limit.
    #[inline]
    pub fn memory_limit_for(&self, input_len: usize) -> usize {
        self.memory_limit.unwrap_or(input_len.saturating_mul(128).saturating_add(128 << 20))
    }

    #[inline]
    pub(crate) fn check_size(&self, len: usize) -> Result<()> {
        frame::check_size(len, self.size_limit)
    }
}

impl Default for ParseOptions<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'r> From<&'r ExtensionRegistry> for ParseOptions<'r> {
    fn from(registry: &'r ExtensionRegistry) -> Self {
        Self::new().registry(registry)
    }
}
