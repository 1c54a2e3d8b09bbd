//! Checks the names that a file declares, and makes the table of them.

use super::draft::Drafts;
use super::report::{Report, Rules};
use crate::descriptor::FileDescriptor;
use crate::descriptor::source::tag;
use crate::descriptor::symbols::{FileSet, Symbol, SymbolTable, package_prefixes};
use crate::hash::HashSet;

pub(super) fn declare(drafts: &Drafts, files: &FileSet, report: &mut Report) -> SymbolTable {
    let package = drafts.file.package();
    if !package.is_empty() && !package.split('.').all(is_valid_name) {
        let message = format!("\"{package}\" is not a valid package name.");
        report.add_for_protoc(drafts.file, &[tag::file::PACKAGE], message);
    }
    for name in package_prefixes(package) {
        if let Some(clashing_file) = files.clashing_file(name, true) {
            report.add_for_protoc(
                drafts.file,
                &[tag::file::PACKAGE],
                already_defined(name, clashing_file),
            );
        }
    }

    let mut table = SymbolTable::with_capacity(&drafts.names, drafts.symbols().size_hint().0);
    // The enum values whose names the table holds for something else, with their enums.
    let mut shadowed = HashSet::default();
    for symbol in drafts.symbols() {
        let element = drafts.at(symbol);
        let (name, short) = (element.name.full(&drafts.names), element.name.short(&drafts.names));
        let has_leading_digit =
            report.rules != Rules::Protoc && short.starts_with(|it: char| it.is_ascii_digit());
        let mut refuse = |is_javas_rule: bool, message: String| match is_javas_rule {
            true => report.add(element, &[tag::NAME], message),
            false => report.add_for_protoc(element, &[tag::NAME], message),
        };
        let is_oneof = matches!(symbol, Symbol::Oneof(_));
        if short.is_empty() {
            refuse(!is_oneof, "The name is missing.".into());
        } else if !is_valid_name(short) || has_leading_digit {
            refuse(!is_oneof, format!("{:?} is not a valid identifier.", short));
        }
        if let Some(holder) = table.try_insert(element.name, symbol) {
            let (first, parent) = (*holder, element.place.parent);
            let are_siblings = parent == drafts.at(first).place.parent;
            let mut message = format!("\"{name}\" is already defined.");
            if !are_siblings {
                message += " An enum value's name must be unique in the scope around the enum.";
            }
            // Java has no names for oneofs, and keeps an enum's values inside it.
            let is_javas_rule = match (first, symbol) {
                (_, Symbol::EnumValue(_)) => are_siblings || !shadowed.insert((parent, name)),
                (Symbol::Oneof(_) | Symbol::EnumValue(_), _) => {
                    *holder = symbol;
                    false
                }
                _ => true,
            };
            refuse(is_javas_rule, message);
        }
        if element.name.scope(&drafts.names).len() == package.len()
            && let Some(clashing_file) = files.clashing_file(name, false)
        {
            refuse(false, already_defined(name, clashing_file));
        }
    }
    table
}

pub(crate) fn already_defined(name: &str, clashing_file: &FileDescriptor) -> String {
    format!("\"{name}\" is already defined in \"{}\".", clashing_file.get_name())
}

fn is_valid_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
