//! The generator as a plugin for protoc and buf.
//!
//! Its options have the names of the generator's methods, and each may be repeated.
#![forbid(unsafe_code)]

use std::error::Error;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use protomirror::compile::strip_source_options;
use protomirror::descriptor::DescriptorPool;
use protomirror::descriptor::proto::{Edition, FileDescriptorSet};
use protomirror::prelude::*;
use protomirror::well_known::compiler::code_generator_response::{Feature, File};
use protomirror::well_known::compiler::{CodeGeneratorRequest, CodeGeneratorResponse};
use protomirror_build::{Generator, SourceFile};

fn main() -> ExitCode {
    if std::env::args_os().len() > 1 || io::stdin().is_terminal() {
        eprintln!("This is a plugin. Run it through protoc: protoc --protomirror_out=DIR FILE...");
        return ExitCode::from(2);
    }
    let served = CodeGeneratorRequest::parse_from_input(io::stdin().lock()).and_then(|request| {
        let mut stdout = io::stdout().lock();
        respond(request).write_to(&mut stdout)?;
        Ok(stdout.flush()?)
    });
    served
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Generates the files that protoc asked for. A fault in the schema or the options goes in the
/// response, for the caller to report.
fn respond(request: CodeGeneratorRequest) -> CodeGeneratorResponse {
    let features =
        Feature::FEATURE_PROTO3_OPTIONAL as u64 | Feature::FEATURE_SUPPORTS_EDITIONS as u64;
    let mut response = CodeGeneratorResponse {
        supported_features: Some(features),
        minimum_edition: Some(Edition::EDITION_PROTO2 as i32),
        maximum_edition: Some(Edition::EDITION_2026 as i32),
        ..Default::default()
    };
    let to_file = |SourceFile { name, contents, .. }| File {
        name: Some(name),
        content: Some(contents),
        ..Default::default()
    };
    match generate(request) {
        Ok(sources) => response.file = sources.into_iter().map(to_file).collect(),
        Err(error) => response.error = Some(error.to_string()),
    }
    response
}

const OPTIONS: &str = "extern_package=PACKAGE=RUST_PATH, shared=PATH, bytes=PATH, serde=PATH, \
    serde_parser=PATH=FUNCTION, serde_printer=PATH=FUNCTION, \
    views=PATH, grpc=PATH, grpc_views=PATH, or type_attribute, message_attribute, \
    enum_attribute or field_attribute with =PATH=ATTRIBUTE";

/// Splits the plugin's parameter into options at its commas, except inside the brackets of an
/// attribute.
fn options(parameter: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    };
    parameter.split(is_separator).filter(|option| !option.is_empty())
}

fn apply<'g>(option: &str, generator: &'g mut Generator) -> Option<&'g mut Generator> {
    Some(match option.splitn(3, '=').collect::<Vec<_>>()[..] {
        ["extern_package", package, rust_path] => generator.extern_package(package, rust_path),
        ["shared", path] => generator.shared(path),
        ["bytes", path] => generator.bytes(path),
        ["serde", path] => generator.serde(path),
        ["serde_parser", path, function] => generator.serde_parser(path, function),
        ["serde_printer", path, function] => generator.serde_printer(path, function),
        ["views", path] => generator.views(path),
        ["grpc_views", path] => generator.grpc_views(path),
        ["grpc"] => generator.grpc("."),
        ["grpc", path] => generator.grpc(path),
        ["type_attribute", path, attribute] => generator.type_attribute(path, attribute),
        ["message_attribute", path, attribute] => generator.message_attribute(path, attribute),
        ["enum_attribute", path, attribute] => generator.enum_attribute(path, attribute),
        ["field_attribute", path, attribute] => generator.field_attribute(path, attribute),
        _ => return None,
    })
}

fn generate(request: CodeGeneratorRequest) -> Result<Vec<SourceFile>, Box<dyn Error>> {
    let mut generator = Generator::new();
    for option in options(request.parameter()) {
        apply(option, &mut generator)
            .ok_or_else(|| format!("expected {OPTIONS}, found {option:?}"))?;
    }
    let pool_of = |file| {
        DescriptorPool::from_file_descriptor_set(FileDescriptorSet { file, ..Default::default() })
    };
    // protoc strips only the files that it was given by name.
    let sent = pool_of(request.proto_file)?;
    let pool = pool_of(sent.get_files().map(strip_source_options).collect::<Result<_, _>>()?)?;
    let files = request.file_to_generate.iter().map(|name| {
        pool.find_file_by_name(name).cloned().ok_or_else(|| format!("the request lacks {name:?}"))
    });
    Ok(generator.generate(&files.collect::<Result<Vec<_>, _>>()?)?)
}
