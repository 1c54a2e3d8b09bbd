//! Tables that other tools made.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::types::{Int8Type, Int16Type, Int64Type};
use arrow_array::*;
use arrow_buffer::i256;
use arrow_schema::{DataType, Field};
use protomirror::text;
use protomirror_arrow::file::{Format, Reader};
use protomirror_arrow::{Converter, Options};

use crate::{converter, data, lines, message, reader, table, their_parquet, type_of};

const SOURCE: &str =
    "enum E { A = 0; B = 1; } message M { int32 item_count = 1; float f = 2; E e = 3;
    repeated uint32 l = 4; g.Timestamp t = 5; oneof o { string x = 6; bytes y = 7; } }";

fn list(elements: &[Option<i64>]) -> ArrayRef {
    Arc::new(LargeListArray::from_iter_primitive::<Int64Type, _, _>([
        None,
        Some(elements.to_vec()),
    ]))
}

#[test]
fn columns_are_matched_by_name_and_converted() {
    let converter = converter(SOURCE, Options::new().ignore_unknown_columns(true));
    let table = table(vec![
        ("itemCount", Arc::new(Float64Array::from(vec![None, Some(-3.0)]))),
        ("F", Arc::new(Decimal128Array::from(vec![0, 15]).with_precision_and_scale(3, 1).unwrap())),
        ("e", Arc::new(DictionaryArray::<Int8Type>::from_iter([None, Some("B")]))),
        ("l", list(&[Some(7)])),
        ("t", Arc::new(TimestampMillisecondArray::from(vec![None, Some(-1)]))),
        ("x", Arc::new(StringViewArray::from(vec![None, Some("x")]))),
        ("y", Arc::new(NullArray::new(2))),
        ("other", Arc::new(Date32Array::from(vec![1, 2]))),
    ]);
    let full = "item_count: -3 f: 1.5 e: B l: 7 t { seconds: -1 nanos: 999000000 } x: 'x'";
    assert_eq!(
        converter.to_messages(&table).unwrap(),
        ["", full].map(|it| message(&converter, it))
    );
    assert_eq!(converter.to_messages(&table.slice(1, 1)).unwrap(), [message(&converter, full)]);
}

#[test]
fn what_does_not_fit_is_named() {
    let converter = converter(SOURCE, Options::new());
    let text = |it| -> ArrayRef { Arc::new(StringArray::from(vec![None, Some(it)])) };
    let float = |it| -> ArrayRef { Arc::new(Float64Array::from(vec![0.0, it])) };
    let cases = [
        (vec![("z", text(""))], "the column matches no field of M (in z)"),
        (vec![("f", text(""))], "a column of Utf8 does not fit M.f, which is float (in f)"),
        (
            vec![("l", float(0.0))],
            "a column of Float64 does not fit M.l, which is a list of uint32 (in l)",
        ),
        (vec![("x", text("")), ("X", text(""))], "two columns are for M.x (in X)"),
        (
            vec![("item_count", float(0.5))],
            "record 2: the value does not fit the type int32 (in item_count)",
        ),
        (vec![("f", float(1e39))], "record 2: the value does not fit the type float (in f)"),
        (vec![("l", list(&[Some(-1)]))], "record 2: the value does not fit the type uint32 (in l)"),
        (
            vec![("l", list(&[None]))],
            "record 2: a list or a map of protobuf cannot hold a null (in l)",
        ),
        (vec![("e", text("C"))], "record 2: the value is not one of the enum E (in e)"),
        (
            vec![("x", text("")), ("y", text(""))],
            "record 2: x is set too, but the oneof o holds one field (in y)",
        ),
        (
            vec![("t", Arc::new(TimestampSecondArray::from(vec![0, i64::MAX])))],
            "record 2: the time is outside protobuf's range (in t)",
        ),
    ];
    for (columns, expected) in cases {
        assert_eq!(converter.to_messages(&table(columns)).unwrap_err().to_string(), expected);
    }
}

