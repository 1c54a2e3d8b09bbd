//! Answers questions about schemas.

use std::collections::HashSet;
use std::future;
use std::sync::Arc;

use protomirror::descriptor::{
    DescriptorPool, FileDescriptor, MethodDescriptor, ServiceDescriptor,
};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::ExtensionRegistry;
use tokio_stream::StreamExt;
use tonic::service::Routes;

use super::proto::server_reflection_request::Message_request as Question;
use super::proto::server_reflection_response::Message_response as Answer;
use super::proto::{
    ErrorResponse, ExtensionNumberResponse, FileDescriptorResponse, ListServiceResponse,
    ServerReflectionRequest, ServerReflectionResponse, ServiceResponse,
};
use super::versions;
use crate::{DynamicServer, Request, Response, Status, Streaming, codec};

/// Both versions of the reflection service, `v1` and `v1alpha`, for tonic's `Server::add_routes`. For
/// reflection behind interceptors, use [`Services`](crate::Services::add_reflection).
///
/// They list the services of `files`, and serve those files and all that they import. Give the
/// generated `file_descriptors()`, or a pool's `get_files()`. It fails if two files declare one name.
pub fn routes<'f>(
    files: impl IntoIterator<Item = &'f FileDescriptor>,
) -> protomirror::Result<Routes> {
    let files: Vec<_> = files.into_iter().collect();
    let servers = servers(files.iter().flat_map(|it| it.get_services()), files.iter().copied())?;
    Ok(servers.into_iter().fold(Routes::default(), |routes, server| server.add_to(routes)))
}

/// Both versions of the service. They list `services`, and serve their files and `files`.
pub(crate) fn servers<'s, 'f>(
    services: impl IntoIterator<Item = &'s ServiceDescriptor>,
    files: impl IntoIterator<Item = &'f FileDescriptor>,
) -> protomirror::Result<[DynamicServer; 2]> {
    let schema = Arc::new(Schema::new(services, files)?);
    Ok(versions().map(|service| {
        let schema = schema.clone();
        let handler = move |method: MethodDescriptor, request: Request<Streaming<_>>| {
            let (schema, mut sent) = (schema.clone(), HashSet::new());
            future::ready(Ok(Response::new(request.into_inner().map(move |request| {
                let response = schema.respond(request?, &mut sent).to_byte_array();
                Ok(DynamicMessage::parse_from(method.get_output_type(), response)?)
            }))))
        };
        DynamicServer::parsing_with(service, codec::generated(), handler)
    }))
}

struct Schema {
    pool: DescriptorPool,
    extensions: ExtensionRegistry,
    services: Vec<String>,
}

impl Schema {
    fn new<'s, 'f>(
        listed: impl IntoIterator<Item = &'s ServiceDescriptor>,
        files: impl IntoIterator<Item = &'f FileDescriptor>,
    ) -> protomirror::Result<Self> {
        let (mut pool, mut services) = (DescriptorPool::new(), Vec::new());
        for file in files {
            pool.add_file(file)?;
        }
        for service in listed.into_iter().chain(versions()) {
            // The user's own copy of a file, such as that of the health checks, comes first.
            if pool.find_service_by_name(service.get_full_name()).is_none() {
                pool.add_file(service.get_file())?;
            }
            services.push(service.get_full_name().to_owned());
        }
        services.sort();
        services.dedup();
        Ok(Self { extensions: ExtensionRegistry::from(&pool), pool, services })
    }

    /// `sent` has the files that have gone to this caller.
    fn respond(
        &self,
        request: ServerReflectionRequest,
        sent: &mut HashSet<FileDescriptor>,
    ) -> ServerReflectionResponse {
        let answer = self.answer(request.message_request.as_ref(), sent).unwrap_or_else(|status| {
            Answer::ErrorResponse(ErrorResponse {
                error_code: status.code().into(),
                error_message: status.message().to_owned(),
                ..Default::default()
            })
        });
        ServerReflectionResponse {
            valid_host: request.host.clone(),
            original_request: Some(request).into(),
            message_response: Some(answer),
            ..Default::default()
        }
    }

    fn answer(
        &self,
        question: Option<&Question>,
        sent: &mut HashSet<FileDescriptor>,
    ) -> Result<Answer, Status> {
        let lacks = |kind, name: &str| Status::not_found(format!("no {kind} is named {name:?}"));
        let message_type = |name: &str| {
            let found = self.pool.find_message_type_by_name(name.trim_start_matches('.'));
            found.ok_or_else(|| lacks("message type", name))
        };
        let file = match question.ok_or_else(|| Status::invalid_argument("nothing was asked"))? {
            Question::ListServices(_) => {
                let named = |name: &String| ServiceResponse::new_builder().set_name(name).finish();
                let mut list = ListServiceResponse::new_builder();
                list.add_all_service(self.services.iter().map(named));
                return Ok(Answer::ListServicesResponse(list.finish()));
            }
            Question::AllExtensionNumbersOfType(name) => {
                let name = message_type(name)?.get_full_name();
                let found = self.extensions.get_all_extensions_by_extended_type(name);
                let mut numbers = ExtensionNumberResponse::new_builder();
                numbers.add_all_extension_number(found.iter().map(|it| it.get_number() as i32));
                let numbers = numbers.set_base_type_name(name).finish();
                return Ok(Answer::AllExtensionNumbersResponse(numbers));
            }
            Question::FileByFilename(name) => {
                self.pool.find_file_by_name(name).ok_or_else(|| lacks("file", name))?
            }
            Question::FileContainingSymbol(name) => {
                let found = self.pool.find_symbol(name.trim_start_matches('.'));
                found.ok_or_else(|| lacks("symbol", name))?.get_file()
            }
            Question::FileContainingExtension(wanted) => {
                let (name, number) = (&wanted.containing_type, wanted.extension_number);
                let found = self.pool.find_extension_by_number(message_type(name)?, number as u32);
                let lacks = || Status::not_found(format!("{name} has no extension {number}"));
                found.ok_or_else(lacks)?.get_file()
            }
        };
        Ok(Answer::FileDescriptorResponse(with_imports(file, sent)))
    }
}

/// The file, and then those of its imports that have not been sent.
fn with_imports(
    file: &FileDescriptor,
    sent: &mut HashSet<FileDescriptor>,
) -> FileDescriptorResponse {
    let (mut response, mut pending) = (FileDescriptorResponse::default(), vec![file]);
    sent.insert(file.clone());
    while let Some(file) = pending.pop() {
        response.file_descriptor_proto.push(file.to_proto().to_byte_string());
        let imports = file.get_dependencies().iter().chain(file.get_option_dependencies());
        pending.extend(imports.filter(|it| !it.is_placeholder() && sent.insert((*it).clone())));
    }
    response
}
