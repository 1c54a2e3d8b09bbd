//! One value in a builder.

use std::any::Any;
use std::sync::Arc;

use arrayvec::ArrayString;

use super::DynamicMessage;
use super::detached::Detached;
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::message::algorithm::{merge, raw_strings};
use crate::message::storage::unchecked_call;
use crate::message::value::{Builder, Input, MessageOrBuilder, MessageRef, ValueRef};

/// Long enough for most names, keys and times, which then need no allocation.
pub(super) const SHORT_TEXT: usize = 32;

/// A singular value, an element or a map's value. A clone shares all but a generated message.
#[derive(Clone)]
#[repr(u32)]
pub(crate) enum Item {
    Bits(u64),
    ShortText(ArrayString<SHORT_TEXT>),
    Text(Arc<str>),
    Bytes(Arc<[u8]>),
    Dynamic(DynamicMessage),
    /// An extension's message whose type is generated, kept so for the typed accessors.
    Generated(Box<dyn Builder>),
    Detached(Arc<Detached>),
}

impl Item {
    #[inline]
    pub(super) fn new(field: &FieldDescriptor, input: Input<'_>) -> Result<Self> {
        Ok(match input {
            Input::Message(message) if !is_generated(field) => {
                Self::Dynamic(match (&*message as &dyn Any).downcast_ref::<DynamicMessage>() {
                    Some(dynamic) => dynamic.clone(),
                    None => message.as_message_ref().into(),
                })
            }
            _ => match input.singular() {
                ValueRef::Message(message) if is_generated(field) => {
                    let mut builder = MessageRef::empty(field.message_type(), true).to_builder();
                    merge::merge(builder.as_mut(), message)?;
                    Self::Generated(builder)
                }
                value => Self::copy_of(value),
            },
        })
    }

    #[inline]
    pub(super) fn copy_of(value: ValueRef<'_>) -> Self {
        match value {
            ValueRef::String(text) => match ArrayString::from(text) {
                // The bytes of a string that is not UTF-8 are found by its text's address.
                Ok(short) if !raw_strings::may_be_lossy(text) => Self::ShortText(short),
                _ => Self::Text(text.into()),
            },
            ValueRef::Bytes(bytes) => Self::Bytes(bytes.into()),
            ValueRef::Message(message) => Self::Dynamic(message.into()),
            number => Self::Bits(number.bits().unwrap_or_else(|| unchecked_call())),
        }
    }

    pub(super) fn empty_message(field: &FieldDescriptor) -> Self {
        match is_generated(field) {
            true => Self::Generated(MessageRef::empty(field.message_type(), true).to_builder()),
            false => Self::Dynamic(DynamicMessage::get_default_instance(field.message_type())),
        }
    }

    #[inline]
    pub(super) fn get<'a>(&'a self, field: &'a FieldDescriptor) -> ValueRef<'a> {
        match self {
            Self::Bits(bits) => ValueRef::from_bits(field, *bits),
            Self::ShortText(text) => ValueRef::String(text),
            Self::Text(text) => ValueRef::String(text),
            Self::Bytes(bytes) => ValueRef::Bytes(bytes),
            Self::Dynamic(message) => ValueRef::Message(message.as_message_ref()),
            Self::Generated(builder) => ValueRef::Message(builder.as_message_ref()),
            Self::Detached(message) => {
                ValueRef::Message(MessageRef::object(field.message_type(), &**message))
            }
        }
    }

    pub(super) fn as_builder(&mut self) -> &mut dyn Builder {
        match self {
            Self::Dynamic(message) => message.make_mut(),
            Self::Generated(builder) => builder.as_mut(),
            _ => unchecked_call(),
        }
    }
}

#[inline]
fn is_generated(field: &FieldDescriptor) -> bool {
    field.is_extension() && field.get_message_type().is_some_and(|it| it.prototype().is_some())
}
