//! Parquet and IPC files, and the schema that they record.

use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;

use arrow_array::Int64Array;
use protomirror::compile::Compiler;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::ExtensionRegistry;
use protomirror::util::{Framing, StreamReader};
use protomirror_arrow::file::{Compression, Format, Reader, Writer};
use protomirror_arrow::{Converter, Options};

use crate::{batch, converter, data, file_with, lines, message, reader, table, their_parquet};

const SOURCE: &str =
    "enum E { A = 0; B = 1; } message M { string s = 1; M next = 2; map<int32, E> m = 3;
    g.Empty none = 4; g.Timestamp t = 5; repeated g.Duration d = 6; g.UInt64Value w = 7; }";
const ROWS: [&str; 2] = [
    "s: 'a' next { next { s: 'b' } } m { key: 1 value: 9 } none {} t { nanos: 1 } d { nanos: -1 } w {}",
    "",
];

fn written(format: Format) -> Vec<u8> {
    let converter = converter(SOURCE, Options::new());
    let mut writer = Writer::new(Vec::new(), format, &converter).unwrap();
    writer.write(message(&converter, ROWS[0])).unwrap();
    writer.write_batch(&batch(&converter, &ROWS[1..])).unwrap();
    writer.write_encoded(b"\xf8\x01\x05").unwrap();
    writer.finish().unwrap()
}

/// The rows in the binary format, by the schema that the file records.
fn read(file: File, format: Format) -> protomirror::Result<Vec<Vec<u8>>> {
    let reader = Reader::new(file, format)?;
    let Some((_, message_type)) = reader.recorded_type()? else { return Ok(Vec::new()) };
    let messages = reader.messages(&Converter::new(&message_type, Options::new())?)?;
    messages.map(|it| Ok(it?.to_byte_array())).collect()
}

fn expected() -> Vec<Vec<u8>> {
    let converter = converter(SOURCE, Options::new());
    let rows = ROWS.iter().map(|it| message(&converter, it).to_byte_array());
    rows.chain([b"\xf8\x01\x05".to_vec()]).collect()
}

/// The stored files are of version 1. Every later release must read them, so they never change.
#[test]
fn a_file_is_read_back_with_no_schema() {
    for (format, name) in [(Format::Parquet, "version-1.parquet"), (Format::Ipc, "version-1.arrow")]
    {
        assert_eq!(read(file_with(&written(format)), format).unwrap(), expected());
        let stored = data(name);
        assert_eq!(read(File::open(stored).unwrap(), format).unwrap(), expected());
    }
}

#[test]
fn a_file_that_is_cut_short_is_never_whole() {
    for format in [Format::Parquet, Format::Ipc] {
        let whole = written(format);
        for len in (0..whole.len()).step_by(97) {
            assert!(read(file_with(&whole[..len]), format).is_err(), "{format:?} {len}");
        }
    }
}

#[test]
fn a_later_version_is_refused_and_no_version_is_another_tools() {
    for (version, problem) in
        [(None, None), (Some("3"), Some("version \"3\"")), (Some("1"), Some("it lacks"))]
    {
        let metadata = version.map(|it| ("protomirror.version".to_owned(), it.to_owned()));
        let schema = arrow_schema::Schema::empty().with_metadata(HashMap::from_iter(metadata));
        let stream = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &schema).unwrap();
        let reader = Reader::new(file_with(&stream.into_inner().unwrap()), Format::Ipc).unwrap();
        match problem {
            Some(problem) => {
                assert!(reader.recorded_type().unwrap_err().message().contains(problem))
            }
            None => assert!(reader.recorded_type().unwrap().is_none()),
        }
    }
}

