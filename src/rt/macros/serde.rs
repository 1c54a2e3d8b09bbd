//! serde's traits on generated types.

/// Implements `Serialize` and `Deserialize`: for an enum, or for a message, given its registries and
/// the functions that set the options of its printer and its parser.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde {
    (enum $type:ty) => {
        $crate::rt::serde!(
            @ $type,
            $crate::json::serde::serialize_enum,
            $crate::json::serde::deserialize_enum
        );
    };
    ($type:ty, $registries:path, [$($for_printer:expr),*], [$($for_parser:expr),*]) => {
        $crate::rt::serde!(
            @ $type,
            |message, serializer| $registries.serialize(&[$($for_printer),*], message, serializer),
            |deserializer| $registries.deserialize(&[$($for_parser),*], deserializer)
        );
    };
    (@ $type:ty, $serialize:expr, $deserialize:expr) => {
        impl $crate::rt::serde_core::Serialize for $type {
            fn serialize<__S: $crate::rt::serde_core::Serializer>(
                &self,
                serializer: __S,
            ) -> ::core::result::Result<__S::Ok, __S::Error> {
                ($serialize)(self, serializer)
            }
        }

        impl<'de> $crate::rt::serde_core::Deserialize<'de> for $type {
            fn deserialize<__D: $crate::rt::serde_core::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::core::result::Result<Self, __D::Error> {
                ($deserialize)(deserializer)
            }
        }
    };
}

/// Says what is missing.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde {
    ($($ignored:tt)*) => {
        ::core::compile_error!(
            "the generator's `serde` option needs protomirror's feature `serde`"
        );
    };
}
