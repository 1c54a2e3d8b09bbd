//! Resolves the flags of a command that reads or writes messages into an owned configuration.

use std::path::{Path, PathBuf};

use super::filter::FilterArgs;
use super::input_file::InputFile;
use super::read::{HeaderArgs, InputArgs, ReadArgs};
use super::unused::{check_read_flags, check_write_flags};
use super::write::WriteArgs;
use crate::failure::{Failure, Outcome};
use crate::io::{Format, Framing, Layout, PartialLayout, file_of, is_same_file};
use crate::schema::{RegistryArgs, SchemaArgs};

// The flags of `convert`, `get` and `edit`, which turn a stream of messages into another.
#[derive(clap::Args)]
pub struct StreamArgs {
    /// The inputs, which may be compressed, or folders of tables [default: standard input]
    #[arg(help_heading = None::<&str>)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    /// Set bad records aside in this file, unchanged, and go on
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    rejects: Option<PathBuf>,
    /// Write Confluent's records for this subject: of its latest schema, or of --proto, which is registered
    #[cfg_attr(not(feature = "registry"), arg(skip))]
    #[cfg_attr(
        feature = "registry",
        arg(long, value_name = "NAME", requires = "registry", help_heading = "Output")
    )]
    subject: Option<String>,
    #[command(flatten)]
    write: WriteArgs,
}

/// The inputs of a command, their schema, and how to parse them.
pub struct InputConfig {
    /// At least one.
    pub files: Vec<InputFile>,
    pub schema: SchemaArgs,
    #[cfg_attr(not(feature = "registry"), allow(dead_code))]
    pub registry: RegistryArgs,
    /// The registry's subject, if the command produces records for one.
    #[cfg_attr(not(feature = "registry"), allow(dead_code))]
    pub subject: Option<String>,
    pub headers: HeaderArgs,
    pub read: ReadArgs,
}

/// The output of a command, and which records go there. Its framing may follow the input's, so
/// [`layout`](Self::layout) settles that once the input is open.
pub struct OutputConfig {
    /// `None` for standard output.
    pub path: Option<PathBuf>,
    pub replaces_input: bool,
    /// Whether the input is a table that is edited in place, and keeps its own columns.
    pub rewrites_table: bool,
    /// Whether each record gets the header of `--subject`.
    pub has_subject: bool,
    pub purpose: Purpose,
    pub format: Format,
    given: PartialLayout,
    pub write: WriteArgs,
    /// The flags for reading, some of which hold for printing too.
    pub read: ReadArgs,
    pub filter: FilterArgs,
    /// Whether a record that breaks a rule of its schema is a bad one.
    pub validates: bool,
    pub rejects: Option<PathBuf>,
}

/// The kind of thing that a command writes, which decides the formats that it may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Messages,
    /// Edited messages, which keep the input's format, encoding and headers by default.
    Edit,
    /// The values at one path.
    Values,
    /// The values at several paths.
    Rows,
    /// The number of records.
    Count,
}

impl InputArgs {
    /// No `files` means standard input.
    pub fn resolve(self, files: &[PathBuf]) -> Outcome<InputConfig> {
        self.resolve_for(files, None)
    }

    fn resolve_for(self, files: &[PathBuf], subject: Option<String>) -> Outcome<InputConfig> {
        let Self { registry, schema, read, headers } = self;
        let paths =
            files.iter().map(|it| file_of(Some(it))).chain(files.is_empty().then_some(None));
        let mut files = Vec::new();
        for (argument, path) in paths.enumerate() {
            let mut given = read.framing.given(read.from, path);
            given.has_header |= registry.url.is_some() && subject.is_none();
            files.extend(InputFile::resolve(argument, path, given)?);
        }
        #[cfg(feature = "registry")]
        let flags = [("force-type", headers.force_type), ("indexes", headers.indexes.is_some())];
        #[cfg(not(feature = "registry"))]
        let flags = [("force-type", headers.force_type)];
        match flags.iter().find(|it| it.1 && !files.iter().any(|it| it.layout.has_header)) {
            Some((flag, _)) => {
                Err(Failure::usage(format_args!("--{flag} is for input with Confluent's headers")))
            }
            None => Ok(InputConfig { files, schema, registry, subject, headers, read }),
        }
    }
}

