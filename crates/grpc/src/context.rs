//! The deadline, the cancellation and the values that a handler hands on to the calls that it makes.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tonic::Extensions;

use crate::Status;
use crate::limit::Limit;

tokio::task_local! {
    static CURRENT: Context;
}

/// The deadline, the cancellation and the values of the call that is being served, as in Java.
///
/// A server sets it around a handler and its stream of replies, and cancels it when the call ends.
/// A call that is made inside it gets no more than the time that is left, and is cancelled with it.
/// The default is Java's `Context.ROOT`, which has no deadline and is never cancelled.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub(crate) deadline: Option<Instant>,
    pub(crate) cancellation: Option<CancellationToken>,
    pub(crate) values: Option<Arc<Extensions>>,
}

impl Context {
    /// The context of the running code. Outside a handler and any [`scope`](Self::scope), and so
    /// in a new task, it is the default.
    pub fn current() -> Self {
        CURRENT.try_with(Self::clone).unwrap_or_default()
    }

    /// Makes this the current context of `work`, such as a task that is about to be spawned.
    #[doc(alias = "wrap", alias = "run", alias = "attach")]
    pub fn scope<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        CURRENT.scope(self, work)
    }

    /// A context with the same values, but with no deadline and no cancellation. It is for work
    /// that must outlive the call.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self { values: self.values.clone(), ..Self::default() }
    }

    /// A context that ends after `timeout`, or with this one if that is sooner.
    #[doc(alias = "withDeadlineAfter")]
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.shorten(timeout);
        self
    }

    /// A context that also has `value`, in the place of any other of its type.
    #[doc(alias = "withValue")]
    #[must_use]
    pub fn with_value<T: Clone + Send + Sync + 'static>(mut self, value: T) -> Self {
        Arc::make_mut(self.values.get_or_insert_default()).insert(value);
        self
    }

    /// The value of this type, from [`with_value`](Self::with_value) or from the
    /// [extensions](crate::Call::extensions_mut) that a server's interceptor gave the call.
    pub fn get<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.values.as_ref()?.get()
    }

    /// The time until the deadline, if there is one. Once it has passed, that is zero.
    #[doc(alias = "getDeadline", alias = "timeRemaining")]
    pub fn time_remaining(&self) -> Option<Duration> {
        self.deadline.map(|it| it.saturating_duration_since(Instant::now()))
    }

    /// Whether the call has ended, in any way, or its deadline has passed.
    #[doc(alias = "isCancelled")]
    pub fn is_cancelled(&self) -> bool {
        self.check().is_err()
    }

    /// Waits until [`is_cancelled`](Self::is_cancelled), and gives `DEADLINE_EXCEEDED` or
    /// `CANCELLED`.
    #[doc(alias = "addListener", alias = "statusFromCancelled")]
    pub async fn cancelled(&self) -> Status {
        let mut limit = self.limit();
        std::future::poll_fn(|task| limit.poll_reached(task)).await
    }

    pub(crate) fn limit(&self) -> Limit {
        Limit::new(self.deadline, self.cancellation.clone())
    }

    pub(crate) fn check(&self) -> Result<(), Status> {
        if self.time_remaining() == Some(Duration::ZERO) {
            Err(Status::past_deadline())
        } else if self.cancellation.as_ref().is_some_and(CancellationToken::is_cancelled) {
            Err(Status::context_cancelled())
        } else {
            Ok(())
        }
    }

    pub(crate) fn shorten(&mut self, timeout: Duration) {
        self.deadline = Instant::now().checked_add(timeout).into_iter().chain(self.deadline).min();
    }

    /// [`scope`](Self::scope) for one poll.
    pub(crate) fn enter<T>(&self, poll: impl FnOnce() -> T) -> T {
        CURRENT.sync_scope(self.clone(), poll)
    }
}
