//! The generator's own behaviour. `testing/awkward` compiles and runs what it emits.

use std::fs;
use std::path::Path;

use protomirror::compile::Compiler;
use protomirror::descriptor::FileDescriptor;
use protomirror::prelude::*;
use protomirror_build::{FrontEnd, Generator};

const ITEM: &str = "syntax = \"proto3\"; package shop;\n// An item.\nmessage Item {\n  // The price.\n  int32 cents = 1 [deprecated = true];\n}\n";
const ORDER: &str = "syntax = \"proto3\"; package shop; import \"item.proto\"; import \"google/protobuf/any.proto\";\nmessage Order { repeated Item items = 1; google.protobuf.Any note = 2; }\n";

fn schemas() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("item.proto"), ITEM).unwrap();
    fs::write(folder.path().join("order.proto"), ORDER).unwrap();
    folder
}

fn written(folder: &Path) -> Vec<(String, String)> {
    let read = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
    };
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap())).collect();
    files.sort();
    files
}

fn generate(schemas: &Path, front_end: FrontEnd, inputs: &[&str]) -> Vec<(String, String)> {
    let out = tempfile::tempdir().unwrap();
    let inputs = inputs.iter().map(|input| schemas.join(input));
    Generator::new()
        .include(schemas)
        .front_end(front_end)
        .out_dir(out.path())
        .compile(inputs)
        .unwrap();
    written(out.path())
}

#[test]
fn imports_are_generated_too_and_the_order_of_inputs_changes_nothing() {
    let folder = schemas();
    let files = generate(folder.path(), FrontEnd::Builtin, &["order.proto"]);
    let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!(names, ["item_proto.rs", "mod.rs", "order_proto.rs"]);
    assert_eq!(files, generate(folder.path(), FrontEnd::Builtin, &["item.proto", "order.proto"]));
    assert_eq!(files, generate(folder.path(), FrontEnd::Builtin, &["order.proto", "item.proto"]));
}

#[test]
fn an_accessor_has_the_declaration_and_the_comment_and_is_marked_if_deprecated() {
    let (_, item) = &generate(schemas().path(), FrontEnd::Builtin, &["item.proto"])[0];
    let before_setter: Vec<_> =
        item.lines().map(str::trim).take_while(|it| !it.contains("fn set_cents")).collect();
    let expected = [
        "/// `int32 cents = 1;`",
        "///",
        "/// ```text",
        "/// The price.",
        "/// ```",
        "#[deprecated = \"the schema deprecates this field\"]",
        "#[doc(alias = \"setCents\")]",
        "#[inline]",
    ];
    assert!(before_setter.ends_with(&expected));
}

