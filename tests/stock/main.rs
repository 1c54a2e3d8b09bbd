//! Living beside plain rust-protobuf. The contract itself is tested on its structs in `contract`.

mod descriptors;
mod mixed;
mod stock_code;
mod storage;

use protomirror::descriptor::FieldDescriptor;
use protomirror::prelude::*;

fn field(message: &(impl MessageOrBuilder + ?Sized), name: &str) -> FieldDescriptor {
    message.get_descriptor_for_type().find_field_by_name(name).expect(name).clone()
}
