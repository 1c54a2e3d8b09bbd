//! Writes messages to an output, in any format and framing.

mod encoder;
mod sink;
#[cfg(feature = "tables")]
mod table;

use std::path::{Path, PathBuf};

pub use encoder::Encoder;
use protomirror::yaml;
pub use sink::{EMPTY_LINE, Sink};

use crate::failure::{Failure, Outcome};
use crate::io::{Encoding, Format, Framing, Given, Input, Layout, Output, file_of};
use crate::records::read::{Inputs, ReadArgs};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct WriteArgs {
    /// Write to this file, which is replaced only on success; .gz, .zst and .zz compress
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// As for --from, or with get csv or tsv [default: by the file's name, else txtpb]
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    to: Option<Format>,
    /// As for --in-framing [default: by the file's name, else a stream stays one]
    #[arg(long, value_name = "FRAMING", hide_possible_values = true)]
    out_framing: Option<Framing>,
    /// As for --in-encoding
    #[arg(long, value_name = "ENCODING", hide_possible_values = true)]
    out_encoding: Option<Encoding>,
    /// Sort maps by key (binpb, json) and unknown fields by number (binpb)
    #[arg(long)]
    deterministic: bool,
    /// Print each message on one line (txtpb, json)
    #[arg(long)]
    compact: bool,
    /// Leave characters outside ASCII unescaped (txtpb)
    #[arg(long)]
    unicode: bool,
    #[command(flatten)]
    json: JsonArgs,
    #[cfg(feature = "tables")]
    #[command(flatten)]
    table: table::TableArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "JSON and YAML output")]
struct JsonArgs {
    /// Name fields as the schema does, not in lower camel case
    #[arg(long)]
    proto_names: bool,
    /// Print enum values as numbers, in tables too
    #[arg(long)]
    enums_as_ints: bool,
    /// Print 64-bit integers as numbers, not as strings
    #[arg(long)]
    int64_as_numbers: bool,
    /// Print an Any of unknown type as its URL and its bytes
    #[arg(long)]
    raw_any: bool,
    /// Also print unset fields, with their defaults
    #[arg(long)]
    defaults: bool,
}

impl WriteArgs {
    pub fn file(&self) -> Option<&Path> {
        file_of(self.output.as_deref())
    }

    /// Whether a flag asks for a way of printing that an edited file may not have.
    pub fn asks_to_print(&self, format: Format) -> bool {
        let JsonArgs { proto_names, enums_as_ints, int64_as_numbers, defaults, .. } = self.json;
        let for_json =
            self.deterministic || proto_names || enums_as_ints || int64_as_numbers || defaults;
        self.compact || (format == Format::Json && for_json)
    }

    /// `fallback` is the format if neither the flags nor the name `path` give one. With `keeps`, the
    /// output also has the input's encoding and headers then.
    fn layout(
        &self,
        input: Layout,
        path: Option<&Path>,
        fallback: Option<Format>,
        keeps: bool,
    ) -> Outcome<Layout> {
        let given =
            Given { format: self.to, framing: self.out_framing, encoding: self.out_encoding }
                .with_name(path);
        let format = match (given.format.or(fallback), path) {
            (Some(format), _) => format,
            (None, None) => Format::Txtpb,
            (None, Some(path)) => {
                return Err(Failure::usage(format_args!(
                    "{} does not tell a format; give --to",
                    path.display()
                )));
            }
        };
        let encoding =
            given.encoding.or(input.encoding.filter(|_| keeps && given.format.is_none()));
        let is_encoded = encoding.is_some();
        let framing = given.framing.unwrap_or(match input.framing {
            _ if !input.is_stream() => Framing::None,
            _ if is_encoded && input.whole_encoding().is_none() && !format.is_table() => {
                Framing::Lines
            }
            Framing::None => format.usual_framing(),
            framing if framing.suits(format, is_encoded) => framing,
            _ => format.usual_framing(),
        });
        if input.is_stream()
            && framing.of_stream().is_none()
            && (format == Format::Binpb || format == Format::Yaml)
        {
            return Err(Failure::usage("without framing, the messages would run together"));
        }
        if framing == Framing::Confluent && !input.has_header {
            return Err(Failure::usage(
                "the framing confluent keeps the input's header, and this one has none",
            ));
        }
        let layout = Layout::new(format, framing);
        let has_header =
            layout.has_header || (keeps && input.has_header && format == Format::Binpb);
        Layout { encoding, has_header, ..layout }.checked()
    }

