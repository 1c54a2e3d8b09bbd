//! Finds the file that declares a name, among files that cannot be built yet.

use std::collections::HashMap;
use std::iter;

use protomirror::descriptor::proto::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto};
use protomirror::descriptor::{DescriptorPool, FileDescriptor, GenericDescriptor};
use protomirror::well_known;

/// The types and extensions of new files, of a pool, and of the runtime.
pub(super) struct Symbols<'p> {
    pool: &'p DescriptorPool,
    /// By full name, the name of the file.
    files: HashMap<String, String>,
}

impl<'p> Symbols<'p> {
    pub(super) fn new(pool: &'p DescriptorPool) -> Self {
        Self { pool, files: HashMap::new() }
    }

    pub(super) fn add(&mut self, file: &FileDescriptorProto) {
        self.files.extend(declared_in(file).into_iter().map(|it| (it, file.name().to_owned())));
    }

    /// Whether a new file or the pool has one of the names of `file`.
    pub(super) fn clash_with(&self, file: &FileDescriptorProto) -> bool {
        declared_in(file)
            .iter()
            .any(|it| self.files.contains_key(it) || self.pool.find_symbol(it).is_some())
    }

    pub(super) fn file_of(&self, full_name: &str) -> Option<&str> {
        let in_pool = || match self.pool.find_symbol(full_name)? {
            GenericDescriptor::Field(field) if !field.is_extension() => None,
            symbol => Some(symbol.get_file()),
        };
        let built =
            || in_pool().or_else(|| well_known_file_of(full_name)).map(FileDescriptor::get_name);
        self.files.get(full_name).map(String::as_str).or_else(built)
    }

    /// The full name that `name` means in `scope`, and its file.
    pub(super) fn resolve(&self, scope: &str, name: &str) -> Option<(String, &str)> {
        candidates(scope, name).find_map(|it| self.file_of(&it).map(|file| (it, file)))
    }
}

/// The full names that `name` may mean in `scope`, the innermost first.
pub(super) fn candidates<'a>(scope: &'a str, name: &'a str) -> impl Iterator<Item = String> + 'a {
    let (scope, name) = name.strip_prefix('.').map_or((scope, name), |absolute| ("", absolute));
    let outer =
        |scope: &&'a str| (!scope.is_empty()).then(|| scope.rsplit_once('.').map_or("", |it| it.0));
    iter::successors(Some(scope), outer).map(move |scope| join(scope, name))
}

/// The runtime's file that declares `full_name`.
pub(super) fn well_known_file_of(full_name: &str) -> Option<&'static FileDescriptor> {
    const STEMS: &str = "any api descriptor duration empty field_mask source_context struct timestamp type wrappers";
    full_name.strip_prefix("google.protobuf.")?;
    let mut files = STEMS
        .split(' ')
        .filter_map(|it| well_known::find_file(&format!("google/protobuf/{it}.proto")));
    files.find(|file| file.find_symbol(full_name).is_some())
}

pub(super) fn join(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}.{name}") }
}

/// The full names of a file's messages, enums and extensions.
pub(super) fn declared_in(file: &FileDescriptorProto) -> Vec<String> {
    let mut names = Vec::new();
    let mut pending =
        vec![(file.package().to_owned(), &file.message_type, &file.enum_type, &file.extension)];
    while let Some((scope, messages, enums, extensions)) = pending.pop() {
        let leaves = enums.iter().map(|it| it.name()).chain(extensions.iter().map(|it| it.name()));
        names.extend(leaves.map(|name| join(&scope, name)));
        for message in messages {
            let name = join(&scope, message.name());
            names.push(name.clone());
            pending.push((name, &message.nested_type, &message.enum_type, &message.extension));
        }
    }
    names
}

/// Calls `visit` with the full name of each message, the outer ones first.
pub(super) fn visit_messages(
    scope: &str,
    messages: &mut [DescriptorProto],
    visit: &mut impl FnMut(&str, &mut DescriptorProto),
) {
    for message in messages {
        let name = join(scope, message.name());
        visit(&name, message);
        visit_messages(&name, &mut message.nested_type, visit);
    }
}

/// Calls `visit` with each field and extension, and the scope in which it is declared.
pub(super) fn visit_fields(
    file: &mut FileDescriptorProto,
    visit: &mut impl FnMut(&str, &mut FieldDescriptorProto),
) {
    let package = file.package().to_owned();
    file.extension.iter_mut().for_each(|it| visit(&package, it));
    visit_messages(&package, &mut file.message_type, &mut |scope, message| {
        message.field.iter_mut().chain(&mut message.extension).for_each(|it| visit(scope, it));
    });
}

/// Calls `visit` with each name of a type that the file uses, and the scope in which it stands.
pub(super) fn visit_references(
    file: &mut FileDescriptorProto,
    visit: &mut impl FnMut(&str, &mut String),
) {
    visit_fields(file, &mut |scope, field| {
        field.type_name.iter_mut().chain(&mut field.extendee).for_each(|name| visit(scope, name));
    });
    let package = file.package().to_owned();
    for method in file.service.iter_mut().flat_map(|it| &mut it.method) {
        method
            .input_type
            .iter_mut()
            .chain(&mut method.output_type)
            .for_each(|name| visit(&package, name));
    }
}
