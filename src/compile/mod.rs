//! A compiler of `.proto` source that gives the descriptors which protoc gives.
//!
//! ```
//! use protomirror::compile::Compiler;
//!
//! let source = r#"
//!     edition = "2023";
//!     import "google/protobuf/timestamp.proto";
//!     message Event { google.protobuf.Timestamp at = 1; }
//! "#;
//! let pool = Compiler::new().source("event.proto", source).compile(["event.proto"])?.to_pool()?;
//! assert!(pool.find_field_by_name("Event.at").is_some_and(|field| field.has_presence()));
//! # Ok::<(), protomirror::Error>(())
//! ```

mod builtin;
mod diagnose;
mod loader;
mod options;
mod parse;
mod raw_string;
mod retention;
mod sources;
#[cfg(feature = "yaml")]
mod tree;
mod unit;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use self::loader::Loader;
use self::sources::{Root, Sources};
use indexmap::IndexSet;

use crate::descriptor::DescriptorPool;
use crate::descriptor::proto::{FileDescriptorProto, FileDescriptorSet};
use crate::hash::{HashMap, HashSet, RandomState};
use crate::{Problem, Result, well_known};

pub use self::parse::Outline;
pub use self::retention::strip_source_options;
#[cfg(feature = "yaml")]
pub use self::tree::{LazyPool, SourceTree};

/// Compiles proto2, proto3 and editions 2023, 2024 and 2026, from files or from memory.
///
/// A file is looked for among the [sources](Self::source) in memory, then on each
/// [include path](Self::include) in turn, and then among the built-in `google/protobuf` schemas.
/// With neither sources nor include paths, the current folder is the include path.
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    sources: Sources,
    imports: bool,
    source_info: bool,
    retain_options: bool,
    explicit_map_entries: bool,
    unresolved_options: bool,
    optional_inputs: Vec<String>,
}

impl Compiler {
    /// A compiler with protoc's defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder in which imports are looked for.
    pub fn include(&mut self, folder: impl Into<PathBuf>) -> &mut Self {
        self.sources.roots.push(Root { prefix: String::new(), path: folder.into() });
        self
    }

    /// Adds include paths written as for protoc's `-I`: separated as in `PATH`, each a folder or
    /// `PREFIX=FOLDER` for a folder whose files are imported under that prefix.
    pub fn proto_path(&mut self, paths: impl AsRef<OsStr>) -> &mut Self {
        for path in std::env::split_paths(&paths).filter(|path| !path.as_os_str().is_empty()) {
            let mapping =
                path.to_str().and_then(|it| it.split_once('=')).filter(|_| !path.exists());
            match mapping.map(|(prefix, path)| Root { prefix: prefix.into(), path: path.into() }) {
                Some(root) => self.sources.roots.push(root),
                None => _ = self.include(path),
            }
        }
        self
    }

    /// Adds a file in memory, to be compiled or imported as `name`.
    pub fn source(&mut self, name: impl Into<String>, text: impl Into<Vec<u8>>) -> &mut Self {
        self.sources.in_memory.insert(name.into(), text.into());
        self
    }

    /// Adds a file that is compiled already, as protoc's `--descriptor_set_in` does. It comes before
    /// any source of its name.
    pub fn descriptor(&mut self, file: FileDescriptorProto) -> &mut Self {
        self.sources.compiled.insert(file.name().to_owned(), file);
        self
    }

    /// Whether a message may have `option map_entry = true`, as in source that some tools print. Off
    /// by default, as in protoc.
    pub fn allow_explicit_map_entries(&mut self, allow: bool) -> &mut Self {
        self.explicit_map_entries = allow;
        self
    }

    /// Whether to compile source whose options do not resolve, as Confluent's schema registry does.
    /// Off by default.
    ///
    /// Such an option stays as a name in `uninterpreted_option`, so that a
    /// [`Redactor`](crate::util::Redactor) refuses to judge its field. An import that is missing is an
    /// error only if a type is needed from it. A name is looked for in every outer scope and in every
    /// file compiled so far, and the rules that only protoc has are waived.
    pub fn allow_unresolved_options(&mut self, allow: bool) -> &mut Self {
        self.unresolved_options = allow;
        self
    }

    /// Whether the descriptor set holds the imported files too. Off by default.
    pub fn include_imports(&mut self, include: bool) -> &mut Self {
        self.imports = include;
        self
    }

    /// Whether to record comments and spans. Off by default.
    pub fn include_source_info(&mut self, include: bool) -> &mut Self {
        self.source_info = include;
        self
    }

    /// Whether to keep options that are declared with `RETENTION_SOURCE`. Off by default.
    pub fn retain_options(&mut self, retain: bool) -> &mut Self {
        self.retain_options = retain;
        self
    }

    /// Adds a file, by its name as in an import, that is compiled after the inputs. If it has
    /// problems it is left out. Otherwise it joins the [pool](Compilation::to_pool), where it can
    /// supply an extension or the type in an `Any`.
    pub fn optional_input(&mut self, name: impl Into<String>) -> &mut Self {
        self.optional_inputs.push(name.into());
        self
    }

