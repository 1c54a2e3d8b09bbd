//! What columns a type gets, and what is in them.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal128Type, Int32Type, Int64Type, TimestampMicrosecondType, TimestampNanosecondType,
};
use arrow_array::{Array, BinaryArray, BinaryViewArray, RecordBatch, StringArray};
use arrow_schema::{DataType, TimeUnit};
use protomirror::prelude::*;
use protomirror::{Refusal, text};
use protomirror_arrow::{BatchBuilder, Converter, Options};
use protomirror_protos::sample::{self, Order};

use crate::{batch, converter, encoded, message, type_of};

/// Each leaf's path and type.
fn leaves(converter: &Converter) -> Vec<String> {
    fn walk(path: String, data_type: &DataType, out: &mut Vec<String>) {
        match data_type {
            DataType::Struct(fields) => fields
                .iter()
                .for_each(|it| walk(format!("{path}.{}", it.name()), it.data_type(), out)),
            DataType::List(it) | DataType::Map(it, _) => {
                walk(format!("{path}[]"), it.data_type(), out)
            }
            leaf => out.push(format!("{} {leaf}", &path[1..])),
        }
    }
    let mut out = Vec::new();
    walk(String::new(), &DataType::Struct(converter.schema().fields().clone()), &mut out);
    out
}

fn strings<'b>(batch: &'b RecordBatch, name: &str) -> Vec<Option<&'b str>> {
    batch[name].as_string::<i32>().iter().collect()
}

const MIXED: &str = "enum E { A = 0; B = 1; } message M {
    uint32 a = 1; fixed64 b = 2; E e = 3; g.Timestamp t = 4; g.Duration d = 5; g.Int32Value w = 6;
    repeated bool l = 7; map<string, M> m = 8; g.Empty none = 9; }";

#[test]
fn columns_have_natural_types() {
    let expected = [
        "a UInt32",
        "b UInt64",
        "e Utf8",
        "t Timestamp(µs, \"UTC\")",
        "d Duration(µs)",
        "w Int32",
        "l[] Boolean",
        "m[].key Utf8",
        "m[].value Binary",
        "none._unknown_fields Binary",
        "_exact_times Binary",
        "_unknown_fields Binary",
    ];
    assert_eq!(leaves(&converter(MIXED, Options::new())), expected);
    let sparse = Options::new()
        .drop_recursive_fields(true)
        .drop_empty_messages(true)
        .drop_unknown_fields(true);
    let changed = sparse
        .upcast_unsigned(true)
        .enums_as_ints(true)
        .times_as_structs(true)
        .wrappers_as_structs(true);
    let expected = [
        "a Int64",
        "b Decimal128(20, 0)",
        "e Int32",
        "t.seconds Int64",
        "t.nanos Int32",
        "d.seconds Int64",
        "d.nanos Int32",
        "w.value Int32",
        "l[] Boolean",
    ];
    let converter = converter(MIXED, changed);
    assert_eq!(leaves(&converter), expected);
    let batch = batch(&converter, &["a: 4294967295 b: 18446744073709551615"]);
    assert_eq!(batch["a"].as_primitive::<Int64Type>().value(0), i64::from(u32::MAX));
    assert_eq!(batch["b"].as_primitive::<Decimal128Type>().value(0), i128::from(u64::MAX));
}

#[test]
fn a_column_is_null_where_a_field_with_presence_is_unset() {
    let source =
        "enum E { A = 0; B = 1; } message M { string plain = 1; optional string some = 2; E e = 3;
        oneof o { string x = 4; string y = 5; } g.StringValue w = 6; }";
    let rows = ["", "some: '' x: '' w {} e: 7", "plain: 'p' e: B", ""];
    let table = batch(&converter(source, Options::new()), &rows);
    assert_eq!(strings(&table, "plain"), [Some(""), Some(""), Some("p"), Some("")]);
    assert_eq!(strings(&table, "e"), [Some("A"), Some("7"), Some("B"), Some("A")]);
    for name in ["some", "x", "w"] {
        assert_eq!(strings(&table, name), [None, Some(""), None, None]);
    }
    let table = batch(&converter(source, Options::new().drop_unknown_enum_numbers(true)), &rows);
    assert_eq!(strings(&table, "e"), [Some("A"), None, Some("B"), Some("A")]);
    let table = batch(&converter(source, Options::new().nulls_for_defaults(true)), &rows);
    assert_eq!(strings(&table, "plain"), [None, None, Some("p"), None]);
    assert_eq!(strings(&table, "some"), [None, Some(""), None, None]);
}

