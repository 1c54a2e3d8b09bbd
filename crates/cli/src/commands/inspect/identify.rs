//! Names input that is not one binary message, so that it is not reported as a damaged one.

use protomirror::util::{Framing, StreamReader};
use protomirror_registry::Header;

use super::scan::{are_fields, are_text};

/// How many bytes [`by_signature`] looks at.
pub const SIGNATURE_LEN: u64 = 10;

/// The first bytes of other formats, and what to call each. No plausible message starts so.
const SIGNATURES: [(&[u8], &str); 22] = [
    (b"PAR1", "a Parquet file; `protomirror convert --from parquet` reads it"),
    (b"PARE", "an encrypted Parquet file"),
    (b"ARROW1\0\0", "an Arrow file; `protomirror convert --from arrow` reads it"),
    (b"FEA1", "a Feather file of version 1"),
    (b"ORC", "an ORC file"),
    (b"Obj\x01", "an Avro file"),
    (b"SEQ\x06", "a Hadoop sequence file"),
    (b"SQLite for", "an SQLite database"),
    (b"\x89HDF\r\n", "an HDF5 file"),
    (b"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f", "a Riegeli file"),
    (b"k8s:enc:", "a Kubernetes object that was encrypted for storage in etcd"),
    (b"\xd9\xd9\xf7", "CBOR, which Kubernetes can send in place of protobuf"),
    (b"PK\x03\x04", "a zip archive; unpack it first"),
    (b"7z\xbc\xaf\x27\x1c", "a 7z archive; unpack it first"),
    (b"\xfd7zXZ\0", "compressed with xz; decompress it first"),
    (b"BZh91AY&SY", "compressed with bzip2; decompress it first"),
    (b"\x04\x22\x4d\x18", "compressed with LZ4; decompress it first"),
    (b"\xff\x06\0\0sNaPpY", "compressed with Snappy; decompress it first"),
    (b"\x82SNAPPY\0", "compressed with Snappy; decompress it first"),
    (b"\x89PNG\r\n", "a PNG image"),
    (b"\xff\xd8\xff\xe0", "a JPEG image"),
    (b"%PDF-", "a PDF document"),
];

/// The binary framings, each with its value of `--in-framing`. Those that check the most come first.
const FRAMINGS: [(Framing, &str); 4] = [
    (Framing::TfRecord, "tfrecord"),
    (Framing::Grpc, "grpc"),
    (Framing::Be32, "be32"),
    (Framing::Delimited, "delimited"),
];

/// What an input is that begins with `start`, if its first bytes are another format's.
pub fn by_signature(start: &[u8]) -> Option<&'static str> {
    match start {
        // A marker, and then the length of the schema, which is padded to eight bytes.
        [0xff, 0xff, 0xff, 0xff, low, _, _, 0, ..] if low % 8 == 0 => {
            Some("an Arrow stream; `protomirror convert --from arrow` reads it")
        }
        _ => SIGNATURES.iter().find(|(it, _)| start.starts_with(it)).map(|&(_, what)| what),
    }
}

/// What `bytes` are, if they are no well-formed message but are whole as text or in some framing.
pub fn by_content(bytes: &[u8]) -> Option<String> {
    /// Fewer bytes than this are too often text by chance.
    const MIN_TEXT_LEN: usize = 8;
    if are_fields(bytes, false) {
        return None;
    }
    if let Some((_, name)) = FRAMINGS.iter().find(|&&(framing, _)| is_stream(bytes, framing)) {
        return Some(format!("a stream of messages; give --in-framing {name}"));
    }
    if Header::parse(bytes).is_ok_and(|(_, rest)| !rest.is_empty() && are_fields(rest, false)) {
        return Some("a message after Confluent's header; give --in-framing confluent".into());
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // A message that is one string and is cut short is printable too, but starts with a newline.
    let is_text = are_text(text, false) && (text.len() >= MIN_TEXT_LEN || text.ends_with(b"\n"));
    let consists_of = |wanted: fn(&u8) -> bool| text.trim_ascii().iter().all(wanted);
    let what = match text.trim_ascii_start() {
        [0xff, 0xfe, _, 0, ..] | [0xfe, 0xff, 0, ..] => {
            "text in UTF-16; `protomirror convert` reads it"
        }
        _ if !is_text => return None,
        [b'{' | b'[', ..] => "JSON; `protomirror convert --from json` reads it",
        _ if consists_of(|it| it.is_ascii_hexdigit() || it.is_ascii_whitespace()) => {
            "hex; give --in-encoding hex"
        }
        _ if consists_of(|it| it.is_ascii_alphanumeric() || b"+/-_=\r\n".contains(it)) => {
            "base64; give --in-encoding base64"
        }
        _ => "text; `protomirror convert` reads the text format and YAML",
    };
    Some(what.into())
}

/// Whether all of `bytes` are well-formed messages in `framing`, and not only empty ones.
fn is_stream(bytes: &[u8], framing: Framing) -> bool {
    let (mut reader, mut has_content) = (StreamReader::new(bytes, framing), false);
    loop {
        match reader.read_record() {
            Ok(None) => return has_content,
            Ok(Some(record)) if record.is_compressed || are_fields(&record.bytes, false) => {
                has_content |= !record.bytes.is_empty();
            }
            _ => return false,
        }
    }
}
