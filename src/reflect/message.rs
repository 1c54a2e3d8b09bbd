//! The contract's methods on anything that can be read, and on messages.

use std::any::Any;
use std::io::Write;

use super::{
    Builder, FieldAccessorTable, Fields, GeneratedMessage, ListRef, MapRef, Message,
    MessageOrBuilder, MessageRef, ParseOptions, UnknownFieldSet, ValueRef, accessor_table,
};
use crate::descriptor::{Descriptor, FieldDescriptor, OneofDescriptor};
use crate::dynamic::DynamicMessage;
use crate::message::algorithm::hash::fixed_hash;
use crate::message::storage::unchecked_call;
use crate::wire::CodedOutputStream;
use crate::{Error, Result};

/// Declares trait methods that call the [`MessageRef`] method of the same name.
macro_rules! forward {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident<$a:lifetime>($($argument:ident: $type:ty),*) -> $result:ty;
    )*) => {$(
        $(#[$attribute])*
        #[doc = concat!("\n\nSee [`MessageRef::", stringify!($name), "`].")]
        #[inline]
        fn $name<$a>(&$a self, $($argument: $type),*) -> $result {
            self.as_message_ref().$name($($argument),*)
        }
    )*};
}

/// The methods of Java's `MessageOrBuilder`.
pub trait MessageOrBuilderExt: MessageOrBuilder {
    forward! {
        /// The message's type.
        #[doc(alias = "getDescriptorForType")]
        fn get_descriptor_for_type<'a>() -> &'a Descriptor;
        /// An empty message of this type.
        #[doc(alias = "getDefaultInstanceForType")]
        fn get_default_instance_for_type<'a>() -> MessageRef<'a>;
        /// The fields and extensions that are set, by ascending number.
        #[doc(alias = "getAllFields")]
        fn get_all_fields<'a>() -> Fields<'a>;
        /// A field's value, or its default.
        #[doc(alias = "getField")]
        fn get_field<'a>(field: &'a FieldDescriptor) -> Result<ValueRef<'a>>;
        /// Whether a singular field is set.
        #[doc(alias = "hasField")]
        fn has_field<'a>(field: &FieldDescriptor) -> Result<bool>;
        /// The elements of a repeated field.
        fn get_list<'a>(field: &'a FieldDescriptor) -> Result<ListRef<'a>>;
        /// A map field, to be read by key.
        fn get_map<'a>(field: &'a FieldDescriptor) -> Result<MapRef<'a>>;
        /// The number of elements of a repeated field.
        #[doc(alias = "getRepeatedFieldCount")]
        fn get_repeated_field_count<'a>(field: &FieldDescriptor) -> Result<usize>;
        /// An element of a repeated field.
        #[doc(alias = "getRepeatedField")]
        fn get_repeated_field<'a>(field: &'a FieldDescriptor, index: usize) -> Result<ValueRef<'a>>;
        /// Whether a member of the oneof is set.
        #[doc(alias = "hasOneof")]
        fn has_oneof<'a>(oneof: &OneofDescriptor) -> Result<bool>;
        /// The fields that were read but are not in the schema.
        #[doc(alias = "getUnknownFields")]
        fn get_unknown_fields<'a>() -> UnknownFieldSet;
        /// Whether every required field is set.
        #[doc(alias = "isInitialized")]
        fn is_initialized<'a>() -> bool;
        /// The path of each required field that is not set.
        #[doc(alias = "findInitializationErrors")]
        fn find_initialization_errors<'a>() -> Vec<String>;
        /// An empty builder of this type.
        #[doc(alias = "newBuilderForType")]
        fn new_builder_for_type<'a>() -> Box<dyn Builder>;
    }

    /// The member of the oneof that is set, if any.
    #[doc(alias = "getOneofFieldDescriptor")]
    fn get_oneof_field_descriptor<'o>(
        &self,
        oneof: &'o OneofDescriptor,
    ) -> Result<Option<&'o FieldDescriptor>> {
        self.as_message_ref().get_oneof_field_descriptor(oneof)
    }

    /// The paths of the required fields that are not set, as an error lists them.
    #[doc(alias = "getInitializationErrorString")]
    fn get_initialization_error_string(&self) -> String {
        self.as_message_ref().list_missing().1
    }

    /// The error that lists the required fields that are not set.
    #[doc(alias = "newUninitializedMessageException")]
    fn new_uninitialized_message_exception(&self) -> Error {
        self.as_message_ref().uninitialized_error()
    }

    /// The accessors of this type's fields.
    #[doc(alias = "internalGetFieldAccessorTable")]
    fn internal_get_field_accessor_table(&self) -> FieldAccessorTable {
        FieldAccessorTable::new(self.get_descriptor_for_type())
    }

    /// The map field with this number.
    #[doc(alias = "internalGetMapField")]
    fn internal_get_map_field(&self, number: u32) -> Result<MapRef<'_>> {
        self.get_map(accessor_table::map_field(self.get_descriptor_for_type(), number)?)
    }
}

