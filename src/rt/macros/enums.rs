//! Enums and oneofs.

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

        impl ::core::convert::From<$enum> for $crate::reflect::Value {
            #[inline]
            fn from(value: $enum) -> Self {
                Self::from($crate::reflect::ProtocolMessageEnum::get_value_descriptor(value))
            }
        }

        impl $crate::reflect::ExtensionValue for $enum {
            type Ref<'a> = Self;

            fn from_value(value: $crate::reflect::ValueRef<'_>) -> ::core::option::Option<Self> {
                <Self as $crate::protobuf::Enum>::from_i32(value.as_enum()?.get_number())
            }
        }

        $crate::rt::prost!(enum $enum);

        impl ::core::fmt::Display for $enum {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad($crate::reflect::ProtocolMessageEnum::get_value_descriptor(*self).get_name())
            }
        }

        impl ::core::str::FromStr for $enum {
            type Err = $crate::Error;

            #[inline]
            fn from_str(name: &str) -> $crate::Result<Self> {
                $crate::rt::parse_enum(name)
            }
        }
    };
}

/// Makes a oneof's enum a value of each of its members. The types are given without any box.
#[doc(hidden)]
#[macro_export]
macro_rules! __oneof {
    ($oneof:ty; $($rank:literal $variant:ident $type:ty,)*) => {
        impl $crate::rt::WholeValue for $oneof {
            #[inline]
            fn is_same(&self, other: &Self, depth: u32) -> bool {
                #[allow(unreachable_patterns)]
                match (self, other) {
                    $((Self::$variant(ours), Self::$variant(theirs)) => {
                        <$type as $crate::rt::WholeValue>::is_same(ours, theirs, depth)
                    })*
                    _ => false,
                }
            }

            #[inline]
            fn hash_into(&self, hasher: &mut $crate::rt::ValueHasher) {
                #[allow(unreachable_patterns)]
                match self {
                    $(Self::$variant(it) => <$type as $crate::rt::WholeValue>::hash_into(it, hasher),)*
                    _ => $crate::rt::unchecked_call(),
                }
            }

            #[inline]
            fn merge_in(&mut self, other: &Self, depth: u32) {
                #[allow(unreachable_patterns)]
                match (self, other) {
                    $((Self::$variant(ours), Self::$variant(theirs)) => {
                        <$type as $crate::rt::WholeValue>::merge_in(ours, theirs, depth)
                    })*
                    (ours, _) => *ours = ::core::clone::Clone::clone(other),
                }
            }
        }

        impl $crate::rt::Element for $oneof {
            #[inline]
            fn view<'a>(
                &'a self,
                field: &'a $crate::descriptor::FieldDescriptor,
            ) -> $crate::reflect::ValueRef<'a> {
                #[allow(unreachable_patterns)]
                match self {
                    $(Self::$variant(value) => <$type as $crate::rt::Element>::view(value, field),)*
                    _ => $crate::rt::unchecked_call(),
                }
            }

            fn take(
                field: &$crate::descriptor::FieldDescriptor,
                input: $crate::rt::Input<'_>,
            ) -> $crate::Result<Self> {
                match $crate::rt::rank(field) {
                    $($rank => $crate::rt::take_member::<$type, _, _>(field, input, Self::$variant),)*
                    _ => $crate::rt::unchecked_call(),
                }
            }

            fn with_scalar(
                field: &$crate::descriptor::FieldDescriptor,
                value: impl $crate::rt::Scalar,
            ) -> Self {
                match $crate::rt::rank(field) {
                    $($rank => Self::$variant(value.into_element::<$type>(field).into()),)*
                    _ => $crate::rt::unchecked_call(),
                }
            }

            fn empty(field: &$crate::descriptor::FieldDescriptor) -> Self {
                match $crate::rt::rank(field) {
                    $($rank => Self::$variant(::core::default::Default::default()),)*
                    _ => $crate::rt::unchecked_call(),
                }
            }

            fn as_child(&mut self) -> &mut dyn $crate::reflect::Builder {
                #[allow(unreachable_patterns)]
                match self {
                    $(Self::$variant(value) => <$type as $crate::rt::Element>::as_child(value),)*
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
