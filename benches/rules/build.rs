//! Generates our messages, and buffa's with their validators.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use buffa::Message as _;
use buffa_codegen::generated::compiler::CodeGeneratorRequest;
use buffa_codegen::generated::descriptor::FileDescriptorSet;
use protoc_gen_protovalidate_buffa::{emit, scan};
use protomirror::prelude::*;

fn main() -> Result<(), Box<dyn Error>> {
    let (out, include) = (PathBuf::from(env::var("OUT_DIR")?), env::var("RULES_INCLUDE")?);
    protomirror_build::Generator::new().include(".").include(&include).compile(["bench.proto"])?;

    let mut compiler = protomirror::compile::Compiler::new();
    let compiled =
        compiler.include(".").include(include).include_imports(true).compile(["bench.proto"])?;
    let set = compiled.into_file_descriptor_set().to_byte_array();
    fs::write(out.join("set"), &set)?;
    buffa_build::Config::new()
        .descriptor_set(out.join("set"))
        .files(&["bench.proto"])
        .out_dir(out.join("buffa"))
        .include_file("mod.rs")
        .compile()?;
    let request = CodeGeneratorRequest {
        file_to_generate: vec!["bench.proto".into()],
        proto_file: FileDescriptorSet::decode_from_slice(&set)?.file,
        ..Default::default()
    };
    let options = emit::Options { packaging: false, ..Default::default() };
    let files = emit::render_with_options(&scan::gather(&request)?, &options)?;
    Ok(fs::write(
        out.join("validators.rs"),
        String::from_iter(files.into_iter().filter_map(|it| it.content)),
    )?)
}
