//! The rows that work on a parsed message: what each asks of a payload, and its right result.

use std::hash::{BuildHasher, Hash};
use std::hint::black_box;

use bytes::Bytes;
use prost::Message;
use prost_reflect::{DynamicMessage, FieldDescriptor, ReflectMessage, Value};

use crate::suite::{Reusable, batch_for, first_uses, repeatedly, repeatedly_on};
use crate::{Contender, Operation, Outcome, Payload, Suite, keep};

/// The names of the fields that count as sensitive.
pub const SENSITIVE: [&str; 6] = ["customer", "street", "email", "text", "op_type", "json_name"];

const MASKS: [(&str, &str); 4] = [
    ("small", "id,active,score,name,email"),
    ("order", "order.id,order.address.city,order.items"),
    ("tree", "tree.weight,tree.left.left.left.weight,tree.right.left.right.right"),
    ("onnx", "ir_version,graph.name,graph.output,opset_import"),
];

/// Each ends at a string or an integer, and a list in it stands for every element.
const PATHS: [(&str, &str); 6] = [
    ("small", "email"),
    ("order", "order.address.city"),
    ("orders", "orders[*].items[*].sku"),
    ("spans", "spans[*].attributes[*].key"),
    ("onnx", "graph.node[*].op_type"),
    ("descriptor", "file[*].message_type[*].field[*].number"),
];

/// `diff` finds one string or signed integer in this many changed.
const CHANGED_EVERY: u64 = 50;

impl Payload {
    /// The paths of its field mask, with commas between.
    pub fn mask(&self) -> Option<&'static str> {
        Some(MASKS.iter().find(|it| it.0 == self.name)?.1)
    }

    pub fn path(&self) -> Option<&'static str> {
        Some(PATHS.iter().find(|it| it.0 == self.name)?.1)
    }

    /// The fields along its path.
    pub(crate) fn path_in(&self, message: &DynamicMessage) -> Option<Vec<FieldDescriptor>> {
        let mut owner = Some(message.descriptor());
        let step = |name: &str| {
            let field = owner.take()?.get_field_by_name(name.trim_end_matches("[*]"))?;
            owner = field.kind().as_message().cloned();
            Some(field)
        };
        self.path()?.split('.').map(step).collect()
    }

    /// The message that the operation should give.
    pub(crate) fn result_of(&self, operation: Operation) -> DynamicMessage {
        let mut result = self.content.clone();
        match operation {
            Operation::Merge => result.merge(&self.binary[..]).unwrap(),
            Operation::Mask => keep_only(&mut result, self.mask().unwrap().split(',').collect()),
            Operation::Redact => redact(&mut result),
            _ => {}
        }
        result
    }

    /// A copy with a few values changed, and their number.
    fn changed(&self) -> (Bytes, u64) {
        let (mut copy, mut seen) = (Value::Message(self.content.clone()), 0);
        change(&mut copy, &mut seen);
        (copy.as_message().unwrap().encode_to_vec().into(), seen.div_ceil(CHANGED_EVERY))
    }
}

fn change(value: &mut Value, seen: &mut u64) {
    let is_due = seen.is_multiple_of(CHANGED_EVERY);
    match value {
        Value::Message(message) => message.fields_mut().for_each(|(_, it)| change(it, seen)),
        Value::List(list) => list.iter_mut().for_each(|it| change(it, seen)),
        Value::Map(map) => map.values_mut().for_each(|it| change(it, seen)),
        Value::String(text) if is_due => text.push('!'),
        Value::I32(number) if is_due => *number = (*number ^ 2) | 1,
        Value::I64(number) if is_due => *number = (*number ^ 2) | 1,
        _ => {}
    }
    *seen += u64::from(matches!(value, Value::String(_) | Value::I32(_) | Value::I64(_)));
}

fn keep_only(message: &mut DynamicMessage, paths: Vec<&str>) {
    for field in message.descriptor().fields().filter(|it| !paths.contains(&it.name())) {
        let below = paths.iter().filter_map(|it| it.strip_prefix(field.name())?.strip_prefix('.'));
        match Vec::from_iter(below) {
            below if below.is_empty() || !message.has_field(&field) => message.clear_field(&field),
            below => keep_only(message.get_field_mut(&field).as_message_mut().unwrap(), below),
        }
    }
}

/// Redaction as one would write it on prost-reflect.
pub(crate) fn redact(message: &mut DynamicMessage) {
    let mut sensitive = Vec::new();
    let redact_in = |value: &mut Value| _ = value.as_message_mut().map(redact);
    for (field, value) in message.fields_mut() {
        match value {
            _ if SENSITIVE.contains(&field.name()) => sensitive.push(field),
            Value::List(list) => list.iter_mut().for_each(redact_in),
            Value::Map(map) => map.values_mut().for_each(redact_in),
            single => redact_in(single),
        }
    }
    sensitive.iter().for_each(|field| message.clear_field(field));
}