    /// Compiles `inputs`, each a path on disk under an include path, or a name as in an import.
    ///
    /// # Errors
    ///
    /// [`Error::problems`](crate::Error::problems) lists what is wrong with all of the files, and
    /// the error prints each problem with its line of source.
    pub fn compile(&self, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<Compilation> {
        let mut loader = Loader::new(self);
        let mut names = IndexSet::<String, RandomState>::default();
        for input in inputs {
            let name = self.sources.name_of_input(input.as_ref());
            match name.and_then(|name| loader.load(&name).map(|()| name)) {
                Ok(name) => _ = names.insert(name),
                Err(message) => {
                    let file = input.as_ref().to_string_lossy();
                    loader.problems.push(Problem::new(&file, &file, message));
                }
            }
        }
        if !loader.problems.is_empty() {
            return Err(loader.problems.into());
        }
        self.optional_inputs.iter().for_each(|name| _ = loader.load(name));
        Ok(Compilation {
            outputs: loader.outputs,
            input_names: names.into_iter().collect(),
            files_read: loader.files_read,
            with_imports: self.imports,
            retains_options: self.retain_options,
            is_lenient: self.unresolved_options,
        })
    }
}

/// The files that a [`Compiler`] has compiled, as a pool or as a descriptor set.
#[derive(Clone, Debug)]
pub struct Compilation {
    /// Every compiled file, each after its imports.
    outputs: Vec<CompiledFile>,
    input_names: Vec<String>,
    files_read: Vec<PathBuf>,
    with_imports: bool,
    retains_options: bool,
    /// Whether the rules that only protoc has were waived.
    is_lenient: bool,
}

/// One compiled file's proto, and whether its source was built in.
#[derive(Clone, Debug)]
struct CompiledFile {
    proto: FileDescriptorProto,
    is_builtin: bool,
}

impl Compilation {
    /// The names by which the inputs would be imported, which are those of their descriptors.
    pub fn input_names(&self) -> &[String] {
        &self.input_names
    }

    /// Every file that was read from disk, for a build script's `cargo::rerun-if-changed`.
    pub fn files_read(&self) -> &[PathBuf] {
        &self.files_read
    }

    /// The descriptors of the inputs and of all that they import.
    ///
    /// A built-in well-known type has the descriptor of its generated Rust type, so the two mix.
    pub fn to_pool(&self) -> Result<DescriptorPool> {
        self.added_to(DescriptorPool::new())
    }

    /// `pool` with the files that it lacks. Those that it has keep their descriptors.
    fn added_to(&self, mut pool: DescriptorPool) -> Result<DescriptorPool> {
        let is_supplied_by_pool = |output: &CompiledFile| {
            let name = output.proto.name();
            output.is_builtin
                && well_known::find_file(name).is_some()
                && !self.input_names.iter().any(|input| input == name)
        };
        let own = self.outputs.iter().filter(|output| !is_supplied_by_pool(output));
        let file = own.map(|output| output.proto.clone()).collect();
        match self.is_lenient {
            true => pool.add_by_javas_rules(file)?,
            false => {
                pool.add_file_descriptor_set(FileDescriptorSet { file, ..Default::default() })?
            }
        }
        pool.get_files().filter(|_| self.retains_options).for_each(|it| it.note_retained_options());
        Ok(pool)
    }

    /// The descriptor set that `protoc -o` writes, with each file after those that it imports.
    pub fn into_file_descriptor_set(self) -> FileDescriptorSet {
        let order = self.output_order();
        let mut protos: Vec<_> = self.outputs.into_iter().map(|it| Some(it.proto)).collect();
        let file = order.into_iter().filter_map(|position| protos[position].take()).collect();
        FileDescriptorSet { file, ..Default::default() }
    }

    /// The positions in `outputs` of the set's files, in protoc's order: depth first from the
    /// inputs.
    fn output_order(&self) -> Vec<usize> {
        let inputs: HashSet<&str> = self.input_names.iter().map(String::as_str).collect();
        let names = self.outputs.iter().map(|output| output.proto.name()).zip(0..);
        let mut unseen: HashMap<&str, usize> =
            names.filter(|(name, _)| self.with_imports || inputs.contains(name)).collect();
        let mut order = Vec::with_capacity(unseen.len());
        let mut pending: Vec<_> = self.input_names.iter().rev().map(|name| (name, None)).collect();
        while let Some((name, entered)) = pending.pop() {
            if let Some(position) = entered {
                order.push(position);
            } else if let Some(position) = unseen.remove(name.as_str()) {
                pending.push((name, Some(position)));
                let proto = &self.outputs[position].proto;
                let imports = proto.dependency.iter().chain(&proto.option_dependency);
                pending.extend(imports.rev().map(|import| (import, None)));
            }
        }
        order
    }
}
