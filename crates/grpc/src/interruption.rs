//! Why a stream of requests was cut short.
//!
//! tonic loses this on both sides. A server sees a cancelled stream end as a whole one does, and a
//! client whose request cannot be sent sees only that the call was reset.

use std::sync::{Arc, OnceLock};

use http_body_util::BodyExt;
use tonic::CancellationHandle;
use tonic::body::Body;

use crate::Status;

#[derive(Clone, Default)]
pub(crate) struct Interruption(Arc<OnceLock<Status>>);

impl Interruption {
    /// Only the first cause counts.
    pub(crate) fn record(&self, cause: Status) {
        _ = self.0.set(cause);
    }

    pub(crate) fn cause(&self) -> Option<Status> {
        self.0.get().cloned()
    }

    /// The same body, whose failure is recorded here.
    pub(crate) fn watch(&self, body: Body) -> Body {
        let this = self.clone();
        Body::new(body.map_err(move |cause| {
            this.record(cause.clone().into());
            cause
        }))
    }
}

/// Cancels a client's call. tonic sends on in a task of its own, so dropping the replies would not.
#[derive(Default)]
pub(crate) struct CancelOnDrop(Option<CancellationHandle>);

impl CancelOnDrop {
    pub(crate) fn new(handle: CancellationHandle) -> Self {
        Self(Some(handle))
    }

    pub(crate) fn cancel(&mut self) {
        if let Some(handle) = self.0.take() {
            handle.cancel();
        }
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.cancel();
    }
}
