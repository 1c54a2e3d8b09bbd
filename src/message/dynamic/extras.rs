//! Unknown fields, extensions and raw strings. Most messages have none, so they are kept apart.

use protobuf::{SpecialFields, UnknownFields, UnknownValue, UnknownValueRef};

use super::extension_set::ExtensionSet;
use super::mirror::{Mirror, Mirrored};
use super::short_bytes::ShortBytes;
use crate::descriptor::FieldDescriptor;
use crate::message::storage::raw_strings::RawStrings;
use crate::message::storage::{Extras, SetField, Slot};
use crate::message::value::ValueRef;
use crate::wire::check_field_number;
use crate::wire::raw::{self, RawValue};
use crate::{Error, Result};

/// What a message holds besides its declared fields.
#[derive(Clone, Default)]
pub struct ExtraFields {
    /// Encoded, well-formed, and in arrival order.
    pub(crate) unknown: Mirrored<ShortBytes, SpecialFields>,
    pub(crate) extensions: ExtensionSet,
    pub(crate) raw_strings: RawStrings,
}

impl ExtraFields {
    #[inline]
    pub(crate) fn unknown(&self) -> &[u8] {
        self.unknown.get()
    }

    pub(crate) fn put_unknown(&mut self, encoded: &[u8], replace: bool) {
        let unknown = self.unknown.get_mut();
        if replace {
            *unknown = ShortBytes::default();
        }
        unknown.append(encoded);
    }
}

impl Extras for ExtraFields {
    fn extension<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>> {
        self.extensions.get(field)
    }

    fn extensions(&self, first: u32, count: usize) -> Vec<SetField<'_>> {
        self.extensions.starting_at(first).take(count).collect()
    }

    fn extension_slot(&mut self, field: &FieldDescriptor) -> &mut dyn Slot {
        self.extensions.slot(field)
    }

    fn raw_strings(&self) -> &RawStrings {
        &self.raw_strings
    }

    fn raw_strings_mut(&mut self) -> &mut RawStrings {
        &mut self.raw_strings
    }
}

impl Mirror<SpecialFields> for ShortBytes {
    fn to_stock(&self) -> SpecialFields {
        let mut special = SpecialFields::new();
        add_to_stock(self, special.mut_unknown_fields());
        special
    }

    fn updated_from(&self, edited: &SpecialFields) -> Self {
        if self.to_stock() == *edited {
            return self.clone();
        }
        let mut encoded = encode_stock_unknown(edited.unknown_fields());
        let groups = raw::pieces_by_nesting(self).filter(|(in_group, ..)| *in_group);
        groups.for_each(|(_, number, value)| value.append(number, &mut encoded));
        Self::Heap(encoded)
    }
}

/// Adds all but the groups, for which stock rust-protobuf has no place.
fn add_to_stock(encoded: &[u8], stock: &mut UnknownFields) {
    for (in_group, number, value) in raw::pieces_by_nesting(encoded) {
        let value = match value {
            RawValue::Varint(value) if !in_group => UnknownValue::Varint(value),
            RawValue::Fixed32(value) if !in_group => UnknownValue::Fixed32(value),
            RawValue::Fixed64(value) if !in_group => UnknownValue::Fixed64(value),
            RawValue::Delimited(bytes) if !in_group => UnknownValue::LengthDelimited(bytes.into()),
            _ => continue,
        };
        stock.add_value(number, value);
    }
}

/// `StorageMut::put_unknown` for a message that has only stock rust-protobuf's storage.
pub(crate) fn put_stock_unknown(
    stock: &mut UnknownFields,
    encoded: &[u8],
    replace: bool,
) -> Result<()> {
    if let Some((_, number, _)) = raw::pieces_by_nesting(encoded).find(|(in_group, ..)| *in_group) {
        let problem = format!("rust-protobuf's own types cannot hold the unknown group {number}");
        return Err(Error::unsupported(problem));
    }
    if replace {
        *stock = UnknownFields::new();
    }
    add_to_stock(encoded, stock);
    Ok(())
}

/// Stock unknown fields by number, since they have no order of arrival. Its API takes any `u32` as
/// a number; one that no tag can carry is left out.
pub(crate) fn encode_stock_unknown(stock: &UnknownFields) -> Vec<u8> {
    let valid = stock.iter().filter(|(number, _)| check_field_number(*number).is_ok());
    let mut fields: Vec<_> = valid.collect();
    fields.sort_by_key(|(number, _)| *number);
    let mut encoded = Vec::new();
    for (number, value) in fields {
        let value = match value {
            UnknownValueRef::Varint(value) => RawValue::Varint(value),
            UnknownValueRef::Fixed32(value) => RawValue::Fixed32(value),
            UnknownValueRef::Fixed64(value) => RawValue::Fixed64(value),
            UnknownValueRef::LengthDelimited(bytes) => RawValue::Delimited(bytes),
        };
        value.append(number, &mut encoded);
    }
    encoded
}
