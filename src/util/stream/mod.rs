//! Reads and writes streams of messages: length-delimited, TFRecord, gRPC, JSON and YAML.

mod binary;
mod json_values;
mod reader;
mod record;
mod text;
mod writer;

pub use reader::StreamReader;
pub use record::{Record, RecordPlace};
pub use writer::StreamWriter;

/// The way in which a stream marks where each of its records ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Framing {
    /// The binary format after its length as a varint, as from Java's `writeDelimitedTo`.
    Delimited,
    /// The binary format in TensorFlow's records, whose length and data each have a checksum.
    #[cfg(feature = "tfrecord")]
    TfRecord,
    /// The binary format after its length in four bytes, big-endian, as from `kcat -f '%R%s'`. The
    /// length −1 is Kafka's tombstone, which holds no message and is passed over.
    Be32,
    /// gRPC's frames: a flag, four bytes of length, and the binary format. The trailers of gRPC-Web are
    /// passed over, but are an error if they say that the call failed.
    Grpc,
    /// A line of JSON for each message. Blank lines are passed over.
    JsonLines,
    /// JSON values one after another, each on any number of lines, as jq prints them.
    JsonValues,
    /// The elements of a JSON array, or of several arrays one after another.
    JsonArray,
    /// YAML documents, parted by `---`. Those with no content are passed over.
    #[cfg(feature = "yaml")]
    YamlDocuments,
}

impl Framing {
    fn is_json(self) -> bool {
        matches!(self, Self::JsonLines | Self::JsonValues | Self::JsonArray)
    }
}

/// TFRecord's checksum: CRC-32C, rotated and offset so that it can cover data that holds CRCs.
#[cfg(feature = "tfrecord")]
fn masked_crc(bytes: &[u8]) -> [u8; 4] {
    use crc::{CRC_32_ISCSI, Crc, Table};

    static CRC_32C: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_ISCSI);
    CRC_32C.checksum(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}
