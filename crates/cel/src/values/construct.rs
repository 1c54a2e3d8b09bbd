//! Makes the message of a literal such as `Job{id: 7}`, by CEL's conversions to each type of field.

use protomirror::descriptor::{Descriptor, FieldDescriptor, JavaType};
use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::json;
use protomirror::prelude::*;
use protomirror::reflect::Value as FieldValue;
use protomirror::well_known::{self, BytesValue, WellKnown, any};

use crate::fault::{Outcome, fail};
use crate::schema::Schema;
use crate::types::Type;
use crate::value::Value;

/// The largest integer that a JSON number holds exactly.
const EXACT_IN_JSON: u64 = (1 << 53) - 1;

/// The message with the fields in `fields`, which is a map by their names.
pub(super) fn construct(
    schema: &Schema,
    message_type: &Descriptor,
    fields: Value,
) -> Outcome<DynamicMessage> {
    let mut builder = DynamicBuilder::new(message_type);
    let Value::Map(fields) = fields else { return Err(fail("expected a message's fields")) };
    for (name, value) in fields {
        let Value::String(name) = name else { continue };
        let field = schema.find_field(message_type, &name).ok_or_else(|| fail("no such field"))?;
        set(&mut builder, field, value)?;
    }
    Ok(builder.into_partial_message())
}

fn misfit(field: &FieldDescriptor) -> cel::ExecutionError {
    fail(format!("the value does not fit {}", field.get_full_name()))
}

fn set(builder: &mut DynamicBuilder, field: &FieldDescriptor, value: Value) -> Outcome<()> {
    let converted = match (value, field.get_map_key_field().zip(field.get_map_value_field())) {
        (Value::Map(entries), Some((key_field, value_field))) => {
            for (key, value) in entries {
                if let Some((key, value)) =
                    convert(key_field, key)?.zip(convert(value_field, value)?)
                {
                    let put = builder
                        .get_mutable_map(field)
                        .and_then(|mut it| it.put(key, value).map(drop));
                    put.map_err(|_| misfit(field))?;
                }
            }
            None
        }
        (Value::List(elements), None) if field.is_repeated() => {
            let elements = elements.into_iter().filter_map(|it| convert(field, it).transpose());
            Some(FieldValue::List(elements.collect::<Outcome<_>>()?))
        }
        _ if field.is_repeated() => return Err(misfit(field)),
        (value, _) => convert(field, value)?,
    };
    converted.map_or(Ok(()), |it| builder.set_field(field, it).map(drop).map_err(|_| misfit(field)))
}

/// One value of `field`, or `None` for a null that leaves it unset.
fn convert(field: &FieldDescriptor, value: Value) -> Outcome<Option<FieldValue>> {
    if let Some(message_type) = field.get_message_type() {
        return Ok(convert_to_message(field, message_type, value)?.map(FieldValue::from));
    }
    let (is_unsigned, is_wide) =
        (Type::of_element(field) == Type::Uint, field.get_java_type() == JavaType::Long);
    let converted = match (value, field.get_enum_type(), field.get_java_type()) {
        (Value::Int(it), Some(of), _) => {
            i32::try_from(it).ok().map(|it| FieldValue::Enum(of.clone(), it))
        }
        (Value::Null, Some(of), _) if of.get_full_name() == "google.protobuf.NullValue" => {
            Some(FieldValue::Enum(of.clone(), 0))
        }
        (Value::Int(it), ..) if !is_unsigned && is_wide => Some(FieldValue::I64(it)),
        (Value::Int(it), _, JavaType::Int) if !is_unsigned => {
            it.try_into().ok().map(FieldValue::I32)
        }
        (Value::Uint(it), ..) if is_unsigned && is_wide => Some(FieldValue::U64(it)),
        (Value::Uint(it), ..) if is_unsigned => it.try_into().ok().map(FieldValue::U32),
        (Value::Double(it), _, JavaType::Float) => Some(FieldValue::F32(it as f32)),
        (Value::Double(it), _, JavaType::Double) => Some(FieldValue::F64(it)),
        (Value::Bool(it), ..) => Some(FieldValue::Bool(it)),
        (Value::String(it), _, JavaType::String) => Some(FieldValue::String(it)),
        (Value::Bytes(it), _, JavaType::ByteString) => Some(FieldValue::Bytes(it.into())),
        _ => None,
    };
    converted.map(Some).ok_or_else(|| misfit(field))
}

