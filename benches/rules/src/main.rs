//! Times each validator on the same messages, in turns. The argument names a file for a stream of orders.

use std::hint::black_box;
use std::time::{Duration, Instant};

use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror_validate::Validator;
use protovalidate_buffa::Validate;

mod ours {
    protomirror::include_protos!();
}

#[allow(warnings, clippy::all)]
mod theirs {
    include!(concat!(env!("OUT_DIR"), "/buffa/mod.rs"));
    mod validators {
        use super::bench::*;
        include!(concat!(env!("OUT_DIR"), "/validators.rs"));
    }
}

const ROUNDS: usize = 101;

const ORDER: &str = r#"id: "8d3c6f0a-5b1e-4c7a-9f2d-0e6b7a1c3d45" email: "ann.berg@example.com" status: STATUS_PAID
    total: 71.5 address { street: "Kongens gate 1" postcode: "0153" country: "NO" } tags: ["gift", "express"]
    items { sku: "sku-tea" count: 2 cents: 450 } items { sku: "sku-cup" count: 1 cents: 6250 } note: "Ring twice""#;
const POINT: &str = "latitude: 59.9 longitude: 10.7 floor: 2";
const BOOKING: &str =
    r#"start: 10 end: 12 beds: 3 guests: ["Ann", "Bo"] code: "B-1207" note: "Late arrival""#;

/// The median time of each contender, and of each one's time over the first's. A contender gives its
/// number of violations.
fn race(contenders: &[&dyn Fn() -> usize]) -> Vec<(f64, f64)> {
    let time = |run: &dyn Fn() -> usize, times: u32| {
        let start = Instant::now();
        (0..times).for_each(|_| _ = black_box(run()));
        start.elapsed().as_secs_f64() / f64::from(times)
    };
    assert!(contenders.iter().all(|it| it() == contenders[0]()), "the contenders disagree");
    let turn = Duration::from_micros(300).as_secs_f64();
    let times = Vec::from_iter(contenders.iter().map(|it| (turn / time(it, 10)).ceil() as u32));
    let round = |_| Vec::from_iter(contenders.iter().zip(&times).map(|(it, &n)| time(it, n)));
    let rounds = Vec::from_iter((0..ROUNDS).map(round));
    let median = |of: &dyn Fn(&Vec<f64>) -> f64| {
        let mut values = Vec::from_iter(rounds.iter().map(of));
        values.sort_by(f64::total_cmp);
        values[ROUNDS / 2]
    };
    (0..contenders.len()).map(|at| (median(&|it| it[at]), median(&|it| it[at] / it[0]))).collect()
}

/// Gives our speed over prost-protovalidate's on dynamic messages, and over buffa's on generated ones.
fn measure<Ours: protomirror::reflect::GeneratedMessage, Theirs: buffa::Message + Validate>(
    name: &str,
    text: &str,
) -> [f64; 2] {
    let generated: Ours = protomirror::text::parse(text).unwrap();
    let (bytes, of) = (generated.to_byte_array(), generated.get_descriptor_for_type());
    let dynamic = DynamicMessage::parse_from(of, bytes.clone()).unwrap();
    let validator = Validator::new(of).unwrap().max_violations(usize::MAX);

    let set = include_bytes!(concat!(env!("OUT_DIR"), "/set"));
    let pool = prost_reflect::DescriptorPool::decode(&set[..]).unwrap();
    let reflected = pool.get_message_by_name(of.get_full_name()).unwrap();
    let reflected = prost_reflect::DynamicMessage::decode(reflected, &bytes[..]).unwrap();
    let (prost, buffa) =
        (prost_protovalidate::Validator::new(), Theirs::decode_from_slice(&bytes).unwrap());

    let reflection =
        race(&[&|| validator.validate(black_box(&dynamic)).unwrap().len(), &|| match prost
            .validate(black_box(&reflected))
        {
            Ok(()) => 0,
            Err(prost_protovalidate::Error::Validation(found)) => found.len(),
            Err(error) => panic!("{error}"),
        }]);
    let code = race(&[&|| validator.validate(black_box(&generated)).unwrap().len(), &|| {
        black_box(&buffa).validate().map_or_else(|it| it.violations.len(), |()| 0)
    }]);
    let nanoseconds = |seconds: f64| (seconds * 1e9).round();
    println!(
        "{name:24} dynamic {:8} ns, {:5.2} times prost-protovalidate; generated {:8} ns, {:5.2} times buffa",
        nanoseconds(reflection[0].0),
        reflection[1].1,
        nanoseconds(code[0].0),
        code[1].1
    );
    [reflection[1].1, code[1].1]
}

/// Measures one message and a list of 200. The invalid list has every tenth message changed by `faults`.
macro_rules! rows {
    ($one:ident, $many:ident, $valid:expr, $faults:expr) => {{
        let invalid =
            $faults.iter().fold($valid.to_owned(), |text, (good, bad)| text.replace(good, bad));
        let list =
            |tenth: &str| {
                String::from_iter((0..200).map(|at| {
                    format!("elements {{ {} }}", if at % 10 == 0 { tenth } else { $valid })
                }))
            };
        let (one, many) = (
            measure::<ours::bench::$one, theirs::bench::$one>,
            measure::<ours::bench::$many, theirs::bench::$many>,
        );
        [
            one(concat!(stringify!($one), ", valid"), $valid),
            one(concat!(stringify!($one), ", invalid"), &invalid),
            many(concat!(stringify!($many), ", valid"), &list($valid)),
            many(concat!(stringify!($many), ", invalid"), &list(&invalid)),
        ]
    }};
}

fn main() {
    let orders = rows!(Order, Orders, ORDER, [("@", " "), ("count: 1", "count: 0")]);
    let standard = [orders, rows!(Point, Points, POINT, [("59", "99")])].concat();
    let cel = rows!(Booking, Bookings, BOOKING, [("12 ", "9 "), ("Bo", "")]);
    for (name, rows) in [("standard rules", &standard[..]), ("CEL", &cel)] {
        let mean =
            |at: usize| (rows.iter().map(|it| it[at].ln()).sum::<f64>() / rows.len() as f64).exp();
        println!("{name}: {:.2} times prost-protovalidate, {:.2} times buffa", mean(0), mean(1));
    }
    if let Some(path) = std::env::args().nth(1) {
        let mut record = Vec::new();
        protomirror::text::parse::<ours::bench::Order>(ORDER)
            .unwrap()
            .write_delimited_to(&mut record)
            .unwrap();
        std::fs::write(path, record.repeat(500_000)).unwrap();
    }
}
