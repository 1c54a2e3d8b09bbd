//! Copies the fields that a mask names from one message to another.

use super::resolve;
use crate::descriptor::FieldDescriptor;
use crate::reflect::argument;
use crate::reflect::{
    Builder, BuilderExt, GeneratedBuilder, GeneratedMessage, Message, MessageOrBuilder,
    MessageOrBuilderExt, MessageRef, ValueRef,
};
use crate::well_known::FieldMask;
use crate::{Result, stack};

/// What [`merge_with`] replaces instead of merging. By default, nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct MergeOptions {
    messages: bool,
    repeated: bool,
    primitives: bool,
}

impl MergeOptions {
    /// Java's defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether a message field takes the source's value, or is unset, instead of being merged.
    #[doc(alias = "setReplaceMessageFields")]
    pub fn replace_message_fields(self, replace: bool) -> Self {
        Self { messages: replace, ..self }
    }

    /// Whether a list or a map takes the source's contents instead of being added to.
    #[doc(alias = "setReplaceRepeatedFields")]
    pub fn replace_repeated_fields(self, replace: bool) -> Self {
        Self { repeated: replace, ..self }
    }

    /// Whether any other field that the source lacks is unset, instead of being set to its default.
    #[doc(alias = "setReplacePrimitiveFields")]
    pub fn replace_primitive_fields(self, replace: bool) -> Self {
        Self { primitives: replace, ..self }
    }
}

/// Merges the fields that `mask` names from `source` into `destination`, of the same type.
///
/// A path that is not valid is an error, which changes nothing; Java skips it. A scalar that the
/// source lacks is reset to its default. If the destination lacks it too it stays unset, where Java
/// would make it present.
pub fn merge(
    mask: &FieldMask,
    source: impl MessageOrBuilder,
    destination: &mut dyn Builder,
) -> Result<()> {
    merge_with(mask, source, destination, MergeOptions::new())
}

/// [`merge`] with options.
#[doc(alias = "merge")]
pub fn merge_with(
    mask: &FieldMask,
    source: impl MessageOrBuilder,
    destination: &mut dyn Builder,
    options: MergeOptions,
) -> Result<()> {
    let copy =
        argument::message_or_copy(destination.get_descriptor_for_type(), source.as_message_ref())?;
    let source = copy.as_ref().map_or(source.as_message_ref(), |it| it.as_message_ref());
    let mut fields = Vec::with_capacity(2 * mask.paths.len());
    let mut ranges = Vec::with_capacity(mask.paths.len());
    for path in &mask.paths {
        let start = fields.len();
        resolve(source.get_descriptor_for_type(), path, |field| fields.push(field))?;
        ranges.push(start..fields.len());
    }
    let mut paths: Vec<_> = ranges.into_iter().map(|it| &fields[it]).collect();
    // As in Java, fields are merged in the order of their names.
    super::set::normalize(&mut paths, |field: &&FieldDescriptor| field.get_name());
    merge_level(&paths, 0, source, destination, options)
}

/// A message with only the fields that `mask` names. Fails on a path that is not valid, and if a
/// required field is left out.
pub fn trim(mask: &FieldMask, source: impl MessageOrBuilder) -> Result<Box<dyn Message>> {
    let mut trimmed = source.new_builder_for_type();
    merge(mask, source, &mut *trimmed)?;
    trimmed.into_message()
}

/// [`trim`] for a generated message, whose type it keeps.
#[doc(alias = "trim")]
pub fn trim_generated<M: GeneratedMessage>(mask: &FieldMask, source: &M) -> Result<M> {
    let mut trimmed = M::new_builder();
    merge(mask, source, &mut trimmed)?;
    trimmed.into_message()
}

/// Merges the fields that `paths` name at one depth. All paths share their first `depth` fields,
/// which lead from the roots to `source` and `destination`.
fn merge_level(
    paths: &[&[&FieldDescriptor]],
    depth: usize,
    source: MessageRef<'_>,
    destination: &mut dyn Builder,
    options: MergeOptions,
) -> Result<()> {
    for paths in paths.chunk_by(|one, next| one[depth] == next[depth]) {
        let field = paths[0][depth];
        if paths[0].len() == depth + 1 {
            merge_field(field, source, destination, options)?;
        } else if (source.has_field(field)? || destination.has_field(field)?)
            && let ValueRef::Message(child) = source.get_field(field)?
        {
            let into = destination.get_field_builder(field)?;
            stack::descend(|| merge_level(paths, depth + 1, child, into, options))?;
        }
    }
    Ok(())
}

fn merge_field(
    field: &FieldDescriptor,
    source: MessageRef<'_>,
    destination: &mut dyn Builder,
    options: MergeOptions,
) -> Result<()> {
    let is_primitive = !field.is_repeated() && field.get_message_type().is_none();
    let replaces = match field.is_repeated() {
        true => options.repeated,
        false if is_primitive => options.primitives,
        false => options.messages,
    };
    if replaces {
        destination.clear_field(field)?;
    } else if is_primitive && destination.has_field(field)? {
        destination.set_field(field, field.get_default_value())?;
    }
    destination.merge_field_from(field, source).map(drop)
}
