//! Reads the cells of any Arrow array in one form, whatever its width or encoding, so that a table
//! may come from any tool.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, GenericListViewArray, OffsetSizeTrait, StructArray};
use arrow_buffer::i256;
use arrow_schema::{DataType, Field, IntervalUnit, TimeUnit};

use super::calendar::Calendar;

/// A day in nanoseconds.
pub(crate) const DAY: i128 = 86_400_000_000_000;

/// The Julian day of 1970-01-01, from which INT96 counts.
pub(crate) const JULIAN_EPOCH: i128 = 2_440_588;

/// The names of the extension types of fixed-size bytes that have a meaning here. The first is
/// Arrow's. The reader of Parquet gives the others to the types that Arrow's own would cut short.
pub(crate) const UUID: &str = "arrow.uuid";
pub(crate) const INT96: &str = "parquet.int96";
pub(crate) const INTERVAL: &str = "parquet.interval";

/// One value of an array that is not null.
#[derive(Clone)]
pub(crate) enum Cell<'a> {
    Bool(bool),
    /// An integer, or a decimal that is whole.
    Integer(i128),
    /// The nearest double to any other decimal.
    Fraction(f64),
    F16(f32),
    F32(f32),
    F64(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    Uuid(&'a [u8]),
    /// A timestamp, a date or a duration, in nanoseconds.
    Time(i128),
    /// A time that has no one value, and the reason.
    Inexact(&'static str),
    /// A struct, as the index of its row in its children.
    Row(usize),
    /// A list or a map, as the range of its elements or entries.
    Rows(Range<usize>),
}

/// The kind of value in an array, whatever its width or encoding.
#[derive(Clone, Copy)]
pub(crate) enum Class<'a> {
    Null,
    Bool,
    Number,
    Text,
    Bytes,
    Timestamp,
    Date,
    Duration,
    Struct(&'a StructArray),
    /// A list or a map, with the field and the array of its elements or entries.
    List(&'a Field, &'a dyn Array),
    Other,
}

/// An array's class, and a reader of its cells.
pub(crate) struct Cells<'a> {
    pub(crate) class: Class<'a>,
    /// Gives the cell at a row, or `None` for a null.
    pub(crate) get: Box<dyn Fn(usize) -> Option<Cell<'a>> + 'a>,
}

impl<'a> Cells<'a> {
    /// The cells of `array`, whose extension type and calendar `field` may name.
    pub(crate) fn new(field: &Field, array: &'a dyn Array) -> Self {
        let stored = Self::stored(field, array);
        let Some(calendar) = Calendar::of(field) else { return stored };
        let get = move |row| Some(calendar.read((stored.get)(row)?));
        Self { class: stored.class, get: Box::new(get) }
    }

    fn stored(field: &Field, array: &'a dyn Array) -> Self {
        macro_rules! cells {
            ($class:ident, $typed:expr, $cell:expr) => {{
                let typed = $typed;
                Self::with(array, Class::$class, move |row| $cell(typed.value(row)))
            }};
        }
        macro_rules! numbers {
            ($type:ident, $cell:expr) => {
                cells!(Number, array.as_primitive::<$type>(), $cell)
            };
        }
        macro_rules! times {
            ($class:ident, $type:ident, $nanos:expr) => {
                cells!($class, array.as_primitive::<$type>(), |it| Cell::Time(
                    i128::from(it) * $nanos
                ))
            };
        }
        use {DataType::*, TimeUnit::*};
        match array.data_type() {
            Null => Self { class: Class::Null, get: Box::new(|_| None) },
            Boolean => cells!(Bool, array.as_boolean(), Cell::Bool),
            Int8 => numbers!(Int8Type, integer),
            Int16 => numbers!(Int16Type, integer),
            Int32 => numbers!(Int32Type, integer),
            Int64 => numbers!(Int64Type, integer),
            UInt8 => numbers!(UInt8Type, integer),
            UInt16 => numbers!(UInt16Type, integer),
            UInt32 => numbers!(UInt32Type, integer),
            UInt64 => numbers!(UInt64Type, integer),
            &Decimal32(_, scale) => numbers!(Decimal32Type, |it| decimal(i128::from(it), scale)),
            &Decimal64(_, scale) => numbers!(Decimal64Type, |it| decimal(i128::from(it), scale)),
            &Decimal128(_, scale) => numbers!(Decimal128Type, |it| decimal(it, scale)),
            &Decimal256(_, scale) => numbers!(Decimal256Type, |it| wide_decimal(it, scale)),
            Float16 => numbers!(Float16Type, |it| Cell::F16(f32::from(it))),
            Float32 => numbers!(Float32Type, Cell::F32),
            Float64 => numbers!(Float64Type, Cell::F64),
            Utf8 => cells!(Text, array.as_string::<i32>(), Cell::Text),
            LargeUtf8 => cells!(Text, array.as_string::<i64>(), Cell::Text),
            Utf8View => cells!(Text, array.as_string_view(), Cell::Text),
            Binary => cells!(Bytes, array.as_binary::<i32>(), Cell::Bytes),
            LargeBinary => cells!(Bytes, array.as_binary::<i64>(), Cell::Bytes),
            BinaryView => cells!(Bytes, array.as_binary_view(), Cell::Bytes),
            FixedSizeBinary(len) => {
                let bytes = array.as_fixed_size_binary();
                match (field.extension_type_name(), len) {
                    (Some(UUID), 16) => cells!(Bytes, bytes, Cell::Uuid),
                    (Some(INT96), 12) => cells!(Timestamp, bytes, int96),
                    (Some(INTERVAL), 12) => cells!(Duration, bytes, parquet_interval),
                    _ => cells!(Bytes, bytes, Cell::Bytes),
                }
            }
            Timestamp(Second, _) => times!(Timestamp, TimestampSecondType, 1_000_000_000),
            Timestamp(Millisecond, _) => times!(Timestamp, TimestampMillisecondType, 1_000_000),
            Timestamp(Microsecond, _) => times!(Timestamp, TimestampMicrosecondType, 1000),
            Timestamp(Nanosecond, _) => times!(Timestamp, TimestampNanosecondType, 1),
            Date32 => times!(Date, Date32Type, DAY),
            Date64 => times!(Date, Date64Type, 1_000_000),
            Duration(Second) => times!(Duration, DurationSecondType, 1_000_000_000),
            Duration(Millisecond) => times!(Duration, DurationMillisecondType, 1_000_000),
            Duration(Microsecond) => times!(Duration, DurationMicrosecondType, 1000),
            Duration(Nanosecond) => times!(Duration, DurationNanosecondType, 1),
            Interval(IntervalUnit::DayTime) => {
                cells!(Duration, array.as_primitive::<IntervalDayTimeType>(), day_time)
            }
            Interval(IntervalUnit::MonthDayNano) => {
                let intervals = array.as_primitive::<IntervalMonthDayNanoType>();
                cells!(Duration, intervals, month_day_nano)
            }
            Struct(_) => Self::with(array, Class::Struct(array.as_struct()), Cell::Row),
            List(element) => {
                let list = array.as_list::<i32>();
                Self::list(array, Class::List(element, list.values()), list.offsets())
            }
            LargeList(element) => {
                let list = array.as_list::<i64>();
                Self::list(array, Class::List(element, list.values()), list.offsets())
            }
            Map(entry, _) => {
                let map = array.as_map();
                Self::list(array, Class::List(entry, map.entries()), map.offsets())
            }
            ListView(element) => Self::list_view(element, array.as_list_view::<i32>()),
            LargeListView(element) => Self::list_view(element, array.as_list_view::<i64>()),
            FixedSizeList(element, len) => {
                let (values, len) = (array.as_fixed_size_list().values(), *len as usize);
                let rows = move |row| Cell::Rows(row * len..(row + 1) * len);
                Self::with(array, Class::List(element, values), rows)
            }
            Dictionary(..) => Self::dictionary(field, array),
            RunEndEncoded(ends, values) => match ends.data_type() {
                Int16 => Self::runs::<Int16Type>(values, array),
                Int32 => Self::runs::<Int32Type>(values, array),
                _ => Self::runs::<Int64Type>(values, array),
            },
            _ => Self { class: Class::Other, get: Box::new(|_| None) },
        }
    }

    /// The bytes at `row` of a binary column, where a null is empty.
    pub(crate) fn bytes(&self, row: usize) -> &'a [u8] {
        if let Some(Cell::Bytes(bytes)) = (self.get)(row) { bytes } else { &[] }
    }

    /// The cells of `array`, which `cell` reads at the rows that are not null.
    fn with(array: &'a dyn Array, class: Class<'a>, cell: impl Fn(usize) -> Cell<'a> + 'a) -> Self {
        let nulls = array.nulls();
        let get = move |row| nulls.is_none_or(|it| it.is_valid(row)).then(|| cell(row));
        Self { class, get: Box::new(get) }
    }

    fn list(array: &'a dyn Array, class: Class<'a>, offsets: &'a [impl OffsetSizeTrait]) -> Self {
        let rows = |row: usize| Cell::Rows(offsets[row].as_usize()..offsets[row + 1].as_usize());
        Self::with(array, class, rows)
    }

    fn list_view(element: &'a Field, list: &'a GenericListViewArray<impl OffsetSizeTrait>) -> Self {
        Self::with(list, Class::List(element, list.values()), |row| {
            let start = list.value_offset(row).as_usize();
            Cell::Rows(start..start + list.value_size(row).as_usize())
        })
    }

    fn dictionary(field: &Field, array: &'a dyn Array) -> Self {
        let dictionary = array.as_any_dictionary();
        let keys = Self::stored(field, dictionary.keys()).get;
        let values = Self::stored(field, dictionary.values());
        let get = move |row| match keys(row)? {
            Cell::Integer(key) => (values.get)(key as usize),
            _ => None,
        };
        Self { class: values.class, get: Box::new(get) }
    }

    fn runs<End: RunEndIndexType>(field: &Field, array: &'a dyn Array) -> Self {
        let runs = array.as_run::<End>();
        let values = Self::stored(field, runs.values());
        let get = move |row| (values.get)(runs.get_physical_index(row));
        Self { class: values.class, get: Box::new(get) }
    }
}

