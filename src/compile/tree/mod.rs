//! A schema from folders of .proto files, of which only what is needed has to compile.
//!
//! `workspace` reads buf's configuration, `scan` finds the files, and `imports` links them. A
//! compilation then hands the compiler just their `closure`, as sources in memory.

mod buf_yaml;
mod closure;
mod imports;
mod lazy;
mod scan;
mod workspace;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use self::closure::Closure;
use self::imports::Links;
pub use self::lazy::LazyPool;
use self::scan::{Membership, Scan};
use self::workspace::problem;
use super::{Compilation, Compiler, Outline, builtin};
use crate::descriptor::{Descriptor, DescriptorPool};
use crate::hash::{HashMap, HashSet};
use crate::util::{Module, SchemaVersion};
use crate::{Error, Problem, Result};

/// The .proto files in some folders, with their imports resolved. It needs the feature `yaml`.
///
/// The import roots are the modules of buf.yaml or buf.work.yaml, in the folders or above them.
/// Without those, they are inferred from the files' imports and packages. Scanning reads each
/// file's [`Outline`], and compiles nothing.
///
/// ```no_run
/// use protomirror::compile::{Compiler, SourceTree};
///
/// let tree = SourceTree::scan(["protos"], &Compiler::new())?;
/// let pool = tree.compile_declaring("shop.Order")?;
/// # Ok::<(), protomirror::Error>(())
/// ```
pub struct SourceTree {
    /// The options and include paths of every compilation.
    compiler: Compiler,
    scan: Scan,
    /// The links of each file in `scan`.
    links: Vec<Links>,
}

impl SourceTree {
    /// Scans `paths`, each a folder or one file. A file that is named by itself is always compiled.
    ///
    /// `compiler` gives the options, and its include paths serve imports that the folders lack.
    /// Links are followed, and a file that has several paths counts once.
    ///
    /// # Errors
    ///
    /// If a path is missing, buf's configuration in it is invalid, or there is no .proto file.
    pub fn scan(paths: impl IntoIterator<Item: AsRef<Path>>, compiler: &Compiler) -> Result<Self> {
        let mut scan = Scan::new(paths.into_iter())?;
        if scan.files.iter().all(|file| file.membership > Membership::Member) {
            let empty = scan.tops.iter().map(|top| problem(top, "There is no .proto file in it."));
            let problems =
                if scan.unreadable.is_empty() { empty.collect() } else { scan.unreadable };
            return Err(problems.into());
        }
        let links = imports::link(&mut scan, &compiler.sources);
        Ok(Self { compiler: compiler.clone(), scan, links })
    }

    /// Compiles every file that can be compiled, and passes over the others.
    pub fn compile_valid(&self) -> Result<DescriptorPool> {
        let members: Vec<_> = self.files(Membership::Member).collect();
        Ok(self.compile(&[], &members)?.0)
    }

    /// Compiles the files that declare `name`, which is the full name of a type, an extension, a
    /// service or a method, or else an end of one.
    ///
    /// If their messages can hold extensions or an `Any`, the valid files that may declare those
    /// are added. If nothing has the name, the result is that of [`Self::compile_valid`].
    pub fn compile_declaring(&self, name: &str) -> Result<DescriptorPool> {
        let (pool, files) = self.compile_with_extensions(name)?;
        match files {
            Some(files) => Ok(self.compile(&files, &Vec::from_iter(self.companions()))?.0),
            None => Ok(pool),
        }
    }

    /// Like [`compile_declaring`](Self::compile_declaring), but a file that only an `Any` may need is
    /// compiled when one does. In a large tree that saves nearly all of the time.
    pub fn compile_lazily(self, name: &str) -> Result<LazyPool> {
        let (pool, files) = self.compile_with_extensions(name)?;
        Ok(LazyPool::new(pool, files.map(|it| (self, it))))
    }