/// Counts the values at a path, as one would on prost-reflect.
pub(crate) fn count_at(message: &DynamicMessage, path: &[FieldDescriptor]) -> u64 {
    match (&*message.get_field(&path[0]), &path[1..]) {
        (Value::List(list), rest) => {
            list.iter().map(|it| count_at(it.as_message().unwrap(), rest)).sum()
        }
        (Value::Message(child), rest) => count_at(child, rest),
        (value, _) => {
            black_box(value);
            1
        }
    }
}

impl Suite {
    /// Adds an operation that makes a new message from a parsed one, and frees it.
    pub fn derive<M: 'static, N: 'static>(
        &mut self,
        (operation, who): (Operation, Contender),
        payload: &'static Payload,
        parse: impl Fn(&'static Bytes) -> M + Reusable,
        work: impl Fn(&M) -> N + Reusable,
        serialize: impl Fn(&N) -> Vec<u8> + Reusable,
    ) {
        let fresh = move || parse(&payload.binary);
        let outcome = move || Outcome::Binary(serialize(&work(&fresh())));
        self.add(operation, who, payload, repeatedly_on(fresh, work), outcome);
    }

    /// Adds packing a message into an `Any`, and unpacking it.
    pub fn any<M: 'static, A: 'static>(
        &mut self,
        who: Contender,
        payload: &'static Payload,
        (parse, serialize): (
            impl Fn(&'static Bytes) -> M + Reusable,
            impl Fn(&M) -> Vec<u8> + Reusable,
        ),
        pack: impl Fn(&M) -> A + Reusable,
        unpack: impl Fn(&A) -> M + Reusable,
    ) {
        let contents = move |any: &A| serialize(&unpack(any));
        self.derive((Operation::AnyPack, who), payload, parse, pack, contents);
        let packed = move |input| pack(&parse(input));
        self.derive((Operation::AnyUnpack, who), payload, packed, unpack, serialize);
    }

    pub fn equal<M: 'static>(
        &mut self,
        who: Contender,
        payload: &'static Payload,
        parse: impl Fn(&'static Bytes) -> M + Reusable,
        are_equal: impl Fn(&M, &M) -> bool + Reusable,
    ) {
        let copy = keep(Bytes::copy_from_slice(&payload.binary));
        let pair = move || (parse(&payload.binary), parse(copy));
        let compare = move |(left, right): &(M, M)| are_equal(left, right);
        let outcome = move || Outcome::Holds(compare(&pair()));
        self.add(Operation::Equal, who, payload, repeatedly_on(pair, compare), outcome);
    }

    /// Adds hashing with the hasher of Rust's own `HashMap`.
    pub fn hash<M: Hash + 'static>(
        &mut self,
        who: Contender,
        payload: &'static Payload,
        parse: impl Fn(&'static Bytes) -> M + Reusable,
    ) {
        let (fresh, state) = (move || parse(&payload.binary), keep(std::hash::RandomState::new()));
        let hash = move |message: &M| state.hash_one(message);
        let outcome = move || Outcome::Holds(hash(&fresh()) == hash(&fresh()));
        self.add(
            Operation::Hash,
            who,
            payload,
            first_uses(batch_for(payload), fresh, hash),
            outcome,
        );
    }

    /// Adds a comparison that counts the values that differ.
    pub fn diff<M: 'static>(
        &mut self,
        who: Contender,
        payload: &'static Payload,
        parse: impl Fn(&'static Bytes) -> M + Reusable,
        count: impl Fn(&M, &M) -> u64 + Reusable,
    ) {
        let (changed, changes) = keep(payload.changed());
        let pair = move || (parse(&payload.binary), parse(changed));
        let compare = move |(left, right): &(M, M)| count(left, right);
        let outcome = move || Outcome::Holds(compare(&pair()) == *changes);
        self.add(Operation::Diff, who, payload, repeatedly_on(pair, compare), outcome);
    }

    /// Adds a call that counts the values at the payload's path.
    pub fn path<M: 'static>(
        &mut self,
        who: Contender,
        payload: &'static Payload,
        parse: impl Fn(&'static Bytes) -> M + Reusable,
        count: impl Fn(&M) -> u64 + Reusable,
    ) {
        let fresh = move || parse(&payload.binary);
        let expected = count_at(&payload.content, &payload.path_in(&payload.content).unwrap());
        let outcome = move || Outcome::Holds(count(&fresh()) == expected);
        self.add(Operation::Path, who, payload, repeatedly_on(fresh, count), outcome);
    }

    /// Adds reading and writing JSON through serde's traits.
    pub fn serde<M>(&mut self, who: Contender, payload: &'static Payload)
    where
        M: serde::Serialize + serde::de::DeserializeOwned + 'static,
    {
        let Some(json) = &payload.json else { return };
        let fresh = move || serde_json::from_str::<M>(black_box(json)).unwrap();
        let print = |message: &M| serde_json::to_string(message).unwrap();
        let outcome = move || Outcome::Json(print(&fresh()));
        self.add(Operation::SerdeParse, who, payload, repeatedly(fresh), outcome);
        self.add(Operation::SerdePrint, who, payload, repeatedly_on(fresh, print), outcome);
    }
}
