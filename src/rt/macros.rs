//! The items that every generated type has, as macros, so that generated files stay short.
//!
//! They name everything by its full path: a schema may have a message called `Option` or `Result`.

/// The accessor table, inside `impl Shape`: the struct field that holds each rank.
#[doc(hidden)]
#[macro_export]
macro_rules! __fields {
    ($special:ty; $($rank:literal $name:ident,)*) => {
        type Special = $special;

        #[inline]
        fn special_part(&self) -> &$special {
            &self.special_fields
        }

        fn special_part_mut(&mut self) -> &mut $special {
            &mut self.special_fields
        }

        #[inline]
        fn present_ranks(&self, _word: usize) -> u64 {
            #[allow(unused_mut)]
            let mut bits = 0;
            $(bits |= $crate::rt::present_bit(&self.$name, $rank, _word);)*
            bits
        }

        #[inline]
        fn field_value<'a>(
            &'a self,
            field: &'a $crate::descriptor::FieldDescriptor,
        ) -> ::core::option::Option<$crate::reflect::ValueRef<'a>> {
            match $crate::rt::rank(field) {
                $($rank => $crate::rt::value_in(&self.$name, $rank, field),)*
                _ => ::core::option::Option::None,
            }
        }

        #[inline]
        fn field_slot(&mut self, rank: usize) -> &mut dyn $crate::rt::Slot {
            match rank {
                $($rank => &mut self.$name,)*
                _ => $crate::rt::unchecked_call(),
            }
        }
    };
}

/// Makes a oneof's enum a value of each of its members.
#[doc(hidden)]
#[macro_export]
macro_rules! __oneof {
    ($oneof:ty; $($rank:literal $variant:ident,)*) => {
        impl $crate::rt::Element for $oneof {
            #[inline]
            fn view<'a>(
                &'a self,
                field: &'a $crate::descriptor::FieldDescriptor,
            ) -> $crate::reflect::ValueRef<'a> {
                #[allow(unreachable_patterns)]
                match self {
                    $(Self::$variant(value) => $crate::rt::Element::view(value, field),)*
                    _ => $crate::rt::unchecked_call(),
                }
            }

            fn take(
                field: &$crate::descriptor::FieldDescriptor,
                input: $crate::rt::Input<'_>,
            ) -> $crate::Result<Self> {
                match $crate::rt::rank(field) {
                    $($rank => $crate::rt::Element::take(field, input).map(Self::$variant),)*
                    _ => $crate::rt::unchecked_call(),
                }
            }

            fn with_bits(field: &$crate::descriptor::FieldDescriptor, bits: u64) -> Self {
                match $crate::rt::rank(field) {
                    $($rank => Self::$variant($crate::rt::Element::with_bits(field, bits)),)*
                    _ => $crate::rt::unchecked_call(),
                }
            }

            fn empty(field: &$crate::descriptor::FieldDescriptor) -> Self {
                match $crate::rt::rank(field) {
                    $($rank => Self::$variant($crate::rt::Element::empty(field)),)*
                    _ => $crate::rt::unchecked_call(),
                }
            }

            fn as_child(&mut self) -> &mut dyn $crate::reflect::Builder {
                #[allow(unreachable_patterns)]
                match self {
                    $(Self::$variant(value) => $crate::rt::Element::as_child(value),)*
                    _ => $crate::rt::unchecked_call(),
                }
            }

            #[inline]
            fn is_of(&self, rank: usize) -> bool {
                ::core::matches!((self, rank), $((Self::$variant(_), $rank))|*)
            }
        }
    };
}

/// A oneof's message member, which is made the one that is set if it is not.
#[doc(hidden)]
#[macro_export]
macro_rules! __member {
    ($oneof:expr, $($variant:ident)::+) => {{
        if !::core::matches!($oneof, ::core::option::Option::Some($($variant)::+(_))) {
            $oneof = ::core::option::Option::Some($($variant)::+(::core::default::Default::default()));
        }
        match &mut $oneof {
            ::core::option::Option::Some($($variant)::+(message)) => {
                ::core::borrow::BorrowMut::borrow_mut(message)
            }
            _ => $crate::rt::unchecked_call(),
        }
    }};
}

