//! Pairs the records of two streams by a key, in whatever order they come.

use std::collections::VecDeque;

use super::Differencer;
use super::compare::Comparison;
use super::fingerprint::hash;
use crate::dynamic::DynamicMessage;
use crate::hash::HashMap;
use crate::reflect::{MessageOrBuilder, ValueRef};
use crate::util::{FieldPath, Step};
use crate::{Error, Result};

/// A record, with its number in its stream, counted from 1.
type Numbered = (u64, DynamicMessage);

/// Pairs the records of two streams that have equal values at some keys, as a query's result must be
/// paired with its source.
///
/// A record is held only until an equal one comes from the other side. Memory therefore follows the
/// differences and the disorder, if both streams are read in step.
///
/// ```
/// use protomirror::prelude::*;
/// use protomirror::util::{Differencer, FieldPath};
/// use protomirror::well_known::Mixin;
///
/// let mixin = |text| protomirror::text::parser().parse_dynamic(Mixin::get_descriptor(), text);
/// let rules = Differencer::new();
/// let mut pairing = rules.pairing_by_key([FieldPath::parse(Mixin::get_descriptor(), "name")?])?;
/// pairing.add_left(mixin("name: 'a'")?)?;
/// pairing.add_left(mixin("name: 'b' root: 'old'")?)?;
/// pairing.add_right(mixin("name: 'b' root: 'new'")?)?;
/// pairing.add_right(mixin("name: 'a'")?)?;
/// let changed = (Some(mixin("name: 'b' root: 'old'")?), Some(mixin("name: 'b' root: 'new'")?));
/// assert_eq!(pairing.finish()?, [changed]);
/// # Ok::<(), protomirror::Error>(())
/// ```
#[derive(Debug)]
pub struct RecordPairing<'d, 'r> {
    rules: &'d Differencer<'r>,
    keys: Vec<FieldPath>,
    /// How many records each side has had.
    counts: [u64; 2],
    /// The records of each side that have no equal yet, by a hash that equal ones share.
    waiting: [HashMap<u64, VecDeque<Numbered>>; 2],
}

impl<'r> Differencer<'r> {
    /// Starts to pair two streams of records by their values at `keys`.
    ///
    /// Fails unless there is a key, and each is a path without `[*]` or `Any`.
    pub fn pairing_by_key(
        &self,
        keys: impl IntoIterator<Item = FieldPath>,
    ) -> Result<RecordPairing<'_, 'r>> {
        let keys: Vec<_> = keys.into_iter().collect();
        let is_plain = |step: &Step| !matches!(step, Step::Each | Step::Any(_));
        if keys.is_empty() || !keys.iter().all(|it| it.steps().iter().all(is_plain)) {
            return Err(Error::illegal_argument("expected keys that each lead to one value"));
        }
        Ok(RecordPairing { rules: self, keys, counts: [0; 2], waiting: Default::default() })
    }
}

impl RecordPairing<'_, '_> {
    /// Adds the next record of the left stream. Fails if the keys do not start at its type.
    pub fn add_left(&mut self, record: DynamicMessage) -> Result<()> {
        self.add(0, record)
    }

    /// Adds the next record of the right stream. Fails if the keys do not start at its type.
    pub fn add_right(&mut self, record: DynamicMessage) -> Result<()> {
        self.add(1, record)
    }

    /// The left and right records that have no equal, paired by their keys: first those with a left
    /// record, in its order, and then the other right ones. Records that share a key are paired in
    /// their order.
    #[allow(
        clippy::mutable_key_type,
        reason = "only a descriptor's caches change, and no hash reads them"
    )]
    pub fn finish(self) -> Result<Vec<(Option<DynamicMessage>, Option<DynamicMessage>)>> {
        let [left, right] = self.waiting.map(|waiting| {
            let mut records: Vec<_> = waiting.into_values().flatten().collect();
            records.sort_by_key(|&(number, _)| number);
            records.into_iter().map(|(_, record)| record).collect::<Vec<_>>()
        });
        let mut by_key = HashMap::<_, VecDeque<_>>::default();
        for (index, record) in right.iter().enumerate() {
            by_key.entry(key_of(&self.keys, record)?).or_default().push_back(index);
        }
        let partner =
            |it| Ok(by_key.get_mut(&key_of(&self.keys, it)?).and_then(VecDeque::pop_front));
        let partners: Vec<_> = left.iter().map(partner).collect::<Result<_>>()?;
        drop(by_key);
        let mut right: Vec<_> = right.into_iter().map(Some).collect();
        let pair =
            |(record, at): (_, Option<usize>)| (Some(record), at.and_then(|at| right[at].take()));
        let mut pairs: Vec<_> = left.into_iter().zip(partners).map(pair).collect();
        pairs.extend(right.into_iter().flatten().map(|record| (None, Some(record))));
        Ok(pairs)
    }

    fn add(&mut self, side: usize, record: DynamicMessage) -> Result<()> {
        let key = key_of(&self.keys, &record)?;
        // Many records may share a key, so the rest of each narrows the search too.
        let print = || Comparison::new(self.rules).message_print(record.as_message_ref(), 0);
        let print = hash((&key, (!self.rules.is_partial).then(print)));
        let is_equal = |(_, other): &Numbered| {
            let (left, right) = if side == 0 { (&record, other) } else { (other, &record) };
            key_of(&self.keys, other).is_ok_and(|it| it == key) && self.rules.equals(left, right)
        };
        self.counts[side] += 1;
        let others = &mut self.waiting[1 - side];
        if let Some(alike) = others.get_mut(&print)
            && let Some(at) = alike.iter().position(is_equal)
        {
            alike.remove(at);
            if alike.is_empty() {
                others.remove(&print);
            }
        } else {
            let alike = self.waiting[side].entry(print);
            alike
                .or_insert_with(|| VecDeque::with_capacity(1))
                .push_back((self.counts[side], record));
        }
        Ok(())
    }
}

fn key_of<'a>(
    keys: &'a [FieldPath],
    record: &'a DynamicMessage,
) -> Result<Vec<Option<ValueRef<'a>>>> {
    keys.iter().map(|key| key.get(record)).collect()
}
