//! Reading options, custom ones included.

use protomirror::descriptor::DescriptorPool;
use protomirror::reflect::{MessageOrBuilderExt, ValueRef};

use crate::{pool_of, proto_of, set_of};

#[test]
fn custom_options_are_extensions_of_the_options() {
    let pool = pool_of(
        "import 'options.proto';
         message M {
           optional int32 a = 1 [deprecated = true, (o.tags) = 'x', (o.tags) = 'y',
                                 (o.on_field) = { n: 7 [o.extra]: 8 }];
           optional int32 b = 2;
         }",
    );
    let extension = |name| pool.find_extension_by_name(name).unwrap();
    let options = pool.find_field_by_name("M.a").unwrap().get_options();
    assert!(options.deprecated());
    let tags: Vec<_> = options.get_list(extension("o.tags")).unwrap().iter().collect();
    assert_eq!(tags, [ValueRef::String("x"), ValueRef::String("y")]);
    let rule = options.get_field(extension("o.on_field")).unwrap().as_message().unwrap();
    let n = pool.find_field_by_name("o.Rule.n").unwrap();
    assert_eq!(rule.get_field(n).unwrap(), ValueRef::I32(7));
    assert_eq!(rule.get_field(extension("o.extra")).unwrap(), ValueRef::I32(8));

    let unset = pool.find_field_by_name("M.b").unwrap().get_options();
    assert!(!unset.has_field(extension("o.on_field")).unwrap());
}

#[test]
fn options_resolve_from_the_same_file_and_from_option_imports() {
    let pool = pool_of(
        "edition = '2024'; import 'google/protobuf/descriptor.proto'; import option 'options.proto';
         extend google.protobuf.FileOptions { int32 own = 5000; }
         option (own) = 1; option (o.i32) = 2;",
    );
    let options = pool.find_file_by_name("test.proto").unwrap().get_options();
    let read = |name| options.get_field(pool.find_extension_by_name(name).unwrap()).unwrap();
    assert_eq!([read("own"), read("o.i32")], [ValueRef::I32(1), ValueRef::I32(2)]);
}

#[test]
fn a_pool_supplies_the_well_known_imports_that_a_set_lacks() {
    let source =
        "import 'google/protobuf/api.proto'; message M { optional google.protobuf.Api a = 1; }";
    let set = set_of(vec![proto_of(source)]);
    let load = || DescriptorPool::from_file_descriptor_set(set.clone()).unwrap();
    let api = |pool: DescriptorPool| pool.find_message_type_by_name("google.protobuf.Api").cloned();
    assert_eq!(load().to_file_descriptor_set(), set);
    assert_eq!(api(load()).unwrap(), api(pool_of(source)).unwrap());
}

#[test]
fn a_supplied_file_links_to_the_sets_own_copy_of_its_import() {
    let mut any =
        proto_of("syntax = 'proto3'; package google.protobuf; message Any { bool own = 1; }");
    any.set_name("google/protobuf/any.proto".into());
    let set = set_of(vec![proto_of("import 'google/protobuf/type.proto';"), any]);
    let pool = DescriptorPool::from_file_descriptor_set(set).unwrap();
    let value = pool.find_field_by_name("google.protobuf.Option.value").unwrap();
    assert!(value.get_message_type().unwrap().find_field_by_name("own").is_some());
}
