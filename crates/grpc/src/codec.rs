//! Messages to and from tonic's buffers.

use std::marker::PhantomData;

use protomirror::bytes::{Buf, BufMut, Bytes};
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::ParseOptions;
use protomirror::view::Parsed;
use tonic::codec::{BufferSettings, DecodeBuf, EncodeBuf};

use crate::settings::Parsing;

/// Makes an `M` of a type from bytes, into which it may point.
pub(crate) type Parse<M> = fn(&Descriptor, Bytes, ParseOptions<'_>) -> protomirror::Result<M>;

/// A message of generated stubs. `Form` only keeps the two impls apart, and is always inferred.
pub trait Typed<Form>: Message + Sized {
    /// Parses a received message, into which it may point.
    fn parse(bytes: Bytes, options: ParseOptions<'_>) -> protomirror::Result<Self>;
}

impl<M: GeneratedMessage> Typed<()> for M {
    fn parse(bytes: Bytes, options: ParseOptions<'_>) -> protomirror::Result<Self> {
        M::parse_from_with(bytes, options)
    }
}

impl<M: GeneratedMessage> Typed<(M,)> for Parsed<'static, M> {
    fn parse(bytes: Bytes, options: ParseOptions<'_>) -> protomirror::Result<Self> {
        Parsed::parse_from_with(bytes, options)
    }
}

pub(crate) fn generated<M: Typed<Form>, Form>() -> Parse<M> {
    |_, bytes, options| M::parse(bytes, options)
}

pub(crate) fn dynamic() -> Parse<DynamicMessage> {
    |message_type, bytes, options| DynamicMessage::parse_from_with(message_type, bytes, options)
}

/// Each call allocates its buffers anew, and a small message may keep its own alive. So they start
/// at an eighth of tonic's size. The second number is tonic's: how much is sent at a time.
fn buffer_settings() -> BufferSettings {
    BufferSettings::new(1024, 32 * 1024)
}

/// Serves one call, which sends `S` and receives `R`.
pub(crate) struct Codec<S, R>(Option<Decoder<R>>, PhantomData<fn(S)>);

impl<S, R> Codec<S, R> {
    pub(crate) fn new(decoder: Decoder<R>) -> Self {
        Self(Some(decoder), PhantomData)
    }
}

impl<S: MessageOrBuilder + Send + 'static, R: Send + 'static> tonic::codec::Codec for Codec<S, R> {
    type Encode = S;
    type Decode = R;
    type Encoder = Encoder<S>;
    type Decoder = Decoder<R>;

    fn encoder(&mut self) -> Encoder<S> {
        Encoder(PhantomData)
    }

    fn decoder(&mut self) -> Decoder<R> {
        self.0.take().expect("a call receives one stream")
    }
}

pub(crate) struct Encoder<M>(PhantomData<fn(M)>);

impl<M: MessageOrBuilder> tonic::codec::Encoder for Encoder<M> {
    type Item = M;
    type Error = tonic::Status;

    fn buffer_settings(&self) -> BufferSettings {
        buffer_settings()
    }

    fn encode(&mut self, message: M, buffer: &mut EncodeBuf<'_>) -> tonic::Result<()> {
        let written = message.as_message_ref().write_to(buffer.writer());
        written.map_err(|error| tonic::Status::internal(error.to_string()))
    }
}

pub(crate) struct Decoder<M> {
    message_type: Descriptor,
    parse: Parse<M>,
    parsing: Parsing,
}

impl<M> Decoder<M> {
    pub(crate) fn new(message_type: &Descriptor, parse: Parse<M>, parsing: &Parsing) -> Self {
        Self { message_type: message_type.clone(), parse, parsing: parsing.clone() }
    }

    pub(crate) fn parse(&self, bytes: Bytes) -> protomirror::Result<M> {
        (self.parse)(&self.message_type, bytes, self.parsing.options())
    }
}

impl<M> Clone for Decoder<M> {
    fn clone(&self) -> Self {
        Self::new(&self.message_type, self.parse, &self.parsing)
    }
}

impl<M> tonic::codec::Decoder for Decoder<M> {
    type Item = M;
    type Error = tonic::Status;

    fn buffer_settings(&self) -> BufferSettings {
        buffer_settings()
    }

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> tonic::Result<Option<M>> {
        // This splits the received buffer, and copies nothing.
        let bytes = buffer.copy_to_bytes(buffer.remaining());
        match self.parse(bytes) {
            Ok(message) => Ok(Some(message)),
            // gRPC gives this code to a message that does not parse, in either direction.
            Err(error) => Err(tonic::Status::internal(format!(
                "received an invalid {}: {error}",
                self.message_type.get_full_name()
            ))),
        }
    }
}
