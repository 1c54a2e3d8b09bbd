//! The helpers for `Any`, times and `Struct`. Expected values are those of Java's helpers.

use std::cmp::Ordering;
use std::time::UNIX_EPOCH;

use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::well_known::{
    Any, Duration, Empty, Timestamp, any, durations, structs, timestamps, values,
};
use protomirror::{ErrorKind, Result, json};

use crate::support::SCHEMAS;

#[test]
fn any_holds_generated_and_dynamic_messages() -> Result<()> {
    let dynamic = SCHEMAS.read("google.protobuf.Duration", "seconds: 90");
    let packed = any::pack_with_prefix(&dynamic, "kiln.example/");
    assert_eq!(packed.type_url, "kiln.example/google.protobuf.Duration");
    assert_eq!(any::unpack::<Duration>(&packed)?, durations::from_seconds(90)?);
    assert_eq!(
        any::unpack::<Timestamp>(&packed).unwrap_err().kind(),
        ErrorKind::InvalidProtocolBuffer
    );

    let mut dynamic_any = DynamicMessage::new_builder(SCHEMAS.find("google.protobuf.Any"));
    any::pack_into(durations::from_seconds(90)?, &mut dynamic_any)?;
    assert!(any::is::<Duration>(&dynamic_any));
    assert_eq!(any::unpack_dynamic(&dynamic_any, dynamic.get_descriptor_for_type())?, dynamic);
    Ok(())
}

#[test]
fn any_refuses_what_is_not_one() {
    let bare = Any { type_url: "google.protobuf.Empty".into(), ..Any::default() };
    assert!(!any::is::<Empty>(&bare));
    assert_eq!(any::type_name(&Empty::default()), None);
    assert_eq!(
        any::unpack::<Empty>(Empty::default()).unwrap_err().kind(),
        ErrorKind::IllegalArgument
    );
    assert!(any::pack_into(Empty::default(), &mut Empty::new_builder()).is_err());
}

#[test]
fn timestamps_round_down_and_stay_in_range() -> Result<()> {
    let before = timestamps::from_nanos(-1)?;
    assert_eq!(timestamps::to_string(&before)?, "1969-12-31T23:59:59.999999999Z");
    assert_eq!((timestamps::to_seconds(&before)?, timestamps::to_millis(&before)?), (-1, -1));
    assert_eq!(
        timestamps::to_string(&timestamps::from_micros(1_010_000)?)?,
        "1970-01-01T00:00:01.010Z"
    );
    assert_eq!(timestamps::compare(&before, timestamps::epoch())?, Ordering::Less);

    let (first, last) = (timestamps::min_value(), timestamps::max_value());
    let span = timestamps::between(&last, &first)?;
    assert_eq!(durations::to_string(&span)?, "-315537897599.999999999s");
    assert_eq!(timestamps::add(&last, &span)?, first);
    assert!(timestamps::subtract(&first, &durations::from_nanos(1)?).is_err());
    assert!(timestamps::to_nanos(&last).is_err() && timestamps::from_seconds(i64::MAX).is_err());
    assert!(!timestamps::is_valid(&Timestamp { nanos: -1, ..Timestamp::default() }));
    assert_eq!(timestamps::parse("1970-01-01").unwrap_err().kind(), ErrorKind::Parse);
    Ok(())
}

/// Walks the calendar by its rules, through every kind of leap year.
#[test]
fn every_day_of_four_centuries_has_its_date() -> Result<()> {
    let mut seconds = timestamps::to_seconds(timestamps::min_value())?;
    for year in 1..=401 {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let lengths = [31, 28 + i32::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        for (month, length) in (1..).zip(lengths) {
            let text = |day| format!("{year:04}-{month:02}-{day:02}T00:00:00Z");
            for day in 1..=length {
                assert_eq!(timestamps::parse(&text(day))?.seconds, seconds);
                seconds += 86_400;
            }
            assert_eq!(
                timestamps::to_string(&timestamps::from_seconds(seconds - 86_400)?)?,
                text(length)
            );
            assert!(timestamps::parse(&text(length + 1)).is_err());
        }
    }
    Ok(())
}

#[test]
fn durations_round_towards_zero_and_keep_one_sign() -> Result<()> {
    let negative = durations::from_millis(-90_500)?;
    assert_eq!((negative.seconds, negative.nanos), (-90, -500_000_000));
    assert_eq!((durations::to_minutes(&negative)?, durations::to_hours(&negative)?), (-1, 0));
    assert_eq!(durations::to_seconds_as_double(&negative)?, -90.5);
    assert_eq!(
        durations::to_string(&durations::add(&negative, &durations::from_minutes(2)?)?)?,
        "29.500s"
    );
    assert_eq!(durations::compare(durations::min_value(), &negative)?, Ordering::Less);
    assert!(durations::is_negative(&negative)? && !durations::is_positive(durations::zero())?);
    assert!(durations::check_positive(&durations::zero()).is_err());
    assert!(durations::add(durations::max_value(), durations::from_nanos(1)?).is_err());
    assert!(durations::from_days(i64::MAX).is_err());
    assert!(!durations::is_valid(&Duration { seconds: 1, nanos: -1, ..Duration::default() }));
    Ok(())
}

#[test]
fn times_convert_to_and_from_the_standard_library() -> Result<()> {
    let length = std::time::Duration::from_millis(1500);
    assert_eq!(durations::from_std(length)?, durations::from_millis(1500)?);
    assert_eq!(durations::to_std(&durations::from_millis(1500)?)?, length);
    assert!(durations::to_std(&durations::from_nanos(-1)?).is_err());
    assert!(durations::from_std(std::time::Duration::MAX).is_err());
    for (time, millis) in [(UNIX_EPOCH + length, 1500), (UNIX_EPOCH - length, -1500)] {
        assert_eq!(timestamps::from_system_time(time)?, timestamps::from_millis(millis)?);
        assert_eq!(timestamps::to_system_time(&timestamps::from_millis(millis)?)?, time);
    }
    Ok(())
}

#[test]
fn structs_and_values_hold_what_json_can() -> Result<()> {
    let list =
        values::of(vec![values::of_null(), values::of(true), values::of(1), values::of("a")]);
    let object =
        structs::of([("b", list), ("a", values::of(structs::of([("c", values::of(0.5))])))]);
    let printed = json::printer().omitting_insignificant_whitespace().print(&object)?;
    assert_eq!(printed, r#"{"b":[null,true,1.0,"a"],"a":{"c":0.5}}"#);
    Ok(())
}
