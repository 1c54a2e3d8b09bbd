use protomirror::prelude::*;
use protomirror::reflect::ValueRef;
use protomirror_protos::org::platanios::tensorflow::proto::*;

use crate::by_name::*;

inherited_methods!(
    LoggingRequest,
    LoggingRequestBuilder,
    "org.platanios.tensorflow.proto.LoggingRequest",
    "080110011a0207082001"
);

fn sample() -> LoggingRequestBuilder {
    let mut builder = LoggingRequest::new_builder();
    builder.set_enable_rpc_logging(true).set_disable_rpc_logging(true).set_clear(true);
    builder.add_fetch_step_id(7).add_fetch_step_id(8);
    builder
}

fn flags(request: &impl LoggingRequestOrBuilder) -> [bool; 3] {
    [request.get_enable_rpc_logging(), request.get_disable_rpc_logging(), request.get_clear()]
}

#[test]
fn get_set_and_clear_enable_rpc_logging() {
    assert_eq!(flags(sample().clear().set_enable_rpc_logging(true)), [true, false, false]);
    assert_eq!(flags(sample().clear_enable_rpc_logging()), [false, true, true]);
}

#[test]
fn get_set_and_clear_disable_rpc_logging() {
    assert_eq!(flags(sample().clear().set_disable_rpc_logging(true)), [false, true, false]);
    assert_eq!(flags(sample().clear_disable_rpc_logging()), [true, false, true]);
}

#[test]
fn get_set_and_clear_the_field_named_clear() {
    assert_eq!(flags(sample().clear().set_clear(true)), [false, false, true]);
    assert_eq!(flags(sample().clear_clear()), [true, true, false]);
}

#[test]
fn get_fetch_step_id_with_its_list_and_count() {
    let builder = sample();
    assert_eq!(builder.get_fetch_step_id_list(), [7, 8]);
    assert_eq!((builder.get_fetch_step_id_count(), builder.get_fetch_step_id(1)), (2, 8));
}

#[test]
fn set_add_all_and_clear_fetch_step_id() {
    let mut builder = sample();
    builder.set_fetch_step_id(0, 6).add_all_fetch_step_id(9..11);
    assert_eq!(builder.get_fetch_step_id_list(), [6, 8, 9, 10]);
    assert_eq!(builder.clear_fetch_step_id().get_fetch_step_id_count(), 0);
}

#[test]
#[should_panic(expected = "out of bounds")]
fn get_fetch_step_id_panics_past_the_end() {
    sample().get_fetch_step_id(2);
}

#[test]
#[should_panic(expected = "out of bounds")]
fn set_fetch_step_id_panics_past_the_end() {
    sample().set_fetch_step_id(2, 0);
}

#[test]
fn the_repeated_field_methods_reach_the_same_list() {
    let mut builder = sample();
    let field = builder.field("fetch_step_id");
    builder
        .add_repeated_field(&field, 9_i64)
        .unwrap()
        .set_repeated_field(&field, 0, 6_i64)
        .unwrap();
    assert_eq!(builder.get_fetch_step_id_list(), [6, 8, 9]);
    assert_eq!(builder.get_repeated_field(&field, 1).unwrap(), ValueRef::I64(8));
    assert_eq!(builder.get_repeated_field_count(&field).unwrap(), 3);
}
