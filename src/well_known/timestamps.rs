//! Makes, checks and converts a [`Timestamp`], as Java's `Timestamps` does.
//!
//! A timestamp is valid in the years 1 to 9999, with 0 to 999,999,999 nanos. A function that is
//! given an invalid one, or would make one, fails. Conversions to coarser units round down.
//!
//! What a function reads may be generated or dynamic, and of any pool.
//!
//! ```
//! use protomirror::well_known::{durations, timestamps};
//!
//! let start = timestamps::parse("2024-02-28T23:30:00-01:00")?;
//! let end = timestamps::add(&start, &durations::from_days(1)?)?;
//! assert_eq!(timestamps::to_string(&end)?, "2024-03-01T00:30:00Z");
//! # Ok::<(), protomirror::Error>(())
//! ```

use std::cmp::Ordering;
use std::time::{SystemTime, UNIX_EPOCH};

use super::durations::{self, MICROSECOND, MILLISECOND, SECOND, narrow};
use protobuf::well_known_types::timestamp::Timestamp as StockTimestamp;

use super::recognize::{WellKnown, seconds_and_nanos};
use super::time_text::{self, MAX_NANOS, TIMESTAMP_SECONDS};
use super::{Duration, Timestamp};
use crate::reflect::MessageOrBuilder;
use crate::textual::Buffer;
use crate::{Error, Result};

/// `0001-01-01T00:00:00Z`
#[doc(alias = "MIN_VALUE")]
pub fn min_value() -> Timestamp {
    of(*TIMESTAMP_SECONDS.start(), 0)
}

/// `9999-12-31T23:59:59.999999999Z`
#[doc(alias = "MAX_VALUE")]
pub fn max_value() -> Timestamp {
    of(*TIMESTAMP_SECONDS.end(), MAX_NANOS)
}

/// `1970-01-01T00:00:00Z`
#[doc(alias = "EPOCH")]
pub fn epoch() -> Timestamp {
    of(0, 0)
}

/// The time on the system's clock.
pub fn now() -> Result<Timestamp> {
    from_system_time(SystemTime::now())
}

/// Whether the timestamp is in range.
#[doc(alias = "isValid")]
pub fn is_valid(timestamp: impl MessageOrBuilder) -> bool {
    check_valid(timestamp).is_ok()
}

/// The timestamp itself, if it is in range.
#[doc(alias = "checkValid")]
pub fn check_valid<M: MessageOrBuilder>(timestamp: M) -> Result<M> {
    total_nanos(&timestamp).map(|_| timestamp)
}

/// Which of two times is earlier.
#[doc(alias = "comparator")]
pub fn compare(left: impl MessageOrBuilder, right: impl MessageOrBuilder) -> Result<Ordering> {
    Ok(total_nanos(left)?.cmp(&total_nanos(right)?))
}

/// RFC 3339 in UTC with 0, 3, 6 or 9 fractional digits, such as `1972-01-01T10:00:20.021Z`.
#[doc(alias = "toString")]
pub fn to_string(timestamp: impl MessageOrBuilder) -> Result<String> {
    let mut text = Buffer::new();
    let (seconds, nanos) = seconds_and_nanos(timestamp.as_message_ref(), WellKnown::Timestamp)?;
    time_text::write_timestamp(&mut text, seconds, nanos)?;
    Ok(text.iter().copied().map(char::from).collect())
}

/// Reads RFC 3339 with any offset, such as `1972-01-01T10:00:20.021-05:00`.
#[doc(alias = "parseUnchecked")]
pub fn parse(text: &str) -> Result<Timestamp> {
    time_text::parse_timestamp(text).map(|(seconds, nanos)| of(seconds, nanos))
}

macro_rules! units {
    ($(
        $name:literal $unit:expr, $from:ident $java_from:literal, $to:ident $java_to:literal;
    )*) => {$(
        #[doc = concat!("The time that many ", $name, " after the epoch.")]
        #[doc(alias = $java_from)]
        pub fn $from(count: i64) -> Result<Timestamp> {
            from_total_nanos(i128::from(count) * $unit)
        }

        #[doc = concat!("The whole ", $name, " since the epoch, if an `i64` holds them.")]
        #[doc(alias = $java_to)]
        pub fn $to(timestamp: impl MessageOrBuilder) -> Result<i64> {
            narrow(total_nanos(timestamp)?.div_euclid($unit))
        }
    )*};
}

units! {
    "seconds" SECOND, from_seconds "fromSeconds", to_seconds "toSeconds";
    "milliseconds" MILLISECOND, from_millis "fromMillis", to_millis "toMillis";
    "microseconds" MICROSECOND, from_micros "fromMicros", to_micros "toMicros";
    "nanoseconds" 1, from_nanos "fromNanos", to_nanos "toNanos";
}

