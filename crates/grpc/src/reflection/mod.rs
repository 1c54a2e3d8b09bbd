//! gRPC's server reflection: a [`ReflectionClient`] learns schemas, and [`routes`] or
//! [`Services`](crate::Services::add_reflection) serves them.

mod client;
mod conversation;
mod files;
mod imports;
mod node;
mod server;
mod symbols;

use std::sync::LazyLock;

pub use client::ReflectionClient;
use protomirror::descriptor::{FileDescriptor, ServiceDescriptor};
pub use server::routes;
pub(crate) use server::servers;

use crate::generated::grpc::reflection::v1 as proto;

/// The service in each version, the newer first. The versions differ only in their package.
fn versions() -> [&'static ServiceDescriptor; 2] {
    static V1_ALPHA: LazyLock<FileDescriptor> = LazyLock::new(|| {
        let mut file = proto::reflection_proto::get_descriptor().to_proto().clone();
        let fields = file.message_type.iter_mut().flat_map(|it| &mut it.field);
        let methods = file.service.iter_mut().flat_map(|it| &mut it.method);
        let names = (fields.map(|it| &mut it.type_name))
            .chain(methods.flat_map(|it| [&mut it.input_type, &mut it.output_type]))
            .chain([&mut file.name, &mut file.package]);
        names.flatten().for_each(|name| *name = name.replace("v1", "v1alpha"));
        FileDescriptor::build_from(file, &[]).expect("a valid file stays valid in another package")
    });
    [proto::reflection_proto::get_descriptor(), &V1_ALPHA].map(|file| &file.get_services()[0])
}
