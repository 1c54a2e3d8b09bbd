//! Writes messages to an output, in any format and framing.

use std::io::Write;
use std::path::PathBuf;

use protomirror::reflect::MessageRef;
use protomirror::util::StreamWriter;
use protomirror::{Result, json, text};

use crate::failure::{Failure, Outcome};
use crate::format::{self, Format, Framing, Layout, file_of};
use crate::output::Output;
use crate::read::ReadArgs;
use crate::schema::Schema;
use crate::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct WriteArgs {
    /// Write to this file, which is replaced only on success; .gz compresses
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The output's format [default: by its extension, else txtpb; for edit, the input's]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    /// How the output's messages are told apart [default: by its extension, else a stream stays one]
    #[arg(long, value_name = "FRAMING")]
    out_framing: Option<Framing>,
    /// Sort maps by key (binpb, json) and unknown fields by number (binpb)
    #[arg(long)]
    deterministic: bool,
    /// Print each message on one line (txtpb, json)
    #[arg(long)]
    compact: bool,
    /// Leave characters outside ASCII unescaped (txtpb)
    #[arg(long)]
    unicode: bool,
    /// Name fields as the schema does, not in lower camel case (json)
    #[arg(long)]
    proto_names: bool,
    /// Print enum values as numbers (json)
    #[arg(long)]
    pub enums_as_ints: bool,
    /// Also print unset fields, with their defaults (json)
    #[arg(long)]
    defaults: bool,
}

impl WriteArgs {
    /// `fallback` is the format if neither the flags nor the file's name give one.
    fn layout(&self, input: Layout, fallback: Option<Format>) -> Outcome<Layout> {
        let path = file_of(self.output.as_deref());
        let (format, framing) = format::resolve(self.to, self.out_framing, path);
        let format = match (format.or(fallback), path) {
            (Some(format), _) => format,
            (None, None) => Format::Txtpb,
            (None, Some(path)) => {
                let path = path.display();
                return Err(Failure::usage(format_args!(
                    "{path} does not tell a format; give --to"
                )));
            }
        };
        let framing = framing.unwrap_or(match format {
            _ if input.framing.suits(format) => input.framing,
            Format::Binpb => Framing::Delimited,
            Format::Txtpb | Format::Json => Framing::Lines,
        });
        if input.is_stream() && framing == Framing::None && format == Format::Binpb {
            return Err(Failure::usage("binary messages without framing would run together"));
        }
        Layout::new(format, framing)
    }

    pub fn open<'s>(
        &self,
        schema: &'s Schema,
        (read, input): (&ReadArgs, Layout),
        fallback: Option<Format>,
    ) -> Outcome<(Encoder<'s>, Sink)> {
        let layout = self.layout(input, fallback)?;
        let output = match layout.format {
            Format::Binpb => Output::open_binary(self.output.as_deref())?,
            Format::Txtpb | Format::Json => Output::open(self.output.as_deref())?,
        };
        let is_compact = self.compact || layout.framing == Framing::Lines;
        let text = (text::printer().using_type_registry(&schema.types))
            .using_extension_registry(&schema.extensions)
            .emitting_single_line(is_compact)
            .escaping_non_ascii(!self.unicode)
            .lossless(read.lossless)
            .recursion_limit(read.recursion_limit);
        let json = self.json_printer(schema, is_compact).recursion_limit(read.recursion_limit);
        let encoder = Encoder {
            schema,
            format: layout.format,
            text,
            json,
            is_deterministic: self.deterministic,
            warns_of_unknown: !read.ignore_unknown,
        };
        let separator = match layout.format {
            Format::Txtpb if !is_compact && input.is_stream() => Separator::Number,
            Format::Txtpb if !is_compact => Separator::BlankLine,
            _ => Separator::None,
        };
        Ok((encoder, Sink { output, layout, separator, records: 0 }))
    }

    fn json_printer<'s>(&self, schema: &'s Schema, is_compact: bool) -> json::Printer<'s> {
        type Setting<'s> = fn(json::Printer<'s>) -> json::Printer<'s>;
        let settings: [(bool, Setting<'s>); 5] = [
            (is_compact, json::Printer::omitting_insignificant_whitespace),
            (self.deterministic, json::Printer::sorting_map_keys),
            (self.proto_names, json::Printer::preserving_proto_field_names),
            (self.enums_as_ints, json::Printer::printing_enums_as_ints),
            (self.defaults, json::Printer::including_default_value_fields),
        ];
        let printer = json::printer().using_type_registry(&schema.types);
        let printer = printer.using_extension_registry(&schema.extensions);
        settings.iter().filter(|(is_on, _)| *is_on).fold(printer, |printer, (_, set)| set(printer))
    }
}

/// Encodes a message in memory, so that nothing is written of one that cannot be printed.
pub struct Encoder<'s> {
    schema: &'s Schema,
    pub format: Format,
    text: text::Printer<'s>,
    json: json::Printer<'s>,
    is_deterministic: bool,
    warns_of_unknown: bool,
}

impl Encoder<'_> {
    pub fn encode(&mut self, message: MessageRef<'_>) -> Result<Vec<u8>> {
        Ok(match self.format {
            Format::Binpb if self.is_deterministic => message.to_deterministic_bytes(),
            Format::Binpb => message.to_byte_array(),
            Format::Txtpb => self.text.print_to_string(message)?.into(),
            Format::Json => {
                let json = self.json.print(message)?;
                self.warn_of_unknown(message);
                json.into()
            }
        })
    }

    /// Warns once, however long the stream.
    fn warn_of_unknown(&mut self, message: MessageRef<'_>) {
        if self.warns_of_unknown
            && let Ok(Some(path)) = self.schema.walker().find_unknown_fields(message)
        {
            let place = match path.steps() {
                [] => path.root().get_full_name().to_owned(),
                _ => path.to_string(),
            };
            terminal::warn(&format!(
                "JSON drops unknown fields, the first of which are in {place}"
            ));
            self.warns_of_unknown = false;
        }
    }
}

/// Frames and writes what an [`Encoder`] gave.
pub struct Sink {
    pub output: Output,
    pub layout: Layout,
    separator: Separator,
    records: u64,
}

/// What keeps messages apart that have no framing. Only text of many lines needs anything.
enum Separator {
    None,
    BlankLine,
    Number,
}

impl Sink {
    pub fn write(&mut self, record: &[u8]) -> Outcome<()> {
        self.records += 1;
        let Layout { format, framing } = self.layout;
        self.output.attempt(|output| match (framing.of_stream(), format) {
            // A blank line is no record, so an empty message needs something to stand for it.
            (Some(_), Format::Txtpb) if record.is_empty() => output.write_all(b"# empty\n"),
            (Some(framing), _) => Ok(StreamWriter::new(output, framing).write_record(record)?),
            (None, Format::Binpb) => output.write_all(record),
            (None, Format::Txtpb | Format::Json) => {
                match self.separator {
                    Separator::Number => writeln!(output, "# record {}", self.records)?,
                    Separator::BlankLine if self.records > 1 => writeln!(output)?,
                    _ => {}
                }
                output.write_all(record)?;
                output.write_all(if matches!(record, [] | [.., b'\n']) { b"" } else { b"\n" })
            }
        })
    }

    /// A bar between lines of output would garble them.
    pub fn leaves_room_for_progress(&self) -> bool {
        !self.output.is_terminal()
    }
}
