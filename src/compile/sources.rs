//! Finds files by the names under which they are imported.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::builtin;
use crate::descriptor::proto::FileDescriptorProto;
use crate::wire::{MAX_MESSAGE_SIZE, frame};

/// An include path: a folder whose files are imported under `prefix`, or one file that is imported
/// as `prefix`.
#[derive(Clone, Debug)]
pub(super) struct Root {
    pub(super) prefix: String,
    pub(super) path: PathBuf,
}

impl Root {
    /// Where the import `name` would lie under this root.
    pub(super) fn path_of(&self, name: &str) -> Option<PathBuf> {
        let rest = Path::new(name).strip_prefix(&self.prefix).ok()?;
        Some(if rest.as_os_str().is_empty() { self.path.clone() } else { self.path.join(rest) })
    }

    /// The name of `file`, if it lies under this root once `resolve` has been applied to both.
    fn name_of(&self, file: &Path, resolve: fn(&Path) -> Option<PathBuf>) -> Option<String> {
        let name =
            Path::new(&self.prefix).join(resolve(file)?.strip_prefix(resolve(&self.path)?).ok()?);
        let parts = name.components().map(|part| match part {
            Component::Normal(part) => part.to_str(),
            _ => None,
        });
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
    }
}

/// Every place in which the compiler looks for a file.
#[derive(Clone, Debug, Default)]
pub(super) struct Sources {
    pub(super) in_memory: BTreeMap<String, Vec<u8>>,
    pub(super) compiled: BTreeMap<String, FileDescriptorProto>,
    pub(super) roots: Vec<Root>,
}

/// Where a file's text was found.
pub(super) enum Origin {
    Memory,
    Disk(PathBuf),
    Builtin,
}

/// A file's text, and where it was found.
pub(super) struct Source<'a> {
    pub(super) text: Cow<'a, [u8]>,
    pub(super) origin: Origin,
}

impl Sources {
    /// The include paths. With no paths and no files in memory, the current folder is the only one.
    fn roots(&self) -> Cow<'_, [Root]> {
        if self.roots.is_empty() && self.in_memory.is_empty() && self.compiled.is_empty() {
            return vec![Root { prefix: String::new(), path: ".".into() }].into();
        }
        Cow::Borrowed(&self.roots)
    }

    /// Whether the file `name` was given as text or as a descriptor.
    pub(super) fn has_in_memory(&self, name: &str) -> bool {
        self.in_memory.contains_key(name) || self.compiled.contains_key(name)
    }

    /// Refuses an import that protoc would refuse, which also keeps it from leaving the roots.
    pub(super) fn check_name(name: &str) -> Result<(), String> {
        let is_plain = |part| matches!(part, Component::Normal(_));
        if name.contains('\\')
            || name.split('/').any(|part| matches!(part, "" | "."))
            || !Path::new(name).components().all(is_plain)
        {
            return Err(format!(
                "\"{name}\" is not a relative path with single slashes and no \".\" or \"..\"."
            ));
        }
        Ok(())
    }

    /// Reads the file that is imported as `name`: from memory, else from each include path in turn,
    /// else from the built-in schemas.
    pub(super) fn read(&self, name: &str) -> Result<Source<'_>, String> {
        if let Some(text) = self.in_memory.get(name) {
            return Ok(Source { text: text.into(), origin: Origin::Memory });
        }
        Self::check_name(name)?;
        for path in self.roots().iter().filter_map(|root| root.path_of(name)) {
            match read_within_limit(&path) {
                Ok(text) => return Ok(Source { text: text.into(), origin: Origin::Disk(path) }),
                Err(error) if is_absent(&error) => {}
                Err(error) => return Err(format!("Cannot read {}: {error}.", path.display())),
            }
        }
        let text = builtin::source(name).ok_or_else(|| self.not_found(name))?;
        Ok(Source { text: text.as_bytes().into(), origin: Origin::Builtin })
    }

    fn not_found(&self, name: &str) -> String {
        let roots: Vec<_> = self.roots().iter().map(|it| it.path.display().to_string()).collect();
        let problem = match roots.is_empty() {
            true => format!("\"{name}\" is not among the sources."),
            false => format!("\"{name}\" was not found in: {}.", roots.join(", ")),
        };
        builtin::hint(name).into_iter().fold(problem, |problem, hint| problem + " " + &hint)
    }

    /// The import name of an input, which is either such a name or a path on disk.
    pub(super) fn name_of_input(&self, input: &Path) -> Result<String, String> {
        let as_given = input.to_string_lossy().into_owned();
        if self.has_in_memory(&as_given) || !input.exists() {
            return Ok(as_given);
        }
        let roots = self.roots();
        let under_root = |resolve| {
            roots.iter().zip(0..).find_map(|(root, at)| Some((root.name_of(input, resolve)?, at)))
        };
        let as_written = |path: &Path| {
            Some(path.components().filter(|part| *part != Component::CurDir).collect())
        };
        let found = match under_root(as_written) {
            None if self.read(&as_given).is_ok() => return Ok(as_given),
            // protoc refuses an absolute input under a relative root. Real paths still match.
            None => under_root(|path| path.canonicalize().ok()),
            found => found,
        };
        let (name, at) = found.ok_or("The file is not under any include path.")?;
        match roots[..at].iter().filter_map(|root| root.path_of(&name)).find(|it| it.is_file()) {
            Some(other) => {
                Err(format!("{} hides it, being on an earlier include path.", other.display()))
            }
            None => Ok(name),
        }
    }
}

/// Reads a text file as UTF-8. A byte order mark makes it UTF-16.
pub(super) fn read_within_limit(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let len = file.metadata()?.len();
    if len > MAX_MESSAGE_SIZE as u64 {
        let problem = format!("the file is larger than the size limit of {MAX_MESSAGE_SIZE} bytes");
        return Err(io::Error::new(ErrorKind::FileTooLarge, problem));
    }
    // With the file's length at hand, it takes one call of the system and not one for each doubling.
    let file = io::BufReader::with_capacity(len.max(1 << 12) as usize, file);
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(file);
    Ok(frame::read_all(&mut text, MAX_MESSAGE_SIZE)?)
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory)
}
