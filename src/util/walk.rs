//! Visits every value that is set, to read it or to edit it.

use std::fmt;

use super::any::{Opener, Registries};
use super::path::{FieldPath, StepRef, Trail, owned_element, value_field};
use super::plan::{Action, Plan, Target};
use crate::descriptor::FieldDescriptor;
use crate::error::REDACTED;
use crate::reflect::{Builder, MessageOrBuilder, MessageRef, Value, ValueRef};
use crate::text::logged;
use crate::textual::using_registries;
use crate::well_known::recognize::any_parts;
use crate::{Result, stack};

/// Visits every value below a message: each singular field that is set, each element of a list and
/// each value of a map. Fields come by ascending number, and a message before its own fields.
///
/// ```
/// use protomirror::prelude::*;
/// use protomirror::util::{Edit, Flow, Walker};
/// use protomirror::well_known::FieldMask;
///
/// let mut mask = FieldMask::new_builder();
/// mask.add_paths("id").add_paths("secret");
/// Walker::new().edit(&mut mask, |visit| match visit.value().as_str() {
///     Some("secret") => Edit::Remove,
///     _ => Edit::Keep,
/// })?;
///
/// let mut paths = Vec::new();
/// Walker::new().walk(&mask, |visit| {
///     paths.push(visit.path().to_string());
///     Flow::Continue
/// })?;
/// assert_eq!(paths, ["paths[0]"]);
/// # Ok::<(), protomirror::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Walker<'r> {
    registries: Registries<'r>,
}

/// What a [`Walker`] does after a value has been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// Goes on, into the value if it is a message.
    Continue,
    /// Goes on, but not into the value.
    Skip,
    /// Ends the walk.
    Stop,
}

/// What a [`Walker`] does to a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// Keeps the value, and goes into it if it is a message.
    Keep,
    /// Keeps the value, and does not go into it.
    Skip,
    /// Unsets the field, or removes the element or the map's entry.
    Remove,
    /// Puts another value in its place, and does not go into either.
    Replace(Value),
}

/// One value that a [`Walker`] visits, with its field and its path.
pub struct Visit<'a> {
    trail: &'a Trail<'a>,
    field: &'a FieldDescriptor,
    value: ValueRef<'a>,
}

impl<'a> Visit<'a> {
    /// The field or extension that holds the value. For a map's value it is the map field.
    pub fn field(&self) -> &'a FieldDescriptor {
        self.field
    }

    /// The value, which is never a list.
    pub fn value(&self) -> ValueRef<'a> {
        self.value
    }

    /// The key, if the value is a map's.
    pub fn key(&self) -> Option<ValueRef<'a>> {
        if let StepRef::Key(key) = self.trail.steps_back().next()? { Some(key) } else { None }
    }

    /// The path from the root to the value, as it was before any edit. It is built on demand.
    pub fn path(&self) -> FieldPath {
        self.trail.to_path()
    }
}

impl fmt::Debug for Visit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path();
        match path.up_to_secret() {
            Some(shown) => write!(f, "{shown}: {REDACTED}"),
            None => write!(f, "{path}: {:?}", logged(self.value, self.field, path.redaction())),
        }
    }
}

impl<'r> Walker<'r> {
    /// A walker that does not look inside an `Any`, and visits its `type_url` and `value` instead.
    pub fn new() -> Self {
        Self::default()
    }

    using_registries! {
        /// Visits the contents of an `Any` that holds one of these types, in the place of its two
        /// fields. Contents that are malformed, or inside more than 100 `Any`s, are then an error.
        registries.types,
        /// Visits these extensions inside an `Any`, where they would otherwise be unknown fields.
        registries.extensions,
    }

    /// Calls `visitor` with each value.
    pub fn walk(
        &self,
        message: impl MessageOrBuilder,
        mut visitor: impl FnMut(&Visit<'_>) -> Flow,
    ) -> Result<()> {
        let mut visitor = |visit: &Visit<'_>| match visitor(visit) {
            Flow::Continue => Some(Edit::Keep),
            Flow::Skip => Some(Edit::Skip),
            Flow::Stop => None,
        };
        self.plan(message.as_message_ref(), Unknown::Keep, &mut visitor).map(drop)
    }

