//! The flags that say how to write messages.

use std::path::PathBuf;

use crate::io::{Encoding, Format, Framing};

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct WriteArgs {
    /// Write to this file, which is replaced only on success; .gz, .zst and .zz compress
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// As for --from, or with get csv or tsv [default: by the file's name, else txtpb]
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    pub(super) to: Option<Format>,
    /// As for --in-framing [default: by the file's name, else a stream stays one]
    #[arg(long, value_name = "FRAMING", hide_possible_values = true)]
    pub out_framing: Option<Framing>,
    /// As for --in-encoding
    #[arg(long, value_name = "ENCODING", hide_possible_values = true)]
    pub(super) out_encoding: Option<Encoding>,
    /// Sort maps by key, and in binpb unknown fields by number (not txtpb, whose maps are sorted)
    #[arg(long)]
    pub deterministic: bool,
    /// Print each message on one line (txtpb, json)
    #[arg(long)]
    pub compact: bool,
    /// Leave characters outside ASCII unescaped (txtpb)
    #[arg(long)]
    pub unicode: bool,
    /// Name fields as the schema does, not in lower camel case
    #[arg(long, help_heading = JSON)]
    pub proto_names: bool,
    /// Print enum values as numbers, in tables too
    #[arg(long, help_heading = JSON)]
    pub enums_as_ints: bool,
    /// Print 64-bit integers as numbers, not as strings
    #[arg(long, help_heading = JSON)]
    pub int64_as_numbers: bool,
    /// Print an Any of unknown type as its URL and its bytes
    #[arg(long, help_heading = JSON)]
    pub raw_any: bool,
    /// Also print unset fields, with their defaults
    #[arg(long, help_heading = JSON)]
    pub defaults: bool,
    /// Write only the columns at these field paths
    #[arg(long, value_name = "PATHS", value_delimiter = ',', help_heading = TABLES)]
    pub columns: Vec<String>,
    /// How fields become columns
    #[arg(long, value_name = "OPTIONS", value_delimiter = ',', help_heading = TABLES)]
    pub table: Vec<TableOption>,
    /// How the columns are compressed [default: snappy for Parquet, none for Arrow]
    #[arg(long, value_name = "CODEC", help_heading = TABLES)]
    pub compression: Option<Codec>,
    /// Write a folder, with a FIELD=VALUE folder for each value of these fields
    #[arg(long, value_name = "FIELDS", value_delimiter = ',', help_heading = TABLES)]
    pub partition_by: Vec<String>,
}

const JSON: &str = "JSON and YAML output";
const TABLES: &str = "Parquet and Arrow output";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TableOption {
    Microseconds,
    Nanoseconds,
    TruncateTimes,
    TimesAsStructs,
    AnyAsJson,
    UpcastUnsigned,
    NullsForDefaults,
    DropRecursiveFields,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Codec {
    None,
    Snappy,
    Gzip,
    Brotli,
    Lz4,
    Zstd,
}

#[cfg(feature = "tables")]
impl Codec {
    pub fn of_table(self) -> protomirror_arrow::file::Compression {
        use protomirror_arrow::file::Compression;
        match self {
            Self::None => Compression::None,
            Self::Snappy => Compression::Snappy,
            Self::Gzip => Compression::Gzip,
            Self::Brotli => Compression::Brotli,
            Self::Lz4 => Compression::Lz4,
            Self::Zstd => Compression::Zstd,
        }
    }
}

impl WriteArgs {
    /// The flags of a report, which is lines of text or of compact JSON.
    #[cfg(feature = "rules")]
    pub fn for_report(output: Option<PathBuf>, format: Format) -> Self {
        Self { output, to: Some(format), out_framing: Some(Framing::Lines), ..Self::default() }
    }

    /// Whether a flag chooses a style of printing, which an edit that keeps the layout cannot obey.
    pub fn has_style(&self) -> bool {
        let for_json = self.proto_names || self.enums_as_ints || self.int64_as_numbers;
        for_json
            || self.defaults
            || self.raw_any
            || self.deterministic
            || self.compact
            || self.unicode
            || !(self.columns.is_empty() && self.table.is_empty())
    }
}