/// The same time as a timestamp.
#[doc(alias = "fromDate")]
pub fn from_system_time(time: SystemTime) -> Result<Timestamp> {
    from_total_nanos(match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos() as i128,
        Err(before) => -(before.duration().as_nanos() as i128),
    })
}

/// The same time as a `SystemTime`, if this platform's reaches that far.
pub fn to_system_time(timestamp: impl MessageOrBuilder) -> Result<SystemTime> {
    let nanos = total_nanos(timestamp)?;
    let distance = durations::to_std(&durations::from_total_nanos(nanos.abs())?)?;
    let time =
        if nanos < 0 { UNIX_EPOCH.checked_sub(distance) } else { UNIX_EPOCH.checked_add(distance) };
    time.ok_or_else(|| Error::illegal_argument("the time is outside the range of SystemTime"))
}

/// The same time as a timestamp.
#[cfg(feature = "jiff")]
pub fn from_jiff(time: jiff::Timestamp) -> Result<Timestamp> {
    from_total_nanos(time.as_nanosecond())
}

/// The same time as jiff's, whose range ends 26 hours before that of a timestamp.
#[cfg(feature = "jiff")]
pub fn to_jiff(timestamp: impl MessageOrBuilder) -> Result<jiff::Timestamp> {
    let total = total_nanos(timestamp)?;
    jiff::Timestamp::new(total.div_euclid(SECOND) as i64, total.rem_euclid(SECOND) as i32)
        .map_err(|_| Error::illegal_argument("the time is outside the range of jiff's Timestamp"))
}

/// The same time as a timestamp. A leap second becomes the second after it.
#[cfg(feature = "chrono")]
pub fn from_chrono(time: chrono::DateTime<impl chrono::TimeZone>) -> Result<Timestamp> {
    from_total_nanos(
        i128::from(time.timestamp()) * SECOND + i128::from(time.timestamp_subsec_nanos()),
    )
}

/// The same time as chrono's.
#[cfg(feature = "chrono")]
pub fn to_chrono(timestamp: impl MessageOrBuilder) -> Result<chrono::DateTime<chrono::Utc>> {
    let total = total_nanos(timestamp)?;
    chrono::DateTime::from_timestamp(
        total.div_euclid(SECOND) as i64,
        total.rem_euclid(SECOND) as u32,
    )
    .ok_or_else(|| Error::illegal_argument("the time is outside the range of chrono's DateTime"))
}

/// The duration from one time to another, which is negative if `to` is earlier.
pub fn between(from: impl MessageOrBuilder, to: impl MessageOrBuilder) -> Result<Duration> {
    durations::from_total_nanos(total_nanos(to)? - total_nanos(from)?)
}

/// The time `length` after `start`.
pub fn add(start: impl MessageOrBuilder, length: impl MessageOrBuilder) -> Result<Timestamp> {
    from_total_nanos(total_nanos(start)? + durations::total_nanos(length)?)
}

/// The time `length` before `start`.
pub fn subtract(start: impl MessageOrBuilder, length: impl MessageOrBuilder) -> Result<Timestamp> {
    from_total_nanos(total_nanos(start)? - durations::total_nanos(length)?)
}

fn of(seconds: i64, nanos: i32) -> Timestamp {
    Timestamp { seconds, nanos, ..Timestamp::default() }
}

fn total_nanos(timestamp: impl MessageOrBuilder) -> Result<i128> {
    let (seconds, nanos) = seconds_and_nanos(timestamp.as_message_ref(), WellKnown::Timestamp)?;
    time_text::check_timestamp(seconds, nanos)?;
    Ok(i128::from(seconds) * SECOND + i128::from(nanos))
}

fn from_total_nanos(total: i128) -> Result<Timestamp> {
    let (seconds, nanos) = (narrow(total.div_euclid(SECOND))?, total.rem_euclid(SECOND) as i32);
    time_text::check_timestamp(seconds, nanos).map(|()| of(seconds, nanos))
}

/// rust-protobuf's helpers. The functions of [`timestamps`](self) are Java's, and check the range.
impl Timestamp {
    /// 1970-01-01T00:00:00Z.
    #[allow(clippy::declare_interior_mutable_const, reason = "only a cache in it is mutable")]
    pub const UNIX_EPOCH: Self =
        Self { seconds: 0, nanos: 0, special_fields: crate::rt::WellKnownSpecialFields::new() };

    /// The time of the system's clock.
    pub fn now() -> Self {
        SystemTime::now().into()
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        StockTimestamp::from(time).into()
    }
}

/// Panics on a time that the system cannot hold, where [`to_system_time`] gives an error.
impl From<Timestamp> for SystemTime {
    fn from(timestamp: Timestamp) -> Self {
        StockTimestamp::from(timestamp).into()
    }
}
