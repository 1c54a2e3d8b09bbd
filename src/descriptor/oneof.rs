//! Oneofs.

use super::cache::OptionsCache;
use super::features::Features;
use super::handle::{Handle, Link, Links};
use super::name::{Name, name_and_index};
use super::proto::OneofDescriptorProto;
use super::{Descriptor, FieldDescriptor, FileDescriptor};

/// Describes a oneof: fields of which at most one is set.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct OneofDescriptor(pub(super) Handle<OneofNode>);

pub(super) struct OneofNode {
    pub(super) name: Name,
    pub(super) index: usize,
    pub(super) parent: Link<Descriptor>,
    pub(super) fields: Links<FieldDescriptor>,
    pub(super) is_synthetic: bool,
    pub(super) features: Features,
    pub(super) options: OptionsCache<super::proto::OneofOptions>,
}

impl OneofDescriptor {
    name_and_index! {
        /// The name as declared.
        get_name,
        /// The name with that of the message.
        get_full_name,
        /// The position among the message's oneofs.
        get_index,
    }

    /// The file that declares the oneof.
    #[doc(alias = "getFile")]
    pub fn get_file(&self) -> &FileDescriptor {
        self.0.parent.get_file()
    }

    /// The message that has this oneof.
    #[doc(alias = "getContainingType")]
    #[inline]
    pub fn get_containing_type(&self) -> &Descriptor {
        &self.0.parent
    }

    /// The members in order of declaration.
    #[doc(alias = "getFields")]
    #[inline]
    pub fn get_fields(&self) -> &[FieldDescriptor] {
        &self.0.fields
    }

    /// The member at `index`.
    #[doc(alias = "getField")]
    pub fn get_field(&self, index: usize) -> Option<&FieldDescriptor> {
        self.0.fields.get(index)
    }

    /// The number of members.
    #[doc(alias = "getFieldCount")]
    pub fn get_field_count(&self) -> usize {
        self.0.fields.len()
    }

    /// Whether the oneof exists only to give a proto3 `optional` field its presence.
    #[doc(alias = "isSynthetic")]
    #[inline]
    pub fn is_synthetic(&self) -> bool {
        self.0.is_synthetic
    }

    /// The declaration from which this descriptor was built.
    #[doc(alias = "toProto")]
    pub fn to_proto(&self) -> &OneofDescriptorProto {
        &self.0.parent.to_proto().oneof_decl[self.0.index]
    }
}
