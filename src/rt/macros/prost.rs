//! prost's traits on generated types.

/// Lets a message, given its package and its name, or an enum stand in prost's structs and codecs.
#[cfg(feature = "prost")]
#[doc(hidden)]
#[macro_export]
macro_rules! __prost {
    // prost's derive stores an enum as its number, and writes these conversions.
    (enum $enum:ty) => {
        impl ::core::convert::From<$enum> for ::core::primitive::i32 {
            fn from(value: $enum) -> Self {
                $crate::protobuf::Enum::value(&value)
            }
        }

        impl ::core::convert::TryFrom<::core::primitive::i32> for $enum {
            type Error = $crate::rt::prost_api::UnknownEnumValue;

            fn try_from(
                number: ::core::primitive::i32,
            ) -> ::core::result::Result<Self, $crate::rt::prost_api::UnknownEnumValue> {
                <Self as $crate::protobuf::Enum>::from_i32(number)
                    .ok_or($crate::rt::prost_api::UnknownEnumValue(number))
            }
        }
    };
    ($message:ty, $package:literal, $name:literal) => {
        impl $crate::rt::prost_api::Message for $message {
            fn encode_raw(&self, output: &mut impl $crate::bytes::BufMut) {
                output.put_slice(&$crate::rt::message_ref(self).to_byte_array());
            }

            fn encode_to_vec(&self) -> ::std::vec::Vec<::core::primitive::u8> {
                $crate::rt::message_ref(self).to_byte_array()
            }

            fn encoded_len(&self) -> ::core::primitive::usize {
                $crate::rt::message_ref(self).get_serialized_size()
            }

            fn merge(&mut self, input: impl $crate::bytes::Buf) -> $crate::rt::prost_api::Merged {
                $crate::rt::prost_api::merge(self, input)
            }

            fn merge_field(
                &mut self,
                number: ::core::primitive::u32,
                wire_type: $crate::rt::prost_api::WireType,
                input: &mut impl $crate::bytes::Buf,
                _: $crate::rt::prost_api::DecodeContext,
            ) -> $crate::rt::prost_api::Merged {
                $crate::rt::prost_api::merge_field(self, number, wire_type, input)
            }

            fn clear(&mut self) {
                *self = ::core::default::Default::default();
            }
        }

        impl $crate::rt::prost_api::Name for $message {
            const NAME: &'static ::core::primitive::str = $name;
            const PACKAGE: &'static ::core::primitive::str = $package;

            fn full_name() -> ::std::string::String {
                let own_type = <Self as $crate::reflect::GeneratedMessage>::get_descriptor();
                ::core::convert::Into::into(own_type.get_full_name())
            }

            fn type_url() -> ::std::string::String {
                ::std::format!(
                    "type.googleapis.com/{}",
                    <Self as $crate::rt::prost_api::Name>::full_name()
                )
            }
        }
    };
}

#[cfg(not(feature = "prost"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __prost {
    ($($any:tt)*) => {};
}
