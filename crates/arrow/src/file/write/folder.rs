//! Writes messages to a folder of part files, partitioned as Hive does it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::sync::Arc;

use protomirror::Result;
use protomirror::bytes::Bytes;
use protomirror::descriptor::{FieldDescriptor, FieldType};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;
use protomirror::wire::slice::RawValue;

use super::writer::Writer;
use crate::converter::Converter;
use crate::encode::copies::occurrences;
use crate::error::misfit;
use crate::file::format::{Compression, Format};
use crate::file::hive;
use crate::options::Options;
use crate::plan::TablePlan;
use crate::rows::Rows;

/// Once the rows that wait take this much memory, the largest partitions are written.
const WAITING_BYTES: usize = 64 << 20;

/// The longest name that common file systems allow.
const MAX_NAME: usize = 255;

/// Writes messages to a folder such as `orders/state=DONE/part-00000.parquet`.
///
/// The files have no columns for the keys. Rows wait in memory, and one file is open at a time, so
/// there may be any number of partitions. Only [`finish`](Self::finish) writes the last rows.
///
/// After a row that does not fit, writing can go on. After an error of the kind `Io` it cannot.
pub struct FolderWriter {
    folder: PathBuf,
    format: Format,
    compression: Compression,
    keys: Vec<FieldDescriptor>,
    /// The converter of the parts, which has no columns for the keys.
    converter: Converter,
    /// A batch in which each row is tried, so that a bad one fails when it is given.
    trial: Rows,
    /// The rows that wait, by the path of their partition. Each has its length before it.
    waiting: BTreeMap<String, Vec<u8>>,
    waiting_bytes: usize,
    /// How many files have been written.
    parts: usize,
}

impl FolderWriter {
    /// Creates `folder`, unless it is there and empty. The `keys` are fields of the converter's type,
    /// outermost folder first. Each must be a single string, integer, bool or enum, and not sensitive.
    pub fn new(
        folder: impl Into<PathBuf>,
        format: Format,
        converter: &Converter,
        keys: &[FieldDescriptor],
        compression: Compression,
    ) -> Result<Self> {
        let (root, folder) = (converter.message_type(), folder.into());
        for (index, key) in keys.iter().enumerate() {
            use FieldType::*;
            let problem = match key.get_type() {
                _ if !root.get_fields().contains(key) => "it is no field of the table's type",
                _ if keys[..index].contains(key) => "it is given twice",
                _ if key.is_sensitive() => "it is sensitive, and paths show in every log",
                _ if key.is_repeated() => "it is repeated",
                Message | Group | Bytes | Float | Double => {
                    "it is no string, integer, bool or enum"
                }
                _ => continue,
            };
            return Err(misfit(format!("{} cannot name folders: {problem}", key.get_full_name())));
        }
        let partition_keys = keys.iter().map(FieldDescriptor::get_number).collect();
        let options = Options { partition_keys, ..converter.plan.options.clone() };
        let converter = Converter { plan: Arc::new(TablePlan::new(root, options)?) };
        // What no part could be written with is refused before the folder is touched.
        Writer::with_compression(io::sink(), format, &converter, compression)?;
        fs::create_dir_all(&folder)?;
        if fs::read_dir(&folder)?.next().is_some() {
            return Err(io::Error::from(io::ErrorKind::DirectoryNotEmpty).into());
        }
        let (keys, trial, (waiting, waiting_bytes, parts)) =
            (keys.to_vec(), Rows::new(&converter.plan), Default::default());
        Ok(Self {
            folder,
            format,
            compression,
            keys,
            converter,
            trial,
            waiting,
            waiting_bytes,
            parts,
        })
    }

    /// Adds any message or builder whose type has the name of the converter's.
    pub fn write(&mut self, message: impl MessageOrBuilder) -> Result<()> {
        self.converter.check_type(message.get_descriptor_for_type())?;
        let mut bytes = Vec::new();
        message.as_message_ref().write_to(&mut bytes)?;
        self.write_encoded(&bytes)
    }

