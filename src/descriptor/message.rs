//! Message types.

use super::cache::OptionsCache;
use super::features::Features;
use super::handle::{Handle, Link, Links};
use super::lookup::{NameIndex, NumberIndex, RangeSet};
use super::name::{Name, name_and_index};
use super::proto::DescriptorProto;
use super::{EnumDescriptor, FieldDescriptor, FileDescriptor, MessageCache, OneofDescriptor};

/// Describes a message type.
#[derive(Clone, PartialEq, Eq, Hash)]
#[doc(alias = "MessageDescriptor")]
pub struct Descriptor(pub(super) Handle<MessageNode>);

pub(super) struct MessageNode {
    pub(super) name: Name,
    pub(super) index: usize,
    pub(super) file: Link<FileDescriptor>,
    pub(super) parent: Option<Link<Descriptor>>,
    pub(super) fields: Links<FieldDescriptor>,
    pub(super) fields_by_rank: Links<FieldDescriptor>,
    pub(super) oneofs: Links<OneofDescriptor>,
    pub(super) real_oneof_count: usize,
    pub(super) nested_types: Links<Descriptor>,
    pub(super) enum_types: Links<EnumDescriptor>,
    pub(super) extensions: Links<FieldDescriptor>,
    pub(super) field_numbers: NumberIndex,
    pub(super) field_names: NameIndex,
    pub(super) json_names: NameIndex,
    pub(super) reserved_names: NameIndex,
    pub(super) extension_ranges: RangeSet,
    pub(super) reserved_ranges: RangeSet,
    pub(super) is_extendable: bool,
    pub(super) is_map_entry: bool,
    pub(super) is_message_set: bool,
    pub(super) has_required: bool,
    pub(super) may_lack_required: bool,
    pub(super) features: Features,
    pub(super) options: OptionsCache<super::proto::MessageOptions>,
    pub(super) cache: MessageCache,
}

impl Descriptor {
    /// Whether the two are one type, in one file or in its [duplicate](FileDescriptor::duplicate).
    pub(crate) fn is_same_or_duplicate(&self, other: &Self) -> bool {
        self.get_file().serial_number() == other.get_file().serial_number()
            && self.get_full_name() == other.get_full_name()
    }

    name_and_index! {
        /// The name as declared.
        get_name,
        /// The name with its package and enclosing messages, such as `shop.Order.Line`.
        get_full_name,
        /// The position among the messages of the enclosing message or file.
        get_index,
    }

    /// The file that declares the message.
    #[doc(alias = "getFile")]
    #[inline]
    pub fn get_file(&self) -> &FileDescriptor {
        &self.0.file
    }

    /// The message in which this one is nested.
    #[doc(alias = "getContainingType")]
    #[inline]
    pub fn get_containing_type(&self) -> Option<&Descriptor> {
        self.0.parent.as_deref()
    }

    /// The fields in order of declaration, without extensions.
    #[doc(alias = "getFields")]
    #[inline]
    pub fn get_fields(&self) -> &[FieldDescriptor] {
        &self.0.fields
    }

    /// The declared oneofs, followed by the synthetic ones of proto3 `optional` fields.
    #[doc(alias = "getOneofs")]
    #[inline]
    pub fn get_oneofs(&self) -> &[OneofDescriptor] {
        &self.0.oneofs
    }

    /// The declared oneofs.
    #[doc(alias = "getRealOneofs")]
    #[inline]
    pub fn get_real_oneofs(&self) -> &[OneofDescriptor] {
        &self.0.oneofs[..self.0.real_oneof_count]
    }

    /// The messages nested in this one, groups and map entries included.
    #[doc(alias = "getNestedTypes")]
    pub fn get_nested_types(&self) -> &[Descriptor] {
        &self.0.nested_types
    }

    /// The enums nested in this message.
    #[doc(alias = "getEnumTypes")]
    pub fn get_enum_types(&self) -> &[EnumDescriptor] {
        &self.0.enum_types
    }

    /// The extensions declared in this message's body, whichever message they extend.
    #[doc(alias = "getExtensions")]
    pub fn get_extensions(&self) -> &[FieldDescriptor] {
        &self.0.extensions
    }

    /// The field with this name. Extensions are not searched.
    #[doc(alias = "findFieldByName")]
    #[inline]
    pub fn find_field_by_name(&self, name: &str) -> Option<&FieldDescriptor> {
        self.0.field_names.find(&self.0.fields, name, FieldDescriptor::get_name)
    }

