//! The copies of what a column cannot show, and what becomes of them when a tool changes the column.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{DurationMicrosecondType, Int64Type, TimestampMicrosecondType};
use arrow_array::{
    ArrayRef, BinaryArray, ListArray, RecordBatch, StringArray, TimestampMicrosecondArray,
};
use protomirror::prelude::*;
use protomirror::text;
use protomirror_arrow::{Converter, Options};

use crate::{batch, converter, message, table, type_of};

const SOURCE: &str = "message M { g.Timestamp t = 1; repeated g.Timestamp l = 2; g.Duration d = 3; map<int32, g.Duration> m = 4; }";

/// `batch` with another array for one column, or without that column.
fn with(batch: &RecordBatch, name: &str, array: Option<ArrayRef>) -> RecordBatch {
    let columns = batch.schema_ref().fields().iter().zip(batch.columns());
    let others = columns
        .filter(|(it, _)| it.name() != name)
        .map(|(it, array)| (it.name().as_str(), array.clone()));
    table(others.chain(array.map(|it| (name, it))).collect())
}

#[test]
fn a_time_is_in_microseconds_and_loses_nothing() {
    let rows = [
        "t { seconds: 253402300799 nanos: 999999999 } d { seconds: -1 nanos: -1999 }",
        "t { seconds: -62135596800 } l { nanos: 1000 } l { nanos: 1001 } l { nanos: 1000 }",
        "m { key: 1 value { nanos: 1 } } m { key: 2 value { nanos: 2 } }",
    ];
    let some = Options::new().columns(["t", "l", "d", "m"]);
    for options in [Options::new(), Options::new().drop_unknown_fields(true), some] {
        let converter = converter(SOURCE, options);
        let table = batch(&converter, &rows);
        let times = table["t"].as_primitive::<TimestampMicrosecondType>();
        assert_eq!(times.values()[..2], [253_402_300_799_999_999, -62_135_596_800_000_000]);
        assert_eq!(table["d"].as_primitive::<DurationMicrosecondType>().value(0), -1_000_001);
        assert_eq!(converter.to_messages(&table).unwrap(), rows.map(|it| message(&converter, it)));
    }
}

#[test]
fn a_changed_column_wins_over_its_copy() {
    let converter = converter(SOURCE, Options::new());
    let read = |table| text::short_debug_string(&converter.to_messages(&table).unwrap()[0]);
    let time = |it: Option<i64>| -> Option<ArrayRef> {
        Some(Arc::new(TimestampMicrosecondArray::from(vec![it])))
    };
    let one = batch(&converter, &["t { nanos: 1001 }"]);
    assert_eq!(read(with(&one, "t", time(Some(1)))), "t { nanos: 1001 }");
    assert_eq!(read(with(&one, "t", time(Some(2)))), "t { nanos: 2000 }");
    assert_eq!(read(with(&one, "t", time(None))), "");
    assert_eq!(read(with(&one, "t", None)), "");

    let list = batch(&converter, &["l { nanos: 1001 } l { nanos: 2002 } l { nanos: 3003 }"]);
    let edited = ListArray::from_iter_primitive::<TimestampMicrosecondType, _, _>([Some(
        [3, 9, 1].map(Some),
    )]);
    assert_eq!(
        read(with(&list, "l", Some(Arc::new(edited)))),
        "l { nanos: 3003 } l { nanos: 9000 } l { nanos: 1001 }"
    );
}

#[test]
fn a_changed_string_wins_over_its_raw_bytes() {
    let converter =
        Converter::new(&type_of("proto2", "message M { optional string s = 1; }"), Options::new())
            .unwrap();
    let latin =
        converter.to_batch(&BinaryArray::from_vec(vec![b"\x0a\x04caf\xe9\x10\x07"])).unwrap();
    let read = |table| converter.to_messages(&table).unwrap()[0].to_byte_array();
    assert_eq!(
        read(with(&latin, "s", Some(Arc::new(StringArray::from(vec!["x"]))))),
        b"\x0a\x01x\x10\x07"
    );
    assert_eq!(read(with(&latin, "s", None)), b"\x10\x07");
    assert_eq!(read(latin), b"\x0a\x04caf\xe9\x10\x07");
}

#[test]
fn a_duration_that_became_an_integer_is_known_by_the_column_beside_it() {
    let converter = converter(SOURCE, Options::new());
    let ours = batch(&converter, &["d { seconds: 1 nanos: 1 }"]);
    let micros =
        ours["d"].as_primitive::<DurationMicrosecondType>().reinterpret_cast::<Int64Type>();
    let theirs = with(&ours, "d", Some(Arc::new(micros)));
    assert_eq!(converter.to_messages(&theirs).unwrap(), converter.to_messages(&ours).unwrap());
    let error = converter.to_messages(&with(&theirs, "_exact_times", None)).unwrap_err();
    assert!(error.message().contains("an integer has no unit"), "{error}");
}