/// The first row of one column as a message of `source`, or the error.
fn one(source: &str, name: &str, array: impl Array + 'static) -> String {
    let found =
        converter(source, Options::new()).to_messages(&table(vec![(name, Arc::new(array))]));
    found.map_or_else(|it| it.message().to_owned(), |it| text::short_debug_string(&it[0]))
}

#[test]
fn a_number_is_taken_only_if_it_is_exact() {
    let source = "message M { int64 n = 1; double d = 2; }";
    let decimal = |digits, scale| {
        Decimal128Array::from(vec![digits]).with_precision_and_scale(38, scale).unwrap()
    };
    assert_eq!(one(source, "n", decimal(123456789012345678900, 2)), "n: 1234567890123456789");
    assert_eq!(one(source, "n", decimal(-12, -2)), "n: -1200");
    assert!(one(source, "n", decimal(10_i128.pow(30) + 1, 30)).contains("does not fit"));
    assert_eq!(one(source, "d", decimal(1999, 2)), "d: 19.99");
    let wide = Decimal256Array::from(vec![
        i256::from_string(&format!("9007199254740993{:040}", 0)).unwrap(),
    ]);
    assert_eq!(
        one(source, "n", wide.with_precision_and_scale(76, 40).unwrap()),
        "n: 9007199254740993"
    );
    assert_eq!(
        one(source, "n", Float64Array::from(vec![9007199254740991.0])),
        "n: 9007199254740991"
    );
    assert!(
        one(source, "n", Float64Array::from(vec![-9007199254740992.0])).contains("rounded int64")
    );
    assert!(one(source, "n", Float32Array::from(vec![16777216.0])).contains("rounded int64"));
    assert!(one(source, "d", Int64Array::from(vec![9007199254740993])).contains("does not fit"));
}

#[test]
fn other_encodings_and_spellings_are_read() {
    let source = "enum E { A = 0; B = 1; }
        message M { repeated int64 l = 1; E e = 2; string item_name = 3; map<string, string> m = 4; }";
    let element = Arc::new(Field::new("item", DataType::Int64, true));
    let view = ListViewArray::new(
        element,
        vec![1].into(),
        vec![2].into(),
        Arc::new(Int64Array::from(vec![1, 2, 3])),
        None,
    );
    assert_eq!(one(source, "l", view), "l: 2 l: 3");
    assert_eq!(
        one(source, "e", RunArray::<Int16Type>::from_iter(["A", "A", "B"]).slice(2, 1)),
        "e: B"
    );
    assert_eq!(one(source, "e", BinaryArray::from_vec(vec![b"B"])), "e: B");
    assert_eq!(one(source, "e", StringArray::from(vec!["UNKNOWN_ENUM_VALUE_E_-9"])), "e: -9");
    assert_eq!(one(source, "ITEMNAME", StringArray::from(vec!["a"])), "item_name: \"a\"");
    assert_eq!(
        one(source, "item_name", Date32Array::from(vec![19844])),
        "item_name: \"2024-05-01\""
    );
    assert_eq!(one(source, "__index_level_0__", Int64Array::from(vec![7])), "");
    let text = |it| -> ArrayRef { Arc::new(StringArray::from(vec![it])) };
    let entries = StructArray::from(table(vec![("VALUE", text("v")), ("KEY", text("k"))]));
    let entry = Arc::new(Field::new("item", entries.data_type().clone(), true));
    let pairs = ListArray::new(
        entry,
        arrow_buffer::OffsetBuffer::from_lengths([1]),
        Arc::new(entries),
        None,
    );
    assert_eq!(one(source, "m", pairs), "m { key: \"k\" value: \"v\" }");
}

#[test]
fn a_required_field_may_lack_its_column_but_not_its_value() {
    let root = type_of("proto2", "message M { required string sku = 1; required int32 n = 2; }");
    let file =
        their_parquet(&table(vec![("n", Arc::new(Int32Array::from(vec![Some(2), None])))]), 9);
    let found = lines(&reader(&file), &Converter::new(&root, Options::new()).unwrap());
    assert_eq!(found, ["n: 2", "record 2: a required field is null (in n)"]);
}

