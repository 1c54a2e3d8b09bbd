//! Names that differ in the schema, but would clash in JSON or in generated code.

use crate::descriptor::build::Report;
use crate::descriptor::features::custom_json_name;
use crate::descriptor::field::{camel_case, default_json_name};
use crate::descriptor::proto::{Edition, EnumDescriptorProto};
use crate::descriptor::source::tag;
use crate::descriptor::{Descriptor, EnumDescriptor, FieldDescriptor, Syntax};
use crate::hash::HashMap;

pub(super) fn check_json_names(message: &Descriptor, report: &mut Report) {
    if has_plain_json_names(message)
        || message.to_proto().options.deprecated_legacy_json_field_conflicts()
    {
        return;
    }
    // proto2 tolerates a clash unless both names were chosen.
    let is_strict = message.0.features.strict_json;
    let mut by_default_name = HashMap::default();
    let mut by_json_name: HashMap<&str, (&FieldDescriptor, bool)> = HashMap::default();
    by_default_name.reserve(message.get_fields().len());
    by_json_name.reserve(message.get_fields().len());
    for field in message.get_fields() {
        let mut refuse = |text: String| report.add_for_protoc(field, &[tag::NAME], text);
        let (name, default) = (field.get_json_name(), default_json_name(field.get_name()));
        let is_chosen = name != default;
        if is_chosen && name.starts_with('[') && name.ends_with(']') {
            refuse(format!("The JSON name \"{name}\" would be read as an extension's."));
        }
        let (first, first_is_chosen) = *by_json_name.entry(name).or_insert((field, is_chosen));
        let same_default = by_default_name.insert(default.clone(), field);
        if first != field && (is_strict || (is_chosen && first_is_chosen)) {
            refuse(format!("The JSON name \"{name}\" is taken by \"{}\".", first.get_name()));
        } else if is_strict && let Some(other) = same_default.map(FieldDescriptor::get_name) {
            refuse(format!("The default JSON name \"{default}\" is also that of \"{other}\"."));
        }
    }
}

/// Whether a small message has only default names that differ, as nearly all do. It allocates nothing.
fn has_plain_json_names(message: &Descriptor) -> bool {
    let fields = message.get_fields();
    let is_plain = |(index, field): (usize, &FieldDescriptor)| {
        let name = field.get_json_name();
        camel_case(field.get_name()).eq(name.bytes())
            && fields[..index].iter().all(|earlier| earlier.get_json_name() != name)
    };
    fields.len() <= 32 && fields.iter().enumerate().all(is_plain)
}

pub(super) fn check_value_names(enum_type: &EnumDescriptor, report: &mut Report) {
    if enum_type.get_file().get_syntax() == Syntax::Proto2
        && enum_type.to_proto().options.deprecated_legacy_json_field_conflicts()
    {
        return;
    }
    let mut seen = HashMap::default();
    for value in enum_type.get_values() {
        let key = pascal_case(without_prefix(value.get_name(), enum_type.get_name()));
        let first = *seen.entry(key).or_insert(value);
        if first.get_number() != value.get_number() {
            let text = format!(
                "\"{value}\" and \"{first}\" differ only in case or in the enum's name as a \
                 prefix, so they must have the same number."
            );
            report.add_for_protoc(value, &[tag::NAME], text);
        }
    }
}

/// Checks the names that the option `(pb.enumvalue.json).string` gives. `proto` has the enum's
/// options, which the compiler completes only after it has built `enum_type`.
pub(crate) fn check_value_json_names(
    enum_type: &EnumDescriptor,
    proto: &EnumDescriptorProto,
    report: &mut Report,
) {
    if (enum_type.get_file().get_edition() as i32) < Edition::EDITION_2026 as i32 {
        return;
    }
    let names: Vec<_> = proto.value.iter().map(custom_json_name).collect();
    let (mut by_number, mut by_json_name) = (HashMap::default(), HashMap::default());
    for (value, custom) in enum_type.get_values().iter().zip(&names) {
        let mut refuse = |text: String| report.add(value, &[tag::NAME], text);
        let number = value.get_number();
        let (first, first_custom) = *by_number.entry(number).or_insert((value, custom));
        if first_custom != custom {
            refuse(format!("An alias must have the same custom JSON name as \"{first}\"."));
        }
        let Some(name) = custom.as_deref() else { continue };
        let holders =
            [enum_type.find_value_by_name(name), Some(*by_json_name.entry(name).or_insert(value))];
        if let Some(other) = holders.into_iter().flatten().find(|it| it.get_number() != number) {
            refuse(format!("The JSON name {name:?} is taken by \"{other}\"."));
        } else if name.contains('\0') {
            refuse("A JSON name cannot hold a null character.".to_owned());
        } else if name.trim_ascii().parse().is_ok_and(|read: i32| read != number) {
            refuse(format!("The JSON name {name:?} would be read as another number."));
        }
    }
}

/// `name` without `prefix`, compared without case and underscores, unless nothing would be left.
fn without_prefix<'a>(name: &'a str, prefix: &str) -> &'a str {
    let mut rest = name;
    for expected in prefix.chars().filter(|&letter| letter != '_') {
        let matches = |letter: char| letter.eq_ignore_ascii_case(&expected);
        match rest.trim_start_matches('_').strip_prefix(matches) {
            Some(shorter) => rest = shorter,
            None => return name,
        }
    }
    Some(rest.trim_start_matches('_')).filter(|rest| !rest.is_empty()).unwrap_or(name)
}

fn pascal_case(name: &str) -> Vec<u8> {
    let mut letters = Vec::with_capacity(name.len());
    for (first, rest) in name.split('_').filter_map(|word| word.as_bytes().split_first()) {
        letters.push(first.to_ascii_uppercase());
        letters.extend(rest.iter().map(u8::to_ascii_lowercase));
    }
    letters
}
