//! Reads the rows of a Parquet or an Arrow file.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex};

use protomirror::indexmap::IndexMap;
use protomirror::prelude::*;
use protomirror::{Error, Result};
use protomirror_arrow::file::{Query, Reader, Rows};
use protomirror_arrow::{Converter, Options};

use super::panics::quietly;
use super::question::Question;
use super::records::{Place, Raw};
use crate::args::{InputConfig, InputFile, ReadArgs};
use crate::failure::{Failure, Outcome, lock};
use crate::io::Input;
use crate::schema::{Schema, Subject};

/// An open table, as its rows refer to it.
pub struct Table {
    pub reader: Reader,
    pub converter: Converter,
    /// The flags with which its rows are parsed.
    pub read: ReadArgs,
    /// The errors of the rows that do not fit, each until a worker comes to its row.
    errors: Mutex<HashMap<u64, Error>>,
}

self_cell::self_cell! {
    /// The rows that a command wants of a table. Their conditions borrow from the schema.
    struct SubjectRows {
        owner: Arc<Subject>,
        #[not_covariant]
        dependent: OptionalRows,
    }
}

type OptionalRows<'s> = Option<Rows<'s>>;

/// A table's rows, as records in the binary format.
pub struct TableRecords {
    pub table: Arc<Table>,
    rows: SubjectRows,
}

impl TableRecords {
    /// Opens the table `file`, and gives the type of its rows too: the `given` one, or else its own.
    pub fn open(
        file: &InputFile,
        given: Option<&Arc<Subject>>,
        config: &InputConfig,
        question: &Question,
    ) -> Outcome<(Self, Arc<Subject>)> {
        let own = || subject_of(std::slice::from_ref(file), config)?.ok_or_else(|| no_schema(file));
        let subject = given.cloned().map_or_else(own, Ok)?;
        let (reader, mut read) = (open(file)?, config.read.clone());
        let options = (Options::new().with_files(subject.schema.all_files()))
            .recursion_limit(read.recursion_limit)
            .allow_partial(read.partial)
            .ignore_unknown_columns(read.ignore_unknown);
        let converter = Converter::new(&subject.root, options).map_err(Failure::usage)?;
        let rows = SubjectRows::try_new(subject.clone(), |subject| {
            let conditions = question.filter.compile(subject, &config.read)?.conditions;
            let query = conditions.into_iter().fold(Query::new(), Query::filter);
            let query = question.paths.iter().cloned().fold(query, Query::select);
            let rows =
                quietly(|| reader.query(&converter, query)).map_err(|it| misfit(file, &it))?;
            read.partial |= rows.lacks_required_fields() && !question.needs_required_fields;
            Ok::<_, Failure>(Some(rows))
        })?;
        read.partial |= question.paths.is_some();
        read.ignore_unknown &= !question.rewrites;
        let table = Table { reader, converter, read, errors: Mutex::default() };
        Ok((Self { table: table.into(), rows }, subject))
    }

    pub fn next(&mut self) -> Result<Option<Raw>> {
        let next = self.rows.with_dependent_mut(|_, rows| quietly(|| rows.as_mut()?.next()));
        match next.transpose() {
            Ok(row) => {
                Ok(row.map(|it| Raw { bytes: it.encoded.to_vec(), place: Place::Row(it.number) }))
            }
            Err(error) => {
                let Some(number) = error.record() else { return Err(error) };
                lock(&self.table.errors).insert(number, error);
                Ok(Some(Raw { bytes: Vec::new(), place: Place::BadRow(number) }))
            }
        }
    }

    /// Counts the rows, and leaves none.
    pub fn count(&mut self) -> Result<u64> {
        self.rows
            .with_dependent_mut(|_, rows| quietly(|| rows.take().map_or(Ok(0), Rows::count_rows)))
    }
}

