//! Small inputs that break other runtimes, with what protobuf-java or protoc makes of each.

use protomirror::ErrorKind::InvalidProtocolBuffer;
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;

use crate::by_name::*;
use crate::notation::to_hex;
use crate::storage::Storage;

on_storages!(not stock: each_input_is_rewritten_or_refused, a_parsed_map_keeps_its_order);

fn each_input_is_rewritten_or_refused(storage: &Storage) {
    for row in include_str!("../data/binary_cases.tsv").lines().skip(1) {
        let [message_type, input, expected, what] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("not four columns: {row}");
        };
        let result = match storage.parse(message_type, &hex(input)) {
            Ok(message) => to_hex(&message.to_deterministic_bytes()),
            Err(error) if error.kind() == InvalidProtocolBuffer => "refuse".to_owned(),
            Err(error) => panic!("{what}: {error:?}"),
        };
        assert_eq!(result, expected, "{what}");
    }
}

fn a_parsed_map_keeps_its_order(storage: &Storage) {
    let shelves = storage.message(
        "stacks.Shelves",
        "0a0b081e120761746c61736573 0a1508feffffffffffffffff011208626173656d656e74 \
         0a100881808080808080101205616e6e6578 0a0a08041206706f65747279 0a0a081e1206636861727473",
    );
    let field = shelves.field("by_number");
    let expected = [(30, "charts"), (-2, "basement"), (9007199254740993, "annex"), (4, "poetry")];
    let expected = expected.map(|(key, value)| (ValueRef::I64(key), ValueRef::String(value)));
    assert_eq!(shelves.get_map(&field).unwrap().iter().collect::<Vec<_>>(), expected);
}
