//! The contract's editing methods.

use std::io::Read;

use super::argument;
use super::{
    Builder, GeneratedBuilder, GeneratedMessage, IntoValue, MapMut, Message, MessageOrBuilder,
    MessageOrBuilderExt, ParseOptions, UnknownFieldSet, ValueRef, accessor_table, map,
};
use crate::Result;
use crate::descriptor::{FieldDescriptor, OneofDescriptor};
use crate::message::algorithm::{check, merge, store};
use crate::message::binary;
use crate::message::storage::{INTERNAL, Place};
use crate::message::value::Input;
use crate::wire::{CodedInputStream, frame};

/// The methods of Java's `Message.Builder`. `build` is on each builder, or on
/// [`GeneratedBuilder`] and [`UntypedBuilder`](super::UntypedBuilder) in generic code.
///
/// A call that fails names the field and what was expected, and changes nothing. Parsing is the
/// exception: as in Java, the fields read before the fault stay.
pub trait BuilderExt: Builder {
    /// Sets a field. A repeated field or a map takes a list, which replaces its contents.
    ///
    /// Setting a oneof member drops the others. Setting a field without presence to zero unsets it.
    #[doc(alias = "setField")]
    #[inline]
    fn set_field<'v>(
        &mut self,
        field: &FieldDescriptor,
        value: impl IntoValue<'v>,
    ) -> Result<&mut Self> {
        check::field(self.get_descriptor_for_type(), field)?;
        let input = value.into_input();
        // Numbers and strings of the exact type need no conversion, so they skip the general path.
        match input {
            Input::Ref(value) => {
                // It owns nothing, and saying so saves a call.
                std::mem::forget(input);
                match (value, check::exact_number(field.singular_class(), value)) {
                    (_, Some(bits)) => store::set_declared_bits(self, field, bits)?,
                    (ValueRef::String(text), _) if store::is_plain_text(self, field, text) => {
                        self.store_text(INTERNAL, field, text)?;
                    }
                    _ => set_whole(self.as_builder(), field, Input::Ref(value))?,
                }
            }
            _ => set_whole(self.as_builder(), field, input)?,
        }
        Ok(self)
    }

    /// Unsets a field. Another member of its oneof stays set.
    #[doc(alias = "clearField")]
    fn clear_field(&mut self, field: &FieldDescriptor) -> Result<&mut Self> {
        check::field(self.get_descriptor_for_type(), field)?;
        store::remove(self.as_builder(), field, Place::Whole)?;
        Ok(self)
    }

    /// Unsets whichever member of the oneof is set.
    #[doc(alias = "clearOneof")]
    fn clear_oneof(&mut self, oneof: &OneofDescriptor) -> Result<&mut Self> {
        match self.get_oneof_field_descriptor(oneof)? {
            Some(member) => self.clear_field(member),
            None => Ok(self),
        }
    }

    /// Replaces an element of a repeated field, or an entry of a map, key included.
    #[doc(alias = "setRepeatedField")]
    fn set_repeated_field<'v>(
        &mut self,
        field: &FieldDescriptor,
        index: usize,
        value: impl IntoValue<'v>,
    ) -> Result<&mut Self> {
        set_element(self.as_builder(), field, index, value.into_input())?;
        Ok(self)
    }

    /// Appends to a repeated field. A map takes an entry message; a key that is there already
    /// keeps its position and takes the new value.
    #[doc(alias = "addRepeatedField")]
    fn add_repeated_field<'v>(
        &mut self,
        field: &FieldDescriptor,
        value: impl IntoValue<'v>,
    ) -> Result<&mut Self> {
        add_element(self.as_builder(), field, value.into_input())?;
        Ok(self)
    }

    /// Appends several values to a repeated field, or none if one of them does not fit.
    #[doc(alias = "addAll")]
    fn add_all<'v>(
        &mut self,
        field: &FieldDescriptor,
        values: impl IntoIterator<Item: IntoValue<'v>>,
    ) -> Result<&mut Self> {
        let values = values.into_iter().map(IntoValue::into_input).collect();
        add_elements(self.as_builder(), field, values)?;
        Ok(self)
    }

    /// Removes an element of a repeated field or an entry of a map, and keeps the rest in order.
    fn remove_repeated_field(
        &mut self,
        field: &FieldDescriptor,
        index: usize,
    ) -> Result<&mut Self> {
        check::index(field, index, repeated_len(self.as_builder(), field)?)?;
        match field.is_map_field() {
            true => map::remove_entry(self.as_builder(), field, index)?,
            false => store::remove(self.as_builder(), field, Place::At(index))?,
        }
        Ok(self)
    }

    /// Keeps, in order, the elements or entry messages for which `keep` holds, given their index.
    /// It takes one pass, however many go.
    fn retain_repeated_field(
        &mut self,
        field: &FieldDescriptor,
        mut keep: impl FnMut(usize, ValueRef<'_>) -> bool,
    ) -> Result<&mut Self> {
        retain_elements(self.as_builder(), field, &mut keep)?;
        Ok(self)
    }

    /// The builder of a singular message field, which becomes set. Edits to it are edits to this.
    #[doc(alias = "getFieldBuilder")]
    fn get_field_builder(&mut self, field: &FieldDescriptor) -> Result<&mut dyn Builder> {
        check::field(self.get_descriptor_for_type(), field)?;
        check::message_field(field)?;
        if field.is_repeated() {
            return Err(check::wrong_shape(field));
        }
        store::child(self.as_builder(), field, Place::Whole)
    }

    /// The builder of an element of a repeated message field. A map's entries have none.
    #[doc(alias = "getRepeatedFieldBuilder")]
    fn get_repeated_field_builder(
        &mut self,
        field: &FieldDescriptor,
        index: usize,
    ) -> Result<&mut dyn Builder> {
        check::index(field, index, message_list_len(self.as_builder(), field)?)?;
        store::child(self.as_builder(), field, Place::At(index))
    }

    /// Appends an empty message to a repeated field, and gives its builder.
    fn add_repeated_field_builder(&mut self, field: &FieldDescriptor) -> Result<&mut dyn Builder> {
        message_list_len(self.as_builder(), field)?;
        store::child(self.as_builder(), field, Place::End)
    }

    /// An empty builder, attached to nothing, for a message field, its elements or its entries.
    #[doc(alias = "newBuilderForField")]
    fn new_builder_for_field(&self, field: &FieldDescriptor) -> Result<Box<dyn Builder>> {
        self.as_message_ref().new_builder_for_field(field)
    }

    /// A map field, to be edited by key.
    fn get_mutable_map(&mut self, field: &FieldDescriptor) -> Result<MapMut<'_>> {
        MapMut::new(self.as_builder(), field.clone())
    }

    /// The map field with this number, to be edited by key.
    #[doc(alias = "internalGetMutableMapField")]
    fn internal_get_mutable_map_field(&mut self, number: u32) -> Result<MapMut<'_>> {
        let field = accessor_table::map_field(self.get_descriptor_for_type(), number)?.clone();
        MapMut::new(self.as_builder(), field)
    }

    /// Unsets every field, extension and unknown field.
    fn clear(&mut self) -> &mut Self {
        self.reset(INTERNAL);
        self
    }

    /// A builder with the same contents that shares no edits with this one.
    #[doc(alias = "clone")]
    fn clone_builder(&self) -> Box<dyn Builder> {
        self.as_message_ref().to_builder()
    }

    /// Merges in a message of the same type, whatever its storage.
    ///
    /// Set values overwrite, messages merge, lists and unknown fields append, map entries replace.
    #[doc(alias = "mergeFrom", alias = "internalMergeFrom")]
    fn merge_from(&mut self, other: impl MessageOrBuilder) -> Result<&mut Self> {
        let copy =
            argument::message_or_copy(self.get_descriptor_for_type(), other.as_message_ref())?;
        let other = copy.as_ref().map_or(other.as_message_ref(), |it| it.as_message_ref());
        self.edit_in_bulk(INTERNAL, &mut |builder| merge::merge(builder, other))?;
        Ok(self)
    }

    /// Like [`merge_from`](Self::merge_from), for one field of `other`.
    fn merge_field_from(
        &mut self,
        field: &FieldDescriptor,
        other: impl MessageOrBuilder,
    ) -> Result<&mut Self> {
        let other = other.as_message_ref();
        check::message(self.get_descriptor_for_type(), other)?;
        check::field(self.get_descriptor_for_type(), field)?;
        if let Some(value) = other.get(field) {
            self.edit_in_bulk(INTERNAL, &mut |builder| {
                merge::merge_field(builder, other, field, value)
            })?;
        }
        Ok(self)
    }

    /// Merges in the binary format. Required fields are not checked until `build`.
    #[doc(alias = "mergeFrom")]
    fn merge_from_bytes(&mut self, bytes: impl AsRef<[u8]>) -> Result<&mut Self> {
        self.merge_from_bytes_with(bytes, ParseOptions::new())
    }

    /// [`merge_from_bytes`](Self::merge_from_bytes) with an extension registry or other options.
    #[doc(alias = "mergeFrom")]
    fn merge_from_bytes_with<'r>(
        &mut self,
        bytes: impl AsRef<[u8]>,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<&mut Self> {
        binary::merge_bytes(self.as_builder(), bytes.as_ref(), options.into())?;
        Ok(self)
    }

    /// Merges in the binary format, up to the reader's end.
    #[doc(alias = "mergeFrom")]
    fn merge_from_reader(&mut self, reader: impl Read) -> Result<&mut Self> {
        self.merge_from_reader_with(reader, ParseOptions::new())
    }

    /// [`merge_from_reader`](Self::merge_from_reader) with an extension registry or other options.
    #[doc(alias = "mergeFrom")]
    fn merge_from_reader_with<'r>(
        &mut self,
        mut reader: impl Read,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<&mut Self> {
        let options = options.into();
        self.merge_from_bytes_with(frame::read_all(&mut reader, options.size_limit)?, options)
    }

    /// Merges in fields up to the stream's end, its limit or an end-group tag.
    #[doc(alias = "mergeFrom")]
    fn merge_from_coded(&mut self, input: &mut CodedInputStream<'_>) -> Result<&mut Self> {
        self.merge_from_coded_with(input, ParseOptions::new())
    }

    /// [`merge_from_coded`](Self::merge_from_coded) with an extension registry or other options.
    /// The recursion limit is the stream's.
    #[doc(alias = "mergeFrom")]
    fn merge_from_coded_with<'r>(
        &mut self,
        input: &mut CodedInputStream<'_>,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<&mut Self> {
        binary::merge_coded(self.as_builder(), input, options.into())?;
        Ok(self)
    }

    /// Reads a varint length and merges in a message of that length, taking no byte more.
    ///
    /// Gives `false` if the reader is already at its end.
    #[doc(alias = "mergeDelimitedFrom")]
    fn merge_delimited_from(&mut self, reader: impl Read) -> Result<bool> {
        self.merge_delimited_from_with(reader, ParseOptions::new())
    }

    /// [`merge_delimited_from`](Self::merge_delimited_from) with an extension registry or other
    /// options.
    #[doc(alias = "mergeDelimitedFrom")]
    fn merge_delimited_from_with<'r>(
        &mut self,
        mut reader: impl Read,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<bool> {
        let options = options.into();
        let Some(frame) = frame::read_frame(&mut reader, options.size_limit)? else {
            return Ok(false);
        };
        self.merge_from_bytes_with(frame, options).map(|_| true)
    }

    /// Replaces the unknown fields. They stay unknown even if the schema has their numbers.
    #[doc(alias = "setUnknownFields")]
    fn set_unknown_fields(&mut self, fields: &UnknownFieldSet) -> Result<&mut Self> {
        self.put_unknown(INTERNAL, &fields.encode(), true)?;
        Ok(self)
    }

    /// The same as [`set_unknown_fields`](Self::set_unknown_fields), as in Java since proto3 has
    /// kept unknown fields.
    #[doc(alias = "setUnknownFieldsProto3")]
    fn set_unknown_fields_proto3(&mut self, fields: &UnknownFieldSet) -> Result<&mut Self> {
        self.set_unknown_fields(fields)
    }

    /// Appends to the unknown fields.
    #[doc(alias = "mergeUnknownFields")]
    fn merge_unknown_fields(&mut self, fields: &UnknownFieldSet) -> Result<&mut Self> {
        self.put_unknown(INTERNAL, &fields.encode(), false)?;
        Ok(self)
    }
}

