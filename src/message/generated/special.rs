//! The `special_fields` of a generated struct.

use std::ops::{Deref, DerefMut};

use crate::message::dynamic::extras::ExtraFields;

/// What a generated message holds besides its declared fields: unknown fields, extensions, and the
/// bytes of proto2 strings that are not UTF-8. It is one null pointer while there are none.
///
/// It dereferences to rust-protobuf's type of this name, which shows every unknown field but the
/// groups. What is put there is written with the message.
#[derive(Clone, Default)]
pub struct SpecialFields(Option<Box<ExtraFields>>);

impl SpecialFields {
    /// Nothing.
    pub const fn new() -> Self {
        Self(None)
    }

    /// Drops everything.
    pub fn clear(&mut self) {
        self.0 = None;
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The unknown fields, encoded.
    #[inline]
    pub(crate) fn unknown(&self) -> &[u8] {
        self.extras().map_or(&[], ExtraFields::unknown)
    }

    #[inline]
    pub(crate) fn extras(&self) -> Option<&ExtraFields> {
        self.0.as_deref()
    }

    pub(crate) fn extras_mut(&mut self) -> &mut ExtraFields {
        self.0.get_or_insert_default()
    }
}

impl Deref for SpecialFields {
    type Target = protobuf::SpecialFields;

    fn deref(&self) -> &protobuf::SpecialFields {
        static EMPTY: protobuf::SpecialFields = protobuf::SpecialFields::new();
        self.0.as_ref().map_or(&EMPTY, |extras| extras.unknown.stock())
    }
}

impl DerefMut for SpecialFields {
    fn deref_mut(&mut self) -> &mut protobuf::SpecialFields {
        self.0.get_or_insert_default().unknown.stock_mut()
    }
}

impl From<protobuf::SpecialFields> for SpecialFields {
    fn from(stock: protobuf::SpecialFields) -> Self {
        let mut special = Self::new();
        *special = stock;
        special
    }
}
