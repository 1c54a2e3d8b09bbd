//! A request or a reply on its way through the interceptors.

use std::any::Any;
use std::fmt;

use protomirror::prelude::*;
use protomirror::reflect::{MessageRef, ParseOptions};

use crate::Status;
use crate::codec::Decoder;

/// A request or a reply, to be read by descriptor like any other message, or replaced.
pub struct Payload(Box<dyn Contents>);

trait Contents: MessageOrBuilder + Any {}

impl<M: MessageOrBuilder + Any> Contents for M {}

impl Payload {
    pub(super) fn new(message: impl MessageOrBuilder + 'static) -> Self {
        Self(Box::new(message))
    }

    /// The generated message, if it is an `M`. That of a dynamic call or of a view is not, and
    /// [`from_message`](GeneratedMessage::from_message) copies any of them.
    pub fn downcast_ref<M: GeneratedMessage>(&self) -> Option<&M> {
        self.as_message_ref().downcast_ref()
    }

    /// Puts another message or builder in the place of this one. It may be generated or dynamic, of
    /// any pool. It is an error if its type has another name.
    pub fn replace(&mut self, message: impl MessageOrBuilder + 'static) -> protomirror::Result<()> {
        let own_type = self.get_descriptor_for_type();
        *self = match message.get_descriptor_for_type() == own_type {
            true => Self::new(message),
            // Later interceptors may hold descriptors of the original's pool.
            false => Self::new(message.as_message_ref().convert_to(own_type, ParseOptions::new())?),
        };
        Ok(())
    }

    /// The message as the type that its receiver expects.
    pub(crate) fn into_received<M: 'static>(self, decoder: &Decoder<M>) -> Result<M, Status> {
        if !(&*self.0 as &dyn Any).is::<M>() {
            let mut bytes = Vec::new();
            self.as_message_ref().write_to(&mut bytes)?;
            return Ok(decoder.parse(bytes.into())?);
        }
        Ok(*(self.0 as Box<dyn Any>).downcast().expect("the type has been checked"))
    }
}

impl MessageOrBuilder for Payload {
    fn as_message_ref(&self) -> MessageRef<'_> {
        self.0.as_message_ref()
    }
}

/// The text format, with `[REDACTED]` for each sensitive field.
impl fmt::Display for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_message_ref(), f)
    }
}

impl fmt::Debug for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.as_message_ref(), f)
    }
}

/// A message that is to be sent. It is boxed only if there are interceptors.
pub(crate) enum Outgoing<M> {
    Plain(M),
    Intercepted(Payload),
}

impl<M: MessageOrBuilder> MessageOrBuilder for Outgoing<M> {
    fn as_message_ref(&self) -> MessageRef<'_> {
        match self {
            Self::Plain(message) => message.as_message_ref(),
            Self::Intercepted(payload) => payload.as_message_ref(),
        }
    }
}
