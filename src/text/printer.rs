//! The text printer's options and entry points.

use std::fmt;
use std::io::Write;

use super::write::Writer;
use super::{Redaction, TypeRegistry};
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::reflect::{
    ExtensionRegistry, MessageOrBuilder, MessageRef, UnknownFieldSet, Value, ValueRef,
};
use crate::textual::{Output, using_registries};
use crate::wire::DEFAULT_RECURSION_LIMIT;

/// The calls that cannot fail show this many levels, since indentation grows quadratically.
const DEBUG_LEVELS: u32 = 1000;

/// Prints the text format, as Java does, except that a string that is not UTF-8 keeps its bytes.
///
/// Printing fails only if the writer does, or if the message is nested past the recursion limit.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Printer<'r> {
    pub(super) types: Option<&'r TypeRegistry>,
    pub(super) extensions: Option<&'r ExtensionRegistry>,
    pub(super) escape_non_ascii: bool,
    pub(super) single_line: bool,
    pub(super) short_repeated: bool,
    pub(super) unknown_fields: bool,
    pub(super) lossless: bool,
    pub(super) recursion_limit: u32,
    /// Whether `...` stands for what lies past the limit.
    pub(super) elide: bool,
    /// Whether `[REDACTED]` stands for secrets.
    pub(super) redact: bool,
    /// Whether a string that is not UTF-8 is shown with U+FFFD, as in Java.
    pub(super) lossy_strings: bool,
}

impl<'r> Printer<'r> {
    #[inline]
    pub(super) const fn new() -> Self {
        Self {
            types: None,
            extensions: None,
            escape_non_ascii: true,
            single_line: false,
            short_repeated: false,
            unknown_fields: true,
            lossless: false,
            recursion_limit: DEFAULT_RECURSION_LIMIT,
            elide: false,
            redact: false,
            lossy_strings: false,
        }
    }

    using_registries! {
        /// Shows the contents of an `Any` that holds one of these types, instead of its bytes.
        #[doc(alias = "usingTypeRegistry")]
        types,
        /// Shows these extensions by name inside an `Any`.
        #[doc(alias = "usingExtensionRegistry")]
        extensions,
    }

    /// Whether strings are escaped down to printable ASCII, as they are by default. If not, only
    /// double quotes, backslashes and newlines are escaped.
    #[doc(alias = "escapingNonAscii", alias = "printUnicode", alias = "printToUnicodeString")]
    #[inline]
    pub const fn escaping_non_ascii(self, escape: bool) -> Self {
        Self { escape_non_ascii: escape, ..self }
    }

    /// Whether to print the short form: one line, with no newline at its end.
    #[doc(alias = "emittingSingleLine")]
    #[inline]
    pub const fn emitting_single_line(self, single_line: bool) -> Self {
        Self { single_line, ..self }
    }

    /// Whether a list of anything but messages goes on one line, as `name: [1, 2]`.
    #[doc(alias = "usingShortRepeatedPrimitives")]
    #[inline]
    pub const fn using_short_repeated_primitives(self, short: bool) -> Self {
        Self { short_repeated: short, ..self }
    }

    /// Whether to print unknown fields, by number, as is done by default.
    #[inline]
    pub const fn printing_unknown_fields(self, print: bool) -> Self {
        Self { unknown_fields: print, ..self }
    }

    /// Whether to depart from Java wherever its text would lose something, so that a parser that
    /// [allows field numbers](super::Parser::allow_field_numbers) gets the same bytes back.
    ///
    /// Maps and unknown fields keep their order, a NaN keeps its payload, and bytes are shown as a
    /// message only if that would write them again.
    #[inline]
    pub const fn lossless(self, lossless: bool) -> Self {
        Self { lossless, ..self }
    }

    /// How many levels of braces may be open at once: 100 by default.
    #[inline]
    pub const fn recursion_limit(self, levels: u32) -> Self {
        Self { recursion_limit: crate::stack::capped(levels), ..self }
    }

    /// Writes a message, in large pieces. After an error, some of it may have been written.
    pub fn print(&self, message: impl MessageOrBuilder, mut writer: impl Write) -> Result<()> {
        Output::stream(&mut writer, |out| Writer::new(self, out).message(&message.as_message_ref()))
    }

    /// A message as text.
    #[doc(alias = "printToString")]
    pub fn print_to_string(&self, message: impl MessageOrBuilder) -> Result<String> {
        Output::collect(|out| Writer::new(self, out).message(&message.as_message_ref()))
    }

