//! Files that are written again with the columns that they have.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_buffer::OffsetBuffer;
use arrow_ipc::writer::FileWriter;
use arrow_schema::Field;
use parquet::file::metadata::ParquetMetaDataReader;
use protomirror::bytes::Bytes;
use protomirror::prelude::*;
use protomirror::util::FieldPath;
use protomirror_arrow::file::{Rewriter, RowCopier};
use protomirror_arrow::{Converter, Options};

use crate::{converter, data, lines, message, parquet, reader, table, their_parquet};

/// `file` with these rows, by their numbers.
fn rewritten(
    file: &[u8],
    converter: &Converter,
    paths: &[&str],
    rows: &[(u64, &str)],
) -> protomirror::Result<Vec<u8>> {
    let paths: Vec<_> =
        paths.iter().map(|it| FieldPath::parse(converter.message_type(), it).unwrap()).collect();
    let mut rewriter = Rewriter::new(Vec::new(), &reader(file), converter, &paths, None)?;
    for (number, text) in rows {
        rewriter.write_encoded(*number, &message(converter, text).to_byte_array())?;
    }
    rewriter.finish()
}

fn first_batch(file: &[u8]) -> RecordBatch {
    reader(file).next().unwrap().unwrap()
}

fn steps(lengths: &[usize], names: &[&str], notes: &[Option<&str>]) -> ArrayRef {
    let steps = table(vec![
        ("name", Arc::new(StringArray::from(names.to_vec()))),
        ("note", Arc::new(StringArray::from(notes.to_vec()))),
    ]);
    let fields: Vec<_> =
        steps.schema().fields().iter().map(|it| Field::clone(it).with_nullable(true)).collect();
    let steps = StructArray::new(fields.into(), steps.columns().to_vec(), None);
    let element = Field::new("element", steps.data_type().clone(), true);
    Arc::new(ListArray::new(
        element.into(),
        OffsetBuffer::from_lengths(lengths.to_vec()),
        Arc::new(steps),
        None,
    ))
}

#[test]
fn types_and_the_columns_that_match_no_field_stay() {
    let source = "enum E { A = 0; B = 1; } message Step { string name = 1; }
        message M { int64 n = 1; double price = 2; E e = 3; repeated Step steps = 4; string added = 5; }";
    let converter = converter(source, Options::new().ignore_unknown_columns(true));
    let rows = |n: [Option<i16>; 2], e: [&str; 2], steps| {
        let prices =
            Decimal128Array::from(vec![10_i128.pow(25) + 1, 5]).with_precision_and_scale(30, 20);
        table(vec![
            ("N", Arc::new(Int16Array::from(n.to_vec()))),
            ("price", Arc::new(prices.unwrap())),
            ("e", Arc::new(DictionaryArray::<Int8Type>::from_iter(e))),
            ("steps", steps),
            ("other", Arc::new(Date32Array::from(vec![1, 2]))),
        ])
    };
    let old = rows(
        [None, Some(2)],
        ["A", "A"],
        steps(&[2, 1], &["a", "b", "c"], &["1", "2", "3"].map(Some)),
    );
    let file = their_parquet(&old, 9);
    let edits = [
        (1, "price: 100000 e: B steps { name: 'b' }"),
        (2, "n: 7 price: 5e-20 steps { name: 'C' } steps { name: 'd' }"),
    ];
    let new = rows(
        [None, Some(7)],
        ["B", "A"],
        steps(&[1, 2], &["b", "C", "d"], &[Some("2"), Some("3"), None]),
    );
    let found = first_batch(&rewritten(&file, &converter, &[], &edits).unwrap());
    assert_eq!(found.columns(), new.columns());

    let error = rewritten(&file, &converter, &[], &[(2, "n: 40000")]).unwrap_err();
    assert_eq!(error.to_string(), "record 2: the table's columns cannot hold the new value (in n)");
    assert!(rewritten(&file, &converter, &[], &[(2, "added: 'x'")]).is_err());
    let wider =
        first_batch(&rewritten(&file, &converter, &["added"], &[(2, "added: 'x'")]).unwrap());
    assert_eq!((wider.num_rows(), wider["added"].as_string::<i32>().value(0)), (1, "x"));
}

#[test]
fn the_types_that_only_parquet_has_stay() {
    let columns = |file: &[u8]| {
        let footer =
            ParquetMetaDataReader::new().parse_and_finish(&Bytes::copy_from_slice(file)).unwrap();
        let leaves = footer.file_metadata().schema_descr().columns().iter();
        Vec::from_iter(leaves.map(|it| (it.physical_type(), it.converted_type(), it.type_length())))
    };
    let cases = [
        ("int96.parquet", "g.Timestamp t = 1;", "t { seconds: -5 nanos: 1 }"),
        (
            "duckdb.parquet",
            "string id = 1; g.Duration wait = 2; g.Timestamp day = 3;",
            r#"id: "bbbbbbbb-0000-4000-8000-000000000002" wait { seconds: 86401 } day { seconds: 86400 }"#,
        ),
    ];
    for (name, fields, row) in cases {
        let (old, converter) = (
            std::fs::read(data(name)).unwrap(),
            converter(&format!("message M {{ {fields} }}"), Options::new()),
        );
        let new = rewritten(&old, &converter, &[], &[(1, row)]).unwrap();
        assert_eq!(lines(&reader(&new), &converter), [row]);
        assert_eq!(columns(&new), columns(&old));
    }
}

