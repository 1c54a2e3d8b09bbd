//! The metadata in which a file records its schema. `docs/arrow.md` defines the format.

use std::collections::{HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use protomirror::descriptor::proto::FileDescriptorSet;
use protomirror::descriptor::{Descriptor, DescriptorPool, FileDescriptor};
use protomirror::prelude::*;
use protomirror::well_known::WellKnown;
use protomirror::{Error, ErrorKind, Result};

use crate::converter::Converter;

const VERSION_KEY: &str = "protomirror.version";
const TYPE_KEY: &str = "protomirror.message_type";
const SET_KEY: &str = "protomirror.descriptor_set";
const VERSION: &str = "1";

/// The keys and values that record the converter's message type and its schema.
pub(super) fn write(converter: &Converter) -> [(String, String); 3] {
    let root = converter.message_type();
    let others = if is_open(root) { &converter.plan.options.files[..] } else { &[] };
    let set = with_imports([root.get_file()].into_iter().chain(others));
    [
        (VERSION_KEY, VERSION.to_owned()),
        (TYPE_KEY, root.get_full_name().to_owned()),
        (SET_KEY, BASE64_STANDARD.encode(set.to_byte_array())),
    ]
    .map(|(key, value)| (key.to_owned(), value))
}

/// The pool and the message type that `metadata` records, or `None` if it records none.
pub(super) fn read(
    metadata: &HashMap<String, String>,
) -> Result<Option<(DescriptorPool, Descriptor)>> {
    let fail = |problem: String| {
        Error::new(
            ErrorKind::DescriptorValidation,
            format!("the file's schema cannot be read: {problem}"),
        )
    };
    let get = |key| metadata.get(key).ok_or_else(|| fail(format!("it lacks {key}")));
    match metadata.get(VERSION_KEY).map(String::as_str) {
        None => return Ok(None),
        Some(VERSION) => {}
        Some(other) => {
            return Err(fail(format!(
                "it has version {other:?}, and this release reads version {VERSION}"
            )));
        }
    }
    let set = BASE64_STANDARD.decode(get(SET_KEY)?).map_err(|error| fail(error.to_string()))?;
    let pool = DescriptorPool::parse_from(&set).map_err(|error| fail(error.to_string()))?;
    let name = get(TYPE_KEY)?;
    let root = pool.find_message_type_by_name(name).cloned();
    Ok(Some((pool, root.ok_or_else(|| fail(format!("it has no type {name:?}")))?)))
}

/// Whether a `root` message can hold an extension or an `Any`, and so a type that its file does not
/// import.
fn is_open(root: &Descriptor) -> bool {
    let (mut seen, mut pending) = (HashSet::from([root]), vec![root]);
    while let Some(next) = pending.pop() {
        if next.is_extendable() || WellKnown::of(next) == Some(WellKnown::Any) {
            return true;
        }
        let held = next.get_fields().iter().filter_map(|it| it.get_message_type());
        pending.extend(held.filter(|it| seen.insert(it)));
    }
    false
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
