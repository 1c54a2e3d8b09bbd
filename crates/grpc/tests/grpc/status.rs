//! Details, and what a status shows.

use protomirror::prelude::*;
use protomirror::well_known::{Duration, durations};
use protomirror_grpc::rpc::{self, ErrorInfo, Help};
use protomirror_grpc::{Code, Status};

#[test]
fn details_are_a_google_rpc_status() {
    let info = ErrorInfo::new_builder().set_reason("R").finish();
    let mut status = Status::not_found("no");
    status.metadata_mut().insert("x-token", "hunter2".parse().unwrap());
    let status = status.with_detail(&info).with_detail(durations::from_seconds(1).unwrap());
    // From `protoc --encode google.rpc.Status`.
    let expected = b"\x08\x05\x12\x02no\
        \x1a\x2f\x0a\x28type.googleapis.com/google.rpc.ErrorInfo\x12\x03\x0a\x01R\
        \x1a\x32\x0a\x2ctype.googleapis.com/google.protobuf.Duration\x12\x02\x08\x01";
    assert_eq!(status.details(), expected);
    assert_eq!(status.find_detail().unwrap(), Some(info));
    assert_eq!(status.find_detail::<Duration>().unwrap().unwrap().seconds, 1);
    assert_eq!(status.find_detail::<Help>().unwrap(), None);
    assert_eq!(status.metadata().get("x-token").unwrap(), "hunter2");
    assert_eq!(format!("{status} {status:?}"), "NOT_FOUND: no NOT_FOUND: \"no\"");
    assert_eq!(Status::from_proto(status.to_proto().unwrap()).unwrap().details(), expected);
}

#[test]
fn malformed_details_are_an_error() {
    let status = Status::from(tonic::Status::with_details(Code::Aborted, "", b"\xff"[..].into()));
    assert!(status.find_detail::<Help>().is_err());
    assert!(Status::from_proto(Help::default()).is_err());
}

#[test]
fn a_cause_stays_through_added_details() {
    let error = ErrorInfo::parse_from(b"\x0a\x05cut").unwrap_err();
    let status = Status::bad_request(error).with_detail(Help::default());
    assert!(status.to_string().starts_with("INVALID_ARGUMENT: "), "{status}");
    assert!(status.message().contains("in reason"), "{status}");
    assert!(std::error::Error::source(&status).unwrap().is::<protomirror::Error>());
}

#[test]
fn a_services_google_rpc_status_is_this_crates() {
    let proto = Status::not_found("no").to_proto().unwrap();
    let outcome = grpc_protos::hotel::Outcome::new_builder().set_error(proto).finish();
    let error: &grpc_protos::google::rpc::Status = outcome.get_error();
    assert_eq!(error.get_code(), rpc::Code::NOT_FOUND.get_number());
    assert_eq!(Code::from(rpc::Code::UNAUTHENTICATED), Code::Unauthenticated);
    assert_eq!(rpc::Code::from(Code::DataLoss), rpc::Code::DATA_LOSS);
}
