//! Compares cells with the value in a condition.

use std::cmp::Ordering;

use protomirror::reflect::ValueRef;
use protomirror::well_known::WellKnown;

use crate::encode::times::nanos_of;
use crate::encode::{Cell, FieldSource, scalars};

/// The value that a condition compares with, in the terms of cells.
#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Bool(bool),
    /// An integer, or an enum value's number.
    Integer(i128),
    Float(f32),
    Double(f64),
    /// A string or bytes.
    Bytes(&'a [u8]),
    /// A timestamp or a duration, in nanoseconds.
    Time(i128),
}

impl<'a> Operand<'a> {
    /// The operand for the column `source`, or `None` if its cells cannot be compared with `value`.
    pub(super) fn new(value: ValueRef<'a>, source: &FieldSource<'_>) -> Option<Self> {
        Some(match value {
            ValueRef::Bool(value) => Self::Bool(value),
            ValueRef::I32(value) | ValueRef::Enum(_, value) => Self::Integer(value.into()),
            ValueRef::I64(value) => Self::Integer(value.into()),
            ValueRef::U32(value) => Self::Integer(value.into()),
            ValueRef::U64(value) => Self::Integer(value.into()),
            ValueRef::F32(value) => Self::Float(value),
            ValueRef::F64(value) => Self::Double(value),
            _ if source.field.get_enum_type().is_some() => return None,
            ValueRef::String(text) => Self::Bytes(text.as_bytes()),
            ValueRef::Bytes(bytes) => Self::Bytes(bytes),
            ValueRef::Message(time) => match WellKnown::of(time.get_descriptor_for_type())? {
                WellKnown::Timestamp | WellKnown::Duration => Self::Time(nanos_of(time)?),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// The order of `cell` against the operand, where the inner `None` is that of a NaN. The outer
    /// one means that the cell must become a message to be compared.
    #[inline]
    pub(super) fn order(self, cell: &Cell<'_>) -> Option<Option<Ordering>> {
        Some(match (self, cell) {
            (Self::Integer(operand), _) => scalars::integer::<i128>(cell)?.partial_cmp(&operand),
            (Self::Bool(operand), Cell::Bool(value)) => value.partial_cmp(&operand),
            (Self::Float(operand), _) => scalars::float(cell)?.partial_cmp(&operand),
            (Self::Double(operand), _) => scalars::double(cell)?.partial_cmp(&operand),
            (Self::Bytes(operand), Cell::Text(text)) => text.as_bytes().partial_cmp(operand),
            (Self::Bytes(operand), &Cell::Bytes(bytes)) => bytes.partial_cmp(operand),
            (Self::Time(operand), Cell::Time(nanos)) => nanos.partial_cmp(&operand),
            _ => return None,
        })
    }

    /// Whether the nanoseconds that `_exact_times` may add to `cell` could change its order.
    #[inline]
    pub(super) fn is_near(self, cell: &Cell<'_>) -> bool {
        matches!((self, cell), (Self::Time(operand), Cell::Time(nanos)) if (nanos - operand).abs() < 1000)
    }
}
