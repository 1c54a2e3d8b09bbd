//! Health checks, by gRPC's document on them.

use grpc_protos::probe::probe_server::ProbeServer;
use grpc_protos::{Prober, file_descriptors};
use protomirror::prelude::*;
use protomirror_grpc::health::ServingStatus::{NOT_SERVING, SERVICE_UNKNOWN, SERVING};
use protomirror_grpc::health::{
    HealthCheckRequest, HealthClient, HealthListRequest, HealthStatusManager,
};
use protomirror_grpc::reflection::ReflectionClient;
use protomirror_grpc::{Services, in_process};

use crate::failure;

fn of(service: &str) -> HealthCheckRequest {
    HealthCheckRequest::new_builder().set_service(service).finish()
}

#[tokio::test]
async fn checks_and_watches_follow_the_statuses() {
    let health = HealthStatusManager::new();
    let routes = Services::new().add_service(health.get_health_service()).into_routes().unwrap();
    let mut client = HealthClient::new(in_process(routes));
    assert_eq!(client.check(of("")).await.unwrap().get_ref().get_status().unwrap(), SERVING);
    assert_eq!(failure(client.check(of("a.B")).await), "NOT_FOUND: unknown service a.B");
    let mut watch = client.watch(of("a.B")).await.unwrap().into_inner();
    let mut next = async || watch.message().await.unwrap().unwrap().get_status().unwrap();
    assert_eq!(next().await, SERVICE_UNKNOWN);
    health.set_status("a.B", SERVING);
    assert_eq!(next().await, SERVING);
    health.set_status("other", SERVING);
    assert_eq!(
        client.list(HealthListRequest::default()).await.unwrap().get_ref().statuses.len(),
        3
    );
    health.clear_status("a.B");
    assert_eq!(next().await, SERVICE_UNKNOWN);
    health.enter_terminal_state();
    health.set_status("", SERVING);
    assert_eq!(client.check(of("")).await.unwrap().get_ref().get_status().unwrap(), NOT_SERVING);
}

#[tokio::test]
async fn reflection_lists_what_is_served() {
    let services = Services::new()
        .add_reflection(file_descriptors())
        .add_service(ProbeServer::new(Prober::default()))
        .add_service(HealthStatusManager::new().get_health_service());
    let mut client = ReflectionClient::new(in_process(services.clone().into_routes().unwrap()));
    let expected = "grpc.health.v1.Health grpc.reflection.v1.ServerReflection \
                    grpc.reflection.v1alpha.ServerReflection probe.Probe";
    assert_eq!(client.list_services().await.unwrap().join(" "), expected);
    assert!(client.load_symbol("grpc.health.v1.Health").await.unwrap());
    assert!(client.load_symbol("probe.Extra").await.unwrap());
    let twice = services.add_service(ProbeServer::new(Prober::default())).into_routes();
    assert_eq!(twice.unwrap_err().to_string(), "the service probe.Probe is added twice");
}
