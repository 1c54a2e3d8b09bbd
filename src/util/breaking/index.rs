//! Finds the new version of each old file and declaration.

use std::path::{Path, PathBuf};

use super::checker::Checker;
use super::config::BreakingConfig;
use super::files::{are_alike, declarations};
use super::rules::{FILE_NO_DELETE, PACKAGE_NO_DELETE};
use crate::descriptor::{DescriptorPool, FieldDescriptor, FileDescriptor, GenericDescriptor};
use crate::hash::{HashMap, HashSet};

/// Files that were compiled together, and are checked by the same rules.
#[derive(Clone, Debug)]
pub(crate) struct Module {
    /// The module's files and all that they import.
    pub(crate) pool: DescriptorPool,
    /// The module's own files, each with its path below the scanned folder if it came from one.
    pub(crate) files: Vec<(Option<PathBuf>, FileDescriptor)>,
    /// The module's root, if it lies at or below the scanned folder.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) config: Option<BreakingConfig>,
}

/// The own files of every module, each with the module's position and its own path.
fn own_files(modules: &[Module]) -> impl Iterator<Item = (usize, Option<&Path>, &FileDescriptor)> {
    modules.iter().enumerate().flat_map(|(position, module)| {
        module.files.iter().map(move |(path, file)| (position, path.as_deref(), file))
    })
}

/// A file of the new version, after the position of its module.
type Located<'a> = (usize, &'a FileDescriptor);

/// Finds the new version's files, packages and extensions.
pub(super) struct Index<'a> {
    modules: &'a [Module],
    by_path: HashMap<&'a Path, Located<'a>>,
    by_name: HashMap<&'a str, Located<'a>>,
    /// Each package, with the positions of the modules whose pools have it.
    packages: HashMap<&'a str, HashSet<usize>>,
    /// Each extension by its module, extendee and number.
    extensions: HashMap<(usize, &'a str, u32), &'a FieldDescriptor>,
    /// The new counterparts of old files that are paired by the end of a path, by their old names.
    by_ending: HashMap<&'a str, Located<'a>>,
}

impl<'a> Index<'a> {
    pub(super) fn new(version: &'a [Module], old: &'a [Module]) -> Self {
        let (by_path, by_name, packages, extensions, by_ending) = Default::default();
        let modules = version;
        let mut index = Self { modules, by_path, by_name, packages, extensions, by_ending };
        for (position, path, file) in own_files(version) {
            index.by_path.extend(path.map(|path| (path, (position, file))));
            index.by_name.entry(file.get_name()).or_insert((position, file));
        }
        for (position, module) in modules.iter().enumerate() {
            for file in module.pool.get_files() {
                index.by_name.entry(file.get_name()).or_insert((position, file));
                index.packages.entry(file.get_package()).or_default().insert(position);
            }
            for field in module.pool.all_extensions() {
                let extendee = field.get_containing_type().get_full_name();
                index.extensions.insert((position, extendee, field.get_number()), field);
            }
        }
        index.pair_by_ending(version, old);
        index
    }

