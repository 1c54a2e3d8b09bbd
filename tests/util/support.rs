//! Schemas, messages and storages for the tests.

use std::sync::LazyLock;

use protomirror::compile::Compiler;
use protomirror::descriptor::{Descriptor, DescriptorPool, FieldDescriptor};
use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::prelude::*;
use protomirror::reflect::ExtensionRegistry;
use protomirror::stock::StockBuilder;
use protomirror::text::{self, TypeRegistry};
use protomirror::util::FieldPath;
use protomirror_protos::{s3, shapes2, shapes3};

/// Runs `test` on an empty generated, dynamic and stock builder of a type in `protos/`.
pub fn on_every_storage(type_name: &str, mut test: impl FnMut(&mut dyn Builder)) {
    let generated: [Box<dyn Builder>; 9] = [
        Box::new(s3::N::new_builder()),
        Box::new(shapes2::Singular::new_builder()),
        Box::new(shapes2::Defaults::new_builder()),
        Box::new(shapes2::Oneofs::new_builder()),
        Box::new(shapes3::Implicit::new_builder()),
        Box::new(shapes3::Explicit::new_builder()),
        Box::new(shapes3::Repeated::new_builder()),
        Box::new(shapes3::Maps::new_builder()),
        Box::new(shapes3::Oneofs::new_builder()),
    ];
    let is_wanted = |it: &dyn Builder| it.get_descriptor_for_type().get_full_name() == type_name;
    let mut generated = generated.into_iter().find(|it| is_wanted(&**it)).unwrap();
    test(&mut DynamicBuilder::new(generated.get_descriptor_for_type()));
    test(&mut *generated);
    // Stock reflection cannot hold the groups of shapes2.
    if !type_name.starts_with("shapes2.") {
        let (files, name) = (stock_protos::files(), format!(".{type_name}"));
        let stock_type = files.iter().find_map(|file| file.message_by_full_name(&name)).unwrap();
        test(&mut StockBuilder::new(&mut *stock_type.new_instance()).unwrap());
    }
}

/// Runs `test` on an `s3.N` of every storage that starts as `contents`.
pub fn on_every_n(contents: &str, mut test: impl FnMut(&mut dyn Builder)) {
    on_every_storage("s3.N", |builder| {
        let types = types_of(builder);
        text::parser().using_type_registry(&types).merge(contents, builder).unwrap();
        test(builder);
    });
}

pub fn types_of(builder: &dyn Builder) -> TypeRegistry {
    TypeRegistry::from_iter([builder.get_descriptor_for_type()])
}

/// One line of text, with `Any` expanded.
pub fn shown(builder: &dyn Builder) -> String {
    text::printer().using_type_registry(&types_of(builder)).short_debug_string(builder)
}

pub fn path_in(builder: &dyn Builder, path: &str) -> FieldPath {
    FieldPath::parse(builder.get_descriptor_for_type(), path).unwrap()
}

pub fn unhex(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

pub struct Shop {
    pub pool: DescriptorPool,
    pub types: TypeRegistry,
    pub extensions: ExtensionRegistry,
}

/// A proto2 schema with extensions, groups and options.
pub static SHOP: LazyLock<Shop> = LazyLock::new(|| {
    let source = include_str!("../data/util/shop.proto");
    let compiled = Compiler::new().source("shop.proto", source).compile(["shop.proto"]);
    let pool = compiled.unwrap().to_pool().unwrap();
    Shop { types: (&pool).into(), extensions: (&pool).into(), pool }
});

pub fn order_type() -> &'static Descriptor {
    SHOP.pool.find_message_type_by_name("shop.Order").unwrap()
}

pub fn shop_field(name: &str) -> &'static FieldDescriptor {
    let name = format!("shop.{name}");
    SHOP.pool.find_field_by_name(&name).or(SHOP.pool.find_extension_by_name(&name)).unwrap()
}

pub fn order_path(path: &str) -> FieldPath {
    FieldPath::parse(order_type(), path).unwrap()
}

pub fn order(contents: &str) -> DynamicMessage {
    let parser = text::parser().allow_field_numbers(true).using_type_registry(&SHOP.types);
    parser.using_extension_registry(&SHOP.extensions).parse_dynamic(order_type(), contents).unwrap()
}

/// An order that is `levels` deep in `parent`, with `id` at the bottom.
pub fn deep_order(levels: usize, id: i64) -> DynamicBuilder {
    let mut root = DynamicBuilder::new(order_type());
    order_path(&format!("{}id", "parent.".repeat(levels))).set(&mut root, id).unwrap();
    root
}
