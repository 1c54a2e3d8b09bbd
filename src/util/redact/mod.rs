//! Removes the values of fields that the schema marks as sensitive.

mod rules;

use self::rules::Rules;

use super::walk::{Unknown, Visitor};
use super::{Edit, Visit, Walker, any};
use crate::descriptor::FieldDescriptor;
use crate::dynamic::DynamicBuilder;
use crate::reflect::{
    Builder, BuilderExt, ExtensionRegistry, MessageOrBuilder, MessageRef, Value, ValueRef,
};
use crate::text::TypeRegistry;
use crate::{Result, stack};

/// Removes sensitive fields, at every depth.
///
/// A field is sensitive if it has `debug_redact = true`, if one of its custom options holds an enum
/// value that has, or if it has an option given to [`with_option`](Self::with_option). A required
/// field keeps a default value, so that the message can still be built.
///
/// What has no schema to judge it by is removed too: unknown fields, and the payload of an `Any`
/// whose type is not in the [registry](Self::using_type_registry).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Redactor<'r> {
    walker: Walker<'r>,
    rules: Rules,
    pub(super) keeps_unknown: bool,
}

impl<'r> Redactor<'r> {
    /// A redactor that goes by `debug_redact`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also removes fields that have this custom option with any value but `false`. The option may
    /// be of another pool than the fields: it is known by its number and its type.
    ///
    /// Fails unless `option` extends `google.protobuf.FieldOptions`.
    pub fn with_option(mut self, option: &FieldDescriptor) -> Result<Self> {
        self.rules.add(option, None).map(|()| self)
    }

    /// Also removes fields that have this custom option with this value, or with this among its
    /// values if it is repeated.
    pub fn with_option_value(mut self, option: &FieldDescriptor, value: Value) -> Result<Self> {
        self.rules.add(option, Some(super::path::owned_element(option, value)?)).map(|()| self)
    }

    /// Redacts inside an `Any` that holds one of these types, and keeps the rest of its payload.
    pub fn using_type_registry(self, types: &'r TypeRegistry) -> Self {
        Self { walker: self.walker.using_type_registry(types), ..self }
    }

    /// Judges these extensions inside an `Any`, where they would otherwise be unknown fields.
    pub fn using_extension_registry(self, extensions: &'r ExtensionRegistry) -> Self {
        Self { walker: self.walker.using_extension_registry(extensions), ..self }
    }

    /// Keeps unknown fields and the payload of an `Any` of unknown type, whatever they hold.
    pub fn keeping_unknown(self) -> Self {
        Self { keeps_unknown: true, ..self }
    }

    /// Removes the sensitive fields.
    ///
    /// It fails, changing nothing, on an `Any` that is malformed, and on a field whose options cannot
    /// all be seen: their file is missing, or they have source retention and may have been stripped.
    pub fn redact(&mut self, builder: &mut dyn Builder) -> Result<()> {
        let keeps = self.keeps_unknown;
        let mut judge = Judge { rules: &mut self.rules, keeps_unknown: keeps, failure: Ok(()) };
        let plan =
            self.walker.plan(builder.as_message_ref(), Unknown::Redact { keeps }, &mut judge)?;
        judge.failure.and_then(|()| plan.apply(builder))
    }

    /// Whether the field is one that this redactor removes.
    pub(super) fn removes(&mut self, field: &FieldDescriptor) -> Result<bool> {
        self.rules.is_sensitive(field)
    }
}

/// Decides the edits of one redaction.
struct Judge<'r> {
    rules: &'r mut Rules,
    keeps_unknown: bool,
    failure: Result<()>,
}

impl Judge<'_> {
    fn removes(&mut self, field: &FieldDescriptor) -> Result<bool> {
        // The walker shows this field only for an `Any` that it cannot open.
        let is_unknown_payload = field.get_number() == any::VALUE
            && field.get_containing_type().get_full_name() == "google.protobuf.Any";
        Ok(self.rules.is_sensitive(field)? || (is_unknown_payload && !self.keeps_unknown))
    }

    fn edit_for(&mut self, visit: &Visit<'_>) -> Result<Edit> {
        let field = visit.field();
        Ok(match self.removes(field)? {
            false => Edit::Keep,
            true if field.is_required() => Edit::Replace(blank(field, visit.value())?),
            true => Edit::Remove,
        })
    }
}

impl Visitor for Judge<'_> {
    fn visit(&mut self, visit: &Visit<'_>) -> Option<Edit> {
        self.edit_for(visit).map_err(|error| self.failure = Err(error)).ok()
    }

    /// A field that cannot be judged is visited, which reports that.
    fn wants(&mut self, field: &FieldDescriptor) -> bool {
        self.removes(field).unwrap_or(true)
    }
}

/// The value that replaces a sensitive required field: its default, or a message that has only
/// blank required fields.
fn blank(field: &FieldDescriptor, value: ValueRef<'_>) -> Result<Value> {
    match value {
        ValueRef::Message(message) => stack::descend(|| blank_message(message)),
        _ => Ok(field.get_default_value().into()),
    }
}

fn blank_message(message: MessageRef<'_>) -> Result<Value> {
    let mut builder = DynamicBuilder::new(message.get_descriptor_for_type());
    for (field, value) in message.get_all_fields().filter(|(field, _)| field.is_required()) {
        builder.set_field(field, blank(field, value)?)?;
    }
    Ok(Value::Message(builder.as_message_ref().to_message()))
}
