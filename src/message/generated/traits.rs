//! What every generated message has.

use std::fmt::{Debug, Display};
use std::io::Read;

use bytes::Bytes;
use protobuf::MessageField;

use super::accessor_table::{AccessorTable, builder_of};
use super::{GeneratedBuilder, parse};
use crate::Result;
use crate::descriptor::Descriptor;
use crate::message::algorithm::{check, merge};
use crate::message::value::{MessageOrBuilder, MessageRef, Owned, ValueRef};
use crate::message::{ParseOptions, binary};
use crate::wire::{CodedInputStream, frame};

/// A generated message: the static methods of Java's generated classes, and its `Parser`.
///
/// It is a [`Message`](crate::reflect::Message), and `Clone` and `Default` too. The `parse_` functions fail if a required field is missing, except the `partial` one.
#[doc(alias = "GeneratedMessageV3", alias = "Parser")]
pub trait GeneratedMessage: Owned + AccessorTable + PartialEq + Debug + Display {
    /// This message's builder.
    type Builder: GeneratedBuilder<Message = Self>;

    /// The message's type.
    #[doc(alias = "getDescriptor")]
    fn get_descriptor() -> &'static Descriptor;

    /// The message with no field set.
    #[doc(alias = "getDefaultInstance")]
    fn get_default_instance() -> &'static Self;

    /// A copy of the declared fields, which lie inside `depth` messages.
    #[doc(hidden)]
    fn clone_fields(&self, depth: u32) -> Self;

    /// An empty builder.
    #[doc(alias = "newBuilder")]
    fn new_builder() -> Self::Builder {
        Self::Builder::default()
    }

    /// A builder that starts with a copy of this message.
    #[doc(alias = "toBuilder")]
    fn to_builder(&self) -> Self::Builder {
        self.clone().into()
    }

    /// A builder that starts with this message, which is moved.
    fn into_builder(self) -> Self::Builder {
        self.into()
    }

    /// A copy of any message or builder of this type, such as a dynamic one.
    ///
    /// It may be of another pool's type of the same name. A field or an extension that only that pool
    /// knows becomes an unknown field.
    fn from_message(message: impl MessageOrBuilder) -> Result<Self> {
        let message = message.as_message_ref();
        if let Some(same) = message.downcast_ref::<Self>() {
            return Ok(same.clone());
        }
        if message.descriptor != Self::get_descriptor() {
            check::same_name(Self::get_descriptor(), message)?;
            let bytes = Bytes::from(message.try_to_byte_array()?);
            return Self::parse_from_with(bytes, ParseOptions::for_conversion());
        }
        let mut copy = Self::default();
        merge::merge(builder_of(&mut copy), message)?;
        Ok(copy)
    }

    /// A copy of prost's struct for the same type. A field that only prost's has becomes an unknown
    /// field.
    #[cfg(feature = "prost")]
    fn from_prost(message: &impl prost::Message) -> Result<Self> {
        Self::parse_from_with(Bytes::from(message.encode_to_vec()), ParseOptions::for_conversion())
    }

    /// Parses the binary format. Given `Bytes` or `&Bytes`, the fields that were generated as `Bytes`
    /// point into it.
    #[doc(alias = "parseFrom")]
    #[inline]
    fn parse_from(bytes: impl AsRef<[u8]>) -> Result<Self> {
        Self::parse_from_with(bytes, ParseOptions::new())
    }

    /// [`parse_from`](Self::parse_from) with an extension registry or other options.
    #[doc(alias = "parseFrom")]
    #[inline]
    fn parse_from_with<'r>(
        bytes: impl AsRef<[u8]>,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<Self> {
        parse::parse(bytes.as_ref(), as_shared(&bytes), options.into())
    }

    /// Parses the binary format, whether or not the required fields are there.
    #[doc(alias = "parsePartialFrom")]
    fn parse_partial_from(bytes: impl AsRef<[u8]>) -> Result<Self> {
        Self::parse_from_with(bytes, ParseOptions::new().allow_partial(true))
    }

