//! A tour of the builder contract on five TensorFlow messages: `cargo run --example tour`.

use protomirror::Result;
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;
use protomirror_protos::org::platanios::tensorflow::proto::operation::Input;
use protomirror_protos::org::platanios::tensorflow::proto::*;
use protomirror_protos::tensorflow::*;

/// A `JobDef` from protobuf-java, whose schema also had `int32 priority = 3` and `string zone = 4`.
const FROM_A_NEWER_SCHEMA: &[u8] = b"\n\x06worker\x12\n\x08\0\x12\x06a:2222\x18\x07\"\x05north";

fn main() -> Result<()> {
    let messages = build_with_typed_setters()?;
    edit_by_descriptor(&messages)?;
    make_a_mistake()?;
    keep_unknown_fields()
}

fn build_with_typed_setters() -> Result<Vec<Box<dyn Message>>> {
    println!("== Typed builders\n");
    let job = JobDef::new_builder().set_name("worker").put_tasks(0, "a:2222").build()?;
    let reader =
        ReaderBaseState::new_builder().set_work_started(3).set_current_work(b"shard-3").build()?;
    let logging =
        LoggingRequest::new_builder().set_clear(true).add_all_fetch_step_id([7, 8]).build()?;

    // A child builder is a borrow, edited in place.
    let mut heartbeat = WorkerHeartbeatRequest::new_builder();
    heartbeat.set_shutdown_mode(WorkerShutdownMode::WAIT_FOR_COORDINATOR);
    heartbeat.get_watchdog_config_builder().set_timeout_ms(500);

    // One member of a oneof replaces another.
    let mut input = Input::new_builder();
    input.get_tensor_builder().add_float_val(1.5);
    input.get_remote_handle_builder().set_op_id(9);
    println!("The input's item is now {:?}.\n", input.get_item_case());

    let (heartbeat, input) = (heartbeat.build()?, input.build()?);
    let messages: Vec<Box<dyn Message>> = vec![
        Box::new(job),
        Box::new(reader),
        Box::new(logging),
        Box::new(heartbeat),
        Box::new(input),
    ];
    messages.iter().for_each(show);
    Ok(messages)
}

fn edit_by_descriptor(messages: &[Box<dyn Message>]) -> Result<()> {
    println!("== One function edits all five by descriptor: numbers double, and strings shout\n");
    for message in messages {
        let mut builder = message.to_builder();
        amplify(&mut *builder)?;
        show(builder.build()?);
    }
    Ok(())
}

fn amplify(builder: &mut dyn Builder) -> Result<()> {
    for (field, value) in builder.build_partial().get_all_fields() {
        match value {
            ValueRef::I64(number) => _ = builder.set_field(field, number * 2)?,
            ValueRef::String(text) => _ = builder.set_field(field, text.to_uppercase())?,
            ValueRef::Message(_) => amplify(builder.get_field_builder(field)?)?,
            ValueRef::List(list) => {
                for (index, number) in list.iter().filter_map(ValueRef::as_i64).enumerate() {
                    builder.set_repeated_field(field, index, number * 2)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn make_a_mistake() -> Result<()> {
    println!("== A bad call is an error, and changes nothing\n");
    let mut builder = JobDef::new_builder();
    let name = &JobDef::get_descriptor().get_fields()[0];
    if let Err(error) = builder.set_field(name, "ps")?.set_field(name, 42) {
        println!("{error:?}\n");
    }
    show(builder);
    Ok(())
}

fn keep_unknown_fields() -> Result<()> {
    println!("== Java wrote this under a newer schema; fields 3 and 4 survive an edit\n");
    let job = JobDef::parse_from(FROM_A_NEWER_SCHEMA)?;
    assert_eq!(job.to_byte_array(), FROM_A_NEWER_SCHEMA);

    let edited = job.to_builder().put_tasks(1, "b:2222").build()?;
    let reread = JobDef::parse_from(edited.to_byte_array())?;
    assert_eq!(reread.get_unknown_fields(), job.get_unknown_fields());
    show(reread);
    Ok(())
}

fn show(message: impl MessageOrBuilder) {
    let message = message.as_message_ref();
    let (name, size) =
        (message.get_descriptor_for_type().get_name(), message.get_serialized_size());
    println!("# {name}, {size} bytes\n{message}");
}
