//! What a method allows in one direction: the type of its messages, and one of them or many.

use protomirror::descriptor::{Descriptor, MethodDescriptor};
use protomirror::prelude::*;
use tokio_stream::{Stream, StreamExt};

use crate::{Code, Status};

/// Counts the messages that go one way in a call.
#[derive(Clone, Copy)]
pub(crate) struct Count {
    noun: &'static str,
    is_stream: bool,
    has_message: bool,
}

impl Count {
    pub(crate) fn of_requests(method: &MethodDescriptor) -> Self {
        Self { noun: "request", is_stream: method.is_client_streaming(), has_message: false }
    }

    pub(crate) fn of_replies(method: &MethodDescriptor) -> Self {
        Self { noun: "reply", is_stream: method.is_server_streaming(), has_message: false }
    }

    pub(crate) fn add(&mut self) -> Result<(), Status> {
        match std::mem::replace(&mut self.has_message, true) && !self.is_stream {
            true => Err(self.surplus()),
            false => Ok(()),
        }
    }

    pub(crate) fn end(&self) -> Result<(), Status> {
        if self.has_message || self.is_stream { Ok(()) } else { Err(self.missing()) }
    }

    pub(crate) fn surplus(&self) -> Status {
        Status::internal(format!("expected one {}, found more", self.noun))
    }

    pub(crate) fn missing(&self) -> Status {
        Status::internal(format!("expected one {}, found none", self.noun))
    }
}

/// The messages that are to be sent, with an error where they depart from the method.
///
/// A type of the same name from another pool is the same on the wire, so it passes.
pub(crate) fn checked<M: MessageOrBuilder>(
    messages: impl Stream<Item = Result<M, Status>>,
    message_type: Descriptor,
    mut count: Count,
) -> impl Stream<Item = Result<M, Status>> {
    let with_end = messages.map(Some).chain(tokio_stream::once(None));
    with_end.map_while(move |item| match item {
        None => count.end().err().map(Err),
        Some(Err(status)) if status.code() == Code::Ok => Some(count.end().and(Err(status))),
        Some(message) => Some(message.and_then(|message| {
            let expected = message_type.get_full_name();
            match message.get_descriptor_for_type().get_full_name() {
                found if found == expected => count.add().map(|()| message),
                found => Err(Status::internal(format!(
                    "expected a {} of the type {expected}, found {found}",
                    count.noun
                ))),
            }
        })),
    })
}
