//! Messages are shared between threads, and builders move between them.

use std::sync::Barrier;
use std::thread;

use protomirror::prelude::*;

use crate::by_name::*;
use crate::storage::Storage;

on_storages!(threads_read_one_message_and_edit_their_own_copies, a_child_outlives_its_parent);

fn threads_read_one_message_and_edit_their_own_copies(storage: &Storage) {
    const ORIGINAL: &str = "0a04080110028a01070a016112020801";
    let message = storage.message("shapes3.Maps", ORIGINAL);
    let map = message.field("string_to_message");
    let start = Barrier::new(4);
    let edit = |id: i32| {
        start.wait();
        assert!(message.get_map(&map).unwrap().contains_key("a").unwrap());
        let mut builder = message.to_builder();
        builder.get_mutable_map(&map).unwrap().into_value_builder("a").unwrap().set("id", id);
        builder
    };
    thread::scope(|scope| {
        for (id, worker) in [2, 3, 4, 5].map(|id| (id, scope.spawn(move || edit(id)))) {
            assert_eq!(
                worker.join().unwrap().hex(),
                format!("0a04080110028a01070a0161120208{id:02x}")
            );
        }
    });
    assert_eq!(message.hex(), ORIGINAL);
}

fn a_child_outlives_its_parent(storage: &Storage) {
    let parent = storage.message("shapes3.Implicit", "8a0103120161");
    let child = parent
        .get_field(&parent.field("implicit_message"))
        .unwrap()
        .as_message()
        .unwrap()
        .to_message();
    drop(parent);
    assert_eq!(thread::spawn(move || child.hex()).join().unwrap(), "120161");
}
