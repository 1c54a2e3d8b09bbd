//! The types that are known when an expression is compiled.

use std::fmt;

use protomirror::descriptor::{Descriptor, FieldDescriptor, FieldType};
use protomirror::well_known::WellKnown;

/// The type of a variable or of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// Known only at run time, as for an `Any`, a `Value`, or a wrapper, which may be null.
    Dyn,
    /// The type of `null`.
    Null,
    /// `bool`.
    Bool,
    /// A signed integer or an enum value.
    Int,
    /// An unsigned integer.
    Uint,
    /// `float` or `double`.
    Double,
    /// `string`.
    String,
    /// `bytes`.
    Bytes,
    /// `google.protobuf.Timestamp`.
    Timestamp,
    /// `google.protobuf.Duration`.
    Duration,
    /// The type of `type(x)`.
    Type,
    /// A list, with the type of its elements.
    List(Box<Self>),
    /// A map, with the types of its keys and values.
    Map(Box<Self>, Box<Self>),
    /// A value that may be absent, as `a.?b` gives.
    Optional(Box<Self>),
    /// A message that CEL has no other type for.
    Message(Descriptor),
}

impl Type {
    /// The type that CEL gives a message.
    pub fn of_message(message_type: &Descriptor) -> Self {
        match WellKnown::of(message_type) {
            Some(WellKnown::Timestamp) => Self::Timestamp,
            Some(WellKnown::Duration) => Self::Duration,
            Some(WellKnown::Any | WellKnown::Value | WellKnown::Wrapper) => Self::Dyn,
            Some(WellKnown::Struct | WellKnown::ListValue) => {
                Self::of_field(&message_type.get_fields()[0])
            }
            _ => Self::Message(message_type.clone()),
        }
    }

    /// The type of a whole field: a list, a map, or one value.
    pub fn of_field(field: &FieldDescriptor) -> Self {
        match field.get_map_key_field().zip(field.get_map_value_field()) {
            Some((key, value)) => {
                Self::Map(Self::of_element(key).into(), Self::of_element(value).into())
            }
            None if field.is_repeated() => Self::List(Self::of_element(field).into()),
            None => Self::of_element(field),
        }
    }

    /// The type of one value of a field.
    pub fn of_element(field: &FieldDescriptor) -> Self {
        use FieldType as Field;
        match (field.get_message_type(), field.get_type()) {
            (Some(message_type), _) => Self::of_message(message_type),
            (_, Field::Bool) => Self::Bool,
            (_, Field::Uint32 | Field::Uint64 | Field::Fixed32 | Field::Fixed64) => Self::Uint,
            (_, Field::Float | Field::Double) => Self::Double,
            (_, Field::String) => Self::String,
            (_, Field::Bytes) => Self::Bytes,
            _ => Self::Int,
        }
    }

    /// The type that one of the `cel` crate's declarations stands for.
    pub(crate) fn of_declared(declared: &cel::common::types::Type) -> Self {
        let mut parameters = declared.parameters().map(Self::of_declared);
        let mut next = || Box::new(parameters.next().unwrap_or(Self::Dyn));
        let all = [
            Self::Null,
            Self::Bool,
            Self::Int,
            Self::Uint,
            Self::Double,
            Self::String,
            Self::Bytes,
        ];
        match declared.name() {
            "list" => Self::List(next()),
            "map" => Self::Map(next(), next()),
            "optional_type" => Self::Optional(next()),
            name => (all.into_iter().chain([Self::Timestamp, Self::Duration, Self::Type]))
                .find(|it| it.name() == name)
                .unwrap_or(Self::Dyn),
        }
    }

    /// The name that `type(x)` has for a value of this type.
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Dyn => "dyn",
            Self::Null => "null_type",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Timestamp => "google.protobuf.Timestamp",
            Self::Duration => "google.protobuf.Duration",
            Self::Type => "type",
            Self::List(_) => "list",
            Self::Map(..) => "map",
            Self::Optional(_) => "optional_type",
            Self::Message(message_type) => message_type.get_full_name(),
        }
    }

    /// Whether a value of this type may have the type `other` at run time.
    pub(crate) fn may_be(&self, other: &Self) -> bool {
        *self == Self::Dyn || *other == Self::Dyn || self.name() == other.name()
    }

    /// Whether values of the two types can be equal. Numbers of any type can.
    pub(crate) fn may_equal(&self, other: &Self) -> bool {
        let is_nullable = |it: &Self| {
            matches!(it, Self::Message(_) | Self::Timestamp | Self::Duration | Self::Optional(_))
        };
        self.may_be(other)
            || (self.is_number() && other.is_number())
            || (*self == Self::Null && is_nullable(other))
            || (*other == Self::Null && is_nullable(self))
    }

    pub(crate) fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Uint | Self::Double)
    }

    /// Whether a value of this type may hold others.
    pub(crate) fn is_compound(&self) -> bool {
        matches!(
            self,
            Self::Dyn | Self::List(_) | Self::Map(..) | Self::Optional(_) | Self::Message(_)
        )
    }

    /// The type that the values of both have.
    pub(crate) fn join(self, other: Self) -> Self {
        if self == other { self } else { Self::Dyn }
    }
}

/// As CEL spells it, such as `map(string, int)`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::List(inner) | Self::Optional(inner) => write!(f, "{}({inner})", self.name()),
            Self::Map(key, value) => write!(f, "map({key}, {value})"),
            _ => f.write_str(self.name()),
        }
    }
}
