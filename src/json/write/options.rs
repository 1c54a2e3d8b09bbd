//! The JSON printer's options.

use crate::descriptor::FieldDescriptor;
use crate::reflect::ExtensionRegistry;
use crate::textual::{TypeRegistry, using_registries};
use crate::wire::DEFAULT_RECURSION_LIMIT;

/// Prints JSON, as Java does. Unknown fields are left out.
///
/// Printing fails on an `Any` whose type is not in the registry, on a well-known type whose value
/// has no JSON form, and past the recursion limit.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Printer<'r> {
    pub(in crate::json) types: Option<&'r TypeRegistry>,
    pub(in crate::json) extensions: Option<&'r ExtensionRegistry>,
    pub(in crate::json) defaults: Defaults<'r>,
    pub(in crate::json) proto_names: bool,
    pub(in crate::json) enums_as_ints: bool,
    pub(in crate::json) compact: bool,
    pub(in crate::json) sort_maps: bool,
    pub(in crate::json) int64_as_numbers: bool,
    pub(in crate::json) raw_any: bool,
    pub(in crate::json) escapes_html: bool,
    /// Whether a `Value` that is a whole number has no `.0`, as people write it.
    pub(in crate::json) whole_values: bool,
    pub(in crate::json) hex_fields: &'r [FieldDescriptor],
    pub(in crate::json) recursion_limit: u32,
}

/// The choice of unset fields that are printed with their defaults.
#[derive(Clone, Copy, Debug)]
pub(in crate::json) enum Defaults<'r> {
    None,
    All,
    WithoutPresence,
    Of(&'r [FieldDescriptor]),
}

impl Defaults<'_> {
    pub(in crate::json) fn includes(self, field: &FieldDescriptor) -> bool {
        let never = field.is_optional()
            && (field.get_message_type().is_some() || field.get_containing_oneof().is_some());
        !never
            && match self {
                Self::None => false,
                Self::All => true,
                Self::WithoutPresence => !field.has_presence(),
                Self::Of(fields) => fields.contains(field),
            }
    }
}

impl<'r> Printer<'r> {
    #[inline]
    pub(in crate::json) const fn new() -> Self {
        Self {
            types: None,
            extensions: None,
            defaults: Defaults::None,
            proto_names: false,
            enums_as_ints: false,
            compact: false,
            sort_maps: false,
            int64_as_numbers: false,
            raw_any: false,
            escapes_html: true,
            whole_values: false,
            hex_fields: &[],
            recursion_limit: DEFAULT_RECURSION_LIMIT,
        }
    }

    using_registries! {
        /// Prints an `Any` that holds one of these types.
        #[doc(alias = "usingTypeRegistry")]
        types,
        /// Prints these extensions inside an `Any`, where they would otherwise be unknown fields.
        extensions,
    }

    /// Also prints unset fields, with their defaults. Optional messages, members of a oneof, proto3
    /// `optional` fields and extensions are still left out.
    #[doc(alias = "includingDefaultValueFields")]
    #[inline]
    pub const fn including_default_value_fields(self) -> Self {
        Self { defaults: Defaults::All, ..self }
    }

    /// Like [`including_default_value_fields`](Self::including_default_value_fields), for these
    /// fields only.
    #[doc(alias = "includingDefaultValueFields")]
    #[inline]
    pub const fn including_default_value_fields_of(self, fields: &'r [FieldDescriptor]) -> Self {
        Self { defaults: Defaults::Of(fields), ..self }
    }

    /// Also prints the unset fields that have no presence, so that parsing gives an equal message.
    #[doc(alias = "alwaysPrintFieldsWithNoPresence")]
    #[inline]
    pub const fn always_print_fields_with_no_presence(self) -> Self {
        Self { defaults: Defaults::WithoutPresence, ..self }
    }

    /// Names fields as the schema does, not in lower camel case.
    #[doc(alias = "preservingProtoFieldNames")]
    #[inline]
    pub const fn preserving_proto_field_names(self) -> Self {
        Self { proto_names: true, ..self }
    }

    /// Prints enum values as numbers.
    #[doc(alias = "printingEnumsAsInts")]
    #[inline]
    pub const fn printing_enums_as_ints(self) -> Self {
        Self { enums_as_ints: true, ..self }
    }

    /// Prints one line with no spaces outside strings.
    #[doc(alias = "omittingInsignificantWhitespace")]
    #[inline]
    pub const fn omitting_insignificant_whitespace(self) -> Self {
        Self { compact: true, ..self }
    }

    /// Prints maps in the order of their keys, not of insertion. As in Java, strings compare by
    /// their UTF-8 bytes and all integers as signed.
    #[doc(alias = "sortingMapKeys")]
    #[inline]
    pub const fn sorting_map_keys(self) -> Self {
        Self { sort_maps: true, ..self }
    }

    /// How many levels of messages may lie below the root: 100 by default.
    #[inline]
    pub const fn recursion_limit(self, levels: u32) -> Self {
        Self { recursion_limit: crate::stack::capped(levels), ..self }
    }

    /// Prints 64-bit integers without quotes. JavaScript and jq round those above 2⁵³.
    pub const fn printing_int64_as_numbers(self) -> Self {
        Self { int64_as_numbers: true, ..self }
    }

    /// Leaves `<`, `>`, `&`, `=`, `'`, U+2028 and U+2029 as they are. By default they are escaped, as
    /// in Java, so that the JSON is safe inside HTML.
    pub const fn omitting_html_escapes(self) -> Self {
        Self { escapes_html: false, ..self }
    }

    /// Prints these `bytes` fields in hex. OTLP's trace and span ids always are.
    pub const fn with_hex_fields(self, fields: &'r [FieldDescriptor]) -> Self {
        Self { hex_fields: fields, ..self }
    }

    /// Prints an `Any` of unknown type as `{"@type": URL, "@value": BASE64}` instead of failing.
    pub const fn allowing_raw_any(self) -> Self {
        Self { raw_any: true, ..self }
    }

    /// Whether the options allow the fast paths, which print no defaults and no hex, and spell
    /// 64-bit integers and strings only as Java does.
    pub(in crate::json) fn is_plain(&self) -> bool {
        matches!(self.defaults, Defaults::None)
            && !self.int64_as_numbers
            && self.hex_fields.is_empty()
    }
}

impl Default for Printer<'_> {
    fn default() -> Self {
        Self::new()
    }
}
