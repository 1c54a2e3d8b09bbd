//! The files that can be imported without an include path, and where to get some that cannot.

macro_rules! schemas {
    ($($folder:literal: [$($name:literal)*])*) => {
        [$($((
            concat!($folder, "/", $name, ".proto"),
            include_str!(concat!("../../schemas/", $folder, "/", $name, ".proto")),
        ),)*)*]
    };
}

const SCHEMAS: &[(&str, &str)] = &schemas! {
    "google/protobuf": [
        "any" "api" "c_sharp_features" "compiler/plugin" "cpp_features" "cpp_file_options"
        "cpp_options" "descriptor" "duration" "empty" "field_mask" "go_features" "java_features"
        "json_enumvalue_options" "json_options" "source_context" "struct" "timestamp" "type"
        "wrappers"
    ]
    "google/api": [
        "annotations" "auth" "backend" "billing" "client" "config_change" "consumer" "context"
        "control" "distribution" "documentation" "endpoint" "error_reason" "field_behavior"
        "field_info" "http" "httpbody" "label" "launch_stage" "log" "logging" "metric"
        "monitored_resource" "monitoring" "policy" "quota" "resource" "routing" "service"
        "source_info" "system_parameter" "usage" "visibility"
    ]
    "google/longrunning": [
        "operations"
    ]
    "google/rpc": [
        "code" "context/attribute_context" "context/audit_context" "error_details" "http" "status"
    ]
    "google/type": [
        "calendar_period" "color" "date" "datetime" "dayofweek" "decimal" "expr" "fraction"
        "interval" "latlng" "localized_text" "money" "month" "phone_number" "postal_address"
        "quaternion" "timeofday"
    ]
};

/// For the start of a well-known import, the module of the Buf Schema Registry that has it, if any,
/// and its repository on GitHub. The first that fits counts.
const ELSEWHERE: [(&str, Option<&str>, &str); 17] = [
    ("buf/validate/", Some("bufbuild/protovalidate"), "bufbuild/protovalidate"),
    ("cel/expr/", Some("google/cel-spec"), "google/cel-spec"),
    ("confluent/", None, "confluentinc/schema-registry"),
    ("envoy/", Some("envoyproxy/envoy"), "envoyproxy/envoy"),
    ("gnostic/", Some("gnostic/gnostic"), "google/gnostic"),
    ("gogoproto/", None, "gogo/protobuf"),
    ("google/protobuf/", None, "protocolbuffers/protobuf"),
    ("google/", None, "googleapis/googleapis"),
    ("grpc/", Some("grpc/grpc"), "grpc/grpc-proto"),
    ("k8s.io/api/", None, "kubernetes/api"),
    ("k8s.io/apimachinery/", None, "kubernetes/apimachinery"),
    ("nanopb.proto", None, "nanopb/nanopb"),
    ("opentelemetry/", Some("opentelemetry/opentelemetry"), "open-telemetry/opentelemetry-proto"),
    ("protoc-gen-openapiv2/", Some("grpc-ecosystem/grpc-gateway"), "grpc-ecosystem/grpc-gateway"),
    ("udpa/", Some("cncf/xds"), "cncf/xds"),
    ("validate/", Some("envoyproxy/protoc-gen-validate"), "bufbuild/protoc-gen-validate"),
    ("xds/", Some("cncf/xds"), "cncf/xds"),
];

pub(super) fn source(name: &str) -> Option<&'static str> {
    SCHEMAS.iter().find(|(known, _)| *known == name).map(|(_, source)| *source)
}

/// The files of `google/protobuf`, which every program has without importing them.
#[cfg(feature = "yaml")]
pub(super) fn sources() -> impl Iterator<Item = &'static str> {
    SCHEMAS.iter().filter(|it| is_protobufs_own(it.0)).map(|&(_, source)| source)
}

/// Whether `name` is one of the files that come with protoc, and not with googleapis.
#[cfg(feature = "yaml")]
pub(super) fn is_protobufs_own(name: &str) -> bool {
    name.starts_with("google/protobuf/") && source(name).is_some()
}

/// How to fetch a well-known import that is not built in.
pub(super) fn hint(name: &str) -> Option<String> {
    let (_, module, repository) = ELSEWHERE.iter().find(|it| name.starts_with(it.0))?;
    let by_buf =
        module.map(|it| format!("with `buf export buf.build/{it} -o DIR` or ")).unwrap_or_default();
    Some(format!(
        "Fetch it {by_buf}from https://github.com/{repository}, into a folder on the include path."
    ))
}
