//! Judges fields by their options, and refuses to when an option may be out of sight.

use crate::descriptor::{Descriptor, FieldDescriptor, FileDescriptor};
use crate::dynamic::DynamicMessage;
use crate::hash::{HashMap, HashSet};
use crate::reflect::{
    ExtensionRegistry, MessageOrBuilder, MessageRef, ParseOptions, Value, ValueRef,
};
use crate::{Error, Result, stack};

const FIELD_OPTIONS: &str = "google.protobuf.FieldOptions";

/// The lowest field number that a custom option can have. Those below it are protobuf's own
/// options.
const FIRST_CUSTOM_OPTION: u32 = 1000;

#[derive(Clone, Debug, Default)]
pub(super) struct Rules {
    /// Each custom option that marks a field, with the value that it must have.
    options: Vec<(FieldDescriptor, Option<Value>)>,
    /// Whether each field seen so far is sensitive. Reading a custom option may take a parse, so it
    /// is done once.
    verdicts: HashMap<FieldDescriptor, bool>,
    checked_files: HashSet<FileDescriptor>,
}

impl Rules {
    pub(super) fn add(&mut self, option: &FieldDescriptor, value: Option<Value>) -> Result<()> {
        if !is_field_option(option) {
            let problem = format!("expected an extension of {FIELD_OPTIONS}");
            return Err(Error::illegal_argument(problem).for_field(option.get_full_name()));
        }
        self.options.push((option.clone(), value));
        (self.verdicts, self.checked_files) = Default::default();
        Ok(())
    }

    pub(super) fn is_sensitive(&mut self, field: &FieldDescriptor) -> Result<bool> {
        if let Some(&verdict) = self.verdicts.get(field) {
            return Ok(verdict);
        }
        let verdict = self.judge(field).map_err(|it| it.for_field(field.get_full_name()))?;
        self.verdicts.insert(field.clone(), verdict);
        Ok(verdict)
    }

    fn judge(&mut self, field: &FieldDescriptor) -> Result<bool> {
        let options = field.get_options().as_message_ref();
        if field.is_sensitive() {
            return Ok(true);
        }
        let mut unread = options.get_unknown_fields().as_map().clone();
        for (option, wanted) in &self.options {
            // The schema may lack the option's file, so that only the rule can read it.
            let read = read_as(option, &options.get_unknown_bytes())?;
            let found = read.as_message_ref().get(option);
            if found.is_some() {
                unread.remove(&option.get_number());
            }
            if options.get(option).or(found).is_some_and(|it| marks(it, wanted.as_ref())) {
                return Ok(true);
            }
        }
        if let Some(option) = field.get_options().uninterpreted_option.first() {
            let name = option.name.first().map_or("", |it| it.name_part());
            return Err(unseen(format!("its option {name:?} could not be resolved")));
        }
        if let Some((number, _)) = unread.range(FIRST_CUSTOM_OPTION..).next() {
            return Err(unseen(format!("no file at hand declares its option number {number}")));
        }
        if !self.checked_files.contains(field.get_file()) {
            self.check_nothing_is_stripped(field.get_file())?;
            self.checked_files.insert(field.get_file().clone());
        }
        Ok(false)
    }

    fn check_nothing_is_stripped(&self, file: &FileDescriptor) -> Result<()> {
        if file.retains_options() {
            return Ok(());
        }
        let visible = file.visible_extensions();
        let mut usable = visible.get_all_extensions_by_extended_type(FIELD_OPTIONS);
        for name in missing_imports(file) {
            let mut files = self.options.iter().map(|(option, _)| option.get_file());
            let Some(import) = files.find(|it| it.get_name() == name) else {
                return Err(unseen(format!(
                    "{} imports {name}, which is missing",
                    file.get_name()
                )));
            };
            usable.extend(import.all_extensions().filter(|it| is_field_option(it)));
        }
        let is_lost = |option: &&FieldDescriptor| {
            let mut rules = self.options.iter().filter(|(rule, _)| rule.is_same_extension(option));
            let is_wanted = |(rule, wanted): &(FieldDescriptor, Option<Value>)| {
                let wanted = wanted.as_ref().and_then(Value::as_singular);
                rule.has_source_retention()
                    || option.has_source_retention()
                    || wanted.and_then(ValueRef::as_message).is_some_and(uses_source_field)
            };
            rules.any(is_wanted) || loses_marked_value(option, false, &mut HashSet::default())
        };
        usable.into_iter().find(is_lost).map_or(Ok(()), |option| {
            Err(unseen(format!(
                "the option ({}) has source retention, and may have been stripped from {}; \
                 compile that with its options retained",
                option.get_full_name(),
                file.get_name()
            )))
        })
    }
}

fn unseen(cause: String) -> Error {
    Error::unsupported(format!("cannot tell whether the field is sensitive: {cause}"))
}

fn is_field_option(field: &FieldDescriptor) -> bool {
    field.is_extension() && field.get_containing_type().get_full_name() == FIELD_OPTIONS
}

fn read_as(option: &FieldDescriptor, encoded: &[u8]) -> Result<DynamicMessage> {
    let mut registry = ExtensionRegistry::new();
    registry.insert(option);
    let parsing = ParseOptions::from(&registry).allow_partial(true);
    DynamicMessage::parse_from_with(option.get_containing_type(), encoded.to_vec(), parsing)
}

/// Whether an option with this value makes its field sensitive.
fn marks(value: ValueRef<'_>, wanted: Option<&Value>) -> bool {
    match (value, wanted) {
        (ValueRef::List(list), _) => list.iter().any(|element| marks(element, wanted)),
        (_, Some(wanted)) => wanted.as_singular() == Some(value) || value.is_marked_sensitive(),
        (_, None) => value != ValueRef::Bool(false),
    }
}

fn missing_imports(file: &FileDescriptor) -> impl Iterator<Item = &String> {
    let found = file.get_dependencies().iter().chain(file.get_option_dependencies());
    let found: HashSet<_> = found.map(FileDescriptor::get_name).collect();
    let named = file.to_proto().dependency.iter().chain(&file.to_proto().option_dependency);
    named.filter(move |name| !found.contains(name.as_str()))
}

fn uses_source_field(message: MessageRef<'_>) -> bool {
    message.get_all_fields().any(|(field, _)| field.has_source_retention())
}

/// Whether stripping could take from `field` an enum value that has `debug_redact`.
fn loses_marked_value<'f>(
    field: &'f FieldDescriptor,
    is_stripped: bool,
    seen: &mut HashSet<(&'f Descriptor, bool)>,
) -> bool {
    let is_stripped = is_stripped || field.has_source_retention();
    if let Some(enum_type) = field.get_enum_type() {
        let mut values = enum_type.get_values().iter();
        return is_stripped && values.any(|it| it.to_proto().options.debug_redact());
    }
    let unseen = field.get_message_type().filter(|it| seen.insert((it, is_stripped)));
    let mut fields = unseen.into_iter().flat_map(Descriptor::get_fields);
    fields.any(|field| stack::descend(|| loses_marked_value(field, is_stripped, seen)))
}
