//! Puts a marked secret in each place that can hold one, and looks for it in all that may be logged.
//!
//! Each message is logged by a process of its own, which has seen no schema but the message's. What
//! a log hides can then not depend on what else the program has loaded.

use std::fmt::Write as _;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;

use protomirror::compile::Compiler;
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::prelude::*;
use protomirror::reflect::{ExtensionRegistry, MessageRef, ParseOptions};
use protomirror::stock::StockMessage;
use protomirror::text::{DebugFormat, TypeRegistry};
use protomirror::util::{Differencer, Document, Flow, Redactor, Walker};
use protomirror::view::Parsed;
use protomirror::{assert_message_eq, json, text, yaml};
use protomirror_awkward::canary::{bank, post};

/// Each secret has one of these in it. The last two are `hunter` in base64 and in hex.
const MARKS: [&str; 5] = ["hunter", "HUNTER", "7070707", "aHVudGVy", "68756e746572"];

/// The fields of a `bank.Vault` that hold a secret, in the text format.
const SECRETS: [&str; 15] = [
    "pin: 'hunter'",
    r"pin: 'hunter\377'",
    "key: 'hunter'",
    "number: 7070707",
    "word: HUNTER_WORD",
    "pins: ['hunter', 'hunter']",
    "numbers: [7070707, 7070707]",
    "tokens { key: 'hunter' value: 'hunter' }",
    "note { text: 'hunter' }",
    "Drawer { code: 'hunter' }",
    "phrase: 'hunter'",
    "by_option: 'hunter'",
    "by_nested_option: 'hunter'",
    "wrapped { value: 'hunter' }",
    "claims { fields { key: 'hunter' value { string_value: 'hunter' } } }",
];

/// A root type, and its text with `$` for the fields of a vault.
const PLACES: [(&str, &str); 18] = [
    ("bank.Vault", "$"),
    ("bank.Vault", "child { $ }"),
    ("bank.Vault", "children { } children { $ }"),
    ("bank.Vault", "by_name { key: 'a' value { $ } }"),
    ("bank.Vault", "sponsor { $ }"),
    ("bank.Vault", "detail { [a/bank.Vault] { $ } }"),
    ("bank.Vault", "detail { [a/post.Envelope] { [post.seal]: 'hunter' } }"),
    ("google.protobuf.Any", "[a/bank.Vault] { $ }"),
    ("post.Envelope", "body { [a/bank.Vault] { $ } }"),
    ("post.Envelope", "attachments { [a/bank.Vault] { $ } }"),
    ("post.Envelope", "parts { key: 'a' value { [a/bank.Vault] { $ } } }"),
    ("post.Envelope", "answer { [a/google.protobuf.Any] { [a/bank.Vault] { $ } } }"),
    ("post.Envelope", "body { [a/post.Envelope] { [post.enclosed] { $ } } }"),
    ("post.Envelope", "[post.enclosed] { $ }"),
    ("post.Envelope", "inner { [post.seal]: 'hunter' }"),
    ("post.Envelope", "[post.seal_numbers]: [7070707]"),
    ("post.Envelope", "[post.wax] { colour: 'hunter' }"),
    ("post.Envelope", "bag { [post.bagged] { $ } }"),
];

const KINDS: [&str; 6] = ["generated", "builder", "view", "dynamic", "dynamic builder", "stock"];

/// The variable that tells a child process its kind of message, its root type and its bytes.
const CASE: &str = "CANARY_CASE";

struct Schema {
    types: TypeRegistry,
    extensions: ExtensionRegistry,
}

impl Schema {
    fn new(file: &str) -> Self {
        let compiled = Compiler::new().include("schemas/canary").compile([file]).unwrap();
        let pool = compiled.to_pool().unwrap();
        Self { types: (&pool).into(), extensions: (&pool).into() }
    }

    fn find(&self, name: &str) -> &Descriptor {
        self.types.find(name).unwrap()
    }

    fn text_parser(&self) -> text::Parser<'_> {
        text::parser().using_type_registry(&self.types).using_extension_registry(&self.extensions)
    }

    fn json_parser(&self) -> json::Parser<'_> {
        json::parser().using_type_registry(&self.types).using_extension_registry(&self.extensions)
    }

    fn redactor(&self) -> Redactor<'_> {
        Redactor::new().using_type_registry(&self.types).using_extension_registry(&self.extensions)
    }
}

/// Each place with each secret, as a root type and its text.
fn cases() -> impl Iterator<Item = (&'static str, String)> {
    PLACES.into_iter().flat_map(|(root, place)| {
        let secrets = if place.contains('$') { &SECRETS[..] } else { &[""] };
        secrets.iter().map(move |secret| (root, place.replace('$', secret)))
    })
}

