//! Children that come again, as they do where two messages were concatenated.

use super::ArenaParser;
use crate::Result;
use crate::descriptor::Descriptor;
use crate::message::binary::arena_layout::Layout;
use crate::message::storage::record::{Record, Span};

/// The first offset that no input reaches. A span that starts at or past it indexes
/// `ArenaParser::parts`, not the input.
const FIRST_PART: usize = 1 << 31;

impl<'i> ArenaParser<'i, '_> {
    /// Notes the occurrences of one singular message field as parts to merge, and gives a span that
    /// stands for them all.
    pub(super) fn join_parts(&mut self, run: Span) -> Span {
        let joined = Span::new(FIRST_PART + self.parts.len(), run.len());
        self.parts.extend(self.data.records[run.range()].iter().map(|it| it.span));
        joined
    }

    /// The encodings that `span` stands for: one for a child that occurs once, or each of its
    /// parts.
    pub(super) fn parts_of(&self, span: Span) -> Vec<&'i [u8]> {
        let parts = match (span.start as usize).checked_sub(FIRST_PART) {
            Some(first) => &self.parts[first..][..span.len()],
            None => &[span],
        };
        parts.iter().map(|part| &self.input[part.range()]).collect()
    }

    /// Parses a child that occurs more than once. Its parts are scanned as one message, which
    /// merges them.
    #[inline(never)]
    pub(super) fn message_in_parts(
        &mut self,
        descriptor: &Descriptor,
        joined: Span,
    ) -> Result<Span> {
        let (start, parts) = (self.data.records.len(), self.parts_of(joined));
        let layout = Layout::of(descriptor);
        let scan =
            |flags, part: &&'i [u8]| self.scan_part((descriptor, layout), part, start, flags);
        let flags = parts.iter().try_fold(layout.flags, scan);
        let flags = flags.and_then(|flags| self.end_scan(descriptor, start, flags));
        self.finish_message(descriptor, start, flags)
            .or_else(|stop| self.irregular(stop, descriptor, &parts))
    }

    /// Parses a message's children, and also those that a later oneof member overrode. An
    /// overridden child must be well-formed, but may lack required fields.
    #[cold]
    pub(super) fn children_and_replaced(
        &mut self,
        descriptor: &Descriptor,
        node: Span,
    ) -> Result<()> {
        let replaced: Vec<Record> = std::mem::take(&mut self.replaced);
        let (start, lacks_required) = (self.data.records.len(), self.data.lacks_required);
        self.data.records.extend(&replaced);
        self.children(descriptor, Span::new(start, replaced.len()))?;
        self.data.records.truncate(start);
        self.data.lacks_required = lacks_required;
        self.children(descriptor, node)
    }
}
