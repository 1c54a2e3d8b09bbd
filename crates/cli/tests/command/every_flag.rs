//! For each command, flag, input format and output format, the flag changes the result or is refused.
//!
//! The commands, flags and formats are clap's own, so a new flag fails here until it has a probe. A
//! flag meets each format at least once, in pairs that a seed chooses. With `PROTOMIRROR_EVERY_PAIR`
//! set, it meets every pair.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::net::TcpListener;
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

use crate::rules::RULES;
use crate::run::Folder;

const SEED: u64 = 23;

/// The field numbers are unknown to the test server, which so echoes them as they are.
const SCHEMA: &str = r#"syntax = "proto2"; package probe; import "google/protobuf/any.proto";
    enum Kind { PLAIN = 0; RARE = 1; }
    message Part {
      required string sku = 1; optional double price = 2; optional string note = 3 [debug_redact = true];
      optional int64 big_id = 4; optional Kind kind = 5; map<string, string> labels = 6;
      optional bytes blob = 7; optional google.protobuf.Any load = 8; optional int32 unset = 9;
      repeated Part parts = 10; repeated int32 codes = 11; /* WIDER */
    }
    message Row { optional Part part = 51; optional string name = 52; }
    service Probe { rpc Echo(Row) returns (Row); }"#;

const RICH: &str = r#"sku: "é" note: "n" big_id: 7 kind: RARE blob: "\377\377\377" price: 1
    labels { key: "b" value: "" } labels { key: "a" value: "" } codes: [1, 2]
    parts { sku: "a" parts { sku: "c" } } parts { sku: "b" }"#;

