//! Fields and extensions.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::cache::OptionsCache;
use super::features::Features;
use super::handle::{Handle, Link};
use super::name::{Name, NameSpan, name_and_index};
use super::proto::FieldDescriptorProto;
use super::proto::field_descriptor_proto::Label;
use super::{
    Descriptor, EnumDescriptor, FieldType, FileDescriptor, JavaType, OneofDescriptor, Syntax,
};

/// Describes a field of a message, or an extension.
#[derive(Clone)]
pub struct FieldDescriptor(pub(super) Handle<FieldNode>);

/// By identity. A file's options list its own extensions by their duplicates, which count as the same.
impl PartialEq for FieldDescriptor {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || (self.is_extension() && self.is_duplicate_of(other))
    }
}

impl Eq for FieldDescriptor {}

impl Hash for FieldDescriptor {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.is_extension() {
            true => (self.get_file().serial_number(), self.get_number()).hash(state),
            false => self.0.hash(state),
        }
    }
}

/// In C layout, so that what a walk reads comes first and shares a cache line.
#[repr(C)]
pub(super) struct FieldNode {
    pub(super) containing_type: Link<Descriptor>,
    pub(super) number: u32,
    pub(super) rank: u32,
    pub(super) index: u32,
    pub(super) field_type: FieldType,
    pub(super) singular_class: Option<JavaType>,
    pub(super) is_repeated: bool,
    pub(super) is_required: bool,
    pub(super) is_map: bool,
    pub(super) is_packed: bool,
    pub(super) is_extension: bool,
    pub(super) has_presence: bool,
    pub(super) drops_zero: bool,
    pub(super) needs_utf8_check: bool,
    pub(super) treats_enum_as_closed: bool,
    pub(super) message_type: Option<Link<Descriptor>>,
    pub(super) enum_type: Option<Link<EnumDescriptor>>,
    pub(super) real_oneof: Option<Link<OneofDescriptor>>,
    pub(super) default: DefaultValue,
    pub(super) oneof: Option<Link<OneofDescriptor>>,
    /// The message in whose body the field or extension is declared.
    pub(super) scope: Option<Link<Descriptor>>,
    pub(super) file: Link<FileDescriptor>,
    pub(super) name: Name,
    /// In the same string as `name`.
    pub(super) json_name: NameSpan,
    pub(super) features: Features,
    pub(super) options: OptionsCache<super::proto::FieldOptions>,
    pub(super) is_sensitive: OnceLock<bool>,
}

/// A field's default, in the one member that suits its type.
#[derive(Clone, Default)]
pub(super) struct DefaultValue {
    pub(super) bits: u64,
    pub(super) text: Box<str>,
    /// Also the bytes of a string.
    pub(super) bytes: Box<[u8]>,
}

impl FieldDescriptor {
    name_and_index! {
        /// The name as declared. That of a group is in lower case.
        get_name,
        /// The name with the message or package in which the field is declared.
        get_full_name,
        /// The position among the message's fields, or among the extensions of the same scope.
        get_index,
    }

    /// The type of a field that is known to hold messages.
    #[inline]
    pub(crate) fn message_type(&self) -> &Descriptor {
        self.get_message_type().expect("the field holds messages")
    }

    /// The key and value fields of a field that is known to be a map.
    #[inline]
    pub(crate) fn entry_fields(&self) -> (&Self, &Self) {
        let [key, value] = self.message_type().fields_by_rank() else {
            unreachable!("the field is a map")
        };
        (key, value)
    }

    fn is_duplicate_of(&self, other: &Self) -> bool {
        self.get_file().serial_number() == other.get_file().serial_number()
            && self.get_full_name() == other.get_full_name()
    }

    /// The `json_name` option, or else the name in lower camel case.
    #[doc(alias = "getJsonName")]
    #[inline]
    pub fn get_json_name(&self) -> &str {
        self.0.json_name.short(&self.0.name.names)
    }

    /// The field number.
    #[doc(alias = "getNumber")]
    #[inline]
    pub fn get_number(&self) -> u32 {
        self.0.number
    }

    /// The declared type, or [`FieldType::Group`] for a message with delimited encoding.
    #[doc(alias = "getType", alias = "getLiteType")]
    #[inline]
    pub fn get_type(&self) -> FieldType {
        self.0.field_type
    }

