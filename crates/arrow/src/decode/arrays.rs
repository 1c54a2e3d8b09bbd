//! Turns filled columns into Arrow's arrays, which take over their buffers.

use std::sync::Arc;

use arrow_array::types::{
    ArrowPrimitiveType, Decimal128Type, DurationMicrosecondType, DurationMillisecondType,
    DurationNanosecondType, DurationSecondType, Float32Type, Float64Type, Int32Type, Int64Type,
    TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType,
    TimestampSecondType, UInt32Type, UInt64Type,
};
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, ListArray, MapArray, PrimitiveArray, StringArray,
    StructArray,
};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, TimeUnit};

use super::column::Column;
use super::scalars;
use crate::plan::{ColumnPlan, Kind, Nulls, Shape, StructPlan, ValuePlan};

type Result<T> = std::result::Result<T, ArrowError>;

/// The array of the root struct. A row into which no message was decoded is null.
pub(crate) fn struct_array(
    plan: &StructPlan,
    mut column: Column,
    len: usize,
) -> Result<StructArray> {
    let nulls = nulls(&mut column, Nulls::IfUnset, len, None);
    structure(plan, column, len, nulls)
}

/// The array of a struct. Its children are null wherever it is, since some engines look only at
/// them.
fn structure(
    plan: &StructPlan,
    column: Column,
    len: usize,
    nulls: Option<NullBuffer>,
) -> Result<StructArray> {
    let mut children = column.children.into_iter();
    let fields = plan.columns.iter().zip(&mut children);
    let mut arrays: Vec<_> =
        fields.map(|(plan, it)| field(plan, it, len, nulls.as_ref())).collect::<Result<_>>()?;
    // What remains is `_exact_times` and `_unknown_fields`.
    for mut encoded in children {
        let nulls = self::nulls(&mut encoded, Nulls::IfUnset, len, None);
        let offsets = offsets(&mut encoded, len);
        arrays.push(Arc::new(BinaryArray::try_new(offsets, encoded.data.into(), nulls)?));
    }
    StructArray::try_new(plan.arrow_fields.clone(), arrays, nulls)
}

/// The array of a field: a list, a map or single values. `outer` has the nulls of the struct around
/// it.
fn field(
    plan: &ColumnPlan,
    mut column: Column,
    len: usize,
    outer: Option<&NullBuffer>,
) -> Result<ArrayRef> {
    let (DataType::List(element) | DataType::Map(element, _)) = plan.arrow_field.data_type() else {
        return value(&plan.value, column, len, outer);
    };
    let offsets = offsets(&mut column, len);
    let count = offsets[len] as usize;
    let mut next = |plan| value(plan, column.children.pop().unwrap_or_default(), count, None);
    let values = next(&plan.value)?;
    Ok(match (&plan.shape, element.data_type()) {
        (Shape::Map { key }, DataType::Struct(parts)) => {
            let entries = StructArray::try_new(parts.clone(), vec![next(key)?, values], None)?;
            Arc::new(MapArray::try_new(element.clone(), offsets, entries, outer.cloned(), false)?)
        }
        _ => Arc::new(ListArray::try_new(element.clone(), offsets, values, outer.cloned())?),
    })
}

/// The array of a singular field's values, or of a list's elements, or of a map's keys or values.
fn value(
    plan: &ValuePlan,
    mut column: Column,
    len: usize,
    outer: Option<&NullBuffer>,
) -> Result<ArrayRef> {
    let nulls = nulls(&mut column, plan.nulls, len, outer);
    match (&plan.kind, &plan.data_type) {
        (Kind::Struct(inner), _) => return Ok(Arc::new(structure(inner, column, len, nulls)?)),
        (Kind::Enum(names), DataType::Utf8) if plan.nulls == Nulls::Never => {
            scalars::pad_names(names, &mut column, len)
                .map_err(|_| ArrowError::OffsetOverflowError(len))?;
        }
        _ => {}
    }
    macro_rules! numbers {
        ($type:ident, $values:expr) => {
            numbers::<$type>($values, len, nulls, &plan.data_type)?
        };
    }
    Ok(match plan.data_type {
        DataType::Utf8 => {
            Arc::new(StringArray::try_new(offsets(&mut column, len), column.data.into(), nulls)?)
        }
        DataType::Boolean => {
            let is_true = |row| column.narrow.get(row).is_some_and(|&it: &u32| it != 0);
            Arc::new(BooleanArray::new(BooleanBuffer::collect_bool(len, is_true), nulls))
        }
        DataType::Int32 => numbers!(Int32Type, column.narrow),
        DataType::UInt32 => numbers!(UInt32Type, column.narrow),
        DataType::Float32 => numbers!(Float32Type, column.narrow),
        DataType::Int64 => numbers!(Int64Type, column.wide),
        DataType::UInt64 => numbers!(UInt64Type, column.wide),
        DataType::Float64 => numbers!(Float64Type, column.wide),
        DataType::Decimal128(..) => {
            numbers!(Decimal128Type, column.wide.into_iter().map(i128::from).collect())
        }
        DataType::Timestamp(TimeUnit::Second, _) => numbers!(TimestampSecondType, column.wide),
        DataType::Timestamp(TimeUnit::Millisecond, _) => {
            numbers!(TimestampMillisecondType, column.wide)
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            numbers!(TimestampMicrosecondType, column.wide)
        }
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            numbers!(TimestampNanosecondType, column.wide)
        }
        DataType::Duration(TimeUnit::Second) => numbers!(DurationSecondType, column.wide),
        DataType::Duration(TimeUnit::Millisecond) => numbers!(DurationMillisecondType, column.wide),
        DataType::Duration(TimeUnit::Microsecond) => numbers!(DurationMicrosecondType, column.wide),
        DataType::Duration(TimeUnit::Nanosecond) => numbers!(DurationNanosecondType, column.wide),
        _ => Arc::new(BinaryArray::try_new(offsets(&mut column, len), column.data.into(), nulls)?),
    })
}

/// An array of the primitive type `T` over `bits`, whose elements must have its size.
fn numbers<T: ArrowPrimitiveType>(
    mut bits: Vec<impl ArrowNativeType>,
    len: usize,
    nulls: Option<NullBuffer>,
    data_type: &DataType,
) -> Result<ArrayRef> {
    bits.resize(len, Default::default());
    let array = PrimitiveArray::<T>::try_new(Buffer::from_vec(bits).into(), nulls)?;
    Ok(Arc::new(array.with_data_type(data_type.clone())))
}

fn offsets(column: &mut Column, len: usize) -> OffsetBuffer<i32> {
    column.pad_offsets(len);
    OffsetBuffer::new(std::mem::take(&mut column.offsets).into())
}

/// The column's null buffer: its marks as `rule` interprets them, joined with the `outer` nulls.
fn nulls(
    column: &mut Column,
    rule: Nulls,
    len: usize,
    outer: Option<&NullBuffer>,
) -> Option<NullBuffer> {
    if rule == Nulls::Never && column.marks.is_empty() {
        return outer.cloned();
    }
    column.marks.resize(len.div_ceil(8), 0);
    let marks = BooleanBuffer::new(std::mem::take(&mut column.marks).into(), 0, len);
    let own = NullBuffer::new(if rule == Nulls::Never { !&marks } else { marks });
    NullBuffer::union(Some(&own).filter(|it| it.null_count() > 0), outer)
}
