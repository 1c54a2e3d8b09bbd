//! What descriptors say about a schema.

use protomirror::descriptor::proto::Edition;
use protomirror::descriptor::{
    Descriptor, DescriptorPool, FieldDescriptor, FieldType, FileDescriptor, JavaType, Syntax,
};

use crate::{pool_of, proto_of};

const SHOP: &str = r#"syntax = "proto2";
package shop;

// Detached.

// An order.
message Order { // Trailing.
  required uint64 order_id = 9;
  repeated sint32 counts = 2 [packed = true];
  optional group Note = 3 { optional string text = 1; }
  map<string, Line> lines = 500000;
  oneof payment { string card = 5 [json_name = "CARD"]; State state = 6; }
  message Line { extend Order { optional Line best = 100; } }
  enum State { option allow_alias = true; NEW = 1; FRESH = 1; LOST = -7; reserved 3 to 4; reserved "OLD"; }
  extensions 100 to 199;
  reserved 20 to 29;
  reserved "gone";
}
service Orders { rpc Watch(Order.Line) returns (stream Order); }
"#;

fn order() -> Descriptor {
    pool_of(SHOP).find_message_type_by_name("shop.Order").unwrap().clone()
}

/// The names of the fields of `M` for which `holds` is true.
fn fields_where(pool: &DescriptorPool, holds: fn(&FieldDescriptor) -> bool) -> String {
    let fields = pool.find_message_type_by_name("M").unwrap().get_fields().iter();
    fields.filter(|it| holds(it)).map(FieldDescriptor::get_name).collect::<Vec<_>>().join(" ")
}

#[test]
fn fields_are_found_by_name_number_and_json_name() {
    let order = order();
    for (index, field) in order.get_fields().iter().enumerate() {
        assert_eq!(field.get_index(), index);
        assert_eq!(field.get_containing_type(), &order);
        assert_eq!(order.find_field_by_name(field.get_name()), Some(field));
        assert_eq!(order.find_field_by_number(field.get_number()), Some(field));
        assert_eq!(order.find_field_by_json_name(field.get_json_name()), Some(field));
        assert_eq!(field.to_proto().name(), field.get_name());
    }
    let json_names: Vec<_> = order.get_fields().iter().map(|it| it.get_json_name()).collect();
    assert_eq!(json_names, ["orderId", "counts", "note", "lines", "CARD", "state"]);
    for number in [0, 1, 100, 499_999, u32::MAX] {
        assert_eq!(order.find_field_by_number(number), None);
    }
    assert!(order.get_fields()[1] < order.get_fields()[0]);
}

#[test]
fn fields_have_their_shapes() {
    let order = order();
    let [id, counts, note, lines, card, state] = order.get_fields() else { panic!() };
    assert!(id.is_required() && !id.is_optional() && id.get_java_type() == JavaType::Long);
    assert!(counts.is_packed() && !counts.has_presence());
    assert_eq!(note.get_type(), FieldType::Group);
    assert_eq!(note.get_message_type(), order.find_nested_type_by_name("Note"));
    assert!(lines.is_map_field() && lines.get_message_type().unwrap().is_map_entry());
    assert!(note.has_optional_keyword() && !card.has_optional_keyword());
    assert_eq!(state.get_enum_type(), order.find_enum_type_by_name("State"));
    let payment = order.find_oneof_by_name("payment").unwrap();
    assert_eq!(payment.get_fields(), [card.clone(), state.clone()]);
    assert_eq!(card.get_real_containing_oneof(), Some(payment));
    assert_eq!(id.to_string(), "shop.Order.order_id");
}

#[test]
fn ranges_and_extensions() {
    let order = order();
    assert_eq!(
        [99, 100, 199, 200].map(|it| order.is_extension_number(it)),
        [false, true, true, false]
    );
    assert_eq!([19, 20, 29, 30].map(|it| order.is_reserved_number(it)), [false, true, true, false]);
    assert!(order.is_reserved_name("gone") && !order.is_reserved_name("card"));
    let line = order.find_nested_type_by_name("Line").unwrap();
    let best = line.find_extension_by_name("best").unwrap();
    assert_eq!(best.get_full_name(), "shop.Order.Line.best");
    assert_eq!((best.get_containing_type(), best.get_extension_scope()), (&order, Some(line)));
    assert_eq!(order.get_file().find_message_type_by_name("Order.Line"), None);
}

#[test]
fn enums_have_aliases_and_stand_ins() {
    let order = order();
    let state = &order.get_enum_types()[0];
    assert_eq!(state.find_value_by_number(1).unwrap().get_full_name(), "shop.Order.State.NEW");
    assert_eq!(state.find_value_by_name("FRESH").unwrap().get_index(), Some(1));
    assert_eq!(state.find_value_by_number_creating_if_unknown(-7), state.get_values()[2]);
    assert!(state.is_closed() && state.is_reserved_number(4) && state.is_reserved_name("OLD"));
    let unknown = state.find_value_by_number_creating_if_unknown(99);
    assert_eq!((unknown.get_name(), unknown.get_index()), ("UNKNOWN_ENUM_VALUE_State_99", None));
    assert_eq!((unknown.get_number(), unknown.get_type()), (99, state));
    assert_eq!(unknown, state.find_value_by_number_creating_if_unknown(99));
}