    /// Pairs old and new files that did not match by name, when one version is a descriptor set and
    /// the other a folder without buf.yaml. A file of the set is paired with the file whose path
    /// ends in its name. This is needed because the folder's file names are inferred from their
    /// packages, so changing a package would otherwise look like deleting the file.
    fn pair_by_ending(&mut self, new: &'a [Module], old: &'a [Module]) {
        let unmatched = |version: &'a [Module], other: &'a [Module]| {
            let names: HashSet<_> = own_files(other).map(|(_, _, file)| file.get_name()).collect();
            own_files(version).filter(move |&(position, _, file)| {
                version[position].config.is_none() && !names.contains(file.get_name())
            })
        };
        let names_in_set = |version, other| -> HashMap<&Path, Located<'a>> {
            (unmatched(version, other).filter(|(_, path, _)| path.is_none()))
                .map(|(position, _, file)| (Path::new(file.get_name()), (position, file)))
                .collect()
        };
        let find = |names: &HashMap<&Path, Located<'a>>, path: Option<&Path>| {
            let mut ending = path?.components();
            std::iter::from_fn(|| Some(ending.as_path()).filter(|_| ending.next().is_some()))
                .find_map(|ending| names.get(ending).copied())
        };
        let (old_names, new_names) = (names_in_set(old, new), names_in_set(new, old));
        for (position, path, file) in unmatched(new, old) {
            let found = find(&old_names, path);
            self.by_ending.extend(found.map(|(_, old)| (old.get_name(), (position, file))));
        }
        for (_, path, file) in unmatched(old, new) {
            self.by_ending.extend(find(&new_names, path).map(|new| (file.get_name(), new)));
        }
    }

    /// The index of the new version's module that buf.yaml declares at the same root as `old`. If
    /// several share that root, one that contains a file of `old` is preferred.
    pub(super) fn successor_of(&self, old: &Module) -> Option<usize> {
        let at_same_root = (0..self.modules.len()).filter(|&position| {
            let new = &self.modules[position];
            new.config.is_some() && old.config.is_some() && new.folder == old.folder
        });
        at_same_root.min_by_key(|&position| {
            let is_own =
                |path: &PathBuf| self.by_path.get(&**path).is_some_and(|it| it.0 == position);
            !old.files.iter().filter_map(|(path, _)| path.as_ref()).any(is_own)
        })
    }

    /// The new version of `file`: the one at the same path, or else the one of the same name.
    pub(super) fn counterpart(
        &self,
        module: &Module,
        successor: Option<usize>,
        path: Option<&Path>,
        file: &FileDescriptor,
    ) -> Option<Located<'a>> {
        // A file that stays in place while its module's root moves is imported under a new name.
        let is_renamed = |new: &Module| {
            let is_declared = |it: &Module| it.config.is_some() && it.folder.is_some();
            is_declared(module) && is_declared(new) && module.folder != new.folder
        };
        let by_path = path.and_then(|path| self.by_path.get(path).copied());
        let name = file.get_name();
        by_path.filter(|&(home, _)| !is_renamed(&self.modules[home])).or_else(|| match successor {
            Some(home) => Some((home, self.modules[home].pool.find_file_by_name(name)?)),
            None => self.by_name.get(name).or(self.by_ending.get(name)).copied(),
        })
    }

    /// The new declaration with the name and kind of `old`, in the module at `position`.
    fn find(&self, position: usize, old: GenericDescriptor<'_>) -> Option<GenericDescriptor<'a>> {
        let found = self.modules[position].pool.find_symbol(old.get_full_name());
        found.filter(|&new| are_alike(old, new))
    }

    /// Compares each declaration of the old file with its new version, which is looked for first in
    /// the module at `home`. Says whether there was any.
    pub(super) fn compare_declarations(&self, checker: &mut Checker<'_>, home: usize) -> bool {
        use GenericDescriptor::{Enum, Field, Message, Service};
        let mut found_any = false;
        for old in declarations(checker.old_file) {
            let new = std::iter::once(home).chain(0..self.modules.len()).find_map(|position| {
                let Field(field) = old else { return self.find(position, old) };
                let extendee = field.get_containing_type().get_full_name();
                self.extensions.get(&(position, extendee, field.get_number())).map(|it| Field(it))
            });
            match (old, new) {
                (Message(old), Some(Message(new))) => checker.message(old, new),
                (Enum(old), Some(Enum(new))) => checker.enumeration(old, new),
                (Field(old), Some(Field(new))) => checker.field(old, new),
                (Service(old), Some(Service(new))) => checker.service(old, new),
                _ => continue,
            }
            found_any = true;
        }
        found_any
    }

    /// Reports the old file, its package or its declarations, if they are gone from the module
    /// `successor`, or without one from every module.
    pub(super) fn report_deletions(
        &self,
        checker: &mut Checker<'_>,
        successor: Option<usize>,
        new_file: Option<&FileDescriptor>,
        is_first_of_package: bool,
    ) {
        let (file, package) = (checker.old_file, checker.old_file.get_package());
        if new_file.is_none() {
            checker.report_at(FILE_NO_DELETE, file, || None, "the file was deleted");
        }
        let holders = self.packages.get(package).into_iter().flatten().copied();
        let holders: Vec<_> = holders.filter(|&it| successor.is_none_or(|own| own == it)).collect();
        if holders.is_empty() {
            if is_first_of_package {
                let message = format_args!("the package {package:?} was deleted");
                checker.report_at(PACKAGE_NO_DELETE, file, || None, message);
            }
            return;
        }
        for old in declarations(file) {
            let mut found = holders.iter().filter_map(|&position| self.find(position, old));
            if !found.any(|new| new.get_file().get_package() == package) {
                checker.left_package(old, new_file);
            }
        }
    }
}