impl<B: Builder + ?Sized> BuilderExt for B {}

impl dyn Builder {
    /// Like [`build`](super::UntypedBuilder::build), but moves the contents instead of copying them.
    pub fn into_message(self: Box<Self>) -> Result<Box<dyn Message>> {
        self.as_message_ref().check_initialized()?;
        Ok(self.into_boxed_message(INTERNAL))
    }

    /// Like [`build_partial`](super::UntypedBuilder::build_partial), but moves the contents.
    pub fn into_partial_message(self: Box<Self>) -> Box<dyn Message> {
        self.into_boxed_message(INTERNAL)
    }

    /// Java's cast: the generated builder, or the box back if it is not a `B`.
    pub fn downcast<B: GeneratedBuilder>(mut self: Box<Self>) -> Result<B, Box<Self>> {
        self.downcast_mut().map(std::mem::take).ok_or(self)
    }
}

impl dyn Builder + '_ {
    /// The contents as a generated message, if they are an `M`.
    pub fn downcast_ref<M: GeneratedMessage>(&self) -> Option<&M> {
        self.as_message_ref().downcast_ref()
    }

    /// The generated builder behind this one, if it is a `B`.
    pub fn downcast_mut<B: GeneratedBuilder>(&mut self) -> Option<&mut B> {
        self.generated_mut(INTERNAL)?.downcast_mut()
    }
}

