//! The flags that say how to read messages.

use std::path::Path;

use protomirror::reflect::ParseOptions;
use protomirror::text::SingularOverwritePolicy;
use protomirror::util::ValueParser;
use protomirror::{json, text};

use crate::io::{Encoding, Format, Framing, PartialLayout, file_of};
use crate::schema::{RegistryArgs, Schema, SchemaArgs};

#[derive(clap::Args)]
pub struct InputArgs {
    #[command(flatten)]
    pub registry: RegistryArgs,
    #[command(flatten)]
    pub schema: SchemaArgs,
    #[command(flatten)]
    pub read: ReadArgs,
    #[command(flatten)]
    pub headers: HeaderArgs,
}

// The flags that say what Confluent's headers mean.
#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct HeaderArgs {
    /// Read each record as --type, even if its header names another message
    #[arg(long, requires = "type_name")]
    pub force_type: bool,
    /// Whose message indexes the headers have, for a schema on which the two differ
    #[cfg(feature = "registry")]
    #[arg(long, value_name = "CLIENT", requires = "registry")]
    pub indexes: Option<Producer>,
}

#[cfg(feature = "registry")]
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Producer {
    Java,
    Go,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct ReadArgs {
    /// binpb, txtpb, json, yaml, parquet or arrow [default: by the file's name, else binpb]
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    pub from: Option<Format>,
    #[command(flatten)]
    pub framing: FramingArgs,
    /// Allow messages that lack required fields
    #[arg(long)]
    pub partial: bool,
    /// Leave out the fields and columns that the schema lacks
    #[arg(long)]
    pub ignore_unknown: bool,
    /// Read and print text that loses nothing: unknown fields, the order of maps, NaNs
    #[arg(long)]
    pub lossless: bool,
    /// Let text give a singular field twice: the later value wins
    #[arg(long)]
    pub merge: bool,
    /// Read and print these bytes fields of JSON in hex, not in base64
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    pub hex: Vec<String>,
    /// How deep messages may be nested
    #[arg(long, value_name = "LEVELS", default_value_t = 100)]
    pub recursion_limit: u32,
}

// The flags that say where each message starts and ends. `inspect` takes only these.
#[derive(Clone, clap::Args)]
pub struct FramingArgs {
    /// none, delimited, tfrecord, grpc, be32, confluent, lines, values, array or documents
    #[arg(long, value_name = "FRAMING", hide_possible_values = true)]
    in_framing: Option<Framing>,
    /// base64 or hex: of the whole input, or with --in-framing lines of each line
    #[arg(long, value_name = "ENCODING", hide_possible_values = true)]
    in_encoding: Option<Encoding>,
    /// Each record of the stream starts with Confluent's header
    #[arg(long)]
    confluent: bool,
}

impl FramingArgs {
    /// The layout of the input at `path`, as far as the flags and its name settle it.
    pub fn given(&self, format: Option<Format>, path: Option<&Path>) -> PartialLayout {
        let Self { in_framing: framing, in_encoding: encoding, confluent: has_header } = *self;
        PartialLayout { format, framing, encoding, has_header }.with_name(file_of(path))
    }
}

impl ReadArgs {
    pub fn parse_options(&self) -> ParseOptions<'static> {
        ParseOptions::new().recursion_limit(self.recursion_limit).allow_partial(self.partial)
    }

    pub fn text_parser<'s>(&self, schema: &'s Schema) -> text::Parser<'s> {
        let policy = match self.merge {
            true => SingularOverwritePolicy::AllowSingularOverwrites,
            false => SingularOverwritePolicy::ForbidSingularOverwrites,
        };
        (text::parser().using_type_registry(&schema.types))
            .using_extension_registry(&schema.extensions)
            .allow_unknown_fields(self.ignore_unknown)
            .allow_field_numbers(self.lossless)
            .singular_overwrite_policy(policy)
            .recursion_limit(self.recursion_limit)
    }

    pub fn json_parser<'s>(&self, schema: &'s Schema) -> json::Parser<'s> {
        let parser = (json::parser().using_type_registry(&schema.types))
            .using_extension_registry(&schema.extensions)
            .with_hex_fields(&schema.hex_fields)
            .allowing_raw_any()
            .recursion_limit(self.recursion_limit);
        if self.ignore_unknown { parser.ignoring_unknown_fields() } else { parser }
    }

    /// The parser of the values in `--where`, `--set` and `--add`.
    pub fn value_parser<'s>(&self, schema: &'s Schema) -> ValueParser<'s> {
        let strict = Self { ignore_unknown: false, ..self.clone() };
        ValueParser::new(strict.text_parser(schema), strict.json_parser(schema))
    }
}
