//! Compiles `.proto` files to a descriptor set, with the same flags as protoc:
//!
//! ```text
//! cargo run --features compile --example compile -- -Iprotos --include_imports -oset.binpb FILE...
//! ```

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use protomirror::compile::Compiler;
use protomirror::reflect::MessageExt;

fn run() -> Result<(), Box<dyn Error>> {
    let mut compiler = Compiler::new();
    let (mut inputs, mut output) = (Vec::new(), None);
    for argument in env::args().skip(1) {
        if let Some(paths) = argument.strip_prefix("-I") {
            compiler.proto_path(paths);
        } else if let Some(path) = argument.strip_prefix("-o") {
            output = Some(path.to_owned());
        } else if let Some(list) = argument.strip_prefix('@') {
            inputs.extend(fs::read_to_string(list)?.lines().map(str::to_owned));
        } else {
            match argument.as_str() {
                "--include_imports" => _ = compiler.include_imports(true),
                "--include_source_info" => _ = compiler.include_source_info(true),
                "--retain_options" => _ = compiler.retain_options(true),
                _ => inputs.push(argument),
            }
        }
    }
    let output = output.ok_or("Name the output with -oFILE.")?;
    let set = compiler.compile(inputs)?.into_file_descriptor_set();
    Ok(fs::write(output, set.to_byte_array())?)
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
