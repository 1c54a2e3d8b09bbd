use protomirror_protos::tensorflow::*;

inherited_methods!(
    ReaderBaseState,
    ReaderBaseStateBuilder,
    "tensorflow.ReaderBaseState",
    "0803100218ac022201ff"
);

fn sample() -> ReaderBaseStateBuilder {
    let mut builder = ReaderBaseState::new_builder();
    builder.set_work_started(3).set_work_finished(2).set_num_records_produced(300);
    builder.set_current_work(b"\xff");
    builder
}

fn counts(state: &impl ReaderBaseStateOrBuilder) -> [i64; 3] {
    [state.get_work_started(), state.get_work_finished(), state.get_num_records_produced()]
}

#[test]
fn get_set_and_clear_work_started() {
    assert_eq!(counts(sample().set_work_started(i64::MIN)), [i64::MIN, 2, 300]);
    assert_eq!(counts(sample().clear_work_started()), [0, 2, 300]);
}

#[test]
fn get_set_and_clear_work_finished() {
    assert_eq!(counts(sample().set_work_finished(-1)), [3, -1, 300]);
    assert_eq!(counts(sample().clear_work_finished()), [3, 0, 300]);
}

#[test]
fn get_set_and_clear_num_records_produced() {
    assert_eq!(counts(sample().set_num_records_produced(i64::MAX)), [3, 2, i64::MAX]);
    assert_eq!(counts(sample().clear_num_records_produced()), [3, 2, 0]);
}

#[test]
fn get_set_and_clear_current_work() {
    let shared = protomirror::ByteString::from_static(b"shard");
    assert_eq!(sample().set_current_work(shared).get_current_work(), b"shard");
    assert_eq!(sample().clear_current_work().get_current_work(), b"");
}
