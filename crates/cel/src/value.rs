//! The result of an expression.

use protomirror::dynamic::DynamicMessage;
use protomirror::well_known::{Duration, Timestamp};

/// A value of CEL. An optional is its value, or `Null`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `null`, which an unset wrapper is too.
    Null,
    /// A `bool`.
    Bool(bool),
    /// A signed integer or an enum value.
    Int(i64),
    /// An unsigned integer.
    Uint(u64),
    /// A `float` or a `double`.
    Double(f64),
    /// A `string`.
    String(String),
    /// A `bytes` value.
    Bytes(Vec<u8>),
    /// A point in time.
    Timestamp(Timestamp),
    /// A length of time.
    Duration(Duration),
    /// A type, by its name.
    Type(String),
    /// A list.
    List(Vec<Self>),
    /// The keys and values of a map. A field's come in its order, and any other map's by key.
    Map(Vec<(Self, Self)>),
    /// A message that CEL has no other value for.
    Message(DynamicMessage),
}
