//! Collects the files that a server sends, and says what to ask for next.

use std::collections::{BTreeMap, HashSet};

use protomirror::compile::Compiler;
use protomirror::descriptor::DescriptorPool;
use protomirror::descriptor::proto::{FileDescriptorProto, FileDescriptorSet};
use protomirror::prelude::*;
use protomirror::well_known;

use super::proto::server_reflection_request::Message_request as Question;
use super::proto::server_reflection_response::Message_response as Answer;
use super::symbols::{self, Symbols};
use super::{imports, node};
use crate::Status;

/// The most that one call may bring, so that a server cannot go on for ever.
pub(super) const MAX_FILES: usize = 50_000;
pub(super) const MAX_BYTES: usize = 256 << 20;

/// The files that are new to a pool.
pub(super) struct Files<'p> {
    pool: &'p DescriptorPool,
    /// `None` for an import that has not come.
    by_name: BTreeMap<String, Option<FileDescriptorProto>>,
    symbols: Symbols<'p>,
    /// The imports that have not been asked for.
    wanted_files: Vec<String>,
    /// The files whose references have not been looked up.
    unchecked: Vec<String>,
    /// The extensions that Node has named, and that have not been asked for.
    wanted_symbols: Vec<String>,
    asked_symbols: HashSet<String>,
    bytes: usize,
}

impl<'p> Files<'p> {
    pub(super) fn new(pool: &'p DescriptorPool) -> Self {
        Self {
            pool,
            by_name: BTreeMap::new(),
            symbols: Symbols::new(pool),
            wanted_files: Vec::new(),
            unchecked: Vec::new(),
            wanted_symbols: Vec::new(),
            asked_symbols: HashSet::new(),
            bytes: 0,
        }
    }

    pub(super) fn add(&mut self, answer: Option<Answer>) -> Result<(), Status> {
        let Some(Answer::FileDescriptorResponse(response)) = answer else { return Ok(()) };
        for bytes in response.file_descriptor_proto {
            let mut file = FileDescriptorProto::parse_from(&bytes).map_err(|error| {
                Status::internal(format!("the server sent a file that is no descriptor: {error}"))
            })?;
            if self.has(file.name()) || is_placeholder(&file) {
                continue;
            }
            if node::drop_well_known_types(&mut file) && is_empty(&file) {
                continue;
            }
            self.wanted_symbols.extend(node::repair(&mut file));
            self.insert(file);
            self.bytes += bytes.len();
            if self.by_name.len() > MAX_FILES || self.bytes > MAX_BYTES {
                return Err(Status::resource_exhausted(format!(
                    "the server's schema has over {MAX_FILES} files or {} MiB",
                    MAX_BYTES >> 20
                )));
            }
        }
        Ok(())
    }

    fn insert(&mut self, file: FileDescriptorProto) {
        for import in file.dependency.iter().chain(&file.option_dependency) {
            if !self.has(import) && self.by_name.insert(import.clone(), None).is_none() {
                self.wanted_files.push(import.clone());
            }
        }
        self.symbols.add(&file);
        self.unchecked.push(file.name().to_owned());
        self.by_name.insert(file.name().to_owned(), Some(file));
    }

    fn has(&self, name: &str) -> bool {
        self.pool.find_file_by_name(name).is_some()
            || matches!(self.by_name.get(name), Some(Some(_)))
    }

    /// The questions for the imports that have not come. Once there are none, those for the types
    /// that no file declares, since a server may know a file by another name than its importer does.
    pub(super) fn take_questions(&mut self) -> Vec<Question> {
        let mut files = std::mem::take(&mut self.wanted_files);
        files.retain(|name| !self.has(name));
        if !files.is_empty() {
            return files.into_iter().map(Question::FileByFilename).collect();
        }
        let mut names = std::mem::take(&mut self.wanted_symbols);
        names.retain(|name| self.symbols.file_of(name).is_none());
        for name in self.unchecked.drain(..) {
            let Some(Some(file)) = self.by_name.get_mut(&name) else { continue };
            symbols::visit_references(file, &mut |scope, name| {
                if names.len() < MAX_FILES && self.symbols.resolve(scope, name).is_none() {
                    names.extend(symbols::candidates(scope, name));
                }
            });
        }
        names.retain(|name| {
            self.asked_symbols.len() < MAX_FILES && self.asked_symbols.insert(name.clone())
        });
        names.into_iter().flat_map(about_symbol).collect()
    }

    /// The files, and the names of the imports for which an empty one stands.
    pub(super) fn into_set(mut self) -> (FileDescriptorSet, Vec<String>) {
        let absent = self.by_name.iter().filter(|it| it.1.is_none()).map(|it| it.0.clone());
        let mut absent: Vec<_> = absent.collect();
        while let Some(name) = absent.pop() {
            // The server may have sent the same types in a file of another name.
            if let Some(file) = built_in(&name).filter(|it| !self.symbols.clash_with(it)) {
                self.insert(file);
                absent.append(&mut self.wanted_files);
            }
        }
        let (mut files, mut lacking) = (Vec::new(), Vec::new());
        for (name, file) in self.by_name {
            files.push(file.unwrap_or_else(|| {
                lacking.push(name.clone());
                FileDescriptorProto { name: Some(name), ..Default::default() }
            }));
        }
        let file = imports::complete(files, self.pool);
        (FileDescriptorSet { file, ..Default::default() }, lacking)
    }
}

/// The questions for the file of a symbol. Node knows one that has no package only with a dot before it.
pub(super) fn about_symbol(full_name: String) -> impl Iterator<Item = Question> {
    let dotted = (!full_name.contains('.')).then(|| format!(".{full_name}"));
    [full_name].into_iter().chain(dotted).map(Question::FileContainingSymbol)
}

/// Go answers for an import that is not linked into the server with a file that has only a name.
fn is_placeholder(file: &FileDescriptorProto) -> bool {
    is_empty(file) && file.dependency.is_empty() && file.package().is_empty()
}

fn is_empty(file: &FileDescriptorProto) -> bool {
    file.message_type.is_empty()
        && file.enum_type.is_empty()
        && file.service.is_empty()
        && file.extension.is_empty()
}

fn built_in(name: &str) -> Option<FileDescriptorProto> {
    if let Some(file) = well_known::find_file(name) {
        return Some(file.to_proto().clone());
    }
    // As an import of a source in memory, the name is never looked for on disk.
    let importer = FileDescriptorProto {
        name: Some(format!("importer of {name}")),
        dependency: vec![Some(name).filter(|it| it.starts_with("google/"))?.to_owned()],
        ..Default::default()
    };
    let (input, mut compiler) = (importer.name().to_owned(), Compiler::new());
    let compiled = compiler.descriptor(importer).include_imports(true).compile([input]).ok()?;
    compiled.into_file_descriptor_set().file.into_iter().find(|it| it.name() == name)
}
