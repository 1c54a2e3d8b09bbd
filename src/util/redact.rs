//! Removes the values of fields that the schema marks as sensitive.

use foldhash::HashMap;

use super::{Edit, Flow, Visit, Walker};
use crate::descriptor::FieldDescriptor;
use crate::dynamic::DynamicBuilder;
use crate::reflect::{
    Builder, BuilderExt, ExtensionRegistry, MessageOrBuilder, MessageRef, Value, ValueRef,
};
use crate::text::TypeRegistry;
use crate::{Error, Result, stack};

const FIELD_OPTIONS: &str = "google.protobuf.FieldOptions";

/// Removes sensitive fields, at every depth.
///
/// A field is sensitive if it has `debug_redact = true`, if one of its custom options holds an enum
/// value that has, or if it has an option given to [`with_option`](Self::with_option). A required
/// field keeps a default value, so that the message can still be built.
///
/// Unknown fields, and an `Any` whose type is not in the registry, have no schema to judge them by,
/// so they stay. [`Walker::discard_unknown_fields`] drops the former.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Redactor<'r> {
    walker: Walker<'r>,
    options: Vec<(FieldDescriptor, Option<Value>)>,
    /// Resolving a field's options takes a parse, so each field is judged once.
    verdicts: HashMap<FieldDescriptor, bool>,
}

impl<'r> Redactor<'r> {
    /// A redactor that goes by `debug_redact`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also removes fields that have this custom option with any value but `false`.
    ///
    /// Fails unless `option` extends `google.protobuf.FieldOptions`.
    pub fn with_option(self, option: &FieldDescriptor) -> Result<Self> {
        self.with_rule(option, None)
    }

    /// Also removes fields that have this custom option with this value, or with this among its
    /// values if it is repeated.
    pub fn with_option_value(self, option: &FieldDescriptor, value: Value) -> Result<Self> {
        self.with_rule(option, Some(super::path::owned_element(option, value)?))
    }

    fn with_rule(mut self, option: &FieldDescriptor, value: Option<Value>) -> Result<Self> {
        if option.get_containing_type().get_full_name() != FIELD_OPTIONS || !option.is_extension() {
            let error =
                Error::illegal_argument(format!("expected an extension of {FIELD_OPTIONS}"));
            return Err(error.for_field(option.get_full_name()));
        }
        self.options.push((option.clone(), value));
        self.verdicts.clear();
        Ok(self)
    }

    /// Also redacts inside an `Any` that holds one of these types.
    pub fn using_type_registry(self, types: &'r TypeRegistry) -> Self {
        Self { walker: self.walker.using_type_registry(types), ..self }
    }

    /// Also judges these extensions inside an `Any`.
    pub fn using_extension_registry(self, extensions: &'r ExtensionRegistry) -> Self {
        Self { walker: self.walker.using_extension_registry(extensions), ..self }
    }

    /// Removes the sensitive fields. It fails, changing nothing, on an `Any` that is malformed.
    pub fn redact(&mut self, builder: &mut dyn Builder) -> Result<()> {
        let mut failure = Ok(());
        let walker = self.walker;
        walker.edit(builder, |visit| {
            self.judge(visit).unwrap_or_else(|error| {
                failure = Err(error);
                Edit::Remove
            })
        })?;
        failure
    }

    fn judge(&mut self, visit: &Visit<'_>) -> Result<Edit> {
        let field = visit.field();
        let is_sensitive = match self.verdicts.get(field) {
            Some(&verdict) => verdict,
            None => {
                let verdict = self.is_sensitive(field)?;
                self.verdicts.insert(field.clone(), verdict);
                verdict
            }
        };
        Ok(match is_sensitive {
            false => Edit::Keep,
            true if field.is_required() => Edit::Replace(blank(field, visit.value())?),
            true => Edit::Remove,
        })
    }

    fn is_sensitive(&self, field: &FieldDescriptor) -> Result<bool> {
        let options = field.get_options();
        let mut is_marked = options.debug_redact();
        Walker::new().walk(&options, |visit| {
            is_marked |= self.marks(visit);
            if is_marked { Flow::Stop } else { Flow::Continue }
        })?;
        Ok(is_marked)
    }

    /// Whether this value, found in a field's options, makes the field sensitive.
    fn marks(&self, visit: &Visit<'_>) -> bool {
        let value = visit.value();
        value.as_enum().is_some_and(|it| it.to_proto().options.debug_redact())
            || self.options.iter().any(|(option, wanted)| {
                option == visit.field()
                    && wanted.as_ref().map_or(value != ValueRef::Bool(false), |wanted| {
                        wanted.as_singular() == Some(value)
                    })
            })
    }
}

/// The least that can stand for the `value` of a required field.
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
