//! Lists the part files of a folder that is one table.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use protomirror::Result;
use walkdir::{DirEntry, WalkDir};

use super::format::Format;
use super::hive;
use super::reader::Reader;
use crate::error::misfit;

/// The folders in which Delta Lake and Hudi list the files that still count.
const LOGS: [&str; 2] = ["_delta_log", ".hoodie"];

/// One file of a folder.
#[derive(Clone, Debug)]
pub struct Part {
    path: PathBuf,
    format: Format,
    /// How many folders lie between the table's and the file.
    depth: usize,
}

/// The part files in and below `folder`, sorted by name, with numbers in names by their value.
///
/// As in Hive and Spark, names that start with `_` or `.`, such as `_SUCCESS`, are passed over. Any
/// other file must be a table, so that no rows go missing unnoticed. A Delta Lake or Hudi table is
/// refused, since its folder also has the files of deleted rows.
pub fn parts(folder: impl AsRef<Path>) -> Result<Vec<Part>> {
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1);
    let mut entries = walk.sort_by_key(sort_key).into_iter();
    let mut parts = Vec::new();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(io::Error::from)?;
        let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
        let is_folder = entry.file_type().is_dir();
        if LOGS.contains(&&*name) {
            return Err(misfit(format!(
                "only the log in {path:?} can tell which files hold its rows"
            )));
        }
        let is_hidden = name.starts_with(['_', '.']) && !(is_folder && name.contains('='));
        if is_hidden && is_folder {
            entries.skip_current_dir();
        } else if !is_hidden && !is_folder {
            let format = detect(&entry)?;
            let format =
                format.ok_or_else(|| misfit(format!("{path:?} is neither Parquet nor Arrow")))?;
            parts.push(Part { path: path.to_owned(), format, depth: entry.depth() - 1 });
        }
    }
    Ok(parts)
}

/// The runs of digits and of other bytes in a name. A longer run of digits is a greater number.
fn sort_key(entry: &DirEntry) -> Vec<(usize, Vec<u8>)> {
    let name = entry.file_name().as_encoded_bytes();
    let runs = name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}

/// The format of a file by its first bytes, since Hive's parts have no extension.
fn detect(entry: &DirEntry) -> io::Result<Option<Format>> {
    let mut start = Vec::new();
    if entry.file_type().is_file() {
        let read = File::open(entry.path()).and_then(|it| it.take(6).read_to_end(&mut start));
        read.map_err(|it| io::Error::new(it.kind(), format!("{:?}: {it}", entry.path())))?;
    }
    Ok(Format::detect(&start))
}

impl Part {
    /// The file's path, which starts with the folder's.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Opens the file. Each `key=value` folder between the table's and the file is one more column
    /// of its messages, and must match a field as any other column must.
    pub fn open(&self) -> Result<Reader> {
        Reader::with_keys(File::open(&self.path)?, self.format, hive::keys(&self.path, self.depth)?)
    }
}