    /// The first field with this JSON name.
    #[inline]
    pub fn find_field_by_json_name(&self, name: &str) -> Option<&FieldDescriptor> {
        self.0.json_names.find(&self.0.fields, name, FieldDescriptor::get_json_name)
    }

    /// The field with this number. Extensions are not searched.
    #[doc(alias = "findFieldByNumber")]
    #[inline]
    pub fn find_field_by_number(&self, number: u32) -> Option<&FieldDescriptor> {
        self.0.field_numbers.find(&self.0.fields, number as i32)
    }

    /// The oneof with this name.
    pub fn find_oneof_by_name(&self, name: &str) -> Option<&OneofDescriptor> {
        // Java lets a oneof have the name of another member, which then holds it in the file's table.
        let namesake = || self.get_oneofs().iter().find(|oneof| oneof.get_name() == name);
        self.0.file.find_in(self.get_full_name(), name)?.as_oneof().or_else(namesake)
    }

    /// The nested message with this name.
    #[doc(alias = "findNestedTypeByName")]
    pub fn find_nested_type_by_name(&self, name: &str) -> Option<&Descriptor> {
        self.0.file.find_in(self.get_full_name(), name)?.as_message()
    }

    /// The nested enum with this name.
    #[doc(alias = "findEnumTypeByName")]
    pub fn find_enum_type_by_name(&self, name: &str) -> Option<&EnumDescriptor> {
        self.0.file.find_in(self.get_full_name(), name)?.as_enum()
    }

    /// The extension with this name that is declared in this message's body.
    pub fn find_extension_by_name(&self, name: &str) -> Option<&FieldDescriptor> {
        self.0.file.find_in(self.get_full_name(), name)?.as_extension()
    }

    /// Whether the message has an extension range.
    #[doc(alias = "isExtendable")]
    #[inline]
    pub fn is_extendable(&self) -> bool {
        self.0.is_extendable
    }

    /// Whether `number` lies in an extension range.
    #[doc(alias = "isExtensionNumber")]
    #[inline]
    pub fn is_extension_number(&self, number: u32) -> bool {
        self.0.extension_ranges.find(number).is_some()
    }

    /// Whether a `reserved` statement covers `number`.
    #[doc(alias = "isReservedNumber")]
    pub fn is_reserved_number(&self, number: u32) -> bool {
        self.0.reserved_ranges.find(number).is_some()
    }

    /// Whether a `reserved` statement lists `name`.
    #[doc(alias = "isReservedName")]
    pub fn is_reserved_name(&self, name: &str) -> bool {
        self.0.reserved_names.find(&self.to_proto().reserved_name, name, String::as_str).is_some()
    }

    /// Whether this is the entry type of a map field. Its fields are then the key and the value.
    #[inline]
    pub fn is_map_entry(&self) -> bool {
        self.0.is_map_entry
    }

    /// Whether this [stands in](FileDescriptor::build_from_allowing_unknown_dependencies) for a
    /// message that was not found.
    #[doc(alias = "isPlaceholder")]
    pub fn is_placeholder(&self) -> bool {
        self.0.file.is_placeholder()
    }

    /// The declaration from which this descriptor was built.
    #[doc(alias = "toProto")]
    pub fn to_proto(&self) -> &DescriptorProto {
        match &self.0.parent {
            Some(parent) => &parent.to_proto().nested_type[self.0.index],
            None => &self.0.file.to_proto().message_type[self.0.index],
        }
    }

    /// The fields in number order.
    #[inline]
    pub(crate) fn fields_by_rank(&self) -> &[FieldDescriptor] {
        &self.0.fields_by_rank
    }

    #[inline]
    pub(crate) fn is_message_set(&self) -> bool {
        self.0.is_message_set
    }

    /// Whether one of the message's own fields is required.
    #[inline]
    pub(crate) fn has_required(&self) -> bool {
        self.0.has_required
    }

    /// Whether this type, or one that its fields reach, has a required field or is extendable.
    #[inline]
    pub(crate) fn may_lack_required(&self) -> bool {
        self.0.may_lack_required
    }

    #[inline]
    pub(crate) fn cache(&self) -> &MessageCache {
        &self.0.cache
    }
}