#[test]
fn the_last_member_of_a_oneof_and_the_last_value_of_a_key_win() {
    let source = "message M { oneof o { string x = 1; string y = 2; } map<int32, string> m = 3; }";
    let entry = |key: u8, value: u8| vec![0x1a, 5, 8, key, 0x12, 1, value];
    let many = (0..40).flat_map(|key| entry(key % 39, key + b'A')).collect();
    let rows = [b"\x0a\x01a\x12\x01b".to_vec(), [entry(1, b'a'), entry(1, b'b')].concat(), many];
    let rows = BinaryArray::from_iter_values(rows);
    let table = converter(source, Options::new()).to_batch(&rows).unwrap();
    assert_eq!((strings(&table, "x")[0], strings(&table, "y")[0]), (None, Some("b")));
    assert_eq!(table["m"].as_map().value(1).column(1).as_ref(), &StringArray::from(vec!["b"]));
    assert_eq!(table["m"].as_map().value(2).len(), 39);
    let only_x = converter(source, Options::new().columns(["x"])).to_batch(&rows).unwrap();
    assert_eq!(strings(&only_x, "x")[0], None);
}

#[test]
fn only_the_chosen_columns_are_decoded() {
    let chosen = converter(MIXED, Options::new().columns(["w", "m[*].m[*].a", "t.seconds"]));
    let expected = [
        "t.seconds Int64",
        "w Int32",
        "m[].key Utf8",
        "m[].value.m[].key Utf8",
        "m[].value.m[].value.a UInt32",
    ];
    assert_eq!(leaves(&chosen), expected);
    // The duration is damaged.
    let table = chosen
        .to_batch(&BinaryViewArray::from_iter_values([b"\x2a\x01\xff\x32\x02\x08\x07"]))
        .unwrap();
    assert_eq!(table["w"].as_primitive::<Int32Type>().value(0), 7);
    for path in ["z", "l[0]"] {
        assert!(Converter::new(chosen.message_type(), Options::new().columns([path])).is_err());
    }
}

#[test]
fn a_bad_row_is_named_or_null() {
    let converter = converter("message M { repeated int32 l = 1; string s = 2; }", Options::new());
    let rows = [Some(&b"\x08\x01"[..]), Some(b"\x08\x02\x12\x01\xff"), None, Some(b"\x08\x03")];
    let rows = BinaryArray::from(rows.to_vec());
    let error = converter.to_batch(&rows).unwrap_err();
    assert_eq!((error.record(), error.path().as_deref()), (Some(2), Some("s")));
    let (table, errors) = converter.to_batch_or_nulls(&rows).unwrap();
    assert_eq!(errors.iter().map(ToString::to_string).collect::<Vec<_>>(), [error.to_string()]);
    assert_eq!(strings(&table, "s"), [Some(""), None, None, Some("")]);
    assert_eq!(table["l"].as_list::<i32>().values().as_primitive::<Int32Type>().values(), &[1, 3]);
    assert!(converter.to_batch(&StringArray::from(vec![""])).is_err());
}

