//! A table of an enum's value names, built once, that is quick to print from and to search.

use super::{PaddedName, part};
use crate::descriptor::{EnumDescriptor, cached};
use crate::hash::HashMap;

/// The table for one enum. It has the names that fit in a [`PaddedName`]; longer ones are looked up
/// in the descriptor.
pub(crate) struct EnumNames {
    /// The names of the values with small numbers, indexed by number.
    padded_names: Box<[Option<PaddedName>]>,
    numbers: HashMap<NameKey, i32>,
    pub(crate) has_custom_json_names: bool,
}

/// A name padded with zeros, which is hashed and compared with no branch on its length.
type NameKey = (u128, u128);

impl EnumNames {
    #[inline]
    pub(crate) fn of(enum_type: &EnumDescriptor) -> &Self {
        enum_type.cache().get_or_init(|| Self::new(enum_type))
    }

    fn new(enum_type: &EnumDescriptor) -> Self {
        let values = enum_type.get_values();
        let padded_name =
            |number| PaddedName::new(enum_type.find_value_by_number(number)?.get_name().as_bytes());
        // The table stays in proportion to the number of values, however sparse they are.
        let is_small = |&number: &i32| (number as u32 as usize) < 32 + 4 * values.len();
        let highest = values.iter().map(|value| value.get_number()).filter(is_small).max();
        let numbers = values.iter().filter_map(|value| {
            let (name, mut text) = (value.get_name().as_bytes(), [0; 32]);
            text.get_mut(..name.len())?.copy_from_slice(name);
            Some((key(&text, name.len())?, value.get_number()))
        });
        Self {
            padded_names: (0..=highest.unwrap_or(-1)).map(padded_name).collect(),
            numbers: numbers.collect(),
            has_custom_json_names: values.iter().any(|it| it.custom_json_name().is_some()),
        }
    }

    #[inline]
    pub(crate) fn padded_name(&self, number: i32) -> Option<&PaddedName> {
        self.padded_names.get(number as u32 as usize)?.as_ref()
    }

    /// The number of the value whose name is the first `len` bytes of `text`. None of those bytes
    /// may be zero.
    #[inline]
    pub(crate) fn number(&self, text: &[u8; 32], len: usize) -> Option<i32> {
        self.numbers.get(&key(text, len)?).copied()
    }
}

#[inline]
fn key(text: &[u8; 32], len: usize) -> Option<NameKey> {
    const MASKS: &[u8] = [[0xff; 32], [0; 32]].as_flattened();
    let mask = part::<32>(MASKS, 32_usize.checked_sub(len)?);
    let half =
        |start| u128::from_ne_bytes(*part(text, start)) & u128::from_ne_bytes(*part(mask, start));
    Some((half(0), half(16)))
}

cached!(EnumNames: EnumNames);
