//! The owner of what views read.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use bytes::Bytes;

use super::{MessageView, Node, Viewable};
use crate::Result;
use crate::message::dynamic::Root;
use crate::message::value::Owned;
use crate::reflect::{GeneratedMessage, MessageOrBuilder, MessageRef, ParseOptions};

/// A message of the type `M`, to be read through its [view](Self::view). `'i` is the lifetime of borrowed
/// input, and else `'static`.
///
/// A clone shares it. Borrowed input is copied once, when the first clone or dynamic message is made of it.
/// A struct converts to it with no copy, so that it can be sent where a parsed message is expected.
#[derive(Clone)]
pub struct Parsed<'i, M> {
    contents: Contents<M>,
    input: PhantomData<&'i [u8]>,
}

#[derive(Clone)]
enum Contents<M> {
    Dynamic(Root),
    Struct(Arc<M>),
}

impl<M: GeneratedMessage> Parsed<'static, M> {
    /// [`MessageView::parse_from_with`], for generic code.
    #[inline]
    pub fn parse_from_with<'r>(
        bytes: impl Into<Bytes>,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<Self> {
        Root::parse(M::get_descriptor(), bytes.into(), options.into()).map(Self::new)
    }
}

impl<'i, M: GeneratedMessage> Parsed<'i, M> {
    #[inline]
    fn new(root: Root) -> Self {
        Self { contents: Contents::Dynamic(root), input: PhantomData }
    }

    /// [`MessageView::parse_borrowed_with`], for generic code.
    #[inline]
    pub fn parse_borrowed_with<'r>(
        bytes: &'i [u8],
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<Self> {
        // SAFETY: the message stays in a `Parsed<'i>`, which only lends it and clones it.
        unsafe { Root::parse_borrowed(M::get_descriptor(), bytes, options.into()) }.map(Self::new)
    }

    /// The view of the message.
    #[inline]
    pub fn view(&self) -> M::View<'_>
    where
        M: Viewable,
    {
        MessageView::from_node(Node::new(self.as_message_ref().source))
    }

    /// The message with no borrow.
    pub fn into_owned(self) -> Parsed<'static, M> {
        Parsed { contents: self.contents.clone(), input: PhantomData }
    }
}

impl<M: GeneratedMessage> From<M> for Parsed<'_, M> {
    fn from(message: M) -> Self {
        Self { contents: Contents::Struct(message.into()), input: PhantomData }
    }
}

impl<M: GeneratedMessage> MessageOrBuilder for Parsed<'_, M> {
    #[inline]
    fn as_message_ref(&self) -> MessageRef<'_> {
        match &self.contents {
            Contents::Dynamic(root) => {
                MessageRef { descriptor: M::get_descriptor(), source: root.source() }
            }
            Contents::Struct(message) => message.as_message_ref(),
        }
    }
}

impl<M: GeneratedMessage> Owned for Parsed<'static, M> {}

impl<M: GeneratedMessage, T: MessageOrBuilder + ?Sized> PartialEq<T> for Parsed<'_, M> {
    fn eq(&self, other: &T) -> bool {
        self.as_message_ref() == other.as_message_ref()
    }
}

impl<M: GeneratedMessage> fmt::Debug for Parsed<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.as_message_ref(), f)
    }
}

impl<M: GeneratedMessage> fmt::Display for Parsed<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_message_ref(), f)
    }
}
