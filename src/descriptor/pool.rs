//! A set of files whose names do not clash.

use std::fmt;
use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::build;
use super::proto::{FileDescriptorProto, FileDescriptorSet};
use super::source::tag;
use super::symbols::{FileSet, package_prefixes, top_level_names};
use super::{
    Descriptor, EnumDescriptor, EnumValueDescriptor, FieldDescriptor, FileDescriptor,
    GenericDescriptor, MethodDescriptor, OneofDescriptor, ServiceDescriptor,
};
use crate::{Error, Problem, Result};

/// A set of files, in which every element can be found by its full name.
///
/// Cloning is cheap, and adding to a clone leaves the original as it was. A failed addition changes
/// nothing. Descriptors do not depend on the pool, and may outlive it.
#[derive(Clone, Default)]
pub struct DescriptorPool(Arc<Contents>);

#[derive(Clone, Default)]
struct Contents {
    /// Every file, imports first.
    files: FileSet,
    /// The files that the user gave, in the user's order.
    given: IndexSet<FileDescriptor, RandomState>,
    extensions: IndexMap<(Descriptor, u32), FieldDescriptor, RandomState>,
}

impl DescriptorPool {
    /// An empty pool.
    pub fn new() -> Self {
        Self::default()
    }

    /// The pool of the files in `set`, which may come in any order.
    pub fn from_file_descriptor_set(set: FileDescriptorSet) -> Result<Self> {
        let mut pool = Self::new();
        pool.add_file_descriptor_set(set)?;
        Ok(pool)
    }

    /// The pool of a serialized `FileDescriptorSet`, such as `protoc -o` writes.
    pub fn parse_from(bytes: &[u8]) -> Result<Self> {
        let set = protobuf::Message::parse_from_bytes(bytes)
            .map_err(|error| Error::invalid_input(format!("Not a FileDescriptorSet: {error}")))?;
        Self::from_file_descriptor_set(set)
    }

    /// Adds the files of `set`, which may come in any order and import files of the pool.
    ///
    /// A file that equals the pool's file of that name is skipped.
    pub fn add_file_descriptor_set(&mut self, set: FileDescriptorSet) -> Result<()> {
        let names: Vec<String> = set.file.iter().map(|file| file.name().to_owned()).collect();
        self.transact(|contents| {
            contents.build_all(set.file)?;
            let files = names.iter().filter_map(|name| contents.files.file(name));
            contents.given.extend(files.cloned());
            Ok(())
        })
    }

    /// Builds and adds one file, whose imports must be in the pool.
    pub fn add_file_proto(&mut self, proto: FileDescriptorProto) -> Result<FileDescriptor> {
        self.transact(|contents| {
            let file = contents.build(proto)?;
            contents.given.insert(file.clone());
            Ok(file)
        })
    }

    /// Adds a file that is built already, with all that it imports.
    ///
    /// It is an error if the pool has another descriptor for one of those files, even one built
    /// from the same proto, because messages of the two would not mix.
    pub fn add_file(&mut self, file: &FileDescriptor) -> Result<()> {
        self.transact(|contents| {
            let known = contents.files.files().len();
            contents.adopt(file)?;
            contents.given.extend(contents.files.files().skip(known).cloned());
            contents.given.insert(file.clone());
            Ok(())
        })
    }

    fn transact<T>(
        &mut self,
        change: impl FnOnce(&mut Contents) -> Result<T, Vec<Problem>>,
    ) -> Result<T> {
        let contents = Arc::make_mut(&mut self.0);
        let (files, extensions) = (contents.files.files().len(), contents.extensions.len());
        change(contents).map_err(|problems| {
            contents.files.truncate(files);
            contents.extensions.truncate(extensions);
            problems.into()
        })
    }

    /// The protos that were added, unchanged and in the order in which they came.
    pub fn to_file_descriptor_set(&self) -> FileDescriptorSet {
        let file = self.0.given.iter().map(|file| file.to_proto().clone()).collect();
        FileDescriptorSet { file, ..Default::default() }
    }

