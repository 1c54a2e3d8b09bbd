//! What an interceptor knows of a call.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use protomirror::descriptor::MethodDescriptor;
use tokio::time::Instant;
use tonic::Extensions;
use tonic::metadata::MetadataMap;

use crate::{Context, Request};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Client,
    Server,
}

/// One call, as an [`Interceptor`](super::Interceptor) sees it. Only `on_start` can change it.
#[doc(alias = "ServerCall", alias = "ClientCall")]
pub struct Call {
    side: Side,
    method: MethodDescriptor,
    metadata: MetadataMap,
    extensions: Arc<Extensions>,
    context: Context,
    remote_addr: Option<SocketAddr>,
    start: Instant,
}

impl Call {
    pub(crate) fn new(
        side: Side,
        method: &MethodDescriptor,
        head: Request<()>,
        context: Context,
    ) -> Self {
        // A proxy's outgoing request still has the address from which it came in.
        let remote_addr = head.remote_addr().filter(|_| side == Side::Server);
        let (metadata, extensions, ()) = head.into_parts();
        let (method, extensions) = (method.clone(), Arc::new(extensions));
        Self { side, method, metadata, extensions, context, remote_addr, start: Instant::now() }
    }

    /// The method, with its options and its service.
    #[doc(alias = "getMethodDescriptor")]
    pub fn method(&self) -> &MethodDescriptor {
        &self.method
    }

    /// Whether the interceptor runs in a server, and not in a client.
    pub fn is_server(&self) -> bool {
        self.side == Side::Server
    }

    /// The request's headers.
    pub fn metadata(&self) -> &MetadataMap {
        &self.metadata
    }

    /// The request's headers, which a client will send, or a handler receive.
    pub fn metadata_mut(&mut self) -> &mut MetadataMap {
        &mut self.metadata
    }

    /// The call's values, one of each type. They start as the request's extensions.
    #[doc(alias = "getAttributes", alias = "CallOptions")]
    pub fn extensions(&self) -> &Extensions {
        &self.extensions
    }

    /// The place for a call's own state. A handler finds a clone of each value in its request's
    /// extensions, and any code below it finds the value by [`Context::get`].
    pub fn extensions_mut(&mut self) -> &mut Extensions {
        Arc::make_mut(&mut self.extensions)
    }

    /// The call's context, which has its deadline.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Ends the call after `timeout`, unless its deadline is sooner.
    #[doc(alias = "withDeadlineAfter")]
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.context.shorten(timeout);
    }

    /// The client's address, on a server that it reached by TCP.
    pub fn remote_addr(&self) -> Option<SocketAddr> {
        self.remote_addr
    }

    /// The time since the call began.
    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    /// On a server, makes the extensions the values of the context.
    pub(super) fn share_extensions(&mut self) {
        if self.is_server() {
            self.context.values = Some(self.extensions.clone());
        }
    }
}

/// It leaves out the metadata and the extensions, which may hold secrets.
impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("method", &self.method.get_full_name()).finish_non_exhaustive()
    }
}
