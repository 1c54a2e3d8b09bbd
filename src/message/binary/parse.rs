//! The reference parser: every rule for merging the binary format into a builder.

use crate::descriptor::field_type::wire_type_of;
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType};
use crate::message::algorithm::store;
use crate::message::storage::{INTERNAL, Place};
use crate::message::value::{Builder, Input, ValueRef};
use crate::message::{Decoder, ParseOptions};
use crate::wire::message_set::ITEM;
use crate::wire::raw::{self, RawValue};
use crate::wire::scalar::Encoding;
use crate::wire::{WireType, utf8};
use crate::{Error, Result};

pub(crate) fn merge_bytes(
    builder: &mut dyn Builder,
    bytes: &[u8],
    options: ParseOptions<'_>,
) -> Result<()> {
    builder
        .edit_in_bulk(INTERNAL, &mut |builder| Decoder::new(bytes, options)?.merge(builder, bytes))
}

impl<'o> Decoder<'o> {
    /// Merges every field that `body` encodes into `builder`.
    pub(crate) fn merge(&mut self, builder: &mut dyn Builder, mut body: &[u8]) -> Result<()> {
        self.merge_to_end(builder, &mut body, None)
    }

    /// [`merge`](Self::merge), for a caller that has the type at hand. A clone of it takes two atomic steps.
    pub(crate) fn merge_as(
        &mut self,
        builder: &mut dyn Builder,
        message_type: &Descriptor,
        mut body: &[u8],
    ) -> Result<()> {
        let (last, end) = self.merge_fields_as(builder, message_type, &mut body)?;
        raw::check_group_end(None, end).map_err(|error| self.at(last, error))
    }

    /// Merges the fields up to the end of `group`, or of the input.
    fn merge_to_end(
        &mut self,
        builder: &mut dyn Builder,
        input: &mut &[u8],
        group: Option<u32>,
    ) -> Result<()> {
        let (last, end) = self.merge_fields(builder, input)?;
        raw::check_group_end(group, end).map_err(|error| self.at(last, error))
    }

