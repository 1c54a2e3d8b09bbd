//! Enum types.

use super::cache::EnumCache;
use super::cache::OptionsCache;
use super::features::Features;
use super::handle::{Handle, Link, Links};
use super::lookup::{NameIndex, NumberIndex, RangeSet};
use super::name::{Name, name_and_index};
use super::proto::EnumDescriptorProto;
use super::{Descriptor, EnumValueDescriptor, FileDescriptor};

/// Describes an enum type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct EnumDescriptor(pub(super) Handle<EnumNode>);

pub(super) struct EnumNode {
    pub(super) name: Name,
    pub(super) index: usize,
    pub(super) file: Link<FileDescriptor>,
    pub(super) parent: Option<Link<Descriptor>>,
    pub(super) values: Links<EnumValueDescriptor>,
    pub(super) value_numbers: NumberIndex,
    pub(super) value_names: NameIndex,
    pub(super) json_names: NameIndex,
    pub(super) reserved_names: NameIndex,
    pub(super) reserved_ranges: RangeSet,
    pub(super) features: Features,
    pub(super) options: OptionsCache<super::proto::EnumOptions>,
    pub(super) cache: EnumCache,
}

impl EnumDescriptor {
    name_and_index! {
        /// The name as declared.
        get_name,
        /// The name with its package and enclosing messages.
        get_full_name,
        /// The position among the enums of the enclosing message or file.
        get_index,
    }

    /// The file that declares the enum.
    #[doc(alias = "getFile")]
    pub fn get_file(&self) -> &FileDescriptor {
        &self.0.file
    }

    /// The message in which the enum is nested.
    #[doc(alias = "getContainingType")]
    pub fn get_containing_type(&self) -> Option<&Descriptor> {
        self.0.parent.as_deref()
    }

    /// The values in order of declaration. There is at least one.
    #[doc(alias = "getValues")]
    #[inline]
    pub fn get_values(&self) -> &[EnumValueDescriptor] {
        &self.0.values
    }

    /// The value with this name.
    #[doc(alias = "findValueByName")]
    #[inline]
    pub fn find_value_by_name(&self, name: &str) -> Option<&EnumValueDescriptor> {
        self.0.value_names.find(&self.0.values, name, EnumValueDescriptor::get_name)
    }

    /// The first value with this [JSON name](EnumValueDescriptor::get_json_name).
    pub fn find_value_by_json_name(&self, name: &str) -> Option<&EnumValueDescriptor> {
        self.0.json_names.find(&self.0.values, name, EnumValueDescriptor::get_json_name)
    }

    /// The value with this number; of aliases, the first.
    #[doc(alias = "findValueByNumber")]
    #[inline]
    pub fn find_value_by_number(&self, number: i32) -> Option<&EnumValueDescriptor> {
        self.0.value_numbers.find(&self.0.values, number)
    }

    /// The value with this number, or else a stand-in named like `UNKNOWN_ENUM_VALUE_Color_99`.
    #[doc(alias = "findValueByNumberCreatingIfUnknown")]
    pub fn find_value_by_number_creating_if_unknown(&self, number: i32) -> EnumValueDescriptor {
        let declared = self.find_value_by_number(number).cloned();
        declared.unwrap_or_else(|| EnumValueDescriptor::unknown(self, number))
    }

    /// Whether fields of this type hold only the declared numbers, as in proto2.
    #[doc(alias = "isClosed")]
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.0.features.closed_enum
    }

    /// Whether a `reserved` statement covers `number`.
    #[doc(alias = "isReservedNumber")]
    pub fn is_reserved_number(&self, number: i32) -> bool {
        self.0.reserved_ranges.find(number).is_some()
    }

    /// Whether a `reserved` statement lists `name`.
    #[doc(alias = "isReservedName")]
    pub fn is_reserved_name(&self, name: &str) -> bool {
        self.0.reserved_names.find(&self.to_proto().reserved_name, name, String::as_str).is_some()
    }

    /// The declaration from which this descriptor was built.
    #[doc(alias = "toProto")]
    pub fn to_proto(&self) -> &EnumDescriptorProto {
        match &self.0.parent {
            Some(parent) => &parent.to_proto().enum_type[self.0.index],
            None => &self.0.file.to_proto().enum_type[self.0.index],
        }
    }

    #[inline]
    pub(crate) fn cache(&self) -> &EnumCache {
        &self.0.cache
    }
}
