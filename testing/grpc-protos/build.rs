//! Generates the stubs for the tests' schemas and for the examples'.

fn main() -> protomirror_build::Result<()> {
    let mut generator = protomirror_build::Generator::new();
    generator.include("schemas").include("../../crates/grpc/examples").grpc(".").bytes(".probe");
    generator.views(".mirror").grpc_views(".mirror");
    generator.compile([
        "mirror.proto",
        "awkward.proto",
        "depot.proto",
        "hotel.proto",
        "interop.proto",
        "probe/extras.proto",
        "probe/probe.proto",
    ])
}
