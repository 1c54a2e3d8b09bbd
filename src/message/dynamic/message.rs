//! The immutable dynamic message.

use std::hash::{Hash, Hasher};
use std::io::Read;
use std::sync::Arc;

use bytes::Bytes;

use super::DynamicBuilder;
use super::root::Root;
use crate::descriptor::Descriptor;
use crate::message::algorithm::check;
use crate::message::storage::arena::Arena;
use crate::message::storage::record::Span;
use crate::message::value::{
    Message, MessageOrBuilder, MessageRef, Owned, Source, ValueRef, format_as_message,
};
use crate::message::{ExtensionRegistry, ParseOptions, binary};
use crate::wire::{CodedInputStream, frame};
use crate::{Result, stack};

/// A message of a type that is known only at run time.
///
/// It equals, hashes like and merges with a generated message of the same descriptor. Cloning it
/// copies nothing. The `parse_` functions fail if a required field is missing.
#[derive(Clone)]
pub struct DynamicMessage(Node);

#[derive(Clone)]
enum Node {
    Arena(Descriptor, Arena, Span),
    Built(Arc<DynamicBuilder>),
}

impl DynamicMessage {
    /// The message with no field set.
    #[doc(alias = "getDefaultInstance")]
    pub fn get_default_instance(message_type: &Descriptor) -> Self {
        DynamicBuilder::new(message_type).into_partial_message()
    }

    /// An empty builder.
    #[doc(alias = "newBuilder")]
    #[inline]
    pub fn new_builder(message_type: &Descriptor) -> DynamicBuilder {
        DynamicBuilder::new(message_type)
    }

    /// A builder that starts with this message's contents, and shares them until it changes them.
    #[doc(alias = "toBuilder")]
    pub fn to_builder(&self) -> DynamicBuilder {
        self.as_message_ref().into()
    }

    /// Like [`to_builder`](Self::to_builder), but takes the message.
    pub fn into_builder(self) -> DynamicBuilder {
        match self.0 {
            Node::Arena(descriptor, arena, node) => DynamicBuilder::over(&descriptor, &arena, node),
            Node::Built(builder) => Arc::unwrap_or_clone(builder),
        }
    }

    /// Any message or builder as one of `message_type`, which may be another pool's type of the same
    /// name. See [`MessageRef::convert_to`].
    pub fn from_message(message_type: &Descriptor, message: impl MessageOrBuilder) -> Result<Self> {
        let message = message.as_message_ref();
        match message.descriptor == message_type {
            true => Ok(message.into()),
            false => message.convert_to(message_type, ParseOptions::for_conversion()),
        }
    }

    /// Parses the binary format. The message keeps `bytes` and points into it.
    #[doc(alias = "parseFrom")]
    #[inline]
    pub fn parse_from(message_type: &Descriptor, bytes: impl Into<Bytes>) -> Result<Self> {
        Self::parse(message_type, bytes.into(), ParseOptions::new())
    }

    /// [`parse_from`](Self::parse_from) with an extension registry or other options.
    #[doc(alias = "parseFrom")]
    #[inline]
    pub fn parse_from_with<'r>(
        message_type: &Descriptor,
        bytes: impl Into<Bytes>,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<Self> {
        Self::parse(message_type, bytes.into(), options.into())
    }

    /// Parses a copy of borrowed bytes.
    #[doc(alias = "parseFrom")]
    pub fn parse_from_slice(message_type: &Descriptor, bytes: &[u8]) -> Result<Self> {
        ParseOptions::new().check_size(bytes.len())?;
        Self::parse_from(message_type, Bytes::copy_from_slice(bytes))
    }

    /// Parses the binary format, up to the reader's end.
    #[doc(alias = "parseFrom")]
    pub fn parse_from_input(message_type: &Descriptor, reader: impl Read) -> Result<Self> {
        Self::parse_from_input_with(message_type, reader, ParseOptions::new())
    }

    /// [`parse_from_input`](Self::parse_from_input) with an extension registry or other options.
    #[doc(alias = "parseFrom")]
    pub fn parse_from_input_with<'r>(
        message_type: &Descriptor,
        mut reader: impl Read,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<Self> {
        let options = options.into();
        Self::parse_from_with(
            message_type,
            frame::read_all(&mut reader, options.size_limit)?,
            options,
        )
    }

    /// Parses fields up to the stream's end, its limit or an end-group tag.
    #[doc(alias = "parseFrom")]
    pub fn parse_from_coded(
        message_type: &Descriptor,
        input: &mut CodedInputStream<'_>,
    ) -> Result<Self> {
        Self::parse_from_coded_with(message_type, input, ParseOptions::new())
    }

