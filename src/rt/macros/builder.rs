//! A message's builder.

/// Declares a message's builder, with all but its typed setters.
#[doc(hidden)]
#[macro_export]
macro_rules! __builder {
    ($(#[$attribute:meta])* $builder:ident, $message:ty) => {
        $(#[$attribute])*
        #[derive(Clone, Default)]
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

            /// Merges in a message of this type, whatever its storage.
            #[doc(alias = "mergeFrom")]
            #[inline]
            pub fn merge_from(
                &mut self,
                other: impl $crate::reflect::MessageOrBuilder,
            ) -> $crate::Result<&mut Self> {
                $crate::rt::merge_from(self, other)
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
                $crate::reflect::GeneratedBuilder::take_message(self)
            }
        }

        impl $crate::reflect::GeneratedBuilder for $builder {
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

        impl ::core::fmt::Debug for $builder {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&$crate::rt::message_ref(&self.0), f)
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