// The bodies below are not generic, so a program holds one copy of each.

fn set_whole(builder: &mut dyn Builder, field: &FieldDescriptor, value: Input<'_>) -> Result<()> {
    store::set(builder, field, Place::Whole, argument::whole(field, value)?)
}

fn repeated_len(builder: &dyn Builder, field: &FieldDescriptor) -> Result<usize> {
    let len = builder.get_repeated_field_count(field)?;
    if field.is_repeated() { Ok(len) } else { Err(check::wrong_shape(field)) }
}

fn message_list_len(builder: &dyn Builder, field: &FieldDescriptor) -> Result<usize> {
    check::field(builder.get_descriptor_for_type(), field)?;
    check::message_field(field)?;
    if field.is_map_field() {
        return Err(check::unsupported(field, "a map's entries have no builders; edit it by key"));
    }
    repeated_len(builder, field)
}

fn set_element(
    builder: &mut dyn Builder,
    field: &FieldDescriptor,
    index: usize,
    value: Input<'_>,
) -> Result<()> {
    // Java looks at the value before the index, unless the field is an unset extension.
    let len = repeated_len(builder, field)?;
    if field.is_extension() && len == 0 {
        return Err(check::out_of_bounds(field, index, len));
    }
    if field.is_map_field() {
        let entry = argument::entry(field, value)?;
        check::index(field, index, len)?;
        return map::set_entry(builder, field, index, entry);
    }
    let value = argument::element(field, value)?;
    check::index(field, index, len)?;
    store::set(builder, field, Place::At(index), value)
}

