//! The rules that are checked on linked descriptors: on options, features and the types of fields.

mod declarations;
mod editions;
mod fields;
mod spelling;

pub use fields::map_entry_name;
pub(crate) use spelling::check_value_json_names;

use super::build::Report;
use super::proto::file_options::OptimizeMode;
use super::source::tag;
use super::{
    Descriptor, EnumDescriptor, FileDescriptor, GenericDescriptor, ServiceDescriptor, Syntax,
};
use crate::Problem;

pub(super) fn validate(file: &FileDescriptor, report: &mut Report) -> Result<(), Vec<Problem>> {
    for element in file.elements() {
        editions::check(element, report);
        match element {
            GenericDescriptor::File(file) => check_lite_imports(file, report),
            GenericDescriptor::Message(message) => check_message(message, report),
            GenericDescriptor::Field(field) => fields::check(field, report),
            GenericDescriptor::Enum(enum_type) => check_enum(enum_type, report),
            GenericDescriptor::Service(service) => check_service(service, report),
            _ => {}
        }
    }
    fields::check_extension_numbers(file, report);
    declarations::check_extensions(file, report);
    report.finish()
}

fn is_lite(file: &FileDescriptor) -> bool {
    file.to_proto().options.optimize_for() == OptimizeMode::LITE_RUNTIME
}

fn check_lite_imports(file: &FileDescriptor, report: &mut Report) {
    for (import, index) in file.get_dependencies().iter().zip(0..) {
        if is_lite(import) && !is_lite(file) {
            let name = import.get_name();
            let text = format!("Only a LITE_RUNTIME file can import \"{name}\", which is one.");
            report.add_for_protoc(file, &[tag::file::DEPENDENCY, index], text);
        }
    }
}

fn check_message(message: &Descriptor, report: &mut Report) {
    if message.get_file().get_syntax() == Syntax::Proto3 {
        if message.is_extendable() {
            let part = [tag::message::EXTENSION_RANGE, 0];
            report.add_for_protoc(message, &part, "proto3 has no extension ranges.");
        }
        if message.is_message_set() {
            report.add_for_protoc(message, &[tag::NAME], "proto3 has no MessageSets.");
        }
    }
    fields::check_map_entry(message, report);
    spelling::check_json_names(message, report);
    declarations::check_ranges(message, report);
}

fn check_enum(enum_type: &EnumDescriptor, report: &mut Report) {
    let values = enum_type.get_values();
    if !enum_type.is_closed() && values[0].get_number() != 0 {
        let text = "The first value of an open enum must be zero.";
        report.add_for_protoc(&values[0], &[tag::enum_value::NUMBER], text);
    }
    if !enum_type.to_proto().options.allow_alias() {
        for value in values {
            let number = value.get_number();
            if let Some(first) = enum_type.find_value_by_number(number).filter(|it| *it != value) {
                let text = format!(
                    "The number {number} is taken by \"{first}\". \
                     \"option allow_alias = true;\" permits that."
                );
                report.add_for_protoc(value, &[tag::enum_value::NUMBER], text);
            }
        }
    }
    spelling::check_value_names(enum_type, report);
    check_value_json_names(enum_type, enum_type.to_proto(), report);
}

fn check_service(service: &ServiceDescriptor, report: &mut Report) {
    let options = &service.get_file().to_proto().options;
    if is_lite(service.get_file())
        && (options.cc_generic_services() || options.java_generic_services())
    {
        report.add_for_protoc(
            service,
            &[tag::NAME],
            "A LITE_RUNTIME file cannot have generic services.",
        );
    }
}