    /// A message on one line, for a log. Like `Display`, it shows `[REDACTED]` for a sensitive
    /// field, and `...` below 1,000 levels.
    #[doc(alias = "shortDebugString")]
    pub fn short_debug_string(&self, message: impl MessageOrBuilder) -> String {
        self.log_line(message.as_message_ref(), Redaction::default())
    }

    /// [`short_debug_string`](Self::short_debug_string) for a message that lies inside another.
    pub(crate) fn log_line(&self, message: MessageRef<'_>, outer: Redaction) -> String {
        let printer = self.emitting_single_line(true).for_logs();
        let write = |out: &mut Output<'_>| {
            let mut writer = Writer::new(&printer, out);
            writer.redaction = outer;
            writer.message(&message)
        };
        Output::collect(write).unwrap_or_default()
    }

    /// Writes a field with its name: once, or once for each element of a list.
    #[doc(alias = "printField")]
    pub fn print_field(
        &self,
        field: &FieldDescriptor,
        value: ValueRef<'_>,
        mut writer: impl Write,
    ) -> Result<()> {
        Output::stream(&mut writer, |out| Writer::new(self, out).field(field, value))
    }

    /// A field with its name, as text.
    #[doc(alias = "printFieldToString")]
    pub fn print_field_to_string(
        &self,
        field: &FieldDescriptor,
        value: ValueRef<'_>,
    ) -> Result<String> {
        Output::collect(|out| Writer::new(self, out).field(field, value))
    }

    /// Writes one value without a name or braces. A list is an error.
    #[doc(alias = "printFieldValue", alias = "printUnicodeFieldValue")]
    pub fn print_field_value(&self, value: ValueRef<'_>, mut writer: impl Write) -> Result<()> {
        Output::stream(&mut writer, |out| Writer::new(self, out).value(&value))
    }

    /// Writes unknown fields.
    #[doc(alias = "print", alias = "printUnknownFieldValue")]
    pub fn print_unknown_fields(
        &self,
        fields: &UnknownFieldSet,
        mut writer: impl Write,
    ) -> Result<()> {
        Output::stream(&mut writer, |out| Writer::new(self, out).unknown(None, &fields.encode()))
    }

    /// Unknown fields as text.
    #[doc(alias = "printToString")]
    pub fn print_unknown_fields_to_string(&self, fields: &UnknownFieldSet) -> Result<String> {
        Output::collect(|out| Writer::new(self, out).unknown(None, &fields.encode()))
    }

    /// This printer with no reason left to fail on a string, and no secret to show.
    pub(super) const fn for_logs(self) -> Self {
        let recursion_limit = crate::stack::capped(DEBUG_LEVELS);
        Self { elide: true, redact: true, lossy_strings: true, recursion_limit, ..self }
    }
}

impl Default for Printer<'_> {
    fn default() -> Self {
        Self::new()
    }
}

/// Java's `toString`: the text format. A sensitive field is shown as `[REDACTED]`, and whatever lies
/// below 1,000 levels as `...`.
impl fmt::Display for MessageRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::new().for_logs().print_to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// The value as the text format spells it, so a string is quoted. A list is `[a, b]`.
impl fmt::Display for ValueRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::List(list) = self else {
            let printer = Printer::new().for_logs();
            let text = Output::collect(|out| Writer::new(&printer, out).value(self));
            return f.pad(&text.map_err(|_| fmt::Error)?);
        };
        write_list(f, list.iter().map(as_element))
    }
}

impl ValueRef<'_> {
    /// Like `to_string`, but a string is not quoted, as in Java's `String.valueOf(value)`.
    pub fn to_unquoted_string(self) -> String {
        self.as_str().map_or_else(|| self.to_string(), str::to_owned)
    }
}

/// As a [`ValueRef`] is shown.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::List(list) = self else { return self.as_singular().ok_or(fmt::Error)?.fmt(f) };
        write_list(
            f,
            list.iter().map(|it| it.as_singular().map_or_else(|| it.to_string(), as_element)),
        )
    }
}

fn as_element(value: ValueRef<'_>) -> String {
    match value {
        ValueRef::Message(message) => format!("{{ {} }}", super::short_debug_string(message)),
        _ => value.to_string(),
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, elements: impl Iterator<Item = String>) -> fmt::Result {
    write!(f, "[{}]", elements.collect::<Vec<_>>().join(", "))
}

/// Java's `toString`: the text format.
impl fmt::Display for UnknownFieldSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = Printer::new().for_logs().print_unknown_fields_to_string(self);
        f.write_str(&text.map_err(|_| fmt::Error)?)
    }
}
