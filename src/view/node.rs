//! What a view's getters call. They name a field by its rank.
//!
//! A message in an arena is read from its records. Any other, such as one that has a group, is read by
//! reflection.

use std::marker::PhantomData;

use super::element::{Element, Stored};
use super::list::{Elements, List};
use super::map::{Entries, Map};
use crate::descriptor::FieldDescriptor;
use crate::message::storage::arena::Arena;
use crate::message::storage::record::{Op, Record, Span, from_rank, run_len};
use crate::message::storage::{Storage, unchecked_call};
use crate::message::value::{Source, in_registers};
use crate::reflect::{GeneratedMessage, ListRef, MessageRef, ValueRef};

/// A message of the type `M`. Its fields are plain words, so that a getter's caller keeps them in registers.
pub struct Node<'a, M> {
    arena: Option<&'a Arena>,
    records: &'a [Record],
    /// The message, if it is in no arena and is not empty.
    object: Option<&'a dyn Storage>,
    /// The [`bit`] of each field that is set, or [`ANY_RANK`]. Most are not set, and then cost one test.
    ranks: u64,
    message: PhantomData<fn() -> M>,
}

/// The ranks from 63 on share one.
#[inline]
fn bit(rank: usize) -> u64 {
    1 << rank.min(63)
}

/// A message with more records than this has a long list, which is not worth reading through.
const SCANNED_RECORDS: usize = 32;

/// For a message whose records were not read.
const ANY_RANK: u64 = u64::MAX;

/// Where the value of a field is.
enum Found<'a> {
    Unset,
    /// Its records, and those of the later fields.
    Records(&'a Arena, &'a [Record]),
    Elsewhere,
}

impl<'a, M: GeneratedMessage> Node<'a, M> {
    #[inline]
    pub(super) fn new(source: Source<'a>) -> Self {
        match source {
            Source::Arena(arena, node) => Self::in_arena(arena, node),
            Source::Object(object) => {
                Self { object: Some(object), ranks: ANY_RANK, ..Self::default() }
            }
            Source::Empty => Self::default(),
            Source::Entry(..) => unchecked_call(),
        }
    }

