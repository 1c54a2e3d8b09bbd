//! Replacements of byte ranges in a text.

use std::ops::Range;

/// A range of a text, and the bytes that replace it.
pub(crate) type Patch = (Range<usize>, Vec<u8>);

/// The pieces of `text` after the patches, in order. Each comes with the range of `text` that it
/// stands for, and with whether it is a copy of that range.
///
/// Insertions at one offset keep their order. Where patches overlap, the union of their ranges goes.
pub(crate) fn patched<'a>(
    text: &'a [u8],
    patches: &'a mut [Patch],
) -> impl Iterator<Item = (Range<usize>, &'a [u8], bool)> {
    patches.sort_by_key(|(span, _)| (span.start, span.end));
    let patches = patches.iter().map(|(span, new)| (span.clone(), &new[..]));
    let mut done = 0;
    patches.chain([(text.len()..text.len(), &[][..])]).flat_map(move |(span, new)| {
        let kept = done..span.start.max(done);
        done = done.max(span.end);
        [(kept.clone(), &text[kept], true), (span, new, false)]
    })
}