fn add_element(builder: &mut dyn Builder, field: &FieldDescriptor, value: Input<'_>) -> Result<()> {
    repeated_len(builder, field)?;
    if field.is_map_field() {
        let (key, value) = argument::entry(field, value)?;
        return store::set(builder, field, Place::Key(key.singular()), value);
    }
    store::set(builder, field, Place::End, argument::element(field, value)?)
}

fn add_elements(
    builder: &mut dyn Builder,
    field: &FieldDescriptor,
    values: Vec<Input<'_>>,
) -> Result<()> {
    repeated_len(builder, field)?;
    let checked = values.into_iter().map(|one| argument::element(field, one));
    let mut checked = checked.collect::<Result<Vec<_>>>()?.into_iter();
    builder.edit_in_bulk(INTERNAL, &mut |builder| {
        checked.try_for_each(|it| add_element(builder, field, it))
    })
}

fn retain_elements(
    builder: &mut dyn Builder,
    field: &FieldDescriptor,
    keep: &mut dyn FnMut(usize, ValueRef<'_>) -> bool,
) -> Result<()> {
    let len = repeated_len(builder, field)?;
    let message = builder.as_message_ref();
    let kept = message.get_list(field)?.iter().enumerate().filter(|&(at, value)| keep(at, value));
    let owned = |(_, value)| match message.exact(field, value) {
        Input::RawString(bytes) => Input::RawString(bytes),
        _ => ValueRef::to_value(value).into_input(),
    };
    let kept: Vec<Input<'static>> = kept.map(owned).collect();
    match kept.len() {
        count if count == len => Ok(()),
        _ if field.is_map_field() => set_whole(builder, field, Input::List(kept)),
        _ => store::set(builder, field, Place::Whole, Input::List(kept)),
    }
}