#[test]
fn services_have_methods() {
    let order = order();
    let service = order.get_file().find_service_by_name("Orders").unwrap();
    let watch = service.find_method_by_name("Watch").unwrap();
    assert_eq!((watch.get_input_type().get_name(), watch.get_output_type()), ("Line", &order));
    assert_eq!((watch.is_client_streaming(), watch.is_server_streaming()), (false, true));
    assert_eq!((watch.get_full_name(), watch.get_service()), ("shop.Orders.Watch", service));
}

#[test]
fn elements_have_comments_and_spans() {
    let order = order();
    let location = order.get_source_location().unwrap();
    assert_eq!(location.leading_detached_comments(), [" Detached.\n"]);
    assert_eq!(location.leading_comments(), Some(" An order.\n"));
    assert_eq!(location.trailing_comments(), Some(" Trailing.\n"));
    assert_eq!((location.start(), location.end()), ((7, 1), (18, 2)));
    let field = order.get_fields()[0].get_source_location().unwrap();
    assert_eq!((field.start(), field.end()), ((8, 3), (8, 32)));
    let best = &order.find_nested_type_by_name("Line").unwrap().get_extensions()[0];
    assert_eq!(best.get_source_location().unwrap().start(), (13, 33));
    assert!(
        FileDescriptor::build_from(proto_of(SHOP), &[]).unwrap().get_source_location().is_none()
    );
}

#[test]
fn proto3_features() {
    let pool = pool_of(
        "syntax = 'proto3'; enum E { A = 0; }
         message M { string s = 1; optional E e = 2; M m = 3; oneof o { int32 n = 4; }
                     repeated E packed = 5; repeated E loose = 6 [packed = false]; }",
    );
    assert_eq!(fields_where(&pool, FieldDescriptor::has_presence), "e m n");
    assert_eq!(fields_where(&pool, FieldDescriptor::is_packed), "packed");
    assert_eq!(fields_where(&pool, FieldDescriptor::needs_utf8_check), "s");
    assert_eq!(fields_where(&pool, FieldDescriptor::legacy_enum_field_treated_as_closed), "");
    let message = pool.find_message_type_by_name("M").unwrap();
    assert_eq!((message.get_oneofs().len(), message.get_real_oneofs().len()), (2, 1));
    let optional = &message.get_fields()[1];
    assert!(optional.get_containing_oneof().unwrap().is_synthetic());
    assert_eq!(optional.get_real_containing_oneof(), None);
}

#[test]
fn proto2_follows_javas_rules_for_strings_and_open_enums() {
    let body = "import 'open_options.proto';
        message M { optional string s = 1; optional p.Mode mode = 2; map<string, bool> m = 3; }";
    let pool = pool_of(body);
    assert_eq!(fields_where(&pool, FieldDescriptor::needs_utf8_check), "");
    assert!(pool.find_field_by_name("M.MEntry.key").unwrap().needs_utf8_check());
    assert_eq!(fields_where(&pool, FieldDescriptor::legacy_enum_field_treated_as_closed), "mode");
    let checked = pool_of(&format!("option java_string_check_utf8 = true; {body}"));
    assert_eq!(fields_where(&checked, FieldDescriptor::needs_utf8_check), "s");
}

#[test]
fn edition_features_are_inherited_and_overridden() {
    let pool = pool_of(
        "edition = '2023'; import 'google/protobuf/java_features.proto';
         option features = { field_presence: IMPLICIT message_encoding: DELIMITED utf8_validation: NONE };
         enum E { A = 0; }
         message M {
           string plain = 1;
           string java = 2 [features.(pb.java).utf8_validation = VERIFY];
           int32 needed = 3 [features.field_presence = LEGACY_REQUIRED];
           M group = 4;
           M prefixed = 5 [features.message_encoding = LENGTH_PREFIXED];
           map<int32, M> map = 6;
           repeated E open = 7;
           repeated E closed = 8 [features.(pb.java).legacy_closed_enum = true,
                                  features.repeated_field_encoding = EXPANDED];
         }",
    );
    let file = pool.find_file_by_name("test.proto").unwrap();
    assert_eq!((file.get_syntax(), file.get_edition()), (Syntax::Editions, Edition::EDITION_2023));
    assert_eq!(fields_where(&pool, FieldDescriptor::has_presence), "needed group prefixed");
    assert_eq!(fields_where(&pool, FieldDescriptor::is_required), "needed");
    assert_eq!(fields_where(&pool, FieldDescriptor::is_packed), "open");
    assert_eq!(fields_where(&pool, FieldDescriptor::needs_utf8_check), "java");
    assert_eq!(fields_where(&pool, FieldDescriptor::legacy_enum_field_treated_as_closed), "closed");
    assert_eq!(fields_where(&pool, |field| field.get_type() == FieldType::Group), "group");
    assert_eq!(pool.find_field_by_name("M.MapEntry.value").unwrap().get_type(), FieldType::Message);
}

#[test]
fn handles_are_one_pointer_and_compare_by_identity() {
    assert_eq!(size_of::<Option<FieldDescriptor>>(), size_of::<usize>());
    assert_ne!(order(), order());
}

#[test]
fn one_handle_keeps_its_imports_alive_across_threads() {
    let pool = pool_of("import 'forward.proto'; message M { optional a.b.Base base = 1; }");
    let field = pool.find_field_by_name("M.base").unwrap().clone();
    drop(pool);
    let threads = [field.clone(), field].map(|field| {
        std::thread::spawn(move || field.get_message_type().unwrap().get_nested_types()[0].clone())
    });
    let [first, second] = threads.map(|thread| thread.join().unwrap());
    assert_eq!(first, second);
    assert_eq!(first.get_file().get_name(), "base.proto");
}