#[test]
fn protobuf_parse_gives_the_same_items() {
    let items = |front_end| {
        let files = generate(schemas().path(), front_end, &["order.proto"]);
        let lines = files.iter().flat_map(|(_, source)| source.lines());
        lines
            .filter(|line| line.trim_start().starts_with("pub "))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    assert_eq!(items(FrontEnd::ProtobufParse), items(FrontEnd::Builtin));
}

#[test]
fn a_descriptor_set_gives_the_same_code() {
    let (folder, out) = (schemas(), tempfile::tempdir().unwrap());
    let mut compiler = Compiler::new();
    compiler.include(folder.path()).include_imports(true).include_source_info(true);
    let set = compiler.compile(["order.proto"]).unwrap().into_file_descriptor_set();
    let path = folder.path().join("set.binpb");
    fs::write(&path, set.to_byte_array()).unwrap();
    Generator::new().out_dir(out.path()).compile_descriptor_set(path).unwrap();
    assert_eq!(written(out.path()), generate(folder.path(), FrontEnd::Builtin, &["order.proto"]));
}

#[test]
fn a_refused_schema_is_an_error_with_its_place_and_writes_nothing() {
    let (folder, out) = (schemas(), tempfile::tempdir().unwrap());
    fs::write(
        folder.path().join("item.proto"),
        "syntax = \"proto3\";\nmessage Item { Coin a = 1; }",
    )
    .unwrap();
    let error = Generator::new()
        .include(folder.path())
        .out_dir(out.path())
        .compile(["item.proto"])
        .unwrap_err();
    assert_eq!(error.problems().len(), 1);
    assert!(format!("{error:?}").contains("item.proto:2:16"), "{error:?}");
    assert_eq!(written(out.path()), []);
}

#[test]
fn a_type_that_the_built_in_copy_of_a_file_lacks_is_an_error() {
    let mut compiler = Compiler::new();
    compiler.source(
        "google/protobuf/any.proto",
        "syntax = \"proto3\"; package google.protobuf; message Newer {}",
    );
    compiler.source("a.proto", "syntax = \"proto3\"; import \"google/protobuf/any.proto\"; message A { google.protobuf.Newer n = 1; }");
    let pool = compiler.compile(["a.proto"]).unwrap().to_pool().unwrap();
    let error =
        Generator::new().generate(&pool.get_files().cloned().collect::<Vec<_>>()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "A.n uses google.protobuf.Newer, which the built-in google/protobuf/any.proto lacks"
    );
}

#[test]
fn a_file_with_unknown_dependencies_is_an_error() {
    for (proto, problem) in [
        ("dependency: 'gone.proto'", r#"a.proto: The imported file "gone.proto" is missing."#),
        (
            "message_type { name: 'A' field { name: 'b' number: 1 type_name: '.p.B' } }",
            r#""a.proto" was built without p.B"#,
        ),
    ] {
        let proto = protomirror::text::parse(format!("name: 'a.proto' {proto}")).unwrap();
        let file = FileDescriptor::build_from_allowing_unknown_dependencies(proto, &[]).unwrap();
        let error = Generator::new().generate(&[file]).unwrap_err();
        assert_eq!(error.to_string(), problem);
    }
}

#[test]
fn a_file_that_the_generator_did_not_write_is_not_replaced() {
    let (folder, out) = (schemas(), tempfile::tempdir().unwrap());
    let mut generator = Generator::new();
    generator.include(folder.path()).out_dir(out.path());
    fs::write(out.path().join("mod.rs"), "pub mod mine;").unwrap();
    let error = generator.compile(["order.proto"]).unwrap_err();
    assert!(error.to_string().contains("mod.rs: protomirror did not write this file"), "{error}");
    assert_eq!(written(out.path()), [("mod.rs".to_owned(), "pub mod mine;".to_owned())]);

    fs::remove_file(out.path().join("mod.rs")).unwrap();
    generator.compile(["item.proto"]).unwrap();
    generator.compile(["order.proto"]).unwrap();
    assert_eq!(written(out.path()).len(), 3);
}

#[test]
fn an_extern_package_spares_the_inputs_and_must_match_something() {
    let generate = |package, path, input| {
        let (folder, out) = (schemas(), tempfile::tempdir().unwrap());
        let mut generator = Generator::new();
        generator.include(folder.path()).out_dir(out.path()).extern_package(package, path);
        let names = |()| written(out.path()).into_iter().map(|it| it.0).collect::<Vec<_>>();
        generator.compile([input]).map(names).map_err(|error| error.to_string())
    };
    for (package, path) in [("shop", "::common::shop"), ("shop.Item", "::common::shop::Item")] {
        assert_eq!(generate(package, path, "order.proto").unwrap(), ["mod.rs", "order_proto.rs"]);
        assert!(generate(package, path, "item.proto").unwrap_err().contains("only inputs"));
    }
    assert!(generate("shpo", "::a", "order.proto").unwrap_err().contains("matches no package"));
    assert!(generate("shop", "a; b", "order.proto").unwrap_err().contains("for a Rust path"));
}

fn code_with(
    configure: impl FnOnce(&mut Generator) -> &mut Generator,
) -> protomirror_build::Result<String> {
    let compiled = Compiler::new()
        .source("item.proto", ITEM)
        .source("order.proto", ORDER)
        .compile(["order.proto"]);
    let pool = compiled.unwrap().to_pool().unwrap();
    let order = pool.find_file_by_name("order.proto").unwrap();
    let sources = configure(&mut Generator::new()).generate(std::slice::from_ref(order))?;
    Ok(sources.into_iter().map(|it| it.contents).collect())
}

/// rustc reports a failed import once, and nothing that is reached through it.
#[test]
fn an_extern_package_is_named_only_in_one_import() {
    let compiled = Compiler::new()
        .source("item.proto", ITEM)
        .source("order.proto", ORDER)
        .compile(["order.proto"]);
    let pool = compiled.unwrap().to_pool().unwrap();
    let order = std::slice::from_ref(pool.find_file_by_name("order.proto").unwrap());
    let sources = Generator::new().extern_package("shop", "::other::shop").generate(order).unwrap();
    let uses: Vec<_> = sources
        .iter()
        .flat_map(|it| it.contents.lines())
        .filter(|it| it.contains("::other"))
        .collect();
    assert!(
        uses.len() == 1 && uses[0].contains("must_be_generated_by_protomirror as "),
        "{uses:?}"
    );
}

#[test]
fn a_path_chooses_a_field_a_message_a_package_or_all() {
    for (path, count) in [
        (".", 2),
        (".shop", 2),
        ("shop.Order", 2),
        ("Order.items", 1),
        (".shop.Order.note", 1),
        (".shop.Item", 0),
    ] {
        let code = code_with(|it| it.shared(path)).unwrap();
        assert_eq!(code.matches(": ::protomirror::Shared<").count(), count, "{path}");
    }
    for path in [".sho", ".Order", "rder", ".shop.Order.item", ".google.protobuf.Any", ""] {
        let error = code_with(|it| it.shared(path)).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("the path {path:?} matches nothing that is generated")
        );
    }
}

#[test]
fn an_attribute_goes_on_its_item_and_must_be_one() {
    let code = code_with(|it| {
        it.message_attribute("Item", "#[must_use]").field_attribute("cents", "#[doc(hidden)]")
    })
    .unwrap();
    assert!(
        code.contains("#[must_use]\npub struct Item")
            && !code.contains("#[must_use]\npub struct Order")
    );
    assert!(code.contains("#[doc(hidden)]\n    pub cents"));
    let error = code_with(|it| it.type_attribute(".", "#[a] fn b() {}")).unwrap_err();
    assert!(error.to_string().contains("is not an attribute"), "{error}");
}

#[test]
fn a_file_that_only_java_would_build_is_refused() {
    let mut proto = protomirror::descriptor::proto::FileDescriptorProto::new_builder();
    let file = FileDescriptor::build_from(
        proto.set_name("a.proto").set_package("a\nb").build().unwrap(),
        &[],
    );
    let error = Generator::new().generate(&[file.unwrap()]).unwrap_err();
    assert!(error.to_string().contains("is not a valid package name"), "{error}");
}

#[test]
fn a_second_call_does_not_hide_the_types_of_the_first() {
    let (schemas, out) = (schemas(), tempfile::tempdir().unwrap());
    fs::write(schemas.path().join("note.proto"), "syntax = 'proto3'; message Note {}").unwrap();
    let mut generator = Generator::new();
    generator.include(schemas.path()).out_dir(out.path()).compile(["order.proto"]).unwrap();
    let first = written(out.path());
    let error = generator.compile(["note.proto"]).unwrap_err().to_string();
    assert!(error.contains("an earlier one included item_proto.rs"), "{error}");
    assert_eq!(written(out.path()), first);
    generator.compile(["order.proto", "note.proto"]).unwrap();
    assert_eq!(written(out.path()).len(), first.len() + 1);
}

#[test]
fn serde_options_need_a_function_and_a_message_with_serde() {
    let (schemas, out) = (schemas(), tempfile::tempdir().unwrap());
    for (path, function, problem) in [
        (".shop.Order", "|it| it", "matches no message"),
        (".shop.Item", "} x {", "is not a function"),
    ] {
        let mut generator = Generator::new();
        generator.include(schemas.path()).out_dir(out.path()).serde(".shop.Item");
        let error = generator.serde_parser(path, function).compile(["order.proto"]).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
}

#[test]
fn google_rpc_is_the_grpc_crates_unless_it_must_be_other_code() {
    const SERVICE: &str = "syntax = 'proto3'; import 'google/rpc/status.proto';
        service S { rpc M(google.rpc.Status) returns (google.rpc.Status); }";
    const OTHER: &str = "syntax = 'proto3'; package google.rpc; message Status { int32 code = 1; }";
    let is_shared = |own_copy: Option<&str>, configure: fn(&mut Generator) -> &mut Generator| {
        let mut compiler = Compiler::new();
        own_copy.map(|source| compiler.source("google/rpc/status.proto", source));
        let pool =
            compiler.source("s.proto", SERVICE).compile(["s.proto"]).unwrap().to_pool().unwrap();
        let input = std::slice::from_ref(pool.find_file_by_name("s.proto").unwrap());
        let sources = configure(&mut Generator::new()).generate(input).unwrap();
        !sources.iter().any(|it| it.contents.contains("pub struct Status"))
    };
    assert!(is_shared(None, |it| it.grpc(".")));
    assert!(is_shared(None, |it| it.grpc(".").serde(".").views(".").bytes(".")));
    assert!(!is_shared(None, |it| it));
    assert!(!is_shared(Some(OTHER), |it| it.grpc(".")));
    assert!(!is_shared(None, |it| it.grpc(".").serde(".google.rpc")));
    assert!(!is_shared(None, |it| it.grpc(".").type_attribute(".", "#[derive(PartialOrd)]")));
}
