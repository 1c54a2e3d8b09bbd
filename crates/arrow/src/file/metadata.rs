//! The metadata in which a file records its schema. `docs/table-files.md` defines the format.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use arrow_schema::Metadata;
use base64::prelude::{BASE64_STANDARD, Engine};
use protomirror::descriptor::proto::FileDescriptorSet;
use protomirror::descriptor::{Descriptor, DescriptorPool, FileDescriptor};
use protomirror::prelude::*;
use protomirror::{Error, ErrorKind, Result};

const VERSION_KEY: &str = "protomirror.version";
const TYPE_KEY: &str = "protomirror.message_type";
const SET_KEY: &str = "protomirror.descriptor_set";

/// The versions of the format that can be read. The last is the one that is written.
const VERSIONS: [&str; 2] = ["1", "2"];

/// The keys and values that record the type `root`, with its own file and `others`.
pub(super) fn write(root: &Descriptor, others: &[FileDescriptor]) -> Metadata {
    let set = with_imports([root.get_file()].into_iter().chain(others));
    Metadata::from([
        (VERSION_KEY, VERSIONS[VERSIONS.len() - 1].to_owned()),
        (TYPE_KEY, root.get_full_name().to_owned()),
        (SET_KEY, BASE64_STANDARD.encode(set.to_byte_array())),
    ])
}

/// The pool and the message type that `metadata` records, or `None` if it records none.
pub(super) fn read(metadata: &Metadata) -> Result<Option<(DescriptorPool, Descriptor)>> {
    let get = |key| metadata.get(key).ok_or_else(|| unreadable(format!("it lacks {key}")));
    let Some(version) = metadata.get(VERSION_KEY) else { return Ok(None) };
    if !VERSIONS.contains(&version.as_str()) {
        let known = VERSIONS.join(" and ");
        return Err(unreadable(format!(
            "it has version {version:?}, and this release reads {known}"
        )));
    }
    let (pool, name) = (pool_of(get(SET_KEY)?)?, get(TYPE_KEY)?);
    let root = pool.find_message_type_by_name(name).cloned();
    Ok(Some((pool, root.ok_or_else(|| unreadable(format!("it has no type {name:?}")))?)))
}

/// The pool of a recorded set. The last one is kept, because the thousands of parts of a folder
/// mostly record the same, and so get the same descriptors.
fn pool_of(encoded: &str) -> Result<DescriptorPool> {
    static LAST: Mutex<Option<(String, DescriptorPool)>> = Mutex::new(None);
    let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = last().as_ref().filter(|(it, _)| it == encoded) {
        return Ok(pool.clone());
    }
    let set = BASE64_STANDARD.decode(encoded).map_err(|error| unreadable(error.to_string()))?;
    let pool = DescriptorPool::parse_from(&set).map_err(|error| unreadable(error.to_string()))?;
    *last() = Some((encoded.to_owned(), pool.clone()));
    Ok(pool)
}

fn unreadable(problem: String) -> Error {
    Error::new(
        ErrorKind::DescriptorValidation,
        format!("the file's schema cannot be read: {problem}"),
    )
}

/// The set of `files` and all their imports, each after its own imports and without source info.
fn with_imports<'f>(
    files: impl DoubleEndedIterator<Item = &'f FileDescriptor>,
) -> FileDescriptorSet {
    let (mut set, mut seen) = (FileDescriptorSet::default(), HashSet::new());
    let mut pending: Vec<_> = files.rev().map(|file| (file, false)).collect();
    while let Some((file, has_imports)) = pending.pop() {
        if has_imports {
            let mut proto = file.to_proto().clone();
            proto.source_code_info.clear();
            set.file.push(proto);
        } else if seen.insert(file.get_name()) {
            pending.push((file, true));
            let imports = file.get_dependencies().iter().chain(file.get_option_dependencies());
            pending.extend(imports.rev().map(|import| (import, false)));
        }
    }
    set
}