impl Table {
    /// Fails if the row at `place` does not fit the type.
    pub fn check_row(&self, place: Place) -> Result<()> {
        let Place::BadRow(number) = place else { return Ok(()) };
        lock(&self.errors).remove(&number).map_or(Ok(()), Err)
    }
}

/// The type that `files` are read as when the command line does not name both a schema and a type.
/// It is `None` if they record types of different names, so that each must keep its own.
pub fn subject_of(files: &[InputFile], config: &InputConfig) -> Outcome<Option<Arc<Subject>>> {
    let (InputConfig { schema: given, read, .. }, Some(recorded)) = (config, recorded(files)?)
    else {
        return Ok(None);
    };
    let name = given.type_name.as_deref().unwrap_or(recorded.root.get_full_name());
    let schema =
        if given.source.is_given() { given.load_type(name)?.schema } else { recorded.schema };
    let root = given.source.find_type(&schema, name)?;
    Ok(Some(Subject { schema: schema.with_hex(&read.hex, &root)?, root }.into()))
}

/// A type that holds every version that `files` record, where later files are newer. It is `None` if
/// they record types of different names, and an error if they record none.
pub fn recorded(files: &[InputFile]) -> Outcome<Option<Subject>> {
    let (mut versions, mut last) = (IndexMap::new(), None);
    for file in files {
        let found = open(file)?.recorded_type().map_err(|it| Failure::at(file.name(), it))?;
        let Some((pool, root)) = found.filter(|(_, root)| last.as_ref() != Some(root)) else {
            continue;
        };
        let key = (root.get_full_name().to_owned(), pool.to_file_descriptor_set().to_byte_array());
        let schema = Schema { name: format!("the schema of {}", file.name()), ..Schema::new(pool) };
        last = Some(root.clone());
        versions.shift_remove(&key);
        versions.insert(key, Subject { schema, root });
    }
    let newest = last.ok_or_else(|| no_schema(&files[0]))?;
    let versions: Vec<_> = versions.values().collect();
    let are_versions = versions.iter().all(|it| it.root.get_name() == newest.get_name());
    are_versions.then(|| Subject::uniting(&versions).map_err(Failure::data)).transpose()
}

fn open(file: &InputFile) -> Outcome<Reader> {
    let format = file.layout.format.of_table();
    let opened = match (&file.part, &file.path, copy_of(file)?) {
        (Some(part), ..) => quietly(|| part.open()),
        (_, Some(path), Some(copy)) => {
            quietly(|| Reader::with_path(copy.try_clone()?, path, format))
        }
        (_, None, Some(copy)) => quietly(|| Reader::new(copy.try_clone()?, format)),
        (_, path, None) => quietly(|| Reader::open(path.clone().unwrap_or_default(), format)),
    };
    opened.map_err(|error| Failure::at(file.name(), error))
}

/// A temporary copy of a piped or compressed table, whose index is at its end.
fn copy_of(file: &InputFile) -> Outcome<Option<&File>> {
    if file.part.is_none() && file.copy.get().is_none() {
        let mut input = Input::open(file.path.as_deref(), file.layout)?;
        if input.path.is_none() || input.len.is_none() {
            let copy = tempfile::tempfile()
                .and_then(|mut copy| io::copy(&mut input.bytes, &mut copy).map(|_| copy));
            _ = file.copy.set(copy.map_err(|error| Failure::at(input.name, error))?);
        }
    }
    Ok(file.copy.get())
}

fn no_schema(file: &InputFile) -> Failure {
    Failure::usage(format_args!(
        "{} records no schema; give one with --proto, and --type",
        file.name()
    ))
}

/// The failure for a table whose columns do not fit the type.
fn misfit(file: &InputFile, error: &Error) -> Failure {
    let is_unknown = error.message().starts_with("the column matches no field");
    let hint = if is_unknown { "\nTo pass over such columns, give --ignore-unknown." } else { "" };
    Failure::at(file.name(), format_args!("{error}{hint}"))
}
