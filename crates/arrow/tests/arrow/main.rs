//! `scripts/checks/arrow` compares the values with those of Python's protobuf, in other engines.

mod columns;
mod files;
mod folders;
mod foreign;
mod queries;
mod random;
mod rewriting;
mod times;
mod versions;

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use arrow_array::{ArrayRef, BinaryArray, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use protomirror::compile::Compiler;
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::text;
use protomirror_arrow::file::{Format, Reader, Writer};
use protomirror_arrow::{Converter, Options};

/// The type `M` of a file with these declarations.
fn type_of(syntax: &str, source: &str) -> Descriptor {
    let imports = ["any", "duration", "empty", "timestamp", "wrappers"];
    let imports = imports.map(|name| format!("import 'google/protobuf/{name}.proto';")).concat();
    let source =
        format!("syntax = '{syntax}'; {imports} {source}").replace(" g.", " google.protobuf.");
    let pool =
        Compiler::new().source("m.proto", source).compile(["m.proto"]).unwrap().to_pool().unwrap();
    pool.find_message_type_by_name("M").unwrap().clone()
}

fn converter(source: &str, options: Options) -> Converter {
    Converter::new(&type_of("proto3", source), options).unwrap()
}

fn message(converter: &Converter, text: &str) -> DynamicMessage {
    text::parser().parse_dynamic(converter.message_type(), text).unwrap()
}

fn encoded(converter: &Converter, texts: &[&str]) -> BinaryArray {
    BinaryArray::from_iter_values(texts.iter().map(|text| message(converter, text).to_byte_array()))
}

fn batch(converter: &Converter, texts: &[&str]) -> RecordBatch {
    converter.to_batch(&encoded(converter, texts)).unwrap()
}

fn file_with(bytes: &[u8]) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file.rewind().unwrap();
    file
}

fn reader(bytes: &[u8]) -> Reader {
    let format = if bytes.starts_with(b"PAR1") { Format::Parquet } else { Format::Ipc };
    Reader::new(file_with(bytes), format).unwrap()
}

/// Our Parquet file of these messages.
fn parquet(converter: &Converter, texts: &[&str]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), Format::Parquet, converter).unwrap();
    writer.write_batch(&batch(converter, texts)).unwrap();
    writer.finish().unwrap()
}

fn table(columns: Vec<(&str, ArrayRef)>) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

/// Another tool's Parquet file of `batch`, in row groups of this many rows.
fn their_parquet(batch: &RecordBatch, group_rows: usize) -> Vec<u8> {
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(group_rows));
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

/// Each row's message on one line, or its error.
fn lines(reader: &Reader, converter: &Converter) -> Vec<String> {
    let line =
        |it: protomirror::Result<_>| it.map_or_else(|it| it.to_string(), text::short_debug_string);
    reader.messages(converter).unwrap().map(line).collect()
}

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}
