//! The rules on fields, maps and extensions.

use super::is_lite;
use crate::descriptor::build::Report;
use crate::descriptor::field::default_json_name;
use crate::descriptor::proto::field_options::JSType;
use crate::descriptor::source::tag;
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType, FileDescriptor, JavaType, Syntax};
use crate::hash::HashMap;
use crate::wire::MAX_FIELD_NUMBER;

pub(super) fn check(field: &FieldDescriptor, report: &mut Report) {
    check_options(field, report);
    if field.get_file().get_syntax() == Syntax::Proto3 {
        check_proto3(field, report);
    }
    if let Some(entry) = field.get_message_type().filter(|it| it.is_map_entry())
        && let Err(text) = check_map(field, entry, report)
    {
        report.add(field, &[tag::field::TYPE], text);
    }
    if field.is_extension() {
        check_extension(field, report);
    } else if field.get_containing_type().is_message_set() {
        report.add(field, &[tag::NAME], "A MessageSet can have only extensions.");
    }
}

fn check_options(field: &FieldDescriptor, report: &mut Report) {
    if field.get_json_name().contains('\0') {
        report.add_for_protoc(
            field,
            &[tag::field::JSON_NAME],
            "A JSON name cannot hold a null character.",
        );
    }
    let Some(options) = field.to_proto().options.as_ref() else { return };
    if options.packed() && !field.is_packable() {
        let text = "Only a repeated field of numbers, bools or enums can be packed.";
        report.add(field, &[tag::field::TYPE], text);
    }
    let mut refuse = |text| report.add_for_protoc(field, &[tag::field::TYPE], text);
    if (options.lazy() || options.unverified_lazy()) && field.get_type() != FieldType::Message {
        refuse("Only a message field can be lazy.");
    }
    if options.jstype() != JSType::JS_NORMAL && field.get_java_type() != JavaType::Long {
        refuse("Only a field of a 64-bit integer type can have a jstype.");
    }
    if options.unverified_lazy() && field.is_extension() {
        refuse("An extension cannot be unverified_lazy.");
    }
}

fn check_proto3(field: &FieldDescriptor, report: &mut Report) {
    let mut refuse = |part, text: &str| report.add_for_protoc(field, &[part], text);
    if field.is_extension() && !is_options(field.get_containing_type()) {
        refuse(tag::field::EXTENDEE, "In proto3 an extension can only define an option.");
    }
    if field.is_required() {
        refuse(tag::field::TYPE, "proto3 has no required fields.");
    }
    if field.has_default_value() {
        refuse(tag::field::DEFAULT, "proto3 has no explicit defaults.");
    }
    if field.get_type() == FieldType::Group {
        refuse(tag::field::TYPE, "proto3 has no groups.");
    }
    if let Some(closed) = field.get_enum_type().filter(|it| it.is_closed()) {
        let name = closed.get_full_name();
        refuse(tag::field::TYPE, &format!("A proto3 field cannot use the closed enum \"{name}\"."));
    }
}

fn is_options(message: &Descriptor) -> bool {
    const KINDS: [&str; 9] = [
        "File",
        "Message",
        "Field",
        "Oneof",
        "ExtensionRange",
        "Enum",
        "EnumValue",
        "Service",
        "Method",
    ];
    let name = message.get_full_name().strip_prefix("google.protobuf.");
    name.and_then(|name| name.strip_suffix("Options")).is_some_and(|kind| KINDS.contains(&kind))
}

/// The name of the entry type of the map field `field_name`, such as `StockEntry` for `stock`.
pub fn map_entry_name(field_name: &str) -> String {
    format!("{}Entry", default_json_name(&format!("_{field_name}")))
}

/// The key and value of an entry type that has just the shape which `map<K, V>` expands to.
fn key_and_value(entry: &Descriptor) -> Option<(&FieldDescriptor, &FieldDescriptor)> {
    let [key, value] = entry.get_fields() else { return None };
    let is = |field: &FieldDescriptor, name, number| {
        field.get_name() == name && field.get_number() == number && field.is_optional()
    };
    let has_nothing_else = !entry.is_extendable()
        && entry.get_extensions().is_empty()
        && entry.get_nested_types().is_empty()
        && entry.get_enum_types().is_empty();
    (has_nothing_else && is(key, "key", 1) && is(value, "value", 2)).then_some((key, value))
}

/// Checked even if no field uses the type, so that every entry type can be relied on.
pub(super) fn check_map_entry(message: &Descriptor, report: &mut Report) {
    if message.is_map_entry() && key_and_value(message).is_none() {
        let text = "A map entry must hold only the optional fields \"key = 1\" and \"value = 2\".";
        report.add(message, &[tag::NAME], text);
    }
}

fn check_map(
    field: &FieldDescriptor,
    entry: &Descriptor,
    report: &mut Report,
) -> Result<(), String> {
    let entry_name = entry.get_full_name();
    let misused =
        || format!("\"{entry_name}\" is a map's entry type, which no other field can use.");
    if field.get_type() != FieldType::Message || !field.is_repeated() || field.is_extension() {
        return Err(misused());
    }
    if entry.get_name() != map_entry_name(field.get_name())
        || entry.get_containing_type() != Some(field.get_containing_type())
    {
        report.add_for_protoc(field, &[tag::field::TYPE], misused());
    }
    let (key, value) = key_and_value(entry)
        .ok_or_else(|| format!("\"{entry_name}\" is not a valid map entry."))?;
    use JavaType::{Boolean, Int, Long, String};
    if !matches!(key.get_java_type(), Int | Long | Boolean | String) {
        let keyword = key.get_type().keyword();
        return Err(format!("A map's key must be an integer, bool or string, not {keyword}."));
    }
    if value.get_enum_type().is_some_and(|it| it.get_values()[0].get_number() != 0) {
        let text = "An enum that is a map's value must have zero as its first value.";
        report.add_for_protoc(field, &[tag::field::TYPE], text);
    }
    Ok(())
}

fn check_extension(field: &FieldDescriptor, report: &mut Report) {
    let (extendee, number) = (field.get_containing_type(), field.get_number());
    let mut refuse = |part, text: &str| report.add(field, &[part], text);
    if !extendee.is_extension_number(number) {
        let name = extendee.get_full_name();
        refuse(tag::field::NUMBER, &format!("\"{name}\" has no extension range with {number}."));
    }
    if extendee.is_message_set() && !(field.is_optional() && field.get_type() == FieldType::Message)
    {
        refuse(tag::field::TYPE, "An extension of a MessageSet must be an optional message.");
    }
    if number > MAX_FIELD_NUMBER
        && !extendee.is_message_set()
        && extendee.is_extension_number(number)
    {
        refuse(tag::field::NUMBER, &format!("A field number cannot exceed {MAX_FIELD_NUMBER}."));
    }
    let mut refuse = |part, text: &str| report.add_for_protoc(field, &[part], text);
    if is_lite(field.get_file()) && !is_lite(extendee.get_file()) {
        refuse(tag::field::EXTENDEE, "A LITE_RUNTIME file can extend only messages of such files.");
    }
    if field.get_json_name() != default_json_name(field.get_name()) {
        refuse(tag::field::JSON_NAME, "An extension cannot have a json_name.");
    }
}

pub(super) fn check_extension_numbers(file: &FileDescriptor, report: &mut Report) {
    let mut users = HashMap::default();
    for field in file.all_extensions() {
        let number = field.get_number();
        if let Some(other) = users.insert((field.get_containing_type(), number), field) {
            let text = format!("The extension number {number} is taken by \"{other}\".");
            report.add_for_protoc(field, &[tag::field::NUMBER], text);
        }
    }
}
