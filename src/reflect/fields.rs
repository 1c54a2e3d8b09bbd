//! The iterator over a message's set fields.

use std::fmt;
use std::iter::FusedIterator;
use std::sync::Arc;

use super::message_ref::Source;
use super::seam::Storage;
use super::{MessageRef, ValueRef};
use crate::descriptor::FieldDescriptor;
use crate::dynamic::arena::{Arena, Span};

type Item<'a> = (&'a FieldDescriptor, ValueRef<'a>);

/// A message's set fields and extensions with their values, by ascending number.
#[derive(Clone)]
pub struct Fields<'a> {
    by_rank: &'a [FieldDescriptor],
    state: State<'a>,
}

#[derive(Clone)]
enum State<'a> {
    Frozen(&'a Arc<Arena>, Span),
    Object {
        storage: &'a dyn Storage,
        word: usize,
        pending: u64,
    },
    /// The rare cases, map entries and messages with extensions, are gathered up front, last first.
    Gathered(Vec<Item<'a>>),
}

impl<'a> MessageRef<'a> {
    /// The fields and extensions that are set, by ascending number. Empty lists are left out, and
    /// so are unknown fields.
    #[doc(alias = "getAllFields")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_all_fields(self) -> Fields<'a> {
        let state = match self.source {
            Source::Frozen(arena, node) => State::Frozen(arena, node),
            Source::Object(storage) if storage.extras().is_none_or(|it| !it.has_extensions()) => {
                State::Object { storage, word: 0, pending: storage.present(0) }
            }
            _ => State::Gathered(self.gather()),
        };
        Fields { by_rank: self.descriptor.fields_by_rank(), state }
    }

    fn gather(self) -> Vec<Item<'a>> {
        let by_rank = self.descriptor.fields_by_rank();
        let mut fields: Vec<_> = match self.source {
            Source::Empty => Vec::new(),
            Source::Object(storage) => {
                let state = State::Object { storage, word: 0, pending: storage.present(0) };
                let extensions = storage.extras().into_iter().flat_map(|it| it.extensions());
                Fields { by_rank, state }.chain(extensions).collect()
            }
            _ => by_rank.iter().map(|field| (field, self.read(field))).collect(),
        };
        fields.sort_by_key(|(field, _)| std::cmp::Reverse(field.get_number()));
        fields
    }
}

impl Fields<'_> {
    /// The fields without their values. They borrow nothing, so a builder can be edited while they
    /// are walked.
    #[doc(alias = "keySet")]
    pub fn into_keys(self) -> Vec<FieldDescriptor> {
        self.map(|(field, _)| field.clone()).collect()
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Item<'a>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Item<'a>> {
        match &mut self.state {
            State::Frozen(arena, rest) => arena.next_field(rest, self.by_rank),
            State::Object { storage, word, pending } => loop {
                while *pending == 0 {
                    if 64 * (*word + 1) >= self.by_rank.len() {
                        return None;
                    }
                    *word += 1;
                    *pending = storage.present(*word);
                }
                let field = self.by_rank.get(64 * *word + pending.trailing_zeros() as usize)?;
                *pending &= *pending - 1;
                if let Some(value) = storage.get(field) {
                    return Some((field, value));
                }
            },
            State::Gathered(fields) => fields.pop(),
        }
    }

    /// Settles the storage once, not for each field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fold<B, F: FnMut(B, Item<'a>) -> B>(self, mut folded: B, mut visit: F) -> B {
        if let State::Frozen(arena, rest) = self.state {
            return arena.fold_fields(rest, self.by_rank, folded, visit);
        }
        for item in self {
            folded = visit(folded, item);
        }
        folded
    }
}

impl FusedIterator for Fields<'_> {}

impl fmt::Debug for Fields<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.clone().map(|(field, value)| (field.get_name(), value))).finish()
    }
}
