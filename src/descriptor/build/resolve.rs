//! Finds the types that fields and methods name, and reads defaults.

use super::default_value;
use super::draft::{Drafts, FieldDraft};
use super::placeholder::Placeholders;
use super::report::Report;
use super::scope::{Found, Scope, Wanted};
use crate::descriptor::field::DefaultValue;
use crate::descriptor::source::tag;
use crate::descriptor::symbols::Symbol;
use crate::descriptor::{Descriptor, EnumDescriptor, FieldType, GenericDescriptor};
use crate::hash::HashMap;

/// A type in the file being built, by position, or in an imported one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Target<D> {
    Local(usize),
    Imported(D),
}

pub(super) struct ResolvedField {
    pub(super) field_type: FieldType,
    pub(super) containing_type: Target<Descriptor>,
    pub(super) message_type: Option<Target<Descriptor>>,
    pub(super) enum_type: Option<Target<EnumDescriptor>>,
    pub(super) is_map: bool,
    pub(super) default: DefaultValue,
}

/// In step with the drafts, unless a problem was reported.
pub(super) struct Resolved {
    pub(super) fields: Vec<ResolvedField>,
    /// The input and output type of each method.
    pub(super) methods: Vec<(Target<Descriptor>, Target<Descriptor>)>,
}

/// What a name stands for, which may be neither.
type MessageOrEnum = (Option<Target<Descriptor>>, Option<Target<EnumDescriptor>>);

/// The part of a declaration that is at fault, and why.
type Fault = (i32, String);

pub(super) fn resolve(
    drafts: &Drafts,
    scope: &mut Scope,
    placeholders: Option<&mut Placeholders>,
    report: &mut Report,
) -> Resolved {
    let mut resolver = Resolver { drafts, scope, placeholders, value_numbers: HashMap::default() };
    let mut resolved =
        Resolved { fields: Vec::with_capacity(drafts.fields.len()), methods: Vec::new() };
    for (id, field) in drafts.fields.iter().enumerate() {
        match resolver.field(field) {
            Ok(field) => resolved.fields.push(field),
            Err((part, message)) => report.add(drafts.at(Symbol::Field(id)), &[part], message),
        }
    }
    for (id, method) in drafts.methods.iter().enumerate() {
        let mut message = |name, part| {
            let found = resolver.message(name, method.name.scope(&drafts.names));
            found.map_err(|text| report.add(drafts.at(Symbol::Method(id)), &[part], text)).ok()
        };
        let input = message(method.proto.input_type(), tag::method::INPUT);
        let output = message(method.proto.output_type(), tag::method::OUTPUT);
        resolved.methods.extend(input.zip(output));
    }
    resolved
}

struct Resolver<'r, 'a> {
    drafts: &'r Drafts<'r>,
    scope: &'r mut Scope<'a>,
    placeholders: Option<&'r mut Placeholders>,
    /// The numbers by name of the local enums that a default has needed.
    value_numbers: HashMap<usize, HashMap<&'r str, i32>>,
}

impl Resolver<'_, '_> {
    fn message(&mut self, name: &str, scope: &str) -> Result<Target<Descriptor>, String> {
        let (message, _) = self.find(name, scope, Wanted::Anything)?;
        message.ok_or_else(|| format!("\"{name}\" is not a message type."))
    }

    fn find(&mut self, name: &str, scope: &str, wanted: Wanted) -> Result<MessageOrEnum, String> {
        let found = self.scope.resolve(name, scope, wanted);
        found.map(|found| (as_message(found), as_enum(found))).or_else(|problem| {
            let placeholder =
                self.placeholders.as_mut().and_then(|it| it.message(&self.scope.undefined));
            Ok((Some(Target::Imported(placeholder.ok_or(problem)?)), None))
        })
    }

    fn field(&mut self, field: &FieldDraft) -> Result<ResolvedField, Fault> {
        let containing_type = match (field.is_extension(), &field.proto.extendee) {
            (true, Some(extendee)) => self.message(extendee, field.name.scope(&self.drafts.names)),
            (true, None) => Err("The extension has no extendee.".into()),
            (false, Some(_)) => Err("Only an extension can have an extendee.".into()),
            (false, None) => Ok(Target::Local(field.place.message().unwrap_or_default())),
        };
        let mut resolved = ResolvedField {
            containing_type: containing_type.map_err(|text| (tag::field::EXTENDEE, text))?,
            field_type: FieldType::value_of(field.proto.type_()),
            message_type: None,
            enum_type: None,
            is_map: false,
            default: DefaultValue::default(),
        };
        self.link_type(field, &mut resolved).map_err(|text| (tag::field::TYPE_NAME, text))?;
        resolved.default =
            self.default(field, &resolved).map_err(|text| (tag::field::DEFAULT, text))?;
        Ok(resolved)
    }

