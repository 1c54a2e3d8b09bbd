//! Finds and reads the .proto files below some folders, and assigns them to buf's modules.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fs, thread};

use super::workspace::{FILE_NAMES, Module, Workspace, invalid, problem};
use crate::compile::Outline;
use crate::compile::sources::read_within_limit;
use crate::hash::{HashMap, HashSet};
use crate::{Problem, Result};

/// How far a file belongs to the schema, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Membership {
    /// It was named by itself, so it is always compiled.
    Input,
    /// It is in a module, or no workspace is configured around it.
    Member,
    /// It is in a workspace's folder, but in none of its modules.
    Outside,
    /// A module excludes it, or it lies outside the scanned folders. It may only be imported.
    ImportOnly,
}

pub(super) struct File {
    /// The absolute path by which the file was reached, which may go through links.
    pub(super) path: PathBuf,
    pub(super) text: Vec<u8>,
    pub(super) outline: Outline,
    pub(super) membership: Membership,
    /// The position of its module in [`Scan::modules`].
    pub(super) module: Option<usize>,
}

/// The files and modules that were found. A file is known by its position in `files`.
#[derive(Default)]
pub(super) struct Scan {
    /// The files and folders that were asked for, as real paths.
    pub(super) tops: Vec<PathBuf>,
    pub(super) files: Vec<File>,
    /// Each module, after the position of its workspace's first module.
    pub(super) modules: Vec<(usize, Module)>,
    /// What could not be read and may be part of the schema.
    pub(super) unreadable: Vec<Problem>,
    /// A real path has one spelling, so it is hashed as bytes, which is faster than by its parts.
    by_real_path: HashMap<OsString, usize>,
    modules_by_root: HashMap<PathBuf, Vec<usize>>,
    workspace_folders: HashSet<PathBuf>,
    /// The tops that no workspace claims. One that was found for another top does not leave them out.
    unconfigured_tops: HashSet<PathBuf>,
    visited_folders: HashSet<PathBuf>,
    /// The entries to visit: members before others, and among each, plain paths before those through
    /// links. A file or folder that has several paths is visited once, by the best of them.
    queues: [VecDeque<Entry>; 4],
}

/// A file or folder that is waiting to be visited.
struct Entry {
    path: PathBuf,
    /// The path without links.
    real: PathBuf,
    is_folder: bool,
    membership: Membership,
    module: Option<usize>,
}

impl Scan {
    pub(super) fn new(paths: impl Iterator<Item: AsRef<Path>>) -> Result<Self> {
        let mut scan = Self::default();
        for path in paths {
            let path = path.as_ref();
            // A pipe, as from `<(git show ...)`, can be read but has no real path.
            let real =
                path.canonicalize().or_else(|_| path.metadata().and(std::path::absolute(path)));
            scan.tops.push(real.map_err(|error| invalid(path, error))?);
        }
        for top in scan.tops.clone() {
            match Workspace::around(&top) {
                Ok(Some(workspace)) => scan.add_workspace(workspace),
                Ok(None) => _ = scan.unconfigured_tops.insert(top.clone()),
                Err(error)
                    if error.problems().iter().any(|it| Path::new(it.file()).starts_with(&top)) =>
                {
                    return Err(error);
                }
                // A broken configuration above the top may have nothing to do with this schema.
                Err(error) => scan.unreadable.extend_from_slice(error.problems()),
            }
            let ((_, module), is_folder) = (scan.classify(&top), top.is_dir());
            if is_folder {
                let membership = Membership::Member;
                scan.queues[0].push_back(Entry {
                    real: top.clone(),
                    path: top,
                    is_folder,
                    membership,
                    module,
                });
            } else {
                scan.read(&top, &top, Membership::Input, module)
                    .map_err(|error| invalid(&top, error))?;
            }
        }
        let mut files = Vec::new();
        while let Some(entry) = scan.queues.iter_mut().find_map(VecDeque::pop_front) {
            match entry.is_folder {
                true => scan.visit(&entry)?,
                false => files.push(entry),
            }
        }
        let mut seen = HashSet::default();
        let files = files.iter().filter(|it| !scan.by_real_path.contains_key(it.real.as_os_str()));
        let files: Vec<_> = files.filter(|it| seen.insert(it.real.as_os_str())).collect();
        for (entry, contents) in files.iter().zip(read_all(&files)) {
            match contents {
                Ok(it) => {
                    _ = scan.add(&entry.path, &entry.real, it, entry.membership, entry.module)
                }
                Err(error) => scan.note_unreadable(&entry.path, error),
            }
        }
        Ok(scan)
    }

    /// The file at `path`, which is read as an import if the scan has not met it under any path.
    pub(super) fn import(&mut self, path: &Path) -> Option<usize> {
        let real = path.is_file().then(|| path.canonicalize().ok())??;
        let file = self.read(path, &real, Membership::ImportOnly, self.classify(path).1);
        file.map_err(|error| self.unreadable.push(problem(path, error))).ok()
    }

    fn read(
        &mut self,
        path: &Path,
        real: &Path,
        membership: Membership,
        module: Option<usize>,
    ) -> io::Result<usize> {
        match self.by_real_path.get(real.as_os_str()) {
            Some(&known) => Ok(known),
            None => Ok(self.add(path, real, contents(real)?, membership, module)),
        }
    }

    fn add(
        &mut self,
        path: &Path,
        real: &Path,
        (text, outline): Contents,
        membership: Membership,
        module: Option<usize>,
    ) -> usize {
        self.by_real_path.insert(real.into(), self.files.len());
        self.files.push(File { path: path.to_owned(), text, outline, membership, module });
        self.files.len() - 1
    }

