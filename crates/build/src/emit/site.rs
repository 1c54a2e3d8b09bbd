//! How types and values are spelled from one module.

use protomirror::descriptor::{Descriptor, EnumDescriptor, FieldDescriptor, FieldType};
use protomirror::reflect::ValueRef;

use crate::builtin;
use crate::code::byte_string;
use crate::names::{Names, RustPath};
use crate::options::Options;

pub(super) const STRING: &str = "::std::string::String";
pub(super) const BYTES: &str = "::std::vec::Vec<u8>";
const SHARED_BYTES: &str = "::protomirror::bytes::Bytes";
const INTO_WELL_KNOWN: &str = "IntoWellKnown::into_well_known";
pub(super) const SOME: &str = "::core::option::Option::Some";
pub(super) const NONE: &str = "::core::option::Option::None";
pub(super) const RT: &str = "::protomirror::rt";
/// What `Debug` shows in the place of a sensitive value.
pub(super) const REDACTED: &str = "&::core::format_args!(\"{}\", ::protomirror::rt::REDACTED)";
pub(super) const ENUM_OR_UNKNOWN: &str = "::protomirror::protobuf::EnumOrUnknown";

/// The kind of one value of a field.
#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    Number(&'static str),
    String,
    Bytes,
    /// Bytes that the `bytes` option has chosen.
    SharedBytes,
    ClosedEnum(&'a EnumDescriptor),
    OpenEnum(&'a EnumDescriptor),
    Message(&'a Descriptor),
}

impl<'a> Kind<'a> {
    pub(super) fn of(field: &'a FieldDescriptor) -> Self {
        use FieldType as T;
        match (field.get_message_type(), field.get_enum_type(), field.get_type()) {
            (Some(message), ..) => Self::Message(message),
            (_, Some(it), _) if field.legacy_enum_field_treated_as_closed() => Self::ClosedEnum(it),
            (_, Some(it), _) => Self::OpenEnum(it),
            (.., T::String) => Self::String,
            (.., T::Bool) => Self::Number("bool"),
            (.., T::Float) => Self::Number("f32"),
            (.., T::Double) => Self::Number("f64"),
            (.., T::Int32 | T::Sint32 | T::Sfixed32) => Self::Number("i32"),
            (.., T::Int64 | T::Sint64 | T::Sfixed64) => Self::Number("i64"),
            (.., T::Uint32 | T::Fixed32) => Self::Number("u32"),
            (.., T::Uint64 | T::Fixed64) => Self::Number("u64"),
            _ => Self::Bytes,
        }
    }
}

/// A map's key and value fields.
pub(super) fn entry_fields(
    field: &FieldDescriptor,
) -> Option<(&FieldDescriptor, &FieldDescriptor)> {
    field.get_map_key_field().zip(field.get_map_value_field())
}

/// The type of a setter's parameter, and how that becomes what is stored.
pub(super) struct Argument {
    pub(super) rust_type: String,
    /// The path of a function, or nothing.
    conversion: String,
}

impl Argument {
    /// An open enum's number.
    pub(super) fn enum_number() -> Self {
        Self { rust_type: "i32".to_owned(), conversion: format!("{ENUM_OR_UNKNOWN}::from_i32") }
    }

    /// A message or its builder, which is converted only if it may be another crate's type.
    pub(super) fn lent(&self, name: &str) -> String {
        if self.conversion.ends_with(INTO_WELL_KNOWN) { self.stored(name) } else { name.to_owned() }
    }

    pub(super) fn stored(&self, name: &str) -> String {
        if self.conversion.is_empty() {
            name.to_owned()
        } else {
            format!("{}({name})", self.conversion)
        }
    }
}

/// The module that code is being written for.
pub(crate) struct Site<'a> {
    pub(super) names: &'a Names,
    pub(crate) options: &'a Options,
    pub(crate) from: RustPath,
}

impl Site<'_> {
    /// The same for another module.
    pub(super) fn inside(&self, module: &RustPath) -> Self {
        Self { from: module.clone(), ..*self }
    }

    /// The kind of a field's values, which for a map are those under its keys.
    pub(super) fn kind<'f>(&self, field: &'f FieldDescriptor) -> Kind<'f> {
        match self.options.is_bytes(field) {
            true => Kind::SharedBytes,
            false => Kind::of(field.get_map_value_field().unwrap_or(field)),
        }
    }

    pub(super) fn path(&self, item: &RustPath) -> String {
        self.names.path(&self.from, item)
    }

    pub(super) fn message(&self, message: &Descriptor) -> String {
        self.path(&self.names.message(message).message)
    }

    pub(super) fn builder(&self, message: &Descriptor) -> String {
        self.path(&self.names.message(message).builder)
    }

    pub(super) fn enumeration(&self, enum_type: &EnumDescriptor) -> String {
        self.path(&self.names.enumeration(enum_type).place)
    }

    /// The type in which a value is stored.
    pub(super) fn stored_type(&self, kind: Kind<'_>) -> String {
        match kind {
            Kind::Number(name) => name.to_owned(),
            Kind::String => STRING.to_owned(),
            Kind::Bytes => BYTES.to_owned(),
            Kind::SharedBytes => SHARED_BYTES.to_owned(),
            Kind::ClosedEnum(it) | Kind::OpenEnum(it) => {
                format!("{ENUM_OR_UNKNOWN}<{}>", self.enumeration(it))
            }
            Kind::Message(message) => self.message(message),
        }
    }

    /// The type that a getter gives.
    pub(super) fn read_type(&self, kind: Kind<'_>, lifetime: &str) -> String {
        match kind {
            Kind::Number(name) => name.to_owned(),
            Kind::String => format!("&{lifetime}str"),
            Kind::Bytes => format!("&{lifetime}[u8]"),
            Kind::SharedBytes => format!("&{lifetime}{SHARED_BYTES}"),
            Kind::ClosedEnum(it) => self.enumeration(it),
            Kind::OpenEnum(it) => {
                let unknown = "::protomirror::reflect::Unrecognized";
                format!("::core::result::Result<{}, {unknown}>", self.enumeration(it))
            }
            Kind::Message(message) => format!("&{lifetime}{}", self.message(message)),
        }
    }

    /// What a getter gives for the stored value at `place`.
    pub(super) fn read(kind: Kind<'_>, place: &str) -> String {
        let receiver = place.trim_start_matches('*');
        match kind {
            Kind::Number(_) => place.to_owned(),
            Kind::String => format!("{receiver}.as_str()"),
            Kind::Bytes => format!("{receiver}.as_slice()"),
            Kind::ClosedEnum(_) => format!("{receiver}.enum_value_or_default()"),
            Kind::OpenEnum(_) => format!("{RT}::open({place})"),
            Kind::Message(_) | Kind::SharedBytes => {
                place.strip_prefix('*').map_or(format!("&{place}"), str::to_owned)
            }
        }
    }

    /// What a setter takes for one value.
    pub(super) fn argument(&self, kind: Kind<'_>) -> Argument {
        let stored = self.stored_type(kind);
        let (rust_type, conversion) = match kind {
            Kind::Number(_) => (stored, String::new()),
            Kind::ClosedEnum(it) => (self.enumeration(it), format!("{ENUM_OR_UNKNOWN}::new")),
            Kind::String | Kind::Bytes => (
                format!("impl ::core::convert::Into<{stored}>"),
                "::core::convert::Into::into".to_owned(),
            ),
            Kind::Message(it) if builtin::stock_module(it.get_file()).is_some() => {
                (format!("impl {RT}::IntoWellKnown<{stored}>"), format!("{RT}::{INTO_WELL_KNOWN}"))
            }
            Kind::Message(_) => {
                (format!("impl {RT}::OrBuilder<{stored}>"), format!("{RT}::OrBuilder::into_typed"))
            }
            Kind::OpenEnum(_) | Kind::SharedBytes => return self.item(kind),
        };
        Argument { rust_type, conversion }
    }

    /// What a setter takes for each of many values, which may come borrowed from a list or a map.
    pub(super) fn item(&self, kind: Kind<'_>) -> Argument {
        match kind {
            Kind::String | Kind::Message(_) => self.argument(kind),
            _ => Argument {
                rust_type: format!("impl {RT}::IntoField<{}>", self.stored_type(kind)),
                conversion: format!("{RT}::IntoField::into_field"),
            },
        }
    }

    /// What the getter of an unset field gives.
    pub(super) fn default(&self, field: &FieldDescriptor) -> String {
        match field.get_default_value() {
            ValueRef::Bool(value) => value.to_string(),
            ValueRef::I32(value) => value.to_string(),
            ValueRef::I64(value) => value.to_string(),
            ValueRef::U32(value) => value.to_string(),
            ValueRef::U64(value) => value.to_string(),
            ValueRef::F32(value) if value.is_finite() => format!("{value:?}"),
            ValueRef::F64(value) if value.is_finite() => format!("{value:?}"),
            ValueRef::F32(value) => format!("f32::from_bits({:#x})", value.to_bits()),
            ValueRef::F64(value) => format!("f64::from_bits({:#x})", value.to_bits()),
            ValueRef::String(text) => format!("\"{}\"", text.escape_default()),
            ValueRef::Bytes(bytes) if self.options.is_bytes(field) => format!(
                "static DEFAULT: {SHARED_BYTES} = {SHARED_BYTES}::from_static({}); &DEFAULT",
                byte_string(bytes)
            ),
            ValueRef::Bytes(bytes) => byte_string(bytes),
            ValueRef::Enum(enum_type, number) => {
                let index = enum_type.find_value_by_number(number).and_then(|it| it.get_index());
                let variant = &self.names.enumeration(enum_type).variants[index.unwrap_or(0)];
                let value = format!("{}::{variant}", self.enumeration(enum_type));
                match Kind::of(field) {
                    Kind::OpenEnum(_) => format!("::core::result::Result::Ok({value})"),
                    _ => value,
                }
            }
            ValueRef::Message(_) | ValueRef::List(_) => {
                "::protomirror::reflect::GeneratedMessage::get_default_instance()".to_owned()
            }
        }
    }
}
