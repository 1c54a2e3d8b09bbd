//! The payloads, and what a right result looks like for each. prost-reflect is the judge.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use prost::Message;
use prost_reflect::{
    DescriptorPool, DynamicMessage, FieldDescriptor, ReflectMessage, Syntax, Value,
};
use serde_json::json;

use crate::contenders::count_values;
use crate::suite::SET_GET_CHECKS;
use crate::{Operation, Outcome, shapes};

pub(crate) const FOLDER: &str = env!("BENCH_INPUTS");

const SHAPES: &str = "shapes.Shapes";

/// How many real files make a pool.
pub const POOL_FILES: usize = 1000;

/// One message in each of the three formats. An irregular one has only the first.
pub struct Payload {
    pub name: &'static str,
    pub type_name: &'static str,
    /// The descriptor set of its type.
    pub schemas: Bytes,
    pub binary: Bytes,
    pub json: Option<String>,
    pub text: Option<String>,
    /// How many scalars a walk meets, map keys included.
    pub values: u64,
    /// How many of those a closed enum lacks. Some peers keep them in their fields.
    unknown_numbers: u64,
    pub(crate) content: DynamicMessage,
}

/// A user's own schema and messages, for the dynamic rows.
#[derive(Default)]
pub struct OwnData {
    pub descriptor_set: String,
    pub type_name: String,
    pub files: Vec<String>,
}

/// Everything that contenders read.
pub struct Inputs {
    pub descriptor: Payload,
    pub onnx: Payload,
    pub small: Payload,
    pub packed: Payload,
    /// `descriptor`, `onnx` and `packed` at ten times the size.
    pub tenfold: [Payload; 3],
    /// Fifteen shapes of data, and three irregular payloads.
    pub shapes: Vec<Payload>,
    pub own: Vec<Payload>,
    /// A descriptor set of real files.
    pub googleapis: Bytes,
    /// The last message type in `googleapis`, which a complete pool must know.
    pub last_type: String,
}

impl Inputs {
    /// Reads what `benches/compare` has made. The result lives as long as the process.
    pub fn load(own: &'static OwnData) -> Result<&'static Self, String> {
        let schemas = read("schemas");
        let pool = DescriptorPool::decode(schemas.clone()).unwrap();
        let load = |name, type_name| Payload::new(name, (&schemas, type_name), read(name)).unwrap();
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
        let regular =
            shapes.map(|(name, value)| Payload::shape(&schemas, &pool, name, vec![value]));
        let irregular = shapes::irregular().map(|(name, parts)| Payload {
            json: None,
            text: None,
            ..Payload::shape(&schemas, &pool, name, parts)
        });
        let shapes = regular.into_iter().chain(irregular).collect();
        let own = own
            .files
            .iter()
            .map(|path| Payload::own(own, path).map_err(|error| format!("{path}: {error}")));
        let own = own.collect::<Result<_, _>>()?;
        let (googleapis, last_type) = first_files(read("googleapis"));
        let inputs =
            Self { own, descriptor, onnx, small, packed, tenfold, shapes, googleapis, last_type };
        Ok(Box::leak(Box::new(inputs)))
    }

    /// Those for which every contender has generated code.
    pub fn payloads(&self) -> impl Iterator<Item = &Payload> {
        [&self.descriptor, &self.onnx, &self.small, &self.packed].into_iter().chain(&self.shapes)
    }

    pub fn regular_payloads(&self) -> impl Iterator<Item = &Payload> {
        self.payloads().filter(|it| it.is_regular())
    }

    pub fn dynamic_payloads(&self) -> impl Iterator<Item = &Payload> {
        self.payloads().chain(&self.own)
    }
}

impl Payload {
    pub fn is_regular(&self) -> bool {
        self.json.is_some()
    }

