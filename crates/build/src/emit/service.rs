//! A service's descriptors, client and server, for `protomirror-grpc`.

use protomirror::descriptor::{Descriptor, MethodDescriptor, ServiceDescriptor};

use super::site::Site;
use crate::code::{Code, docs};
use crate::names::ServiceNames;

const GRPC: &str = "::protomirror_grpc";

pub(super) struct ServicePlan<'a> {
    service: &'a ServiceDescriptor,
    names: &'a ServiceNames,
    site: &'a Site<'a>,
}

impl<'a> ServicePlan<'a> {
    pub(super) fn new(service: &'a ServiceDescriptor, site: &'a Site<'a>) -> Self {
        Self { service, names: site.names.service(service), site }
    }

    pub(super) fn emit(&self, code: &mut Code) {
        type Part<'a> = fn(&ServicePlan<'a>, &Site<'_>, &mut Code);
        let parts: [(_, _, Part<'a>); 3] = [
            ("descriptors", &self.names.descriptors, Self::descriptors),
            ("client", &self.names.client, Self::client),
            ("server", &self.names.server, Self::server),
        ];
        for (what, module, part) in parts {
            code.gap();
            code.line(format_args!("/// The {what} of `{}`.", self.service.get_full_name()));
            code.block(format_args!("pub mod {}", module.name()), |code| {
                part(self, &self.site.inside(module), code);
            });
        }
    }

    /// Each method with its Rust name.
    fn methods(&self) -> impl Iterator<Item = (&MethodDescriptor, &str)> {
        self.service.get_methods().iter().zip(self.names.methods.iter().map(String::as_str))
    }

    fn descriptor_of(&self, method: &MethodDescriptor, site: &Site<'_>) -> String {
        site.path(&self.names.descriptors.join(&self.names.getters[method.get_index()]))
    }

    fn service_docs(&self, summary: &str, code: &mut Code) {
        let summary = format!("{summary} `{}`.", self.service.get_full_name());
        code.docs(&docs(&summary, self.service.get_source_location()));
    }

    fn descriptors(&self, site: &Site<'_>, code: &mut Code) {
        let descriptor = "&'static ::protomirror::descriptor";
        let file = site.path(&site.names.file(self.service.get_file()).module);
        code.line("/// The service's descriptor.");
        let head = format!("pub fn get_service_descriptor() -> {descriptor}::ServiceDescriptor");
        code.block(head, |code| {
            let index = self.service.get_index();
            code.line(format_args!("&{file}::get_descriptor().get_services()[{index}]"));
        });
        for (method, getter) in self.service.get_methods().iter().zip(&self.names.getters) {
            code.gap();
            code.line(format_args!("/// The descriptor of `{}`.", method.get_name()));
            code.block(
                format_args!("pub fn {getter}() -> {descriptor}::MethodDescriptor"),
                |code| {
                    let index = method.get_index();
                    code.line(format_args!("&get_service_descriptor().get_methods()[{index}]"));
                },
            );
        }
    }

    fn client(&self, site: &Site<'_>, code: &mut Code) {
        let name = format!("{}Client", self.names.stem);
        self.service_docs("Calls", code);
        code.line("#[derive(Clone, Debug)]");
        let head = format!("pub struct {name}<T = {GRPC}::tonic::transport::Channel>");
        code.block(head, |code| code.line(format_args!("client: {GRPC}::rt::Client<T>,")));
        code.gap();
        code.line(format_args!("{GRPC}::rt::client!({name});"));
        code.gap();
        code.block(format_args!("impl<T: {GRPC}::Transport> {name}<T>"), |code| {
            for (method, name) in self.methods() {
                let input = passed_type(method, method.get_input_type(), site);
                let (request, conversion) = match method.is_client_streaming() {
                    true => {
                        (format!("IntoStreamingRequest<Message = {input}>"), "streaming_request")
                    }
                    false => (format!("IntoRequest<{input}>"), "request"),
                };
                code.gap();
                method_docs(method, code);
                if method.to_proto().options.deprecated() {
                    code.line("#[deprecated = \"the schema deprecates this method\"]");
                }
                code.line(format_args!("pub async fn {name}(\n    &mut self,"));
                code.line(format_args!("    request: impl {GRPC}::tonic::{request},"));
                code.block(format_args!(") -> {}", result(method, "Streaming", site)), |code| {
                    let (kind, descriptor) = (kind(method), self.descriptor_of(method, site));
                    code.line(format_args!(
                        "let (method, path) = ({descriptor}(), {:?});",
                        path(method)
                    ));
                    code.line(format_args!(
                        "self.client.{kind}(method, path, request.into_{conversion}()).await"
                    ));
                });
            }
        });
    }

    fn server(&self, site: &Site<'_>, code: &mut Code) {
        let (name, full_name) = (&self.names.handler, self.service.get_full_name());
        code.line("/// The service's full name.");
        code.line(format_args!("pub const SERVICE_NAME: &::core::primitive::str = {full_name:?};"));
        code.gap();
        self.service_docs("The handlers of", code);
        code.line("///\n/// A method that is left out answers `UNIMPLEMENTED`.");
        code.line(format_args!("#[{GRPC}::async_trait]"));
        let bounds = "::core::marker::Send + ::core::marker::Sync + 'static";
        code.block(format_args!("pub trait {name}: {bounds}"), |code| {
            for (method, name) in self.methods() {
                let mut input = passed_type(method, method.get_input_type(), site);
                if method.is_client_streaming() {
                    input = format!("{GRPC}::Streaming<{input}>");
                }
                code.gap();
                method_docs(method, code);
                code.line(format_args!("async fn {name}(\n    &self,"));
                code.line(format_args!("    request: {GRPC}::Request<{input}>,"));
                code.block(format_args!(") -> {}", result(method, "BoxStream", site)), |code| {
                    code.line(format_args!(
                        "::core::result::Result::Err({GRPC}::rt::unimplemented({}()))",
                        self.descriptor_of(method, site)
                    ));
                });
            }
        });
        code.gap();
        code.block(format_args!("{GRPC}::rt::server!"), |code| {
            code.line(format_args!("/// Serves `{full_name}`, in `Services` or tonic's `Server`."));
            let descriptor = site.path(&self.names.descriptors.join("get_service_descriptor"));
            code.line(format_args!("{}Server for self::{name}, {descriptor};", self.names.stem));
            for (method, name) in self.methods() {
                let (kind, descriptor) = (kind(method), self.descriptor_of(method, site));
                code.line(format_args!("{:?} => {kind}({descriptor}, {name}),", path(method)));
            }
        });
    }
}

fn method_docs(method: &MethodDescriptor, code: &mut Code) {
    let stream = |is_stream| if is_stream { "stream " } else { "" };
    let declaration = format!(
        "`rpc {}({}{}) returns ({}{})`",
        method.get_name(),
        stream(method.is_client_streaming()),
        method.get_input_type().get_full_name(),
        stream(method.is_server_streaming()),
        method.get_output_type().get_full_name()
    );
    code.docs(&docs(&declaration, method.get_source_location()));
}

/// The Rust type of a method's requests or replies.
fn passed_type(method: &MethodDescriptor, message: &Descriptor, site: &Site<'_>) -> String {
    match site.view(message) {
        Some(_) if site.options.passes_views(method.get_service().get_full_name()) => {
            format!("::protomirror::view::Parsed<'static, {}>", site.message(message))
        }
        _ => site.message(message),
    }
}

/// What a method returns. `stream` is the type for many replies.
fn result(method: &MethodDescriptor, stream: &str, site: &Site<'_>) -> String {
    let mut output = passed_type(method, method.get_output_type(), site);
    if method.is_server_streaming() {
        output = format!("{GRPC}::{stream}<{output}>");
    }
    format!("::core::result::Result<{GRPC}::Response<{output}>, {GRPC}::Status>")
}

fn path(method: &MethodDescriptor) -> String {
    format!("/{}/{}", method.get_service().get_full_name(), method.get_name())
}

/// tonic's name for the kind of call.
fn kind(method: &MethodDescriptor) -> &'static str {
    match (method.is_client_streaming(), method.is_server_streaming()) {
        (false, false) => "unary",
        (false, true) => "server_streaming",
        (true, false) => "client_streaming",
        (true, true) => "streaming",
    }
}
