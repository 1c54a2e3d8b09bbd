use protomirror::prelude::*;
use protomirror::reflect::Unrecognized;
use protomirror_protos::org::platanios::tensorflow::proto::*;

use crate::by_name::*;

inherited_methods!(
    WorkerHeartbeatRequest,
    WorkerHeartbeatRequestBuilder,
    "org.platanios.tensorflow.proto.WorkerHeartbeatRequest",
    "0802120308f4031a020803"
);

fn sample() -> WorkerHeartbeatRequestBuilder {
    let mut builder = WorkerHeartbeatRequest::new_builder();
    builder
        .set_shutdown_mode(WorkerShutdownMode::WAIT_FOR_COORDINATOR)
        .set_watchdog_config(WatchdogConfig::new_builder().set_timeout_ms(500).build().unwrap())
        .set_exit_code(RequestedExitCode::new_builder().set_exit_code(3).build().unwrap());
    builder
}

#[test]
fn get_and_clear_shutdown_mode() {
    let mut builder = sample();
    assert_eq!(builder.get_shutdown_mode(), Ok(WorkerShutdownMode::WAIT_FOR_COORDINATOR));
    assert_eq!(builder.clear_shutdown_mode().get_shutdown_mode(), Ok(WorkerShutdownMode::DEFAULT));
}

#[test]
fn get_and_set_shutdown_mode_value() {
    let mut builder = sample();
    assert_eq!(builder.get_shutdown_mode_value(), 2);
    assert_eq!(builder.set_shutdown_mode_value(99).get_shutdown_mode(), Err(Unrecognized(99)));
    assert_eq!(builder.get_shutdown_mode_value(), 99);
}

#[test]
fn has_get_and_clear_watchdog_config() {
    let mut builder = sample();
    assert!(builder.has_watchdog_config());
    assert_eq!(builder.get_watchdog_config_or_builder().get_timeout_ms(), 500);
    assert_eq!(builder.clear_watchdog_config().get_watchdog_config().get_timeout_ms(), 0);
    assert!(!builder.has_watchdog_config());
}

#[test]
fn has_get_and_clear_exit_code() {
    let mut builder = sample();
    assert!(builder.has_exit_code());
    assert_eq!(builder.get_exit_code().get_exit_code(), 3);
    assert_eq!(builder.clear_exit_code().get_exit_code_or_builder().get_exit_code(), 0);
    assert!(!builder.has_exit_code());
}

#[test]
fn get_watchdog_config_builder_and_get_exit_code_builder() {
    let mut builder = WorkerHeartbeatRequest::new_builder();
    builder.get_watchdog_config_builder();
    builder.get_exit_code_builder().set_exit_code(4);
    assert_eq!(builder.hex(), "12001a020804");
}

#[test]
fn merge_watchdog_config_and_merge_exit_code() {
    let (full, mut builder) = (sample(), WorkerHeartbeatRequest::new_builder());
    builder.merge_watchdog_config(full.get_watchdog_config());
    builder.merge_watchdog_config(WatchdogConfig::get_default_instance());
    builder.merge_exit_code(RequestedExitCode::get_default_instance());
    assert_eq!(builder.hex(), "120308f4031a00");
}

#[test]
fn get_field_builder_and_new_builder_for_field() {
    let mut builder = sample();
    let field = builder.field("exit_code");
    builder.get_field_builder(&field).unwrap().set("exit_code", 4);
    assert_eq!(builder.get_exit_code().get_exit_code(), 4);
    let fresh = builder.new_builder_for_field(&field).unwrap().build().unwrap();
    assert_eq!(fresh.downcast_ref(), Some(RequestedExitCode::get_default_instance()));
}