    /// Parses the binary format, up to the reader's end.
    #[doc(alias = "parseFrom")]
    fn parse_from_input(reader: impl Read) -> Result<Self> {
        Self::parse_from_input_with(reader, ParseOptions::new())
    }

    /// [`parse_from_input`](Self::parse_from_input) with an extension registry or other options.
    #[doc(alias = "parseFrom")]
    fn parse_from_input_with<'r>(
        mut reader: impl Read,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<Self> {
        let options = options.into();
        Self::parse_from_with(frame::read_all(&mut reader, options.size_limit)?, options)
    }

    /// Parses fields up to the stream's end, its limit or an end-group tag.
    #[doc(alias = "parseFrom")]
    fn parse_from_coded(input: &mut CodedInputStream<'_>) -> Result<Self> {
        Self::parse_from_coded_with(input, ParseOptions::new())
    }

    /// [`parse_from_coded`](Self::parse_from_coded) with an extension registry or other options.
    #[doc(alias = "parseFrom")]
    fn parse_from_coded_with<'r>(
        input: &mut CodedInputStream<'_>,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<Self> {
        let (mut message, options) = (Self::default(), options.into());
        binary::merge_coded(builder_of(&mut message), input, options)?;
        options.check_required(message.as_message_ref())?;
        Ok(message)
    }

    /// Reads a varint length and a message of that length, or gives `None` at the reader's end.
    #[doc(alias = "parseDelimitedFrom")]
    fn parse_delimited_from(reader: impl Read) -> Result<Option<Self>> {
        Self::parse_delimited_from_with(reader, ParseOptions::new())
    }

    /// [`parse_delimited_from`](Self::parse_delimited_from) with an extension registry or other
    /// options.
    #[doc(alias = "parseDelimitedFrom")]
    fn parse_delimited_from_with<'r>(
        mut reader: impl Read,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<Option<Self>> {
        let options = options.into();
        let frame = frame::read_frame(&mut reader, options.size_limit)?;
        frame.map(|frame| Self::parse_from_with(frame, options)).transpose()
    }
}

impl<'a> MessageRef<'a> {
    /// The generated message behind this reference, if it is an `M`.
    #[inline]
    pub fn downcast_ref<M: GeneratedMessage>(self) -> Option<&'a M> {
        self.storage()?.as_any()?.downcast_ref()
    }
}

impl<'a> ValueRef<'a> {
    /// Java's cast: the generated message in this value, if it is an `M`.
    #[inline]
    pub fn downcast_ref<M: GeneratedMessage>(self) -> Option<&'a M> {
        self.as_message()?.downcast_ref()
    }
}

/// An unset field reads as an empty message, as it does through `Deref`.
impl<M: GeneratedMessage> MessageOrBuilder for MessageField<M> {
    #[inline]
    fn as_message_ref(&self) -> MessageRef<'_> {
        self.as_ref().unwrap_or_else(|| M::get_default_instance()).as_message_ref()
    }
}

/// The input, if it is `Bytes` or a reference to that. `Any` cannot tell, as `T` may borrow.
#[cfg(feature = "typeid")]
#[inline]
fn as_shared<T>(input: &T) -> Option<&Bytes> {
    let (id, input) = (typeid::of::<T>(), std::ptr::from_ref(input));
    if id == typeid::of::<Bytes>() {
        // SAFETY: `Bytes` has no lifetime, so `T` is that very type.
        return Some(unsafe { &*input.cast::<Bytes>() });
    }
    // SAFETY: `T` is a reference to `Bytes`, which lasts at least as long as the one to it.
    (id == typeid::of::<&Bytes>()).then(|| unsafe { *input.cast::<&Bytes>() })
}

#[cfg(not(feature = "typeid"))]
fn as_shared<T>(_: &T) -> Option<&Bytes> {
    None
}