#[test]
fn the_files_of_the_first_release_open_whole() {
    let records = std::fs::read(data("first-release/records.binpb")).unwrap();
    for name in ["default.parquet", "default.arrow", "structs.parquet", "ints.parquet"] {
        let reader = reader(&std::fs::read(data("first-release").join(name)).unwrap());
        let (pool, root) = reader.recorded_type().unwrap().unwrap();
        let mut extensions = ExtensionRegistry::new();
        pool.get_files().for_each(|it| _ = extensions.add_file(it));
        let converter = Converter::new(&root, Options::new().with_files(pool.get_files())).unwrap();
        let mut originals = StreamReader::new(&records[..], Framing::Delimited);
        for found in reader.messages(&converter).unwrap() {
            let original = originals.read_record().unwrap().unwrap().bytes;
            let original = DynamicMessage::parse_from_with(&root, original, &extensions).unwrap();
            assert_eq!(
                found.unwrap().to_deterministic_bytes(),
                original.to_deterministic_bytes(),
                "{name}"
            );
        }
        assert!(originals.read_record().unwrap().is_none(), "{name}");
    }
}

#[test]
fn a_file_records_only_the_schemas_that_its_rows_need() {
    let sources = [
        (
            "m.proto",
            "import 'google/protobuf/any.proto'; message M { optional google.protobuf.Any a = 1; extensions 9; }",
        ),
        ("extension.proto", "import 'm.proto'; extend M { optional int32 x = 9; }"),
        (
            "outer.proto",
            "import 'google/protobuf/any.proto'; message Outer { repeated google.protobuf.Any a = 1; }",
        ),
        ("inner.proto", "message Inner {}"),
        ("unrelated.proto", "message Unrelated {}"),
    ];
    let mut compiler = Compiler::new();
    sources.iter().for_each(|(name, text)| _ = compiler.source(*name, *text));
    let pool = compiler.compile(sources.map(|it| it.0)).unwrap().to_pool().unwrap();
    let root = pool.find_message_type_by_name("M").unwrap();
    let converter = Converter::new(root, Options::new().with_files(pool.get_files())).unwrap();
    let row = message(&converter, r"a { type_url: 'x/Outer' value: '\n\t\n\007x/Inner' }");
    for format in [Format::Parquet, Format::Ipc] {
        let mut writer = Writer::new(Vec::new(), format, &converter).unwrap();
        writer.write(&row).unwrap();
        let (recorded, _) = reader(&writer.finish().unwrap()).recorded_type().unwrap().unwrap();
        let is_recorded = sources.map(|(name, _)| recorded.find_file_by_name(name).is_some());
        assert_eq!(is_recorded, [true, true, true, true, false]);
    }
}

#[test]
fn each_compression_shrinks_a_file_that_reads_back() {
    use Compression::*;
    let converter = converter(SOURCE, Options::new());
    let row = format!("s: \"{}\"", "tea".repeat(9000));
    let written = |format, compression| {
        let mut writer = Writer::with_compression(Vec::new(), format, &converter, compression)?;
        writer.write(message(&converter, &row))?;
        writer.finish()
    };
    for (format, choices) in
        [(Format::Parquet, &[Snappy, Gzip, Brotli, Lz4, Zstd][..]), (Format::Ipc, &[Lz4, Zstd])]
    {
        for &compression in choices {
            let file = written(format, compression).unwrap();
            assert!(file.len() + 20_000 < written(format, None).unwrap().len(), "{compression:?}");
            assert_eq!(lines(&reader(&file), &converter), [row.as_str()]);
        }
    }
    assert!(written(Format::Ipc, Gzip).unwrap_err().message().contains("only with LZ4"));
}

/// The rows of a file as lines, or the error that it is refused with.
fn ids(bytes: &[u8], format: Format) -> String {
    let converter = converter("message M { int64 id = 1; }", Options::new());
    let reader = Reader::new(file_with(bytes), format);
    reader.map_or_else(|it| it.to_string(), |it| lines(&it, &converter).join(", "))
}

fn three_rows() -> arrow_array::RecordBatch {
    table(vec![("id", Arc::new(Int64Array::from(vec![1, 2, 3])))])
}

