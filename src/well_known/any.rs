//! Packs a message into an [`Any`], and unpacks it.
//!
//! What is packed may be generated or dynamic, and so may the `Any` that is unpacked. The methods of
//! the same names on `Any` also take the messages that plain rust-protobuf generates.
//!
//! ```
//! use protomirror::well_known::{Duration, Timestamp, any, durations};
//!
//! let packed = any::pack(&durations::from_seconds(90)?);
//! assert_eq!(packed.type_url, "type.googleapis.com/google.protobuf.Duration");
//! assert!(any::is::<Duration>(&packed) && !any::is::<Timestamp>(&packed));
//! assert_eq!(any::unpack::<Duration>(&packed)?.seconds, 90);
//! # Ok::<(), protomirror::Error>(())
//! ```

use bytes::Bytes;
use protobuf::reflect::MessageDescriptor;
use protobuf::{MessageDyn, MessageFull};

use super::Any;
use super::recognize::{WellKnown, any_parts, require};
use crate::descriptor::Descriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{
    Builder, BuilderExt, GeneratedMessage, MessageOrBuilder, MessageRef, ParseOptions,
};
use crate::textual::{quote, type_name_in};
use crate::{Error, Result};

const PREFIX: &str = "type.googleapis.com";

/// An `Any` that holds `message`, under the prefix `type.googleapis.com`.
///
/// # Panics
/// If the message has 2 GiB or more. [`pack_into`] gives an error instead.
pub fn pack(message: impl MessageOrBuilder) -> Any {
    pack_with_prefix(message, PREFIX)
}

/// An `Any` that holds `message`, under a URL prefix with or without its last slash.
#[doc(alias = "pack")]
pub fn pack_with_prefix(message: impl MessageOrBuilder, prefix: &str) -> Any {
    let message = message.as_message_ref();
    Any { type_url: type_url(message, prefix), value: message.to_byte_array(), ..Any::default() }
}

fn type_url(message: MessageRef<'_>, prefix: &str) -> String {
    [prefix.strip_suffix('/').unwrap_or(prefix), "/", message.descriptor.get_full_name()].concat()
}

/// Like [`pack`], into the builder of any pool's `Any`. Fails if the builder is of another type.
pub fn pack_into(message: impl MessageOrBuilder, any: &mut dyn Builder) -> Result<()> {
    let any_type = require(any.as_message_ref(), WellKnown::Any)?.descriptor.clone();
    let (message, fields) = (message.as_message_ref(), any_type.fields_by_rank());
    any.set_field(&fields[1], message.try_to_byte_array()?)?;
    any.set_field(&fields[0], type_url(message, PREFIX)).map(drop)
}

/// The full name of the type that `any` holds, if it is an `Any` and its URL has a slash.
pub fn type_name(any: &(impl MessageOrBuilder + ?Sized)) -> Option<&str> {
    let any = any.as_message_ref();
    type_name_in(any_parts(is_any(any).then_some(any)?).0)
}

/// Whether `any` holds an `M`.
pub fn is<M: GeneratedMessage>(any: impl MessageOrBuilder) -> bool {
    is_type(any, M::get_descriptor())
}

/// Whether `any` holds a message with the name of `message_type`.
#[doc(alias = "isSameTypeAs")]
pub fn is_type(any: impl MessageOrBuilder, message_type: &Descriptor) -> bool {
    type_name(&any) == Some(message_type.get_full_name())
}

/// The generated message that `any` holds. Fails if that is of another type, or is malformed.
pub fn unpack<M: GeneratedMessage>(any: impl MessageOrBuilder) -> Result<M> {
    unpack_with(any, ParseOptions::new())
}

/// [`unpack`] with an extension registry or other options.
pub fn unpack_with<'r, M: GeneratedMessage>(
    any: impl MessageOrBuilder,
    options: impl Into<ParseOptions<'r>>,
) -> Result<M> {
    M::parse_from_with(
        value_of(any.as_message_ref(), M::get_descriptor().get_full_name())?,
        options,
    )
}