    /// The message that a record's span stands for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn in_arena(arena: &'a Arena, node: Span) -> Self {
        if node.len == Span::IRREGULAR {
            return in_registers(Self::irregular(arena, node));
        }
        let records = &arena.data.records[node.range()];
        let ranks = match records.len() {
            ..=SCANNED_RECORDS => records.iter().fold(0, |all, it| all | bit(it.head.rank.into())),
            _ => ANY_RANK,
        };
        Self { arena: Some(arena), records, object: None, ranks, message: PhantomData }
    }

    #[cold]
    #[inline(never)]
    fn irregular(arena: &'a Arena, node: Span) -> Self {
        Self::new(arena.irregular(node).source)
    }

    /// The message, for reflection.
    #[inline]
    pub fn message(self) -> MessageRef<'a> {
        let source = match (self.arena, self.object) {
            (Some(arena), _) => Source::Arena(arena, arena.span_of(self.records)),
            (_, object) => object.map_or(Source::Empty, Source::Object),
        };
        MessageRef { descriptor: M::get_descriptor(), source }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find(self, rank: usize) -> Found<'a> {
        if self.ranks & bit(rank) == 0 {
            return Found::Unset;
        }
        let Some(arena) = self.arena else { return Found::Elsewhere };
        // The field starts here, unless an earlier one is a list.
        let guess = (self.ranks & (bit(rank) - 1)).count_ones() as usize;
        let found = match self.records.get(guess..) {
            Some(rest @ [first, ..])
                if usize::from(first.head.rank) == rank && self.ranks != ANY_RANK =>
            {
                Some(rest)
            }
            _ => search(self.records, rank),
        };
        found.map_or(Found::Unset, |records| Found::Records(arena, records))
    }

    fn field(rank: usize) -> &'static FieldDescriptor {
        &M::get_descriptor().fields_by_rank()[rank]
    }

    #[cold]
    #[inline(never)]
    fn reflect(object: Option<&'a dyn Storage>, rank: usize) -> Option<ValueRef<'a>> {
        object?.get(Self::field(rank))
    }

    #[inline]
    fn reflect_list(self, rank: usize) -> Option<ListRef<'a>> {
        Self::list_in(self.message(), rank)
    }

    #[cold]
    #[inline(never)]
    fn list_in(message: MessageRef<'a>, rank: usize) -> Option<ListRef<'a>> {
        message.get(Self::field(rank))?.as_list()
    }

    /// Whether a singular field is set.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn has(self, rank: usize) -> bool {
        match self.ranks {
            ranks if ranks & bit(rank) == 0 => false,
            ranks if ranks != ANY_RANK && bit(rank) != bit(usize::MAX) => true,
            _ if self.arena.is_some() => search(self.records, rank).is_some(),
            _ => Self::reflect(self.object, rank).is_some(),
        }
    }

    /// A singular field's value, if it is set.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get<T: Element<'a>>(self, rank: usize) -> Option<T> {
        match self.find(rank) {
            Found::Unset => None,
            Found::Records(arena, records) => Some(T::from_record(Stored(arena, records[0]))),
            Found::Elsewhere => Self::reflect(self.object, rank).map(T::from_value),
        }
    }

    /// A singular message whose type has no view.
    pub fn message_at(self, rank: usize) -> MessageRef<'a> {
        self.message().read(Self::field(rank)).as_message().unwrap_or_else(|| unchecked_call())
    }

    /// The bytes of a string that need not be UTF-8. An arena has only those that are.
    pub fn string_bytes(self, rank: usize, index: usize) -> &'a [u8] {
        self.message()
            .get_string_bytes(Self::field(rank), index)
            .unwrap_or_else(|error| panic!("{error}"))
    }

    /// A list of numbers.
    #[inline]
    pub fn numbers<T: bytemuck::Pod>(self, rank: usize) -> &'a [T] {
        match self.find(rank) {
            Found::Unset => &[],
            Found::Records(arena, records) => match size_of::<T>() {
                4 => bytemuck::cast_slice(&arena.data.narrow[records[0].span.range()]),
                _ => bytemuck::cast_slice(&arena.data.wide[records[0].span.range()]),
            },
            Found::Elsewhere => self
                .reflect_list(rank)
                .map_or(&[], |list| list.as_slice_of().unwrap_or_else(|| unchecked_call())),
        }
    }

    /// Any other list.
    #[inline]
    pub fn list<T: Element<'a>>(self, rank: usize) -> List<'a, T> {
        List::new(match self.find(rank) {
            Found::Unset => Elements::EMPTY,
            Found::Records(arena, [only, ..]) if only.head.op < Op::StringElement => {
                Elements::Numbers(&arena.data.narrow[only.span.range()])
            }
            Found::Records(arena, records) if !T::NEEDS_FIELD => {
                Elements::Records(arena, &records[..run_len(records)])
            }
            _ => self.reflect_list(rank).map_or(Elements::EMPTY, Elements::Reflected),
        })
    }

    /// A map.
    #[inline]
    pub fn map<K: Element<'a>, V: Element<'a>>(self, rank: usize) -> Map<'a, K, V> {
        Map::new(match self.find(rank) {
            Found::Unset => Entries::Empty,
            Found::Records(arena, records) if !V::NEEDS_FIELD => {
                Entries::Records(arena, arena.run_at(records))
            }
            _ => self
                .reflect_list(rank)
                .and_then(ListRef::as_map)
                .map_or(Entries::Empty, Entries::Reflected),
        })
    }
}

#[inline(never)]
fn search(records: &[Record], rank: usize) -> Option<&[Record]> {
    from_rank(records, rank)
}

impl<M> Clone for Node<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Node<'_, M> {}

impl<M> Default for Node<'_, M> {
    #[inline]
    fn default() -> Self {
        Self { arena: None, records: &[], object: None, ranks: 0, message: PhantomData }
    }
}