    /// Merges fields until the input ends or an end-group tag is read. Gives the place where it
    /// stopped, and that tag's number.
    pub(super) fn merge_fields<'i>(
        &mut self,
        builder: &mut dyn Builder,
        input: &mut &'i [u8],
    ) -> Result<(&'i [u8], Option<u32>)> {
        let message_type = builder.as_message_ref().get_descriptor_for_type().clone();
        self.merge_fields_as(builder, &message_type, input)
    }

    fn merge_fields_as<'i>(
        &mut self,
        builder: &mut dyn Builder,
        message_type: &Descriptor,
        input: &mut &'i [u8],
    ) -> Result<(&'i [u8], Option<u32>)> {
        loop {
            let start = builder.parse_fast(INTERNAL, input, self)?;
            let unknown;
            (unknown, *input) = self.unknown_run(message_type, start);
            if !unknown.is_empty() && !self.options.discard_unknown {
                builder.put_unknown(INTERNAL, unknown, false)?;
            }
            if input.is_empty() {
                return Ok((input, None));
            } else if !unknown.is_empty() {
                continue;
            }
            match raw::tag(input).map_err(|error| self.at(start, error))? {
                (number, WireType::EndGroup) => return Ok((start, Some(number))),
                tag => self.merge_field(builder, message_type, tag, input)?,
            }
        }
    }

    /// Splits off the leading unknown fields that can be kept as they are.
    pub(crate) fn unknown_run<'i>(
        &self,
        message_type: &Descriptor,
        input: &'i [u8],
    ) -> (&'i [u8], &'i [u8]) {
        raw::verbatim_run(input, |number| self.find_field(message_type, number).is_none())
    }

    /// The field or the registered extension with this number.
    #[inline]
    pub(crate) fn find_field<'d>(
        &self,
        message_type: &'d Descriptor,
        number: u32,
    ) -> Option<&'d FieldDescriptor>
    where
        'o: 'd,
    {
        let declared = message_type.find_field_by_number(number);
        declared.or_else(|| self.options.registry?.find_extension_by_number(message_type, number))
    }

    fn merge_field(
        &mut self,
        builder: &mut dyn Builder,
        message_type: &Descriptor,
        (number, wire_type): (u32, WireType),
        input: &mut &[u8],
    ) -> Result<()> {
        let result = if message_type.is_message_set() && (number, wire_type) == ITEM {
            self.merge_message_set_item(builder, message_type, input)
        } else {
            match self.find_field(message_type, number).filter(|field| accepts(field, wire_type)) {
                Some(field) => self.merge_known(builder, field, wire_type, input),
                None => self.merge_unknown(builder, (number, wire_type), input),
            }
        };
        result.map_err(|error| self.at(input, error))
    }

    fn merge_known(
        &mut self,
        builder: &mut dyn Builder,
        field: &FieldDescriptor,
        wire_type: WireType,
        input: &mut &[u8],
    ) -> Result<()> {
        self.may_lack_required |=
            field.get_message_type().is_some_and(Descriptor::may_lack_required);
        let place = if field.is_repeated() { Place::End } else { Place::Whole };
        let index = field.is_repeated().then(|| store::len(builder, field));
        let mut merge = || match (raw::value(input, wire_type)?, Encoding::of(field.get_type())) {
            (RawValue::StartGroup, _) => self
                .nested(input, |decoder| {
                    let (child, mut rest) = (decoder.child(builder, field, input)?, *input);
                    decoder.merge_to_end(child, &mut rest, Some(field.get_number()))?;
                    Ok(rest)
                })
                .map(|rest| *input = rest),
            (RawValue::Delimited(packed), Some(encoding)) => {
                self.merge_packed(builder, field, encoding, packed)
            }
            (RawValue::Delimited(entry), None) if field.is_map_field() => {
                self.nested(entry, |decoder| decoder.merge_entry(builder, field, entry))
            }
            (RawValue::Delimited(body), None) if field.get_type() == FieldType::Message => {
                self.nested(body, |decoder| decoder.merge_child(builder, field, body))
            }
            (RawValue::Delimited(bytes), None) => {
                store::set(builder, field, place, self.string_or_bytes(field, bytes)?)
            }
            (number, encoding) => {
                let bits = encoding.map_or(0, |encoding| encoding.decode(number.word()));
                self.merge_number(builder, field, bits)
            }
        };
        merge().map_err(|error| error.within_field(field, index))
    }

    pub(super) fn merge_child(
        &mut self,
        builder: &mut dyn Builder,
        field: &FieldDescriptor,
        body: &[u8],
    ) -> Result<()> {
        let child = self.child(builder, field, body)?;
        self.merge(child, body)
    }

    /// The message into which `body` is merged. A new one counts against the memory limit, and an
    /// element counts twice, for its list's spare capacity.
    fn child<'b>(
        &mut self,
        builder: &'b mut dyn Builder,
        field: &FieldDescriptor,
        body: &[u8],
    ) -> Result<&'b mut dyn Builder> {
        let (place, count) = match field.is_repeated() {
            true => (Place::End, 2),
            false => (Place::Whole, usize::from(builder.as_message_ref().get(field).is_none())),
        };
        let child = store::child(builder, field, place)?;
        self.charge(count * size_of_val(child), body)?;
        Ok(child)
    }

    fn merge_packed(
        &mut self,
        builder: &mut dyn Builder,
        field: &FieldDescriptor,
        encoding: Encoding,
        mut packed: &[u8],
    ) -> Result<()> {
        while !packed.is_empty() {
            let value = raw::value(&mut packed, encoding.wire_type());
            let word = value.map_err(|error| self.at(packed, error))?.word();
            self.merge_number(builder, field, encoding.decode(word))?;
        }
        Ok(())
    }

    /// Stores a parsed number in its field, or among the unknown fields if the field's closed enum
    /// lacks it.
    fn merge_number(
        &mut self,
        builder: &mut dyn Builder,
        field: &FieldDescriptor,
        bits: u64,
    ) -> Result<()> {
        if !field.holds_enum_number(bits as i32) {
            let value = RawValue::Varint(Encoding::Int32.encode(bits));
            self.keep_unknown(builder, field.get_number(), value)
        } else if field.is_repeated() {
            store::set(builder, field, Place::End, Input::Ref(ValueRef::from_bits(field, bits)))
        } else {
            store::set_bits(builder, field, bits)
        }
    }

    pub(super) fn string_or_bytes<'i>(
        &self,
        field: &FieldDescriptor,
        bytes: &'i [u8],
    ) -> Result<Input<'i>> {
        if field.get_type() == FieldType::Bytes {
            return Ok(Input::Ref(ValueRef::Bytes(bytes)));
        }
        match utf8::to_str(bytes) {
            Some(text) => Ok(Input::Ref(ValueRef::String(text))),
            None if field.needs_utf8_check() => {
                let valid = bytes.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
                Err(self.at(&bytes[valid..], Error::invalid_input("a string is not valid UTF-8")))
            }
            None => Ok(Input::RawString(bytes.to_vec())),
        }
    }

    pub(super) fn merge_unknown(
        &mut self,
        builder: &mut dyn Builder,
        tag: (u32, WireType),
        input: &mut &[u8],
    ) -> Result<()> {
        let (levels, discard) = (self.levels_left(), self.options.discard_unknown);
        self.scratch.clear();
        raw::walk_field(input, tag, levels, |number, value| {
            if !discard {
                value.append(number, &mut self.scratch);
            }
        })?;
        if discard { Ok(()) } else { builder.put_unknown(INTERNAL, &self.scratch, false) }
    }

    pub(super) fn keep_unknown(
        &mut self,
        builder: &mut dyn Builder,
        number: u32,
        value: RawValue<'_>,
    ) -> Result<()> {
        if self.options.discard_unknown {
            return Ok(());
        }
        self.scratch.clear();
        value.append(number, &mut self.scratch);
        builder.put_unknown(INTERNAL, &self.scratch, false)
    }
}

/// Whether a value with this wire type belongs to `field`. A list of numbers takes both the packed
/// and the unpacked form, whichever the schema declares.
pub(crate) fn accepts(field: &FieldDescriptor, wire_type: WireType) -> bool {
    wire_type == wire_type_of(field.get_type())
        || (wire_type == WireType::LengthDelimited && field.is_packable())
}
