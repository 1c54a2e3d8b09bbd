//! The JSON printer.
//!
//! Each module uses only those that are declared before it. The mapping is recursive, so the lower ones
//! write a child message through the function that [`Writer::new`] is given. `structs` is a fast path
//! of `values`.

mod options;

mod writer;

mod values;

mod structs;

mod fast;

mod well_known;

use std::io::Write;

pub use self::options::Printer;
use self::writer::Writer;
use super::hex;
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::reflect::{MessageOrBuilder, ValueRef};
use crate::textual::Output;

impl Printer<'_> {
    /// A message as JSON, with no newline at its end.
    pub fn print(&self, message: impl MessageOrBuilder) -> Result<String> {
        Output::collect(|out| {
            Writer::new(self, out, Writer::message).message(&message.as_message_ref())
        })
    }

    /// The JSON of a value of `field`: all of it, one of its elements, or one of its map's values.
    pub fn print_field_value(
        &self,
        field: &FieldDescriptor,
        value: ValueRef<'_>,
    ) -> Result<String> {
        self.print_value(Some(field), value)
    }

    pub(crate) fn print_value(
        &self,
        field: Option<&FieldDescriptor>,
        value: ValueRef<'_>,
    ) -> Result<String> {
        Output::collect(|out| {
            let mut writer = Writer::new(self, out, Writer::message);
            writer.is_hex = field.is_some_and(|it| hex::is_hex(it, self.hex_fields));
            writer.value(&value)
        })
    }

    /// Writes a message, in large pieces. After an error, some of it may have been written.
    #[doc(alias = "appendTo")]
    pub fn append_to(&self, message: impl MessageOrBuilder, mut writer: impl Write) -> Result<()> {
        Output::stream(&mut writer, |out| {
            Writer::new(self, out, Writer::message).message(&message.as_message_ref())
        })
    }
}