impl<M: MessageOrBuilder + ?Sized> MessageOrBuilderExt for M {}

/// The methods of Java's `Message`. Its `equals`, `hashCode` and `toString` are `==`, `Hash` and
/// `Display`.
#[doc(alias = "equals", alias = "toString")]
pub trait MessageExt: Message {
    forward! {
        /// The number of bytes in the binary format.
        #[doc(alias = "getSerializedSize")]
        fn get_serialized_size<'a>() -> usize;
        /// The message in the binary format.
        #[doc(alias = "toByteArray")]
        fn to_byte_array<'a>() -> Vec<u8>;
        /// The bytes of Java's deterministic serialization.
        fn to_deterministic_bytes<'a>() -> Vec<u8>;
        /// Writes the binary format.
        #[doc(alias = "writeTo")]
        fn write_to<'a>(writer: impl Write) -> Result<()>;
        /// Writes the length as a varint, then the binary format.
        #[doc(alias = "writeDelimitedTo")]
        fn write_delimited_to<'a>(writer: impl Write) -> Result<()>;
        /// Writes the binary format to a coded stream.
        #[doc(alias = "writeTo")]
        fn write_to_coded<'a>(output: &mut CodedOutputStream<'_>) -> Result<()>;
    }

    /// The message in the binary format.
    #[doc(alias = "toByteString")]
    fn to_byte_string(&self) -> bytes::Bytes {
        self.to_byte_array().into()
    }

    /// A hash that equal messages share. It is not Java's number, and may change between releases.
    #[doc(alias = "hashCode")]
    fn hash_code(&self) -> i32 {
        fixed_hash(self.as_message_ref()) as i32
    }

    /// The message as another pool's type of the same name. See [`MessageRef::convert_to`].
    fn convert_to<'r>(
        &self,
        message_type: &Descriptor,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<DynamicMessage> {
        self.as_message_ref().convert_to(message_type, options)
    }
}

impl<M: Message + ?Sized> MessageExt for M {}

impl dyn Message {
    /// Like `to_builder`, but moves the contents instead of copying them.
    pub fn into_builder(mut self: Box<Self>) -> Box<dyn Builder> {
        let prototype = self.get_descriptor_for_type().prototype();
        let moved = prototype.and_then(|it| it.take_to_builder(&mut *self));
        moved.unwrap_or_else(|| self.as_message_ref().to_builder())
    }

    /// The generated message behind this one, if it is an `M`.
    pub fn downcast_ref<M: GeneratedMessage>(&self) -> Option<&M> {
        self.as_message_ref().downcast_ref()
    }

    /// Java's cast: the message as an `M`, or the box back if it is of another Rust type.
    pub fn downcast<M: Message>(self: Box<Self>) -> Result<Box<M>, Box<Self>> {
        if !(&*self as &dyn Any).is::<M>() {
            return Err(self);
        }
        Ok((self as Box<dyn Any>).downcast().unwrap_or_else(|_| unchecked_call()))
    }
}