/// The messages that the probes read, each as the fields of a `Part`.
const MESSAGES: [(&str, &str); 7] = [
    ("rich", RICH),
    ("partial", "price: 1"),
    ("unknown", "sku: 'a' wider: 1"),
    ("any", r#"sku: "a" load { type_url: "x/Absent" value: "\010\001" }"#),
    ("zero", "sku: 'a' unset: 0"),
    ("bare", "sku: 'a'"),
    ("other", "sku: 'é' price: 1.5 codes: [0, 1, 2] parts { sku: 'b' } parts { sku: 'a' }"),
];

/// Each command's arguments without the flag. `IN` is the input, and `TO` the output's format.
const COMMANDS: [(&str, &str); 14] = [
    ("convert", "IN --to TO --proto row.proto --type Row"),
    ("convert", "IN --count --proto row.proto --type Row"),
    ("get", "part IN --to TO --proto row.proto --type Row"),
    ("get", "name,part IN --to TO --proto row.proto --type Row"),
    ("edit", "IN --to TO --clear name --proto row.proto --type Row"),
    ("call", "URL Probe/Echo IN --to TO --proto row.proto"),
    ("diff", "IN other.binpb --proto row.proto --type Row"),
    ("validate", "IN --proto ruled/row.proto --type Row"),
    ("inspect", "rich.binpb --proto row.proto --type Row"),
    ("describe", "--proto row.proto --type Row"),
    ("breaking", "row.proto renamed/row.proto"),
    ("compile", "row.proto --output out/set.binpb"),
    ("generate", "row.proto --out out"),
    ("completions", "bash"),
];

/// The probes, one on each line: `[COMMAND] --FLAG VALUE [| OTHER VALUE] [; MESSAGE [; CHANGES]]`.
///
/// The two runs differ only in the flag. Both read `MESSAGE`, and both have the `CHANGES` to the
/// command's arguments, in which `A>B` replaces an argument. A flag that starts with `!` is one that
/// these runs can only refuse. The first line that fits a command is its probe.
const PROBES: &str = "
    validate --proto row.proto
    validate --descriptor-set row.binpb ; rich ; --proto>--descriptor-set ruled/row.proto>ruled.binpb
    validate --proto-path imports ; rich ; ruled/row.proto>imports.proto
    validate --server URL ; rich ; --proto> ruled/row.proto> Row>Order
    validate --registry REGISTRY ; rich ; --proto> ruled/row.proto>
    validate --to json
    --validate ; rich ; row.proto>ruled/row.proto
    --filter this.name=='x'
    --expr this.name ; rich ; part> name,part>
    --proto strict/row.proto
    --descriptor-set strict.binpb ; rich ; --proto>--descriptor-set row.proto>row.binpb
    compile --proto-path strict
    generate --proto-path strict
    breaking --proto-path imports ; rich ; row.proto>imports.proto
    --proto-path imports ; rich ; row.proto>imports.proto
    --type Part
    call !--server URL
    compile --server URL ; rich ; row.proto>probe/probe.proto
    generate --server URL ; rich ; row.proto>probe/probe.proto
    --server URL ; rich ; --proto> row.proto> Row>Order
    describe --registry REGISTRY ; rich ; --proto> row.proto> --type> Row>
    !--context .eu
    !--force-type
    !--indexes go
    !--subject t
    --registry REGISTRY ; rich ; --proto> row.proto>
    call --header x-echo:1 ; rich ; --verbose
    call --connect-timeout 1ms ; rich ; URL>SILENT --timeout 50ms
    !--header x:1
    !--connect-timeout 1ms
    !--cacert row.proto
    !--insecure
    call --authority example.com ; rich ; URL>HOST
    !--authority example.com
    !--cert row.proto
    diff --key part.parts=sku
    !--key row.proto
    !--cert-key row.proto
    --from binpb | json
    --in-framing delimited | none
    --in-encoding hex
    --confluent
    --partial ; partial
    --ignore-unknown ; unknown
    --lossless ; numbered
    --merge ; twice
    get --hex blob ; rich ; part>part.blob name,part>name,part.blob
    edit --hex blob ; rich ; --set part.blob=00ff
    --hex blob
    --recursion-limit 1
    --rejects out/bad ; partial
    --where name==x
    --limit 0
    --count ; rich ; --to> TO>
    --output out/file
    --to json | csv | txtpb
    --out-framing delimited | array | documents | lines
    --out-encoding hex
    --deterministic
    --compact ; rich ; --out-framing none
    --unicode
    --proto-names
    --enums-as-ints
    --int64-as-numbers
    --raw-any ; any
    --defaults
    --verbatim ; rich ; part>name
    get !--columns name
    get !--table microseconds
    get !--compression zstd
    get !--partition-by name
    --compression zstd
    --partition-by name ; rich ; --output out/lake
    --columns name
    --table upcast-unsigned,drop-recursive-fields
    --set part.price=9
    --add part.codes=9
    --clear part.price
    --mask part.sku
    --redact
    --keep-unknown ; any ; --redact --raw-any
    --ignore part.price
    --ignore-presence ; zero ; other.binpb>bare.binpb
    --unordered part.parts
    --align
    --all ; rich ; IN>deep0.txtpb other.binpb>deep1.txtpb
    --tolerance 1
    --relative-tolerance 1
    --depth 0
    --template
    --wire
    --use WIRE
    --data {\"name\":\"x\"} ; rich ; IN>
    --timeout 1ms ; rich ; URL>SILENT --connect-timeout 50ms
    --max-reply-size 1
    --verbose
    --include-imports
    --include-source-info
    --retain-options ; rich ; row.proto>retained.proto
    --out out/other
    --extern-package other=::other ; rich ; row.proto>imports.proto --proto-path . --proto-path imports
    --shared .
    --bytes .
    --serde .
    --serde-parser .=lenient ; rich ; --serde .
    --serde-printer .=verbose ; rich ; --serde .
    --views .
    --grpc .
    --grpc-views . ; rich ; --views .
    --type-attribute .=#[a]
    --message-attribute .=#[a]
    --enum-attribute .=#[a]
    --field-attribute .=#[a]
";

/// Flags that restate what a command does anyway, with the arguments under which they do.
const RESTATED: [(&str, &str); 3] = [
    // A row is one line.
    ("--compact", "name,part"),
    ("--count", "--count"),
    // Unknown fields never keep a binary record from being counted.
    ("--ignore-unknown", "--count"),
];

/// The flags for parsing, which a count of a table's rows obeys by parsing none.
const IDLE_IN_A_TABLES_COUNT: [&str; 2] = ["--partial", "--recursion-limit"];

/// The flags whose effect does not depend on the formats, so that one pair is enough.
const FOR_ANY_FORMAT: &str = "--proto --descriptor-set --proto-path --type --server --registry --context --indexes --subject --force-type --header \
    --connect-timeout --insecure --authority --cacert --cert --key --cert-key --timeout --verbose --max-reply-size --data --all --keep-unknown";

/// The long flags of each command, hidden ones too, as clap gives them to a shell.
static FLAGS: LazyLock<BTreeMap<String, BTreeSet<String>>> = LazyLock::new(|| {
    let mut flags = BTreeMap::<_, BTreeSet<_>>::new();
    for line in Folder::new().run("completions fish", "").text().lines() {
        let after = |mark| line.split_once(mark)?.1.split([' ', '"', ';']).next();
        if let Some(command) = after("using_subcommand ").filter(|&it| it != "help") {
            let flag = after(" -l ").filter(|&it| it != "help").map(|it| format!("--{it}"));
            flags.entry(command.to_owned()).or_default().extend(flag);
        }
    }
    flags
});

static FORMATS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let error = Folder::new().run("convert --to ?", "").stderr;
    let list = error.split("possible values: ").nth(1).unwrap().split(']').next().unwrap();
    list.split(", ").map(str::to_owned).collect()
});

