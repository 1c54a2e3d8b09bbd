//! The framing, with no client.

use protomirror::well_known::durations;
use protomirror_registry::{Header, SchemaId};

use crate::{NESTED, compile};

/// The bytes are from the "Wire format" of Confluent's manual.
#[test]
fn a_header_is_an_id_and_zigzag_indexes() {
    let guid = *b"0123456789abcdef";
    for (bytes, schema_id, indexes) in [
        (&b"\0\0\0\x01\x02\0"[..], SchemaId::Number(258), vec![0]),
        (b"\0\0\0\0\x07\x04\x02\0", SchemaId::Number(7), vec![1, 0]),
        (b"\0\0\0\0\x07\x02\x80\x01", SchemaId::Number(7), vec![64]),
        (b"\x010123456789abcdef\0", SchemaId::Guid(guid), vec![0]),
    ] {
        let (header, record) = (Header { schema_id, indexes }, [bytes, b"\x08\x01"].concat());
        assert_eq!(header.frame(durations::from_seconds(1).unwrap()).unwrap(), record);
        assert_eq!(Header::parse(&record).unwrap(), (header, &b"\x08\x01"[..]));
        (0..bytes.len()).for_each(|len| assert!(Header::parse(&bytes[..len]).is_err()));
    }
    assert_eq!(Header::parse(b"\0\0\0\0\x07\x02\0").unwrap().0.indexes, [0]);
    assert_eq!(SchemaId::Guid(guid).to_string(), "30313233-3435-3637-3839-616263646566");
    for bad in [
        &b"\x08\x01"[..],
        b"\0\0\0\0\x07\x01",
        b"\0\0\0\0\x07\x02\x01",
        b"\0\0\0\0\x07\xfe\xff\xff\xff\x0f",
    ] {
        assert!(
            Header::parse(bad).unwrap_err().message().starts_with("expected Confluent's header")
        );
    }
}

#[test]
fn indexes_are_read_with_or_without_the_entries_of_maps() {
    let file = compile(NESTED);
    let find = |indexes: &[u32], bytes: &[u8]| {
        let header = Header { schema_id: SchemaId::Number(1), indexes: indexes.to_vec() };
        header
            .find_type(&file, bytes)
            .map(|it| it.get_name().to_owned())
            .unwrap_or_else(|it| it.to_string())
    };
    assert_eq!(find(&[1, 0], b""), "A");
    assert_eq!(find(&[1, 2], b""), "B");
    assert_eq!(find(&[1, 1], b"\x0a\x01x"), "A");
    assert_eq!(find(&[1, 1], b"\x10\x01"), "B");
    assert!(find(&[1, 1], b"").contains(
        "Outer.A if the entries of maps count, as for Go's serializer, and else to Outer.B"
    ));
    assert_eq!(find(&[2], b""), "the message indexes [2] lead to no type in schema 1");
    let nested = &file.get_message_types()[1].get_nested_types()[2];
    assert_eq!(Header::new(SchemaId::Number(1), nested).indexes, [1, 1]);
}
