//! Compiles the files of a tree as `Any`s name their types.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::SourceTree;
use super::scan::Membership;
use crate::descriptor::{Descriptor, DescriptorPool, FileDescriptor};
use crate::hash::HashMap;
use crate::textual::type_registry::{DeferredTypes, TypeRegistry};

/// Each single file has its imports compiled again, so after this many the whole tree is.
const SINGLE_FILES: usize = 32;

/// The result of [`SourceTree::compile_lazily`]. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct LazyPool {
    pool: DescriptorPool,
    rest: Option<Arc<Rest>>,
}

/// The files that have not been compiled at first.
struct Rest {
    tree: SourceTree,
    /// The files that declare the wanted name.
    declaring: Vec<usize>,
    /// All that has been compiled, so that a file has one descriptor, and how often it has grown.
    so_far: Mutex<(DescriptorPool, usize)>,
    /// By each name, the files that declare it.
    index: OnceLock<HashMap<String, Vec<usize>>>,
    /// The descriptor of each file that has been tried.
    files: Vec<OnceLock<Option<FileDescriptor>>>,
    whole: OnceLock<DescriptorPool>,
    may_mark_secrets: OnceLock<bool>,
}

impl LazyPool {
    pub(super) fn new(pool: DescriptorPool, rest: Option<(SourceTree, Vec<usize>)>) -> Self {
        let rest = rest.map(|(tree, declaring)| {
            let files = tree.links.iter().map(|_| OnceLock::new()).collect();
            let (index, whole, may_mark_secrets) = Default::default();
            let so_far = Mutex::new((pool.clone(), 0));
            Rest { tree, declaring, so_far, index, files, whole, may_mark_secrets }.into()
        });
        Self { pool, rest }
    }

    /// The files that declare the name, those that may extend their messages, and their imports.
    pub fn pool(&self) -> &DescriptorPool {
        &self.pool
    }

    /// A registry of those types, which finds any other in the tree by compiling its file.
    pub fn type_registry(&self) -> TypeRegistry {
        let mut registry = TypeRegistry::from(&self.pool);
        registry.deferred = self.rest.clone().map(|it| it as _);
        registry
    }

    /// The pool with every file that an `Any` may need, which are compiled now.
    pub fn whole_pool(&self) -> &DescriptorPool {
        self.rest.as_ref().map_or(&self.pool, |it| it.whole())
    }
}

/// A pool that has nothing left to compile.
impl From<DescriptorPool> for LazyPool {
    fn from(pool: DescriptorPool) -> Self {
        Self::new(pool, None)
    }
}

impl Rest {
    /// Compiles those of `files` that are valid, and gives the pool with the first one's name in it.
    fn add(&self, files: &[usize]) -> Option<(DescriptorPool, Option<String>)> {
        let required = self.tree.inputs_and(&self.declaring);
        let (compiled, mut names) = self.tree.compilation(&required, files).ok()?;
        let mut so_far = self.so_far.lock().unwrap_or_else(PoisonError::into_inner);
        so_far.1 += 1;
        let grown = compiled.added_to(so_far.0.clone()).inspect(|it| so_far.0 = it.clone());
        // A file may clash with one that was added before, and yet be valid.
        let pool = grown.or_else(|_| compiled.to_pool()).ok()?;
        Some((pool, files.first().and_then(|it| names.remove(it))))
    }

    fn whole(&self) -> &DescriptorPool {
        self.whole.get_or_init(|| match self.add(&Vec::from_iter(self.tree.companions())) {
            Some((pool, _)) => pool,
            None => self.so_far.lock().unwrap_or_else(PoisonError::into_inner).0.clone(),
        })
    }

    fn index(&self) -> &HashMap<String, Vec<usize>> {
        self.index.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::default();
            for file in self.tree.companions().chain(self.tree.files(Membership::ImportOnly)) {
                for name in &self.tree.scan.files[file].outline.declarations {
                    index.entry(name.clone()).or_default().push(file);
                }
            }
            index
        })
    }

    fn find_in(&self, file: usize, full_name: &str) -> Option<&Descriptor> {
        let is_spent =
            || self.so_far.lock().unwrap_or_else(PoisonError::into_inner).1 >= SINGLE_FILES;
        if self.files[file].get().is_none() && (self.whole.get().is_some() || is_spent()) {
            return self.whole().find_message_type_by_name(full_name);
        }
        let compile = || {
            let (pool, name) = self.add(&[file])?;
            pool.find_file_by_name(&name?).cloned()
        };
        self.files[file].get_or_init(compile).as_ref()?.find_symbol(full_name)?.as_message()
    }
}

impl DeferredTypes for Rest {
    fn find(&self, full_name: &str) -> Option<&Descriptor> {
        match self.index().get(full_name) {
            Some(files) => files.iter().find_map(|&file| self.find_in(file, full_name)),
            // Some file of the tree may import the built-in one that has it.
            None if full_name.starts_with("google.") => {
                self.whole().find_message_type_by_name(full_name)
            }
            None => None,
        }
    }

    fn may_mark_secrets(&self) -> bool {
        let marks = |text| memchr::memmem::find(text, b"debug_redact").is_some();
        *self.may_mark_secrets.get_or_init(|| self.tree.scan.files.iter().any(|it| marks(&it.text)))
    }
}

/// A panic leaves a file untried, and never half added.
impl RefUnwindSafe for Rest {}

impl fmt::Debug for Rest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tree.fmt(f)
    }
}
