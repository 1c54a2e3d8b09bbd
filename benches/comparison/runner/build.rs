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
    protomirror_build::Generator::new().include(&folder).views(".").serde(".").compile(schemas)?;
    let mut shared = protomirror_build::Generator::new();
    shared.include(&folder).include("../../../examples/porting").shared(".onnx");
    shared.out_dir(Path::new(&std::env::var("OUT_DIR")?).join("shared"));
    Ok(shared.compile(["onnx.proto", "lending.proto"])?)
}
