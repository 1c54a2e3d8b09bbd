//! Copies an older version's files under another package, so that one pool can hold both versions.

use crate::descriptor::proto::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto};
use crate::descriptor::{DescriptorPool, FileDescriptor};
use crate::hash::HashSet;

/// The files of an older version, as a newer one can import them.
pub(super) struct Copies<'a> {
    older: &'a DescriptorPool,
    newer: &'a DescriptorPool,
    /// The files that both versions have alike, and protobuf's own. They keep their names.
    shared: HashSet<&'a str>,
    /// What goes before the name and the package of each other file.
    prefix: String,
}

pub(super) fn is_built_in(file: &FileDescriptor) -> bool {
    file.get_name().starts_with("google/protobuf/")
}

impl<'a> Copies<'a> {
    pub(super) fn new(
        older: &'a DescriptorPool,
        newer: &'a DescriptorPool,
        prefix: String,
    ) -> Self {
        let mut shared = HashSet::default();
        for file in older.get_files() {
            let same = newer.find_file_by_name(file.get_name());
            let is_alike = same.is_some_and(|it| it.to_proto() == file.to_proto())
                && file.get_dependencies().iter().all(|it| shared.contains(it.get_name()));
            if is_alike || is_built_in(file) {
                shared.insert(file.get_name());
            }
        }
        Self { older, newer, shared, prefix }
    }

    /// The name by which to import an older file.
    pub(super) fn file_name(&self, name: &str) -> String {
        if self.shared.contains(name) { name.to_owned() } else { format!("{}/{name}", self.prefix) }
    }

    /// The absolute name by which to refer to an older type.
    pub(super) fn type_name(&self, full_name: &str) -> String {
        let full_name = full_name.trim_start_matches('.');
        match self.older.find_symbol(full_name) {
            Some(it) if !self.shared.contains(it.get_file().get_name()) => {
                format!(".{}.{full_name}", self.prefix)
            }
            _ => format!(".{full_name}"),
        }
    }

    /// The files that the newer version lacks, each after its imports.
    pub(super) fn protos(&self) -> impl Iterator<Item = (&'a FileDescriptor, FileDescriptorProto)> {
        let is_new = |it: &&FileDescriptor| {
            self.newer.find_file_by_name(&self.file_name(it.get_name())).is_none()
        };
        self.older.get_files().filter(is_new).map(|file| (file, self.copy(file)))
    }

    fn copy(&self, file: &FileDescriptor) -> FileDescriptorProto {
        let mut proto = file.to_proto().clone();
        if self.shared.contains(file.get_name()) {
            return proto;
        }
        proto.name = Some(self.file_name(file.get_name()));
        proto.package =
            Some([&self.prefix, ".", file.get_package()].concat().trim_end_matches('.').into());
        let imports = proto.dependency.iter_mut().chain(&mut proto.option_dependency);
        imports.for_each(|it| *it = self.file_name(it));
        proto.service.clear();
        proto.source_code_info.clear();
        proto.extension.iter_mut().for_each(|it| self.rename_types(it));
        proto.message_type.iter_mut().for_each(|it| self.rename_in(it));
        proto
    }

    fn rename_in(&self, message: &mut DescriptorProto) {
        message.field.iter_mut().chain(&mut message.extension).for_each(|it| self.rename_types(it));
        message.nested_type.iter_mut().for_each(|it| self.rename_in(it));
    }

    fn rename_types(&self, field: &mut FieldDescriptorProto) {
        field
            .type_name
            .iter_mut()
            .chain(&mut field.extendee)
            .for_each(|it| *it = self.type_name(it));
    }
}