    /// An edit keeps the layout of its input, unless the output's name gives another.
    pub fn open(
        &'static self,
        inputs: &Inputs,
        read: &'static ReadArgs,
        purpose: Purpose,
    ) -> Outcome<Sink> {
        let mut input = inputs.layout;
        if inputs.is_stream() && !input.is_stream() {
            input.framing = input.format.usual_framing();
        }
        let replaced =
            inputs.paths.iter().find(|&&path| crate::io::is_same_file(self.file(), path));
        if replaced.is_some() && inputs.paths.len() > 1 {
            return Err(Failure::usage("the output would replace one of several inputs"));
        }
        if purpose == Purpose::Count {
            return match replaced {
                Some(_) => Err(Failure::usage("the count would replace the input")),
                None => Ok(Sink::plain(
                    Output::open(self.file())?,
                    Layout::new(Format::Txtpb, Framing::None),
                )),
            };
        }
        let is_edit = purpose == Purpose::Edit;
        let name = self.file().filter(|_| !(is_edit && replaced.is_some()));
        let fallback = match purpose {
            Purpose::Edit => Some(input.format),
            Purpose::Rows => Some(Format::Csv).filter(|_| name.is_none()),
            _ => None,
        };
        let layout = self.layout(input, name, fallback, is_edit)?;
        purpose.check(layout.format)?;
        let mut replaced = replaced.map(|_| Input::open(self.file(), input)).transpose()?;
        if let Some(old) = replaced.as_mut().filter(|_| input.format == Format::Yaml) {
            check_replaceable(old, read)?;
        }
        let mut output =
            Output::open_with(self.file(), replaced.as_ref().and_then(|it| it.compression))?;
        inputs
            .paths
            .iter()
            .filter(|_| input.is_stream())
            .for_each(|&path| output.keep_pace_with(path));
        if input.is_stream() && !output.is_terminal() {
            // A bar between lines of output would garble them.
            _ = inputs.watch.shows_progress.set(());
        }
        let mut sink = Sink::new(output, layout, input.is_stream(), self, read)?;
        sink.takes_one &= !(replaced.is_some() && layout == input);
        Ok(sink)
    }

    /// For messages that are made rather than read, as if they were in the layout `like`.
    #[cfg(feature = "grpc")]
    pub fn open_like(&'static self, like: Layout, read: &'static ReadArgs) -> Outcome<Sink> {
        let layout = self.layout(like, self.file(), Some(like.format), false)?;
        Purpose::Messages.check(layout.format)?;
        let mut output = Output::open(self.file())?;
        output.make_eager();
        Sink::new(output, layout, like.is_stream(), self, read)
    }

    fn is_compact(&self, layout: Layout) -> bool {
        self.compact || layout.framing == Framing::Lines || layout.format.is_rows_of_text()
    }
}

/// What a command writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Messages,
    Edit,
    /// Those at one path.
    Values,
    /// The values at several paths.
    Rows,
    /// Only a number.
    Count,
}

impl Purpose {
    fn check(self, format: Format) -> Outcome<()> {
        Err(Failure::usage(match self {
            Self::Messages | Self::Edit if format.is_rows_of_text() => {
                "CSV and TSV are for `get`, which takes their columns"
            }
            Self::Values | Self::Rows if format.is_table() => {
                "a table is for `convert`, which takes --columns"
            }
            Self::Rows if !format.is_rows_of_text() && format != Format::Json => {
                "several paths need --to csv, tsv or json"
            }
            _ => return Ok(()),
        }))
    }
}

/// YAML is printed afresh, which keeps only its messages.
fn check_replaceable(old: &mut Input, read: &ReadArgs) -> Outcome<()> {
    let lost = match yaml::has_comments_or_aliases(old.read_all()?) {
        Ok(true) => "its comments or aliases",
        _ if read.ignore_unknown => "the fields that --ignore-unknown passes over",
        _ => return Ok(()),
    };
    Err(Failure::at(
        &old.name,
        format_args!("replacing it would lose {lost}; write to another file"),
    ))
}
