//! Messages as the rows of a Parquet or an Arrow file.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};

use protomirror::descriptor::Descriptor;
use protomirror::{Error, ErrorKind};
use protomirror_arrow::arrow_schema::TimeUnit;
use protomirror_arrow::file::Writer;
use protomirror_arrow::{Converter, Options};

use super::WriteArgs;
use crate::failure::{Failure, Outcome, refusal};
use crate::io::{Format, Output};
use crate::records::read::ReadArgs;
use crate::schema::Subject;

#[derive(clap::Args)]
#[command(next_help_heading = "Parquet and Arrow output")]
pub struct TableArgs {
    /// Write only the columns at these field paths
    #[arg(long, value_name = "PATHS", value_delimiter = ',')]
    columns: Vec<String>,
    /// How fields become columns
    #[arg(long, value_name = "OPTIONS", value_delimiter = ',')]
    table: Vec<TableOption>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TableOption {
    Microseconds,
    TruncateTimes,
    TimesAsStructs,
    AnyAsJson,
    UpcastUnsigned,
    NullsForDefaults,
    DropRecursiveFields,
}

/// It is started by its first message, since a registry or another table gives the type only then.
pub struct Table {
    format: Format,
    args: &'static WriteArgs,
    read: &'static ReadArgs,
    started: Option<Started>,
}

struct Started {
    root: Descriptor,
    writer: Writer<Pieces>,
    written: Receiver<Vec<u8>>,
}

/// Hands the file's bytes back, for the writer wants to own its output.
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
    pub fn new(format: Format, args: &'static WriteArgs, read: &'static ReadArgs) -> Self {
        Self { format, args, read, started: None }
    }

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
        // Another version of the type has the same numbers, and its new fields are kept as unknown ones.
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
                return Err(Failure::at(
                    &output.name,
                    "with no records, the table's type is not known",
                ));
            }
        };
        writer.finish().map_err(|error| Failure::at(&output.name, error))?;
        written.try_iter().try_for_each(|piece| output.put(piece))
    }

    fn start(&self, Subject { schema, root }: &Subject) -> Outcome<Started> {
        let options =
            (Options::new().with_files(schema.pool.get_files()).columns(&self.args.table.columns))
                .enums_as_ints(self.args.json.enums_as_ints)
                .drop_unknown_fields(self.read.ignore_unknown)
                .allow_partial(self.read.partial)
                .recursion_limit(self.read.recursion_limit);
        let options = self.args.table.table.iter().fold(options, |options, option| match option {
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
        let writer = Writer::new(Pieces(sender), self.format.of_table(), &converter)
            .map_err(Failure::data)?;
        Ok(Started { root: root.clone(), writer, written })
    }
}
