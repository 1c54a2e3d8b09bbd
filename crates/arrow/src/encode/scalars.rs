//! Encodes a cell as a scalar field's value. No error quotes the value, which may be a secret.

use protomirror::Result;
use protomirror::descriptor::{FieldDescriptor, FieldType};
use protomirror::wire::{CodedOutputStream, append};

use super::cells::{Cell, Class};
use super::times;
use crate::error::misfit;

/// Whether a scalar or enum field can take values of this class. All numbers are interchangeable,
/// since pandas stores integers among nulls as floats. Parquet's ENUM comes as bytes.
pub(super) fn fits(field: &FieldDescriptor, class: Class<'_>) -> bool {
    match field.get_type() {
        FieldType::Bool => matches!(class, Class::Bool),
        FieldType::String => matches!(class, Class::Text | Class::Bytes | Class::Date),
        FieldType::Bytes => matches!(class, Class::Text | Class::Bytes),
        FieldType::Enum => matches!(class, Class::Text | Class::Bytes | Class::Number),
        _ => matches!(class, Class::Number),
    }
}

/// Appends the cell as a value of `field`, with no tag. It fails unless the field can hold it.
pub(super) fn append(out: &mut Vec<u8>, field: &FieldDescriptor, cell: &Cell<'_>) -> Result<()> {
    try_append(out, field, cell).ok_or_else(|| misfit(problem(field, cell)))
}

fn try_append(out: &mut Vec<u8>, field: &FieldDescriptor, cell: &Cell<'_>) -> Option<()> {
    use FieldType::*;
    match (field.get_type(), cell) {
        (Bool, &Cell::Bool(value)) => out.push(value.into()),
        (String | Bytes, Cell::Text(text)) => append::delimited(out, text.as_bytes()),
        (String, Cell::Bytes(bytes)) => {
            append::delimited(out, str::from_utf8(bytes).ok()?.as_bytes())
        }
        (String, Cell::Uuid(bytes)) => append::delimited(out, uuid_text(bytes)?.as_bytes()),
        (String, &Cell::Time(nanos)) => {
            append::delimited(out, times::date(nanos)?.to_string().as_bytes())
        }
        (Bytes, Cell::Bytes(bytes) | Cell::Uuid(bytes)) => append::delimited(out, bytes),
        (Enum, _) => append::varint(out, enum_number(field, cell)? as u64),
        (Int32, _) => append::varint(out, integer::<i32>(cell)? as u64),
        (Int64, _) => append::varint(out, integer::<i64>(cell)? as u64),
        (Uint32, _) => append::varint(out, integer::<u32>(cell)?.into()),
        (Uint64, _) => append::varint(out, integer(cell)?),
        (Sint32, _) => {
            append::varint(out, CodedOutputStream::encode_zig_zag32(integer(cell)?).into())
        }
        (Sint64, _) => append::varint(out, CodedOutputStream::encode_zig_zag64(integer(cell)?)),
        (Fixed32, _) => out.extend(integer::<u32>(cell)?.to_le_bytes()),
        (Fixed64, _) => out.extend(integer::<u64>(cell)?.to_le_bytes()),
        (Sfixed32, _) => out.extend(integer::<i32>(cell)?.to_le_bytes()),
        (Sfixed64, _) => out.extend(integer::<i64>(cell)?.to_le_bytes()),
        (Float, _) => out.extend(float(cell)?.to_le_bytes()),
        (Double, _) => out.extend(double(cell)?.to_le_bytes()),
        _ => return None,
    }
    Some(())
}

#[cold]
fn problem(field: &FieldDescriptor, cell: &Cell<'_>) -> String {
    let is_large_float = match *cell {
        Cell::F16(value) | Cell::F32(value) => value.fract() == 0.0,
        Cell::F64(value) => value.fract() == 0.0,
        _ => false,
    } && integer::<i128>(cell).is_none();
    match (field.get_enum_type(), field.get_type(), cell) {
        (Some(it), ..) => format!("the value is not one of the enum {}", it.get_full_name()),
        (_, FieldType::String, Cell::Time(_)) => "the date is outside the years 1 to 9999".into(),
        (_, FieldType::String, _) => "the value is not UTF-8".into(),
        (_, other, _) if is_large_float && other != FieldType::Float => format!(
            "the float is so large that it may be a rounded {}; keep the column as integers",
            other.keyword()
        ),
        (_, other, _) => format!("the value does not fit the type {}", other.keyword()),
    }
}

/// The cell as an integer of type `T`, if it is a whole number in that range. A float counts only
/// if no other integer would round to it.
pub(crate) fn integer<T: TryFrom<i128>>(cell: &Cell<'_>) -> Option<T> {
    let whole = |value: f64, digits: u32| {
        let is_exact = value.abs() < (1_u64 << digits) as f64 && value as i64 as f64 == value;
        is_exact.then_some(i128::from(value as i64))
    };
    match *cell {
        Cell::Integer(value) => value,
        Cell::F16(value) => whole(value.into(), 11)?,
        Cell::F32(value) => whole(value.into(), f32::MANTISSA_DIGITS)?,
        Cell::F64(value) => whole(value, f64::MANTISSA_DIGITS)?,
        _ => return None,
    }
    .try_into()
    .ok()
}

/// The cell as a double. A whole number is never rounded.
pub(crate) fn double(cell: &Cell<'_>) -> Option<f64> {
    match *cell {
        Cell::Integer(value) => Some(value as f64).filter(|&it| it as i128 == value),
        Cell::F16(value) | Cell::F32(value) => Some(value.into()),
        Cell::F64(value) | Cell::Fraction(value) => Some(value),
        _ => None,
    }
}

/// The cell as a float. A double is rounded, as a number in JSON is, but a whole number is not.
pub(crate) fn float(cell: &Cell<'_>) -> Option<f32> {
    match *cell {
        Cell::Integer(value) => Some(value as f32).filter(|&it| it as i128 == value),
        Cell::F16(value) | Cell::F32(value) => Some(value),
        Cell::F64(value) | Cell::Fraction(value) => {
            Some(value as f32).filter(|it| it.is_finite() == value.is_finite())
        }
        _ => None,
    }
}

/// The number of the enum value that the cell names or is.
pub(crate) fn enum_number(field: &FieldDescriptor, cell: &Cell<'_>) -> Option<i32> {
    let enum_type = field.get_enum_type()?;
    let name = match *cell {
        Cell::Text(name) => Some(name),
        Cell::Bytes(name) => Some(str::from_utf8(name).ok()?),
        _ => None,
    };
    let number = match name.map(|name| (name, enum_type.find_value_by_name(name))) {
        Some((_, Some(value))) => return Some(value.get_number()),
        // parquet-java has Java's label for a number with no name: UNKNOWN_ENUM_VALUE_State_9.
        Some((name, None)) => match name.strip_prefix("UNKNOWN_ENUM_VALUE_") {
            Some(label) => label.rsplit_once('_')?.1.parse().ok()?,
            None => name.parse().ok()?,
        },
        None => integer(cell)?,
    };
    let is_open = !field.legacy_enum_field_treated_as_closed();
    (is_open || enum_type.find_value_by_number(number).is_some()).then_some(number)
}

fn uuid_text(bytes: &[u8]) -> Option<String> {
    let mut text = format!("{:032x}", u128::from_be_bytes(bytes.try_into().ok()?));
    [20, 16, 12, 8].into_iter().for_each(|at| text.insert(at, '-'));
    Some(text)
}
