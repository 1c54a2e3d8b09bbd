//! A set of files whose names do not clash.

mod contents;
mod copies;
mod order;
mod retention;

use std::fmt;
use std::sync::Arc;

use self::contents::Contents;
use indexmap::IndexMap;

use super::build::Rules;
use super::proto::{FileDescriptorProto, FileDescriptorSet};
use super::{
    Descriptor, EnumDescriptor, EnumValueDescriptor, FieldDescriptor, FileDescriptor,
    GenericDescriptor, MethodDescriptor, OneofDescriptor, ServiceDescriptor,
};
use crate::reflect::GeneratedMessage;
use crate::{Problem, Result};

/// A set of files, in which every element can be found by its full name.
///
/// Cloning is cheap, and adding to a clone leaves the original as it was. A failed addition changes
/// nothing. Descriptors do not depend on the pool, and may outlive it.
///
/// If a file imports a `google/protobuf` schema that the pool lacks, the built-in one is added.
#[derive(Clone, Default)]
pub struct DescriptorPool(Arc<Contents>);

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

    /// The pool of several sets, each with a name for errors, such as that of its file.
    ///
    /// The sets may import each other's files, and have copies of the same ones. Of two versions of
    /// a `google/protobuf` schema, the fuller is used.
    pub fn from_named_sets(
        sets: impl IntoIterator<Item = (String, FileDescriptorSet)>,
    ) -> Result<Self> {
        let mut chosen =
            IndexMap::<String, (usize, FileDescriptorProto), crate::hash::RandomState>::default();
        let (mut sources, mut problems) = (Vec::new(), Vec::new());
        for (index, (source, set)) in sets.into_iter().enumerate() {
            sources.push(source);
            for file in set.file {
                if let Some((earlier, known)) = chosen.get(file.name()) {
                    if let Some(conflict) = copies::conflict(known, &file) {
                        let (first, second) = (&sources[*earlier], &sources[index]);
                        let message = format!("{first} and {second} differ in it: {conflict}.");
                        problems.push(Problem::new(file.name(), file.name(), message));
                    }
                    if !copies::is_fuller(&file, known) {
                        continue;
                    }
                }
                chosen.insert(file.name().to_owned(), (index, file));
            }
        }
        if !problems.is_empty() {
            return Err(problems.into());
        }
        let mut pool = Self::new();
        pool.add_sets(chosen.into_values(), Rules::Protoc)?;
        Ok(pool)
    }

    /// The pool of a serialized `FileDescriptorSet`, such as `protoc -o` writes.
    pub fn parse_from(bytes: &[u8]) -> Result<Self> {
        Self::from_file_descriptor_set(FileDescriptorSet::parse_from(bytes)?)
    }

    /// Adds the files of `set`, which may come in any order and import files of the pool.
    ///
    /// A copy of a file that the pool has is skipped. It may differ in source info, in a `json_name`
    /// that is the default, or by being another version of a `google/protobuf` schema.
    pub fn add_file_descriptor_set(&mut self, set: FileDescriptorSet) -> Result<()> {
        self.add_sets(set.file.into_iter().map(|file| (0, file)), Rules::Protoc)
    }

    /// Adds files that may come in any order, without the rules that only protoc has.
    pub(crate) fn add_by_javas_rules(&mut self, protos: Vec<FileDescriptorProto>) -> Result<()> {
        self.add_sets(protos.into_iter().map(|file| (0, file)), Rules::Java)
    }

    /// Adds files, each with the index of its set.
    fn add_sets(
        &mut self,
        files: impl Iterator<Item = (usize, FileDescriptorProto)>,
        rules: Rules,
    ) -> Result<()> {
        let (names, protos): (Vec<_>, _) =
            files.map(|(set, file)| ((set, file.name().to_owned()), file)).unzip();
        self.transact(|contents| {
            let known = contents.files.files().len();
            contents.build_all(protos, rules)?;
            let files = names.iter().filter_map(|(_, name)| contents.files.file(name));
            contents.given.extend(files.cloned());
            let sets: crate::hash::HashMap<_, _> =
                names.iter().map(|(set, name)| (&**name, *set)).collect();
            let added = contents.files.files().skip(known);
            retention::note_sets(added.filter_map(|it| Some((*sets.get(it.get_name())?, it))));
            Ok(())
        })
    }

    /// Builds and adds one file, whose imports must be in the pool.
    pub fn add_file_proto(&mut self, proto: FileDescriptorProto) -> Result<FileDescriptor> {
        self.transact(|contents| {
            let file = contents.build(proto, Rules::Protoc)?;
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
