//! Reads the cells of any Arrow array in one form, whatever its width or encoding, so that a table
//! may come from any tool.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, OffsetSizeTrait, StructArray};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};

/// One value of an array that is not null.
#[derive(Clone)]
pub(super) enum Cell<'a> {
    Bool(bool),
    Integer(i128),
    F32(f32),
    F64(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    /// A timestamp or a duration, in nanoseconds.
    Time(i128),
    /// An interval of months, which has no fixed length.
    Months,
    /// A struct, as the index of its row in its children.
    Row(usize),
    /// A list or a map, as the range of its elements or entries.
    Rows(Range<usize>),
}

/// The kind of value in an array, whatever its width or encoding.
#[derive(Clone, Copy)]
pub(super) enum Class<'a> {
    Null,
    Bool,
    Integer,
    Float,
    Text,
    Bytes,
    Timestamp,
    Duration,
    Struct(&'a StructArray),
    List(&'a dyn Array),
    Other,
}

/// An array's class, and a reader of its cells.
pub(super) struct Cells<'a> {
    pub(super) class: Class<'a>,
    /// Gives the cell at a row, or `None` for a null.
    pub(super) get: Box<dyn Fn(usize) -> Option<Cell<'a>> + 'a>,
}

impl<'a> Cells<'a> {
    pub(super) fn new(array: &'a dyn Array) -> Self {
        macro_rules! cells {
            ($class:expr, $typed:expr, $cell:expr) => {{
                let typed = $typed;
                Self::with(array, $class, move |row| $cell(typed.value(row)))
            }};
        }
        macro_rules! integers {
            ($type:ident) => {
                cells!(Class::Integer, array.as_primitive::<$type>(), |it| Cell::Integer(
                    i128::from(it)
                ))
            };
        }
        macro_rules! decimals {
            ($type:ident, $scale:ident) => {{
                let class = if *$scale == 0 { Class::Integer } else { Class::Float };
                cells!(class, array.as_primitive::<$type>(), |it| decimal(i128::from(it), *$scale))
            }};
        }
        macro_rules! times {
            ($class:ident, $type:ident, $nanos:expr) => {
                cells!(Class::$class, array.as_primitive::<$type>(), |it| Cell::Time(
                    i128::from(it) * $nanos
                ))
            };
        }
        use {DataType::*, TimeUnit::*};
        match array.data_type() {
            Null => Self { class: Class::Null, get: Box::new(|_| None) },
            Boolean => cells!(Class::Bool, array.as_boolean(), Cell::Bool),
            Int8 => integers!(Int8Type),
            Int16 => integers!(Int16Type),
            Int32 => integers!(Int32Type),
            Int64 => integers!(Int64Type),
            UInt8 => integers!(UInt8Type),
            UInt16 => integers!(UInt16Type),
            UInt32 => integers!(UInt32Type),
            UInt64 => integers!(UInt64Type),
            Decimal32(_, scale) => decimals!(Decimal32Type, scale),
            Decimal64(_, scale) => decimals!(Decimal64Type, scale),
            Decimal128(_, scale) => decimals!(Decimal128Type, scale),
            Float16 => cells!(Class::Float, array.as_primitive::<Float16Type>(), |it| Cell::F32(
                f32::from(it)
            )),
            Float32 => cells!(Class::Float, array.as_primitive::<Float32Type>(), Cell::F32),
            Float64 => cells!(Class::Float, array.as_primitive::<Float64Type>(), Cell::F64),
            Utf8 => cells!(Class::Text, array.as_string::<i32>(), Cell::Text),
            LargeUtf8 => cells!(Class::Text, array.as_string::<i64>(), Cell::Text),
            Utf8View => cells!(Class::Text, array.as_string_view(), Cell::Text),
            Binary => cells!(Class::Bytes, array.as_binary::<i32>(), Cell::Bytes),
            LargeBinary => cells!(Class::Bytes, array.as_binary::<i64>(), Cell::Bytes),
            BinaryView => cells!(Class::Bytes, array.as_binary_view(), Cell::Bytes),
            FixedSizeBinary(_) => cells!(Class::Bytes, array.as_fixed_size_binary(), Cell::Bytes),
            Timestamp(Second, _) => times!(Timestamp, TimestampSecondType, 1_000_000_000),
            Timestamp(Millisecond, _) => times!(Timestamp, TimestampMillisecondType, 1_000_000),
            Timestamp(Microsecond, _) => times!(Timestamp, TimestampMicrosecondType, 1000),
            Timestamp(Nanosecond, _) => times!(Timestamp, TimestampNanosecondType, 1),
            Duration(Second) => times!(Duration, DurationSecondType, 1_000_000_000),
            Duration(Millisecond) => times!(Duration, DurationMillisecondType, 1_000_000),
            Duration(Microsecond) => times!(Duration, DurationMicrosecondType, 1000),
            Duration(Nanosecond) => times!(Duration, DurationNanosecondType, 1),
            Interval(IntervalUnit::MonthDayNano) => {
                cells!(Class::Duration, array.as_primitive::<IntervalMonthDayNanoType>(), interval)
            }
            Struct(_) => Self::with(array, Class::Struct(array.as_struct()), Cell::Row),
            List(_) => {
                Self::list(array, array.as_list::<i32>().values(), array.as_list::<i32>().offsets())
            }
            LargeList(_) => {
                Self::list(array, array.as_list::<i64>().values(), array.as_list::<i64>().offsets())
            }
            Map(..) => Self::list(array, array.as_map().entries(), array.as_map().offsets()),
            FixedSizeList(_, len) => {
                let (class, len) =
                    (Class::List(array.as_fixed_size_list().values()), *len as usize);
                Self::with(array, class, move |row| Cell::Rows(row * len..(row + 1) * len))
            }
            Dictionary(..) => Self::dictionary(array),
            _ => Self { class: Class::Other, get: Box::new(|_| None) },
        }
    }

