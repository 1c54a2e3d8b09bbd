//! Edits that are worked out by reading a message, and then applied to its builder.
//!
//! Reading first means that a failure changes nothing, and that what needs no edit is not touched:
//! a dynamic message stays shared, and an `Any` keeps its bytes.

use super::any;
use crate::descriptor::FieldDescriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{Builder, BuilderExt, MessageOrBuilder, MessageRef, UnknownFieldSet, Value};
use crate::{Result, stack};

/// The edits to one message. The edits of one field are adjacent, in the order of their indexes.
#[derive(Default)]
pub(super) struct Plan {
    edits: Vec<(FieldDescriptor, Target, Action)>,
    /// Whether the message's own unknown fields are removed.
    pub(super) discards_unknown: bool,
}

/// The part of a field that an edit applies to.
pub(super) enum Target {
    Whole,
    /// An element of a list, or an entry that is to be removed from a map.
    Index(usize),
    Key(Value),
}

/// What an edit does to its target.
pub(super) enum Action {
    Remove,
    Replace(Value),
    Append(Value),
    /// Applies a plan to the child message, which is created if it is unset.
    Enter(Plan),
}

impl Plan {
    pub(super) fn is_empty(&self) -> bool {
        self.edits.is_empty() && !self.discards_unknown
    }

    pub(super) fn push(&mut self, field: &FieldDescriptor, place: Target, action: Action) {
        self.edits.push((field.clone(), place, action));
    }

    /// Turns a plan for the payload `content` into one that replaces the bytes of `any`.
    ///
    /// With no edits the bytes stay as they are, unless `is_stale` says that they hold more than
    /// `content` does, such as a value that a later one overrode.
    pub(super) fn repack(
        self,
        any: MessageRef<'_>,
        content: &DynamicMessage,
        is_stale: bool,
    ) -> Result<Self> {
        let mut plan = Self::default();
        if self.is_empty() && !is_stale {
            return Ok(plan);
        }
        let mut content = content.to_builder();
        self.apply(&mut content)?;
        let content = content.as_message_ref();
        for field in any.get_descriptor_for_type().get_fields() {
            let value = match field.get_number() {
                any::VALUE => Value::Bytes(content.try_to_byte_array()?.into()),
                any::TYPE_URL if !any.has_field(field)? => {
                    let name = content.get_descriptor_for_type().get_full_name();
                    Value::String(format!("type.googleapis.com/{name}"))
                }
                _ => continue,
            };
            plan.push(field, Target::Whole, Action::Replace(value));
        }
        Ok(plan)
    }

    /// Makes the edits.
    pub(super) fn apply(mut self, builder: &mut dyn Builder) -> Result<()> {
        let mut edits = std::mem::take(&mut self.edits).into_iter().peekable();
        // A field's elements are removed together after its other edits. Indexes then stay valid,
        // and the list is compacted only once.
        let mut removed = Vec::new();
        while let Some((field, place, action)) = edits.next() {
            match (place, action) {
                (Target::Index(index), Action::Remove) => removed.push(index),
                (place, action) => apply_one(builder, &field, place, action)?,
            }
            if !removed.is_empty() && edits.peek().is_none_or(|(next, ..)| *next != field) {
                let mut removed = removed.drain(..).peekable();
                builder.retain_repeated_field(&field, |at, _| removed.next_if_eq(&at).is_none())?;
            }
        }
        if self.discards_unknown {
            builder.set_unknown_fields(UnknownFieldSet::get_default_instance())?;
        }
        Ok(())
    }
}

/// Plans nest as deep as messages do, so dropping one must guard the stack.
impl Drop for Plan {
    fn drop(&mut self) {
        if !self.edits.is_empty() {
            stack::descend(|| self.edits.clear());
        }
    }
}

fn apply_one(
    builder: &mut dyn Builder,
    field: &FieldDescriptor,
    place: Target,
    action: Action,
) -> Result<()> {
    match (action, place) {
        (Action::Remove, Target::Key(key)) => _ = builder.get_mutable_map(field)?.remove(key)?,
        (Action::Remove, _) => _ = builder.clear_field(field)?,
        (Action::Append(value), _) => _ = builder.add_repeated_field(field, value)?,
        (Action::Replace(value), Target::Whole) => _ = builder.set_field(field, value)?,
        (Action::Replace(value), Target::Index(index)) => {
            builder.set_repeated_field(field, index, value)?;
        }
        (Action::Replace(value), Target::Key(key)) => {
            builder.get_mutable_map(field)?.put(key, value)?;
        }
        (Action::Enter(plan), place) => {
            let child = match place {
                Target::Whole => builder.get_field_builder(field)?,
                Target::Index(index) => builder.get_repeated_field_builder(field, index)?,
                Target::Key(key) => builder.get_mutable_map(field)?.into_value_builder(key)?,
            };
            stack::descend(|| plan.apply(child))?;
        }
    }
    Ok(())
}
