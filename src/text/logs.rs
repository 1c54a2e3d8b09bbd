//! Messages as they appear in logs: `Debug`, and what that and `Display` leave out.

use std::fmt::{self, Debug};

use crate::descriptor::{Descriptor, FieldDescriptor, FileDescriptor, GenericDescriptor};
use crate::error::REDACTED;
use crate::hash::HashSet;
use crate::reflect::{Fields, MessageOrBuilder, MessageRef, UnknownFieldSet, ValueRef};
use crate::textual::{AnyBytes, type_name_in};
use crate::well_known::recognize::any_parts;
use crate::well_known::{WellKnown, generated};
use crate::wire::DEFAULT_RECURSION_LIMIT;
use crate::{SpecialFields, stack};

/// Decides what a log hides inside one message, by the schemas of it and of those around it.
///
/// An unknown field has no schema that says whether it is secret. It is shown, as in Java, unless
/// it may be an extension, lies in an `Any`, or lies in a message whose schema marks any secret.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Redaction {
    hides_all_unknown: bool,
}

impl Redaction {
    /// The redaction inside the contents of an `Any`, whose writer may have had another schema.
    pub(crate) const IN_ANY: Self = Self { hides_all_unknown: true };

    /// The redaction inside a message of this type.
    pub(crate) fn enter(self, message_type: &Descriptor) -> Self {
        let is_hidden = message_type.may_hold_secrets()
            || message_type.is_message_set()
            || WellKnown::of(message_type) == Some(WellKnown::Any);
        Self { hides_all_unknown: self.hides_all_unknown || is_hidden }
    }

    /// The redaction inside a field's value. An extension's file may mark secrets where that of its
    /// message does not.
    pub(crate) fn enter_field(self, field: &FieldDescriptor) -> Self {
        let outer = self.enter(field.get_containing_type());
        Self { hides_all_unknown: outer.hides_all_unknown || field.get_file().marks_secrets() }
    }

    /// Whether a log hides a field's value: a sensitive one, or the raw payload of an `Any`.
    pub(crate) fn hides(field: &FieldDescriptor) -> bool {
        field.is_sensitive() || is_payload(field)
    }

    /// Whether a log hides the unknown field with this number in a message of type `owner`.
    pub(crate) fn hides_unknown(self, owner: Option<&Descriptor>, number: u32) -> bool {
        self.hides_all_unknown || owner.is_some_and(|it| it.is_extension_number(number))
    }
}

fn is_payload(field: &FieldDescriptor) -> bool {
    field.get_number() == 2 && WellKnown::of(field.get_containing_type()) == Some(WellKnown::Any)
}

/// What a log shows in place of a value that it hides. The payload of an `Any` keeps its size.
pub(crate) fn placeholder(field: &FieldDescriptor, value: Option<ValueRef<'_>>) -> String {
    match value.and_then(ValueRef::as_bytes).filter(|_| is_payload(field)) {
        Some([_]) => format!("{REDACTED} (1 byte)"),
        Some(payload) => format!("{REDACTED} ({} bytes)", payload.len()),
        None => REDACTED.to_owned(),
    }
}

/// The type that a type URL names, among the well-known types and those of `schema` and its imports.
pub(super) fn find_type<'f>(schema: &'f FileDescriptor, type_url: &str) -> Option<&'f Descriptor> {
    let name = type_name_in(type_url)?;
    let (mut pending, mut seen) = (vec![schema], HashSet::default());
    if name.starts_with("google.protobuf.") {
        pending.splice(..0, generated::files().map(|file| file as &FileDescriptor));
    }
    while let Some(file) = pending.pop() {
        if let Some(found) = file.find_symbol(name).and_then(GenericDescriptor::as_message) {
            return Some(found);
        }
        pending.extend(file.get_dependencies().iter().filter(|&import| seen.insert(import)));
    }
    None
}

/// A value with `Debug`.
#[derive(Clone, Copy)]
struct Logged<'a> {
    value: ValueRef<'a>,
    context: Context<'a>,
}

/// A value of `field` with `Debug`, where it lies inside other messages.
pub(crate) fn logged<'a>(
    value: ValueRef<'a>,
    field: &'a FieldDescriptor,
    redaction: Redaction,
) -> impl Debug {
    Logged { value, context: Context { redaction, ..Context::root(field.get_containing_type()) } }
}

/// What the messages around a value mean for its log.
#[derive(Clone, Copy)]
struct Context<'a> {
    redaction: Redaction,
    /// The file of the outermost message, in which the type of an `Any` is looked for.
    schema: &'a FileDescriptor,
    /// How many `Any`s have been opened on the way here. Each holds a copy of its payload.
    open_anys: u32,
}