    /// The cells of `array`, which `cell` reads at the rows that are not null.
    fn with(array: &'a dyn Array, class: Class<'a>, cell: impl Fn(usize) -> Cell<'a> + 'a) -> Self {
        let nulls = array.nulls();
        let get = move |row| nulls.is_none_or(|it| it.is_valid(row)).then(|| cell(row));
        Self { class, get: Box::new(get) }
    }

    fn list(
        array: &'a dyn Array,
        elements: &'a dyn Array,
        offsets: &'a [impl OffsetSizeTrait],
    ) -> Self {
        let rows = |row: usize| Cell::Rows(offsets[row].as_usize()..offsets[row + 1].as_usize());
        Self::with(array, Class::List(elements), rows)
    }

    fn dictionary(array: &'a dyn Array) -> Self {
        let dictionary = array.as_any_dictionary();
        let (keys, values) = (Self::new(dictionary.keys()).get, Self::new(dictionary.values()));
        let get = move |row| match keys(row)? {
            Cell::Integer(key) => (values.get)(key as usize),
            _ => None,
        };
        Self { class: values.class, get: Box::new(get) }
    }
}

/// A decimal as an integer if its scale is zero, and otherwise as the nearest double.
fn decimal(digits: i128, scale: i8) -> Cell<'static> {
    match scale {
        0 => Cell::Integer(digits),
        // Parsing rounds once, where a division would round twice.
        _ => Cell::F64(format!("{digits}e{}", -i32::from(scale)).parse().unwrap_or(f64::NAN)),
    }
}

fn interval(interval: IntervalMonthDayNano) -> Cell<'static> {
    const DAY: i128 = 86_400_000_000_000;
    match interval.months {
        0 => Cell::Time(i128::from(interval.days) * DAY + i128::from(interval.nanoseconds)),
        _ => Cell::Months,
    }
}
