//! Compares two lists: by index, by key, aligned or as sets, as the differencer's rules say.

use std::ops::ControlFlow::{self, Continue};

use super::compare::Comparison;
use super::fingerprint::hash;
use super::matching::{self, Pairs};
use super::{FieldPath, ListComparison};
use crate::descriptor::FieldDescriptor;
use crate::reflect::{ListRef, MessageRef, ValueRef};
use crate::util::path::{StepRef, Trail};

/// A list, with the message that owns it. That has the original bytes of strings that are not
/// UTF-8.
#[derive(Clone, Copy)]
pub(super) struct Elements<'a>(pub(super) MessageRef<'a>, pub(super) ListRef<'a>);

impl<'a> Elements<'a> {
    fn get(self, index: usize) -> Option<ValueRef<'a>> {
        Some(self.0.raw_as_bytes(self.1.field, self.1.get(index)?))
    }
}

impl Comparison<'_, '_> {
    pub(super) fn lists(
        &mut self,
        field: &FieldDescriptor,
        left: Elements<'_>,
        right: Elements<'_>,
        trail: &Trail<'_>,
    ) -> ControlFlow<()> {
        let rules = self.rules;
        let keys = rules.keys_by_field.get(field);
        let how = rules.lists_by_field.get(field).copied().unwrap_or(rules.lists);
        // Lining up changes only the report, unless elements may be left over.
        let needs_no_search = match how {
            ListComparison::List => true,
            ListComparison::Aligned => self.found.is_none() && !rules.is_partial,
            ListComparison::Set => false,
        };
        if keys.is_none() && needs_no_search {
            return (0..left.1.len().max(right.1.len())).try_for_each(|index| {
                let sides = (left.get(index), right.get(index));
                self.values(field, sides, &trail.then(StepRef::Index(index)))
            });
        }
        let pairs = match keys {
            Some(keys) => pair_by_key(keys, left.1, right.1),
            None => self.pair_by_value(field, how, left, right, trail),
        };
        for (ours, theirs) in pairs {
            let sides = (ours.and_then(|at| left.get(at)), theirs.and_then(|at| right.get(at)));
            let step = StepRef::Index(ours.or(theirs).unwrap_or_default());
            self.values(field, sides, &trail.then(step))?;
        }
        Continue(())
    }

    /// Pairs equal elements, and gives the remaining pairs and lone elements, which may differ.
    fn pair_by_value(
        &mut self,
        field: &FieldDescriptor,
        how: ListComparison,
        left: Elements<'_>,
        right: Elements<'_>,
        trail: &Trail<'_>,
    ) -> Pairs {
        let fingerprints = [left, right].map(|list| {
            let values = (0..).map_while(|index| list.get(index));
            values.map(|value| self.fingerprint(field, value, trail.anys)).collect()
        });
        let (is_transitive, is_partial) = (self.is_transitive(), self.rules.is_partial);
        let mut matches = |ours, theirs| {
            let sides = (left.get(ours), right.get(theirs));
            self.matches(field, sides, &trail.then(StepRef::Index(ours)))
        };
        match how {
            ListComparison::Aligned if is_partial => matching::embed(&fingerprints, &mut matches),
            ListComparison::Aligned => matching::align(&fingerprints, &mut matches),
            _ => {
                let mut pairs = matching::pair(&fingerprints, is_transitive, &mut matches);
                pairs.retain(|(ours, theirs)| ours.is_none() || theirs.is_none());
                pairs
            }
        }
    }

    /// Whether two values that match a third match each other.
    fn is_transitive(&self) -> bool {
        let rules = self.rules;
        !rules.is_partial && rules.tolerance.is_none() && rules.tolerance_by_field.is_empty()
    }
}

/// Pairs the messages that have equal values at all of `keys`.
fn pair_by_key(keys: &[FieldPath], left: ListRef<'_>, right: ListRef<'_>) -> Pairs {
    let elements: [Vec<_>; 2] =
        [left, right].map(|list| list.iter().filter_map(ValueRef::as_message).collect());
    let values: [Vec<Vec<_>>; 2] = elements.each_ref().map(|elements| {
        let of = |element| keys.iter().map(|key| key.get(element).ok().flatten()).collect();
        elements.iter().map(of).collect()
    });
    let fingerprints = values.each_ref().map(|values| values.iter().map(hash).collect());
    matching::pair(&fingerprints, true, &mut |ours, theirs| values[0][ours] == values[1][theirs])
}
