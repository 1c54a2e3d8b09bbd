//! What all clients have alike, and all generated servers.

/// The constructors and settings of a client, a struct with the one field `client`.
#[doc(hidden)]
#[macro_export]
macro_rules! __client {
    ($name:ident) => {
        impl $name<$crate::tonic::transport::Channel> {
            /// Connects to a URL such as `http://localhost:50051`, or to an `Endpoint`.
            pub async fn connect<D>(
                destination: D,
            ) -> ::core::result::Result<Self, $crate::tonic::transport::Error>
            where
                D: ::core::convert::TryInto<$crate::tonic::transport::Endpoint>,
                D::Error: ::core::convert::Into<$crate::tonic::codegen::StdError>,
            {
                let endpoint = $crate::tonic::transport::Endpoint::new(destination)?;
                $crate::rt::connect(endpoint).await.map(Self::new)
            }
        }

        impl<T: $crate::Transport> $name<T> {
            /// A client that calls through a channel.
            pub fn new(transport: T) -> Self {
                Self::with_origin(transport, ::core::default::Default::default())
            }

            /// A client that puts `origin` before the path of each method.
            pub fn with_origin(transport: T, origin: $crate::tonic::codegen::http::Uri) -> Self {
                Self { client: $crate::rt::Client::new(transport, origin) }
            }

            /// A client whose requests pass through one of tonic's interceptors.
            pub fn with_interceptor<F>(
                transport: T,
                interceptor: F,
            ) -> $name<$crate::tonic::codegen::InterceptedService<T, F>>
            where
                F: $crate::tonic::service::Interceptor,
                $crate::tonic::codegen::InterceptedService<T, F>: $crate::Transport,
            {
                $name::new($crate::tonic::codegen::InterceptedService::new(transport, interceptor))
            }

            /// Retries the failed calls of these methods by `policy`, in the place of any earlier one.
            #[must_use]
            pub fn retry_policy<'m>(
                mut self,
                methods: impl ::core::iter::IntoIterator<Item = &'m $crate::rt::MethodDescriptor>,
                policy: $crate::RetryPolicy,
            ) -> Self {
                for method in methods {
                    self.client.set_retry_policy(method, ::core::clone::Clone::clone(&policy));
                }
                self
            }

            $crate::rt::settings!(client.settings);
        }
    };
}

/// A generated server, from its trait and the kind, descriptor and handler of each path.
#[doc(hidden)]
#[macro_export]
macro_rules! __server {
    (
        $(#[$docs:meta])*
        $name:ident for $service:path, $descriptor:path;
        $($path:literal => $kind:ident($method:path, $handler:ident),)*
    ) => {
        $(#[$docs])*
        #[derive(Debug)]
        pub struct $name<T> {
            handler: ::std::sync::Arc<T>,
            settings: $crate::rt::Settings,
        }

        impl<T> $name<T> {
            /// A server that answers with `handler`.
            pub fn new(handler: T) -> Self {
                Self::from_arc(::std::sync::Arc::new(handler))
            }

            /// A server that answers with a handler that is shared.
            pub fn from_arc(handler: ::std::sync::Arc<T>) -> Self {
                Self { handler, settings: ::core::default::Default::default() }
            }

            /// A server whose requests pass through one of tonic's interceptors.
            pub fn with_interceptor<F: $crate::tonic::service::Interceptor>(
                handler: T,
                interceptor: F,
            ) -> $crate::tonic::codegen::InterceptedService<Self, F> {
                $crate::tonic::codegen::InterceptedService::new(Self::new(handler), interceptor)
            }

            $crate::rt::settings!(settings);
        }

        impl<T: $service> $name<T> {
            fn answer(handler: ::std::sync::Arc<T>, call: $crate::rt::ServerCall<'_>) -> $crate::rt::Answer {
                match call.path() {
                    $($path => call.$kind($method(), |request| async move {
                        <T as $service>::$handler(&handler, request).await
                    }),)*
                    _ => call.unknown_method(),
                }
            }
        }

        impl<T: $service> ::core::convert::From<$name<T>> for $crate::DynamicServer {
            fn from(server: $name<T>) -> Self {
                let $name { handler, settings } = server;
                Self::answering($descriptor(), settings, move |call| $name::answer(handler.clone(), call))
            }
        }

        impl<T> ::core::clone::Clone for $name<T> {
            fn clone(&self) -> Self {
                Self { handler: self.handler.clone(), settings: self.settings.clone() }
            }
        }

        impl<T> $crate::tonic::server::NamedService for $name<T> {
            const NAME: &'static ::core::primitive::str = SERVICE_NAME;
        }

        impl<T, B> $crate::tonic::codegen::Service<$crate::tonic::codegen::http::Request<B>>
            for $name<T>
        where
            T: $service,
            B: $crate::tonic::codegen::Body<Data = $crate::tonic::codegen::Bytes>,
            B: ::core::marker::Send + 'static,
            B::Error: ::core::convert::Into<$crate::tonic::codegen::StdError>,
        {
            type Response = $crate::tonic::codegen::http::Response<$crate::tonic::body::Body>;
            type Error = ::core::convert::Infallible;
            type Future = $crate::rt::Answer;

            fn poll_ready(
                &mut self,
                _: &mut ::core::task::Context<'_>,
            ) -> ::core::task::Poll<::core::result::Result<(), Self::Error>> {
                ::core::task::Poll::Ready(::core::result::Result::Ok(()))
            }

            fn call(&mut self, request: $crate::tonic::codegen::http::Request<B>) -> Self::Future {
                Self::answer(self.handler.clone(), $crate::rt::ServerCall::new(&self.settings, request))
            }
        }
    };
}