/// The exit status, standard output, standard error, and the files that were written.
type Outcome = (Option<i32>, Vec<u8>, String, BTreeMap<String, Vec<u8>>);

struct Bench {
    folder: Folder,
    /// The values of `URL`, `SILENT`, `HOST`, which fails with the authority, and `REGISTRY`.
    servers: [(&'static str, String); 4],
    outcomes: BTreeMap<String, Outcome>,
    _kept: (TcpListener, mock_registry::Registry),
}

/// Each message in each format. Tests that run at once share the work of making them.
fn input(message: &str, format: &str) -> Vec<u8> {
    static MADE: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());
    let fields = match (message, format) {
        ("numbered", "txtpb") => &format!("{RICH} 99: 1"),
        ("twice", "txtpb") => "sku: 'a' sku: 'b'",
        _ => MESSAGES.iter().find(|(name, _)| *name == message).map_or(RICH, |it| it.1),
    };
    let text = format!("name: '=1' part {{ {fields} }}");
    let make = || {
        let folder = Folder::new()
            .with("row.proto", SCHEMA.replace("/* WIDER */", "optional int32 wider = 99;"));
        let raw = if ["json", "yaml"].contains(&format) { "--raw-any" } else { "" };
        let line =
            format!("convert --from txtpb --to {format} {raw} --partial --proto row.proto -t Row");
        // The blank line tells text that was kept from text that was printed afresh.
        let start = if raw.is_empty() { "" } else { "\n" };
        [start.as_bytes(), &folder.run(&line, &text).stdout].concat()
    };
    match format {
        "txtpb" => text.clone().into(),
        _ => MADE.lock().unwrap().entry(format!("{fields}{format}")).or_insert_with(make).clone(),
    }
}

impl Bench {
    fn new() -> Self {
        let deep = |n: usize| {
            let codes = format!("sku: '' codes: [{}]", vec![n.to_string(); 3000].join(","));
            format!("part {{ {} {codes} {} }}", "sku: '' parts {".repeat(90), "}".repeat(90))
        };
        let retained = "syntax = 'proto3'; import 'google/protobuf/descriptor.proto'; option (tag) = 1;
            extend google.protobuf.FileOptions { int32 tag = 50000 [retention = RETENTION_SOURCE]; }";
        let importer = SCHEMA.replace("enum Kind", "import 'far.proto'; enum Kind");
        let ruled = (SCHEMA.replace("enum Kind", "import 'new.proto'; enum Kind"))
            .replace("name = 52", "name = 52 [(buf.validate.field).string.min_len = 9]")
            .replace(
                "blob = 7",
                "blob = 7 [(buf.validate.field).cel_expression = 'size(this) != 3']",
            );
        let folder = (Folder::new().with("row.proto", SCHEMA).with("retained.proto", retained))
            .with(
                "strict/row.proto",
                SCHEMA.replace("optional string name = 52", "required int32 name = 53"),
            )
            .with("ruled/row.proto", ruled)
            .with("ruled/new.proto", RULES)
            .with("renamed/row.proto", SCHEMA.replace("string name", "string title"))
            .with("imports.proto", importer.replace("/* WIDER */", "optional other.Far far = 12;"))
            .with("imports/far.proto", "syntax = 'proto3'; package other; message Far {}")
            .with("deep0.txtpb", deep(0))
            .with("deep1.txtpb", deep(1));
        let folder = ["rich", "other", "bare"].iter().fold(folder, |folder, name| {
            folder.with(&format!("{name}.binpb"), input(name, "binpb"))
        });
        folder.run("compile row.proto --include-imports -o row.binpb", "").bytes();
        folder.run("compile -I strict row.proto --include-imports -o strict.binpb", "").bytes();
        folder.run("compile -I ruled row.proto --include-imports -o ruled.binpb", "").bytes();
        let (silent, registry) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), mock_registry::Registry::start());
        let naming = crate::call::answering(|it| tonic::Status::aborted(it).into_http());
        let servers = [
            ("HOST", naming.split(' ').find(|it| it.starts_with("http")).unwrap().to_owned()),
            ("URL", crate::call::serve(grpc_protos::routes())),
            ("SILENT", format!("http://{}", silent.local_addr().unwrap())),
            ("REGISTRY", registry.url.clone()),
        ];
        Self { folder, servers, outcomes: BTreeMap::new(), _kept: (silent, registry) }
    }

    fn run(&mut self, line: &str, message: &str, (from, to): (&str, &str)) -> Outcome {
        let name = format!("in-{message}.{from}");
        let line = line.replace("IN", &name).replace("TO", to);
        let Self { folder, servers, outcomes, .. } = self;
        let run = || {
            if line.contains(&name) {
                fs::write(folder.path(&name), input(message, from)).unwrap();
            }
            fs::create_dir(folder.path("out")).unwrap();
            let line =
                servers.iter().fold(line.clone(), |line, (name, url)| line.replace(name, url));
            let ended = folder.run(&line, "");
            let files = fs::read_dir(folder.path("out")).unwrap().map(|it| it.unwrap().path());
            let files = files
                .map(|it| (it.display().to_string(), fs::read(it).unwrap_or_default()))
                .collect();
            fs::remove_dir_all(folder.path("out")).unwrap();
            // Advice is cut short on a busy machine, so only the error itself counts.
            (
                ended.status,
                ended.stdout,
                ended.stderr.lines().next().unwrap_or_default().to_owned(),
                files,
            )
        };
        outcomes.entry(line.clone()).or_insert_with(run).clone()
    }
}

