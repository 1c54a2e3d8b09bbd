//! The destination of an output: a stream, or a file that is replaced only on success.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::interrupt::{Signals, before_signal};
use crate::failure::lock;

/// The most symbolic links to follow, as on Linux.
const MAX_LINKS: usize = 40;

pub enum Destination {
    Stream {
        writer: Box<dyn Write + Send>,
        is_terminal: bool,
    },
    /// A temporary file that will replace the one at `path`. It has no name until it is complete,
    /// so a killed process leaves nothing behind.
    File {
        draft: File,
        path: PathBuf,
        /// Whether the first flush replaces the file, and later writes go straight to it.
        is_live: bool,
    },
}

impl Destination {
    pub fn stream(writer: impl Write + IsTerminal + Send + 'static) -> Self {
        Self::Stream { is_terminal: writer.is_terminal(), writer: Box::new(writer) }
    }

    /// Opens the file, pipe or device at `path`. A symbolic link stays one, and the file behind it
    /// is written, or made.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let folder = fs::canonicalize(path.parent().unwrap_or(&path))?;
            // Whoever opened such a file may be appending to it, or may write on after us.
            if folder == Path::new("/dev/fd")
                || (folder.starts_with("/proc") && folder.ends_with("fd"))
            {
                return Ok(match path.file_name().and_then(|name| name.to_str()) {
                    Some("1") => Self::stream(io::stdout()),
                    Some("2") => Self::stream(io::stderr()),
                    _ => Self::stream(File::options().append(true).open(path)?),
                });
            }
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(found) if !found.is_file() => return Ok(Self::stream(File::create(path)?)),
                found => {
                    let draft = match tempfile::tempfile_in(folder) {
                        Err(error) if is_denied(&error) && found.is_ok() => tempfile::tempfile(),
                        draft => draft,
                    };
                    return Ok(Self::File { draft: draft?, path, is_live: false });
                }
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Stream { mut writer, .. } => writer.flush(),
            Self::File { draft, path, .. } => replace(&draft, &path),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream { writer, .. } => writer,
            Self::File { draft, .. } => draft,
        }
    }
}

impl Write for Destination {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.writer().write(data)
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Self::File { draft, path, is_live: true } = self {
            replace(draft, path)?;
            *self = Self::stream(File::options().append(true).open(path)?);
        }
        self.writer().flush()
    }
}

/// Gives the file at `path` the contents of `draft`.
fn replace(draft: &File, path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => rename(draft, path, None),
        Err(error) => Err(error),
        Ok(old) if has_other_names(&old) => overwrite(draft, path),
        Ok(old) => match rename(draft, path, Some(&old)) {
            Err(error) if is_denied(&error) => overwrite(draft, path),
            renamed => renamed,
        },
    }
}

/// Whether the file's owner, its folder or a mount forbids putting another file in its place.
fn is_denied(error: &io::Error) -> bool {
    use ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy)
}

/// Atomically replaces the file at `path` with the temporary file `draft`. The draft is first given
/// the owner and mode in `old`, if a file existed, and is synced to disk.
fn rename(mut draft: &File, path: &Path, old: Option<&Metadata>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let inherit = |file: &File| {
        old.map_or(Ok(()), |old| {
            set_owner(file, old).and_then(|()| file.set_permissions(old.permissions()))
        })
    };
    inherit(draft)?;
    draft.sync_all()?;
    let mut names = tempfile::Builder::new();
    names.prefix(".protomirror-");
    let named = match names.make_in(folder, |name| link(draft, name)) {
        Ok(linked) => linked.into_temp_path(),
        Err(_) => {
            let (mut copy, named) =
                names.make_in(folder, |name| File::create_new(name))?.into_parts();
            inherit(&copy)?;
            draft.rewind()?;
            io::copy(&mut draft, &mut copy)?;
            copy.sync_all()?;
            named
        }
    };
    named.persist(path)?;
    // Not every system lets a folder be synced, and the file is in place either way.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Overwrites the file at `path` in place with the temporary file `draft`, which keeps its hard
/// links and its owner, as a rename would not. Exiting on a signal is delayed until the copy ends,
/// since a partial copy would corrupt the file.
fn overwrite(mut draft: &File, path: &Path) -> io::Result<()> {
    static COPYING: Mutex<()> = Mutex::new(());
    let _copying = lock(&COPYING);
    before_signal(Signals::All, || std::mem::forget(lock(&COPYING)))?;
    let mut file = File::options().write(true).open(path)?;
    let (old_len, len) = (file.metadata()?.len(), draft.metadata()?.len());
    // The part past the old end goes first, so that a full disk leaves the file as it was.
    let mut copy = |start: u64, end: u64| {
        draft.seek(io::SeekFrom::Start(start))?;
        file.seek(io::SeekFrom::Start(start))?;
        io::copy(&mut io::Read::take(draft, end - start), &mut file)?;
        file.sync_all()
    };
    let common = old_len.min(len);
    if let Err(error) = copy(common, len) {
        return file.set_len(old_len).and(Err(error));
    }
    copy(0, common)?;
    file.set_len(len)?;
    file.sync_all()
}

#[cfg(target_os = "linux")]
fn link(draft: &File, name: &Path) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, linkat};

    let open = format!("/proc/self/fd/{}", draft.as_raw_fd());
    Ok(linkat(CWD, open, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(unix)]
fn set_owner(file: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let new = file.metadata()?;
    let if_other = |id: fn(&Metadata) -> u32| Some(id(old)).filter(|&it| it != id(&new));
    fchown(file, if_other(Metadata::uid), if_other(Metadata::gid))
}

#[cfg(not(unix))]
fn set_owner(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
fn has_other_names(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}
