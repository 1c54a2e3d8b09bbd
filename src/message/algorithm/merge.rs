//! Merging one message into another of its type.

use super::store;
use crate::descriptor::FieldDescriptor;
use crate::message::storage::{INTERNAL, Place};
use crate::message::value::{Builder, Input, MessageRef, Source, ValueRef};
use crate::{Result, stack};

/// Set values overwrite, messages merge, lists and unknown fields append, map entries replace.
pub(crate) fn merge(target: &mut dyn Builder, source: MessageRef<'_>) -> Result<()> {
    source.try_each_field(|&(field, value)| merge_field(target, source, field, value))?;
    let unknown = source.get_unknown_bytes();
    if unknown.is_empty() { Ok(()) } else { target.put_unknown(INTERNAL, &unknown, false) }
}

/// Merges in `value`, which is what `source` has in `field`.
#[inline]
pub(crate) fn merge_field(
    target: &mut dyn Builder,
    source: MessageRef<'_>,
    field: &FieldDescriptor,
    value: ValueRef<'_>,
) -> Result<()> {
    match value {
        // A copy of the whole child is typed if both are generated, and shared if both are dynamic.
        ValueRef::Message(child) if can_take(target.as_message_ref(), field, child) => {
            stack::descend(|| store::set(target, field, Place::Whole, Input::Ref(value)))?;
        }
        ValueRef::List(list) if store::extend(target, source, list) => {}
        ValueRef::Message(child) => {
            stack::descend(|| merge(store::child(target, field, Place::Whole)?, child))?;
        }
        ValueRef::List(list) => match list.as_map() {
            Some(map) => map.iter().try_for_each(|(key, value)| {
                stack::descend(|| store::set(target, field, Place::Key(key), Input::Ref(value)))
            })?,
            None => list.iter().try_for_each(|value| {
                let value = source.exact(field, value);
                stack::descend(|| store::set(target, field, Place::End, value))
            })?,
        },
        ValueRef::String(_) | ValueRef::Bytes(_) => {
            store::set(target, field, Place::Whole, source.exact(field, value))?;
        }
        number => store::set_bits(target, field, number.bits().unwrap_or_default())?,
    }
    Ok(())
}

/// Whether `field` is unset in `target`, whose storage is that of `child`.
fn can_take(target: MessageRef<'_>, field: &FieldDescriptor, child: MessageRef<'_>) -> bool {
    let is_dynamic = matches!(child.source, Source::Arena(..)) && target.as_generated().is_none();
    (is_dynamic || (child.as_generated().is_some() && target.as_generated().is_some()))
        && !field.is_extension()
        && target.get(field).is_none()
}
