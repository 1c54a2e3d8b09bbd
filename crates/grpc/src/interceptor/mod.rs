//! Code that runs around every call of a client or a server, and sees its messages.

mod call;
mod chain;
mod logger;
mod payload;

pub use call::Call;
pub(crate) use call::Side;
pub(crate) use chain::{Chain, Direction, Ending, Interception, Interceptors};
pub use logger::CallLogger;
pub(crate) use payload::Outgoing;
pub use payload::Payload;
use tonic::metadata::MetadataMap;

use crate::Status;

/// Sees each step of a call, on a client or a server. Every method does nothing by default.
///
/// The interceptor that was added first is the outermost: it is the first to see the start and each
/// request, and the last to see the headers, each reply and the end. An error or a panic in a method
/// ends the call, and no later interceptor sees that step.
///
/// One value serves all calls. State for one call goes in its [extensions](Call::extensions_mut).
/// Where both sides stream, a request and a reply may be seen at the same time.
#[doc(alias = "ServerInterceptor", alias = "ClientInterceptor")]
#[tonic::async_trait]
#[allow(unused_variables)]
pub trait Interceptor: Send + Sync + 'static {
    /// Runs before anything is sent, or on a server before anything is read.
    #[doc(alias = "interceptCall", alias = "start")]
    async fn on_start(&self, call: &mut Call) -> Result<(), Status> {
        Ok(())
    }

    /// Runs before a client sends a request, or a handler receives it.
    #[doc(alias = "onMessage", alias = "sendMessage")]
    async fn on_request(&self, call: &Call, request: &mut Payload) -> Result<(), Status> {
        Ok(())
    }

    /// Runs before the first reply. A call that fails at once has no headers.
    #[doc(alias = "sendHeaders", alias = "onHeaders")]
    async fn on_headers(&self, call: &Call, headers: &mut MetadataMap) -> Result<(), Status> {
        Ok(())
    }

    /// Runs before a server sends a reply, or a caller receives it.
    #[doc(alias = "onMessage", alias = "sendMessage")]
    async fn on_reply(&self, call: &Call, reply: &mut Payload) -> Result<(), Status> {
        Ok(())
    }

    /// Runs once for each `on_start`, however the call ends. The status may be replaced, and its
    /// metadata are the trailers.
    ///
    /// It runs to its end in a [fork](crate::Context::fork) of the call's context, so it can still
    /// make calls after a cancellation or a deadline.
    #[doc(alias = "close", alias = "onClose", alias = "onCancel", alias = "onComplete")]
    async fn on_end(&self, call: &Call, status: &mut Status) {}
}