    /// Every file, each after those that it imports.
    pub fn get_files(&self) -> impl ExactSizeIterator<Item = &FileDescriptor> {
        self.0.files.files()
    }

    /// Every message at every depth, map entries included.
    pub fn all_message_types(&self) -> impl Iterator<Item = &Descriptor> {
        self.get_files().flat_map(FileDescriptor::all_message_types)
    }

    /// Every enum at every depth.
    pub fn all_enum_types(&self) -> impl Iterator<Item = &EnumDescriptor> {
        self.get_files().flat_map(FileDescriptor::all_enum_types)
    }

    /// Every extension at every depth.
    pub fn all_extensions(&self) -> impl Iterator<Item = &FieldDescriptor> {
        self.get_files().flat_map(FileDescriptor::all_extensions)
    }

    /// Every service.
    pub fn all_services(&self) -> impl Iterator<Item = &ServiceDescriptor> {
        self.get_files().flat_map(FileDescriptor::get_services)
    }

    /// The file with this path.
    pub fn find_file_by_name(&self, name: &str) -> Option<&FileDescriptor> {
        self.0.files.file(name)
    }

    /// The element of any kind with this full name. A leading dot is allowed, here and below.
    pub fn find_symbol(&self, full_name: &str) -> Option<GenericDescriptor<'_>> {
        let full_name = full_name.strip_prefix('.').unwrap_or(full_name);
        self.0.files.find(full_name).or_else(|| {
            let (scope, name) = full_name.rsplit_once('.')?;
            Some(self.0.files.find(scope)?.as_enum()?.find_value_by_name(name)?.into())
        })
    }

    /// The message with this full name.
    pub fn find_message_type_by_name(&self, full_name: &str) -> Option<&Descriptor> {
        self.find_symbol(full_name)?.as_message()
    }

    /// The field, other than an extension, with this full name.
    pub fn find_field_by_name(&self, full_name: &str) -> Option<&FieldDescriptor> {
        self.find_symbol(full_name)?.as_field().filter(|field| !field.is_extension())
    }

    /// The extension with this full name.
    pub fn find_extension_by_name(&self, full_name: &str) -> Option<&FieldDescriptor> {
        self.find_symbol(full_name)?.as_extension()
    }

    /// The extension of `extendee` with this number. Like protoc, a pool lets different files use
    /// the same number; the first one added is found.
    pub fn find_extension_by_number(
        &self,
        extendee: &Descriptor,
        number: u32,
    ) -> Option<&FieldDescriptor> {
        self.0.extensions.get(&(extendee.clone(), number))
    }

    /// The oneof with this full name.
    pub fn find_oneof_by_name(&self, full_name: &str) -> Option<&OneofDescriptor> {
        self.find_symbol(full_name)?.as_oneof()
    }

    /// The enum with this full name.
    pub fn find_enum_type_by_name(&self, full_name: &str) -> Option<&EnumDescriptor> {
        self.find_symbol(full_name)?.as_enum()
    }

    /// The enum value with this full name, as Java (`shop.Color.RED`) or C++ (`shop.RED`) has it.
    pub fn find_enum_value_by_name(&self, full_name: &str) -> Option<&EnumValueDescriptor> {
        match self.find_symbol(full_name)? {
            GenericDescriptor::EnumValue(value) => Some(value),
            _ => None,
        }
    }

    /// The service with this full name.
    pub fn find_service_by_name(&self, full_name: &str) -> Option<&ServiceDescriptor> {
        self.find_symbol(full_name)?.as_service()
    }

    /// The method with this full name.
    pub fn find_method_by_name(&self, full_name: &str) -> Option<&MethodDescriptor> {
        match self.find_symbol(full_name)? {
            GenericDescriptor::Method(method) => Some(method),
            _ => None,
        }
    }
}

impl fmt::Debug for DescriptorPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("DescriptorPool ")?;
        f.debug_list().entries(self.get_files().map(FileDescriptor::get_name)).finish()
    }
}

impl Contents {
    fn insert(&mut self, file: &FileDescriptor) {
        self.files.insert(file);
        for extension in file.all_extensions() {
            let key = (extension.get_containing_type().clone(), extension.get_number());
            self.extensions.entry(key).or_insert_with(|| extension.clone());
        }
    }

