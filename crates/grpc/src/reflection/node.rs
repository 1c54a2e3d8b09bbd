//! Repairs the descriptors of Node's servers, which protobuf.js makes up from its own model.
//!
//! Each repair acts only on what protoc would never write, so another server's files stay as they are.

use protomirror::descriptor::map_entry_name;
use protomirror::descriptor::proto::feature_set::{
    EnumType, MessageEncoding, RepeatedFieldEncoding,
};
use protomirror::descriptor::proto::field_descriptor_proto::{Label, Type};
use protomirror::descriptor::proto::{
    DescriptorProto, Edition, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
};

use super::symbols::{self, join, visit_fields, visit_messages};

/// Drops Node's copies of the well-known types, whose fields have other names. Says whether the file
/// may have had any.
pub(super) fn drop_well_known_types(file: &mut FileDescriptorProto) -> bool {
    let is_copy =
        file.package() == "google.protobuf" && !file.name().starts_with("google/protobuf/");
    let is_other =
        |name: &str| symbols::well_known_file_of(&join("google.protobuf", name)).is_none();
    if is_copy {
        file.message_type.retain(|it| is_other(it.name()));
        file.enum_type.retain(|it| is_other(it.name()));
    }
    is_copy
}

/// Makes the file valid but for its imports. Gives the full names of the extensions of its messages,
/// since Node tells of them in no other way.
pub(super) fn repair(file: &mut FileDescriptorProto) -> Vec<String> {
    let mut extensions = Vec::new();
    visit_messages("", &mut file.message_type, &mut |_, message| {
        // An extended message has a field for each extension, under that one's full name.
        let copies = message.field.extract_if(.., |it| it.name().starts_with('.'));
        extensions.extend(copies.map(|it| it.name()[1..].to_owned()));
        let declared_here = message.field.extract_if(.., |it| !it.extendee().is_empty());
        message.extension.extend(declared_here);
        // A range includes its end.
        for range in message.reserved_range.iter_mut().filter(|it| it.start == it.end) {
            range.end = Some(range.end().saturating_add(1));
        }
        rename_map_entries(message);
        demote_misplaced_optionals(message);
    });
    if file.syntax() == "proto3" && needs_more_than_proto3(file) {
        into_edition(file);
    }
    extensions
}

/// Node names a map's entry as the field with a capital, which may hide the type of its values.
fn rename_map_entries(message: &mut DescriptorProto) {
    for entry in message.nested_type.iter_mut().filter(|it| it.options.map_entry()) {
        let is_user = |field: &&mut FieldDescriptorProto| {
            field.name().eq_ignore_ascii_case(entry.name())
                && field.type_name().rsplit('.').next() == Some(entry.name())
        };
        if let Some(field) = message.field.iter_mut().find(is_user) {
            entry.name = Some(map_entry_name(field.name()));
            field.type_name.clone_from(&entry.name);
        }
    }
}

/// The oneofs of `optional` fields must come last. As real oneofs they mean the same, anywhere.
fn demote_misplaced_optionals(message: &mut DescriptorProto) {
    let oneofs = |is_optional| {
        message
            .field
            .iter()
            .filter(move |it| it.proto3_optional() == is_optional)
            .filter_map(|it| it.oneof_index)
    };
    if oneofs(true).min().is_some_and(|first| Some(first) < oneofs(false).max()) {
        message.field.iter_mut().for_each(|it| it.proto3_optional = None);
    }
}

/// Node calls every file proto3, whatever its sources were.
fn needs_more_than_proto3(file: &mut FileDescriptorProto) -> bool {
    let mut found = file.enum_type.iter().any(must_be_closed) || file.options.features.is_some();
    visit_messages("", &mut file.message_type, &mut |_, message| {
        found |=
            !message.extension_range.is_empty() || message.enum_type.iter().any(must_be_closed);
    });
    visit_fields(file, &mut |_, field| {
        // Node says of each field from proto2 that it is not packed, even of a singular one.
        found |= field.label() != Label::LABEL_REPEATED && field.options.has_packed()
            || field.has_default_value()
            || field.type_() == Type::TYPE_GROUP
            || field.options.features.is_some()
            || field.has_extendee() && !field.extendee().contains("protobuf.");
    });
    found
}

fn must_be_closed(enum_type: &EnumDescriptorProto) -> bool {
    enum_type.value.first().is_some_and(|it| it.number() != 0)
}

/// One of Node's files may join sources in proto2 and proto3, which only an edition can hold together.
fn into_edition(file: &mut FileDescriptorProto) {
    file.set_syntax("editions".to_owned());
    file.set_edition(Edition::EDITION_2023);
    let close = |enums: &mut [EnumDescriptorProto]| {
        for enum_type in enums.iter_mut().filter(|it| must_be_closed(it)) {
            let features =
                enum_type.options.mut_or_insert_default().features.mut_or_insert_default();
            features.set_enum_type(EnumType::CLOSED);
        }
    };
    close(&mut file.enum_type);
    visit_messages("", &mut file.message_type, &mut |_, message| {
        close(&mut message.enum_type);
        message.extension_range.iter_mut().for_each(|it| it.end = Some(it.end().saturating_add(1)));
    });
    visit_fields(file, &mut |_, field| field_into_edition(field));
}

fn field_into_edition(field: &mut FieldDescriptorProto) {
    field.proto3_optional = None;
    let packed = field.options.as_mut().and_then(|it| it.packed.take());
    if packed == Some(false) && field.label() == Label::LABEL_REPEATED {
        let features = field.options.mut_or_insert_default().features.mut_or_insert_default();
        features.set_repeated_field_encoding(RepeatedFieldEncoding::EXPANDED);
    }
    if field.type_() == Type::TYPE_GROUP {
        field.set_type(Type::TYPE_MESSAGE);
        let features = field.options.mut_or_insert_default().features.mut_or_insert_default();
        features.set_message_encoding(MessageEncoding::DELIMITED);
    }
    // A default is written as JavaScript prints it, so a large integer has lost its last digits.
    const LARGEST_EXACT: u64 = 1 << 53;
    field.default_value = field.default_value.take().and_then(|text| match field.type_() {
        Type::TYPE_FLOAT | Type::TYPE_DOUBLE => {
            Some(text.to_lowercase().replace("infinity", "inf"))
        }
        Type::TYPE_BOOL | Type::TYPE_STRING | Type::TYPE_BYTES | Type::TYPE_ENUM => Some(text),
        _ => text.parse().is_ok_and(|it: i64| it.unsigned_abs() <= LARGEST_EXACT).then_some(text),
    });
}
