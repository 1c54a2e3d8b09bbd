//! Spark's legacy calendar, which is the Julian one before 1582-10-15.
//!
//! Spark 2 counted days in it, and later versions do on request. A date there means its year, month
//! and day, which protobuf's calendar, the Gregorian one throughout, puts some days away.

use arrow_schema::Field;
#[cfg(feature = "files")]
use chrono::Datelike;
use chrono::{Days, NaiveDate};

use super::cells::{Cell, DAY};

/// The key in a column's metadata that names its [`Calendar`].
pub(crate) const CALENDAR_KEY: &str = "protomirror.calendar";

/// 1582-10-15 and 1900-01-01, in days from the epoch.
const FIRST_GREGORIAN_DAY: i128 = -141_427;
const FIRST_STANDARD_DAY: i128 = -25_567;

/// The Julian 0000-03-01, from which each fourth year ends with a leap day.
const JULIAN_ORIGIN: i128 = -719_470;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Calendar {
    /// Of dates, and of times that were written in UTC.
    Julian,
    /// Of times that were written in another zone, or in an unknown one. Before 1900 they are also
    /// off by the zone's local mean time, which Java's old classes lack.
    JulianInZone,
}

impl Calendar {
    pub(crate) fn of(column: &Field) -> Option<Self> {
        let name = column.metadata().get(CALENDAR_KEY)?;
        [Self::Julian, Self::JulianInZone].into_iter().find(|it| it.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Julian => "julian",
            Self::JulianInZone => "julian-in-zone",
        }
    }

    /// The time that a `stored` one means.
    pub(super) fn read(self, stored: Cell<'_>) -> Cell<'_> {
        let Cell::Time(nanos) = stored else { return stored };
        match nanos.div_euclid(DAY) {
            FIRST_STANDARD_DAY.. => stored,
            _ if self == Self::JulianInZone => Cell::Inexact(
                "Spark wrote this time in its legacy calendar, and before 1900 that depends on a \
                 time zone; write it again with Spark, with the rebase modes CORRECTED",
            ),
            FIRST_GREGORIAN_DAY.. => stored,
            day => Cell::Time(from_julian(day).unwrap_or(day) * DAY + nanos.rem_euclid(DAY)),
        }
    }

    /// The time to store for one that is `nanos` from the epoch.
    #[cfg(feature = "files")]
    pub(crate) fn stored(self, nanos: i128) -> Option<i128> {
        match nanos.div_euclid(DAY) {
            FIRST_GREGORIAN_DAY.. => Some(nanos),
            day => {
                let date = NaiveDate::from_epoch_days(day.try_into().ok()?)?;
                let months = i128::from(date.year()) * 12 + i128::from(date.month()) - 3;
                let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
                let days = year * 365 + year.div_euclid(4) + (153 * month + 2) / 5;
                Some((JULIAN_ORIGIN + days + i128::from(date.day0())) * DAY + nanos.rem_euclid(DAY))
            }
        }
    }
}

/// The day with the year, month and day that `day` has in the Julian calendar. As in Spark, a leap day
/// that only that calendar has becomes the first of March.
fn from_julian(day: i128) -> Option<i128> {
    let days = day - JULIAN_ORIGIN;
    let year = (4 * days + 3).div_euclid(1461);
    let since_march = days - (year * 1461).div_euclid(4);
    let march = NaiveDate::from_ymd_opt(year.try_into().ok()?, 3, 1)?;
    Some(march.checked_add_days(Days::new(since_march as u64))?.to_epoch_days().into())
}