    fn add_workspace(&mut self, workspace: Workspace) {
        if !self.workspace_folders.insert(workspace.folder) {
            return;
        }
        let (first, mut starts) = (self.modules.len(), Vec::new());
        for module in workspace.modules {
            starts.extend_from_slice(&module.includes);
            self.modules_by_root.entry(module.root.clone()).or_default().push(self.modules.len());
            self.modules.push((first, module));
        }
        // These are queued directly, since the way to them may be hidden or outside the modules.
        starts.retain(|start| self.tops.iter().any(|top| start.starts_with(top)));
        for start in starts {
            match start.canonicalize() {
                Ok(real) => self.enqueue(start, real, true),
                Err(error) => self.note_unreadable(&start, error),
            }
        }
    }

    /// The membership of the file or folder at `path`, and its module.
    fn classify(&self, path: &Path) -> (Membership, Option<usize>) {
        let mut membership = Membership::Member;
        for folder in path.ancestors().filter(|_| !self.modules.is_empty()) {
            for &position in self.modules_by_root.get(folder).into_iter().flatten() {
                let module = &self.modules[position].1;
                if module.contains(path) {
                    return (Membership::Member, Some(position));
                } else if module.excludes.iter().any(|it| path.starts_with(it)) {
                    membership = Membership::ImportOnly;
                }
            }
            if self.workspace_folders.contains(folder) {
                return (membership.max(Membership::Outside), None);
            } else if self.unconfigured_tops.contains(folder) {
                break;
            }
        }
        (membership, None)
    }

    fn enqueue(&mut self, path: PathBuf, real: PathBuf, is_folder: bool) {
        let (membership, module) = self.classify(&path);
        let queue = 2 * usize::from(membership > Membership::Member) + usize::from(path != real);
        self.queues[queue].push_back(Entry { path, real, is_folder, membership, module });
    }

    /// Queues the folders and the .proto files in `folder`.
    fn visit(&mut self, folder: &Entry) -> Result<()> {
        if !self.visited_folders.insert(folder.real.clone()) {
            return Ok(());
        }
        let listing = fs::read_dir(&folder.real).and_then(|entries| {
            let entries =
                entries.map(|entry| entry.and_then(|it| Ok((it.file_name(), it.file_type()?))));
            entries.collect::<io::Result<Vec<_>>>()
        });
        let mut entries =
            listing.map_err(|error| self.note_unreadable(&folder.path, error)).unwrap_or_default();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        // As in buf, a configuration inside another workspace has no effect.
        let is_unconfigured = folder.membership == Membership::Member && folder.module.is_none();
        if is_unconfigured && entries.iter().any(|(name, _)| FILE_NAMES.iter().any(|it| name == it))
        {
            Workspace::read(&folder.path)?.into_iter().for_each(|it| self.add_workspace(it));
        }
        let is_in_module = self.classify(&folder.path).1.is_some();
        for (name, mut kind) in entries {
            let (path, mut real) = (folder.path.join(&name), folder.real.join(&name));
            // Hidden files are an editor's or a system's. Hidden folders count in a module, as in buf.
            let is_hidden = name.as_encoded_bytes().starts_with(b".");
            let is_proto = !is_hidden && name.as_encoded_bytes().ends_with(b".proto");
            if is_hidden && (!is_in_module || name == ".git") {
                continue;
            }
            if kind.is_symlink() {
                match real.canonicalize().and_then(|it| Ok((it.metadata()?.file_type(), it))) {
                    // A link to a folder above would draw in all of the scanned folder's neighbours.
                    Ok((_, target)) if folder.real.starts_with(&target) => continue,
                    Ok(target) => (kind, real) = target,
                    Err(error) if is_proto || error.kind() == ErrorKind::PermissionDenied => {
                        self.note_unreadable(&path, error);
                        continue;
                    }
                    Err(_) => continue,
                }
            }
            if kind.is_dir() || (is_proto && kind.is_file()) {
                self.enqueue(path, real, kind.is_dir());
            } else if is_proto {
                self.note_unreadable(&path, io::Error::other("it is not a regular file"));
            }
        }
        Ok(())
    }

    fn note_unreadable(&mut self, path: &Path, error: io::Error) {
        if self.classify(path).0 == Membership::Member {
            self.unreadable.push(problem(path, format_args!("Cannot read it: {error}.")));
        }
    }
}

/// A file's text and its outline.
type Contents = (Vec<u8>, Outline);

fn contents(real: &Path) -> io::Result<Contents> {
    let text = read_within_limit(real)?;
    let outline = Outline::of(&text);
    Ok((text, outline))
}

/// Reads `files` on all cores, since that is most of the time that a large tree takes.
fn read_all(files: &[&Entry]) -> Vec<io::Result<Contents>> {
    const WORTH_A_THREAD: usize = 256;
    let read = |part: &[&Entry]| Vec::from_iter(part.iter().map(|it| contents(&it.real)));
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut parts = files.chunks(files.len().div_ceil(cores).max(WORTH_A_THREAD));
    let own = parts.next().unwrap_or_default();
    thread::scope(|scope| {
        let start = |part| (part, thread::Builder::new().spawn_scoped(scope, move || read(part)));
        let others: Vec<_> = parts.map(start).collect();
        let mut all = read(own);
        for (part, thread) in others {
            // A system may have no thread to spare.
            all.extend(thread.ok().and_then(|it| it.join().ok()).unwrap_or_else(|| read(part)));
        }
        all
    })
}
