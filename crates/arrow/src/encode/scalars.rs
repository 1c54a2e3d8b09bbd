//! Converts a cell to a scalar field's value. No error quotes the value, which may be a secret.

use protomirror::Result;
use protomirror::descriptor::{FieldDescriptor, FieldType};
use protomirror::reflect::ValueRef;

use super::cells::{Cell, Class};
use crate::error::misfit;

/// Whether a scalar or enum field can take values of this class. Integers and floats are
/// interchangeable, since pandas stores integers among nulls as floats.
pub(super) fn fits(field: &FieldDescriptor, class: Class<'_>) -> bool {
    match field.get_type() {
        FieldType::Bool => matches!(class, Class::Bool),
        FieldType::String | FieldType::Bytes => matches!(class, Class::Text | Class::Bytes),
        FieldType::Enum => matches!(class, Class::Text | Class::Integer | Class::Float),
        _ => matches!(class, Class::Integer | Class::Float),
    }
}

/// The cell as a value of `field`. It fails if the value is out of the field's range.
pub(super) fn value<'a>(field: &'a FieldDescriptor, cell: &Cell<'a>) -> Result<ValueRef<'a>> {
    convert(field, cell).ok_or_else(|| {
        misfit(match (field.get_enum_type(), field.get_type()) {
            (Some(it), _) => format!("the value is not one of the enum {}", it.get_full_name()),
            (_, FieldType::String) => "the value is not UTF-8".to_owned(),
            (_, other) => format!("the value does not fit the type {}", other.keyword()),
        })
    })
}

fn convert<'a>(field: &'a FieldDescriptor, cell: &Cell<'a>) -> Option<ValueRef<'a>> {
    use FieldType::*;
    Some(match (field.get_type(), cell) {
        (Bool, &Cell::Bool(value)) => ValueRef::Bool(value),
        (String, Cell::Text(text)) => ValueRef::String(text),
        (String, Cell::Bytes(bytes)) => ValueRef::String(str::from_utf8(bytes).ok()?),
        (Bytes, Cell::Text(text)) => ValueRef::Bytes(text.as_bytes()),
        (Bytes, Cell::Bytes(bytes)) => ValueRef::Bytes(bytes),
        (Int32 | Sint32 | Sfixed32, _) => ValueRef::I32(integer(cell)?),
        (Int64 | Sint64 | Sfixed64, _) => ValueRef::I64(integer(cell)?),
        (Uint32 | Fixed32, _) => ValueRef::U32(integer(cell)?),
        (Uint64 | Fixed64, _) => ValueRef::U64(integer(cell)?),
        (Float, &Cell::F32(value)) => ValueRef::F32(value),
        // A double is rounded to a float, as a number in JSON is.
        (Float, &Cell::F64(value)) => {
            ValueRef::F32(Some(value as f32).filter(|it| it.is_finite() == value.is_finite())?)
        }
        (Float, &Cell::Integer(value)) => ValueRef::F32(value as f32),
        (Double, &Cell::F32(value)) => ValueRef::F64(value.into()),
        (Double, &Cell::F64(value)) => ValueRef::F64(value),
        (Double, &Cell::Integer(value)) => ValueRef::F64(value as f64),
        (Enum, _) => {
            let enum_type = field.get_enum_type()?;
            let number = match cell {
                Cell::Text(name) => (enum_type.find_value_by_name(name).map(|it| it.get_number()))
                    .or_else(|| name.parse().ok())?,
                _ => integer(cell)?,
            };
            ValueRef::Enum(enum_type, number)
        }
        _ => return None,
    })
}

/// The cell as an integer of type `T`, if it is a whole number in that range.
fn integer<T: TryFrom<i128>>(cell: &Cell<'_>) -> Option<T> {
    let whole = |value: f64| (value.fract() == 0.0).then_some(value as i128);
    match *cell {
        Cell::Integer(value) => value,
        Cell::F32(value) => whole(value.into())?,
        Cell::F64(value) => whole(value)?,
        _ => return None,
    }
    .try_into()
    .ok()
}
