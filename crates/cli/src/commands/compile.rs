//! `protomirror compile`

use std::ffi::OsString;
use std::path::PathBuf;

use protomirror::compile::Compiler;
use protomirror::descriptor::proto::FileDescriptorSet;
use protomirror::descriptor::{DescriptorPool, FileDescriptor};
use protomirror::prelude::*;

use crate::failure::{Failure, Outcome};
use crate::io::Output;
use crate::schema::RemoteArgs;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  protomirror compile -I protos shop/order.proto -o shop.binpb --include-imports
  protomirror compile --server http://localhost:50051 -o shop.binpb")]
pub struct Args {
    /// Where to write the FileDescriptorSet; it is replaced only on success
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Put the imported files in the set too
    #[arg(long)]
    include_imports: bool,
    /// Keep comments and positions
    #[arg(long)]
    include_source_info: bool,
    /// Keep the options that have source retention
    #[arg(long)]
    retain_options: bool,
    #[command(flatten)]
    sources: Sources,
}

/// The files to compile, named as for protoc.
#[derive(clap::Args)]
pub struct Sources {
    /// The .proto files, as paths under an import folder or as names in an import [default with
    /// --server: those of its services]
    #[arg(value_name = "FILE")]
    #[cfg_attr(feature = "grpc", arg(required_unless_present = "server"))]
    #[cfg_attr(not(feature = "grpc"), arg(required = true))]
    pub files: Vec<PathBuf>,
    /// A folder in which to look for imports; may be repeated [default: the current one]
    #[arg(short = 'I', long, value_name = "DIR")]
    proto_path: Vec<OsString>,
    #[command(flatten)]
    remote: RemoteArgs,
}

impl Sources {
    pub fn compiler(&self) -> Compiler {
        let mut compiler = Compiler::new();
        self.proto_path.iter().for_each(|paths| _ = compiler.proto_path(paths));
        compiler
    }

    /// Fetches the named files from `--server`, or else all that it has, with their pool. It gives
    /// `None` if there is no server.
    pub fn ask_server(&self) -> Outcome<Option<(Vec<FileDescriptor>, DescriptorPool)>> {
        #[cfg(feature = "grpc")]
        if let Some(mut reflection) = self.remote.reflection()? {
            let named = self.files.iter().map(|name| reflection.load_file(&name.to_string_lossy()));
            let mut files = named.collect::<Outcome<Vec<_>>>()?;
            if files.is_empty() {
                reflection.load_all()?;
                files.extend(reflection.pool().get_files().cloned());
            }
            return Ok(Some((files, reflection.pool().clone())));
        }
        Ok(None)
    }
}

pub fn run(args: &Args) -> Outcome<()> {
    let mut output = Output::open(Some(&args.output))?.for_binary()?;
    let set = match args.sources.ask_server()? {
        // The pool has each file after its imports, as protoc and others want them.
        Some((_, pool)) => FileDescriptorSet {
            file: pool.get_files().map(|file| file.to_proto().clone()).collect(),
            ..Default::default()
        },
        None => (args.sources.compiler())
            .include_imports(args.include_imports)
            .include_source_info(args.include_source_info)
            .retain_options(args.retain_options)
            .compile(&args.sources.files)
            .map_err(Failure::data)?
            .into_file_descriptor_set(),
    };
    output.attempt(|output| Ok(set.write_to(output)?))?;
    output.finish()
}
