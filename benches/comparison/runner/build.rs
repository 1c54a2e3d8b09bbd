//! Generates our code for the schemas.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=BENCH_INPUTS");
    let folder = Path::new(&std::env::var("BENCH_INPUTS")?).join("schemas");
    let schemas = [
        "descriptor.proto",
        "onnx.proto",
        "small.proto",
        "example.proto",
        "shapes.proto",
        "proto2.proto",
    ];
    Ok(protomirror_build::compile(schemas.map(|name| folder.join(name)), [&folder])?)
}
