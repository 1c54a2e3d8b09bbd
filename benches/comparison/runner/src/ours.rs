//! protomirror's calls, through its public API.

use std::hint::black_box;

use peers::{Contender, Operation, Payload, Suite, Tally, keep};
use protomirror::descriptor::{Descriptor, DescriptorPool, FieldDescriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror::json::TypeRegistry;
use protomirror::prelude::*;
use protomirror::reflect::{ExtensionRegistry, MapRef, MessageRef, ValueRef};
use protomirror::{ByteString, json, text};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::report::US;
use crate::tools;

mod generated {
    protomirror::include_protos!();
}

mod shared {
    include!(concat!(env!("OUT_DIR"), "/shared/mod.rs"));
}

#[allow(deprecated, unused, clippy::all)]
mod readers {
    peers::our_readers!();
}

pub const DYNAMIC: Contender = Contender::Dynamic(US);
pub const GENERATED: Contender = Contender::Generated(US);

pub fn add(suite: &mut Suite) {
    add_dynamic(suite);
    add_generated(suite);
    add_views(suite);
    add_builder_cycle(suite);
    add_read_option(suite);
}

fn add_dynamic(suite: &mut Suite) {
    let inputs = suite.inputs;
    let new_pool = |set: &ByteString| DescriptorPool::parse_from(set).unwrap();
    suite.pool(DYNAMIC, new_pool, |pool, name| pool.find_message_type_by_name(name).is_some());

    let type_of = |payload: &Payload| {
        keep(new_pool(&payload.schemas)).find_message_type_by_name(payload.type_name).unwrap()
    };
    let parser = |message_type: &'static Descriptor| {
        move |input: &ByteString| DynamicMessage::parse_from(message_type, input.clone()).unwrap()
    };
    for payload in inputs.dynamic_payloads().chain(&inputs.tenfold) {
        suite.binary(DYNAMIC, payload, parser(type_of(payload)), DynamicMessage::to_byte_array);
    }
    for payload in inputs.dynamic_payloads() {
        let pool = keep(new_pool(&payload.schemas));
        let message_type = pool.find_message_type_by_name(payload.type_name).unwrap();
        suite.walk(DYNAMIC, payload, parser(message_type), |it| count_values(it.as_message_ref()));

        // A user's own data may have an `Any`, or extensions.
        let types = keep(TypeRegistry::from(pool));
        let extensions = keep(ExtensionRegistry::from(pool));
        let parser = json::parser().using_type_registry(types).using_extension_registry(extensions);
        let parse = move |json: &str| parser.parse_dynamic(message_type, json).unwrap();
        let printer = JSON.using_type_registry(types).using_extension_registry(extensions);
        suite.json(DYNAMIC, payload, parse, move |it| printer.print(it).unwrap());
        let parser = text::parser().using_type_registry(types).using_extension_registry(extensions);
        let parse = move |text: &str| parser.parse_dynamic(message_type, text).unwrap();
        suite.text(DYNAMIC, payload, parse, print_text);
    }

    inputs.regular_payloads().for_each(|it| tools::add_dynamic(suite, it, type_of(it)));

    let record = type_of(&inputs.small);
    let recipe = recipe(parser(record)(&inputs.small.binary));
    suite.set_get(DYNAMIC, |last| set_and_get(DynamicMessage::new_builder(record), last));
    let build = || filled(DynamicMessage::new_builder(record), recipe).into_message().unwrap();
    suite.build(DYNAMIC, build, DynamicMessage::to_byte_array);
}

fn add_generated(suite: &mut Suite) {
    use generated::small::Record;

    let inputs = suite.inputs;
    let [descriptor, onnx, packed] = inputs.tenfold.each_ref().map(Some);
    add_type::<generated::meta::FileDescriptorSet>(suite, &inputs.descriptor, descriptor);
    add_type::<generated::onnx::ModelProto>(suite, &inputs.onnx, onnx);
    add_type::<Record>(suite, &inputs.small, None);
    add_type::<generated::example::Example>(suite, &inputs.packed, packed);
    inputs.shapes.iter().for_each(|it| add_type::<generated::shapes::Shapes>(suite, it, None));

    // A builder's own `merge_from` is out of reach of generic code.
    macro_rules! add_tools {
        ($type:ty, $payload:expr) => {
            tools::add_generated::<$type>(suite, $payload, |builder, other| {
                builder.merge_from(other).unwrap();
            })
        };
    }
    add_tools!(generated::meta::FileDescriptorSet, &inputs.descriptor);
    add_tools!(generated::onnx::ModelProto, &inputs.onnx);
    let parse = |input: &ByteString| shared::onnx::ModelProto::parse_from(input).unwrap();
    let row = (Operation::Clone, Contender::Generated("shared"));
    suite.derive(row, &inputs.onnx, parse, Clone::clone, |it| it.to_byte_array());
    add_tools!(Record, &inputs.small);
    add_tools!(generated::example::Example, &inputs.packed);
    let regular = inputs.shapes.iter().filter(|it| it.is_regular());
    regular.for_each(|it| add_tools!(generated::shapes::Shapes, it));

    let recipe = recipe(Record::parse_from(&inputs.small.binary).unwrap());
    suite.set_get(GENERATED, |last| set_and_get(Record::new_builder(), last));
    let build = || filled(Record::new_builder(), recipe).into_message().unwrap();
    suite.build(GENERATED, build, Record::to_byte_array);
}

