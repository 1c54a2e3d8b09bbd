//! Writes messages as the rows of a Parquet or an Arrow file.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use protomirror::descriptor::Descriptor;
use protomirror::{Error, ErrorKind};
use protomirror_arrow::arrow_schema::TimeUnit;
use protomirror_arrow::file::Writer;
use protomirror_arrow::{Converter, Options};

use crate::args::{OutputConfig, TableOption};
use crate::failure::{Failure, Outcome, refusal};
use crate::io::Output;
use crate::schema::Subject;

/// A table's writer. Its first message starts it, since a registry or another table gives the type
/// only then.
pub struct Table {
    config: Arc<OutputConfig>,
    started: Option<Started>,
}

struct Started {
    root: Descriptor,
    writer: Writer<Pieces>,
    written: Receiver<Vec<u8>>,
}

/// A channel that hands the file's bytes back, because Arrow's writer must own its output.
struct Pieces(Sender<Vec<u8>>);

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.to_vec()).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Table {
    pub fn new(config: Arc<OutputConfig>) -> Self {
        Self { config, started: None }
    }

    /// Writes a binary message as a row. The inner error is about the message.
    pub fn write(
        &mut self,
        record: &[u8],
        subject: &Subject,
        output: &mut Output,
    ) -> Outcome<Result<(), Error>> {
        let Started { root, writer, written } = match &mut self.started {
            Some(started) => started,
            None => {
                let started = self.start(subject)?;
                self.started.insert(started)
            }
        };
        // Another version of the type has the same numbers, and its new fields are kept as unknown
        // ones.
        let (expected, found) = (root.get_full_name(), subject.root.get_full_name());
        if expected != found {
            return Ok(Err(refusal(format!("the table holds {expected}, but this is a {found}"))));
        }
        let result = writer.write_encoded(record).map_err(|error| match error.kind() {
            ErrorKind::IllegalArgument => refusal(format!("{error}\n--table has these options.")),
            _ => error,
        });
        written.try_iter().try_for_each(|piece| output.put(piece)).map(|()| result)
    }

    pub fn finish(mut self, subject: Option<&Subject>, output: &mut Output) -> Outcome<()> {
        let Started { writer, written, .. } = match (self.started.take(), subject) {
            (Some(started), _) => started,
            (None, Some(subject)) => self.start(subject)?,
            (None, None) => {
                return Err(Failure::at(&output.name, "with no records, its type is not known"));
            }
        };
        writer.finish().map_err(|error| Failure::at(&output.name, error))?;
        written.try_iter().try_for_each(|piece| output.put(piece))
    }

    fn start(&self, Subject { schema, root }: &Subject) -> Outcome<Started> {
        let OutputConfig { write, read, format, .. } = &*self.config;
        let options = (Options::new().with_files(schema.pool.get_files()).columns(&write.columns))
            .enums_as_ints(write.enums_as_ints)
            .drop_unknown_fields(read.ignore_unknown)
            .allow_partial(read.partial)
            .recursion_limit(read.recursion_limit);
        let options = write.table.iter().fold(options, |options, option| match option {
            TableOption::Microseconds => options.time_unit(TimeUnit::Microsecond),
            TableOption::TruncateTimes => options.truncate_times(true),
            TableOption::TimesAsStructs => options.times_as_structs(true),
            TableOption::AnyAsJson => options.any_as_json(true),
            TableOption::UpcastUnsigned => options.upcast_unsigned(true),
            TableOption::NullsForDefaults => options.nulls_for_defaults(true),
            TableOption::DropRecursiveFields => options.drop_recursive_fields(true),
        });
        let (converter, (sender, written)) =
            (Converter::new(root, options).map_err(Failure::usage)?, mpsc::channel());
        let writer =
            Writer::new(Pieces(sender), format.of_table(), &converter).map_err(Failure::data)?;
        Ok(Started { root: root.clone(), writer, written })
    }
}
