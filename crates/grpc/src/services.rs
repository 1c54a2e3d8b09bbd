//! The services of one server, with what they share: interceptors and reflection.

use std::collections::HashSet;
use std::io;

use hyper_util::rt::TokioIo;
use protomirror::descriptor::FileDescriptor;
use protomirror::{Error, ErrorKind};
use tonic::service::Routes;
use tonic::transport::{Channel, Endpoint, Server};

use crate::client::MAX_METADATA_SIZE;
use crate::interceptor::Interceptors;
use crate::{DynamicServer, Interceptor, reflection};

/// How many bytes a connection in memory holds each way.
const PIPE_SIZE: usize = 64 << 10;

/// Gathers services under the same interceptors, as Java's `ServerBuilder` does.
///
/// It takes only this crate's servers, since no other could run an interceptor. Add any other to the
/// routes that it gives.
#[doc(alias = "ServerBuilder")]
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Services {
    servers: Vec<DynamicServer>,
    interceptors: Interceptors,
    /// With reflection, the files that it serves besides those of the services.
    reflected: Option<Vec<FileDescriptor>>,
}

impl Services {
    /// No services yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a generated server or a [`DynamicServer`], with its own settings and interceptors.
    #[doc(alias = "addService")]
    pub fn add_service(mut self, server: impl Into<DynamicServer>) -> Self {
        self.servers.push(server.into());
        self
    }

    /// Adds reflection, which lists exactly the services that are added.
    ///
    /// It serves their files and imports, and `files` too. Give the generated `file_descriptors()`,
    /// so that clients find extensions and the types in an `Any`.
    #[doc(alias = "ProtoReflectionService")]
    pub fn add_reflection<'f>(
        mut self,
        files: impl IntoIterator<Item = &'f FileDescriptor>,
    ) -> Self {
        self.reflected.get_or_insert_default().extend(files.into_iter().cloned());
        self
    }

    /// Adds an interceptor for every service, health and reflection too, whenever that is added.
    ///
    /// It runs inside those that were added before it, and around a service's own.
    pub fn intercept(mut self, interceptor: impl Interceptor) -> Self {
        self.interceptors.push(interceptor);
        self
    }

    /// The routes, for tonic's `Server::add_routes`. It fails if two services have one name, or if two
    /// files of reflection declare one.
    pub fn into_routes(self) -> protomirror::Result<Routes> {
        let Self { mut servers, interceptors, reflected } = self;
        if let Some(files) = reflected {
            let listed = servers.iter().map(DynamicServer::service);
            servers.extend(reflection::servers(listed, &files)?);
        }
        let mut names = HashSet::new();
        servers.into_iter().try_fold(Routes::default(), |routes, server| {
            let name = server.service().get_full_name();
            if !names.insert(name.to_owned()) {
                let problem = format!("the service {name} is added twice");
                return Err(Error::new(ErrorKind::IllegalArgument, problem));
            }
            Ok(server.inside(&interceptors).add_to(routes))
        })
    }
}

/// A channel to `routes` that needs no port, for tests. Calls go by HTTP/2 through memory.
///
/// # Panics
///
/// Outside a tokio runtime.
#[doc(alias = "InProcessServerBuilder", alias = "InProcessChannelBuilder")]
pub fn in_process(routes: Routes) -> Channel {
    let connector = tower::service_fn(move |_| {
        let (near, far) = tokio::io::duplex(PIPE_SIZE);
        let connection = tokio_stream::once(io::Result::Ok(far));
        tokio::spawn(Server::builder().add_routes(routes.clone()).serve_with_incoming(connection));
        std::future::ready(io::Result::Ok(TokioIo::new(near)))
    });
    let endpoint = Endpoint::from_static("http://localhost");
    endpoint.http2_max_header_list_size(MAX_METADATA_SIZE).connect_with_connector_lazy(connector)
}
