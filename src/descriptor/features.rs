//! Resolved features: the one model behind proto2, proto3 and editions.

use protobuf::well_known_types::empty::Empty;
use protobuf::{MessageField, UnknownValueRef};

use super::proto::feature_set::visibility_feature::DefaultSymbolVisibility;
use super::proto::feature_set::{
    EnforceNamingStyle, EnumType, FieldPresence, JsonFormat, MessageEncoding,
    RepeatedFieldEncoding, Utf8Validation,
};
use super::proto::{Edition, FeatureSet};

/// The features in force at one element of a schema.
#[derive(Clone, Copy)]
pub(crate) struct Features {
    pub(crate) field_presence: FieldPresence,
    pub(crate) closed_enum: bool,
    pub(crate) packed: bool,
    pub(crate) verify_utf8: bool,
    pub(crate) delimited: bool,
    pub(crate) strict_json: bool,
    pub(crate) naming_style: EnforceNamingStyle,
    pub(crate) default_visibility: DefaultSymbolVisibility,
    /// `(pb.java).legacy_closed_enum`
    pub(crate) java_closed_enum: bool,
    /// `(pb.java).utf8_validation`, or the file's `java_string_check_utf8`.
    pub(crate) java_verify_utf8: bool,
}

impl Features {
    pub(super) fn defaults(edition: Edition) -> Self {
        let is_proto2 = edition == Edition::EDITION_PROTO2;
        let since_2024 = edition as i32 >= Edition::EDITION_2024 as i32;
        Self {
            field_presence: match edition {
                Edition::EDITION_PROTO3 => FieldPresence::IMPLICIT,
                _ => FieldPresence::EXPLICIT,
            },
            closed_enum: is_proto2,
            packed: !is_proto2,
            verify_utf8: !is_proto2,
            delimited: false,
            strict_json: !is_proto2,
            naming_style: match since_2024 {
                true => EnforceNamingStyle::STYLE2024,
                false => EnforceNamingStyle::STYLE_LEGACY,
            },
            default_visibility: match since_2024 {
                true => DefaultSymbolVisibility::EXPORT_TOP_LEVEL,
                false => DefaultSymbolVisibility::EXPORT_ALL,
            },
            java_closed_enum: is_proto2,
            java_verify_utf8: false,
        }
    }

    /// The features of a child element that sets `overrides`.
    pub(super) fn with(mut self, overrides: &MessageField<FeatureSet>) -> Self {
        let Some(set) = overrides.as_ref() else { return self };
        if set.has_field_presence() {
            self.field_presence = set.field_presence();
        }
        if set.has_enum_type() {
            self.closed_enum = set.enum_type() == EnumType::CLOSED;
        }
        if set.has_repeated_field_encoding() {
            self.packed = set.repeated_field_encoding() == RepeatedFieldEncoding::PACKED;
        }
        if set.has_utf8_validation() {
            self.verify_utf8 = set.utf8_validation() == Utf8Validation::VERIFY;
        }
        if set.has_message_encoding() {
            self.delimited = set.message_encoding() == MessageEncoding::DELIMITED;
        }
        if set.has_json_format() {
            self.strict_json = set.json_format() == JsonFormat::ALLOW;
        }
        if set.has_enforce_naming_style() {
            self.naming_style = set.enforce_naming_style();
        }
        if set.has_default_symbol_visibility() {
            self.default_visibility = set.default_symbol_visibility();
        }
        for feature in language_features(set, JAVA_FEATURES) {
            match feature {
                (JAVA_LEGACY_CLOSED_ENUM, value) => self.java_closed_enum = value != 0,
                (JAVA_UTF8_VALIDATION, value) => self.java_verify_utf8 = value == JAVA_VERIFY,
                _ => {}
            }
        }
        self
    }
}

// Numbers from java_features.proto.
const JAVA_FEATURES: u32 = 1001;
const JAVA_LEGACY_CLOSED_ENUM: u32 = 1;
const JAVA_UTF8_VALIDATION: u32 = 2;
const JAVA_VERIFY: u64 = 2;

/// The numbers and values of the features in one language's extension of `set`.
///
/// They are read off the wire, because the extension's own descriptor may not be built yet.
pub(super) fn language_features(set: &FeatureSet, extension: u32) -> Vec<(u32, u64)> {
    let untyped =
        |bytes: &[u8]| -> Empty { protobuf::Message::parse_from_bytes(bytes).unwrap_or_default() };
    let set = untyped(&protobuf::Message::write_to_bytes(set).unwrap_or_default());
    let mut features = Vec::new();
    for (number, value) in set.special_fields.unknown_fields() {
        let UnknownValueRef::LengthDelimited(bytes) = value else { continue };
        if number == extension {
            for (number, value) in untyped(bytes).special_fields.unknown_fields() {
                if let UnknownValueRef::Varint(value) = value {
                    features.push((number, value));
                }
            }
        }
    }
    features
}
