//! Parses the entries of maps, and indexes their keys.

use std::hash::BuildHasher;

use arrayvec::ArrayVec;
use hashbrown::HashTable;

use super::{ArenaParser, field_of, numbers};
use crate::descriptor::Descriptor;
use crate::message::binary::arena_layout::{Entry, Layout};
use crate::message::storage::arena::UNINDEXED_ENTRIES;
use crate::message::storage::record::{Op, Record, Span};

impl<'i> ArenaParser<'i, '_> {
    /// Turns each entry of each map into a key record and a value record. The node is shorter afterwards
    /// if a key came twice.
    pub(super) fn split_entries(&mut self, descriptor: &Descriptor, node: Span) -> Option<Span> {
        let (mut next, mut end) = (node.start as usize, node.range().end);
        let is_entry = |it: &Record| it.head.op == Op::MapEntry;
        while let Some(skipped) = self.data.records[next..end].iter().position(is_entry) {
            let rest = next + skipped..end;
            let (map, distinct) = self.split_map(descriptor, Span::new(rest.start, rest.len()))?;
            next = rest.start + distinct;
            if distinct < map.len() {
                self.data.records.copy_within(map.range().end..end, next);
                end -= map.len() - distinct;
            }
        }
        Some(Span::new(node.start as usize, end - node.start as usize))
    }

    /// Splits each entry of the map that starts `rest` into a key record and a value record. Gives the
    /// span of its entries, and the number of distinct keys.
    #[inline]
    fn split_map(&mut self, descriptor: &Descriptor, rest: Span) -> Option<(Span, usize)> {
        // An entry's level is checked here, because only a message value makes us descend.
        (self.decoder.levels_left() > 0).then_some(())?;
        let head = self.data.records[rest.start as usize].head;
        let entry_type = field_of(descriptor, head).message_type();
        let (layout, mut map) = (Layout::of(entry_type), Span { len: 0, ..rest });
        // Keys with different fingerprints need not be compared.
        let mut fingerprints = 0_u64;
        for index in rest.range() {
            let (entry, start) = (self.data.records[index], self.data.records.len());
            if entry.head.rank != head.rank {
                break;
            }
            let body = &self.input[entry.span.range()];
            match self.regular_entry(entry_type, layout, body) {
                Some(pair) => self.data.records.extend_from_slice(&pair),
                None => self.irregular_entry(entry_type, body)?,
            }
            self.data.records[index].span = Span::new(start, 2);
            fingerprints |= 1 << (self.fingerprint(self.data.records[start]) >> 58);
            map.len += 1;
        }
        let are_distinct = map.len() <= UNINDEXED_ENTRIES && fingerprints.count_ones() == map.len;
        Some((map, if are_distinct { map.len() } else { self.index_keys(map) as usize }))
    }

    /// The records of an entry that is just its key and then its value.
    #[inline]
    fn regular_entry(
        &self,
        of: &Descriptor,
        layout: &Layout,
        mut body: &'i [u8],
    ) -> Option<[Record; 2]> {
        let [key, value] = layout.by_rank.first_chunk()?;
        let pair = [self.entry_part(of, key, &mut body)?, self.entry_part(of, value, &mut body)?];
        body.is_empty().then_some(pair)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn entry_part(
        &self,
        of: &Descriptor,
        &Entry { tag, head, .. }: &Entry,
        body: &mut &'i [u8],
    ) -> Option<Record> {
        *body = body.strip_prefix(&[tag as u8])?;
        let span = match head.op < Op::String {
            true => Span::from_bits(numbers::singular(of, head, body)?.ok()?),
            false => self.delimited(head, body)?,
        };
        Some(Record { head, span })
    }

    /// A number whose high bits are the same for equal keys, and seldom for others.
    #[inline]
    fn fingerprint(&self, Record { head, span }: Record) -> u64 {
        let sample = match (head.op, self.input.get(span.range())) {
            (Op::String, Some(&[first, .., last] | &[first @ last])) => {
                u64::from(span.len) << 16 | u64::from(first) << 8 | u64::from(last)
            }
            (Op::String, _) => 0,
            _ => span.bits(),
        };
        sample.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// Appends the records of any other entry, with the default for the key or the value that it lacks.
    #[inline(never)]
    fn irregular_entry(&mut self, entry_type: &Descriptor, body: &'i [u8]) -> Option<()> {
        let start = self.data.records.len();
        self.scan((entry_type, Layout::of(entry_type)), body)?;
        let records = &mut self.data.records;
        for (rank, field) in entry_type.fields_by_rank().iter().enumerate() {
            if records.get(start + rank).is_none_or(|it| usize::from(it.head.rank) != rank) {
                let head = Layout::of(entry_type).by_rank[rank].head;
                let span = Span::from_bits(field.default_bits());
                records.insert(start + rank, Record { head, span });
            }
        }
        (records.len() == start + 2).then_some(())
    }

    /// Leaves one entry for each key at the front of `map`, and gives their number. A large map gets
    /// its index.
    #[inline(never)]
    fn index_keys(&mut self, map: Span) -> u32 {
        if map.len() <= UNINDEXED_ENTRIES {
            let mut keys = ArrayVec::<_, UNINDEXED_ENTRIES>::new();
            for position in 0..map.len {
                let key = self.data.key(self.input, map, position);
                let earlier = keys.iter().position(|it| *it == key);
                self.move_entry(
                    map,
                    position,
                    earlier.unwrap_or(keys.len()) as u32,
                    earlier.is_some(),
                );
                keys.extend(earlier.is_none().then_some(key));
            }
            return keys.len() as u32;
        }
        let hasher = self.data.rare.get_or_insert_default().hasher.clone();
        let mut index = HashTable::with_capacity(map.len());
        for position in 0..map.len {
            let key = |position: &u32| self.data.key(self.input, map, *position);
            let (new, rehash) = (key(&position), |other: &u32| hasher.hash_one(key(other)));
            let count = index.len() as u32;
            let entry = index.entry(hasher.hash_one(new), |other| key(other) == new, rehash);
            let to = *entry.or_insert(count).get();
            self.move_entry(map, position, to, to < count);
        }
        let count = index.len() as u32;
        self.data.rare.get_or_insert_default().indexes.insert(map.start, index);
        count
    }

    /// Moves a map's entry to position `to`. With `replaces`, the entry there has the same key: as
    /// on the wire, a repeated key keeps its first place and takes its last value.
    #[inline]
    fn move_entry(&mut self, map: Span, from: u32, to: u32, replaces: bool) {
        if from != to {
            let records = &mut self.data.records;
            let entry = records[(map.start + from) as usize];
            let old = std::mem::replace(&mut records[(map.start + to) as usize], entry);
            if replaces && records[old.span.start as usize + 1].head.op == Op::Message {
                self.replaced.push(old);
            }
        }
    }
}
