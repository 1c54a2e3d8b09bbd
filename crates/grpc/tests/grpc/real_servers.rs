//! The reflection client against the ways of real servers. `scripts/checks/grpc` runs Node's own.

use std::time::Duration;

use protomirror::descriptor::proto::FileDescriptorSet;
use protomirror::descriptor::{DescriptorPool, MethodDescriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::{json, text};
use protomirror_grpc::reflection::{self, ReflectionClient};
use protomirror_grpc::tokio_stream::StreamExt;
use protomirror_grpc::{
    Code, Context, DynamicServer, Request, Response, Status, Streaming, in_process,
};
use tonic::service::Routes;

use crate::connect;

const SERVICE: &str = "service { name: 'Bell' method { name: 'Ring' input_type: '.door.Tone' output_type: '.door.Tone' } }";
const PITCH: &str = "field { name: 'pitch' number: 1 label: LABEL_OPTIONAL type: TYPE_INT32 }";

/// A set with `door.proto`, which has `heading` and a message `Tone`, and then `others`.
fn door(heading: &str, tone: &str, others: &str) -> FileDescriptorSet {
    let door = format!(
        "name: 'door.proto' package: 'door' {heading} message_type {{ name: 'Tone' {tone} }} {SERVICE}"
    );
    text::parse(format!("file {{ {door} }} {others}")).unwrap()
}

fn field(name: &str, number: u32, type_name: &str) -> String {
    format!(
        "field {{ name: '{name}' number: {number} label: LABEL_OPTIONAL type: TYPE_MESSAGE type_name: '{type_name}' }}"
    )
}

/// Checks that a `Tone` of the pool takes this JSON, and prints it again.
#[track_caller]
fn takes(pool: &DescriptorPool, tone: &str) {
    let message =
        json::parser().parse_dynamic(pool.find_message_type_by_name("door.Tone").unwrap(), tone);
    assert_eq!(
        json::printer().omitting_insignificant_whitespace().print(message.unwrap()).unwrap(),
        tone
    );
}

/// tonic's own server, which ends the stream at anything that it lacks.
async fn tonics(set: FileDescriptorSet) -> ReflectionClient {
    let bytes = set.to_byte_array();
    let builder = tonic_reflection::server::Builder::configure();
    let server = builder.register_encoded_file_descriptor_set(&bytes).build_v1().unwrap();
    ReflectionClient::new(connect(Routes::new(server)).await)
}

#[tokio::test]
async fn tonic_may_lack_imports_before_and_after_those_that_it_has() {
    let imports = "dependency: ['a.proto', 'sound.proto', 'google/type/date.proto', 'z.proto']";
    let fields =
        [field("chime", 1, ".sound.Chime"), field("due", 2, ".google.type.Date")].join(" ");
    let sound = format!(
        "file {{ name: 'sound.proto' package: 'sound' message_type {{ name: 'Chime' {PITCH} }} }}"
    );
    let mut client =
        tonics(door(imports, &format!("{fields} extension_range {{ start: 50 end: 60 }}"), &sound))
            .await;
    assert!(!client.load_symbol("Tone").await.unwrap());
    assert!(client.load_file("absent.proto").await.unwrap().is_none());
    takes(client.load_all().await.unwrap(), r#"{"chime":{"pitch":2},"due":{"year":1}}"#);
}

#[tokio::test]
async fn an_import_may_be_known_by_another_name() {
    let date = "message_type { name: 'Date' field { name: 'own' number: 1 label: LABEL_OPTIONAL type: TYPE_BOOL } }";
    let other = format!("file {{ name: 'vendor/date.proto' package: 'google.type' {date} }}");
    let set =
        door("dependency: 'google/type/date.proto'", &field("due", 1, ".google.type.Date"), &other);
    takes(tonics(set).await.load_all().await.unwrap(), r#"{"due":{"own":true}}"#);
}

/// What a server does with a question about extensions.
#[derive(Clone, Copy)]
enum Extensions {
    EndsWith(Code),
    AnswersWith(Code),
    IsSilent,
}

/// A server that answers every other question with all of `set`.
async fn lavish(set: FileDescriptorSet, extensions: Extensions) -> ReflectionClient {
    let mut own = ReflectionClient::new(in_process(reflection::routes([]).unwrap()));
    let service = own.load_all().await.unwrap().all_services().next().unwrap().clone();
    let files = set
        .file
        .iter()
        .map(|it| format!("file_descriptor_proto: \"{}\"", it.to_byte_array().escape_ascii()));
    let files = format!("file_descriptor_response {{ {} }}", files.collect::<String>());
    let handler = move |method: MethodDescriptor, request: Request<Streaming<DynamicMessage>>| {
        let files = files.clone();
        std::future::ready(Ok(Response::new(request.into_inner().filter_map(move |question| {
            let question = question.ok()?.to_string();
            let answer = match extensions {
                _ if question.contains("list_services") => {
                    "list_services_response { service { name: 'door.Bell' } }".into()
                }
                _ if !question.contains("extension") => files.clone(),
                Extensions::EndsWith(code) => return Some(Err(Status::new(code, ""))),
                Extensions::AnswersWith(code) => {
                    format!("error_response {{ error_code: {} }}", code as i32)
                }
                Extensions::IsSilent => return None,
            };
            Some(Ok(text::parser().parse_dynamic(method.get_output_type(), answer).unwrap()))
        }))))
    };
    ReflectionClient::new(in_process(
        DynamicServer::new(&service, handler).add_to(Routes::default()),
    ))
}

async fn pool_of(set: FileDescriptorSet) -> DescriptorPool {
    lavish(set, Extensions::AnswersWith(Code::NotFound)).await.load_all().await.unwrap().clone()
}

#[tokio::test(start_paused = true)]
async fn a_server_may_refuse_to_speak_of_extensions_in_any_way() {
    let set = door("", &format!("{PITCH} extension_range {{ start: 50 end: 60 }}"), "");
    let codes = [Code::Unimplemented, Code::NotFound, Code::Unknown, Code::Internal, Code::Ok];
    let ways =
        codes.into_iter().flat_map(|it| [Extensions::EndsWith(it), Extensions::AnswersWith(it)]);
    for way in ways.chain([Extensions::IsSilent]) {
        takes(lavish(set.clone(), way).await.load_all().await.unwrap(), r#"{"pitch":2}"#);
    }
    let mut silent = lavish(set, Extensions::IsSilent).await;
    let hurried = Context::default().with_timeout(Duration::from_secs(1)).scope(silent.load_all());
    assert_eq!(hurried.await.unwrap_err().code(), Code::DeadlineExceeded);
}

#[tokio::test]
async fn go_sends_a_placeholder_for_an_import() {
    let imports = "dependency: ['lint/rules.proto', 'google/protobuf/duration.proto']";
    let placeholders = "file { name: 'lint/rules.proto' syntax: '<unknown:0>' } file { name: 'google/protobuf/duration.proto' }";
    takes(
        &pool_of(door(imports, &field("wait", 1, ".google.protobuf.Duration"), placeholders)).await,
        r#"{"wait":"1s"}"#,
    );
}

#[tokio::test]
async fn node_lists_no_imports_and_names_map_entries_its_own_way() {
    let tone = format!(
        "field {{ name: 'chime' number: 1 label: LABEL_REPEATED type: TYPE_MESSAGE type_name: 'Chime' }}
         nested_type {{ name: 'Chime' options {{ map_entry: true }}
           field {{ name: 'key' number: 1 label: LABEL_OPTIONAL type: TYPE_STRING }} {} }}",
        field("value", 2, "sound.Chime")
    );
    let rest = format!("message_type {{ name: 'Rest' {PITCH} }}");
    let chime = format!(
        "{} {}",
        field("rest", 1, "door.Rest"),
        field("at", 2, "google.protobuf.Timestamp")
    );
    let others = format!(
        "file {{ name: 'sound.proto' package: 'sound' message_type {{ name: 'Chime' {chime} }} }}
         file {{ name: 'google_protobuf.proto' package: 'google.protobuf' message_type {{ name: 'Timestamp' }} }}"
    );
    let pool = pool_of(door(&rest, &tone, &others)).await;
    takes(&pool, r#"{"chime":{"a":{"rest":{"pitch":2},"at":"2024-05-01T10:00:00Z"}}}"#);
}

#[tokio::test]
async fn types_of_two_files_that_hold_each_other_are_refused() {
    let sound = format!(
        "file {{ name: 'sound.proto' message_type {{ name: 'Chime' {} }} }}",
        field("tone", 1, "door.Tone")
    );
    let mut client =
        lavish(door("", &field("chime", 1, "Chime"), &sound), Extensions::IsSilent).await;
    assert!(client.load_all().await.unwrap_err().message().contains("schema is invalid"));
}
