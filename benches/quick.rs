//! Our own hot paths, for daily work: `cargo bench`. `benches/compare` measures against the peers.

use divan::{Bencher, black_box};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::{MessageRef, ValueRef};
use protomirror::{ByteString, json};
use protomirror_protos::example::Example;
use protomirror_protos::small::Record;

fn main() {
    divan::main();
}

/// A message type with a payload.
trait Sample: GeneratedMessage {
    const BYTES: &'static [u8];

    fn generated() -> Self {
        Self::parse_from(black_box(Self::BYTES)).unwrap()
    }

    fn dynamic() -> DynamicMessage {
        let bytes = ByteString::from_static(black_box(Self::BYTES));
        DynamicMessage::parse_from(Self::get_descriptor(), bytes).unwrap()
    }
}

/// Ten scalars.
impl Sample for Record {
    const BYTES: &'static [u8] = include_bytes!("payloads/small.binpb");
}

/// A map of packed lists.
impl Sample for Example {
    const BYTES: &'static [u8] = include_bytes!("payloads/packed.binpb");
}

/// Declares the same benchmarks for each kind of message.
macro_rules! benchmarks {
    ($kind:ident, $new_builder:expr) => {
        mod $kind {
            use super::*;

            #[divan::bench(types = [Record, Example])]
            fn parse<S: Sample>(bencher: Bencher) {
                bencher.bench(|| drop(black_box(S::$kind())));
            }

            #[divan::bench(types = [Record, Example])]
            fn serialize<S: Sample>(bencher: Bencher) {
                assert_eq!(S::$kind().to_byte_array(), S::BYTES);
                bencher.with_inputs(S::$kind).bench_refs(|message| message.to_byte_array());
            }

            #[divan::bench(types = [Record, Example])]
            fn walk<S: Sample>(bencher: Bencher) {
                let message = S::$kind();
                bencher.bench(|| count_values(black_box(message.as_message_ref())));
            }

            #[divan::bench(types = [Record, Example])]
            fn print_json<S: Sample>(bencher: Bencher) {
                let message = S::$kind();
                bencher.bench(|| json::printer().print(black_box(&message)));
            }

            #[divan::bench]
            fn build_by_descriptor(bencher: Bencher) {
                let model = Record::$kind();
                let fields: Vec<_> = model.get_all_fields().collect();
                let build = || {
                    let mut builder = $new_builder;
                    for &(field, value) in black_box(&fields) {
                        builder.set_field(field, value).unwrap();
                    }
                    builder.into_message().unwrap()
                };
                assert_eq!(build().to_byte_array(), Record::BYTES);
                bencher.bench(build);
            }
        }
    };
}

benchmarks!(dynamic, DynamicMessage::new_builder(Record::get_descriptor()));
benchmarks!(generated, Record::new_builder());

fn count_values(message: MessageRef<'_>) -> usize {
    let count_in = |value: ValueRef<'_>| match value {
        ValueRef::Message(child) => count_values(child),
        scalar => {
            black_box(&{ scalar });
            1
        }
    };
    let mut count = 0;
    for (_, value) in message.get_all_fields() {
        match value {
            ValueRef::List(list) => list.iter().for_each(|element| count += count_in(element)),
            single => count += count_in(single),
        }
    }
    count
}
