//! What a name means in a file: C++'s scoping rules, over the files that it imports.

use indexmap::IndexSet;

use super::report::Rules;
use crate::descriptor::symbols::{FileSet, Symbol, SymbolTable, package_prefixes};
use crate::descriptor::{FileDescriptor, GenericDescriptor};
use crate::hash::{HashSet, RandomState};

/// The meaning of a name.
#[derive(Clone, Copy)]
pub(crate) enum Found<'a> {
    Local(Symbol),
    Imported(GenericDescriptor<'a>),
    Package,
}

impl Found<'_> {
    fn is_type(self) -> bool {
        matches!(
            self,
            Self::Local(Symbol::Message(_) | Symbol::Enum(_))
                | Self::Imported(GenericDescriptor::Message(_) | GenericDescriptor::Enum(_))
        )
    }

    fn has_members(self) -> bool {
        self.is_type()
            || matches!(
                self,
                Self::Package
                    | Self::Local(Symbol::Service(_))
                    | Self::Imported(GenericDescriptor::Service(_))
            )
    }
}

/// Whether a simple name may stop at an inner element that is not a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Type,
    Anything,
}

/// The files that a list of imports makes visible.
///
/// Public imports are followed only as far as a question needs, which keeps long chains cheap.
struct Visible<'a> {
    files: HashSet<&'a FileDescriptor>,
    packages: HashSet<&'a str>,
    pending: Vec<std::slice::Iter<'a, FileDescriptor>>,
}

impl<'a> Visible<'a> {
    fn new(imports: &'a [FileDescriptor]) -> Self {
        let mut visible =
            Self { files: HashSet::default(), packages: HashSet::default(), pending: Vec::new() };
        imports.iter().for_each(|file| visible.add(file));
        visible
    }

    fn add(&mut self, file: &'a FileDescriptor) {
        if self.files.insert(file) {
            if !self.packages.contains(file.get_package()) {
                self.packages.extend(package_prefixes(file.get_package()));
            }
            self.pending.push(file.get_public_dependencies().iter());
        }
    }

    fn ever(&mut self, holds: impl Fn(&Self) -> bool) -> bool {
        while !holds(self) {
            let Some(imports) = self.pending.pop() else { return false };
            imports.for_each(|file| self.add(file));
        }
        true
    }

    fn has_file(&mut self, file: &FileDescriptor) -> bool {
        self.ever(|visible| visible.files.contains(file))
    }

    fn has_package(&mut self, name: &str) -> bool {
        self.ever(|visible| visible.packages.contains(name))
    }
}

/// Resolves the names used in one file.
pub(crate) struct Scope<'a> {
    package: &'a str,
    symbols: &'a SymbolTable,
    files: &'a FileSet,
    imports: Visible<'a>,
    /// `import option` shows only extensions.
    option_imports: Visible<'a>,
    /// A file that has the name being resolved, but is not imported.
    not_imported: Option<&'a FileDescriptor>,
    /// Under any but protoc's, every file at hand counts as imported.
    rules: Rules,
    /// The files that were used only because of that.
    pub(crate) unlisted: IndexSet<&'a FileDescriptor, RandomState>,
    /// The full name that was looked for, the last time that a name was not found.
    pub(super) undefined: String,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(
        package: &'a str,
        symbols: &'a SymbolTable,
        imports: &'a [FileDescriptor],
        option_imports: &'a [FileDescriptor],
        files: &'a FileSet,
        rules: Rules,
    ) -> Self {
        Self {
            package,
            symbols,
            files,
            imports: Visible::new(imports),
            option_imports: Visible::new(option_imports),
            not_imported: None,
            rules,
            unlisted: IndexSet::default(),
            undefined: String::new(),
        }
    }

    /// The meaning of `name` within the message or package `scope`, or why it has none.
    ///
    /// The innermost scope that has the name's first part decides, even if it lacks the rest.
    pub(crate) fn resolve(
        &mut self,
        name: &str,
        mut scope: &str,
        wanted: Wanted,
    ) -> Result<Found<'a>, String> {
        self.not_imported = None;
        if let Some(full_name) = name.strip_prefix('.') {
            return self.require(full_name).ok_or_else(|| self.why_undefined(name));
        }
        let (first, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
        let mut candidate = String::with_capacity(scope.len() + 1 + name.len());
        while !scope.is_empty() {
            candidate.clear();
            candidate.extend([scope, ".", first]);
            match self.find(&candidate) {
                Some(found)
                    if rest.is_empty() && (wanted == Wanted::Anything || found.is_type()) =>
                {
                    return Ok(found);
                }
                Some(found) if !rest.is_empty() && found.has_members() => {
                    candidate.push_str(rest);
                    if self.rules == Rules::Registry && self.find(&candidate).is_none() {
                        scope = outer_of(scope);
                        continue;
                    }
                    return self.require(&candidate).ok_or_else(|| match self.not_imported {
                        Some(_) => self.why_undefined(name),
                        None => format!(
                            "\"{name}\" means \"{candidate}\" here, which is not defined. \
                             Inner scopes come first; \".{name}\" starts from the outermost."
                        ),
                    });
                }
                _ => {}
            }
            scope = outer_of(scope);
        }
        self.require(name).ok_or_else(|| self.why_undefined(name))
    }

    fn require(&mut self, full_name: &str) -> Option<Found<'a>> {
        self.find(full_name).or_else(|| {
            full_name.clone_into(&mut self.undefined);
            None
        })
    }

    fn why_undefined(&self, name: &str) -> String {
        match self.not_imported.map(FileDescriptor::get_name) {
            Some(file) => format!("\"{name}\" is defined in \"{file}\", which is not imported."),
            None => format!("\"{name}\" is not defined."),
        }
    }

    fn find(&mut self, full_name: &str) -> Option<Found<'a>> {
        if let Some(symbol) = self.symbols.get(full_name) {
            return Some(Found::Local(symbol));
        }
        let rest_of_package =
            self.package.strip_prefix(full_name).filter(|_| !full_name.is_empty());
        if rest_of_package.is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) {
            return Some(Found::Package);
        }
        let Some(element) = self.files.find(full_name) else {
            let is_visible = self.files.is_package(full_name)
                && (self.rules != Rules::Protoc
                    || self.imports.has_package(full_name)
                    || self.option_imports.has_package(full_name));
            return is_visible.then_some(Found::Package);
        };
        let file = element.get_file();
        if self.imports.has_file(file)
            || (element.as_field().is_some() && self.option_imports.has_file(file))
        {
            return Some(Found::Imported(element));
        }
        if self.rules != Rules::Protoc {
            self.unlisted.insert(file);
            return Some(Found::Imported(element));
        }
        self.not_imported = Some(file);
        None
    }
}

fn outer_of(scope: &str) -> &str {
    scope.rsplit_once('.').map_or("", |(outer, _)| outer)
}
