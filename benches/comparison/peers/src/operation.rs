//! The operations, and the peers that each is judged against.

/// One thing that contenders are measured at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    DynamicParse,
    DynamicSerialize,
    /// Parses, and reads every set field through typed getters.
    ViewRead,
    GeneratedParse,
    GeneratedSerialize,
    /// Visits every set field by descriptor.
    Walk,
    /// Sets one int64 by descriptor and reads it back.
    SetGet,
    /// Makes a builder, sets ten fields by descriptor and builds.
    Build,
    /// `to_builder`, one setter at the top, and `build`.
    BuilderCycle,
    /// Reads a number in a field's custom option.
    ReadOption,
    JsonParse,
    JsonPrint,
    TextParse,
    TextPrint,
    /// `Deserialize` and `Serialize` of a generated message, with serde_json.
    SerdeParse,
    SerdePrint,
    /// Copies a message, and frees the copy.
    Clone,
    /// Compares two equal messages that were parsed apart.
    Equal,
    /// A message's first hash.
    Hash,
    /// Merges a message twice into an empty one.
    Merge,
    /// Lists the differences from a copy in which a few values have changed.
    Diff,
    /// Merges the paths of a field mask into an empty message.
    Mask,
    /// Makes a copy without the sensitive fields.
    Redact,
    /// Visits the values at a path.
    Path,
    AnyPack,
    AnyUnpack,
    /// Builds a pool from a serialized descriptor set, and frees it.
    Pool,
    /// The heap that a parsed message holds, beside its input.
    DynamicMemory,
    GeneratedMemory,
}

/// How a cost is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Always of the binary payload, so that a wordier printer gains nothing.
    MegabytesPerSecond,
    NanosecondsPerValue,
    Nanoseconds,
    Milliseconds,
    Bytes,
}

impl Operation {
    pub fn name(self) -> &'static str {
        match self {
            Self::DynamicParse => "dynamic-parse",
            Self::DynamicSerialize => "dynamic-serialize",
            Self::ViewRead => "view-read",
            Self::GeneratedParse => "generated-parse",
            Self::GeneratedSerialize => "generated-serialize",
            Self::Walk => "walk",
            Self::SetGet => "set-get",
            Self::Build => "build",
            Self::BuilderCycle => "builder-cycle",
            Self::ReadOption => "read-option",
            Self::JsonParse => "json-parse",
            Self::JsonPrint => "json-print",
            Self::TextParse => "text-parse",
            Self::TextPrint => "text-print",
            Self::SerdeParse => "serde-parse",
            Self::SerdePrint => "serde-print",
            Self::Clone => "clone",
            Self::Equal => "equal",
            Self::Hash => "hash",
            Self::Merge => "merge",
            Self::Diff => "diff",
            Self::Mask => "mask",
            Self::Redact => "redact",
            Self::Path => "path",
            Self::AnyPack => "any-pack",
            Self::AnyUnpack => "any-unpack",
            Self::Pool => "pool",
            Self::DynamicMemory => "dynamic-memory",
            Self::GeneratedMemory => "generated-memory",
        }
    }

    /// The contenders whose best makes the ratio. Any other is only shown beside it.
    pub fn rivals(self) -> &'static [&'static str] {
        match self {
            Self::DynamicParse | Self::DynamicSerialize | Self::Pool => {
                &["upb", "prost-reflect", "buffa-dynamic", "zeroparser"]
            }
            Self::ViewRead => &["buffa-views", "c++", "java"],
            Self::GeneratedParse | Self::GeneratedSerialize => &["rust-protobuf", "prost", "buffa"],
            Self::Walk => {
                &["upb", "buffa", "buffa-dynamic", "prost-reflect", "java", "java-dynamic"]
            }
            Self::SetGet | Self::Build => &["upb", "prost-reflect", "java"],
            Self::JsonParse | Self::JsonPrint | Self::TextParse | Self::TextPrint => {
                &["prost-reflect", "buffa", "buffa-dynamic", "pbjson"]
            }
            Self::SerdeParse | Self::SerdePrint => &["pbjson", "buffa"],
            Self::Clone | Self::Equal | Self::Merge | Self::AnyPack | Self::AnyUnpack => {
                &["c++", "prost"]
            }
            Self::Diff | Self::Mask => &["c++", "java"],
            Self::Redact | Self::Path => &["prost-reflect"],
            // C++ has no hash, and prost none for a message with a float or a map.
            Self::BuilderCycle | Self::ReadOption | Self::Hash => &["java"],
            Self::DynamicMemory => &["upb"],
            Self::GeneratedMemory => &["rust-protobuf"],
        }
    }

    pub fn unit(self) -> Unit {
        match self {
            Self::Walk => Unit::NanosecondsPerValue,
            Self::SetGet | Self::Build | Self::BuilderCycle | Self::ReadOption => Unit::Nanoseconds,
            Self::Mask | Self::Path => Unit::Nanoseconds,
            Self::Pool => Unit::Milliseconds,
            Self::DynamicMemory | Self::GeneratedMemory => Unit::Bytes,
            _ => Unit::MegabytesPerSecond,
        }
    }
}
