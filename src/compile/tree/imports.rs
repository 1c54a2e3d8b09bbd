//! Decides which file each import means, and under which name each file is compiled.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::scan::{Membership, Scan};
use crate::compile::builtin;
use crate::compile::sources::Sources;
use crate::hash::{HashMap, HashSet, RandomState};

/// A .proto file's name, its import root and the files that its imports resolve to.
pub(super) struct Links {
    /// The file's name, for when nothing that is compiled with it imports it.
    pub(super) name: String,
    /// The folder below which `name` is the file's path.
    pub(super) root: PathBuf,
    /// The file that each import in its outline means. `None` is built in or missing.
    pub(super) imports: Vec<Option<usize>>,
}

/// Resolves the imports of every .proto file in `scan`, and chooses each file's name and import
/// root. Imported files that the scan missed are read from disk and added to it. An import costs
/// one look-up per folder above the importing file, however many files share its name.
pub(super) fn link(scan: &mut Scan, sources: &Sources) -> Vec<Links> {
    let mut resolver = Resolver::new(scan, sources);
    let mut imports = Vec::new();
    // The imports within the tree come first, because they show where the roots are.
    for importer in 0..scan.files.len() {
        let names = &scan.files[importer].outline.imports;
        imports.push(
            names.iter().map(|name| resolver.in_tree(scan, importer, name)).collect::<Vec<_>>(),
        );
    }
    let mut importer = 0;
    while let Some(file) = scan.files.get(importer) {
        let names = file.outline.imports.clone();
        if imports.len() == importer {
            imports.push(names.iter().map(|name| resolver.in_tree(scan, importer, name)).collect());
        }
        for (name, import) in names.iter().zip(&mut imports[importer]) {
            if import.is_none() {
                *import = resolver.on_disk(scan, importer, name);
            }
        }
        importer += 1;
    }
    let link = |(file, imports)| {
        let (root, name) = resolver.name_of(scan, file);
        Links { name, root, imports }
    };
    imports.into_iter().enumerate().map(link).collect()
}

struct Resolver<'s> {
    sources: &'s Sources,
    /// The compiler's include paths without a prefix, as real paths.
    includes: Vec<PathBuf>,
    /// The scanned folders, and the folders of the files that were named by themselves.
    tops: IndexSet<PathBuf, RandomState>,
    by_path: HashMap<PathBuf, usize>,
    /// The modules' files, by their workspace and their path below their module's root.
    in_workspace: HashMap<(usize, PathBuf), usize>,
    /// For each import name, the best file whose path ends in it. A file below an include path
    /// wins, then the one with the closest `Membership`, then the one with the fewest folders in
    /// its path. The flag says that there is no other.
    by_ending: HashMap<PathBuf, (usize, bool)>,
    /// A folder, and the imports of its files that are not on disk. A folder's files come together.
    missing: (PathBuf, HashSet<String>),
    /// The first name under which each file was imported.
    imported_as: HashMap<usize, String>,
    /// The folders that imports and packages have shown to be roots.
    inferred_roots: HashSet<PathBuf>,
}

impl<'s> Resolver<'s> {
    fn new(scan: &Scan, sources: &'s Sources) -> Self {
        let plain = sources.roots.iter().filter(|root| root.prefix.is_empty());
        let includes: Vec<_> = plain.filter_map(|root| root.path.canonicalize().ok()).collect();
        let imported: HashSet<_> =
            scan.files.iter().flat_map(|it| &it.outline.imports).map(Path::new).collect();
        let (mut by_path, mut in_workspace) = (HashMap::default(), HashMap::default());
        let mut ranked = HashMap::<&Path, (_, bool)>::default();
        for (position, file) in scan.files.iter().enumerate() {
            by_path.insert(file.path.clone(), position);
            if let Some((workspace, module)) = file.module.map(|it| &scan.modules[it]) {
                let name = file.path.strip_prefix(&module.root).unwrap_or(&file.path);
                in_workspace.entry((*workspace, name.to_owned())).or_insert(position);
            }
            let mut ending = file.path.components();
            while ending.next().is_some() {
                let Some(&name) = imported.get(ending.as_path()) else { continue };
                let root = root_of(&file.path, name);
                let is_included = includes.iter().any(|it| Some(&**it) == root);
                let rank =
                    (!is_included, file.membership, file.path.components().count(), position);
                (ranked.entry(name).and_modify(|best| *best = (rank.min(best.0), false)))
                    .or_insert((rank, true));
            }
        }
        let by_ending = ranked
            .into_iter()
            .map(|(name, (rank, is_only))| (name.to_owned(), (rank.3, is_only)))
            .collect();
        let by_package = (0..scan.files.len()).filter_map(|file| root_by_package(scan, file));
        let inferred_roots = by_package.map(Path::to_owned).collect();
        let imported_as = HashMap::default();
        let tops = scan.tops.iter().filter_map(|top| folder_of(top)).map(Path::to_owned).collect();
        Self {
            sources,
            includes,
            tops,
            by_path,
            in_workspace,
            by_ending,
            missing: Default::default(),
            imported_as,
            inferred_roots,
        }
    }

