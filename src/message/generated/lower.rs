//! A file as rust-protobuf can describe it: groups become message fields, and editions become
//! proto3 with `optional`.

use std::collections::HashSet;

use protobuf::descriptor::field_descriptor_proto::{Label, Type};
use protobuf::descriptor::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto};
use protobuf::{CodedInputStream, Message};

use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor, FileDescriptor, Syntax};
use crate::message::algorithm::{raw_strings, store};
use crate::message::storage::Place;
use crate::message::value::{Builder, MessageOrBuilder};

pub(crate) fn lower(file: &FileDescriptor) -> FileDescriptorProto {
    let mut proto = FileDescriptorProto::new();
    let mut source = file.to_proto().to_builder();
    forget_raw_strings(&mut source).expect("the fields are those of the message");
    let encoded = source.as_message_ref().to_byte_array();
    let mut input = CodedInputStream::from_bytes(&encoded);
    proto.merge_from(&mut input).expect("both types describe the same message");
    let is_edition = file.get_syntax() == Syntax::Editions;
    if is_edition {
        proto.set_syntax("proto3".to_owned());
    }
    for (proto, message) in proto.message_type.iter_mut().zip(file.get_message_types()) {
        lower_message(proto, message, is_edition);
    }
    proto.extension.iter_mut().zip(file.get_extensions()).for_each(lower_field);
    proto
}

/// rust-protobuf refuses a string that is not UTF-8, such as a Latin-1 default, so it gets the text.
fn forget_raw_strings(builder: &mut dyn Builder) -> Result<()> {
    let message = builder.as_message_ref();
    let children: Vec<_> = (message.get_all_fields())
        .filter(|(field, _)| field.get_message_type().is_some())
        .map(|(field, value)| (field.clone(), value.as_list().map(|list| list.len())))
        .collect();
    raw_strings::forget_all(builder);
    children.iter().try_for_each(|(field, count)| match *count {
        None => forget_raw_strings(store::child(builder, field, Place::Whole)?),
        Some(count) => (0..count)
            .try_for_each(|at| forget_raw_strings(store::child(builder, field, Place::At(at))?)),
    })
}

fn lower_message(proto: &mut DescriptorProto, message: &Descriptor, is_edition: bool) {
    proto.field.iter_mut().zip(message.get_fields()).for_each(lower_field);
    proto.extension.iter_mut().zip(message.get_extensions()).for_each(lower_field);
    for (nested_proto, nested) in proto.nested_type.iter_mut().zip(message.get_nested_types()) {
        lower_message(nested_proto, nested, is_edition);
    }
    separate_json_names(proto, message);
    if !is_edition || message.is_map_entry() {
        return;
    }
    for (field_proto, field) in proto.field.iter_mut().zip(message.get_fields()) {
        let is_plain = field.get_containing_oneof().is_none() && field.get_message_type().is_none();
        if field.has_presence() && is_plain {
            field_proto.set_label(Label::LABEL_OPTIONAL);
            field_proto.set_proto3_optional(true);
            field_proto.set_oneof_index(proto.oneof_decl.len() as i32);
            proto.oneof_decl.push(Default::default());
            proto.oneof_decl[field_proto.oneof_index() as usize]
                .set_name(format!("_{}", field.get_name()));
        }
    }
}

/// rust-protobuf panics if one field's JSON name is another's name or JSON name, which proto2 allows.
/// Such a field keeps its own name in JSON.
fn separate_json_names(proto: &mut DescriptorProto, message: &Descriptor) {
    let mut taken: HashSet<_> = message.get_fields().iter().map(|field| field.get_name()).collect();
    for (proto, field) in proto.field.iter_mut().zip(message.get_fields()) {
        if field.get_json_name() != field.get_name() && !taken.insert(field.get_json_name()) {
            proto.set_json_name(field.get_name().to_owned());
        }
    }
}

/// Spells out the type, which a descriptor may leave to be inferred or give by a relative name.
fn lower_field((proto, field): (&mut FieldDescriptorProto, &FieldDescriptor)) {
    let named = match (field.get_message_type(), field.get_enum_type()) {
        (Some(message), _) => Some((Type::TYPE_MESSAGE, message.get_full_name())),
        (_, Some(enum_type)) => Some((Type::TYPE_ENUM, enum_type.get_full_name())),
        _ => None,
    };
    if let Some((field_type, name)) = named {
        proto.set_type(field_type);
        proto.set_type_name(format!(".{name}"));
    }
    if field.is_extension() {
        proto.set_extendee(format!(".{}", field.get_containing_type().get_full_name()));
    }
}
