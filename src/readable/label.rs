//! Field names as a format spells them, made once per type.
//!
//! A label is padded to a fixed size, so writing or matching one takes a few instructions where a
//! name of any length would take a call.

const SIZE: usize = 32;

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
    pub(crate) fn new(text: &[u8]) -> Option<Self> {
        let mut padded = [0; SIZE];
        padded.get_mut(..text.len())?.copy_from_slice(text);
        Some(Self { padded, len: (text.len() as u8).try_into().ok()? })
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len.get().into()
    }

    #[inline(always)]
    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        super::put_padded(out, &self.padded, self.len());
    }

    /// Writes the label between two bytes, of which the first may be left out, all in one step.
    #[inline(always)]
    pub(crate) fn write_between(&self, out: &mut Vec<u8>, before: Option<u8>, after: u8) {
        let (start, skip) = (out.len(), usize::from(before.is_some()));
        out.extend_from_slice(&[before.unwrap_or_default(); SIZE + 2]);
        let room = &mut out[start + skip..][..=SIZE];
        room[..SIZE].copy_from_slice(&self.padded);
        room[self.len()] = after;
        out.truncate(start + skip + self.len() + 1);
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
        let lead = *input.first_chunk::<2>()?;
        for (label, rank) in labels.get(first..)?.iter().take(GUESSES).zip(first..) {
            if let Some(label) = label
                && (label.padded.starts_with(&lead) || label.len() == 1)
                && label.starts(input)
                && accepts(label.len())
            {
                return Some((rank, label.len()));
            }
        }
        None
    }

    #[inline(always)]
    fn starts(&self, input: &[u8]) -> bool {
        let Some(window) = input.first_chunk::<SIZE>() else {
            return input.starts_with(&self.padded[..self.len()]);
        };
        let mut left = self.len();
        for (ours, theirs) in self.padded.as_chunks().0.iter().zip(window.as_chunks().0) {
            let difference = u64::from_le_bytes(*ours) ^ u64::from_le_bytes(*theirs);
            if left <= 8 {
                return difference << (64 - 8 * left) == 0;
            } else if difference != 0 {
                break;
            }
            left -= 8;
        }
        false
    }
}
