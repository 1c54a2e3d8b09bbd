//! The payloads, and what a right result looks like for each. prost-reflect is the judge.

use std::fs;
use std::path::Path;

use bytes::Bytes;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, ReflectMessage, Value};
use serde_json::json;

use crate::contenders::count_values;
use crate::suite::SET_GET_CHECKS;
use crate::{Operation, Outcome, shapes};

pub(crate) const FOLDER: &str = env!("BENCH_INPUTS");

const SHAPES: &str = "shapes.Shapes";

/// How many real files make a pool.
pub const POOL_FILES: usize = 1000;

/// One message in each of the three formats.
pub struct Payload {
    pub name: &'static str,
    pub type_name: &'static str,
    pub binary: Bytes,
    pub json: String,
    pub text: String,
    /// How many scalars a walk meets, map keys included.
    pub values: u64,
    content: DynamicMessage,
}

/// Everything that contenders read.
pub struct Inputs {
    /// The descriptor set of the payloads' types.
    pub schemas: Bytes,
    pub descriptor: Payload,
    pub onnx: Payload,
    pub small: Payload,
    pub packed: Payload,
    /// `descriptor`, `onnx` and `packed` at ten times the size.
    pub tenfold: [Payload; 3],
    /// Other shapes of data, which have no target and show how far the ratios carry.
    pub shapes: [Payload; 15],
    /// A descriptor set of real files.
    pub googleapis: Bytes,
    /// The last message type in `googleapis`, which a complete pool must know.
    pub last_type: String,
}

impl Inputs {
    /// Reads what `benches/compare` has made. The result lives as long as the process.
    pub fn load() -> &'static Self {
        let schemas = read("schemas");
        let pool = DescriptorPool::decode(schemas.clone()).unwrap();
        let load = |name, type_name| {
            let descriptor = pool.get_message_by_name(type_name).unwrap();
            let content = DynamicMessage::decode(descriptor, read(name)).unwrap();
            Payload::new(name, type_name, read(name), content)
        };
        let descriptor = load("descriptor", "meta.FileDescriptorSet");
        let onnx = load("onnx", "onnx.ModelProto");
        let small = load("small", "small.Record");
        let packed = load("packed", "example.Example");
        let tenfold = [
            descriptor.tenfold("descriptor-x10"),
            onnx.tenfold("onnx-x10"),
            packed.tenfold("packed-x10"),
        ];
        let shapes = shapes::all(&pool.get_message_by_name("shapes.Settings").unwrap());
        let shapes = shapes.map(|(name, value)| Payload::shape(&pool, name, value));
        let (googleapis, last_type) = first_files(read("googleapis"));
        let inputs = Self {
            schemas,
            descriptor,
            onnx,
            small,
            packed,
            tenfold,
            shapes,
            googleapis,
            last_type,
        };
        Box::leak(Box::new(inputs))
    }

    /// The payloads that have targets.
    pub fn main_payloads(&self) -> [&Payload; 4] {
        [&self.descriptor, &self.onnx, &self.small, &self.packed]
    }

    pub fn payloads(&self) -> impl Iterator<Item = &Payload> {
        self.main_payloads().into_iter().chain(&self.shapes)
    }
}

impl Payload {
    fn new(
        name: &'static str,
        type_name: &'static str,
        binary: Bytes,
        content: DynamicMessage,
    ) -> Self {
        let json = serde_json::to_string(&content).unwrap();
        let (text, values) = (content.to_text_format(), count_values(&content));
        Self { name, type_name, binary, json, text, values, content }
    }

    fn shape(pool: &DescriptorPool, name: &'static str, value: serde_json::Value) -> Self {
        let descriptor = pool.get_message_by_name(SHAPES).unwrap();
        let message = DynamicMessage::deserialize(descriptor.clone(), json!({ name: value }));
        let binary = Bytes::from(message.unwrap().encode_to_vec());
        // Decoding drops the zeros, which prost-reflect's equality would tell from unset fields.
        Self::new(name, SHAPES, binary.clone(), DynamicMessage::decode(descriptor, binary).unwrap())
    }

    pub fn is_shape(&self) -> bool {
        self.type_name == SHAPES
    }

    fn tenfold(&self, name: &'static str) -> Self {
        let mut content = Value::Message(self.content.clone());
        repeat_outermost_lists(&mut content);
        let content = content.as_message().unwrap();
        Self::new(name, self.type_name, content.encode_to_vec().into(), content.clone())
    }

    /// Whether `outcome` is what `operation` should give on this payload.
    pub(crate) fn accepts(&self, operation: Operation, outcome: Outcome) -> bool {
        let descriptor = self.content.descriptor();
        let content = match outcome {
            Outcome::Count(count) if operation == Operation::Walk => return count == self.values,
            Outcome::Count(sum) => return sum == (1..=SET_GET_CHECKS).sum::<u64>(),
            // Maps may come in any order, so equal bytes would be too much to ask.
            Outcome::Binary(bytes) if bytes.len() != self.binary.len() => return false,
            Outcome::Binary(bytes) => DynamicMessage::decode(descriptor, &bytes[..]).ok(),
            Outcome::Text(text) => DynamicMessage::parse_text_format(descriptor, &text).ok(),
            Outcome::Json(json) => {
                let mut reader = serde_json::Deserializer::from_str(&json);
                DynamicMessage::deserialize(descriptor, &mut reader).ok()
            }
        };
        content.is_some_and(|content| content == self.content)
    }
}

fn read(name: &str) -> Bytes {
    fs::read(Path::new(FOLDER).join(format!("{name}.binpb"))).unwrap().into()
}

fn repeat_outermost_lists(value: &mut Value) {
    match value {
        Value::List(list) => *list = list.iter().cycle().take(10 * list.len()).cloned().collect(),
        Value::Map(map) => map.values_mut().for_each(repeat_outermost_lists),
        Value::Message(message) => {
            message.fields_mut().for_each(|(_, value)| repeat_outermost_lists(value));
        }
        _ => {}
    }
}

/// Cuts a descriptor set after [`POOL_FILES`] files. protoc puts imports first, so none is lost.
fn first_files(set: Bytes) -> (Bytes, String) {
    let mut rest = set.clone();
    let mut last_type = String::new();
    for _ in 0..POOL_FILES {
        prost::encoding::decode_key(&mut rest).unwrap();
        let length = prost::decode_length_delimiter(&mut rest).unwrap();
        let file = prost_reflect::prost_types::FileDescriptorProto::decode(rest.split_to(length));
        let file = file.unwrap();
        if let Some(message) = file.message_type.last() {
            last_type = format!("{}.{}", file.package(), message.name());
        }
    }
    (set.slice(..set.len() - rest.len()), last_type)
}
