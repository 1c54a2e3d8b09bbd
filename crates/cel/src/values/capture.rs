//! Copies a value of the `cel` crate out of its evaluation.

use cel::common::types::{
    CelBool, CelBytes, CelDouble, CelDuration, CelInt, CelMap, CelNull, CelOptional, CelString,
    CelTimestamp, CelType, CelUInt, Kind,
};
use cel::common::value::Val;
use protomirror::dynamic::DynamicMessage;
use protomirror::well_known::{durations, timestamps};

use super::marks::CopyTo;
use crate::fault::{Outcome, fail};
use crate::value::Value;

/// The elements of a list or the keys of a map.
pub(crate) fn elements<'b, 'v>(
    value: &'b (dyn Val + 'v),
) -> impl Iterator<Item = &'b (dyn Val + 'v)> {
    let mut elements = value.as_iterable().map(|it| it.iter());
    std::iter::from_fn(move || elements.as_mut()?.next())
}

/// A copy of `value`, if it is a message.
pub(crate) fn message_of(value: &dyn Val) -> Option<DynamicMessage> {
    let copy = CopyTo::default();
    value.as_indexer()?.get(&copy).ok()?;
    copy.0.into_inner()
}

pub(crate) fn capture(value: &dyn Val) -> Outcome<Value> {
    let out_of_range = |_| fail("a time is outside the range of protobuf");
    Ok(if let Some(it) = value.downcast_ref::<CelBool>() {
        Value::Bool(*it.inner())
    } else if let Some(it) = value.downcast_ref::<CelString>() {
        Value::String(it.inner().to_owned())
    } else if let Some(it) = value.downcast_ref::<CelInt>() {
        Value::Int(*it.inner())
    } else if let Some(it) = value.downcast_ref::<CelUInt>() {
        Value::Uint(*it.inner())
    } else if let Some(it) = value.downcast_ref::<CelDouble>() {
        Value::Double(*it.inner())
    } else if let Some(it) = value.downcast_ref::<CelBytes>() {
        Value::Bytes(it.inner().to_owned())
    } else if let Some(it) = value.downcast_ref::<CelTimestamp>() {
        Value::Timestamp(timestamps::from_chrono(*it.inner()).map_err(out_of_range)?)
    } else if let Some(it) = value.downcast_ref::<CelDuration>() {
        Value::Duration(durations::from_chrono(*it.inner()).map_err(out_of_range)?)
    } else if let Some(it) = value.downcast_ref::<CelType>() {
        Value::Type(it.name().to_owned())
    } else if let Some(it) = value.downcast_ref::<CelOptional>() {
        it.option().map_or(Ok(Value::Null), capture)?
    } else if value.downcast_ref::<CelNull>().is_some() {
        Value::Null
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        let mut entries = Vec::from_iter(map.inner());
        entries.sort_by_key(|(key, _)| *key);
        let entries =
            entries.into_iter().map(|(key, value)| Ok((capture(key.inner())?, capture(&**value)?)));
        Value::Map(entries.collect::<Outcome<_>>()?)
    } else if let Some(map) = value.as_indexer().filter(|_| value.get_type().kind() == Kind::Map) {
        let entries = elements(value).map(|key| Ok((capture(key)?, capture(&*map.get(key)?)?)));
        Value::Map(entries.collect::<Outcome<_>>()?)
    } else if value.get_type().kind() == Kind::List {
        Value::List(elements(value).map(capture).collect::<Outcome<_>>()?)
    } else {
        let opaque = || fail(format!("a {} has no value in protobuf", value.get_type().name()));
        Value::Message(message_of(value).ok_or_else(opaque)?)
    })
}