    /// The pool of the files that declare `name`, and of those that may extend their messages. If those
    /// can hold an `Any`, it gives the declaring files too.
    fn compile_with_extensions(&self, name: &str) -> Result<(DescriptorPool, Option<Vec<usize>>)> {
        let declaring = self.declaring(name)?;
        if declaring.is_empty() {
            // An import or a built-in file may still have the name. If not, an unreadable one may.
            let declares =
                |it: &Outline| it.declarations.iter().any(|it| scope_of(it, name).is_some());
            if self.scan.unreadable.is_empty()
                || self.scan.files.iter().any(|file| declares(&file.outline))
                || builtin::sources().any(|source| declares(&Outline::of(source)))
            {
                return Ok((self.compile_valid()?, None));
            }
            let missing = Problem::new(name, name, "No file that could be read declares it.");
            return Err([&[missing], &self.scan.unreadable[..]].concat().into());
        }
        let files: Vec<_> = declaring.values().copied().collect();
        let (pool, _) = self.compile(&files, &[]).map_err(|error| {
            if declaring.len() == 1 {
                return error;
            }
            let choices = declaring.keys().copied().collect::<Vec<_>>().join(", ");
            let ambiguity = Problem::new(name, name, format!("It may mean any of {choices}."));
            [&[ambiguity], error.problems()].concat().into()
        })?;
        let own = || {
            pool.all_message_types()
                .filter(|it| !it.get_full_name().starts_with("google.protobuf."))
        };
        let holds_any =
            (own().flat_map(Descriptor::get_fields).filter_map(|it| it.get_message_type()))
                .any(|it| it.get_full_name() == "google.protobuf.Any");
        let extends = |&file: &usize| !self.scan.files[file].outline.extendees.is_empty();
        let extending: Vec<_> = self.companions().filter(extends).collect();
        let pool =
            match !extending.is_empty() && (holds_any || own().any(Descriptor::is_extendable)) {
                true => self.compile(&files, &extending)?.0,
                false => pool,
            };
        Ok((pool, holds_any.then_some(files)))
    }

    /// Compiles all of the schema, module by module, to check it for breaking changes.
    ///
    /// # Errors
    ///
    /// If any of its files or folders cannot be read, or any of its files does not compile.
    pub fn to_version(&self) -> Result<SchemaVersion> {
        if !self.scan.unreadable.is_empty() {
            return Err(self.scan.unreadable.clone().into());
        }
        let members: Vec<_> =
            self.files(Membership::Input).chain(self.files(Membership::Member)).collect();
        // Files outside any module are compiled together, unless two roots have files of one name.
        let mut names = HashSet::default();
        let mut loose = members.iter().filter(|&&file| self.scan.files[file].module.is_none());
        let splits_by_root = !loose.all(|&file| names.insert(&self.links[file].name));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for file in members {
            let module = self.scan.files[file].module;
            let root = (module.is_none() && splits_by_root).then(|| &self.links[file].root);
            groups.entry((module, root)).or_default().push(file);
        }
        let compile = |((module, _), files): ((Option<usize>, _), Vec<usize>)| {
            let (pool, names) = self.compile_exactly(&files, &[])?;
            let files = files.iter().filter_map(|&file| {
                let descriptor = pool.find_file_by_name(&names[&file])?;
                Some((self.below_top(&self.scan.files[file].path), descriptor.clone()))
            });
            let module = module.map(|it| &self.scan.modules[it].1);
            let folder = module.and_then(|it| self.below_top(&it.root));
            Ok(Module {
                files: files.collect(),
                pool,
                folder,
                config: module.map(|it| it.breaking.clone()),
            })
        };
        Ok(SchemaVersion { modules: groups.into_iter().map(compile).collect::<Result<_>>()? })
    }

    fn files(&self, membership: Membership) -> impl Iterator<Item = usize> {
        (0..self.links.len()).filter(move |&file| self.scan.files[file].membership == membership)
    }

    fn below_top(&self, path: &Path) -> Option<PathBuf> {
        self.scan.tops.iter().find_map(|top| Some(path.strip_prefix(top).ok()?.to_owned()))
    }

    /// The full names that `name` may mean, each with the file that declares it.
    fn declaring(&self, name: &str) -> Result<BTreeMap<&str, usize>> {
        let mut found = BTreeMap::<_, Vec<_>>::new();
        for (position, file) in self.scan.files.iter().enumerate() {
            for declared in file
                .outline
                .declarations
                .iter()
                .filter(|_| file.membership < Membership::ImportOnly)
            {
                if let Some(scope) = scope_of(declared, name) {
                    let rank = (!scope.is_empty(), file.membership > Membership::Member);
                    found.entry((rank, &**declared)).or_default().push(position);
                }
            }
        }
        // A full name beats the end of one, and then a module's file beats one outside the modules.
        let best = found.first_key_value().map(|(&(rank, _), _)| rank);
        let found = found.into_iter().take_while(|&((rank, _), _)| Some(rank) == best);
        found.map(|((_, name), files)| Ok((name, self.choose_copy(name, &files)?))).collect()
    }

