//! What can be set on every client and server.

use std::sync::Arc;

use protomirror::reflect::{ExtensionRegistry, ParseOptions};
use tonic::codec::CompressionEncoding;

use crate::interceptor::{Interceptor, Interceptors};

/// The macro `settings!` writes these fields.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub accepted: Vec<CompressionEncoding>,
    pub sent: Vec<CompressionEncoding>,
    pub max_decoding_size: Option<usize>,
    pub max_encoding_size: Option<usize>,
    pub parsing: Parsing,
    pub(crate) interceptors: Interceptors,
}

impl Settings {
    pub fn intercept(&mut self, interceptor: impl Interceptor) {
        self.interceptors.push(interceptor);
    }
}

#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Parsing {
    pub options: ParseOptions<'static>,
    pub extensions: Option<Arc<ExtensionRegistry>>,
}

impl Parsing {
    pub(crate) fn options(&self) -> ParseOptions<'_> {
        self.extensions.as_deref().map_or(self.options, |it| self.options.registry(it))
    }
}

/// tonic's client and server have these methods alike, but no trait for them.
macro_rules! configured {
    ($grpc:expr, $settings:expr) => {{
        let (mut grpc, settings) = ($grpc, $settings);
        grpc = settings.accepted.iter().fold(grpc, |grpc, &it| grpc.accept_compressed(it));
        grpc = settings.sent.iter().fold(grpc, |grpc, &it| grpc.send_compressed(it));
        if let Some(limit) = settings.max_decoding_size {
            grpc = grpc.max_decoding_message_size(limit);
        }
        if let Some(limit) = settings.max_encoding_size {
            grpc = grpc.max_encoding_message_size(limit);
        }
        grpc
    }};
}
pub(crate) use configured;

/// The setters of a client or a server whose `Settings` are in these fields.
#[doc(hidden)]
#[macro_export]
macro_rules! __settings {
    ($($field:ident).+) => {
        /// Adds an interceptor, inside those that were added before it.
        #[must_use]
        pub fn intercept(mut self, interceptor: impl $crate::Interceptor) -> Self {
            self.$($field).+.intercept(interceptor);
            self
        }

        /// Takes messages that are compressed with this encoding.
        #[must_use]
        pub fn accept_compressed(mut self, encoding: $crate::tonic::codec::CompressionEncoding) -> Self {
            self.$($field).+.accepted.push(encoding);
            self
        }

        /// Compresses the messages that are sent. A server does so if the client accepts it.
        #[must_use]
        pub fn send_compressed(mut self, encoding: $crate::tonic::codec::CompressionEncoding) -> Self {
            self.$($field).+.sent.push(encoding);
            self
        }

        /// The most bytes that a received message may have: 4 MiB by default.
        #[must_use]
        pub fn max_decoding_message_size(mut self, limit: ::core::primitive::usize) -> Self {
            self.$($field).+.max_decoding_size = ::core::option::Option::Some(limit);
            self
        }

        /// The most bytes that a sent message may have.
        #[must_use]
        pub fn max_encoding_message_size(mut self, limit: ::core::primitive::usize) -> Self {
            self.$($field).+.max_encoding_size = ::core::option::Option::Some(limit);
            self
        }

        /// Reads these extensions in received messages. Any other stays an unknown field.
        #[must_use]
        pub fn extension_registry(
            mut self,
            extensions: impl ::core::convert::Into<::std::sync::Arc<$crate::rt::ExtensionRegistry>>,
        ) -> Self {
            self.$($field).+.parsing.extensions = ::core::option::Option::Some(extensions.into());
            self
        }

        /// How received messages are parsed: their depth, their memory, their required fields.
        #[must_use]
        pub fn parse_options(mut self, options: $crate::rt::ParseOptions<'static>) -> Self {
            self.$($field).+.parsing.options = options;
            self
        }
    };
}