fn integer(value: impl Into<i128>) -> Cell<'static> {
    Cell::Integer(value.into())
}

/// The decimal `digits / 10^scale`.
fn decimal(digits: i128, scale: i8) -> Cell<'static> {
    match scale {
        0 => Cell::Integer(digits),
        // Both numbers are exact as doubles, so the division rounds once.
        1..=18 if digits.unsigned_abs() < 1 << 53 => {
            let (digits, power) = (digits as i64, 10_i64.pow(scale as u32));
            match digits % power {
                0 => integer(digits / power),
                _ => Cell::Fraction(digits as f64 / power as f64),
            }
        }
        _ => wide_decimal(i256::from_i128(digits), scale),
    }
}

fn wide_decimal(digits: i256, scale: i8) -> Cell<'static> {
    let power = i256::from_i128(10).checked_pow(scale.unsigned_abs().into());
    let whole = power.and_then(|power| match scale {
        ..0 => digits.checked_mul(power),
        _ => (digits % power == i256::ZERO).then(|| digits / power),
    });
    match whole.and_then(i256::to_i128) {
        Some(whole) => Cell::Integer(whole),
        None => {
            Cell::Fraction(format!("{digits}e{}", -i32::from(scale)).parse().unwrap_or(f64::NAN))
        }
    }
}

