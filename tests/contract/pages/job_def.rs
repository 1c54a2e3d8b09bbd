use protomirror::ErrorKind::IllegalArgument;
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;
use protomirror_protos::tensorflow::{JobDef, JobDefBuilder, JobDefOrBuilder};

use crate::by_name::*;

inherited_methods!(JobDef, JobDefBuilder, "tensorflow.JobDef", "0a02707312050801120161");

fn sample() -> JobDefBuilder {
    let mut builder = JobDef::new_builder();
    builder.set_name("ps").put_tasks(1, "a");
    builder
}

fn tasks(job: &impl JobDefOrBuilder) -> Vec<(i32, &str)> {
    job.get_tasks_map().iter().map(|(key, value)| (*key, value.as_str())).collect()
}

#[test]
fn get_set_and_clear_name() {
    let mut builder = sample();
    assert_eq!(builder.set_name(String::from("worker")).get_name(), "worker");
    assert_eq!(builder.clear_name().get_name(), "");
}

#[test]
fn get_and_set_name_bytes() {
    let mut builder = sample();
    assert_eq!(builder.set_name_bytes(b"caf\xc3\xa9").unwrap().get_name(), "café");
    refused(builder.set_name_bytes(b"\xff"), IllegalArgument);
    assert_eq!(builder.get_name_bytes(), b"caf\xc3\xa9");
}

#[test]
fn contains_tasks_and_get_tasks_count() {
    let builder = sample();
    assert!(builder.contains_tasks(1) && !builder.contains_tasks(2));
    assert_eq!(builder.get_tasks_count(), 1);
}

#[test]
fn get_tasks_or_default_and_or_throw() {
    let builder = sample();
    assert_eq!(builder.get_tasks_or_default(1, "none"), "a");
    assert_eq!(builder.get_tasks_or_default(2, "none"), "none");
    assert_eq!(builder.get_tasks_or_throw(1).unwrap(), "a");
    refused(builder.get_tasks_or_throw(2), IllegalArgument);
}

#[test]
fn put_tasks_keeps_a_keys_position() {
    let mut builder = sample();
    builder.put_tasks(0, "b").put_tasks(1, "c");
    assert_eq!(tasks(&builder), [(1, "c"), (0, "b")]);
    assert_eq!(tasks(&builder.build().unwrap()), [(1, "c"), (0, "b")]);
}

#[test]
fn put_all_remove_and_clear_tasks() {
    let mut builder = sample();
    builder.put_all_tasks([(3, "c"), (2, "b")]).remove_tasks(1).remove_tasks(9);
    assert_eq!(tasks(&builder), [(3, "c"), (2, "b")]);
    assert_eq!(builder.clear_tasks().get_tasks_count(), 0);
}

#[test]
#[expect(deprecated)]
fn get_tasks_and_get_mutable_tasks_are_deprecated() {
    let mut builder = sample();
    builder.get_mutable_tasks().insert(2, "b".into());
    assert_eq!(builder.get_tasks().len(), 2);
    assert_eq!(tasks(&builder), [(1, "a"), (2, "b")]);
}

#[test]
fn internal_get_map_field_and_its_mutable_form() {
    let mut builder = sample();
    builder.internal_get_mutable_map_field(2).unwrap().put(2, "b").unwrap();
    assert_eq!(tasks(&builder), [(1, "a"), (2, "b")]);
    let map = builder.internal_get_map_field(2).unwrap();
    assert_eq!(map.get(1).unwrap(), Some(ValueRef::String("a")));
    assert!(builder.internal_get_map_field(1).is_err());
}

#[test]
fn add_and_set_repeated_field_take_entries() {
    let mut builder = sample();
    let field = builder.field("tasks");
    let mut entry = builder.new_builder_for_field(&field).unwrap();
    builder
        .add_repeated_field(&field, entry.set("key", 2).set("value", "b").build().unwrap())
        .unwrap();
    builder.set_repeated_field(&field, 0, entry.set("key", 3).build().unwrap()).unwrap();
    assert_eq!(tasks(&builder), [(3, "b"), (2, "b")]);
}
