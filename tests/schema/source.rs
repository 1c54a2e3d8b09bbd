//! Descriptors printed as source compile to themselves again.

use protomirror::compile::Compiler;
use protomirror::descriptor::{DescriptorPool, FileDescriptor};
use protomirror::prelude::*;
use protomirror::util::print_source;

use crate::cases::{accepted, cases};
use crate::data;

#[track_caller]
fn assert_comes_back(file: &FileDescriptor, pool: &DescriptorPool) {
    let (source, mut compiler) = (print_source(file).unwrap(), Compiler::new());
    pool.get_files()
        .filter(|it| *it != file)
        .for_each(|it| _ = compiler.descriptor(it.to_proto().clone()));
    let compiled =
        compiler.source(file.get_name(), &*source).retain_options(true).compile([file.get_name()]);
    let compiled =
        compiled.unwrap_or_else(|error| panic!("{error}\n{source}")).into_file_descriptor_set();
    let mut expected = file.to_proto().clone();
    expected.source_code_info.clear();
    assert!(
        compiled.file[0].to_byte_array() == expected.to_byte_array(),
        "{source}\n{}\n{expected}",
        compiled.file[0]
    );
}

fn pool_of(compiler: &mut Compiler, name: &str) -> DescriptorPool {
    let compiler = compiler.include_imports(true).include_source_info(true).retain_options(true);
    compiler.compile([name]).unwrap().to_pool().unwrap()
}

#[test]
fn every_case_that_protoc_accepts_comes_back() {
    let (accepted, cases) = (accepted(), cases());
    assert!(accepted.file.len() > 20);
    for name in accepted.file.iter().map(|it| it.name()) {
        let mut compiler = Compiler::new();
        let pool =
            pool_of(compiler.source(name, &*cases[name]).include(data("compiler/imports")), name);
        assert_comes_back(pool.find_file_by_name(name).unwrap(), &pool);
    }
}

#[test]
fn every_case_comes_back_as_protoc_strips_it() {
    let cases = cases();
    for expected in &accepted().file {
        let (name, mut compiler) = (expected.name(), Compiler::new());
        compiler.source(name, &*cases[name]).include(data("compiler/imports"));
        let pool = compiler.include_imports(true).compile([name]).unwrap().to_pool().unwrap();
        let source = print_source(pool.find_file_by_name(name).unwrap()).unwrap();
        let again = compiler.source(name, &*source).include_imports(false).compile([name]);
        let again = again.unwrap_or_else(|error| panic!("{error}\n{source}"));
        let mut expected = expected.clone();
        expected.source_code_info.clear();
        let again = &again.into_file_descriptor_set().file[0];
        assert!(again.to_byte_array() == expected.to_byte_array(), "{source}\n{again}\n{expected}");
    }
}

#[test]
fn stripped_features_are_printed_where_they_are_needed() {
    let values: String = (0..1701).map(|it| format!("V{it} = {it};")).collect();
    let legacy = "features.enforce_naming_style = STYLE_LEGACY";
    let used = format!(
        "edition = '2026'; option features.field_presence = IMPLICIT;
        option features.default_symbol_visibility = EXPORT_ALL;
        message A {{
          option features.enforce_proto_limits = LEGACY_NO_EXPLICIT_LIMITS;
          enum Many {{ {values} }}
          export message Inner {{ int32 unneeded = 1 [{legacy}]; }}
          oneof o {{ option {legacy}; int32 inOneof = 1; }}
          map<int32, int32> aMap = 2 [{legacy}];
        }}
        enum E {{ option {legacy}; kZero = 0; }}
        service S {{ rpc lower(A) returns (A) {{ option {legacy}; }} }}"
    );
    let user = "edition = '2024'; import 'used.proto'; message B { A.Many many = 1; }";
    let compile = |used: &str| {
        let mut compiler = Compiler::new();
        compiler.source("used.proto", used).source("user.proto", user).include_imports(true);
        compiler.compile(["user.proto"]).unwrap_or_else(|error| panic!("{error}"))
    };
    let first = compile(&used);
    let pool = first.to_pool().unwrap();
    let again = compile(&print_source(pool.find_file_by_name("used.proto").unwrap()).unwrap());
    assert!(first.into_file_descriptor_set() == again.into_file_descriptor_set());
    let user = print_source(pool.find_file_by_name("user.proto").unwrap()).unwrap();
    assert!(!user.contains("features"), "{user}");
}

#[test]
fn order_names_and_text_survive() {
    let source = r#"package map.stream; import "google/protobuf/descriptor.proto";
        extend google.protobuf.FieldOptions { optional string note = 5000; repeated double real = 5001; }
        // A comment */ that "tries" \
        message M {
          message map {}
          map<int32, map> a = 1 [(.map.stream.note) = "\"];\n\0\xff\u202e é", (real) = -inf, (real) = nan, (real) = -0.0];
          message Between {}
          extend M { optional group Ext = 100 { optional bytes b = 1 [default = "\0\"\xff"]; } }
          oneof o { int32 n = 2 [json_name = "\""]; group G = 3 {} }
          message Last {}
          optional string s = 4 [default = "caf\xe9\\"];
          extensions 100 to max;
        }
        service S { rpc A(M) returns (M); rpc B(stream M) returns (M) {} }"#;
    let pool = pool_of(Compiler::new().source("a.proto", source), "a.proto");
    assert_comes_back(pool.find_file_by_name("a.proto").unwrap(), &pool);
}

#[test]
fn an_option_that_nothing_declares_is_an_error() {
    let pool = pool_of(
        Compiler::new().source("a.proto", "message M { option deprecated = true; }"),
        "a.proto",
    );
    let mut proto = pool.find_file_by_name("a.proto").unwrap().to_proto().clone();
    proto.message_type[0].options =
        Some(GeneratedMessage::parse_from(b"\xc0\xb8\x02\x01").unwrap()).into();
    let error = print_source(&FileDescriptor::build_from(proto, &[]).unwrap()).unwrap_err();
    assert_eq!(error.field(), Some("M"));
}
