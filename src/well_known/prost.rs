//! prost's well-known types as ours, for setters.

use protobuf::EnumOrUnknown;

use super::value::Kind;
use crate::reflect::{IntoValue, IntoWellKnown};
use crate::rt::Input;
use crate::stack;

/// Converts each type field by field, with the function that is given or else by moving.
macro_rules! conversions {
    ($($name:ident { $($field:ident $(: $convert:path)?),* })*) => {$(
        impl From<prost_types::$name> for super::$name {
            fn from(message: prost_types::$name) -> Self {
                Self { $($field: $($convert)?(message.$field),)* ..Self::default() }
            }
        }

        impl<'a> IntoValue<'a> for prost_types::$name {
            fn into_input(self) -> Input<'a> {
                super::$name::from(self).into_input()
            }
        }

        arguments!(prost_types::$name => $name: From::from);
    )*};
}

/// Lets the setters of a type take a value of another, owned or borrowed.
macro_rules! arguments {
    ($($theirs:ty => $ours:ident: $convert:expr),*) => {$(
        impl IntoWellKnown<super::$ours> for $theirs {
            fn into_well_known(self) -> super::$ours {
                ($convert)(self)
            }
        }

        impl IntoWellKnown<super::$ours> for &$theirs {
            fn into_well_known(self) -> super::$ours {
                <$theirs as Clone>::clone(self).into_well_known()
            }
        }
    )*};
}

conversions! {
    Any { type_url, value }
    Duration { seconds, nanos }
    FieldMask { paths }
    ListValue { values: elements }
    SourceContext { file_name }
    Struct { fields: entries }
    Timestamp { seconds, nanos }
    Value { kind: kind }
}

// prost has no structs for the wrappers and for `Empty`.
arguments! {
    () => Empty: |()| super::Empty::new(),
    bool => BoolValue: super::BoolValue::of,
    f32 => FloatValue: super::FloatValue::of,
    f64 => DoubleValue: super::DoubleValue::of,
    i32 => Int32Value: super::Int32Value::of,
    i64 => Int64Value: super::Int64Value::of,
    u32 => UInt32Value: super::UInt32Value::of,
    u64 => UInt64Value: super::UInt64Value::of,
    String => StringValue: super::StringValue::of,
    Vec<u8> => BytesValue: super::BytesValue::of
}

fn elements(list: Vec<prost_types::Value>) -> Vec<super::Value> {
    stack::descend(|| list.into_iter().map(Into::into).collect())
}

fn entries(
    map: impl IntoIterator<Item = (String, prost_types::Value)>,
) -> crate::Map<String, super::Value> {
    stack::descend(|| map.into_iter().map(|(key, value)| (key, value.into())).collect())
}

fn kind(kind: Option<prost_types::value::Kind>) -> Option<Kind> {
    use prost_types::value::Kind as Theirs;
    Some(match kind? {
        Theirs::NullValue(number) => Kind::NullValue(EnumOrUnknown::from_i32(number)),
        Theirs::NumberValue(number) => Kind::NumberValue(number),
        Theirs::StringValue(text) => Kind::StringValue(text),
        Theirs::BoolValue(flag) => Kind::BoolValue(flag),
        Theirs::StructValue(object) => Kind::StructValue(object.into()),
        Theirs::ListValue(list) => Kind::ListValue(list.into()),
    })
}