/// The parts of the line in `PROBES` for `flag`: its values, the message, the changes, and whether it
/// can only be refused.
fn probe(
    command: &str,
    flag: &str,
) -> Option<(Vec<&'static str>, &'static str, &'static str, bool)> {
    PROBES.lines().find_map(|line| {
        let mut parts = line.split(" ; ").map(str::trim);
        let head = parts.next()?;
        let head = head.strip_prefix(command).map_or(head, str::trim_start);
        let values = head
            .trim_start_matches('!')
            .strip_prefix(flag)
            .filter(|it| it.is_empty() || it.starts_with(' '))?;
        let (message, changes) = (parts.next().unwrap_or("rich"), parts.next().unwrap_or(""));
        Some((values.split('|').map(str::trim).collect(), message, changes, head.starts_with('!')))
    })
}

fn changed(arguments: &str, changes: &str) -> String {
    let mut words: Vec<_> = arguments.split(' ').collect();
    for change in changes.split_whitespace() {
        match change.split_once('>') {
            Some((old, new)) => words.iter_mut().filter(|it| **it == old).for_each(|it| *it = new),
            None => words.push(change),
        }
    }
    words.join(" ")
}

/// `line` with `flag` set to `value`, in place of any value that it had. A flag that may be repeated
/// is replaced too.
fn with_flag(line: &str, flag: &str, value: &str) -> String {
    let mut words: Vec<_> = line.split_whitespace().collect();
    if let Some(at) = words.iter().position(|it| *it == flag) {
        words.drain(at..at + 1 + usize::from(!value.is_empty()));
    }
    format!("{} {flag} {value}", words.join(" "))
}

