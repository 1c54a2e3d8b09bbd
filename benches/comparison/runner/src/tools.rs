//! protomirror's calls in the rows that work on a parsed message.

use std::cell::RefCell;
use std::hash::Hash;
use std::hint::black_box;

use peers::{Contender, Operation, Payload, SENSITIVE, Suite, keep};
use protomirror::ByteString;
use protomirror::descriptor::proto::{DescriptorProto, FileDescriptorSet};
use protomirror::descriptor::{Descriptor, DescriptorPool};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::util::{Differencer, FieldPath, Redactor, field_mask};
use protomirror::well_known::{Any, any};

use crate::ours::{DYNAMIC, GENERATED};

pub fn add_generated<M: GeneratedMessage + Eq + Hash>(
    suite: &mut Suite,
    payload: &'static Payload,
    merge: fn(&mut M::Builder, &M),
) {
    let parse = |input: &ByteString| M::parse_from(input).unwrap();
    let write = M::to_byte_array;
    suite.derive((Operation::Clone, GENERATED), payload, parse, M::clone, write);
    let unpack = |packed: &Any| any::unpack::<M>(packed).unwrap();
    suite.any(GENERATED, payload, (parse, write), |it| any::pack(it), unpack);
    add_either(suite, (GENERATED, M::get_descriptor()), payload, parse, M::Builder::default, merge);
}

pub fn add_dynamic(suite: &mut Suite, payload: &'static Payload, of: &'static Descriptor) {
    let parse = |input: &ByteString| DynamicMessage::parse_from(of, input.clone()).unwrap();
    add_either(
        suite,
        (DYNAMIC, of),
        payload,
        parse,
        || DynamicMessage::new_builder(of),
        |builder, it| _ = builder.merge_from(it).unwrap(),
    );

    let mut set = FileDescriptorSet::parse_from(&payload.schemas).unwrap();
    set.file.iter_mut().flat_map(|it| &mut it.message_type).for_each(mark_sensitive);
    let pool = keep(DescriptorPool::parse_from(&set.to_byte_array()).unwrap());
    let of = pool.find_message_type_by_name(payload.type_name).unwrap();
    let parse = |input: &ByteString| DynamicMessage::parse_from(of, input.clone()).unwrap();
    let redactor = keep(RefCell::new(Redactor::new()));
    let redact = |message: &DynamicMessage| {
        let mut copy = message.to_builder();
        redactor.borrow_mut().redact(&mut copy).unwrap();
        copy.into_partial_message()
    };
    suite.derive((Operation::Redact, DYNAMIC), payload, parse, redact, |it| it.to_byte_array());
}

fn mark_sensitive(message: &mut DescriptorProto) {
    message.nested_type.iter_mut().for_each(mark_sensitive);
    for field in message.field.iter_mut().filter(|it| SENSITIVE.contains(&it.name())) {
        field.options.mut_or_insert_default().set_debug_redact(true);
    }
}

/// The same message in other bytes: its first tag has one byte more than it needs.
fn with_padded_tag(input: &[u8]) -> ByteString {
    let last = input.iter().position(u8::is_ascii).unwrap();
    [&input[..last], &[input[last] | 0x80, 0], &input[last + 1..]].concat().into()
}

fn add_either<M: Message + Eq + Hash, B: Builder + 'static>(
    suite: &mut Suite,
    (who, of): (Contender, &'static Descriptor),
    payload: &'static Payload,
    parse: impl Fn(&'static ByteString) -> M + Copy + 'static,
    new_builder: impl Fn() -> B + Copy + 'static,
    merge_from: fn(&mut B, &M),
) {
    let write = |builder: &B| builder.as_message_ref().to_byte_array();
    // Dynamic messages with the same input are compared as bytes, which is shown beside our row.
    let parse_apart =
        move |input: &'static ByteString| match input.as_ptr() == payload.binary.as_ptr() {
            true => parse(input),
            false => parse(keep(with_padded_tag(input))),
        };
    suite.equal(who, payload, parse_apart, M::eq);
    if who == DYNAMIC {
        suite.equal(Contender::Dynamic("same-input"), payload, parse, M::eq);
    }
    suite.hash(who, payload, parse);
    let merge = move |source: &M| {
        let mut merged = new_builder();
        (0..2).for_each(|_| merge_from(&mut merged, source));
        merged
    };
    suite.derive((Operation::Merge, who), payload, parse, merge, write);
    suite.diff(who, payload, parse, |left, right| {
        Differencer::new().listing_all().compare(left, right).unwrap().differences().len() as u64
    });
    if let Some(mask) = payload.mask().map(field_mask::from_string).map(keep) {
        let merge = move |source: &M| {
            let mut merged = new_builder();
            field_mask::merge(mask, source, &mut merged).unwrap();
            merged
        };
        suite.derive((Operation::Mask, who), payload, parse, merge, write);
    }
    if let Some(path) = payload.path().map(|it| keep(FieldPath::parse(of, it).unwrap())) {
        suite.path(who, payload, parse, |message| {
            let mut count = 0;
            let visited = path.for_each(message, |value| {
                black_box(&value);
                count += 1;
                Ok(())
            });
            visited.map(|()| count).unwrap()
        });
    }
}
