//! Reads the rows of a Parquet or an Arrow file.

use std::fs::File;
use std::io::{self, Seek};
use std::sync::Arc;

use protomirror_arrow::file::Reader;
use protomirror_arrow::{Converter, Options};

use super::panics::quietly;
use super::records::Records;
use crate::args::InputConfig;
use crate::failure::{Failure, Outcome};
use crate::io::{Format, Input};
use crate::schema::{Schema, Subject};

/// Opens a table. `given` is the type from the command line; without it, the file must record its
/// own.
pub fn open(
    mut input: Input,
    format: Format,
    given: Option<&Arc<Subject>>,
    InputConfig { schema, read, .. }: &InputConfig,
) -> Outcome<(Records, Arc<Subject>)> {
    let name = input.name.clone();
    let fail = |error: protomirror::Error| Failure::at(&name, error);
    let file = match input.path.as_ref().filter(|_| input.len.is_some()) {
        Some(path) => File::open(path),
        None => spool(&mut input),
    };
    let file = file.map_err(|it| fail(it.into()))?;
    let reader = quietly(|| Reader::new(file, format.of_table())).map_err(fail)?;
    let subject = match given {
        Some(subject) => subject.clone(),
        None => {
            let (pool, recorded) = reader.recorded_type().map_err(fail)?.ok_or_else(|| {
                Failure::usage(format_args!(
                    "{name} records no schema; give one with --proto, and --type"
                ))
            })?;
            let name = schema.type_name.as_deref().unwrap_or(recorded.get_full_name());
            let own = if schema.source.is_given() {
                schema.load_type(name)?.schema
            } else {
                Schema::new(pool)
            };
            let root = schema.source.find_type(&own, name)?;
            Arc::new(Subject { schema: own.with_hex(&read.hex, &root)?, root })
        }
    };
    let options =
        Options::new().with_files(subject.schema.files()).recursion_limit(read.recursion_limit);
    let options = options.allow_partial(read.partial).ignore_unknown_columns(read.ignore_unknown);
    let messages = reader.messages(&Converter::new(&subject.root, options).map_err(fail)?);
    Ok((Records::Table(messages.map_err(fail)?.into(), 0), subject))
}

/// Copies a piped or compressed table to a temporary file, since its index is at its end.
fn spool(input: &mut Input) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut input.bytes, &mut file)?;
    file.rewind().map(|()| file)
}
