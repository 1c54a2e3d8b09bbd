//! Puts the records of a message in order, when its fields did not come so, or came again.

use super::{ArenaParser, field_of};
use crate::descriptor::Descriptor;
use crate::hash::HashMap;
use crate::message::binary::arena_layout::Layout;
use crate::message::storage::record::{Op, Record, Span, run_len};
use crate::message::value::NumberKind;

impl ArenaParser<'_, '_> {
    /// Sorts the records from `start` on. Of a scalar the last stays, and the parts of a child or of a
    /// list of numbers are joined.
    pub(super) fn normalize(&mut self, descriptor: &Descriptor, start: usize) {
        if !descriptor.get_real_oneofs().is_empty() {
            self.settle_oneofs(descriptor, start);
        }
        let (layout, mut next, mut end) = (Layout::of(descriptor), start, start);
        self.data.records[start..].sort_by_key(|record| record.head.rank);
        while let Some(&Record { head, mut span }) = self.data.records.get(next) {
            let len =
                if head.op < Op::StringElement { run_len(&self.data.records[next..]) } else { 1 };
            if len > 1 {
                span = self.join(Span::new(next, len));
            }
            next += len;
            let is_zero = if head.op < Op::String { span.bits() == 0 } else { span.len == 0 };
            if !is_zero
                || head.op >= Op::Message
                || layout.by_rank[usize::from(head.rank)].keeps_zero != 0
            {
                self.data.records[end] = Record { head, span };
                end += 1;
            }
        }
        self.data.records.truncate(end);
    }

    /// Collapses the occurrences of one field into a single span: the last scalar, the joined
    /// numbers of a list, or the parts of a child.
    fn join(&mut self, run: Span) -> Span {
        fn gather<T: Copy>(numbers: &mut Vec<T>, parts: &[Record]) -> Span {
            let start = numbers.len();
            parts.iter().for_each(|part| numbers.extend_from_within(part.span.range()));
            Span::new(start, numbers.len() - start)
        }
        let parts = &self.data.records[run.range()];
        let Record { head, span: last } = parts[parts.len() - 1];
        match head.op {
            Op::Message => self.join_parts(run),
            op if op < Op::Message => last,
            _ if head.kind.is_some_and(NumberKind::is_wide) => gather(&mut self.data.wide, parts),
            _ => gather(&mut self.data.narrow, parts),
        }
    }

    /// Drops each member of a oneof that another member follows.
    fn settle_oneofs(&mut self, descriptor: &Descriptor, start: usize) {
        let oneof_of = |it: &Record| {
            Some(field_of(descriptor, it.head).get_real_containing_oneof()?.get_index())
        };
        let records = &mut self.data.records;
        // Two oneofs may share a bit, which only costs time.
        let add =
            |seen: u128, oneof: usize| Some(seen | 1 << (oneof % 128)).filter(|&it| it != seen);
        if records[start..].iter().filter_map(oneof_of).try_fold(0, add).is_some() {
            return;
        }
        // For each oneof, the rank of its last member, until one of another rank has been passed.
        let (mut winners, mut kept) = (HashMap::default(), Vec::new());
        for record in records.drain(start..).rev() {
            let rank = Some(record.head.rank);
            let winner = oneof_of(&record).map(|oneof| winners.entry(oneof).or_insert(rank));
            match winner.filter(|it| **it != rank) {
                Some(winner) => {
                    *winner = None;
                    self.replaced.extend(Some(record).filter(|it| it.head.op == Op::Message));
                }
                None => kept.push(record),
            }
        }
        records.extend(kept.iter().rev());
    }
}
