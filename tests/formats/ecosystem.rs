//! Conversions to and from the types of other crates, whose own parsers give the expected values.

use protomirror::well_known::{Struct, durations, timestamps};
use protomirror::{Result, json};
use serde_json::json;
use shared_protos::sample::{Grade, Order};

#[test]
fn generated_types_are_serde_types() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Request {
        order: Order,
        grades: Vec<Grade>,
    }
    let order = json!({"grade": "HIGH", "total": "5", "main": {"id": 1}});
    let request: Request =
        serde_json::from_value(json!({"order": order, "grades": ["LOW", 2]})).unwrap();
    assert_eq!(
        (request.order.get_total(), &request.grades[..]),
        (5, &[Grade::LOW, Grade::HIGH][..])
    );
    assert_eq!(json!(request), json!({"order": order, "grades": ["LOW", "HIGH"]}));

    let error = serde_json::from_str::<Order>(r#"{"main": {}}"#).unwrap_err();
    assert!(error.to_string().contains("main.id"), "{error}");
    for bad in [json!("MIDDLE"), json!(3), json!(1_u64 << 32 | 1)] {
        assert!(serde_json::from_value::<Grade>(bad).is_err());
    }
}

#[test]
fn a_json_value_is_a_struct_or_any_message() -> Result<()> {
    let value = json!({"a": [1.5, null, {"b": "c"}], "d": true});
    let object: Struct = json::parser().parse_value(&value)?;
    assert_eq!(json::printer().to_value(&object)?, value);

    let order =
        json::parser().parse_dynamic_value(Order::get_descriptor(), &json!({"codes": [7]}))?;
    assert_eq!(order.to_string(), "codes: 7\n");
    let error = json::parser().parse_value::<Order>(&json!({"codes": [7, "x"]})).unwrap_err();
    assert_eq!((error.path().as_deref(), error.line()), (Some("codes[1]"), None));
    Ok(())
}

#[test]
fn times_are_jiffs_and_chronos() -> Result<()> {
    for text in
        ["0001-01-01T00:00:00Z", "1969-12-31T23:59:59.250Z", "2024-02-29T12:00:00.000000001Z"]
    {
        let ours = timestamps::parse(text)?;
        assert_eq!(timestamps::to_jiff(&ours)?, text.parse().unwrap());
        assert_eq!(timestamps::from_jiff(text.parse().unwrap())?, ours);
        let theirs = chrono::DateTime::parse_from_rfc3339(text).unwrap();
        assert_eq!(timestamps::to_chrono(&ours)?, theirs);
        assert_eq!(timestamps::from_chrono(theirs)?, ours);
    }
    assert!(timestamps::to_jiff(timestamps::max_value()).is_err());
    assert!(timestamps::from_jiff(jiff::Timestamp::MIN).is_err());
    assert!(timestamps::from_chrono(chrono::DateTime::<chrono::Utc>::MAX_UTC).is_err());

    for millis in [-1500, -250, 0, 1500] {
        let ours = durations::from_millis(millis)?;
        let (jiffs, chronos) =
            (jiff::SignedDuration::from_millis(millis), chrono::TimeDelta::milliseconds(millis));
        assert_eq!((durations::to_jiff(&ours)?, durations::to_chrono(&ours)?), (jiffs, chronos));
        assert_eq!(
            [durations::from_jiff(jiffs)?, durations::from_chrono(chronos)?],
            [ours.clone(), ours]
        );
    }
    assert!(durations::from_jiff(jiff::SignedDuration::MAX).is_err());
    Ok(())
}

#[test]
fn an_any_in_a_generated_message_holds_a_type_generated_with_it_or_a_well_known_one() {
    use shared_protos::shapes3::WellKnown;
    for any in [
        json!({"@type": "type.googleapis.com/s2.N", "[s2.xi]": 5}),
        json!({"@type": "type.googleapis.com/google.protobuf.Duration", "value": "2s"}),
        json!({"@type": "type.googleapis.com/google.protobuf.Api", "name": "a"}),
    ] {
        let message: WellKnown = serde_json::from_value(json!({"any": any})).unwrap();
        assert_eq!(serde_json::to_value(&message).unwrap(), json!({"any": any}));
    }
    let packed = protomirror::well_known::any::pack(protomirror::well_known::Int32Value::of(1));
    let expected = json!({"@type": "type.googleapis.com/google.protobuf.Int32Value", "value": 1});
    assert_eq!(serde_json::to_value(packed).unwrap(), expected);
}

#[test]
fn the_generator_sets_the_options_of_serde() {
    use shared_protos::shapes3::{Implicit, Leaf};
    assert_eq!(serde_json::from_value::<Leaf>(json!({"id": 1, "later": 2})).unwrap().id, 1);
    assert!(serde_json::from_value::<Implicit>(json!({"later": 2})).is_err());
    let message = Implicit { implicit_int32: 1, ..Default::default() };
    assert_eq!(serde_json::to_value(message).unwrap(), json!({"implicit_int32": 1}));
}
