//! What a pool holds, and how files get into it.

use indexmap::{IndexMap, IndexSet};

use super::copies;
use super::order::import_order;
use crate::descriptor::build::Rules;
use crate::descriptor::proto::FileDescriptorProto;
use crate::descriptor::symbols::{FileSet, package_prefixes, top_level_names};
use crate::descriptor::{Descriptor, FieldDescriptor, FileDescriptor, build};
use crate::hash::{HashSet, RandomState};
use crate::{Problem, well_known};

#[derive(Clone, Default)]
pub(super) struct Contents {
    /// Every file, imports first.
    pub(super) files: FileSet,
    /// The files that the user gave, in the user's order.
    pub(super) given: IndexSet<FileDescriptor, RandomState>,
    pub(super) extensions: IndexMap<(Descriptor, u32), FieldDescriptor, RandomState>,
}

impl Contents {
    fn insert(&mut self, file: &FileDescriptor) {
        self.files.insert(file);
        for extension in file.all_extensions() {
            let key = (extension.get_containing_type().clone(), extension.get_number());
            self.extensions.entry(key).or_insert_with(|| extension.clone());
        }
    }

    pub(super) fn build(
        &mut self,
        proto: FileDescriptorProto,
        rules: Rules,
    ) -> Result<FileDescriptor, Vec<Problem>> {
        if let Some(file) = self.files.file(proto.name()) {
            let Some(conflict) = copies::conflict(file.to_proto(), &proto) else {
                return Ok(file.clone());
            };
            let message = format!("The pool has a different file of this name: {conflict}.");
            return Err(vec![Problem::new(proto.name(), proto.name(), message)]);
        }
        for import in proto.dependency.iter().chain(&proto.option_dependency) {
            self.supply_built_in(import)?;
        }
        let file = build::build_by(proto, &self.files, rules)?;
        self.insert(&file);
        Ok(file)
    }

    /// Adds the built-in file `name`, if there is one and the pool has no file of that name.
    fn supply_built_in(&mut self, name: &str) -> Result<(), Vec<Problem>> {
        let is_missing = self.files.file(name).is_none();
        let Some(file) = is_missing.then(|| well_known::find_file(name)).flatten() else {
            return Ok(());
        };
        let imports = file.get_dependencies();
        imports.iter().try_for_each(|import| self.supply_built_in(import.get_name()))?;
        if imports.iter().all(|import| self.files.file(import.get_name()) == Some(import)) {
            self.adopt(file)
        } else {
            // It has to link to the pool's own copies of its imports.
            self.build(file.to_proto().clone(), Rules::Protoc).map(drop)
        }
    }

    /// Builds each file after its imports, and goes on after a failure to find every problem.
    pub(super) fn build_all(
        &mut self,
        protos: Vec<FileDescriptorProto>,
        rules: Rules,
    ) -> Result<(), Vec<Problem>> {
        let (order, mut problems) = import_order(&protos);
        let mut failed: HashSet<String> = problems.iter().map(|it| it.file().to_owned()).collect();
        let mut protos: Vec<_> = protos.into_iter().map(Some).collect();
        for proto in order.into_iter().filter_map(|position| protos[position].take()) {
            let name = proto.name().to_owned();
            if failed.contains(&name) || proto.dependency.iter().any(|it| failed.contains(it)) {
                failed.insert(name);
            } else if let Err(found) = self.build(proto, rules) {
                problems.extend(found);
                failed.insert(name);
            }
        }
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }

    pub(super) fn adopt(&mut self, root: &FileDescriptor) -> Result<(), Vec<Problem>> {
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
                    let imports =
                        file.get_dependencies().iter().chain(file.get_option_dependencies());
                    pending.extend(imports.rev().map(|import| (import, false)));
                }
            }
        }
        Ok(())
    }

    fn check_names_are_free(&self, file: &FileDescriptor) -> Result<(), Vec<Problem>> {
        let clash = |name: &str, as_package| {
            let clashing_file = self.files.clashing_file(name, as_package)?;
            Some(Problem::new(file.get_name(), name, build::already_defined(name, clashing_file)))
        };
        let packages = package_prefixes(file.get_package()).filter_map(|name| clash(name, true));
        let names = top_level_names(file).filter_map(|name| clash(&name, false));
        let problems: Vec<_> = packages.chain(names).collect();
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }
}
