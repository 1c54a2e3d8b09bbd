//! The limits on size that edition 2026 enforces.

use crate::descriptor::GenericDescriptor;
use crate::descriptor::build::Report;
use crate::descriptor::source::tag;

pub(super) fn check(element: GenericDescriptor, report: &mut Report) {
    let mut check_count = |count: usize, limit, what| {
        if count > limit && element.features().has_limits {
            let remedy = "features.enforce_proto_limits = LEGACY_NO_EXPLICIT_LIMITS allows it";
            let name = element.get_name();
            report.add(
                element,
                &[tag::NAME],
                format!("\"{name}\" has more than {limit} {what}; {remedy}."),
            );
        }
    };
    match element {
        GenericDescriptor::Message(message) => {
            check_count(message.get_field_count(), 1500, "fields");
            check_count(message.get_real_oneof_count(), 1000, "oneofs");
        }
        GenericDescriptor::Oneof(oneof) => check_count(oneof.get_field_count(), 1200, "fields"),
        GenericDescriptor::Enum(enum_type) => {
            check_count(enum_type.get_value_count(), 1700, "values")
        }
        _ => {}
    }
}
