//! Conversions between our well-known types and rust-protobuf's.
//!
//! Unknown fields go along, except groups, which rust-protobuf's structs cannot hold.

use protobuf::well_known_types::{self as stock, struct_ as stock_struct};
use protobuf::{EnumOrUnknown, SpecialFields};

use super::value::Kind;
use crate::rt::WellKnownSpecialFields;
use crate::rt::stock_well_known::sealed::HasStockType;
use crate::stack;

/// Converts each type field by field, with the two functions that are given or else by moving.
macro_rules! conversions {
    ($($module:ident::$name:ident { $($field:ident $(: $to_ours:path, $to_stock:path)?),* })*) => {$(
        impl From<stock::$module::$name> for super::$name {
            fn from(message: stock::$module::$name) -> Self {
                let is_plain = message.special_fields == SpecialFields::new();
                Self {
                    $($field: $($to_ours)?(message.$field),)*
                    special_fields: match is_plain {
                        true => WellKnownSpecialFields::new(),
                        false => message.special_fields.into(),
                    },
                }
            }
        }

        impl From<super::$name> for stock::$module::$name {
            fn from(message: super::$name) -> Self {
                let special_fields = SpecialFields::clone(&message.special_fields);
                Self { $($field: $($to_stock)?(message.$field),)* special_fields }
            }
        }

        impl HasStockType for super::$name {
            type Stock = stock::$module::$name;

            fn special(&self) -> &WellKnownSpecialFields {
                &self.special_fields
            }
        }

        impl super::any::Packable for super::$name {
            fn full_name() -> String {
                Self::get_descriptor().get_full_name().to_owned()
            }
        }
    )*};
}

conversions! {
    any::Any { type_url, value }
    duration::Duration { seconds, nanos }
    empty::Empty {}
    field_mask::FieldMask { paths }
    source_context::SourceContext { file_name }
    struct_::ListValue { values: elements, elements }
    struct_::Struct { fields: entries_by_key, entries }
    struct_::Value { kind: our_kind, stock_kind }
    timestamp::Timestamp { seconds, nanos }
    wrappers::BoolValue { value }
    wrappers::BytesValue { value }
    wrappers::DoubleValue { value }
    wrappers::FloatValue { value }
    wrappers::Int32Value { value }
    wrappers::Int64Value { value }
    wrappers::StringValue { value }
    wrappers::UInt32Value { value }
    wrappers::UInt64Value { value }
}

fn elements<A: Into<B>, B>(list: Vec<A>) -> Vec<B> {
    stack::descend(|| list.into_iter().map(A::into).collect())
}

fn entries<A: Into<B>, B, M: FromIterator<(String, B)>>(
    map: impl IntoIterator<Item = (String, A)>,
) -> M {
    stack::descend(|| map.into_iter().map(|(key, value)| (key, value.into())).collect())
}

/// A `HashMap`'s order is random, so its entries are taken in that of their keys.
fn entries_by_key<A: Into<B>, B, M: FromIterator<(String, B)>>(
    map: impl IntoIterator<Item = (String, A)>,
) -> M {
    entries(std::collections::BTreeMap::from_iter(map))
}

fn our_kind(kind: Option<stock_struct::value::Kind>) -> Option<Kind> {
    use stock_struct::value::Kind as Stock;
    Some(match kind? {
        Stock::NullValue(null) => Kind::NullValue(EnumOrUnknown::from_i32(null.value())),
        Stock::NumberValue(number) => Kind::NumberValue(number),
        Stock::StringValue(text) => Kind::StringValue(text),
        Stock::BoolValue(flag) => Kind::BoolValue(flag),
        Stock::StructValue(object) => Kind::StructValue(object.into()),
        Stock::ListValue(list) => Kind::ListValue(list.into()),
        _ => unreachable!("the pinned rust-protobuf has six kinds"),
    })
}

fn stock_kind(kind: Option<Kind>) -> Option<stock_struct::value::Kind> {
    use stock_struct::value::Kind as Stock;
    Some(match kind? {
        Kind::NullValue(null) => Stock::NullValue(EnumOrUnknown::from_i32(null.value())),
        Kind::NumberValue(number) => Stock::NumberValue(number),
        Kind::StringValue(text) => Stock::StringValue(text),
        Kind::BoolValue(flag) => Stock::BoolValue(flag),
        Kind::StructValue(object) => Stock::StructValue(object.into()),
        Kind::ListValue(list) => Stock::ListValue(list.into()),
    })
}

impl From<stock_struct::NullValue> for super::NullValue {
    fn from(_: stock_struct::NullValue) -> Self {
        Self::NULL_VALUE
    }
}

impl From<super::NullValue> for stock_struct::NullValue {
    fn from(_: super::NullValue) -> Self {
        Self::NULL_VALUE
    }
}
