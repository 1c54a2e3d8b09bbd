//! The formats and framings, and what a file's name says about them.

use std::path::Path;

use clap::ValueEnum;
use protomirror::util;

use super::compression::Compression;
use super::encoding::Encoding;
use crate::failure::{Failure, Outcome};

// With doc comments on these values, clap would make every `--help` twice as long.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Binpb,
    Txtpb,
    Json,
    Yaml,
    Parquet,
    Arrow,
    Csv,
    Tsv,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Framing {
    None,
    Delimited,
    Tfrecord,
    Grpc,
    Be32,
    Confluent,
    Lines,
    Values,
    Array,
    Documents,
}

impl Format {
    pub fn is_table(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow)
    }

    #[cfg(feature = "tables")]
    pub fn of_table(self) -> protomirror_arrow::file::Format {
        use protomirror_arrow::file::Format::{Ipc, Parquet};
        if self == Self::Parquet { Parquet } else { Ipc }
    }

    pub fn is_binary(self) -> bool {
        self == Self::Binpb || self.is_table()
    }

    pub fn is_rows_of_text(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv)
    }

    /// Whether the JSON mapping spells its values, as it does in YAML and in the cells of CSV.
    pub fn has_json(self) -> bool {
        matches!(self, Self::Json | Self::Yaml | Self::Csv | Self::Tsv)
    }

    /// The default framing of a stream in this format.
    pub fn usual_framing(self) -> Framing {
        match self {
            Self::Binpb => Framing::Delimited,
            Self::Txtpb | Self::Json => Framing::Lines,
            Self::Yaml => Framing::Documents,
            _ => Framing::None,
        }
    }
}

impl Framing {
    /// The library's framing, or `None` if the input is one message.
    pub fn of_stream(self) -> Option<util::Framing> {
        Some(match self {
            Self::None | Self::Confluent => return None,
            Self::Delimited => util::Framing::Delimited,
            Self::Tfrecord => util::Framing::TfRecord,
            Self::Grpc => util::Framing::Grpc,
            Self::Be32 => util::Framing::Be32,
            Self::Lines => util::Framing::JsonLines,
            Self::Values => util::Framing::JsonValues,
            Self::Array => util::Framing::JsonArray,
            Self::Documents => util::Framing::YamlDocuments,
        })
    }

    /// The format that this framing implies. `is_encoded` says whether the data is base64 or hex.
    fn usual_format(self, is_encoded: bool) -> Option<Format> {
        match self {
            Self::None => None,
            Self::Lines if !is_encoded => Some(Format::Json),
            Self::Values | Self::Array => Some(Format::Json),
            Self::Documents => Some(Format::Yaml),
            _ => Some(Format::Binpb),
        }
    }

    pub fn suits(self, format: Format, is_encoded: bool) -> bool {
        match (self, format) {
            (Self::Lines, Format::Txtpb | Format::Json) => true,
            _ => self.usual_format(is_encoded).is_none_or(|usual| usual == format),
        }
    }
}

/// The way in which a file holds messages: their format, framing and encoding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub format: Format,
    pub framing: Framing,
    /// The encoding of each line if the framing is lines, and otherwise of the whole file.
    pub encoding: Option<Encoding>,
    /// Whether each record starts with Confluent's header.
    pub has_header: bool,
}

impl Layout {
    pub const BINARY: Self = Self::new(Format::Binpb, Framing::None);

    pub const fn new(format: Format, framing: Framing) -> Self {
        Self { format, framing, encoding: None, has_header: matches!(framing, Framing::Confluent) }
    }

    /// The layout itself, or a usage error if its parts do not go together.
    pub fn checked(self) -> Outcome<Self> {
        let format = name_of(&self.format);
        Err(Failure::Usage(if !self.framing.suits(self.format, self.encoding.is_some()) {
            format!("the framing {} does not go with the format {format}", name_of(&self.framing))
        } else if self.format.is_table() && !cfg!(feature = "tables") {
            format!("{format} needs a build with the feature `tables`")
        } else if self.has_header && self.format != Format::Binpb {
            format!("Confluent's header does not go with the format {format}")
        } else {
            return Ok(self);
        }))
    }

    pub fn is_stream(self) -> bool {
        self.framing.of_stream().is_some() || self.format.is_table()
    }

