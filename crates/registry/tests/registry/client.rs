//! The client, against a mock.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use mock_registry::Registry;
use protomirror::ErrorKind;
use protomirror::compile::Compiler;
use protomirror::prelude::*;
use protomirror_registry::{Client, Header, SchemaId};

use crate::{NESTED, compile};

fn record(id: u32, indexes: &[u32], message: &[u8]) -> Vec<u8> {
    [&Header { schema_id: SchemaId::Number(id), indexes: indexes.to_vec() }.to_bytes(), message]
        .concat()
}

fn start() -> (Registry, Client) {
    let registry = Registry::start();
    let client = Client::new(&registry.url).unwrap();
    (registry, client)
}

#[test]
fn an_id_is_resolved_once_with_its_references_in_either_form() {
    let (registry, client) = start();
    let part =
        compile("syntax = 'proto3'; message Part { int32 n = 1; }").to_proto().to_byte_array();
    registry.add("a/part.proto", &BASE64_STANDARD.encode(part), &[]);
    registry.add(
        "pass.proto",
        "syntax = 'proto3'; import public 'a/part.proto';",
        &["a/part.proto"],
    );
    let source = r#"syntax = "proto3"; import "pass.proto"; import "google/type/money.proto"; import "confluent/meta.proto";
        message Order { Part part = 1; google.type.Money price = 2 [(confluent.field_meta) = { tags: ["PII"] }]; }"#;
    let id = registry.add("orders-value", source, &["pass.proto"]);
    for _ in 0..2 {
        let order = client.decode(record(id, &[0], b"\x0a\x02\x08\x01\x12\x02\x10\x05")).unwrap();
        assert_eq!(order.to_string(), "part {\n  n: 1\n}\nprice {\n  units: 5\n}\n");
    }
    let asked = [
        "GET /schemas/ids/3",
        "GET /subjects/pass.proto/versions/1?deleted=true",
        "GET /subjects/a%2Fpart.proto/versions/1?deleted=true",
    ];
    assert_eq!(registry.state().log, asked);
    assert_eq!(
        client.decode(record(2, &[0], b"")).unwrap().get_descriptor_for_type().get_name(),
        "Part"
    );
    let by_guid = client.schema(SchemaId::Guid(3_u128.to_be_bytes())).unwrap();
    assert!(by_guid.pool().find_symbol("Order").is_some());
}

#[test]
fn indexes_that_two_clients_mean_differently_are_never_guessed() {
    let (registry, client) = start();
    let name = |client: &Client, id| {
        let message = client.decode(record(id, &[1, 1], b""))?;
        Ok::<_, protomirror::Error>(message.get_descriptor_for_type().get_name().to_owned())
    };
    let id = registry.add("a", NESTED, &[]);
    assert!(
        name(&client, id).unwrap_err().message().contains("Outer.A if the entries of maps count")
    );
    for (counts, expected) in [(true, "A"), (false, "B")] {
        let told = Client::builder(&registry.url).counting_map_entries(counts).build().unwrap();
        assert_eq!(name(&told, id).unwrap(), expected);
    }
    // Java counts an entry type that is spelled out.
    let entry = "repeated LabelsEntry labels = 1;
        message LabelsEntry { option map_entry = true; string key = 1; string value = 2; }";
    let spelled = NESTED.replace("map<string, string> labels = 1;", entry);
    assert_eq!(name(&client, registry.add("b", &spelled, &[])).unwrap(), "A");
}

#[test]
fn an_option_never_stops_a_record_but_one_that_is_unresolved_stops_redaction() {
    let (registry, client) = start();
    for (head, field, is_judged) in [
        (
            "",
            r#"[(confluent.field_meta) = {params: [{key: "connect.type", value: "int16"}]}]"#,
            true,
        ),
        (
            "package io.confluent.a; import 'confluent/meta.proto';",
            "[(confluent.field_meta).doc = 'x']",
            true,
        ),
        (
            "package io.confluent.a; import 'confluent/type/decimal.proto';",
            "; confluent.type.Decimal d = 2",
            true,
        ),
        ("option (a.b) = 1; option java_package = 5;", "[deprecated = true]", true),
        ("import public 'rules.proto';", "[(rules.least) = 0, json_name = 'n']", false),
        ("", "[(confluent.field_meta) = {newer: 1}]", false),
    ] {
        let source = format!("syntax = 'proto3'; {head} message V {{ int32 n = 1 {field}; }}");
        let message = client.decode(record(registry.add("a", &source, &[]), &[0], b"\x08\x05"));
        let mut builder = message.unwrap_or_else(|it| panic!("{source}: {it}")).into_builder();
        assert_eq!(builder.as_message_ref().to_string(), "n: 5\n");
        assert_eq!(
            protomirror::util::Redactor::new().redact(&mut builder).is_ok(),
            is_judged,
            "{source}"
        );
    }
}

