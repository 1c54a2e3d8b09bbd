//! Ends a call at its deadline, or when its context is cancelled.
//!
//! tonic's own timeout stops at the reply's headers, so it would let a stream run on for ever.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{self, Poll};

use tokio::time::{Instant, Sleep, sleep_until};
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};

use crate::{Code, Status};

/// Wakes a task when its call must end.
pub(crate) struct Limit {
    deadline: Option<Pin<Box<Sleep>>>,
    cancellation: Option<Pin<Box<WaitForCancellationFutureOwned>>>,
}

impl Limit {
    pub(crate) fn new(deadline: Option<Instant>, cancellation: Option<CancellationToken>) -> Self {
        Self {
            deadline: deadline.map(|it| Box::pin(sleep_until(it))),
            cancellation: cancellation.map(|it| Box::pin(it.cancelled_owned())),
        }
    }

    /// The status with which the call must end, once it must.
    pub(crate) fn poll_reached(&mut self, task: &mut task::Context<'_>) -> Poll<Status> {
        if self.deadline.as_mut().is_some_and(|it| it.as_mut().poll(task).is_ready()) {
            return Poll::Ready(Status::past_deadline());
        }
        if !self.cancellation.as_mut().is_some_and(|it| it.as_mut().poll(task).is_ready()) {
            return Poll::Pending;
        }
        Poll::Ready(self.explain(Status::context_cancelled()))
    }

    /// The status, unless it is a cancellation after the deadline. A peer or a handler's context
    /// cancels at the deadline too, and that may be seen before this timer fires.
    pub(crate) fn explain(&self, status: Status) -> Status {
        let has_passed = |timer: &Sleep| timer.deadline() <= Instant::now();
        match status.code() == Code::Cancelled && self.deadline.as_deref().is_some_and(has_passed) {
            true => Status::past_deadline(),
            false => status,
        }
    }

    /// Runs `work` until it ends or the limit is reached.
    pub(crate) async fn run<T>(
        &mut self,
        work: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        let mut work = pin!(work);
        poll_fn(|task| match self.poll_reached(task) {
            Poll::Ready(status) => Poll::Ready(Err(status)),
            Poll::Pending => work.as_mut().poll(task).map_err(|it| self.explain(it)),
        })
        .await
    }
}
