//! Queries, against the same conditions on whole messages.

use std::sync::Arc;

use arrow_array::{Int64Array, RunArray, StringArray};
use fastrand::Rng;
use protomirror::dynamic::DynamicMessage;
use protomirror::util::{Condition, FieldPath, ValueParser};
use protomirror_arrow::file::{Format, Query, Reader, Writer};
use protomirror_arrow::{Converter, Options};

use crate::{converter, message, parquet, reader, table, their_parquet, type_of};

const SOURCE: &str = "enum E { A = 0; C = 1; B = 2; }
    message Part { int32 n = 1; optional string s = 2; g.Timestamp t = 3; }
    message M { sint64 i = 1; uint64 u = 2; optional int32 o = 3; double d = 4; float f = 5; bool b = 6;
        string s = 7; bytes y = 8; E e = 9; g.Timestamp t = 10; g.Duration w = 11; g.Int32Value v = 12;
        Part p = 13; repeated Part l = 14; map<string, Part> m = 15; M next = 16; }";

/// For each path, the values that it has in rows and that conditions compare it with.
const VALUES: [(&str, &[&str]); 18] = [
    ("i", &["-7", "0", "3"]),
    ("u", &["0", "5", "18446744073709551615"]),
    ("o", &["-1", "0", "1"]),
    ("d", &["-0.0", "0", "1.5", "nan"]),
    ("f", &["-inf", "0.1", "nan"]),
    ("b", &["false", "true"]),
    ("s", &["\"\"", "a", "a string of more than twelve bytes", "é"]),
    ("y", &["\"\"", "\"\\x01\"", "\"\\xff\""]),
    ("e", &["A", "B", "C", "7"]),
    (
        "t",
        &[
            "1969-12-31T23:59:59.999999999Z",
            "1970-01-01T00:00:00Z",
            "1970-01-01T00:00:00.000000001Z",
            "2024-05-01",
        ],
    ),
    ("w", &["-0.000000001s", "0s", "0.000000001s", "5s"]),
    ("v", &["0", "4"]),
    ("p.n", &["0", "2"]),
    ("p.s", &["\"\"", "b"]),
    ("p.t", &["1970-01-01T00:00:00Z", "1970-01-01T00:00:00.000000001Z"]),
    ("m[k].n", &["0", "2"]),
    ("l[*].n", &["0", "2"]),
    ("next.i", &["0", "3"]),
];

/// Runs of rows that are mostly alike, so that statistics rule some row groups out.
fn random_rows(converter: &Converter) -> Vec<DynamicMessage> {
    let (root, mut rng, mut rows) = (converter.message_type(), Rng::with_seed(1), Vec::new());
    for _ in 0..40 {
        let usual = VALUES.map(|(_, values)| rng.usize(..=values.len()));
        for _ in 0..3 {
            let mut row = message(converter, if rng.bool() { "" } else { "l {} l { s: 'x' }" })
                .into_builder();
            for ((path, values), usual) in VALUES.iter().zip(usual) {
                let index = if rng.u8(..6) == 0 { rng.usize(..=values.len()) } else { usual };
                let Some(text) = values.get(index) else { continue };
                let path = FieldPath::parse(root, path).unwrap();
                path.set(&mut row, &ValueParser::default().parse_at(&path, text).unwrap()[0])
                    .unwrap();
            }
            rows.push(row.into_partial_message());
        }
    }
    rows
}

fn condition(converter: &Converter, text: &str) -> Condition<'static> {
    Condition::parse(converter.message_type(), text, ValueParser::default()).unwrap()
}

fn numbers(
    reader: &Reader,
    converter: &Converter,
    query: Query<'_>,
) -> protomirror::Result<Vec<u64>> {
    reader.query(converter, query)?.map(|it| Ok(it?.number)).collect()
}

