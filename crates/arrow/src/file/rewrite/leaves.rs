//! Stores values in a column whose type another tool chose: the reverse of `encode::cells`.
//!
//! A value that the column cannot hold may come out as a null, or rounded. The rewriter reads each
//! changed row back, and so finds that.

use std::sync::Arc;

use arrow_array::types::{IntervalDayTime, IntervalMonthDayNano};
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, FixedSizeBinaryArray, Float64Array, Int32Array,
    Int64Array, IntervalDayTimeArray, IntervalMonthDayNanoArray, StringArray, UInt64Array,
    new_empty_array, new_null_array,
};
use arrow_schema::{ArrowError, DataType, Field, IntervalUnit, TimeUnit};
use chrono::NaiveDate;
use protomirror::json;
use protomirror::reflect::ValueRef;
use protomirror::well_known::WellKnown;

use crate::encode::times::{self, nanos_of};
use crate::encode::{Calendar, Cells, Class, DAY, INT96, JULIAN_EPOCH, UUID};
use crate::plan::{TablePlan, special_type};

type Result<T> = std::result::Result<T, ArrowError>;

/// An array of the type of `column`, which has no children, with these values of one field.
pub(super) fn array(plan: &TablePlan, column: &Field, values: &[ValueRef<'_>]) -> Result<ArrayRef> {
    let (target, all) = (column.data_type(), || values.iter().map(|&it| unwrapped(it)));
    let calendar = Calendar::of(column);
    let stored = |nanos| calendar.map_or(Some(nanos), |it| it.stored(nanos));
    let nanos = || all().map(|it| stored(time(it)?));
    let plain: ArrayRef = match (Cells::new(column, &new_empty_array(target)).class, all().next()) {
        (Class::Bool, _) => Arc::new(BooleanArray::from_iter(all().map(|it| it.as_bool()))),
        (Class::Number, Some(ValueRef::F32(_) | ValueRef::F64(_))) => Arc::new(
            Float64Array::from_iter(all().map(|it| it.as_f64().or(it.as_f32().map(f64::from)))),
        ),
        (Class::Number, Some(ValueRef::U64(_))) => {
            Arc::new(UInt64Array::from_iter(all().map(|it| it.as_u64())))
        }
        (Class::Number, _) => Arc::new(Int64Array::from_iter(all().map(integer))),
        (Class::Text, _) => Arc::new(StringArray::from_iter(all().map(|it| text(plan, it)))),
        (Class::Bytes, _) => {
            let is_uuid = column.extension_type_name() == Some(UUID);
            Arc::new(BinaryArray::from_iter(all().map(|it| bytes(plan, it, is_uuid))))
        }
        (Class::Timestamp | Class::Date | Class::Duration, _) => times(column, nanos())?,
        _ => return Ok(new_null_array(target, values.len())),
    };
    arrow_cast::cast(&plain, target)
}

/// The value inside a wrapper, or any other value as it is.
fn unwrapped(value: ValueRef<'_>) -> ValueRef<'_> {
    let inner = value.as_message().and_then(|message| {
        let message_type = message.get_descriptor_for_type();
        special_type(message_type).filter(|&it| it == WellKnown::Wrapper)?;
        message.get_field(&message_type.get_fields()[0]).ok()
    });
    inner.unwrap_or(value)
}

fn integer(value: ValueRef<'_>) -> Option<i64> {
    match value {
        ValueRef::I32(value) | ValueRef::Enum(_, value) => Some(value.into()),
        ValueRef::U32(value) => Some(value.into()),
        ValueRef::Message(duration) => (nanos_of(duration)? / 1000).try_into().ok(),
        other => other.as_i64(),
    }
}

fn text(plan: &TablePlan, value: ValueRef<'_>) -> Option<String> {
    match value {
        ValueRef::String(text) => Some(text.to_owned()),
        ValueRef::Bytes(bytes) => String::from_utf8(bytes.to_vec()).ok(),
        ValueRef::Enum(values, number) => Some(match values.find_value_by_number(number) {
            Some(value) => value.get_name().to_owned(),
            None => number.to_string(),
        }),
        other => {
            let printer = json::printer().using_type_registry(&plan.types);
            let printer = printer.using_extension_registry(&plan.extensions);
            printer.omitting_insignificant_whitespace().print(other.as_message()?).ok()
        }
    }
}

fn bytes(plan: &TablePlan, value: ValueRef<'_>, is_uuid: bool) -> Option<Vec<u8>> {
    match value {
        ValueRef::Bytes(bytes) => Some(bytes.to_vec()),
        ValueRef::Message(message) => Some(message.to_byte_array()),
        ValueRef::String(uuid) if is_uuid => {
            Some(u128::from_str_radix(&uuid.replace('-', ""), 16).ok()?.to_be_bytes().into())
        }
        other => text(plan, other).map(String::into_bytes),
    }
}

/// A `Timestamp`, a `Duration`, a `google.type.Date` or a date's spelling, in nanoseconds.
fn time(value: ValueRef<'_>) -> Option<i128> {
    let midnight = |date: NaiveDate| i128::from(date.to_epoch_days()) * DAY;
    let Some(message) = value.as_message() else {
        return value.as_str()?.parse().ok().map(midnight);
    };
    let message_type = message.get_descriptor_for_type();
    if !times::is_date(message_type) {
        return nanos_of(message);
    }
    let part =
        |number| message.get_field(message_type.find_field_by_number(number)?).ok()?.as_i32();
    NaiveDate::from_ymd_opt(part(1)?, part(2)? as u32, part(3)? as u32).map(midnight)
}

/// An array that casts to the column's type of time, with these times in nanoseconds.
fn times(column: &Field, nanos: impl Iterator<Item = Option<i128>>) -> Result<ArrayRef> {
    use DataType::*;
    let length = |unit: &TimeUnit| match unit {
        TimeUnit::Second => 1_000_000_000,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1000,
        TimeUnit::Nanosecond => 1,
    };
    let millis = |nanos: i128| (nanos % DAY / 1_000_000) as i32;
    Ok(match column.data_type() {
        Timestamp(unit, _) => Arc::new(Int64Array::from_iter(
            nanos.map(|it| it?.div_euclid(length(unit)).try_into().ok()),
        )),
        Duration(unit) => {
            Arc::new(Int64Array::from_iter(nanos.map(|it| (it? / length(unit)).try_into().ok())))
        }
        Date32 => Arc::new(Int32Array::from_iter(nanos.map(|it| Some((it? / DAY) as i32)))),
        Date64 => Arc::new(Int64Array::from_iter(nanos.map(|it| Some((it? / 1_000_000) as i64)))),
        Interval(IntervalUnit::DayTime) => Arc::new(IntervalDayTimeArray::from_iter(
            nanos.map(|it| Some(IntervalDayTime::new((it? / DAY) as i32, millis(it?)))),
        )),
        Interval(_) => {
            Arc::new(IntervalMonthDayNanoArray::from_iter(nanos.map(|it| {
                Some(IntervalMonthDayNano::new(0, (it? / DAY) as i32, (it? % DAY) as i64))
            })))
        }
        _ => {
            let twelve_bytes = |nanos: i128| match column.extension_type_name() {
                Some(INT96) => {
                    let day = (nanos.div_euclid(DAY) + JULIAN_EPOCH) as u32;
                    [&(nanos.rem_euclid(DAY) as u64).to_le_bytes()[..], &day.to_le_bytes()].concat()
                }
                _ => [0, (nanos / DAY) as i32, millis(nanos)].map(i32::to_le_bytes).concat(),
            };
            let values = nanos.map(|it| it.map(twelve_bytes));
            Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(values, 12)?)
        }
    })
}
