//! The files of `google/rpc` whose code is in `protomirror-grpc`.
//!
//! A crate with stubs re-exports that code, so a `Status` in its messages is the one that calls use.

use protomirror::compile::Compiler;
use protomirror::descriptor::FileDescriptor;
use protomirror::descriptor::proto::FileDescriptorProto;

use crate::Result;
use crate::options::Options;

pub(crate) const MODULE: &str = "::protomirror_grpc::rpc";

const FILES: [&str; 3] =
    ["google/rpc/code.proto", "google/rpc/error_details.proto", "google/rpc/status.proto"];

/// Those of the `local` files to re-export. A file is generated after all if it is an input, if it
/// differs from the built-in one, or if an option asks for other code.
pub(crate) fn shared_files<'f>(
    local: &[&'f FileDescriptor],
    inputs: &[FileDescriptor],
    options: &Options,
) -> Result<Vec<&'f FileDescriptor>> {
    let mut services = local.iter().flat_map(|file| file.get_services());
    let mut files = local.to_vec();
    files.retain(|it| {
        FILES.contains(&it.get_name()) && !inputs.contains(it) && !options.customize(it)
    });
    if files.is_empty() || !services.any(|it| options.has_stubs(it.get_full_name())) {
        return Ok(Vec::new());
    }
    // With a source in memory, the compiler looks for no copy in the current folder.
    let built_in =
        Compiler::new().source("none.proto", "").compile(FILES)?.into_file_descriptor_set();
    let schema = |file: &FileDescriptor| FileDescriptorProto {
        source_code_info: None.into(),
        ..file.to_proto().clone()
    };
    files.retain(|file| built_in.file.contains(&schema(file)));
    Ok(files)
}
