//! Writes messages as the rows of a Parquet or an Arrow file, or of a folder of them.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use protomirror::descriptor::Descriptor;
use protomirror::util::{FieldPath, Resolution, Step};
use protomirror::{Error, ErrorKind};
use protomirror_arrow::arrow_schema::TimeUnit;
use protomirror_arrow::file::{FolderWriter, Rewriter, Writer};
use protomirror_arrow::{Converter, Options};

use crate::args::{OutputConfig, TableOption};
use crate::failure::{Failure, Outcome, refusal};
use crate::io::{FolderDraft, Output};
use crate::records::read::{Origin, Place, quietly};
use crate::schema::Subject;

/// A table's writer. Its first message starts it, since a registry or another table gives the type
/// only then.
pub struct Table {
    config: Arc<OutputConfig>,
    /// The paths that an edit in place may set. With them, the input's own columns are written.
    pub rewritten: Option<Vec<FieldPath>>,
    started: Option<(Target, Receiver<Vec<u8>>)>,
}

enum Target {
    File(Box<Writer<Pieces>>, Version),
    Folder(Box<FolderWriter>, Version, FolderDraft),
    Input(Box<Rewriter<Pieces>>),
}

/// The table's type, and the ways to it from the other versions that records have come in.
struct Version {
    root: Descriptor,
    name: String,
    resolutions: HashMap<Descriptor, Resolution>,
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
        Self { config, rewritten: None, started: None }
    }

    /// Writes a binary message as a row. The inner error is about the message.
    pub fn write(
        &mut self,
        record: &[u8],
        subject: &Subject,
        source: Option<(&Origin, Place)>,
        output: &mut Output,
    ) -> Outcome<Result<(), Error>> {
        let (origin, place) = source.unzip();
        let (target, written) = match &mut self.started {
            Some(started) => started,
            None => {
                let started = self.start(subject, origin, &output.name)?;
                self.started.insert(started)
            }
        };
        let limit = self.config.read.recursion_limit;
        let result = match target {
            Target::File(writer, version) => {
                version.carry(record, subject, limit, |it| writer.write_encoded(it))
            }
            Target::Folder(writer, version, _) => {
                version.carry(record, subject, limit, |it| writer.write_encoded(it))
            }
            Target::Input(rewriter) => {
                let number = place.and_then(Place::row).expect("only a table is rewritten");
                Ok(quietly(|| rewriter.write_encoded(number, record))
                    .map_err(|it| misfit(&output.name, it))?)
            }
        };
        let result = match result {
            Err(error) if error.kind() == ErrorKind::Io => {
                return Err(Failure::at(&output.name, error));
            }
            Err(error) if error.message().starts_with("the time") => {
                Err(refusal(format!("{error}\n--table has these options.")))
            }
            other => other,
        };
        written.try_iter().try_for_each(|piece| output.put(piece)).map(|()| result)
    }

    pub fn finish(mut self, subject: Option<&Subject>, output: &mut Output) -> Outcome<()> {
        let name = &output.name;
        let (target, written) = match (self.started.take(), subject) {
            (Some(started), _) => started,
            (None, Some(subject)) => self.start(subject, None, name)?,
            (None, None) => {
                return Err(Failure::at(name, "with no records, its type is not known"));
            }
        };
        match target {
            Target::File(writer, _) => {
                writer.finish().map(drop).map_err(|it| Failure::at(name, it))?
            }
            Target::Folder(writer, _, draft) => {
                writer.finish().map_err(|it| Failure::at(name, it))?;
                draft.finish().map_err(|it| Failure::writing(name, &it))?
            }
            Target::Input(rewriter) => {
                quietly(|| rewriter.finish()).map(drop).map_err(|it| misfit(name, it))?
            }
        }
        written.try_iter().try_for_each(|piece| output.put(piece))
    }

    fn start(
        &self,
        subject: &Subject,
        origin: Option<&Origin>,
        name: &str,
    ) -> Outcome<(Target, Receiver<Vec<u8>>)> {
        let (OutputConfig { write, format, path, rejects, .. }, (sender, written)) =
            (&*self.config, mpsc::channel());
        let (format, chosen) = (format.of_table(), write.compression.map(|it| it.of_table()));
        if let Some((paths, input)) =
            self.rewritten.as_ref().zip(origin.and_then(|it| it.table.as_ref()))
        {
            let rewriter =
                Rewriter::new(Pieces(sender), &input.reader, &input.converter, paths, chosen);
            return Ok((Target::Input(rewriter.map_err(|it| misfit(name, it))?.into()), written));
        }
        let converter =
            Converter::new(&subject.root, self.options(subject)).map_err(Failure::usage)?;
        let compression = chosen.unwrap_or(format.default_compression());
        let (root, resolutions) = (subject.root.clone(), HashMap::new());
        let version = Version { root, name: subject.schema.name.clone(), resolutions };
        let Some(path) = path.as_deref().filter(|_| !write.partition_by.is_empty()) else {
            let writer = Writer::with_compression(Pieces(sender), format, &converter, compression);
            return Ok((
                Target::File(writer.map_err(|it| Failure::at(name, it))?.into(), version),
                written,
            ));
        };
        let key = |text: &String| match subject.schema.path(&subject.root, text)?.steps() {
            [Step::Field(field)] => Ok(field.clone()),
            _ => Err(Failure::usage(format_args!(
                "--partition-by takes a field of the message itself, not {text}"
            ))),
        };
        let keys: Vec<_> = write.partition_by.iter().map(key).collect::<Outcome<_>>()?;
        // A signal ends the process as soon as one handler is done, and the rejects' comes first.
        let draft =
            FolderDraft::new(path, rejects.is_none()).map_err(|it| Failure::writing(name, &it))?;
        let writer = FolderWriter::new(draft.path(), format, &converter, &keys, compression);
        let writer = writer.map_err(|error| match error.kind() {
            ErrorKind::IllegalArgument => {
                Failure::usage(format_args!("in --partition-by: {error}"))
            }
            _ => Failure::at(name, error),
        })?;
        Ok((Target::Folder(writer.into(), version, draft), written))
    }

    fn options(&self, subject: &Subject) -> Options {
        let OutputConfig { write, read, .. } = &*self.config;
        let options = (Options::new()
            .with_files(subject.schema.whole_pool().get_files())
            .columns(&write.columns))
        .enums_as_ints(write.enums_as_ints)
        .drop_unknown_fields(read.ignore_unknown)
        .allow_partial(read.partial)
        .recursion_limit(read.recursion_limit);
        write.table.iter().fold(options, |options, option| match option {
            TableOption::Microseconds => options.time_unit(TimeUnit::Microsecond),
            TableOption::Nanoseconds => options.time_unit(TimeUnit::Nanosecond),
            TableOption::TruncateTimes => options.truncate_times(true),
            TableOption::TimesAsStructs => options.times_as_structs(true),
            TableOption::AnyAsJson => options.any_as_json(true),
            TableOption::UpcastUnsigned => options.upcast_unsigned(true),
            TableOption::NullsForDefaults => options.nulls_for_defaults(true),
            TableOption::DropRecursiveFields => options.drop_recursive_fields(true),
        })
    }
}

impl Version {
    /// Passes `write` a record of the type `subject` as one of the table's type. The fields that only
    /// a later version has become unknown ones.
    fn carry(
        &mut self,
        record: &[u8],
        subject: &Subject,
        recursion_limit: u32,
        write: impl FnOnce(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if subject.root == self.root {
            return write(record);
        }
        let (expected, found) = (self.root.get_full_name(), subject.root.get_full_name());
        if expected != found {
            return Err(refusal(format!("the table holds {expected}, but this is a {found}")));
        }
        let resolution = self.resolutions.entry(subject.root.clone()).or_insert_with(|| {
            let resolution = Resolution::new(&subject.root, &self.root);
            resolution.with_names(&subject.schema.name, &self.name).recursion_limit(recursion_limit)
        });
        write(&resolution.apply(record)?)
    }
}

/// The failure for an edit that the table's own columns cannot take.
fn misfit(name: &str, error: Error) -> Failure {
    let is_about_columns = error.kind() == ErrorKind::IllegalArgument;
    let hint = if is_about_columns {
        "\nAnother file would get columns of the schema's types."
    } else {
        ""
    };
    Failure::at(name, format_args!("{error}{hint}"))
}
