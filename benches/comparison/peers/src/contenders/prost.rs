use prost::Message;

use crate::{Contender, Payload, Suite};

#[allow(dead_code, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/prost/mod.rs"));
}

pub fn add(suite: &mut Suite) {
    let inputs = suite.inputs;
    let [descriptor, onnx, packed] = &inputs.tenfold;
    add_type::<generated::meta::FileDescriptorSet>(suite, &[&inputs.descriptor, descriptor]);
    add_type::<generated::onnx::ModelProto>(suite, &[&inputs.onnx, onnx]);
    add_type::<generated::small::Record>(suite, &[&inputs.small]);
    add_type::<generated::example::Example>(suite, &[&inputs.packed, packed]);
    add_type::<generated::shapes::Shapes>(suite, &inputs.shapes.each_ref());
}

fn add_type<M: Message + Default + 'static>(suite: &mut Suite, payloads: &[&'static Payload]) {
    let parse = |input: &bytes::Bytes| M::decode(&input[..]).unwrap();
    for payload in payloads {
        suite.binary(Contender::Generated("prost"), payload, parse, M::encode_to_vec);
    }
}
