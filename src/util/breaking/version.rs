//! One version of a schema, and its comparison with an older one.

use super::checker::{BreakingChange, Checker};
use super::config::{BreakingConfig, Selection};
use super::files::declarations;
use super::index::{Index, Module};
use crate::descriptor::{DescriptorPool, FileDescriptor};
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
        let new = Index::new(&self.modules, &old.modules);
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
}

fn select(config: Option<&BreakingConfig>, rules: &[&str]) -> Result<Selection> {
    match config {
        Some(config) => config.select(rules),
        None => {
            BreakingConfig::default().select(if rules.is_empty() { &["WIRE_JSON"] } else { rules })
        }
    }
}
