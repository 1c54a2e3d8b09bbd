//! Compiles one parsed file whose imports are built.
//!
//! Standard options shape the descriptors, and custom options may be declared by those same
//! descriptors. So the standard ones are interpreted first, then the file is built and validated,
//! and the custom ones are added only to the proto that is put out.

use super::Compiler;
use super::options::Interpreter;
use super::parse::ParsedFile;
use crate::Problem;
use crate::descriptor::build::scope::Scope;
use crate::descriptor::build::{Report, Rules};
use crate::descriptor::proto::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
};
use crate::descriptor::source_rules;
use crate::descriptor::symbols::{FileSet, SymbolTable};
use crate::descriptor::validate::check_value_json_names;
use crate::descriptor::{
    Descriptor, EnumDescriptor, FieldDescriptor, FieldType, FileDescriptor, build,
};

/// One compiled file.
pub(super) struct Unit {
    /// The descriptor that the importing files link to. It lacks the custom options.
    pub(super) descriptor: FileDescriptor,
    /// The compiler's output for the file, with all of its options.
    pub(super) proto: FileDescriptorProto,
}

pub(super) fn compile_unit(
    parsed: ParsedFile,
    files: &FileSet,
    compiler: &Compiler,
) -> Result<Unit, Vec<Problem>> {
    let ParsedFile { mut proto, settings, source_info } = parsed;
    let find_all = |names: &[String]| -> Vec<FileDescriptor> {
        names.iter().filter_map(|name| files.file(name)).cloned().collect()
    };
    let (imports, option_imports) =
        (find_all(&proto.dependency), find_all(&proto.option_dependency));
    let package = proto.package().to_owned();
    let rules = if compiler.unresolved_options { Rules::Registry } else { Rules::Protoc };
    let scope_with =
        |symbols| Scope::new(&package, symbols, &imports, &option_imports, files, rules);

    let mut interpreter = Interpreter::new(settings, source_info, files, compiler);
    let no_symbols = SymbolTable::default();
    let mut problems = interpreter.interpret_standard(&mut proto, &mut scope_with(&no_symbols));
    let descriptor = match build::build_by(proto.clone(), files, rules) {
        Ok(descriptor) => descriptor,
        Err(more) => return Err([problems, more].concat()),
    };
    let scope = &mut scope_with(descriptor.symbols());
    problems.extend(interpreter.interpret_custom(&mut proto, scope, &descriptor));
    if compiler.unresolved_options {
        // What was used without an import gets one, which readers of the options need.
        let used = descriptor.get_dependencies().iter().chain(scope.unlisted.iter().copied());
        for name in used.map(|it| it.get_name().to_owned()) {
            proto.dependency.extend((!proto.dependency.contains(&name)).then_some(name));
        }
    } else {
        problems.extend(source_rules::check(&descriptor).err().unwrap_or_default());
    }
    if problems.is_empty() && !compiler.unresolved_options {
        let report = &mut Report::new(descriptor.to_proto(), Rules::Protoc);
        let enums = (&proto.enum_type[..], descriptor.get_enum_types());
        check_json_names(enums, (&proto.message_type, descriptor.get_message_types()), report);
        problems.extend(report.finish().err().unwrap_or_default());
    }
    if !problems.is_empty() {
        return Err(problems);
    }
    proto.source_code_info = interpreter.into_source_info().into();
    qualify_file(&mut proto, &descriptor);
    Ok(Unit { descriptor, proto })
}

/// Checks the custom JSON names in the enums of one scope and of the messages in it. Those names are
/// custom options, which the protos have but the built descriptors lack.
fn check_json_names(
    enums: (&[EnumDescriptorProto], &[EnumDescriptor]),
    messages: (&[DescriptorProto], &[Descriptor]),
    report: &mut Report,
) {
    for (proto, enum_type) in enums.0.iter().zip(enums.1) {
        check_value_json_names(enum_type, proto, report);
    }
    for (proto, message) in messages.0.iter().zip(messages.1) {
        let enums = (&proto.enum_type[..], message.get_enum_types());
        check_json_names(enums, (&proto.nested_type, message.get_nested_types()), report);
    }
}

/// Writes what linking has resolved into the proto: full type names, field types and JSON names.
fn qualify_file(proto: &mut FileDescriptorProto, file: &FileDescriptor) {
    qualify_messages(&mut proto.message_type, file.get_message_types());
    qualify_fields(&mut proto.extension, file.get_extensions());
    for (proto, service) in proto.service.iter_mut().zip(file.get_services()) {
        for (proto, method) in proto.method.iter_mut().zip(service.get_methods()) {
            proto.input_type = absolute(method.get_input_type().get_full_name());
            proto.output_type = absolute(method.get_output_type().get_full_name());
        }
    }
}

fn qualify_messages(protos: &mut [DescriptorProto], messages: &[Descriptor]) {
    for (proto, message) in protos.iter_mut().zip(messages) {
        qualify_messages(&mut proto.nested_type, message.get_nested_types());
        qualify_fields(&mut proto.field, message.get_fields());
        qualify_fields(&mut proto.extension, message.get_extensions());
    }
}

fn qualify_fields(protos: &mut [FieldDescriptorProto], fields: &[FieldDescriptor]) {
    for (proto, field) in protos.iter_mut().zip(fields) {
        proto.json_name.get_or_insert_with(|| field.get_json_name().to_owned());
        if field.is_extension() {
            proto.extendee = absolute(field.get_containing_type().get_full_name());
        }
        let (kind, name) = match (field.get_message_type(), field.get_enum_type()) {
            (Some(message), _) => (FieldType::Message, message.get_full_name()),
            (_, Some(enum_type)) => (FieldType::Enum, enum_type.get_full_name()),
            _ => continue,
        };
        proto.type_.get_or_insert(kind.to_proto().into());
        proto.type_name = absolute(name);
    }
}

fn absolute(full_name: &str) -> Option<String> {
    Some([".", full_name].concat())
}
