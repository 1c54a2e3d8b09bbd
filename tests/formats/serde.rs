//! The `serde` feature follows the JSON mapping.

use protomirror::json;
use serde::de::DeserializeSeed;
use serde::de::value::{BytesDeserializer, Error, MapDeserializer};
use serde_json::{Value, json};

use crate::support::{SCHEMAS, data, unescape};

#[test]
fn serde_agrees_with_javas_json() {
    let cases = std::fs::read_to_string(data().join("java.tsv")).unwrap();
    let cases: Vec<_> = cases.lines().filter(|case| case.contains("\tjson\tBOTH\t")).collect();
    assert!(cases.len() > 5);
    for case in cases {
        let columns: Vec<_> = case.split('\t').collect();
        let message = SCHEMAS.decode(columns[0], columns[3]);
        let javas: Value = serde_json::from_str(&unescape(columns[4])).unwrap();
        let ours = serde_json::to_value(SCHEMAS.json_printer().serializable(&message)).unwrap();
        assert_eq!(ours.to_string(), javas.to_string());
        let seed = SCHEMAS.json_parser().seed(SCHEMAS.find(columns[0]));
        assert_eq!(seed.deserialize(javas).unwrap(), message);
    }
}

#[test]
fn other_formats_may_have_numeric_keys_raw_bytes_and_infinities() {
    let entries = std::collections::BTreeMap::from([(-1, f64::INFINITY)]);
    let input = MapDeserializer::<_, Error>::new([("int32ToDouble", entries)].into_iter());
    let message = SCHEMAS.find("shapes3.Maps").deserialize(input).unwrap();
    assert_eq!(
        serde_json::to_value(message).unwrap(),
        json!({"int32ToDouble": {"-1": "Infinity"}})
    );

    let input = BytesDeserializer::<Error>::new(b"\xff");
    let message = SCHEMAS.find("google.protobuf.BytesValue").deserialize(input).unwrap();
    assert_eq!(message.to_string(), "value: \"\\377\"\n");
}

#[test]
fn raw_bytes_are_text_in_a_string_and_stay_raw_in_a_bytes_field() {
    let of = SCHEMAS.find("s3.N");
    let hex_fields = [of.find_field_by_name("y").unwrap().clone()];
    let read = |name: &'static str, bytes: &'static [u8]| {
        let input = MapDeserializer::<_, Error>::new([(name.as_bytes(), bytes)].into_iter());
        let parser = json::parser().ignoring_unknown_fields().with_hex_fields(&hex_fields);
        parser.seed(of).deserialize(input).map(|it| it.to_string())
    };
    assert_eq!(read("s", b"hi").unwrap(), "s: \"hi\"\n");
    assert_eq!(read("v", b"hi").unwrap(), "v {\n  string_value: \"hi\"\n}\n");
    assert_eq!(read("y", b"hi\xff").unwrap(), "y: \"hi\\377\"\n");
    assert_eq!(read("unknown", b"\xff").unwrap(), "");
    assert!(read("s", b"\xff").unwrap_err().to_string().contains("not UTF-8"));
    assert!(json::parser().parse_dynamic(of, r#"{"y": binary"aGk="}"#).is_err());
}

#[test]
fn a_uint64_stays_an_integer() {
    let message = SCHEMAS.read("s3.N", "u: 18446744073709551615 p: -9223372036854775808");
    let value = json::printer().printing_int64_as_numbers().to_value(&message).unwrap();
    assert_eq!(value, json!({"p": [i64::MIN], "u": u64::MAX}));
}

#[test]
fn a_key_is_a_key_whatever_features_serde_json_has() {
    let of = SCHEMAS.find("google.protobuf.Struct");
    for digits in ["12", "x"] {
        let inner =
            serde_json::Map::from_iter([("$serde_json::private::Number".into(), digits.into())]);
        let (value, text) = (json!({"a": inner.clone()}), json!({"a": inner}).to_string());
        let expected = json::parser().parse_dynamic(of, &text).unwrap();
        assert_eq!(
            of.deserialize(&mut serde_json::Deserializer::from_str(&text)).unwrap(),
            expected
        );
        assert_eq!(of.deserialize(&value).unwrap(), expected);
        assert_eq!(of.deserialize(value).unwrap(), expected);
    }
}

#[test]
fn a_generated_message_can_be_a_field_of_a_derived_struct() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Job {
        #[serde(with = "protomirror::json::serde")]
        timeout: protomirror::well_known::Duration,
    }
    let job: Job = serde_json::from_str(r#"{"timeout": "1.5s"}"#).unwrap();
    assert_eq!((job.timeout.seconds, job.timeout.nanos), (1, 500_000_000));
    assert_eq!(serde_json::to_string(&job).unwrap(), r#"{"timeout":"1.500s"}"#);
}

#[test]
fn errors_have_the_path_and_nesting_is_limited() {
    let error = SCHEMAS.find("s3.N").deserialize(json!({"n": {"s": 1}})).unwrap_err();
    assert_eq!(error.to_string(), "expected a string, found \"1\" (in n.s)");

    let seed = json::parser().recursion_limit(1).seed(SCHEMAS.find("s3.N"));
    let error = seed.deserialize(json!({"v": [[[[[]]]]]})).unwrap_err();
    assert!(error.to_string().contains("recursion limit"));

    let unprintable = SCHEMAS.read("s3.N", "t { nanos: -1 }");
    assert!(serde_json::to_string(&unprintable).unwrap_err().to_string().ends_with("(in t)"));
}

/// `.ci/run` repeats this with serde_json's `arbitrary_precision`, which hands over numbers as maps.
#[test]
fn numbers_are_numbers_whatever_features_serde_json_has() {
    let text = r#"{"a": 1.5, "b": [-7, 1e2, 100000000000000000000000], "c": {}}"#;
    let of = SCHEMAS.find("google.protobuf.Struct");
    let expected = json::parser().parse_dynamic(of, text).unwrap();
    assert_eq!(of.deserialize(&mut serde_json::Deserializer::from_str(text)).unwrap(), expected);
    assert_eq!(of.deserialize(text.parse::<Value>().unwrap()).unwrap(), expected);
}
