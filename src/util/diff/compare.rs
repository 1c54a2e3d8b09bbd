//! Compares two messages by walking them side by side.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Break, Continue};

use super::lists::Elements;
use super::{Change, Difference, Differencer, Report};
use crate::descriptor::FieldDescriptor;
use crate::reflect::{MapRef, MessageOrBuilder, MessageRef, ValueRef};
use crate::stack;
use crate::text::Redaction;
use crate::util::any::Opener;
use crate::util::path::{StepRef, Trail};

/// The left and the right value at one path. `None` is an unset field or a missing element.
pub(super) type Sides<'a> = (Option<ValueRef<'a>>, Option<ValueRef<'a>>);

/// The state of one comparison of two messages.
pub(super) struct Comparison<'c, 'd> {
    pub(super) rules: &'c Differencer<'d>,
    /// The readers of the left and of the right message's `Any`s.
    pub(super) openers: [Opener<'d>; 2],
    /// The differences so far, or `None` while only equality is tested. The first difference then
    /// breaks off the walk.
    pub(super) found: Option<Report<'d>>,
}

impl<'c, 'd> Comparison<'c, 'd> {
    pub(super) fn new(rules: &'c Differencer<'d>) -> Self {
        let openers = [(); 2].map(|()| Opener::new(rules.registries));
        Self { rules, openers, found: None }
    }

    pub(super) fn list_differences(
        mut self,
        left: MessageRef<'_>,
        right: MessageRef<'_>,
    ) -> Report<'d> {
        self.found = Some(Report::new(self.rules.registries));
        let _ = self.messages(left, right, &Trail::root(left.get_descriptor_for_type()));
        self.found.expect("a comparison keeps its report")
    }

    pub(super) fn are_equal(mut self, left: MessageRef<'_>, right: MessageRef<'_>) -> bool {
        self.messages(left, right, &Trail::root(left.get_descriptor_for_type())).is_continue()
    }

    /// Records a difference, or breaks off the walk if only equality is tested.
    fn report(&mut self, trail: &Trail<'_>, change: impl FnOnce() -> Change) -> ControlFlow<()> {
        self.report_secret(trail, false, change)
    }

    fn report_secret(
        &mut self,
        trail: &Trail<'_>,
        is_secret: bool,
        change: impl FnOnce() -> Change,
    ) -> ControlFlow<()> {
        let Some(found) = &mut self.found else { return Break(()) };
        if self.rules.lists_all || found.counts_towards_limit(trail.len) {
            found.differences.push(Difference {
                path: trail.to_path(),
                change: change(),
                is_secret,
            });
        }
        Continue(())
    }

    /// Whether two values are equal, without reporting how they are not.
    pub(super) fn matches(
        &mut self,
        field: &FieldDescriptor,
        sides: Sides<'_>,
        trail: &Trail<'_>,
    ) -> bool {
        let found = self.found.take();
        let is_equal = self.values(field, sides, trail).is_continue();
        self.found = found;
        is_equal
    }

    /// Compares the fields of two messages, or their payloads if both are `Any`s of one known type.
    fn messages(
        &mut self,
        left: MessageRef<'_>,
        right: MessageRef<'_>,
        trail: &Trail<'_>,
    ) -> ControlFlow<()> {
        let [left_opener, right_opener] = &mut self.openers;
        // Payloads that do not parse are compared as bytes.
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

    /// Compares the set fields of two messages, in the order of their numbers.
    fn fields(
        &mut self,
        left: MessageRef<'_>,
        right: MessageRef<'_>,
        trail: &Trail<'_>,
    ) -> ControlFlow<()> {
        let owners = (left, right);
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
            let ours = left.next_if(|_| order.is_le()).map(|it| owners.0.raw_as_bytes(field, it.1));
            let theirs =
                right.next_if(|_| order.is_ge()).map(|it| owners.1.raw_as_bytes(field, it.1));
            if self.rules.ignored_fields.contains(field)
                || (self.rules.is_partial && ours.is_none())
            {
                continue;
            }
            let fills_in =
                field.is_repeated() || !field.has_presence() || self.rules.ignores_presence;
            let or_default =
                |value: Option<_>| value.or_else(|| fills_in.then(|| field.get_default_value()));
            let trail = &trail.then(StepRef::Field(field));
            match (or_default(ours), or_default(theirs)) {
                (Some(ValueRef::List(_)), _) if self.is_ignored(trail) => {}
                (Some(ValueRef::List(ours)), Some(ValueRef::List(theirs))) => {
                    let lists = (Elements(owners.0, ours), Elements(owners.1, theirs));
                    match ours.as_map().zip(theirs.as_map()) {
                        Some((ours, theirs)) => self.maps(field, ours, theirs, trail)?,
                        None => self.lists(field, lists.0, lists.1, trail)?,
                    }
                }
                sides => self.values(field, sides, trail)?,
            }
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
        let owner = left.descriptor;
        let (left, right) = (left.get_unknown_fields(), right.get_unknown_fields());
        let added = right.as_map().keys().filter(|_| !self.rules.is_partial);
        for &number in left.as_map().keys().chain(added).collect::<BTreeSet<_>>() {
            let (left, right) = (left.get_field(number), right.get_field(number));
            if left != right {
                let sides = || Box::new([left.clone(), right.clone()]);
                let is_secret =
                    Redaction::default().enter(owner).hides_unknown(Some(owner), number);
                self.report_secret(trail, is_secret, || Change::Unknown(number, sides()))?;
            }
        }
        Continue(())
    }

    fn is_ignored(&self, trail: &Trail<'_>) -> bool {
        self.rules.ignored_paths.iter().any(|path| trail.is_at(path))
    }

    /// Compares two values of `field` that are not lists.
    pub(super) fn values(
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

    /// Whether two floats are within the field's tolerance of each other.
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
}