/// Ties an enum to its descriptor.
#[doc(hidden)]
#[macro_export]
macro_rules! __enum {
    ($enum:ty, $file:path, $index:literal) => {
        impl $crate::reflect::ProtocolMessageEnum for $enum {
            #[inline]
            fn get_descriptor() -> &'static $crate::descriptor::EnumDescriptor {
                $file.enumeration($index)
            }
        }

        impl<'a> $crate::reflect::IntoValue<'a> for $enum {
            fn into_input(self) -> $crate::rt::Input<'a> {
                $crate::reflect::IntoValue::into_input($crate::protobuf::EnumOrUnknown::new(self))
            }
        }

        impl $crate::reflect::ExtensionValue for $enum {
            type Ref<'a> = Self;

            fn from_value(value: $crate::reflect::ValueRef<'_>) -> ::core::option::Option<Self> {
                <Self as $crate::protobuf::Enum>::from_i32(value.as_enum()?.get_number())
            }
        }
    };
}

/// Ties a message to its descriptor and its builder.
#[doc(hidden)]
#[macro_export]
macro_rules! __message {
    ($message:ty, $builder:ty, $file:path, $index:literal) => {
        impl $crate::reflect::GeneratedMessage for $message {
            type Builder = $builder;

            #[inline]
            fn get_descriptor() -> &'static $crate::descriptor::Descriptor {
                $file.message($index)
            }

            fn get_default_instance() -> &'static Self {
                static INSTANCE: $crate::rt::Lazy<$message> =
                    $crate::rt::Lazy::new(::core::default::Default::default);
                &INSTANCE
            }
        }

        impl $crate::reflect::MessageOrBuilder for $message {
            #[inline]
            fn as_message_ref(&self) -> $crate::reflect::MessageRef<'_> {
                $crate::rt::message_ref(self)
            }
        }

        impl $crate::reflect::Message for $message {}

        impl $crate::rt::Typed<$message> for $message {
            #[inline]
            fn typed(&self) -> &$message {
                self
            }
        }

        impl $crate::rt::Typed<$message> for $builder {
            #[inline]
            fn typed(&self) -> &$message {
                self
            }
        }

        impl<'a> $crate::reflect::IntoValue<'a> for $message {
            #[inline]
            fn into_input(self) -> $crate::rt::Input<'a> {
                $crate::rt::Input::Message(::std::boxed::Box::new(self))
            }
        }

        impl $crate::rt::Element for $message {
            #[inline]
            fn view<'a>(
                &'a self,
                field: &'a $crate::descriptor::FieldDescriptor,
            ) -> $crate::reflect::ValueRef<'a> {
                $crate::rt::view_message(self, field)
            }

            #[inline]
            fn take(
                _: &$crate::descriptor::FieldDescriptor,
                input: $crate::rt::Input<'_>,
            ) -> $crate::Result<Self> {
                $crate::rt::take_message(input)
            }

            #[inline]
            fn empty(_: &$crate::descriptor::FieldDescriptor) -> Self {
                ::core::default::Default::default()
            }

            #[inline]
            fn as_child(&mut self) -> &mut dyn $crate::reflect::Builder {
                $crate::rt::builder_of(self)
            }
        }
    };
}

