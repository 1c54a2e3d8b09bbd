//! What Java shares costs nothing to keep here either.

use protomirror::compile::Compiler;
use protomirror::descriptor::DescriptorPool;
use protomirror::prelude::*;
use shared_protos::sample::{Order, Part};

use crate::memory::{allocated_by, kept_by};

#[test]
fn the_builder_cycle_allocates_only_for_the_edited_path() {
    let spares =
        (0..10_000).map(|id| Part::new_builder().set_id(id).set_label("spare").build_partial());
    let mut order = Order::new_builder();
    order.get_parent_builder().add_all_spares(spares);
    let order = order.build().unwrap();
    assert_eq!(allocated_by(|| order.to_builder().set_total(1).build().unwrap()), 0);
    let deeper =
        || order.to_builder().set_parent(order.get_parent().to_builder().set_total(1)).build();
    assert!(allocated_by(deeper) <= size_of::<Order>() + 128);
}

#[test]
fn an_absent_or_empty_shared_field_allocates_nothing() {
    let cleared = || Order::new_builder().clear_main().clear_codes().clear_stock().build_partial();
    assert_eq!(allocated_by(cleared), 0);
}

const OPTIONS: &str = "
    import 'google/protobuf/descriptor.proto';
    message Rule {
      optional string text = 1; optional Rule inner = 2; optional Level level = 3;
      map<string, Rule> named = 4; optional group Part = 5 {} extensions 9;
    }
    extend Rule { optional Rule extra = 9; }
    enum Level { LOW = 1; }
    extend google.protobuf.FieldOptions {
      optional Rule rule = 5000; repeated Rule rules = 5001; optional Level level = 5002;
    }
    message M {
      optional int32 a = 1 [(rule).inner.text = 'x', (rule).inner.level = LOW, (rules) = { named { key: 'k' value { Part {} [extra] { text: 'y' } } } }, (level) = LOW];
    }";

fn pool() -> DescriptorPool {
    Compiler::new().source("a.proto", OPTIONS).compile(["a.proto"]).unwrap().to_pool().unwrap()
}

#[test]
fn options_are_read_again_for_nothing() {
    let pool = pool();
    let (field, rule) =
        (pool.find_field_by_name("M.a").unwrap(), pool.find_extension_by_name("rule").unwrap());
    let read = || field.get_options().get_field(rule).unwrap();
    assert_eq!(read().to_string(), "inner {\n  text: \"x\"\n  level: LOW\n}\n");
    assert_eq!(allocated_by(read), 0);
}

#[test]
fn options_that_were_read_keep_no_file_alive() {
    let copies = || {
        let pool = pool();
        let options = pool.find_field_by_name("M.a").unwrap().get_options();
        let rules = options.get_field(pool.find_extension_by_name("rules").unwrap()).unwrap();
        (options.clone(), rules.to_value())
    };
    // Each copy outlives the pool. This first round also fills the caches of the built-in types.
    let rule = r#"{ named { key: "k" value { Part { } [extra] { text: "y" } } } }"#;
    let (options, rules) = (copies().0, copies().1);
    assert!(protomirror::text::short_debug_string(options).contains(rule));
    assert_eq!(rules.to_string(), format!("[{rule}]"));
    assert_eq!(kept_by(|| drop(copies())), 0);
}

#[test]
fn reading_options_with_another_pools_extension_keeps_neither_alive() {
    let read = |options: &DescriptorPool, extension: &DescriptorPool| {
        let options = options.find_field_by_name("M.a").unwrap().get_options();
        options.get_field(extension.find_extension_by_name("rule").unwrap()).unwrap().to_value()
    };
    let both_ways = || {
        let (one, other) = (pool(), pool());
        [read(&one, &other), read(&other, &one), read(&one, &pool()), read(&one, &pool())]
    };
    for value in both_ways() {
        assert_eq!(value.to_string(), "inner {\n  text: \"x\"\n  level: LOW\n}\n");
    }
    assert_eq!(kept_by(|| drop(both_ways())), 0);
}

#[test]
fn an_option_that_holds_an_extension_keeps_no_file_alive() {
    let read = || {
        let pool = pool();
        let extension = |name| pool.find_extension_by_name(name).unwrap();
        let options = pool.find_field_by_name("M.a").unwrap().get_options();
        assert!(
            options.get_all_fields().map(|it| it.0).eq(["rule", "rules", "level"].map(extension))
        );
        let rule = options.get_repeated_field(extension("rules"), 0).unwrap().as_message().unwrap();
        let named = rule.get_map(pool.find_field_by_name("Rule.named").unwrap()).unwrap();
        let inner = named.get("k").unwrap().unwrap().as_message().unwrap();
        let extra = inner.get_field(extension("extra")).unwrap().as_message().unwrap();
        assert_eq!(Some(extra.get_descriptor_for_type()), pool.find_message_type_by_name("Rule"));
        assert_eq!(extra.to_string(), "text: \"y\"\n");
    };
    read();
    assert_eq!(kept_by(read), 0);
}