/// What `any` holds, as a dynamic message. Fails if that is of another type, or is malformed.
#[doc(alias = "unpackSameTypeAs")]
pub fn unpack_dynamic(
    any: impl MessageOrBuilder,
    message_type: &Descriptor,
) -> Result<DynamicMessage> {
    unpack_dynamic_with(any, message_type, ParseOptions::new())
}

/// [`unpack_dynamic`] with an extension registry or other options.
pub fn unpack_dynamic_with<'r>(
    any: impl MessageOrBuilder,
    message_type: &Descriptor,
    options: impl Into<ParseOptions<'r>>,
) -> Result<DynamicMessage> {
    let value =
        Bytes::copy_from_slice(value_of(any.as_message_ref(), message_type.get_full_name())?);
    DynamicMessage::parse_from_with(message_type, value, options)
}

fn is_any(message: MessageRef<'_>) -> bool {
    WellKnown::of(message.descriptor) == Some(WellKnown::Any)
}

fn value_of<'a>(any: MessageRef<'a>, expected: &str) -> Result<&'a [u8]> {
    let (type_url, value) = any_parts(require(any, WellKnown::Any)?);
    if type_name_in(type_url) == Some(expected) {
        return Ok(value);
    }
    let found = quote(type_url);
    Err(Error::invalid_input(format!("expected an Any that holds a {expected}, found {found}")))
}

/// A message that the methods of [`Any`] take: one that either generator made, or a well-known type.
pub trait Packable: protobuf::Message {
    #[doc(hidden)]
    fn full_name() -> String;
}

impl<M: MessageFull> Packable for M {
    fn full_name() -> String {
        M::descriptor().full_name().to_owned()
    }
}

/// rust-protobuf's helpers, with Java's `unpack`. The functions of [`any`](self) take dynamic messages too.
impl Any {
    /// An `Any` that holds `message`. Fails if that lacks a required field.
    pub fn pack<M: Packable>(message: &M) -> protobuf::Result<Self> {
        Ok(Self::holding(&M::full_name(), message.write_to_bytes()?))
    }

    /// [`pack`](Self::pack) for a message of rust-protobuf's reflection.
    pub fn pack_dyn(message: &dyn MessageDyn) -> protobuf::Result<Self> {
        Ok(Self::holding(message.descriptor_dyn().full_name(), message.write_to_bytes_dyn()?))
    }

    fn holding(full_name: &str, value: Vec<u8>) -> Self {
        Self { type_url: format!("{PREFIX}/{full_name}"), value, ..Self::default() }
    }

    /// Whether this holds an `M`.
    pub fn is<M: Packable>(&self) -> bool {
        type_name(self) == Some(&M::full_name())
    }

    /// Whether this holds a message of the type that rust-protobuf's `descriptor` describes.
    pub fn is_dyn(&self, descriptor: &MessageDescriptor) -> bool {
        type_name(self) == Some(descriptor.full_name())
    }

    /// The `M` that this holds. As in Java, it fails if that is of another type, or is malformed.
    pub fn unpack<M: Packable>(&self) -> Result<M> {
        let name = M::full_name();
        M::parse_from_bytes(value_of(self.as_message_ref(), &name)?).map_err(|error| {
            Error::invalid_input(format!("an Any holds an invalid {name}: {error}"))
        })
    }

    /// What this holds as a type of rust-protobuf's reflection, or `None` if it holds another.
    pub fn unpack_dyn(
        &self,
        descriptor: &MessageDescriptor,
    ) -> protobuf::Result<Option<Box<dyn MessageDyn>>> {
        let message = self.is_dyn(descriptor).then(|| descriptor.parse_from_bytes(&self.value));
        let message = message.transpose()?;
        message.iter().try_for_each(|it| it.check_initialized_dyn())?;
        Ok(message)
    }
}
