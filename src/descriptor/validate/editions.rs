//! Where features may be set, and what each edition takes away.

use crate::descriptor::build::Report;
use crate::descriptor::proto::feature_set::{FieldPresence, RepeatedFieldEncoding};
use crate::descriptor::proto::field_descriptor_proto::{Label, Type};
use crate::descriptor::proto::{Edition, FeatureSet};
use crate::descriptor::source::tag;
use crate::descriptor::{FieldDescriptor, FieldType, FileDescriptor, GenericDescriptor, Syntax};

pub(super) fn check(element: GenericDescriptor, report: &mut Report) {
    let uses_editions = element.get_file().get_syntax() == Syntax::Editions;
    let mut check_set = |set: Option<&FeatureSet>| match set {
        Some(_) if !uses_editions => {
            report.add_for_protoc(element, &[tag::NAME], "Features need an edition.")
        }
        Some(set) if has_unknown_value(set) => {
            report.add_for_protoc(
                element,
                &[tag::NAME],
                "A feature cannot be set to its UNKNOWN value.",
            );
        }
        _ => {}
    };
    check_set(element.own_features());
    match element {
        GenericDescriptor::File(file) => check_file(file, report),
        GenericDescriptor::Message(message) => {
            let ranges = message.to_proto().extension_range.iter();
            ranges.for_each(|range| check_set(range.options.features.as_ref()));
        }
        GenericDescriptor::Field(field) if uses_editions => {
            check_field(field, report);
            // An entry's fields get copies of the map's features, whether or not they apply.
            if let Some(set) = element.own_features()
                && !field.get_containing_type().is_map_entry()
            {
                check_field_features(field, set, report);
            }
        }
        _ => {}
    }
}

fn has_unknown_value(set: &FeatureSet) -> bool {
    [
        set.field_presence.map(|it| it.value()),
        set.enum_type.map(|it| it.value()),
        set.repeated_field_encoding.map(|it| it.value()),
        set.utf8_validation.map(|it| it.value()),
        set.message_encoding.map(|it| it.value()),
        set.json_format.map(|it| it.value()),
        set.enforce_naming_style.map(|it| it.value()),
        set.default_symbol_visibility.map(|it| it.value()),
        set.enforce_proto_limits.map(|it| it.value()),
    ]
    .contains(&Some(0))
}

fn is_2024_or_later(file: &FileDescriptor) -> bool {
    file.get_edition() as i32 >= Edition::EDITION_2024 as i32
}

fn check_file(file: &FileDescriptor, report: &mut Report) {
    let proto = file.to_proto();
    let mut refuse = |part: &[i32], text| report.add_for_protoc(file, part, text);
    if !is_2024_or_later(file) && !proto.option_dependency.is_empty() {
        refuse(&[tag::file::OPTION_DEPENDENCY, 0], "\"import option\" needs edition 2024.");
    }
    if is_2024_or_later(file) && !proto.weak_dependency.is_empty() {
        refuse(&[tag::file::WEAK_DEPENDENCY, 0], "Edition 2024 has no weak imports.");
    }
    if file.0.features.field_presence == FieldPresence::LEGACY_REQUIRED {
        refuse(&[tag::file::SYNTAX], "LEGACY_REQUIRED cannot be the default of a file.");
    }
    if file.get_syntax() == Syntax::Editions && proto.options.java_string_check_utf8() {
        let text = "Editions have features.utf8_validation in place of java_string_check_utf8.";
        refuse(&[tag::file::SYNTAX], text);
    }
}

fn check_field(field: &FieldDescriptor, report: &mut Report) {
    let proto = field.to_proto();
    let mut refuse = |text| report.add_for_protoc(field, &[tag::NAME], text);
    if proto.label() == Label::LABEL_REQUIRED {
        refuse("Editions have features.field_presence in place of the required label.");
    }
    if proto.type_() == Type::TYPE_GROUP {
        refuse("Editions have features.message_encoding in place of groups.");
    }
    if proto.options.has_packed() {
        refuse("Editions have features.repeated_field_encoding in place of the packed option.");
    }
    if field.is_required() && field.get_containing_oneof().is_some() {
        refuse("A member of a oneof cannot be required.");
    }
    if !field.is_repeated() && !field.has_presence() {
        if proto.has_default_value() {
            refuse("A field with implicit presence cannot have a default.");
        }
        if field.get_enum_type().is_some_and(|it| it.is_closed()) {
            refuse("A field with implicit presence cannot use a closed enum.");
        }
    }
    if proto.options.has_ctype() && is_2024_or_later(field.get_file()) {
        let text = "Edition 2024 has features.(pb.cpp).string_type in place of the ctype option.";
        report.add_for_protoc(field, &[tag::field::TYPE], text);
    }
}

fn check_field_features(field: &FieldDescriptor, set: &FeatureSet, report: &mut Report) {
    let mut refuse = |text| report.add_for_protoc(field, &[tag::NAME], text);
    let is_message = field.get_message_type().is_some();
    if set.has_field_presence() {
        if field.get_containing_oneof().is_some() || field.is_repeated() || field.is_extension() {
            refuse("A repeated field, extension or member of a oneof cannot set field_presence.");
        } else if is_message && set.field_presence() == FieldPresence::IMPLICIT {
            refuse("A message field cannot have implicit presence.");
        }
    }
    if set.has_repeated_field_encoding() && !field.is_repeated() {
        refuse("Only a repeated field can set repeated_field_encoding.");
    } else if set.repeated_field_encoding() == RepeatedFieldEncoding::PACKED && !field.is_packable()
    {
        refuse("Only a repeated field of numbers, bools or enums can be packed.");
    }
    let is_string = |field: &FieldDescriptor| field.get_type() == FieldType::String;
    let entry = field.get_message_type().filter(|_| field.is_map_field());
    let holds_strings =
        is_string(field) || entry.is_some_and(|entry| entry.get_fields().iter().any(is_string));
    if set.has_utf8_validation() && !holds_strings {
        refuse("Only a field that holds strings can set utf8_validation.");
    }
    if set.has_message_encoding() && (!is_message || field.is_map_field()) {
        refuse("Only a message field can set message_encoding.");
    }
}