fn add_views(suite: &mut Suite) {
    macro_rules! add {
        ($payload:expr, $package:ident::$view:ident, $reader:ident) => {
            suite.view_read(GENERATED, $payload, |input| {
                let parsed = generated::$package::$view::parse_borrowed(input).unwrap();
                Tally::of(|tally| readers::$reader(parsed.view(), tally))
            })
        };
    }
    let inputs = suite.inputs;
    add!(&inputs.descriptor, meta::FileDescriptorSetView, read_meta_file_descriptor_set);
    add!(&inputs.onnx, onnx::ModelProtoView, read_onnx_model_proto);
    add!(&inputs.small, small::RecordView, read_small_record);
    add!(&inputs.packed, example::ExampleView, read_example_example);
    inputs.shapes.iter().for_each(|it| add!(it, shapes::ShapesView, read_shapes_shapes));
}

/// Our row is that of shared fields. The default layout is shown beside it.
fn add_builder_cycle(suite: &mut Suite) {
    macro_rules! add {
        ($who:expr, $model:ty) => {
            suite.builder_cycle(
                $who,
                |input| <$model>::parse_from(input).unwrap(),
                |old| old.to_builder().set_ir_version(old.get_ir_version()).build().unwrap(),
                <$model>::to_byte_array,
            )
        };
    }
    add!(GENERATED, shared::onnx::ModelProto);
    add!(Contender::Generated("not-shared"), generated::onnx::ModelProto);

    let model = shared::onnx::ModelProto::get_descriptor();
    let version = model.find_field_by_name("ir_version").unwrap();
    let edit = |old: &DynamicMessage| {
        let mut builder = old.to_builder();
        builder.set_field(version, old.get_field(version).unwrap()).unwrap().build().unwrap()
    };
    let parse = |input: &ByteString| DynamicMessage::parse_from(model, input.clone()).unwrap();
    suite.builder_cycle(DYNAMIC, parse, edit, DynamicMessage::to_byte_array);
}

fn add_read_option(suite: &mut Suite) {
    use shared::lending::{Book, LIMITS};

    let sum = |pages: &'static FieldDescriptor| {
        let least = move || black_box(pages).get_options().get_extension(&LIMITS).get_min();
        move |last| (1..=last).map(|number| number * least()).sum()
    };
    let book = Book::get_descriptor();
    suite.read_option(GENERATED, sum(book.find_field_by_name("pages").unwrap()));

    let mut pool = DescriptorPool::new();
    pool.add_file_proto(book.get_file().to_proto().clone()).unwrap();
    let pool = keep(pool);
    let [pages, min] =
        ["lending.Book.pages", "lending.Limits.min"].map(|it| pool.find_field_by_name(it).unwrap());
    let limits = pool.find_extension_by_name("lending.limits").unwrap();
    let least = move || {
        let limits = black_box(pages).get_options().get_field(limits).unwrap();
        limits.as_message().unwrap().get_field(min).unwrap().as_i64().unwrap()
    };
    suite.read_option(DYNAMIC, move |last| (1..=last).map(|number| number * least()).sum());
}

fn add_type<M: GeneratedMessage + Serialize + DeserializeOwned>(
    suite: &mut Suite,
    payload: &'static Payload,
    tenfold: Option<&'static Payload>,
) {
    let parse = |input: &ByteString| M::parse_from(input).unwrap();
    for payload in [payload].into_iter().chain(tenfold) {
        suite.binary(GENERATED, payload, parse, M::to_byte_array);
    }
    suite.walk(GENERATED, payload, parse, |message| count_values(message.as_message_ref()));
    suite.json(GENERATED, payload, |json| json::parser().parse::<M>(json).unwrap(), print_json);
    suite.text(GENERATED, payload, |text| text::parse::<M>(text).unwrap(), print_text);
    suite.serde::<M>(GENERATED, payload);
}

// The peers print on one line too.

const JSON: json::Printer<'static> = json::printer().omitting_insignificant_whitespace();

fn print_json(message: &impl Message) -> String {
    JSON.print(message).unwrap()
}

fn print_text(message: &impl Message) -> String {
    text::printer().emitting_single_line(true).print_to_string(message).unwrap()
}

fn count_values(message: MessageRef<'_>) -> u64 {
    let mut count = 0;
    for (_, value) in message.get_all_fields() {
        match value {
            ValueRef::List(list) => match list.as_map() {
                Some(map) => count += count_entries(map),
                None => list.iter().for_each(|element| count += count_in(element)),
            },
            single => count += count_in(single),
        }
    }
    count
}

/// The peers count a key without a look at it too.
#[inline(never)]
fn count_entries(map: MapRef<'_>) -> u64 {
    let mut count = 0;
    map.iter().for_each(|(_, value)| count += 1 + count_in(value));
    count
}

#[inline(always)]
fn count_in(value: ValueRef<'_>) -> u64 {
    if let ValueRef::Message(message) = value {
        return count_values(message);
    }
    black_box(&{ value });
    1
}

/// `black_box` keeps the compiler from merging the write with the read, or hoisting the checks.
fn set_and_get(mut builder: impl Builder, last: i64) -> i64 {
    let id = builder.get_descriptor_for_type().find_field_by_name("id").unwrap().clone();
    let (id, mut sum) = (black_box(&id), 0);
    for number in 1..=last {
        builder.set_field(id, number).unwrap();
        black_box(&mut builder);
        sum += builder.get_field(id).unwrap().as_i64().unwrap();
        black_box(&mut builder);
    }
    sum
}

type Recipe = &'static [(&'static FieldDescriptor, ValueRef<'static>)];

fn recipe(model: impl Message) -> Recipe {
    keep(model).get_all_fields().collect::<Vec<_>>().leak()
}

fn filled<B: Builder>(mut builder: B, recipe: Recipe) -> B {
    for &(field, value) in recipe {
        builder.set_field(field, value).unwrap();
    }
    builder
}