    fn new(
        name: &'static str,
        (schemas, type_name): (&Bytes, &'static str),
        binary: Bytes,
    ) -> Result<Self, Box<dyn Error>> {
        let descriptor = DescriptorPool::decode(schemas.clone())?.get_message_by_name(type_name);
        let content = DynamicMessage::decode(
            descriptor.ok_or("the schema has no such type")?,
            binary.clone(),
        )?;
        let (json, text) = (serde_json::to_string(&content).ok(), Some(content.to_text_format()));
        let (values, unknown_numbers) = (count_values(&content), count_unknown_numbers(&content));
        Ok(Self {
            name,
            type_name,
            schemas: schemas.clone(),
            binary,
            json,
            text,
            values,
            unknown_numbers,
            content,
        })
    }

    fn own(data: &'static OwnData, path: &'static str) -> Result<Self, Box<dyn Error>> {
        let schemas = fs::read(&data.descriptor_set)
            .map_err(|error| format!("{}: {error}", data.descriptor_set))?;
        Self::new(path, (&schemas.into(), &data.type_name), fs::read(path)?.into())
    }

    fn shape(
        schemas: &Bytes,
        pool: &DescriptorPool,
        name: &'static str,
        parts: Vec<serde_json::Value>,
    ) -> Self {
        let descriptor = pool.get_message_by_name(SHAPES).unwrap();
        let encode = |part: serde_json::Value| {
            let part = if descriptor.get_field_by_name(name).is_some() {
                json!({ name: part })
            } else {
                part
            };
            let message = DynamicMessage::deserialize(descriptor.clone(), part).unwrap();
            let orders = message.get_field_by_name("orders").filter(|_| name == shapes::NEWER);
            let Some(orders) = orders else { return message.encode_to_vec() };
            let (mut bytes, old) =
                (Vec::new(), descriptor.get_field_by_name("old_orders").unwrap());
            for order in orders.as_list().unwrap() {
                prost::encoding::message::encode(
                    old.number(),
                    order.as_message().unwrap(),
                    &mut bytes,
                );
            }
            bytes
        };
        let binary: Vec<u8> = parts.into_iter().flat_map(encode).collect();
        // For Java.
        fs::write(path_of(name), &binary).unwrap();
        Self::new(name, (schemas, SHAPES), binary.into()).unwrap()
    }

    fn tenfold(&self, name: &'static str) -> Self {
        let mut content = Value::Message(self.content.clone());
        repeat_outermost_lists(&mut content);
        let binary = content.as_message().unwrap().encode_to_vec();
        Self::new(name, (&self.schemas, self.type_name), binary.into()).unwrap()
    }

    /// Whether `outcome` is what `operation` should give on this payload.
    pub(crate) fn accepts(&self, operation: Operation, outcome: Outcome) -> bool {
        let (descriptor, wanted) = (self.content.descriptor(), self.result_of(operation));
        let is_regular = self.json.is_some() && wanted.encoded_len() == self.binary.len();
        let content = match outcome {
            Outcome::Holds(holds) => return holds,
            Outcome::Count(sum)
                if matches!(operation, Operation::SetGet | Operation::ReadOption) =>
            {
                return sum == (1..=SET_GET_CHECKS).sum::<u64>();
            }
            Outcome::Count(count) => {
                return [self.values, self.values - self.unknown_numbers].contains(&count);
            }
            // Maps may come in any order, so equal bytes would be too much to ask.
            Outcome::Binary(bytes) if is_regular && bytes.len() != self.binary.len() => {
                return false;
            }
            Outcome::Binary(bytes) => DynamicMessage::decode(descriptor, &bytes[..]).ok(),
            Outcome::Text(text) => DynamicMessage::parse_text_format(descriptor, &text).ok(),
            Outcome::Json(json) => {
                let mut reader = serde_json::Deserializer::from_str(&json);
                DynamicMessage::deserialize(descriptor, &mut reader).ok()
            }
        };
        // JSON leaves out the unknown fields, which prost drops, and its NaNs are equal.
        let known = |it: &DynamicMessage| serde_json::to_value(it).ok();
        content.is_some_and(|it| {
            it == wanted || known(&it).is_some_and(|it| Some(it) == known(&wanted))
        })
    }
}

fn path_of(name: &str) -> PathBuf {
    Path::new(FOLDER).join(format!("{name}.binpb"))
}

fn read(name: &str) -> Bytes {
    fs::read(path_of(name)).unwrap().into()
}

fn count_unknown_numbers(message: &DynamicMessage) -> u64 {
    let count = |(field, value): (FieldDescriptor, &Value)| {
        let closed = field
            .kind()
            .as_enum()
            .cloned()
            .filter(|it| it.parent_file().syntax() == Syntax::Proto2);
        let one = |value: &Value| match (value, &closed) {
            (Value::EnumNumber(number), Some(closed)) => closed.get_value(*number).is_none().into(),
            _ => value.as_message().map_or(0, count_unknown_numbers),
        };
        value.as_list().map_or_else(|| one(value), |list| list.iter().map(one).sum())
    };
    message.fields().map(count).sum()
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