impl InputConfig {
    pub fn formats(&self) -> Vec<Format> {
        self.files.iter().map(|it| it.layout.format).collect()
    }

    /// Refuses to write a report over an input.
    pub fn check_report(&self, output: Option<&Path>) -> Outcome<()> {
        match self.has_file(output) {
            true => Err(Failure::usage("the report would replace an input")),
            false => Ok(()),
        }
    }

    /// Whether the file at `path` is one of the inputs.
    fn has_file(&self, path: Option<&Path>) -> bool {
        self.files.iter().any(|it| is_same_file(path, it.path.as_deref()))
    }
}

impl StreamArgs {
    /// `has_values` says whether the command takes or prints scalars that `--hex` may spell.
    pub fn resolve(
        self,
        purpose: Purpose,
        filter: FilterArgs,
        has_values: bool,
    ) -> Outcome<(InputConfig, OutputConfig)> {
        let Self { files, input, rejects, subject, write } = self;
        let has_subject = subject.is_some();
        let (input, path) = (input.resolve_for(&files, subject)?, file_of(write.output.as_deref()));
        let purpose = if filter.count { Purpose::Count } else { purpose };
        let (replaces_input, formats) = (input.has_file(path), input.formats());
        if replaces_input && formats.len() > 1 {
            return Err(Failure::usage("the output would replace one of several inputs"));
        } else if replaces_input && filter.count {
            return Err(Failure::usage("the count would replace the input"));
        }
        rejects.as_deref().map(|it| check_rejects(it, &input, &files, path)).transpose()?;
        let fallback = match purpose {
            _ if has_subject => Some(Format::Binpb),
            Purpose::Edit if write.partition_by.is_empty() || formats[0].is_table() => {
                Some(formats[0])
            }
            _ if !write.partition_by.is_empty() => Some(Format::Parquet),
            Purpose::Rows => path.is_none().then_some(Format::Csv),
            _ => path.is_none().then_some(Format::Txtpb),
        };
        // The name of a file that is edited in place may mislead, as `config.pb` in text does.
        let trusts_name = !(purpose == Purpose::Edit && replaces_input);
        let output = write.resolve(&input.read, purpose, fallback, trusts_name)?;
        let format = Some(output.format).filter(|_| !filter.count);
        let writes_messages = matches!(purpose, Purpose::Messages | Purpose::Edit);
        if has_subject && !(writes_messages && output.format == Format::Binpb) {
            return Err(Failure::usage("--subject is for messages that are written as binpb"));
        }
        let has_values = has_values || !filter.conditions.is_empty();
        check_read_flags(&input.read, &formats, format, has_values)?;
        let rewrites_table = purpose == Purpose::Edit
            && replaces_input
            && output.format.is_table()
            && output.format == formats[0]
            && !output.write.has_style();
        Ok((
            input,
            OutputConfig { rewrites_table, replaces_input, has_subject, filter, rejects, ..output },
        ))
    }
}

/// Fails if writing the file `rejects` could lose data. `arguments` are the inputs as they were given.
fn check_rejects(
    rejects: &Path,
    input: &InputConfig,
    arguments: &[PathBuf],
    output: Option<&Path>,
) -> Outcome<()> {
    let absolute = std::path::absolute(rejects).ok();
    let is_output = match output {
        Some(it) => std::path::absolute(it).ok() == absolute || is_same_file(Some(rejects), output),
        None => ["-", "/dev/stdout", "/dev/fd/1"].iter().any(|it| rejects == Path::new(it)),
    };
    let folder = absolute.and_then(|it| it.parent()?.canonicalize().ok());
    let mut inputs = arguments.iter().filter_map(|it| it.canonicalize().ok());
    let named = PartialLayout::default().with_name(Some(rejects)).format;
    let format = input.files[0].layout.format;
    let has_data = rejects.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    Err(Failure::usage(if is_output || input.has_file(Some(rejects)) {
        "--rejects needs a file of its own"
    } else if folder.is_some_and(|folder| inputs.any(|it| folder.starts_with(it))) {
        "--rejects would become a part of the input's folder"
    } else if named.is_some_and(|it| it != format && (it.is_table() || format.is_table())) {
        "--rejects keeps the input's format, and its name says another"
    } else if has_data && input.has_file(output) {
        "--rejects may hold the only copy of what an earlier run took from this input; move it, or name another file"
    } else {
        return Ok(());
    }))
}

