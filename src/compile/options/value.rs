//! Converts the value of a setting to the type of its field.

use super::{Fault, Names};
use crate::Error;
use crate::compile::parse::{Setting, Value};
use crate::compile::raw_string::encode_field;
use crate::descriptor::{FieldDescriptor, FieldType};
use crate::reflect::{Builder, BuilderExt, MessageOrBuilder, ValueRef};

/// Sets `field` of `builder` to the value of `setting`, or adds that if the field is repeated.
pub(super) fn store(
    builder: &mut dyn Builder,
    field: &FieldDescriptor,
    setting: &Setting,
    names: &mut Names,
) -> Result<(), Fault> {
    let at_value = |error: Error| (setting.value_at, error.to_string());
    let child;
    let value = match (&setting.value, field.get_message_type()) {
        (Value::Aggregate(text), Some(message_type)) => {
            child = super::aggregate::parse(text, setting.value_at, message_type, names)?;
            ValueRef::Message(child.as_message_ref())
        }
        (value, _) => scalar(field, value).ok_or_else(|| (setting.value_at, mismatch(field)))?,
    };
    let stored = match value {
        // An extension cannot hold a string that is not UTF-8, but an unknown field can.
        ValueRef::Bytes(bytes) if field.get_type() == FieldType::String && field.is_extension() => {
            builder.merge_from_bytes(encode_field(field.get_number(), bytes))
        }
        _ if field.is_repeated() => builder.add_repeated_field(field, value),
        _ => builder.set_field(field, value),
    };
    stored.map(drop).map_err(at_value)
}

fn scalar<'a>(field: &'a FieldDescriptor, value: &'a Value) -> Option<ValueRef<'a>> {
    use FieldType::*;
    let integer = match *value {
        Value::Integer { is_negative: true, magnitude } => Some(-i128::from(magnitude)),
        Value::Integer { is_negative: false, magnitude } => Some(magnitude.into()),
        _ => None,
    };
    let unsigned = integer.filter(|_| matches!(value, Value::Integer { is_negative: false, .. }));
    let float = || match value {
        Value::Float(value) => Some(*value),
        Value::Identifier(word) if word == "inf" || word == "nan" => word.parse().ok(),
        _ => None,
    };
    Some(match (field.get_type(), value) {
        (Int32 | Sint32 | Sfixed32, _) => ValueRef::I32(integer?.try_into().ok()?),
        (Int64 | Sint64 | Sfixed64, _) => ValueRef::I64(integer?.try_into().ok()?),
        (Uint32 | Fixed32, _) => ValueRef::U32(unsigned?.try_into().ok()?),
        (Uint64 | Fixed64, _) => ValueRef::U64(unsigned?.try_into().ok()?),
        (Float, _) => ValueRef::F32(integer.map(|it| it as f32).or(float().map(|it| it as f32))?),
        (Double, _) => ValueRef::F64(integer.map(|it| it as f64).or(float())?),
        (Bool, Value::Identifier(word)) => ValueRef::Bool(word.parse().ok()?),
        (Enum, Value::Identifier(name)) => {
            let enum_type = field.get_enum_type()?;
            ValueRef::Enum(enum_type, enum_type.find_value_by_name(name)?.get_number())
        }
        (String, Value::String(bytes)) => {
            str::from_utf8(bytes).map_or(ValueRef::Bytes(bytes), ValueRef::String)
        }
        (Bytes, Value::String(bytes)) => ValueRef::Bytes(bytes),
        _ => return None,
    })
}

fn mismatch(field: &FieldDescriptor) -> String {
    use FieldType::*;
    let expected = match (field.get_type(), field.get_enum_type()) {
        (_, Some(it)) => format!("the name of a value of \"{}\"", it.get_full_name()),
        (Message | Group, _) => "a message in braces, unless its fields are set one by one".into(),
        (String | Bytes, _) => "a string in quotes".into(),
        (Bool, _) => "true or false".into(),
        (Float | Double, _) => "a number".into(),
        (integer, _) => format!("an integer in the range of {}", integer.keyword()),
    };
    format!("The option \"{field}\" takes {expected}.")
}
