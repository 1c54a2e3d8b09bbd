//! The rules for two fields or extensions of the same number.

use super::checker::{Checker, Violation};
use super::enums::has_value;
use super::rules::*;
use crate::descriptor::proto::field_options::CType;
use crate::descriptor::proto::{Edition, FeatureSet};
use crate::descriptor::{FieldDescriptor, FieldType, GenericDescriptor};
use crate::reflect::{MessageExt, ValueRef};
use crate::wire::raw::{self, RawValue};

impl Checker<'_> {
    pub(super) fn field(&mut self, old: &FieldDescriptor, new: &FieldDescriptor) {
        let (element, both) = (GenericDescriptor::Field(new), [old, new]);
        let breaks = match () {
            () if !types_agree(old, new, Breaks::Wire) => Breaks::Wire,
            () if !types_agree(old, new, Breaks::Json) => Breaks::Json,
            () => Breaks::Code,
        };
        let rules = [FIELD_SAME_TYPE, FIELD_WIRE_JSON_COMPATIBLE_TYPE, FIELD_WIRE_COMPATIBLE_TYPE];
        self.graded(rules, breaks, element, "type", both.map(type_name));
        let breaks = match both.map(|it| (it.is_repeated(), it.is_required())) {
            [before, after] if before != after => Breaks::Wire,
            _ if old.is_map_field() != new.is_map_field() => Breaks::Json,
            _ => Breaks::Code,
        };
        let rules = [
            FIELD_SAME_CARDINALITY,
            FIELD_WIRE_JSON_COMPATIBLE_CARDINALITY,
            FIELD_WIRE_COMPATIBLE_CARDINALITY,
        ];
        // The syntax decides the presence of a map's key and value, and no generated code shows it.
        let are_in_maps = both.iter().all(|it| it.get_containing_type().is_map_entry());
        if !are_in_maps {
            self.graded(rules, breaks, element, "cardinality", both.map(cardinality));
        }

        if new.is_extension() {
            self.same(FIELD_SAME_NAME, element, "name", both.map(FieldDescriptor::get_full_name));
        } else {
            self.same(FIELD_SAME_NAME, element, "name", both.map(FieldDescriptor::get_name));
            let json_names = both.map(|it| format!("{:?}", it.get_json_name()));
            self.same(FIELD_SAME_JSON_NAME, element, "JSON name", json_names);
            let oneofs =
                both.map(|it| it.get_real_containing_oneof().map_or("(none)", |it| it.get_name()));
            self.same(FIELD_SAME_ONEOF, element, "oneof", oneofs);
        }
        let has_default =
            |it: &&FieldDescriptor| !it.is_repeated() && it.get_message_type().is_none();
        let [before, after] = both.map(FieldDescriptor::get_default_value);
        if both.iter().all(has_default) && !defaults_agree(before, after) {
            let [before, after] = [before, after].map(|it| it.to_unquoted_string());
            let problem = format_args!("changed its default from {before:?} to {after:?}");
            self.report(FIELD_SAME_DEFAULT, element, problem);
        }
        self.language_options(both, are_in_maps);
    }

    /// Reports a changed property under each of `rules` that guards something which it `breaks`.
    fn graded<T: PartialEq + std::fmt::Display>(
        &mut self,
        rules: [Rule; 3],
        breaks: Breaks,
        element: GenericDescriptor<'_>,
        what: &str,
        values: [T; 2],
    ) {
        for rule in rules.into_iter().filter(|rule| rule.breaks() <= breaks) {
            self.same(Violation(rule, breaks), element, what, values.each_ref());
        }
    }

    /// Compares the options and features that shape a field's code in C++, Java and JavaScript.
    fn language_options(&mut self, both: [&FieldDescriptor; 2], are_in_maps: bool) {
        use FieldType::*;
        let element = GenericDescriptor::Field(both[1]);
        let are_of = |types: &[FieldType]| both.iter().all(|it| types.contains(&it.get_type()));
        if are_of(&[Int64, Uint64, Sint64, Fixed64, Sfixed64]) {
            let types = both.map(|it| it.to_proto().options.jstype());
            self.same(FIELD_SAME_JSTYPE, element, "jstype", types);
        }
        if are_of(&[String]) {
            let features = both.map(|it| GenericDescriptor::Field(it).features());
            let name = |verifies| if verifies { "VERIFY" } else { "NONE" };
            let checks = features.map(|it| name(it.verify_utf8));
            self.same(FIELD_SAME_UTF8_VALIDATION, element, "UTF-8 validation", checks);
            let checks = features.map(|it| name(it.verify_utf8 || it.java_verify_utf8));
            self.same(FIELD_SAME_JAVA_UTF8_VALIDATION, element, "UTF-8 validation in Java", checks);
        }
        // Open-source C++ generates a plain string for STRING_PIECE.
        let types = both.map(cpp_string_type);
        if are_of(&[String, Bytes]) && !are_in_maps && types != ["STRING_PIECE", "STRING"] {
            self.same(FIELD_SAME_CPP_STRING_TYPE, element, "C++ string type", types);
        }
    }
}