/// The three little-endian words of an INT96 or an INTERVAL.
fn words(bytes: &[u8]) -> [u32; 3] {
    let (words, _) = bytes.as_chunks();
    [0, 1, 2].map(|index| u32::from_le_bytes(words[index]))
}

/// The timestamp of Spark, Hive and Impala: the nanoseconds of a day, and then the Julian day.
fn int96(bytes: &[u8]) -> Cell<'static> {
    let [low, high, day] = words(bytes);
    let nanos = (u64::from(high) << 32 | u64::from(low)) as i64;
    Cell::Time((i128::from(day as i32) - JULIAN_EPOCH) * DAY + i128::from(nanos))
}

fn parquet_interval(bytes: &[u8]) -> Cell<'static> {
    let [months, days, millis] = words(bytes);
    interval(months != 0, days.into(), i128::from(millis) * 1_000_000)
}

fn day_time(value: IntervalDayTime) -> Cell<'static> {
    interval(false, value.days.into(), i128::from(value.milliseconds) * 1_000_000)
}

fn month_day_nano(value: IntervalMonthDayNano) -> Cell<'static> {
    interval(value.months != 0, value.days.into(), value.nanoseconds.into())
}

fn interval(has_months: bool, days: i128, nanos: i128) -> Cell<'static> {
    match has_months {
        true => Cell::Inexact("an interval of months has no fixed length"),
        false => Cell::Time(days * DAY + nanos),
    }
}
