//! Parses the entries of maps, and indexes their keys.

use std::hash::BuildHasher;

use arrayvec::ArrayVec;
use hashbrown::HashTable;

use super::{ArenaParser, field_of};
use crate::descriptor::Descriptor;
use crate::message::binary::arena_layout::Layout;
use crate::message::storage::arena::UNINDEXED_ENTRIES;
use crate::message::storage::record::{Op, Record, Span, run_len};

impl ArenaParser<'_, '_> {
    /// Turns each entry of each map into a key record and a value record. The node is shorter afterwards
    /// if a key came twice.
    pub(super) fn split_entries(&mut self, descriptor: &Descriptor, node: Span) -> Option<Span> {
        let (mut rest, mut end) = (node.range(), node.start as usize);
        while !rest.is_empty() {
            let head = self.data.records[rest.start].head;
            let run = Span::new(end, run_len(&self.data.records[rest.clone()]));
            if end < rest.start {
                self.data.records.copy_within(rest.start..rest.start + run.len(), end);
            }
            rest.start += run.len();
            end += match head.op {
                Op::MapEntry => self.split_map(field_of(descriptor, head).message_type(), run)?,
                _ => run.len(),
            };
        }
        Some(Span::new(node.start as usize, end - node.start as usize))
    }

    /// Splits each entry of one map into a key record and a value record, and gives the number of
    /// distinct keys.
    #[inline]
    fn split_map(&mut self, entry_type: &Descriptor, map: Span) -> Option<usize> {
        // An entry's level is checked here, because only a message value makes us descend.
        (self.decoder.levels_left() > 0).then_some(())?;
        let layout = Layout::of(entry_type);
        for index in map.range() {
            let start = self.data.records.len();
            self.scan((entry_type, layout), &self.input[self.data.records[index].span.range()])?;
            if !matches!(&self.data.records[start..], [_, value] if value.head.rank == 1) {
                self.complete_entry(entry_type, start)?;
            }
            self.data.records[index].span = Span::new(start, 2);
        }
        Some(self.index_keys(map) as usize)
    }

    /// Gives an entry the default for the key or the value that it lacks.
    #[inline(never)]
    fn complete_entry(&mut self, entry_type: &Descriptor, start: usize) -> Option<()> {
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