#[test]
fn a_query_gives_the_rows_whose_messages_pass() {
    let converter = converter(SOURCE, Options::new());
    let rows = random_rows(&converter);
    let written = |format, converter: &Converter| {
        let mut writer = Writer::new(Vec::new(), format, converter).unwrap();
        rows.iter().for_each(|it| writer.write(it).unwrap());
        reader(&writer.finish().unwrap())
    };
    let regrouped = |converter| {
        reader(&their_parquet(&written(Format::Ipc, converter).next().unwrap().unwrap(), 3))
    };
    let other = Options::new()
        .enums_as_ints(true)
        .nulls_for_defaults(true)
        .upcast_unsigned(true)
        .times_as_structs(true);
    let other = Converter::new(converter.message_type(), other).unwrap();
    // This version lacks most fields, and so keeps them as unknown ones.
    let old =
        Converter::new(&type_of("proto3", "message M { sint64 renamed = 1; }"), Options::new())
            .unwrap();
    let files = [
        written(Format::Parquet, &converter),
        written(Format::Ipc, &converter),
        regrouped(&converter),
        regrouped(&other),
        written(Format::Parquet, &old),
    ];
    for (path, values) in VALUES {
        let comparisons = values
            .iter()
            .flat_map(|value| ["==", "!=", "<", ">="].map(|it| format!("{it} {value}")));
        for test in comparisons.chain(["exists", "missing", "~ ^[aB2]"].map(String::from)) {
            let condition = condition(&converter, &format!("{path} {test}"));
            let passing = (1..).zip(&rows).filter(|(_, it)| condition.holds(it).unwrap());
            let expected: Vec<u64> = passing.map(|(number, _)| number).collect();
            for (index, file) in files.iter().enumerate() {
                let query = Query::new().select([]).filter(condition.clone());
                assert_eq!(
                    numbers(file, &converter, query.clone()).unwrap(),
                    expected,
                    "{path} {test} in file {index}"
                );
                assert_eq!(
                    file.query(&converter, query).unwrap().count_rows().unwrap(),
                    expected.len() as u64
                );
            }
        }
        let path = FieldPath::parse(converter.message_type(), path).unwrap();
        let values_in = |message: &DynamicMessage| {
            let mut found = Vec::new();
            path.for_each_with_presence(message, |it, is_set| {
                found.push(format!("{it:?} {is_set}"));
                Ok(())
            })
            .unwrap();
            found
        };
        for file in &files {
            let found =
                file.query(&converter, Query::new().select([path.clone()])).unwrap().messages();
            assert!(
                found.map(|it| values_in(&it.unwrap())).eq(rows.iter().map(values_in)),
                "{path}"
            );
        }
    }
}

/// Damage shows what is decoded.
#[test]
fn other_columns_and_row_groups_are_not_decoded() {
    let converter = converter("message M { int64 id = 1; string name = 2; }", Options::new());
    let names = StringArray::from(vec!["a", "b", "walnut", "d"]);
    let rows = table(vec![
        ("id", Arc::new(Int64Array::from(vec![1, 2, 3, 4]))),
        ("name", Arc::new(names)),
    ]);
    let mut file = their_parquet(&rows, 2);
    let at = file.windows(6).position(|it| it == b"walnut").unwrap();
    file[at] = 0xff;
    let file = reader(&file);
    let id = FieldPath::parse(converter.message_type(), "id").unwrap();
    assert_eq!(numbers(&file, &converter, Query::new().select([id])).unwrap(), [1, 2, 3, 4]);
    assert_eq!(
        numbers(&file, &converter, Query::new().filter(condition(&converter, "id == 2"))).unwrap(),
        [2]
    );
    assert!(
        numbers(&file, &converter, Query::new().filter(condition(&converter, "id == 4"))).is_err()
    );
}

#[test]
fn a_row_that_cannot_be_tested_is_an_error_and_not_left_out() {
    let converter = converter("enum E { A = 0; } message M { E e = 1; }", Options::new());
    let file = reader(&their_parquet(
        &table(vec![("e", Arc::new(StringArray::from(vec!["A", "Z", "A"])))]),
        9,
    ));
    let rows =
        || file.query(&converter, Query::new().filter(condition(&converter, "e == A"))).unwrap();
    assert_eq!(
        rows().map(|it| it.map(|it| it.number).map_err(|it| it.record())).collect::<Vec<_>>(),
        [Ok(1), Err(Some(2)), Ok(3)]
    );
    assert_eq!(rows().count_rows().unwrap_err().record(), Some(2));
}

#[test]
fn a_path_must_start_at_the_converters_type() {
    let [one, other] = [(); 2].map(|()| converter(SOURCE, Options::new()));
    let query = Query::new().filter(condition(&other, "i == 1"));
    assert!(reader(&parquet(&one, &[""])).query(&one, query).is_err());
}

#[test]
fn a_batch_of_any_length_is_read_in_pieces() {
    let converter = converter("message M { int64 n = 1; }", Options::new());
    let runs =
        RunArray::try_new(&Int64Array::from(vec![70_000, 1 << 40]), &Int64Array::from(vec![1, 2]));
    let rows = table(vec![("n", Arc::new(runs.unwrap()))]);
    let mut writer = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &rows.schema()).unwrap();
    writer.write(&rows).unwrap();
    let query = Query::new().filter(condition(&converter, "n == 2"));
    let mut found = reader(&writer.into_inner().unwrap()).query(&converter, query).unwrap();
    assert_eq!(found.next().unwrap().unwrap().number, 70_001);
}
