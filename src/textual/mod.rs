//! The code that the text format and JSON share: buffers, numbers, names and errors.
//!
//! Both parsers translate their input into the binary format in one pass, and hand the result to
//! the binary parser. That is faster than editing a builder field by field, since it allocates
//! nothing per value, and it leaves merging, oneofs and maps to the code that owns those rules.
//! Only JSON's root puts some values straight into a builder.

mod any_bytes;
mod buffer;
mod cursor;
mod depth;
mod encoder;
mod enum_names;
mod extension_name;
pub(crate) mod number;
mod number_format;
pub(crate) mod numeral;
mod output;
mod padded_name;
mod patch;
mod redact;
mod scan;
mod seen;
mod translate;
pub(crate) mod type_registry;
mod window;

pub(crate) use any_bytes::AnyBytes;
pub(crate) use buffer::{Appender, Buffer, PADDING};
pub(crate) use cursor::{Cursor, quote, reads_through_cursor, skip_blanks, unknown_name};
pub(crate) use depth::Depth;
pub(crate) use encoder::{Encoder, Tag};
pub(crate) use enum_names::EnumNames;
pub(crate) use number_format::NumberFormat;
pub(crate) use output::Output;
pub(crate) use padded_name::{PaddedName, PaddedNames, entry_of};
pub(crate) use patch::{Patch, patched};
pub(crate) use redact::may_have_secrets;
pub(crate) use scan::{QUOTED_LEN, Stops, only};
pub(crate) use seen::{Mark, Seen};
pub(crate) use translate::Translate;
pub use type_registry::TypeRegistry;
pub(crate) use type_registry::{type_name_in, using_registries};
pub(crate) use window::{Tail, Window, part};

/// The meaning that a parser gives to the name before a value.
pub(crate) enum Name {
    Field(crate::descriptor::FieldDescriptor),
    Number(u32),
    /// The type URL of an expanded `Any`.
    AnyContents,
    Ignored,
}