    /// The class of value that the field holds.
    #[doc(alias = "getJavaType", alias = "getLiteJavaType")]
    #[inline]
    pub fn get_java_type(&self) -> JavaType {
        self.0.field_type.get_java_type()
    }

    /// Whether the field is a list or a map.
    #[doc(alias = "isRepeated")]
    #[inline]
    pub fn is_repeated(&self) -> bool {
        self.0.is_repeated
    }

    /// Whether a message without this field is uninitialized.
    #[doc(alias = "isRequired")]
    #[inline]
    pub fn is_required(&self) -> bool {
        self.0.is_required
    }

    /// Whether the field is neither repeated nor required.
    #[doc(alias = "isOptional")]
    #[inline]
    pub fn is_optional(&self) -> bool {
        !self.0.is_repeated && !self.0.is_required
    }

    /// Whether the field is a map. Its message type is then the entry, with `key` and `value`.
    #[doc(alias = "isMapField")]
    #[inline]
    pub fn is_map_field(&self) -> bool {
        self.0.is_map
    }

    /// Whether the field is written as one packed run.
    #[doc(alias = "isPacked")]
    #[inline]
    pub fn is_packed(&self) -> bool {
        self.0.is_packed
    }

    /// Whether the field is a list of numbers, bools or enums, which may be read packed.
    #[doc(alias = "isPackable")]
    #[inline]
    pub fn is_packable(&self) -> bool {
        self.0.is_repeated && self.0.field_type.is_packable()
    }

    /// Whether the field is declared in an `extend` block.
    #[doc(alias = "isExtension")]
    #[inline]
    pub fn is_extension(&self) -> bool {
        self.0.is_extension
    }

    /// Whether being set to the default differs from being unset. Never so for a repeated field.
    #[doc(alias = "hasPresence")]
    #[inline]
    pub fn has_presence(&self) -> bool {
        self.0.has_presence
    }

    /// Whether the declaration starts with `optional`.
    #[doc(alias = "hasOptionalKeyword")]
    pub fn has_optional_keyword(&self) -> bool {
        let proto = self.to_proto();
        proto.proto3_optional()
            || (self.get_file().get_syntax() == Syntax::Proto2
                && proto.label() == Label::LABEL_OPTIONAL
                && self.0.oneof.is_none())
    }

    /// Whether the declaration gives a default.
    #[doc(alias = "hasDefaultValue")]
    pub fn has_default_value(&self) -> bool {
        self.to_proto().has_default_value()
    }

    /// Whether this is a string field that refuses invalid UTF-8. Those of a map always do.
    #[doc(alias = "needsUtf8Check")]
    #[inline]
    pub fn needs_utf8_check(&self) -> bool {
        self.0.needs_utf8_check
    }

    /// Whether this is an enum field whose unknown numbers become unknown fields: the enum is
    /// closed, the field is in a proto2 file, or it has Java's `legacy_closed_enum` feature.
    #[doc(alias = "legacyEnumFieldTreatedAsClosed")]
    #[inline]
    pub fn legacy_enum_field_treated_as_closed(&self) -> bool {
        self.0.treats_enum_as_closed
    }

    /// The field that describes the keys, if this is a map.
    pub fn get_map_key_field(&self) -> Option<&Self> {
        self.is_map_field().then(|| self.entry_fields().0)
    }

    /// The field that describes the values, if this is a map.
    pub fn get_map_value_field(&self) -> Option<&Self> {
        self.is_map_field().then(|| self.entry_fields().1)
    }

    /// The message that has this field. For an extension, that is the extended message.
    #[doc(alias = "getContainingType")]
    #[inline]
    pub fn get_containing_type(&self) -> &Descriptor {
        &self.0.containing_type
    }

    /// The oneof of which the field is a member, even the synthetic one of a proto3 `optional`.
    #[doc(alias = "getContainingOneof")]
    #[inline]
    pub fn get_containing_oneof(&self) -> Option<&OneofDescriptor> {
        self.0.oneof.as_deref()
    }

