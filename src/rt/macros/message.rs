//! A message's accessor table and traits.

/// The accessor table, inside `impl AccessorTable`: the struct field that holds each rank, in numbered
/// groups of [`BATCH`](crate::rt::BATCH).
#[doc(hidden)]
#[macro_export]
macro_rules! __fields {
    ($($group:literal: [$($rank:literal $name:ident),*])*) => {
        #[inline]
        fn special_part(&self) -> &$crate::SpecialFields {
            &self.special_fields
        }

        fn special_part_mut(&mut self) -> &mut $crate::SpecialFields {
            &mut self.special_fields
        }

        #[inline]
        fn read_group<'a>(
            &'a self,
            group: usize,
            _by_rank: &'a [$crate::descriptor::FieldDescriptor],
            _batch: &mut $crate::rt::Batch<'a>,
        ) {
            match group {
                $($group => {
                    // One check here lets the compiler drop that of each field.
                    $crate::rt::check_ranks(_by_rank, &[$($rank),*]);
                    $($crate::rt::read_field(&self.$name, $rank, _by_rank, _batch);)*
                })*
                _ => {}
            }
        }

        #[inline]
        fn field_value<'a>(
            &'a self,
            field: &'a $crate::descriptor::FieldDescriptor,
        ) -> ::core::option::Option<$crate::reflect::ValueRef<'a>> {
            match $crate::rt::rank(field) {
                $($($rank => $crate::rt::value_in(&self.$name, $rank, field),)*)*
                _ => ::core::option::Option::None,
            }
        }

        #[inline]
        fn field_slot(&mut self, rank: usize) -> &mut dyn $crate::rt::Slot {
            match rank {
                $($($rank => &mut self.$name,)*)*
                _ => $crate::rt::unchecked_call(),
            }
        }

        #[inline]
        fn has_same_fields(&self, _other: &Self, _depth: u32) -> bool {
            $($(if $crate::rt::differs(&self.$name, &_other.$name, $rank, _depth) {
                return false;
            })*)*
            true
        }

        #[inline]
        fn hash_fields(&self, _hasher: &mut $crate::rt::ValueHasher) {
            $($($crate::rt::hash_field(&self.$name, $rank, _hasher);)*)*
        }

        #[inline]
        fn merge_fields(&mut self, _other: &Self, _depth: u32) {
            $($($crate::rt::merge_field(&mut self.$name, &_other.$name, $rank, _depth);)*)*
        }

        #[inline]
        fn set_scalar(
            &mut self,
            field: &$crate::descriptor::FieldDescriptor,
            _value: impl $crate::rt::Scalar,
        ) {
            match $crate::rt::rank(field) {
                $($($rank => $crate::rt::StructField::set_scalar(&mut self.$name, field, _value),)*)*
                _ => $crate::rt::unchecked_call(),
            }
        }
    };
}

/// A message's traits, given its builder, its place in its file, its name and its struct's fields.
#[doc(hidden)]
#[macro_export]
macro_rules! __message {
    ($message:ty, $builder:ty, $file:path, $index:literal, $name:literal, [$($field:ident),*]) => {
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

            fn clone_fields(&self, _depth: u32) -> Self {
                Self {
                    $($field: $crate::rt::clone_field(&self.$field, _depth),)*
                    special_fields: $crate::rt::empty_field(),
                }
            }
        }

        impl $crate::reflect::MessageOrBuilder for $message {
            #[inline]
            fn as_message_ref(&self) -> $crate::reflect::MessageRef<'_> {
                $crate::rt::message_ref(self)
            }
        }

        impl $crate::rt::Owned for $message {}

        impl $crate::rt::OrBuilder<$message> for $message {
            #[inline]
            fn typed(&self) -> &$message {
                self
            }

            #[inline]
            fn into_typed(self) -> $message {
                self
            }
        }

        impl $crate::rt::OrBuilder<$message> for $builder {
            #[inline]
            fn typed(&self) -> &$message {
                self
            }

            #[inline]
            fn into_typed(self) -> $message {
                self.0
            }
        }

        impl<'a> $crate::reflect::IntoValue<'a> for $message {
            #[inline]
            fn into_input(self) -> $crate::rt::Input<'a> {
                $crate::rt::Input::Message(::std::boxed::Box::new(self))
            }
        }

        // rustc gives up on deriving an auto trait through a long chain of types.
        // SAFETY: `clone_fields` above names every field of the struct, and compiles only if each is
        // `Send` and `Sync`.
        unsafe impl ::core::marker::Send for $message {}
        // SAFETY: as above.
        unsafe impl ::core::marker::Sync for $message {}
        impl ::core::marker::Unpin for $message {}

        impl ::core::clone::Clone for $message {
            fn clone(&self) -> Self {
                $crate::rt::clone(self)
            }
        }

        impl ::core::fmt::Debug for $message {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&$crate::rt::message_ref(self), f)
            }
        }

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

            /// A builder that starts with this message, which is moved.
            #[inline]
            pub fn into_builder(self) -> $builder {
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
                $crate::rt::WholeValue::is_same(self, other, 0)
            }
        }

        impl ::core::cmp::Eq for $message {}

        impl ::core::hash::Hash for $message {
            fn hash<H: ::core::hash::Hasher>(&self, state: &mut H) {
                $crate::rt::hash(self, state);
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
