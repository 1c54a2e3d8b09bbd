//! Generates the messages of gRPC's reflection, health checks and rich errors.

fn main() -> protomirror_build::Result<()> {
    let mut generator = protomirror_build::Generator::new();
    generator.include("schemas").bytes(".grpc.reflection").grpc(".grpc.health").compile([
        "google/rpc/code.proto",
        "google/rpc/error_details.proto",
        "google/rpc/status.proto",
        "grpc/health/v1/health.proto",
        "grpc/reflection/v1/reflection.proto",
    ])
}
