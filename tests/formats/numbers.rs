//! The quick ways to read and write numbers and strings agree with the standard library's and serde's.

use protomirror::prelude::*;
use protomirror::{json, text};
use protomirror_protos::shapes3::Repeated;

/// Seeded numbers of every length.
fn random() -> impl Iterator<Item = u64> {
    let step = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(1), step).map(|state| state >> (state >> 32 & 63)).take(20_000)
}

fn parse_both(name: &str, list: &str) -> Repeated {
    let from_text: Repeated = text::parse(format!("{name}: [{list}]")).unwrap();
    let from_json: Repeated = json::parser().parse(format!("{{\"{name}\": [{list}]}}")).unwrap();
    assert!(from_text == from_json);
    from_text
}

#[test]
fn integers_of_every_length() {
    let edges = (0..20).flat_map(|power| [10_u64.pow(power) - 1, 10_u64.pow(power)]);
    let numbers: Vec<_> = edges.chain(random()).chain([u64::MAX]).collect();
    let list: Vec<_> = numbers.iter().map(u64::to_string).collect();
    let message = parse_both("repeated_uint64", &list.join(","));
    assert!(message.repeated_uint64 == numbers);
    let printed = message.as_message_ref().to_string();
    assert!(printed.lines().map(|line| &line["repeated_uint64: ".len()..]).eq(&list));
}

#[test]
fn decimals_are_rounded_once() {
    let decimal = |(digits, places): (u64, usize)| {
        let digits = format!("{digits:0width$}", width = places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        format!("-{whole}.{fraction}")
    };
    let mut list: Vec<_> = random().zip((1..23).cycle()).map(decimal).collect();
    // The double nearest to each of these lies halfway between two floats.
    list.extend(["16777217", "16777217.00000001", "1.000000536441803"].map(String::from));
    let doubles = parse_both("repeated_double", &list.join(",")).repeated_double;
    let floats = parse_both("repeated_float", &list.join(",")).repeated_float;
    for ((text, double), float) in list.iter().zip(doubles).zip(floats) {
        assert_eq!(double.to_bits(), text.parse::<f64>().unwrap().to_bits(), "{text}");
        assert_eq!(float.to_bits(), text.parse::<f32>().unwrap().to_bits(), "{text}");
    }
}

#[test]
fn an_escape_at_any_place_in_a_string_of_any_length() {
    let mut message = Repeated::default();
    for len in 0..40 {
        for (at, special) in (0..=len).flat_map(|at| ["", "\"", "\n", "é"].map(|it| (at, it))) {
            let mut string: String = ('A'..='Z').cycle().take(len).collect();
            string.insert_str(at, special);
            message.repeated_string.push(string);
        }
    }
    let expected = serde_json::json!({"repeatedString": message.repeated_string}).to_string();
    assert!(
        json::printer().omitting_insignificant_whitespace().print(&message).unwrap() == expected
    );
    assert!(json::parser().parse::<Repeated>(expected).unwrap() == message);
    assert!(text::parse::<Repeated>(text::short_debug_string(&message)).unwrap() == message);
}

#[test]
fn each_integer_type_takes_its_whole_range_and_no_more() {
    let (int, long) = ((i32::MIN.into(), i32::MAX.into()), (i64::MIN.into(), i64::MAX.into()));
    let (uint, ulong) = ((0, u32::MAX.into()), (0, u64::MAX.into()));
    let ranges: [(_, (i128, i128)); 10] = [
        ("int32", int),
        ("sint32", int),
        ("sfixed32", int),
        ("int64", long),
        ("sint64", long),
        ("sfixed64", long),
        ("uint32", uint),
        ("fixed32", uint),
        ("uint64", ulong),
        ("fixed64", ulong),
    ];
    for (keyword, (least, most)) in ranges {
        let name = format!("repeated_{keyword}");
        let message = parse_both(&name, &format!("{least},\r\n\t{most} , 0"));
        assert_eq!(message.to_string(), format!("{name}: {least}\n{name}: {most}\n{name}: 0\n"));
        for outside in [least - 1, most + 1] {
            assert!(text::parse::<Repeated>(format!("{name}: {outside} ")).is_err());
            assert!(
                json::parser()
                    .parse::<Repeated>(format!("{{\"{name}\": [1, {outside}]}}"))
                    .is_err()
            );
        }
    }
}

#[test]
fn a_long_string_is_escaped_wherever_its_pieces_end() {
    for before in (240..290).chain(1015..1030).chain(2040..2055) {
        for (special, escape) in
            [("\u{2028}", "\\u2028"), ("<", "\\u003c"), ("\n", "\\n"), ("€", "€")]
        {
            let padding = "a".repeat(before);
            let message = Repeated::new_builder()
                .add_repeated_string(format!("{padding}{special}z"))
                .build()
                .unwrap();
            let printed =
                json::printer().omitting_insignificant_whitespace().print(&message).unwrap();
            assert_eq!(printed, format!("{{\"repeatedString\":[\"{padding}{escape}z\"]}}"));
            assert!(json::parser().parse::<Repeated>(printed).unwrap() == message);
            assert!(text::parse::<Repeated>(message.to_string()).unwrap() == message);
        }
    }
}
