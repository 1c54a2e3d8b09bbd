//! Reads messages from inputs, in any format and framing.

mod advice;
mod decoder;
mod inputs;
mod records;
#[cfg(feature = "registry")]
mod registry;
#[cfg(feature = "tables")]
mod table;
mod types;

use std::path::Path;

pub use decoder::{Decoded, Decoder, Origin, split_header};
pub use inputs::{InputArgs, Inputs};
use protomirror::reflect::ParseOptions;
use protomirror::text::SingularOverwritePolicy;
use protomirror::{json, text};
pub use records::{Place, Raw, Records};
pub use types::Types;

use crate::io::{Encoding, Format, Framing, Given, file_of};
use crate::schema::Schema;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct ReadArgs {
    /// binpb, txtpb, json, yaml, parquet or arrow [default: by the file's name, else binpb]
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    from: Option<Format>,
    #[command(flatten)]
    framing: FramingArgs,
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
    merge: bool,
    /// Read and print these bytes fields of JSON in hex, not in base64
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    pub hex: Vec<String>,
    /// How deep messages may be nested
    #[arg(long, value_name = "LEVELS", default_value_t = 100)]
    pub recursion_limit: u32,
}

/// How binary messages lie in an input.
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
    pub confluent: bool,
}

impl FramingArgs {
    /// What the flags and the file's name say.
    pub fn given(&self, format: Option<Format>, path: Option<&Path>) -> Given {
        Given { format, framing: self.in_framing, encoding: self.in_encoding }
            .with_name(file_of(path))
    }
}

impl ReadArgs {
    pub fn given(&self, path: Option<&Path>) -> Given {
        self.framing.given(self.from, path)
    }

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
}