fn has_mark(text: &str) -> bool {
    MARKS.iter().any(|mark| text.contains(mark))
}

/// All that the library would say of a message in a log, a report or a redacted copy.
fn logs(message: MessageRef<'_>, types: &TypeRegistry, extensions: &ExtensionRegistry) -> String {
    let printer = text::printer().using_type_registry(types).using_extension_registry(extensions);
    let mut log = format!("{message} {message:?} {message:#?} {:?}\n", message.get_all_fields());
    log += &DebugFormat::multiline().to_string(message);
    log += &printer.short_debug_string(message);
    for (field, value) in message.get_all_fields() {
        log += &DebugFormat::single_line().field_to_string(field, value);
    }
    let walker = Walker::new().using_type_registry(types).using_extension_registry(extensions);
    let visit = |visit: &protomirror::util::Visit<'_>| {
        writeln!(log, "{visit:?}").unwrap();
        Flow::Continue
    };
    walker.walk(message, visit).unwrap();

    let (message_type, bytes) = (message.get_descriptor_for_type(), message.to_byte_array());
    let parse = |bytes: Vec<u8>| DynamicMessage::parse_from_with(message_type, bytes, extensions);
    let mut changed = bytes.clone();
    if let Some(at) = changed.windows(6).rposition(|it| it == b"hunter") {
        changed[at + 5] = b'z';
    }
    let differencer = Differencer::new().using_type_registry(types);
    let differencer = differencer.using_extension_registry(extensions);
    for other in [parse(Vec::new()).unwrap(), parse(changed).unwrap()] {
        for (left, right) in [(message, other.as_message_ref()), (other.as_message_ref(), message)]
        {
            let report = differencer.compare(left, right).unwrap();
            writeln!(log, "{report} {report:?}").unwrap();
            let panic = catch_unwind(AssertUnwindSafe(|| assert_message_eq!(left, right))).err();
            log.extend(panic.and_then(|it| it.downcast::<String>().ok()).map(|it| *it));
        }
    }
    for end in 0..bytes.len() {
        writeln!(log, "{:?}", parse(bytes[..end].to_vec()).err()).unwrap();
    }
    let json = json::printer().using_type_registry(types).using_extension_registry(extensions);
    writeln!(log, "{:?}", json.print(message).err()).unwrap();

    let mut redactor = Redactor::new().using_type_registry(types);
    let mut redacted = message.to_builder();
    redactor.redact(&mut *redacted).unwrap();
    log + &redacted.as_message_ref().to_byte_array().escape_ascii().to_string()
}

fn generated_logs<M>(kind: &str, bytes: &[u8], log: impl Fn(MessageRef<'_>) -> String) -> String
where
    M: GeneratedMessage + protomirror::view::Viewable,
    for<'a> M::View<'a>: std::fmt::Debug,
{
    let message = M::parse_from(bytes).unwrap();
    match kind {
        "generated" => format!("{message} {message:?}") + &log(message.as_message_ref()),
        "builder" => log(GeneratedMessage::into_builder(message).as_message_ref()),
        _ => {
            let parsed = Parsed::<M>::parse_from_with(bytes.to_vec(), ParseOptions::new()).unwrap();
            format!("{parsed:?} {:?}", parsed.view()) + &log(parsed.as_message_ref())
        }
    }
}

/// Prints the logs of one message, as a process that knows only its schema.
fn log_in_this_process(case: &str) {
    let [kind, root, bytes] = case.splitn(3, ':').collect::<Vec<_>>()[..] else { panic!("{case}") };
    let bytes = text::unescape_bytes(bytes).unwrap();
    let (types, extensions) = (TypeRegistry::new(), ExtensionRegistry::new());
    let log = |message: MessageRef<'_>| logs(message, &types, &extensions);
    let logged = if KINDS[..3].contains(&kind) {
        match root {
            "bank.Vault" => generated_logs::<bank::Vault>(kind, &bytes, log),
            "post.Envelope" => generated_logs::<post::Envelope>(kind, &bytes, log),
            _ => generated_logs::<protomirror::well_known::Any>(kind, &bytes, log),
        }
    } else {
        let schema =
            Schema::new(if root == "bank.Vault" { "vault.proto" } else { "envelope.proto" });
        let message = DynamicMessage::parse_from_slice(schema.find(root), &bytes).unwrap();
        match kind {
            "dynamic" => format!("{message} {message:?}") + &log(message.as_message_ref()),
            "dynamic builder" => {
                log(DynamicBuilder::from(message.as_message_ref()).as_message_ref())
            }
            _ => {
                let mut stock = schema.find(root).to_stock().unwrap().new_instance();
                let mut builder = protomirror::stock::StockBuilder::new(&mut *stock).unwrap();
                // A stock message cannot hold every case, and the refusal is logged too.
                let refusal = format!("{:?}", builder.merge_from_bytes(&bytes).err());
                refusal + &log(StockMessage::new(&*stock).unwrap().as_message_ref())
            }
        }
    };
    println!("{logged}\nlogged");
}

#[test]
fn no_log_shows_a_secret_in_a_fresh_process() {
    if let Ok(case) = std::env::var(CASE) {
        return log_in_this_process(&case);
    }
    let schema = Schema::new("seal.proto");
    for ((root, place), kind) in PLACES.into_iter().flat_map(|it| KINDS.map(|kind| (it, kind))) {
        // Stock messages hold neither groups nor strings that are not UTF-8.
        let fits = |it: &&str| kind != "stock" || !(it.contains("Drawer") || it.contains('\\'));
        let secrets: Vec<_> = SECRETS.into_iter().filter(fits).collect();
        let text = place.replace('$', &secrets.join(" "));
        let bytes = schema.text_parser().parse_dynamic(schema.find(root), &text).unwrap();
        let case = format!("{kind}:{root}:{}", text::escape_bytes(bytes.to_byte_array()));
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "no_log_shows_a_secret_in_a_fresh_process", "--nocapture"])
            .envs([(CASE, case.as_str()), ("RUST_BACKTRACE", "0")])
            .output()
            .unwrap();
        let logged = String::from_utf8([child.stdout, child.stderr].concat()).unwrap();
        assert!(
            child.status.success() && logged.contains("\nlogged\n"),
            "{kind} {place}: {logged}"
        );
        assert_eq!(logged.lines().find(|line| has_mark(line)), None, "{kind} {place}");
    }
}