/// How deep `Debug` opens one `Any` inside another.
const MAX_OPEN_ANYS: u32 = 4;

impl<'a> Context<'a> {
    fn root(message_type: &'a Descriptor) -> Self {
        Self { redaction: Redaction::default(), schema: message_type.get_file(), open_anys: 0 }
    }

    /// Passes `show` a field's value, or its placeholder.
    fn field(self, field: &FieldDescriptor, value: ValueRef<'a>, show: impl FnOnce(&dyn Debug)) {
        let context = Self { redaction: self.redaction.enter_field(field), ..self };
        match Redaction::hides(field) {
            true => show(&format_args!("{}", placeholder(field, Some(value)))),
            false => show(&Logged { value, context }),
        }
    }
}

impl Debug for Logged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let logged = |value| Logged { value, ..*self };
        match self.value {
            ValueRef::Message(message) => {
                stack::descend(|| write_message(f, message, self.context))
            }
            ValueRef::List(list) => match list.as_map() {
                Some(map) => {
                    let entries = map.iter().map(|(key, value)| (logged(key), logged(value)));
                    f.debug_map().entries(entries).finish()
                }
                None => f.debug_list().entries(list.iter().map(logged)).finish(),
            },
            ValueRef::Bool(value) => value.fmt(f),
            ValueRef::I32(value) => value.fmt(f),
            ValueRef::I64(value) => value.fmt(f),
            ValueRef::U32(value) => value.fmt(f),
            ValueRef::U64(value) => value.fmt(f),
            ValueRef::F32(value) => value.fmt(f),
            ValueRef::F64(value) => value.fmt(f),
            ValueRef::String(text) => text.fmt(f),
            ValueRef::Bytes(bytes) => write!(f, "b\"{}\"", bytes.escape_ascii()),
            ValueRef::Enum(..) => write!(f, "{}", self.value),
        }
    }
}

fn write_message(
    f: &mut fmt::Formatter<'_>,
    message: MessageRef<'_>,
    outer: Context<'_>,
) -> fmt::Result {
    let context = Context { redaction: outer.redaction.enter(message.descriptor), ..outer };
    let mut fields = f.debug_struct(message.descriptor.get_full_name());
    for (field, value) in message.get_all_fields() {
        match (is_payload(field) && context.open_anys < MAX_OPEN_ANYS)
            .then(|| open_any(message, context.schema))
            .flatten()
        {
            Some(contents) => {
                let value = ValueRef::Message(contents.as_message_ref());
                let context = Context { open_anys: context.open_anys + 1, ..context };
                fields.field(field.get_name(), &Logged { value, context });
            }
            None => context.field(field, value, |it| _ = fields.field(&field.path_step(None), it)),
        }
    }
    for (&number, values) in message.get_unknown_fields().as_map() {
        let name = format!("unknown field {number}");
        match context.redaction.hides_unknown(Some(message.descriptor), number) {
            true => fields.field(&name, &format_args!("{REDACTED}")),
            false => fields.field(&name, values),
        };
    }
    fields.finish()
}

fn open_any(
    any: MessageRef<'_>,
    schema: &FileDescriptor,
) -> Option<crate::dynamic::DynamicMessage> {
    let (type_url, payload) = any_parts(any);
    let content_type = find_type(schema, type_url)?;
    AnyBytes::default().open(content_type, payload, None, DEFAULT_RECURSION_LIMIT).ok()
}

/// The type's name and the fields that are set. A sensitive one is shown as `[REDACTED]`.
impl Debug for MessageRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_message(f, *self, Context::root(self.descriptor))
    }
}

impl Debug for Fields<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_map();
        for (field, value) in self.clone() {
            let context = Context::root(field.get_containing_type());
            context.field(field, value, |it| _ = fields.entry(&field.get_name(), it));
        }
        fields.finish()
    }
}

impl Debug for SpecialFields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = f.debug_struct("SpecialFields");
        if let Some(extras) = self.extras() {
            for (field, value) in extras.extensions.starting_at(0) {
                let context = Context::root(field.get_containing_type());
                context.field(field, value, |it| _ = parts.field(&field.path_step(None), it));
            }
            // Without the message's type, there is no telling whether their values are secret.
            let unknown = UnknownFieldSet::from_valid(extras.unknown());
            parts.field("unknown_field_numbers", &unknown.as_map().keys());
        }
        parts.finish()
    }
}
