//! Field names as a format spells them, made once per type.
//!
//! A name is padded to a fixed size, so writing or matching one takes a few instructions where a
//! name of any length would take a call.

use std::num::NonZeroU8;

use wide::u8x16;

use super::{Appender, Window, part};
use crate::descriptor::FieldDescriptor;
use crate::wire::rarely;

/// A field's name with the punctuation around it, padded to a fixed size. A field whose name is too
/// long has none.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(crate) struct PaddedName {
    padded: [u8; Self::MAX_LEN],
    len: NonZeroU8,
}

/// The names of a type's fields, by rank.
pub(crate) type PaddedNames = [Option<PaddedName>];

impl PaddedName {
    pub(crate) const MAX_LEN: usize = 31;

    /// The number of following fields that a parser tries before it looks a name up. Fields mostly
    /// come in number order.
    pub(crate) const GUESSES: usize = 16;

    /// A name that matches no input, since no UTF-8 starts with its first byte.
    pub(crate) const NEVER: Self = Self { padded: [0xff; Self::MAX_LEN], len: NonZeroU8::MIN };

    pub(crate) fn new(text: &[u8]) -> Option<Self> {
        let mut padded = [0; Self::MAX_LEN];
        padded.get_mut(..text.len())?.copy_from_slice(text);
        Some(Self { padded, len: NonZeroU8::new(text.len() as u8)? })
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len.get().into()
    }

    #[inline]
    pub(crate) fn write(&self, appender: &mut Appender<'_>) {
        // The mask tells the compiler the bound.
        appender.padded(&self.padded, self.len() & Self::MAX_LEN);
    }

    /// Finds a name that starts `input` and that `accepts` approves. Returns its field's rank and
    /// its length.
    #[inline]
    pub(crate) fn guess(
        padded_names: &PaddedNames,
        first: usize,
        input: &Window,
        accepts: impl Fn(usize) -> bool,
    ) -> Option<(usize, usize)> {
        for (padded_name, rank) in
            padded_names.get(first..)?.iter().zip(first..first + Self::GUESSES)
        {
            if let Some(padded_name) = padded_name
                && padded_name.starts(input)
                && accepts(padded_name.len())
            {
                return Some((rank, padded_name.len()));
            }
        }
        None
    }

    #[inline]
    pub(crate) fn starts(&self, input: &Window) -> bool {
        let alike_from = |start| {
            let [ours, theirs] = [&self.padded[..], input].map(|it| u8x16::from(*part(it, start)));
            start + ours.simd_eq(theirs).to_bitmask().trailing_ones() as usize
        };
        match alike_from(0) {
            alike if alike >= self.len() => true,
            ..16 => false,
            _ => {
                rarely();
                alike_from(15) >= self.len()
            }
        }
    }
}

/// The entry of `field` in a table by rank. An extension has none.
#[inline]
pub(crate) fn entry_of<'t, T>(field: &FieldDescriptor, table: &'t [T]) -> Option<&'t T> {
    table.get(field.rank()).filter(|_| !field.is_extension())
}