    /// The scanned file that `importer` means by `name`. It is looked for below the importer's own
    /// module, the other modules of its workspace, an include path, the folders above the importer
    /// from the nearest, and at last anywhere.
    fn in_tree(&mut self, scan: &Scan, importer: usize, name: &str) -> Option<usize> {
        let (file, path) = (&scan.files[importer], Path::new(name));
        let (anywhere, is_only) = self.by_ending.get(path).copied().unzip();
        // The endings cover the imports of the files that were scanned, and no path has this one.
        if anywhere.is_none() && importer < self.by_path.len() {
            return None;
        }
        let at = |root: &Path| self.by_path.get(&root.join(path)).copied();
        let module = file.module.map(|it| &scan.modules[it]);
        let in_workspace = module.into_iter().flat_map(|(workspace, module)| {
            let own = at(&module.root).filter(|&it| scan.files[it].module == file.module);
            own.into_iter().chain(self.in_workspace.get(&(*workspace, path.to_owned())).copied())
        });
        let roots = self.includes.iter().map(PathBuf::as_path).chain(file.path.ancestors().skip(1));
        // A stray copy of one of protoc's files, as under node_modules, does not replace it.
        let is_fit = |&found: &usize| {
            found != importer
                && (scan.files[found].membership <= Membership::Member
                    || !builtin::is_protobufs_own(name))
        };
        let found = match is_only {
            Some(true) => anywhere.filter(is_fit),
            _ => in_workspace.chain(roots.filter_map(at)).chain(anywhere).find(is_fit),
        };
        let found = found.filter(|_| is_plain(name) && !self.sources.has_in_memory(name))?;
        self.note_import(found, &scan.files[found].path, name);
        Some(found)
    }

    /// Reads an import that the scan did not meet under that name. It may lie in a module that was
    /// not scanned, behind a link, above a scanned folder, beside an input, or on an include path.
    fn on_disk(&mut self, scan: &mut Scan, importer: usize, name: &str) -> Option<usize> {
        if !is_plain(name) || self.sources.has_in_memory(name) {
            return None;
        }
        let file = &scan.files[importer];
        let folder = file.path.parent()?;
        if self.missing.0.as_os_str() != folder.as_os_str() {
            self.missing = (folder.to_owned(), HashSet::default());
        } else if self.missing.1.contains(name) {
            return None;
        }
        let workspace = file.module.map(|it| scan.modules[it].0);
        let modules = workspace.into_iter().flat_map(|first| {
            scan.modules[first..].iter().take_while(move |it| it.0 == first).map(|it| &*it.1.root)
        });
        let depth_of_top = file.path.ancestors().enumerate().filter(|it| self.tops.contains(it.1));
        let depth_of_top = depth_of_top.last().map_or(0, |(depth, _)| depth);
        let above = (file.path.ancestors().enumerate().skip(1))
            .filter(|&(depth, folder)| {
                depth <= depth_of_top || self.inferred_roots.contains(folder)
            })
            .map(|(_, folder)| folder);
        // Most of these imports are protoc's own files, which are not worth a look in every module.
        let is_sought = !builtin::is_protobufs_own(name);
        let modules = is_sought.then_some(modules).into_iter().flatten();
        let tops = is_sought.then_some(&self.tops).into_iter().flatten().map(PathBuf::as_path);
        let roots = modules.chain(above).chain(tops);
        let included = self.sources.roots.iter().filter_map(|root| root.path_of(name));
        let mut paths = (roots.map(|root| root.join(name)))
            .chain(included.filter_map(|path| std::path::absolute(path).ok()));
        let Some(path) = paths.find(|path| *path != file.path && path.is_file()) else {
            // A file that imports its own name does not find itself, but its neighbours would.
            self.missing.1.extend((!file.path.ends_with(name)).then(|| name.to_owned()));
            return None;
        };
        let found = scan.import(&path)?;
        self.note_import(found, &path, name);
        Some(found)
    }

    fn note_import(&mut self, file: usize, path: &Path, name: &str) {
        if self.imported_as.get(&file).is_none_or(|known| known != name) {
            self.inferred_roots.extend(root_of(path, Path::new(name)).map(Path::to_owned));
            self.imported_as.entry(file).or_insert_with(|| name.to_owned());
        }
    }

    /// A file's root and name: as it is imported, or else its path below its module's root, an
    /// include path, the root that its package implies, or the nearest other root.
    fn name_of(&self, scan: &Scan, position: usize) -> (PathBuf, String) {
        let file = &scan.files[position];
        if let Some(name) = self.imported_as.get(&position) {
            let root = root_of(&file.path, Path::new(name)).unwrap_or(&file.path);
            return (root.to_owned(), name.clone());
        }
        let above = || file.path.ancestors().skip(1);
        let is_input = file.membership == Membership::Input;
        let root = (file.module.map(|it| &*scan.modules[it].1.root))
            .or_else(|| {
                above().find(|folder| !is_input && self.includes.iter().any(|it| it == folder))
            })
            .or_else(|| root_by_package(scan, position))
            .or_else(|| {
                above().find(|it| self.tops.contains(*it) || self.inferred_roots.contains(*it))
            })
            .unwrap_or(Path::new(""));
        (root.to_owned(), slashed(file.path.strip_prefix(root).unwrap_or(&file.path)))
    }
}

/// The import root that a file's package implies: `src` for `src/a/b/c.proto` in package `a.b`.
/// Returns `None` if the file has no package or its folders do not match it.
fn root_by_package(scan: &Scan, file: usize) -> Option<&Path> {
    let file = &scan.files[file];
    let folders = file.outline.package.replace('.', "/");
    root_of(file.path.parent().filter(|_| !folders.is_empty())?, Path::new(&folders))
}

/// Strips the suffix `name` from `path`, or returns `None` if `path` does not end in it.
fn root_of<'p>(path: &'p Path, name: &Path) -> Option<&'p Path> {
    path.ancestors().nth(name.components().count()).filter(|_| path.ends_with(name))
}

/// The folder `path`, or the folder of the file `path`.
fn folder_of(path: &Path) -> Option<&Path> {
    if path.is_dir() { Some(path) } else { path.parent() }
}

/// Whether an import is a path that stays below its root. The compiler refuses any other.
fn is_plain(name: &str) -> bool {
    Sources::check_name(name).is_ok()
}

pub(super) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
