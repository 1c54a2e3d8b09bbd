//! A file as rust-protobuf's generator is shown it: flat, with placeholders for names, groups as
//! message fields, editions as proto3, and no defaults or options.

use std::collections::HashMap;

use protobuf::Enum;
use protobuf::descriptor::field_descriptor_proto::{Label, Type};
use protobuf::descriptor::{
    DescriptorProto, EnumDescriptorProto, EnumValueDescriptorProto, FieldDescriptorProto,
    FileDescriptorProto, OneofDescriptorProto,
};
use protomirror::descriptor::{
    Descriptor, EnumDescriptor, FieldDescriptor, FileDescriptor, Syntax,
};

use crate::names::structs;

pub(super) const FILE: &str = "file";

/// The types that a file declares or uses, each under its position here.
#[derive(Default)]
pub(super) struct Placeholders {
    pub(super) messages: Vec<Descriptor>,
    pub(super) enums: Vec<EnumDescriptor>,
    positions: HashMap<String, usize>,
}

impl Placeholders {
    pub(super) fn message(&mut self, message: &Descriptor) -> String {
        let position =
            self.positions.entry(message.get_full_name().to_owned()).or_insert_with(|| {
                self.messages.push(message.clone());
                self.messages.len() - 1
            });
        format!("Zm{position}")
    }

    pub(super) fn enumeration(&mut self, enum_type: &EnumDescriptor) -> String {
        let position =
            self.positions.entry(enum_type.get_full_name().to_owned()).or_insert_with(|| {
                self.enums.push(enum_type.clone());
                self.enums.len() - 1
            });
        format!("Ze{position}")
    }
}

/// The lowered file, after one with a stub for each type that it imports.
pub(super) fn lower(file: &FileDescriptor) -> ([FileDescriptorProto; 2], Placeholders) {
    let mut names = Placeholders::default();
    let (mut stubs, mut lowered) = (FileDescriptorProto::new(), FileDescriptorProto::new());
    stubs.set_name("stubs.proto".to_owned());
    lowered.set_name(format!("{FILE}.proto"));
    lowered.dependency.push(stubs.name().to_owned());
    if file.get_syntax() != Syntax::Proto2 {
        lowered.set_syntax("proto3".to_owned());
    }
    lowered.message_type =
        structs(file.all_message_types()).map(|it| message(it, &mut names)).collect();
    for (index, extension) in stock_extensions(file).enumerate() {
        let mut proto = field(extension, format!("zx{index}"), &mut names);
        proto.set_extendee(format!(".{}", names.message(extension.get_containing_type())));
        lowered.extension.push(proto);
    }
    file.all_enum_types().iter().for_each(|enum_type| drop(names.enumeration(enum_type)));
    for enum_type in names.enums.clone() {
        let owner = if enum_type.get_file() == file { &mut lowered } else { &mut stubs };
        owner.enum_type.push(enumeration(&enum_type, names.enumeration(&enum_type), file));
    }
    for imported in names.messages.clone().iter().filter(|message| message.get_file() != file) {
        let name = Some(names.message(imported));
        stubs.message_type.push(DescriptorProto { name, ..Default::default() });
    }
    ([stubs, lowered], names)
}

/// The extensions for which rust-protobuf has identifiers: those at the top that are not groups.
pub(super) fn stock_extensions(file: &FileDescriptor) -> impl Iterator<Item = &FieldDescriptor> {
    let is_group =
        |it: &&FieldDescriptor| it.get_type() == protomirror::descriptor::FieldType::Group;
    file.get_extensions().iter().filter(move |extension| !is_group(extension))
}

fn message(message: &Descriptor, names: &mut Placeholders) -> DescriptorProto {
    let mut proto = DescriptorProto { name: Some(names.message(message)), ..Default::default() };
    let oneof = |name| OneofDescriptorProto { name: Some(name), ..Default::default() };
    proto.oneof_decl =
        (0..message.get_real_oneofs().len()).map(|i| oneof(format!("zo{i}"))).collect();
    for (index, declared) in message.get_fields().iter().enumerate() {
        let mut lowered = field(declared, format!("zf{index}"), names);
        if let Some(entry_type) = declared.get_message_type().filter(|_| declared.is_map_field()) {
            let mut entry =
                DescriptorProto { name: Some(format!("Zf{index}Entry")), ..Default::default() };
            entry.options.mut_or_insert_default().set_map_entry(true);
            let part = |part: &FieldDescriptor| field(part, part.get_name().to_owned(), names);
            entry.field = entry_type.get_fields().iter().map(part).collect();
            lowered.set_type_name(format!(".{}.{}", proto.name(), entry.name()));
            proto.nested_type.push(entry);
        }
        if let Some(real) = declared.get_real_containing_oneof() {
            lowered.set_oneof_index(real.get_index() as i32);
        } else if is_proto3_optional(declared) {
            lowered.set_proto3_optional(true);
            lowered.set_oneof_index(proto.oneof_decl.len() as i32);
            proto.oneof_decl.push(oneof(format!("_zf{index}")));
        }
        proto.field.push(lowered);
    }
    proto
}

fn is_proto3_optional(field: &FieldDescriptor) -> bool {
    field.get_file().get_syntax() != Syntax::Proto2
        && field.has_presence()
        && field.get_message_type().is_none()
}

fn field(field: &FieldDescriptor, name: String, names: &mut Placeholders) -> FieldDescriptorProto {
    let mut proto = FieldDescriptorProto { name: Some(name), ..Default::default() };
    // The generated code that we keep does not depend on numbers, but an extension's identifier does.
    proto.set_number(field.get_number() as i32);
    proto.set_label(if field.is_repeated() {
        Label::LABEL_REPEATED
    } else {
        Label::LABEL_OPTIONAL
    });
    if let Some(message) = field.get_message_type() {
        proto.set_type(Type::TYPE_MESSAGE);
        if !message.is_map_entry() {
            proto.set_type_name(format!(".{}", names.message(message)));
        }
    } else if let Some(enum_type) = field.get_enum_type() {
        proto.set_type(Type::TYPE_ENUM);
        proto.set_type_name(format!(".{}", names.enumeration(enum_type)));
    } else {
        proto.set_type(Type::from_i32(field.to_proto().type_().value()).unwrap_or_default());
    }
    proto
}

/// Of an imported enum, only the first value is ever named.
fn enumeration(
    enum_type: &EnumDescriptor,
    name: String,
    file: &FileDescriptor,
) -> EnumDescriptorProto {
    let shown = if enum_type.get_file() == file { usize::MAX } else { 1 };
    let mut proto = EnumDescriptorProto::new();
    for (index, value) in enum_type.get_values().iter().enumerate().take(shown) {
        let (name, number) = (Some(format!("{name}v{index}")), Some(value.get_number()));
        proto.value.push(EnumValueDescriptorProto { name, number, ..Default::default() });
        if enum_type.find_value_by_number(value.get_number()) != Some(value) {
            proto.options.mut_or_insert_default().set_allow_alias(true);
        }
    }
    proto.set_name(name);
    proto
}