#[test]
fn subjects_and_their_versions_are_listed() {
    let (registry, client) = start();
    let ids = [("b", "B"), ("a", "A"), ("b", "C")].map(|(subject, name)| {
        SchemaId::Number(registry.add(subject, &format!("message {name} {{}}"), &[]))
    });
    assert_eq!(client.subjects().unwrap(), ["a", "b"]);
    assert_eq!(client.versions_with(ids[0]).unwrap(), [ids[0], ids[2]]);
    let latest = client.latest("b").unwrap();
    let header = latest.header(&latest.file().get_message_types()[0]).unwrap();
    assert_eq!(header, Header { schema_id: ids[2], indexes: vec![0] });
    assert!(client.latest("c").unwrap_err().message().ends_with("has no subject \"c\""));
}

#[test]
fn a_context_holds_for_ids_subjects_and_references() {
    let registry = Registry::start();
    registry.add(":.eu:d.proto", "message D {}", &[]);
    registry.add(":.eu:a", "import 'd.proto'; message A { optional D d = 1; }", &["d.proto"]);
    let client = Client::builder(&registry.url).context(".eu").build().unwrap();
    let schema = client.latest("a").unwrap();
    let asked = [
        "GET /subjects/%3A.eu%3Aa/versions/latest",
        "GET /schemas/ids/2?subject=%3A.eu%3A",
        "GET /subjects/%3A.eu%3Ad.proto/versions/1?deleted=true",
    ];
    assert_eq!(registry.state().log, asked);
    client.register(":.us:a", &schema.file().get_message_types()[0]).unwrap();
    assert!(registry.state().log.contains(&"POST /subjects/%3A.us%3Ad.proto/versions".to_owned()));
    // The id is the one that registering gave.
    assert_eq!(registry.state().log.last().unwrap(), "POST /subjects/%3A.us%3Aa/versions");
}

#[test]
fn the_next_url_is_tried_and_a_missing_id_is_asked_for_once() {
    let [down, up] = [(); 2].map(|()| Registry::start());
    down.state().faults.push_back((0, String::new()));
    let id = SchemaId::Number(up.add("a", NESTED, &[]));
    let urls = format!("{}, {}", down.url.replace("//", "//me:a,b@"), up.url);
    let client = Client::builder(&urls).retries(0).build().unwrap();
    client.schema(id).unwrap();
    assert!((0..100).all(|_| client.schema(SchemaId::Number(9)).is_err()));
    assert_eq!([down, up].map(|it| it.state().log.len()), [1, 2]);
}

#[test]
fn a_type_is_registered_with_its_imports_and_read_back() {
    let (registry, client) = start();
    let mut compiler = Compiler::new();
    compiler.source("a.proto", NESTED.replacen(';', "; import 'b/c.proto'; import 'd.proto';", 1));
    compiler
        .source("b/c.proto", "import 'd.proto'; import 'google/protobuf/any.proto';")
        .source("d.proto", "message D {}");
    let pool = compiler.compile(["a.proto"]).unwrap().to_pool().unwrap();
    let message_type = pool.find_message_type_by_name("Outer.A").unwrap();
    let error = client.look_up("a b?-value", message_type).unwrap_err();
    assert!(error.message().contains("does not have \"d.proto\""), "{error}");
    assert!(!registry.state().log.iter().any(|it| it.ends_with("/versions")));

    let header = client.register("a b?-value", message_type).unwrap();
    assert_eq!(header, Header { schema_id: SchemaId::Number(3), indexes: vec![1, 0] });
    let other = Client::new(&registry.url).unwrap();
    assert_eq!(other.look_up("a b?-value", message_type).unwrap(), header);
    // A reader that counts the entries of maps finds the same type.
    let schema = other.schema(header.schema_id).unwrap();
    assert_eq!(schema.file().get_message_types()[1].get_nested_types()[0].get_name(), "A");
    assert!(client.register("..", message_type).is_err());
}

