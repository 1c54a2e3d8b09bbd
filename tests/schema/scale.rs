//! Schemas so deep or wide that recursion would overflow, or quadratic work would not finish.

use protomirror::compile::Compiler;
use protomirror::descriptor::proto::{DescriptorProto, FileDescriptorProto};
use protomirror::descriptor::{DescriptorPool, FileDescriptor};

use crate::{compiler_with, pool_of};

const MANY: usize = 20_000;

fn repeat(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn a_long_chain_of_imports_builds_and_drops() {
    let mut compiler = Compiler::new();
    compiler.include_imports(true).source("0.proto", "message M0 {}");
    for (this, before) in (1..=MANY).zip(0..) {
        let source = format!(
            "import public '{before}.proto'; message M{this} {{ optional M{before} m = 1; }}"
        );
        compiler.source(format!("{this}.proto"), source);
    }
    let mut set = compiler.compile([format!("{MANY}.proto")]).unwrap().into_file_descriptor_set();
    set.file.reverse();
    let pool = DescriptorPool::from_file_descriptor_set(set).unwrap();
    let last = pool.get_files().last().unwrap().clone();
    drop(pool);
    let mut second = DescriptorPool::new();
    second.add_file(&last).unwrap();
    assert_eq!(second.get_files().len(), MANY + 1);
    // `last` now goes after `second`, and takes the whole chain with it.
}

#[test]
fn wide_schemas_build() {
    let fields = repeat(MANY, |n| format!("optional E f{n} = {} [default = V{n}];", 90_000 - n));
    let ranges = repeat(MANY, |n| format!("reserved {}; extensions {};", 100_000 + n, 200_000 + n));
    let values = repeat(MANY, |n| format!("V{n} = {};", n * 1000));
    let messages =
        repeat(MANY, |n| format!("message N{n} {{ optional N{} n = 1; }}", (n + 1) % MANY));
    let pool =
        pool_of(&format!("message M {{ {fields} {ranges} }} enum E {{ {values} }} {messages}"));
    let message = pool.find_message_type_by_name("M").unwrap();
    assert_eq!(message.find_field_by_name("f19999"), message.find_field_by_number(70_001));
    assert_eq!(pool.all_message_types().count(), MANY + 1);
}

#[test]
fn deep_source_is_refused() {
    let nested = |open: &str| open.repeat(MANY) + &"}".repeat(MANY);
    for source in [
        nested("message M {"),
        format!("message M {{ {} }}", nested("optional group G = 1 {")),
        format!("import 'options.proto'; option (o.rule) = {{ {} }};", nested("rule {")),
        format!("import 'options.proto'; option (o.rule){}.n = 1;", ".rule".repeat(MANY)),
        format!("message M {{ optional {}a a = 1; }}", "a.".repeat(10 * MANY)),
        format!("enum {} {{ A = 0; }}", "E".repeat(10 * MANY)),
        format!("package {}a;", "a.".repeat(MANY)),
    ] {
        let error = compiler_with(&source).compile(["test.proto"]).unwrap_err();
        assert_eq!(error.problems().len(), 1);
        assert!(error.problems()[0].source_line().unwrap().len() <= 200);
    }
}

#[test]
fn a_deep_proto_is_refused() {
    let mut message = DescriptorProto::default();
    for _ in 0..100_000 {
        let name = Some("M".into());
        message = DescriptorProto { name, nested_type: vec![message], ..Default::default() };
    }
    let name = Some("deep.proto".into());
    let file = FileDescriptorProto { name, message_type: vec![message], ..Default::default() };
    assert!(FileDescriptor::build_from(file, &[]).unwrap_err().to_string().contains("31 deep"));
}
