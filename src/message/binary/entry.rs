//! Parsing a map's entry.

use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::descriptor::field_type::wire_type_of;
use crate::message::Decoder;
use crate::message::algorithm::store;
use crate::message::storage::{INTERNAL, Place};
use crate::message::value::{Builder, Input, ValueRef};
use crate::wire::raw::{self, RawValue};
use crate::wire::scalar::Encoding;

impl Decoder<'_> {
    /// Merges one entry. As in Java, a missing part is its default, any other field is dropped, and
    /// an entry whose value a closed enum lacks is kept whole as an unknown field.
    pub(super) fn merge_entry(
        &mut self,
        builder: &mut dyn Builder,
        field: &FieldDescriptor,
        entry: &[u8],
    ) -> Result<()> {
        let (key_field, value_field) = field.entry_fields();
        let mut key = Input::Ref(key_field.get_default_value());
        let mut value = Input::Ref(value_field.get_default_value());
        let new_child = |of| builder.new_child(INTERNAL, field, of);
        let mut message = value_field.get_message_type().map(new_child);
        self.charge(message.as_deref().map_or(0, |child| 2 * size_of_val(child)), entry)?;
        let mut input = entry;
        while !input.is_empty() {
            let start = input;
            let tag = raw::tag(&mut input).map_err(|error| self.at(start, error))?;
            let is =
                |part: &FieldDescriptor| tag == (part.get_number(), wire_type_of(part.get_type()));
            let result = if is(key_field) {
                self.entry_part(key_field, &mut input).map(|part| key = part)
            } else if !is(value_field) {
                raw::walk_field(&mut input, tag, self.levels_left(), |_, _| {})
            } else if let Some(message) = &mut message {
                raw::delimited(&mut input)
                    .and_then(|body| self.nested(body, |it| it.merge(message.as_mut(), body)))
                    .map_err(|error| error.within(value_field.get_name()))
            } else {
                self.entry_part(value_field, &mut input).map(|part| value = part)
            };
            result.map_err(|error| self.at(input, error))?;
        }
        if let Input::Ref(ValueRef::Enum(_, number)) = value
            && !value_field.holds_enum_number(number)
        {
            return self.keep_unknown(builder, field.get_number(), RawValue::Delimited(entry));
        }
        let value =
            message.map_or(value, |message| Input::Message(message.into_boxed_message(INTERNAL)));
        store::set(builder, field, Place::Key(key.singular()), value)
    }

    fn entry_part<'i>(&self, part: &'i FieldDescriptor, input: &mut &'i [u8]) -> Result<Input<'i>> {
        let result = match Encoding::of(part.get_type()) {
            Some(encoding) => raw::value(input, encoding.wire_type())
                .map(|value| Input::Ref(ValueRef::from_bits(part, encoding.decode(value.word())))),
            None => raw::delimited(input).and_then(|bytes| self.string_or_bytes(part, bytes)),
        };
        // A map has no place for raw bytes, so its strings are checked whatever the features say.
        match result {
            Ok(Input::RawString(_)) => {
                Err(crate::Error::invalid_input("a string is not valid UTF-8"))
            }
            other => other,
        }
        .map_err(|error| error.within(part.get_name()))
    }
}