    pub fn line_encoding(self) -> Option<Encoding> {
        self.encoding.filter(|_| self.framing == Framing::Lines)
    }

    pub fn whole_encoding(self) -> Option<Encoding> {
        self.encoding.filter(|_| self.framing != Framing::Lines)
    }
}

/// The name of a flag's value on the command line.
pub fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// The parts of a [`Layout`] that flags or a file's name have settled.
#[derive(Clone, Copy, Default)]
pub struct PartialLayout {
    pub format: Option<Format>,
    pub framing: Option<Framing>,
    pub encoding: Option<Encoding>,
    pub has_header: bool,
}

impl PartialLayout {
    /// Fills the gaps from the file's name, where that does not contradict the flags.
    pub fn with_name(self, path: Option<&Path>) -> Self {
        let named = path.map(guess).unwrap_or_default();
        // That a file of base64 is called text says nothing of the messages in it.
        let is_about_them = self.encoding.is_none()
            || named.encoding.is_some()
            || named.format.is_some_and(Format::is_binary);
        let named = if is_about_them { named } else { Self::default() };
        let encoding = self.encoding.or(named.encoding);
        let suits = |framing: Option<Framing>, format: Option<Format>| {
            framing
                .zip(format)
                .is_none_or(|(framing, format)| framing.suits(format, encoding.is_some()))
        };
        let format = (self.format.or(named.format.filter(|_| suits(self.framing, named.format))))
            .or(self.framing.and_then(|it| it.usual_format(encoding.is_some())))
            .or(encoding.map(|_| Format::Binpb));
        let framing = self.framing.or(named.framing.filter(|_| suits(named.framing, format)));
        Self { format, framing, encoding, ..self }
    }

    /// The layout, with these defaults for what is not settled.
    pub fn or(self, format: Format, framing: Framing) -> Layout {
        let layout = Layout::new(self.format.unwrap_or(format), self.framing.unwrap_or(framing));
        Layout {
            encoding: self.encoding,
            has_header: self.has_header || layout.has_header,
            ..layout
        }
    }
}

/// The layout that a file's name implies, behind any compression, encoding or shard number.
fn guess(path: &Path) -> PartialLayout {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let (mut name, mut encoding) = (without_shard(&name), None);
    while let Some((stem, extension)) = name.rsplit_once('.') {
        match extension {
            "b64" | "base64" => encoding = Some(Encoding::Base64),
            "hex" => encoding = Some(Encoding::Hex),
            _ if Compression::named(Path::new(name)) != Ok(None) => {}
            _ => break,
        }
        name = without_shard(stem);
    }
    let (format, framing) = match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
        "binpb" | "pb" | "bin" => (Format::Binpb, None),
        "txtpb" | "textproto" | "textpb" | "pbtxt" | "prototxt" | "txt" => (Format::Txtpb, None),
        "json" => (Format::Json, None),
        "jsonl" | "ndjson" => (Format::Json, Some(Framing::Lines)),
        "yaml" | "yml" => (Format::Yaml, None),
        "parquet" | "pq" => (Format::Parquet, None),
        "arrow" | "arrows" | "feather" => (Format::Arrow, None),
        "csv" => (Format::Csv, None),
        "tsv" => (Format::Tsv, None),
        "tfrecord" | "tfrecords" | "tfrec" => (Format::Binpb, Some(Framing::Tfrecord)),
        // TensorBoard's are named events.out.tfevents.TIME.HOST.
        _ if name.contains(".tfevents.") => (Format::Binpb, Some(Framing::Tfrecord)),
        _ => return PartialLayout { encoding, ..PartialLayout::default() },
    };
    PartialLayout { format: Some(format), framing, encoding, has_header: false }
}

/// `name` without a shard number such as `-00003-of-00128`.
fn without_shard(name: &str) -> &str {
    fn before_digits<'n>(name: &'n str, separator: &str) -> Option<&'n str> {
        let rest = name.trim_end_matches(|it: char| it.is_ascii_digit());
        rest.strip_suffix(separator).filter(|_| rest.len() < name.len())
    }
    before_digits(name, "-of-").and_then(|it| before_digits(it, "-")).unwrap_or(name)
}

/// The path of a file, or `None` for standard input or output, which `-` also means.
pub fn file_of(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| path.as_os_str() != "-")
}
