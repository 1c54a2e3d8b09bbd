//! The naming styles that editions 2024 and 2026 enforce.

use crate::descriptor::GenericDescriptor;
use crate::descriptor::build::Report;
use crate::descriptor::proto::feature_set::EnforceNamingStyle;
use crate::descriptor::source::tag;

pub(super) fn check(element: GenericDescriptor, report: &mut Report) {
    use GenericDescriptor::*;
    let style = element.features().naming_style;
    if style == EnforceNamingStyle::STYLE_LEGACY {
        return;
    }
    let (name, part) = match element {
        File(file) if file.get_package().is_empty() => return,
        File(file) => (file.get_package(), tag::file::PACKAGE),
        _ => (element.get_name(), tag::NAME),
    };
    let (conforms, case) = match element {
        File(_) | Field(_) | Oneof(_) => {
            (is_snake(name, u8::is_ascii_lowercase), "lower_snake_case")
        }
        EnumValue(_) => (is_snake(name, u8::is_ascii_uppercase), "UPPER_SNAKE_CASE"),
        Message(_) | Enum(_) | Service(_) | Method(_) => (is_title(name), "TitleCase"),
    };
    let complaint = match collision(element).filter(|_| style == EnforceNamingStyle::STYLE2026) {
        _ if !conforms => format!("is not in {case}"),
        Some(other) => format!("could clash with the accessors of \"{other}\""),
        None => return,
    };
    let remedy = "features.enforce_naming_style = STYLE_LEGACY allows it";
    report.add(element, &[part], format!("\"{name}\" {complaint}; {remedy}."));
}

fn is_title(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase()) && !name.contains('_')
}

/// Whether `name` is in snake case. Each word must start with a letter, so `field_1` is not.
fn is_snake(name: &str, is_letter: fn(&u8) -> bool) -> bool {
    name.split('_').map(str::as_bytes).all(|word| {
        word.first().is_some_and(is_letter)
            && word.iter().all(|byte| is_letter(byte) || matches!(byte, b'0'..=b'9' | b'.'))
    })
}

/// The name of the element whose generated accessor would clash with this field or oneof, as `x`
/// does with `has_x`.
fn collision(element: GenericDescriptor<'_>) -> Option<&str> {
    let message = match element {
        GenericDescriptor::Field(field) => field.get_containing_type(),
        GenericDescriptor::Oneof(oneof) => oneof.get_containing_type(),
        _ => return None,
    };
    let name = element.get_name();
    if name == "descriptor" {
        return Some(message.get_name());
    }
    let stems = ["has_", "get_", "set_", "clear_"].map(|prefix| name.strip_prefix(prefix));
    stems.into_iter().chain([name.strip_suffix("_value")]).flatten().find(|stem| {
        message.find_field_by_name(stem).is_some() || message.find_oneof_by_name(stem).is_some()
    })
}
