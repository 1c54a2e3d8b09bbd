//! Field names as a format spells them, made once per type.
//!
//! A label is padded to a fixed size, so writing or matching one takes a few instructions where a
//! name of any length would take a call.

use wide::u8x16;

use super::Pen;
use super::buffer::PADDING as SIZE;
use crate::descriptor::FieldDescriptor;

/// A parser tries this many labels in order before it looks a name up.
const GUESSES: usize = 16;

/// The text that introduces a field. A field whose text does not fit has none.
#[derive(Clone, Copy)]
pub(crate) struct Label {
    padded: [u8; SIZE],
    len: std::num::NonZeroU8,
}

/// The labels of a type's fields, by rank.
pub(crate) type Labels = [Option<Label>];

impl Label {
    pub(crate) const MAX_LEN: usize = SIZE;

    pub(crate) fn new(text: &[u8]) -> Option<Self> {
        let mut padded = [0; SIZE];
        padded.get_mut(..text.len())?.copy_from_slice(text);
        Some(Self { padded, len: (text.len() as u8).try_into().ok()? })
    }

    /// The label of `field`, if that is lent by `by_rank`. Its place there gives its rank, which
    /// spares two loads that the next branch would wait for.
    #[inline(always)]
    pub(crate) fn of<'l>(
        field: &FieldDescriptor,
        by_rank: &[FieldDescriptor],
        labels: &'l Labels,
    ) -> Option<&'l Self> {
        let offset = std::ptr::from_ref(field).addr().wrapping_sub(by_rank.as_ptr().addr());
        labels.get(offset / size_of::<FieldDescriptor>())?.as_ref()
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len.get().into()
    }

    #[inline(always)]
    pub(crate) fn write(&self, pen: &mut Pen<'_>) {
        pen.padded(&self.padded, self.len());
    }

    /// The rank and the length of a label that starts `input` and that `accepts` takes. Fields
    /// mostly come in number order, so only a few from rank `first` on are tried.
    #[inline(always)]
    pub(crate) fn guess(
        labels: &Labels,
        first: usize,
        input: &[u8],
        accepts: impl Fn(usize) -> bool,
    ) -> Option<(usize, usize)> {
        for (label, rank) in labels.get(first..)?.iter().zip(first..first + GUESSES) {
            if let Some(label) = label
                && label.starts(input)
                && accepts(label.len())
            {
                return Some((rank, label.len()));
            }
        }
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn starts(&self, input: &[u8]) -> bool {
        let ours: &[[u8; 16]] = self.padded.as_chunks().0;
        let alike = |ours: &[u8; 16], theirs: &[u8; 16]| {
            u8x16::from(*ours).simd_eq(u8x16::from(*theirs)).to_bitmask().trailing_ones() as usize
        };
        match input.first_chunk().map(|first| alike(&ours[0], first)) {
            Some(len) if len >= self.len() => true,
            Some(..16) => false,
            _ => match input.first_chunk::<SIZE>() {
                Some(window) => 16 + alike(&ours[1], &window.as_chunks().0[1]) >= self.len(),
                None => input.starts_with(&self.padded[..self.len()]),
            },
        }
    }
}