    /// Adds a message in the binary format.
    pub fn write_encoded(&mut self, bytes: &[u8]) -> Result<()> {
        let plan = &self.converter.plan;
        let message = plan.parse(Bytes::copy_from_slice(bytes), false)?;
        let names = self.keys.iter().map(|key| folder_name(key, &message, bytes));
        let partition = names.collect::<Result<Vec<_>>>()?.join("/");
        if self.trial.size > 1 << 20 {
            self.trial = Rows::new(plan);
        }
        self.trial.push(plan, bytes)?;
        let overhead = size_of::<(String, Vec<u8>)>() + partition.len();
        let rows = self.waiting.entry(partition).or_default();
        let before = rows.len();
        protomirror::wire::append::delimited(rows, bytes);
        self.waiting_bytes += rows.len() - before + if before == 0 { overhead } else { 0 };
        if self.waiting_bytes < WAITING_BYTES { Ok(()) } else { self.write_largest() }
    }

    /// Writes the rows that still wait. If there were none at all, one empty file records the schema.
    pub fn finish(mut self) -> Result<()> {
        if self.parts == 0 && self.waiting.is_empty() {
            let names: Vec<_> = self.keys.iter().map(|key| hive::folder_name(key, None)).collect();
            self.waiting.insert(names.join("/"), Vec::new());
        }
        std::mem::take(&mut self.waiting)
            .iter()
            .try_for_each(|(path, rows)| self.write_part(path, rows))
    }

    /// Writes the partitions with the most rows, until half of the memory is free.
    fn write_largest(&mut self) -> Result<()> {
        let mut by_size: Vec<_> = std::mem::take(&mut self.waiting).into_iter().collect();
        by_size.sort_by_key(|(_, rows)| Reverse(rows.len()));
        for (partition, rows) in by_size {
            if self.waiting_bytes <= WAITING_BYTES / 2 {
                self.waiting.insert(partition, rows);
                continue;
            }
            self.write_part(&partition, &rows)?;
            self.waiting_bytes -= size_of::<(String, Vec<u8>)>() + partition.len() + rows.len();
        }
        Ok(())
    }

    fn write_part(&mut self, partition: &str, mut rows: &[u8]) -> Result<()> {
        let extension = if self.format == Format::Parquet { "parquet" } else { "arrow" };
        let folder = self.folder.join(partition);
        fs::create_dir_all(&folder)?;
        let file = File::create_new(folder.join(format!("part-{:05}.{extension}", self.parts)))?;
        self.parts += 1;
        let output = BufWriter::new(file);
        let mut writer =
            Writer::with_compression(output, self.format, &self.converter, self.compression)?;
        while let Some(row) = protomirror::wire::slice::delimited(&mut rows) {
            writer.write_encoded(row)?;
        }
        writer.finish().map(drop)
    }
}

/// The name of the folder for the value of `key` in `message`, whose encoding is `bytes`.
fn folder_name(key: &FieldDescriptor, message: &DynamicMessage, bytes: &[u8]) -> Result<String> {
    let text = match message.get_field(key)? {
        _ if key.has_presence() && !message.has_field(key)? => None,
        // Spark reads no folder with an empty value. Without presence, a null means the same.
        ValueRef::String("") if !key.has_presence() => None,
        ValueRef::String(text) if key.needs_utf8_check() => Some(text.to_owned()),
        ValueRef::String(text) => {
            let last = occurrences(bytes).flatten().filter(|it| it.is_of(key)).last();
            if last.is_some_and(|it| it.value != RawValue::Delimited(text.as_bytes())) {
                return Err(misfit("a folder's name must be UTF-8").within(key.get_name()));
            }
            Some(text.to_owned())
        }
        ValueRef::Enum(values, number) => Some(match values.find_value_by_number(number) {
            Some(value) => value.get_name().to_owned(),
            None => number.to_string(),
        }),
        ValueRef::Bool(value) => Some(value.to_string()),
        ValueRef::I32(value) => Some(value.to_string()),
        ValueRef::I64(value) => Some(value.to_string()),
        ValueRef::U32(value) => Some(value.to_string()),
        other => other.as_u64().map(|it| it.to_string()),
    };
    let name = hive::folder_name(key, text.as_deref());
    match name.len() {
        ..=MAX_NAME => Ok(name),
        _ => {
            Err(misfit(format!("a folder's name cannot pass {MAX_NAME} bytes"))
                .within(key.get_name()))
        }
    }
}

impl fmt::Debug for FolderWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FolderWriter").field(&self.folder).field(&self.converter).finish()
    }
}
