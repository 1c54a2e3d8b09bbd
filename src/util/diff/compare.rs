//! Walks two messages side by side.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Break, Continue};

use super::fingerprint::hash;
use super::matching::{self, Pairs};
use super::{Change, Difference, Differencer, FieldPath, ListComparison};
use crate::descriptor::FieldDescriptor;
use crate::reflect::{ListRef, MapRef, MessageOrBuilder, MessageRef, ValueRef};
use crate::stack;
use crate::util::any::Opener;
use crate::util::path::{StepRef, Trail};

/// The left and the right value of one place. Either may be missing.
type Sides<'a> = (Option<ValueRef<'a>>, Option<ValueRef<'a>>);

pub(super) struct Comparison<'d> {
    pub(super) rules: &'d Differencer<'d>,
    pub(super) openers: [Opener<'d>; 2],
    /// `None` while only a yes or no is wanted. The first difference then breaks off the walk.
    found: Option<Vec<Difference>>,
}

impl<'d> Comparison<'d> {
    pub(super) fn new(rules: &'d Differencer<'d>) -> Self {
        Self { rules, openers: [(); 2].map(|()| Opener::new(rules.registries)), found: None }
    }

    pub(super) fn list_differences(
        mut self,
        left: MessageRef<'_>,
        right: MessageRef<'_>,
    ) -> Vec<Difference> {
        self.found = Some(Vec::new());
        let _ = self.messages(left, right, &Trail::root(left.get_descriptor_for_type()));
        self.found.unwrap_or_default()
    }

    pub(super) fn are_equal(mut self, left: MessageRef<'_>, right: MessageRef<'_>) -> bool {
        self.messages(left, right, &Trail::root(left.get_descriptor_for_type())).is_continue()
    }

    fn report(&mut self, trail: &Trail<'_>, change: impl FnOnce() -> Change) -> ControlFlow<()> {
        let Some(found) = &mut self.found else { return Break(()) };
        found.push(Difference { path: trail.to_path(), change: change() });
        Continue(())
    }

    /// Whether two values are equal, without reporting how they are not.
    fn matches(&mut self, field: &FieldDescriptor, sides: Sides<'_>, trail: &Trail<'_>) -> bool {
        let found = self.found.take();
        let is_equal = self.values(field, sides, trail).is_continue();
        self.found = found;
        is_equal
    }

    fn messages(
        &mut self,
        left: MessageRef<'_>,
        right: MessageRef<'_>,
        trail: &Trail<'_>,
    ) -> ControlFlow<()> {
        let [left_opener, right_opener] = &mut self.openers;
        // Contents that cannot be read are compared as the bytes that they are.
        if let Some(content_type) = left_opener.content_type(left)
            && right_opener.content_type(right) == Some(content_type)
            && let Ok(left_content) = left_opener.open(left, content_type, trail.anys)
            && let Ok(right_content) = right_opener.open(right, content_type, trail.anys)
        {
            let trail = trail.then(StepRef::Any(content_type));
            let (ours, theirs) = (left_content.as_message_ref(), right_content.as_message_ref());
            if !self.is_ignored(&trail) {
                stack::descend(|| self.messages(ours, theirs, &trail))?;
            }
        } else {
            self.fields(left, right, trail)?;
        }
        self.unknown_fields(left, right, trail)
    }

    fn fields(
        &mut self,
        left: MessageRef<'_>,
        right: MessageRef<'_>,
        trail: &Trail<'_>,
    ) -> ControlFlow<()> {
        let (mut left, mut right) =
            (left.get_all_fields().peekable(), right.get_all_fields().peekable());
        loop {
            let (field, order) = match (left.peek(), right.peek()) {
                (None, None) => return Continue(()),
                (Some(&(ours, _)), Some(&(theirs, _))) if ours == theirs => (ours, Ordering::Equal),
                (Some(&(ours, _)), Some(&(theirs, _)))
                    if theirs.get_number() < ours.get_number() =>
                {
                    (theirs, Ordering::Greater)
                }
                (Some(&(ours, _)), _) => (ours, Ordering::Less),
                (None, Some(&(theirs, _))) => (theirs, Ordering::Greater),
            };
            let ours = left.next_if(|_| order.is_le()).map(|(_, value)| value);
            let theirs = right.next_if(|_| order.is_ge()).map(|(_, value)| value);
            if self.rules.ignored_fields.contains(field)
                || (self.rules.is_partial && ours.is_none())
            {
                continue;
            }
            let fills_in =
                field.is_repeated() || !field.has_presence() || self.rules.ignores_presence;
            let or_default =
                |value: Option<_>| value.or_else(|| fills_in.then(|| field.get_default_value()));
            let sides = (or_default(ours), or_default(theirs));
            self.values(field, sides, &trail.then(StepRef::Field(field)))?;
        }
    }

