//! A folder that gets its name only once it is complete.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::interrupt::{Signals, before_signal};

/// A hidden folder beside the destination. Dropping it removes it.
pub struct FolderDraft {
    hidden: TempDir,
    destination: PathBuf,
}

impl FolderDraft {
    /// Fails unless the folder `path` is missing or empty, since its files would be lost or mixed in.
    pub fn check(path: &Path) -> io::Result<()> {
        match fs::read_dir(path).map(|mut it| it.next()) {
            Ok(Some(_)) => {
                Err(io::Error::new(io::ErrorKind::DirectoryNotEmpty, "the folder is not empty"))
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    /// `ends_on_signal` says whether an interrupt removes the draft.
    pub fn new(path: &Path, ends_on_signal: bool) -> io::Result<Self> {
        let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let parent = destination.parent().unwrap_or(&destination);
        let hidden = tempfile::Builder::new().prefix(".protomirror-").tempdir_in(parent)?;
        if ends_on_signal {
            let hidden = hidden.path().to_owned();
            before_signal(Signals::Interrupts, move || _ = fs::remove_dir_all(hidden))?;
        }
        Ok(Self { hidden, destination })
    }

    /// The folder to create and fill. It lies inside the hidden one, which only its owner may read.
    pub fn path(&self) -> PathBuf {
        self.hidden.path().join("draft")
    }

    pub fn finish(self) -> io::Result<()> {
        fs::rename(self.path(), &self.destination)
    }
}
