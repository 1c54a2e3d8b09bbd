fn main() {
    let mut codegen = protobuf_codegen::Codegen::new();
    codegen.protoc().protoc_path(env!("PROTOC").as_ref()).includes(env!("INCLUDES").lines());
    codegen.inputs(env!("SCHEMAS").lines()).cargo_out_dir("protos").run_from_script();
}