#[test]
fn a_time_is_never_wrapped_or_rounded_unasked() {
    let source = "message M { repeated g.Timestamp t = 1; g.Duration d = 2; }";
    let nanos = || Options::new().time_unit(TimeUnit::Nanosecond);
    for (options, text, problem) in [
        (nanos(), "t { seconds: 9223372036 nanos: 854775808 }", "does not fit 64-bit nanoseconds"),
        (nanos(), "d { seconds: -9223372037 }", "does not fit"),
        (Options::new(), "t { nanos: -1 }", "not valid"),
        (Options::new(), "d { seconds: 1 nanos: -1 }", "not valid"),
        (Options::new().time_unit(TimeUnit::Second), "t { nanos: 1 }", "finer than seconds"),
    ] {
        let converter = converter(source, options);
        let error = converter.to_batch(&encoded(&converter, &["", text])).unwrap_err().to_string();
        assert!(error.starts_with("record 2: ") && error.contains(problem), "{error}");
    }
    let ends =
        "t { seconds: -9223372037 nanos: 145224192 } t { seconds: 9223372036 nanos: 854775807 }";
    let nanos = converter(source, nanos());
    let table = batch(&nanos, &[ends]);
    let times = table["t"].as_list::<i32>().values().as_primitive::<TimestampNanosecondType>();
    assert_eq!(times.values(), &[i64::MIN, i64::MAX]);
    assert_eq!(nanos.to_messages(&table).unwrap(), [message(&nanos, ends)]);
    let table = batch(
        &converter(source, Options::new().truncate_times(true)),
        &["t { seconds: 253402300799 nanos: 1999 }"],
    );
    let times = table["t"].as_list::<i32>().values().as_primitive::<TimestampMicrosecondType>();
    assert_eq!(times.values(), &[253_402_300_799_000_001]);
}

#[test]
fn an_any_can_be_json() {
    let root = type_of("proto3", "message M { g.Any a = 1; int32 n = 2; }");
    let converter = Converter::new(&root, Options::new().any_as_json(true)).unwrap();
    let types = [&root].into_iter().collect();
    let original = text::parser()
        .using_type_registry(&types)
        .parse_dynamic(&root, "a { [x/M] { n: 1 } }")
        .unwrap();
    let table =
        converter.to_batch(&BinaryArray::from_iter_values([original.to_byte_array()])).unwrap();
    assert_eq!(strings(&table, "a"), [Some(r#"{"@type":"x/M","n":1}"#)]);
    assert_eq!(converter.to_messages(&table).unwrap(), [original]);
}

#[test]
fn generated_messages_go_in_from_many_threads_and_extensions_get_columns() {
    let options = Options::new().with_files([sample::sample_proto::get_descriptor()]);
    let converter = Converter::new(Order::get_descriptor(), options).unwrap();
    let order =
        Order::new_builder().set_total(3).set_extension(&sample::RUSH, true).build().unwrap();
    let convert = || {
        let mut builder = BatchBuilder::new(&converter);
        builder.push(&order).unwrap();
        assert!(builder.push(sample::Part::default()).is_err());
        builder.finish().unwrap().remove(0)
    };
    let table = std::thread::scope(|scope| scope.spawn(convert).join().unwrap());
    assert!(table["[sample.rush]"].as_boolean().value(0));
    assert_eq!(converter.to_messages(&table).unwrap()[0], order);
    assert_eq!(converter.to_encoded(&table).unwrap().value(0), order.to_byte_array());
}

#[test]
fn batches_stay_small() {
    let converter = converter("message M { bytes b = 1; }", Options::new());
    let row = [&b"\x0a\x80\x80\x80\x01"[..], &vec![0; 1 << 21]].concat();
    let batches = converter.to_batches(&BinaryArray::from_iter_values(vec![row; 20])).unwrap();
    assert_eq!(batches.iter().map(RecordBatch::num_rows).collect::<Vec<_>>(), [8, 8, 4]);
}

#[test]
fn a_schema_or_a_row_cannot_blow_up() {
    let fields: String = (1..=15).map(|n| format!("M{n} f{n} = {n}; ")).collect();
    let types: String = (1..=15).map(|n| format!("message M{n} {{ {fields} }}")).collect();
    let web = converter(&format!("{types} message M {{ repeated M1 l = 1; }}"), Options::new());
    assert!((100..5000).contains(&leaves(&web).len()));
    let error =
        web.to_batch(&BinaryArray::from_iter_values([b"\x0a\0".repeat(20_000)])).unwrap_err();
    assert!(error.message().contains("memory limit"), "{error}");

    let deep = |levels| "m { ".repeat(levels) + &"}".repeat(levels);
    let limited =
        converter("message M { M m = 1; }", Options::new().recursion_depth(3).recursion_limit(5));
    assert!(limited.to_batch(&encoded(&limited, &[&deep(5)])).is_ok());
    let error = limited.to_batch(&encoded(&limited, &[&deep(6)])).unwrap_err();
    assert_eq!(error.refusal(), Some(Refusal::RecursionLimit));
}