    fn build(&mut self, proto: FileDescriptorProto) -> Result<FileDescriptor, Vec<Problem>> {
        if let Some(file) = self.files.file(proto.name()) {
            let message = "The pool has a different file of this name.";
            return match *file.to_proto() == proto {
                true => Ok(file.clone()),
                false => Err(vec![Problem::new(proto.name(), proto.name(), message)]),
            };
        }
        let file = build::build(proto, &self.files)?;
        self.insert(&file);
        Ok(file)
    }

    /// Builds each file after its imports, and goes on after a failure to find every problem.
    fn build_all(&mut self, protos: Vec<FileDescriptorProto>) -> Result<(), Vec<Problem>> {
        let (order, mut problems) = import_order(&protos);
        let mut failed: HashSet<String> = problems.iter().map(|it| it.file().to_owned()).collect();
        let mut protos: Vec<_> = protos.into_iter().map(Some).collect();
        for proto in order.into_iter().filter_map(|position| protos[position].take()) {
            let name = proto.name().to_owned();
            if failed.contains(&name) || proto.dependency.iter().any(|it| failed.contains(it)) {
                failed.insert(name);
            } else if let Err(found) = self.build(proto) {
                problems.extend(found);
                failed.insert(name);
            }
        }
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }

    fn adopt(&mut self, root: &FileDescriptor) -> Result<(), Vec<Problem>> {
        let mut pending = vec![(root, false)];
        while let Some((file, has_imports)) = pending.pop() {
            match self.files.file(file.get_name()) {
                Some(known) if known == file => {}
                Some(_) => {
                    let message = "The pool has another descriptor for a file of this name.";
                    return Err(vec![Problem::new(file.get_name(), file.get_name(), message)]);
                }
                None if has_imports => {
                    self.check_names_are_free(file)?;
                    self.insert(file);
                }
                None => {
                    pending.push((file, true));
                    let imports = file.get_dependencies().iter().chain(file.option_dependencies());
                    pending.extend(imports.rev().map(|import| (import, false)));
                }
            }
        }
        Ok(())
    }

    fn check_names_are_free(&self, file: &FileDescriptor) -> Result<(), Vec<Problem>> {
        let clash = |name: &str, as_package| {
            let rival = self.files.rival(name, as_package)?;
            Some(Problem::new(file.get_name(), name, build::already_defined(name, rival)))
        };
        let packages = package_prefixes(file.get_package()).filter_map(|name| clash(name, true));
        let names = top_level_names(file).filter_map(|name| clash(&name, false));
        let problems: Vec<_> = packages.chain(names).collect();
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }
}

/// The positions of `protos` with imports first, and a problem for each import that closes a cycle.
fn import_order(protos: &[FileDescriptorProto]) -> (Vec<usize>, Vec<Problem>) {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        Unseen,
        Open,
        Done,
    }
    let positions: HashMap<&str, usize> =
        protos.iter().enumerate().rev().map(|(position, file)| (file.name(), position)).collect();
    let mut visits = vec![Visit::Unseen; protos.len()];
    let (mut order, mut problems) = (Vec::new(), Vec::new());
    for root in 0..protos.len() {
        if visits[root] != Visit::Unseen {
            continue;
        }
        let mut stack = vec![(root, 0)];
        while let Some((position, next)) = stack.pop() {
            let file = &protos[position];
            let Some(import) = file.dependency.iter().chain(&file.option_dependency).nth(next)
            else {
                visits[position] = Visit::Done;
                order.push(position);
                continue;
            };
            visits[position] = Visit::Open;
            stack.push((position, next + 1));
            match positions.get(import.as_str()).map(|&import| (import, visits[import])) {
                Some((import, Visit::Unseen)) => stack.push((import, 0)),
                Some((_, Visit::Open)) => {
                    let problem = Problem::new(file.name(), file.name(), build::cycle(import));
                    problems.push(problem.at_path(vec![tag::file::DEPENDENCY, next as i32]));
                }
                _ => {}
            }
        }
    }
    (order, problems)
}
