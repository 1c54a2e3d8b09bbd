//! Puts the root's own numbers and short strings straight into its builder.
//!
//! A small message is mostly those, and their trip through the binary format would take a quarter
//! of the time.

use std::num::NonZeroUsize;

use super::fast::{by_number_type, named_number, number_format, short_string};
use super::member::Store;
use super::reader::Reader;
use crate::descriptor::{FieldDescriptor, FieldType};
use crate::message::algorithm::store;
use crate::message::storage::INTERNAL;
use crate::reflect::Builder;
use crate::textual::Window;
use crate::wire::scalar::Encoding;

impl Store {
    pub(super) fn of(field: &FieldDescriptor) -> Option<Self> {
        match field.get_type() {
            _ if field.is_repeated() => None,
            FieldType::String => Some(Self::String),
            FieldType::Enum => Some(Self::Enum),
            other => by_number_type!(other, TYPE => Self::Number(number::<TYPE>)),
        }
    }

    /// Reads a value into a field that is unset, and returns the input after it. On `None`, nothing
    /// has changed.
    #[inline]
    pub(super) fn apply<'a>(
        self,
        reader: &Reader<'a, '_>,
        builder: &mut impl Builder,
        field: &FieldDescriptor,
        rest: &'a [u8],
    ) -> Option<&'a [u8]> {
        let (bits, rest) = match self {
            Self::Number(read) => {
                let (bits, len) = read(reader.tail.window(rest))?;
                (bits, rest.get(len.get()..)?)
            }
            Self::Enum => {
                named_number(reader, field, rest).map(|it| ((it.0 as u32).into(), it.1))?
            }
            Self::String => {
                // The binary parser decides whether an empty string counts as set.
                let (text, rest) = short_string(reader, rest).filter(|it| !it.0.is_empty())?;
                return builder.store_text(INTERNAL, field, text).ok().map(|()| rest);
            }
        };
        store::set_declared_bits(builder, field, bits).ok().map(|()| rest)
    }
}

fn number<const TYPE: usize>(text: &Window) -> Option<(u64, NonZeroUsize)> {
    let (word, len) = number_format::<TYPE>().read(text, true)?;
    let is_wide = const { Encoding::of(FieldType::at(TYPE)).unwrap().is_wide() };
    Some((if is_wide { word } else { (word as u32).into() }, NonZeroUsize::new(len)?))
}
