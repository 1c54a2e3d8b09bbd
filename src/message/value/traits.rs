//! The three traits that name what a tool accepts.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::MessageRef;
use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::message::storage::{Internal, StorageMut};

/// A message or a builder. [`MessageOrBuilderExt`](crate::reflect::MessageOrBuilderExt) has the methods.
#[doc(alias = "MessageLiteOrBuilder")]
pub trait MessageOrBuilder: Send + Sync {
    /// The contents, borrowed.
    fn as_message_ref(&self) -> MessageRef<'_>;
}

/// An owned message, generated or dynamic. [`MessageExt`](crate::reflect::MessageExt) has the methods.
#[doc(alias = "MessageLite")]
pub trait Message: UntypedMessage + Any {}

/// Makes a type a [`Message`]. A generated message is one in this way, and not by a supertrait, so
/// that generic code over it sees only the `to_builder` that keeps its type.
pub trait Owned: MessageOrBuilder + Any {}

impl<M: Owned> Message for M {}

impl<M: Message + ?Sized> Owned for Box<M> {}

impl<M: Message + ?Sized> Owned for Arc<M> {}

/// `toBuilder` for a message whose Rust type is not known.
///
/// A `dyn Message` or an `impl Message` has this method without an import.
pub trait UntypedMessage: MessageOrBuilder {
    /// A builder that starts with this message's contents.
    #[doc(alias = "toBuilder")]
    fn to_builder(&self) -> Box<dyn Builder>;
}

impl<M: MessageOrBuilder + ?Sized> MessageOrBuilder for &M {
    #[inline]
    fn as_message_ref(&self) -> MessageRef<'_> {
        M::as_message_ref(self)
    }
}

impl<M: MessageOrBuilder + ?Sized> MessageOrBuilder for Box<M> {
    #[inline]
    fn as_message_ref(&self) -> MessageRef<'_> {
        M::as_message_ref(self)
    }
}

impl<M: MessageOrBuilder + ?Sized> MessageOrBuilder for Arc<M> {
    #[inline]
    fn as_message_ref(&self) -> MessageRef<'_> {
        M::as_message_ref(self)
    }
}

/// A builder of any message. [`BuilderExt`](crate::reflect::BuilderExt) has the methods. Only this
/// crate and the code that it generates can implement it.
///
/// The unchecked methods of its storage are out of reach:
///
/// ```compile_fail,E0061
/// fn corrupt(builder: &mut dyn protomirror::reflect::Builder) {
///     builder.put_unknown(b"\xff", false);
/// }
/// ```
pub trait Builder: UntypedBuilder + StorageMut {}

/// `build` for a builder whose Rust type is not known.
///
/// A `dyn Builder` or an `impl Builder` has these methods without an import.
pub trait UntypedBuilder: MessageOrBuilder {
    /// The contents as a message. Fails if a required field is not set. The builder stays usable.
    fn build(&self) -> Result<Box<dyn Message>>;

    /// The contents as a message, whether or not the required fields are set.
    fn build_partial(&self) -> Box<dyn Message>;

    /// An empty builder of type `of`, of the kind that this one keeps in `field`.
    #[doc(hidden)]
    fn new_child(&self, _: Internal, field: &FieldDescriptor, of: &Descriptor) -> Box<dyn Builder>;
}

impl<M: Message + ?Sized> PartialEq<M> for dyn Message {
    fn eq(&self, other: &M) -> bool {
        self.as_message_ref() == other.as_message_ref()
    }
}

impl Eq for dyn Message {}

impl Hash for dyn Message {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_message_ref().hash(state);
    }
}

/// Implements `Display` and `Debug` as those of [`MessageRef`].
macro_rules! format_as_message {
    ($($type:ty),*) => {$(
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.as_message_ref(), f)
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&self.as_message_ref(), f)
            }
        }
    )*};
}
pub(crate) use format_as_message;

format_as_message!(dyn MessageOrBuilder + '_, dyn Message, dyn Builder + '_);
