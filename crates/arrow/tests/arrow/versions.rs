//! Our own files, read with another version of their type.

use std::sync::Arc;

use arrow_array::{RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema};
use protomirror_arrow::Options;

use crate::{batch, converter, lines, parquet, reader};

const OLD: &str = "enum E { A = 0; B = 1; C = 2; } message Part { string mail = 1; }
    message M { string code = 1; E e = 2; repeated Part parts = 3; int64 n = 4; }";

#[test]
fn a_table_is_read_by_its_recorded_numbers() {
    let new = "enum E { A = 0; RENAMED = 1; B = 2; } message Part { string email = 1; }
        message M { string old_code = 1; E e = 2; repeated Part pieces = 3; sint32 n = 4; string code = 5; }";
    let file = parquet(
        &converter(OLD, Options::new()),
        &["code: 'x' e: B parts { mail: 'm' } n: -5", "n: 5000000000"],
    );
    let found = lines(&reader(&file), &converter(new, Options::new()));
    assert_eq!(found[0], r#"old_code: "x" e: RENAMED pieces { email: "m" } n: -5"#);
    assert!(
        found[1].starts_with("record 2: ")
            && found[1].contains("int64")
            && found[1].contains("sint32"),
        "{}",
        found[1]
    );
}

#[test]
fn a_column_that_a_tool_added_is_matched_with_the_readers_type() {
    let old = converter(OLD, Options::new());
    let recorded = reader(&parquet(&old, &[])).schema().metadata().clone();
    let (schema, mut columns, _) = batch(&old, &["code: 'x'"]).into_parts();
    let fields =
        [&schema.fields()[..], &[Field::new("shelf", DataType::Utf8, true).into()]].concat();
    columns.push(Arc::new(StringArray::from(vec!["top"])));
    let rows =
        RecordBatch::try_new(Schema::new_with_metadata(fields, recorded).into(), columns).unwrap();
    let new = converter("message M { string sku = 1; string shelf = 9; }", Options::new());
    assert_eq!(lines(&reader(&crate::their_parquet(&rows, 9)), &new), [r#"sku: "x" shelf: "top""#]);
}
