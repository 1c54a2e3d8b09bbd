//! Compiles files after their imports, without recursion.

use std::path::PathBuf;

use super::diagnose::diagnose;
use super::parse::{Detail, ParsedFile, parse};
use super::sources::{Origin, Source};
use super::unit::compile_unit;
use super::{CompiledFile, Compiler};
use crate::Problem;
use crate::descriptor::proto::FileDescriptorProto;
use crate::descriptor::source::tag;
use crate::descriptor::symbols::FileSet;
use crate::hash::HashMap;

/// How far the loader has got with a file.
#[derive(Clone, Copy)]
enum State {
    /// The file is waiting for its imports, at this depth of the stack.
    Open(usize),
    Done,
    Failed,
}

/// A file that is waiting for its imports.
struct Frame<'a> {
    source: Source<'a>,
    parsed: ParsedFile,
    next_import: usize,
    problems: Vec<Problem>,
}

impl Frame<'_> {
    /// The name of the file's import at `index`, and the source-info path of its statement. Option
    /// imports are counted after the others.
    fn import(&self, index: usize) -> Option<(&str, [i32; 2])> {
        let proto = &self.parsed.proto;
        let (names, list, index) = match index.checked_sub(proto.dependency.len()) {
            None => (&proto.dependency, tag::file::DEPENDENCY, index),
            Some(index) => (&proto.option_dependency, tag::file::OPTION_DEPENDENCY, index),
        };
        Some((names.get(index)?, [list, index as i32]))
    }
}

/// Compiles files depth first, each once, and collects their problems.
pub(super) struct Loader<'a> {
    compiler: &'a Compiler,
    states: HashMap<String, State>,
    stack: Vec<Frame<'a>>,
    pub(super) files: FileSet,
    /// The proto of each file in `files`, in the same order.
    pub(super) outputs: Vec<CompiledFile>,
    pub(super) files_read: Vec<PathBuf>,
    pub(super) problems: Vec<Problem>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(compiler: &'a Compiler) -> Self {
        let (states, stack, files, outputs, files_read, problems) = Default::default();
        Self { compiler, states, stack, files, outputs, files_read, problems }
    }

    /// Compiles the file `name` and what it imports. Fails only if the file cannot be read.
    pub(super) fn load(&mut self, name: &str) -> Result<(), String> {
        self.open(name)?;
        while let Some(top) = self.stack.len().checked_sub(1) {
            let frame = &mut self.stack[top];
            let next = frame.import(frame.next_import).map(|(name, path)| (name.to_owned(), path));
            frame.next_import += 1;
            if let Some((import, path)) = next {
                if let Err(message) = self.open(&import) {
                    let frame = &mut self.stack[top];
                    let name = frame.parsed.proto.name();
                    frame.problems.push(Problem::new(name, name, message).at_path(path.into()));
                }
            } else if let Some(frame) = self.stack.pop() {
                self.close(frame);
            }
        }
        Ok(())
    }

    /// Parses a file and puts it on the stack, unless it has been seen before.
    fn open(&mut self, name: &str) -> Result<(), String> {
        match self.states.get(name) {
            Some(&State::Open(depth)) => return Err(self.describe_cycle(depth)),
            Some(_) => return Ok(()),
            None => {}
        }
        if let Some(proto) = self.compiler.sources.compiled.get(name) {
            let mut proto = proto.clone();
            let source_info = proto.source_code_info.take().filter(|_| self.compiler.source_info);
            let source = Source { text: Default::default(), origin: Origin::Memory };
            self.push(source, ParsedFile { proto, settings: Vec::new(), source_info });
            return Ok(());
        }
        let source = self.compiler.sources.read(name)?;
        if let Origin::Disk(path) = &source.origin {
            self.files_read.push(path.clone());
        }
        let detail = if self.compiler.source_info { Detail::SourceInfo } else { Detail::Bare };
        match parse(name, &source.text, detail, self.compiler.explicit_map_entries) {
            Ok(parsed) => self.push(source, parsed),
            Err(problems) => self.fail(name.to_owned(), &source, problems),
        }
        Ok(())
    }

    fn push(&mut self, source: Source<'a>, parsed: ParsedFile) {
        self.states.insert(parsed.proto.name().to_owned(), State::Open(self.stack.len()));
        self.stack.push(Frame { source, parsed, next_import: 0, problems: Vec::new() });
    }

    /// The error for an import of the file at `depth` of the stack by a file above it.
    fn describe_cycle(&self, depth: usize) -> String {
        const SHOWN: usize = 8;
        let cycle = &self.stack[depth..];
        let mut names: Vec<_> = cycle.iter().take(SHOWN).map(|it| it.parsed.proto.name()).collect();
        names.extend((cycle.len() > SHOWN).then_some("..."));
        format!("The imports form a cycle: {} -> {}.", names.join(" -> "), names[0])
    }

    /// Compiles a file whose imports have all been tried.
    fn close(&mut self, mut frame: Frame) {
        if self.compiler.unresolved_options {
            retain_imports(&mut frame.parsed.proto, |name| self.states.contains_key(name));
        }
        let name = frame.parsed.proto.name().to_owned();
        let mut imports = (0..).map_while(|index| frame.import(index));
        // If an import failed, compiling this file would only add errors about its missing names.
        if !imports.all(|(import, _)| matches!(self.states.get(import), Some(State::Done))) {
            return self.fail(name, &frame.source, frame.problems);
        }
        match compile_unit(frame.parsed, &self.files, self.compiler) {
            Ok(unit) => {
                self.files.insert(&unit.descriptor);
                let is_builtin = matches!(frame.source.origin, Origin::Builtin);
                self.outputs.push(CompiledFile { proto: unit.proto, is_builtin });
                self.states.insert(name, State::Done);
            }
            Err(problems) => self.fail(name, &frame.source, [frame.problems, problems].concat()),
        }
    }

    fn fail(&mut self, name: String, source: &Source, problems: Vec<Problem>) {
        self.problems.extend(diagnose(&name, &source.text, problems));
        self.states.insert(name, State::Failed);
    }
}

fn retain_imports(proto: &mut FileDescriptorProto, is_found: impl Fn(&str) -> bool) {
    proto.option_dependency.retain(|it| is_found(it));
    for index in (0..proto.dependency.len() as i32).rev() {
        if !is_found(&proto.dependency[index as usize]) {
            proto.dependency.remove(index as usize);
            for indexes in [&mut proto.public_dependency, &mut proto.weak_dependency] {
                indexes.retain(|&it| it != index);
                indexes.iter_mut().for_each(|it| *it -= i32::from(*it > index));
            }
        }
    }
}
