use std::hint::black_box;
use std::sync::Arc;

use buffa::text::{TextFormat, decode_from_str, encode_to_string};
use buffa::{DecodeOptions, Message, MessageView};
use buffa_descriptor::{DescriptorPool, DynamicMessage, ReflectMessage, ValueRef};
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::keep;
use crate::{Contender, Payload, Suite, Tally};

#[allow(unused, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/buffa/mod.rs"));
}

#[allow(unused, clippy::all)]
mod readers {
    include!(concat!(env!("OUT_DIR"), "/buffa_readers.rs"));
}

pub fn add(suite: &mut Suite) {
    let inputs = suite.inputs;
    macro_rules! add_view {
        ($payload:expr, $package:ident::$view:ident, $reader:ident) => {
            suite.view_read(Contender::Generated("buffa-views"), $payload, |input| {
                let view = generated::$package::__buffa::view::$view::decode_view(input).unwrap();
                Tally::of(|tally| readers::$reader(&view, tally))
            })
        };
    }
    add_view!(&inputs.descriptor, meta::FileDescriptorSetView, read_meta_file_descriptor_set);
    add_view!(&inputs.onnx, onnx::ModelProtoView, read_onnx_model_proto);
    add_view!(&inputs.small, small::RecordView, read_small_record);
    add_view!(&inputs.packed, example::ExampleView, read_example_example);
    inputs.shapes.iter().for_each(|it| add_view!(it, shapes::ShapesView, read_shapes_shapes));
    add_type::<generated::meta::FileDescriptorSet>(suite, &inputs.descriptor);
    add_type::<generated::onnx::ModelProto>(suite, &inputs.onnx);
    add_type::<generated::small::Record>(suite, &inputs.small);
    add_type::<generated::example::Example>(suite, &inputs.packed);
    inputs.shapes.iter().for_each(|it| add_type::<generated::shapes::Shapes>(suite, it));
    add_dynamic(suite);
}

fn add_type<M>(suite: &mut Suite, payload: &'static Payload)
where
    M: Message + ReflectMessage + TextFormat + Serialize + DeserializeOwned + 'static,
{
    let who = Contender::Generated("buffa");
    let parse = |input: &Bytes| M::decode_from_slice(input).unwrap();
    let parse_json = |json: &str| serde_json::from_str::<M>(json).unwrap();
    suite.binary(who, payload, parse, M::encode_to_vec);
    suite.walk(who, payload, parse, |message| count_values(message));
    suite.json(who, payload, parse_json, |message| serde_json::to_string(message).unwrap());
    suite.serde::<M>(who, payload);
    suite.text(who, payload, |text| decode_from_str::<M>(text).unwrap(), encode_to_string);
}

fn add_dynamic(suite: &mut Suite) {
    let who = Contender::Dynamic("buffa-dynamic");
    let new_pool = |set: &Bytes| {
        let options = DecodeOptions::new().with_element_memory_limit(usize::MAX);
        DescriptorPool::decode_with_options(set, &options).unwrap()
    };
    suite.pool(who, new_pool, |pool, name| pool.message_index(name).is_some());

    for payload in suite.inputs.dynamic_payloads() {
        let pool = keep(Arc::new(new_pool(&payload.schemas)));
        let index = pool.message_index(payload.type_name).unwrap();
        let parse =
            move |input: &Bytes| DynamicMessage::decode(pool.clone(), index, input).unwrap();
        let parse_json = move |json: &str| DynamicMessage::from_json(pool.clone(), index, json);
        suite.binary(who, payload, parse, DynamicMessage::encode_to_vec);
        suite.walk(who, payload, parse, |message| count_values(message));
        suite.json(who, payload, move |json| parse_json(json).unwrap(), |m| m.to_json().unwrap());
    }
}

fn count_values(message: &dyn ReflectMessage) -> u64 {
    let mut count = 0;
    message.for_each_set(&mut |_, value| match &value {
        ValueRef::List(list) => list.for_each(&mut |element| count += count_in(&element)),
        ValueRef::Map(map) => map.for_each(&mut |_, value| count += 1 + count_in(&value)),
        single => count += count_in(single),
    });
    count
}

#[inline(always)]
fn count_in(value: &ValueRef<'_>) -> u64 {
    if let ValueRef::Message(message) = value {
        return count_values(&**message);
    }
    black_box(value);
    1
}
