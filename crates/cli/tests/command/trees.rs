//! Folders of schemas, the types that data fits, and `breaking`.

use crate::run::{Folder, unhex};

const USER: &str = "syntax = 'proto3'; package acme.v1;\nimport 'acme/v1/name.proto';\nmessage User {\n  Name name = 1;\n  int32 age = 2;\n}\n";
const NAME: &str = "syntax = 'proto3'; package acme.v1; message Name { string first = 1; }";

fn tree() -> Folder {
    (Folder::new()
        .with("api/src/acme/v1/user.proto", USER)
        .with("api/src/acme/v1/name.proto", NAME))
    .with("api/other/broken.proto", "message Broken { int32 = }")
}

#[test]
fn only_what_the_type_needs_has_to_compile() {
    for folder in ["api", "api/src/acme/v1"] {
        let line = format!("get name.first --proto {folder} -t User");
        assert_eq!(tree().run(&line, unhex("0a03 0a0161")).text(), "a\n");
    }
    tree().run("convert --proto api -t Broken", "").refused(1, "broken.proto:1:");
    tree().run("convert --proto api -t Usr", "").refused(2, "acme.v1.User");
}

#[test]
fn the_type_in_an_any_is_found_wherever_the_folder_has_it() {
    let head = "syntax = 'proto3'; import 'google/protobuf/any.proto';";
    let log = format!("{head} message Log {{ repeated google.protobuf.Any all = 1; }}");
    // Past 32 files, the rest is compiled at once.
    let folder = (0..40).fold(tree().with("api/log.proto", log), |folder, n| {
        let fields = "acme.v1.Name name = 1; string pin = 2 [debug_redact = true];";
        let text = format!("{head} import 'acme/v1/name.proto'; message T{n} {{ {fields} }}");
        folder.with(&format!("api/src/t{n}.proto"), text)
    });
    let log = |members: &str| {
        let all =
            (0..40).map(|n| format!(r#"{{"@type":"t/T{n}","name":{{"first":"a"}}{members}}}"#));
        format!("{{\"all\":[{}]}}\n", Vec::from_iter(all).join(","))
    };
    let (flags, secret) =
        ("--proto api -t Log --from json --in-framing lines", log(r#","pin":"1234""#));
    assert_eq!(folder.run(&format!("edit --redact {flags}"), &secret).text(), log(""));
    folder.run(&format!("convert {flags} -o log.parquet"), &secret).bytes();
    assert_eq!(folder.run("convert log.parquet --to json", "").text(), secret);
    let broken = r#"{"all":[{"@type":"t/Broken"}]}"#;
    folder.run(&format!("convert {flags}"), broken).refused(1, "Broken");
}

#[test]
fn bufs_configuration_gives_the_roots() {
    let config = "version: v2\r\nmodules:\r\n  - path: src  # ours\r\n    excludes: [src/old]\r\n";
    let folder = tree()
        .with("api/buf.yaml", config)
        .with("api/src/old/acme/v1/name.proto", NAME.replace("first", "old"));
    assert_eq!(folder.run("get first --proto api -t Name", unhex("0a0161")).text(), "a\n");
}

#[test]
fn the_error_ranks_the_types_that_fit() {
    let ranked = "the best first:\n  acme.v1.User\n";
    let maps = "message A { optional string a = 1; } message B { map<string, string> b = 1; optional bool c = 2; }";
    let folder = Folder::new().with("maps.proto", maps);
    folder
        .run("convert --proto maps.proto", unhex("0a06 0a0161 120162"))
        .refused(2, "first:\n  B\n");
    tree().run("convert --proto api", unhex("0a03 0a0161")).refused(2, ranked);
    tree()
        .run("convert --proto api -t Name --to json", unhex("0a03 0a0161 1007"))
        .refused(1, ranked);
    tree().run("convert --proto api -t Name --from json", r#"{"age": 7}"#).refused(1, ranked);
}

#[test]
fn breaking_names_the_file_the_line_and_the_format() {
    let with = |user: &str| {
        tree().with("new/acme/v1/name.proto", NAME).with("new/acme/v1/user.proto", user)
    };
    assert_eq!(with(USER).run("breaking api/src new", "").text(), "");
    let renamed = with(&USER.replace("age =", "years ="));
    assert_eq!(renamed.run("breaking api/src new --wire", "").text(), "");
    let said = renamed.run("breaking api/src new", "").ended(1, "");
    let line = "acme/v1/user.proto:5:3: acme.v1.User.years changed its name from age to years (JSON, FIELD_SAME_NAME)";
    assert_eq!(said.lines().last(), Some(line));
    let retyped = with(&USER.replace("int32", "string"));
    retyped.run("compile -I api/src acme/v1/user.proto --include-imports -o old.binpb", "").bytes();
    assert!(
        retyped
            .run("breaking old.binpb new --wire", "")
            .ended(1, "")
            .contains("from int32 to string")
    );
    retyped.run("breaking api new", "").refused(2, "broken.proto");
}

#[test]
fn roots_that_each_have_a_file_of_one_name_import_their_own() {
    let api = |n| {
        format!(
            "syntax = 'proto3'; package v{n}; import 'common.proto'; message Api {{ Id id = 1; }}"
        )
    };
    let common =
        |n| format!("syntax = 'proto3'; package v{n}; message Id {{ int32 in_v{n} = 1; }}");
    let folder = [1, 2].iter().fold(Folder::new(), |folder, n| {
        folder
            .with(&format!("p/r{n}/api.proto"), api(n))
            .with(&format!("p/r{n}/common.proto"), common(n))
    });
    for n in [1, 2] {
        let line = format!("convert --proto p -t v{n}.Api --compact");
        assert_eq!(folder.run(&line, unhex("0a020807")).text(), format!("id {{ in_v{n}: 7 }}\n"));
    }
    folder.run("convert --proto p -t Api", "").ended(1, "any of v1.Api, v2.Api");
    assert_eq!(folder.run("breaking p p", "").text(), "");
}

#[test]
fn comments_and_strings_declare_and_import_nothing() {
    let decoy =
        "/*\npackage wrong;\nmessage Name { */ option go_package = 'message Name {'; broken";
    let folder = tree().with("api/decoy.proto", decoy);
    assert_eq!(folder.run("get first --proto api -t Name", unhex("0a0161")).text(), "a\n");
}

#[test]
fn one_file_finds_its_imports_by_its_package_or_its_workspace() {
    let line = "get name.first --proto api/src/acme/v1/user.proto -t User";
    assert_eq!(tree().run(line, unhex("0a03 0a0161")).text(), "a\n");
    let folder = (Folder::new().with("api/src/acme/v1/user.proto", USER))
        .with("api/lib/acme/v1/name.proto", NAME)
        .with("api/buf.work.yaml", "version: v1\ndirectories: [src, lib]\n");
    assert_eq!(folder.run(line, unhex("0a03 0a0161")).text(), "a\n");
}

#[cfg(unix)]
#[test]
fn a_folder_with_many_paths_is_read_once() {
    let folder = (0..=40).fold(tree(), |it, n| it.with(&format!("p{n}/keep"), ""));
    let link =
        |target: &str, name: &str| std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
    for n in 0..40 {
        ["a", "b"].iter().for_each(|name| link(&format!("../p{}", n + 1), &format!("p{n}/{name}")));
    }
    link("../../p0", "api/src/modules");
    link("acme", "api/src/alias");
    link("../..", "api/src/up");
    assert_eq!(folder.run("breaking api/src api/src", "").text(), "");
}