/// What a message has besides, if it is not one of those that rust-protobuf ships.
#[doc(hidden)]
#[macro_export]
macro_rules! __own_message {
    ($message:ty, $builder:ty, $name:literal) => {
        impl $message {
            /// An empty builder.
            #[doc(alias = "newBuilder")]
            #[inline]
            pub fn new_builder() -> $builder {
                ::core::default::Default::default()
            }

            /// A builder that starts with a copy of this message.
            #[doc(alias = "toBuilder")]
            #[inline]
            pub fn to_builder(&self) -> $builder {
                ::core::convert::From::from(self)
            }

            /// The message with no field set.
            #[doc(alias = "getDefaultInstance")]
            #[inline]
            pub fn get_default_instance() -> &'static Self {
                $crate::reflect::GeneratedMessage::get_default_instance()
            }

            /// The message's type.
            #[doc(alias = "getDescriptor")]
            #[inline]
            pub fn get_descriptor() -> &'static $crate::descriptor::Descriptor {
                <Self as $crate::reflect::GeneratedMessage>::get_descriptor()
            }
        }

        impl ::core::cmp::PartialEq for $message {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                $crate::rt::message_ref(self) == $crate::rt::message_ref(other)
            }
        }

        impl ::core::cmp::Eq for $message {}

        impl ::core::hash::Hash for $message {
            fn hash<H: ::core::hash::Hasher>(&self, state: &mut H) {
                ::core::hash::Hash::hash(&$crate::rt::message_ref(self), state);
            }
        }

        impl ::core::fmt::Display for $message {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&$crate::rt::message_ref(self), f)
            }
        }

        impl $crate::protobuf::Message for $message {
            const NAME: &'static str = $name;

            #[inline]
            fn is_initialized(&self) -> bool {
                $crate::rt::message_ref(self).is_initialized()
            }

            #[inline]
            fn merge_from(
                &mut self,
                input: &mut $crate::protobuf::CodedInputStream<'_>,
            ) -> $crate::protobuf::Result<()> {
                $crate::rt::stock_merge($crate::rt::builder_of(self), input)
            }

            #[inline]
            fn merge_from_bytes(&mut self, bytes: &[u8]) -> $crate::protobuf::Result<()> {
                $crate::rt::stock_merge_bytes($crate::rt::builder_of(self), bytes)
            }

            #[inline]
            fn parse_from_bytes(bytes: &[u8]) -> $crate::protobuf::Result<Self> {
                $crate::reflect::GeneratedMessage::parse_from(bytes)
                    .map_err($crate::rt::to_stock_error)
            }

            #[inline]
            fn compute_size(&self) -> u64 {
                $crate::rt::message_ref(self).get_serialized_size() as u64
            }

            #[inline]
            fn cached_size(&self) -> u32 {
                $crate::rt::message_ref(self).get_serialized_size() as u32
            }

            #[inline]
            fn write_to_with_cached_sizes(
                &self,
                output: &mut $crate::protobuf::CodedOutputStream<'_>,
            ) -> $crate::protobuf::Result<()> {
                $crate::rt::stock_write($crate::rt::message_ref(self), output)
            }

            #[inline]
            fn write_to_bytes(&self) -> $crate::protobuf::Result<::std::vec::Vec<u8>> {
                $crate::rt::stock_write_to_bytes($crate::rt::message_ref(self))
            }

            #[inline]
            fn special_fields(&self) -> &$crate::protobuf::SpecialFields {
                &self.special_fields
            }

            #[inline]
            fn mut_special_fields(&mut self) -> &mut $crate::protobuf::SpecialFields {
                &mut self.special_fields
            }

            #[inline]
            fn new() -> Self {
                ::core::default::Default::default()
            }

            #[inline]
            fn default_instance() -> &'static Self {
                Self::get_default_instance()
            }
        }
    };
}

/// Declares a message's builder, with all but its typed setters.
#[doc(hidden)]
#[macro_export]
macro_rules! __builder {
    ($(#[$attribute:meta])* $builder:ident, $message:ty) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, Default)]
        #[repr(transparent)]
        pub struct $builder($message);

        impl $builder {
            /// The type of the message.
            #[doc(alias = "getDescriptor")]
            #[inline]
            pub fn get_descriptor() -> &'static $crate::descriptor::Descriptor {
                <$message as $crate::reflect::GeneratedMessage>::get_descriptor()
            }

            /// The message with no field set.
            #[doc(alias = "getDefaultInstanceForType")]
            #[inline]
            pub fn get_default_instance_for_type(&self) -> &'static $message {
                $crate::reflect::GeneratedMessage::get_default_instance()
            }

            /// A copy of the contents as a message. Fails if a required field is not set.
            #[inline]
            pub fn build(&self) -> $crate::Result<$message> {
                $crate::rt::initialized(&self.0).cloned()
            }

            /// A copy of the contents as a message, whether or not the required fields are set.
            #[doc(alias = "buildPartial")]
            #[inline]
            pub fn build_partial(&self) -> $message {
                ::core::clone::Clone::clone(&self.0)
            }

            /// Like [`build`](Self::build), but moves the contents.
            #[inline]
            pub fn into_message(self) -> $crate::Result<$message> {
                $crate::rt::initialized(self.0)
            }

            /// Like [`build_partial`](Self::build_partial), but moves the contents.
            #[inline]
            pub fn into_partial_message(self) -> $message {
                self.0
            }

            /// Like [`build`](Self::build), but moves the contents and leaves the builder empty, so
            /// it can end a chain of setters. If it fails, the contents stay.
            #[inline]
            pub fn take_message(&mut self) -> $crate::Result<$message> {
                $crate::rt::initialized(&self.0)?;
                ::core::result::Result::Ok(::core::mem::take(&mut self.0))
            }
        }

        impl $crate::rt::Wrapper for $builder {
            type Message = $message;

            #[inline]
            fn wrap_mut(message: &mut $message) -> &mut Self {
                // SAFETY: the builder is declared above as a transparent wrapper of the message. The
                // cast is what lets a child builder be a plain borrow, with no copy and no guard.
                unsafe { &mut *::core::ptr::from_mut(message).cast() }
            }

            #[inline]
            fn message_mut(&mut self) -> &mut $message {
                &mut self.0
            }
        }

        impl $crate::reflect::MessageOrBuilder for $builder {
            #[inline]
            fn as_message_ref(&self) -> $crate::reflect::MessageRef<'_> {
                $crate::rt::message_ref(&self.0)
            }
        }

        impl ::core::ops::Deref for $builder {
            type Target = $message;

            #[inline]
            fn deref(&self) -> &$message {
                &self.0
            }
        }

        impl ::core::fmt::Display for $builder {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&$crate::rt::message_ref(&self.0), f)
            }
        }

        impl ::core::convert::From<$message> for $builder {
            #[inline]
            fn from(message: $message) -> Self {
                Self(message)
            }
        }

        impl ::core::convert::From<&$message> for $builder {
            #[inline]
            fn from(message: &$message) -> Self {
                Self(::core::clone::Clone::clone(message))
            }
        }
    };
}