fn cardinality(field: &FieldDescriptor) -> &'static str {
    match () {
        () if field.is_map_field() => "map",
        () if field.is_repeated() => "repeated",
        () if field.is_required() => "required",
        () if field.has_presence() => "optional",
        () => "singular without presence",
    }
}

fn type_name(field: &FieldDescriptor) -> String {
    let name = (field.get_message_type().map(|it| it.get_full_name()))
        .or(field.get_enum_type().map(|it| it.get_full_name()));
    let keyword = field.get_type().keyword();
    name.map_or(keyword.to_owned(), |name| format!("{keyword} {name}"))
}

/// The field's `ctype`, or else the feature `(pb.cpp).string_type` in force.
fn cpp_string_type(field: &FieldDescriptor) -> &'static str {
    // Numbers from cpp_features.proto, which the schema's pool may lack.
    const CPP_FEATURES: u32 = 1000;
    const STRING_TYPE: u32 = 2;
    let declared = |features: &FeatureSet| {
        let bytes = features.to_byte_array();
        let parts = raw::pieces(&bytes).filter_map(|piece| match piece {
            (CPP_FEATURES, RawValue::Delimited(part)) => Some(part),
            _ => None,
        });
        let values = parts.flat_map(raw::pieces).filter(|&(number, _)| number == STRING_TYPE);
        values.last().map(|(_, value)| value.word())
    };
    let (options, file) = (&field.to_proto().options, field.get_file());
    let feature =
        declared(&options.features).or_else(|| declared(&file.to_proto().options.features));
    match (options.has_ctype().then(|| options.ctype()), feature) {
        (Some(CType::STRING_PIECE), _) => "STRING_PIECE",
        (Some(CType::CORD), _) | (None, Some(2)) => "CORD",
        (None, Some(1)) => "VIEW",
        (None, None) if file.get_edition() as i32 >= Edition::EDITION_2024 as i32 => "VIEW",
        _ => "STRING",
    }
}

/// Whether `new` reads the values of `old` in `format`, which is the wire or JSON.
fn types_agree(old: &FieldDescriptor, new: &FieldDescriptor, format: Breaks) -> bool {
    use FieldType::*;
    let is_wire = format == Breaks::Wire;
    // The types of one family read each other's values.
    let family = |field: &FieldDescriptor| match field.get_type() {
        Int64 | Uint64 | Bool if is_wire => Int32,
        Sint64 if is_wire => Sint32,
        Uint32 => Int32,
        Uint64 => Int64,
        Sfixed32 => Fixed32,
        Sfixed64 => Fixed64,
        other => other,
    };
    match (old.get_enum_type(), new.get_enum_type()) {
        // An enum may move, if it keeps its name and its values.
        (Some(old), Some(new)) => {
            old.get_full_name() == new.get_full_name()
                || (old.get_name() == new.get_name()
                    && old.get_values().iter().all(|it| has_value(new, it)))
        }
        _ if old.get_message_type().is_some() => type_name(old) == type_name(new),
        _ => {
            family(old) == family(new) || (is_wire && (family(old), family(new)) == (String, Bytes))
        }
    }
}

/// Whether two defaults are equal. Numbers are compared by value, whatever their types.
fn defaults_agree(old: ValueRef<'_>, new: ValueRef<'_>) -> bool {
    let bytes =
        |it: ValueRef<'_>| it.as_bytes().or(it.as_str().map(str::as_bytes)).map(<[u8]>::to_vec);
    let integer = |it: ValueRef<'_>| match it {
        ValueRef::Bool(it) => Some(i128::from(it)),
        ValueRef::I32(it) | ValueRef::Enum(_, it) => Some(it.into()),
        ValueRef::I64(it) => Some(it.into()),
        ValueRef::U32(it) => Some(it.into()),
        ValueRef::U64(it) => Some(it.into()),
        _ => None,
    };
    let float = |it: ValueRef<'_>| {
        it.as_f64().or(it.as_f32().map(f64::from)).or(integer(it).map(|it| it as f64))
    };
    let is_zero =
        |it: ValueRef<'_>| float(it) == Some(0.0) || bytes(it).is_some_and(|it| it.is_empty());
    match (integer(old).zip(integer(new)), float(old).zip(float(new))) {
        _ if is_zero(old) && is_zero(new) => true,
        (Some((old, new)), _) => old == new,
        (_, Some((a, b))) if old.as_f32().or(new.as_f32()).is_some() => {
            a as f32 == b as f32 || (a.is_nan() && b.is_nan())
        }
        (_, Some((a, b))) => a == b || (a.is_nan() && b.is_nan()),
        _ => bytes(old) == bytes(new),
    }
}
