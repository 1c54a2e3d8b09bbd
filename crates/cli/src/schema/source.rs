//! The flags that name a schema, and its loading from source, descriptor sets or a server.

use std::ffi::OsString;
use std::path::PathBuf;

use protomirror::ErrorKind;
use protomirror::compile::{Compiler, LazyPool, SourceTree};
use protomirror::descriptor::proto::FileDescriptorSet;
use protomirror::descriptor::{Descriptor, DescriptorPool, FileDescriptor};
use protomirror::prelude::*;

use super::{Schema, Subject, position_of};
use crate::failure::{Failure, Outcome};
#[cfg(feature = "grpc")]
use crate::io::server::{Reflection, Server};
use crate::io::{Input, Layout};

#[derive(clap::Args)]
pub struct SchemaArgs {
    /// The type's full name, or an end of it that no other has
    #[arg(short = 't', long = "type", value_name = "NAME", help_heading = "Schema")]
    pub type_name: Option<String>,
    #[command(flatten)]
    pub source: SourceArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Schema")]
pub struct SourceArgs {
    /// A .proto file, or a folder of them; may be repeated
    #[arg(long, value_name = "PATH")]
    proto: Vec<PathBuf>,
    /// A folder in which to look for imports; may be repeated
    #[arg(short = 'I', long, value_name = "DIR", requires = "proto")]
    proto_path: Vec<OsString>,
    /// A serialized FileDescriptorSet; may be repeated
    #[arg(long, value_name = "FILE", conflicts_with = "proto")]
    descriptor_set: Vec<PathBuf>,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

#[derive(clap::Args)]
pub struct RemoteArgs {
    /// A gRPC server to ask for the schema; it takes call's flags for the connection
    #[cfg(feature = "grpc")]
    #[arg(long, value_name = "URL")]
    pub server: Option<String>,
    #[cfg(any(feature = "grpc", feature = "registry"))]
    #[command(flatten)]
    pub network: crate::io::network::NetworkArgs,
}

/// The part of a schema that a command needs. From a folder or a server, only that part is loaded.
#[derive(Clone, Copy)]
pub enum Wanted<'n> {
    Named(&'n str),
    All,
}

impl RemoteArgs {
    pub fn is_given(&self) -> bool {
        #[cfg(feature = "grpc")]
        return self.server.is_some();
        #[cfg(not(feature = "grpc"))]
        false
    }

    #[cfg(feature = "grpc")]
    pub fn reflection(&self) -> Outcome<Option<Reflection>> {
        let server = self.server.as_ref().map(|url| Server::connect(url, &self.network, None));
        Ok(server.transpose()?.as_ref().map(Reflection::new))
    }
}

impl SchemaArgs {
    /// Loads the schema, and finds the message type `name` in it.
    pub fn load_type(&self, name: &str) -> Outcome<Subject> {
        let schema = self.source.load(Wanted::Named(name), false)?;
        Ok(Subject { root: self.source.find_type(&schema, name)?, schema })
    }
}

impl SourceArgs {
    pub fn is_given(&self) -> bool {
        self.has_files() || self.remote.is_given()
    }

    pub fn has_files(&self) -> bool {
        !self.proto.is_empty() || !self.descriptor_set.is_empty()
    }

    /// Whether a `--proto` is a folder, of which [`Self::load`] compiles only the wanted part.
    pub fn is_tree(&self) -> bool {
        self.proto.iter().any(|path| path.is_dir())
    }

    /// Loads the schema from wherever the flags say.
    pub fn load(&self, wanted: Wanted<'_>, with_comments: bool) -> Outcome<Schema> {
        if self.has_files() && self.remote.is_given() {
            return Err(Failure::usage("give either --server, or --proto or --descriptor-set"));
        }
        #[cfg(feature = "grpc")]
        if let Some(mut reflection) = self.remote.reflection()? {
            // The type may be in a file that no service imports.
            if let Wanted::Named(name) = wanted {
                reflection.load_symbol(name.trim_start_matches('.'))?;
            }
            reflection.load_all()?;
            return Ok(Schema::new(reflection.pool().clone()));
        }
        if self.proto.is_empty() {
            return load_descriptor_sets(&self.descriptor_set).map(Schema::new);
        }
        self.compile(wanted, with_comments).map(Schema::new).map_err(|error| match error.kind() {
            ErrorKind::IllegalArgument => Failure::usage(error),
            _ => Failure::data(error),
        })
    }

    fn compile(&self, wanted: Wanted<'_>, with_comments: bool) -> protomirror::Result<LazyPool> {
        let mut compiler = compiler(&self.proto_path, with_comments);
        match (self.is_tree(), self.proto_path.is_empty()) {
            // As for protoc, an input may then be a name below an include path.
            (false, false) => return Ok(compiler.compile(&self.proto)?.to_pool()?.into()),
            (false, true) => _ = compiler.include("."),
            (true, _) => {}
        }
        let tree = SourceTree::scan(&self.proto, &compiler)?;
        match wanted {
            Wanted::Named(name) => tree.compile_lazily(name),
            Wanted::All => Ok(tree.compile_valid()?.into()),
        }
    }

    /// The message type with the full name `name`, or the only one whose name ends in it.
    pub fn find_type(&self, schema: &Schema, name: &str) -> Outcome<Descriptor> {
        let candidates = schema.files().flat_map(FileDescriptor::all_message_types);
        self.find("message type", name, candidates.map(|it| (it.get_full_name(), it))).cloned()
    }

    /// The candidate with this full name, or the only one whose name ends in it.
    pub fn find<'n, T>(
        &self,
        kind: &str,
        name: &str,
        candidates: impl Iterator<Item = (&'n str, T)>,
    ) -> Outcome<T> {
        let mut candidates: Vec<_> = candidates.collect();
        let names: Vec<_> = candidates.iter().map(|&(name, _)| name).collect();
        let position =
            position_of(kind, name, &names).map_err(|problem| match self.is_given() {
                true => Failure::Usage(problem),
                false => {
                    Failure::Usage(problem + "\nGive a schema with --proto or --descriptor-set.")
                }
            })?;
        Ok(candidates.swap_remove(position).1)
    }
}

/// A compiler with the include paths of `-I`.
pub fn compiler(proto_path: &[OsString], with_source_info: bool) -> Compiler {
    let mut compiler = Compiler::new();
    proto_path.iter().for_each(|paths| _ = compiler.proto_path(paths));
    // An option that marks a secret must count even if it is meant for the source alone.
    compiler.retain_options(true).include_source_info(with_source_info);
    compiler
}

/// Reads serialized `FileDescriptorSet`s, which may be compressed, into one pool.
pub fn load_descriptor_sets(paths: &[PathBuf]) -> Outcome<DescriptorPool> {
    let sets = paths.iter().map(|path| {
        let mut input = Input::open(Some(path), Layout::BINARY)?;
        match FileDescriptorSet::parse_from(input.read_all()?) {
            Ok(set) => Ok((input.name, set)),
            Err(error) => {
                Err(Failure::at(input.name, format_args!("not a descriptor set: {error}")))
            }
        }
    });
    DescriptorPool::from_named_sets(sets.collect::<Outcome<Vec<_>>>()?).map_err(Failure::data)
}
