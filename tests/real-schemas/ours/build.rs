fn main() -> protomirror_build::Result<()> {
    protomirror_build::compile(env!("SCHEMAS").lines(), env!("INCLUDES").lines())
}
