//! A plugin for protoc and buf, which lists the methods of each file's services in Markdown.
//!
//! ```sh
//! cargo build --example plugin
//! protoc --plugin protoc-gen-methods=target/debug/examples/plugin --methods_out DIR FILE...
//! ```

use std::io::{self, Write};

use protomirror::descriptor::proto::{Edition, FileDescriptorSet};
use protomirror::descriptor::{DescriptorPool, FileDescriptor};
use protomirror::prelude::*;
use protomirror::well_known::compiler::code_generator_response::Feature;
use protomirror::well_known::compiler::{CodeGeneratorRequest, CodeGeneratorResponse};

fn main() -> protomirror::Result<()> {
    let request = CodeGeneratorRequest::parse_from_input(io::stdin().lock())?;
    let set = FileDescriptorSet { file: request.proto_file, ..Default::default() };
    let pool = DescriptorPool::from_file_descriptor_set(set)?;

    let mut response = CodeGeneratorResponse::new_builder();
    // Without these, protoc refuses a file with proto3's `optional` or with an edition.
    let features =
        Feature::FEATURE_PROTO3_OPTIONAL as u64 | Feature::FEATURE_SUPPORTS_EDITIONS as u64;
    response.set_supported_features(features);
    response.set_minimum_edition(Edition::EDITION_PROTO2 as i32);
    response.set_maximum_edition(Edition::EDITION_2024 as i32);
    for file in request.file_to_generate.iter().filter_map(|name| pool.find_file_by_name(name)) {
        response
            .add_file_builder()
            .set_name(format!("{}.md", file.get_name()))
            .set_content(methods(file));
    }

    let mut stdout = io::stdout().lock();
    response.build()?.write_to(&mut stdout)?;
    Ok(stdout.flush()?)
}

fn methods(file: &FileDescriptor) -> String {
    let methods = file.get_services().iter().flat_map(|service| service.get_methods());
    methods
        .map(|it| {
            format!("- `{}` takes `{}`\n", it.get_full_name(), it.get_input_type().get_full_name())
        })
        .collect()
}