/// The flags of `command` that are ignored, never have an effect, or have no probe.
fn faults(command: &str) -> Vec<String> {
    let (mut bench, mut faults, mut effective) = (Bench::new(), Vec::new(), BTreeSet::new());
    for (nth, (_, arguments)) in COMMANDS.iter().filter(|(name, _)| *name == command).enumerate() {
        let base = format!("{command} {arguments}");
        let mut accepted = |mark,
                            pair: fn(&'static str) -> (&'static str, &'static str)|
         -> Vec<_> {
            let all = FORMATS.iter().map(String::as_str).take(if base.contains(mark) {
                usize::MAX
            } else {
                1
            });
            all.filter(|&it| bench.run(&base, "rich", pair(it)).2.strip_prefix("error").is_none())
                .collect()
        };
        let (inputs, outputs) =
            (accepted("IN", |it| (it, "json")), accepted("TO", |it| ("binpb", it)));
        assert!(!inputs.is_empty() && !outputs.is_empty(), "{base} always fails");
        for flag in &FLAGS[command] {
            let Some((values, message, changes, _)) = probe(command, flag) else {
                faults.push(format!("{flag} has no probe"));
                continue;
            };
            let shift = BuildHasherDefault::<DefaultHasher>::new().hash_one((SEED, &base, flag))
                as usize
                % 64;
            let pairs: Vec<_> = match FOR_ANY_FORMAT.split(' ').any(|it| it == flag) {
                true => vec![("binpb", "json")],
                false if env::var_os("PROTOMIRROR_EVERY_PAIR").is_some() => inputs
                    .iter()
                    .flat_map(|&from| outputs.iter().map(move |&to| (from, to)))
                    .collect(),
                // A second way of running a command shares most of its code with the first.
                false => (shift
                    ..shift + if nth == 0 { inputs.len().max(outputs.len()) } else { 2 })
                    .map(|at| (inputs[at % inputs.len()], outputs[(at + shift) % outputs.len()]))
                    .collect(),
            };
            let without = changed(&base, changes);
            let is_restated = RESTATED.iter().any(|(it, mark)| it == flag && base.contains(mark));
            let is_idle = |from| {
                // No rule is about an unknown field, which binary input may have in any case.
                let is_binary = ["binpb", "parquet", "arrow"].contains(&from);
                (command == "validate" && flag == "--ignore-unknown" && is_binary)
                    || base.contains("--count")
                        && ["parquet", "arrow"].contains(&from)
                        && IDLE_IN_A_TABLES_COUNT.contains(&flag.as_str())
            };
            for pair in pairs.into_iter().filter(|it| !is_restated && !is_idle(it.0)) {
                let is_heard = values.iter().any(|value| {
                    let with = bench.run(&with_flag(&without, flag, value), message, pair);
                    assert!(
                        !with.2.contains("unexpected argument")
                            && !with.2.contains("invalid value"),
                        "{flag}: {}",
                        with.2
                    );
                    let is_refused = with.0 == Some(2)
                        && !with.2.starts_with("error: in-")
                        && (with.2.contains("--")
                            || with.2.contains("framing")
                            || with.2.contains("header")
                            || with.2.contains("required arguments"));
                    if is_refused {
                        return true;
                    }
                    let differs = with != bench.run(&without, message, pair);
                    effective.extend(differs.then_some(flag));
                    differs
                });
                if !is_heard {
                    let outcome = bench.run(&without, message, pair);
                    faults.push(format!(
                        "{flag} is ignored by `{without}` on {pair:?}: {}",
                        outcome.2
                    ));
                }
            }
        }
    }
    for flag in FLAGS[command].iter().filter(|it| !effective.contains(it)) {
        faults.extend(
            probe(command, flag).filter(|it| !it.3).map(|_| format!("{flag} never has an effect")),
        );
    }
    faults.iter().map(|fault| format!("{command}: {fault}")).collect()
}

fn check<'c>(commands: impl IntoIterator<Item = &'c str>) {
    let faults: Vec<_> = commands.into_iter().flat_map(faults).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn of_convert() {
    check(["convert"]);
}

#[test]
fn of_get() {
    check(["get"]);
}

#[test]
fn of_edit() {
    check(["edit"]);
}

#[test]
fn of_the_other_commands() {
    assert!(FLAGS["convert"].contains("--cacert") && FORMATS.len() >= 8);
    let checked: BTreeSet<_> = COMMANDS.iter().map(|(name, _)| *name).collect();
    assert!(FLAGS.keys().eq(&checked), "{:?}", FLAGS.keys());
    check(checked.into_iter().filter(|it| !["convert", "get", "edit"].contains(it)));
}
