//! Services and their methods.

use super::cache::OptionsCache;
use super::features::Features;
use super::handle::{Handle, Link, Links};
use super::lookup::NameIndex;
use super::name::{Name, name_and_index};
use super::proto::{MethodDescriptorProto, ServiceDescriptorProto};
use super::{Descriptor, FileDescriptor};

/// Describes a service.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ServiceDescriptor(pub(super) Handle<ServiceNode>);

pub(super) struct ServiceNode {
    pub(super) name: Name,
    pub(super) index: usize,
    pub(super) file: Link<FileDescriptor>,
    pub(super) methods: Links<MethodDescriptor>,
    pub(super) method_names: NameIndex,
    pub(super) features: Features,
    pub(super) options: OptionsCache<super::proto::ServiceOptions>,
}

impl ServiceDescriptor {
    name_and_index! {
        /// The name as declared.
        get_name,
        /// The name with its package.
        get_full_name,
        /// The position among the file's services.
        get_index,
    }

    /// The file that declares the service.
    #[doc(alias = "getFile")]
    pub fn get_file(&self) -> &FileDescriptor {
        &self.0.file
    }

    /// The methods in order of declaration.
    #[doc(alias = "getMethods")]
    pub fn get_methods(&self) -> &[MethodDescriptor] {
        &self.0.methods
    }

    /// The method with this name.
    #[doc(alias = "findMethodByName")]
    pub fn find_method_by_name(&self, name: &str) -> Option<&MethodDescriptor> {
        self.0.method_names.find(&self.0.methods, name, MethodDescriptor::get_name)
    }

    /// The declaration from which this descriptor was built.
    #[doc(alias = "toProto")]
    pub fn to_proto(&self) -> &ServiceDescriptorProto {
        &self.0.file.to_proto().service[self.0.index]
    }
}

/// Describes a method of a service.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MethodDescriptor(pub(super) Handle<MethodNode>);

pub(super) struct MethodNode {
    pub(super) name: Name,
    pub(super) index: usize,
    pub(super) service: Link<ServiceDescriptor>,
    pub(super) input_type: Link<Descriptor>,
    pub(super) output_type: Link<Descriptor>,
    pub(super) features: Features,
    pub(super) options: OptionsCache<super::proto::MethodOptions>,
}

impl MethodDescriptor {
    name_and_index! {
        /// The name as declared.
        get_name,
        /// The name with that of the service.
        get_full_name,
        /// The position among the service's methods.
        get_index,
    }

    /// The file that declares the method.
    #[doc(alias = "getFile")]
    pub fn get_file(&self) -> &FileDescriptor {
        self.0.service.get_file()
    }

    /// The service that has this method.
    #[doc(alias = "getService")]
    pub fn get_service(&self) -> &ServiceDescriptor {
        &self.0.service
    }

    /// The type of the request.
    #[doc(alias = "getInputType")]
    pub fn get_input_type(&self) -> &Descriptor {
        &self.0.input_type
    }

    /// The type of the response.
    #[doc(alias = "getOutputType")]
    pub fn get_output_type(&self) -> &Descriptor {
        &self.0.output_type
    }

    /// Whether the client sends a stream of requests.
    #[doc(alias = "isClientStreaming")]
    pub fn is_client_streaming(&self) -> bool {
        self.to_proto().client_streaming()
    }

    /// Whether the server sends a stream of responses.
    #[doc(alias = "isServerStreaming")]
    pub fn is_server_streaming(&self) -> bool {
        self.to_proto().server_streaming()
    }

    /// The declaration from which this descriptor was built.
    #[doc(alias = "toProto")]
    pub fn to_proto(&self) -> &MethodDescriptorProto {
        &self.0.service.to_proto().method[self.0.index]
    }
}
