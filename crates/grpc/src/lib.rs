//! gRPC for protomirror's messages, on [`tonic`].
//!
//! - `Generator::grpc` in `protomirror-build` emits a client and a server trait for each service.
//! - [`DynamicClient`] calls any method, and [`DynamicServer`] serves any service.
//! - An [`Interceptor`] sees every step of their calls, and a [`Context`] carries a deadline from a
//!   handler to the calls that it makes.
//! - [`Services`] gathers a server's services, with [`health`] checks and [`reflection`].
//!
//! The manual has two pages on them: `grpc` and `interceptors` in `protomirror::manual`.
#![forbid(unsafe_code)]

// The generated stubs of the health checks name this crate.
extern crate self as protomirror_grpc;

mod client;
mod codec;
mod context;
mod expected;
pub mod health;
mod incoming;
mod interceptor;
mod interruption;
mod limit;
pub mod reflection;
#[doc(hidden)]
pub mod rt;
mod server;
mod services;
mod settings;
mod status;
mod streaming;
mod timeout;

pub use client::{DynamicClient, RetryPolicy, Transport};
pub use context::Context;
pub use interceptor::{Call, CallLogger, Interceptor, Payload};
pub use server::DynamicServer;
pub use services::{Services, in_process};
pub use status::Status;
pub use streaming::{BoxStream, Streaming};
pub use tonic::metadata::MetadataMap;
pub use tonic::{Code, Request, Response, async_trait};
pub use {tokio_stream, tonic};

/// `google.rpc.Status`, its `Code`, and the standard details that it may hold.
pub mod rpc {
    pub use crate::generated::google::rpc::*;
}

mod generated {
    protomirror::include_protos!();
}

/// Runs the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/grpc.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/interceptors.md")]
struct InterceptorsManual;