#[test]
fn our_own_file_keeps_its_names_and_no_stale_copy() {
    let old = converter(
        "message M { int32 n = 1; map<string, g.Timestamp> m = 2; g.Timestamp t = 3; }",
        Options::new(),
    );
    let file = parquet(
        &old,
        &["n: 1 m { key: 'a' value { nanos: 1 } } m { key: 'b' value {} } t { nanos: 1001 }"],
    );
    let new = converter(
        "message M { int64 count = 1; map<string, g.Timestamp> m = 2; g.Timestamp t = 3; bool b = 4; }",
        Options::new(),
    );
    let row = r#"count: 2 m { key: "b" value { nanos: 7 } } t { nanos: 1000 } b: true"#;
    let edited = rewritten(&file, &new, &["count", "b"], &[(1, row)]).unwrap();
    assert_eq!(lines(&reader(&edited), &new), [row]);
    let columns = first_batch(&edited);
    assert_eq!((columns["n"].data_type().to_string(), columns["b"].len()), ("Int32".into(), 1));
    assert!(rewritten(&file, &new, &["count"], &[(1, "count: 5000000000")]).is_err());
}

#[test]
fn rows_are_set_aside_as_they_are() {
    let converter = converter("message M { int32 n = 1; }", Options::new());
    let file = |values: Vec<f64>| {
        reader(&their_parquet(&table(vec![("n", Arc::new(Float64Array::from(values)))]), 2))
    };
    let (first, second) = (file(vec![0.5, 1.0, 2.0, 3.0, 4.5]), file(vec![5.5]));
    let mut copier = RowCopier::new(Vec::new(), &first, &converter).unwrap();
    [(&first, 1), (&first, 5), (&second, 1)]
        .iter()
        .for_each(|(from, row)| copier.copy(from, *row).unwrap());
    assert!(copier.copy(&reader(&parquet(&converter, &[""])), 1).is_err());
    assert_eq!(
        first_batch(&copier.finish().unwrap())["n"].as_ref(),
        &Float64Array::from(vec![0.5, 4.5, 5.5])
    );
}

#[test]
fn a_value_that_is_removed_leaves_no_bytes_in_an_arrow_file() {
    let (secret, converter) = (
        "a secret of some length",
        converter("message M { string a = 1; string b = 2; }", Options::new()),
    );
    let rows = table(vec![
        ("a", Arc::new(StringViewArray::from(vec![secret, "another value of some length"]))),
        ("b", Arc::new(DictionaryArray::<Int8Type>::from_iter([secret, "x"]))),
    ]);
    let mut writer = arrow_ipc::writer::FileWriter::try_new(Vec::new(), &rows.schema()).unwrap();
    writer.write(&rows).unwrap();
    let kept = r#"a: "another value of some length" b: "x""#;
    let file =
        rewritten(&writer.into_inner().unwrap(), &converter, &[], &[(1, ""), (2, kept)]).unwrap();
    assert_eq!(lines(&reader(&file), &converter), ["", kept]);
    assert!(!file.windows(secret.len()).any(|it| it == secret.as_bytes()));
}

#[test]
fn a_dictionary_column_is_edited_in_each_batch_of_an_arrow_file() {
    let names = DictionaryArray::<Int8Type>::from_iter(["a", "b", "a", "b"]);
    let batch = table(vec![("name", Arc::new(names))]);
    let mut writer = FileWriter::try_new(Vec::new(), batch.schema_ref()).unwrap();
    [0, 2].into_iter().for_each(|start| writer.write(&batch.slice(start, 2)).unwrap());
    let converter = converter("message M { string name = 1; }", Options::new());
    let rows = [r#"name: "x""#, r#"name: "b""#, r#"name: "a""#, r#"name: "y""#];
    let numbered = Vec::from_iter((1..).zip(rows));
    let new = rewritten(&writer.into_inner().unwrap(), &converter, &[], &numbered).unwrap();
    assert_eq!(lines(&reader(&new), &converter), rows);
    let later = [(1, rows[0]), (2, rows[1]), (3, rows[3])];
    let refusal = rewritten(&new, &converter, &[], &later).unwrap_err().to_string();
    assert!(refusal.contains("dictionary of the column name"), "{refusal}");
    let new = rewritten(&new, &converter, &["name"], &later).unwrap();
    assert_eq!(lines(&reader(&new), &converter), later.map(|it| it.1));
}
