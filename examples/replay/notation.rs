//! Values as a trace spells them.

use protomirror::prelude::*;
use protomirror::reflect::{Value, ValueRef};

use super::player::{Failure, Schema, found};

pub fn print(value: ValueRef<'_>) -> String {
    match value {
        ValueRef::Bool(value) => format!("bool:{value}"),
        ValueRef::I32(value) => format!("i32:{value}"),
        ValueRef::I64(value) => format!("i64:{value}"),
        ValueRef::U32(value) => format!("u32:{value}"),
        ValueRef::U64(value) => format!("u64:{value}"),
        ValueRef::F32(value) => format!("f32:{:08x}", value.to_bits()),
        ValueRef::F64(value) => format!("f64:{:016x}", value.to_bits()),
        ValueRef::String(text) => format!("str:{}", to_hex(text.as_bytes())),
        ValueRef::Bytes(bytes) => format!("bytes:{}", to_hex(bytes)),
        ValueRef::Enum(enum_type, number) => format!("enum:{}:{number}", enum_type.get_full_name()),
        ValueRef::Message(message) => {
            let name = message.get_descriptor_for_type().get_full_name();
            format!("msg:{name}:{}", to_hex(&message.to_deterministic_bytes()))
        }
        ValueRef::List(list) => {
            format!("list:{}", list.iter().map(print).collect::<Vec<_>>().join(","))
        }
    }
}

pub fn parse(schema: &Schema, word: &str) -> Result<Value, Failure> {
    match found(word.split_once(':'), "value", word)? {
        ("msg", _) => message(schema, word).map(Value::Message),
        ("list", "") => Ok(Value::List(Vec::new())),
        ("list", words) => {
            let elements = words.split(',').map(|word| parse(schema, word));
            elements.collect::<Result<_, _>>().map(Value::List)
        }
        (kind, text) => found(scalar(schema, kind, text), "value", word),
    }
}

fn scalar(schema: &Schema, kind: &str, text: &str) -> Option<Value> {
    Some(match kind {
        "bool" => Value::Bool(text.parse().ok()?),
        "i32" => Value::I32(text.parse().ok()?),
        "i64" => Value::I64(text.parse().ok()?),
        // Java was given these as an Integer and a Long, which matters when it widens them.
        "u32" => Value::I32(text.parse::<u32>().ok()?.cast_signed()),
        "u64" => Value::I64(text.parse::<u64>().ok()?.cast_signed()),
        "f32" => Value::F32(f32::from_bits(u32::from_str_radix(text, 16).ok()?)),
        "f64" => Value::F64(f64::from_bits(u64::from_str_radix(text, 16).ok()?)),
        "str" => Value::String(String::from_utf8(from_hex(text)?).ok()?),
        "bytes" => Value::Bytes(from_hex(text)?.into()),
        "enum" => {
            let (name, number) = text.split_once(':')?;
            Value::Enum(schema.pool.find_enum_type_by_name(name)?.clone(), number.parse().ok()?)
        }
        _ => return None,
    })
}

/// The message may lack required fields.
pub fn message(schema: &Schema, word: &str) -> Result<Box<dyn Message>, Failure> {
    let parts = word.strip_prefix("msg:").and_then(|rest| rest.split_once(':'));
    let (type_name, hex) = found(parts, "message", word)?;
    let mut builder = schema.new_builder(type_name)?;
    builder.merge_from_bytes_with(found(from_hex(hex), "message", word)?, &schema.registry)?;
    Ok(builder.into_partial_message())
}

pub fn bytes(word: &str) -> Result<Vec<u8>, Failure> {
    found(word.strip_prefix("bytes:").and_then(from_hex), "byte string", word)
}

/// A negative index becomes one that is out of bounds too.
pub fn index(word: &str) -> Result<usize, Failure> {
    found(word.parse().ok().map(isize::cast_unsigned), "index", word)
}

pub fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn from_hex(hex: &str) -> Option<Vec<u8>> {
    let starts = (0..hex.len()).step_by(2);
    starts.map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()).collect()
}
