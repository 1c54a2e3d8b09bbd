//! `export` and `local`: which types other files may use.

use crate::descriptor::build::{MAX_FIELD_NUMBER, Report};
use crate::descriptor::proto::SymbolVisibility;
use crate::descriptor::proto::feature_set::visibility_feature::DefaultSymbolVisibility;
use crate::descriptor::source::tag;
use crate::descriptor::{Descriptor, GenericDescriptor};

pub(super) fn check(element: GenericDescriptor, report: &mut Report) {
    let mut check_use = |used: Option<GenericDescriptor>, part| {
        if let Some(used) =
            used.filter(|it| it.get_file() != element.get_file() && !is_exported(*it))
        {
            let (name, file) = (used.get_full_name(), used.get_file().get_name());
            report.add(element, &[part], format!("\"{name}\" is local to \"{file}\"."));
        }
    };
    match element {
        GenericDescriptor::Field(field) => {
            check_use(Some(field.get_containing_type().into()), tag::field::EXTENDEE);
            check_use(field.get_message_type().map(Into::into), tag::field::TYPE);
            check_use(field.get_enum_type().map(Into::into), tag::field::TYPE);
        }
        GenericDescriptor::Method(method) => {
            check_use(Some(method.get_input_type().into()), tag::method::INPUT);
            check_use(Some(method.get_output_type().into()), tag::method::OUTPUT);
        }
        _ => check_strict(element, report),
    }
}

/// The `export` or `local` keyword of a message or an enum, and the message in which it is nested.
fn declaration(element: GenericDescriptor<'_>) -> (SymbolVisibility, Option<&Descriptor>) {
    match element {
        GenericDescriptor::Message(it) => (it.to_proto().visibility(), it.get_containing_type()),
        GenericDescriptor::Enum(it) => (it.to_proto().visibility(), it.get_containing_type()),
        _ => (SymbolVisibility::VISIBILITY_UNSET, None),
    }
}

fn is_exported(element: GenericDescriptor) -> bool {
    match declaration(element) {
        (SymbolVisibility::VISIBILITY_UNSET, parent) => match element.features().default_visibility
        {
            DefaultSymbolVisibility::EXPORT_ALL => true,
            DefaultSymbolVisibility::EXPORT_TOP_LEVEL => parent.is_none(),
            _ => false,
        },
        (keyword, _) => keyword == SymbolVisibility::VISIBILITY_EXPORT,
    }
}

/// Whether `element` is a type that other files cannot use, though it does not say `local`.
pub(super) fn is_local_by_default(element: GenericDescriptor) -> bool {
    let is_declared = element.as_message().is_some_and(|it| !it.is_map_entry());
    (is_declared || element.as_enum().is_some())
        && declaration(element).0 == SymbolVisibility::VISIBILITY_UNSET
        && !is_exported(element)
}

pub(super) fn check_strict(element: GenericDescriptor, report: &mut Report) {
    if element.features().default_visibility == DefaultSymbolVisibility::STRICT
        && let (SymbolVisibility::VISIBILITY_EXPORT, Some(parent)) = declaration(element)
        && !(element.as_enum().is_some() && is_namespace(parent))
    {
        report.add(
            element,
            &[tag::NAME],
            "With STRICT visibility a nested type cannot be exported.",
        );
    }
}

/// Whether `message` is a local top-level one that can have no fields, and only scopes an enum.
fn is_namespace(message: &Descriptor) -> bool {
    let reserved = message.to_proto().reserved_range.iter().map(|it| (it.start(), it.end()));
    message.get_containing_type().is_none()
        && !is_exported(message.into())
        && reserved.eq([(1, MAX_FIELD_NUMBER + 1)])
}