    fn link_type(
        &mut self,
        field: &FieldDraft,
        resolved: &mut ResolvedField,
    ) -> Result<(), String> {
        let declared = match field.proto.type_.map(|number| number.enum_value()) {
            Some(Err(number)) => return Err(format!("There is no field type {number}.")),
            Some(Ok(known)) => Some(FieldType::value_of(known)),
            None => None,
        };
        let name = match (&field.proto.type_name, declared.map(FieldType::is_named)) {
            (None, Some(false)) => return Ok(()),
            (None, Some(true)) => return Err("The field's type_name is missing.".into()),
            (None, None) => return Err("The field has no type.".into()),
            (Some(_), Some(false)) => return Err("A scalar field cannot have a type_name.".into()),
            (Some(name), _) => name,
        };
        (resolved.message_type, resolved.enum_type) =
            self.find(name, field.name.scope(&self.drafts.names), Wanted::Type)?;
        resolved.field_type = match (declared, &resolved.message_type, &resolved.enum_type) {
            (None | Some(FieldType::Enum), _, Some(_)) => FieldType::Enum,
            (Some(FieldType::Group), Some(_), _) => FieldType::Group,
            (None | Some(FieldType::Message), Some(message), _) => {
                let is_entry = self.is_map_entry(message);
                resolved.is_map = is_entry && field.is_repeated();
                // Maps are length-prefixed throughout, whatever the features say.
                let in_map = is_entry || self.is_map_entry(&resolved.containing_type);
                match field.features.delimited && !in_map {
                    true => FieldType::Group,
                    false => FieldType::Message,
                }
            }
            (None, ..) => return Err(format!("\"{name}\" is not a type.")),
            (Some(FieldType::Enum), ..) => return Err(format!("\"{name}\" is not an enum type.")),
            _ => return Err(format!("\"{name}\" is not a message type.")),
        };
        Ok(())
    }

    fn is_map_entry(&self, message: &Target<Descriptor>) -> bool {
        match message {
            Target::Local(id) => self.drafts.messages[*id].proto.options.map_entry(),
            Target::Imported(message) => message.is_map_entry(),
        }
    }

    fn default(
        &mut self,
        field: &FieldDraft,
        resolved: &ResolvedField,
    ) -> Result<DefaultValue, String> {
        let text = field.proto.default_value.as_deref();
        if text.is_some() && field.is_repeated() {
            return Err("A repeated field cannot have a default.".into());
        }
        let Some(enum_type) = &resolved.enum_type else {
            let parse = |text| default_value::parse(resolved.field_type, text);
            return text.map_or_else(|| Ok(DefaultValue::default()), parse);
        };
        let number = match (enum_type, text) {
            (Target::Imported(it), None) => it.get_values().first().map(|it| it.get_number()),
            (Target::Imported(it), Some(name)) => {
                it.find_value_by_name(name).map(|it| it.get_number())
            }
            (&Target::Local(id), None) => {
                Some(self.drafts.enums[id].proto.value.first().map_or(0, |it| it.number()))
            }
            (&Target::Local(id), Some(name)) => {
                let values = self.drafts.enums[id].proto.value.iter();
                let index = || values.map(|value| (value.name(), value.number())).collect();
                self.value_numbers.entry(id).or_insert_with(index).get(name).copied()
            }
        };
        let number = number.ok_or_else(|| {
            let (enum_name, name) = (field.proto.type_name(), field.proto.default_value());
            format!("Enum \"{enum_name}\" has no value named \"{name}\".")
        })?;
        Ok(DefaultValue { bits: u64::from(number as u32), ..DefaultValue::default() })
    }
}

fn as_message(found: Found) -> Option<Target<Descriptor>> {
    match found {
        Found::Local(Symbol::Message(id)) => Some(Target::Local(id)),
        Found::Imported(GenericDescriptor::Message(it)) => Some(Target::Imported(it.clone())),
        _ => None,
    }
}

fn as_enum(found: Found) -> Option<Target<EnumDescriptor>> {
    match found {
        Found::Local(Symbol::Enum(id)) => Some(Target::Local(id)),
        Found::Imported(GenericDescriptor::Enum(it)) => Some(Target::Imported(it.clone())),
        _ => None,
    }
}
