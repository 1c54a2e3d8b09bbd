//! Generated messages beside prost's, whose own codec gives the expected values.

use prost::Message as _;
use protomirror::prelude::*;
use protomirror::util::{from_prost, to_prost};
use protomirror::well_known::{Struct, Timestamp, Type};
use protomirror::{Result, text};
use shared_protos::sample::{Grade, Order};
use shared_protos::shapes3::WellKnown;

#[test]
fn prosts_messages_come_and_go_whole_or_not_at_all() -> Result<()> {
    let theirs =
        prost_types::Type { name: "T".into(), oneofs: vec!["o".into()], ..Default::default() };
    let ours = from_prost(Type::get_descriptor(), &theirs)?;
    assert_eq!(text::short_debug_string(&ours), r#"name: "T" oneofs: "o""#);
    assert_eq!(to_prost::<prost_types::Type>(&ours)?, theirs);
    assert_eq!(Type::from_prost(&theirs)?.oneofs, ["o"]);

    let with_unknown = Timestamp::parse_from(b"\x08\x01\x18\x02")?;
    let error = to_prost::<prost_types::Timestamp>(&with_unknown).unwrap_err();
    assert!(error.message().ends_with("deleted: 3: 2"), "{error}");
    Ok(())
}

#[derive(Clone, PartialEq, prost::Message)]
struct Envelope {
    #[prost(message, optional, tag = "1")]
    order: Option<Order>,
    #[prost(message, repeated, tag = "2")]
    times: Vec<Timestamp>,
    #[prost(enumeration = "Grade", tag = "3")]
    grade: i32,
}

/// The same on the wire, with none of our types.
#[derive(Clone, PartialEq, prost::Message)]
struct Plain {
    #[prost(bytes, optional, tag = "1")]
    order: Option<Vec<u8>>,
    #[prost(message, repeated, tag = "2")]
    times: Vec<prost_types::Timestamp>,
    #[prost(int32, tag = "3")]
    grade: i32,
}

fn holding(order: &[u8]) -> Vec<u8> {
    Plain { order: Some(order.to_vec()), ..Plain::default() }.encode_to_vec()
}

#[test]
fn our_messages_stand_in_prosts_structs() -> Result<()> {
    let known: Order = text::parse("total: 5 main { id: 1 } stock { key: 'a' value: 2 }")?;
    // Unknown fields of each wire type, and a group in a group.
    let unknown =
        b"\xa0\x7f\x01\xa5\x7f1234\xa1\x7f12345678\xa2\x7f\x01x\xa3\x7f\x0b\x08\x01\x0c\xa4\x7f";
    let order = Order::parse_from([&known.to_byte_array()[..], unknown].concat())?;
    let time = prost_types::Timestamp { seconds: 7, nanos: 8 };
    let plain = Plain { order: Some(order.to_byte_array()), times: vec![time; 2], grade: 2 };
    let envelope = Envelope::decode(&plain.encode_to_vec()[..]).unwrap();
    assert_eq!((envelope.order.as_ref(), envelope.grade()), (Some(&order), Grade::HIGH));
    assert_eq!(envelope.times, [time.into(), time.into()]);
    assert_eq!(envelope.encode_to_vec(), plain.encode_to_vec());
    assert_eq!(Order::decode(&order.encode_to_vec()[..]).unwrap(), order);

    let packed = prost_types::Any::from_msg(&order).unwrap();
    assert_eq!(packed.to_msg::<Order>().unwrap(), order);
    assert_eq!(protomirror::well_known::Any::from(packed).unpack::<Order>()?, order);
    Ok(())
}

#[test]
fn what_is_malformed_inside_is_prosts_error() {
    let deep = b"\xa3\x7f".repeat(5000);
    for order in [&b"\xa2\x7f\x05cut"[..], b"\xa5\x7f12", b"\xa3\x7f\x08\x01", b"\xa4\x7f", &deep] {
        let error = Envelope::decode(&holding(order)[..]).unwrap_err().to_string();
        assert!(
            error.contains("Envelope.order: invalid ") && error.contains(".Order: "),
            "{error}"
        );
    }
}

#[test]
fn setters_take_prosts_well_known_types() -> Result<()> {
    use prost_types::value::Kind;
    let time = prost_types::Timestamp { seconds: 7, nanos: 8 };
    let values =
        [Kind::NullValue(0), Kind::NumberValue(1.5), Kind::BoolValue(true)].map(Into::into);
    let list = Kind::ListValue(prost_types::ListValue { values: values.into() });
    let object = prost_types::Struct { fields: [("a".to_owned(), list.into())].into() };
    let mut builder = WellKnown::new_builder();
    builder.set_timestamp(time).merge_timestamp(prost_types::Timestamp { seconds: 9, nanos: 0 });
    builder
        .set_object(&object)
        .add_all_timestamps([time].iter())
        .set_int64_wrapper(5)
        .set_empty(());
    builder.put_durations("d", prost_types::Duration { seconds: 1, nanos: 0 });
    let mask = WellKnown::get_descriptor().find_field_by_name("mask").unwrap();
    builder.set_field(mask, prost_types::FieldMask { paths: vec!["p".to_owned()] })?;
    assert_eq!(builder.get_object(), &Struct::parse_from(object.encode_to_vec())?);
    let expected = "empty { } mask { paths: \"p\" } timestamp { seconds: 9 nanos: 8 } int64_wrapper { value: 5 } \
                    timestamps { seconds: 7 nanos: 8 } durations { key: \"d\" value { seconds: 1 } }";
    assert_eq!(text::short_debug_string(builder.clear_object() as &_), expected);
    Ok(())
}
