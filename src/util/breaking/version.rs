//! One version of a schema, and how its files and types are paired with those of another.

use std::path::{Path, PathBuf};

use super::checker::{BreakingChange, Checker};
use super::config::{BreakingConfig, Selection};
use super::files::{are_alike, declarations};
use super::rules::{FILE_NO_DELETE, PACKAGE_NO_DELETE};
use crate::descriptor::{DescriptorPool, FieldDescriptor, FileDescriptor, GenericDescriptor};
use crate::hash::{HashMap, HashSet};
use crate::{Error, Result};

/// One version of a schema, to check for breaking changes as `buf breaking` does.
///
/// It comes from a pool, or from folders by `compile::SourceTree::to_version`. A version from
/// folders also knows its modules, their rules in buf.yaml, and which files are only imports.
#[derive(Clone, Debug)]
pub struct SchemaVersion {
    pub(crate) modules: Vec<Module>,
}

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

/// Each side may import its own version of the built-in files, which are no part of the schema.
fn is_built_in(file: &FileDescriptor) -> bool {
    file.get_name().starts_with("google/protobuf/")
}

impl From<&DescriptorPool> for SchemaVersion {
    fn from(pool: &DescriptorPool) -> Self {
        let imported: HashSet<_> = (pool.get_files())
            .flat_map(|it| it.get_dependencies().iter().chain(it.get_option_dependencies()))
            .collect();
        let own = pool.get_files().filter(|it| !(is_built_in(it) && imported.contains(it)));
        let files = own.map(|it| (None, it.clone())).collect();
        Self { modules: vec![Module { pool: pool.clone(), files, folder: None, config: None }] }
    }
}

impl SchemaVersion {
    /// The breaking changes from `old` to this version, by file and line.
    ///
    /// `rules` are buf's names of rules or categories, and replace buf.yaml's `use` and `except`.
    /// If it is empty, each module has the rules of its buf.yaml, or without one `WIRE_JSON`.
    ///
    /// # Errors
    ///
    /// If a rule is unknown, or nothing is found because the versions have nothing in common.
    pub fn breaking_changes_from(&self, old: &Self, rules: &[&str]) -> Result<Vec<BreakingChange>> {
        match self.compare(old, rules)? {
            (changes, false) if changes.is_empty() => Err(Error::illegal_argument(
                "the two schemas have no type or service in common, so nothing was compared",
            )),
            (changes, _) => Ok(changes),
        }
    }

    /// The changes from `old`, and whether the versions have anything in common.
    pub(super) fn compare(
        &self,
        old: &Self,
        rules: &[&str],
    ) -> Result<(Vec<BreakingChange>, bool)> {
        let new = Index::new(self, old);
        let (mut changes, mut shares_anything) = (Vec::new(), false);
        for module in &old.modules {
            // As in buf, a module's rules also apply to what it imports from other modules.
            let own: HashSet<_> = module.files.iter().map(|(_, file)| file).collect();
            let imports =
                module.pool.get_files().filter(|it| !is_built_in(it) && !own.contains(it));
            let mut files: Vec<_> = (module.files.iter())
                .map(|(path, file)| (path.as_deref(), file, true))
                .chain(imports.map(|file| (None, file, false)))
                .collect();
            // As in buf, a deleted package is reported at the first of its files by name.
            files.sort_by_key(|(_, file, _)| file.get_name());
            let successor = new.successor_of(module);
            let (mut selections, mut packages) = (HashMap::default(), HashSet::default());
            for (path, old_file, is_own) in files {
                let paired = new.counterpart(module, successor, path, old_file);
                if !is_own && paired.is_none() {
                    // An import that is no longer needed has not been deleted.
                    continue;
                }
                let home = paired.map(|(home, _)| home).or(successor).unwrap_or(0);
                let config = self.modules[home].config.as_ref().or(module.config.as_ref());
                if let std::collections::hash_map::Entry::Vacant(entry) = selections.entry(home) {
                    entry.insert(select(config, rules)?);
                }
                let (selection, changes) = (&selections[&home], &mut changes);
                let mut checker = Checker { selection, old_file, changes };
                let shares_types = new.compare_declarations(&mut checker, home);
                let new_file = paired.map(|(_, file)| file);
                new_file.inspect(|file| checker.file(file));
                if is_own {
                    let is_first = packages.insert(old_file.get_package());
                    new.report_deletions(&mut checker, successor, new_file, is_first);
                    // A shared file name alone may be chance, unless buf.yaml vouches for it.
                    let is_empty = |file: &FileDescriptor| declarations(file).next().is_none();
                    let is_vouched =
                        |file| config.is_some() || is_empty(old_file) || is_empty(file);
                    shares_anything |= shares_types || new_file.is_some_and(is_vouched);
                }
            }
        }
        changes.sort();
        changes.dedup();
        Ok((changes, shares_anything))
    }

    /// The own files of every module, each with the module's position and its own path.
    fn files(&self) -> impl Iterator<Item = (usize, Option<&Path>, &FileDescriptor)> {
        self.modules.iter().enumerate().flat_map(|(position, module)| {
            module.files.iter().map(move |(path, file)| (position, path.as_deref(), file))
        })
    }
}

fn select(config: Option<&BreakingConfig>, rules: &[&str]) -> Result<Selection> {
    match config {
        Some(config) => config.select(rules),
        None => {
            BreakingConfig::default().select(if rules.is_empty() { &["WIRE_JSON"] } else { rules })
        }
    }
}

/// A file of the new version, after the position of its module.
type Located<'a> = (usize, &'a FileDescriptor);

/// Finds the new version's files, packages and extensions.
struct Index<'a> {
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
    fn new(version: &'a SchemaVersion, old: &'a SchemaVersion) -> Self {
        let (by_path, by_name, packages, extensions, by_ending) = Default::default();
        let modules = &version.modules;
        let mut index = Self { modules, by_path, by_name, packages, extensions, by_ending };
        for (position, path, file) in version.files() {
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

    /// Pairs the names in a descriptor set with the paths of a folder that end in them. Without
    /// buf.yaml a file's name is inferred from its package, and so changes when the package does.
    fn pair_by_ending(&mut self, new: &'a SchemaVersion, old: &'a SchemaVersion) {
        let unmatched = |version: &'a SchemaVersion, other: &'a SchemaVersion| {
            let names: HashSet<_> = other.files().map(|(_, _, file)| file.get_name()).collect();
            version.files().filter(move |&(position, _, file)| {
                version.modules[position].config.is_none() && !names.contains(file.get_name())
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

    /// The position of the new module that buf.yaml declares at the same root as `old`. Of several
    /// there, the one that has its files.
    fn successor_of(&self, old: &Module) -> Option<usize> {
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
    fn counterpart(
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
    fn compare_declarations(&self, checker: &mut Checker<'_>, home: usize) -> bool {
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
    fn report_deletions(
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
