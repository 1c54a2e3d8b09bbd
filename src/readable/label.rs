//! Field names as a format spells them, made once per type.
//!
//! A label is padded to a fixed size, so writing or matching one takes a few instructions where a
//! name of any length would take a call.

use wide::u8x16;

use super::buffer::PADDING as SIZE;
use super::{Pen, Window, part};
use crate::descriptor::FieldDescriptor;
use crate::wire::rarely;

/// The text that introduces a field. A field whose text does not fit has none.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(crate) struct Label {
    padded: [u8; SIZE],
    /// A bit for each byte of the text, sixteen to a mask.
    masks: [u16; 2],
    len: std::num::NonZeroU8,
}

/// The labels of a type's fields, by rank.
pub(crate) type Labels = [Option<Label>];

impl Label {
    pub(crate) const MAX_LEN: usize = SIZE;

    /// Fields mostly come in number order, so a parser tries this many before it looks a name up.
    pub(crate) const GUESSES: usize = 16;

    /// Stands for no label: no UTF-8 starts with it.
    pub(crate) const NEVER: Self =
        Self { padded: [0xff; SIZE], masks: [1, 0], len: std::num::NonZeroU8::MIN };

    pub(crate) fn new(text: &[u8]) -> Option<Self> {
        let mut padded = [0; SIZE];
        padded[..SIZE - 1].get_mut(..text.len())?.copy_from_slice(text);
        let mask = (1_u64 << text.len()) - 1;
        let masks = [mask as u16, (mask >> 16) as u16];
        Some(Self { padded, masks, len: (text.len() as u8).try_into().ok()? })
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
        pen.padded(&self.padded, self.len() % SIZE);
    }

    /// The rank and the length of a label that starts `input` and that `accepts` takes.
    #[inline(always)]
    pub(crate) fn guess(
        labels: &Labels,
        first: usize,
        input: &Window,
        accepts: impl Fn(usize) -> bool,
    ) -> Option<(usize, usize)> {
        for (label, rank) in labels.get(first..)?.iter().zip(first..first + Self::GUESSES) {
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
    pub(crate) fn starts(&self, input: &Window) -> bool {
        let differences = |start| {
            let [ours, theirs] = [&self.padded[..], input].map(|it| u8x16::from(*part(it, start)));
            !ours.simd_eq(theirs).to_bitmask() as u16
        };
        let rest_is_alike = || {
            rarely();
            differences(16) & self.masks[1] == 0
        };
        differences(0) & self.masks[0] == 0 && (self.masks[1] == 0 || rest_is_alike())
    }
}
