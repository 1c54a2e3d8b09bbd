//! Reads the options that hold rules, by the names of their fields.

use protomirror::descriptor::FieldDescriptor;
use protomirror::reflect::{MessageRef, ValueRef};
use protomirror::util::Step;

/// The numbers of protovalidate's options and of protoc-gen-validate's.
const OPTION_NUMBERS: [u32; 4] = [1159, 1160, 1071, 1072];

/// A fault in the rules of one element. The caller knows its place.
pub(super) type Planned<T> = Result<T, String>;

/// A message of rules, such as `StringRules`, and the way to it from its option.
#[derive(Clone)]
pub(super) struct Rules<'a> {
    pub(super) message: MessageRef<'a>,
    pub(super) path: Vec<Step>,
}

/// The option with this full name, if `options` has it.
pub(super) fn option<'a>(options: MessageRef<'a>, name: &str) -> Planned<Option<ValueRef<'a>>> {
    let unread = options.get_unknown_fields();
    if let Some(number) = OPTION_NUMBERS.iter().find(|it| unread.as_map().contains_key(it)) {
        return Err(format!(
            "it has rules in the option {number}, but the schema lacks the file that declares it"
        ));
    }
    let names = find(options, "uninterpreted_option").into_iter().flat_map(|it| elements(it.1));
    if names.filter_map(ValueRef::as_message).any(|it| it.to_string().contains("validate.")) {
        return Err("it has rules that could not be resolved".into());
    }
    Ok(options.get_all_fields().find(|it| it.0.get_full_name() == name).map(|it| it.1))
}

fn find<'a>(message: MessageRef<'a>, name: &str) -> Option<(&'a FieldDescriptor, ValueRef<'a>)> {
    message.get_all_fields().find(|it| it.0.get_name() == name && !it.0.is_extension())
}

/// The elements of a list, or any other value alone.
pub(super) fn elements(value: ValueRef<'_>) -> impl Iterator<Item = ValueRef<'_>> {
    value.as_list().into_iter().flatten().chain(value.as_list().is_none().then_some(value))
}

impl<'a> Rules<'a> {
    /// Fails if `value` has fields that its schema does not declare.
    pub(super) fn new(value: ValueRef<'a>, path: Vec<Step>) -> Planned<Self> {
        let message = value.as_message().ok_or("expected a message of rules")?;
        match message.get_unknown_fields().as_map().keys().next() {
            Some(number) => Err(format!(
                "no imported file declares the rule {number} of {}",
                message.get_descriptor_for_type().get_name()
            )),
            None => Ok(Self { message, path }),
        }
    }

    /// Fails on any rule but those that are `known`.
    pub(super) fn only(self, known: &[&str]) -> Planned<Self> {
        match self.message.get_all_fields().find(|it| !known.contains(&it.0.get_name())) {
            Some((field, _)) => Err(unknown(field)),
            None => Ok(self),
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<ValueRef<'a>> {
        find(self.message, name).map(|it| it.1)
    }

    pub(super) fn flag(&self, name: &str) -> bool {
        self.get(name) == Some(ValueRef::Bool(true))
    }

    pub(super) fn text(&self, name: &str) -> &'a str {
        self.get(name).and_then(ValueRef::as_str).unwrap_or_default()
    }

    pub(super) fn list(&self, name: &str) -> impl Iterator<Item = ValueRef<'a>> + use<'a> {
        self.get(name).into_iter().flat_map(elements)
    }

    /// The path of the rule `name`.
    pub(super) fn path_to(&self, name: &str) -> Vec<Step> {
        let field = self.message.get_descriptor_for_type().find_field_by_name(name);
        self.path.iter().cloned().chain(field.cloned().map(Step::Field)).collect()
    }

    pub(super) fn child(&self, name: &str) -> Planned<Option<Self>> {
        self.get(name).map(|it| Self::new(it, self.path_to(name))).transpose()
    }

    /// Whether these are protoc-gen-validate's.
    pub(super) fn are_legacy(&self) -> bool {
        self.message.get_descriptor_for_type().get_file().get_package() == "validate"
    }
}

pub(super) fn unknown(rule: &FieldDescriptor) -> String {
    format!("the rule {} is not known to this version", rule.get_full_name())
}
