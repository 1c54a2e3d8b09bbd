//! The compiler's inputs, outputs and error reports.

use std::fs;
use std::path::{Path, PathBuf};

use protomirror::compile::Compiler;

use crate::{compiler_with, data};

fn report(source: &str) -> String {
    compiler_with(source).compile(["test.proto"]).unwrap_err().to_string()
}

fn names(compiler: &Compiler, inputs: &[&str]) -> Vec<String> {
    let set = compiler.compile(inputs).unwrap().into_file_descriptor_set();
    set.file.iter().map(|file| file.name().to_owned()).collect()
}

/// A fresh folder with these files.
fn tree(name: &str, files: &[(&str, &str)]) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&root);
    for (path, text) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    root
}

#[test]
fn problems_come_together_with_their_lines() {
    let source = "syntax = \"proto3\";\nmessage M {\n\tNope a = 1;\n  int32 b = 1;\n}\n";
    let expected = [
        "test.proto:3:9: M.a: \"Nope\" is not defined.",
        "     Nope a = 1;",
        "     ^",
        "test.proto:4:13: M.b: The number 1 is taken by \"a\".",
        "      int32 b = 1;",
        "                ^",
    ];
    assert_eq!(report(source), expected.join("\n"));
}

#[test]
fn parsing_goes_on_after_a_syntax_error() {
    let source = "message A { optional int32 = 1; }\nmessage B { oneof {} }\nenum C { X = ; }";
    let error = compiler_with(source).compile(["test.proto"]).unwrap_err();
    let lines: Vec<_> = error.problems().iter().map(|problem| problem.line()).collect();
    assert_eq!(lines, [Some(1), Some(2), Some(3)]);
}

#[test]
fn every_broken_file_is_reported_but_not_those_that_import_it() {
    let mut compiler = compiler_with("import 'bad.proto'; message M { optional Bad bad = 1; }");
    compiler.source("bad.proto", "message Bad {").source("worse.proto", "enum E {}");
    let error = compiler.compile(["test.proto", "worse.proto", "absent.proto"]).unwrap_err();
    let files: Vec<_> = error.problems().iter().map(|problem| problem.file()).collect();
    assert_eq!(files, ["bad.proto", "worse.proto", "absent.proto"]);
}

#[test]
fn faults_are_placed_inside_aggregates_and_maps() {
    let source = fs::read_to_string(data("compiler/cases/aggregate_lines.proto")).unwrap();
    assert!(report(&source).starts_with("test.proto:6:13: "), "{}", report(&source));
    assert!(report("message M { map<int32, Nope> m = 1; }").starts_with("test.proto:1:24: "));
}

#[test]
fn a_cycle_is_spelled_out() {
    let cycle = "cycle_a.proto -> cycle_b.proto -> cycle_a.proto";
    assert!(report("import 'cycle_a.proto';").contains(cycle));
}

#[test]
fn a_type_that_is_not_imported_names_its_file() {
    let report = report("import 'private.proto'; message M { optional a.b.Base b = 1; }");
    assert!(report.contains("is defined in \"base.proto\", which is not imported"), "{report}");
}

#[test]
fn the_set_has_imports_first_and_only_on_request() {
    let mut compiler = compiler_with("import 'forward.proto'; import 'google/protobuf/any.proto';");
    let inputs = ["test.proto", "forward.proto", "test.proto"];
    assert_eq!(names(&compiler, &inputs), ["forward.proto", "test.proto"]);
    assert_eq!(
        names(compiler.include_imports(true), &inputs),
        ["base.proto", "forward.proto", "google/protobuf/any.proto", "test.proto"]
    );
}

#[test]
fn source_options_stay_only_on_request() {
    let mut compiler = compiler_with("message M { extensions 1 [verification = DECLARATION]; }");
    for retain in [false, true] {
        let compiled = compiler.retain_options(retain).compile(["test.proto"]).unwrap();
        let file = compiled.into_file_descriptor_set().file.remove(0);
        assert_eq!(file.message_type[0].extension_range[0].options.is_some(), retain);
        assert!(file.source_code_info.is_none());
    }
}