    /// The oneof of which the field is a member, unless that is synthetic.
    #[doc(alias = "getRealContainingOneof")]
    #[inline]
    pub fn get_real_containing_oneof(&self) -> Option<&OneofDescriptor> {
        self.0.real_oneof.as_deref()
    }

    /// The message in whose body this extension is declared. `None` for an extension at the top of
    /// a file, and for an ordinary field.
    #[doc(alias = "getExtensionScope")]
    pub fn get_extension_scope(&self) -> Option<&Descriptor> {
        self.0.scope.as_deref().filter(|_| self.0.is_extension)
    }

    /// The type of a message, group or map field.
    #[doc(alias = "getMessageType")]
    #[inline]
    pub fn get_message_type(&self) -> Option<&Descriptor> {
        self.0.message_type.as_deref()
    }

    /// The type of an enum field.
    #[doc(alias = "getEnumType")]
    #[inline]
    pub fn get_enum_type(&self) -> Option<&EnumDescriptor> {
        self.0.enum_type.as_deref()
    }

    /// The file that declares the field.
    #[doc(alias = "getFile")]
    #[inline]
    pub fn get_file(&self) -> &FileDescriptor {
        &self.0.file
    }

    /// The declaration from which this descriptor was built.
    #[doc(alias = "toProto")]
    pub fn to_proto(&self) -> &FieldDescriptorProto {
        let siblings = match &self.0.scope {
            Some(scope) if self.0.is_extension => &scope.to_proto().extension,
            Some(scope) => &scope.to_proto().field,
            None => &self.0.file.to_proto().extension,
        };
        &siblings[self.get_index()]
    }

    /// The position among the message's fields in number order, or `u32::MAX` for an extension.
    #[inline]
    pub(crate) fn rank(&self) -> usize {
        self.0.rank as usize
    }

    /// Whether the zero value counts as unset. In a map entry it does not, as in Java. Nor does it if
    /// the default is another value, which only Java's rules allow.
    #[inline]
    pub(crate) fn drops_zero(&self) -> bool {
        self.0.drops_zero
    }

    /// The class of the field's value, unless it is repeated or an extension.
    #[inline]
    pub(crate) fn singular_class(&self) -> Option<JavaType> {
        self.0.singular_class
    }

    /// The default of a number, bool or enum as its bit pattern, zero-extended.
    #[inline]
    pub(crate) fn default_bits(&self) -> u64 {
        self.0.default.bits
    }

    #[inline]
    pub(crate) fn default_str(&self) -> &str {
        &self.0.default.text
    }

    /// The default of a bytes or string field.
    #[inline]
    pub(crate) fn default_bytes(&self) -> &[u8] {
        &self.0.default.bytes
    }

    /// Whether the field is shaped like a proto2 group, so that text format names it by its type.
    pub(crate) fn is_group_like(&self) -> bool {
        let lower_case = |name: &str| {
            name.bytes().map(|byte| byte.to_ascii_lowercase()).eq(self.get_name().bytes())
        };
        self.get_type() == FieldType::Group
            && self.get_message_type().is_some_and(|group| {
                lower_case(group.get_name())
                    && group.get_file() == self.get_file()
                    && group.get_containing_type() == self.0.scope.as_deref()
            })
    }
}

/// Orders the fields and extensions of one message by number. Others have no order.
impl PartialOrd for FieldDescriptor {
    #[doc(alias = "compareTo")]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let order = self.get_number().cmp(&other.get_number());
        let are_siblings = self.get_containing_type() == other.get_containing_type();
        (are_siblings && (order.is_ne() || self == other)).then_some(order)
    }
}

/// The JSON name of a field that does not choose its own.
pub fn default_json_name(name: &str) -> String {
    let mut bytes = Vec::with_capacity(name.len());
    bytes.extend(camel_case(name));
    String::from_utf8(bytes).expect("only ASCII has changed")
}

/// The bytes of [`default_json_name`].
pub(super) fn camel_case(name: &str) -> impl Iterator<Item = u8> {
    let mut after_underscore = false;
    name.bytes().filter_map(move |byte| {
        let capital = std::mem::replace(&mut after_underscore, byte == b'_');
        (byte != b'_').then(|| if capital { byte.to_ascii_uppercase() } else { byte })
    })
}
