//! Generates each peer's code for the schemas, and compiles the C, C++ and Java drivers.

mod readers;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const SCHEMAS: [&str; 6] = [
    "descriptor.proto",
    "onnx.proto",
    "small.proto",
    "example.proto",
    "shapes.proto",
    "proto2.proto",
];

fn main() -> Result {
    println!("cargo::rerun-if-changed=native");
    println!("cargo::rerun-if-changed=java");
    let inputs = folder("BENCH_INPUTS")?;
    let java = folder("JAVA_REFEREE")?;
    let schemas = inputs.join("schemas");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    readers::write_all(&fs::read(inputs.join("schemas.binpb"))?, &out)?;
    generate_rust(&inputs, &java.join("bin/protoc"), &out)?;
    compile_native(&schemas, &folder("PROTOC_REFEREE")?, &out)?;
    compile_java(&schemas, &java, &out)
}

fn folder(variable: &str) -> Result<PathBuf> {
    println!("cargo::rerun-if-env-changed={variable}");
    Ok(env::var_os(variable).ok_or(format!("{variable} is unset: run benches/compare"))?.into())
}

fn generate_rust(inputs: &Path, protoc: &Path, out: &Path) -> Result {
    let schemas = inputs.join("schemas");
    let files = SCHEMAS.map(|name| schemas.join(name));
    protobuf_codegen::Codegen::new()
        .pure()
        .include(&schemas)
        .inputs(&files)
        .cargo_out_dir("rust_protobuf")
        .run()?;

    fs::create_dir_all(out.join("prost"))?;
    prost_build::Config::new()
        .protoc_executable(protoc)
        .out_dir(out.join("prost"))
        .disable_comments(["."])
        .compile_well_known_types()
        .extern_path(".google.protobuf", "::pbjson_types")
        .compile_protos(&files, &[&schemas])?;
    pbjson_build::Builder::new()
        .register_descriptors(&fs::read(inputs.join("schemas.binpb"))?)?
        .extern_path(".google.protobuf", "::pbjson_types")
        .out_dir(out.join("prost"))
        .build(&[".meta", ".onnx", ".small", ".example", ".shapes"])?;

    fs::create_dir_all(out.join("buffa"))?;
    buffa_build::Config::new()
        .descriptor_set(inputs.join("schemas.binpb"))
        .files(&SCHEMAS)
        .out_dir(out.join("buffa"))
        .generate_views(true)
        .generate_json(true)
        .generate_text(true)
        .generate_reflection(true)
        .include_file("mod.rs")
        .compile()
}

/// Builds one shared library that finds the referee's libraries by itself.
fn compile_native(schemas: &Path, referee: &Path, out: &Path) -> Result {
    let lib = referee.join("lib");
    let optimise = format!("-O{}", env::var("OPT_LEVEL")?);
    let compiler = |name| {
        let mut command = Command::new(name);
        command.args([&optimise, "-DNDEBUG", "-fPIC", "-fno-semantic-interposition", "-isystem"]);
        command.arg(referee.join("include")).arg("-isystem").arg(out);
        command
    };
    let abseil = files_in(&lib, "so")?.into_iter().filter(|path| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("libabsl_"))
    });

    run(protoc(referee, schemas).arg("--cpp_out").arg(out))?;
    run(compiler("gcc").args(["-c", "native/upb.c", "-o"]).arg(out.join("upb.o")))?;
    run(compiler("g++")
        .args(["-std=c++17", "-shared", "-DPROTOBUF_USE_DLLS", "native/cpp.cc"])
        .args(files_in(out, "cc")?)
        .arg(out.join("upb.o"))
        .args(["-Wl,--as-needed,-Bsymbolic,--disable-new-dtags", "-lupb", "-lutf8_range"])
        .args(["-lprotobuf", "-lutf8_validity"])
        .args(abseil)
        .arg(format!("-L{}", lib.display()))
        .arg(format!("-Wl,-rpath,{}", lib.display()))
        .arg("-o")
        .arg(out.join("libnative_peers.so")))?;
    println!("cargo::rustc-link-search={}", out.display());
    println!("cargo::rustc-link-lib=native_peers");
    Ok(())
}

fn compile_java(schemas: &Path, referee: &Path, out: &Path) -> Result {
    let classes = out.join("java");
    fs::create_dir_all(&classes)?;
    run(protoc(referee, schemas).arg("--java_out").arg(&classes))?;
    fs::copy(out.join("Readers.java"), classes.join("Readers.java"))?;
    let mut options = Command::new(referee.join("bin/protoc"));
    options
        .args(["-I../../../examples/porting", "lending.proto", "-I"])
        .arg(referee.join("include"));
    run(options.arg("--java_out").arg(&classes))?;
    let class_path =
        env::join_paths([files_in(&referee.join("lib"), "jar")?, vec![classes.clone()]].concat())?;
    let class_path = class_path.display().to_string();
    run(Command::new("javac").args(["-cp", &class_path, "java/Peer.java", "-d"]).arg(&classes))?;
    println!("cargo::rustc-env=JAVA_PEER_CLASS_PATH={class_path}");
    Ok(())
}

fn protoc(referee: &Path, schemas: &Path) -> Command {
    let mut command = Command::new(referee.join("bin/protoc"));
    command.arg("-I").arg(schemas).args(SCHEMAS);
    command
}

fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    Ok(paths.filter(|path| path.extension().is_some_and(|e| e == extension)).collect())
}

fn run(command: &mut Command) -> Result {
    let failure = format!("{} failed", command.get_program().display());
    if command.status()?.success() { Ok(()) } else { Err(failure.into()) }
}
