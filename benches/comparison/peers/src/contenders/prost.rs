use prost::Message;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Contender, Operation, Payload, Suite};

macro_rules! packages {
    ($($package:ident)*) => {$(
        #[allow(dead_code, clippy::all)]
        mod $package {
            include!(concat!(env!("OUT_DIR"), "/prost/", stringify!($package), ".rs"));
            include!(concat!(env!("OUT_DIR"), "/prost/", stringify!($package), ".serde.rs"));
        }
    )*};
}

packages!(meta onnx small example shapes);

pub fn add(suite: &mut Suite) {
    let inputs = suite.inputs;
    add_type::<meta::FileDescriptorSet>(suite, &inputs.descriptor);
    add_type::<onnx::ModelProto>(suite, &inputs.onnx);
    add_type::<small::Record>(suite, &inputs.small);
    add_type::<example::Example>(suite, &inputs.packed);
    inputs.shapes.iter().for_each(|it| add_type::<shapes::Shapes>(suite, it));
}

fn add_type<M>(suite: &mut Suite, payload: &'static Payload)
where
    M: Message + Default + Clone + PartialEq + Serialize + DeserializeOwned + 'static,
{
    let parse = |input: &bytes::Bytes| M::decode(&input[..]).unwrap();
    suite.binary(Contender::Generated("prost"), payload, parse, M::encode_to_vec);
    let parse = |json: &str| serde_json::from_str::<M>(json).unwrap();
    suite.json(Contender::Generated("pbjson"), payload, parse, |it| {
        serde_json::to_string(it).unwrap()
    });
    suite.serde::<M>(Contender::Generated("pbjson"), payload);
    if payload.is_regular() {
        add_tools::<M>(suite, payload);
    }
}

fn add_tools<M: Message + Default + Clone + PartialEq + 'static>(
    suite: &mut Suite,
    payload: &'static Payload,
) {
    let (who, write) = (Contender::Generated("prost"), M::encode_to_vec);
    let parse = |input: &bytes::Bytes| M::decode(&input[..]).unwrap();
    suite.derive((Operation::Clone, who), payload, parse, M::clone, write);
    suite.equal(who, payload, parse, M::eq);
    // prost merges only from the binary format.
    let merge = |source: &M| {
        let mut merged = M::default();
        (0..2).for_each(|_| merged.merge(&source.encode_to_vec()[..]).unwrap());
        merged
    };
    suite.derive((Operation::Merge, who), payload, parse, merge, write);
    let pack = |message: &M| prost_types::Any {
        type_url: ["type.googleapis.com/", payload.type_name].concat(),
        value: message.encode_to_vec(),
    };
    let unpack = |any: &prost_types::Any| {
        assert_eq!(any.type_url.rsplit('/').next(), Some(payload.type_name));
        M::decode(&any.value[..]).unwrap()
    };
    suite.any(who, payload, (parse, write), pack, unpack);
}
