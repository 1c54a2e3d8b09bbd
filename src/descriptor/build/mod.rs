//! From a `FileDescriptorProto` to a [`FileDescriptor`], in passes:
//!
//! 1. [`draft`] flattens the file into lists, and gives each element its full name and features.
//! 2. [`names`] checks those names and makes the table of them.
//! 3. [`structure`] checks numbers, ranges and oneofs.
//! 4. [`resolve`] finds what each type name means, by the rules in [`scope`], and reads defaults.
//! 5. [`link`] turns the drafts into linked nodes, which [`validate`] then checks.

mod default_value;
mod draft;
mod header;
mod link;
mod names;
mod placeholder;
mod report;
mod resolve;
pub(crate) mod scope;
mod structure;

#[cfg(feature = "compile")]
pub(crate) use header::MAX_MESSAGE_DEPTH;
pub(crate) use header::cycle;
pub(super) use names::already_defined;
pub(super) use placeholder::Placeholders;
pub(crate) use report::{Report, Rules};
pub(crate) use structure::MAX_FIELD_NUMBER;

use std::sync::Arc;

use self::draft::Drafts;
use self::scope::Scope;

use super::FileDescriptor;
use super::proto::FileDescriptorProto;
use super::symbols::FileSet;
use super::validate::validate;
use crate::Problem;

/// Builds `proto`, whose imports are among `files` and whose names must not clash with theirs.
pub(crate) fn build(
    proto: FileDescriptorProto,
    files: &FileSet,
) -> Result<FileDescriptor, Vec<Problem>> {
    build_by(proto, files, Rules::Protoc)
}

pub(crate) fn build_by(
    proto: FileDescriptorProto,
    files: &FileSet,
    rules: Rules,
) -> Result<FileDescriptor, Vec<Problem>> {
    build_with(proto, files, rules, None)
}

/// With `placeholders`, one of them stands in for an unknown message.
pub(super) fn build_with(
    mut proto: FileDescriptorProto,
    files: &FileSet,
    rules: Rules,
    mut placeholders: Option<Placeholders>,
) -> Result<FileDescriptor, Vec<Problem>> {
    let mut report = Report::new(&proto, rules);
    let header = header::check(&proto, files, &mut report);
    let waived = report.waived;
    let (edition, mut imports) = header.inspect_err(|_| dismantle(&mut proto))?;
    let proto = Arc::new(proto);
    let drafts = Drafts::new(&proto, edition);
    let mut report = Report::new(&proto, rules);
    let symbols = names::declare(&drafts, files, &mut report);
    structure::check(&drafts, &mut report);
    let mut scope =
        Scope::new(proto.package(), &symbols, &imports.all, &imports.for_options, files, rules);
    let links = resolve::resolve(&drafts, &mut scope, placeholders.as_mut(), &mut report);
    let unlisted: Vec<_> = scope.unlisted.into_iter().cloned().collect();
    for file in &unlisted {
        let text = format!("\"{}\" is used, but not imported.", file.get_name());
        report.add_for_protoc(&*proto, &[], text);
    }
    report.finish()?;
    imports.all.extend(unlisted);
    imports.placeholders = placeholders.map(Placeholders::into_files).unwrap_or_default();
    let file = link::link(&proto, &drafts, links, symbols, imports);
    validate(&file, &mut report)?;
    file.0.waived.get_or_init(|| waived.or(report.waived).map(Box::new));
    Ok(file)
}

/// Takes nested messages apart level by level, where dropping them would recurse.
fn dismantle(proto: &mut FileDescriptorProto) {
    let mut messages = std::mem::take(&mut proto.message_type);
    while let Some(mut message) = messages.pop() {
        messages.append(&mut message.nested_type);
    }
}
