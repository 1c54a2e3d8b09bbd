//! The builder contract, written once and run on every storage.
//!
//! Expected values are protobuf-java's or protoc's, except in `departures`.

#[path = "../../examples/replay/notation.rs"]
mod notation;
#[path = "../../examples/replay/player.rs"]
mod player;

mod by_name;
#[macro_use]
mod storage;

mod all_fields;
mod builders;
mod cases;
mod casts;
mod departures;
mod equality;
mod java_rows;
mod lists;
mod long_values;
mod malformed;
mod maps;
mod pages;
mod properties;
mod streams;
mod threads;
mod traces;
mod typed;
mod unknown_set;
mod views;
