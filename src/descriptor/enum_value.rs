//! Enum values, declared or not.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::cache::OptionsCache;
use super::features::Features;
use super::handle::{Handle, Link};
use super::name::Name;
use super::proto::EnumValueDescriptorProto;
use super::{EnumDescriptor, FileDescriptor};

/// Describes a value of an enum, or stands in for a number that the enum does not declare.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct EnumValueDescriptor(Origin);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    Declared(Handle<EnumValueNode>),
    Unknown(Arc<UnknownValue>),
}

pub(super) struct EnumValueNode {
    pub(super) name: Name,
    pub(super) number: i32,
    pub(super) custom_json_name: Option<Box<str>>,
    pub(super) index: usize,
    pub(super) parent: Link<EnumDescriptor>,
    pub(super) features: Features,
    pub(super) options: OptionsCache<super::proto::EnumValueOptions>,
}

struct UnknownValue {
    name: Name,
    parent: EnumDescriptor,
    proto: EnumValueDescriptorProto,
}

impl PartialEq for UnknownValue {
    fn eq(&self, other: &Self) -> bool {
        self.parent == other.parent && self.proto.number == other.proto.number
    }
}

impl Eq for UnknownValue {}

impl Hash for UnknownValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.parent, self.proto.number).hash(state);
    }
}

impl EnumValueDescriptor {
    pub(super) fn declared(node: Handle<EnumValueNode>) -> Self {
        Self(Origin::Declared(node))
    }

    pub(super) fn unknown(parent: &EnumDescriptor, number: i32) -> Self {
        let short = format!("UNKNOWN_ENUM_VALUE_{}_{number}", parent.get_name());
        let name = Name::new(parent.get_full_name(), &short);
        let proto = EnumValueDescriptorProto {
            name: Some(short),
            number: Some(number),
            ..Default::default()
        };
        Self(Origin::Unknown(Arc::new(UnknownValue { name, parent: parent.clone(), proto })))
    }

    pub(super) fn node(&self) -> Option<&EnumValueNode> {
        match &self.0 {
            Origin::Declared(node) => Some(node),
            Origin::Unknown(_) => None,
        }
    }

    #[inline]
    fn name(&self) -> &Name {
        match &self.0 {
            Origin::Declared(node) => &node.name,
            Origin::Unknown(value) => &value.name,
        }
    }

    /// The name as declared.
    #[doc(alias = "getName")]
    #[inline]
    pub fn get_name(&self) -> &str {
        self.name().short()
    }

    /// The name with the full name of the enum, as in Java: `shop.Color.RED`.
    #[doc(alias = "getFullName")]
    pub fn get_full_name(&self) -> &str {
        self.name()
    }

    /// The name in JSON: that of the option `(pb.enumvalue.json).string`, or else the declared one.
    #[inline]
    pub fn get_json_name(&self) -> &str {
        self.custom_json_name().unwrap_or_else(|| self.get_name())
    }

    #[inline]
    pub(crate) fn custom_json_name(&self) -> Option<&str> {
        self.node()?.custom_json_name.as_deref()
    }

    #[inline]
    pub(crate) fn options_cache(&self) -> &OptionsCache<super::proto::EnumValueOptions> {
        static NONE: OptionsCache<super::proto::EnumValueOptions> = OptionsCache::new();
        self.node().map_or(&NONE, |node| &node.options)
    }

    /// The number.
    #[doc(alias = "getNumber")]
    #[inline]
    pub fn get_number(&self) -> i32 {
        match &self.0 {
            Origin::Declared(node) => node.number,
            Origin::Unknown(value) => value.proto.number(),
        }
    }

    /// The position among the enum's values, or `None` for an undeclared number.
    #[doc(alias = "getIndex")]
    pub fn get_index(&self) -> Option<usize> {
        self.node().map(|node| node.index)
    }

    /// The enum that has this value.
    #[doc(alias = "getType")]
    #[inline]
    pub fn get_type(&self) -> &EnumDescriptor {
        match &self.0 {
            Origin::Declared(node) => &node.parent,
            Origin::Unknown(value) => &value.parent,
        }
    }

    /// The file that declares the enum.
    #[doc(alias = "getFile")]
    pub fn get_file(&self) -> &FileDescriptor {
        self.get_type().get_file()
    }

    /// The declaration from which this descriptor was built.
    #[doc(alias = "toProto")]
    pub fn to_proto(&self) -> &EnumValueDescriptorProto {
        match &self.0 {
            Origin::Declared(node) => &node.parent.to_proto().value[node.index],
            Origin::Unknown(value) => &value.proto,
        }
    }
}
