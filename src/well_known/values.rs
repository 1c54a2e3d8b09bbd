//! Makes a [`Value`], as Java's `Values` does.

use std::collections::{BTreeMap, HashMap};

use super::value::Kind;
use super::{ListValue, NullValue, Struct, Value, structs};
use crate::Map;

/// The value that JSON calls `null`.
#[doc(alias = "ofNull")]
pub fn of_null() -> Value {
    of(NullValue::NULL_VALUE)
}

/// A value that holds a `bool`, a number, a string, a [`Struct`], a [`ListValue`], or a `Vec` or a
/// map of values. A `HashMap`'s entries are put in the order of their keys.
pub fn of(content: impl Content) -> Value {
    Value { kind: Some(content.into_kind()), ..Value::default() }
}

/// What a [`Value`] can hold.
pub trait Content {
    #[doc(hidden)]
    fn into_kind(self) -> Kind;
}

macro_rules! contents {
    ($($type:ty: |$content:ident| $kind:expr;)*) => {$(
        impl Content for $type {
            fn into_kind(self) -> Kind {
                let $content = self;
                $kind
            }
        }
    )*};
}

contents! {
    NullValue: |null| Kind::NullValue(null.into());
    bool: |flag| Kind::BoolValue(flag);
    f64: |number| Kind::NumberValue(number);
    i32: |number| Kind::NumberValue(number.into());
    &str: |text| Kind::StringValue(text.to_owned());
    String: |text| Kind::StringValue(text);
    Struct: |object| Kind::StructValue(object);
    ListValue: |list| Kind::ListValue(list);
    Vec<Value>: |values| Kind::ListValue(ListValue { values, ..ListValue::default() });
    HashMap<String, Value>: |fields| Kind::StructValue(structs::of(BTreeMap::from_iter(fields)));
    BTreeMap<String, Value>: |fields| Kind::StructValue(structs::of(fields));
    Map<String, Value>: |fields| Kind::StructValue(structs::of(fields));
}
