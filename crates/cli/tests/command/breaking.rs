//! `breaking` on folders. The verdicts are buf 1.75's; `scripts/checks/breaking` compares more.

use crate::run::Folder;

const OLD: &str = "message A { int32 a = 1; } service S { rpc Get(A) returns (A); }";
const NEW: &str = "message A { int64 a = 1; } service S {}";
const BY_FILE: &str = "FIELD_SAME_TYPE RPC_NO_DELETE";

fn proto3(body: &str) -> String {
    format!("syntax = 'proto3';\n{body}")
}

/// Folders `old` and `new`, in which each `(path, package)` changes from [`OLD`] to [`NEW`].
fn changed(files: &[(&str, &str)]) -> Folder {
    files.iter().fold(Folder::new(), |folder, (path, package)| {
        let source = |body| proto3(&format!("package {package};\n{body}"));
        folder.with(&format!("old/{path}"), source(OLD)).with(&format!("new/{path}"), source(NEW))
    })
}

fn configured(folder: Folder, path: &str, config: &str) -> Folder {
    folder.with(&format!("old/{path}"), config).with(&format!("new/{path}"), config)
}

/// The rules that `breaking` reports with these arguments, in order.
#[track_caller]
fn rules(folder: &Folder, arguments: &str) -> String {
    let ended = folder.run(&format!("breaking {arguments}"), "");
    let status = i32::from(!ended.stdout.is_empty());
    let said = ended.ended(status, "");
    let rules = said.lines().map(|line| line.rsplit(' ').next().unwrap().trim_end_matches(')'));
    rules.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_breaking_section_chooses_rules_and_files() {
    for (section, expected) in [
        ("{}", BY_FILE),
        ("{use: [WIRE]}", ""),
        ("{use: [WIRE, RPC_NO_DELETE]}", "RPC_NO_DELETE"),
        ("{use: [WIRE_JSON]}", "FIELD_WIRE_JSON_COMPATIBLE_TYPE"),
        ("{use: [PACKAGE], except: [RPC_NO_DELETE]}", "FIELD_SAME_TYPE"),
        ("{ignore: [x]}", ""),
        ("{ignore: [./x/v1beta1/a.proto]}", ""),
        ("{ignore: [x/v1]}", BY_FILE),
        ("{ignore_only: {FIELD_SAME_TYPE: [x], RPC_NO_DELETE: [y]}}", "RPC_NO_DELETE"),
        ("{ignore_only: {FILE: [x]}}", ""),
        ("{ignore_unstable_packages: true}", ""),
    ] {
        for version in ["v1", "v2"] {
            let config = format!("version: {version}\nbreaking: {section}\n");
            let folder =
                configured(changed(&[("x/v1beta1/a.proto", "x.v1beta1")]), "buf.yaml", &config);
            assert_eq!(rules(&folder, "old new"), expected, "{config}");
        }
    }
}

#[test]
fn each_module_has_its_own_files_and_rules() {
    let files = [
        ("api/x/a.proto", "x"),
        ("lib/in/b.proto", "b"),
        ("lib/in/draft/c.proto", "c"),
        ("lib/out/d.proto", "d"),
        ("node_modules/a.proto", "x"),
    ];
    let config = "version: v2
modules:
  - path: api
  - path: lib
    includes: [lib/in]
    excludes: [lib/in/draft]
    breaking: {use: [WIRE_JSON]}
breaking: {ignore_only: {FIELD_SAME_TYPE: [api/x]}}
";
    let folder = configured(changed(&files), "buf.yaml", config);
    assert_eq!(rules(&folder, "old new"), "FIELD_WIRE_JSON_COMPATIBLE_TYPE RPC_NO_DELETE");
    assert_eq!(rules(&folder, "old/api new/api"), "RPC_NO_DELETE");
    assert_eq!(rules(&folder, "old new --wire"), "");
    assert_eq!(
        rules(&folder, "old/api new/api --use WIRE_JSON"),
        "FIELD_WIRE_JSON_COMPATIBLE_TYPE"
    );

    let folder = configured(changed(&files), "buf.work.yaml", "version: v1\ndirectories: [api]");
    assert_eq!(rules(&folder, "old new"), BY_FILE);
    let folder = configured(folder, "api/buf.yaml", "version: v1\nbreaking: {ignore: [x]}");
    assert_eq!(rules(&folder, "old new"), "");
}

#[test]
fn a_configuration_that_cannot_be_followed_is_refused() {
    for (config, cause) in [
        ("{version: v2, breaking: {use: [FILES]}}", "FILES"),
        ("{version: v2, breaking: {use: FILE}}", "buf.yaml"),
        ("{version: v2, breaking: {disable_builtin: true}}", "disable_builtin"),
        ("{version: v2, breaking: {except: [FILE]}}", "no rule"),
        ("{version: v2, modules: [{path: .}, {path: gone}]}", "gone"),
        ("{version: v2, modules: [{path: ../old}]}", "outside"),
        ("{version: v3}", "v3"),
    ] {
        let folder = configured(changed(&[("a.proto", "x")]), "buf.yaml", config);
        folder.run("breaking old new", "").refused(2, cause);
    }
}

#[test]
fn a_changed_package_is_found_however_the_file_gets_its_name() {
    let source = |package| proto3(&format!("package {package}; message A {{}}"));
    let folder = (Folder::new().with("old/proto/x/v1/a.proto", source("x.v1")))
        .with("new/proto/x/v1/a.proto", source("y.v1"))
        .with("b.proto", source("y.v1"));
    folder.run("compile -I old/proto x/v1/a.proto -o old.binpb", "").bytes();
    for sides in
        ["old new", "new old", "old.binpb new", "new old.binpb", "old/proto/x/v1/a.proto b.proto"]
    {
        assert_eq!(rules(&folder, sides), "FILE_SAME_PACKAGE", "{sides}");
    }
}

#[test]
fn deletions_depend_on_the_category() {
    let folder = (Folder::new()
        .with("old/a.proto", proto3("package p; message A {} message B {}")))
    .with("old/b.proto", proto3("package q; import 'google/protobuf/any.proto';"))
    .with("new/a.proto", proto3("package p; message A {}"))
    .with("new/c.proto", proto3("package p; message B {}"));
    assert_eq!(rules(&folder, "old new"), "");
    assert_eq!(rules(&folder, "old new --use PACKAGE"), "PACKAGE_NO_DELETE");
    assert_eq!(rules(&folder, "old new --use FILE"), "MESSAGE_NO_DELETE FILE_NO_DELETE");
}

#[test]
fn schemas_that_share_nothing_are_refused() {
    let folder =
        changed(&[("a.proto", "x")]).with("other/a.proto", proto3("package x; message B {}"));
    for sides in ["shop.proto new", "old other", "old/a.proto other/a.proto"] {
        folder.run(&format!("breaking {sides}"), "").refused(2, "in common");
    }
    folder.with("empty.binpb", "").run("breaking empty.binpb new", "").refused(2, "in common");
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_read_is_refused() {
    let folder = changed(&[("a.proto", "x")]);
    std::os::unix::fs::symlink("nowhere", folder.path("new/b.proto")).unwrap();
    folder.run("breaking old new --wire", "").refused(2, "b.proto");
    assert_eq!(folder.run("get a --proto new -t A", b"\x08\x07").text(), "7\n");
    assert_eq!(folder.run("get seconds --proto new -t Duration", b"\x08\x07").text(), "7\n");
    folder.run("get a --proto new -t B", "").refused(1, "b.proto");
}
