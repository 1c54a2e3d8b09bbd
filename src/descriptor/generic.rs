//! What all kinds of descriptor have in common.

use std::fmt;

use super::{
    Descriptor, EnumDescriptor, EnumValueDescriptor, FieldDescriptor, FileDescriptor,
    MethodDescriptor, OneofDescriptor, ServiceDescriptor, SourceLocation,
};

/// A borrowed descriptor of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GenericDescriptor<'a> {
    /// A file.
    File(&'a FileDescriptor),
    /// A message type.
    Message(&'a Descriptor),
    /// A field or an extension.
    Field(&'a FieldDescriptor),
    /// A oneof.
    Oneof(&'a OneofDescriptor),
    /// An enum type.
    Enum(&'a EnumDescriptor),
    /// A value of an enum.
    EnumValue(&'a EnumValueDescriptor),
    /// A service.
    Service(&'a ServiceDescriptor),
    /// A method of a service.
    Method(&'a MethodDescriptor),
}

macro_rules! kinds {
    ($($variant:ident($descriptor:ident),)*) => {
        impl<'a> GenericDescriptor<'a> {
            /// The name as declared.
            #[doc(alias = "getName")]
            pub fn get_name(self) -> &'a str {
                match self {
                    $(Self::$variant(descriptor) => descriptor.get_name(),)*
                }
            }

            /// The name with its package and enclosing elements.
            #[doc(alias = "getFullName")]
            pub fn get_full_name(self) -> &'a str {
                match self {
                    $(Self::$variant(descriptor) => descriptor.get_full_name(),)*
                }
            }

            /// The file that declares the element.
            #[doc(alias = "getFile")]
            pub fn get_file(self) -> &'a FileDescriptor {
                match self {
                    $(Self::$variant(descriptor) => descriptor.get_file(),)*
                }
            }
        }

        $(
            impl $descriptor {
                /// The place and comments of the declaration, if the file has source info.
                pub fn get_source_location(&self) -> Option<SourceLocation<'_>> {
                    GenericDescriptor::from(self).get_source_location()
                }
            }

            impl<'a> From<&'a $descriptor> for GenericDescriptor<'a> {
                fn from(descriptor: &'a $descriptor) -> Self {
                    Self::$variant(descriptor)
                }
            }

            impl fmt::Debug for $descriptor {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    write!(f, "{}({})", stringify!($descriptor), self.get_full_name())
                }
            }
        )*
    };
}

kinds! {
    File(FileDescriptor),
    Message(Descriptor),
    Field(FieldDescriptor),
    Oneof(OneofDescriptor),
    Enum(EnumDescriptor),
    EnumValue(EnumValueDescriptor),
    Service(ServiceDescriptor),
    Method(MethodDescriptor),
}

impl<'a> GenericDescriptor<'a> {
    pub(crate) fn features(self) -> super::features::Features {
        match self {
            Self::File(it) => it.0.features,
            Self::Message(it) => it.0.features,
            Self::Field(it) => it.0.features,
            Self::Oneof(it) => it.0.features,
            Self::Enum(it) => it.0.features,
            Self::EnumValue(it) => it.node().map_or(it.get_type().0.features, |it| it.features),
            Self::Service(it) => it.0.features,
            Self::Method(it) => it.0.features,
        }
    }

    /// The features that the element sets itself, without those that it inherits.
    pub(super) fn own_features(self) -> Option<&'a super::proto::FeatureSet> {
        match self {
            Self::File(it) => &it.to_proto().options.as_ref()?.features,
            Self::Message(it) => &it.to_proto().options.as_ref()?.features,
            Self::Field(it) => &it.to_proto().options.as_ref()?.features,
            Self::Oneof(it) => &it.to_proto().options.as_ref()?.features,
            Self::Enum(it) => &it.to_proto().options.as_ref()?.features,
            Self::EnumValue(it) => &it.to_proto().options.as_ref()?.features,
            Self::Service(it) => &it.to_proto().options.as_ref()?.features,
            Self::Method(it) => &it.to_proto().options.as_ref()?.features,
        }
        .as_ref()
    }

    pub(crate) fn as_message(self) -> Option<&'a Descriptor> {
        if let Self::Message(message) = self { Some(message) } else { None }
    }

    pub(crate) fn as_field(self) -> Option<&'a FieldDescriptor> {
        if let Self::Field(field) = self { Some(field) } else { None }
    }

    pub(crate) fn as_extension(self) -> Option<&'a FieldDescriptor> {
        self.as_field().filter(|field| field.is_extension())
    }

    pub(crate) fn as_oneof(self) -> Option<&'a OneofDescriptor> {
        if let Self::Oneof(oneof) = self { Some(oneof) } else { None }
    }

    pub(crate) fn as_enum(self) -> Option<&'a EnumDescriptor> {
        if let Self::Enum(enum_type) = self { Some(enum_type) } else { None }
    }

    pub(crate) fn as_service(self) -> Option<&'a ServiceDescriptor> {
        if let Self::Service(service) = self { Some(service) } else { None }
    }
}

/// The full name, as Java's `toString` gives it.
impl fmt::Display for FieldDescriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.get_full_name())
    }
}

/// The name, as Java's `toString` gives it.
impl fmt::Display for EnumValueDescriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.get_name())
    }
}
