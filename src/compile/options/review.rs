//! Checks options against their declarations: `targets`, `feature_support` and `retention`.

use crate::Result;
use crate::compile::retention::elements;
use crate::descriptor::FieldDescriptor;
use crate::descriptor::proto::Edition;
use crate::descriptor::proto::field_options::OptionTargetType;
use crate::descriptor::source_rules::check_available;
use crate::reflect::{MessageRef, ValueRef};

/// What [`review`] has learnt about an element's options.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) has_source_options: bool,
}

/// Checks every field that is set in `options`, at any depth. The error has the field at fault.
pub(super) fn review(
    options: MessageRef,
    target: OptionTargetType,
    edition: Edition,
) -> Result<Findings, (FieldDescriptor, String)> {
    let mut findings = Findings::default();
    let mut pending = vec![options];
    while let Some(message) = pending.pop() {
        for (field, value) in message.get_all_fields() {
            let blame = |text| (field.clone(), text);
            check_field(field, target, edition).map_err(blame)?;
            findings.has_source_options |= field.has_source_retention();
            for element in elements(value) {
                match element {
                    ValueRef::Message(child) => pending.push(child),
                    ValueRef::Enum(enum_type, number) => {
                        if let Some(value) = enum_type.find_value_by_number(number) {
                            let support = &value.to_proto().options.feature_support;
                            check_available(value.get_full_name(), support, edition)
                                .map_err(blame)?;
                        }
                    }
                    _ => {}
                }
            }
        }
    }
    Ok(findings)
}

fn check_field(
    field: &FieldDescriptor,
    target: OptionTargetType,
    edition: Edition,
) -> Result<(), String> {
    let Some(declared) = field.to_proto().options.as_ref() else { return Ok(()) };
    if !declared.targets.is_empty() && !declared.targets.contains(&target.into()) {
        return Err(format!("\"{field}\" does not have {target:?} among its targets."));
    }
    check_available(field.get_full_name(), &declared.feature_support, edition)
}
