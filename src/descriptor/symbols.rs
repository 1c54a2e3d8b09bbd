//! Tables of full names: of one file, and across a set of files.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use indexmap::IndexMap;

use super::name::{Name, NameSpan};
use super::{FileDescriptor, GenericDescriptor};
use crate::hash::RandomState;

/// An element of a file, by its position in the file's list of that kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    Message(usize),
    Field(usize),
    Oneof(usize),
    Enum(usize),
    EnumValue(usize),
    Service(usize),
    Method(usize),
}

/// The elements of one file by full name.
#[derive(Default)]
pub(crate) struct SymbolTable {
    /// The string in which all of the file's names lie.
    pub(super) names: Arc<str>,
    symbols: HashTable<(NameSpan, Symbol)>,
    hasher: RandomState,
}

impl SymbolTable {
    pub(super) fn with_capacity(names: &str, len: usize) -> Self {
        let symbols = HashTable::with_capacity(len);
        Self { names: names.into(), symbols, hasher: RandomState::default() }
    }

    pub(super) fn get(&self, full_name: &str) -> Option<Symbol> {
        let is_it = |(name, _): &(NameSpan, _)| name.full(&self.names) == full_name;
        Some(self.symbols.find(self.hasher.hash_one(full_name), is_it)?.1)
    }

    /// Adds `symbol`, unless its name is taken. It then lends the symbol that has the name.
    pub(super) fn try_insert(&mut self, name: NameSpan, symbol: Symbol) -> Option<&mut Symbol> {
        let text = |it: &(NameSpan, Symbol)| it.0.full(&self.names);
        let (new, hash) = ((name, symbol), |it: &_| self.hasher.hash_one(text(it)));
        match self.symbols.entry(hash(&new), |it| text(it) == text(&new), hash) {
            Entry::Occupied(entry) => Some(&mut entry.into_mut().1),
            Entry::Vacant(entry) => {
                entry.insert(new);
                None
            }
        }
    }
}

/// `a`, `a.b` and `a.b.c` for the package `a.b.c`.
pub(super) fn package_prefixes(package: &str) -> impl Iterator<Item = &str> {
    let outer = package.match_indices('.').map(|(dot, _)| &package[..dot]);
    outer.chain((!package.is_empty()).then_some(package))
}

/// The names that `file` declares directly in its package.
pub(super) fn top_level_names(file: &FileDescriptor) -> impl Iterator<Item = Name> {
    let enums = file.get_enum_types().iter();
    let values = enums.clone().flat_map(|enum_type| enum_type.get_values());
    let values = values.map(|it| Name::new(file.get_package(), it.get_name()));
    (file.get_message_types().iter().map(|it| &it.0.name))
        .chain(enums.map(|it| &it.0.name))
        .chain(file.get_services().iter().map(|it| &it.0.name))
        .chain(file.get_extensions().iter().map(|it| &it.0.name))
        .cloned()
        .chain(values)
}

/// Who declares a package or a name directly in one.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    /// The position of the file; for a package, of the first.
    file: usize,
    is_package: bool,
}

/// Files by name, and their elements by full name.
///
/// Only packages and top-level names are indexed. A deeper name is looked up in the file that
/// declares its top-level part, and cannot clash unless that part does.
#[derive(Clone, Default)]
pub(crate) struct FileSet {
    files: IndexMap<Box<str>, FileDescriptor, RandomState>,
    claims: IndexMap<Name, Claim, RandomState>,
}

impl FileSet {
    /// `imports` and all that they import publicly.
    pub(crate) fn visible_through<'a>(
        imports: impl IntoIterator<Item = &'a FileDescriptor>,
    ) -> Self {
        let mut set = Self::default();
        imports.into_iter().for_each(|file| set.insert(file));
        let mut next = 0;
        while let Some((_, file)) = set.files.get_index(next) {
            file.clone().get_public_dependencies().iter().for_each(|file| set.insert(file));
            next += 1;
        }
        set
    }

    /// Adds `file` unless its name is taken. Names that are claimed already keep their meaning.
    pub(crate) fn insert(&mut self, file: &FileDescriptor) {
        if self.files.contains_key(file.get_name()) {
            return;
        }
        let (position, _) = self.files.insert_full(file.get_name().into(), file.clone());
        for package in package_prefixes(file.get_package()) {
            if !self.claims.contains_key(package) {
                self.claims
                    .insert(Name::new("", package), Claim { file: position, is_package: true });
            }
        }
        for name in top_level_names(file) {
            self.claims.entry(name).or_insert(Claim { file: position, is_package: false });
        }
    }

    /// Forgets all but the first `len` files.
    pub(super) fn truncate(&mut self, len: usize) {
        self.claims.truncate(self.claims.partition_point(|_, claim| claim.file < len));
        self.files.truncate(len);
    }

    /// The files in order of insertion.
    pub(crate) fn files(&self) -> impl ExactSizeIterator<Item = &FileDescriptor> {
        self.files.values()
    }

    pub(crate) fn file(&self, name: &str) -> Option<&FileDescriptor> {
        self.files.get(name)
    }

    pub(super) fn is_package(&self, name: &str) -> bool {
        self.claims.get(name).is_some_and(|claim| claim.is_package)
    }

    /// The file that already declares `name`, if that clashes with a package or an element of this
    /// name.
    pub(super) fn clashing_file(&self, name: &str, as_package: bool) -> Option<&FileDescriptor> {
        let claim = self.claims.get(name).filter(|claim| !(claim.is_package && as_package))?;
        Some(&self.files[claim.file])
    }

    pub(crate) fn find(&self, full_name: &str) -> Option<GenericDescriptor<'_>> {
        let mut claims = package_prefixes(full_name).map_while(|outer| self.claims.get(outer));
        let top_level = claims.find(|claim| !claim.is_package)?;
        self.files[top_level.file].find_symbol(full_name)
    }
}
