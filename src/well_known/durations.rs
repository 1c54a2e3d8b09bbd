//! Makes, checks and converts a [`Duration`], as Java's `Durations` does.
//!
//! A duration is valid up to 10,000 years either way, if its seconds and nanos do not differ in
//! sign. A function that is given an invalid one, or would make one, fails. Conversions to coarser
//! units round towards zero.
//!
//! What a function reads may be generated or dynamic, and of any pool.
//!
//! ```
//! use protomirror::well_known::durations;
//!
//! let rest = durations::subtract(&durations::from_millis(250)?, &durations::parse("2s")?)?;
//! assert_eq!(durations::to_string(&rest)?, "-1.750s");
//! # Ok::<(), protomirror::Error>(())
//! ```

use std::cmp::Ordering;

use super::Duration;
use super::recognize::{WellKnown, seconds_and_nanos};
use super::time_text::{self, MAX_DURATION_SECONDS, MAX_NANOS};
use crate::reflect::MessageOrBuilder;
use crate::textual::Buffer;
use crate::{Error, Result};

pub(super) const MICROSECOND: i128 = 1000;
pub(super) const MILLISECOND: i128 = 1000 * MICROSECOND;
pub(super) const SECOND: i128 = 1000 * MILLISECOND;

/// The most negative duration.
#[doc(alias = "MIN_VALUE")]
pub fn min_value() -> Duration {
    of(-MAX_DURATION_SECONDS, -MAX_NANOS)
}

/// The longest duration.
#[doc(alias = "MAX_VALUE")]
pub fn max_value() -> Duration {
    of(MAX_DURATION_SECONDS, MAX_NANOS)
}

/// No time at all.
#[doc(alias = "ZERO")]
pub fn zero() -> Duration {
    of(0, 0)
}

/// Whether the duration is in range.
#[doc(alias = "isValid")]
pub fn is_valid(duration: impl MessageOrBuilder) -> bool {
    check_valid(duration).is_ok()
}

/// The duration itself, if it is in range.
#[doc(alias = "checkValid")]
pub fn check_valid<M: MessageOrBuilder>(duration: M) -> Result<M> {
    total_nanos(&duration).map(|_| duration)
}

/// Whether the duration is less than zero.
#[doc(alias = "isNegative")]
pub fn is_negative(duration: impl MessageOrBuilder) -> Result<bool> {
    Ok(total_nanos(duration)? < 0)
}

/// Whether the duration is more than zero.
#[doc(alias = "isPositive")]
pub fn is_positive(duration: impl MessageOrBuilder) -> Result<bool> {
    Ok(total_nanos(duration)? > 0)
}

/// The duration itself, if it is zero or more.
#[doc(alias = "checkNotNegative")]
pub fn check_not_negative<M: MessageOrBuilder>(duration: M) -> Result<M> {
    require(&duration, !is_negative(&duration)?, "zero or more").map(|()| duration)
}

/// The duration itself, if it is more than zero.
#[doc(alias = "checkPositive")]
pub fn check_positive<M: MessageOrBuilder>(duration: M) -> Result<M> {
    require(&duration, is_positive(&duration)?, "more than zero").map(|()| duration)
}

fn require(duration: impl MessageOrBuilder, holds: bool, what: &str) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::illegal_argument(format!(
        "expected a duration of {what}, found {}",
        to_string(duration)?
    )))
}

/// Which of two durations is less.
#[doc(alias = "comparator")]
pub fn compare(left: impl MessageOrBuilder, right: impl MessageOrBuilder) -> Result<Ordering> {
    Ok(total_nanos(left)?.cmp(&total_nanos(right)?))
}

/// Seconds with 0, 3, 6 or 9 fractional digits and a unit, such as `-1.500s`.
#[doc(alias = "toString")]
pub fn to_string(duration: impl MessageOrBuilder) -> Result<String> {
    let mut text = Buffer::new();
    let (seconds, nanos) = seconds_and_nanos(duration.as_message_ref(), WellKnown::Duration)?;
    time_text::write_duration(&mut text, seconds, nanos)?;
    Ok(text.iter().copied().map(char::from).collect())
}

/// Reads seconds with a unit, such as `-1.5s`.
#[doc(alias = "parseUnchecked")]
pub fn parse(text: &str) -> Result<Duration> {
    time_text::parse_duration(text).map(|(seconds, nanos)| of(seconds, nanos))
}

macro_rules! units {
    ($(
        $name:literal $unit:expr, $from:ident $java_from:literal, $to:ident $java_to:literal;
    )*) => {$(
        #[doc = concat!("A duration of that many ", $name, ".")]
        #[doc(alias = $java_from)]
        pub fn $from(count: i64) -> Result<Duration> {
            from_total_nanos(i128::from(count) * $unit)
        }

        #[doc = concat!("The whole ", $name, " in the duration, if an `i64` holds them.")]
        #[doc(alias = $java_to)]
        pub fn $to(duration: impl MessageOrBuilder) -> Result<i64> {
            narrow(total_nanos(duration)? / $unit)
        }
    )*};
}