/// `tests/data/README.md` has the rows of these files.
#[test]
fn the_types_that_only_parquet_has_are_read_exactly() {
    let read = |name, source| {
        lines(
            &Reader::open(data(name), Format::Parquet).unwrap(),
            &converter(source, Options::new()),
        )
    };
    let expected = ["t { seconds: 253402300799 nanos: 999999000 }", "t { seconds: -62135596800 }"];
    assert_eq!(read("int96.parquet", "message M { g.Timestamp t = 1; }"), expected);
    assert_eq!(
        read("int96-nanos.parquet", "message M { repeated g.Timestamp t = 1; }"),
        ["t { seconds: -1 nanos: 999999999 }"]
    );
    let batch =
        Reader::open(data("int96.parquet"), Format::Parquet).unwrap().next().unwrap().unwrap();
    assert_eq!(
        batch["t"].as_ref(),
        &TimestampMicrosecondArray::from(vec![253402300799999999, -62135596800000000])
    );
    let expected = [
        "id: \"aaaaaaaa-0000-4000-8000-000000000001\" wait { seconds: 172890 } day { seconds: 1714521600 }",
        "record 2: an interval of months has no fixed length (in wait)",
    ];
    assert_eq!(
        read(
            "duckdb.parquet",
            "message M { string id = 1; g.Duration wait = 2; g.Timestamp day = 3; }"
        ),
        expected
    );
}

#[test]
fn a_map_may_be_a_list_of_tuples() {
    let map = |tuple: &[i64]| {
        let tuples = ListArray::from_iter_primitive::<Int64Type, _, _>([Some(
            tuple.iter().copied().map(Some),
        )]);
        let element = Arc::new(Field::new("item", tuples.data_type().clone(), true));
        let list = ListArray::new(
            element,
            arrow_buffer::OffsetBuffer::from_lengths([1]),
            Arc::new(tuples),
            None,
        );
        one("message M { map<int32, int32> m = 1; }", "m", list)
    };
    assert_eq!(map(&[1, 2]), "m { key: 1 value: 2 }");
    assert!(map(&[1, 2, 3]).contains("cannot hold"));
}

#[test]
fn sparks_legacy_calendar_is_read_as_spark_reads_it() {
    // Java's `GregorianCalendar` counts these days to 0001-01-01, 1000-02-29, 1582-10-04 and 1582-10-15.
    let days = [-719_164, -354_221, -141_428, -141_427];
    let read = |keys: &[(&str, &str)]| {
        let times = days.map(|it| i64::from(it) * 86_400_000_000);
        let batch = table(vec![
            ("day", Arc::new(Date32Array::from(days.to_vec()))),
            (
                "t",
                Arc::new(TimestampMicrosecondArray::from(times.to_vec()).with_timezone("+00:00")),
            ),
        ]);
        let keys = keys.iter().map(|(key, it)| (format!("org.apache.spark.{key}"), it.to_string()));
        let schema = (*batch.schema()).clone().with_metadata(HashMap::from_iter(keys));
        let file = their_parquet(&batch.with_schema(schema.into()).unwrap(), 10);
        let converter =
            converter("message M { string day = 1; g.Timestamp t = 2; }", Options::new());
        lines(&reader(&file), &converter)
    };
    let expected = [
        r#"day: "0001-01-01" t { seconds: -62135596800 }"#,
        r#"day: "1000-03-01" t { seconds: -30605126400 }"#,
        r#"day: "1582-10-04" t { seconds: -12220243200 }"#,
        r#"day: "1582-10-15" t { seconds: -12219292800 }"#,
    ];
    assert_eq!(
        read(&[("version", "4.0.1"), ("legacyDateTime", ""), ("timeZone", "UTC")]),
        expected
    );
    assert!(read(&[("version", "4.0.1")])[2].starts_with(r#"day: "1582-10-14""#));
    assert!(read(&[("version", "2.4.8")]).iter().all(|it| it.contains("depends on a time zone")));
}