#[test]
fn the_counts_in_a_footer_lose_no_rows() {
    let whole = their_parquet(&three_rows(), 9);
    // In Thrift a count of 3 is 16 06. The file's comes first, and its group's last.
    let counts: Vec<_> =
        (0..whole.len()).filter(|&at| whole[at..].starts_with(b"\x16\x06")).collect();
    let total = *counts.iter().find(|&&at| whole[at + 2] == 0x19).unwrap();
    let with = |at: usize, count: u8| {
        ids(&[&whole[..=at], &[2 * count], &whole[at + 2..]].concat(), Format::Parquet)
    };
    assert_eq!(with(total, 0), "id: 1, id: 2, id: 3");
    assert!(with(total, 4).contains("counts more rows"));
    for count in [0, 2, 4] {
        assert!(with(*counts.last().unwrap(), count).contains("count different rows"));
    }
}

#[test]
fn a_page_must_match_its_checksum() {
    let whole = std::fs::read(data("checksum.parquet")).unwrap();
    assert_eq!(ids(&whole, Format::Parquet), "id: 7523094288207667809");
    let mut changed = whole.clone();
    changed[whole.windows(8).position(|it| it == b"abcdefgh").unwrap()] = b'b';
    assert!(ids(&changed, Format::Parquet).contains("checksum"));
}

#[test]
fn a_stream_ends_only_between_its_messages() {
    let mut writer =
        arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &three_rows().schema()).unwrap();
    writer.write(&three_rows()).unwrap();
    let first = writer.get_ref().len();
    writer.write(&three_rows()).unwrap();
    let whole = writer.into_inner().unwrap();
    for len in first..=whole.len() {
        let is_whole = [first, whole.len() - 8, whole.len()].contains(&len);
        assert_eq!(ids(&whole[..len], Format::Ipc).ends_with("id: 3"), is_whole, "{len}");
    }
    assert!(ids(&whole.repeat(2), Format::Ipc).contains("more data follows"));
}

#[test]
fn a_table_past_a_limit_is_refused() {
    let groups = b"\x35\x02\x18\x01a\x15\x02\x00".repeat(20_000);
    let footer = [
        &b"\x15\x02\x19\xfc\xa2\x9c\x01\x48\x01r\x15\x02\x00"[..],
        &groups,
        b"\x15\x02\x25\x02\x18\x01a\x00\x16\x00\x19\x0c\x00",
    ]
    .concat();
    let file = [&b"PAR1"[..], &footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
    assert!(ids(&file, Format::Parquet).contains("nested more than 100 deep"));

    let fields: String = (1..=10_000).map(|n| format!("bool f{n} = {n};")).collect();
    let wide = converter(&format!("message M {{ {fields} }}"), Options::new());
    let error = Writer::new(Vec::new(), Format::Parquet, &wide).unwrap_err();
    assert!(error.message().contains("10001 columns"), "{error}");
}

#[test]
fn a_batch_is_sized_by_what_it_decodes_to() {
    let converter = converter("message M { bytes b = 1; }", Options::new());
    let mut writer = Writer::new(Vec::new(), Format::Parquet, &converter).unwrap();
    let row = [&b"\x0a\x80\x80\x10"[..], &vec![7; 1 << 18]].concat();
    (0..64).for_each(|_| writer.write_encoded(&row).unwrap());
    let sizes: Vec<_> =
        reader(&writer.finish().unwrap()).map(|it| it.unwrap().num_rows()).collect();
    assert!(sizes.iter().sum::<usize>() == 64 && sizes.iter().all(|&it| it <= 16), "{sizes:?}");
}

#[test]
fn a_schema_that_arrow_panics_on_is_an_error() {
    use arrow_schema::{DataType, Field, Fields, Schema};
    let entries = Field::new("entries", DataType::Struct(Fields::empty()), false);
    let schema = Schema::new(vec![Field::new("m", DataType::Map(entries.into(), false), true)]);
    let stream = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &schema).unwrap();
    let messages =
        reader(&stream.into_inner().unwrap()).messages(&converter(SOURCE, Options::new()));
    assert!(messages.unwrap_err().message().starts_with("the file is damaged"));
}