units! {
    "days" 86_400 * SECOND, from_days "fromDays", to_days "toDays";
    "hours" 3600 * SECOND, from_hours "fromHours", to_hours "toHours";
    "minutes" 60 * SECOND, from_minutes "fromMinutes", to_minutes "toMinutes";
    "seconds" SECOND, from_seconds "fromSeconds", to_seconds "toSeconds";
    "milliseconds" MILLISECOND, from_millis "fromMillis", to_millis "toMillis";
    "microseconds" MICROSECOND, from_micros "fromMicros", to_micros "toMicros";
    "nanoseconds" 1, from_nanos "fromNanos", to_nanos "toNanos";
}

/// The seconds with their fraction, as nearly as an `f64` holds them.
#[doc(alias = "toSecondsAsDouble")]
pub fn to_seconds_as_double(duration: impl MessageOrBuilder) -> Result<f64> {
    total_nanos(duration).map(|total| (total / SECOND) as f64 + (total % SECOND) as f64 / 1e9)
}

/// The same length of time as a protobuf duration.
pub fn from_std(duration: std::time::Duration) -> Result<Duration> {
    from_total_nanos(duration.as_nanos() as i128)
}

/// The same length of time as the standard library's duration, which cannot be negative.
pub fn to_std(duration: impl MessageOrBuilder) -> Result<std::time::Duration> {
    let total = total_nanos(check_not_negative(duration)?)?;
    Ok(std::time::Duration::new((total / SECOND) as u64, (total % SECOND) as u32))
}

/// The same length of time as a protobuf duration.
#[cfg(feature = "jiff")]
pub fn from_jiff(duration: jiff::SignedDuration) -> Result<Duration> {
    from_total_nanos(duration.as_nanos())
}

/// The same length of time as jiff's duration.
#[cfg(feature = "jiff")]
pub fn to_jiff(duration: impl MessageOrBuilder) -> Result<jiff::SignedDuration> {
    let total = total_nanos(duration)?;
    Ok(jiff::SignedDuration::new((total / SECOND) as i64, (total % SECOND) as i32))
}

/// The same length of time as a protobuf duration.
#[cfg(feature = "chrono")]
pub fn from_chrono(duration: chrono::TimeDelta) -> Result<Duration> {
    from_total_nanos(
        i128::from(duration.num_seconds()) * SECOND + i128::from(duration.subsec_nanos()),
    )
}

/// The same length of time as chrono's duration.
#[cfg(feature = "chrono")]
pub fn to_chrono(duration: impl MessageOrBuilder) -> Result<chrono::TimeDelta> {
    let total = total_nanos(duration)?;
    chrono::TimeDelta::new(total.div_euclid(SECOND) as i64, total.rem_euclid(SECOND) as u32)
        .ok_or_else(|| Error::illegal_argument("the duration is outside the range of chrono's"))
}

/// The sum of two durations.
pub fn add(left: impl MessageOrBuilder, right: impl MessageOrBuilder) -> Result<Duration> {
    from_total_nanos(total_nanos(left)? + total_nanos(right)?)
}

/// `left` less `right`.
pub fn subtract(left: impl MessageOrBuilder, right: impl MessageOrBuilder) -> Result<Duration> {
    from_total_nanos(total_nanos(left)? - total_nanos(right)?)
}

fn of(seconds: i64, nanos: i32) -> Duration {
    Duration { seconds, nanos, ..Duration::default() }
}

pub(super) fn total_nanos(duration: impl MessageOrBuilder) -> Result<i128> {
    let (seconds, nanos) = seconds_and_nanos(duration.as_message_ref(), WellKnown::Duration)?;
    time_text::check_duration(seconds, nanos)?;
    Ok(i128::from(seconds) * SECOND + i128::from(nanos))
}

pub(super) fn from_total_nanos(total: i128) -> Result<Duration> {
    let (seconds, nanos) = (narrow(total / SECOND)?, (total % SECOND) as i32);
    time_text::check_duration(seconds, nanos).map(|()| of(seconds, nanos))
}

pub(super) fn narrow(count: i128) -> Result<i64> {
    count.try_into().map_err(|_| Error::illegal_argument(format!("{count} does not fit in an i64")))
}

/// rust-protobuf's helper. The functions of [`durations`](self) are Java's, and check the range.
impl Duration {
    /// No time.
    #[allow(clippy::declare_interior_mutable_const, reason = "only a cache in it is mutable")]
    pub const ZERO: Self =
        Self { seconds: 0, nanos: 0, special_fields: crate::rt::WellKnownSpecialFields::new() };
}

impl From<std::time::Duration> for Duration {
    fn from(duration: std::time::Duration) -> Self {
        let seconds = duration.as_secs().try_into().unwrap_or(i64::MAX);
        Self { seconds, nanos: duration.subsec_nanos().cast_signed(), ..Self::default() }
    }
}

/// Panics on a negative duration, where [`to_std`] gives an error.
impl From<Duration> for std::time::Duration {
    fn from(duration: Duration) -> Self {
        let (seconds, nanos) = (duration.seconds.try_into(), duration.nanos.try_into());
        let (seconds, nanos) = seconds.ok().zip(nanos.ok()).expect("the duration is negative");
        Self::new(seconds, nanos)
    }
}