    /// [`parse_from_coded`](Self::parse_from_coded) with an extension registry or other options.
    #[doc(alias = "parseFrom")]
    pub fn parse_from_coded_with<'r>(
        message_type: &Descriptor,
        input: &mut CodedInputStream<'_>,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<Self> {
        let (mut builder, options) = (DynamicBuilder::new(message_type), options.into());
        binary::merge_coded(&mut builder, input, options)?;
        options.check_required(builder.as_message_ref())?;
        Ok(builder.into_partial_message())
    }

    /// Reads a varint length and a message of that length, or gives `None` at the reader's end.
    #[doc(alias = "parseDelimitedFrom")]
    pub fn parse_delimited_from(
        message_type: &Descriptor,
        reader: impl Read,
    ) -> Result<Option<Self>> {
        Self::parse_delimited_from_with(message_type, reader, ParseOptions::new())
    }

    /// [`parse_delimited_from`](Self::parse_delimited_from) with an extension registry or other
    /// options.
    #[doc(alias = "parseDelimitedFrom")]
    pub fn parse_delimited_from_with<'r>(
        message_type: &Descriptor,
        mut reader: impl Read,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<Option<Self>> {
        let options = options.into();
        let frame = frame::read_frame(&mut reader, options.size_limit)?;
        frame.map(|frame| Self::parse_from_with(message_type, frame, options)).transpose()
    }

    /// An equal message that holds only its own bytes.
    ///
    /// A part of a parsed message keeps the whole input alive. Compact one that is to outlive the rest.
    pub fn compact(&self) -> Self {
        let message = self.as_message_ref();
        let mut registry = ExtensionRegistry::new();
        register_extensions(ValueRef::Message(message), &mut registry);
        let options = ParseOptions::from(&registry).recursion_limit(u32::MAX).allow_partial(true);
        let copy = message.convert_to(message.descriptor, options);
        // The trip fails past 2 GiB, and changes a message with an unknown field of a known number.
        copy.ok().filter(|copy| copy == self).unwrap_or_else(|| self.clone())
    }

    #[inline]
    fn parse(descriptor: &Descriptor, bytes: Bytes, options: ParseOptions<'_>) -> Result<Self> {
        Ok(match Root::parse(descriptor, bytes, options)? {
            Root::Arena(arena, root) => Self(Node::Arena(descriptor.clone(), arena, root)),
            Root::Irregular(message) => message,
        })
    }

    #[inline]
    pub(super) fn built(builder: DynamicBuilder) -> Self {
        Self(Node::Built(Arc::new(builder)))
    }

    /// This message as a node that nothing else shares.
    pub(super) fn make_mut(&mut self) -> &mut DynamicBuilder {
        if let Node::Arena(descriptor, arena, node) = &self.0 {
            *self = Self::built(DynamicBuilder::over(descriptor, arena, *node));
        }
        let Node::Built(builder) = &mut self.0 else { unreachable!("it was just made a builder") };
        Arc::make_mut(builder)
    }
}

fn register_extensions(value: ValueRef<'_>, registry: &mut ExtensionRegistry) {
    match value {
        ValueRef::List(list) => list.iter().for_each(|one| register_extensions(one, registry)),
        ValueRef::Message(message) => {
            for (field, value) in message.get_all_fields() {
                if field.is_extension() {
                    registry.insert(field);
                }
                stack::descend(|| register_extensions(value, registry));
            }
        }
        _ => {}
    }
}

impl MessageRef<'_> {
    /// The message as another pool's type of the same name.
    ///
    /// It goes by way of the binary format, so a field that the other version lacks becomes an
    /// unknown field, and so does an extension that `options` does not register.
    pub fn convert_to<'r>(
        self,
        message_type: &Descriptor,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<DynamicMessage> {
        check::same_name(message_type, self)?;
        let options = options.into().allow_partial(true);
        DynamicMessage::parse_from_with(message_type, self.try_to_byte_array()?, options)
    }
}

/// A dynamic message with the contents of any message. A dynamic one is shared, not copied.
impl From<MessageRef<'_>> for DynamicMessage {
    fn from(message: MessageRef<'_>) -> Self {
        match message.source {
            Source::Arena(arena, node) => {
                Self(Node::Arena(message.descriptor.clone(), arena.clone(), node))
            }
            _ => DynamicBuilder::from(message).into_partial_message(),
        }
    }
}

impl MessageOrBuilder for DynamicMessage {
    #[inline]
    fn as_message_ref(&self) -> MessageRef<'_> {
        match &self.0 {
            Node::Arena(descriptor, arena, node) => {
                MessageRef { descriptor, source: Source::Arena(arena, *node) }
            }
            Node::Built(builder) => builder.as_message_ref(),
        }
    }
}

impl Owned for DynamicMessage {}

format_as_message!(DynamicMessage);

impl<M: Message + ?Sized> PartialEq<M> for DynamicMessage {
    fn eq(&self, other: &M) -> bool {
        self.as_message_ref() == other.as_message_ref()
    }
}

impl Eq for DynamicMessage {}

impl Hash for DynamicMessage {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_message_ref().hash(state);
    }
}
