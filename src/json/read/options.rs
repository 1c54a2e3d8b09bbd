//! The JSON parser's options.

use std::borrow::Cow;

use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::json::hex;
use crate::json::lexer::{Dialect, Lexer};
use crate::reflect::ExtensionRegistry;
use crate::textual::{Depth, Name, TypeRegistry, using_registries};
use crate::wire::DEFAULT_RECURSION_LIMIT;

/// Parses JSON.
///
/// An error is of kind [`InvalidProtocolBuffer`](crate::ErrorKind::InvalidProtocolBuffer), and has
/// a line, a column and a path.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Parser<'r> {
    pub(crate) types: Option<&'r TypeRegistry>,
    pub(crate) extensions: Option<&'r ExtensionRegistry>,
    pub(in crate::json) ignore_unknown: bool,
    pub(crate) raw_any: bool,
    pub(in crate::json) hex_fields: &'r [FieldDescriptor],
    pub(crate) recursion_limit: u32,
    pub(in crate::json) dialect: Dialect,
}

impl<'r> Parser<'r> {
    #[inline]
    pub(in crate::json) const fn new() -> Self {
        Self {
            types: None,
            extensions: None,
            ignore_unknown: false,
            raw_any: false,
            hex_fields: &[],
            recursion_limit: DEFAULT_RECURSION_LIMIT,
            dialect: Dialect::Standard,
        }
    }

    using_registries! {
        /// Reads an `Any` that holds one of these types. One that holds another is an error.
        #[doc(alias = "usingTypeRegistry")]
        types,
        /// Reads `"[pkg.extension]"` for these extensions.
        extensions,
    }

    /// Skips unknown fields and unknown enum values instead of failing.
    #[doc(alias = "ignoringUnknownFields")]
    #[inline]
    pub const fn ignoring_unknown_fields(self) -> Self {
        Self { ignore_unknown: true, ..self }
    }

    /// Reads these `bytes` fields as hex. OTLP's trace and span ids are read as hex or as base64.
    pub const fn with_hex_fields(self, fields: &'r [FieldDescriptor]) -> Self {
        Self { hex_fields: fields, ..self }
    }

    /// Whether this parser reads the values of `field` as hex.
    pub fn reads_hex(&self, field: &FieldDescriptor) -> bool {
        hex::is_hex(field, self.hex_fields)
    }

    /// Also reads an `Any` as `{"@type": URL, "@value": BASE64}`, whose type need not be known.
    pub const fn allowing_raw_any(self) -> Self {
        Self { raw_any: true, ..self }
    }

    /// How many levels of messages may lie below the root: 100 by default.
    #[doc(alias = "usingRecursionLimit")]
    #[inline]
    pub const fn recursion_limit(self, levels: u32) -> Self {
        Self { recursion_limit: crate::stack::capped(levels), ..self }
    }

    /// The field of `owner` that a member names: by its JSON name, its name in the schema, or an
    /// extension's name in brackets.
    pub(crate) fn find_field<'d>(
        &self,
        owner: &'d Descriptor,
        name: &str,
    ) -> Option<&'d FieldDescriptor>
    where
        'r: 'd,
    {
        owner.find_field_by_json_name(name).or_else(|| owner.find_field_by_name(name)).or_else(
            || {
                let name = name.strip_prefix('[')?.strip_suffix(']')?;
                self.extensions?.find_by_printed_name(owner, name)
            },
        )
    }

    /// The meaning of a member's `key`, which still has its quotes, in a message of type `owner`.
    pub(crate) fn look_up(&self, owner: &Descriptor, key: &[u8]) -> Name {
        let field = read_key(key).and_then(|key| self.find_field(owner, &key).cloned());
        field.map_or(Name::Ignored, Name::Field)
    }

    /// The limit on nested brackets in JSON that is skipped without a schema. A level of messages
    /// takes up to two: an array and an object.
    pub(in crate::json) fn bracket_depth(&self) -> Depth {
        Depth::root(self.recursion_limit.saturating_add(1).saturating_mul(2))
    }
}

/// Unquotes and unescapes a member's name.
pub(crate) fn read_key(key: &[u8]) -> Option<Cow<'_, str>> {
    Lexer::new(key).string("a name").ok()
}

impl Default for Parser<'_> {
    fn default() -> Self {
        Self::new()
    }
}
