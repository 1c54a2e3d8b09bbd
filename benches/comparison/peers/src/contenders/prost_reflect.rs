use std::hint::black_box;

use bytes::Bytes;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, Value};

use super::keep;
use crate::{Contender, Operation, Suite, tools};

const WHO: Contender = Contender::Dynamic("prost-reflect");

pub fn add(suite: &mut Suite) {
    let inputs = suite.inputs;
    let new_pool = |set: &Bytes| DescriptorPool::decode(set.clone()).unwrap();
    suite.pool(WHO, new_pool, |pool, name| pool.get_message_by_name(name).is_some());

    for payload in inputs.dynamic_payloads() {
        let pool = new_pool(&payload.schemas);
        let descriptor = keep(pool.get_message_by_name(payload.type_name).unwrap());
        let parse = |input: &Bytes| DynamicMessage::decode(descriptor.clone(), &input[..]).unwrap();
        let parse_text = |text: &str| DynamicMessage::parse_text_format(descriptor.clone(), text);
        let parse_json = |json: &str| {
            let mut reader = serde_json::Deserializer::from_str(json);
            DynamicMessage::deserialize(descriptor.clone(), &mut reader).unwrap()
        };
        suite.binary(WHO, payload, parse, DynamicMessage::encode_to_vec);
        suite.walk(WHO, payload, parse, count_values);
        suite.json(WHO, payload, parse_json, |message| serde_json::to_string(message).unwrap());
        suite.text(WHO, payload, move |text| parse_text(text).unwrap(), |m| m.to_text_format());
        let redact = |message: &DynamicMessage| {
            let mut copy = message.clone();
            tools::redact(&mut copy);
            copy
        };
        suite.derive((Operation::Redact, WHO), payload, parse, redact, Message::encode_to_vec);
        if let Some(path) = payload.path_in(&parse(&payload.binary)).map(keep) {
            suite.path(WHO, payload, parse, |message| tools::count_at(message, path));
        }
    }

    let record =
        keep(new_pool(&inputs.small.schemas).get_message_by_name(inputs.small.type_name).unwrap());
    suite.set_get(WHO, |last| {
        let id = record.get_field_by_name("id").unwrap();
        let mut message = DynamicMessage::new(record.clone());
        let (id, mut sum) = (black_box(&id), 0);
        for number in 1..=last {
            message.set_field(id, Value::I64(number));
            black_box(&mut message);
            sum += message.get_field(id).as_i64().unwrap();
            black_box(&mut message);
        }
        sum
    });

    let model = keep(DynamicMessage::decode(record.clone(), &inputs.small.binary[..]).unwrap());
    let recipe = keep(model.fields().collect::<Vec<_>>());
    let build = || {
        let mut message = DynamicMessage::new(record.clone());
        for (field, value) in recipe.iter() {
            message.set_field(field, Value::clone(value));
        }
        message
    };
    suite.build(WHO, build, DynamicMessage::encode_to_vec);
}

pub fn count_values(message: &DynamicMessage) -> u64 {
    let counts = message.fields().map(|(_, value)| match value {
        Value::List(list) => list.iter().map(count_in).sum(),
        Value::Map(map) => map.values().map(|value| 1 + count_in(value)).sum(),
        single => count_in(single),
    });
    counts.sum()
}

#[inline(always)]
fn count_in(value: &Value) -> u64 {
    if let Value::Message(message) = value {
        return count_values(message);
    }
    black_box(value);
    1
}
