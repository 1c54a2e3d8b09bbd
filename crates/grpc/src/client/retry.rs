//! gRPC's retry policy, as its proposal A6 defines it.

use std::time::Duration;

use tonic::{Code, Status};

/// gRPC takes any larger number of attempts for this one.
const MAX_ATTEMPTS: u32 = 5;

/// When and how often a client sends a call again: `retryPolicy` in gRPC's service config.
///
/// A call is retried only until the server sends headers, and only within its deadline. Interceptors
/// see all the attempts as one call.
#[derive(Clone, Debug)]
pub struct RetryPolicy {
    codes: Vec<Code>,
    max_attempts: u32,
    initial_backoff: Duration,
    max_backoff: Duration,
    backoff_multiplier: f64,
}

impl RetryPolicy {
    /// A policy for the calls that fail with one of these codes.
    #[doc(alias = "retryableStatusCodes")]
    pub fn new(codes: impl IntoIterator<Item = Code>) -> Self {
        Self {
            codes: codes.into_iter().collect(),
            max_attempts: 3,
            initial_backoff: Duration::from_millis(100),
            max_backoff: Duration::from_secs(1),
            backoff_multiplier: 2.0,
        }
    }

    /// The number of attempts, with the first: 3 by default, and never more than 5.
    #[must_use]
    pub fn max_attempts(self, attempts: u32) -> Self {
        Self { max_attempts: attempts.min(MAX_ATTEMPTS), ..self }
    }

    /// The wait before the first retry: 100 ms by default. Each wait varies by a fifth at random.
    #[must_use]
    pub fn initial_backoff(self, initial_backoff: Duration) -> Self {
        Self { initial_backoff, ..self }
    }

    /// The longest wait: 1 second by default.
    #[must_use]
    pub fn max_backoff(self, max_backoff: Duration) -> Self {
        Self { max_backoff, ..self }
    }

    /// The factor from one wait to the next: 2 by default.
    ///
    /// # Panics
    ///
    /// If it is not above zero.
    #[must_use]
    pub fn backoff_multiplier(self, backoff_multiplier: f64) -> Self {
        assert!(backoff_multiplier > 0.0, "a backoff multiplier must be above zero");
        Self { backoff_multiplier, ..self }
    }
}

/// The attempts of one call.
pub(super) struct Attempts<'p> {
    policy: &'p RetryPolicy,
    pub(super) failed: u32,
    /// The retries since the start, or since the server last chose the wait.
    backoffs: i32,
}

impl<'p> Attempts<'p> {
    pub(super) fn new(policy: &'p RetryPolicy) -> Self {
        Self { policy, failed: 0, backoffs: 0 }
    }

    /// Counts a failure, and gives the wait before the next attempt, if there is to be one.
    pub(super) fn wait_after(&mut self, failure: &Status) -> Option<Duration> {
        let policy = self.policy;
        self.failed += 1;
        if self.failed >= policy.max_attempts || !policy.codes.contains(&failure.code()) {
            return None;
        }
        if let Some(pushback) = failure.metadata().get("grpc-retry-pushback-ms") {
            // A value that is negative or no number asks for no retry.
            self.backoffs = 0;
            return pushback.to_str().ok()?.parse().ok().map(Duration::from_millis);
        }
        let growth = policy.backoff_multiplier.powi(self.backoffs);
        let seconds =
            (policy.initial_backoff.as_secs_f64() * growth).min(policy.max_backoff.as_secs_f64());
        self.backoffs += 1;
        Duration::try_from_secs_f64(seconds * (0.8 + 0.4 * fastrand::f64())).ok()
    }
}
