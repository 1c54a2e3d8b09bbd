//! The packages and types whose code is in other crates.

use std::collections::{BTreeMap, HashSet};

use protomirror::descriptor::{FileDescriptor, GenericDescriptor};

use crate::names::Home;
use crate::{Error, Result, builtin};

/// By the full name of a package or a type, its Rust path in another crate.
#[derive(Clone, Debug, Default)]
pub(crate) struct Externs(BTreeMap<String, String>);

impl Externs {
    pub(crate) fn insert(&mut self, name: &str, rust_path: String) {
        self.0.insert(name.trim_start_matches('.').to_owned(), rust_path);
    }

    /// Where the code of each file is. That of the `inputs` is always generated here.
    pub(crate) fn homes<'f>(
        &self,
        files: &'f [FileDescriptor],
        inputs: &[FileDescriptor],
    ) -> Result<Vec<(&'f FileDescriptor, Home)>> {
        let inputs: HashSet<_> = inputs.iter().collect();
        let mut homes: Vec<_> = (files.iter())
            .map(|it| (it, builtin::home(it).unwrap_or_else(|| Home::local(it.get_package()))))
            .collect();
        // A package comes before what lies in it, so the narrowest entry decides.
        for (name, rust_path) in &self.0 {
            check_path(name, rust_path)?;
            let (mut is_used, mut problem) = (false, "matches no package or type that is imported");
            for (file, home) in &mut homes {
                match home_under(name, rust_path, file)? {
                    None => {}
                    Some(_) if builtin::home(file).is_some() => {
                        problem = "matches only the well-known types, which the runtime has";
                    }
                    Some(_) if inputs.contains(file) => {
                        problem = "matches only inputs, which are always generated; \
                                   leave its files out of the inputs";
                    }
                    Some(foreign) => (*home, is_used) = (foreign, true),
                }
            }
            if !is_used {
                return Err(Error::new(format_args!("the extern package {name:?} {problem}")));
            }
        }
        check_public_imports(&homes)?;
        Ok(homes)
    }
}

fn check_path(name: &str, rust_path: &str) -> Result<()> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_:#".contains(&byte) || byte > 127;
    if rust_path.bytes().all(is_plain) && syn::parse_str::<syn::Path>(rust_path).is_ok() {
        return Ok(());
    }
    Err(Error::new(format_args!("the extern package {name:?} has {rust_path:?} for a Rust path")))
}

/// The home of `file`, if `name` is its package, a package around that, or one of its types.
///
/// A type brings its whole file, because the other crate has the descriptor that they share.
fn home_under(name: &str, rust_path: &str, file: &FileDescriptor) -> Result<Option<Home>> {
    let package = file.get_package();
    if let Some(below) = package.strip_prefix(name)
        && (below.is_empty() || below.starts_with('.'))
    {
        return Ok(Some(Home::below(rust_path, below)));
    }
    let symbol = file.find_symbol(name);
    if !matches!(symbol, Some(GenericDescriptor::Message(_) | GenericDescriptor::Enum(_))) {
        return Ok(None);
    }
    let depth = name[package.len()..].trim_start_matches('.').split('.').count();
    match rust_path.rsplitn(depth + 1, "::").nth(depth) {
        Some(module) if !module.is_empty() => Ok(Some(Home::below(module, ""))),
        _ => Err(Error::new(format_args!(
            "expected the path of {name} in its package's module, found {rust_path:?}"
        ))),
    }
}

/// Such a file would have two descriptors in one scope: the other crate's, and ours.
fn check_public_imports(homes: &[(&FileDescriptor, Home)]) -> Result<()> {
    let local: HashSet<_> = homes.iter().filter(|it| it.1.is_local()).map(|it| it.0).collect();
    for (file, _) in homes.iter().filter(|(_, home)| !home.is_local()) {
        if let Some(import) = file.get_public_dependencies().iter().find(|it| local.contains(it)) {
            let (file, import) = (file.get_name(), import.get_name());
            return Err(Error::new(format_args!(
                "the extern file {file:?} imports {import:?} publicly, so that must be extern too"
            )));
        }
    }
    Ok(())
}