    fn unknown_fields(
        &mut self,
        left: MessageRef<'_>,
        right: MessageRef<'_>,
        trail: &Trail<'_>,
    ) -> ControlFlow<()> {
        if self.rules.ignores_unknown || left.get_unknown_bytes() == right.get_unknown_bytes() {
            return Continue(());
        }
        let (left, right) = (left.get_unknown_fields(), right.get_unknown_fields());
        let added = right.as_map().keys().filter(|_| !self.rules.is_partial);
        for &number in left.as_map().keys().chain(added).collect::<BTreeSet<_>>() {
            let (left, right) = (left.get_field(number), right.get_field(number));
            if left != right {
                let sides = || Box::new([left.clone(), right.clone()]);
                self.report(trail, || Change::Unknown(number, sides()))?;
            }
        }
        Continue(())
    }

    fn is_ignored(&self, trail: &Trail<'_>) -> bool {
        self.rules.ignored_paths.iter().any(|path| trail.is_at(path))
    }

    fn values(
        &mut self,
        field: &FieldDescriptor,
        sides: Sides<'_>,
        trail: &Trail<'_>,
    ) -> ControlFlow<()> {
        match sides {
            _ if self.is_ignored(trail) => Continue(()),
            (Some(ValueRef::Message(left)), Some(ValueRef::Message(right))) => {
                stack::descend(|| self.messages(left, right, trail))
            }
            (Some(ValueRef::List(left)), Some(ValueRef::List(right))) => {
                match (left.as_map(), right.as_map()) {
                    (Some(left), Some(right)) => self.maps(field, left, right, trail),
                    _ => self.lists(field, left, right, trail),
                }
            }
            (Some(left), Some(right)) if left != right && !self.are_close(field, left, right) => {
                self.report(trail, || Change::Modified(left.into(), right.into()))
            }
            (Some(left), None) => self.report(trail, || Change::Deleted(left.into())),
            (None, Some(right)) if !self.rules.is_partial => {
                self.report(trail, || Change::Added(right.into()))
            }
            _ => Continue(()),
        }
    }

    fn are_close(&self, field: &FieldDescriptor, left: ValueRef<'_>, right: ValueRef<'_>) -> bool {
        let (left, right) = match (left, right) {
            (ValueRef::F32(left), ValueRef::F32(right)) => (left.into(), right.into()),
            (ValueRef::F64(left), ValueRef::F64(right)) => (left, right),
            _ => return false,
        };
        self.rules.tolerance_of(field).is_some_and(|tolerance| tolerance.allows(left, right))
    }

    fn maps(
        &mut self,
        field: &FieldDescriptor,
        left: MapRef<'_>,
        right: MapRef<'_>,
        trail: &Trail<'_>,
    ) -> ControlFlow<()> {
        for (key, value) in left {
            let sides = (Some(value), right.get(key).ok().flatten());
            self.values(field, sides, &trail.then(StepRef::Key(key)))?;
        }
        for (key, value) in right.iter().filter(|&(key, _)| matches!(left.get(key), Ok(None))) {
            self.values(field, (None, Some(value)), &trail.then(StepRef::Key(key)))?;
        }
        Continue(())
    }

    fn lists(
        &mut self,
        field: &FieldDescriptor,
        left: ListRef<'_>,
        right: ListRef<'_>,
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
            return (0..left.len().max(right.len())).try_for_each(|index| {
                let sides = (left.get(index), right.get(index));
                self.values(field, sides, &trail.then(StepRef::Index(index)))
            });
        }
        let pairs = match keys {
            Some(keys) => pair_by_key(keys, left, right),
            None => self.pair_by_value(field, how, left, right, trail),
        };
        for (ours, theirs) in pairs {
            let sides = (ours.and_then(|at| left.get(at)), theirs.and_then(|at| right.get(at)));
            let step = StepRef::Index(ours.or(theirs).unwrap_or_default());
            self.values(field, sides, &trail.then(step))?;
        }
        Continue(())
    }

    /// The pairs that may still differ.
    fn pair_by_value(
        &mut self,
        field: &FieldDescriptor,
        how: ListComparison,
        left: ListRef<'_>,
        right: ListRef<'_>,
        trail: &Trail<'_>,
    ) -> Pairs {
        let prints = [left, right].map(|list| {
            list.iter().map(|value| self.fingerprint(field, value, trail.anys)).collect()
        });
        let (is_transitive, is_partial) = (self.is_transitive(), self.rules.is_partial);
        let mut matches = |ours, theirs| {
            let sides = (left.get(ours), right.get(theirs));
            self.matches(field, sides, &trail.then(StepRef::Index(ours)))
        };
        match how {
            ListComparison::Aligned if is_partial => matching::embed(&prints, &mut matches),
            ListComparison::Aligned => matching::align(&prints, &mut matches),
            _ => {
                let mut pairs = matching::pair(&prints, is_transitive, &mut matches);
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

fn pair_by_key(keys: &[FieldPath], left: ListRef<'_>, right: ListRef<'_>) -> Pairs {
    let elements: [Vec<_>; 2] =
        [left, right].map(|list| list.iter().filter_map(ValueRef::as_message).collect());
    let values: [Vec<Vec<_>>; 2] = elements.each_ref().map(|elements| {
        let of = |element| keys.iter().map(|key| key.get(element).ok().flatten()).collect();
        elements.iter().map(of).collect()
    });
    let prints = values.each_ref().map(|values| values.iter().map(hash).collect());
    matching::pair(&prints, true, &mut |ours, theirs| values[0][ours] == values[1][theirs])
}
