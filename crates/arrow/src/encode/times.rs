//! Encodes a column's times as `Timestamp`, `Duration` or `google.type.Date`.

use arrow_array::temporal_conversions::date32_to_datetime;
use chrono::{Datelike, NaiveDate};
use protomirror::Result;
use protomirror::descriptor::{Descriptor, FieldType};
use protomirror::well_known::{Duration, Timestamp, WellKnown, durations, timestamps};
use protomirror::wire::{WireType, append};

use super::cells::DAY;
use crate::error::misfit;

pub(crate) const SECOND: i128 = 1_000_000_000;

/// Whether `message_type` is `google.type.Date`, with its year, month and day.
pub(crate) fn is_date(message_type: &Descriptor) -> bool {
    let is_part = |number| {
        let field = message_type.find_field_by_number(number);
        field.is_some_and(|it| it.get_type() == FieldType::Int32 && !it.is_repeated())
    };
    message_type.get_full_name() == "google.type.Date" && (1..=3).all(is_part)
}

/// The day that starts `nanos` after the epoch, if it is in the years 1 to 9999.
pub(super) fn date(nanos: i128) -> Option<NaiveDate> {
    let days = (nanos % DAY == 0).then_some(nanos / DAY)?.try_into().ok()?;
    Some(date32_to_datetime(days)?.date()).filter(|it| (1..=9999).contains(&it.year()))
}

/// Appends the fields of a time of the type `special`, or without one those of a date.
pub(super) fn append(out: &mut Vec<u8>, nanos: i128, special: Option<WellKnown>) -> Result<()> {
    let parts = parts(nanos, special).ok_or_else(|| misfit("the time is outside protobuf's range"));
    for (number, part) in (1..).zip(parts?).filter(|&(_, part)| part != 0) {
        append::tag(out, number, WireType::Varint);
        append::varint(out, part as u64);
    }
    Ok(())
}

/// The values of the fields 1 to 3.
fn parts(time: i128, special: Option<WellKnown>) -> Option<[i64; 3]> {
    let whole = match special {
        Some(WellKnown::Timestamp) => time.div_euclid(SECOND),
        Some(_) => time / SECOND,
        None => return date(time).map(|it| [it.year().into(), it.month().into(), it.day().into()]),
    };
    let (seconds, nanos) = (whole.try_into().ok()?, (time - whole * SECOND) as i32);
    let is_valid = match special {
        Some(WellKnown::Timestamp) => {
            timestamps::is_valid(Timestamp { seconds, nanos, ..Default::default() })
        }
        _ => durations::is_valid(Duration { seconds, nanos, ..Default::default() }),
    };
    is_valid.then_some([seconds, nanos.into(), 0])
}

/// A `Timestamp` or a `Duration` in nanoseconds.
#[cfg(feature = "files")]
pub(crate) fn nanos_of(time: protomirror::reflect::MessageRef<'_>) -> Option<i128> {
    let part =
        |number| time.get_field(time.get_descriptor_for_type().find_field_by_number(number)?).ok();
    Some(i128::from(part(1)?.as_i64()?) * SECOND + i128::from(part(2)?.as_i32()?))
}