impl WriteArgs {
    /// `fallback` is the format if neither the flags nor a trusted name of the file give one.
    pub fn resolve(
        self,
        read: &ReadArgs,
        purpose: Purpose,
        fallback: Option<Format>,
        trusts_name: bool,
    ) -> Outcome<OutputConfig> {
        let path = file_of(self.output.as_deref()).map(Path::to_owned);
        let (format, framing, encoding) = (self.to, self.out_framing, self.out_encoding);
        let given = PartialLayout { format, framing, encoding, has_header: false };
        let given = given.with_name(path.as_deref().filter(|_| trusts_name));
        let problem = match (purpose, given.format.or(fallback)) {
            (Purpose::Count, _) => Ok(Format::Txtpb),
            (_, None) => Err("the output's name does not tell a format; give --to"),
            (Purpose::Messages | Purpose::Edit, Some(it)) if it.is_rows_of_text() => {
                Err("CSV and TSV are for `get`, which takes their columns")
            }
            (Purpose::Values | Purpose::Rows, Some(it)) if it.is_table() => {
                Err("a table is for `convert`, which takes --columns")
            }
            (Purpose::Rows, Some(it)) if !it.is_rows_of_text() && it != Format::Json => {
                Err("several paths need --to csv, tsv or json")
            }
            (_, Some(format)) => Ok(format),
        };
        let format = problem.map_err(Failure::usage)?;
        check_write_flags(&self, Some(format).filter(|_| purpose != Purpose::Count))?;
        let (read, (replaces_input, filter, rejects)) = (read.clone(), Default::default());
        Ok(OutputConfig {
            path,
            replaces_input,
            rewrites_table: false,
            has_subject: false,
            purpose,
            format,
            given,
            write: self,
            read,
            filter,
            validates: false,
            rejects,
        })
    }
}

impl OutputConfig {
    /// The output's layout, for records that come in the layout `input`. A stream stays a stream.
    pub fn layout(&self, input: Layout) -> Outcome<Layout> {
        let Self { given, format, purpose, has_subject, .. } = *self;
        if purpose == Purpose::Count {
            return Ok(Layout::new(format, Framing::None));
        }
        let is_edit = purpose == Purpose::Edit;
        let encoding =
            given.encoding.or(input.encoding.filter(|_| is_edit && given.format.is_none()));
        let is_encoded = encoding.is_some();
        let framing = given.framing.unwrap_or(match input.framing {
            _ if !input.is_stream() || format.is_table() || format.is_rows_of_text() => {
                Framing::None
            }
            _ if has_subject && !is_encoded => Framing::Be32,
            _ if is_encoded && input.whole_encoding().is_none() => Framing::Lines,
            framing if framing != Framing::None && framing.suits(format, is_encoded) => framing,
            _ => format.usual_framing(),
        });
        let needs_framing = input.is_stream() && matches!(format, Format::Binpb | Format::Yaml);
        if needs_framing && framing.of_stream().is_none() {
            return Err(Failure::usage("without framing, the messages would run together"));
        }
        if framing == Framing::Confluent && !input.has_header && !has_subject {
            let problem = "the framing confluent keeps the input's header, and this one has none; give --subject";
            return Err(Failure::usage(problem));
        }
        let is_dump = purpose == Purpose::Messages && input.is_stream() && framing == input.framing;
        let keeps_header = (is_edit || is_dump) && input.has_header && format == Format::Binpb;
        let has_header = has_subject || keeps_header;
        PartialLayout { encoding, has_header, ..PartialLayout::default() }
            .or(format, framing)
            .checked()
    }

    /// Whether each message goes on one line.
    pub fn is_compact(&self, layout: Layout) -> bool {
        self.write.compact || layout.framing == Framing::Lines
    }
}
