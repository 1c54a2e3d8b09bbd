//! The rules for a file: its package, syntax and options, and the declarations that it has lost.

use super::checker::{Checker, place_of};
use super::rules::*;
use crate::descriptor::source::{SourceIndex, tag};
use crate::descriptor::{Descriptor, FileDescriptor, GenericDescriptor, Syntax};
use crate::reflect::MessageOrBuilderExt;

/// The rules that each keep one file option, which is named as the rule is after `FILE_SAME_`.
const OPTION_RULES: [Rule; 16] = [
    FILE_SAME_CC_ENABLE_ARENAS,
    FILE_SAME_CC_GENERIC_SERVICES,
    FILE_SAME_CSHARP_NAMESPACE,
    FILE_SAME_GO_PACKAGE,
    FILE_SAME_JAVA_GENERIC_SERVICES,
    FILE_SAME_JAVA_MULTIPLE_FILES,
    FILE_SAME_JAVA_OUTER_CLASSNAME,
    FILE_SAME_JAVA_PACKAGE,
    FILE_SAME_OBJC_CLASS_PREFIX,
    FILE_SAME_OPTIMIZE_FOR,
    FILE_SAME_PHP_CLASS_PREFIX,
    FILE_SAME_PHP_METADATA_NAMESPACE,
    FILE_SAME_PHP_NAMESPACE,
    FILE_SAME_PY_GENERIC_SERVICES,
    FILE_SAME_RUBY_PACKAGE,
    FILE_SAME_SWIFT_PREFIX,
];

/// A file's messages, enums, extensions and services, at every depth.
pub(super) fn declarations(file: &FileDescriptor) -> impl Iterator<Item = GenericDescriptor<'_>> {
    (file.all_message_types().iter().map(GenericDescriptor::Message))
        .chain(file.all_enum_types().iter().map(GenericDescriptor::Enum))
        .chain(file.all_extensions().map(GenericDescriptor::Field))
        .chain(file.get_services().iter().map(GenericDescriptor::Service))
}

/// Whether two elements are both messages, both enums, both extensions or both services.
pub(super) fn are_alike(old: GenericDescriptor<'_>, new: GenericDescriptor<'_>) -> bool {
    std::mem::discriminant(&old) == std::mem::discriminant(&new)
        && old.as_extension().is_some() == new.as_extension().is_some()
}

/// The element of `file` that has the same name below its package as `old` has below its own.
fn namesake<'f>(
    file: &'f FileDescriptor,
    old: GenericDescriptor<'_>,
) -> Option<GenericDescriptor<'f>> {
    let name = old.get_full_name()[old.get_file().get_package().len()..].trim_start_matches('.');
    let full_name = format!("{}.{name}", file.get_package());
    let found = file.find_symbol(full_name.trim_start_matches('.'));
    found.filter(|&it| it.get_file() == file && are_alike(old, it))
}

/// The keyword of a declaration, and the rules that keep it in its file and in its package.
fn deletion_rules(declaration: GenericDescriptor<'_>) -> (&'static str, Rule, Rule) {
    match declaration {
        GenericDescriptor::Message(_) => ("message", MESSAGE_NO_DELETE, PACKAGE_MESSAGE_NO_DELETE),
        GenericDescriptor::Enum(_) => ("enum", ENUM_NO_DELETE, PACKAGE_ENUM_NO_DELETE),
        GenericDescriptor::Service(_) => ("service", SERVICE_NO_DELETE, PACKAGE_SERVICE_NO_DELETE),
        _ => ("extension", EXTENSION_NO_DELETE, PACKAGE_EXTENSION_NO_DELETE),
    }
}

/// The place in `file` of the innermost message that held `deleted` and still exists.
fn place_of_scope(file: &FileDescriptor, deleted: GenericDescriptor<'_>) -> Option<(u32, u32)> {
    let scope = match deleted {
        GenericDescriptor::Message(it) => it.get_containing_type(),
        GenericDescriptor::Enum(it) => it.get_containing_type(),
        other => other.as_extension()?.get_extension_scope(),
    };
    std::iter::successors(scope, |it| Descriptor::get_containing_type(it))
        .find_map(|scope| namesake(file, GenericDescriptor::Message(scope)))
        .and_then(place_of)
}

impl Checker<'_> {
    /// Compares the old file with its new version.
    pub(super) fn file(&mut self, new: &FileDescriptor) {
        let (both, index) = ([self.old_file, new], SourceIndex::default());
        let mut same = |rule: Rule, path: &[i32], what: &str, [before, after]: [String; 2]| {
            if before != after {
                let place = || index.find(new.to_proto(), path).map(|it| it.start());
                let message = format_args!("the {what} changed from {before:?} to {after:?}");
                self.report_at(rule, new, place, message);
            }
        };
        let packages = both.map(|it| it.get_package().to_owned());
        same(FILE_SAME_PACKAGE, &[tag::file::PACKAGE], "package", packages);
        let syntaxes = both.map(|it| match it.get_syntax() {
            Syntax::Proto2 => "proto2".to_owned(),
            Syntax::Proto3 => "proto3".to_owned(),
            Syntax::Editions => "editions".to_owned(),
        });
        same(FILE_SAME_SYNTAX, &[tag::file::SYNTAX], "syntax", syntaxes);
        let options = both.map(|it| &*it.to_proto().options);
        for rule in OPTION_RULES {
            let name = rule.name.trim_start_matches("FILE_SAME_").to_lowercase();
            let field = options[0].get_descriptor_for_type().find_field_by_name(&name);
            let field = field.expect("each rule is named after a field of FileOptions");
            let values = options.map(|it| it.get_field(field).map(|it| it.to_unquoted_string()));
            let path = [tag::file::OPTIONS, field.get_number() as i32];
            same(rule, &path, &format!("option {name}"), values.map(Result::unwrap_or_default));
        }

        for old in declarations(self.old_file).filter(|&it| namesake(new, it).is_none()) {
            let (keyword, rule, _) = deletion_rules(old);
            let message = format_args!("the {keyword} {} left this file", old.get_full_name());
            self.report_at(rule, new, || place_of_scope(new, old), message);
        }
    }

    /// Records that `old` is gone from its package. `file` is the new version of its file, if any.
    pub(super) fn left_package(&mut self, old: GenericDescriptor, file: Option<&FileDescriptor>) {
        let (keyword, _, rule) = deletion_rules(old);
        let message = format_args!("the {keyword} {} was deleted", old.get_full_name());
        self.report_at(rule, file.unwrap_or(self.old_file), || place_of_scope(file?, old), message);
    }
}
