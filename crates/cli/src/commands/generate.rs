//! `protomirror generate`

use std::path::PathBuf;

use protomirror::descriptor::FileDescriptor;
use protomirror_build::Generator;

use super::compile::Sources;
use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  protomirror generate -I protos shop/order.proto --out src/protos
  protomirror generate -I protos shop/order.proto --out src/protos --shared .shop.Order --serde .")]
pub struct Args {
    /// The folder for mod.rs and the files that it includes; it is made if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Refer to a package or a type in another crate, such as acme.common=::common::acme::common
    #[arg(long, value_name = "PACKAGE=RUST_PATH", value_parser = parse_mapping)]
    extern_package: Vec<(String, String)>,
    /// Make the fields at a path copy-on-write. A path is ".", a package, a type or a field
    #[arg(long, value_name = "PATH")]
    shared: Vec<String>,
    /// Make the bytes fields at a path a `Bytes`
    #[arg(long, value_name = "PATH")]
    bytes: Vec<String>,
    /// Implement Serialize and Deserialize for the types at a path
    #[arg(long, value_name = "PATH")]
    serde: Vec<String>,
    /// Set the JSON parser's options for Deserialize at a path, by a closure or a function
    #[arg(long, value_name = "PATH=FUNCTION", value_parser = parse_mapping, requires = "serde")]
    serde_parser: Vec<(String, String)>,
    /// Set the JSON printer's options for Serialize at a path, likewise
    #[arg(long, value_name = "PATH=FUNCTION", value_parser = parse_mapping, requires = "serde")]
    serde_printer: Vec<(String, String)>,
    /// Emit a view, which reads in place, for the messages at a path
    #[arg(long, value_name = "PATH")]
    views: Vec<String>,
    /// Emit a gRPC client and a server trait for the services at a path [default: all]
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = ".")]
    grpc: Vec<String>,
    /// The same, with messages that are read through their views
    #[arg(long, value_name = "PATH", requires = "views")]
    grpc_views: Vec<String>,
    /// Put an attribute on the messages, enums and oneofs at a path
    #[arg(long, value_name = "PATH=ATTRIBUTE", value_parser = parse_mapping)]
    type_attribute: Vec<(String, String)>,
    /// Put an attribute on the messages at a path
    #[arg(long, value_name = "PATH=ATTRIBUTE", value_parser = parse_mapping)]
    message_attribute: Vec<(String, String)>,
    /// Put an attribute on the enums and oneofs at a path
    #[arg(long, value_name = "PATH=ATTRIBUTE", value_parser = parse_mapping)]
    enum_attribute: Vec<(String, String)>,
    /// Put an attribute on the fields and variants at a path
    #[arg(long, value_name = "PATH=ATTRIBUTE", value_parser = parse_mapping)]
    field_attribute: Vec<(String, String)>,
    #[command(flatten)]
    sources: Sources,
}

fn parse_mapping(mapping: &str) -> Result<(String, String), &'static str> {
    let (name, value) = mapping.split_once('=').ok_or("expected a name, `=` and a value")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Args {
    fn generator(&self) -> Generator {
        let mut it = Generator::new();
        self.extern_package.iter().for_each(|(name, path)| _ = it.extern_package(name, path));
        self.shared.iter().for_each(|path| _ = it.shared(path));
        self.bytes.iter().for_each(|path| _ = it.bytes(path));
        self.serde.iter().for_each(|path| _ = it.serde(path));
        self.serde_parser.iter().for_each(|(path, text)| _ = it.serde_parser(path, text));
        self.serde_printer.iter().for_each(|(path, text)| _ = it.serde_printer(path, text));
        self.views.iter().for_each(|path| _ = it.views(path));
        self.grpc_views.iter().for_each(|path| _ = it.grpc_views(path));
        self.grpc.iter().for_each(|path| _ = it.grpc(path));
        self.type_attribute.iter().for_each(|(path, text)| _ = it.type_attribute(path, text));
        self.message_attribute.iter().for_each(|(path, text)| _ = it.message_attribute(path, text));
        self.enum_attribute.iter().for_each(|(path, text)| _ = it.enum_attribute(path, text));
        self.field_attribute.iter().for_each(|(path, text)| _ = it.field_attribute(path, text));
        it
    }
}

pub fn run(args: &Args) -> Outcome<()> {
    let inputs = match args.sources.ask_server()? {
        Some((files, _)) => files,
        None => compile(&args.sources).map_err(Failure::data)?,
    };
    args.generator().out_dir(&args.out).write(&inputs).map_err(Failure::data)
}

fn compile(sources: &Sources) -> protomirror::Result<Vec<FileDescriptor>> {
    let compilation = sources.compiler().include_source_info(true).compile(&sources.files)?;
    let pool = compilation.to_pool()?;
    let inputs = compilation.input_names().iter().filter_map(|name| pool.find_file_by_name(name));
    Ok(inputs.cloned().collect())
}