#[test]
fn no_log_shows_a_secret_when_every_type_is_known() {
    let schema = Schema::new("seal.proto");
    let printer = text::printer().using_type_registry(&schema.types);
    for (root, text) in cases() {
        let message = schema.text_parser().parse_dynamic(schema.find(root), &text).unwrap();
        let data = printer.using_extension_registry(&schema.extensions).print_to_string(&message);
        assert!(has_mark(&data.unwrap()), "{text}");
        let logged = logs(message.as_message_ref(), &schema.types, &schema.extensions);
        assert!(logged.contains("[REDACTED]"), "{text}");
        assert_eq!(logged.lines().find(|line| has_mark(line)), None, "{text}");
    }
}

/// `input` with each small fault that a person or a template can make in or beside a secret.
fn damaged(input: &str) -> Vec<String> {
    let mut versions = Vec::new();
    for (start, mark) in MARKS.iter().flat_map(|mark| input.match_indices(mark)) {
        let end = start + mark.len();
        for fault in
            ["\"", "a\"", "'", "a'", "\\", "a\n", "a\"\n", "1 ", "}", "]", ",", "a\": ", "\"\\q"]
        {
            versions.push([&input[..start], fault, &input[start..]].concat());
            versions.push([&input[..end], fault, mark, &input[end..]].concat());
        }
        let lost = (start.saturating_sub(4)..start).chain(end..input.len().min(end + 3));
        versions.extend(lost.map(|at| [&input[..at], &input[at + 1..]].concat()));
        versions.push(input[..end].to_owned());
    }
    // Any one character is lost, or the next line is indented further.
    for (at, letter) in input.char_indices() {
        let fault = if letter == '\n' { "\n  " } else { "" };
        versions.push([&input[..at], fault, &input[at + letter.len_utf8()..]].concat());
    }
    versions
}

