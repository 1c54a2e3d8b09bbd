//! Puts generated source in a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::emit::HEADER;
use crate::{Error, Result, SourceFile};

/// By folder, the files that this process has written there.
///
/// A `mod.rs` from an earlier run is stale, and is replaced. One from this run is what the build
/// script asked for, and a second call would hide its types.
static WRITTEN: Mutex<BTreeMap<PathBuf, BTreeSet<String>>> = Mutex::new(BTreeMap::new());

/// Writes nothing if that would replace a file that is not the generator's own, or is not stale.
pub(crate) fn write(folder: &Path, sources: Vec<SourceFile>) -> Result<()> {
    let names: BTreeSet<_> = sources.iter().map(|source| source.name.clone()).collect();
    let real_path = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    let mut written = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
    let written = written.entry(real_path.map_err(|error| Error::io(folder, error))?).or_default();
    if let Some(dropped) = written.difference(&names).next()
        && folder.join("mod.rs").exists()
    {
        return Err(Error::new(format_args!(
            "{}: this call would replace the mod.rs in which an earlier one included {dropped}; \
             give all the inputs to one call, or give each call an `out_dir` of its own",
            folder.display()
        )));
    }
    let mut changed = Vec::new();
    for SourceFile { name, contents } in sources {
        let path = folder.join(name);
        let old = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| Error::io(&path, error))?,
        };
        if !old.is_empty() && !is_generated(&old) {
            let problem = "protomirror did not write this file; move it, or choose another folder";
            return Err(Error::new(format_args!("{}: {problem}", path.display())));
        }
        // An unchanged file keeps its date, so that nothing is rebuilt for it.
        if old != contents.as_bytes() {
            changed.push((path, contents));
        }
    }
    *written = names;
    (changed.iter()).try_for_each(|(path, contents)| {
        fs::write(path, contents).map_err(|it| Error::io(path, it))
    })
}

/// Whether our header is among the leading comments, where a tool may have put a licence first.
fn is_generated(source: &[u8]) -> bool {
    let source = String::from_utf8_lossy(source);
    let lines = source.trim_start_matches('\u{feff}').lines().map(str::trim);
    lines.take_while(|line| line.is_empty() || line.starts_with("//")).any(|line| line == HEADER)
}
