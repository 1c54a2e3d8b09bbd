//! The rows of a Parquet or an Arrow file.

use std::fs::File;
use std::io::{self, Seek};
use std::panic;
use std::path::Path;

use protomirror_arrow::file::Reader;
use protomirror_arrow::{Converter, Options};

use super::{ReadArgs, Records};
use crate::failure::{Failure, Outcome};
use crate::io::{Format, Input, file_of};
use crate::schema::{Schema, SchemaArgs, Subject};

/// `given` is the type from the command line. Without it, the file must record its own.
pub fn open(
    (mut input, path, format): (Input, Option<&Path>, Format),
    given: Option<&'static Subject>,
    (schema, read): (&SchemaArgs, &ReadArgs),
) -> Outcome<(Records, &'static Subject)> {
    let name = input.name.clone();
    let fail = |error: protomirror::Error| Failure::at(&name, error);
    let file = match file_of(path).filter(|_| input.len.is_some()) {
        Some(path) => File::open(path),
        None => spool(&mut input),
    };
    hide_panics_of_readers();
    let reader =
        Reader::new(file.map_err(|it| fail(it.into()))?, format.of_table()).map_err(fail)?;
    let subject = match given {
        Some(subject) => subject,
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
            crate::forever(Subject { schema: own.with_hex(&read.hex, &root)?, root })
        }
    };
    let options =
        Options::new().with_files(subject.schema.files()).recursion_limit(read.recursion_limit);
    let options = options.allow_partial(read.partial).ignore_unknown_columns(read.ignore_unknown);
    let messages = reader.messages(&Converter::new(&subject.root, options).map_err(fail)?);
    Ok((Records::Table(messages.map_err(fail)?.into(), 0), subject))
}

/// A table has its index at its end, so one from a pipe goes to a file first.
fn spool(input: &mut Input) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut input.bytes, &mut file)?;
    file.rewind().map(|()| file)
}

/// The reader turns Arrow's panics on damaged files into errors, which are reported as such.
fn hide_panics_of_readers() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !protomirror_arrow::file::is_reading() {
                usual(panic);
            }
        }));
    });
}
