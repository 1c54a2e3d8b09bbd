//! The well-known types are generated messages like any other, with rust-protobuf's helpers too.

use std::collections::HashSet;
use std::time::SystemTime;

use protobuf::well_known_types as stock;
use protomirror::prelude::*;
use protomirror::well_known::*;

use crate::by_name::*;

#[test]
fn they_have_javas_equality_and_a_hash() {
    let times = [1, 2, 1].map(|seconds| Timestamp { seconds, ..Default::default() });
    assert_eq!(HashSet::from(times).len(), 2);
    assert_eq!(DoubleValue::of(f64::NAN), DoubleValue::of(f64::NAN));
    assert_ne!(DoubleValue::of(0.0), DoubleValue::of(-0.0));
}

#[test]
fn a_struct_keeps_its_order() {
    let object = structs::of([("b", values::of(true)), ("a", values::of_null())]);
    assert_eq!(object.hex(), "0a070a0162120220010a070a016112020800");
    let parsed = Struct::parse_from(object.to_byte_array()).unwrap();
    assert!(parsed.fields.keys().eq(["b", "a"]));
    assert_eq!(
        protomirror::json::printer().to_value(&parsed).unwrap().to_string(),
        r#"{"b":true,"a":null}"#
    );
}

#[test]
fn they_keep_an_unknown_group() {
    assert_eq!(Timestamp::parse_from(hex("08011b08021c")).unwrap().hex(), "08011b08021c");
    assert_eq!(Empty::parse_from(hex("0b0c")).unwrap().hex(), "0b0c");
}

#[test]
fn wrappers_have_javas_of() {
    assert_eq!(StringValue::of("a").hex(), "0a0161");
    assert_eq!(BytesValue::of(*b"a").hex(), "0a0161");
    assert_eq!(Int32Value::of(-1).hex(), "08ffffffffffffffffff01");
    assert_eq!((BoolValue::of(true).value, UInt64Value::of(7).value), (true, 7));
}

#[test]
fn they_convert_to_and_from_rust_protobufs() {
    let bytes = hex("080110021803");
    let theirs = stock::duration::Duration::from(Duration::parse_from(&bytes).unwrap());
    assert_eq!(protobuf::Message::write_to_bytes(&theirs).unwrap(), bytes);
    assert_eq!(Duration::from(theirs).to_byte_array(), bytes);

    let list = vec![values::of(1.5), values::of("a"), values::of_null(), Value::default()];
    let ours = values::of(structs::of([("a", values::of(list)), ("b", values::of(false))]));
    let theirs = stock::struct_::Value::from(ours.clone());
    assert_eq!(theirs.struct_value().fields["a"].list_value().values[1].string_value(), "a");
    assert_eq!(Value::from(theirs).hex(), ours.hex());
}

#[test]
fn rust_protobufs_helpers_stay() {
    let time = SystemTime::UNIX_EPOCH - std::time::Duration::from_millis(1500);
    let timestamp = Timestamp::from(time);
    assert_eq!((timestamp.seconds, timestamp.nanos), (-2, 500_000_000));
    assert_eq!(SystemTime::from(timestamp.clone()), time);
    assert!(Timestamp::now().seconds > Timestamp::UNIX_EPOCH.seconds);
    assert_eq!(std::time::Duration::from(Duration::ZERO), std::time::Duration::ZERO);

    let packed = Any::pack(&timestamp).unwrap();
    assert_eq!(packed, any::pack(&timestamp));
    assert!(packed.is::<Timestamp>() && packed.is::<stock::timestamp::Timestamp>());
    assert_eq!(packed.unpack::<Timestamp>().unwrap(), timestamp);
    // Java throws `InvalidProtocolBufferException` for both.
    let error = packed.unpack::<protomirror_protos::shapes3::Leaf>().unwrap_err();
    assert_eq!(error.kind(), protomirror::ErrorKind::InvalidProtocolBuffer);
    assert!(error.message().ends_with("found \"type.googleapis.com/google.protobuf.Timestamp\""));
    let error = Any { value: vec![8], ..packed }.unpack::<Timestamp>().unwrap_err();
    assert_eq!(error.kind(), protomirror::ErrorKind::InvalidProtocolBuffer);
}
