//! Records with Confluent's header.

use mock_registry::Registry;

use crate::run::{Ended, Folder, order, unhex};

/// Each after its length: schema 1, a tombstone, and schema 2.
const RECORDS: &str = "00000008 00 00000001 00 0801  ffffffff  0000000b 00 00000002 00 0802 120161";

fn registry() -> Registry {
    let registry = Registry::start();
    registry.add("t", "syntax = 'proto3'; message Ship { int32 id = 1; }", &[]);
    registry.add("t", "syntax = 'proto3'; message Ship { int32 id = 1; string name = 2; }", &[]);
    registry
}

#[test]
fn a_local_schema_needs_no_registry_and_an_edit_keeps_the_header() {
    let record = unhex("00 00000007 0202 0805");
    assert_eq!(order("get id --in-framing confluent", &record).text(), "5\n");
    let edited = order("edit --set id=6 --in-framing confluent", &record).bytes();
    assert_eq!(edited, unhex("00 00000007 0202 0806"));
    order("get id --in-framing confluent", unhex("0805")).refused(1, "Confluent's header");
}

#[test]
fn each_record_has_its_own_schema() {
    let registry = registry();
    let line = format!("convert --in-framing be32 --registry {} --to json", registry.url);
    let json = Folder::new().run(&line, unhex(RECORDS).repeat(50)).text();
    assert_eq!(json, "{\"id\":1}\n{\"id\":2,\"name\":\"a\"}\n".repeat(50));
    assert!(registry.state().log.len() < 10);
    Folder::new().run(&line, unhex("00000006 00 00000009 00")).refused(1, "the id 9");
}

#[test]
fn a_registry_that_refuses_rejects_no_record_and_shows_no_secret() {
    let registry = registry();
    registry.state().authorization = Some("Bearer right".to_owned());
    let url = registry.url.replace("//", "//ann:hunter2@");
    let line = format!("get id --in-framing be32 --registry {url} --rejects bad.bin");
    let ended = Folder::new().run(&line, unhex(RECORDS));
    assert!(!ended.stderr.contains("hunter2"));
    ended.refused(1, "check the credentials");
    let line = format!("{line} -H `authorization: Bearer right`");
    assert_eq!(Folder::new().run(&line, unhex(RECORDS)).ended(0, "0 records rejected"), "1\n2\n");
}

const V1: &str = "syntax = 'proto3'; message Row { sint32 cents = 1; bool gift = 2; }";
const V2: &str = "syntax = 'proto3'; message Row { int64 price = 1; string shelf = 3; }";
/// -5 as a gift in schema 1, a tombstone, 5000000000 on the shelf `a` in schema 2, and a tombstone.
const TOPIC: [&str; 4] = [
    "0000000a 00 00000001 00 0809 1001",
    "ffffffff",
    "0000000f 00 00000002 00 0880e497d012 1a0161",
    "ffffffff",
];

/// Runs the command on [`TOPIC`], from a file and from a pipe, which must give the same.
fn on_topic(line: &str) -> Ended {
    let (registry, topic) = (Registry::start(), unhex(&TOPIC.concat()));
    _ = [V1, V2].map(|it| registry.add("t", it, &[]));
    let folder = Folder::new().with("t.bin", &topic).with("v1.proto", V1);
    let line = format!("{line} --in-framing be32 --registry {}", registry.url);
    let (from_file, from_pipe) =
        (folder.run(&format!("{line} t.bin"), ""), folder.run(&line, topic));
    assert_eq!((from_file.status, &from_file.stdout), (from_pipe.status, &from_pipe.stdout));
    from_file
}

#[test]
fn a_topic_is_read_with_a_schema_that_holds_all_its_versions() {
    let rows = "price,gift,shelf\n-5,true,\n5000000000,false,a\n";
    assert_eq!(on_topic("get price,gift,shelf").text(), rows);
    let misfit = "record 2: the int64 that schema 2 wrote does not fit the sint32 of the given schema (in price)";
    assert_eq!(on_topic("get cents --proto v1.proto -t Row").ended(1, misfit), "-5\n");
    assert_eq!(on_topic("get cents --proto v1.proto").ended(1, misfit), "-5\n");
}

#[test]
fn a_filtered_or_edited_dump_keeps_its_headers_and_tombstones() {
    let kept = on_topic("convert --where `price < 0` --to binpb").bytes();
    assert_eq!(kept, unhex(&[TOPIC[0], TOPIC[1], TOPIC[3]].concat()));
    // Each record has the new value as its own schema spells it.
    let edited = "0000000a 00 00000001 00 0802 1001  ffffffff  0000000b 00 00000002 00 0801 1a0161  ffffffff";
    for flags in ["", "--deterministic"] {
        assert_eq!(on_topic(&format!("edit --set price=1 {flags}")).bytes(), unhex(edited));
    }
    on_topic("edit --set price=5000000001").refused(1, "does not fit the sint32 of schema 1");
}

#[test]
fn a_header_that_names_another_message_is_refused_unless_the_type_is_forced() {
    let folder = Folder::new().with("a.proto", format!("{V1} message Other {{}}"));
    let (line, record) =
        ("get cents --proto a.proto -t Row --in-framing confluent", unhex("00 00000007 0202 0809"));
    folder.run(line, &record).refused(1, "header names Other, not Row");
    assert_eq!(folder.run(&format!("{line} --force-type"), &record).text(), "-5\n");
}

#[test]
fn records_are_produced_for_a_subject() {
    let (registry, folder) = (Registry::start(), Folder::new().with("v1.proto", V1));
    let run = |line: &str, input: &[u8]| {
        folder.run(&format!("{line} --registry {}", registry.url), input)
    };
    let json = br#"{"cents": -5, "gift": true}"#;
    run("convert --subject t --in-framing lines", json).refused(1, "has no subject");
    for schema in ["--proto v1.proto -t Row", ""] {
        let produced = run(&format!("convert --subject t --in-framing lines {schema}"), json);
        assert_eq!(produced.bytes(), unhex(TOPIC[0]));
    }
    registry.add("t", V2, &[]);
    let carried =
        run("convert --subject t --in-framing be32 --confluent", &unhex(TOPIC[0])).bytes();
    assert_eq!(carried, unhex("00000013 00 00000002 00 08fbffffffffffffffff01 1001"));
    assert_eq!(run("describe", b"").text(), "t\n");
    assert!(run("describe t", b"").text().contains("message Row {\n  int64 price = 1;"));
}

#[test]
fn the_producers_indexes_and_a_context_can_be_named() {
    let registry = Registry::start();
    let source = "syntax = 'proto3'; message O { map<string, string> m = 1;
        message Paid { int32 paid = 1; } message Refunded { int32 refunded = 1; } }";
    registry.add(":.eu:t", source, &[]);
    let line = format!("convert --in-framing confluent --registry {} --context .eu", registry.url);
    let run =
        |flags| Folder::new().run(&format!("{line} {flags}"), unhex("00 00000001 040002 0805"));
    run("").refused(1, "--indexes go");
    assert_eq!(
        [run("--indexes go").text(), run("--indexes java").text()],
        ["paid: 5\n", "refunded: 5\n"]
    );
    assert_eq!(registry.state().log[0], "GET /schemas/ids/1?subject=%3A.eu%3A");
}
