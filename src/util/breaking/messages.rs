//! The rules for two versions of a message type.

use super::checker::Checker;
use super::rules::*;
use crate::descriptor::{Descriptor, FieldDescriptor, GenericDescriptor};

const DELETION: [Rule; 3] =
    [FIELD_NO_DELETE, FIELD_NO_DELETE_UNLESS_NAME_RESERVED, FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED];

impl Checker<'_> {
    pub(super) fn message(&mut self, old: &Descriptor, new: &Descriptor) {
        let element = GenericDescriptor::Message(new);
        let is_required_in = |owner: &Descriptor, field: &FieldDescriptor| {
            owner.find_field_by_number(field.get_number()).is_some_and(FieldDescriptor::is_required)
        };
        for field in old.get_fields() {
            let (number, name) = (field.get_number(), field.get_name());
            if field.is_required() && !is_required_in(new, field) {
                let problem = format_args!("no longer requires {name} = {number}");
                self.report(MESSAGE_SAME_REQUIRED_FIELDS, element, problem);
            }
            if let Some(counterpart) = new.find_field_by_number(number) {
                self.field(field, counterpart);
            } else {
                let reserves = [new.is_reserved_name(name), new.is_reserved_number(number)];
                self.member_deleted(DELETION, element, format_args!("{name} = {number}"), reserves);
            }
        }
        for field in new.get_fields() {
            if field.is_required() && !is_required_in(old, field) {
                let problem = "is required, and was not before";
                self.report(MESSAGE_SAME_REQUIRED_FIELDS, GenericDescriptor::Field(field), problem);
            }
        }
        for name in old.get_real_oneofs().iter().map(|it| it.get_name()) {
            if new.find_oneof_by_name(name).is_none() {
                self.report(ONEOF_NO_DELETE, element, format_args!("lost the oneof {name}"));
            }
        }

        let protos = [old, new].map(Descriptor::to_proto);
        let ranges = protos
            .map(|it| it.reserved_range.iter().map(|it| (it.start(), it.end() - 1)).collect());
        self.ranges_kept(RESERVED_MESSAGE_NO_DELETE, element, "reserves", ranges);
        let names = protos.map(|it| &it.reserved_name[..]);
        self.reserved_names_kept(RESERVED_MESSAGE_NO_DELETE, element, names);
        let ranges = protos
            .map(|it| it.extension_range.iter().map(|it| (it.start(), it.end() - 1)).collect());
        self.ranges_kept(EXTENSION_MESSAGE_NO_DELETE, element, "takes extensions at", ranges);
        self.json_format(MESSAGE_SAME_JSON_FORMAT, [GenericDescriptor::Message(old), element]);
        if protos.map(|it| it.options.no_standard_descriptor_accessor()) == [false, true] {
            let problem = "lost its standard descriptor accessor";
            self.report(MESSAGE_NO_REMOVE_STANDARD_DESCRIPTOR_ACCESSOR, element, problem);
        }
    }
}