#[test]
fn no_parse_error_quotes_a_secret() {
    let schema = Schema::new("seal.proto");
    let json = json::printer().using_type_registry(&schema.types);
    let json = json.using_extension_registry(&schema.extensions);
    let (mut errors, mut leaks) = (0, Vec::new());
    let mut check = |input: &str, parsed: protomirror::Result<DynamicMessage>| {
        errors += usize::from(parsed.is_err());
        leaks.extend(
            parsed
                .err()
                .map(|it| format!("{it}"))
                .filter(|it| has_mark(it))
                .map(|it| format!("{input:?}: {it}")),
        );
    };
    for (root, text) in cases() {
        let root = schema.find(root);
        let message = schema.text_parser().parse_dynamic(root, &text).unwrap();
        let after_string = text.replace("pin:", "owner: 'a' pin:");
        for input in damaged(&after_string.replace('\'', "\"")) {
            check(&input, schema.text_parser().parse_dynamic(root, &input));
            check(&input, text::parser().allow_unknown_fields(true).parse_dynamic(root, &input));
        }
        for input in json.print(&message).iter().flat_map(|it| damaged(it)) {
            check(&input, schema.json_parser().parse_dynamic(root, &input));
            check(&input, json::parser().ignoring_unknown_fields().parse_dynamic(root, &input));
        }
        for input in yaml::print(&message, json).iter().flat_map(|it| damaged(it)) {
            check(&input, yaml::parse_dynamic(root, &input, schema.json_parser()));
        }
    }
    for input in [
        "{owner: a, pin:hunter}",
        "child: {owner: a, pin hunter}",
        "child: 1\n  pin:hunter",
        "pin: &a hunter\nchild: *a",
        "claims: &a {hunter: 1}\nchild: *a",
        "by_name: {pin:hunter}",
        "by_name:\n  pin: hunter",
    ] {
        let error = yaml::parse_dynamic(schema.find("bank.Vault"), input, json::parser());
        assert!(error.is_err(), "{input}");
        check(input, error);
    }
    assert!(errors > 10_000, "{errors}");
    let step = leaks.len() / 20 + 1;
    let sample: Vec<_> = leaks.iter().step_by(step).cloned().collect();
    assert!(leaks.is_empty(), "{} leaks, such as:\n{}", leaks.len(), sample.join("\n"));
}

#[test]
fn no_redacted_document_keeps_a_secret() {
    let schema = Schema::new("seal.proto");
    let json = json::printer().using_type_registry(&schema.types);
    let json = json.using_extension_registry(&schema.extensions);
    for (root, text) in cases() {
        let root = schema.find(root);
        let message = schema.text_parser().parse_dynamic(root, &text).unwrap();
        // Printed without a registry, an `Any` has its secret among its bytes.
        let texts = [
            text.clone(),
            format!("{text} {text}"),
            text::printer().print_to_string(&message).unwrap(),
        ];
        let texts = texts.map(|it| Document::parse_text(root, it, schema.text_parser()));
        let jsons =
            json.print(&message).map(|it| Document::parse_json(root, it, schema.json_parser()));
        for document in texts.into_iter().chain(jsons) {
            let mut document = document.unwrap_or_else(|error| panic!("{text}: {error}"));
            document.redact(&mut schema.redactor()).unwrap_or_else(|it| panic!("{text}: {it}"));
            let redacted = String::from_utf8_lossy(document.as_bytes());
            assert!(!has_mark(&redacted), "{text} became {redacted}");
        }
    }
}

#[test]
fn a_log_shows_the_payload_of_an_any_whose_type_it_finds_and_otherwise_its_size() {
    let schema = Schema::new("seal.proto");
    let read = |root, text| {
        let bytes = schema.text_parser().parse_dynamic(schema.find(root), text).unwrap();
        bytes.to_byte_array()
    };
    let vault = read("bank.Vault", "detail { [a/bank.Vault] { owner: 'ann' pin: '1234' } }");
    let vault = bank::Vault::parse_from(vault).unwrap();
    let expected = r#"detail { [a/bank.Vault] { owner: "ann" pin: [REDACTED] } }"#;
    assert_eq!(text::short_debug_string(&vault), expected);
    assert!(
        format!("{vault:?}").contains(r#"value: bank.Vault { owner: "ann", pin: [REDACTED] }"#)
    );
    let expected = r#"type_url: "a/bank.Vault" value: [REDACTED] (11 bytes)"#;
    assert_eq!(text::short_debug_string(vault.get_detail()), expected);

    // Field 8 is unknown, but no extension.
    let envelope = [read("post.Envelope", "[post.seal]: 'x'"), b"\x40\x01".to_vec()].concat();
    let envelope = post::Envelope::parse_from_with(envelope, ParseOptions::new()).unwrap();
    assert_eq!(text::short_debug_string(&envelope), "8: 1 100: [REDACTED]");
}

#[test]
fn an_error_still_names_a_misspelt_field_beside_secrets() {
    for text in ["lats: 'a' pin: 'b'", "pin: 'b'\nlats: 'a'", "pin: 'b'\n\n  # note\n  lats: 'a'"] {
        let error = text::parse::<bank::Vault>(text).unwrap_err();
        assert_eq!(
            error.message(),
            r#"bank.Vault has no field named "lats"; did you mean "last"?"#
        );
    }
    let error = yaml::parse::<bank::Vault>("child: {lats: a}\npin: b", json::parser()).unwrap_err();
    assert!(
        error.to_string().contains(r#"named "lats"; did you mean "last"? (in child)"#),
        "{error}"
    );
}
