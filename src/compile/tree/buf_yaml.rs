//! Parses buf.yaml and buf.work.yaml as messages, so that a key of the wrong type gets an error with
//! its line.

use std::sync::LazyLock;

use crate::compile::Compiler;
use crate::descriptor::Descriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{MessageRef, ValueRef};
use crate::{Result, json, yaml};

/// The keys that say which files a schema has and how it may change. The numbers mean nothing.
const SCHEMA: &str = r#"
syntax = "proto3";

import "google/protobuf/struct.proto";

message Config {
  string version = 1;
  // buf.work.yaml
  repeated string directories = 2;
  // buf.yaml before version 2
  Build build = 3;
  // buf.yaml from version 2
  repeated Module modules = 4;
  Breaking breaking = 5;
  repeated string deps = 6;
  repeated google.protobuf.Value plugins = 7;
  repeated google.protobuf.Value policies = 8;
}

message Build {
  repeated string roots = 1;
  repeated string excludes = 2;
}

message Module {
  string path = 1;
  repeated string includes = 2;
  repeated string excludes = 3;
  Breaking breaking = 4;
}

message Breaking {
  repeated string use = 1;
  repeated string except = 2;
  repeated string ignore = 3;
  map<string, google.protobuf.Value> ignore_only = 4;
  bool ignore_unstable_packages = 5;
  bool disable_builtin = 6;
}
"#;

/// Parses either file. Keys that [`SCHEMA`] lacks, such as `lint`, are passed over.
pub(super) fn parse(text: &[u8]) -> Result<DynamicMessage> {
    static CONFIG: LazyLock<Descriptor> = LazyLock::new(|| {
        let compiled = Compiler::new().source("buf.proto", SCHEMA).compile(["buf.proto"]);
        let pool = compiled.and_then(|it| it.to_pool()).expect("the schema is valid");
        pool.find_message_type_by_name("Config").expect("the schema declares it").clone()
    });
    yaml::parse_dynamic(&CONFIG, text, json::parser().ignoring_unknown_fields())
}

/// The values of the field `key`: a list's elements, a map's entries, or one value if it is set.
pub(super) fn values<'m>(owner: MessageRef<'m>, key: &str) -> Vec<ValueRef<'m>> {
    match owner.get_all_fields().find(|(field, _)| field.get_name() == key) {
        Some((field, _)) if field.is_repeated() => {
            owner.get_list(field).into_iter().flatten().collect()
        }
        found => found.map(|(_, value)| value).into_iter().collect(),
    }
}

pub(super) fn strings(owner: MessageRef<'_>, key: &str) -> Vec<String> {
    values(owner, key).into_iter().filter_map(|it| Some(it.as_str()?.to_owned())).collect()
}

pub(super) fn child<'m>(owner: MessageRef<'m>, key: &str) -> Option<MessageRef<'m>> {
    values(owner, key).pop()?.as_message()
}
