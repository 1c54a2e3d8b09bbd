//! Serializes a generated enum as its JSON name, and deserializes it from a name or a number.

use std::fmt;
use std::marker::PhantomData;

use serde_core::de::{self, Deserializer, Unexpected, Visitor};
use serde_core::ser::Serializer;

use crate::reflect::ProtocolMessageEnum;

/// `Serialize::serialize`
pub fn serialize_enum<S: Serializer>(
    value: &impl ProtocolMessageEnum,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(value.get_value_descriptor().get_json_name())
}

/// `Deserialize::deserialize`
pub fn deserialize_enum<'de, E: ProtocolMessageEnum, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<E, D::Error> {
    deserializer.deserialize_any(NameOrNumber(PhantomData))
}

struct NameOrNumber<E>(PhantomData<E>);

impl<E: ProtocolMessageEnum> Visitor<'_> for NameOrNumber<E> {
    type Value = E;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a value of {}", E::get_descriptor().get_full_name())
    }

    fn visit_str<F: de::Error>(self, name: &str) -> Result<E, F> {
        let enum_type = E::get_descriptor();
        let named =
            enum_type.find_value_by_name(name).or_else(|| enum_type.find_value_by_json_name(name));
        let number = named.map(|value| value.get_number()).or_else(|| name.parse().ok());
        number.and_then(E::for_number).ok_or_else(|| F::invalid_value(Unexpected::Str(name), &self))
    }

    fn visit_i64<F: de::Error>(self, number: i64) -> Result<E, F> {
        let value = number.try_into().ok().and_then(E::for_number);
        value.ok_or_else(|| F::invalid_value(Unexpected::Signed(number), &self))
    }

    fn visit_u64<F: de::Error>(self, number: u64) -> Result<E, F> {
        let value = number.try_into().ok().and_then(E::for_number);
        value.ok_or_else(|| F::invalid_value(Unexpected::Unsigned(number), &self))
    }
}
