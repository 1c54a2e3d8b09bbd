//! gRPC's health checks, `grpc.health.v1.Health`: a [`HealthStatusManager`] serves them, and a
//! [`HealthClient`] makes them.

use std::collections::BTreeMap;

use futures_util::stream;
use tokio::sync::watch;

use crate::generated::grpc::health::v1::health_server::{Health, HealthServer};
pub use crate::generated::grpc::health::v1::{
    HealthCheckRequest, HealthCheckResponse, HealthListRequest, HealthListResponse,
    health_check_response::ServingStatus, health_client::HealthClient, health_grpc,
};
use crate::{BoxStream, DynamicServer, Request, Response, Status};

/// The status of each service, as health checks report it. Its clones share them.
///
/// The empty name stands for the whole server, and starts as `SERVING`.
#[derive(Clone, Debug)]
pub struct HealthStatusManager(watch::Sender<Statuses>);

#[derive(Debug)]
struct Statuses {
    by_service: BTreeMap<String, ServingStatus>,
    is_terminal: bool,
}

impl HealthStatusManager {
    /// A server that is serving, with no status for any service.
    pub fn new() -> Self {
        let by_service = BTreeMap::from([(String::new(), ServingStatus::SERVING)]);
        Self(watch::Sender::new(Statuses { by_service, is_terminal: false }))
    }

    /// The service that answers the checks, for [`Services::add_service`](crate::Services::add_service).
    #[doc(alias = "getHealthService")]
    pub fn get_health_service(&self) -> DynamicServer {
        HealthServer::new(Checks(self.0.clone())).into()
    }

    /// Sets the status of the service with this full name, and tells those who watch it.
    #[doc(alias = "setStatus")]
    pub fn set_status(&self, service: &str, status: ServingStatus) {
        self.update(|it| _ = it.by_service.insert(service.to_owned(), status));
    }

    /// Forgets a service. A check of it is then `NOT_FOUND`, and a watch gets `SERVICE_UNKNOWN`.
    #[doc(alias = "clearStatus")]
    pub fn clear_status(&self, service: &str) {
        self.update(|it| _ = it.by_service.remove(service));
    }

    /// Sets every status to `NOT_SERVING` for good, before a shutdown.
    #[doc(alias = "enterTerminalState")]
    pub fn enter_terminal_state(&self) {
        self.update(|it| {
            it.by_service.values_mut().for_each(|status| *status = ServingStatus::NOT_SERVING);
            it.is_terminal = true;
        });
    }

    fn update(&self, change: impl FnOnce(&mut Statuses)) {
        self.0.send_modify(|statuses| {
            if !statuses.is_terminal {
                change(statuses);
            }
        });
    }
}

impl Default for HealthStatusManager {
    fn default() -> Self {
        Self::new()
    }
}

struct Checks(watch::Sender<Statuses>);

impl Statuses {
    fn of(&self, service: &str) -> ServingStatus {
        self.by_service.get(service).copied().unwrap_or(ServingStatus::SERVICE_UNKNOWN)
    }
}

fn response(status: ServingStatus) -> HealthCheckResponse {
    HealthCheckResponse { status: status.into(), ..Default::default() }
}

#[tonic::async_trait]
impl Health for Checks {
    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        let service = &request.get_ref().service;
        match self.0.borrow().by_service.get(service) {
            Some(&status) => Ok(Response::new(response(status))),
            None => Err(Status::not_found(format!("unknown service {service}"))),
        }
    }

    async fn list(
        &self,
        _: Request<HealthListRequest>,
    ) -> Result<Response<HealthListResponse>, Status> {
        let mut list = HealthListResponse::default();
        for (service, &status) in &self.0.borrow().by_service {
            list.statuses.insert(service.clone(), response(status));
        }
        Ok(Response::new(list))
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<BoxStream<HealthCheckResponse>>, Status> {
        let start = (self.0.subscribe(), request.into_inner().service, None);
        let changes = stream::unfold(start, async |(mut statuses, service, last)| {
            let changed = statuses.wait_for(|it| Some(it.of(&service)) != last).await;
            let status = changed.map(|it| it.of(&service)).ok()?;
            Some((Ok(response(status)), (statuses, service, Some(status))))
        });
        Ok(Response::new(Box::pin(changes)))
    }
}
