fn main() -> protomirror_build::Result<()> {
    protomirror_build::compile(["protos/shop.proto"], ["protos"])
}
