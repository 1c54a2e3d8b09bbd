//! Owned copies of any message. That of a generated message is generated, and any other is dynamic.

use std::any::Any;

use bytes::Bytes;

use super::{DynamicBuilder, DynamicMessage};
use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::message::algorithm::{check, merge};
use crate::message::storage::{INTERNAL, Internal, StorageMut};
use crate::message::value::{
    Builder, Message, MessageOrBuilder, MessageRef, Source, UntypedBuilder, UntypedMessage, Value,
    ValueRef, has_generated_child,
};

impl MessageRef<'_> {
    /// A builder that starts with this message's contents: generated if the message is, else
    /// dynamic.
    #[doc(alias = "toBuilder")]
    pub fn to_builder(self) -> Box<dyn Builder> {
        match self.as_generated() {
            Some(generated) => generated.copy_to_builder(),
            None => Box::new(DynamicBuilder::from(self)),
        }
    }

    /// An empty builder of this message's type.
    #[doc(alias = "newBuilderForType")]
    pub fn new_builder_for_type(self) -> Box<dyn Builder> {
        self.get_default_instance_for_type().to_builder()
    }

    /// An empty builder, attached to nothing, for a message field, its elements or its entries.
    #[doc(alias = "newBuilderForField")]
    pub fn new_builder_for_field(self, field: &FieldDescriptor) -> Result<Box<dyn Builder>> {
        check::field(self.descriptor, field)?;
        Ok(self.new_child(field, check::message_field(field)?))
    }

    /// An empty builder of the kind that this message keeps in `field`.
    fn new_child(self, field: &FieldDescriptor, of: &Descriptor) -> Box<dyn Builder> {
        MessageRef::empty(of, has_generated_child(field, self.storage())).to_builder()
    }

    /// An owned message with these contents: a copy of a generated one, else a dynamic one.
    pub fn to_message(self) -> Box<dyn Message> {
        match self.as_generated() {
            Some(generated) => generated.copy_to_builder().into_boxed_message(INTERNAL),
            None => Box::new(DynamicMessage::from(self)),
        }
    }
}

/// A builder that starts with the contents of any message. A dynamic one is shared, not copied.
impl From<MessageRef<'_>> for DynamicBuilder {
    fn from(message: MessageRef<'_>) -> Self {
        if let Source::Arena(arena, node) = message.source {
            return Self::over(message.descriptor, arena, node);
        }
        if let Some(same) = message.storage().and_then(|it| it.as_any()?.downcast_ref::<Self>()) {
            return same.clone();
        }
        let mut builder = Self::new(message.descriptor);
        merge::merge(&mut builder, message).expect("a dynamic builder can hold any message");
        builder
    }
}

impl ValueRef<'_> {
    /// An owned copy. A dynamic message is shared, not copied.
    pub fn to_value(self) -> Value {
        match self {
            Self::Bool(value) => Value::Bool(value),
            Self::I32(value) => Value::I32(value),
            Self::I64(value) => Value::I64(value),
            Self::U32(value) => Value::U32(value),
            Self::U64(value) => Value::U64(value),
            Self::F32(value) => Value::F32(value),
            Self::F64(value) => Value::F64(value),
            Self::String(text) => Value::String(text.to_owned()),
            Self::Bytes(bytes) => Value::Bytes(Bytes::copy_from_slice(bytes)),
            Self::Enum(enum_type, number) => Value::Enum(enum_type.clone(), number),
            Self::Message(message) => Value::Message(message.to_message()),
            Self::List(list) => Value::List(list.iter().map(Self::to_value).collect()),
        }
    }
}

impl From<ValueRef<'_>> for Value {
    fn from(value: ValueRef<'_>) -> Self {
        value.to_value()
    }
}

impl From<MessageRef<'_>> for Value {
    fn from(message: MessageRef<'_>) -> Self {
        Self::Message(message.to_message())
    }
}

impl<M: MessageOrBuilder + Any> UntypedMessage for M {
    fn to_builder(&self) -> Box<dyn Builder> {
        self.as_message_ref().to_builder()
    }
}

impl<B: MessageOrBuilder + StorageMut> UntypedBuilder for B {
    fn build(&self) -> Result<Box<dyn Message>> {
        self.as_message_ref().check_initialized()?;
        Ok(self.as_message_ref().to_message())
    }

    fn build_partial(&self) -> Box<dyn Message> {
        self.as_message_ref().to_message()
    }

    fn new_child(&self, _: Internal, field: &FieldDescriptor, of: &Descriptor) -> Box<dyn Builder> {
        self.as_message_ref().new_child(field, of)
    }
}

impl Clone for Box<dyn Message> {
    fn clone(&self) -> Self {
        self.as_message_ref().to_message()
    }
}

impl Clone for Box<dyn Builder> {
    fn clone(&self) -> Self {
        self.as_message_ref().to_builder()
    }
}
