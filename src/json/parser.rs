//! The JSON parser's options and entry points.

use std::borrow::Cow;
use std::io::Read;

use super::lexer::{Dialect, Lexer};
use super::read::Reader;
use super::{Printer, TypeRegistry};
use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::dynamic::DynamicMessage;
use crate::reflect::{Builder, ExtensionRegistry, GeneratedMessage};
use crate::textual::{Depth, Name, Seen, Translate, using_registries};
use crate::wire::{DEFAULT_RECURSION_LIMIT, MAX_MESSAGE_SIZE, frame};

/// Parses JSON.
///
/// An error is of kind [`InvalidProtocolBuffer`](crate::ErrorKind::InvalidProtocolBuffer), and has
/// a line, a column and a path.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Parser<'r> {
    pub(crate) types: Option<&'r TypeRegistry>,
    pub(crate) extensions: Option<&'r ExtensionRegistry>,
    pub(super) ignore_unknown: bool,
    pub(crate) raw_any: bool,
    pub(super) hex_fields: &'r [FieldDescriptor],
    pub(crate) recursion_limit: u32,
    pub(super) dialect: Dialect,
}

impl<'r> Parser<'r> {
    #[inline]
    pub(super) const fn new() -> Self {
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
        super::hex::is_hex(field, self.hex_fields)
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

    /// Merges JSON into a builder. As in Java, a field that the builder has already is an error.
    ///
    /// The top-level fields before a fault stay, and required fields are not checked until `build`.
    pub fn merge(&self, json: impl AsRef<[u8]>, builder: &mut dyn Builder) -> Result<()> {
        let seen = Seen::of(builder.as_message_ref());
        Reader::new(self, json.as_ref()).merge_into(builder, seen)
    }

    /// Merges in all that the reader has.
    #[doc(alias = "merge")]
    pub fn merge_from_reader(
        &self,
        mut reader: impl Read,
        builder: &mut dyn Builder,
    ) -> Result<()> {
        self.merge(frame::read_all(&mut reader, MAX_MESSAGE_SIZE)?, builder)
    }

    /// Parses a generated message. Fails if a required field is missing.
    pub fn parse<M: GeneratedMessage>(&self, json: impl AsRef<[u8]>) -> Result<M> {
        Reader::new(self, json.as_ref()).parse_generated()
    }

    /// Parses a dynamic message. Fails if a required field is missing.
    pub fn parse_dynamic(
        &self,
        message_type: &Descriptor,
        json: impl AsRef<[u8]>,
    ) -> Result<DynamicMessage> {
        Reader::new(self, json.as_ref()).parse_dynamic(message_type)
    }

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

    /// What `key`, with its quotes, means in a message of type `owner`.
    pub(crate) fn look_up(&self, owner: &Descriptor, key: &[u8]) -> Name {
        let field = read_key(key).and_then(|key| self.find_field(owner, &key).cloned());
        field.map_or(Name::Ignored, Name::Field)
    }

    /// Whether `field` is an enum's, and this parser ignores the `value` as one that the enum lacks.
    pub(crate) fn skips_enum_value(&self, field: &FieldDescriptor, value: &[u8]) -> bool {
        field.get_enum_type().is_some() && Reader::new(self, value).skips_scalar(field)
    }

    /// A printer of single lines that this parser reads.
    pub(crate) fn printer(&self, proto_names: bool) -> Printer<'r> {
        let Self { types, extensions, recursion_limit, raw_any, hex_fields, .. } = *self;
        let own = Printer { proto_names, compact: true, escapes_html: false, ..Printer::new() };
        Printer { types, extensions, recursion_limit, raw_any, hex_fields, ..own }
    }

    /// The limit on brackets, for JSON that is passed over without a schema. A level of messages
    /// takes up to two: an array and an object.
    pub(super) fn bracket_depth(&self) -> Depth {
        Depth::root(self.recursion_limit.saturating_add(1).saturating_mul(2))
    }
}

/// The text of a key that has its quotes.
pub(crate) fn read_key(key: &[u8]) -> Option<Cow<'_, str>> {
    Lexer::new(key).string("a name").ok()
}

impl Default for Parser<'_> {
    fn default() -> Self {
        Self::new()
    }
}