#[test]
fn inputs_are_named_by_their_include_path() {
    let main = "import 'lib/b.proto'; import 'google/protobuf/empty.proto';";
    let root = tree("naming", &[("src/pkg/a.proto", main), ("vendor/b.proto", "")]);
    let mut compiler = Compiler::new();
    compiler.include(root.join("src")).proto_path(format!("lib={}/vendor", root.display()));
    for input in
        [root.join("src/pkg/a.proto"), root.join("vendor/../src/pkg/a.proto"), "pkg/a.proto".into()]
    {
        let compilation = compiler.compile([input]).unwrap();
        assert_eq!(compilation.input_names(), ["pkg/a.proto"]);
        let read = [root.join("src/pkg/a.proto"), root.join("vendor/b.proto")];
        assert_eq!(compilation.files_read(), read);
    }
}

#[test]
fn an_input_must_be_the_file_that_its_name_would_import() {
    let root = tree("hiding", &[("one/a.proto", ""), ("two/a.proto", ""), ("b.proto", "")]);
    let mut compiler = Compiler::new();
    compiler.include(root.join("one")).include(root.join("two"));
    let report = |path| compiler.compile([root.join(path)]).unwrap_err().to_string();
    assert!(report("two/a.proto").contains("hides it"));
    assert!(report("b.proto").contains("not under any include path"));
}

#[test]
fn an_include_path_takes_precedence_over_the_built_in_schemas() {
    let own = "package google.protobuf; message Mine {}";
    let root = tree("override", &[("google/protobuf/any.proto", own)]);
    let compiled =
        compiler_with("import 'google/protobuf/any.proto';").include(root).compile(["test.proto"]);
    let pool = compiled.unwrap().to_pool().unwrap();
    assert!(pool.find_message_type_by_name("google.protobuf.Mine").is_some());
}

#[test]
fn an_outline_has_what_the_compiler_finds() {
    let source = r#"
        // message InComment {}
        import public "google/protobuf/" 'descriptor\x2eproto';
        extend google.protobuf.FieldOptions { optional M rule = 5000 [(rule) = { message: "}" }]; }
        message M {
          optional string message = 1 [default = "message InString {"];
          oneof choice { group G = 2 { enum E { package = 0; } } }
          extensions 10 to 20;
          extend M { repeated int32 enum = 10; }
        }
        service S { rpc Get(M) returns (M) { option deprecated = true; } rpc Put(M) returns (M); }
        package a . b;
    "#;
    let (outline, pool) = (protomirror::compile::Outline::of(source), crate::pool_of(source));
    assert_eq!(outline.imports, ["google/protobuf/descriptor.proto"]);
    assert_eq!(outline.extendees, ["google.protobuf.FieldOptions", "M"]);
    let names = ["rule", "M", "M.G", "M.G.E", "M.enum", "S", "S.Get", "S.Put"];
    assert_eq!(outline.declarations, names.map(|name| format!("a.b.{name}")));
    assert!(outline.declarations.iter().all(|name| pool.find_symbol(name).is_some()));

    let broken = protomirror::compile::Outline::of("message A { int32 = [; } message B {");
    assert_eq!(broken.declarations, ["A", "B"]);
}

/// `scripts/checks/protoc` holds their descriptors against those of googleapis.
#[test]
fn googles_common_types_are_supplied_and_other_well_known_imports_get_a_hint() {
    let compile = |import: &str, own_date: Option<&str>| {
        let mut compiler = Compiler::new();
        own_date.map(|source| compiler.source("google/type/date.proto", source));
        compiler
            .source("a.proto", format!("import '{import}.proto';"))
            .compile(["a.proto"])?
            .to_pool()
    };
    let pool = compile("google/longrunning/operations", None).unwrap();
    for name in ["google.api.http", "google.rpc.Status", "google.longrunning.Operations"] {
        assert!(pool.find_symbol(name).is_some(), "{name}");
    }
    let has_date =
        |own| compile("google/type/date", own).unwrap().find_symbol("google.type.Date").is_some();
    assert!(has_date(None) && !has_date(Some("message Mine {}")));
    let problem = |import| compile(import, None).unwrap_err().to_string();
    assert!(
        problem("buf/validate/validate").contains("`buf export buf.build/bufbuild/protovalidate")
    );
    assert!(problem("google/iam/v1/policy").contains("github.com/googleapis/googleapis"));
    assert!(!problem("mine/validate").contains("Fetch"));
}