    /// Calls `visitor` with each value, and then makes the edits that it asked for. An `Any` is
    /// packed again only if its contents change. If a replacement does not fit, nothing changes.
    pub fn edit(
        &self,
        builder: &mut dyn Builder,
        mut visitor: impl FnMut(&Visit<'_>) -> Edit,
    ) -> Result<()> {
        self.plan(builder.as_message_ref(), Unknown::Keep, &mut |it: &Visit<'_>| Some(visitor(it)))?
            .apply(builder)
    }

    /// The path of the first message that has unknown fields, if any has. The root's path is empty.
    pub fn find_unknown_fields(&self, message: impl MessageOrBuilder) -> Result<Option<FieldPath>> {
        let mut found = None;
        self.plan(message.as_message_ref(), Unknown::Find(&mut found), &mut MessagesOnly)?;
        Ok(found)
    }

    /// Like [`discard_unknown_fields`], but also inside each `Any` that this walker opens.
    pub fn discard_unknown_fields(&self, builder: &mut dyn Builder) -> Result<()> {
        self.plan(builder.as_message_ref(), Unknown::Discard, &mut MessagesOnly)?.apply(builder)
    }

    /// Walks `message`, and gives the edits that `visitor` and `unknown` ask for.
    pub(super) fn plan(
        &self,
        message: MessageRef<'_>,
        unknown: Unknown<'_>,
        visitor: &mut dyn Visitor,
    ) -> Result<Plan> {
        let opener = Opener::new(self.registries);
        Walk { visitor, opener, unknown, has_stopped: false }
            .message(message, &Trail::root(message.get_descriptor_for_type()))
    }
}

/// Drops the unknown fields of a message and of all below it.
#[doc(alias = "DiscardUnknownFields")]
pub fn discard_unknown_fields(builder: &mut dyn Builder) -> Result<()> {
    Walker::new().discard_unknown_fields(builder)
}

/// What a walk does about values.
pub(super) trait Visitor {
    /// Decides the edit for a value, or gives `None` to end the walk.
    fn visit(&mut self, visit: &Visit<'_>) -> Option<Edit>;

    /// Whether to visit the values of a field that holds no messages.
    fn wants(&mut self, _field: &FieldDescriptor) -> bool {
        true
    }
}

impl<F: FnMut(&Visit<'_>) -> Option<Edit>> Visitor for F {
    fn visit(&mut self, visit: &Visit<'_>) -> Option<Edit> {
        self(visit)
    }
}

/// Only goes into messages. Unknown fields are nowhere else, and a list of numbers can be very long.
struct MessagesOnly;

impl Visitor for MessagesOnly {
    fn visit(&mut self, _: &Visit<'_>) -> Option<Edit> {
        Some(Edit::Keep)
    }

    fn wants(&mut self, _: &FieldDescriptor) -> bool {
        false
    }
}

/// What a walk does about unknown fields.
pub(super) enum Unknown<'w> {
    Keep,
    Discard,
    /// Discards them unless `keeps` is set. It also packs each `Any` again, since its bytes may hold
    /// values that later ones overrode.
    Redact {
        keeps: bool,
    },
    /// Stops at the first message that has any, and stores its path.
    Find(&'w mut Option<FieldPath>),
}

/// The state of one walk.
struct Walk<'v, 'w, 'r> {
    visitor: &'v mut dyn Visitor,
    opener: Opener<'r>,
    unknown: Unknown<'w>,
    has_stopped: bool,
}

impl Walk<'_, '_, '_> {
    /// Visits the fields of `message`, or of its payload if it is an `Any` of a known type.
    fn message(&mut self, message: MessageRef<'_>, trail: &Trail<'_>) -> Result<Plan> {
        let has_unknown = !matches!(self.unknown, Unknown::Keep | Unknown::Redact { keeps: true })
            && !message.get_unknown_bytes().is_empty();
        if has_unknown && let Unknown::Find(found) = &mut self.unknown {
            (**found, self.has_stopped) = (Some(trail.to_path()), true);
            return Ok(Plan::default());
        }
        let mut plan = match self.opener.content_type(message) {
            None => self.fields(message, trail)?,
            Some(content_type) => {
                let content = self.opener.open(message, content_type, trail.anys);
                let trail = trail.then(StepRef::Any(content_type));
                let content = content.map_err(|error| trail.to_path().locate(error))?;
                let plan = stack::descend(|| self.message(content.as_message_ref(), &trail))?;
                let is_stale = matches!(self.unknown, Unknown::Redact { .. })
                    && plan.is_empty()
                    && content.as_message_ref().try_to_byte_array()? != any_parts(message).1;
                plan.repack(message, &content, is_stale)?
            }
        };
        plan.discards_unknown = has_unknown;
        Ok(plan)
    }

    fn fields(&mut self, message: MessageRef<'_>, trail: &Trail<'_>) -> Result<Plan> {
        let mut plan = Plan::default();
        message.try_each_field(|&(field, value)| {
            let holds_messages = value_field(field).get_message_type().is_some();
            if self.has_stopped || !(holds_messages || self.visitor.wants(field)) {
                return Ok(());
            }
            // Whether a value is sensitive follows from its field, so one verdict does for a list.
            let is_one = !holds_messages && matches!(self.unknown, Unknown::Redact { .. });
            let trail = trail.then(StepRef::Field(field));
            let Some(list) = value.as_list().filter(|_| !is_one) else {
                let action = self.value(Visit { trail: &trail, field, value })?;
                action.into_iter().for_each(|it| plan.push(field, Target::Whole, it));
                return Ok(());
            };
            match list.as_map() {
                Some(map) => {
                    let values = map.iter().map(|(key, value)| (StepRef::Key(key), value));
                    self.elements(field, values, &trail, &mut plan)
                }
                None => {
                    self.elements(field, (0..).map(StepRef::Index).zip(list), &trail, &mut plan)
                }
            }
        })?;
        Ok(plan)
    }

    /// Visits the elements of a list or the values of a map.
    fn elements<'a>(
        &mut self,
        field: &FieldDescriptor,
        values: impl Iterator<Item = (StepRef<'a>, ValueRef<'a>)>,
        trail: &Trail<'_>,
        plan: &mut Plan,
    ) -> Result<()> {
        for (index, (step, value)) in values.enumerate() {
            match (self.value(Visit { trail: &trail.then(step), field, value })?, step) {
                _ if self.has_stopped => break,
                (None, _) => {}
                (Some(action @ (Action::Replace(_) | Action::Enter(_))), StepRef::Key(key)) => {
                    plan.push(field, Target::Key(key.into()), action);
                }
                (Some(action), _) => plan.push(field, Target::Index(index), action),
            }
        }
        Ok(())
    }

    /// Visits one value, and the fields inside it. Gives the edit to make, if there is one.
    fn value(&mut self, visit: Visit<'_>) -> Result<Option<Action>> {
        Ok(match (self.visitor.visit(&visit), visit.value) {
            (None, _) => {
                self.has_stopped = true;
                None
            }
            (Some(Edit::Keep), ValueRef::Message(child)) => {
                let plan = stack::descend(|| self.message(child, visit.trail))?;
                (!plan.is_empty()).then_some(Action::Enter(plan))
            }
            (Some(Edit::Keep | Edit::Skip), _) => None,
            (Some(Edit::Remove), _) => Some(Action::Remove),
            (Some(Edit::Replace(value)), _) => {
                let checked = owned_element(value_field(visit.field), value);
                Some(Action::Replace(checked.map_err(|error| visit.path().locate(error))?))
            }
        })
    }
}