fn convert_to_message(
    field: &FieldDescriptor,
    message_type: &Descriptor,
    value: Value,
) -> Outcome<Option<DynamicMessage>> {
    let mut builder = DynamicBuilder::new(message_type);
    let (name, value) = match (WellKnown::of(message_type), value) {
        (Some(WellKnown::Value), value) => json_member(value)?,
        (Some(WellKnown::Any), value) => {
            any::pack_into(as_message(field, value)?, &mut builder).map_err(|_| misfit(field))?;
            return Ok(Some(builder.into_partial_message()));
        }
        (Some(WellKnown::Struct), value) => ("fields", value),
        (Some(WellKnown::ListValue), value) => ("values", value),
        (_, Value::Null) => return Ok(None),
        (Some(WellKnown::Wrapper), value) => ("value", value),
        (_, value) => {
            let copy = DynamicMessage::from_message(message_type, as_message(field, value)?);
            return copy.map(Some).map_err(|_| misfit(field));
        }
    };
    set(&mut builder, message_type.find_field_by_name(name).ok_or_else(|| misfit(field))?, value)?;
    Ok(Some(builder.into_partial_message()))
}

/// The member of a `google.protobuf.Value` that holds `value`, and what it holds.
fn json_member(value: Value) -> Outcome<(&'static str, Value)> {
    let through_json = |message: &dyn MessageOrBuilder| {
        let parsed = json::printer()
            .print(message.as_message_ref())
            .and_then(|it| json::parser().parse::<well_known::Value>(it));
        json_member(from_json(&parsed.map_err(|_| fail("the value has no JSON"))?))
    };
    Ok(match value {
        Value::Null => ("null_value", value),
        Value::Bool(_) => ("bool_value", value),
        Value::Double(_) => ("number_value", value),
        Value::String(_) => ("string_value", value),
        Value::List(_) => ("list_value", value),
        Value::Map(_) => ("struct_value", value),
        Value::Int(it) if it.unsigned_abs() <= EXACT_IN_JSON => {
            ("number_value", Value::Double(it as f64))
        }
        Value::Uint(it) if it <= EXACT_IN_JSON => ("number_value", Value::Double(it as f64)),
        Value::Int(it) => ("string_value", Value::String(it.to_string())),
        Value::Uint(it) => ("string_value", Value::String(it.to_string())),
        Value::Bytes(it) => through_json(&BytesValue::of(it))?,
        Value::Timestamp(it) => through_json(&it)?,
        Value::Duration(it) => through_json(&it)?,
        Value::Message(it) => through_json(&it)?,
        Value::Type(_) => return Err(fail("a type has no JSON")),
    })
}

fn from_json(json: &well_known::Value) -> Value {
    use well_known::value::Kind;
    match &json.kind {
        Some(Kind::BoolValue(it)) => Value::Bool(*it),
        Some(Kind::NumberValue(it)) => Value::Double(*it),
        Some(Kind::StringValue(it)) => Value::String(it.clone()),
        Some(Kind::ListValue(it)) => Value::List(it.values.iter().map(from_json).collect()),
        Some(Kind::StructValue(it)) => Value::Map(
            it.fields.iter().map(|(key, it)| (Value::String(key.clone()), from_json(it))).collect(),
        ),
        _ => Value::Null,
    }
}

/// The message that stands for `value` in an `Any`.
fn as_message(field: &FieldDescriptor, value: Value) -> Outcome<DynamicMessage> {
    use well_known::{
        BoolValue, DoubleValue, Int64Value, ListValue, StringValue, Struct, UInt64Value,
    };
    let copy = |it: &dyn MessageOrBuilder| {
        DynamicBuilder::from(it.as_message_ref()).into_partial_message()
    };
    let message_type = match value {
        Value::Message(it) => return Ok(it),
        Value::Timestamp(it) => return Ok(copy(&it)),
        Value::Duration(it) => return Ok(copy(&it)),
        Value::Type(_) => return Err(misfit(field)),
        Value::Null => well_known::Value::get_descriptor(),
        Value::Bool(_) => BoolValue::get_descriptor(),
        Value::Int(_) => Int64Value::get_descriptor(),
        Value::Uint(_) => UInt64Value::get_descriptor(),
        Value::Double(_) => DoubleValue::get_descriptor(),
        Value::String(_) => StringValue::get_descriptor(),
        Value::Bytes(_) => BytesValue::get_descriptor(),
        Value::List(_) => ListValue::get_descriptor(),
        Value::Map(_) => Struct::get_descriptor(),
    };
    convert_to_message(field, message_type, value)?.ok_or_else(|| misfit(field))
}