#[tokio::test]
async fn async_code_shares_the_cache() {
    let (registry, client) = start();
    let order = protomirror_protos::sample::Order::new_builder().set_total(3).build().unwrap();
    let (own, message_type) = (client.clone(), order.get_descriptor_for_type().clone());
    let header = tokio::spawn(async move { own.register_async("s", &message_type).await })
        .await
        .unwrap()
        .unwrap();
    let decoded = client.decode_async(header.frame(&order).unwrap()).await.unwrap();
    assert_eq!(protomirror_protos::sample::Order::from_message(decoded).unwrap(), order);
    let requests = registry.state().log.len();
    assert!(Arc::ptr_eq(
        &client.schema(header.schema_id).unwrap(),
        &client.schema_async(header.schema_id).await.unwrap()
    ));
    assert_eq!(client.look_up_async("s", order.get_descriptor_for_type()).await.unwrap(), header);
    assert_eq!(registry.state().log.len(), requests);
}

#[test]
fn a_bad_schema_is_named() {
    let (registry, client) = start();
    registry.add("a", "import 'Cargo.toml'; message A { optional B b = 1; }", &[]);
    registry.add("b", "import 'gone.proto';", &["gone.proto"]);
    registry.add("c.proto", "import 'c.proto';", &["c.proto"]);
    registry.state().faults.push_back((200, r#"{"schema": "\"string\""}"#.to_owned()));
    for (id, expected) in [
        (9, "schema 9 is \"AVRO\", not protobuf"),
        (77, "has no schema with the id 77"),
        (1, "\"Cargo.toml\" is not among the sources"),
        (2, "no version 1 of \"gone.proto\", which schema 2 imports"),
        (3, "cycle"),
    ] {
        let error = client.schema(SchemaId::Number(id)).unwrap_err();
        assert!(error.kind() != ErrorKind::Io && error.message().contains(expected), "{error}");
    }
}

#[test]
fn only_passing_faults_are_retried_and_only_so_often() {
    let (registry, client) = start();
    let id = SchemaId::Number(registry.add("a", NESTED, &[]));
    for (statuses, expected) in [
        (&[503, 429, 500, 502][..], "answered 502 Bad Gateway, 4 times"),
        (&[400], "answered 400 Bad Request"),
        (&[404], "check that the URL is that of a schema registry"),
        (&[200], "check that the URL is that of a schema registry"),
        (&[302], "give the final URL"),
    ] {
        registry.state().faults.extend(statuses.iter().map(|&it| (it, "<html>".to_owned())));
        let error = client.schema(id).unwrap_err();
        assert!(error.kind() == ErrorKind::Io && error.message().ends_with(expected), "{error}");
    }
    registry.state().faults.extend([408, 0, 503].map(|it| (it, String::new())));
    client.schema(id).unwrap();

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = Client::builder(&format!("http://{}", silent.local_addr().unwrap()))
        .timeout(Duration::from_millis(20));
    assert!(client.build().unwrap().schema(id).unwrap_err().message().contains("timeout"));
}

#[test]
fn credentials_are_sent_and_never_shown() {
    let registry = Registry::start();
    let id = SchemaId::Number(registry.add("a", NESTED, &[]));
    let with_login =
        |login: &str| Client::builder(&registry.url.replace("//", &format!("//{login}@")));
    // `printf me:hunter/2 | base64`
    let basic = "Basic bWU6aHVudGVyLzI=";
    for (builder, sent) in [
        (Client::builder(&registry.url).basic_auth("me", "hunter/2"), basic),
        (with_login("me:hunter%2F2"), basic),
        (with_login("me:hunter/2"), basic),
        (Client::builder(&registry.url).bearer_auth("hunter/2"), "Bearer hunter/2"),
    ] {
        let client = builder.build().unwrap();
        registry.state().authorization = Some(sent.to_owned());
        registry.state().faults.push_back((401, format!(r#"{{"message": "{sent} hunter/2"}}"#)));
        let shown = format!("{:?} {client:?}", client.schema(id).unwrap_err());
        assert!(
            shown.contains("401") && !shown.contains("hunter") && !shown.contains("bWU6"),
            "{shown}"
        );
        client.schema(id).unwrap();
    }
    for builder in
        [Client::builder("me:hunter@host"), with_login("me:hunter").bearer_auth("hunter\n")]
    {
        assert!(!builder.build().unwrap_err().to_string().contains("hunter"));
    }
}