    /// The first valid one of `files`, which all declare `name`. It is an error if another differs.
    fn choose_copy(&self, name: &str, files: &[usize]) -> Result<usize> {
        let first = &self.scan.files[files[0]];
        if files.len() == 1 || first.membership == Membership::Input {
            return Ok(files[0]);
        }
        let mut valid = files.iter().filter_map(|&file| {
            let (pool, names) = self.compile_exactly(&[file], &[]).ok()?;
            Some((file, pool.find_file_by_name(&names[&file])?.clone()))
        });
        let Some((chosen, content)) = valid.next() else { return Ok(files[0]) };
        let content = content.to_proto();
        match valid.find(|(_, other)| other.to_proto().message_type != content.message_type) {
            None => Ok(chosen),
            Some((other, _)) => {
                let [chosen, other] = [chosen, other].map(|it| self.scan.files[it].path.display());
                let message = format!("{chosen} and {other} both declare {name}; name one of them");
                Err(Error::illegal_argument(message))
            }
        }
    }

    /// The files that may declare what a message holds without importing it.
    fn companions(&self) -> impl Iterator<Item = usize> {
        self.files(Membership::Member).chain(self.files(Membership::Outside))
    }

    /// Like [`Self::compile_exactly`], with the files that were named by themselves.
    fn compile(&self, required: &[usize], optional: &[usize]) -> Result<Compiled> {
        self.compile_exactly(&self.inputs_and(required), optional)
    }

    fn inputs_and(&self, others: &[usize]) -> Vec<usize> {
        self.files(Membership::Input).chain(others.iter().copied()).collect()
    }

    /// Compiles the `required` files, and those of the `optional` ones that are valid.
    fn compile_exactly(&self, required: &[usize], optional: &[usize]) -> Result<Compiled> {
        let (compiled, names) = self.compilation(required, optional)?;
        Ok((compiled.to_pool()?, names))
    }

    fn compilation(&self, required: &[usize], optional: &[usize]) -> Result<(Compilation, Names)> {
        let mut closure = Closure::new(&self.scan, &self.links);
        let clashes = closure.add(required);
        if !clashes.is_empty() {
            return Err(clashes.into());
        }
        closure.add(optional);
        let mut compiler = self.compiler.clone();
        for (name, file) in &closure.files {
            if let Some(file) = file.filter(|file| closure.reached[file]) {
                compiler.source(name, &*self.scan.files[file].text);
            }
        }
        optional.iter().for_each(|file| _ = compiler.optional_input(&closure.names[file]));
        let compiled = compiler.compile(required.iter().map(|file| &closure.names[file]));
        let compiled = compiled
            .map_err(|error| [error.problems(), &self.explain_missing(&closure)].concat())?;
        Ok((compiled, closure.names))
    }

    /// The likely causes of the imports in `closure` that were not found, if there are any.
    fn explain_missing(&self, closure: &Closure<'_>) -> Vec<Problem> {
        let is_missing = |(name, file): (&String, &Option<usize>)| {
            file.is_none() && self.compiler.sources.read(name).is_err()
        };
        if !closure.files.iter().any(is_missing) {
            return Vec::new();
        }
        let with_deps = self.scan.modules.iter().find(|(_, module)| module.has_deps);
        let advice =
            "Its deps are not downloaded. Put what `buf export` writes on an include path.";
        let advice = with_deps.map(|(_, module)| problem(&module.breaking.source, advice));
        self.scan.unreadable.iter().cloned().chain(advice).collect()
    }
}

/// The part of `full_name` before `name`, if `name` is all of it or its last parts.
fn scope_of<'n>(full_name: &'n str, name: &str) -> Option<&'n str> {
    let scope = full_name.strip_suffix(name.trim_start_matches('.'))?;
    (scope.is_empty() || scope.ends_with('.')).then_some(scope)
}

impl fmt::Debug for SourceTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SourceTree").field("paths", &self.scan.tops).finish_non_exhaustive()
    }
}

/// The name that each of the tree's files has in a compilation.
type Names = HashMap<usize, String>;
type Compiled = (DescriptorPool, Names);