/// Declares the enum that says which member of a oneof is set.
#[doc(hidden)]
#[macro_export]
macro_rules! __case {
    ($(#[$attribute:meta])* $case:ident; $($variant:ident = $number:literal,)*) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $case {
            $($variant = $number,)*
        }

        impl $case {
            /// The case of the member with this number, or with 0 that of none.
            #[doc(alias = "forNumber")]
            #[inline]
            pub fn for_number(number: u32) -> ::core::option::Option<Self> {
                match number {
                    $($number => ::core::option::Option::Some(Self::$variant),)*
                    _ => ::core::option::Option::None,
                }
            }

            /// The member's field number, or 0 if none is set.
            #[doc(alias = "getNumber")]
            #[inline]
            pub fn get_number(self) -> u32 {
                self as u32
            }
        }
    };
}

/// The contents of a file's module, from its encoded descriptor, imports, messages and enums.
#[doc(hidden)]
#[macro_export]
macro_rules! __file {
    ($encoded:literal, $imports:tt, [$($message:ty),*], [$($enum:ty),*]) => {
        $crate::rt::file!(@ $encoded, $imports, [$($message),*], $crate::rt::StockFile::Generated(|| (
            ::std::vec![$(<$message>::generated_message_descriptor_data()),*],
            ::std::vec![$(<$enum>::generated_enum_descriptor_data()),*],
        )));
    };
    ($encoded:literal, $imports:tt, $messages:tt, shipped $descriptor:path) => {
        $crate::rt::file!(@ $encoded, $imports, $messages, $crate::rt::StockFile::Shipped($descriptor));
    };
    (@ $encoded:literal, [$($import:path),*], [$($message:ty),*], $stock:expr) => {
        #[doc(hidden)]
        pub static FILE: $crate::rt::GeneratedFile = $crate::rt::GeneratedFile::new(
            $encoded,
            &[$(&$import),*],
            || ::std::vec![$(<$message as $crate::reflect::GeneratedMessage>::get_default_instance()),*],
            $stock,
        );

        /// The file's descriptor.
        #[doc(alias = "getDescriptor")]
        pub fn get_descriptor() -> &'static $crate::descriptor::FileDescriptor {
            FILE.descriptor()
        }

        /// Adds every extension that the file declares.
        #[doc(alias = "registerAllExtensions")]
        pub fn register_all_extensions(registry: &mut $crate::reflect::ExtensionRegistry) {
            registry.add_file(FILE.descriptor());
        }

        /// The file's descriptor for rust-protobuf's reflection.
        pub fn file_descriptor() -> &'static $crate::protobuf::reflect::FileDescriptor {
            FILE.stock_descriptor()
        }
    };
}

/// Includes the code that `protomirror-build` generated in this crate's build script.
#[macro_export]
macro_rules! include_protos {
    () => {
        ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/protomirror/mod.rs"));
    };
}
